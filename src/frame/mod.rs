//! Cuts bytes into frames. The first bytes say which of four framings they have.

mod ahead;
mod array;
mod binary;
mod buffer;
mod found;
mod input;
mod lines;
mod sse;

pub(crate) use ahead::Ahead;
pub(crate) use found::{Found, Frame};

use crate::error::EXCERPT_BYTES;
use array::Array;
use binary::Binary;
use buffer::FrameBuffer;
use input::{BYTE_ORDER_MARK, Input};
use lines::Lines;
use sse::EventStream;

/// How far after a `[` the framer looks for an array's first element.
const LONGEST_INDENT: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Framing {
    EventStream,
    Lines,
    Array,
    Binary,
}

/// How the input ended, as far as its framing shows. Public in name only.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    BetweenFrames,
    Cut,
}

enum State {
    Undecided,
    EventStream(EventStream),
    Lines(Lines),
    Array(Array),
    Binary(Binary),
}

pub(crate) struct Framer {
    input: Input,
    state: State,
    frame: FrameBuffer,
    /// Takes input that starts with a control byte for binary even if its prelude is damaged.
    expects_binary: bool,
    /// The input's first bytes, to quote if it turns out to be no stream at all.
    head: Vec<u8>,
    saw_text_without_frames: bool,
}

impl Framer {
    pub fn new(limit: usize, framings: &[Framing]) -> Self {
        let mut frame = FrameBuffer::default();
        frame.limit = limit;
        // A program may print a banner first, which would look like SSE, or with its `[` like an array.
        let is_printed = framings.first() == Some(&Framing::Lines);
        let state = if is_printed { State::Lines(Lines::default()) } else { State::Undecided };
        let (input, expects_binary, head) = (Input::default(), framings.contains(&Framing::Binary), Vec::new());
        Self { input, state, frame, expects_binary, head, saw_text_without_frames: false }
    }

    pub fn limit(&self) -> usize {
        self.frame.limit
    }

    pub fn set_limit(&mut self, bytes: usize) {
        self.frame.limit = bytes;
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.head.extend_from_slice(&bytes[..bytes.len().min(EXCERPT_BYTES - self.head.len())]);
        self.frame.in_place = None;
        self.input.push(bytes);
    }

    pub fn finish(&mut self) {
        self.input.finished = true;
    }

    pub fn is_finished(&self) -> bool {
        self.input.finished
    }

