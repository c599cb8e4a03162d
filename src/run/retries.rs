//! What a run does when a request has failed: it puts right what it can, and asks again.

use std::mem;
use std::time::Duration;

use super::machine::{Phase, Run};
use super::rules::Purpose;
use crate::dialect::is_about_models_call;
use crate::event::{
    AgentErrorPayload, AgentEvent, ErrorCause, OtherPayload, RetryingPayload, StopReason, TurnEndPayload,
};
use crate::field::Text;
use crate::history::Refusal;
use crate::stream::Failure;

/// For one request.
const MOST_CONCESSIONS: u32 = 10;
/// In a row.
const MOST_REFUSED_CALLS: u32 = 3;

impl Run {
    pub(super) fn fail_try(&mut self, failure: Failure, should_retry: Option<bool>) {
        (self.turn.held, self.turn.num_held_calls, self.turn.unreadable) = Default::default();
        if self.can_correct_model(&failure.event) {
            return self.correct_model(&failure.event);
        }
        let may_repeat = !self.turn.has_shown || self.rules.restarts_turns;
        let Some(wait) = may_repeat.then(|| self.prepare_retry(&failure.event, should_retry)).flatten() else {
            if failure.event.cause == ErrorCause::ContextOverflow {
                self.take_shortening_back();
            }
            return self.fail(failure);
        };
        match &mut self.summary {
            Some(summary) => summary.forget_reply(),
            None => _ = self.records.history.finish(),
        }
        if mem::take(&mut self.turn.has_shown) {
            self.turn.text = Text::default();
            self.records.outbox.push(AgentEvent::Other(OtherPayload::turn_restarted()).into());
        }
        self.turn.tries.failed_for = Some((failure.event.cause, failure.event.message));
        self.schedule((self.listener().retrying.jitter)(wait));
    }

    /// Gives the wait before the next try, if there is to be one.
    fn prepare_retry(&mut self, error: &AgentErrorPayload, should_retry: Option<bool>) -> Option<Duration> {
        if let Some(left_out) = self.concede(error) {
            self.turn.tries.conceded += 1;
            self.announce_retry(error, Duration::ZERO, left_out);
            return Some(Duration::ZERO);
        }
        let retrying = self.listener().retrying;
        let tries = &mut self.turn.tries;
        match error.cause {
            ErrorCause::ContextOverflow => self.make_room().then_some(Duration::ZERO),
            ErrorCause::Auth if retrying.can_renew_key && !mem::replace(&mut tries.has_renewed_key, true) => {
                Some(Duration::ZERO)
            }
            _ if tries.retried >= self.rules.retries => None,
            _ => {
                let wait = retrying.wait_after(error, should_retry, tries.retried);
                let wait = wait.filter(|&wait| self.elapsed.saturating_add(wait) < self.rules.time_limit)?;
                tries.retried += 1;
                self.announce_retry(error, wait, "");
                Some(wait)
            }
        }
    }

    fn concede(&mut self, error: &AgentErrorPayload) -> Option<&'static str> {
        let sent = self.turn.sent.as_ref().filter(|_| self.turn.tries.conceded < MOST_CONCESSIONS)?;
        let may_loosen_schemas = self.purpose == Purpose::Answer;
        let refusal = Refusal { sent, dialect: self.listener().dialect, error, may_loosen_schemas };
        match &mut self.summary {
            Some(summary) => summary.concessions.concede(&refusal),
            None => self.concessions.concede(&refusal),
        }
    }

    fn announce_retry(&mut self, error: &AgentErrorPayload, wait: Duration, left_out: &str) {
        let retrying = RetryingPayload {
            attempt: self.turn.tries.retried + self.turn.tries.conceded,
            delay_ms: wait.as_millis().try_into().unwrap_or(u64::MAX),
            cause: error.cause,
            message: error.message.clone(),
            left_out: left_out.into(),
        };
        self.records.outbox.push(AgentEvent::Retrying(retrying).into());
    }

    fn can_correct_model(&self, error: &AgentErrorPayload) -> bool {
        let has_tries_left = self.counts.refused_calls < MOST_REFUSED_CALLS;
        let has_turn_left = self.counts.turns + u32::from(!self.turn.is_open) < self.rules.max_turns;
        let is_turn_of_loop = self.purpose == Purpose::Answer && !self.is_summarising();
        is_turn_of_loop && has_tries_left && has_turn_left && is_about_models_call(error)
    }

    /// The service has refused the model's own call. The turn ends there, and the model is told.
    fn correct_model(&mut self, error: &AgentErrorPayload) {
        self.open_turn();
        self.counts.refused_calls += 1;
        let history = &mut self.records.history;
        history.keep_open_turn();
        history.add_note(&format!("Your tool call could not be read, and was not run: {}", error.message));
        let end = TurnEndPayload {
            stop_reason: StopReason::Other,
            raw_stop_reason: "unreadable_call".into(),
            ..Default::default()
        };
        self.give_turn_end(end, Text::default());
        self.phase = Phase::BetweenTurns;
    }
}
