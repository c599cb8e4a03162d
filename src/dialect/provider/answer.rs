//! The text of a turn, and spans in it.

use std::ops::Range;

/// Finding a character takes at most this many steps from a checkpoint.
const CHECKPOINT_CHARS: usize = 256;

const USUAL_ANSWER_BYTES: usize = 1000;

#[derive(Default)]
pub(crate) struct Answer {
    /// Empty once it has passed the gather limit.
    text: String,
    /// How many bytes were delivered, whether kept or not.
    len: usize,
    /// Where every 256th character starts. It is filled only as citations need it.
    checkpoints: Vec<usize>,
}

impl Answer {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    #[inline]
    pub(super) fn push(&mut self, more: &str, is_kept: bool) {
        self.len = self.len.saturating_add(more.len());
        if is_kept {
            if self.text.capacity() == 0 {
                self.text.reserve(USUAL_ANSWER_BYTES);
            }
            self.text.push_str(more);
        }
    }

    pub(super) fn forget(&mut self) {
        *self = Self { len: self.len, ..Self::default() };
    }

    /// `span` if it lies in the text and cuts no character, else an empty one.
    pub fn span_of_bytes(&self, span: Range<u64>) -> Range<usize> {
        let to_offset = |number| usize::try_from(number).unwrap_or(usize::MAX);
        let span = to_offset(span.start)..to_offset(span.end);
        if self.text.get(span.clone()).is_some() { span } else { 0..0 }
    }

    /// As `span_of_bytes`, for a span that counts characters from the byte `base`.
    pub fn span_of_chars(&mut self, base: usize, span: Range<u64>) -> Range<usize> {
        self.add_checkpoints();
        match (self.offset_after(base, span.start), self.offset_after(base, span.end)) {
            (Some(start), Some(end)) if start <= end => start..end,
            _ => 0..0,
        }
    }

    fn add_checkpoints(&mut self) {
        let last = self.checkpoints.pop().unwrap_or(0);
        let offsets = self.text[last..].char_indices().step_by(CHECKPOINT_CHARS);
        self.checkpoints.extend(offsets.map(|(at, _)| last + at));
    }

    /// The byte that lies `chars` characters after the byte `base`.
    fn offset_after(&self, base: usize, chars: u64) -> Option<usize> {
        let before = self.checkpoints.partition_point(|&offset| offset <= base).checked_sub(1)?;
        let base_chars = before * CHECKPOINT_CHARS + self.text.get(self.checkpoints[before]..base)?.chars().count();
        let wanted = base_chars.checked_add(usize::try_from(chars).ok()?)?;
        let nearest = (wanted / CHECKPOINT_CHARS).min(self.checkpoints.len() - 1);
        let start = self.checkpoints[nearest];
        let mut offsets = self.text[start..].char_indices().map(|(at, _)| start + at).chain([self.text.len()]);
        offsets.nth(wanted - nearest * CHECKPOINT_CHARS)
    }
}
