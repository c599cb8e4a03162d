//! The agent event: one model for any provider or framework.

mod content;
mod kind;
pub(crate) mod read;
mod reasoning;
mod tools;
mod turn;

use serde::Serialize;

pub use content::*;
pub use kind::*;
pub use reasoning::*;
pub use tools::*;
pub use turn::*;

use super::OtherPayload;
use crate::field::Json;

/// One event of a run, in the provider-neutral model. Its JSON form is a superset of talos's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum AgentEvent {
    /// A call to the model began.
    TurnStart(TurnStartPayload),
    /// A fragment of the answer.
    TextDelta(DeltaPayload),
    /// A fragment of the reasoning, for a live preview.
    ThinkingDelta(DeltaPayload),
    /// The turn's reasoning blocks, to send back to the model.
    ReasoningComplete(ReasoningCompletePayload),
    /// The model began a tool call; its arguments are still streaming.
    ToolCallStarted(ToolCallStartedPayload),
    /// A fragment of a tool call's arguments.
    ToolCallDelta(ToolCallDeltaPayload),
    /// A complete tool call, which the program may run.
    ToolCall(ToolCallPayload),
    /// The framework or the provider is running a tool.
    ToolExecuting(ToolExecutingPayload),
    /// A tool ended.
    ToolResult(ToolResultPayload),
    /// The history was shortened.
    ContextCompacted(ContextCompactedPayload),
    /// A call to the model ended.
    TurnEnd(TurnEndPayload),
    /// The whole run ended.
    Complete(CompletePayload),
    /// The source reported an error.
    Error(AgentErrorPayload),
    /// An event with no counterpart here.
    Other(OtherPayload),
    /// A source that the answer rests on.
    Citation(CitationPayload),
    /// An image or another file that the model made.
    Media(MediaPayload),
    /// The run waits for a person.
    InputRequired(InputRequiredPayload),
}

impl AgentEvent {
    /// Which variant this is.
    pub fn kind(&self) -> AgentEventKind {
        use AgentEventKind as Kind;
        match self {
            Self::TurnStart(_) => Kind::TurnStart,
            Self::TextDelta(_) => Kind::TextDelta,
            Self::ThinkingDelta(_) => Kind::ThinkingDelta,
            Self::ReasoningComplete(_) => Kind::ReasoningComplete,
            Self::ToolCallStarted(_) => Kind::ToolCallStarted,
            Self::ToolCallDelta(_) => Kind::ToolCallDelta,
            Self::ToolCall(_) => Kind::ToolCall,
            Self::ToolExecuting(_) => Kind::ToolExecuting,
            Self::ToolResult(_) => Kind::ToolResult,
            Self::ContextCompacted(_) => Kind::ContextCompacted,
            Self::TurnEnd(_) => Kind::TurnEnd,
            Self::Complete(_) => Kind::Complete,
            Self::Error(_) => Kind::Error,
            Self::Other(_) => Kind::Other,
            Self::Citation(_) => Kind::Citation,
            Self::Media(_) => Kind::Media,
            Self::InputRequired(_) => Kind::InputRequired,
        }
    }

    pub(crate) fn other(name: &str, data_json: Json) -> Self {
        Self::Other(OtherPayload::opaque(name.into(), data_json))
    }
}
