//! What readers collect across frames, and the limit on it.

use super::Sink;
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, Event, ToolCall, ToolCallDeltaPayload, ToolCallPayload, ToolCallStartedPayload};
use crate::field::{Json, Text};

/// What a call or block costs beside its text, so that endless empty ones reach the limit too.
const ENTRY_BYTES: usize = 256;

/// Counts gathered bytes against the limit. Past it, it reports once and refuses all more.
#[derive(Default)]
pub(crate) struct Allowance {
    used: usize,
    spent: bool,
}

impl Allowance {
    pub fn take<E: Event>(&mut self, bytes: usize, what: &str, out: &mut Sink<E>) -> bool {
        self.used = self.used.saturating_add(bytes);
        if !self.spent && self.used > out.gather_limit {
            self.spent = true;
            let message = format!("{what} passed the gather limit of {} bytes", out.gather_limit);
            out.fault(Error::new(ErrorKind::Limit, message));
        }
        !self.spent
    }

    pub fn take_entry<E: Event>(&mut self, bytes: usize, what: &str, out: &mut Sink<E>) -> bool {
        self.take(ENTRY_BYTES + bytes, what, out)
    }

    pub fn return_entry(&mut self, bytes: usize) {
        self.used = self.used.saturating_sub(ENTRY_BYTES + bytes);
    }

    pub fn is_spent(&self) -> bool {
        self.spent
    }
}

/// The gathering of one turn.
#[derive(Default)]
pub(super) struct Gathering {
    pub allowance: Allowance,
    /// Whatever was opened at a lower count was open when a frame went bad.
    pub lost_frames: u64,
}

/// A tool call whose arguments are still streaming.
pub(super) struct OpenCall {
    pub id: Text,
    pub name: Text,
    pub arguments: Text,
    /// The count of lost frames at its opening; `None` once part of it passed the limit.
    intact_at: Option<u64>,
}

impl Gathering {
    pub fn open_call(&mut self, id: Text, name: Text, out: &mut Sink<AgentEvent>) -> Option<OpenCall> {
        let fits = self.allowance.take_entry(id.len() + name.len(), "the turn's tool calls", out);
        fits.then(|| OpenCall { id, name, arguments: Text::default(), intact_at: Some(self.lost_frames) })
    }

    pub fn add_arguments(&mut self, call: &mut OpenCall, more: &Text, out: &mut Sink<AgentEvent>) {
        if self.allowance.take(more.len(), "a tool call's arguments", out) {
            call.arguments.append(more);
        } else {
            (call.intact_at, call.arguments) = (None, Text::default());
        }
    }

    /// As `add_arguments`, for a call that the program will run and so may want to watch.
    pub fn stream_arguments(&mut self, call: &mut OpenCall, delta: Text, out: &mut Sink<AgentEvent>) {
        if !delta.is_empty() {
            self.add_arguments(call, &delta, out);
            out.emit(AgentEvent::ToolCallDelta(ToolCallDeltaPayload {
                id: call.id.clone(),
                delta,
                ..Default::default()
            }));
        }
    }

    /// The call, if it is whole. One that ended with invalid JSON is reported instead.
    pub fn close_call(&self, call: OpenCall, out: &mut Sink<AgentEvent>) -> Option<ToolCall> {
        if call.intact_at != Some(self.lost_frames) {
            return None;
        }
        let Some(input_json) = call.input() else {
            let data = Json::object_of_texts(&[("id", &call.id), ("name", &call.name), ("arguments", &call.arguments)]);
            out.emit(AgentEvent::other("invalid_tool_call", data));
            return None;
        };
        Some(ToolCall { id: call.id, name: call.name, input_json })
    }
}

impl OpenCall {
    pub fn started(&self) -> AgentEvent {
        AgentEvent::ToolCallStarted(ToolCallStartedPayload {
            id: self.id.clone(),
            name: self.name.clone(),
            ..Default::default()
        })
    }

    /// The arguments, if they are valid JSON or there are none.
    pub fn input(&self) -> Option<Json> {
        let input = if self.arguments.trim().is_empty() { Json::default() } else { Json::new(&self.arguments)? };
        Some(if input.is_empty() { Json::empty_object() } else { input })
    }
}

impl Sink<AgentEvent> {
    pub(super) fn tool_call(&mut self, call: ToolCall) {
        self.emit(AgentEvent::ToolCall(ToolCallPayload { call: Box::new(call), ..Default::default() }));
    }
}
