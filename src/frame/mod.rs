//! Cuts bytes into frames: Server-Sent Events or JSON Lines. It knows no JSON.

mod input;

use std::ops::Range;

use crate::error::EXCERPT_BYTES;
use input::{Input, trim_idle};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// What the framer found. Its bytes and place are read from the framer afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Found {
    Frame,
    /// The frame just passed the limit. Its start is kept; the rest will be dropped.
    Oversized,
    /// The input ended, and held text but no frame.
    NoFrames,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Unknown,
    EventStream,
    JsonLines,
}

/// Where in a line the framer stands.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    Start,
    Data,
    Ignored,
}

#[derive(Clone, Copy, PartialEq)]
enum FrameState {
    None,
    Open,
    Dropping,
}

/// Data is moved out of the input as it arrives and other lines are dropped, so time is linear
/// and no line can grow without bound.
pub(crate) struct Framer {
    input: Input,
    format: Format,
    line: Line,
    state: FrameState,
    data: Vec<u8>,
    /// Where the last frame lies in the input, if it came in one piece and so was not moved.
    in_place: Option<Range<usize>>,
    /// How many frames were found, which is also the last one's number.
    pub count: u64,
    /// Where the last frame's first data line starts.
    pub offset: u64,
    pub limit: usize,
    /// The input's first bytes, to quote if it turns out to be no stream at all.
    head: Vec<u8>,
    saw_data: bool,
    saw_other_text: bool,
}

