//! `lb_agent_event_t` and its functions.

use std::ffi::c_char;

use super::StreamStatus;
use super::boundary::new_handle;
use super::event_box::{self, View};
use crate::error::Error;
use crate::event::*;
use crate::field::Text;

/// One event of a run, in the provider-neutral model. Only the member that `kind` names is not NULL.
/// A `context_compacting` has none.
///
/// Only the library makes one. It is yours until `lb_agent_event_free`: it owns all that
/// it points to, outlives its decoder, never changes, and may be read or freed on any thread.
#[repr(C)]
#[derive(Default)]
pub struct AgentEventView {
    /// Says which of the other members is set.
    pub kind: AgentEventKind,
    /// A call to the model began.
    pub turn_start: *const TurnStartPayload,
    /// A fragment of the answer.
    pub text_delta: *const DeltaPayload,
    /// A fragment of the reasoning, for a live preview.
    pub thinking_delta: *const DeltaPayload,
    /// The turn's reasoning blocks, to send back to the model.
    pub reasoning_complete: *const ReasoningCompletePayload,
    /// The model began a tool call; its arguments are still streaming.
    pub tool_call_started: *const ToolCallStartedPayload,
    /// A fragment of a tool call's arguments.
    pub tool_call_delta: *const ToolCallDeltaPayload,
    /// A complete tool call, which the program may run.
    pub tool_call: *const ToolCallPayload,
    /// The framework or the provider is running a tool.
    pub tool_executing: *const ToolExecutingPayload,
    /// A tool ended.
    pub tool_result: *const ToolResultPayload,
    /// The history was shortened.
    pub context_compacted: *const ContextCompactedPayload,
    /// A call to the model ended.
    pub turn_end: *const TurnEndPayload,
    /// The whole run ended.
    pub complete: *const CompletePayload,
    /// The source reported an error.
    pub error: *const AgentErrorPayload,
    /// An event with no counterpart here.
    pub other: *const OtherPayload,
    /// A source that the answer rests on.
    pub citation: *const CitationPayload,
    /// An image or another file that the model made.
    pub media: *const MediaPayload,
    /// The run waits for a person.
    pub input_required: *const InputRequiredPayload,
    /// The agent made or changed its plan.
    pub plan_updated: *const PlanUpdatedPayload,
    /// An `input_required` has its answer, and the run goes on.
    pub input_answered: *const InputAnsweredPayload,
    /// A tool that runs says how far it has come.
    pub tool_progress: *const ToolProgressPayload,
    /// An event of an agent that works on a call.
    pub subagent: *const SubagentView,
    /// A request failed, and will be tried again.
    pub retrying: *const RetryingPayload,
    /// A block of reasoning ended that has a signature, or is redacted.
    pub thinking_signed: *const ThinkingSignedPayload,
    /// How full the context of a coding agent's session is, and what the session has cost.
    pub context_used: *const ContextUsedPayload,
    /// The commands that a coding agent offers have changed.
    pub commands_updated: *const CommandsUpdatedPayload,
}

/// An event of an agent that works on a call.
#[repr(C)]
pub struct SubagentView {
    /// The id of that call.
    pub tool_use_id: Text,
    /// The agent's event, which may itself be a `subagent`. The outer event owns it.
    pub event: *const AgentEventView,
}

impl SubagentView {
    fn export(payload: &SubagentPayload) -> *const Self {
        let event = event_box::export::<AgentEventView>((*payload.event).clone().into());
        new_handle(Self { tool_use_id: payload.tool_use_id.clone(), event })
    }
}

impl Drop for AgentEventView {
    #[inline]
    fn drop(&mut self) {
        if !self.subagent.is_null() {
            // SAFETY: `SubagentView::export` made both, and only this view has them.
            unsafe { event_box::free(Box::from_raw(self.subagent.cast_mut()).event.cast_mut()) }
        }
    }
}

impl View for AgentEventView {
    type Event = AgentEvent;

    #[inline(always)]
    fn point_at(&mut self, event: &AgentEvent) {
        use AgentEvent as E;
        self.kind = event.kind();
        match event {
            E::TurnStart(payload) => self.turn_start = payload,
            E::TextDelta(payload) => self.text_delta = payload,
            E::ThinkingDelta(payload) => self.thinking_delta = payload,
            E::ReasoningComplete(payload) => self.reasoning_complete = payload,
            E::ToolCallStarted(payload) => self.tool_call_started = payload,
            E::ToolCallDelta(payload) => self.tool_call_delta = payload,
            E::ToolCall(payload) => self.tool_call = payload,
            E::ToolExecuting(payload) => self.tool_executing = payload,
            E::ToolResult(payload) => self.tool_result = payload,
            E::ContextCompacted(payload) => self.context_compacted = payload,
            E::TurnEnd(payload) => self.turn_end = payload,
            E::Complete(payload) => self.complete = payload,
            E::Error(payload) => self.error = payload,
            E::Other(payload) => self.other = payload,
            E::Citation(payload) => self.citation = payload,
            E::Media(payload) => self.media = payload,
            E::InputRequired(payload) => self.input_required = payload,
            E::PlanUpdated(payload) => self.plan_updated = payload,
            E::InputAnswered(payload) => self.input_answered = payload,
            E::ThinkingSigned(payload) => self.thinking_signed = payload,
            E::ContextUsed(payload) => self.context_used = payload,
            E::CommandsUpdated(payload) => self.commands_updated = payload,
            E::ContextCompacting => {}
            E::Retrying(payload) => self.retrying = payload,
            E::Subagent(payload) => self.subagent = SubagentView::export(payload),
            E::ToolProgress(payload) => self.tool_progress = payload,
        }
    }

    #[inline]
    fn delta_of(event: &mut AgentEvent) -> Option<&mut Text> {
        match event {
            AgentEvent::TextDelta(piece) | AgentEvent::ThinkingDelta(piece) => Some(&mut piece.delta),
            AgentEvent::ToolCallDelta(piece) => Some(&mut piece.delta),
            _ => None,
        }
    }
}

/// Frees an event, and all that it points to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_agent_event_free(event: *mut AgentEventView) {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::free(event) }
}

/// An equal event, which the caller frees too. NULL if `event` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_agent_event_clone(event: *const AgentEventView) -> *mut AgentEventView {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::clone(event) }
}

/// The frame that caused the event, as it was sent; "" if no JSON did. The event owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_agent_event_raw_json(event: *const AgentEventView) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::text(event, |decoded| &decoded.raw_json) }
}

/// The envelope's `workflow_run_id`; "" where there is none. The event owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_agent_event_run_id(event: *const AgentEventView) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::text(event, |decoded| &decoded.run_id) }
}

/// Whether the run reported its end with this event. Events may still follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_agent_event_ends_run(event: *const AgentEventView) -> bool {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::ends_run(event) }
}

/// The event as one line of JSON. Free it with `lb_string_free`. NULL if `event` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_agent_event_to_json(event: *const AgentEventView) -> *mut c_char {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::to_json(event) }
}

/// Reads one event in its JSON form, without a decoder.
///
/// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_agent_event_from_json(
    json: *const c_char,
    len: usize,
    out: *mut *mut AgentEventView,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { event_box::from_json(json, len, out, error) }
}

/// A kind's name in JSON; "" for an unknown number. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn lb_agent_event_kind_name(kind: u32) -> *const c_char {
    event_box::kind_name::<AgentEventKind>(kind)
}
