//! Runs agents: a model with tools on any provider ([`ChatAgent`]), a coding agent ([`AcpAgent`]), and the
//! Longbridge AI Agent ([`AgentContext`]).
//!
//! The Longbridge client is built from the published protocol and tested on loopback, not against the live service.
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

// In layers, each of which knows only those before it. These know no service:
// `network`, `call`, `http`, `program`, `stream`. Over them stand `longbridge`, `transport`, `models`, `acp` and `mcp`.
mod acp;
mod call;
mod http;
mod longbridge;
#[cfg(feature = "mcp")]
mod mcp;
pub(crate) mod models;
mod network;
mod program;
mod stream;
pub(crate) mod transport;

pub use crate::provider::models::{ListedModel, ModelsResponse};
pub use crate::{
    AgentRun, CallActivity, ChatAgent, EventStream, ProviderClient, RunSettings, StreamItem, ToolPolicy, restart,
    shutdown,
};
pub use acp::{AcpAgent, AcpChoice, AcpOption, AcpSession, AcpSessions, AcpState};
pub use call::{Call, CancelHandle};
pub use http::timeouts::Timeout;
pub use longbridge::*;
#[cfg(feature = "mcp")]
pub use mcp::McpServer;
pub use program::Program;
