//! HTTP as the service speaks it: where it is, how its replies read, and what stays out of errors.

pub(super) mod endpoint;
pub(super) mod reply;
pub(super) mod secrets;
