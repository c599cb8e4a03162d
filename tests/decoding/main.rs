//! The decoder and the transcript, through the Rust API.

mod anthropic;
mod bridges;
mod frameworks;
mod framing;
mod limits;
mod longbridge;
mod openai;
mod properties;
mod support;
mod transcript;
mod values;
