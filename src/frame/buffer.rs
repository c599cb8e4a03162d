//! The frame that a framing is putting together, or last found.

use std::ops::Range;

use super::ahead::Wrapping;
use super::input::{Input, trim_idle};
use crate::json::nesting::Nesting;

/// No event has a longer name, so the rest of one is dropped.
pub(super) const LONGEST_NAME: usize = 128;

/// One event as it was sent. Public in name only.
pub struct Frame<'a, Data: ?Sized = [u8]> {
    /// The name that the framing gives it; often empty.
    pub(crate) name: &'a [u8],
    pub(crate) data: &'a Data,
    /// The framing says that this is an error.
    pub(crate) is_error: bool,
}

/// What a framing found. Its bytes and place are read from the framer afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Found {
    Frame,
    /// The frame just passed the limit. Its start is kept; the rest will be dropped.
    Oversized,
    /// A frame cannot be read, for this reason.
    Damaged(&'static str),
    /// The closing bracket of an array of frames.
    ArrayEnd,
    /// The input ended, and held text but no frame.
    NoFrames,
}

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
        self.data.extend_from_slice(&bytes[..bytes.len().min(room)]);
        if bytes.len() <= room {
            return None;
        }
        self.state = State::Dropping;
        self.count += 1;
        Some(Found::Oversized)
    }

    /// The data so far; nothing if the frame is being dropped.
    pub fn data_so_far(&self) -> &[u8] {
        if self.state == State::Open { self.data.trim_ascii() } else { &[] }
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
