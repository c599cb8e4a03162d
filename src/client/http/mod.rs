//! HTTP, for any service: the way there, replies, retries, and what stays out of errors.

pub(super) mod connection;
pub(super) mod exchange;
pub(super) mod pace;
pub(super) mod recording;
pub(super) mod reply;
pub(super) mod retry;
pub(super) mod secrets;
pub(super) mod timeouts;
