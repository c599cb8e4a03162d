//! Feed, next, finish. It does no I/O and starts no thread.

mod auto;
mod model;
mod reading;

use std::fmt;

pub use model::Model;

use crate::dialect::{Dialect, Ending, Output};
use crate::error::{Error, ErrorKind, excerpt};
use crate::event::{ConversationStreamEvent, Decoded};
use crate::frame::{Found, Framer, Framing};
use auto::{Detector, Release};
use reading::{FrameReader, oversized};

/// The frame limit and the gather limit of a new decoder, in bytes.
pub const DEFAULT_LIMIT: usize = 16 * 1024 * 1024;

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
    framer: Framer,
    reading: FrameReader<E>,
    /// Only while the dialect is being found, and the frames that this held back are read.
    detector: Option<Box<Detector>>,
    is_read_to_end: bool,
}

impl<E: Model> Decoder<E> {
    /// A decoder for one stream of `dialect`.
    pub fn new(dialect: Dialect) -> Self {
        Self {
            framer: Framer::new(DEFAULT_LIMIT, dialect.row().framings == [Framing::Binary]),
            reading: FrameReader::new(dialect, DEFAULT_LIMIT),
            detector: if dialect == Dialect::Auto { Some(Box::default()) } else { None },
            is_read_to_end: false,
        }
    }

    /// The stream's dialect. A decoder that was made with [`Dialect::Auto`] gives that until it knows.
    pub fn dialect(&self) -> Dialect {
        self.reading.dialect
    }

    /// Sets how many bytes of data one frame may have.
    pub fn set_frame_limit(&mut self, bytes: usize) {
        self.framer.set_limit(bytes);
    }

    /// Sets how many bytes may be gathered across frames: of a turn's calls, reasoning and message,
    /// and of answer text and open calls in a run that is read through a bridge.
    pub fn set_gather_limit(&mut self, bytes: usize) {
        self.reading.out.gather_limit = bytes;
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
            match self.reading.out.queue.pop_front() {
                Some(Output::Event { event, ends_run }) => {
                    return Next::Event(self.reading.with_source(event, ends_run));
                }
                Some(Output::Fault(error)) => return Next::BadFrame(error),
                None if self.read_on() => {}
                None if !self.is_read_to_end => return Next::NeedInput,
                None if self.reading.out.run_ended && !self.framer.has_lost_its_place() => return Next::End,
                None => return Next::Truncated,
            }
        }
    }

    /// The events and bad frames of the input so far. Afterwards, [`next_event`](Self::next_event)
    /// says whether more input is needed, or how the stream ended.
    pub fn events(&mut self) -> impl Iterator<Item = Result<Decoded<E>, Error>> {
        std::iter::from_fn(|| match self.next_event() {
            Next::Event(decoded) => Some(Ok(decoded)),
            Next::BadFrame(error) => Some(Err(error)),
            Next::NeedInput | Next::End | Next::Truncated => None,
        })
    }

    /// How many frames took the fast path. It is for the library's own tests.
    #[doc(hidden)]
    pub fn fast_frames(&self) -> u64 {
        self.reading.fast_frames
    }

    /// The same input and limits in another model. Only for a decoder that was never read.
    #[cfg(feature = "c-api")]
    pub(crate) fn switch_model<F: Model>(&mut self) -> Decoder<F> {
        let mut other = Decoder::new(self.dialect());
        std::mem::swap(&mut other.framer, &mut self.framer);
        other.set_gather_limit(self.reading.out.gather_limit);
        other
    }

    /// Reads one more frame, or the end of input. False if there is nothing to read.
    #[inline]
    fn read_on(&mut self) -> bool {
        let was_quick = self.detector.is_none() && self.reading.read_unframed(&mut self.framer);
        if !was_quick && !self.read_by_framing() {
            return false;
        }
        if self.reading.out.has_new_faults {
            self.reading.locate_faults(self.framer.frame().data, self.framer.position());
        }
        true
    }

    #[inline(never)]
    fn read_by_framing(&mut self) -> bool {
        if self.read_held_frame() {
            return true;
        }
        self.reading.leave_frame();
        match self.framer.advance() {
            Some(Found::Frame) if self.detector.is_none() => {
                self.reading.read_framed(&self.framer);
            }
            Some(Found::Frame) => self.detect(),
            Some(Found::ArrayEnd) => self.reading.finish(Ending::BetweenFrames),
            Some(Found::Oversized) => self.refuse(oversized(self.framer.limit())),
            Some(Found::Damaged(cause)) => self.refuse(Error::new(ErrorKind::WrongFormat, cause)),
            Some(Found::NoFrames) => {
                let start = excerpt(self.framer.frame().data);
                let message = format!(
                    "the input is no stream of Server-Sent Events or JSON in UTF-8, nor of Bedrock frames; it starts with: {start}"
                );
                self.refuse(Error::new(ErrorKind::NotJson, message));
            }
            None if self.framer.is_finished() && !self.is_read_to_end => {
                if !self.detector.as_mut().is_some_and(|detector| detector.give_up()) {
                    self.is_read_to_end = true;
                    self.reading.finish(self.framer.ending());
                }
            }
            None => {
                self.reading.out.trim_idle();
                return false;
            }
        }
        true
    }

    fn refuse(&mut self, error: Error) {
        self.reading.refuse(error);
        if let Some(detector) = &mut self.detector {
            detector.lost_frame = true;
        }
    }

    fn detect(&mut self) {
        if let Some(detector) = &mut self.detector
            && let Some(dialect) = detector.examine(&self.framer)
        {
            self.reading.switch_to(dialect, detector.lost_frame);
        }
    }

    fn read_held_frame(&mut self) -> bool {
        let Some(detector) = &mut self.detector else { return false };
        let held = match detector.release() {
            Some(Release::Read(held)) => {
                self.reading.read(&held.frame(), held.framing, self.framer.limit());
                held
            }
            Some(Release::Refuse(held, error)) => {
                self.reading.refuse(error);
                held
            }
            None => {
                if self.reading.dialect != Dialect::Auto {
                    self.detector = None;
                }
                return false;
            }
        };
        if self.reading.out.has_new_faults {
            detector.lost_frame = true;
            self.reading.locate_faults(held.frame().data, held.position);
        }
        true
    }
}

impl<E> fmt::Debug for Decoder<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder")
            .field("dialect", &self.reading.dialect)
            .field("frames", &self.framer.position().0)
            .finish_non_exhaustive()
    }
}
