//! Holds a conversation with the Longbridge AI Agent over HTTP.
//!
//! It is built from the published protocol and tested on loopback, not against the live service.
//!
//! ```no_run
//! use lbstream::ConversationStreamEvent;
//! use lbstream::client::{AgentContext, Config};
//!
//! let context = AgentContext::new(Config::from_apikey_env()?.set_http_url("http://127.0.0.1:8080"))?;
//! let call = context.conversation_streamed("my-agent", "How did the market close?", None, None, |item, _cancel| {
//!     if let Ok(decoded) = item
//!         && let ConversationStreamEvent::NodeToolUseStarted(tool) = &decoded.event
//!     {
//!         println!("{}", tool.tips);
//!     }
//! });
//! println!("{}", call.wait()?.answer);
//! # Ok::<(), lbstream::Error>(())
//! ```

// In layers, each of which knows only those before it: `waiting` and `runtime`, `call`,
// `environment` and `http`, `credentials`, `config`, `routes`, `run`, `context`.
mod call;
mod config;
mod context;
mod credentials;
mod environment;
mod http;
mod routes;
mod run;
mod runtime;
mod waiting;

pub use call::{Call, CallActivity, CancelHandle, shutdown};
pub use config::{Config, Language, Timeout};
pub use context::AgentContext;
pub use credentials::oauth::{ClientRegistration, DeviceCode, OAuth, OAuthBuilder};
pub use routes::answers::Answers;
pub use routes::chats::{Chat, ChatMessage, ChatSender, ChatSummary, ChatsResponse, GetChatsOptions};
pub use routes::listings::{Agent, AgentsResponse, GetAgentsOptions, Workspace, WorkspacesResponse};
pub use run::{EventStream, StreamItem};
#[cfg(feature = "c-api")]
pub(crate) use runtime::process::is_forked;
