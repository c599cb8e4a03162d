//! Fed bytes that the framer has not read yet.

use std::ops::Range;

pub(super) const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// What a drained buffer may keep. Two of them leave an idle decoder well under 64 KiB.
const IDLE_CAPACITY: usize = 18 << 10;

/// Gives back what a large frame or feed took, unless the buffer is still well used.
pub(super) fn trim_idle(buffer: &mut Vec<u8>) {
    if buffer.capacity() > IDLE_CAPACITY && buffer.len() < buffer.capacity() / 4 {
        *buffer = buffer.clone();
    }
}

#[derive(Default)]
pub(super) struct Input {
    bytes: Vec<u8>,
    read: usize,
    /// How many bytes came before `bytes`.
    dropped: u64,
    /// The input so far ends in a CR that was read as a line end, so an LF would belong to it.
    ends_in_cr: bool,
    pub finished: bool,
}

impl Input {
    pub fn push(&mut self, mut bytes: &[u8]) {
        // A caller who never drains fully must not make the buffer grow for ever.
        if self.read > self.bytes.len() / 2 {
            self.compact();
        }
        if !bytes.is_empty() && std::mem::take(&mut self.ends_in_cr) && bytes[0] == b'\n' {
            bytes = &bytes[1..];
            self.dropped += 1;
        }
        // Doubling would pass what an idle buffer may keep, and so allocate anew for each feed.
        let needed = self.bytes.len() + bytes.len();
        if needed > self.bytes.capacity() && (IDLE_CAPACITY / 2..=IDLE_CAPACITY).contains(&needed) {
            self.bytes.reserve_exact(IDLE_CAPACITY - self.bytes.len());
        }
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.bytes[self.read..]
    }

    /// Whether the bytes so far are too few to tell if `word` comes next.
    pub fn could_become(&self, word: &[u8]) -> bool {
        !self.finished && self.rest().len() < word.len() && word.starts_with(self.rest())
    }

    /// Skips a byte-order mark, if one comes next. Files that were joined have a mark each.
    pub fn skip_byte_order_mark(&mut self) -> bool {
        let is_there = self.rest().starts_with(BYTE_ORDER_MARK);
        if is_there {
            self.consume(BYTE_ORDER_MARK.len());
        }
        is_there
    }

    pub fn offset(&self) -> u64 {
        self.dropped + self.read as u64
    }

    /// The bytes before the next line end, and whether that end has arrived.
    pub fn rest_of_line(&self) -> (&[u8], bool) {
        let rest = self.rest();
        match memchr::memchr2(b'\n', b'\r', rest) {
            Some(end) => (&rest[..end], true),
            None => (rest, false),
        }
    }

    /// Consumes `len` bytes. `at` finds them until the next `push` or `compact`.
    pub fn take(&mut self, len: usize) -> Range<usize> {
        self.read += len;
        self.read - len..self.read
    }

    #[inline]
    pub fn at(&self, range: Range<usize>) -> &[u8] {
        &self.bytes[range]
    }

    pub fn consume(&mut self, len: usize) {
        self.read += len;
    }

    /// Consumes `len` bytes of a line, and its end if that has arrived.
    pub fn leave_line(&mut self, len: usize, is_whole: bool) {
        self.consume(len);
        if is_whole {
            self.consume_line_end();
        }
    }

    #[inline]
    pub fn consume_line_end(&mut self) {
        self.ends_in_cr = self.rest() == b"\r";
        self.read += if self.rest().starts_with(b"\r\n") { 2 } else { 1 };
    }

    pub fn compact(&mut self) {
        self.bytes.drain(..self.read);
        self.dropped += self.read as u64;
        self.read = 0;
        trim_idle(&mut self.bytes);
    }
}
