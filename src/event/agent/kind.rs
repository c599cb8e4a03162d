//! The kinds of agent event, and their names.

use std::ffi::CStr;

use crate::event::KindNames;

/// Which payload an agent event has. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AgentEventKind {
    /// A call to the model began.
    TurnStart = 0,
    /// A fragment of the answer.
    TextDelta = 1,
    /// A fragment of the reasoning, for a live preview.
    ThinkingDelta = 2,
    /// The turn's reasoning blocks, to send back to the model.
    ReasoningComplete = 3,
    /// The model began a tool call; its arguments are still streaming.
    ToolCallStarted = 4,
    /// A fragment of a tool call's arguments.
    ToolCallDelta = 5,
    /// A complete tool call, which the program may run.
    ToolCall = 6,
    /// The framework or the provider is running a tool.
    ToolExecuting = 7,
    /// A tool ended.
    ToolResult = 8,
    /// The history was shortened.
    ContextCompacted = 9,
    /// A call to the model ended.
    TurnEnd = 10,
    /// The whole run ended.
    Complete = 11,
    /// The source reported an error.
    Error = 12,
    /// An event with no counterpart here.
    #[default]
    Other = 13,
    /// A source that the answer rests on.
    Citation = 14,
    /// An image or another file that the model made.
    Media = 15,
    /// The run waits for a person.
    InputRequired = 16,
    /// The agent made or changed its plan.
    PlanUpdated = 17,
    /// An `input_required` has its answer, and the run goes on.
    InputAnswered = 18,
    /// A tool that runs says how far it has come.
    ToolProgress = 19,
    /// An event of an agent that works on a call.
    Subagent = 20,
    /// A request failed, and will be tried again.
    Retrying = 21,
    /// The history is being shortened.
    ContextCompacting = 22,
    /// A block of reasoning ended that has a signature, or is redacted.
    ThinkingSigned = 23,
    /// How full the context of a coding agent's session is, and what the session has cost.
    ContextUsed = 24,
    /// The commands that a coding agent offers have changed.
    CommandsUpdated = 25,
}

impl AgentEventKind {
    /// The name that the kind has in JSON.
    pub fn name(self) -> &'static str {
        self.name_str()
    }
}

impl KindNames for AgentEventKind {
    const ALL: &[(Self, &CStr)] = &[
        (Self::TurnStart, c"turn_start"),
        (Self::TextDelta, c"text_delta"),
        (Self::ThinkingDelta, c"thinking_delta"),
        (Self::ReasoningComplete, c"reasoning_complete"),
        (Self::ToolCallStarted, c"tool_call_started"),
        (Self::ToolCallDelta, c"tool_call_delta"),
        (Self::ToolCall, c"tool_call"),
        (Self::ToolExecuting, c"tool_executing"),
        (Self::ToolResult, c"tool_result"),
        (Self::ContextCompacted, c"context_compacted"),
        (Self::TurnEnd, c"turn_end"),
        (Self::Complete, c"complete"),
        (Self::Error, c"error"),
        (Self::Other, c"other"),
        (Self::Citation, c"citation"),
        (Self::Media, c"media"),
        (Self::InputRequired, c"input_required"),
        (Self::PlanUpdated, c"plan_updated"),
        (Self::InputAnswered, c"input_answered"),
        (Self::ToolProgress, c"tool_progress"),
        (Self::Subagent, c"subagent"),
        (Self::Retrying, c"retrying"),
        (Self::ContextCompacting, c"context_compacting"),
        (Self::ThinkingSigned, c"thinking_signed"),
        (Self::ContextUsed, c"context_used"),
        (Self::CommandsUpdated, c"commands_updated"),
    ];
}
