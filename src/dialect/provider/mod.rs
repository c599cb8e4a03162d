//! The rules that hold for every model provider, each written once. A dialect implements
//! `Protocol`, and only says what its frames mean to a `Turn`.

mod answer;
mod call;
mod cause;
mod cost;
mod error;
mod part;
mod stop;
mod turn;

pub(super) use super::sink::Out;
pub(super) use call::{Flaw, Runner, StreamedCall, are_no_arguments};
pub(crate) use cause::{cause_of, cause_of_status, is_about_models_call};
pub(super) use cost::cost_in;
pub(crate) use error::has_error_member;
pub(super) use error::{Failure, error_in, is_error_body};
pub(super) use part::{Body, Part};
pub(super) use stop::Stop;
pub(crate) use stop::is_good_ending;
pub(super) use turn::{Stage, Turn};

use super::reader::{Read, Reader, expected};
use super::shape::{Repeat, Target};
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, EventModel};
use crate::field::{Json, Text};
use crate::frame::{Ending, Frame};
use crate::json::items::ItemBudget;
use crate::json::nesting::is_same_json;
use crate::json::value::Object;

/// One provider's frames. It is made anew for each turn.
pub(super) trait Protocol: Send {
    /// A frame that is not the protocol's gets an error from `expected`, or `Read::Unknown`.
    /// If it is an error body, that is then seen to.
    fn read(&mut self, frame: &Frame<'_, str>, object: &Object, turn: &mut Turn, out: &mut Out) -> Result<Read, Error>;

    /// Whether a server never sends this frame twice in a row, as it may a delta. A repeat is then skipped.
    fn comes_once(&self, frame: &Frame<'_, str>, object: &Object, stage: Stage) -> bool;

    /// Takes the counts of a frame that went the fast path as a `CountedDelta`.
    fn read_counts(&self, _frame: &Object, _turn: &mut Turn) {}

    fn lose_frame(&mut self, _turn: &mut Turn) {}

    fn read_done_marker(&mut self, _turn: &mut Turn, _out: &mut Out) {}

    /// The input ended in an open turn. Unless this ends the turn, it was cut off.
    fn finish(&mut self, _ending: Ending, _turn: &mut Turn, _out: &mut Out) {}
}

pub(super) struct ProviderReader {
    protocol: Box<dyn Protocol>,
    new_protocol: fn() -> Box<dyn Protocol>,
    turn: Turn,
    /// The frame just before this one, unless that took the fast path.
    last_frame: Text,
    last_name: Vec<u8>,
    /// The latest frame of the fast path that has counts, until they are read.
    uncounted_frame: Text,
}

impl ProviderReader {
    pub fn new(dialect: &'static str, new_protocol: fn() -> Box<dyn Protocol>) -> Self {
        Self {
            protocol: new_protocol(),
            new_protocol,
            turn: Turn::new(dialect),
            last_frame: Text::default(),
            last_name: Vec::new(),
            uncounted_frame: Text::default(),
        }
    }

    fn read_frame(&mut self, frame: &Frame<'_, str>, out: &mut Out) -> Result<Read, Error> {
        if frame.is_error {
            return self.fail(error::in_error_frame(frame), out);
        }
        let budget = ItemBudget::for_document(frame.data);
        let object = Object::parse(frame.data, &budget)?;
        let is_repeat = self.last_name == frame.name && is_same_json(&self.last_frame, frame.data);
        if is_repeat && self.protocol.comes_once(frame, &object, self.turn.stage) {
            return Ok(Read::Aside);
        }
        // Chat Completions may send its last text and an error in one chunk.
        let has_error_too = error::has_error_member(&object) && !object.has("type");
        let read = self.protocol.read(frame, &object, &mut self.turn, out);
        let is_strange = match &read {
            Ok(read) => matches!(read, Read::Unknown(_)),
            Err(error) => error.kind() == ErrorKind::WrongFormat,
        };
        // A whole reply of Responses has given its own error.
        let has_error_too = has_error_too && object.str("object") != "response";
        if has_error_too || (is_strange && is_error_body(&object)) {
            return self.fail(error::in_body(&object), out);
        }
        match read {
            // The fast path would not notice its repeat.
            Ok(Read::Delta(_)) if self.protocol.comes_once(frame, &object, self.turn.stage) => Ok(Read::Other),
            read => read,
        }
    }

    fn fail(&mut self, error: Failure, out: &mut Out) -> Result<Read, Error> {
        self.turn.fail(error, out);
        Ok(Read::Other)
    }

    fn read_last_counts(&mut self) {
        let frame = std::mem::take(&mut self.uncounted_frame);
        if let Ok(object) = Object::of_valid(&frame, &ItemBudget::for_document(&frame)) {
            self.protocol.read_counts(&object, &mut self.turn);
        }
    }

    /// Lets go of what the protocol gathered, once its turn is over.
    fn step<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        if !self.uncounted_frame.is_empty() {
            self.read_last_counts();
        }
        let result = step(self);
        if self.turn.take_was_closed() {
            self.protocol = (self.new_protocol)();
        }
        result
    }
}

impl Reader<AgentEvent> for ProviderReader {
    fn read(&mut self, frame: &Frame<'_, str>, out: &mut Out) -> Result<Read, Error> {
        let shape_of = |turn: &Turn| (turn.starts(), turn.parts().len());
        let before = shape_of(&self.turn);
        let read = self.step(|provider| provider.read_frame(frame, out));
        self.last_frame = out.raw_json.clone();
        frame.name.clone_into(&mut self.last_name);
        match read? {
            // The next delta may start with the other half.
            Read::Delta(_) if self.turn.holds_half_a_character() => Ok(Read::Other),
            Read::Delta(shape) => Ok(Read::Delta(shape.replacing_others_if(shape_of(&self.turn) != before))),
            read => Ok(read),
        }
    }

