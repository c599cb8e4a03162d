//! Payloads about a turn, which is one call to the model, and about the run as a whole.

use serde::{Deserialize, Serialize};

use crate::field::{Json, Text};
use crate::json::is_default;

/// A call to the model began.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TurnStartPayload {
    /// The turn's number within the run, from 0.
    pub turn: u32,
    /// The provider's id for the reply.
    pub id: Text,
    /// The model that answers.
    pub model: Text,
    /// The chat or thread that the run belongs to, where the source names one.
    #[serde(skip_serializing_if = "is_default")]
    pub chat_uid: Text,

    /// Whether the turn's text is known to have none of Longbridge's markers.
    #[serde(skip_serializing_if = "is_default")]
    pub is_plain_text: bool,
    /// All the tokens that the model has read, where the source says so this early; else 0.
    #[serde(skip_serializing_if = "is_default")]
    pub total_input_tokens: u64,
}

/// A fragment of the answer or of the reasoning.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct DeltaPayload {
    /// The fragment, to append to those before it.
    pub delta: Text,
}

/// The history was shortened.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ContextCompactedPayload {
    /// Its tokens before.
    pub old_tokens: u64,
    /// Its tokens now.
    pub new_tokens: u64,
}

/// Why the model, or the run, stopped. More reasons may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// The answer is whole.
    EndTurn = 0,
    /// The model waits for the results of its tool calls.
    ToolUse = 1,
    /// The output or the context window ran out of tokens.
    MaxTokens = 2,
    /// The model or a filter declined to answer.
    Refusal = 3,
    /// The run reached its limit of turns, time or tool calls.
    Limit = 4,
    /// The run was cancelled.
    Cancelled = 5,
    /// The run failed.
    Error = 6,
    /// The run waits for a person; see the `input_required` events before it.
    Interrupted = 8,
    /// Any other reason, or none.
    #[default]
    #[serde(other)]
    Other = 7,
}

/// Token counts as the source gives them; 0 where it gives none.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// Tokens read. Anthropic leaves cached ones out; OpenAI includes them.
    pub input_tokens: u64,
    /// Tokens written.
    pub output_tokens: u64,
    /// Tokens read from the cache.
    pub cache_read_tokens: u64,
    /// Tokens written to the cache.
    pub cache_write_tokens: u64,
    /// Tokens spent on reasoning.
    pub reasoning_tokens: u64,
    /// All tokens read, cached ones too. It means the same in every dialect.
    #[serde(skip_serializing_if = "is_default")]
    pub total_input_tokens: u64,
    /// All tokens written, reasoning too. It means the same in every dialect.
    #[serde(skip_serializing_if = "is_default")]
    pub total_output_tokens: u64,
    /// What the service charged, in US dollars; 0 where it does not say.
    #[serde(skip_serializing_if = "is_default")]
    pub cost: f64,
}

impl Usage {
    fn combined(&self, other: &Self, count: fn(u64, u64) -> u64, cost: f64) -> Self {
        Self {
            input_tokens: count(self.input_tokens, other.input_tokens),
            output_tokens: count(self.output_tokens, other.output_tokens),
            cache_read_tokens: count(self.cache_read_tokens, other.cache_read_tokens),
            cache_write_tokens: count(self.cache_write_tokens, other.cache_write_tokens),
            reasoning_tokens: count(self.reasoning_tokens, other.reasoning_tokens),
            total_input_tokens: count(self.total_input_tokens, other.total_input_tokens),
            total_output_tokens: count(self.total_output_tokens, other.total_output_tokens),
            // JSON has no infinity.
            cost: cost.clamp(f64::MIN, f64::MAX),
        }
    }

    pub(crate) fn add(&mut self, more: &Self) {
        *self = self.combined(more, u64::saturating_add, self.cost + more.cost);
    }

    pub(crate) fn at_least(&self, other: &Self) -> Self {
        self.combined(other, u64::max, self.cost.max(other.cost))
    }

    /// Counts are running totals, so a 0 does not replace an `earlier` one.
    pub(crate) fn or(self, earlier: &Self) -> Self {
        let latest = |count, earlier| if count == 0 { earlier } else { count };
        self.combined(earlier, latest, if self.cost == 0.0 { earlier.cost } else { self.cost })
    }

    /// Fills the totals in, for a source whose counts include cached and reasoning tokens.
    pub(crate) fn all_included(self) -> Self {
        Self { total_input_tokens: self.input_tokens, total_output_tokens: self.output_tokens, ..self }
    }

    /// Fills the totals in, for a source that counts cached tokens apart from the input.
    pub(crate) fn cache_apart(self) -> Self {
        let cached = self.cache_read_tokens.saturating_add(self.cache_write_tokens);
        Self { total_input_tokens: self.input_tokens.saturating_add(cached), ..self.all_included() }
    }
}

/// A call to the model ended.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TurnEndPayload {
    /// The turn's number within the run, from 0.
    pub turn: u32,
    /// Why it ended.
    pub stop_reason: StopReason,
    /// That reason in the source's own words.
    pub raw_stop_reason: Text,
    /// What this turn used.
    pub usage: Box<Usage>,
    /// The model's turn as its provider wants it back, as JSON; "" if part of it may be missing.
    #[serde(rename = "message")]
    pub message_json: Json,
    /// The name of the provider dialect that `message_json` is written in; "" for other sources.
    #[serde(skip_serializing_if = "is_default")]
    pub dialect: Text,
    /// The id of the container in which Anthropic runs the turn's code; "" if there is none.
    #[serde(skip_serializing_if = "is_default")]
    pub container: Text,
}

/// What a whole run came to.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunResult {
    /// The conversation, as JSON.
    #[serde(rename = "messages")]
    pub messages_json: Json,
    /// The last message of the model, as JSON.
    #[serde(rename = "final_message")]
    pub final_message_json: Json,
    /// What all turns used.
    pub total_usage: Box<Usage>,
    /// How many turns there were.
    pub turn_count: u32,
    /// Why the run ended.
    pub stop_reason: StopReason,
    /// The final answer, where the source restates it. If "", the streamed text stands.
    #[serde(skip_serializing_if = "is_default")]
    pub answer: Text,
    /// How long the run took, in seconds; 0 where the source does not say.
    #[serde(skip_serializing_if = "is_default")]
    pub elapsed_time: f64,
    /// If true, `answer` is only the model's last message, and the text that was streamed before it still stands.
    #[serde(skip_serializing_if = "is_default")]
    pub answer_is_last_message: bool,
}

/// The whole run ended.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CompletePayload {
    /// What it came to.
    pub result: Box<RunResult>,
}
