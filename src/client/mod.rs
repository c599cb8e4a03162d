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

// In layers, each of which knows only those before it. All but the last know no service:
// `waiting` and `runtime`, `call`, `http`, `stream`, `longbridge`.
mod call;
mod http;
mod longbridge;
mod runtime;
mod stream;
mod waiting;

pub use call::{Call, CallActivity, CancelHandle, restart, shutdown};
pub use http::timeouts::Timeout;
pub use longbridge::*;
#[cfg(feature = "c-api")]
pub(crate) use runtime::process::{self, is_forked};
pub use stream::{EventStream, StreamItem};
