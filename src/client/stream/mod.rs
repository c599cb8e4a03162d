//! Hands a Longbridge run's events to the program: through a callback, or to be pulled.

mod batcher;
mod consumer;

pub(super) use batcher::{BATCH_INTERVAL, Batcher};
pub(super) use consumer::{Consumer, Inbox};
