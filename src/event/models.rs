//! The two event models. Through its `other`, each can hold an event of the other, so they stand in one file.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::agent::*;
use super::conversation::*;
use crate::field::{Json, Text};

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
    /// The agent made or changed its plan.
    PlanUpdated(PlanUpdatedPayload),
    /// An `input_required` has its answer, and the run goes on.
    InputAnswered(InputAnsweredPayload),
    /// A tool that runs says how far it has come.
    ToolProgress(ToolProgressPayload),
    /// An event of an agent that works on a call.
    Subagent(SubagentPayload),
    /// A request failed, and will be tried again.
    Retrying(RetryingPayload),
    /// The history is being shortened.
    ContextCompacting,
    /// A block of reasoning ended that has a signature, or is redacted.
    ThinkingSigned(ThinkingSignedPayload),
    /// How full the context of a coding agent's session is, and what the session has cost.
    ContextUsed(ContextUsedPayload),
    /// The commands that a coding agent offers have changed.
    CommandsUpdated(CommandsUpdatedPayload),
}

/// An event of an agent that works on a call.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SubagentPayload {
    /// The id of that call.
    pub tool_use_id: Text,
    /// The agent's event, which may itself be a `Subagent`.
    pub event: Box<AgentEvent>,
}

/// How many levels of subagents a run may have below it.
pub const DEEPEST_SUBAGENT: u32 = 8;

impl AgentEvent {
    pub(crate) fn of_subagent(tool_use_id: Text, event: Self) -> Self {
        Self::Subagent(SubagentPayload { tool_use_id, event: Box::new(event) })
    }

    /// The event inside all `Subagent` events.
    pub(crate) fn innermost(&self) -> &Self {
        if let Self::Subagent(child) = self { child.event.innermost() } else { self }
    }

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
            Self::PlanUpdated(_) => Kind::PlanUpdated,
            Self::InputAnswered(_) => Kind::InputAnswered,
            Self::ThinkingSigned(_) => Kind::ThinkingSigned,
            Self::ContextUsed(_) => Kind::ContextUsed,
            Self::CommandsUpdated(_) => Kind::CommandsUpdated,
            Self::ContextCompacting => Kind::ContextCompacting,
            Self::Retrying(_) => Kind::Retrying,
            Self::Subagent(_) => Kind::Subagent,
            Self::ToolProgress(_) => Kind::ToolProgress,
        }
    }

    /// The id of the call that began or ended, if the event has details of it.
    pub(crate) fn call_details(&self) -> Option<(&Text, &ToolDetails)> {
        match self {
            Self::ToolExecuting(it) => Some((&it.tool_use_id, it.details.as_ref()?)),
            Self::ToolResult(it) => Some((&it.result.tool_use_id, it.details.as_ref()?)),
            _ => None,
        }
    }

    pub(crate) fn other(name: &str, data_json: Json) -> Self {
        Self::Other(OtherPayload::opaque(name.into(), data_json))
    }
}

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

    /// The outcome, if this is one of the two events that carry it, and no question in mid-run.
    pub fn outcome(&self) -> Option<&ConversationResponse> {
        match self {
            Self::HumanInteractionRequired(paused) if paused.interrupt.as_ref().is_some_and(|it| it.goes_on) => None,
            Self::WorkflowFinished(outcome) | Self::HumanInteractionRequired(outcome) => Some(outcome),
            _ => None,
        }
    }

    /// As for an agent event.
    pub(crate) fn call_details(&self) -> Option<(&Text, &ToolDetails)> {
        match self {
            Self::NodeToolUseStarted(it) => Some((&it.tool_use_id, it.details.as_ref()?)),
            Self::NodeToolUseFinished(it) => Some((&it.tool_use_id, it.details.as_ref()?)),
            _ => None,
        }
    }

    /// A message of the given type with nothing but its text.
    pub(crate) fn plain_message(message_type: &Text, text: Text) -> Self {
        Self::Message(MessagePayload { text, message_type: message_type.clone(), ..Default::default() })
    }
}

