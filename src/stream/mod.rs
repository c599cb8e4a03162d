//! A run whose events the program pulls, whatever gives them.

mod event_stream;
mod outbox;
mod outlet;
mod ready_socket;
mod source;
mod waker;

pub use event_stream::EventStream;
#[cfg(feature = "client")]
pub(crate) use outbox::error_behind;
pub(crate) use outbox::{Failure, Outbox, error_event};
pub(crate) use outlet::Outlet;
pub(crate) use source::{Activity, Source, Steerable, Steering, Worker, steering_refusal};
pub use source::{CallActivity, StreamItem};
