//! Gets back to a run without its first stream. The question is never sent again: that would
//! start, and bill, a second run.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::Instant;

use super::reader::{Origin, ReplyEnd, RunReader};
use crate::client::http::timeouts::Timeout;
use crate::client::longbridge::routes::stored::{StoredChat, StoredRun};
use crate::client::longbridge::wrapper::{is_missing_route, is_rate_limit, is_refused_token, is_temporary};
use crate::error::{Error, ErrorKind};
use crate::event::{ConversationResponse, ConversationStatus, Interrupt};
use crate::stream::CallActivity;
use crate::transcript::questions::open_questions;

const RECONNECT_TRIES: u32 = 3;
/// For a look at the chat that the run can do without.
const CHAT_TRIES: u32 = 3;

pub(super) struct Recovery<'r> {
    run: &'r mut RunReader,
    /// Whether the service is known to have the run. Ids that were only given to us may be wrong,
    /// and are not worth ten minutes of waiting.
    run_exists: bool,
    has_reconnect_route: bool,
    /// When the last try to reconnect was answered, or failed.
    last_try: Option<Instant>,
    /// Why the last request failed. It may ask for a longer wait.
    last_error: Option<Error>,
    /// The chat, as it was last read.
    chat: Option<StoredChat>,
}

/// What one try to reconnect came to.
enum Reconnect {
    Over(Box<ConversationResponse>),
    /// The connection brought something new, and so was no failure, however it ended.
    GotFurther,
    Failed,
}

impl<'r> Recovery<'r> {
    pub fn new(run: &'r mut RunReader) -> Self {
        run.is_replay = true;
        let run_exists = run.origin != Origin::Attached;
        Self { run_exists, run, has_reconnect_route: true, last_try: None, last_error: None, chat: None }
    }

    pub async fn outcome(mut self) -> Result<ConversationResponse, Error> {
        let outcome = loop {
            if let Some(outcome) = self.reconnect().await? {
                break outcome;
            }
            if let Some(outcome) = self.poll_chat().await? {
                break outcome;
            }
        };
        // Nothing but the chat can tell the parent for the next question.
        if self.run.origin == Origin::Attached && outcome.status != ConversationStatus::Succeeded {
            if self.chat.is_none() {
                self.look_at_chat().await?;
            }
            self.run.untold_parent = self.chat.as_ref().map(StoredChat::parent_message_id).unwrap_or_default();
            self.run.tell_parent();
            self.run.flush().await?;
        }
        Ok(outcome)
    }

    /// After a `chat_finished` a replay has nothing to add: the outcome is in the chat.
    fn may_reconnect(&self) -> bool {
        self.has_reconnect_route && !self.run.has_chat_finished() && self.run.delivered.is_complete()
    }

    /// `None` if the outcome must be looked for in the chat.
    async fn reconnect(&mut self) -> Result<Option<ConversationResponse>, Error> {
        let delay = self.timeout(Timeout::ReconnectDelay);
        let mut failures = 0;
        while failures < RECONNECT_TRIES && self.may_reconnect() {
            if let Some(last_try) = self.last_try {
                // Even tries that each get a little further must not flood the service.
                let rest_of_gap = (delay / 2).saturating_sub(last_try.elapsed());
                self.pause(CallActivity::Reconnecting, rest_of_gap.max(delay * failures)).await?;
            } else if self.run.origin != Origin::Attached {
                self.pause(CallActivity::Reconnecting, Duration::ZERO).await?;
            }
            match self.try_stream().await? {
                Reconnect::Over(outcome) => return Ok(Some(*outcome)),
                Reconnect::GotFurther => failures = 0,
                Reconnect::Failed => failures += 1,
            }
        }
        Ok(None)
    }

    async fn try_stream(&mut self) -> Result<Reconnect, Error> {
        let size_before = self.run.delivered.size;
        let opened = self.run.transport.open_stream(&self.run.address.reconnect()?, &self.run.handle).await;
        self.last_try = Some(Instant::now());
        match opened {
            Ok(opened) => {
                self.run.handle.report_normal().await?;
                self.run.rewind();
                let outcome = match self.run.read(opened).await? {
                    ReplyEnd::Outcome(outcome) => Some(*outcome),
                    ReplyEnd::AtInterrupt { is_end_of_replay } => self.settle_interrupt(is_end_of_replay).await?,
                    ReplyEnd::Broken(cause) => {
                        log::warn!("call {}: the replay stopped: {cause}", self.run.handle.number());
                        None
                    }
                };
                if let Some(outcome) = outcome {
                    return Ok(Reconnect::Over(Box::new(outcome)));
                }
                self.run_exists |= self.run.has_chat_started();
            }
            Err(error) if is_missing_route(&error) => self.has_reconnect_route = false,
            // With a run under way, the time of the further tries lets the program replace its token.
            Err(error) if is_refused_token(&error) && !self.run_exists => return Err(error),
            Err(error) => {
                log::warn!("call {}: cannot reconnect: {error}", self.run.handle.number());
                self.last_error = Some(error);
            }
        }
        Ok(if self.run.delivered.size > size_before { Reconnect::GotFurther } else { Reconnect::Failed })
    }

