//! What a history holds, in the form that no provider owns. The saved form has these members under their names.

use std::ops::Range;
use std::sync::Arc;

use rpds::VectorSync;
use serde::{Deserialize, Serialize};

use super::call::{KeptCall, KeptQuestion};
use super::call_ids::CallIds;
use super::concessions::Concessions;
use super::file::MessageFile;
use super::native::{Native, dialect_by_name};
use super::options::{Options, Setting};
use super::part::{Part, ToolOutput};
use super::signed::Signed;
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
    pub entries: VectorSync<Entry>,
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
    /// The index of a question among those, which is sent all the same, since its tool loop went on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kept_question: Option<usize>,
    /// Set if a run has made the summary: the next serial number at that time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub summarised_at: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub concessions: Concessions,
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
    #[serde(default, skip_serializing_if = "is_default")]
    pub delivery: Delivery,
}

/// How a client wants its reply.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Delivery {
    pub is_streamed: bool,
    /// Chat Completions streams its counts only on request.
    pub has_usage: bool,
}

impl Default for Delivery {
    fn default() -> Self {
        Self { is_streamed: true, has_usage: true }
    }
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
    /// A run, which tells the model what was wrong with its turn. It is sent as the user's.
    Note = 3,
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
    /// What came back packed in those messages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signed: Vec<Signed>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "is_default")]
    pub data: Json,
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: EntryState,
    /// A request has no more than so many bytes of each of its results.
    #[serde(default, skip_serializing_if = "is_default")]
    pub result_limit: Option<usize>,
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

    /// Its own, and those of its results.
    pub fn files(&self) -> impl Iterator<Item = &MessageFile> {
        let own = self.parts.iter().filter(|_| !self.is_turn()).filter_map(Part::file);
        own.chain(self.calls.iter().filter_map(KeptCall::result).flat_map(ToolOutput::files))
    }

    /// Leaves a turn only what any provider takes.
    pub fn forget_provider(&mut self) {
        if self.is_turn() {
            self.native = None;
            self.imported.clear();
            self.signed.clear();
            self.parts.retain(|part| !matches!(part, Part::Reasoning(_)));
        }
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
        self.entries.push_back_mut(Entry { serial, ..entry });
    }

    pub fn last_mut(&mut self) -> Option<&mut Entry> {
        self.entries.get_mut(self.entries.len().checked_sub(1)?)
    }

    pub fn last_turn(&self) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.is_turn())
    }

    pub fn last_turn_mut(&mut self) -> Option<&mut Entry> {
        self.entries.get_mut(self.last_turn_index()?)
    }

    /// What the user has added since then stays.
    pub fn remove_last_turn(&mut self) {
        if let Some(index) = self.last_turn_index() {
            self.remove(index..index + 1);
        }
    }

    /// A summary goes with any entry that it stands for, and all that is left is then sent again.
    pub fn remove(&mut self, indexes: Range<usize>) {
        let later: Vec<_> = (indexes.end..self.entries.len()).map(|index| self.entries[index].clone()).collect();
        for call in indexes.clone().flat_map(|index| &self.entries[index].calls) {
            Arc::make_mut(&mut self.call_ids).drop_call(&call.id);
        }
        while self.entries.len() > indexes.start && self.entries.drop_last_mut() {}
        self.entries.extend(later);
        if indexes.is_empty() || indexes.start >= self.left_out {
            return;
        }
        let stays_left_out = indexes.start == 0 && self.summary.is_empty();
        self.leave_out(if stays_left_out { self.left_out.saturating_sub(indexes.end) } else { 0 }, Text::default());
    }

    pub fn leave_out(&mut self, len: usize, summary: Text) {
        (self.left_out, self.summary, self.kept_question, self.summarised_at) = (len, summary, None, None);
    }

    pub fn last_turn_index(&self) -> Option<usize> {
        self.entries.iter().rposition(Entry::is_turn)
    }

    pub fn question_index(&self) -> Option<usize> {
        self.entries.iter().rposition(Entry::is_users)
    }

    pub fn is_left_out(&self, index: usize) -> bool {
        index < self.left_out && self.kept_question != Some(index)
    }

    /// The entries of the next request, with their indexes. It takes no time for those that are left out.
    pub fn sent(&self) -> impl Iterator<Item = (usize, &Entry)> {
        let indexes = self.kept_question.into_iter().chain(self.left_out..self.entries.len());
        indexes.filter(|&index| self.is_sent(index)).map(|index| (index, &self.entries[index]))
    }

    pub fn change_each(&mut self, mut change: impl FnMut(&mut Entry)) {
        (0..self.entries.len()).for_each(|index| change(&mut self.entries[index]));
    }

    /// Keeps the first `len` entries.
    pub fn truncate(&mut self, len: usize) {
        self.remove(len.min(self.entries.len())..self.entries.len());
    }

    /// Where each exchange starts: at the first entry, and at each later message of the user.
    pub fn exchange_starts(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.entries.len()).filter(|&index| index == 0 || self.entries[index].is_users())
    }

    /// Whether the entry at `index` is in the next request.
    pub fn is_sent(&self, index: usize) -> bool {
        let is_overtaken = || self.entries.get(index + 1).is_some_and(|next| next.is_users());
        let is_taken_back = self.entries[index].state == EntryState::Withdrawn && is_overtaken();
        !self.is_left_out(index) && !is_taken_back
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
