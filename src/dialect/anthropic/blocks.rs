//! The content blocks of one Anthropic message.

use std::collections::HashMap;

use super::wire::{BlockDelta, ContentBlock};
use crate::dialect::Sink;
use crate::dialect::gather::{Gathering, OpenCall};
use crate::error::Error;
use crate::event::{
    AgentEvent, ReasoningBlock, ReasoningBlockKind, ReasoningCompletePayload, ToolExecutingPayload, ToolResult,
    ToolResultPayload,
};
use crate::field::{Json, List, Text};
use crate::json::lenient;

const REASONING: &str = "the turn's reasoning";

#[derive(Default)]
pub(super) struct Blocks {
    gathering: Gathering,
    open: HashMap<u64, OpenBlock>,
    /// In the order of the stream. `None` stands for a block that may have a hole.
    reasoning: Vec<Option<ReasoningBlock>>,
    /// The tools that the provider runs, by id, since a result does not name its tool.
    provider_tools: HashMap<Text, Text>,
}

enum OpenBlock {
    Thinking {
        slot: usize,
        lost_frames: u64,
    },
    /// `input` is the start's own, which stands if no delta follows.
    Call {
        call: OpenCall,
        input: Json,
        provider_runs_it: bool,
    },
}

/// Where a delta's text goes, with the index of its block.
#[derive(Clone, Copy)]
pub(super) enum DeltaTarget {
    Text,
    Thinking(u64),
    Signature(u64),
    Arguments(u64),
}

impl Blocks {
    pub fn lose_frame(&mut self) {
        self.gathering.lost_frames += 1;
    }

