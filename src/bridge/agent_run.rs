//! Follows a run of agent events, and says what each one is to it. The bridge to conversation events
//! and the transcript both go by this, so they cannot disagree.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::findings::Findings;
use crate::event::{AgentError, AgentEvent, ConversationResponse, Meaning, OtherPayload, SubagentPayload};
use crate::field::Text;

/// A saved transcript has these members under their names.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AgentRun {
    between_runs: bool,
    last_run_failed: bool,
    started: bool,
    message_id: Text,
    thinking: bool,
    calls_in_turn: u32,
    #[serde(rename = "verdict")]
    findings: Findings,
    calls: Calls,
    /// The name and arguments of each call of a subagent that has no result yet, by its path of ids.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    child_calls: BTreeMap<String, (Text, Text)>,
    /// The run has passed a limit, and remembers no further calls or questions.
    #[serde(skip)]
    is_full: bool,
}

/// What an event is to its run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It came after the outcome, and before the next run.
    Outside,
    /// It is the run's first `turn_start`.
    Opening,
    /// It is the first word of a call. `number` counts the turn's calls for the program from 1, and is 0 for any other.
    NewCall {
        number: u32,
    },
    Other,
}

/// A call of a subagent began or ended, at any depth.
pub(crate) struct ChildCall {
    pub name: Text,
    pub arguments: Text,
    /// As Longbridge spells it.
    pub status: &'static str,
}

/// Further ones are shown only when they end.
const MOST_OPEN_CHILD_CALLS: usize = 1024;

pub(crate) struct Followed {
    pub role: Role,
    /// Set if the reasoning phase begins or ends with this event.
    pub is_thinking: Option<bool>,
    /// The outcome follows this event.
    pub ends_run: bool,
}

impl AgentRun {
    /// A run under way, of which only this much is known.
    pub fn under_way(message_id: &Text, error: Option<AgentError>, lost_frames: u64) -> Self {
        let mut run = Self { started: !message_id.is_empty(), message_id: message_id.clone(), ..Self::default() };
        run.findings.error = error;
        run.findings.lost_frames = lost_frames;
        run
    }

    #[inline]
    pub fn follow(&mut self, event: &AgentEvent, ends_run: bool) -> Followed {
        if matches!(event, AgentEvent::TurnStart(_)) {
            self.between_runs = false;
        }
        // An error that comes late still fails the run, with a second outcome.
        let is_late_error = self.between_runs && !self.last_run_failed && matches!(event, AgentEvent::Error(_));
        if self.between_runs && !is_late_error {
            return Followed { role: Role::Outside, is_thinking: None, ends_run: false };
        }
        let is_thinking = self.change_of_phase(event);
        let is_delta = matches!(event, AgentEvent::TextDelta(_) | AgentEvent::ThinkingDelta(_));
        let role = if is_delta { Role::Other } else { self.role_of(event) };
        Followed { role, is_thinking, ends_run: ends_run || is_late_error }
    }

    pub fn follow_child(&mut self, child: &SubagentPayload) -> Option<ChildCall> {
        let path_to = |id: &str| {
            let wrappers = std::iter::successors(Some(child), |it| {
                if let AgentEvent::Subagent(inner) = &*it.event { Some(inner) } else { None }
            });
            wrappers.map(|it| &*it.tool_use_id).chain([id]).collect::<Vec<_>>().join(" ")
        };
        let (id, name, arguments) = match child.event.innermost() {
            AgentEvent::ToolCall(it) => (&it.call.id, &it.call.name, &it.call.input_json),
            AgentEvent::ToolExecuting(it) => (&it.tool_use_id, &it.name, &it.input_json),
            AgentEvent::ToolResult(it) => {
                let begun = self.child_calls.remove(&path_to(&it.result.tool_use_id));
                let (name, arguments) = begun.unwrap_or_else(|| (it.name.clone(), Text::default()));
                return Some(ChildCall {
                    name,
                    arguments,
                    status: if it.result.is_error { "failed" } else { "succeeded" },
                });
            }
            _ => return None,
        };
        let (name, arguments) = (name.clone(), arguments.text().clone());
        let has_room = self.child_calls.len() < MOST_OPEN_CHILD_CALLS && !self.is_full;
        let is_new = has_room && self.child_calls.insert(path_to(id), (name.clone(), arguments.clone())).is_none();
        is_new.then_some(ChildCall { name, arguments, status: "running" })
    }

    /// Between runs it counts for the next one, whose start it may have been.
    pub fn lose_frame(&mut self) {
        self.findings.lost_frames = self.findings.lost_frames.saturating_add(1);
    }

