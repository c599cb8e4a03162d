//! JSON Lines: a frame on each line. An indented object, such as an error body, is one frame too.

use super::buffer::FrameBuffer;
use super::found::Found;
use super::input::{BYTE_ORDER_MARK, Input};

/// Inside an indented object no line starts with these, so the object was cut off.
const FRAME_STARTS: [&[u8]; 5] = [b"{\"", b"data:", b"event:", b"\n", b"\r"];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Lines {
    #[default]
    BetweenFrames,
    InFirstLine,
    BeforeFurtherLine,
    InFurtherLine,
}

impl Lines {
    #[inline]
    pub fn advance(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        if *self == Self::BetweenFrames
            && let Some(found) = take_in_place(input, frame)
        {
            return Some(found);
        }
        self.advance_slowly(input, frame)
    }

    fn advance_slowly(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        while !input.rest().is_empty() && !self.must_wait(input) {
            if let Some(found) = self.step(input, frame) {
                return Some(found);
            }
        }
        None
    }

    pub fn must_wait(self, input: &Input) -> bool {
        match self {
            Self::BetweenFrames => input.could_become(BYTE_ORDER_MARK),
            Self::BeforeFurtherLine => FRAME_STARTS.iter().any(|start| input.could_become(start)),
            Self::InFirstLine | Self::InFurtherLine => false,
        }
    }

    pub fn step(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        match self {
            Self::BetweenFrames => {
                if !input.skip_byte_order_mark() {
                    frame.open(input.offset());
                    *self = Self::InFirstLine;
                }
                None
            }
            Self::BeforeFurtherLine if FRAME_STARTS.iter().any(|start| input.rest().starts_with(start)) => {
                *self = Self::BetweenFrames;
                frame.close()
            }
            Self::BeforeFurtherLine => {
                *self = Self::InFurtherLine;
                frame.push(b"\n")
            }
            Self::InFirstLine | Self::InFurtherLine => self.read_line(input, frame),
        }
    }

    fn read_line(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        let (part, is_whole) = input.rest_of_line();
        if let Some(oversized) = frame.push(part) {
            return Some(oversized);
        }
        input.leave_line(part.len(), is_whole);
        if !is_whole {
            return None;
        }
        let may_go_on = match frame.data_so_far() {
            [b'{', .., b'{' | b'[' | b',' | b':'] | [b'{'] => true,
            [b'{', ..] => *self == Self::InFurtherLine,
            _ => false,
        };
        if may_go_on && !frame.nesting().is_outside() && !frame.nesting().is_in_string() {
            *self = Self::BeforeFurtherLine;
            return None;
        }
        *self = Self::BetweenFrames;
        frame.close()
    }
}

/// Nearly every frame has arrived whole. Anything else is left untouched.
#[inline]
fn take_in_place(input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
    let rest = input.rest();
    let len = memchr::memchr2(b'\n', b'\r', rest)?;
    if len > frame.limit || !matches!(rest[..len], [b'{', .., b'}']) {
        return None;
    }
    frame.wrapping.closing = if rest[len] == b'\n' { b"\n" } else { b"\r\n" };
    let offset = input.offset();
    let data = input.take(len);
    input.consume_line_end();
    frame.found_in_place(offset, 0..0, data)
}
