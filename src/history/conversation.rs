//! What a history holds, in the form that no provider owns. The saved form has these members under their names.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::call::{KeptCall, KeptQuestion};
use super::call_ids::CallIds;
use super::native::{Native, dialect_by_name};
use super::options::{Options, Setting};
use super::part::Part;
use super::tools::Tools;
use crate::dialect::Dialect;
use crate::event::{StopReason, ToolCall, Usage};
use crate::field::{Json, Text};
use crate::json::is_default;

/// What is large is shared, so a copy costs little.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Conversation {
    /// Random, for a protocol that wants the client to name its thread, runs and messages.
    pub id: Text,
    /// The next number for an entry or a run. None is used twice, whatever is dropped.
    pub next_serial: u64,
    pub model: Text,
    pub instructions: Text,
    pub tools: Arc<Tools>,
    pub provider_tools: Vec<Native>,
    pub entries: Vec<Arc<Entry>>,
    /// The provider that the next turn will come from, if that is known.
    #[serde(skip)]
    pub provider: Text,
    /// What its thinking will be bound to, if the request had more than this conversation has.
    #[serde(skip)]
    pub next_thinking: Option<ThinkingBasis>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Options,
    /// So many of the first entries stay readable, but are not sent. The summary stands for them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_out: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: Text,
    /// Of all turns, also those that failed or were dropped.
    #[serde(default, skip_serializing_if = "is_default")]
    pub usage: Usage,
    #[serde(default, skip_serializing_if = "is_default")]
    pub data: Json,
    #[serde(default)]
    pub call_ids: Arc<CallIds>,
    #[serde(default)]
    pub thinking: ThinkingBasis,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceRequest>,
}

/// The request that a history was read from, apart from its chat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SourceRequest {
    #[serde(with = "dialect_by_name")]
    pub dialect: Dialect,
    pub members: Json,
    /// The messages in front of the chat that hold the instructions.
    pub system_messages: Vec<Json>,
    /// Each other setting goes back to this dialect as it was spelt.
    pub changed: Vec<Setting>,
}

/// Who wrote a message. More roles may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HistoryRole {
    /// The user.
    #[default]
    User = 0,
    /// The model. Its message also has the results of its calls.
    Model = 1,
    /// It has instructions that stood in mid-chat, in a request that was read.
    System = 2,
}

/// What Claude's signed thinking in a chat is bound to.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ThinkingBasis {
    /// Of what stood in front of the chat when Claude last answered.
    pub checksum: u32,
    /// Turns with a lower serial number were made before a change.
    pub first_serial: u64,
}

/// One message. A turn of the model holds the results of its calls, so nothing can part them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Entry {
    pub serial: u64,
    pub role: HistoryRole,
    #[serde(default)]
    pub parts: Vec<Part>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<KeptCall>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<KeptQuestion>,
    /// The turn as its provider wants it back. The JSON is empty if it was too large to keep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub native: Option<Native>,
    /// The messages that it was read from, in the dialect of the conversation's source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imported: Vec<Json>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "is_default")]
    pub data: Json,
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: EntryState,
    /// Where format version 1 had a turn's text.
    #[serde(default, rename = "text", skip_serializing)]
    pub text_of_version_1: Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum EntryState {
    /// A message of the user takes further parts.
    #[default]
    Usual,
    /// A message of the model that the program is writing, which takes further parts.
    Example,
    /// A message of the user that takes no further parts, since it was asked.
    Asked,
    /// The user stopped its reply before any of it was shown. It is not sent with a newer question.
    Withdrawn,
}

/// Who made a turn, and how it ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Origin {
    pub provider: Text,
    pub model: Text,
    pub usage: Usage,
    pub stop_reason: StopReason,
    pub raw_stop_reason: Text,
    #[serde(skip_serializing_if = "is_default")]
    pub container: Text,
}

impl Entry {
    pub fn of(role: HistoryRole) -> Self {
        Self { role, ..Self::default() }
    }

    pub fn is_turn(&self) -> bool {
        self.role == HistoryRole::Model
    }

