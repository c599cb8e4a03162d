//! The memory behind `Text`.

mod traits;

use std::alloc::{self, Layout};
use std::ffi::c_char;
use std::ptr::NonNull;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering, fence};

use wide::u8x16;

/// UTF-8 text that is cheap to clone, and that C reads as `const char *`.
///
/// It dereferences to `str`. A NUL would cut it short in C, so each becomes U+FFFD.
#[repr(transparent)]
pub struct Text(NonNull<u8>);

/// Stands right before the bytes, which end in a NUL. All empty texts share `EMPTY`.
#[repr(C)]
struct Header {
    len: usize,
    /// How far before the bytes their `Block` starts. Two texts may share one.
    block_offset: usize,
}

/// The start of an allocation.
#[repr(C)]
struct Block {
    owners: AtomicUsize,
    size: usize,
}

const HEADER_SIZE: usize = size_of::<Header>();

#[repr(C)]
struct Empty(Header, u8);

static EMPTY: Empty = Empty(Header { len: 0, block_offset: 0 }, 0);

// SAFETY: shared bytes are never written, and the owners are counted atomically.
unsafe impl Send for Text {}
// SAFETY: as for `Send`.
unsafe impl Sync for Text {}

/// `bytes`, if they are UTF-8. Most frames are short and ASCII, which is quicker to check.
#[inline]
pub(crate) fn as_text(bytes: &[u8]) -> Option<&str> {
    if is_ascii(bytes) {
        // SAFETY: ASCII is UTF-8.
        return Some(unsafe { str::from_utf8_unchecked(bytes) });
    }
    simdutf8::basic::from_utf8(bytes).ok()
}

/// The standard library checks the last bytes one by one, which took a twentieth of the decoder's time.
#[inline]
fn is_ascii(bytes: &[u8]) -> bool {
    let Some(last) = bytes.last_chunk::<64>() else { return bytes.is_ascii() };
    let mut all = joined(last);
    for block in bytes.as_chunks::<64>().0 {
        all |= joined(block);
    }
    all.move_mask() == 0
}

#[inline(always)]
fn joined(block: &[u8; 64]) -> u8x16 {
    let quarters = block.as_chunks::<16>().0;
    (u8x16::new(quarters[0]) | u8x16::new(quarters[1])) | (u8x16::new(quarters[2]) | u8x16::new(quarters[3]))
}

/// The room that a text takes in a block, so that another header could follow it.
fn room(len: usize) -> usize {
    len.saturating_add(HEADER_SIZE + align_of::<Header>()) & !(align_of::<Header>() - 1)
}

/// Allocates a block with `room` for texts, of which there will be `owners`.
#[inline]
fn new_block(room: usize, owners: usize) -> NonNull<u8> {
    let size = room.saturating_add(size_of::<Block>());
    let layout = Layout::from_size_align(size, align_of::<Block>()).expect("a text fits in memory");
    // SAFETY: the layout is not empty, and starts with room for a `Block`.
    unsafe {
        let block = NonNull::new(alloc::alloc(layout)).unwrap_or_else(|| alloc::handle_alloc_error(layout));
        block.cast().write(Block { owners: AtomicUsize::new(owners), size });
        block
    }
}

impl Text {
    /// The text as a string slice.
    #[inline]
    pub fn as_str(&self) -> &str {
        // SAFETY: `len` bytes follow the pointer, and only whole `str`s were copied there.
        unsafe { str::from_utf8_unchecked(slice::from_raw_parts(self.0.as_ptr(), self.header().len)) }
    }

