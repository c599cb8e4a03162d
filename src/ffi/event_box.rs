//! What both C event types are made of, and the functions that they share.

use std::ffi::c_char;
use std::mem::take;

use super::StreamStatus;
use super::boundary::{guard_new, guard_out, json_argument, new_string};
use crate::decoder::Model;
use crate::error::Error;
use crate::event::{Decoded, KindNames};
use crate::field::Text;

/// The C struct of an event: its kind, and pointers into the Rust event.
pub(super) trait View: Default + 'static {
    type Event: Model;

    fn point_at(&mut self, event: &Self::Event);

    /// The text of a delta, which may share its memory with the frame.
    fn delta_of(event: &mut Self::Event) -> Option<&mut Text>;
}

/// C holds a pointer to `view`, which is also one to the whole box.
#[repr(C)]
struct EventBox<V: View> {
    view: V,
    decoded: Decoded<V::Event>,
}

#[inline(always)]
pub(super) fn export<V: View>(decoded: Decoded<V::Event>) -> *mut V {
    export_made(|| decoded)
}

#[inline(always)]
pub(super) fn export_made<V: View>(make: impl FnOnce() -> Decoded<V::Event>) -> *mut V {
    // Written in place: building it on the stack first cost a twentieth of the decoder's time.
    let whole = Box::into_raw(Box::<EventBox<V>>::new_uninit()).cast::<EventBox<V>>();
    // SAFETY: both fields are written before they are read. The box neither moves nor changes
    // again, so the pointers hold.
    unsafe {
        (&raw mut (*whole).decoded).write(make());
        (&raw mut (*whole).view).write(V::default());
        (*whole).view.point_at(&(*whole).decoded.event);
    }
    whole.cast()
}

/// # Safety
/// This and all below: `event` is NULL, or came from `export` and was not freed.
pub(super) unsafe fn decoded<'a, V: View>(event: *const V) -> Option<&'a Decoded<V::Event>> {
    // SAFETY: by this function's contract.
    unsafe { event.cast::<EventBox<V>>().as_ref() }.map(|whole| &whole.decoded)
}

#[inline]
pub(super) unsafe fn free<V: View>(event: *mut V) {
    // SAFETY: `export` made it as a box, which the caller gives up.
    unsafe {
        let Some(EventBox { decoded, .. }) = event.cast::<EventBox<V>>().as_mut() else { return };
        if let Some(delta) = V::delta_of(&mut decoded.event) {
            Text::drop_both(take(delta), take(&mut decoded.raw_json));
        }
        // Nothing in an event can panic as it is dropped.
        drop(Box::from_raw(event.cast::<EventBox<V>>()));
    }
}

pub(super) unsafe fn clone<V: View>(event: *const V) -> *mut V {
    // SAFETY: by this function's contract.
    guard_new(|| unsafe { decoded(event) }.cloned().map(export))
}

pub(super) unsafe fn text<V: View>(event: *const V, pick: fn(&Decoded<V::Event>) -> &Text) -> *const c_char {
    // SAFETY: by this function's contract.
    unsafe { decoded(event) }.map_or(c"".as_ptr(), |decoded| pick(decoded).as_ptr())
}

pub(super) unsafe fn ends_run<V: View>(event: *const V) -> bool {
    // SAFETY: by this function's contract.
    unsafe { decoded(event) }.is_some_and(|decoded| decoded.ends_run)
}

pub(super) unsafe fn to_json<V: View>(event: *const V) -> *mut c_char {
    // SAFETY: by this function's contract.
    guard_new(|| new_string(&unsafe { decoded(event) }?.to_json()))
}

/// # Safety
/// `json` is NULL or has `len` bytes; `out` and `error` are NULL or writable.
pub(super) unsafe fn from_json<V: View>(
    json: *const c_char,
    len: usize,
    out: *mut *mut V,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by this function's contract.
    unsafe { guard_out(out, error, || Decoded::from_json(&json_argument(json, len)?).map(export)) }
}

pub(super) fn kind_name<K: KindNames>(kind: u32) -> *const c_char {
    K::ALL.get(kind as usize).map_or(c"", |entry| entry.1).as_ptr()
}
