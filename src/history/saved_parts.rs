//! How the parts, calls and questions of a message are saved.

use std::mem::take;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::call::{CallStage, KeptCall, KeptQuestion};
use super::file::MessageFile;
use super::part::{Part, ToolOutput};
use crate::error::Error;
use crate::event::{InputRequiredPayload, ToolCall};
use crate::field::{Json, Text};
use crate::json::{is_default, lenient};

macro_rules! saved_as {
    ($kept:ty, $saved:ty) => {
        impl Serialize for $kept {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$saved>::from(self.clone()).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $kept {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::try_from(<$saved>::deserialize(deserializer)?).map_err(de::Error::custom)
            }
        }
    };
}

saved_as!(Part, SavedPart);
saved_as!(ToolOutput, SavedOutput);
saved_as!(KeptCall, SavedCall);
saved_as!(KeptQuestion, SavedQuestion);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PartType {
    #[default]
    Text,
    #[serde(alias = "image")]
    File,
    Reasoning,
    Call,
    Foreign,
}

#[derive(Default, Serialize, Deserialize)]
struct SavedPart {
    #[serde(rename = "type")]
    part_type: PartType,
    #[serde(default, skip_serializing_if = "is_default")]
    text: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    mime_type: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    name: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    base64: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    url: Text,
}

impl From<SavedPart> for Part {
    fn from(SavedPart { part_type, text, mime_type, name, base64, url }: SavedPart) -> Self {
        match part_type {
            PartType::Text => Self::Text(text),
            PartType::File => Self::File(MessageFile { mime_type, name, base64, url }),
            PartType::Reasoning => Self::Reasoning(text),
            PartType::Call => Self::Call,
            PartType::Foreign => Self::Foreign(name),
        }
    }
}

impl From<Part> for SavedPart {
    fn from(part: Part) -> Self {
        match part {
            Part::Text(text) => Self { part_type: PartType::Text, text, ..Self::default() },
            Part::File(MessageFile { mime_type, name, base64, url }) => {
                Self { part_type: PartType::File, mime_type, name, base64, url, ..Self::default() }
            }
            Part::Reasoning(text) => Self { part_type: PartType::Reasoning, text, ..Self::default() },
            Part::Call => Self { part_type: PartType::Call, ..Self::default() },
            Part::Foreign(name) => Self { part_type: PartType::Foreign, name, ..Self::default() },
        }
    }
}

/// A single text is its `content`, and anything else is `parts`.
#[derive(Serialize, Deserialize)]
struct SavedOutput {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    content: Option<Text>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
    is_error: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    acknowledges_safety_checks: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    is_imported: bool,
}

impl From<SavedOutput> for ToolOutput {
    fn from(SavedOutput { content, parts, is_error, acknowledges_safety_checks, is_imported }: SavedOutput) -> Self {
        let parts = content.map(Part::Text).into_iter().chain(parts).collect();
        Self { parts, is_error, acknowledges_safety_checks, is_imported, ..Self::default() }
    }
}

impl From<ToolOutput> for SavedOutput {
    fn from(ToolOutput { parts, is_error, acknowledges_safety_checks, is_imported, .. }: ToolOutput) -> Self {
        let (content, parts) =
            if let [Part::Text(text)] = &parts[..] { (Some(text.clone()), Vec::new()) } else { (None, parts) };
        Self { content, parts, is_error, acknowledges_safety_checks, is_imported }
    }
}

#[derive(Serialize, Deserialize)]
struct SavedCall {
    /// As it was sent.
    id: Text,
    #[serde(default)]
    own_id: Text,
    name: Text,
    #[serde(default)]
    input: Json,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    result: Option<ToolOutput>,
    #[serde(default, skip_serializing_if = "is_default")]
    stage: CallStage,
}

impl From<SavedCall> for KeptCall {
    fn from(SavedCall { id, own_id, name, input, result, stage }: SavedCall) -> Self {
        Self { given: result, stage, ..Self::new(own_id, ToolCall { id, name, input_json: input }) }
    }
}

impl From<KeptCall> for SavedCall {
    fn from(call: KeptCall) -> Self {
        let ToolCall { id, name, input_json } = (*call.request).clone();
        let stage = if call.was_answered_late() { CallStage::AnsweredLate } else { call.stage };
        Self { id, name, input: input_json, result: call.result().cloned(), stage, own_id: call.id }
    }
}

#[derive(Serialize, Deserialize)]
struct SavedQuestion {
    id: Text,
    message: Text,
    tool_name: Text,
    #[serde(default)]
    input: Json,
    #[serde(default)]
    data: Json,
    /// Its options and details, in the form that an event has them.
    #[serde(default, skip_serializing_if = "is_default")]
    more: Json,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    answer: Option<SavedAnswer>,
}

#[derive(Serialize, Deserialize)]
struct SavedAnswer {
    #[serde(default)]
    payload: Json,
}

impl TryFrom<SavedQuestion> for KeptQuestion {
    type Error = Error;

    fn try_from(
        SavedQuestion { id, message, tool_name, input, data, more, answer }: SavedQuestion,
    ) -> Result<Self, Error> {
        let more = if more.is_empty() { InputRequiredPayload::default() } else { lenient::read(&more)? };
        let request = InputRequiredPayload { id, message, tool_name, input_json: input, data_json: data, ..more };
        Ok(Self { request: Arc::new(request), answer: answer.map(|answer| answer.payload) })
    }
}

impl From<KeptQuestion> for SavedQuestion {
    fn from(question: KeptQuestion) -> Self {
        let mut rest = (*question.request).clone();
        Self {
            id: take(&mut rest.id),
            message: take(&mut rest.message),
            tool_name: take(&mut rest.tool_name),
            input: take(&mut rest.input_json),
            data: take(&mut rest.data_json),
            more: if is_default(&rest) { Json::default() } else { Json::of(&rest) },
            answer: question.answer.map(|payload| SavedAnswer { payload }),
        }
    }
}
