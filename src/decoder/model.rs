//! Gives a dialect's reader in either event model.

use crate::bridge::{Bridge, Bridged, ThinkTags, ToAgent, ToConversation};
use crate::dialect::table::NewReader;
use crate::dialect::{Dialect, Reader, Sink};
use crate::event::{AgentErrorPayload, AgentEvent, ConversationStreamEvent, EventModel};
use crate::field::Json;

/// One of the two event models: [`ConversationStreamEvent`] or [`AgentEvent`].
pub trait Model: EventModel {
    #[doc(hidden)]
    fn reader(dialect: Dialect, think_tags: bool) -> Box<dyn Reader<Self>>;

    /// Gives a run that consists of `error` alone.
    #[doc(hidden)]
    fn fail(error: AgentErrorPayload, out: &mut Sink<Self>);
}

impl Model for ConversationStreamEvent {
    fn reader(dialect: Dialect, think_tags: bool) -> Box<dyn Reader<Self>> {
        match dialect.row().reader {
            NewReader::Conversation(new) => new(),
            NewReader::Agent(_) => {
                Box::new(Bridged::new(AgentEvent::reader(dialect, think_tags), ToConversation::new()))
            }
        }
    }

    fn fail(error: AgentErrorPayload, out: &mut Sink<Self>) {
        ToConversation::new().translate(AgentEvent::Error(error), &Json::default(), true, out);
    }
}

impl Model for AgentEvent {
    fn reader(dialect: Dialect, think_tags: bool) -> Box<dyn Reader<Self>> {
        match dialect.row().reader {
            NewReader::Conversation(new) => Box::new(Bridged::new(new(), ToAgent::default())),
            NewReader::Agent(new) if think_tags => Box::new(Bridged::new(new(dialect.name()), ThinkTags::default())),
            NewReader::Agent(new) => new(dialect.name()),
        }
    }

    fn fail(error: AgentErrorPayload, out: &mut Sink<Self>) {
        out.end_run(Self::Error(error));
    }
}
