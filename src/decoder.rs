//! Feed, next, finish. It does no I/O and starts no thread.

use std::fmt;

use crate::bridge::{Bridged, ToAgent, ToConversation};
use crate::dialect::shape::Shape;
use crate::dialect::{Dialect, Output, Reader, Sink, anthropic, longbridge, openai, rskit, talos};
use crate::error::{Error, ErrorKind, excerpt};
use crate::event::{AgentEvent, ConversationStreamEvent, Decoded, Event};
use crate::field::Text;
use crate::frame::{Found, Framer};

/// The frame limit and the gather limit of a new decoder, in bytes.
pub const DEFAULT_LIMIT: usize = 16 * 1024 * 1024;

/// One of the two event models: [`ConversationStreamEvent`] or [`AgentEvent`].
pub trait Model: Event {
    #[doc(hidden)]
    fn reader(dialect: Dialect) -> Box<dyn Reader<Self>>;
}

impl Model for ConversationStreamEvent {
    fn reader(dialect: Dialect) -> Box<dyn Reader<Self>> {
        match dialect {
            Dialect::Longbridge => Box::<longbridge::Longbridge>::default(),
            _ => Box::new(Bridged::new(AgentEvent::reader(dialect), ToConversation::new())),
        }
    }
}

impl Model for AgentEvent {
    fn reader(dialect: Dialect) -> Box<dyn Reader<Self>> {
        match dialect {
            Dialect::Longbridge => Box::new(Bridged::new(ConversationStreamEvent::reader(dialect), ToAgent::default())),
            Dialect::Talos => Box::<talos::Talos>::default(),
            Dialect::Rskit => Box::<rskit::Rskit>::default(),
            Dialect::Anthropic => Box::<anthropic::Anthropic>::default(),
            Dialect::OpenaiChat => Box::<openai::Openai>::default(),
            _ => Box::<talos::Talos>::default(),
        }
    }
}

/// What a decoder has next. There will never be other cases.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum Next<E> {
    /// An event.
    Event(Decoded<E>),
    /// A frame was skipped. Decoding goes on.
    BadFrame(Error),
    /// All input so far is used up.
    NeedInput,
    /// The input is finished, and its last run reported its end.
    End,
    /// The input is finished, but its last run never reported its end.
    Truncated,
}

/// Turns the bytes of a stream, cut anywhere, into events of the model `E`.
pub struct Decoder<E = ConversationStreamEvent> {
    dialect: Dialect,
    framer: Framer,
    reader: Box<dyn Reader<E>>,
    out: Sink<E>,
    /// The shape of the last frame, if that was a plain delta.
    shape: Option<Shape>,
    reader_finished: bool,
}

impl<E: Model> Decoder<E> {
    /// A decoder for one stream of `dialect`.
    pub fn new(dialect: Dialect) -> Self {
        let (framer, out) = (Framer::new(DEFAULT_LIMIT), Sink::new(DEFAULT_LIMIT));
        Self { dialect, framer, reader: E::reader(dialect), out, shape: None, reader_finished: false }
    }

    /// Sets how many bytes of data one frame may have.
    pub fn set_frame_limit(&mut self, bytes: usize) {
        self.framer.limit = bytes;
    }

    /// Sets how many bytes may be gathered across frames: of tool calls and reasoning in a turn,
    /// and of answer text and open calls in a run that is read through a bridge.
    pub fn set_gather_limit(&mut self, bytes: usize) {
        self.out.gather_limit = bytes;
    }

