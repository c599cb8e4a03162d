//! The content blocks of one Anthropic message.

use std::collections::BTreeMap;

use crate::dialect::provider::{Body, Flaw, Out, Runner, Stop, Turn};
use crate::dialect::shape::Channel;
use crate::error::Error;
use crate::event::{AgentEvent, CitationPayload, MediaPayload, ReasoningBlock, ReasoningBlockKind, ToolResult};
use crate::field::Text;
use crate::json::value::{Object, Value};

#[derive(Default)]
pub(super) struct Blocks {
    /// The part index of the block with each index.
    part_indexes: BTreeMap<u64, usize>,
    /// What compaction blocks have got, by the block's part index.
    pub summaries: BTreeMap<usize, Summary>,
    /// The text blocks that stopped as incomplete, unless a fallback model has taken over since.
    incomplete_texts: Vec<usize>,
    /// A block stopped of which nothing else came.
    pub has_stray_stop: bool,
}

#[derive(Default)]
pub(super) struct Summary {
    /// None where the compaction failed.
    pub content: Option<String>,
    pub encrypted_content: Text,
}

impl Blocks {
    pub fn start(&mut self, index: u64, block: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let kind = block.str("type");
        let known = self.part_indexes.get(&index).copied();
        if kind.ends_with("tool_use") && turn.is_repeated_start(known, &block.text("id"), &block.text("name")) {
            return Ok(());
        }
        turn.begin_next_block(out);
        if kind == "fallback" {
            self.drop_incomplete_texts(turn);
        }
        let part_index = match &*kind {
            "text" => start_text(block, turn, out)?,
            "thinking" => {
                let part_index = turn.open_part(Body::reasoning(ReasoningBlockKind::Thinking), out);
                turn.stream(Channel::Thinking(part_index), block.get("thinking"), out);
                if let Some(part_index) = part_index {
                    turn.stream(Channel::Signature(part_index), block.get("signature"), out);
                }
                part_index
            }
            "redacted_thinking" => {
                let (kind, data) = (ReasoningBlockKind::Redacted, block.text("data"));
                turn.open_part(Body::Reasoning(ReasoningBlock { kind, data, ..Default::default() }), out)
            }
            "tool_use" => start_call(block, Runner::Caller, turn, out),
            "server_tool_use" | "mcp_tool_use" => start_call(block, Runner::Server, turn, out),
            _ => {
                let part_index = turn.add_verbatim(block.value().raw(), out);
                if part_index.is_some() {
                    give_other_block(&kind, block, turn, out);
                }
                part_index
            }
        };
        match part_index {
            Some(part_index) => self.part_indexes.insert(index, part_index),
            None => self.part_indexes.remove(&index),
        };
        Ok(())
    }

    /// Another model answers in place of the one that broke off.
    fn drop_incomplete_texts(&mut self, turn: &mut Turn) {
        for part_index in self.incomplete_texts.drain(..) {
            turn.part(part_index).is_void = true;
            turn.stop = Stop::default();
        }
    }

