//! One JSON array, read as it arrives: each element is a frame.

use super::buffer::FrameBuffer;
use super::found::Found;
use super::input::Input;
use crate::json::nesting::Nesting;

/// Starts after the opening bracket.
#[derive(Default)]
pub(super) struct Array {
    /// Follows the element also while it is dropped for its size.
    element: Option<Nesting>,
}

impl Array {
    pub fn advance(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        loop {
            let found = match self.element {
                Some(nesting) if nesting.is_closed() => self.close_element(frame),
                Some(nesting) => {
                    let &next = input.rest().first()?;
                    if nesting.is_outside() && matches!(next, b',' | b']') {
                        self.close_element(frame)
                    } else {
                        self.read_element(nesting, input, frame)
                    }
                }
                None => self.find_element(*input.rest().first()?, input, frame),
            };
            if found.is_some() {
                return found;
            }
        }
    }

    fn find_element(&mut self, next: u8, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        if next == b']' {
            input.consume(1);
            return Some(Found::ArrayEnd);
        }
        if next == b',' || next.is_ascii_whitespace() {
            input.consume(1);
        } else {
            frame.open(input.offset());
            self.element = Some(Nesting::default());
        }
        None
    }

    fn read_element(&mut self, mut nesting: Nesting, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        let mut len = 0;
        for &byte in input.rest() {
            if nesting.is_outside() && (nesting.is_closed() || matches!(byte, b',' | b']')) {
                break;
            }
            nesting.step(byte);
            len += 1;
        }
        self.element = Some(nesting);
        let oversized = frame.push(&input.rest()[..len]);
        input.consume(len);
        oversized
    }

    fn close_element(&mut self, frame: &mut FrameBuffer) -> Option<Found> {
        self.element = None;
        frame.close()
    }
}
