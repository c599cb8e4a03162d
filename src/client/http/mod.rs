//! HTTP, for any service: the way there, replies and retries.

pub(super) mod connection;
mod connector;
pub(super) mod exchange;
pub(super) mod pace;
pub(super) mod recording;
pub(super) mod reply;
pub(super) mod request;
pub(super) mod retry;
pub(super) mod timeouts;
