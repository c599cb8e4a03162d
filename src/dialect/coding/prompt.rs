//! The run that one prompt causes: its messages, its calls and its ending.

use std::collections::HashSet;

use crate::dialect::gather::GatherBudget;
use crate::dialect::sink::Out;
use crate::event::{
    AgentErrorPayload, AgentEvent, CompletePayload, PlanEntry, PlanUpdatedPayload, RunResult, StopReason,
    TurnEndPayload, TurnStartPayload, Usage,
};
use crate::field::{List, Text};

/// So many bytes of the names of a session and its model are kept for the next run. No real name is longer.
const MOST_KEPT: usize = 4096;
const GATHERED: &str = "what the run must remember";

#[derive(Default)]
pub(crate) struct Prompt {
    pub is_open: bool,
    pub has_just_ended: bool,
    /// Between runs it counts for the next, whose start it may have been.
    pub has_lost_frame: bool,
    /// What the next `turn_start` says.
    pub start: TurnStartPayload,
    pub text: Messages,
    pub thinking: Messages,
    last_message: Text,
    /// The last message is all that stands of the run's text.
    is_restated: bool,
    /// What has been given, and must not come again.
    given: HashSet<(Given, Text)>,
    budget: GatherBudget,
}

/// The text or the reasoning of a run, in which a blank line parts each message from the next.
#[derive(Default)]
pub(crate) struct Messages {
    has_any: bool,
    is_in_message: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Given {
    Call,
    Result,
    Question,
    Message,
}

impl Messages {
    pub fn end_message(&mut self) {
        self.is_in_message = false;
    }

    fn delta_of(&mut self, piece: Text) -> Text {
        let needs_break = self.has_any && !self.is_in_message;
        *self = Self { has_any: true, is_in_message: true };
        if needs_break { format!("\n\n{piece}").into() } else { piece }
    }
}

impl Prompt {
    pub(super) fn open(&mut self, out: &mut Out) {
        if !std::mem::replace(&mut self.is_open, true) {
            out.emit(AgentEvent::TurnStart(TurnStartPayload { is_plain_text: true, ..self.start.clone() }));
        }
    }

    /// Another run begins, so one that is open was cut off.
    pub(super) fn cut_off(&mut self, out: &mut Out) {
        if self.is_open {
            self.fail(saying("the run was cut off: another began before its end"), out);
        }
    }

    pub(super) fn end_message(&mut self) {
        self.text.end_message();
        self.thinking.end_message();
    }

    pub(super) fn has_text(&self) -> bool {
        self.text.has_any
    }

    pub(super) fn add_text(&mut self, piece: Text, out: &mut Out) {
        if piece.is_empty() {
            return;
        }
        self.open(out);
        if !self.text.is_in_message {
            self.forget(self.last_message.len());
            self.last_message = Text::default();
        }
        if self.remember_more(piece.len(), out) {
            self.last_message.append(&piece);
        }
        out.text(self.text.delta_of(piece));
    }

    /// The agent has taken back some of what it said, so only this `answer` stands.
    pub(super) fn restate(&mut self, answer: Text) {
        self.last_message = answer.or(&self.last_message).clone();
        self.is_restated = true;
    }

    pub(super) fn last_message(&self) -> &Text {
        &self.last_message
    }

    pub(super) fn add_thinking(&mut self, piece: Text, out: &mut Out) {
        if !piece.is_empty() {
            self.open(out);
            out.thinking(self.thinking.delta_of(piece));
        }
    }

    pub(super) fn give(&mut self, event: AgentEvent, out: &mut Out) {
        self.open(out);
        out.emit(event);
    }

    /// Whether this is the first time that the run hears of it. What has no id always is.
    pub(super) fn is_new(&mut self, what: Given, id: &Text, out: &mut Out) -> bool {
        if self.was_given(what, id) {
            return false;
        }
        if !id.is_empty() && self.remember(id.len(), out) {
            self.given.insert((what, id.clone()));
        }
        true
    }

    pub(super) fn was_given(&self, what: Given, id: &Text) -> bool {
        self.given.contains(&(what, id.clone()))
    }

    /// False past the gather limit, which fails the run.
    pub(super) fn remember(&mut self, bytes: usize, out: &mut Out) -> bool {
        self.budget.take_entry(bytes, GATHERED, out)
    }

    pub(super) fn remember_more(&mut self, bytes: usize, out: &mut Out) -> bool {
        self.budget.take(bytes, GATHERED, out)
    }

    pub(super) fn forget(&mut self, bytes: usize) {
        self.budget.give_back(bytes);
    }

    pub(super) fn set_plan(&mut self, entries: List<Box<PlanEntry>>, out: &mut Out) {
        self.give(AgentEvent::PlanUpdated(PlanUpdatedPayload { entries }), out);
    }

    /// `word` is the agent's own for the reason.
    pub(super) fn complete(
        &mut self,
        stop_reason: StopReason,
        word: Text,
        usage: Usage,
        elapsed_time: f64,
        out: &mut Out,
    ) {
        let usage = Box::new(usage);
        if self.has_lost_frame || self.budget.is_spent() {
            return self.fail(
                AgentErrorPayload { usage, ..saying("a frame of the run was lost, so part of it may be missing") },
                out,
            );
        }
        let end = TurnEndPayload { stop_reason, raw_stop_reason: word, usage: usage.clone(), ..Default::default() };
        self.give(AgentEvent::TurnEnd(end), out);
        let result = RunResult {
            total_usage: usage,
            turn_count: 1,
            stop_reason,
            answer: self.last_message.clone(),
            answer_is_last_message: !self.is_restated,
            elapsed_time,
            ..Default::default()
        };
        self.end(AgentEvent::Complete(CompletePayload { result: Box::new(result) }), out);
    }

    pub(super) fn fail(&mut self, mut error: AgentErrorPayload, out: &mut Out) {
        if error.message.is_empty() {
            error.message = "the agent reported an error, with no words".into();
        }
        self.open(out);
        self.end(AgentEvent::Error(error), out);
    }

    fn end(&mut self, last: AgentEvent, out: &mut Out) {
        out.end_run(last);
        let start = Some(std::mem::take(&mut self.start)).filter(|it| it.chat_uid.len() + it.model.len() <= MOST_KEPT);
        *self = Self { start: start.unwrap_or_default(), has_just_ended: true, ..Self::default() };
    }
}

fn saying(words: &str) -> AgentErrorPayload {
    AgentErrorPayload { message: words.into(), ..Default::default() }
}