/// The name of the `other` event after which a client delivers a run again from its start.
pub const STREAM_RESTARTED: &str = "stream_restarted";
/// The name of the `other` event that takes back the last reply, which is then asked for again.
pub const TURN_RESTARTED: &str = "turn_restarted";
/// The name of the `other` event in which a client tells the parent for a chat's next question.
/// Its data has `chat_uid` and `parent_message_id`.
pub const CHAT_PARENT: &str = "chat_parent";
/// The name of the `other` event that has the counts of a turn that was cut off.
pub(crate) const USAGE_BEFORE_CUT: &str = "usage";

/// An event that the model has no kind for.
#[repr(C)]
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OtherPayload {
    /// The event's own name.
    pub name: Text,
    /// What it carries, as JSON.
    #[serde(rename = "data")]
    pub data_json: Json,
    /// cbindgen:ignore
    #[serde(skip)]
    pub(crate) meaning: Meaning,
}

/// The data of an `other` in which version 0.3 stored a call's details.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct DetailsOfCall {
    pub tool_use_id: Text,
    pub details: ToolDetails,
}

pub(crate) struct UnreadableCall {
    pub id: Text,
    pub name: Text,
    pub arguments: Text,
}

/// The data of a `CHAT_PARENT` event.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ChatParent {
    pub chat_uid: Text,
    pub parent_message_id: Text,
}

/// What an `other` means to the library. Its name alone means nothing, since a server chooses it.
///
/// cbindgen:ignore
#[derive(Clone, Default)]
pub(crate) enum Meaning {
    /// A program made it, or it was stored and is no news of the library's.
    #[default]
    Unmarked,
    /// A server sent it.
    Opaque,
    /// A bridge passed this event on, since it has no counterpart.
    Agent(Arc<AgentEvent>),
    /// Likewise.
    Conversation(Arc<ConversationStreamEvent>),
    /// A turn was cut off, and had used this much.
    Usage(Box<Usage>),
    /// A call that is whole, but cannot be read. A run tells the model.
    UnreadableCall(Arc<UnreadableCall>),
    StreamRestarted,
    TurnRestarted,
    ChatParent(Arc<ChatParent>),
    /// These two come only from stored events.
    Answered(Text),
    Details(Arc<DetailsOfCall>),
}

impl OtherPayload {
    pub(crate) fn opaque(name: Text, data_json: Json) -> Self {
        Self { name, data_json, meaning: Meaning::Opaque }
    }

    pub(crate) fn for_agent_event(event: AgentEvent, data_json: Json) -> Self {
        Self { name: event.kind().name().into(), data_json, meaning: Meaning::Agent(Arc::new(event)) }
    }

    pub(crate) fn for_conversation_event(event: ConversationStreamEvent, data_json: Json) -> Self {
        Self { name: event.name().into(), data_json, meaning: Meaning::Conversation(Arc::new(event)) }
    }

    #[cfg(feature = "client")]
    pub(crate) fn stream_restarted() -> Self {
        Self { name: STREAM_RESTARTED.into(), data_json: Json::default(), meaning: Meaning::StreamRestarted }
    }

    pub(crate) fn turn_restarted() -> Self {
        Self { name: TURN_RESTARTED.into(), data_json: Json::empty_object(), meaning: Meaning::TurnRestarted }
    }

    #[cfg(feature = "client")]
    pub(crate) fn chat_parent(parent: ChatParent) -> Self {
        Self { name: CHAT_PARENT.into(), data_json: Json::of(&parent), meaning: Meaning::ChatParent(parent.into()) }
    }

    pub(crate) fn for_usage(usage: Usage) -> Self {
        Self { name: USAGE_BEFORE_CUT.into(), data_json: Json::of(&usage), meaning: Meaning::Usage(Box::new(usage)) }
    }

    /// Whether this is no event of the other model.
    #[cfg(feature = "client")]
    pub(crate) fn stands_for_nothing(&self) -> bool {
        !matches!(self.meaning, Meaning::Agent(_) | Meaning::Conversation(_) | Meaning::Usage(_))
    }
}

impl PartialEq for OtherPayload {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.data_json == other.data_json
    }
}

impl fmt::Debug for OtherPayload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OtherPayload").field("name", &self.name).field("data_json", &self.data_json).finish()
    }
}
