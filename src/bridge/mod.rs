//! One event model read as the other.

mod agent_run;
mod bridged;
mod findings;
mod to_agent;
mod to_conversation;

pub(crate) use agent_run::{AgentRun, Role};
pub(crate) use bridged::Bridged;
pub(crate) use to_agent::ToAgent;
pub(crate) use to_conversation::ToConversation;
