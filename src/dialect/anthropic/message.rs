//! The turn as Anthropic wants it back.

use super::blocks::{Blocks, Summary};
use crate::dialect::provider::{Body, Part, Turn};
use crate::event::{ReasoningBlockKind, StopReason};
use crate::field::Json;
use crate::json::write::{Draft, ObjectWriter};

pub(super) fn write(turn: &Turn, blocks: &Blocks) -> Json {
    let parts = turn.parts().iter().enumerate().filter(|(_, part)| !part.is_void);
    let content = parts.filter_map(|(part_index, part)| block(turn, part, blocks.summaries.get(&part_index)));
    ObjectWriter::of_role("assistant").list("content", content).finish()
}

fn block<'a>(turn: &'a Turn, part: &'a Part, summary: Option<&'a Summary>) -> Option<Draft<'a>> {
    let of_type = ObjectWriter::of_type;
    let block = match &part.body {
        Body::Text(body) => {
            let text = turn.text_of(part);
            if text.is_empty() {
                return None;
            }
            let citations = body.citations.iter().map(|citation| &citation.data_json);
            of_type("text").text("text", text).list_if_any("citations", citations)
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
            Some(summary) => {
                let block =
                    ObjectWriter::copy_of(&part.sent, &[]).text_if_any("encrypted_content", &summary.encrypted_content);
                summary.content.iter().fold(block, |block, content| block.text("content", content))
            }
            None => return Some(&part.sent).filter(|sent| !sent.is_blank()).map(Draft::from),
        },
    };
    Some(block.into())
}
