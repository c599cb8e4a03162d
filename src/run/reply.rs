//! One request of a run, and the way by which its reply comes back.

use std::fmt;
use std::sync::{Arc, Mutex};

use super::attempt::Attempt;
use super::link::RunLink;
use super::machine::{Ask, Run};
use super::rules::Speaker;
use crate::error::{Error, ErrorKind};
use crate::event::{ErrorCause, StopReason};
use crate::history::History;
use crate::provider::ProviderRequest;
use crate::stream::Worker;

/// Gets a run's requests answered.
pub(crate) trait Transport: Send + Sync {
    fn worker(&self) -> Worker;

    /// Does not block.
    fn send(self: Arc<Self>, reply: ModelReply);
}

/// Whom a run asks.
#[derive(Clone)]
pub(crate) struct Model {
    pub speaker: Speaker,
    pub transport: Arc<dyn Transport>,
}

/// A request that the program answers itself, from any thread: as a model, or with its own HTTP.
/// If it is dropped unfinished, the reply counts as cut off.
pub struct ModelReply {
    pub(crate) ask: Ask,
    /// Tells the run from others in the log.
    pub(crate) run_number: usize,
    /// Set for the program's own HTTP.
    pub(crate) request: Option<ProviderRequest>,
    /// What the callback holds lives as long as any of its replies.
    pub(crate) kept: Option<Arc<dyn Transport>>,
    pub(super) own: Mutex<OwnTurn>,
    run: RunLink,
}

/// What the program's own model has said so far, beside its text.
#[derive(Default)]
pub(super) struct OwnTurn {
    /// The first bytes of a character, of the text and of the reasoning.
    pub unfinished: [Vec<u8>; 2],
    pub num_calls: u32,
    pub stop_reason: Option<StopReason>,
}

impl ModelReply {
    pub(super) fn new(ask: Ask, run_number: usize, run: RunLink) -> Self {
        Self { ask, run_number, request: None, kept: None, own: Mutex::default(), run }
    }

    /// The chat as it is to be sent, with the run's tools.
    pub fn history(&self) -> &History {
        &self.ask.history
    }

    /// What to post. A provider that was made from a callback has none.
    pub fn request(&self) -> Option<&ProviderRequest> {
        self.request.as_ref()
    }

    /// Whether the run wants no more of this reply.
    pub fn is_cancelled(&self) -> bool {
        self.ask.over.is_raised()
    }

    /// Tells the HTTP status, before the body.
    pub fn set_http_status(&self, status: u16) -> Result<(), Error> {
        self.refuse_unless_http()?;
        self.give(|attempt| attempt.set_http_status(status)).unwrap_or(Ok(()))
    }

    /// Tells one of the HTTP headers, from which the run takes a request id and a wait.
    pub fn add_http_header(&self, name: &str, value: &str) {
        self.give(|attempt| attempt.add_http_header(name, value));
    }

    /// Gives more of the HTTP body, cut anywhere.
    pub fn feed(&self, bytes: &[u8]) -> Result<(), Error> {
        self.refuse_unless_http()?;
        self.give(|attempt| attempt.feed(bytes));
        Ok(())
    }

    fn refuse_unless_http(&self) -> Result<(), Error> {
        let refusal = || Error::invalid_argument("this reply is a model's own, and takes no HTTP");
        self.request.as_ref().map(drop).ok_or_else(refusal)
    }

    /// Ends the reply as failed. The run tries again, or makes room, as it would for a service with this cause.
    pub fn fail(self, cause: ErrorCause, message: &str) {
        let kind = match cause {
            ErrorCause::Network => ErrorKind::Network,
            ErrorCause::InvalidRequest => ErrorKind::InvalidArgument,
            _ => ErrorKind::Service,
        };
        self.give(|attempt| {
            attempt.own_cause = Some(cause);
            attempt.stop(Error::new(kind, message));
        });
    }

    /// Nothing reaches a later try.
    fn change<T>(&self, change: impl FnOnce(&mut Run) -> Option<T>) -> Option<T> {
        self.run.change(|run| if self.ask.over.is_raised() { None } else { change(run) })?
    }

    pub(crate) fn give<T>(&self, give: impl FnOnce(&mut Attempt) -> T) -> Option<T> {
        self.change(|run| run.read(give))
    }

    /// The request could not be sent, or got no reply.
    pub(crate) fn fail_to_ask(&self, error: Error) {
        self.change(|run| {
            run.fail_to_ask(error);
            Some(())
        });
    }

    #[cfg(feature = "client")]
    pub(crate) async fn until_run_has_room(&self) {
        if let Some(outlet) = self.run.0.upgrade() {
            outlet.until_it_has_room().await;
        }
    }
}

impl fmt::Debug for ModelReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelReply").finish_non_exhaustive()
    }
}

impl Drop for ModelReply {
    fn drop(&mut self) {
        if !self.ask.over.is_raised() {
            self.give(|attempt| attempt.stop(Error::new(ErrorKind::Network, "the reply was given up")));
        }
    }
}
