//! How a run ends: with an answer, a failure, or questions for the user.

use serde::{Deserialize, Deserializer, Serialize};

use crate::event::agent::ToolDetails;
use crate::field::{Json, List, Text};
use crate::json::{is_default, lenient};

/// How a run ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConversationStatus {
    /// The answer is whole.
    Succeeded = 0,
    /// The run waits for the user's answers.
    Interrupted = 1,
    /// The run failed; any answer is partial.
    #[default]
    Failed = 2,
    /// The run was stopped early; any answer is partial.
    Stopped = 3,
}

impl ConversationStatus {
    /// The status as the service spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Interrupted => "interrupted",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        }
    }
}

/// A source that the answer cites.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Reference {
    /// The number by which the answer cites it.
    pub index: i32,
    /// Its number among all that the tools found.
    pub original_index: i32,
    /// The class of source, such as "NewsArticle".
    #[serde(rename = "type")]
    pub ref_type: Text,
    /// Identifies it within that class.
    pub id: Text,
    /// Its title. Usually "", with the title in `content_json`.
    pub title: Text,
    /// Its address. Usually "", with the address in `content_json`.
    pub url: Text,
    /// The source's own record, as JSON.
    #[serde(rename = "content")]
    pub content_json: Json,
}

/// Leaves out a reference that cannot be read, rather than lose the event that holds it.
pub(crate) fn readable_references<'de, D: Deserializer<'de>>(deserializer: D) -> Result<List<Reference>, D::Error> {
    let all = Vec::<Json>::deserialize(deserializer)?;
    Ok(all.iter().filter_map(|reference| lenient::read_value(reference).ok()).collect())
}

/// One of the choices that a question offers.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct QuestionOption {
    /// The choice, which is also the answer to send. In an open question it is never "" if there is a description.
    pub label: Text,
    /// What choosing it means.
    pub description: Text,
}

/// A question for the user.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Question {
    /// The question, which is also the key of its answer.
    pub question: Text,
    /// The choices; none for a free answer.
    pub options: List<QuestionOption>,
    /// Whether several may be chosen.
    pub multi_select: bool,
}

/// One thing that a paused run needs from the user.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "SentInteraction")]
#[non_exhaustive]
pub struct HumanInteraction {
    /// The tool call that waits.
    pub tool_call_id: Text,
    /// The key to answer under; if "", use `tool_call_id`.
    pub interrupt_id: Text,
    /// What is needed, such as "authorization".
    #[serde(rename = "type")]
    pub interaction_type: Text,
    /// The tool that waits: its name, or if the service sends none, its display name.
    pub tool_name: Text,
    /// The questions; an authorization has none.
    pub questions: List<Question>,
    /// The arguments that the tool would run with, as JSON.
    #[serde(rename = "tool_args")]
    pub tool_args_json: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SentInteraction {
    tool_call_id: Text,
    interrupt_id: Text,
    r#type: Text,
    tool_name: Text,
    tool_display_name: Text,
    questions: List<Question>,
    tool_args: Json,
}

impl From<SentInteraction> for HumanInteraction {
    fn from(sent: SentInteraction) -> Self {
        Self {
            tool_call_id: sent.tool_call_id,
            interrupt_id: sent.interrupt_id,
            interaction_type: sent.r#type,
            tool_name: sent.tool_name.or(&sent.tool_display_name).clone(),
            questions: sent.questions,
            tool_args_json: sent.tool_args,
        }
    }
}

/// Why a run is paused.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Interrupt {
    /// The workflow node that waits.
    pub node_id: Text,
    /// The key under which to answer `questions`.
    pub tool_call_id: Text,
    /// The questions, unless there are `interactions`.
    pub questions: List<Question>,
    /// What is needed. If there are any, they replace `questions`.
    pub interactions: List<HumanInteraction>,
    /// The round's number.
    pub message_id: i64,
    /// The chat's number.
    pub chat_id: i64,

    /// Whether the run has not ended, and its stream takes the answers. Longbridge's own runs never do.
    #[serde(rename = "lbstream_goes_on", skip_serializing_if = "is_default")]
    pub goes_on: bool,
    /// What the call in question does; set only if the run goes on, and a coding agent says so.
    #[serde(rename = "lbstream_details", skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<ToolDetails>>,
}

/// Why a run failed.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentError {
    /// The service's error code, or 0.
    pub code: i32,
    /// The cause.
    pub message: Text,
}

impl AgentError {
    pub(crate) fn without_code(message: impl Into<Text>) -> Self {
        Self { code: 0, message: message.into() }
    }
}

/// The outcome of a run.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ConversationResponse {
    /// Addresses the chat in follow-up questions.
    pub chat_uid: Text,
    /// Identifies this round.
    pub message_id: Text,
    /// How the run ended.
    pub status: ConversationStatus,
    /// The whole answer. If "", the streamed text stands.
    pub answer: Text,
    /// The sources that the answer cites.
    pub references: List<Reference>,
    /// Questions that the user might ask next.
    pub further_questions: List<Text>,
    /// How long the run took, in seconds.
    pub elapsed_time: f64,
    /// What the run waits for; set only if it was interrupted.
    pub interrupt: Option<Box<Interrupt>>,
    /// Why the run failed; set only if it did.
    pub error: Option<Box<AgentError>>,
}

/// The `data` of `workflow_finished`, from which the outcome is assembled.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WorkflowEnd {
    pub status: Text,
    pub elapsed_time: f64,
    pub outputs: WorkflowOutputs,
    pub error_code: i32,
    pub error_message: Text,
    pub error: Text,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WorkflowOutputs {
    pub answer: Text,
    #[serde(deserialize_with = "readable_references")]
    pub references: List<Reference>,
    pub further_questions: List<Text>,
}

impl From<WorkflowEnd> for ConversationResponse {
    fn from(end: WorkflowEnd) -> Self {
        let cause = end.error_message.or(&end.error);
        let (status, message) = match end.status.as_str() {
            "succeeded" => (ConversationStatus::Succeeded, None),
            "stopped" => (ConversationStatus::Stopped, None),
            "failed" => (ConversationStatus::Failed, Some(cause.clone())),
            unknown => {
                let separator = if cause.is_empty() { "" } else { ": " };
                let message = format!("the run ended with the unknown status \"{unknown}\"{separator}{cause}");
                (ConversationStatus::Failed, Some(message.into()))
            }
        };
        Self {
            status,
            answer: end.outputs.answer,
            references: end.outputs.references,
            further_questions: end.outputs.further_questions,
            elapsed_time: end.elapsed_time,
            error: message.map(|message| Box::new(AgentError { code: end.error_code, message })),
            ..Self::default()
        }
    }
}

impl From<&ConversationResponse> for WorkflowEnd {
    fn from(outcome: &ConversationResponse) -> Self {
        let error = outcome.error.as_deref().cloned().unwrap_or_default();
        Self {
            status: outcome.status.name().into(),
            elapsed_time: outcome.elapsed_time,
            outputs: WorkflowOutputs {
                answer: outcome.answer.clone(),
                references: outcome.references.clone(),
                further_questions: outcome.further_questions.clone(),
            },
            error_code: error.code,
            error_message: error.message,
            error: Text::default(),
        }
    }
}

impl From<Interrupt> for ConversationResponse {
    fn from(interrupt: Interrupt) -> Self {
        Self { status: ConversationStatus::Interrupted, interrupt: Some(Box::new(interrupt)), ..Self::default() }
    }
}
