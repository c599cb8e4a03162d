//! What one OpenAI reply gathers until its end.

use std::collections::HashMap;

use super::wire::{CallFragment, Channel};
use crate::dialect::Sink;
use crate::dialect::gather::{Gathering, OpenCall};
use crate::event::{
    AgentEvent, ReasoningBlock, ReasoningBlockKind, ReasoningCompletePayload, StopReason, TurnEndPayload, Usage,
};
use crate::field::{Json, Text};

#[derive(Default)]
pub(super) struct OpenaiTurn {
    pub gathering: Gathering,
    pub finish_reason: Text,
    pub usage: Usage,
    pub has_text: bool,
    refused: bool,
    reasoning: Text,
    calls: Vec<OpenCall>,
    call_by_id: HashMap<Text, usize>,
    /// The latest call for each index, and under `None` the latest that had none.
    call_by_index: HashMap<Option<i64>, usize>,
}

impl OpenaiTurn {
    pub fn add_text(&mut self, channel: Channel, text: Text, out: &mut Sink<AgentEvent>) {
        if text.is_empty() {
            return;
        }
        self.has_text = true;
        self.refused |= channel == Channel::Refusal;
        if channel != Channel::Reasoning {
            return out.text(text);
        }
        if self.gathering.allowance.take(text.len(), "the turn's reasoning", out) {
            self.reasoning.append(&text);
        } else {
            self.reasoning = Text::default();
        }
        out.thinking(text);
    }

    pub fn add_fragment(&mut self, fragment: CallFragment, out: &mut Sink<AgentEvent>) {
        let by_id = self.call_by_id.get(&fragment.id).copied();
        let latest = self.calls.len().checked_sub(1);
        let place = match fragment.index {
            _ if !fragment.function.name.is_empty() => by_id.or_else(|| self.open_call(&fragment, out)),
            None => by_id.or(latest),
            // An unknown index is another call's, unless the latest came without one.
            index => {
                let unindexed = self.call_by_index.get(&None).copied().filter(|&at| Some(at) == latest);
                self.call_by_index.get(&index).copied().or(by_id).or(unindexed)
            }
        };
        let arguments = fragment.function.arguments;
        match place {
            Some(place) => self.gathering.stream_arguments(&mut self.calls[place], arguments, out),
            None if arguments.is_empty() => {}
            None => {
                let data = Json::object_of_texts(&[("id", &fragment.id), ("arguments", &arguments)]);
                out.emit(AgentEvent::other("stray_tool_fragment", data));
            }
        }
    }

    fn open_call(&mut self, fragment: &CallFragment, out: &mut Sink<AgentEvent>) -> Option<usize> {
        let call = self.gathering.open_call(fragment.id.clone(), fragment.function.name.clone(), out)?;
        let place = self.calls.len();
        if !call.id.is_empty() {
            self.call_by_id.insert(call.id.clone(), place);
        }
        self.call_by_index.insert(fragment.index, place);
        out.emit(call.started());
        self.calls.push(call);
        Some(place)
    }

    pub fn finish(self, out: &mut Sink<AgentEvent>) {
        let stop_reason = self.stop_reason();
        if !self.reasoning.is_empty() {
            let block = ReasoningBlock { kind: ReasoningBlockKind::Plain, text: self.reasoning, ..Default::default() };
            out.emit(AgentEvent::ReasoningComplete(ReasoningCompletePayload { blocks: [block].into_iter().collect() }));
        }
        let stopped_short = matches!(self.finish_reason.as_str(), "length" | "content_filter" | "error");
        for call in self.calls {
            let arguments = call.arguments.trim();
            let cut_off = match arguments {
                "" => stopped_short || self.finish_reason.is_empty(),
                // Only a closing brace shows that nothing more was to come.
                _ => stopped_short && !(arguments.ends_with('}') && call.input().is_some()),
            };
            if !cut_off && let Some(call) = self.gathering.close_call(call, out) {
                out.tool_call(call);
            }
        }
        let (raw_stop_reason, usage) = (self.finish_reason, Box::new(self.usage));
        out.end_run(AgentEvent::TurnEnd(TurnEndPayload { stop_reason, raw_stop_reason, usage, ..Default::default() }));
    }

    fn stop_reason(&self) -> StopReason {
        match self.finish_reason.as_str() {
            _ if self.refused => StopReason::Refusal,
            "content_filter" => StopReason::Refusal,
            "length" => StopReason::MaxTokens,
            "error" => StopReason::Error,
            _ if !self.calls.is_empty() => StopReason::ToolUse,
            "stop" => StopReason::EndTurn,
            _ => StopReason::Other,
        }
    }
}
