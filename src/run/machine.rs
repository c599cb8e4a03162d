//! A run on a provider: its phases and its limits. `turns`, `retries`, `summary` and `children` have the rest of it.
//!
//! Its driver sends the requests, stores the replies' bytes and tells the time. The bytes are read only as the
//! program pulls, one event ahead, so the history never has text that was not shown.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use super::attempt::{Attempt, Step};
use super::calls::{Calls, Records, Ticket, ToolRules};
use super::pieces::Summary;
use super::rules::{Purpose, RunRules, Speaker};
use crate::decoder::Next;
use crate::error::{Error, ErrorKind};
use crate::event::{
    AgentEvent, Decoded, ErrorCause, RunResult, StopReason, ToolCall, ToolCallPayload, TurnEndPayload, UnreadableCall,
    Usage,
};
use crate::field::Text;
use crate::history::{Additions, Concessions, History, Offered, ToolOutput, Unshortened};
use crate::runtime::waiting::Flag;
use crate::stream::{CallActivity, Failure, Outbox, Steering, Worker};

/// How long the end of the body is awaited after the turn's end. Only then can the connection be used again.
const LAST_BYTES_PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Run {
    pub(super) purpose: Purpose,
    pub(super) speaker: Speaker,
    /// Set if another provider makes the summaries.
    pub(super) summariser: Option<Speaker>,
    pub(super) rules: RunRules,
    pub(super) records: Records,
    pub(super) additions: Additions,
    /// The history keeps them once a request with them has been taken.
    pub(super) concessions: Concessions,
    pub(super) offered: Offered,
    pub(super) phase: Phase,
    pub(super) turn: Turn,
    /// Set while the requests are for a summary.
    pub(super) summary: Option<Box<Summary>>,
    pub(super) calls: Calls,
    /// What the user has added, for the next request.
    pub(super) steering: Vec<Text>,
    pub(super) counts: Counts,
    pub(super) usage: Usage,
    pub(super) elapsed: Duration,
}

pub(super) enum Phase {
    /// It is being given its tools.
    Starting,
    /// Its tools have changed, and are being listed again.
    Listing,
    /// A request is to be sent at this time.
    Due(Duration),
    Reading(Box<Attempt>),
    /// It waits for results or answers.
    BetweenTurns,
    /// The model has answered. Until the program has pulled that, the user can still add something.
    Answered,
    /// Its last event has not been pulled, so a cancel can still take that event's place.
    Ending,
    Over,
}

/// The turn under way, through all its tries.
#[derive(Default)]
pub(super) struct Turn {
    /// Its `turn_start` was given, and its `turn_end` was not.
    pub is_open: bool,
    /// The chat as the last try had it.
    pub sent: Option<History>,
    /// Set once the chat was shortened for this turn.
    pub unshortened: Option<Box<Unshortened>>,
    pub tries: Tries,
    pub has_shown: bool,
    pub text: Text,
    /// Its calls and questions.
    pub held: Vec<Decoded<AgentEvent>>,
    pub num_held_calls: usize,
    pub unreadable: Vec<Arc<UnreadableCall>>,
}

/// Of one request.
#[derive(Default)]
pub(super) struct Tries {
    pub retried: u32,
    pub conceded: u32,
    /// Why the last one failed.
    pub failed_for: Option<(ErrorCause, Text)>,
    pub has_renewed_key: bool,
}

#[derive(Default)]
pub(super) struct Counts {
    pub turns: u32,
    pub calls: u32,
    /// For the turns of which the service gave no counts.
    pub estimated_tokens: u64,
    /// These two are of turns in a row.
    pub empty_turns: u32,
    pub refused_calls: u32,
    pub unfit_answers: u32,
    /// How many runs stand above this one.
    pub depth: u32,
}

/// A request to send.
pub(crate) struct Ask {
    pub history: History,
    pub request_json: String,
    /// Why the try before it failed, if there was one.
    pub after: Option<(ErrorCause, Text)>,
    /// Raised when the run wants no more of the reply.
    pub over: Arc<Flag>,
}

impl Run {
    pub fn new(purpose: Purpose, speaker: Speaker, history: History, rules: RunRules) -> Self {
        Self {
            purpose,
            concessions: history.concessions_to(&speaker.provider),
            speaker,
            summariser: None,
            calls: Calls::new(rules.tool_timeout),
            rules,
            records: Records { history, outbox: Outbox::default() },
            additions: Additions::default(),
            offered: Offered::default(),
            phase: Phase::Starting,
            turn: Turn::default(),
            summary: None,
            steering: Vec::new(),
            counts: Counts::default(),
            usage: Usage::default(),
            elapsed: Duration::ZERO,
        }
    }

