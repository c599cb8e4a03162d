//! What a history holds, in the form that no provider owns.

use crate::dialect::Dialect;
use crate::event::{InputRequiredPayload, ToolCall};
use crate::field::{Json, Text};

#[derive(Clone, Debug, Default)]
pub(super) struct Conversation {
    /// Random, for a protocol that wants the client to name its thread, runs and messages.
    pub id: Text,
    /// The next number for an entry or a run. None is used twice, whatever is dropped.
    pub next_serial: u64,
    pub model: Text,
    pub instructions: Text,
    pub tools: Vec<Tool>,
    pub provider_tools: Vec<Native>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub(super) struct Tool {
    pub name: Text,
    pub description: Text,
    pub schema: Json,
}

/// JSON that only one dialect understands.
#[derive(Clone, Debug)]
pub(super) struct Native {
    pub dialect: Dialect,
    pub json: Json,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub serial: u64,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    User(Vec<UserPart>),
    Model(ModelMessage),
}

#[derive(Clone, Debug)]
pub(super) enum UserPart {
    Text(Text),
    Image { mime_type: Text, base64: Text },
}

/// One reply of the model. It holds the results of its calls, so nothing can part them.
#[derive(Clone, Debug, Default)]
pub(super) struct ModelMessage {
    pub text: Text,
    pub calls: Vec<KeptCall>,
    pub questions: Vec<KeptQuestion>,
    /// The turn as its provider wants it back.
    pub native: Option<Native>,
}

#[derive(Clone, Debug)]
pub(super) struct KeptCall {
    pub request: ToolCall,
    pub result: Option<CallResult>,
}

#[derive(Clone, Debug)]
pub(super) struct CallResult {
    pub content: Text,
    pub is_error: bool,
}

/// An `input_required`.
#[derive(Clone, Debug)]
pub(super) struct KeptQuestion {
    pub request: InputRequiredPayload,
    /// Empty JSON if the person declined to answer.
    pub answer: Option<Json>,
}

impl Entry {
    pub fn turn(&self) -> Option<&ModelMessage> {
        match &self.content {
            Content::Model(turn) => Some(turn),
            Content::User(_) => None,
        }
    }

    pub fn turn_mut(&mut self) -> Option<&mut ModelMessage> {
        match &mut self.content {
            Content::Model(turn) => Some(turn),
            Content::User(_) => None,
        }
    }
}

impl ModelMessage {
    pub fn native_in(&self, dialect: Dialect) -> Option<&Json> {
        self.native.as_ref().filter(|native| native.dialect == dialect).map(|native| &native.json)
    }

    pub fn waits(&self) -> bool {
        self.calls.iter().any(|call| call.result.is_none()) || self.questions.iter().any(|it| it.answer.is_none())
    }
}

impl Conversation {
    pub fn take_serial(&mut self) -> u64 {
        let serial = self.next_serial;
        self.next_serial = serial.wrapping_add(1);
        serial
    }

    pub fn push(&mut self, content: Content) {
        let serial = self.take_serial();
        self.entries.push(Entry { serial, content });
    }

    pub fn last_turn(&self) -> Option<&ModelMessage> {
        self.entries.iter().rev().find_map(Entry::turn)
    }

    pub fn last_turn_mut(&mut self) -> Option<&mut ModelMessage> {
        self.entries.iter_mut().rev().find_map(Entry::turn_mut)
    }

    /// What the user has added since then stays.
    pub fn remove_last_turn(&mut self) {
        if let Some(index) = self.entries.iter().rposition(|entry| entry.turn().is_some()) {
            self.entries.remove(index);
        }
    }

    /// Where each exchange starts: at the first entry, and at each later message of the user.
    pub fn exchange_starts(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.entries.len()).filter(|&index| index == 0 || self.entries[index].turn().is_none())
    }
}