    /// Where a delta's text goes; `None` for a delta that has no counterpart.
    pub fn channel_of<'a>(
        &mut self,
        index: u64,
        delta: &Object<'a>,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Option<(Channel, Value<'a>)> {
        let part_index = self.part_indexes.get(&index).copied();
        let body = part_index.map(|part_index| &turn.parts()[part_index].body);
        match (&*delta.str("type"), body) {
            ("text_delta", Some(Body::Text(_))) => Some((Channel::Answer(part_index), delta.get("text"))),
            ("text_delta", _) => {
                // Its start never came, and the message still needs the text.
                let part_index = turn.open_part(Body::text(), out);
                self.part_indexes.extend(part_index.map(|part_index| (index, part_index)));
                Some((Channel::Answer(part_index), delta.get("text")))
            }
            ("thinking_delta", Some(Body::Reasoning(_))) => {
                Some((Channel::Thinking(part_index), delta.get("thinking")))
            }
            ("thinking_delta", _) => Some((Channel::Thinking(None), delta.get("thinking"))),
            ("signature_delta", Some(Body::Reasoning(_))) => {
                Some((Channel::Signature(part_index?), delta.get("signature")))
            }
            ("input_json_delta", Some(Body::Call(call))) if !call.is_settled => {
                Some((Channel::Arguments(part_index?), delta.get("partial_json")))
            }
            _ => None,
        }
    }

    pub fn other_delta(&mut self, index: u64, delta: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let (kind, part_index) = (delta.str("type"), self.part_indexes.get(&index).copied());
        match part_index {
            Some(part_index) => turn.check_late_arguments(part_index, &delta.str("partial_json"))?,
            None if turn.is_past_limit() => return Ok(()),
            None => {}
        }
        let is_cited_text =
            |&index: &usize| kind == "citations_delta" && matches!(turn.parts()[index].body, Body::Text(_));
        if let Some(part_index) = part_index.filter(is_cited_text) {
            cite(part_index, delta.get("citation"), turn, out);
            return Ok(());
        }
        out.pass_frame_on(if kind.is_empty() { "content_block_delta" } else { &kind });
        let is_text = |index: usize| matches!(turn.parts()[index].body, Body::Text(_) | Body::Reasoning(_));
        if kind == "input_json_delta" && part_index.is_none_or(is_text) {
            turn.report_stray_arguments(out);
        }
        let Some(part_index) = part_index else { return Ok(()) };
        if kind == "compaction_delta" {
            let (more, sealed) = (delta.get("content"), delta.text("encrypted_content"));
            if turn.take_for_message(more.raw().len() + sealed.len(), out) {
                let summary = self.summaries.entry(part_index).or_default();
                if more.is_present() {
                    summary.content.get_or_insert_default().push_str(&more.str());
                }
                summary.encrypted_content = sealed.or(&summary.encrypted_content).clone();
            }
        }
        Ok(())
    }

    pub fn stop(&mut self, index: u64, is_incomplete: bool, turn: &mut Turn, out: &mut Out) {
        let Some(&part_index) = self.part_indexes.get(&index) else {
            self.has_stray_stop = true;
            return;
        };
        if is_incomplete && matches!(turn.parts()[part_index].body, Body::Text(_)) {
            turn.set_stop(Stop::named("incomplete".into()));
            if !turn.parts()[part_index].is_closed {
                self.incomplete_texts.push(part_index);
            }
        } else if is_incomplete {
            turn.part(part_index).is_void = true;
            turn.refuse_call(part_index, Flaw::CutOff, out);
        }
        turn.stop_call(part_index, out);
    }
}

fn start_text(block: &Object, turn: &mut Turn, out: &mut Out) -> Result<Option<usize>, Error> {
    let each = block.get("citations").list_or_empty()?;
    let part_index = turn.open_part(Body::text(), out);
    turn.stream(Channel::Answer(part_index), block.get("text"), out);
    if let Some(part_index) = part_index {
        for citation in each {
            cite(part_index, citation, turn, out);
        }
    }
    Ok(part_index)
}

fn cite(part_index: usize, sent: Value, turn: &mut Turn, out: &mut Out) {
    if !sent.is_object() {
        return;
    }
    let citation = sent.object_or_empty();
    let payload = CitationPayload {
        url: citation.get("url").or(citation.get("source")).text(),
        title: citation.get("title").or(citation.get("document_title")).text(),
        quote: citation.text("cited_text"),
        data_json: sent.json(),
        ..Default::default()
    };
    turn.cite_part(part_index, payload, out);
}

fn start_call(block: &Object, runner: Runner, turn: &mut Turn, out: &mut Out) -> Option<usize> {
    let part_index = turn.start_call(block.text("id"), block.text("name"), runner, out)?;
    turn.keep_sent(part_index, block.value().raw(), out);
    turn.unsettled_call(part_index)?.toolset = block.text("toolset_name");
    // Every start has `{}`, which says nothing.
    if !block.get("input").is_blank() {
        turn.set_arguments(part_index, block.get("input").raw().into(), out);
    }
    Some(part_index)
}

fn give_other_block(kind: &str, block: &Object, turn: &mut Turn, out: &mut Out) {
    if kind.ends_with("_tool_result") {
        let content = block.get("content");
        let has_failed = content.is_object() && content.object_or_empty().str("type").ends_with("_error");
        let result = ToolResult {
            tool_use_id: block.text("tool_use_id"),
            content: result_text(content),
            is_error: has_failed || block.get("is_error").is_true(),
        };
        return turn.server_result(result, content.json(), out);
    }
    if kind == "image" {
        let source = block.get("source").object_or_empty();
        let (mime_type, base64, url) = (source.text("media_type"), source.text("data"), source.text("url"));
        return out.emit(AgentEvent::Media(MediaPayload { mime_type, base64, url }));
    }
    out.other(if kind.is_empty() { "content_block_start" } else { kind }, block.value().json());
}

/// A string's content, the text of a list of text blocks, or else the JSON.
fn result_text(content: Value) -> Text {
    let mut text = String::new();
    let parts = content.list_or_empty().unwrap_or_default();
    for part in &parts {
        let part = part.object_or_empty();
        if part.str("type") != "text" {
            return content.text();
        }
        text += &part.str("text");
    }
    if parts.is_empty() { content.text() } else { text.into() }
}
