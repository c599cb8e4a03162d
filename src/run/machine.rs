//! A run on a provider: its turns, their tries, and its limits.
//!
//! Its driver sends the requests, stores the replies' bytes and tells the time. The bytes are read only as the
//! program pulls, one event ahead, so the history never has text that was not shown.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use super::attempt::{Attempt, Step};
use super::calls::{Calls, Records, Runner, Ticket, ToolRules};
use super::rules::{Retrying, RunRules};
use crate::decoder::Next;
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{
    AgentEvent, Decoded, ErrorCause, OtherPayload, RunResult, StopReason, ToolCall, ToolCallPayload, TurnEndPayload,
    TurnStartPayload, Usage, Verdict,
};
use crate::field::Text;
use crate::history::{Additions, History, Offered, ToolOutput};
use crate::runtime::waiting::Flag;
use crate::stream::{CallActivity, Failure, Outbox, Steering, Worker};

/// After these words the provider wants to be asked again, with nothing added.
const PAUSES: [&str; 2] = ["pause_turn", "compaction"];
/// How long the end of the body is awaited after the turn's end. Only then can the connection be used again.
const LAST_BYTES_PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Run {
    provider: Text,
    dialect: Dialect,
    retrying: Retrying,
    rules: RunRules,
    records: Records,
    additions: Additions,
    offered: Offered,
    phase: Phase,
    turn: Turn,
    calls: Calls,
    num_turns: u32,
    num_calls: u32,
    usage: Usage,
    elapsed: Duration,
}

enum Phase {
    /// It is being given its tools.
    Starting,
    /// A request is to be sent at this time.
    Due(Duration),
    Reading(Box<Attempt>),
    /// It waits for results or answers.
    BetweenTurns,
    /// Its last event has not been pulled, so a cancel can still take that event's place.
    Ending,
    Over,
}

/// The turn under way, through all its tries.
#[derive(Default)]
struct Turn {
    /// Its `turn_start` was given, and its `turn_end` was not.
    is_open: bool,
    retried: u32,
    /// Why the last try failed.
    failed_for: Option<(ErrorCause, Text)>,
    has_renewed_key: bool,
    has_shown: bool,
    text: Text,
    /// Its calls and questions.
    held: Vec<Decoded<AgentEvent>>,
    num_held_calls: usize,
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
    pub fn new(provider: &str, dialect: Dialect, retrying: Retrying, history: History, rules: RunRules) -> Self {
        Self {
            provider: provider.into(),
            dialect,
            retrying,
            rules,
            records: Records { history, outbox: Outbox::default() },
            additions: Additions::default(),
            offered: Offered::default(),
            phase: Phase::Starting,
            turn: Turn::default(),
            calls: Calls::default(),
            num_turns: 0,
            num_calls: 0,
            usage: Usage::default(),
            elapsed: Duration::ZERO,
        }
    }

