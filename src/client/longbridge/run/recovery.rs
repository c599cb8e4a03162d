//! Gets back to a run without its first stream. The question is never sent again: that would
//! start, and bill, a second run.

use std::time::Duration;

use tokio::time::Instant;

use super::reader::{Origin, ReplyEnd, RunReader};
use crate::client::call::CallActivity;
use crate::client::http::timeouts::Timeout;
use crate::client::longbridge::routes::stored::{StoredChat, StoredRun};
use crate::client::longbridge::wrapper::{is_missing_route, is_rate_limit, is_refused_token, is_temporary};
use crate::error::{Error, ErrorKind};
use crate::event::{ConversationResponse, ConversationStatus};

const RECONNECT_TRIES: u32 = 3;

pub(super) struct Recovery<'r> {
    run: &'r mut RunReader,
    /// Whether the service is known to have the run. Ids that were only given to us may be wrong,
    /// and are not worth ten minutes of waiting.
    run_exists: bool,
    /// Why the last request failed. It may ask for a longer wait.
    last_error: Option<Error>,
}

impl<'r> Recovery<'r> {
    pub fn new(run: &'r mut RunReader) -> Self {
        run.is_replay = true;
        Self { run_exists: run.origin != Origin::Attached, run, last_error: None }
    }

    pub async fn outcome(mut self) -> Result<ConversationResponse, Error> {
        if let Some(outcome) = self.reconnect().await? {
            return Ok(outcome);
        }
        let outcome = self.poll_chat().await?;
        self.run.handle.report_normal().await?;
        self.run.conclude(outcome).await
    }

    /// `None` if the outcome must be looked for in the chat.
    async fn reconnect(&mut self) -> Result<Option<ConversationResponse>, Error> {
        let request = self.run.address.reconnect()?;
        let delay = self.timeout(Timeout::ReconnectDelay);
        let mut failures = 0;
        let mut furthest = self.run.delivered.size;
        let mut last_try: Option<Instant> = None;
        // After a `chat_finished` a replay has nothing to add: the outcome is in the chat.
        while failures < RECONNECT_TRIES && !self.run.has_chat_finished() && self.run.delivered.is_complete() {
            if let Some(last_try) = last_try {
                // Even tries that each get a little further must not flood the service.
                let rest_of_gap = (delay / 2).saturating_sub(last_try.elapsed());
                self.pause(CallActivity::Reconnecting, rest_of_gap.max(delay * failures)).await?;
            } else if self.run.origin != Origin::Attached {
                self.pause(CallActivity::Reconnecting, Duration::ZERO).await?;
            }
            failures += 1;
            let opened = self.run.transport.open_stream(&request, &self.run.handle).await;
            last_try = Some(Instant::now());
            match opened {
                Ok(opened) => {
                    self.run.handle.report_normal().await?;
                    self.run.delivered.rewind();
                    if let ReplyEnd::Outcome(outcome) = self.run.read(opened).await? {
                        return Ok(Some(*outcome));
                    }
                    self.run_exists |= self.run.has_chat_started();
                }
                Err(error) if is_missing_route(&error) => break,
                // With a run under way, the time of the further tries lets the program replace its token.
                Err(error) if is_refused_token(&error) && !self.run_exists => return Err(error),
                Err(error) => self.last_error = Some(error),
            }
            // A connection that got further was no failure, however it ended.
            if self.run.delivered.size > furthest {
                furthest = self.run.delivered.size;
                failures = 0;
            }
        }
        Ok(None)
    }

    async fn poll_chat(&mut self) -> Result<ConversationResponse, Error> {
        if !self.run.delivered.is_complete() {
            let message = "the run is over the 16 MiB limit up to which it can be recovered";
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let request = self.run.address.chat()?;
        let interval = self.timeout(Timeout::PollInterval);
        let total = self.timeout(Timeout::PollTotal);
        let deadline = Instant::now() + total;
        self.pause(CallActivity::Polling, Duration::ZERO).await?;
        loop {
            let chat = self.run.transport.fetch::<StoredChat>(&request, Timeout::Request, &self.run.handle).await;
            let why_not_yet = match chat.map(|chat| chat.run(&self.run.address.message_id)) {
                Ok(StoredRun::Over(outcome)) if self.lacks_answer(&outcome) => {
                    Error::new(ErrorKind::Truncated, "the chat records a success, but not the answer")
                }
                Ok(StoredRun::Over(outcome)) => return Ok(*outcome),
                Ok(StoredRun::Missing) if !self.run_exists => {
                    let id = &self.run.address.message_id;
                    return Err(Error::invalid_argument(format!("the chat has no run with the message id \"{id}\"")));
                }
                Ok(StoredRun::Missing | StoredRun::Running) => {
                    self.run_exists = true;
                    Error::new(ErrorKind::Timeout, format!("the run had not ended after {total:?}"))
                }
                Err(error) if is_rate_limit(&error) || (self.run_exists && is_temporary(&error)) => error,
                Err(error) => return Err(error),
            };
            if Instant::now() + interval > deadline {
                return Err(why_not_yet);
            }
            self.last_error = Some(why_not_yet);
            self.pause(CallActivity::Polling, interval).await?;
        }
    }

    /// The text so far would pass for the whole answer.
    fn lacks_answer(&self, outcome: &ConversationResponse) -> bool {
        outcome.status == ConversationStatus::Succeeded && outcome.answer.is_empty() && self.run.delivered.has_answer()
    }

    /// Waits for `wait`, or for as long as the last reply asked.
    async fn pause(&mut self, activity: CallActivity, mut wait: Duration) -> Result<(), Error> {
        if let Some(error) = self.last_error.take() {
            let asked = error.retry_after().unwrap_or_default();
            if asked > self.timeout(Timeout::LongestRetryDelay) {
                return Err(error);
            }
            wait = wait.max(asked);
            if is_rate_limit(&error) {
                self.run.handle.pause(CallActivity::RateLimited, wait).await?;
                wait = Duration::ZERO;
            }
        }
        self.run.handle.pause(activity, wait).await
    }

    fn timeout(&self, which: Timeout) -> Duration {
        self.run.transport.config.timeout(which)
    }
}
