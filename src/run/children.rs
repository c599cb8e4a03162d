//! The agents that work on a run's calls. The thread that pulls the run pulls them too, so they need none of their own.

use std::mem;
use std::sync::Arc;

use super::calls::Child;
use super::machine::Run;
use crate::decoder::Next;
use crate::event::{AgentEvent, Decoded, DelegateKind, StopReason, Usage};
use crate::field::{Json, Text};
use crate::history::{CHILD_MARK, ToolOutput};
use crate::stream::EventStream;

pub(super) type ChildStream = Arc<EventStream<AgentEvent>>;

impl Run {
    pub(super) fn delegate(&mut self, id: &Text, stream: &ChildStream, kind: DelegateKind) {
        if let Some(open) = self.calls.open.get_mut(id) {
            open.child = Some(Child { stream: Arc::clone(stream), kind, usage: Usage::default(), is_due: false });
            self.announce_job(id);
            self.note_childs_news(id);
        }
    }

    fn child(&mut self, id: &str) -> Option<&mut Child> {
        self.calls.open.get_mut(id)?.child.as_mut()
    }

    pub(super) fn note_childs_news(&mut self, id: &Text) {
        if self.child(id).is_some_and(|child| !mem::replace(&mut child.is_due, true)) {
            self.calls.due_children.push_back(id.clone());
        }
    }

    /// The next child to pull, with its call's id.
    pub(super) fn take_due_child(&mut self) -> Option<(Text, ChildStream)> {
        while let Some(id) = self.calls.due_children.pop_front() {
            if let Some(child) = self.child(&id) {
                child.is_due = false;
                return Some((id, Arc::clone(&child.stream)));
            }
        }
        None
    }

    /// The child that a result or an answer with this id is for, and the id that it has there.
    pub(super) fn child_for<'a>(&self, id: &'a str) -> Option<(ChildStream, &'a str)> {
        let (call_id, inner_id) = id.split_once(CHILD_MARK)?;
        Some((Arc::clone(&self.calls.open.get(call_id)?.child.as_ref()?.stream), inner_id))
    }

    pub(super) fn take_from_child(&mut self, id: &Text, next: Next<AgentEvent>) {
        let Some(child) = self.child(id) else { return };
        let Decoded { mut event, raw_json, .. } = match next {
            Next::Event(decoded) => decoded,
            Next::NeedInput => return,
            _ => return self.finish_job(id, ToolOutput::error("The agent gave no answer.")),
        };
        count(&event, &mut child.usage);
        let (result, begins_turn) = (result_of(&event), matches!(event.innermost(), AgentEvent::TurnStart(_)));
        let as_own = |inner_id: &Text| Text::from(format!("{id}{CHILD_MARK}{inner_id}"));
        match &mut event {
            AgentEvent::InputRequired(question) => {
                (question.id, question.tool_use_id) = (as_own(&question.id), id.clone())
            }
            AgentEvent::InputAnswered(answered) => answered.id = as_own(&answered.id),
            _ => event = AgentEvent::of_subagent(id.clone(), event),
        }
        self.records.outbox.push(Decoded { raw_json, ..event.into() });
        match result {
            Some(output) => self.finish_job(id, output),
            None if begins_turn && self.has_spent_budget() => self.reach_limit(),
            None => self.note_childs_news(id),
        }
    }

    pub(super) fn count_ended_children(&mut self) {
        let mut usage = Usage::default();
        self.calls.ended_children.iter_mut().for_each(|child| usage.add(&mem::take(&mut child.usage)));
        self.count_outside_turns(&usage);
    }

    pub(super) fn take_ended_children(&mut self) -> Vec<Child> {
        if !self.calls.ended_children.is_empty() {
            self.count_ended_children();
        }
        mem::take(&mut self.calls.ended_children)
    }
}

/// Each turn counts as it ends, so that a child which is cancelled has cost what it has cost.
fn count(event: &AgentEvent, usage: &mut Usage) {
    match (event, event.innermost()) {
        (AgentEvent::Complete(end), _) => *usage = usage.at_least(&end.result.total_usage),
        (AgentEvent::Error(error), _) => *usage = usage.at_least(&error.usage),
        (_, AgentEvent::TurnEnd(end)) => usage.add(&end.usage),
        _ => {}
    }
}

/// Set for a child's last event.
fn result_of(event: &AgentEvent) -> Option<ToolOutput> {
    match event {
        AgentEvent::Complete(end) if end.result.stop_reason == StopReason::EndTurn => {
            Some(end.result.answer.as_str().into())
        }
        AgentEvent::Complete(end) => {
            let reason = Json::of(&end.result.stop_reason);
            Some(ToolOutput::error(format!("The agent stopped with {reason}, before it had a whole answer.")))
        }
        AgentEvent::Error(error) => Some(ToolOutput::error(format!("The agent failed: {}", error.message))),
        _ => None,
    }
}
