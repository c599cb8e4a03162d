//! The decoder and the transcript, through the Rust API.

mod ag_ui;
mod anthropic;
mod array;
mod bedrock;
mod binary;
mod bridges;
mod broken_replies;
mod detection;
mod fast_path;
mod folding;
mod frameworks;
mod framing;
mod gemini;
mod limits;
mod longbridge;
mod ollama;
mod openai;
mod properties;
mod providers;
mod responses;
mod rust_api;
mod samples;
mod support;
mod transcript;
mod values;
mod wire;