impl Framer {
    pub fn new(limit: usize) -> Self {
        Self {
            input: Input::default(),
            format: Format::Unknown,
            line: Line::Start,
            state: FrameState::None,
            data: Vec::new(),
            in_place: None,
            count: 0,
            offset: 0,
            limit,
            head: Vec::new(),
            saw_data: false,
            saw_other_text: false,
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.head.extend(bytes.iter().take(EXCERPT_BYTES - self.head.len()));
        // Errors of the last frame may still be queued, and they quote it.
        if let Some(range) = self.in_place.take() {
            self.data = self.input.at(range).to_vec();
        }
        self.input.push(bytes);
    }

    pub fn finish(&mut self) {
        self.input.finished = true;
    }

    pub fn is_finished(&self) -> bool {
        self.input.finished
    }

    /// The bytes of what `advance` last found.
    #[inline]
    pub fn data(&self) -> &[u8] {
        self.in_place.clone().map_or(&self.data[..], |range| self.input.at(range)).trim_ascii()
    }

    /// Finds the next frame, or returns `None` once the input so far is used up.
    #[inline]
    pub fn advance(&mut self) -> Option<Found> {
        self.in_place = None;
        if let Some(found) = self.take_in_place() {
            return Some(found);
        }
        self.advance_by_lines()
    }

    fn advance_by_lines(&mut self) -> Option<Found> {
        while !self.input.rest().is_empty() {
            let found = match self.line {
                Line::Start if self.must_wait() => break,
                Line::Start => self.start_line(),
                Line::Data => self.read_data(),
                Line::Ignored => self.skip_line(),
            };
            if found.is_some() {
                return found;
            }
        }
        self.run_dry()
    }

    /// Whether a line's first bytes could still become a byte-order mark or `data: `.
    fn must_wait(&self) -> bool {
        let rest = self.input.rest();
        let could_become = |word: &[u8]| rest.len() < word.len() && word.starts_with(rest);
        !self.input.finished && (could_become(b"data: ") || could_become(BYTE_ORDER_MARK))
    }

    fn start_line(&mut self) -> Option<Found> {
        let rest = self.input.rest();
        match (self.format, rest) {
            // Not only at the start: files that were joined have a mark each.
            (_, [0xEF, 0xBB, 0xBF, ..]) => self.input.consume(BYTE_ORDER_MARK.len()),
            (_, [b'\n' | b'\r', ..]) => {
                self.input.consume_line_end();
                return self.close_frame();
            }
            (Format::Unknown, [b' ' | b'\t', ..]) => self.input.consume(1),
            (Format::Unknown, [b'{', ..]) => self.format = Format::JsonLines,
            (Format::Unknown, _) => self.format = Format::EventStream,
            (Format::JsonLines, _) => return self.open_data(0),
            (Format::EventStream, _) => match rest.strip_prefix(b"data") {
                Some([b':', b' ', ..]) => return self.open_data("data: ".len()),
                Some([b':', ..]) => return self.open_data("data:".len()),
                Some([] | [b'\n' | b'\r', ..]) => return self.open_data("data".len()),
                _ => {
                    self.saw_other_text |= !rest.starts_with(b":");
                    self.line = Line::Ignored;
                }
            },
        }
        None
    }

    fn open_data(&mut self, field_len: usize) -> Option<Found> {
        let line_start = self.input.offset();
        self.input.consume(field_len);
        self.line = Line::Data;
        self.saw_data = true;
        match self.state {
            FrameState::None => {
                (self.state, self.offset) = (FrameState::Open, line_start);
                self.data.clear();
                None
            }
            FrameState::Open if self.data.len() >= self.limit => self.overflow(),
            FrameState::Open => {
                self.data.push(b'\n');
                None
            }
            FrameState::Dropping => None,
        }
    }

    /// Nearly every frame has arrived whole, as one line of data with at most a name before it.
    /// Anything else is left untouched for `advance_by_lines`.
    #[inline]
    fn take_in_place(&mut self) -> Option<Found> {
        if (self.line, self.state) != (Line::Start, FrameState::None) {
            return None;
        }
        let rest = self.input.rest();
        let (name_len, field_len, ending) = match (self.format, rest) {
            (Format::JsonLines, [b'{', ..]) => (0, 0, 1),
            (Format::EventStream, _) => {
                let name_len = match rest {
                    [b'e', ..] => memchr::memchr2(b'\n', b'\r', rest)? + 1,
                    _ => 0,
                };
                match rest[name_len..] {
                    [b'd', b'a', b't', b'a', b':', b'{', ..] => (name_len, 5, 2),
                    [b'd', b'a', b't', b'a', b':', b' ', b'{', ..] => (name_len, 6, 2),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let data = &rest[name_len + field_len..];
        let len = memchr::memchr2(b'\n', b'\r', data).filter(|&len| len <= self.limit)?;
        if !matches!((ending, &data[len..]), (1, [b'\n', ..]) | (2, [b'\n', b'\n', ..])) {
            return None;
        }
        self.offset = self.input.offset() + name_len as u64;
        self.input.consume(name_len + field_len);
        self.in_place = Some(self.input.take(len));
        self.input.consume(ending);
        self.saw_data = true;
        self.count += 1;
        Some(Found::Frame)
    }

    fn read_data(&mut self) -> Option<Found> {
        let (part, whole) = self.input.rest_of_line();
        if self.state == FrameState::Open {
            let room = self.limit.saturating_sub(self.data.len());
            self.data.extend_from_slice(&part[..part.len().min(room)]);
            if part.len() > room {
                return self.overflow();
            }
        }
        self.leave_line(part.len(), whole);
        if whole && self.format == Format::JsonLines { self.close_frame() } else { None }
    }

    fn skip_line(&mut self) -> Option<Found> {
        let (part, whole) = self.input.rest_of_line();
        self.leave_line(part.len(), whole);
        None
    }

    fn leave_line(&mut self, len: usize, whole: bool) {
        self.input.consume(len);
        if whole {
            self.input.consume_line_end();
            self.line = Line::Start;
        }
    }

    fn overflow(&mut self) -> Option<Found> {
        self.state = FrameState::Dropping;
        self.count += 1;
        Some(Found::Oversized)
    }

    fn close_frame(&mut self) -> Option<Found> {
        let was_open = std::mem::replace(&mut self.state, FrameState::None) == FrameState::Open;
        (was_open && !self.data().is_empty()).then(|| {
            self.count += 1;
            Found::Frame
        })
    }

    fn run_dry(&mut self) -> Option<Found> {
        self.input.compact();
        if self.input.finished {
            if let Some(last) = self.close_frame() {
                return Some(last);
            }
            if std::mem::take(&mut self.saw_other_text) && !self.saw_data {
                self.data.clone_from(&self.head);
                return Some(Found::NoFrames);
            }
        }
        if self.state != FrameState::Open {
            self.data.clear();
        }
        trim_idle(&mut self.data);
        None
    }
}

#[cfg(test)]
mod tests;
