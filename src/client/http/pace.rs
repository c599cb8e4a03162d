//! Keeps many calls from asking a service all at once.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

#[derive(Debug)]
pub(crate) struct Pace {
    gap: Duration,
    /// When the last request went. Its lock is the queue, which is served in order.
    last: Mutex<Option<Instant>>,
}

impl Pace {
    pub fn new(gap: Duration) -> Self {
        Self { gap, last: Mutex::new(None) }
    }

    pub async fn wait_for_turn(&self) {
        let mut last = self.last.lock().await;
        if let Some(last) = *last {
            sleep_until(last + self.gap).await;
        }
        *last = Some(Instant::now());
    }
}