    /// What `advance` last found, until the next `feed`.
    #[inline]
    pub fn frame(&self) -> Frame<'_> {
        self.frame.frame(&self.input)
    }

    /// That frame's number, counted from 1, and its offset in the input.
    pub fn position(&self) -> (u64, u64) {
        (self.frame.count, self.frame.offset)
    }

    pub fn framing(&self) -> Framing {
        match self.state {
            State::Undecided | State::EventStream(_) => Framing::EventStream,
            State::Lines(_) => Framing::Lines,
            State::Array(_) => Framing::Array,
            State::Binary(_) => Framing::Binary,
        }
    }

    /// Whether the rest of the input could not be cut into frames.
    pub fn has_lost_its_place(&self) -> bool {
        matches!(&self.state, State::Binary(binary) if binary.is_lost)
    }

    pub fn ending(&self) -> Ending {
        let was_cut = match &self.state {
            State::Undecided | State::Lines(_) => false,
            State::EventStream(stream) => stream.was_cut,
            State::Array(_) => true,
            State::Binary(binary) => binary.was_cut(),
        };
        if was_cut { Ending::Cut } else { Ending::BetweenFrames }
    }

    /// The next frame, if it opens as the last one did.
    #[inline(always)]
    pub fn look_ahead(&self) -> Option<Ahead<'_>> {
        let is_between_frames = match &self.state {
            State::EventStream(stream) => stream.is_between_frames(&self.frame),
            State::Lines(lines) => *lines == Lines::BetweenFrames,
            _ => false,
        };
        if is_between_frames { self.frame.wrapping.open(self.input.rest(), self.frame.limit) } else { None }
    }

    /// Takes the frame that `look_ahead` gave, which ends after `len` bytes of data.
    #[inline]
    pub fn take_ahead(&mut self, len: usize) {
        let wrapping = &self.frame.wrapping;
        let offset = self.input.offset() + wrapping.line_start as u64;
        let start = self.input.take(wrapping.opening.len() + len + wrapping.closing.len()).start;
        let name = start + wrapping.name.start..start + wrapping.name.end;
        let data_start = start + wrapping.opening.len();
        self.frame.found_in_place(offset, name, data_start..data_start + len);
    }

    /// Finds the next frame, or returns `None` once the input so far is used up.
    pub fn advance(&mut self) -> Option<Found> {
        self.frame.in_place = None;
        let found = match &mut self.state {
            State::EventStream(stream) if !stream.is_in_http_head => stream.advance(&mut self.input, &mut self.frame),
            State::Lines(lines) => lines.advance(&mut self.input, &mut self.frame),
            _ => self.advance_otherwise(),
        };
        if found.is_some() { found } else { self.run_dry() }
    }

    fn advance_otherwise(&mut self) -> Option<Found> {
        loop {
            match &mut self.state {
                State::Undecided => self.state = self.decide()?,
                State::EventStream(stream) => {
                    let was_in_head = stream.is_in_http_head;
                    let found = stream.advance(&mut self.input, &mut self.frame);
                    if stream.is_in_http_head == was_in_head {
                        return found;
                    }
                    self.saw_text_without_frames = true;
                    self.state = State::Undecided;
                }
                State::Lines(lines) => return lines.advance(&mut self.input, &mut self.frame),
                State::Array(array) => {
                    let found = array.advance(&mut self.input, &mut self.frame);
                    if found == Some(Found::ArrayEnd) {
                        self.state = State::Undecided;
                    }
                    return found;
                }
                State::Binary(binary) => return binary.advance(&mut self.input, &mut self.frame),
            }
        }
    }

    /// `None` while the bytes so far do not tell.
    fn decide(&mut self) -> Option<State> {
        let input = &mut self.input;
        loop {
            input.consume(input.rest().len() - input.rest().trim_ascii_start().len());
            if !input.skip_byte_order_mark() {
                break;
            }
        }
        if input.could_become(BYTE_ORDER_MARK) || input.could_become(b"HTTP/") {
            return None;
        }
        let rest = input.rest();
        match *rest.first()? {
            b'{' => return Some(State::Lines(Lines::default())),
            // A line of a log may start with a bracket too.
            b'[' => match rest[1..].iter().take(LONGEST_INDENT).find(|byte| !byte.is_ascii_whitespace()) {
                None if rest.len() <= LONGEST_INDENT && !input.finished => return None,
                None | Some(b'{' | b']') => {
                    input.consume(1);
                    return Some(State::Array(Array::default()));
                }
                Some(_) => {}
            },
            // A frame's length starts with one of these, unless it is over 128 MiB.
            0..8 if rest.len() < binary::PRELUDE_LEN && !input.finished => return None,
            0..8 if self.expects_binary || binary::starts_with_prelude(rest) => {
                return Some(State::Binary(Binary::default()));
            }
            _ => {}
        }
        let mut stream = EventStream::default();
        stream.is_markup = rest.starts_with(b"<");
        stream.is_in_http_head = rest.starts_with(b"HTTP/");
        Some(State::EventStream(stream))
    }

    fn run_dry(&mut self) -> Option<Found> {
        self.input.compact();
        if self.input.finished
            && let Some(last) = self.find_last()
        {
            return Some(last);
        }
        self.frame.trim_idle();
        None
    }

    fn find_last(&mut self) -> Option<Found> {
        let mut saw_text = std::mem::take(&mut self.saw_text_without_frames);
        let State::EventStream(stream) = &mut self.state else {
            return self.frame.close().or_else(|| self.no_frames(saw_text));
        };
        saw_text |= std::mem::take(&mut stream.saw_other_text);
        saw_text &= !stream.saw_data;
        stream.was_cut |= !self.frame.is_closed() && self.frame.data_so_far().is_empty();
        stream.end_event(&mut self.frame).or_else(|| self.no_frames(saw_text))
    }

    fn no_frames(&mut self, saw_text: bool) -> Option<Found> {
        if !saw_text || self.frame.count > 0 {
            return None;
        }
        self.frame.show(&self.head);
        Some(Found::NoFrames)
    }
}

#[cfg(test)]
mod tests;