    pub fn is_users(&self) -> bool {
        self.role == HistoryRole::User
    }

    pub fn came_in(&self, dialect: Dialect) -> bool {
        self.native.as_ref().is_some_and(|native| native.dialect == dialect)
    }

    pub fn waits(&self) -> bool {
        self.calls.iter().any(|call| call.result().is_none()) || self.questions.iter().any(|it| it.answer.is_none())
    }

    /// Adds to the text that the message ends in, if it does.
    pub fn append_text(&mut self, more: &Text) {
        match self.open_parts().find(|part| matches!(part, Part::Text(_))) {
            Some(Part::Text(text)) => text.append(more),
            _ => self.parts.push(Part::Text(more.clone())),
        }
    }

    pub fn append_reasoning(&mut self, more: &Text) {
        match self.open_parts().find(|part| matches!(part, Part::Reasoning(_))) {
            Some(Part::Reasoning(text)) => text.append(more),
            _ => self.parts.push(Part::Reasoning(more.clone())),
        }
    }

    /// Text and reasoning that take turns without end would make more parts than a saved history may have.
    fn open_parts(&mut self) -> std::iter::Take<std::iter::Rev<std::slice::IterMut<'_, Part>>> {
        const MANY_PARTS: usize = 4096;
        let count = if self.parts.len() < MANY_PARTS { 1 } else { 2 };
        self.parts.iter_mut().rev().take(count)
    }

    pub fn add_call(&mut self, request: ToolCall, ids: &mut Arc<CallIds>) {
        let id = Arc::make_mut(ids).assign(&request.id, self.calls.len());
        self.calls.push(KeptCall::new(id, request));
        self.parts.push(Part::Call);
    }
}

impl Conversation {
    pub fn take_serial(&mut self) -> u64 {
        let serial = self.next_serial;
        self.next_serial = serial.wrapping_add(1);
        serial
    }

    pub fn push(&mut self, entry: Entry) {
        let serial = self.take_serial();
        self.entries.push(Arc::new(Entry { serial, ..entry }));
    }

    pub fn last_mut(&mut self) -> Option<&mut Entry> {
        self.entries.last_mut().map(Arc::make_mut)
    }

    pub fn last_turn(&self) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.is_turn()).map(Arc::as_ref)
    }

    pub fn last_turn_mut(&mut self) -> Option<&mut Entry> {
        self.entries.iter_mut().rfind(|entry| entry.is_turn()).map(Arc::make_mut)
    }

    /// What the user has added since then stays.
    pub fn remove_last_turn(&mut self) {
        if let Some(index) = self.entries.iter().rposition(|entry| entry.is_turn()) {
            self.remove(index..index + 1);
            self.left_out -= usize::from(index < self.left_out);
        }
    }

    pub fn remove(&mut self, indexes: Range<usize>) {
        for entry in self.entries.drain(indexes) {
            entry.calls.iter().for_each(|call| Arc::make_mut(&mut self.call_ids).drop_call(&call.id));
        }
    }

    /// Keeps the first `len` entries. If that cuts into those left out, the summary no longer stands for them.
    pub fn truncate(&mut self, len: usize) {
        self.remove(len.min(self.entries.len())..self.entries.len());
        if len < self.left_out {
            self.left_out = 0;
            self.summary = Text::default();
        }
    }

    /// Where each exchange starts: at the first entry, and at each later message of the user.
    pub fn exchange_starts(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.entries.len()).filter(|&index| index == 0 || self.entries[index].is_users())
    }

    /// Whether the entry at `index` is in the next request.
    pub fn is_sent(&self, index: usize) -> bool {
        let is_overtaken = || self.entries.get(index + 1).is_some_and(|next| next.is_users());
        index >= self.left_out && !(self.entries[index].state == EntryState::Withdrawn && is_overtaken())
    }

    /// Notes that a setting is no longer as the request had it that the history was read from.
    pub fn note_change(&mut self, setting: Setting) {
        if let Some(source) = &mut self.source
            && !source.changed.contains(&setting)
        {
            source.changed.push(setting);
        }
    }
}
