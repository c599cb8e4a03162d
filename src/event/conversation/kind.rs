//! The kinds of conversation event, and their names.

use std::ffi::CStr;

use crate::event::KindNames;

/// Which payload a conversation event has. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConversationStreamEventKind {
    /// A round of the chat opened.
    ChatStarted = 0,
    /// The run began.
    WorkflowStarted = 1,
    /// A fragment of the answer or of the reasoning.
    Message = 2,
    /// A heartbeat, with no payload.
    Ping = 3,
    /// The reasoning phase began.
    ThinkingStarted = 4,
    /// The reasoning phase is over.
    ThinkingFinished = 5,
    /// A tool call began.
    NodeToolUseStarted = 6,
    /// A tool call ended.
    NodeToolUseFinished = 7,
    /// The agent gave a task to a subagent.
    SubagentStarted = 8,
    /// A subagent called one of its tools.
    SubagentProgress = 9,
    /// A subagent ended.
    SubagentFinished = 10,
    /// The agent called another agent as a tool.
    AgentToolStarted = 11,
    /// A delegated agent called one of its tools.
    AgentToolProgress = 12,
    /// A delegated agent ended.
    AgentToolFinished = 13,
    /// The outcome of a run that paused for the user's answers.
    HumanInteractionRequired = 14,
    /// The service hid sensitive parts of the question.
    QueryMasked = 15,
    /// The agent made or changed its plan.
    PlanChanged = 16,
    /// The service began to compress the chat's history.
    ContextCompressStarted = 17,
    /// The chat's history was compressed.
    ContextCompressFinished = 18,
    /// The round is over. The outcome may still follow.
    ChatFinished = 19,
    /// The outcome of a run that succeeded, failed or was stopped.
    WorkflowFinished = 20,
    /// The chat got a title.
    ChatTitleUpdated = 21,
    /// An event of any other name.
    #[default]
    Other = 22,
}

impl ConversationStreamEventKind {
    /// The name that the kind has in JSON.
    pub fn name(self) -> &'static str {
        self.name_str()
    }
}

impl KindNames for ConversationStreamEventKind {
    const ALL: &[(Self, &CStr)] = &[
        (Self::ChatStarted, c"chat_started"),
        (Self::WorkflowStarted, c"workflow_started"),
        (Self::Message, c"message"),
        (Self::Ping, c"ping"),
        (Self::ThinkingStarted, c"thinking_started"),
        (Self::ThinkingFinished, c"thinking_finished"),
        (Self::NodeToolUseStarted, c"node_tool_use_started"),
        (Self::NodeToolUseFinished, c"node_tool_use_finished"),
        (Self::SubagentStarted, c"subagent_started"),
        (Self::SubagentProgress, c"subagent_progress"),
        (Self::SubagentFinished, c"subagent_finished"),
        (Self::AgentToolStarted, c"agent_tool_started"),
        (Self::AgentToolProgress, c"agent_tool_progress"),
        (Self::AgentToolFinished, c"agent_tool_finished"),
        (Self::HumanInteractionRequired, c"human_interaction_required"),
        (Self::QueryMasked, c"query_masked"),
        (Self::PlanChanged, c"plan_changed"),
        (Self::ContextCompressStarted, c"context_compress_started"),
        (Self::ContextCompressFinished, c"context_compress_finished"),
        (Self::ChatFinished, c"chat_finished"),
        (Self::WorkflowFinished, c"workflow_finished"),
        (Self::ChatTitleUpdated, c"chat_title_updated"),
        (Self::Other, c"other"),
    ];
}
