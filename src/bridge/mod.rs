//! One event model read as the other.

mod bridged;
mod to_agent;
mod to_conversation;
mod verdict;

pub(crate) use bridged::{Bridge, Bridged};
pub(crate) use to_agent::ToAgent;
pub(crate) use to_conversation::{RunState, ToConversation};