    /// What the last turn showed no longer bears on the run.
    pub fn restart_turn(&mut self) {
        self.findings = Findings::default();
        self.calls_in_turn = 0;
        self.calls.announced.clear();
    }

    pub fn stop_remembering(&mut self) {
        self.is_full = true;
    }

    /// Ends the run, after its `last` event. The outcome has an answer only if that event restates it.
    pub fn conclude(&mut self, last: &AgentEvent) -> ConversationResponse {
        let Self { mut findings, message_id, is_full, .. } = std::mem::take(self);
        if is_full {
            findings.fail("the run passed the gather limit, so its answer is left out");
        }
        let stated = stated_outcome(last).unwrap_or_default();
        let (answer, elapsed_time) = (stated.answer.clone(), stated.elapsed_time);
        let outcome = if stated.interrupt.is_some() { stated } else { findings.into_outcome() };
        self.between_runs = true;
        self.last_run_failed = outcome.error.is_some();
        ConversationResponse { message_id, answer, elapsed_time, ..outcome }
    }

    #[inline]
    fn change_of_phase(&mut self, event: &AgentEvent) -> Option<bool> {
        let thinking = matches!(event, AgentEvent::ThinkingDelta(_));
        if thinking == self.thinking || matches!(event, AgentEvent::Other(_)) {
            return None;
        }
        self.thinking = thinking;
        Some(thinking)
    }

    fn role_of(&mut self, event: &AgentEvent) -> Role {
        match event {
            AgentEvent::TurnStart(start) if !self.started => {
                self.started = true;
                self.message_id = start.id.clone();
                return Role::Opening;
            }
            AgentEvent::TurnStart(_) => {
                self.calls_in_turn = 0;
                self.calls.announced.clear();
                self.findings.forget_questions();
            }
            AgentEvent::ToolCall(it) if self.calls.announced.get(&it.call.id) != Some(&it.index) => {
                self.calls_in_turn = self.calls_in_turn.saturating_add(1);
                self.open_call(&it.call.id, it.index);
                return Role::NewCall { number: self.calls_in_turn };
            }
            AgentEvent::ToolExecuting(it) if !self.calls.open.contains(&it.tool_use_id) => {
                self.open_call(&it.tool_use_id, 0);
                return Role::NewCall { number: 0 };
            }
            AgentEvent::ToolResult(it) => _ = self.calls.open.remove(&it.result.tool_use_id),
            AgentEvent::Other(OtherPayload { meaning: Meaning::TurnRestarted, .. }) => self.restart_turn(),
            AgentEvent::Other(OtherPayload { meaning: Meaning::StreamRestarted, .. }) => *self = Self::default(),
            AgentEvent::InputRequired(_) if self.is_full => {}
            _ => self.findings.note(event),
        }
        Role::Other
    }

    fn open_call(&mut self, id: &Text, index: u32) {
        if !id.is_empty() && !self.is_full {
            self.calls.open.insert(id.clone());
            self.calls.announced.insert(id.clone(), index);
        }
    }
}

/// What the event that ends a run says of the outcome itself.
fn stated_outcome(event: &AgentEvent) -> Option<ConversationResponse> {
    match event {
        AgentEvent::Other(OtherPayload { meaning: Meaning::Conversation(event), .. }) => event.outcome().cloned(),
        AgentEvent::Complete(end) => {
            let answer = if end.result.answer_is_last_message { Text::default() } else { end.result.answer.clone() };
            Some(ConversationResponse { answer, elapsed_time: end.result.elapsed_time, ..Default::default() })
        }
        _ => None,
    }
}

#[derive(Clone, Default, PartialEq)]
struct Calls {
    /// The ids of those that have no result yet.
    open: BTreeSet<Text>,
    /// The index of each call of this turn, by its id. A later turn may use the ids again.
    announced: BTreeMap<Text, u32>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedCall {
    id: Text,
    is_open: bool,
    index_in_turn: Option<u32>,
}

impl Serialize for Calls {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let closed = self.announced.keys().filter(|id| !self.open.contains(*id));
        serializer.collect_seq(self.open.iter().chain(closed).map(|id| SavedCall {
            id: id.clone(),
            is_open: self.open.contains(id),
            index_in_turn: self.announced.get(id).copied(),
        }))
    }
}

impl<'de> Deserialize<'de> for Calls {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut calls = Self::default();
        for call in Vec::<SavedCall>::deserialize(deserializer)? {
            if let Some(index) = call.index_in_turn {
                calls.announced.insert(call.id.clone(), index);
            }
            if call.is_open {
                calls.open.insert(call.id);
            }
        }
        Ok(calls)
    }
}
