//! Writes events as the stream of any format. `encoder` decides what is said, and a format's module only spells it.

mod ag_ui;
mod anthropic;
mod encoder;
mod failure;
mod gemini;
mod ollama;
mod openai;
mod reply;
mod responses;
mod spelling;
mod table;
mod wire;

pub use encoder::Encoder;
