//! The Longbridge AI Agent stream.

use super::shape::LARGEST_FRAME;
use super::{PlainDelta, Reader, Repeatable, Sink};
use crate::error::Error;
use crate::event::{ConversationStreamEvent, Event, MessagePayload, envelope};
use crate::field::{CloneBatch, Text};

#[derive(Default)]
pub(crate) struct Longbridge {
    /// From the last `chat_started`, since the outcomes do not carry them.
    chat_uid: Text,
    message_id: Text,
    last: LastMessage,
}

/// All of the last message but its text. What every message has is kept in stock.
#[derive(Default)]
struct LastMessage {
    run_id: CloneBatch,
    message_type: CloneBatch,
    key: CloneBatch,
    rest: MessagePayload,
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
                self.last = LastMessage {
                    run_id: CloneBatch::new(&run_id),
                    message_type: CloneBatch::new(&message.message_type),
                    key: CloneBatch::new(&message.key),
                    rest: message.clone(),
                };
                repeatable = Some(PlainDelta { text: message.text.clone(), time: Some(message.started_at) });
            }
            _ => {}
        }
        out.run_id = run_id;
        out.emit_ending_if(event.ends_run(), event);
        Ok(repeatable)
    }

    fn set_time(&mut self, time: i64) {
        self.last.rest.started_at = time;
    }

    fn repeat(&mut self, text: Text, out: &mut Sink<ConversationStreamEvent>) {
        out.run_id = self.last.run_id.take();
        let last = &self.last.rest;
        out.emit(ConversationStreamEvent::Message(MessagePayload {
            text,
            message_type: self.last.message_type.take(),
            key: self.last.key.take(),
            started_at: last.started_at,
            stage: last.stage.clone(),
            stage_title: last.stage_title.clone(),
            stage_finished_title: last.stage_finished_title.clone(),
            outputs_json: last.outputs_json.clone(),
        }));
    }
}
