//! The rules that hold for every coding agent. A dialect implements `CodingAgent`, and says what its frames mean to a `Prompt`.

pub(crate) mod acp;
pub(super) mod claude_code;
mod claude_tasks;
mod claude_tools;
pub(super) mod codex;
mod prompt;

use serde::de::DeserializeOwned;

use super::provider::{Failure, cause_of};
use super::reader::{Read, Reader};
use super::shape::Repeat;
use super::sink::Out;
use crate::error::{Error, ErrorKind};
use crate::event::{AgentErrorPayload, AgentEvent, ErrorCause, FileLocation};
use crate::field::{Json, Text};
use crate::frame::{Ending, Frame};
use crate::json::items::ItemBudget;
use crate::json::value::{Object, Value};
use prompt::Prompt;

pub(super) trait CodingAgent: Send {
    fn read(&mut self, frame: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<Read, Error>;
}

#[derive(Default)]
pub(super) struct CodingReader<A> {
    agent: A,
    prompt: Prompt,
    has_skipped_line: bool,
    has_seen_frame: bool,
    /// Of the frame before this one, if that ended a run.
    checksum_of_end: Option<u32>,
}

impl<A: CodingAgent> Reader<AgentEvent> for CodingReader<A> {
    fn read(&mut self, frame: &Frame<'_, str>, out: &mut Out) -> Result<Read, Error> {
        // A banner or a warning, which such programs print between their frames.
        if !frame.data.starts_with('{') {
            self.has_skipped_line = true;
            return Ok(Read::Aside);
        }
        self.has_seen_frame = true;
        let checksum = || crc32fast::hash(frame.data.as_bytes());
        if self.checksum_of_end.is_some_and(|of_end| of_end == checksum()) {
            return Ok(Read::Aside);
        }
        let budget = ItemBudget::for_document(frame.data);
        let read = self.agent.read(&Object::parse(frame.data, &budget)?, &mut self.prompt, out);
        let has_ended = std::mem::take(&mut self.prompt.has_just_ended) && !self.prompt.is_open;
        self.checksum_of_end = has_ended.then(checksum);
        read
    }

    /// These dialects give no shapes.
    fn repeat(&mut self, _: Repeat<'_>, _: &mut Out) {}

    fn lose_frame(&mut self) {
        self.prompt.has_lost_frame = true;
    }

    fn finish(&mut self, _: Ending, out: &mut Out) {
        if std::mem::take(&mut self.has_skipped_line) && !self.has_seen_frame {
            out.fault(Error::new(ErrorKind::NotJson, "the input is no JSON Lines in UTF-8: no line starts with `{`"));
        }
    }
}

/// The text of a tool's result, which is a string or a list of blocks.
fn text_of_blocks(content: Value) -> Result<Text, Error> {
    if content.is_string() {
        return Ok(content.text());
    }
    let blocks = content.list_or_empty()?.into_iter().map(Value::object_or_empty);
    let texts: Vec<_> = blocks.filter(|block| block.has("text")).map(|block| block.str("text")).collect();
    Ok(texts.join("\n").into())
}

/// An agent passes its model's error on in words, which may have the HTTP status.
fn with_models_cause(failure: Failure) -> AgentErrorPayload {
    let mut error = failure.into_payload();
    let words = error.message.to_ascii_lowercase();
    let after = |mark: &str| words.split_once(mark)?.1.trim_start_matches([' ', ':']).get(..3)?.parse().ok();
    if let Some(status) =
        ["status code", "status", "\"code\""].into_iter().filter_map(after).find(|it| (400..600).contains(it))
    {
        error.http_status = status;
        error.cause = cause_of(&error, "");
    } else if matches!(error.cause, ErrorCause::Other)
        && ["unauthorized", "authentication"].iter().any(|it| words.contains(it))
    {
        error.cause = ErrorCause::Auth;
    }
    error
}

fn arguments(input: Value) -> Json {
    if input.is_present() { input.json() } else { Json::empty_object() }
}

fn location(path: Value, line: Value) -> Option<Box<FileLocation>> {
    (!path.is_blank()).then(|| Box::new(FileLocation { path: path.text(), line: line.small_count().unwrap_or(0) }))
}

/// The value of an enum that has this name in JSON, or else its default.
fn named<T: DeserializeOwned + Default>(name: Value) -> T {
    serde_json::from_str(name.raw()).unwrap_or_default()
}
