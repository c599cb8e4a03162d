//! One request of a run, and the way by which its reply comes back.

use std::sync::Arc;

use super::attempt::Attempt;
use super::link::RunLink;
use super::machine::{Ask, Run};
use crate::error::{Error, ErrorKind};
use crate::stream::Worker;

/// Gets a run's requests answered.
pub(crate) trait Transport: Send + Sync {
    fn worker(&self) -> Worker;

    /// Does not block.
    fn send(self: Arc<Self>, reply: ModelReply);
}

/// If it is dropped unfinished, the reply counts as cut off.
pub(crate) struct ModelReply {
    pub(crate) ask: Ask,
    /// Tells the run from others in the log.
    pub(crate) run_number: usize,
    run: RunLink,
}

impl ModelReply {
    pub(super) fn new(ask: Ask, run_number: usize, run: RunLink) -> Self {
        Self { ask, run_number, run }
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

impl Drop for ModelReply {
    fn drop(&mut self) {
        if !self.ask.over.is_raised() {
            self.give(|attempt| attempt.stop(Error::new(ErrorKind::Network, "the reply was given up")));
        }
    }
}
