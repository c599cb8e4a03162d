//! Payloads about the run as a whole, and its text.

use serde::{Deserialize, Serialize};

use super::outcome::{Reference, WorkflowOutputs};
use crate::field::{Json, List, Text};
use crate::json::{is_default, lenient};

/// A round of the chat opened.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ChatStartedPayload {
    /// Addresses the chat in follow-up questions.
    pub chat_uid: Text,
    /// The chat's number.
    pub chat_id: i64,
    /// Identifies this round.
    pub message_id: Text,
    /// Detail of a failure to start.
    pub error: Text,
    /// That failure, worded for the user.
    pub error_message: Text,

    /// Whether the answer is known to have none of Longbridge's markers, since it is another agent's.
    #[serde(rename = "lbstream_is_plain_text", skip_serializing_if = "is_default")]
    pub is_plain_text: bool,
}

/// What a run was given.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WorkflowStartedInputs {
    /// The chat's number.
    pub chat_id: i64,
    /// Addresses the chat in follow-up questions.
    pub chat_uid: Text,
    /// Identifies this round.
    pub message_id: Text,
    /// The user's question.
    pub query: Text,
}

/// The run began. A resumed run does not repeat this.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WorkflowStartedPayload {
    /// Whether the answer comes from a cache.
    pub hit_cache: bool,
    /// What the run was given.
    pub inputs: Box<WorkflowStartedInputs>,
    /// When it began, in Unix seconds.
    pub started_at: i64,
    /// The workflow that runs.
    pub workflow_id: i64,
}

/// A fragment of the answer or of the reasoning.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MessagePayload {
    /// The fragment, to append to those before it.
    pub text: Text,
    /// "answer" or "" for the answer; "think" or "process" for reasoning.
    #[serde(rename = "type")]
    pub message_type: Text,
    /// Fragments with one key form a block.
    pub key: Text,
    /// When it was written, in Unix seconds.
    pub started_at: i64,
    /// The stage that it belongs to, such as "think".
    pub stage: Text,
    /// If set on reasoning, the message announces a stage with this title.
    pub stage_title: Text,
    /// The title to show once the stage is over.
    pub stage_finished_title: Text,
    /// Data that comes with the fragment, as JSON.
    #[serde(rename = "outputs")]
    pub outputs_json: Json,
}

/// What a message's text is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MessageRole {
    Answer,
    Reasoning,
    Stage,
    Unknown,
}

impl MessagePayload {
    /// The members' keys on the wire. The fast path lets the values of all others vary.
    pub(crate) const KEYS: &[&str] =
        &["text", "type", "key", "started_at", "stage", "stage_title", "stage_finished_title", "outputs"];

    /// The sources that come with this message, which cites them.
    pub(crate) fn references(&self) -> List<Reference> {
        if self.outputs_json.is_empty() {
            return List::default();
        }
        lenient::read::<WorkflowOutputs>(&self.outputs_json).unwrap_or_default().references
    }

    pub(crate) fn role(&self) -> MessageRole {
        match self.message_type.as_str() {
            "answer" | "" => MessageRole::Answer,
            "think" | "process" if self.stage_title.is_empty() => MessageRole::Reasoning,
            "think" | "process" => MessageRole::Stage,
            _ => MessageRole::Unknown,
        }
    }
}

/// The reasoning phase began.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ThinkingStartedPayload {
    /// When it began, in Unix seconds.
    pub started_at: i64,
}

/// The reasoning phase is over.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ThinkingFinishedPayload {
    /// When it ended, in Unix seconds.
    pub finished_at: i64,
    /// How long it took, in whole seconds.
    pub elapsed_time: i32,
}

/// The service hid sensitive parts of the question.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct QueryMaskedPayload {
    /// The question as it was asked.
    pub raw_query: Text,
    /// What to show in its place.
    pub masked_query: Text,
}

/// The agent made or changed its plan.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlanChangedPayload {
    /// The workflow node that plans.
    pub node_id: Text,
    /// When the plan changed, in Unix seconds.
    pub started_at: i64,
    /// The plan, as JSON of no fixed shape.
    #[serde(rename = "outputs")]
    pub outputs_json: Json,
    /// The tool that changed it.
    #[serde(skip)]
    pub tool_name: Text,
}

/// The service began to compress the chat's history.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ContextCompressStartedPayload {
    /// When it began, as an RFC 3339 time.
    pub started_at: Text,
    /// What is being compressed, as JSON.
    #[serde(rename = "inputs")]
    pub inputs_json: Json,
}

/// The chat's history was compressed.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ContextCompressFinishedPayload {
    /// When it was done, as an RFC 3339 time.
    pub created_at: Text,
    /// What was compressed, as JSON.
    #[serde(rename = "inputs")]
    pub inputs_json: Json,
    /// What came of it, as JSON.
    #[serde(rename = "outputs")]
    pub outputs_json: Json,
}

/// The round is over. The outcome may still follow.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ChatFinishedPayload {
    /// The chat's number.
    pub chat_id: i64,
    /// Addresses the chat in follow-up questions.
    pub chat_uid: Text,
    /// Identifies this round.
    pub message_id: Text,
    /// Detail of a failure.
    pub error: Text,
    /// That failure, worded for the user. No other event may have it.
    pub error_message: Text,
}

impl ChatFinishedPayload {
    /// The error's best wording, if the round failed.
    pub(crate) fn failure(&self) -> Option<&Text> {
        Some(self.error_message.or(&self.error)).filter(|message| !message.is_empty())
    }
}

/// The chat got a title, before or after the outcome.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ChatTitleUpdatedPayload {
    /// The chat's number.
    pub chat_id: i64,
    /// Addresses the chat in follow-up questions.
    pub chat_uid: Text,
    /// Where the title comes from, such as "ai_generated".
    pub source: Text,
    /// The title.
    pub title: Text,
    /// When it was set, in Unix seconds.
    pub updated_at: i64,
}
