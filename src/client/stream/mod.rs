//! Hands a run's events, of either model, to the program: through a callback, or to be pulled.

mod batcher;
mod consumer;
mod event_stream;
mod outlet;
mod ready_socket;
mod source;

pub(super) use batcher::{BATCH_INTERVAL, Batcher};
pub(super) use consumer::Consumer;
pub use event_stream::EventStream;
pub(super) use outlet::Outlet;
pub use source::StreamItem;
pub(super) use source::{Inbox, Source};
