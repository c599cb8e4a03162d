//! `lb_conversation_stream_event_t` and its functions.

use std::ffi::c_char;

use super::StreamStatus;
use super::event_box::{self, View};
use crate::error::Error;
use crate::event::*;
use crate::field::Text;

/// One event of a run, in the Longbridge model. Only the member that `kind` names is not NULL;
/// a ping sets none, and `other` sets the last two.
///
/// Only the library makes one. It is yours until `lb_conversation_stream_event_free`: it owns all that
/// it points to, outlives its decoder, never changes, and may be read or freed on any thread.
#[repr(C)]
#[derive(Default)]
pub struct ConversationStreamEventView {
    /// Says which of the other members is set.
    pub kind: ConversationStreamEventKind,
    /// A round of the chat opened.
    pub chat_started: *const ChatStartedPayload,
    /// The run began.
    pub workflow_started: *const WorkflowStartedPayload,
    /// A fragment of the answer or of the reasoning.
    pub message: *const MessagePayload,
    /// The reasoning phase began.
    pub thinking_started: *const ThinkingStartedPayload,
    /// The reasoning phase is over.
    pub thinking_finished: *const ThinkingFinishedPayload,
    /// A tool call began.
    pub node_tool_use_started: *const NodeToolUseStartedPayload,
    /// A tool call ended.
    pub node_tool_use_finished: *const NodeToolUseFinishedPayload,
    /// The agent gave a task to a subagent.
    pub subagent_started: *const SubagentStartedPayload,
    /// A subagent called one of its tools.
    pub subagent_progress: *const SubagentProgressPayload,
    /// A subagent ended.
    pub subagent_finished: *const SubagentFinishedPayload,
    /// The agent called another agent as a tool.
    pub agent_tool_started: *const AgentToolStartedPayload,
    /// A delegated agent called one of its tools.
    pub agent_tool_progress: *const AgentToolProgressPayload,
    /// A delegated agent ended.
    pub agent_tool_finished: *const AgentToolFinishedPayload,
    /// The outcome of a run that paused for the user's answers.
    pub human_interaction_required: *const ConversationResponse,
    /// The service hid sensitive parts of the question.
    pub query_masked: *const QueryMaskedPayload,
    /// The agent made or changed its plan.
    pub plan_changed: *const PlanChangedPayload,
    /// The service began to compress the chat's history.
    pub context_compress_started: *const ContextCompressStartedPayload,
    /// The chat's history was compressed.
    pub context_compress_finished: *const ContextCompressFinishedPayload,
    /// The round is over. The outcome may still follow.
    pub chat_finished: *const ChatFinishedPayload,
    /// The outcome of a run that succeeded, failed or was stopped.
    pub workflow_finished: *const ConversationResponse,
    /// The chat got a title.
    pub chat_title_updated: *const ChatTitleUpdatedPayload,
    /// The name of an event of any other kind.
    pub other_event: *const c_char,
    /// That event's `data`, as JSON; "" if it has none.
    pub other_json: *const c_char,
}

impl View for ConversationStreamEventView {
    type Event = ConversationStreamEvent;

    #[inline(always)]
    fn point_at(&mut self, event: &ConversationStreamEvent) {
        use ConversationStreamEvent as E;
        self.kind = event.kind();
        match event {
            E::ChatStarted(payload) => self.chat_started = payload,
            E::WorkflowStarted(payload) => self.workflow_started = payload,
            E::Message(payload) => self.message = payload,
            E::ThinkingStarted(payload) => self.thinking_started = payload,
            E::ThinkingFinished(payload) => self.thinking_finished = payload,
            E::NodeToolUseStarted(payload) => self.node_tool_use_started = payload,
            E::NodeToolUseFinished(payload) => self.node_tool_use_finished = payload,
            E::SubagentStarted(payload) => self.subagent_started = payload,
            E::SubagentProgress(payload) => self.subagent_progress = payload,
            E::SubagentFinished(payload) => self.subagent_finished = payload,
            E::AgentToolStarted(payload) => self.agent_tool_started = payload,
            E::AgentToolProgress(payload) => self.agent_tool_progress = payload,
            E::AgentToolFinished(payload) => self.agent_tool_finished = payload,
            E::HumanInteractionRequired(payload) => self.human_interaction_required = payload,
            E::QueryMasked(payload) => self.query_masked = payload,
            E::PlanChanged(payload) => self.plan_changed = payload,
            E::ContextCompressStarted(payload) => self.context_compress_started = payload,
            E::ContextCompressFinished(payload) => self.context_compress_finished = payload,
            E::ChatFinished(payload) => self.chat_finished = payload,
            E::WorkflowFinished(payload) => self.workflow_finished = payload,
            E::ChatTitleUpdated(payload) => self.chat_title_updated = payload,
            E::Other(other) => {
                (self.other_event, self.other_json) = (other.name.as_ptr(), other.data_json.text().as_ptr())
            }
            E::Ping => {}
        }
    }

    #[inline]
    fn delta_of(event: &mut ConversationStreamEvent) -> Option<&mut Text> {
        if let ConversationStreamEvent::Message(message) = event { Some(&mut message.text) } else { None }
    }
}

/// Frees an event, and all that it points to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_conversation_stream_event_free(event: *mut ConversationStreamEventView) {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::free(event) }
}

/// An equal event, which the caller frees too. NULL if `event` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_conversation_stream_event_clone(
    event: *const ConversationStreamEventView,
) -> *mut ConversationStreamEventView {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::clone(event) }
}

/// The frame that caused the event, as it was sent; "" if no JSON did. The event owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_conversation_stream_event_raw_json(
    event: *const ConversationStreamEventView,
) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::text(event, |decoded| &decoded.raw_json) }
}

/// The envelope's `workflow_run_id`; "" where there is none. The event owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_conversation_stream_event_run_id(
    event: *const ConversationStreamEventView,
) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::text(event, |decoded| &decoded.run_id) }
}

/// Whether the run reported its end with this event. Events may still follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_conversation_stream_event_ends_run(event: *const ConversationStreamEventView) -> bool {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::ends_run(event) }
}

/// The event as one line of JSON. Free it with `lb_string_free`. NULL if `event` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_conversation_stream_event_to_json(
    event: *const ConversationStreamEventView,
) -> *mut c_char {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::to_json(event) }
}

/// Reads one JSON envelope, without a decoder.
///
/// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_conversation_stream_event_from_json(
    json: *const c_char,
    len: usize,
    out: *mut *mut ConversationStreamEventView,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::from_json(json, len, out, error) }
}

/// A kind's name in JSON; "" for an unknown number. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn lb_conversation_stream_event_kind_name(kind: u32) -> *const c_char {
    event_box::kind_name::<ConversationStreamEventKind>(kind)
}
