//! One event model read as the other.

mod agent_run;
mod bridged;
mod delegated;
mod findings;
mod live;
mod think_tags;
mod to_agent;
mod to_conversation;

pub(crate) use agent_run::{AgentRun, Role};
pub(crate) use bridged::{Bridge, Bridged};
pub(crate) use live::{LiveBridge, Opening};
pub(crate) use think_tags::ThinkTags;
pub(crate) use to_agent::ToAgent;
pub(crate) use to_conversation::ToConversation;