    pub fn set_tools(&mut self, mut additions: Additions, tools: HashMap<Text, ToolRules>) {
        additions.lifts_forced_choice = self.additions.lifts_forced_choice;
        self.additions = additions;
        self.calls.tools = tools;
    }

    /// For a run whose request is due.
    pub fn await_tools(&mut self) {
        self.phase = Phase::Listing;
    }

    /// It has its tools. At its start, it goes on with the calls that wait in the history.
    pub fn go_on(&mut self) {
        match self.phase {
            Phase::Listing => self.phase = Phase::Due(self.elapsed),
            Phase::Starting => {
                self.phase = Phase::BetweenTurns;
                if self.purpose == Purpose::Answer {
                    self.resume_calls();
                }
                self.advance();
            }
            _ => {}
        }
    }

    fn resume_calls(&mut self) {
        self.records.history.close_abandoned_calls("The chat was interrupted");
        let mut next_index = 0;
        while let Some((index, question)) = self.records.history.next_question(next_index) {
            self.calls.await_answer(&question.id, index);
            self.records.outbox.push(AgentEvent::InputRequired(question.clone()).into());
            next_index = index + 1;
        }
        let waiting = self.records.history.unstarted_calls();
        if !waiting.is_empty() {
            self.offered = Offered::by(&self.records.history.with(&self.additions), &self.rules.request_json);
        }
        for call in waiting {
            let offer = ToolCallPayload { call: Box::new(call), ..Default::default() };
            let vetted = self.vet(AgentEvent::ToolCall(offer).into());
            self.open_call(vetted);
        }
    }

    /// Tells how long the run has taken so far.
    pub fn set_time(&mut self, elapsed: Duration) {
        self.elapsed = self.elapsed.max(elapsed);
        if self.elapsed >= self.rules.time_limit && !self.has_ended() && !matches!(self.phase, Phase::Answered) {
            self.reach_limit();
        } else if let Phase::Reading(attempt) = &mut self.phase
            && attempt.last_moment.take_if(|last| self.elapsed >= *last).is_some()
        {
            self.read(|attempt| attempt.stop(Error::truncated()));
        }
        self.calls.expire(self.elapsed, &mut self.records);
    }

    /// When the run must next be told the time.
    pub fn deadline(&self) -> Option<Duration> {
        let own = match &self.phase {
            Phase::Answered | Phase::Ending | Phase::Over => return None,
            Phase::Due(time) => Some(*time).filter(|&time| time > self.elapsed),
            Phase::Reading(attempt) => attempt.last_moment,
            Phase::BetweenTurns => self.calls.deadline(),
            Phase::Starting | Phase::Listing => None,
        };
        Some(own.unwrap_or(Duration::MAX).min(self.rules.time_limit)).filter(|&time| time < Duration::MAX)
    }

    /// Why the run waits, and until when.
    pub fn pause(&self) -> Option<(CallActivity, Duration)> {
        match (&self.phase, &self.turn.tries.failed_for) {
            (Phase::Due(time), _) if *time <= self.elapsed => None,
            (Phase::Due(time), Some((ErrorCause::RateLimit, _))) => Some((CallActivity::RateLimited, *time)),
            (Phase::Due(time), _) => Some((CallActivity::Reconnecting, *time)),
            _ => None,
        }
    }

    pub fn has_request(&self) -> bool {
        matches!(self.phase, Phase::Due(time) if time <= self.elapsed)
    }

    pub fn is_summarising(&self) -> bool {
        self.summary.is_some()
    }

    /// Whom the next request is for.
    pub(super) fn listener(&self) -> &Speaker {
        self.summariser.as_ref().filter(|_| self.is_summarising()).unwrap_or(&self.speaker)
    }

    pub fn take_request(&mut self) -> Option<Ask> {
        if !self.has_request() {
            return None;
        }
        let (history, request_json) = self.summary_request().unwrap_or_else(|| self.turn_request());
        self.turn.sent = Some(history.clone());
        let attempt = Attempt::new(self.listener().dialect, self.rules.reads_think_tags);
        let (after, over) = (self.turn.tries.failed_for.clone(), Arc::clone(&attempt.over));
        self.phase = Phase::Reading(Box::new(attempt));
        Some(Ask { history, request_json, after, over })
    }

    fn turn_request(&mut self) -> (History, String) {
        self.take_steering();
        let Speaker { provider, dialect, .. } = &self.speaker;
        let mut sent = self.records.history.with(&self.additions);
        self.offered = Offered::by(&sent, &self.rules.request_json);
        sent.fit_to(*dialect, &self.concessions);
        self.records.history.expect_reply_to(&sent, provider, *dialect);
        (sent, self.rules.request_json.clone())
    }

