//! Gives a dialect's reader in either event model.

use crate::bridge::{Bridged, ToAgent, ToConversation};
use crate::dialect::table::NewReader;
use crate::dialect::{Dialect, Reader};
use crate::event::{AgentEvent, ConversationStreamEvent, EventModel};

/// One of the two event models: [`ConversationStreamEvent`] or [`AgentEvent`].
pub trait Model: EventModel {
    #[doc(hidden)]
    fn reader(dialect: Dialect) -> Box<dyn Reader<Self>>;
}

impl Model for ConversationStreamEvent {
    fn reader(dialect: Dialect) -> Box<dyn Reader<Self>> {
        match dialect.row().reader {
            NewReader::Conversation(new) => new(),
            NewReader::Agent(new) => Box::new(Bridged::new(new(dialect.name()), ToConversation::new())),
        }
    }
}

impl Model for AgentEvent {
    fn reader(dialect: Dialect) -> Box<dyn Reader<Self>> {
        match dialect.row().reader {
            NewReader::Conversation(new) => Box::new(Bridged::new(new(), ToAgent::default())),
            NewReader::Agent(new) => new(dialect.name()),
        }
    }
}
