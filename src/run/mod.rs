//! The tool loop. Its state machine has no I/O and no clock; `driver` gives it both.

mod attempt;
mod calls;
mod children;
mod driver;
mod job;
mod link;
mod listing;
mod machine;
mod own_model;
mod pieces;
mod reply;
mod retries;
mod rules;
mod settings;
mod summary;
#[cfg(test)]
mod tests;
mod toolbox;
mod tools;
mod turns;

pub(crate) use driver::Driven;
pub use job::Job;
pub use reply::ModelReply;
pub(crate) use reply::{Model, Transport};
#[cfg(feature = "client")]
pub(crate) use rules::RunRules;
pub(crate) use rules::{Purpose, Retrying, Speaker};
pub use settings::{RunSettings, ToolPolicy};
pub use tools::{IntoTool, OnThread, on_thread};
#[cfg(feature = "mcp")]
pub(crate) use {
    calls::Runner,
    job::{Tool, ToolList, ToolServer, WithTools},
};
