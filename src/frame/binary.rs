//! Amazon's binary event stream: a prelude with two lengths and a checksum, headers, the payload,
//! and a checksum of it all.

use super::buffer::{FrameBuffer, LONGEST_NAME};
use super::found::Found;
use super::input::Input;
use crate::error::EXCERPT_BYTES;

pub(super) const PRELUDE_LEN: usize = 12;
const CHECKSUM_LEN: usize = 4;
/// Amazon's own SDKs refuse more.
const LONGEST_HEADERS: usize = 128 << 10;

#[derive(Default)]
pub(super) struct Binary {
    /// How much is still to come of a frame that is over the limit.
    to_drop: usize,
    /// After a bad prelude there is no sure way to find the next frame.
    pub is_lost: bool,
}

struct Prelude {
    total_len: usize,
    headers_len: usize,
}

fn number_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

fn ends_in_its_checksum(bytes: &[u8]) -> bool {
    let len = bytes.len() - CHECKSUM_LEN;
    crc32fast::hash(&bytes[..len]) == number_at(bytes, len)
}

pub(super) fn starts_with_prelude(bytes: &[u8]) -> bool {
    prelude(bytes).is_some()
}

fn prelude(bytes: &[u8]) -> Option<Prelude> {
    let bytes = bytes.get(..PRELUDE_LEN)?;
    let (total_len, headers_len) = (number_at(bytes, 0) as usize, number_at(bytes, 4) as usize);
    let fits = headers_len <= LONGEST_HEADERS && PRELUDE_LEN + headers_len + CHECKSUM_LEN <= total_len;
    (fits && ends_in_its_checksum(bytes)).then_some(Prelude { total_len, headers_len })
}

impl Binary {
    /// A frame stays in the input until it is whole, which the limit bounds.
    pub fn advance(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        let dropped = if self.is_lost { input.rest().len() } else { self.to_drop.min(input.rest().len()) };
        input.consume(dropped);
        self.to_drop = self.to_drop.saturating_sub(dropped);
        let rest = input.rest();
        if rest.len() < PRELUDE_LEN {
            return self.wait_for_more(input, frame);
        }
        let Some(Prelude { total_len, headers_len }) = prelude(rest) else {
            self.is_lost = true;
            return refuse(
                Found::Damaged("its prelude is damaged, so the rest of the stream cannot be read"),
                input,
                frame,
            );
        };
        let payload = PRELUDE_LEN + headers_len..total_len - CHECKSUM_LEN;
        if payload.len() > frame.limit {
            self.to_drop = total_len;
            return refuse(Found::Oversized, input, frame);
        }
        let Some(whole) = rest.get(..total_len) else { return self.wait_for_more(input, frame) };
        frame.open(input.offset());
        let found = match Headers::read(&whole[PRELUDE_LEN..payload.start]) {
            _ if !ends_in_its_checksum(whole) => Found::Damaged("its checksum does not match"),
            None => Found::Damaged("its headers cannot be read"),
            Some(headers) => {
                headers.fill(frame, &whole[payload.clone()]);
                Found::Frame
            }
        };
        if found != Found::Frame {
            frame.show(&whole[payload.start..payload.end.min(payload.start + EXCERPT_BYTES)]);
        }
        frame.count += 1;
        input.consume(total_len);
        Some(found)
    }

    fn wait_for_more(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        if !input.finished || input.rest().is_empty() {
            return None;
        }
        self.is_lost = true;
        refuse(Found::Damaged("the input ends inside it"), input, frame)
    }

    pub fn was_cut(&self) -> bool {
        self.is_lost || self.to_drop > 0
    }
}

fn refuse(found: Found, input: &Input, frame: &mut FrameBuffer) -> Option<Found> {
    frame.open(input.offset());
    frame.show(&input.rest()[..input.rest().len().min(PRELUDE_LEN)]);
    frame.count += 1;
    Some(found)
}

#[derive(Default)]
struct Headers<'a> {
    message_type: &'a [u8],
    /// The event's type, the exception's, or the error's code.
    name: &'a [u8],
    error_message: &'a [u8],
}

impl<'a> Headers<'a> {
    fn read(mut bytes: &'a [u8]) -> Option<Self> {
        let mut headers = Self::default();
        while let Some(&name_len) = bytes.split_off_first() {
            let name = bytes.split_off(..usize::from(name_len))?;
            let value_len = match bytes.split_off_first()? {
                0 | 1 => 0,
                2 => 1,
                3 => 2,
                4 => 4,
                5 | 8 => 8,
                9 => 16,
                6 | 7 => usize::from(u16::from_be_bytes(bytes.split_off(..2)?.try_into().ok()?)),
                _ => return None,
            };
            let value = bytes.split_off(..value_len)?;
            match name {
                b":message-type" => headers.message_type = value,
                b":event-type" | b":exception-type" | b":error-code" => headers.name = value,
                b":error-message" => headers.error_message = value,
                _ => {}
            }
        }
        Some(headers)
    }

    fn fill(&self, frame: &mut FrameBuffer, payload: &[u8]) {
        frame.name.extend(self.name.iter().take(LONGEST_NAME));
        frame.is_error = matches!(self.message_type, b"exception" | b"error");
        frame.show(if self.error_message.is_empty() { payload } else { self.error_message });
    }
}
