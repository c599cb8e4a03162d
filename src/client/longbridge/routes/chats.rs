//! The account's chats, and the messages of one.

use serde::Deserialize;

use crate::event::{Interrupt, TranscriptStatus};
use crate::field::{Json, List, Text};
use crate::transcript::{AnswerPart, OpenQuestion, Source};

/// A chat, as the list shows it.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ChatSummary {
    /// Addresses the chat: the `chat_uid` of other calls.
    pub uid: Text,
    /// The chat's number.
    pub id: Text,
    /// Its title.
    pub name: Text,
    /// The agent that it is held with: the `agent_id` of other calls.
    pub agent_uid: Text,
    /// That agent's name.
    pub agent_name: Text,
    /// Whether it has a message that the user has not seen.
    pub has_unread: bool,
    /// When it began, in Unix seconds.
    pub created_at: i64,
    /// When it last changed, in Unix seconds.
    pub updated_at: i64,
}

/// One page of chats.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ChatsResponse {
    /// The chats on this page.
    pub chats: List<Box<ChatSummary>>,
    /// Whether the page is full. The service gives no total, so the next one may yet be empty.
    #[serde(skip)]
    pub has_more: bool,
}

/// Who wrote a message. More may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChatSender {
    /// The message is a question.
    User = 0,
    /// The message is a run, and its text the answer.
    #[default]
    Assistant = 1,
    /// The service named someone else.
    Unknown = 2,
}

/// A question, or the run that answers it.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ChatMessage {
    /// Identifies it: the `message_id` with which to attach or continue.
    pub id: Text,
    /// Who wrote it.
    pub sender: ChatSender,
    /// Where the run stands. Unless it succeeded, the text may be partial.
    pub status: TranscriptStatus,
    /// The question, or the answer with its markup.
    pub text: Text,
    /// The answer as parts to draw; none for a question.
    pub parts: List<Box<AnswerPart>>,
    /// The sources that the answer cites.
    pub sources: List<Box<Source>>,
    /// Questions that the user might ask next.
    pub further_questions: List<Text>,
    /// What the run waits for; set only if it can still be answered, as the chat's last message can.
    pub interrupt: Option<Box<Interrupt>>,
    /// The same as a list of things to ask.
    pub open_questions: List<Box<OpenQuestion>>,
    /// The message that it follows; "" for the first.
    pub parent_message_id: Text,
    /// The agent that was asked.
    pub agent_uid: Text,
    /// The run's `workflow_run_id`.
    pub run_id: Text,
    /// The service's code for a failure, or 0.
    pub error_code: i32,
    /// How long the agent reasoned, in seconds.
    pub thinking_seconds: f64,
    /// When it was written, in Unix seconds.
    pub created_at: i64,
    /// All that the service kept of it, in order: its text, and also its reasoning and its tool calls.
    pub chunks: List<Box<ChatChunk>>,
    /// The message as it was sent.
    pub raw_json: Json,
}

/// One piece of a stored message.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ChatChunk {
    /// "text" for the answer, "process" for reasoning, "tool_use" or "interrupt".
    pub chunk_type: Text,
    /// The text. For the last two types it is JSON.
    pub content: Text,
    /// The service's number for it.
    pub index: i64,
    /// When it began, in Unix seconds.
    pub started_at: i64,
    /// When it ended, in Unix seconds.
    pub stopped_at: i64,
}

/// A chat with its messages.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Chat {
    /// Addresses the chat.
    pub uid: Text,
    /// The chat's number.
    pub id: Text,
    /// Its title.
    pub name: Text,
    /// Its messages, in the service's order.
    pub messages: List<Box<ChatMessage>>,
    /// What a follow-up question passes under this name: the last run that succeeded; "" if none did.
    pub parent_message_id: Text,
}

/// Which chats to list: by default, the first 20.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GetChatsOptions {
    page: i32,
    limit: i32,
    exclude_agent_uids: String,
}

impl Default for GetChatsOptions {
    fn default() -> Self {
        Self { page: 1, limit: 20, exclude_agent_uids: String::new() }
    }
}

impl GetChatsOptions {
    /// Sets the page, from 1.
    #[must_use]
    pub fn page(self, page: i32) -> Self {
        Self { page, ..self }
    }

    /// Sets how many a page has.
    #[must_use]
    pub fn limit(self, limit: i32) -> Self {
        Self { limit, ..self }
    }

    /// Leaves out the chats of these agents. The text is sent as it is.
    #[must_use]
    pub fn exclude_agent_uids(self, agent_uids: &str) -> Self {
        Self { exclude_agent_uids: agent_uids.into(), ..self }
    }

    pub(crate) fn is_full(&self, page: &ChatsResponse) -> bool {
        usize::try_from(self.limit).is_ok_and(|limit| limit > 0 && page.chats.len() >= limit)
    }

    pub(super) fn query(&self) -> Vec<(&'static str, String)> {
        let mut query = vec![("page", self.page.to_string()), ("limit", self.limit.to_string())];
        if !self.exclude_agent_uids.is_empty() {
            query.push(("exclude_agent_uids", self.exclude_agent_uids.clone()));
        }
        query
    }
}
