//! How long to wait before another try.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Backoff {
    pub first: Duration,
    /// The wait is doubled up to this.
    pub ceiling: Duration,
    /// A service that asks for a longer wait is not tried again.
    pub longest: Duration,
}

impl Backoff {
    /// The wait after so many retries, if there is to be another.
    pub fn wait(&self, retried: u32, asked: Option<Duration>) -> Option<Duration> {
        let own = self.first.saturating_mul(2u32.saturating_pow(retried)).min(self.ceiling).min(self.longest);
        Some(asked.unwrap_or(own)).filter(|&wait| wait <= self.longest)
    }
}

/// Keeps calls that were refused together from coming back together.
pub(crate) fn with_jitter(wait: Duration) -> Duration {
    wait.saturating_add(wait.min(Duration::from_secs(1)).mul_f64(fastrand::f64() / 4.0))
}