    fn repeat(&mut self, repeat: Repeat<'_>, out: &mut Out) {
        if !self.last_frame.is_empty() {
            self.last_frame = Text::default();
        }
        match repeat.target {
            Target::Delta(channel) => self.turn.append(*channel, repeat.text, out),
            Target::CountedDelta(channel) => {
                self.uncounted_frame = out.raw_json.clone();
                self.turn.append(*channel, repeat.text, out);
            }
            Target::Other(name) => out.emit(AgentEvent::opaque(name.clone(), Json::sharing(&out.raw_json))),
            Target::Message(_) => {}
        }
    }

    fn lose_frame(&mut self) {
        self.last_frame = Text::default();
        self.turn.lose_frame();
        self.protocol.lose_frame(&mut self.turn);
    }

    fn read_done_marker(&mut self, out: &mut Out) {
        self.last_frame = Text::default();
        self.step(|provider| provider.protocol.read_done_marker(&mut provider.turn, out));
    }

    fn finish(&mut self, ending: Ending, out: &mut Out) {
        self.step(|provider| {
            if provider.turn.is_open() {
                provider.protocol.finish(ending, &mut provider.turn, out);
            }
            if provider.turn.is_open() {
                provider.turn.cut_off(out);
            }
        });
        self.last_frame = Text::default();
    }
}

/// Knows no frames, and so reads only errors.
#[derive(Default)]
pub(super) struct Undecided;

impl Protocol for Undecided {
    fn comes_once(&self, _: &Frame<'_, str>, _: &Object, _: Stage) -> bool {
        false
    }

    fn read(&mut self, _: &Frame<'_, str>, object: &Object, _: &mut Turn, _: &mut Out) -> Result<Read, Error> {
        if object.has("type") {
            return Ok(Read::Unknown(object.text("type")));
        }
        Err(expected("a frame that tells the stream's dialect, but this one fits none"))
    }
}
