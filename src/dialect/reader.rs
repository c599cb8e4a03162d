//! What the decoder asks of a dialect.

use super::shape::{Repeat, Shape};
use super::sink::Sink;
use crate::error::{Error, ErrorKind};
use crate::event::EventModel;
use crate::field::{Json, Text};
use crate::frame::{Ending, Frame};

/// What a frame was, as the fast path needs to know it. Public in name only.
pub enum Read {
    /// It may have changed what later frames mean.
    Other,
    /// It changed nothing, as a ping does.
    Aside,
    /// It was nothing but a delta, and another of this shape can go to `repeat`.
    Delta(Shape),
    /// It has this name, which the dialect does not know. Unless another does, `pass_on` follows.
    Unknown(Text),
}

impl Read {
    /// A delta, if its shape could be learnt.
    pub(super) fn delta(shape: Option<Shape>) -> Self {
        shape.map_or(Self::Other, Self::Delta)
    }
}

/// Turns one stream's frames into events of the model `E`. Public in name only.
pub trait Reader<E: EventModel>: Send {
    /// An error means that the frame is bad; `lose_frame` follows.
    fn read(&mut self, frame: &Frame<'_, str>, out: &mut Sink<E>) -> Result<Read, Error>;

    /// Gives the frame that was just read as an `other`.
    fn pass_on(&mut self, name: Text, out: &mut Sink<E>) {
        out.emit(E::opaque(name, Json::sharing(&out.raw_json)));
    }

    /// Does just what `read` would, for a frame of a shape that it has returned.
    fn repeat(&mut self, repeat: Repeat<'_>, out: &mut Sink<E>);

    /// A frame was bad, so whatever was being gathered may have a hole.
    fn lose_frame(&mut self) {}

    /// The frame was `[DONE]`.
    fn read_done_marker(&mut self, _out: &mut Sink<E>) {}

    /// The input ended, or the array that held its frames did.
    fn finish(&mut self, _ending: Ending, _out: &mut Sink<E>) {}
}

/// The error for a frame that is not of the reader's dialect.
#[cold]
pub(super) fn expected(what: &str) -> Error {
    Error::new(ErrorKind::WrongFormat, format!("expected {what}"))
}
