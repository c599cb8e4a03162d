//! The Longbridge AI Agent service.

// In layers, each of which knows only those before it: `environment`, `endpoint` and `wrapper`,
// `credentials`, `config`, `routes`, `run`, `context`.
mod config;
mod context;
mod credentials;
mod endpoint;
mod environment;
mod routes;
mod run;
mod wrapper;

pub use config::{Config, Language};
pub use context::AgentContext;
pub use credentials::oauth::{ClientRegistration, DeviceCode, OAuth, OAuthBuilder};
pub use routes::answers::Answers;
pub use routes::chats::{Chat, ChatChunk, ChatMessage, ChatSender, ChatSummary, ChatsResponse, GetChatsOptions};
pub use routes::listings::{Agent, AgentsResponse, GetAgentsOptions, Workspace, WorkspacesResponse};