    /// Gives the reply that is being read more.
    pub fn read<T>(&mut self, give: impl FnOnce(&mut Attempt) -> T) -> Option<T> {
        let Phase::Reading(attempt) = &mut self.phase else { return None };
        let result = give(attempt);
        self.advance();
        Some(result)
    }

    /// The request could not be sent, or got no reply.
    pub fn fail_to_ask(&mut self, error: Error) {
        if matches!(self.phase, Phase::Reading(_)) {
            // No service has refused anything.
            self.turn.tries.has_renewed_key |= error.kind() == ErrorKind::SignIn;
            self.turn.sent = None;
            self.fail_try(error.into(), None);
        }
    }

    pub fn has_room(&self) -> bool {
        if let Phase::Reading(attempt) = &self.phase { attempt.has_room() } else { true }
    }

    pub fn is_ready(&self) -> bool {
        self.records.outbox.is_ready() || self.calls.has_work_for_puller() || matches!(self.phase, Phase::Answered)
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ending | Phase::Over)
    }

    /// Whether it will change its history no more.
    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over)
    }

    pub fn next(&mut self) -> Next<AgentEvent> {
        if matches!(self.phase, Phase::Answered) && !self.records.outbox.is_ready() {
            if self.steering.is_empty() { self.complete(StopReason::EndTurn) } else { self.take_another_turn() }
        }
        self.advance();
        let next = self.records.outbox.next();
        if let Next::Event(decoded) = &next {
            match &decoded.event {
                AgentEvent::TextDelta(piece) => {
                    self.turn.text.append(&piece.delta);
                    self.records.history.push_agent_event(decoded);
                }
                AgentEvent::ThinkingDelta(_) | AgentEvent::Media(_) => self.records.history.push_agent_event(decoded),
                AgentEvent::ToolCall(offer) => self.calls.note_offer(&offer.call.id, self.elapsed),
                AgentEvent::Complete(_) | AgentEvent::Error(_) => self.settle(&decoded.event),
                _ => {}
            }
        }
        self.advance();
        next
    }

    pub fn take_job(&mut self, worker: Worker) -> Option<(ToolCall, Ticket)> {
        self.calls.take_due(worker, self.elapsed)
    }

    /// The job's `start` has returned.
    pub fn announce_job(&mut self, id: &str) {
        self.calls.announce(id, &mut self.records);
    }

    pub fn report_job(&mut self, id: &Text, text: &str) {
        self.calls.report(id, text, &mut self.records);
    }

    pub fn finish_job(&mut self, id: &str, output: ToolOutput) {
        self.calls.finish(id, output, &mut self.records);
    }

    pub fn steer(&mut self, id: &str, steering: Steering) -> Result<(), Error> {
        self.calls.steer(id, steering, &mut self.records)
    }

    pub fn add_user_text(&mut self, text: &str) -> Result<(), Error> {
        if self.has_ended() || self.purpose != Purpose::Answer {
            return Err(Error::invalid_argument("the run has no further turn, so ask this as a new question"));
        }
        if text.trim().is_empty() {
            return Err(Error::invalid_argument("the user's text is blank"));
        }
        self.steering.push(text.into());
        Ok(())
    }

    /// For a history that waits for nothing.
    fn take_steering(&mut self) -> bool {
        let texts = mem::take(&mut self.steering);
        texts.iter().for_each(|text| _ = self.records.history.add_user_text(text.as_bytes()));
        !texts.is_empty()
    }

    /// The chat so far. A turn that is still streaming is in it as a stopped one.
    pub fn history(&self) -> History {
        let mut history = self.records.history.clone();
        history.keep_open_turn();
        history
    }

    /// For its settings. Only the run changes its messages.
    pub fn history_mut(&mut self) -> &mut History {
        &mut self.records.history
    }

    pub fn error(&self) -> Option<Error> {
        self.records.outbox.error()
    }

    pub fn cancel(&mut self) {
        if self.is_over() {
            return;
        }
        self.stop(false);
        self.phase = Phase::Over;
        if self.purpose != Purpose::Summary {
            self.records.history.keep_partial();
        }
        if self.take_steering() {
            self.records.history.keep_partial();
        }
        self.records.outbox.cancel(self.result(StopReason::Cancelled));
    }

    /// For a fault that no further try can mend.
    pub fn abort(&mut self, error: Error) {
        if !self.has_ended() {
            self.fail(error.into());
        }
    }

    fn stop(&mut self, keeps_events: bool) {
        if let Phase::Reading(mut attempt) = mem::replace(&mut self.phase, Phase::Ending) {
            attempt.give_up();
            self.count_outside_turns(&attempt.usage);
        }
        self.calls.stop(keeps_events, &mut self.records.history);
        self.count_ended_children();
    }

    /// For what a lost try, a summary or a subagent has used.
    pub(super) fn count_outside_turns(&mut self, usage: &Usage) {
        self.usage.add(usage);
        self.records.history.add_usage(usage);
    }

    /// Leaves the history ready for the next question, now that the program has pulled the `last` event.
    fn settle(&mut self, last: &AgentEvent) {
        if !matches!(mem::replace(&mut self.phase, Phase::Over), Phase::Ending) || self.purpose == Purpose::Summary {
            return;
        }
        let history = &mut self.records.history;
        let why = if matches!(last, AgentEvent::Complete(_)) {
            history.keep_open_turn();
            "The run reached its limit"
        } else {
            "The run failed"
        };
        history.finish();
        if self.purpose == Purpose::Answer {
            history.close_last_turn(why);
        }
        if self.take_steering() {
            self.records.history.finish();
        }
    }

    /// Does all that needs neither the program nor the network, and reads until there is something to pull.
    pub fn advance(&mut self) {
        while !self.records.outbox.is_ready() {
            let Phase::Reading(attempt) = &mut self.phase else { break };
            match attempt.step() {
                Step::NeedsBytes => {
                    if attempt.has_seen_end() {
                        attempt.last_moment.get_or_insert(self.elapsed + LAST_BYTES_PATIENCE);
                    }
                    return;
                }
                Step::Event(decoded) => match &mut self.summary {
                    Some(summary) => summary.take(&decoded.event),
                    None => self.take(decoded),
                },
                Step::Ended(end, _) if self.summary.is_some() => self.end_summary_request(&end),
                Step::Ended(end, raw_json) => self.end_turn(end, raw_json),
                Step::Failed(failure) => {
                    let (usage, should_retry) = (mem::take(&mut attempt.usage), attempt.should_retry);
                    self.count_outside_turns(&usage);
                    self.fail_try(failure, should_retry);
                }
            }
        }
        if matches!(self.phase, Phase::BetweenTurns) && self.calls.are_all_answered() {
            self.count_ended_children();
            self.begin_turn();
        }
    }

    fn begin_turn(&mut self) {
        if !self.schedule(Duration::ZERO) {
            return;
        }
        self.turn = Turn::default();
        if self.purpose == Purpose::Summary && !self.begin_summary() {
            self.complete(StopReason::EndTurn);
        } else if self.purpose == Purpose::Answer && self.has_passed_context_limit() {
            self.begin_summary();
        }
    }

    /// Has the next request sent after this wait. False if the budget is spent, which ends the run.
    pub(super) fn schedule(&mut self, wait: Duration) -> bool {
        self.phase = Phase::Due(self.elapsed.saturating_add(wait));
        if self.has_spent_budget() {
            self.reach_limit();
        }
        !self.has_ended()
    }

    pub(super) fn has_spent_budget(&self) -> bool {
        let used = [&self.usage]
            .into_iter()
            .chain(self.calls.usage_of_children().filter(|_| self.rules.token_budget < u64::MAX));
        let tokens = used.flat_map(|usage| [usage.total_input_tokens, usage.total_output_tokens]);
        self.rules.token_budget < u64::MAX
            && tokens.fold(self.counts.estimated_tokens, u64::saturating_add) >= self.rules.token_budget
    }

    pub(super) fn take_another_turn(&mut self) {
        self.phase = Phase::BetweenTurns;
        if self.counts.turns >= self.rules.max_turns {
            self.complete(StopReason::Limit);
        }
    }

    pub(super) fn reach_limit(&mut self) {
        if self.turn.is_open {
            let end = TurnEndPayload { stop_reason: StopReason::Limit, ..Default::default() };
            self.give_turn_end(end, Text::default());
        }
        self.complete(StopReason::Limit);
    }

    pub(super) fn fail(&mut self, mut failure: Failure) {
        self.stop(true);
        *failure.event.usage = self.usage.clone();
        self.records.outbox.fail(failure);
    }

    pub(super) fn complete(&mut self, stop_reason: StopReason) {
        self.stop(true);
        self.records.outbox.complete(self.result(stop_reason));
    }

    fn result(&self, stop_reason: StopReason) -> RunResult {
        RunResult {
            total_usage: Box::new(self.usage.clone()),
            turn_count: self.counts.turns,
            stop_reason,
            answer: self.turn.text.clone(),
            answer_is_last_message: true,
            elapsed_time: self.elapsed.as_secs_f64(),
            ..Default::default()
        }
    }
}
