//! rskit's events as the adapter writes them, and its types as its crates serialise them.

use crate::error::Error;
use crate::event::{RunResult, StopReason, ToolCall, ToolResult, ToolResultPayload, Usage};
use crate::field::{Json, Text};
use crate::json::value::Object;

pub(super) fn tool_result(frame: &Object) -> Result<ToolResultPayload, Error> {
    let (outcome, error) = (frame.object("result")?, frame.get("error"));
    let result = Box::new(ToolResult {
        tool_use_id: frame.text("tool_use_id"),
        content: error.or(outcome.get("content")).text(),
        is_error: error.is_present() || outcome.get("is_error").is_true(),
    });
    Ok(ToolResultPayload {
        fault: Text::default(),
        details: None,
        result,
        name: frame.text("name"),
        output_json: outcome.get("output").json(),
    })
}

/// What the model said in a turn.
#[derive(Default)]
pub(super) struct Message {
    pub text: String,
    pub calls: Vec<ToolCall>,
}

impl Message {
    /// The calls stand in `tool_calls`, or failing that among the content.
    pub fn read(message: &Object) -> Result<Self, Error> {
        let listed = message.get("tool_calls").objects()?;
        let mut read = Self { text: String::new(), calls: listed.iter().map(call).collect() };
        for part in message.get("content").objects()? {
            match &*part.str("type") {
                "text" => read.text += &part.str("text"),
                "tool_use" if listed.is_empty() => read.calls.push(call(&part)),
                _ => {}
            }
        }
        Ok(read)
    }
}

fn call(sent: &Object) -> ToolCall {
    let input_json = if sent.has("input") { sent.get("input").json() } else { Json::empty_object() };
    ToolCall { id: sent.text("id"), name: sent.text("name"), input_json }
}

pub(super) fn usage(counts: &Object) -> Result<Usage, Error> {
    let usage = Usage {
        input_tokens: counts.count("input_tokens")?,
        output_tokens: counts.count("output_tokens")?,
        cache_read_tokens: counts.count("cached_tokens")?,
        reasoning_tokens: counts.count("reasoning_tokens")?,
        ..Default::default()
    };
    Ok(usage.all_included())
}

pub(super) fn run_result(frame: &Object) -> Result<RunResult, Error> {
    let result = frame.object("result")?;
    Ok(RunResult {
        messages_json: result.get("messages").json(),
        final_message_json: result.get("final_message").json(),
        total_usage: Box::new(usage(&result.object("total_usage")?)?),
        turn_count: result.get("turn_count").small_count()?,
        stop_reason: stop_reason(&result.str("stop_reason")),
        ..Default::default()
    })
}

/// Reads both the run's `StopReason` and the model's `FinishReason`.
pub(super) fn stop_reason(name: &str) -> StopReason {
    match name {
        "EndTurn" | "stop" => StopReason::EndTurn,
        "tool_use" => StopReason::ToolUse,
        "MaxTokens" | "length" => StopReason::MaxTokens,
        "content_filter" => StopReason::Refusal,
        "MaxTurns" | "WallClockExceeded" | "MaxToolCallsExceeded" => StopReason::Limit,
        "Cancelled" | "cancelled" => StopReason::Cancelled,
        "Aborted" | "error" => StopReason::Error,
        _ => StopReason::Other,
    }
}
