//! The C API of runs.

mod chat_agent;
pub(super) mod event_stream;
mod job;
mod model_reply;
mod provider;
mod settings;
