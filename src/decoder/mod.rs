//! Feed, next, finish. It does no I/O and starts no thread.

mod auto;
mod http_head;
mod model;
mod reading;

use std::fmt;

#[cfg(feature = "client")]
pub(crate) use http_head::{REQUEST_ID_HEADERS, retry_after};
pub use model::Model;

use crate::dialect::{Dialect, Ending, Output};
use crate::error::{Error, ErrorKind, excerpt};
use crate::event::{AgentEvent, ConversationStreamEvent, Decoded, Delta};
use crate::frame::{Found, Framer};
use auto::{Detector, Release};
use http_head::HttpHead;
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
    /// Only if the program has told of it.
    http: Option<Box<HttpSide>>,
    was_fed: bool,
    is_read_to_end: bool,
}

#[derive(Default)]
struct HttpSide {
    head: HttpHead,
    /// The body of a failure, as far as the frame limit allows.
    error_body: Vec<u8>,
}

impl<E: Model> Decoder<E> {
    /// A decoder for one stream of `dialect`.
    pub fn new(dialect: Dialect) -> Self {
        Self {
            framer: Framer::new(DEFAULT_LIMIT, dialect.row().framings),
            reading: FrameReader::new(dialect, DEFAULT_LIMIT),
            detector: if dialect == Dialect::Auto { Some(Box::default()) } else { None },
            http: None,
            was_fed: false,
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

    /// Reads a `<think>…</think>` at the start of a turn's text as reasoning, as local models send it.
    /// It is refused once the decoder has been fed.
    pub fn set_think_tags(&mut self, on: bool) -> Result<(), Error> {
        self.refuse_if_fed("think tags")?;
        self.reading.think_tags = on;
        self.reading.switch_to(self.reading.dialect, false);
        Ok(())
    }

    /// Tells the reply's HTTP status, before its body is fed. From 300 on, the body is read as one
    /// `error` event, whatever it holds. A further status forgets the headers so far, as after a redirect.
    pub fn set_http_status(&mut self, status: u16) -> Result<(), Error> {
        self.refuse_if_fed("the HTTP status")?;
        if !(100..600).contains(&status) {
            return Err(Error::invalid_argument(format!("{status} is no HTTP status")));
        }
        let head = &mut self.http.get_or_insert_default().head;
        if head.status != 0 && head.status != status {
            *head = HttpHead::default();
        }
        head.status = status;
        Ok(())
    }

    /// Tells one of the reply's headers. An `error` event takes its request id and its wait from them.
    pub fn add_http_header(&mut self, name: &str, value: &str) {
        self.http.get_or_insert_default().head.add_header(name, value);
    }

    /// Gives an error that the stream itself did not report what the reply's head tells.
    pub(crate) fn add_head_to(&self, error: &mut crate::event::AgentErrorPayload) {
        if let Some(http) = &self.http {
            http.head.add_to(error);
        }
    }

    fn refuse_if_fed(&self, setting: &str) -> Result<(), Error> {
        if self.was_fed {
            return Err(Error::invalid_argument(format!("{setting} must be set before the decoder is fed")));
        }
        Ok(())
    }

    /// Stores `bytes` until [`next_event`](Self::next_event) reads them. It fails only after
    /// [`finish`](Self::finish).
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if self.framer.is_finished() {
            return Err(Error::invalid_argument("the decoder was fed after its input was finished"));
        }
        self.was_fed |= !bytes.is_empty();
        match &mut self.http {
            Some(http) if http.head.is_failure() => {
                let room = self.framer.limit().saturating_sub(http.error_body.len());
                http.error_body.extend_from_slice(&bytes[..bytes.len().min(room)]);
            }
            _ => self.framer.feed(bytes),
        }
        Ok(())
    }

    /// Says that no more input will come.
    pub fn finish(&mut self) {
        self.framer.finish();
    }

    /// Gives the next event or bad frame, or says why there is none.
    #[inline]
    pub fn next_event(&mut self) -> Next<E> {
        match self.next_delta() {
            Some(delta) => Next::Event(self.event_of(delta)),
            None => self.next_queued(),
        }
    }

    /// Reads until something is ready, and gives it if it is a delta.
    #[inline(always)]
    pub(crate) fn next_delta(&mut self) -> Option<Delta> {
        while self.reading.out.first_delta.is_none() && self.reading.out.queue.is_empty() && self.read_on() {}
        self.reading.out.first_delta.take()
    }

    #[inline(always)]
    pub(crate) fn event_of(&mut self, delta: Delta) -> Decoded<E> {
        let (raw_json, run_id) = self.reading.source();
        Decoded { event: E::of_delta(delta), raw_json, run_id, ends_run: false }
    }

    /// What is ready where `next_delta` has found no delta.
    #[inline(always)]
    pub(crate) fn next_queued(&mut self) -> Next<E> {
        match self.reading.out.queue.pop_front() {
            Some(Output::Event { mut event, ends_run }) => {
                if let Some(http) = &self.http
                    && let Some(error) = event.as_error()
                {
                    http.head.add_to(error);
                }
                let (raw_json, run_id) = self.reading.source();
                Next::Event(Decoded { event, raw_json, run_id, ends_run })
            }
            Some(Output::Fault(error)) => Next::BadFrame(error),
            None if !self.is_read_to_end => Next::NeedInput,
            None if self.reading.out.run_ended && !self.framer.has_lost_its_place() => Next::End,
            None => Next::Truncated,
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
        other.http = self.http.take();
        other.was_fed = self.was_fed;
        if self.reading.think_tags {
            other.reading.think_tags = true;
            other.reading.switch_to(self.dialect(), false);
        }
        other.set_gather_limit(self.reading.out.gather_limit);
        other
    }

    /// Reads one more frame, or the end of input. False if there is nothing to read.
    #[inline(always)]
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
                    self.read_error_body();
                }
            }
            None => {
                self.reading.out.trim_idle();
                return false;
            }
        }
        true
    }

    /// The body of a failure gives one error, in whichever dialect and framing it came.
    #[cold]
    fn read_error_body(&mut self) {
        let Some(http) = self.http.as_mut().filter(|http| http.head.is_failure()) else { return };
        let body = std::mem::take(&mut http.error_body);
        let mut reader = Decoder::<AgentEvent>::new(Dialect::Auto);
        reader.framer.feed(&body);
        reader.finish();
        let found = reader.events().flatten().find_map(|decoded| match decoded.event {
            AgentEvent::Error(error) => Some((error, decoded.raw_json)),
            _ => None,
        });
        let (mut error, raw_json) = found.unwrap_or_else(|| (http.head.plain_error(&body), Default::default()));
        http.head.add_to(&mut error);
        self.reading.out.raw_json = raw_json;
        E::fail(error, &mut self.reading.out);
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
            if let Some(error) = detector.early_error.take() {
                self.reading.read_again(&error.frame(), error.framing, self.framer.limit());
            }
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
