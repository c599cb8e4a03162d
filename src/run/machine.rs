//! A run on a provider: its turns, their tries, and its limits.
//!
//! Its driver sends the requests, stores the replies' bytes and tells the time. The bytes are read only as the
//! program pulls, one event ahead, so the history never has text that was not shown.

use std::mem;
use std::time::Duration;

use super::attempt::{Attempt, Step};
use super::calls::{Calls, OwnTool, Runner, Steering, refuse_call};
use super::outbox::{Failure, Outbox};
use super::rules::RunRules;
use crate::decoder::Next;
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{
    AgentEvent, Decoded, ErrorCause, OtherPayload, RunResult, StopReason, TURN_RESTARTED, ToolCall, TurnEndPayload,
    TurnStartPayload, Usage, Verdict,
};
use crate::field::{Json, Text};
use crate::history::{History, ToolOutput};
use crate::json::write::ObjectWriter;
use crate::secrets::Secrets;

/// After these words the provider wants to be asked again, with nothing added.
const PAUSES: [&str; 2] = ["pause_turn", "compaction"];
/// The driver reads on while the decoder has fewer bytes than this unread.
const MOST_UNREAD: usize = 16 << 10;

pub(crate) struct Run {
    provider: Text,
    dialect: Dialect,
    rules: RunRules,
    original: History,
    history: History,
    /// What a cancel keeps of a turn that has failed, until the program has pulled the error.
    history_at_cancel: Option<History>,
    outbox: Outbox,
    phase: Phase,
    turn: Turn,
    calls: Calls,
    num_turns: u32,
    num_calls: u32,
    usage: Usage,
    elapsed: Duration,
}

enum Phase {
    /// The driver is to send a request.
    Due(Box<Ask>),
    Sent,
    Reading(Box<Attempt>),
    /// It waits for results or answers.
    BetweenTurns,
    Over,
}

/// The turn under way, through all its tries.
#[derive(Default)]
struct Turn {
    /// Its `turn_start` was given, and its `turn_end` was not.
    is_open: bool,
    retried: u32,
    has_renewed_key: bool,
    has_shown: bool,
    text: Text,
    /// Its calls and questions.
    held: Vec<Decoded<AgentEvent>>,
    num_held_calls: usize,
}

/// What the driver is to do next.
pub(crate) enum Task {
    Ask(Box<Ask>),
    CallTool(ToolCall),
    Wait,
    End,
}

pub(crate) struct Ask {
    pub history: History,
    pub wait: Duration,
    /// Why the try before it failed, if there was one.
    pub after: Option<(ErrorCause, Text)>,
}

/// What the run wants of the reply that is being read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wanted {
    Bytes,
    /// The turn has ended, and only the end of the body is left.
    LastBytes,
    /// Nothing until the program has pulled.
    Pause,
    Nothing,
}

impl Run {
    pub fn new(provider: &str, dialect: Dialect, history: &History, rules: RunRules) -> Self {
        Self {
            provider: provider.into(),
            dialect,
            rules,
            original: history.clone(),
            history: history.clone(),
            history_at_cancel: None,
            outbox: Outbox::default(),
            phase: Phase::BetweenTurns,
            turn: Turn::default(),
            calls: Calls::default(),
            num_turns: 0,
            num_calls: 0,
            usage: Usage::default(),
            elapsed: Duration::ZERO,
        }
    }

    /// Offers a tool in this run only.
    pub fn add_own_tool(&mut self, name: &str, description: &str, schema: &str, tool: OwnTool) -> Result<(), Error> {
        self.history.add_tool(name, description, schema)?;
        self.calls.own_tools.insert(name.into(), tool);
        Ok(())
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.history.has_tool(name)
    }

    /// Tells how long the run has taken so far.
    pub fn set_time(&mut self, elapsed: Duration) {
        self.elapsed = self.elapsed.max(elapsed);
        self.advance();
    }

    pub fn take_task(&mut self) -> Task {
        if let Some(call) = self.calls.take_due(Runner::Driver) {
            return Task::CallTool(call);
        }
        if matches!(self.phase, Phase::BetweenTurns) && self.calls.are_all_answered() {
            self.turn = Turn::default();
            self.ask(Duration::ZERO, None);
        }
        match mem::replace(&mut self.phase, Phase::Sent) {
            Phase::Due(ask) => Task::Ask(ask),
            phase => {
                self.phase = phase;
                if matches!(self.phase, Phase::Over) { Task::End } else { Task::Wait }
            }
        }
    }

    /// The request could not be sent, or got no reply.
    pub fn fail_to_ask(&mut self, error: Error) {
        if matches!(self.phase, Phase::Sent) {
            // No service has refused a key, so there is none to renew.
            self.turn.has_renewed_key |= error.kind() == ErrorKind::SignIn;
            self.fail_try(error.into(), None);
        }
    }

