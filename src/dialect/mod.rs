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
use crate::event::Text;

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
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Self] = &[Self::Longbridge, Self::Talos, Self::Rskit, Self::Anthropic, Self::OpenaiChat];
}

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
