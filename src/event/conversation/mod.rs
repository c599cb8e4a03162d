//! The conversation event: the Longbridge AI Agent's own model.

pub(crate) mod envelope;
mod kind;
mod outcome;
mod run;
mod steps;
pub(super) mod write;

pub use kind::*;
pub use outcome::*;
pub use run::*;
pub use steps::*;

use super::OtherPayload;
use crate::field::Text;

/// One event of a run, in the Longbridge model. Its JSON form is the service's envelope.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ConversationStreamEvent {
    /// A round of the chat opened.
    ChatStarted(ChatStartedPayload),
    /// The run began.
    WorkflowStarted(WorkflowStartedPayload),
    /// A fragment of the answer or of the reasoning.
    Message(MessagePayload),
    /// A heartbeat, with no payload.
    Ping,
    /// The reasoning phase began.
    ThinkingStarted(ThinkingStartedPayload),
    /// The reasoning phase is over.
    ThinkingFinished(ThinkingFinishedPayload),
    /// A tool call began.
    NodeToolUseStarted(NodeToolUseStartedPayload),
    /// A tool call ended.
    NodeToolUseFinished(NodeToolUseFinishedPayload),
    /// The agent gave a task to a subagent.
    SubagentStarted(SubagentStartedPayload),
    /// A subagent called one of its tools.
    SubagentProgress(SubagentProgressPayload),
    /// A subagent ended.
    SubagentFinished(SubagentFinishedPayload),
    /// The agent called another agent as a tool.
    AgentToolStarted(AgentToolStartedPayload),
    /// A delegated agent called one of its tools.
    AgentToolProgress(AgentToolProgressPayload),
    /// A delegated agent ended.
    AgentToolFinished(AgentToolFinishedPayload),
    /// The outcome of a run that paused for the user's answers.
    HumanInteractionRequired(ConversationResponse),
    /// The service hid sensitive parts of the question.
    QueryMasked(QueryMaskedPayload),
    /// The agent made or changed its plan.
    PlanChanged(PlanChangedPayload),
    /// The service began to compress the chat's history.
    ContextCompressStarted(ContextCompressStartedPayload),
    /// The chat's history was compressed.
    ContextCompressFinished(ContextCompressFinishedPayload),
    /// The round is over. The outcome may still follow.
    ChatFinished(ChatFinishedPayload),
    /// The outcome of a run that succeeded, failed or was stopped.
    WorkflowFinished(ConversationResponse),
    /// The chat got a title.
    ChatTitleUpdated(ChatTitleUpdatedPayload),
    /// An event of any other name.
    Other(OtherPayload),
}

impl ConversationStreamEvent {
    /// Which variant this is.
    pub fn kind(&self) -> ConversationStreamEventKind {
        use ConversationStreamEventKind as Kind;
        match self {
            Self::ChatStarted(_) => Kind::ChatStarted,
            Self::WorkflowStarted(_) => Kind::WorkflowStarted,
            Self::Message(_) => Kind::Message,
            Self::Ping => Kind::Ping,
            Self::ThinkingStarted(_) => Kind::ThinkingStarted,
            Self::ThinkingFinished(_) => Kind::ThinkingFinished,
            Self::NodeToolUseStarted(_) => Kind::NodeToolUseStarted,
            Self::NodeToolUseFinished(_) => Kind::NodeToolUseFinished,
            Self::SubagentStarted(_) => Kind::SubagentStarted,
            Self::SubagentProgress(_) => Kind::SubagentProgress,
            Self::SubagentFinished(_) => Kind::SubagentFinished,
            Self::AgentToolStarted(_) => Kind::AgentToolStarted,
            Self::AgentToolProgress(_) => Kind::AgentToolProgress,
            Self::AgentToolFinished(_) => Kind::AgentToolFinished,
            Self::HumanInteractionRequired(_) => Kind::HumanInteractionRequired,
            Self::QueryMasked(_) => Kind::QueryMasked,
            Self::PlanChanged(_) => Kind::PlanChanged,
            Self::ContextCompressStarted(_) => Kind::ContextCompressStarted,
            Self::ContextCompressFinished(_) => Kind::ContextCompressFinished,
            Self::ChatFinished(_) => Kind::ChatFinished,
            Self::WorkflowFinished(_) => Kind::WorkflowFinished,
            Self::ChatTitleUpdated(_) => Kind::ChatTitleUpdated,
            Self::Other(_) => Kind::Other,
        }
    }

    /// The event's name on the wire, which for `Other` is not its kind's.
    pub fn name(&self) -> &str {
        match self {
            Self::Other(other) => &other.name,
            known => known.kind().name(),
        }
    }

    /// The outcome, if this is one of the two events that carry it.
    pub fn outcome(&self) -> Option<&ConversationResponse> {
        match self {
            Self::WorkflowFinished(outcome) | Self::HumanInteractionRequired(outcome) => Some(outcome),
            _ => None,
        }
    }

    /// A message of the given type with nothing but its text.
    pub(crate) fn plain_message(message_type: &Text, text: Text) -> Self {
        Self::Message(MessagePayload { text, message_type: message_type.clone(), ..Default::default() })
    }
}
