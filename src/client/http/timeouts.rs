//! How long a client waits.

use std::time::Duration;

use crate::error::Error;
use crate::runtime::waiting::FOR_EVER;

/// The times that a client keeps to. Only the delays, the total and the time after the outcome may be 0.
/// More may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Timeout {
    /// To connect, TLS included: 10 s.
    Connect = 0,
    /// For the whole reply to a request that starts no run: 30 s.
    Request = 1,
    /// For the whole reply to a run that is not streamed: 15 min.
    Run = 2,
    /// Without a byte, before a stream counts as broken: 60 s.
    Silence = 3,
    /// Before the first retry, and doubled for each further one: 0.5 s.
    RetryDelay = 4,
    /// The longest wait before a retry. If the service asks for more, the call fails: 60 s.
    LongestRetryDelay = 5,
    /// Before the second try to reconnect, and twice that before the third: 1 s. Any two tries are
    /// at least half of it apart.
    ReconnectDelay = 6,
    /// Between two readings of the chat, once reconnecting has failed: 5 s.
    PollInterval = 7,
    /// For how long the chat is read: 10 min.
    PollTotal = 8,
    /// For how long a stream is still read after the run's outcome, since a title may follow: 4 s.
    AfterOutcome = 9,
    /// Between two tries to reconnect, while the chat is read: 5 s.
    ReconnectInterval = 10,
}

impl Timeout {
    /// Each with its default in milliseconds, in the order of their numbers.
    pub(crate) const DEFAULTS: [(Self, u64); 11] = [
        (Self::Connect, 10_000),
        (Self::Request, 30_000),
        (Self::Run, 900_000),
        (Self::Silence, 60_000),
        (Self::RetryDelay, 500),
        (Self::LongestRetryDelay, 60_000),
        (Self::ReconnectDelay, 1_000),
        (Self::PollInterval, 5_000),
        (Self::PollTotal, 600_000),
        (Self::AfterOutcome, 4_000),
        (Self::ReconnectInterval, 5_000),
    ];
}

/// A time for each `Timeout`.
#[derive(Clone, Debug)]
pub(crate) struct Timeouts([Duration; Timeout::DEFAULTS.len()]);

impl Default for Timeouts {
    fn default() -> Self {
        Self(Timeout::DEFAULTS.map(|(_, milliseconds)| Duration::from_millis(milliseconds)))
    }
}

impl Timeouts {
    pub fn get(&self, which: Timeout) -> Duration {
        self.0[which as usize]
    }

    pub fn set(&mut self, which: Timeout, time: Duration) {
        self.0[which as usize] = time.min(FOR_EVER);
    }

    pub fn check(&self) -> Result<(), Error> {
        // Some read 0 as "no limit", and it would instead fail every call or flood the service.
        let needed = [
            Timeout::Connect,
            Timeout::Request,
            Timeout::Run,
            Timeout::Silence,
            Timeout::PollInterval,
            Timeout::ReconnectInterval,
        ];
        match needed.into_iter().find(|&which| self.get(which).is_zero()) {
            Some(which) => Err(Error::invalid_argument(format!("the timeout {which:?} cannot be 0"))),
            None => Ok(()),
        }
    }
}
