//! An event of either model, with where it came from.

use super::agent::{AgentErrorPayload, ToolCallDeltaPayload};
use super::conversation::MessagePayload;
use crate::error::Error;
use crate::field::{Json, Text};
use crate::json::lenient;

/// What the two models have in common. It is public in name only: no user can reach it.
pub trait EventModel: Clone + Send + 'static {
    /// A reader gives only the deltas of its own model.
    fn of_delta(delta: Delta) -> Self;

    fn opens_run(&self) -> bool;

    /// If this is text, the event that opens its run in place of one that was lost.
    fn missing_opening(&self) -> Option<Self>;

    /// Whether this ends a run, as far as the event alone can tell. A dialect may know better.
    fn ends_run(&self) -> bool;

    /// If this is a run's outcome, whether that is a whole answer.
    fn is_whole_answer(&self) -> Option<bool>;

    /// An event that a server sent, and that the library does not know.
    fn opaque(name: Text, data_json: Json) -> Self;

    fn as_error(&mut self) -> Option<&mut AgentErrorPayload> {
        None
    }

    /// Reads the JSON form. The caller adds `raw_json`.
    fn read(json: &str) -> Result<Decoded<Self>, Error>;

    fn write(decoded: &Decoded<Self>) -> Json;
}

/// The commonest events of both models, in a form that is quicker to pass on than theirs. Public in name only.
pub enum Delta {
    Text(Text),
    Thinking(Text),
    Arguments(ToolCallDeltaPayload),
    Message(MessagePayload),
}

/// An event, and what is known of the frame that caused it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decoded<E> {
    /// The event.
    pub event: E,
    /// The frame as it was sent; "" if no JSON caused the event, as at the end of input.
    pub raw_json: Text,
    /// The envelope's `workflow_run_id`; "" where there is none.
    pub run_id: Text,
    /// Whether the run reported its end with this event. Events may still follow, such as a title.
    pub ends_run: bool,
}

impl<E: EventModel> Decoded<E> {
    /// Reads one event from its JSON form, without a decoder.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        let raw_json = lenient::document(json);
        Ok(Self { raw_json: raw_json.clone(), ..E::read(&raw_json)? })
    }

    /// The event as one line of JSON, which [`from_json`](Self::from_json) reads back.
    pub fn to_json(&self) -> Json {
        E::write(self)
    }
}

impl<E: EventModel> From<E> for Decoded<E> {
    fn from(event: E) -> Self {
        Self { ends_run: event.ends_run(), event, raw_json: Text::default(), run_id: Text::default() }
    }
}