    pub fn start(&mut self, index: u64, json: Json, out: &mut Sink<AgentEvent>) -> Result<(), Error> {
        let block: ContentBlock = lenient::read_value(&json).map_err(|error| error.within("in `content_block`"))?;
        match block.r#type.as_str() {
            "text" => {
                out.text(block.text);
                if !block.citations.is_blank() {
                    out.emit(AgentEvent::other("citations", block.citations));
                }
            }
            "thinking" => {
                if self.add_reasoning(ReasoningBlock::default(), out) {
                    let (slot, lost_frames) = (self.reasoning.len() - 1, self.gathering.lost_frames);
                    self.open.insert(index, OpenBlock::Thinking { slot, lost_frames });
                }
                self.append(DeltaTarget::Thinking(index), block.thinking, out);
                self.append(DeltaTarget::Signature(index), block.signature, out);
            }
            "redacted_thinking" => {
                let redacted =
                    ReasoningBlock { kind: ReasoningBlockKind::Redacted, data: block.data, ..Default::default() };
                self.add_reasoning(redacted, out);
            }
            "tool_use" | "server_tool_use" | "mcp_tool_use" => self.start_call(index, block, out),
            name if name.ends_with("_tool_result") => {
                let (content, is_error) = block.result();
                out.emit(AgentEvent::ToolResult(ToolResultPayload {
                    name: self.provider_tools.remove(&block.tool_use_id).unwrap_or_default(),
                    result: Box::new(ToolResult { tool_use_id: block.tool_use_id, content, is_error }),
                    output_json: block.content,
                }));
            }
            "" => out.emit(AgentEvent::other("content_block_start", json)),
            unknown => out.emit(AgentEvent::other(unknown, json)),
        }
        Ok(())
    }

    fn add_reasoning(&mut self, block: ReasoningBlock, out: &mut Sink<AgentEvent>) -> bool {
        let fits = self.gathering.allowance.take_entry(block.data.len(), REASONING, out);
        self.reasoning.extend(fits.then_some(Some(block)));
        fits
    }

    fn start_call(&mut self, index: u64, block: ContentBlock, out: &mut Sink<AgentEvent>) {
        let provider_runs_it = block.r#type != "tool_use";
        let Some(call) = self.gathering.open_call(block.id, block.name, out) else { return };
        if !provider_runs_it {
            out.emit(call.started());
        }
        if self.gathering.allowance.take(block.input.len(), "a tool call's arguments", out) {
            self.open.insert(index, OpenBlock::Call { call, input: block.input, provider_runs_it });
        }
    }

    /// `None` for a delta that has no counterpart.
    pub fn target_of<'d>(&self, index: u64, delta: &'d BlockDelta) -> Option<(DeltaTarget, &'d Text)> {
        match (delta.r#type.as_str(), self.open.get(&index)) {
            ("text_delta", _) => Some((DeltaTarget::Text, &delta.text)),
            ("thinking_delta", _) => Some((DeltaTarget::Thinking(index), &delta.thinking)),
            ("signature_delta", Some(OpenBlock::Thinking { .. })) => {
                Some((DeltaTarget::Signature(index), &delta.signature))
            }
            ("input_json_delta", Some(OpenBlock::Call { .. })) => {
                Some((DeltaTarget::Arguments(index), &delta.partial_json))
            }
            _ => None,
        }
    }

    pub fn append(&mut self, target: DeltaTarget, text: Text, out: &mut Sink<AgentEvent>) {
        match target {
            _ if text.is_empty() => {}
            DeltaTarget::Text => out.text(text),
            DeltaTarget::Thinking(index) => {
                if let Some(block) = self.thinking_with_room(index, text.len(), out) {
                    block.text.append(&text);
                }
                out.thinking(text);
            }
            DeltaTarget::Signature(index) => {
                if let Some(block) = self.thinking_with_room(index, text.len(), out) {
                    block.signature.get_or_insert_default().append(&text);
                }
            }
            DeltaTarget::Arguments(index) => match self.open.get_mut(&index) {
                Some(OpenBlock::Call { call, provider_runs_it: true, .. }) => {
                    self.gathering.add_arguments(call, &text, out)
                }
                Some(OpenBlock::Call { call, .. }) => self.gathering.stream_arguments(call, text, out),
                _ => {}
            },
        }
    }

    fn thinking_with_room(
        &mut self,
        index: u64,
        bytes: usize,
        out: &mut Sink<AgentEvent>,
    ) -> Option<&mut ReasoningBlock> {
        let &OpenBlock::Thinking { slot, .. } = self.open.get(&index)? else { return None };
        if !self.gathering.allowance.take(bytes, REASONING, out) {
            self.reasoning[slot] = None;
        }
        self.reasoning[slot].as_mut()
    }

    pub fn stop(&mut self, index: u64, out: &mut Sink<AgentEvent>) {
        match self.open.remove(&index) {
            Some(OpenBlock::Call { mut call, input, provider_runs_it }) => {
                call.arguments = call.arguments.or(input.text()).clone();
                match self.gathering.close_call(call, out) {
                    Some(call) if provider_runs_it => {
                        self.provider_tools.insert(call.id.clone(), call.name.clone());
                        let (tool_use_id, name, input_json) = (call.id, call.name, call.input_json);
                        out.emit(AgentEvent::ToolExecuting(ToolExecutingPayload { tool_use_id, name, input_json }));
                    }
                    Some(call) => out.tool_call(call),
                    None => {}
                }
            }
            Some(thinking) => self.drop_if_damaged(&thinking),
            None => {}
        }
    }

    /// A block with a hole would not match its signature, and the provider would refuse it.
    fn drop_if_damaged(&mut self, block: &OpenBlock) {
        if let &OpenBlock::Thinking { slot, lost_frames } = block
            && lost_frames != self.gathering.lost_frames
        {
            self.reasoning[slot] = None;
        }
    }

    /// Calls that are still open were cut off, and give nothing.
    pub fn finish(mut self, out: &mut Sink<AgentEvent>) {
        std::mem::take(&mut self.open).values().for_each(|block| self.drop_if_damaged(block));
        let blocks: List<_> = self.reasoning.into_iter().flatten().collect();
        if !blocks.is_empty() {
            out.emit(AgentEvent::ReasoningComplete(ReasoningCompletePayload { blocks }));
        }
    }
}
