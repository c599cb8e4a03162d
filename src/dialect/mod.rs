//! Frames to events: a module for each dialect, and one table that lists them.

mod ag_ui;
mod anthropic;
mod bedrock;
pub(crate) mod coding;
pub(crate) mod detect;
mod gather;
mod gemini;
mod longbridge;
mod ollama;
mod openai;
mod provider;
mod reader;
mod responses;
mod rskit;
mod shape;
mod sink;
mod subagents;
pub(crate) mod table;
mod talos;

pub(crate) use crate::frame::{Ending, Frame};
#[cfg(feature = "client")]
pub(crate) use coding::acp::{commands_in as acp_commands, context_in as acp_context, error_of as acp_error};
pub(crate) use gather::GatherBudget;
pub(crate) use provider::{cause_of, cause_of_status, has_error_member, is_about_models_call, is_good_ending};
pub(crate) use reader::{Read, Reader};
pub(crate) use shape::{Repeat, Shapes};
pub(crate) use sink::{Output, Sink};
pub use table::Dialect;
