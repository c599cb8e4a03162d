//! The Longbridge AI Agent stream.

use super::reader::{Read, Reader};
use super::shape::{Repeat, RepeatedMessage, Shape, Target};
use super::sink::Sink;
use crate::error::{Error, ErrorKind};
use crate::event::wire::{envelope, stored};
use crate::event::{ChatStartedPayload, ConversationStreamEvent, Delta, EventModel, MessagePayload};
use crate::field::Text;
use crate::frame::Frame;
use crate::json::items::ItemBudget;
use crate::json::value::Object;

/// The ids are kept and given with each outcome, so they must be small.
const LONGEST_ID: usize = 1024;

pub(super) fn claims(frame: &Object, frame_type: &str) -> bool {
    let name = frame.get("event");
    frame_type.is_empty() && name.is_string() && !name.is_blank()
}

#[derive(Default)]
pub(super) struct Longbridge {
    /// From the last `chat_started`, since the outcomes do not carry them.
    chat_uid: Text,
    message_id: Text,
}

impl Reader<ConversationStreamEvent> for Longbridge {
    fn read(&mut self, frame: &Frame<'_, str>, out: &mut Sink<ConversationStreamEvent>) -> Result<Read, Error> {
        let (mut event, run_id) = stored::read_envelope(frame.data)?;
        let needs_sent_data = (out.needs_sent_data)(&event);
        // What a message means depends on no other frame, so its shape always holds.
        let mut read = Read::Aside;
        match &mut event {
            ConversationStreamEvent::ChatStarted(start) => self.keep_ids(start)?,
            ConversationStreamEvent::WorkflowFinished(outcome)
            | ConversationStreamEvent::HumanInteractionRequired(outcome) => {
                outcome.chat_uid = self.chat_uid.or(&outcome.chat_uid).clone();
                outcome.message_id = self.message_id.or(&outcome.message_id).clone();
            }
            ConversationStreamEvent::Message(message) if !needs_sent_data && message.outputs_json.is_blank() => {
                read = learn(frame, message, &run_id).map_or(Read::Aside, Read::Delta);
            }
            _ => {}
        }
        if needs_sent_data {
            out.sent_data = envelope::data_of(frame.data);
        }
        out.run_id = run_id;
        out.emit_ending_if(event.ends_run(), event);
        Ok(read)
    }

    fn repeat(&mut self, repeat: Repeat<'_>, out: &mut Sink<ConversationStreamEvent>) {
        let Target::Message(last) = repeat.target else { return };
        out.run_id = last.run_id.clone();
        out.emit_delta(Delta::Message(MessagePayload { text: repeat.text, ..last.rest.clone() }));
    }
}

impl Longbridge {
    fn keep_ids(&mut self, start: &ChatStartedPayload) -> Result<(), Error> {
        if start.chat_uid.len().max(start.message_id.len()) > LONGEST_ID {
            *self = Self::default();
            let message = format!("event `chat_started`: an id is over the limit of {LONGEST_ID} bytes");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.chat_uid = start.chat_uid.clone();
        self.message_id = start.message_id.clone();
        Ok(())
    }
}

/// `frame` has been read, so it is a valid object.
fn learn(frame: &Frame<'_, str>, message: &MessagePayload, run_id: &Text) -> Option<Shape> {
    let budget = ItemBudget::for_document(frame.data);
    let envelope = Object::of_valid(frame.data, &budget).ok()?;
    let data = envelope.object("data").ok()?;
    let (text, time) = (data.get("text"), data.get("started_at"));
    envelope.mark_read(envelope::KEYS);
    data.mark_read(MessagePayload::KEYS);
    let target = Target::Message(Box::new(RepeatedMessage {
        run_id: run_id.clone(),
        rest: MessagePayload { text: Text::default(), ..message.clone() },
    }));
    Some(Shape::learn(frame, target, Some(text), &[&envelope, &data])?.with_time(time, frame.data))
}