    /// The NUL-terminated bytes, valid while this value lives.
    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }

    /// Skips the search for NULs, where the caller has ruled them out.
    #[inline]
    pub(crate) fn from_nul_free(text: &str) -> Self {
        Self::with_room(text, text.len())
    }

    /// Two texts without NULs, in one allocation.
    #[inline(always)]
    pub(crate) fn pair(first: &str, second: &str) -> (Self, Self) {
        if first.is_empty() || second.is_empty() {
            return (Self::from_nul_free(first), Self::from_nul_free(second));
        }
        let block = new_block(room(first.len()).saturating_add(room(second.len())), 2);
        // SAFETY: the block has room for both, one after the other, and counts both as owners.
        unsafe { (Self::write(block, 0, first), Self::write(block, room(first.len()), second)) }
    }

    /// This text, or `fallback` if it is empty.
    pub(crate) fn or<'a>(&'a self, fallback: &'a Self) -> &'a Self {
        if self.is_empty() { fallback } else { self }
    }

    /// Appends in amortised constant time. Clones keep the old text.
    pub(crate) fn append(&mut self, more: &Self) {
        if self.is_empty() {
            return self.clone_from(more);
        }
        self.push_nul_free(more);
    }

    /// As `append`, for a piece of another text.
    pub(crate) fn push_nul_free(&mut self, more: &str) {
        if self.is_empty() {
            *self = Self::from_nul_free(more);
            return;
        }
        let (old_len, new_len) = (self.len(), self.len() + more.len());
        // SAFETY: the text is not empty.
        let block = unsafe { self.block() };
        if block.owners.load(Ordering::Acquire) > 1 || self.header().block_offset + new_len >= block.size {
            *self = Self::with_room(self, new_len.saturating_mul(2));
        }
        // SAFETY: nothing else in the block is alive, and it has room for `new_len` bytes and the NUL.
        unsafe {
            self.0.add(old_len).as_ptr().copy_from_nonoverlapping(more.as_ptr(), more.len());
            self.0.add(new_len).write(0);
            (*self.header_ptr()).len = new_len;
        }
    }

    /// Keeps the first `len` bytes, if that is a shorter text. Clones keep the old one.
    pub(crate) fn truncate(&mut self, len: usize) {
        if let Some(start) = self.get(..len).filter(|start| start.len() < self.len()) {
            *self = Self::from_nul_free(start);
        }
    }

    /// A copy of `text` that can grow in place to `capacity` bytes.
    #[inline]
    fn with_room(text: &str, capacity: usize) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        // SAFETY: the new block has room for the text, and counts it as its owner.
        unsafe { Self::write(new_block(room(capacity.max(text.len())), 1), 0, text) }
    }

    /// # Safety
    /// `text` is not empty. `block` counts the result as an owner, and has `room` for it at `at`,
    /// which is aligned and is counted from the end of the `Block`.
    #[inline]
    unsafe fn write(block: NonNull<u8>, at: usize, text: &str) -> Self {
        let (len, block_offset) = (text.len(), size_of::<Block>() + at + HEADER_SIZE);
        // SAFETY: by this function's contract.
        unsafe {
            let bytes = block.add(block_offset);
            bytes.sub(HEADER_SIZE).cast().write(Header { len, block_offset });
            bytes.as_ptr().copy_from_nonoverlapping(text.as_ptr(), len);
            bytes.add(len).write(0);
            Self(bytes)
        }
    }

    /// # Safety
    /// The text is not empty.
    #[inline]
    unsafe fn block(&self) -> &Block {
        // SAFETY: such a text lies in a block, which lives while it has an owner.
        unsafe { self.0.sub(self.header().block_offset).cast().as_ref() }
    }

    #[inline]
    fn header_ptr(&self) -> *mut Header {
        self.0.as_ptr().wrapping_sub(HEADER_SIZE).cast()
    }

    #[inline]
    fn header(&self) -> &Header {
        // SAFETY: every constructor puts a header there, and it lives while it has an owner.
        unsafe { &*self.header_ptr() }
    }
}

impl Default for Text {
    #[inline]
    fn default() -> Self {
        // SAFETY: the NUL of `EMPTY` follows its header, inside the same object.
        Self(unsafe { NonNull::from(&EMPTY).cast::<u8>().add(HEADER_SIZE) })
    }
}

