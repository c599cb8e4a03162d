//! Turns an AI agent's event stream into typed events, for Rust and through a C ABI.
//!
//! A [`Decoder`] takes the bytes of a stream in any [`Dialect`], cut anywhere, and gives events of
//! either model: [`ConversationStreamEvent`] or [`AgentEvent`]. A [`Transcript`] folds them into
//! what a user interface shows, a [`History`] writes the next request, and an [`Encoder`] writes them as a stream again.
//! A [`ChatAgent`] runs a model and its tools on any provider. The feature `client` gives it HTTP, and adds
//! `client::AgentContext` for Longbridge's agent and `client::AcpAgent` for coding agents.
//!
//! ```
//! use lbstream::{AgentEvent, Decoder, Dialect, Next};
//!
//! let mut decoder = Decoder::<AgentEvent>::new(Dialect::OpenaiChat);
//! decoder.feed(b"data: {\"choices\":[{\"delta\":{\"content\":\"Hello\"}}]}\n\ndata: [DONE]\n\n")?;
//! decoder.finish();
//!
//! let mut answer = String::new();
//! let whole = loop {
//!     match decoder.next_event() {
//!         Next::Event(decoded) => {
//!             if let AgentEvent::TextDelta(piece) = &decoded.event {
//!                 answer.push_str(&piece.delta);
//!             }
//!         }
//!         Next::BadFrame(error) => eprintln!("skipped: {error}"),
//!         last => break last == Next::End,
//!     }
//! };
//! assert!(whole);
//! assert_eq!(answer, "Hello");
//! # Ok::<(), lbstream::Error>(())
//! ```

mod agent;
mod backoff;
mod bridge;
mod bytes;
#[cfg(feature = "client")]
pub mod client;
mod decoder;
mod dialect;
mod encode;
mod error;
mod event;
#[cfg(feature = "c-api")]
mod ffi;
mod field;
mod frame;
mod history;
mod json;
mod provider;
mod read_events;
mod run;
mod runtime;
mod schema;
mod secrets;
mod stream;
mod system;
mod time_text;
mod transcript;
mod url_text;

pub use agent::{AgentRun, ChatAgent, ProviderClient};
pub use decoder::{DEFAULT_LIMIT, Decoder, Model, Next};
pub use dialect::Dialect;
pub use encode::Encoder;
pub use error::{Error, ErrorKind};
pub use event::*;
pub use field::{Json, List, Text};
pub use history::*;
pub use json::pointer::{JsonBuilder, JsonDocument, JsonType, LookupError, PartialJson, SoFar};
pub use provider::{Provider, ProviderRequest, RequestHeader};
pub use read_events::ReadEvents;
pub use run::{IntoTool, Job, ModelReply, OnThread, RunSettings, ToolPolicy, on_thread};
pub use runtime::shutdown::{restart, shutdown};
pub use stream::{CallActivity, EventStream, StreamItem};
pub use transcript::*;
