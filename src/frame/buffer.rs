//! The frame that a framing is putting together, or last found.

use std::ops::Range;

use super::ahead::Wrapping;
use super::found::{Found, Frame};
use super::input::{Input, trim_idle};
use crate::json::nesting::Nesting;

/// No event has a longer name, so the rest of one is dropped.
pub(super) const LONGEST_NAME: usize = 128;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Closed,
    Open,
    Dropping,
}

/// Data is moved here as it arrives and all else is dropped, so time is linear and nothing
/// can grow without bound.
#[derive(Default)]
pub(super) struct FrameBuffer {
    state: State,
    data: Vec<u8>,
    /// Where the data is without the white space around it. Trimming anew for each line would be quadratic.
    trimmed: Range<usize>,
    pub name: Vec<u8>,
    pub is_error: bool,
    /// Where the name and data lie in the input, if the frame came in one piece and so was not moved.
    pub in_place: Option<(Range<usize>, Range<usize>)>,
    pub wrapping: Wrapping,
    nesting: Nesting,
    /// How much of `data` the nesting has followed.
    followed: usize,
    /// How many frames were found, which is also the last one's number.
    pub count: u64,
    /// Where the last frame's data, or its first line, starts.
    pub offset: u64,
    pub limit: usize,
}

impl FrameBuffer {
    #[inline]
    pub fn frame<'a>(&'a self, input: &'a Input) -> Frame<'a> {
        match self.in_place.clone() {
            Some((name, data)) => Frame { name: input.at(name), data: input.at(data).trim_ascii(), is_error: false },
            None => Frame { name: &self.name, data: self.data.trim_ascii(), is_error: self.is_error },
        }
    }

    pub fn is_closed(&self) -> bool {
        self.state == State::Closed
    }

    pub fn open(&mut self, offset: u64) {
        self.state = State::Open;
        self.offset = offset;
        self.data.clear();
        self.trimmed = 0..0;
        self.name.clear();
        self.is_error = false;
        self.nesting = Nesting::default();
        self.followed = 0;
    }

    #[inline]
    pub fn found_in_place(&mut self, offset: u64, name: Range<usize>, data: Range<usize>) -> Option<Found> {
        self.offset = offset;
        self.in_place = Some((name, data));
        self.count += 1;
        Some(Found::Frame)
    }

    /// Gives `Oversized` once, as the frame passes the limit.
    pub fn push(&mut self, bytes: &[u8]) -> Option<Found> {
        if self.state != State::Open {
            return None;
        }
        let room = self.limit.saturating_sub(self.data.len());
        self.append(&bytes[..bytes.len().min(room)]);
        if bytes.len() <= room {
            return None;
        }
        self.state = State::Dropping;
        self.count += 1;
        Some(Found::Oversized)
    }

    fn append(&mut self, bytes: &[u8]) {
        let (old_len, text) = (self.data.len(), bytes.trim_ascii_end());
        self.data.extend_from_slice(bytes);
        if text.is_empty() {
            return;
        }
        if self.trimmed.is_empty() {
            self.trimmed.start = old_len + text.len() - text.trim_ascii_start().len();
        }
        self.trimmed.end = old_len + text.len();
    }

    /// The data so far; nothing if the frame is being dropped.
    pub fn data_so_far(&self) -> &[u8] {
        if self.state == State::Open { &self.data[self.trimmed.clone()] } else { &[] }
    }

    /// How the brackets and quotes of the data so far stand.
    pub fn nesting(&mut self) -> Nesting {
        self.nesting.follow(self.data.get(self.followed..).unwrap_or_default());
        self.followed = self.data.len();
        self.nesting
    }

    /// A blank frame is none, unless it is an error.
    pub fn close(&mut self) -> Option<Found> {
        let is_frame = self.state == State::Open && (self.is_error || !self.data_so_far().is_empty());
        self.state = State::Closed;
        if !is_frame {
            return None;
        }
        self.count += 1;
        Some(Found::Frame)
    }

    /// Closes the frame, with `data` as its data.
    pub fn show(&mut self, data: &[u8]) {
        self.state = State::Closed;
        self.data.clear();
        self.data.extend_from_slice(data);
    }

    pub fn trim_idle(&mut self) {
        if self.state != State::Open {
            self.data.clear();
        }
        trim_idle(&mut self.data);
    }
}
