//! rskit's events as the adapter writes them, and its types as its crates serialise them.

use serde::Deserialize;

use crate::event::{RunResult, StopReason, ToolCall, ToolResult, ToolResultPayload, Usage};
use crate::field::{Json, Text};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StreamFrame {
    pub event: Json,
}

/// The members of all of rskit's stream events together.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StreamEvent {
    pub r#type: Text,
    pub text: Text,
    pub id: Text,
    pub name: Text,
    pub input_delta: Text,
    pub finish_reason: Text,
    pub message: Text,
    pub code: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolComplete {
    tool_use_id: Text,
    name: Text,
    result: ToolOutcome,
    error: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolOutcome {
    output: Json,
    content: Text,
    is_error: bool,
}

impl From<ToolComplete> for ToolResultPayload {
    fn from(done: ToolComplete) -> Self {
        let is_error = done.error.is_some() || done.result.is_error;
        let content = done.error.unwrap_or_default().or(&done.result.content).clone();
        let result = Box::new(ToolResult { tool_use_id: done.tool_use_id, content, is_error });
        Self { result, name: done.name, output_json: done.result.output }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TurnComplete {
    pub turn: Option<u32>,
    pub message: Json,
    pub usage: RskitUsage,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct AssistantMessage {
    content: Vec<MessagePart>,
    tool_calls: Vec<ToolCall>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MessagePart {
    r#type: Text,
    text: Text,
    id: Text,
    name: Text,
    input: Json,
}

impl AssistantMessage {
    pub fn text(&self) -> String {
        self.content.iter().filter(|part| part.r#type == "text").map(|part| part.text.as_str()).collect()
    }

    /// The calls stand in `tool_calls`, or failing that among the content.
    pub fn into_calls(self) -> Vec<ToolCall> {
        let mut calls = self.tool_calls;
        if calls.is_empty() {
            let parts = self.content.into_iter().filter(|part| part.r#type == "tool_use");
            calls.extend(parts.map(|part| ToolCall { id: part.id, name: part.name, input_json: part.input }));
        }
        for call in calls.iter_mut().filter(|call| matches!(call.input_json.as_str(), "" | "null")) {
            call.input_json = Json::empty_object();
        }
        calls
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct RskitUsage {
    input_tokens: u64,
    output_tokens: u64,
    cached_tokens: u64,
    reasoning_tokens: u64,
}

impl From<RskitUsage> for Box<Usage> {
    fn from(usage: RskitUsage) -> Self {
        let RskitUsage { input_tokens, output_tokens, cached_tokens: cache_read_tokens, reasoning_tokens } = usage;
        Box::new(Usage { input_tokens, output_tokens, cache_read_tokens, reasoning_tokens, ..Default::default() })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct CompleteFrame {
    pub result: AgentResult,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct AgentResult {
    messages: Json,
    final_message: Json,
    total_usage: RskitUsage,
    turn_count: u32,
    stop_reason: Text,
}

impl From<AgentResult> for Box<RunResult> {
    fn from(result: AgentResult) -> Self {
        Box::new(RunResult {
            messages_json: result.messages,
            final_message_json: result.final_message,
            total_usage: result.total_usage.into(),
            turn_count: result.turn_count,
            stop_reason: stop_reason(&result.stop_reason),
        })
    }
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
