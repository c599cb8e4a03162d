//! Runs of agent events, with no I/O and no clock of their own.

mod outbox;

pub(crate) use outbox::{Outbox, error_event};
