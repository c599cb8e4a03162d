//! A run in the two forms that are not a stream: one whole reply, and a message of a stored chat.

use serde::Deserialize;

use super::chats::{Chat, ChatChunk, ChatMessage, ChatSender, ChatSummary};
use crate::event::{
    AgentError, ConversationResponse, ConversationStatus, Interrupt, Reference, TranscriptStatus, Verdict, WorkflowEnd,
    WorkflowOutputs, readable_references,
};
use crate::field::{Json, List, Text};
use crate::json::lenient;
use crate::transcript::Source;
use crate::transcript::parts::answer_parts;
use crate::transcript::questions::open_questions;

/// The `status` of a stored message.
const SUCCEEDED: i64 = 1;

/// The reply to a conversation that was not streamed.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct WholeRun {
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
            outcome.status = ConversationStatus::Interrupted;
            outcome.interrupt = Some(Box::new(run.interrupt));
            outcome.error = None;
        }
        outcome
    }
}

/// A chat as the service stores it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct StoredChat {
    chat: ChatSummary,
    messages: Vec<StoredMessage>,
}

/// The same chat, with each message as it was sent.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct SentMessages {
    messages: Vec<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredMessage {
    id: Text,
    sender: Text,
    status: i64,
    parent_message_id: Text,
    agent_uid: Text,
    error_code: i32,
    thinking_seconds: f64,
    workflow_run_id: Text,
    created_at: i64,
    chunks: List<Box<ChatChunk>>,
    extends: Vec<StoredExtra>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredExtra {
    key: Text,
    /// JSON as text.
    value: Text,
}

/// What an `interrupt` chunk has beside an interrupt's own members.
#[derive(Default, Deserialize)]
#[serde(default)]
struct InterruptState {
    status: Text,
}

#[derive(Default, Deserialize)]
#[serde(transparent)]
struct References(#[serde(deserialize_with = "readable_references")] List<Reference>);

/// What a chat says of one run.
pub(crate) enum StoredRun {
    Missing,
    Running,
    Over(Box<ConversationResponse>),
}

impl StoredChat {
    pub fn run(&self, message_id: &Text) -> StoredRun {
        // A question is no run, and its text must not pass for an answer.
        let is_the_run = |message: &StoredMessage| message.id == *message_id && message.sender != "user";
        let Some(index) = self.messages.iter().position(is_the_run) else {
            return StoredRun::Missing;
        };
        let message = &self.messages[index];
        if message.is_running() {
            return StoredRun::Running;
        }
        StoredRun::Over(Box::new(message.outcome(index + 1 == self.messages.len())))
    }

    pub fn title(&self) -> &Text {
        &self.chat.name
    }

    /// The question that a run answers: its parent if that is the user's, or else the user's message before it.
    pub fn question_of(&self, message_id: &Text) -> Text {
        let Some(index) = self.messages.iter().position(|it| it.id == *message_id && it.sender != "user") else {
            return Text::default();
        };
        let mut questions = self.messages[..index].iter().filter(|it| it.sender == "user");
        let parent = questions.clone().find(|it| it.id == self.messages[index].parent_message_id);
        parent.or(questions.next_back()).map(|it| it.contents("text").collect::<String>()).unwrap_or_default().into()
    }

    /// The last run that succeeded; "" if none did.
    pub fn parent_message_id(&self) -> Text {
        let last = self.messages.iter().rfind(|it| it.sender == "assistant" && it.status == SUCCEEDED);
        last.map(|it| it.id.clone()).unwrap_or_default()
    }

    pub fn into_chat(self, chat_uid: &Text, sent: SentMessages) -> Chat {
        let parent_message_id = self.parent_message_id();
        let ChatSummary { uid, id, name, .. } = self.chat;
        let each = self.messages.iter().zip(sent.messages).enumerate();
        let messages = each.map(|(index, (stored, raw_json))| {
            Box::new(ChatMessage { raw_json, ..stored.to_message(index + 1 == self.messages.len()) })
        });
        Chat { uid: uid.or(chat_uid).clone(), id, name, messages: messages.collect(), parent_message_id }
    }
}

impl StoredMessage {
    fn is_running(&self) -> bool {
        self.status == 0
    }

    /// Only the chat's last message can be answered, so no other has open questions.
    fn outcome(&self, is_last: bool) -> ConversationResponse {
        let (status, cause) = match self.status {
            SUCCEEDED => ("succeeded".into(), ""),
            2 => ("stopped".into(), ""),
            3 | 4 => ("failed".into(), "the chat records that the run failed"),
            5 => ("interrupted".into(), ""),
            unknown => (unknown.to_string().into(), ""),
        };
        let mut interrupt = if is_last { self.open_interrupt().unwrap_or_default() } else { Interrupt::default() };
        interrupt.message_id = self.id.parse().unwrap_or(0);
        let run = WholeRun {
            status,
            answer: self.contents("text").collect::<String>().into(),
            references: lenient::read::<References>(self.extra("references")).unwrap_or_default().0,
            further_questions: lenient::read(self.extra("further_questions")).unwrap_or_default(),
            interrupt,
            error: AgentError { code: self.error_code, message: cause.into() },
            ..Default::default()
        };
        run.into()
    }

    fn to_message(&self, is_last: bool) -> ChatMessage {
        let outcome = self.outcome(is_last);
        let sender = match self.sender.as_str() {
            "user" => ChatSender::User,
            "assistant" => ChatSender::Assistant,
            _ => ChatSender::Unknown,
        };
        let status = match outcome.status {
            // A question is whole once it is there.
            _ if sender == ChatSender::User => TranscriptStatus::Succeeded,
            _ if self.is_running() => TranscriptStatus::Running,
            status => Verdict::of_status(status).transcript_status(),
        };
        let sources: List<_> = outcome.references.iter().map(Source::from).map(Box::new).collect();
        let interrupt = outcome.interrupt.filter(|interrupt| !interrupt.interactions.is_empty());
        ChatMessage {
            id: self.id.clone(),
            sender,
            status,
            parts: if sender == ChatSender::User { List::default() } else { answer_parts(&outcome.answer, &sources) },
            text: outcome.answer,
            sources,
            further_questions: outcome.further_questions,
            open_questions: interrupt.as_deref().map(open_questions).unwrap_or_default(),
            interrupt,
            parent_message_id: if self.parent_message_id == "0" { "".into() } else { self.parent_message_id.clone() },
            agent_uid: self.agent_uid.clone(),
            run_id: self.workflow_run_id.clone(),
            error_code: self.error_code,
            thinking_seconds: self.thinking_seconds,
            created_at: self.created_at,
            chunks: self.chunks.clone(),
            raw_json: Json::default(),
        }
    }

    fn open_interrupt(&self) -> Option<Interrupt> {
        self.contents("interrupt").rev().find_map(|content| {
            let interrupt: Interrupt = lenient::read(content).ok()?;
            let state: InterruptState = lenient::read(content).ok()?;
            if interrupt.interactions.is_empty() || state.status == "completed" { None } else { Some(interrupt) }
        })
    }

    fn contents(&self, chunk_type: &str) -> impl DoubleEndedIterator<Item = &str> {
        self.chunks.iter().filter(move |chunk| chunk.chunk_type == chunk_type).map(|chunk| chunk.content.as_str())
    }

    fn extra(&self, key: &str) -> &str {
        self.extends.iter().find(|extra| extra.key == key).map_or("", |extra| &extra.value)
    }
}