impl Clone for Text {
    #[inline]
    fn clone(&self) -> Self {
        if !self.is_empty() {
            // SAFETY: the text is not empty.
            let owners = unsafe { self.block() }.owners.fetch_add(1, Ordering::Relaxed);
            // Only leaked clones can get the count that high; letting it wrap would free live text.
            if owners > isize::MAX as usize {
                std::process::abort();
            }
        }
        Self(self.0)
    }
}

impl Drop for Text {
    /// Most members of an event are empty, so only that test is inlined.
    #[inline]
    fn drop(&mut self) {
        if !self.is_empty() {
            // SAFETY: the text is not empty, and is not used again.
            unsafe { self.release(1) }
        }
    }
}

impl Text {
    /// Drops two texts. If they are a pair that nothing else holds, that takes no atomic write.
    #[cfg(feature = "c-api")]
    #[inline]
    pub(crate) fn drop_both(first: Self, second: Self) {
        // SAFETY: neither is empty. They are two owners of one block, and neither is used or dropped again.
        unsafe {
            if !first.is_empty() && !second.is_empty() && std::ptr::eq(first.block(), second.block()) {
                std::mem::forget(second);
                std::mem::ManuallyDrop::new(first).release(2);
            }
        }
    }

    /// # Safety
    /// The text is not empty. The caller gives up so many `owners` of its block.
    #[inline(never)]
    unsafe fn release(&self, owners: usize) {
        // SAFETY: by this function's contract. The last owner frees the block with the layout that it was made with.
        unsafe {
            let all = &self.block().owners;
            if all.load(Ordering::Acquire) == owners || all.fetch_sub(owners, Ordering::Release) == owners {
                fence(Ordering::Acquire);
                let layout = Layout::from_size_align_unchecked(self.block().size, align_of::<Block>());
                alloc::dealloc(self.0.sub(self.header().block_offset).as_ptr(), layout);
            }
        }
    }
}
#[cfg(test)]
mod tests {
    use super::*;
    use std::ffi::CStr;

    fn as_c_sees_it(text: &Text) -> &str {
        // SAFETY: the pointer is NUL-terminated and lives as long as `text`.
        unsafe { CStr::from_ptr(text.as_ptr()) }.to_str().unwrap()
    }

    #[test]
    fn a_byte_that_is_no_text_is_found_at_any_place() {
        for len in 1..200 {
            let mut bytes = vec![b'a'; len];
            assert!(as_text(&bytes).is_some());
            for place in 0..len {
                bytes[place] = 0x80;
                assert_eq!(as_text(&bytes), None);
                bytes[place] = b'a';
            }
        }
    }

    #[test]
    fn c_sees_the_whole_text() {
        assert_eq!(as_c_sees_it(&Text::default()), "");
        assert_eq!(as_c_sees_it(&"a\0é".into()), "a\u{FFFD}é");
    }

    #[test]
    fn the_texts_of_a_pair_live_and_grow_apart() {
        let (mut first, second) = Text::pair("abc", "é");
        first.append(&second);
        assert_eq!((as_c_sees_it(&first), as_c_sees_it(&second)), ("abcé", "é"));
        for mut survivor in [Text::pair("x", "y").0, Text::pair("y", "x").1, Text::pair("x", "").0] {
            (0..40).for_each(|_| survivor.append(&"x".into()));
            assert_eq!(as_c_sees_it(&survivor), "x".repeat(41));
        }
    }

    #[test]
    fn appending_leaves_clones_alone() {
        let mut text = Text::default();
        let mut snapshots = Vec::new();
        for count in 1..40 {
            text.append(&"é".into());
            text.append(&Text::default());
            if count % 5 == 0 {
                snapshots.push((count, text.clone()));
            }
        }
        text.append(&text.clone());
        assert_eq!(as_c_sees_it(&text), "é".repeat(78));
        for (count, snapshot) in snapshots {
            assert_eq!(as_c_sees_it(&snapshot), "é".repeat(count));
        }
    }
}
