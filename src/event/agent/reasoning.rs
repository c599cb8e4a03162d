//! Reasoning blocks, which a program sends back to the model unchanged and never shows.

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::field::{List, Text};

/// The form of a reasoning block. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReasoningBlockKind {
    /// Has `text`, and maybe a `signature`.
    #[default]
    #[serde(alias = "")]
    Thinking = 0,
    /// Has only `data`.
    Redacted = 1,
    /// Has only `text`.
    Plain = 2,
}

/// A piece of reasoning, exactly as the model sent it.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReasoningBlock {
    /// Says which of the other members are set.
    pub kind: ReasoningBlockKind,
    /// The reasoning.
    pub text: Text,
    /// The provider's proof that the text is the model's; set only if there is one.
    pub signature: Option<Text>,
    /// The encrypted reasoning.
    pub data: Text,
}

impl Serialize for ReasoningBlock {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let redacted = self.kind == ReasoningBlockKind::Redacted;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", &self.kind)?;
        if !redacted || !self.text.is_empty() {
            map.serialize_entry("text", &self.text)?;
        }
        if let Some(signature) = &self.signature {
            map.serialize_entry("signature", signature)?;
        }
        if redacted || !self.data.is_empty() {
            map.serialize_entry("data", &self.data)?;
        }
        map.end()
    }
}

/// The turn's reasoning blocks. It comes at most once, before the turn's end.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReasoningCompletePayload {
    /// The blocks, in the order of the stream.
    pub blocks: List<ReasoningBlock>,
}

/// A block of reasoning ended that has a signature, or is redacted.
/// `reasoning_complete` has it again, with all the others.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ThinkingSignedPayload {
    /// The block.
    pub block: Box<ReasoningBlock>,
    /// The name of the provider dialect that it came in, which alone takes it back.
    pub dialect: Text,
}
