//! Tells an event that is merely new from one that belongs to another kind of stream.

use crate::error::{Error, ErrorKind};

/// Call it only for a `type` that the dialect at hand does not know.
pub(super) fn refuse_foreign(name: &str, expected: &str) -> Result<(), Error> {
    let owner = match name {
        "message_start" | "message_delta" | "message_stop" => "an Anthropic stream",
        _ if name.starts_with("content_block_") => "an Anthropic stream",
        "message" => "an Anthropic reply that was not streamed",
        "text_delta" | "thinking_delta" | "reasoning_complete" | "turn_end" => "a talos stream",
        "tool_call_started" | "tool_call" | "tool_result" => "a talos stream",
        "llm_stream_event" | "tool_complete" | "turn_complete" => "an rskit stream",
        "turn_start" | "complete" => "a talos or rskit stream",
        _ if name.starts_with("response.") => "the OpenAI Responses API, which is not supported",
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::WrongFormat, format!("expected {expected}, but `{name}` belongs to {owner}")))
}
