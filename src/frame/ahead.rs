//! Lets the fast path read a frame before its end is known, which saves searching for that.

use std::ops::Range;

use super::found::Frame;
use crate::bytes::after_prefix;

/// The bytes around the data of the last frame that came in one piece. The next likely has them too.
#[derive(Default)]
pub(super) struct Wrapping {
    pub opening: Vec<u8>,
    /// Where the frame's name lies in the opening.
    pub name: Range<usize>,
    /// Where its data line starts in the opening.
    pub line_start: usize,
    /// Empty until there has been such a frame.
    pub closing: &'static [u8],
}

/// A frame that opens as the last one did. Its data runs on to the end of the input so far.
pub(crate) struct Ahead<'a> {
    pub frame: Frame<'a>,
    closing: &'static [u8],
    limit: usize,
}

impl Wrapping {
    #[inline(always)]
    pub fn open<'a>(&self, input: &'a [u8], limit: usize) -> Option<Ahead<'a>> {
        if self.closing.is_empty() {
            return None;
        }
        let data = after_prefix(input, &self.opening)?;
        let frame = Frame { name: &input[self.name.clone()], data, is_error: false };
        Some(Ahead { frame, closing: self.closing, limit })
    }
}

impl<'a> Ahead<'a> {
    /// For a frame whose end is known already.
    pub fn of(frame: Frame<'a>) -> Self {
        Self { frame, closing: &[], limit: usize::MAX }
    }

    /// Whether the frame ends after `len` bytes of data, in which there is no line end.
    #[inline]
    pub fn ends_after(&self, len: usize) -> bool {
        let is_closed = match (self.closing, &self.frame.data[len..]) {
            ([], after) => after.is_empty(),
            (b"\n", [b'\n', ..]) | (b"\n\n", [b'\n', b'\n', ..]) => true,
            (closing, after) => after.starts_with(closing),
        };
        is_closed && len <= self.limit
    }
}
