//! A run's limits, and when it tries a turn again.

use std::time::Duration;

use crate::event::{AgentErrorPayload, ErrorCause};

/// The wait between tries grows no further than this, unless the service asks for more.
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);

#[derive(Clone, Debug)]
pub(crate) struct RunRules {
    pub max_turns: u32,
    pub max_tool_calls: u32,
    pub time_limit: Duration,
    pub retries: u32,
    pub retry_delay: Duration,
    pub longest_retry_delay: Duration,
    pub can_renew_key: bool,
    pub restarts_turns: bool,
    pub trims_at_overflow: bool,
    pub reads_think_tags: bool,
    pub request_json: String,
}

impl Default for RunRules {
    fn default() -> Self {
        Self {
            max_turns: 25,
            max_tool_calls: u32::MAX,
            time_limit: Duration::MAX,
            retries: 2,
            retry_delay: Duration::from_millis(500),
            longest_retry_delay: Duration::from_secs(60),
            can_renew_key: false,
            restarts_turns: false,
            trims_at_overflow: false,
            reads_think_tags: false,
            request_json: String::new(),
        }
    }
}

impl RunRules {
    /// How long to wait before the next try, if there is to be one. `should_retry` is the service's own word.
    pub fn wait_after(&self, error: &AgentErrorPayload, should_retry: Option<bool>, retried: u32) -> Option<Duration> {
        let may_pass = matches!(error.cause, ErrorCause::RateLimit | ErrorCause::Unavailable | ErrorCause::Network);
        if retried >= self.retries || !should_retry.unwrap_or(may_pass) {
            return None;
        }
        let backoff = self.retry_delay.saturating_mul(2u32.saturating_pow(retried));
        match Duration::from_millis(error.retry_after_ms) {
            Duration::ZERO => Some(backoff.min(LONGEST_BACKOFF.max(self.retry_delay)).min(self.longest_retry_delay)),
            asked => Some(asked).filter(|&asked| asked <= self.longest_retry_delay),
        }
    }
}
