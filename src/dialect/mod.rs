//! Frames to events, a module for each dialect.

pub(crate) mod anthropic;
mod foreign;
mod gather;
pub(crate) mod longbridge;
pub(crate) mod openai;
mod provider_error;
pub(crate) mod rskit;
pub(crate) mod shape;
mod sink;
pub(crate) mod talos;

pub(crate) use gather::Allowance;
pub(crate) use sink::{Output, Sink};

use crate::error::Error;
use crate::field::Text;

/// The kinds of stream that a decoder reads. More may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// The Longbridge AI Agent stream.
    Longbridge = 0,
    /// The `AgentEvent` of talos-core, as that crate serialises it.
    Talos = 1,
    /// The `AgentEvent` of rskit-agent, as the adapter in the docs writes it.
    Rskit = 2,
    /// Anthropic Messages.
    Anthropic = 3,
    /// OpenAI Chat Completions, and the servers that imitate it.
    OpenaiChat = 4,
    /// OpenAI Responses.
    OpenaiResponses = 5,
    /// Google Gemini's `streamGenerateContent`, as Server-Sent Events or as a JSON array.
    Gemini = 6,
    /// Ollama's `/api/chat` and `/api/generate`.
    Ollama = 7,
    /// Amazon Bedrock ConverseStream.
    Bedrock = 8,
    /// The AG-UI protocol of agent frameworks.
    AgUi = 9,
    /// Whichever of the others the stream turns out to be.
    Auto = 255,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Self] = &[Self::Longbridge, Self::Talos, Self::Rskit, Self::Anthropic, Self::OpenaiChat];

    /// The dialect's short name, such as "anthropic".
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|row| row.0 == self).map_or("", |row| row.1)
    }

    /// The dialect with this short name.
    pub fn from_name(name: &str) -> Option<Self> {
        NAMES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// The dialect with this number in C.
    pub fn from_number(number: u32) -> Option<Self> {
        NAMES.iter().map(|row| row.0).find(|&dialect| dialect as u32 == number)
    }
}

const NAMES: [(Dialect, &str); 11] = [
    (Dialect::Longbridge, "longbridge"),
    (Dialect::Talos, "talos"),
    (Dialect::Rskit, "rskit"),
    (Dialect::Anthropic, "anthropic"),
    (Dialect::OpenaiChat, "openai"),
    (Dialect::OpenaiResponses, "responses"),
    (Dialect::Gemini, "gemini"),
    (Dialect::Ollama, "ollama"),
    (Dialect::Bedrock, "bedrock"),
    (Dialect::AgUi, "ag-ui"),
    (Dialect::Auto, "auto"),
];

/// A frame that was nothing but a delta. Public in name only.
///
/// A reader that returns one promises that, were the next frame the same but for these values,
/// `set_time` and `repeat` would do just what `read` would.
pub struct PlainDelta {
    pub(crate) text: Text,
    pub(crate) time: Option<i64>,
}

impl From<Text> for PlainDelta {
    fn from(text: Text) -> Self {
        Self { text, time: None }
    }
}

pub(crate) type Repeatable = Option<PlainDelta>;

/// Turns one stream's frames into events of the model `E`. Public in name only.
pub trait Reader<E>: Send {
    /// An error means that the frame is bad; `lose_frame` follows.
    fn read(&mut self, frame: &str, out: &mut Sink<E>) -> Result<Repeatable, Error>;

    /// Reads the last frame again, with other text.
    fn repeat(&mut self, text: Text, out: &mut Sink<E>);

    /// The frames that `repeat` reads have this time from now on.
    fn set_time(&mut self, _time: i64) {}

    /// A frame was bad, so whatever was being gathered may have a hole.
    fn lose_frame(&mut self) {}

    /// The frame was `[DONE]`.
    fn read_done_marker(&mut self, _out: &mut Sink<E>) {}

    /// The input ended.
    fn finish(&mut self, _out: &mut Sink<E>) {}
}
