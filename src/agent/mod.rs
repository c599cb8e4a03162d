//! What a program holds to run a model: a provider with the way to it, and a chat with it.

mod callbacks;
mod chat_agent;
#[cfg(feature = "client")]
mod http;
mod provider_client;

pub use chat_agent::{AgentRun, ChatAgent};
pub use provider_client::ProviderClient;
