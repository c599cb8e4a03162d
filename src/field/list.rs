//! A list that C reads as a pointer and a length.

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::{self, NonNull};
use std::{fmt, hash, ops, slice, vec};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An owned list that dereferences to a slice.
///
/// C reads a field `name` of this type as two members: `const T *name; size_t num_name`.
#[repr(C)]
pub struct List<T> {
    items: NonNull<T>,
    len: usize,
    owns: PhantomData<T>,
}

// SAFETY: a list owns its items as a `Vec` does.
unsafe impl<T: Send> Send for List<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for List<T> {}

/// The C layout leaves no room for a capacity, so it follows from the length.
fn capacity(len: usize) -> usize {
    if len == 0 { 0 } else { len.next_power_of_two() }
}

impl<T> List<T> {
    /// Appends in amortised constant time.
    pub fn push(&mut self, item: T) {
        if self.len == capacity(self.len) {
            let slots = Box::<[T]>::new_uninit_slice(capacity(self.len + 1));
            let grown = NonNull::from(Box::leak(slots)).cast::<T>();
            // SAFETY: the new block is larger, and the items move there before the old one goes.
            unsafe {
                grown.copy_from_nonoverlapping(self.items, self.len);
                self.free_slots();
            }
            self.items = grown;
        }
        // SAFETY: `len` is below the capacity, and that slot is vacant.
        unsafe { self.items.add(self.len).write(item) };
        self.len += 1;
    }

    /// Keeps the first `len` items.
    pub(crate) fn truncate(&mut self, len: usize) {
        if len < self.len {
            *self = std::mem::take(self).into_iter().take(len).collect();
        }
    }

    /// # Safety
    /// The items were moved out or dropped, and `self.items` is not used again.
    unsafe fn free_slots(&mut self) {
        let slots = self.items.cast::<MaybeUninit<T>>().as_ptr();
        // SAFETY: `push` made this box with this many slots; with none, any aligned pointer will do.
        drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(slots, capacity(self.len))) });
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        // SAFETY: the items are dropped once, and nothing reads the list afterwards.
        unsafe {
            ptr::drop_in_place::<[T]>(&mut **self);
            self.free_slots();
        }
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: NonNull::dangling(), len: 0, owns: PhantomData }
    }
}

impl<T> ops::Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` slots hold items.
        unsafe { slice::from_raw_parts(self.items.as_ptr(), self.len) }
    }
}

impl<T> ops::DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the first `len` slots hold items, and the list is their only owner.
        unsafe { slice::from_raw_parts_mut(self.items.as_ptr(), self.len) }
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::default();
        list.extend(items);
        list
    }
}

impl<T> Extend<T> for List<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        for item in items {
            self.push(item);
        }
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T> From<List<T>> for Vec<T> {
    fn from(list: List<T>) -> Self {
        let mut items = Self::with_capacity(list.len);
        let mut list = ManuallyDrop::new(list);
        // SAFETY: the items move to a vector with room for them, and the list is never used again.
        unsafe {
            list.items.as_ptr().copy_to_nonoverlapping(items.as_mut_ptr(), list.len);
            items.set_len(list.len);
            list.free_slots();
        }
        items
    }
}

impl<T> IntoIterator for List<T> {
    type Item = T;
    type IntoIter = vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from(self).into_iter()
    }
}

impl<T> AsRef<[T]> for List<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: Eq> Eq for List<T> {}

impl<T: hash::Hash> hash::Hash for List<T> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Clone> Clone for List<T> {
    fn clone(&self) -> Self {
        self.iter().cloned().collect()
    }
}

impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::rc::Rc;

    #[test]
    fn keeps_order_and_drops_each_item_once() {
        let counted = Rc::new(());
        for len in 0..20 {
            let list: List<_> = (0..len).map(|n| (n, Rc::clone(&counted))).collect();
            assert!(list.clone().iter().map(|item| item.0).eq(0..len));
            assert_eq!(Rc::strong_count(&counted), 1 + len);
            assert!(list.into_iter().map(|item| item.0).eq(0..len));
        }
        assert_eq!(Rc::strong_count(&counted), 1);
    }
}
