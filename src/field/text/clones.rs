use std::sync::atomic::Ordering;

use super::Text;

/// Hands out clones of one text, and counts them in bulk: an atomic addition for each was a
/// twentieth of the decoder's time.
#[derive(Default)]
pub(crate) struct CloneBatch {
    text: Text,
    /// Owners that were counted, but not handed out yet.
    counted: usize,
}

impl CloneBatch {
    const BATCH: usize = 256;

    pub fn new(text: &Text) -> Self {
        Self { text: text.clone(), counted: 0 }
    }

    #[inline]
    pub fn take(&mut self) -> Text {
        if self.counted == 0 {
            self.text.add_owners(Self::BATCH);
            self.counted = Self::BATCH;
        }
        self.counted -= 1;
        Text(self.text.0)
    }
}

impl Drop for CloneBatch {
    fn drop(&mut self) {
        if !self.text.is_empty() {
            // SAFETY: the text is not empty. It is an owner itself, so the count stays above 0.
            unsafe { self.text.block() }.owners.fetch_sub(self.counted, Ordering::Relaxed);
        }
    }
}
