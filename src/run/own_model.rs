//! What the program's own model says. It is written as Chat Completions, and so read by the rules of any provider.

use super::reply::ModelReply;
use crate::error::Error;
use crate::event::StopReason;
use crate::json::write::{Draft, ObjectWriter};
use crate::runtime::waiting::lock;

const CHANNELS: [&str; 2] = ["content", "reasoning_content"];

impl ModelReply {
    /// Adds to the answer. A piece may end inside a character, as a model's token does.
    pub fn add_text(&self, piece: impl AsRef<[u8]>) -> Result<(), Error> {
        self.add_to(0, piece.as_ref())
    }

    /// Adds to the reasoning.
    pub fn add_reasoning(&self, piece: impl AsRef<[u8]>) -> Result<(), Error> {
        self.add_to(1, piece.as_ref())
    }

    fn add_to(&self, channel: usize, piece: &[u8]) -> Result<(), Error> {
        let mut bytes = std::mem::take(&mut lock(&self.own).unfinished[channel]);
        bytes.extend_from_slice(piece);
        let last = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        if str::from_utf8(last).is_err_and(|cause| cause.error_len().is_none()) {
            lock(&self.own).unfinished[channel] = bytes.split_off(bytes.len() - last.len());
        }
        self.say(ObjectWriter::new().text(CHANNELS[channel], String::from_utf8_lossy(&bytes)), "")
    }

    /// Adds a whole call. If its arguments are no JSON object, the model is told so.
    pub fn add_call(&self, name: &str, arguments_json: &str) -> Result<(), Error> {
        let index = {
            let mut own = lock(&self.own);
            own.num_calls += 1;
            own.num_calls - 1
        };
        let function = ObjectWriter::new().text("name", name).text("arguments", arguments_json);
        let call = ObjectWriter::new().number("index", Some(index)).object("function", function);
        self.say(ObjectWriter::new().list("tool_calls", [call]), "")
    }

    /// Tells how many tokens the model has read and written.
    pub fn set_usage(&self, input_tokens: u64, output_tokens: u64) -> Result<(), Error> {
        let counts = ObjectWriter::new().number("prompt_tokens", Some(input_tokens));
        let counts = counts.number("completion_tokens", Some(output_tokens));
        self.write(ObjectWriter::new().json("choices", "[]").object("usage", counts))
    }

    /// Tells why the model stopped, if that was not at the end of its answer or of its calls.
    pub fn set_stop_reason(&self, reason: StopReason) {
        lock(&self.own).stop_reason = Some(reason);
    }

    /// Ends the reply: the model has said all, or the HTTP body has ended.
    pub fn finish(self) {
        let own = std::mem::take(&mut *lock(&self.own));
        let word = match own.stop_reason.unwrap_or(StopReason::EndTurn) {
            StopReason::EndTurn | StopReason::ToolUse if own.num_calls > 0 => "tool_calls",
            StopReason::EndTurn | StopReason::ToolUse => "stop",
            StopReason::MaxTokens => "length",
            StopReason::Refusal => "content_filter",
            StopReason::Error => "error",
            _ => "stopped",
        };
        let rests = CHANNELS.iter().zip(&own.unfinished);
        let last =
            rests.fold(ObjectWriter::new(), |delta, (key, rest)| delta.text_if_any(key, String::from_utf8_lossy(rest)));
        _ = self.say(last, word);
        self.give(|attempt| attempt.stop(Error::truncated()));
    }

    fn say(&self, delta: ObjectWriter, finish_reason: &str) -> Result<(), Error> {
        let choice = ObjectWriter::new().object("delta", delta).text_if_any("finish_reason", finish_reason);
        self.write(ObjectWriter::new().list("choices", [choice]))
    }

    fn write(&self, chunk: ObjectWriter) -> Result<(), Error> {
        if self.request.is_some() {
            return Err(Error::invalid_argument("this reply is a service's, and takes only its HTTP"));
        }
        let line = Draft::from(chunk).into_string() + "\n";
        self.give(|attempt| attempt.feed(line.as_bytes()));
        Ok(())
    }
}
