//! Holds a stream's first frames back until one tells its dialect.

use std::borrow::Cow;
use std::collections::VecDeque;

use crate::dialect::Dialect;
use crate::dialect::detect::{self, Evidence};
use crate::error::{Error, ErrorKind};
use crate::field::{Text, as_text};
use crate::frame::{Frame, Framer, Framing};

/// No real stream takes more than a few frames to tell.
const MOST_HELD_FRAMES: usize = 16;

/// A frame, and all that the framer said of it.
#[derive(Clone)]
pub(super) struct HeldFrame {
    name: Vec<u8>,
    data: Vec<u8>,
    is_error: bool,
    pub framing: Framing,
    pub position: (u64, u64),
}

impl HeldFrame {
    pub fn frame(&self) -> Frame<'_> {
        Frame { name: &self.name, data: &self.data, is_error: self.is_error }
    }
}

/// What to do with a frame that was held back.
pub(super) enum Release {
    Read(HeldFrame),
    Refuse(HeldFrame, Error),
}

#[derive(Default)]
pub(super) struct Detector {
    held: VecDeque<HeldFrame>,
    /// The dialects that fit all frames so far; empty until one claims a frame.
    candidates: Vec<Dialect>,
    /// How many of the held frames are due to be read, or else to be refused.
    to_read: usize,
    to_refuse: usize,
    /// A frame was bad, which the reader that takes over must be told.
    pub lost_frame: bool,
    /// Likewise for the first error, which was read before the dialect was known.
    pub early_error: Option<HeldFrame>,
}

/// The frame's bytes as text.
#[inline]
pub(super) fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    match as_text(bytes) {
        Some(text) => Cow::Borrowed(text),
        None => String::from_utf8_lossy(bytes),
    }
}

impl Detector {
    /// Takes the framer's frame. Gives the dialect, if that is now known.
    pub fn examine(&mut self, framer: &Framer) -> Option<Dialect> {
        let (Frame { name, data, is_error }, framing) = (framer.frame(), framer.framing());
        let held =
            HeldFrame { name: name.to_vec(), data: data.to_vec(), is_error, framing, position: framer.position() };
        match detect::examine(&Frame { name, data: &Text::from(&*text_of(data)), is_error }, framing) {
            Evidence::Claimed(claimants) => self.narrow(claimants),
            Evidence::Error => match self.candidates.iter().find(|it| it.row().has_error_frames) {
                Some(&dialect) => self.candidates = vec![dialect],
                None => {
                    self.early_error.get_or_insert_with(|| held.clone());
                    self.to_read = self.held.len() + 1;
                }
            },
            Evidence::Unreadable => {
                self.held.push_front(held);
                self.to_read = 1;
                return None;
            }
            Evidence::Neutral => {}
        }
        self.held.push_back(held);
        if let [dialect] = self.candidates[..] {
            self.to_read = self.held.len();
            return Some(dialect);
        }
        let held_bytes: usize = self.held.iter().map(|frame| frame.data.len()).sum();
        if self.held.len() > MOST_HELD_FRAMES || held_bytes > framer.limit() {
            self.give_up();
        }
        None
    }

    fn narrow(&mut self, claimants: Vec<Dialect>) {
        self.candidates.retain(|dialect| claimants.contains(dialect));
        if self.candidates.is_empty() {
            self.candidates = claimants;
        }
    }

    /// Refuses the frames that are held. False if there are none.
    pub fn give_up(&mut self) -> bool {
        self.to_refuse = self.held.len() - self.to_read;
        self.to_refuse > 0
    }

    pub fn release(&mut self) -> Option<Release> {
        if self.to_read > 0 {
            self.to_read -= 1;
            return self.held.pop_front().map(Release::Read);
        }
        self.to_refuse = self.to_refuse.checked_sub(1)?;
        let message = if self.candidates.is_empty() {
            "the stream's dialect cannot be told: this frame fits none".to_owned()
        } else {
            format!("the stream's dialect cannot be told: it could be {}", detect::describe(&self.candidates))
        };
        Some(Release::Refuse(self.held.pop_front()?, Error::new(ErrorKind::WrongFormat, message)))
    }
}
