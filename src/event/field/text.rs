use std::alloc::{self, Layout};
use std::ffi::c_char;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering, fence};
use std::{fmt, hash, ops, slice};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// UTF-8 text that is cheap to clone, and that C reads as `const char *`.
///
/// It dereferences to `str`. A NUL would cut it short in C, so each becomes U+FFFD.
#[repr(transparent)]
pub struct Text(NonNull<u8>);

/// Stands right before the bytes, which end in a NUL. All empty texts share `EMPTY`.
#[repr(C)]
struct Header {
    owners: AtomicUsize,
    len: usize,
    capacity: usize,
}

const HEADER_SIZE: usize = size_of::<Header>();

#[repr(C)]
struct Empty(Header, u8);

static EMPTY: Empty = Empty(Header { owners: AtomicUsize::new(1), len: 0, capacity: 0 }, 0);

// SAFETY: shared bytes are never written, and the owners are counted atomically.
unsafe impl Send for Text {}
// SAFETY: as for `Send`.
unsafe impl Sync for Text {}

fn layout(capacity: usize) -> Layout {
    let size = capacity.saturating_add(HEADER_SIZE + 1);
    Layout::from_size_align(size, align_of::<Header>()).expect("a text fits in memory")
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
        Self::with_capacity(text, text.len())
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
        let (old_len, new_len) = (self.len(), self.len() + more.len());
        if !self.is_sole_owner() || self.header().capacity < new_len {
            *self = Self::with_capacity(self, new_len.saturating_mul(2));
        }
        // SAFETY: nobody else owns the block, and it has room for `new_len` bytes and the NUL.
        unsafe {
            self.0.add(old_len).copy_from_nonoverlapping(more.0, more.len() + 1);
            (*self.header_ptr()).len = new_len;
        }
    }

    #[inline]
    fn with_capacity(text: &str, capacity: usize) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        let (len, capacity) = (text.len(), capacity.max(text.len()));
        let layout = layout(capacity);
        // SAFETY: the layout is not empty; it holds the header, `len` bytes and the NUL.
        unsafe {
            let Some(block) = NonNull::new(alloc::alloc(layout)) else { alloc::handle_alloc_error(layout) };
            block.cast().write(Header { owners: AtomicUsize::new(1), len, capacity });
            let bytes = block.add(HEADER_SIZE);
            bytes.as_ptr().copy_from_nonoverlapping(text.as_ptr(), len);
            bytes.add(len).write(0);
            Self(bytes)
        }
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

    #[inline]
    fn is_sole_owner(&self) -> bool {
        self.header().owners.load(Ordering::Acquire) == 1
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
        // Only leaked clones can get the count that high; letting it wrap would free live text.
        if !self.is_empty() && self.header().owners.fetch_add(1, Ordering::Relaxed) > isize::MAX as usize {
            std::process::abort();
        }
        Self(self.0)
    }
}

impl Drop for Text {
    #[inline]
    fn drop(&mut self) {
        if self.is_empty() {
            return;
        }
        if self.is_sole_owner() || self.header().owners.fetch_sub(1, Ordering::Release) == 1 {
            fence(Ordering::Acquire);
            let layout = layout(self.header().capacity);
            // SAFETY: this was the last owner of a block that was allocated with this layout.
            unsafe { alloc::dealloc(self.header_ptr().cast(), layout) }
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        match memchr::memchr(0, text.as_bytes()) {
            None => Self::from_nul_free(text),
            Some(_) => Self::from_nul_free(&text.replace('\0', "\u{FFFD}")),
        }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl ops::Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        self
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Text {}

impl PartialEq<&str> for Text {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl hash::Hash for Text {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text")
            }

            fn visit_str<E>(self, text: &str) -> Result<Text, E> {
                Ok(text.into())
            }
        }
        deserializer.deserialize_str(Visitor)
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
    fn c_sees_the_whole_text() {
        assert_eq!(as_c_sees_it(&Text::default()), "");
        assert_eq!(as_c_sees_it(&"a\0é".into()), "a\u{FFFD}é");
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
