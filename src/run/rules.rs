//! A run's limits, and when it tries a turn again.

use std::time::Duration;

use crate::backoff::{Backoff, with_jitter};
use crate::dialect::Dialect;
use crate::event::{AgentErrorPayload, ErrorCause};
use crate::field::Text;

/// The wait between tries grows no further than this, unless the service asks for more.
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);

#[derive(Clone, Debug)]
pub(crate) struct RunRules {
    pub max_turns: u32,
    pub max_tool_calls: u32,
    pub time_limit: Duration,
    pub tool_timeout: Duration,
    pub token_budget: u64,
    pub context_limit: u64,
    pub retries: u32,
    pub restarts_turns: bool,
    pub trims_at_overflow: bool,
    pub reads_think_tags: bool,
    pub request_json: String,
    /// These two are "" for the usual.
    pub summary_model: Text,
    pub summary_instructions: Text,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// It goes on until the model has answered.
    Answer,
    /// It asks once, and leaves every call to the program.
    OneTurn,
    /// It only summarises the older part of the chat.
    Summary,
}

/// A provider, as far as the state machine knows it.
#[derive(Clone)]
pub(crate) struct Speaker {
    pub provider: Text,
    pub dialect: Dialect,
    pub retrying: Retrying,
}

/// How a provider is tried again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Retrying {
    pub first_delay: Duration,
    pub longest_delay: Duration,
    pub can_renew_key: bool,
    pub jitter: fn(Duration) -> Duration,
}

impl Default for Retrying {
    fn default() -> Self {
        let (first_delay, longest_delay) = (Duration::from_millis(500), Duration::from_secs(60));
        Self { first_delay, longest_delay, can_renew_key: false, jitter: with_jitter }
    }
}

impl Default for RunRules {
    fn default() -> Self {
        Self {
            max_turns: 25,
            max_tool_calls: u32::MAX,
            time_limit: Duration::MAX,
            tool_timeout: Duration::MAX,
            token_budget: u64::MAX,
            context_limit: u64::MAX,
            retries: 2,
            restarts_turns: false,
            trims_at_overflow: true,
            reads_think_tags: true,
            request_json: String::new(),
            summary_model: Text::default(),
            summary_instructions: Text::default(),
        }
    }
}

impl Retrying {
    /// How long to wait before the next try, if one may help. `should_retry` is the service's own word.
    pub fn wait_after(&self, error: &AgentErrorPayload, should_retry: Option<bool>, retried: u32) -> Option<Duration> {
        let may_pass = matches!(error.cause, ErrorCause::RateLimit | ErrorCause::Unavailable | ErrorCause::Network);
        let backoff = Backoff {
            first: self.first_delay,
            ceiling: LONGEST_BACKOFF.max(self.first_delay),
            longest: self.longest_delay,
        };
        let asked = (error.retry_after_ms > 0).then(|| Duration::from_millis(error.retry_after_ms));
        backoff.wait(retried, asked).filter(|_| should_retry.unwrap_or(may_pass))
    }
}