    /// Goes on with the calls that wait in the history, and else asks the model.
    pub fn begin(&mut self, additions: Additions, tools: impl IntoIterator<Item = (Text, ToolRules)>) {
        if !matches!(self.phase, Phase::Starting) {
            return;
        }
        (self.additions, self.calls.tools, self.phase) = (additions, tools.into_iter().collect(), Phase::BetweenTurns);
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
            self.open_call(AgentEvent::ToolCall(offer).into());
        }
    }

    /// Tells how long the run has taken so far.
    pub fn set_time(&mut self, elapsed: Duration) {
        self.elapsed = self.elapsed.max(elapsed);
        if self.elapsed >= self.rules.time_limit && !self.has_ended() {
            self.run_out_of_time();
        } else if let Phase::Reading(attempt) = &mut self.phase
            && attempt.last_moment.take_if(|last| self.elapsed >= *last).is_some()
        {
            self.read(|attempt| attempt.stop(Error::truncated()));
        }
    }

    /// When the run must next be told the time.
    pub fn deadline(&self) -> Option<Duration> {
        let own = match &self.phase {
            Phase::Ending | Phase::Over => return None,
            Phase::Due(time) => Some(*time).filter(|&time| time > self.elapsed),
            Phase::Reading(attempt) => attempt.last_moment,
            Phase::Starting | Phase::BetweenTurns => None,
        };
        Some(own.unwrap_or(Duration::MAX).min(self.rules.time_limit)).filter(|&time| time < Duration::MAX)
    }

    /// Why the run waits, and until when.
    pub fn pause(&self) -> Option<(CallActivity, Duration)> {
        match (&self.phase, &self.turn.failed_for) {
            (Phase::Due(time), _) if *time <= self.elapsed => None,
            (Phase::Due(time), Some((ErrorCause::RateLimit, _))) => Some((CallActivity::RateLimited, *time)),
            (Phase::Due(time), _) => Some((CallActivity::Reconnecting, *time)),
            _ => None,
        }
    }

    pub fn has_request(&self) -> bool {
        match self.phase {
            Phase::Due(time) => time <= self.elapsed,
            Phase::BetweenTurns => self.calls.are_all_answered(),
            _ => false,
        }
    }

    pub fn take_request(&mut self) -> Option<Ask> {
        if !self.has_request() {
            return None;
        }
        if matches!(self.phase, Phase::BetweenTurns) {
            self.turn = Turn::default();
        }
        let history = self.records.history.with(&self.additions);
        self.offered = Offered::by(&history, &self.rules.request_json);
        self.records.history.expect_reply_to(&history, &self.provider, self.dialect);
        let attempt = Attempt::new(self.dialect, self.rules.reads_think_tags);
        let (request_json, over) = (self.rules.request_json.clone(), Arc::clone(&attempt.over));
        self.phase = Phase::Reading(Box::new(attempt));
        Some(Ask { history, request_json, after: self.turn.failed_for.clone(), over })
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
            // No service has refused a key, so there is none to renew.
            self.turn.has_renewed_key |= error.kind() == ErrorKind::SignIn;
            self.fail_try(error.into(), None);
        }
    }

    pub fn has_room(&self) -> bool {
        if let Phase::Reading(attempt) = &self.phase { attempt.has_room() } else { true }
    }

    pub fn is_ready(&self) -> bool {
        self.records.outbox.is_ready() || self.calls.has_work_for_puller()
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ending | Phase::Over)
    }

    /// Whether it will change its history no more.
    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over)
    }

    pub fn next(&mut self) -> Next<AgentEvent> {
        let next = self.records.outbox.next();
        if let Next::Event(decoded) = &next {
            match &decoded.event {
                AgentEvent::TextDelta(piece) => {
                    self.turn.text.append(&piece.delta);
                    self.records.history.push_agent_event(decoded);
                }
                AgentEvent::ThinkingDelta(_) | AgentEvent::Media(_) => self.records.history.push_agent_event(decoded),
                AgentEvent::ToolCall(offer) => self.calls.note_offer(&offer.call.id),
                AgentEvent::Complete(_) | AgentEvent::Error(_) => self.settle(&decoded.event),
                _ => {}
            }
        }
        self.advance();
        next
    }

    pub fn take_job(&mut self, worker: Worker) -> Option<(ToolCall, Ticket)> {
        self.calls.take_due(worker)
    }

    pub fn finish_job(&mut self, id: &str, output: ToolOutput) {
        self.calls.finish(id, output.fitted_to(self.dialect), &mut self.records);
    }

    pub fn steer(&mut self, id: &str, steering: Steering) -> Result<(), Error> {
        let steering = match steering {
            Steering::Output(output) => Steering::Output(output.fitted_to(self.dialect)),
            answer => answer,
        };
        self.calls.steer(id, steering, &mut self.records)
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
        if !self.is_over() {
            self.stop(false);
            self.phase = Phase::Over;
            self.records.history.keep_partial();
            self.records.outbox.cancel(self.result(StopReason::Cancelled));
        }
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
            self.count_lost_try(&attempt.usage);
        }
        self.calls.stop(keeps_events, &mut self.records.history);
    }

    fn count_lost_try(&mut self, usage: &Usage) {
        self.usage.add(usage);
        self.records.history.add_usage(usage);
    }

    /// Leaves the history ready for the next question, now that the program has pulled the `last` event.
    fn settle(&mut self, last: &AgentEvent) {
        if !matches!(mem::replace(&mut self.phase, Phase::Over), Phase::Ending) {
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
        history.close_last_turn(why);
    }

    /// Reads until there is something to pull.
    fn advance(&mut self) {
        while !self.records.outbox.is_ready() {
            let Phase::Reading(attempt) = &mut self.phase else { return };
            match attempt.step() {
                Step::NeedsBytes => {
                    if attempt.has_seen_end() {
                        attempt.last_moment.get_or_insert(self.elapsed + LAST_BYTES_PATIENCE);
                    }
                    return;
                }
                Step::Event(decoded) => self.take(decoded),
                Step::Ended(end, raw_json) => self.end_turn(end, raw_json),
                Step::Failed(failure) => {
                    let (usage, should_retry) = (mem::take(&mut attempt.usage), attempt.should_retry);
                    self.count_lost_try(&usage);
                    self.fail_try(failure, should_retry);
                }
            }
        }
    }

    fn run_out_of_time(&mut self) {
        if self.turn.is_open {
            let end = TurnEndPayload { stop_reason: StopReason::Limit, ..Default::default() };
            self.give_turn_end(end, Text::default());
        }
        self.complete(StopReason::Limit);
    }

    fn take(&mut self, mut decoded: Decoded<AgentEvent>) {
        if !self.turn.is_open && !matches!(decoded.event, AgentEvent::TurnStart(_) | AgentEvent::Other(_)) {
            self.take(AgentEvent::TurnStart(TurnStartPayload::default()).into());
        }
        match &mut decoded.event {
            AgentEvent::TurnStart(start) => {
                start.turn = self.num_turns;
                self.records.history.push_agent_event(&decoded);
                if !mem::replace(&mut self.turn.is_open, true) {
                    self.num_turns += 1;
                    self.records.outbox.push(decoded);
                }
            }
            AgentEvent::ToolCall(_) | AgentEvent::InputRequired(_) => self.hold(decoded),
            AgentEvent::Other(_) => self.records.outbox.push(decoded),
            _ => {
                self.turn.has_shown = true;
                self.records.outbox.push(decoded);
            }
        }
    }

    fn hold(&mut self, mut decoded: Decoded<AgentEvent>) {
        self.records.history.push_agent_event(&decoded);
        if let AgentEvent::ToolCall(offer) = &mut decoded.event {
            offer.call.id = self.records.history.call_id(self.turn.num_held_calls).unwrap_or_default().into();
            self.turn.num_held_calls += 1;
        }
        self.turn.held.push(decoded);
    }

    fn end_turn(&mut self, end: TurnEndPayload, raw_json: Text) {
        if !self.turn.is_open {
            self.take(AgentEvent::TurnStart(TurnStartPayload::default()).into());
        }
        self.phase = Phase::BetweenTurns;
        self.usage.add(&end.usage);
        self.records.history.push_agent_event(&AgentEvent::TurnEnd(end.clone()).into());
        self.records.history.finish();
        self.num_calls = self.num_calls.saturating_add(self.turn.num_held_calls.try_into().unwrap_or(u32::MAX));

        let verdict = Verdict::of_turn(&end, self.turn.num_held_calls);
        let is_whole = matches!(verdict, Verdict::Whole | Verdict::Unexplained | Verdict::Paused);
        let goes_on = if is_whole { !self.turn.held.is_empty() } else { PAUSES.contains(&&*end.raw_stop_reason) };
        let is_at_limit = self.num_turns >= self.rules.max_turns || self.num_calls > self.rules.max_tool_calls;
        if is_whole && goes_on && !is_at_limit {
            return self.offer_held(end, raw_json);
        }
        let reason = match end.stop_reason {
            _ if goes_on => StopReason::Limit,
            _ if is_whole => verdict.stop_reason(),
            StopReason::ToolUse => StopReason::Other,
            reason => reason,
        };
        for decoded in mem::take(&mut self.turn.held) {
            if let AgentEvent::ToolCall(offer) = &decoded.event {
                self.records.history.mark_unstarted(&offer.call.id);
            }
        }
        self.records.history.close_last_turn("The turn or the run stopped early");
        self.give_turn_end(end, raw_json);
        if !goes_on || is_at_limit {
            self.complete(reason);
        }
    }

    /// What the program must act on comes before the turn's end, and what the run does itself after it.
    fn offer_held(&mut self, end: TurnEndPayload, raw_json: Text) {
        let (mut own, mut num_questions) = (Vec::new(), 0);
        for decoded in mem::take(&mut self.turn.held) {
            match &decoded.event {
                AgentEvent::InputRequired(question) => {
                    self.calls.await_answer(&question.id, num_questions);
                    num_questions += 1;
                    self.records.outbox.push(decoded);
                }
                AgentEvent::ToolCall(offer) if self.goes_straight_to_host(offer) => self.open_call(decoded),
                _ => own.push(decoded),
            }
        }
        self.give_turn_end(end, raw_json);
        own.into_iter().for_each(|decoded| self.open_call(decoded));
    }

    fn goes_straight_to_host(&self, offer: &ToolCallPayload) -> bool {
        let rules = self.calls.rules_of(&offer.call);
        rules.runner == Runner::Host && !rules.needs_approval && self.offered.has(offer)
    }

    fn open_call(&mut self, decoded: Decoded<AgentEvent>) {
        let AgentEvent::ToolCall(offer) = &decoded.event else { return };
        self.additions.lifts_forced_choice = true;
        if self.offered.has(offer) {
            self.calls.open((*offer.call).clone(), decoded, &mut self.records);
        } else {
            self.records.refuse_call(&offer.call, &format!("There is no tool named `{}`.", offer.call.name));
        }
    }

    fn give_turn_end(&mut self, end: TurnEndPayload, raw_json: Text) {
        self.turn.is_open = false;
        let end = TurnEndPayload { turn: self.num_turns - 1, ..end };
        self.records.outbox.push(Decoded { raw_json, ..AgentEvent::TurnEnd(end).into() });
    }

    fn fail_try(&mut self, failure: Failure, should_retry: Option<bool>) {
        (self.turn.held, self.turn.num_held_calls) = Default::default();
        let may_repeat = !self.turn.has_shown || self.rules.restarts_turns;
        let Some(wait) = may_repeat.then(|| self.prepare_retry(&failure, should_retry)).flatten() else {
            return self.fail(failure);
        };
        self.records.history.finish();
        if mem::take(&mut self.turn.has_shown) {
            self.turn.text = Text::default();
            self.records.outbox.push(AgentEvent::Other(OtherPayload::turn_restarted()).into());
        }
        self.turn.failed_for = Some((failure.event.cause, failure.event.message));
        self.phase = Phase::Due(self.elapsed.saturating_add((self.retrying.jitter)(wait)));
    }

    /// Puts right what can be, and gives the wait before the next try if there is to be one.
    fn prepare_retry(&mut self, failure: &Failure, should_retry: Option<bool>) -> Option<Duration> {
        let history = &mut self.records.history;
        match failure.event.cause {
            ErrorCause::ContextOverflow if self.rules.trims_at_overflow && history.leave_out_older_half() => {
                self.records.outbox.push(AgentEvent::ContextCompacted(Default::default()).into());
                Some(Duration::ZERO)
            }
            ErrorCause::Auth if self.retrying.can_renew_key && !mem::replace(&mut self.turn.has_renewed_key, true) => {
                Some(Duration::ZERO)
            }
            _ if self.turn.retried >= self.rules.retries => None,
            _ => {
                let wait = self.retrying.wait_after(&failure.event, should_retry, self.turn.retried)?;
                self.turn.retried += 1;
                Some(wait).filter(|&wait| self.elapsed.saturating_add(wait) < self.rules.time_limit)
            }
        }
    }

    fn fail(&mut self, mut failure: Failure) {
        self.stop(true);
        *failure.event.usage = self.usage.clone();
        self.records.outbox.fail(failure);
    }

    fn complete(&mut self, stop_reason: StopReason) {
        self.stop(true);
        self.records.outbox.complete(self.result(stop_reason));
    }

    fn result(&self, stop_reason: StopReason) -> RunResult {
        RunResult {
            total_usage: Box::new(self.usage.clone()),
            turn_count: self.num_turns,
            stop_reason,
            answer: self.turn.text.clone(),
            answer_is_last_message: true,
            elapsed_time: self.elapsed.as_secs_f64(),
            ..Default::default()
        }
    }
}
