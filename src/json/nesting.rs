//! Follows brackets and quotes through JSON that comes in pieces, to tell where a value ends.
//! It checks nothing: serde_json does that once the value is whole.

use crate::bytes::common_prefix_len;

#[derive(Clone, Copy, Default)]
pub(crate) struct Nesting {
    depth: usize,
    in_string: bool,
    after_backslash: bool,
    was_opened: bool,
}

impl Nesting {
    #[inline]
    pub fn step(&mut self, byte: u8) {
        if self.after_backslash {
            self.after_backslash = false;
        } else if self.in_string {
            self.after_backslash = byte == b'\\';
            self.in_string = byte != b'"';
        } else {
            match byte {
                b'"' => self.in_string = true,
                b'{' | b'[' => {
                    self.depth += 1;
                    self.was_opened = true;
                }
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
    }

    pub fn follow(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.step(byte);
        }
    }

    /// Whether no string, list or object is open.
    pub fn is_outside(&self) -> bool {
        self.depth == 0 && !self.in_string
    }

    /// Whether a list or object was opened, and is closed again.
    pub fn is_closed(&self) -> bool {
        self.was_opened && self.is_outside()
    }

    pub fn is_in_string(&self) -> bool {
        self.in_string
    }
}

/// Whether two texts differ at most in the spacing between their values.
pub(crate) fn is_same_json(left: &str, right: &str) -> bool {
    fn significant(json: &str) -> impl Iterator<Item = u8> {
        let mut nesting = Nesting::default();
        json.bytes().filter(move |&byte| {
            nesting.step(byte);
            nesting.is_in_string() || !byte.is_ascii_whitespace()
        })
    }
    // Most frames differ first in more than that, which is quicker to see.
    let is_space = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
    let same = common_prefix_len(left.as_bytes(), right.as_bytes());
    let may_be_spacing = is_space(left.as_bytes().get(same)) || is_space(right.as_bytes().get(same));
    may_be_spacing && significant(left).eq(significant(right))
}
