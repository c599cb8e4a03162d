//! The C API of runs.

mod chat_agent;
pub(super) mod event_stream;
mod provider;
mod settings;