    /// The names of the headers are in lower case.
    pub fn begin_reply<'h>(
        &mut self,
        status: u16,
        headers: impl Iterator<Item = (&'h str, &'h str)>,
        secrets: Secrets,
    ) {
        if matches!(self.phase, Phase::Sent) {
            self.history.expect_reply_from(&self.provider);
            let attempt = Attempt::new(self.dialect, self.rules.reads_think_tags, status, headers, secrets);
            self.phase = Phase::Reading(Box::new(attempt));
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        if let Phase::Reading(attempt) = &mut self.phase {
            attempt.feed(bytes);
            self.advance();
        }
    }

    /// No more bytes will come, for this reason.
    pub fn end_reply(&mut self, why: Error) {
        if let Phase::Reading(attempt) = &mut self.phase {
            attempt.stop(why);
            self.advance();
        }
    }

    pub fn wanted(&self) -> Wanted {
        match &self.phase {
            Phase::Reading(attempt) if attempt.has_seen_end() => Wanted::LastBytes,
            Phase::Reading(attempt) if attempt.unread >= MOST_UNREAD => Wanted::Pause,
            Phase::Reading(_) => Wanted::Bytes,
            _ => Wanted::Nothing,
        }
    }

    pub fn is_ready(&self) -> bool {
        self.outbox.is_ready() || self.calls.has_due(Runner::Puller)
    }

    pub fn next(&mut self) -> Next<AgentEvent> {
        let next = self.outbox.next();
        if let Next::Event(decoded) = &next
            && let AgentEvent::TextDelta(_) | AgentEvent::ThinkingDelta(_) | AgentEvent::Media(_) = &decoded.event
        {
            if let AgentEvent::TextDelta(piece) = &decoded.event {
                self.turn.text.append(&piece.delta);
            }
            self.history.push_agent_event(decoded);
        }
        self.advance();
        next
    }

    /// A call for the thread that pulls to run.
    pub fn take_own_call(&mut self) -> Option<ToolCall> {
        self.calls.take_due(Runner::Puller)
    }

    pub fn finish_own_call(&mut self, id: &str, output: ToolOutput) {
        self.calls.finish_own(id, output.fitted_to(self.dialect), &mut self.history, &mut self.outbox);
    }

    pub fn steer(&mut self, id: &str, steering: Steering) -> Result<(), Error> {
        let steering = match steering {
            Steering::Output(output) => Steering::Output(output.fitted_to(self.dialect)),
            answer => answer,
        };
        self.calls.steer(id, steering, &mut self.history, &mut self.outbox)
    }

    /// The chat so far. A turn that is still streaming is in it as a stopped one.
    pub fn history(&self) -> History {
        let mut history = self.history.clone();
        if matches!(self.phase, Phase::Reading(_)) {
            history.keep_partial();
        }
        history.restore_tools_of(&self.original);
        history.count_usage_since(&self.original, &self.usage);
        history
    }

    pub fn error(&self) -> Option<Error> {
        self.outbox.error()
    }

    pub fn cancel(&mut self) {
        self.stop_at_once();
        if let Some(history) = self.history_at_cancel.take().filter(|_| !self.outbox.is_done()) {
            self.history = history;
            self.history.keep_partial();
        }
        self.outbox.cancel(self.result(StopReason::Cancelled));
    }

    /// For a fault that no further try can mend.
    pub fn abort(&mut self, error: Error) {
        if !matches!(self.phase, Phase::Over) {
            self.stop_at_once();
            self.outbox = Outbox::default();
            self.fail(error.into());
        }
    }

    fn stop_at_once(&mut self) {
        match mem::replace(&mut self.phase, Phase::Over) {
            Phase::Over => return,
            Phase::Reading(mut attempt) => {
                attempt.give_up();
                self.usage.add(&attempt.usage);
            }
            _ => {}
        }
        self.history.keep_partial();
        self.calls.forget();
    }

    /// Reads until there is something to pull.
    fn advance(&mut self) {
        while !self.outbox.is_ready() {
            if self.elapsed >= self.rules.time_limit {
                return self.run_out_of_time();
            }
            let Phase::Reading(attempt) = &mut self.phase else { return };
            match attempt.step() {
                Step::NeedsBytes => return,
                Step::Event(decoded) => self.take(decoded),
                Step::Ended(end, raw_json) => self.end_turn(end, raw_json),
                Step::Failed(failure) => {
                    self.usage.add(&attempt.usage);
                    let should_retry = attempt.should_retry;
                    self.fail_try(failure, should_retry);
                }
            }
        }
    }

    fn run_out_of_time(&mut self) {
        self.stop_at_once();
        if self.turn.is_open {
            self.give_turn_end(
                TurnEndPayload { stop_reason: StopReason::Limit, ..Default::default() },
                Text::default(),
            );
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
                self.history.push_agent_event(&decoded);
                if !mem::replace(&mut self.turn.is_open, true) {
                    self.num_turns += 1;
                    self.outbox.push(decoded);
                }
            }
            AgentEvent::ToolCall(_) | AgentEvent::InputRequired(_) => self.hold(decoded),
            AgentEvent::Other(_) => self.outbox.push(decoded),
            _ => {
                self.turn.has_shown = true;
                self.outbox.push(decoded);
            }
        }
    }

    fn hold(&mut self, mut decoded: Decoded<AgentEvent>) {
        self.history.push_agent_event(&decoded);
        if let AgentEvent::ToolCall(offer) = &mut decoded.event {
            offer.call.id = self.history.call_id(self.turn.num_held_calls).unwrap_or_default().into();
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
        self.history.push_agent_event(&AgentEvent::TurnEnd(end.clone()).into());
        self.history.finish();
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
        self.history.close_last_turn("This call was not run, since its turn or the run stopped early.");
        self.give_turn_end(end, raw_json);
        if !goes_on || is_at_limit {
            self.complete(reason);
        }
    }

    /// What the program must act on comes before the turn's end, and what the run does itself after it.
    fn offer_held(&mut self, end: TurnEndPayload, raw_json: Text) {
        let settings = ObjectWriter::parse(&self.rules.request_json).unwrap_or_default();
        let tools_in_settings = [settings.json_at("tools"), settings.json_at("toolConfig")].concat();
        let (mut own, mut unknown, mut num_questions) = (Vec::new(), Vec::new(), 0);
        for decoded in mem::take(&mut self.turn.held) {
            match &decoded.event {
                AgentEvent::ToolCall(offer) if !self.history.has_offered(offer, &tools_in_settings) => {
                    unknown.push(offer.call.clone())
                }
                AgentEvent::ToolCall(offer) if self.calls.is_own(&offer.call) => own.push(offer.call.clone()),
                AgentEvent::ToolCall(offer) => {
                    self.calls.await_result(&offer.call);
                    self.outbox.push(decoded);
                }
                AgentEvent::InputRequired(question) => {
                    self.calls.await_answer(&question.id, num_questions);
                    num_questions += 1;
                    self.outbox.push(decoded);
                }
                _ => {}
            }
        }
        self.give_turn_end(end, raw_json);
        for call in unknown {
            let words = format!("There is no tool named `{}`.", call.name);
            refuse_call(&call.id, &call.name, &words, &mut self.history, &mut self.outbox);
        }
        own.into_iter().for_each(|call| self.calls.begin_own(*call, &mut self.outbox));
        self.history.stop_forcing_calls();
    }

    fn give_turn_end(&mut self, end: TurnEndPayload, raw_json: Text) {
        self.turn.is_open = false;
        let end = TurnEndPayload { turn: self.num_turns - 1, ..end };
        self.outbox.push(Decoded { raw_json, ..AgentEvent::TurnEnd(end).into() });
    }

    fn fail_try(&mut self, failure: Failure, should_retry: Option<bool>) {
        let with_turn = self.history.clone();
        self.history.finish();
        (self.turn.held, self.turn.num_held_calls) = Default::default();
        let may_repeat = !self.turn.has_shown || self.rules.restarts_turns;
        let error = &failure.event;
        let Some(wait) = may_repeat.then(|| self.prepare_retry(&failure, should_retry)).flatten() else {
            self.history_at_cancel = Some(with_turn);
            return self.fail(failure);
        };
        if mem::take(&mut self.turn.has_shown) {
            self.turn.text = Text::default();
            self.outbox.push(AgentEvent::Other(OtherPayload::own(TURN_RESTARTED, Json::empty_object())).into());
        }
        self.ask(wait, Some((error.cause, error.message.clone())));
    }

    /// Puts right what can be, and gives the wait before the next try if there is to be one.
    fn prepare_retry(&mut self, failure: &Failure, should_retry: Option<bool>) -> Option<Duration> {
        match failure.event.cause {
            ErrorCause::ContextOverflow if self.rules.trims_at_overflow && self.history.leave_out_older_half() => {
                self.outbox.push(AgentEvent::ContextCompacted(Default::default()).into());
                Some(Duration::ZERO)
            }
            ErrorCause::Auth if self.rules.can_renew_key && !mem::replace(&mut self.turn.has_renewed_key, true) => {
                Some(Duration::ZERO)
            }
            _ => {
                let wait = self.rules.wait_after(&failure.event, should_retry, self.turn.retried)?;
                self.turn.retried += 1;
                Some(wait).filter(|&wait| self.elapsed.saturating_add(wait) < self.rules.time_limit)
            }
        }
    }

    fn ask(&mut self, wait: Duration, after: Option<(ErrorCause, Text)>) {
        self.phase = Phase::Due(Box::new(Ask { history: self.history.clone(), wait, after }));
    }

    fn fail(&mut self, mut failure: Failure) {
        self.phase = Phase::Over;
        *failure.event.usage = self.usage.clone();
        self.outbox.fail(failure);
    }

    fn complete(&mut self, stop_reason: StopReason) {
        self.phase = Phase::Over;
        self.outbox.complete(self.result(stop_reason));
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
