//! The C API of the client.

mod acp;
mod acp_calls;
mod answers;
mod call;
mod chats;
mod config;
mod context;
mod logging;
#[cfg(feature = "mcp")]
mod mcp;
mod oauth;
mod program;
mod provider;
