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
    /// The place in the turn of the block with each index.
    places: BTreeMap<u64, usize>,
    /// The text that compaction blocks have got, by the block's place.
    pub summaries: BTreeMap<usize, String>,
}

impl Blocks {
    pub fn start(&mut self, index: u64, block: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        turn.begin_next_block(out);
        let kind = block.str("type");
        let place = match &*kind {
            "text" => start_text(block, turn, out)?,
            "thinking" => {
                let place = turn.open_part(Body::reasoning(ReasoningBlockKind::Thinking), out);
                turn.stream(Channel::Thinking(place), block.get("thinking"), out);
                if let Some(place) = place {
                    turn.stream(Channel::Signature(place), block.get("signature"), out);
                }
                place
            }
            "redacted_thinking" => {
                let (kind, data) = (ReasoningBlockKind::Redacted, block.text("data"));
                turn.open_part(Body::Reasoning(ReasoningBlock { kind, data, ..Default::default() }), out)
            }
            "tool_use" => start_call(block, Runner::Caller, turn, out),
            "server_tool_use" | "mcp_tool_use" => start_call(block, Runner::Server, turn, out),
            _ => {
                let place = turn.add_verbatim(block.value().raw(), out);
                if place.is_some() {
                    give_other_block(&kind, block, turn, out);
                }
                place
            }
        };
        match place {
            Some(place) => self.places.insert(index, place),
            None => self.places.remove(&index),
        };
        Ok(())
    }

    /// Where a delta's text goes; `None` for a delta that has no counterpart.
    pub fn channel_of<'a>(
        &mut self,
        index: u64,
        delta: &Object<'a>,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Option<(Channel, Value<'a>)> {
        let place = self.places.get(&index).copied();
        let body = place.map(|place| &turn.parts()[place].body);
        match (&*delta.str("type"), body) {
            ("text_delta", Some(Body::Text(_))) => Some((Channel::Answer(place), delta.get("text"))),
            ("text_delta", _) => {
                // Its start never came, and the message still needs the text.
                let place = turn.open_part(Body::text(), out);
                self.places.extend(place.map(|place| (index, place)));
                Some((Channel::Answer(place), delta.get("text")))
            }
            ("thinking_delta", Some(Body::Reasoning(_))) => Some((Channel::Thinking(place), delta.get("thinking"))),
            ("thinking_delta", _) => Some((Channel::Thinking(None), delta.get("thinking"))),
            ("signature_delta", Some(Body::Reasoning(_))) => Some((Channel::Signature(place?), delta.get("signature"))),
            ("input_json_delta", Some(Body::Call(call))) if !call.is_settled => {
                Some((Channel::Arguments(place?), delta.get("partial_json")))
            }
            _ => None,
        }
    }

    pub fn other_delta(&mut self, index: u64, delta: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let (kind, place) = (delta.str("type"), self.places.get(&index).copied());
        match place {
            Some(place) => turn.check_late_arguments(place, &delta.str("partial_json"))?,
            None if turn.is_past_limit() => return Ok(()),
            None => {}
        }
        out.pass_frame_on(if kind.is_empty() { "content_block_delta" } else { &kind });
        let Some(place) = place else { return Ok(()) };
        if kind == "citations_delta" {
            cite(place, delta.get("citation"), turn, out);
        } else if kind == "compaction_delta" {
            let more = delta.str("content");
            if turn.take_for_message(more.len(), out) {
                self.summaries.entry(place).or_default().push_str(&more);
            }
        }
        Ok(())
    }

    pub fn stop(&mut self, index: u64, is_incomplete: bool, turn: &mut Turn, out: &mut Out) {
        let Some(&place) = self.places.get(&index) else { return };
        if is_incomplete && matches!(turn.parts()[place].body, Body::Text(_)) {
            turn.set_stop(Stop::named("incomplete".into()));
        } else if is_incomplete {
            turn.part(place).is_void = true;
            turn.refuse_call(place, Flaw::CutOff, out);
        }
        turn.stop_call(place, out);
    }
}

fn start_text(block: &Object, turn: &mut Turn, out: &mut Out) -> Result<Option<usize>, Error> {
    let citations = block.get("citations");
    let each = citations.list_or_empty()?;
    let place = turn.open_part(Body::text(), out);
    turn.stream(Channel::Answer(place), block.get("text"), out);
    if !citations.is_blank() {
        out.other("citations", citations.json());
    }
    if let Some(place) = place {
        for citation in each {
            cite(place, citation, turn, out);
        }
    }
    Ok(place)
}

fn cite(place: usize, sent: Value, turn: &mut Turn, out: &mut Out) {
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
    turn.cite_part(place, payload, out);
}

fn start_call(block: &Object, runner: Runner, turn: &mut Turn, out: &mut Out) -> Option<usize> {
    let place = turn.start_call(block.text("id"), block.text("name"), runner, out)?;
    turn.keep_sent(place, block.value().raw(), out);
    // Every start has `{}`, which says nothing.
    if !block.get("input").is_blank() {
        turn.set_arguments(place, block.get("input").raw().into(), out);
    }
    Some(place)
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
    out.other(if kind.is_empty() { "content_block_start" } else { kind }, block.value().json());
    if kind == "image" {
        let source = block.get("source").object_or_empty();
        let (mime_type, base64, url) = (source.text("media_type"), source.text("data"), source.text("url"));
        out.emit(AgentEvent::Media(MediaPayload { mime_type, base64, url }));
    }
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
