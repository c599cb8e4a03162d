//! Follows brackets and quotes through JSON that comes in pieces, to tell where a value ends.
//! It checks nothing: serde_json does that once the value is whole.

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