    /// Asks the chat whether the interrupt at which a replay stopped is still open. `None` if the run goes on.
    async fn settle_interrupt(&mut self, is_end_of_replay: bool) -> Result<Option<ConversationResponse>, Error> {
        self.run_exists = true;
        self.look_at_chat().await?;
        let stored = self.chat.as_ref().map_or(StoredRun::Missing, |chat| chat.run(&self.run.address.message_id));
        let is_open = match &stored {
            StoredRun::Over(outcome) => outcome.interrupt.as_deref().is_some_and(|open| self.is_withheld(open)),
            StoredRun::Running => false,
            // The chat cannot tell. Where the replay broke, more may have followed.
            StoredRun::Missing if !is_end_of_replay => return Ok(None),
            StoredRun::Missing => !self.run.withheld.is_known_answered(),
        };
        let items = if is_open { self.run.withheld.release() } else { self.run.withheld.drop_answered() };
        match (self.run.deliver_withheld(items).await?, stored) {
            // A replay that broke may yet bring the steps, which the chat lacks.
            (None, StoredRun::Over(outcome)) if is_end_of_replay && !self.lacks_answer(&outcome) => {
                self.conclude_from_chat(*outcome).await.map(Some)
            }
            (outcome, _) => Ok(outcome),
        }
    }

    /// Whether the interrupt that the chat has open is the one that is withheld. The chat need not name it.
    fn is_withheld(&self, open: &Interrupt) -> bool {
        let keys = |interrupt| open_questions(interrupt).iter().map(|it| it.key.clone()).collect::<BTreeSet<_>>();
        let (in_chat, withheld) = (keys(open), self.run.withheld.interrupt().map(keys).unwrap_or_default());
        if in_chat.is_empty() { !self.run.withheld.is_known_answered() } else { in_chat == withheld }
    }

    /// Leaves `chat` empty if it cannot be read.
    async fn look_at_chat(&mut self) -> Result<(), Error> {
        for tries in 1..=CHAT_TRIES {
            match self.read_chat().await {
                Err(error) if is_temporary(&error) && tries < CHAT_TRIES => {
                    self.pause(CallActivity::Polling, self.timeout(Timeout::ReconnectDelay)).await?;
                }
                _ => break,
            }
        }
        self.run.handle.report_normal().await
    }

    async fn read_chat(&mut self) -> Result<StoredRun, Error> {
        self.chat = None;
        let chat = self.run.transport.fetch(&self.run.address.chat()?, Timeout::Request, &self.run.handle).await?;
        Ok(self.chat.insert(chat).run(&self.run.address.message_id))
    }

    async fn conclude_from_chat(&mut self, outcome: ConversationResponse) -> Result<ConversationResponse, Error> {
        self.run.handle.report_normal().await?;
        if let Some(chat) = &self.chat {
            self.run.learn_from(chat);
        }
        self.run.conclude(outcome).await
    }

    /// Reads the chat until the run has ended, and tries the stream in between. `None` once that has worked.
    async fn poll_chat(&mut self) -> Result<Option<ConversationResponse>, Error> {
        if !self.run.delivered.is_complete() {
            let message = "the run is over the 16 MiB limit up to which it can be recovered";
            return Err(Error::new(ErrorKind::Limit, message));
        }
        log::warn!("call {}: reading the chat, since no stream brought the outcome", self.run.handle.number());
        let interval = self.timeout(Timeout::PollInterval);
        let deadline = Instant::now() + self.timeout(Timeout::PollTotal);
        self.pause(CallActivity::Polling, Duration::ZERO).await?;
        loop {
            let why_not_yet = match self.read_chat().await {
                Ok(StoredRun::Over(outcome)) if !self.lacks_answer(&outcome) => {
                    return self.conclude_from_chat(*outcome).await.map(Some);
                }
                not_over => self.reason_to_wait(not_over)?,
            };
            self.chat = None;
            let next_poll = Instant::now() + interval;
            if next_poll > deadline {
                return Err(why_not_yet);
            }
            self.last_error = Some(why_not_yet);
            while let Some(next_try) = self.next_try().filter(|&next_try| next_try <= next_poll) {
                self.pause(CallActivity::Polling, next_try.saturating_duration_since(Instant::now())).await?;
                match self.try_stream().await? {
                    Reconnect::Over(outcome) => return Ok(Some(*outcome)),
                    Reconnect::GotFurther => return Ok(None),
                    Reconnect::Failed => {}
                }
            }
            self.pause(CallActivity::Polling, next_poll.saturating_duration_since(Instant::now())).await?;
        }
    }

    fn next_try(&self) -> Option<Instant> {
        Some(self.last_try? + self.timeout(Timeout::ReconnectInterval)).filter(|_| self.may_reconnect())
    }

    /// For a reading of the chat that gave no outcome. An error means that waiting will not help.
    fn reason_to_wait(&mut self, stored: Result<StoredRun, Error>) -> Result<Error, Error> {
        match stored {
            Ok(StoredRun::Over(_)) => {
                Ok(Error::new(ErrorKind::Truncated, "the chat records a success, but not the answer"))
            }
            Ok(StoredRun::Missing) if !self.run_exists => {
                let id = &self.run.address.message_id;
                Err(Error::invalid_argument(format!("the chat has no run with the message id \"{id}\"")))
            }
            Ok(StoredRun::Missing | StoredRun::Running) => {
                self.run_exists = true;
                let total = self.timeout(Timeout::PollTotal);
                Ok(Error::new(ErrorKind::Timeout, format!("the run had not ended after {total:?}")))
            }
            Err(error) if is_rate_limit(&error) || (self.run_exists && is_temporary(&error)) => {
                log::warn!("call {}: cannot read the chat: {error}", self.run.handle.number());
                Ok(error)
            }
            Err(error) => Err(error),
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