    /// Stores `bytes` until [`next_event`](Self::next_event) reads them. It fails only after
    /// [`finish`](Self::finish).
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if self.framer.is_finished() {
            return Err(Error::invalid_argument("the decoder was fed after its input was finished"));
        }
        self.framer.feed(bytes);
        Ok(())
    }

    /// Says that no more input will come.
    pub fn finish(&mut self) {
        self.framer.finish();
    }

    /// Gives the next event or bad frame, or says why there is none.
    #[inline]
    pub fn next_event(&mut self) -> Next<E> {
        loop {
            match self.out.queue.pop_front() {
                Some(Output::Event { event, ends_run }) => return Next::Event(self.with_source(event, ends_run)),
                Some(Output::Fault(error)) => return Next::BadFrame(self.with_place(error)),
                None if self.read_on() => {}
                None if !self.reader_finished => return Next::NeedInput,
                None if self.out.run_ended => return Next::End,
                None => return Next::Truncated,
            }
        }
    }

    /// The same input and limits in another model. Only for a decoder that was never read.
    pub(crate) fn switch_model<F: Model>(&mut self) -> Decoder<F> {
        let mut other = Decoder::new(self.dialect);
        std::mem::swap(&mut other.framer, &mut self.framer);
        other.set_gather_limit(self.out.gather_limit);
        other
    }

    /// Reads one more frame, or the end of input. False if there is nothing to read.
    #[inline]
    fn read_on(&mut self) -> bool {
        let found = self.framer.advance();
        if found != Some(Found::Frame) {
            (self.out.raw_json, self.out.run_id) = Default::default();
        }
        match found {
            Some(Found::Frame) => self.read_frame(),
            Some(Found::Oversized) => {
                self.refuse(Error::new(
                    ErrorKind::Limit,
                    format!("it is over the size limit of {} bytes", self.framer.limit),
                ));
            }
            Some(Found::NoFrames) => {
                let start = excerpt(self.framer.data());
                let message =
                    format!("the input is not Server-Sent Events or JSON Lines in UTF-8; it starts with: {start}");
                self.refuse(Error::new(ErrorKind::NotJson, message));
            }
            None if self.framer.is_finished() && !self.reader_finished => {
                self.reader_finished = true;
                self.reader.finish(&mut self.out);
            }
            None => {
                self.out.trim_idle();
                return false;
            }
        }
        true
    }

    #[inline]
    fn read_frame(&mut self) {
        let Some(repeat) = self.shape.as_mut().and_then(|shape| shape.read(self.framer.data())) else {
            return self.parse_frame();
        };
        if let Some(time) = repeat.time {
            self.reader.set_time(time);
        }
        self.out.raw_json = repeat.raw_json;
        self.reader.repeat(repeat.text, &mut self.out);
    }

    #[inline(never)]
    fn parse_frame(&mut self) {
        let bytes = self.framer.data();
        #[cfg(lbstream_forced_panic)]
        assert!(bytes != b"panic", "the test build panics on this frame");
        if bytes == b"[DONE]" {
            (self.shape, self.out.raw_json, self.out.run_id) = Default::default();
            return self.reader.read_done_marker(&mut self.out);
        }
        let frame =
            Text::from(&*simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into));
        self.out.raw_json = frame.clone();
        match self.reader.read(&frame, &mut self.out) {
            Ok(repeatable) => self.shape = repeatable.and_then(|delta| Shape::learn(&frame, &delta)),
            Err(error) => self.refuse(error),
        }
    }

    fn refuse(&mut self, error: Error) {
        self.shape = None;
        self.reader.lose_frame();
        self.out.lose_frame();
        self.out.fault(error);
    }

    #[inline]
    fn with_source(&mut self, event: E, ends_run: bool) -> Decoded<E> {
        // Nearly every frame gives one event, which can take these and count no references.
        let (raw_json, run_id) = match self.out.queue.is_empty() {
            true => (std::mem::take(&mut self.out.raw_json), std::mem::take(&mut self.out.run_id)),
            false => (self.out.raw_json.clone(), self.out.run_id.clone()),
        };
        Decoded { event, raw_json, run_id, ends_run }
    }

    #[cold]
    fn with_place(&self, mut error: Error) -> Error {
        let (number, offset) = (self.framer.count, self.framer.offset);
        (error.0.frame_number, error.0.byte_offset) = (number, offset);
        error.0.excerpt = excerpt(self.framer.data());
        if number == 0 { error } else { error.within(format_args!("frame {number} at byte {offset}")) }
    }
}

impl<E> fmt::Debug for Decoder<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder")
            .field("dialect", &self.dialect)
            .field("frames", &self.framer.count)
            .finish_non_exhaustive()
    }
}
