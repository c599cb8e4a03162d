//! HTTP, for any service: the way there, replies and retries.

pub(super) mod connection;
pub(super) mod exchange;
pub(super) mod pace;
pub(super) mod recording;
pub(super) mod reply;
pub(super) mod retry;
pub(super) mod timeouts;
