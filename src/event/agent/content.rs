//! Payloads for what a turn gives beside its text.

use serde::{Deserialize, Serialize};

use super::work::ToolDetails;
use crate::field::{Json, List, Text};
use crate::json::is_default;

/// A source that the answer rests on.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CitationPayload {
    /// Its address; "" for a document that came with the request.
    pub url: Text,
    /// Its title.
    pub title: Text,
    /// The passage of the source that is cited.
    pub quote: Text,
    /// Where the text that rests on it starts, in UTF-8 bytes of the turn's text.
    pub start: u64,
    /// Where that text ends. It equals `start` where the provider does not say.
    pub end: u64,
    /// The citation as it was sent, as JSON.
    #[serde(rename = "data")]
    pub data_json: Json,
}

/// An image or another file that the model made. It has either `base64` or `url`.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MediaPayload {
    /// Its type, such as "image/png"; "" where the provider does not say.
    pub mime_type: Text,
    /// Its bytes, in base64.
    pub base64: Text,
    /// Where to fetch it.
    pub url: Text,
}

impl MediaPayload {
    /// A `data:` URL holds the bytes themselves.
    pub(crate) fn at(url: &str) -> Self {
        match url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((mime_type, base64)) => Self { mime_type: mime_type.into(), base64: base64.into(), ..Self::default() },
            None => Self { url: url.into(), ..Self::default() },
        }
    }
}

/// The run waits for a person, usually to approve a tool call.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct InputRequiredPayload {
    /// The id under which to answer.
    pub id: Text,
    /// What to ask.
    pub message: Text,
    /// The tool that waits; "" if none does.
    pub tool_name: Text,
    /// The arguments that it would run with, as JSON.
    #[serde(rename = "input")]
    pub input_json: Json,
    /// The request as it was sent, as JSON.
    #[serde(rename = "data")]
    pub data_json: Json,
    /// The answers to choose from; none for a free answer, or a plain yes or no.
    #[serde(skip_serializing_if = "is_default")]
    pub options: List<Box<InputOption>>,
    /// Whether several may be chosen.
    #[serde(skip_serializing_if = "is_default")]
    pub multi_select: bool,
    /// The id of the call that waits, as its `tool_executing` and `tool_result` have it; "" if that is not known.
    #[serde(skip_serializing_if = "is_default")]
    pub tool_use_id: Text,
    /// What the call does; set only if a coding agent says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<ToolDetails>>,
}

/// An `input_required` has its answer, and the run goes on.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct InputAnsweredPayload {
    /// The question's id.
    pub id: Text,
}

/// One answer that a person may give.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct InputOption {
    /// What to answer with.
    pub id: Text,
    /// What to show.
    pub label: Text,
    /// More about it, if anything.
    pub description: Text,
    /// What it does to a tool that waits.
    pub kind: InputOptionKind,
}

/// What an option does to a tool that waits. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum InputOptionKind {
    /// It allows this call.
    AllowOnce = 1,
    /// It allows this call, and later ones like it.
    AllowAlways = 2,
    /// It refuses this call.
    RejectOnce = 3,
    /// It refuses this call, and later ones like it.
    RejectAlways = 4,
    /// Anything else, such as the answer to a question.
    #[default]
    #[serde(other)]
    Other = 0,
}
