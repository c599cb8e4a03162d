//! The tool loop. Its state machine has no I/O and no clock; `driver` gives it both.

mod attempt;
mod calls;
mod driver;
mod job;
mod link;
mod machine;
mod reply;
mod rules;
mod settings;
#[cfg(test)]
mod tests;
mod toolbox;

pub(crate) use driver::{Driven, Model};
pub(crate) use job::{Job, Tool};
pub(crate) use reply::{ModelReply, Transport};
pub(crate) use rules::Retrying;
#[cfg(feature = "client")]
pub(crate) use rules::RunRules;
pub use settings::{RunSettings, ToolPolicy};
#[cfg(feature = "mcp")]
pub(crate) use {calls::Runner, job::ToolServer, job::WithTools};
