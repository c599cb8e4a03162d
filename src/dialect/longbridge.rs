//! The Longbridge AI Agent stream.

use super::shape::LARGEST_FRAME;
use super::{Reader, Repeatable, Sink};
use crate::error::Error;
use crate::event::{ConversationStreamEvent, Event, MessagePayload, Text, envelope};

#[derive(Default)]
pub(crate) struct Longbridge {
    /// From the last `chat_started`, since the outcomes do not carry them.
    chat_uid: Text,
    message_id: Text,
    last_message: MessagePayload,
    last_run_id: Text,
}

impl Reader<ConversationStreamEvent> for Longbridge {
    fn read(&mut self, frame: &str, out: &mut Sink<ConversationStreamEvent>) -> Result<Repeatable, Error> {
        let (mut event, run_id) = envelope::read(frame)?;
        let mut repeatable = None;
        match &mut event {
            ConversationStreamEvent::ChatStarted(start) => {
                (self.chat_uid, self.message_id) = (start.chat_uid.clone(), start.message_id.clone());
            }
            ConversationStreamEvent::WorkflowFinished(outcome)
            | ConversationStreamEvent::HumanInteractionRequired(outcome) => {
                outcome.chat_uid = self.chat_uid.or(&outcome.chat_uid).clone();
                outcome.message_id = self.message_id.or(&outcome.message_id).clone();
            }
            ConversationStreamEvent::Message(message) if frame.len() <= LARGEST_FRAME => {
                self.last_message = message.clone();
                self.last_run_id = run_id.clone();
                repeatable = Some(std::mem::take(&mut self.last_message.text));
            }
            _ => {}
        }
        out.run_id = run_id;
        out.emit_ending_if(event.ends_run(), event);
        Ok(repeatable)
    }

    fn repeat(&mut self, text: Text, out: &mut Sink<ConversationStreamEvent>) {
        out.run_id = self.last_run_id.clone();
        out.emit(ConversationStreamEvent::Message(MessagePayload { text, ..self.last_message.clone() }));
    }
}
