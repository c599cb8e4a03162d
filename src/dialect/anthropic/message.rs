//! The turn as Anthropic wants it back.

use super::blocks::Blocks;
use crate::dialect::provider::{Body, Part, Turn};
use crate::event::{ReasoningBlockKind, StopReason};
use crate::field::Json;
use crate::json::write::{ObjectWriter, list_of};

pub(super) fn write(turn: &Turn, blocks: &Blocks) -> Json {
    let parts = turn.parts().iter().enumerate().filter(|(_, part)| !part.is_void);
    let content: Vec<_> = parts.filter_map(|(place, part)| block(turn, part, blocks.summaries.get(&place))).collect();
    ObjectWriter::new().text("role", "assistant").json("content", &list_of(&content)).finish()
}

fn block(turn: &Turn, part: &Part, summary: Option<&String>) -> Option<Json> {
    let of_type = |name| ObjectWriter::new().text("type", name);
    let block = match &part.body {
        Body::Text(body) => {
            let text = turn.text_of(part);
            if text.is_empty() {
                return None;
            }
            let citations: Vec<_> = body.citations.iter().map(|citation| citation.data_json.clone()).collect();
            of_type("text").text("text", &text).list_if_any("citations", &citations)
        }
        Body::Reasoning(block) if block.kind == ReasoningBlockKind::Redacted => {
            of_type("redacted_thinking").text("data", &block.data)
        }
        Body::Reasoning(block) => {
            // The service refuses thinking that was cut off before its signature.
            if block.signature.is_none() && turn.stop.reason == StopReason::MaxTokens {
                return None;
            }
            of_type("thinking")
                .text("thinking", &block.text)
                .text("signature", block.signature.as_deref().unwrap_or(""))
        }
        Body::Call(_) => ObjectWriter::copy_of(&part.sent, &["input"]).json("input", &part.accepted_call()?.input),
        Body::Verbatim => match summary {
            Some(summary) => ObjectWriter::copy_of(&part.sent, &["content"]).text("content", summary),
            None => return Some(part.sent.clone()).filter(|sent| !sent.is_blank()),
        },
    };
    Some(block.finish())
}
