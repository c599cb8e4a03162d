//! A run's outcome in the two forms that are not a stream.

use serde::Deserialize;

use crate::event::{
    AgentError, ConversationResponse, Interrupt, Reference, WorkflowEnd, WorkflowOutputs, readable_references,
};
use crate::field::{List, Text};
use crate::json::lenient;

/// The reply to a conversation that was not streamed.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::client) struct WholeRun {
    chat_uid: Text,
    message_id: Text,
    status: Text,
    answer: Text,
    #[serde(deserialize_with = "readable_references")]
    references: List<Reference>,
    further_questions: List<Text>,
    elapsed_time: f64,
    interrupt: Interrupt,
    error: AgentError,
}

impl WholeRun {
    pub fn is_over(&self) -> bool {
        matches!(self.status.as_str(), "succeeded" | "interrupted" | "failed" | "stopped")
    }
}

impl From<WholeRun> for ConversationResponse {
    fn from(run: WholeRun) -> Self {
        let is_interrupted = run.status == "interrupted";
        let outcome = Self::from(WorkflowEnd {
            status: run.status,
            elapsed_time: run.elapsed_time,
            outputs: WorkflowOutputs {
                answer: run.answer,
                references: run.references,
                further_questions: run.further_questions,
            },
            error_code: run.error.code,
            error_message: run.error.message,
            error: Text::default(),
        });
        let mut outcome = Self { chat_uid: run.chat_uid, message_id: run.message_id, ..outcome };
        if is_interrupted {
            let paused = Self::from(run.interrupt);
            (outcome.status, outcome.interrupt, outcome.error) = (paused.status, paused.interrupt, None);
        }
        outcome
    }
}

/// A chat as the service stores it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StoredChat {
    messages: Vec<StoredMessage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredMessage {
    id: Text,
    status: i64,
    chunks: Vec<StoredChunk>,
    extends: Vec<StoredExtra>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredChunk {
    chunk_type: Text,
    content: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredExtra {
    key: Text,
    /// JSON as text.
    value: Text,
}

#[derive(Default, Deserialize)]
#[serde(transparent)]
struct References(#[serde(deserialize_with = "readable_references")] List<Reference>);

impl StoredChat {
    /// `None` while the message is not there, or is still being written.
    pub fn outcome_of(&self, message_id: &Text) -> Option<ConversationResponse> {
        let message = self.messages.iter().find(|message| message.id == *message_id)?;
        let (status, cause) = match message.status {
            0 => return None,
            1 => ("succeeded".into(), ""),
            2 => ("stopped".into(), ""),
            3 | 4 => ("failed".into(), "the chat records that the run failed"),
            5 => ("interrupted".into(), ""),
            unknown => (unknown.to_string().into(), ""),
        };
        let texts = message.chunks.iter().filter(|chunk| chunk.chunk_type == "text");
        let extra = |key: &str| message.extends.iter().find(|extra| extra.key == key).map_or("", |extra| &extra.value);
        let run = WholeRun {
            status,
            answer: texts.map(|chunk| chunk.content.as_str()).collect::<String>().into(),
            references: lenient::read::<References>(extra("references")).unwrap_or_default().0,
            further_questions: lenient::read(extra("further_questions")).unwrap_or_default(),
            interrupt: Interrupt { message_id: message_id.parse().unwrap_or(0), ..Default::default() },
            error: AgentError::without_code(cause),
            ..Default::default()
        };
        Some(run.into())
    }
}
