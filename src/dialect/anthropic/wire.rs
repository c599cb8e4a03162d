//! The frames of Anthropic Messages.

use serde::Deserialize;

use crate::event::{StopReason, Usage};
use crate::field::{Json, Text};
use crate::json::lenient;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct MessageStart {
    pub message: StartedMessage,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StartedMessage {
    pub id: Text,
    pub model: Text,
    /// Empty, unless the server resumes code that calls a tool.
    pub content: Vec<Json>,
    pub stop_reason: Text,
    pub usage: UsageUpdate,
}

/// The three `content_block_*` frames, and `message_delta`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Update {
    pub index: u64,
    pub content_block: Json,
    pub delta: BlockDelta,
    pub usage: UsageUpdate,
}

/// The members of all kinds of block together.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ContentBlock {
    pub r#type: Text,
    pub text: Text,
    pub thinking: Text,
    pub signature: Text,
    pub data: Text,
    pub id: Text,
    pub name: Text,
    pub input: Json,
    pub tool_use_id: Text,
    pub content: Json,
    pub is_error: bool,
    pub citations: Json,
}

impl ContentBlock {
    /// A provider-run tool's result as text, and whether it is an error.
    pub fn result(&self) -> (Text, bool) {
        let json = self.content.text();
        let text = match json.as_bytes().first() {
            Some(b'"') => lenient::read(json).ok(),
            Some(b'[') => lenient::read::<Vec<Self>>(json)
                .ok()
                .filter(|parts| !parts.is_empty() && parts.iter().all(|part| part.r#type == "text"))
                .map(|parts| parts.iter().map(|part| part.text.as_str()).collect::<String>().into()),
            _ => None,
        };
        let failed = json.starts_with('{') && lenient::read::<Self>(json).is_ok_and(|it| it.r#type.ends_with("_error"));
        (text.unwrap_or_else(|| json.clone()), self.is_error || failed)
    }
}

/// The members of all kinds of delta together.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct BlockDelta {
    pub r#type: Text,
    pub text: Text,
    pub thinking: Text,
    pub signature: Text,
    pub partial_json: Text,
    pub stop_reason: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct UsageUpdate {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens_details: OutputDetails,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OutputDetails {
    thinking_tokens: Option<u64>,
}

impl UsageUpdate {
    /// The counts are running totals, and one that is absent stands.
    pub fn apply_to(&self, usage: &mut Usage) {
        usage.input_tokens = self.input_tokens.unwrap_or(usage.input_tokens);
        usage.output_tokens = self.output_tokens.unwrap_or(usage.output_tokens);
        usage.cache_read_tokens = self.cache_read_input_tokens.unwrap_or(usage.cache_read_tokens);
        usage.cache_write_tokens = self.cache_creation_input_tokens.unwrap_or(usage.cache_write_tokens);
        usage.reasoning_tokens = self.output_tokens_details.thinking_tokens.unwrap_or(usage.reasoning_tokens);
    }
}

pub(super) fn stop_reason(name: &str) -> StopReason {
    match name {
        "end_turn" | "stop_sequence" => StopReason::EndTurn,
        "tool_use" => StopReason::ToolUse,
        "max_tokens" | "model_context_window_exceeded" => StopReason::MaxTokens,
        "refusal" => StopReason::Refusal,
        _ => StopReason::Other,
    }
}
