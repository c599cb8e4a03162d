//! The turn as Bedrock wants it back.

use crate::dialect::provider::{Body, Part, Runner, Turn};
use crate::event::{ReasoningBlockKind, StopReason};
use crate::field::Json;
use crate::json::write::{Draft, ObjectWriter};

pub(super) fn write(turn: &Turn) -> Json {
    let content = turn.parts().iter().filter(|part| !part.is_void).filter_map(|part| block(turn, part));
    ObjectWriter::of_role("assistant").list("content", content).finish()
}

fn block<'a>(turn: &'a Turn, part: &'a Part) -> Option<Draft<'a>> {
    let wrapped = |key, inner| ObjectWriter::new().object(key, inner);
    let block = match &part.body {
        Body::Text(_) => {
            let text = turn.text_of(part);
            // The service refuses a blank one.
            if text.trim().is_empty() {
                return None;
            }
            ObjectWriter::new().text("text", text)
        }
        Body::Reasoning(block) if block.kind == ReasoningBlockKind::Redacted => {
            wrapped("reasoningContent", ObjectWriter::new().text("redactedContent", &block.data))
        }
        Body::Reasoning(block) => {
            // It may have been cut off before its signature.
            if block.signature.is_none() && turn.stop.reason == StopReason::MaxTokens {
                return None;
            }
            let signature = block.signature.as_deref().unwrap_or("");
            let text = ObjectWriter::new().text("text", &block.text).text_if_any("signature", signature);
            wrapped("reasoningContent", wrapped("reasoningText", text))
        }
        Body::Call(_) => {
            let call = part.accepted_call()?;
            let kind = if call.runner == Runner::Server { "server_tool_use" } else { "" };
            let named = ObjectWriter::new().text("toolUseId", &call.id).text("name", &call.name);
            wrapped("toolUse", named.json("input", &call.input).text_if_any("type", kind))
        }
        Body::Verbatim => return Some(Draft::from(&part.sent)),
    };
    Some(block.into())
}
