//! Pointer handling and the panic guard, in one place.

use std::borrow::Cow;
use std::ffi::{CStr, OsString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use super::StreamStatus;
use crate::error::{Error, ErrorKind};
use crate::event::ErrorCause;

/// Runs `body`, and turns a panic into an error.
#[inline]
pub(super) fn guard<T>(body: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Err(Error::from_panic(&*payload)))
}

pub(super) fn status_of(error: &Error) -> StreamStatus {
    match error.kind() {
        ErrorKind::InvalidArgument => StreamStatus::InvalidArgument,
        ErrorKind::Internal => StreamStatus::Internal,
        _ => StreamStatus::Failed,
    }
}

/// As `guard`, for a function that returns only a status.
pub(super) fn guard_status(body: impl FnOnce() -> Result<(), Error>) -> StreamStatus {
    match guard(body) {
        Ok(()) => StreamStatus::Ok,
        Err(error) => status_of(&error),
    }
}

/// As `guard`, for a function that returns a new object or NULL.
pub(super) fn guard_new<T>(body: impl FnOnce() -> Option<*mut T>) -> *mut T {
    match guard(|| Ok(body())) {
        Ok(Some(object)) => object,
        Ok(None) | Err(_) => ptr::null_mut(),
    }
}

/// As `guard`, for a function that writes a new object to `out`, or an error to `error` if asked.
///
/// # Safety
/// Both pointers are NULL or writable.
pub(super) unsafe fn guard_out<T>(
    out: *mut *mut T,
    error: *mut *mut Error,
    body: impl FnOnce() -> Result<*mut T, Error>,
) -> StreamStatus {
    // SAFETY: by this function's contract.
    unsafe {
        put(out, ptr::null_mut());
        guard_error(error, || if out.is_null() { Err(null_argument("out")) } else { body().map(|made| put(out, made)) })
    }
}

/// As `guard_status`, and writes an error to `error` if asked.
///
/// # Safety
/// `error` is NULL or writable.
pub(super) unsafe fn guard_error(error: *mut *mut Error, body: impl FnOnce() -> Result<(), Error>) -> StreamStatus {
    let cause = guard(body).err();
    let status = cause.as_ref().map_or(StreamStatus::Ok, status_of);
    // SAFETY: by this function's contract.
    unsafe { put(error, cause.filter(|_| !error.is_null()).map_or(ptr::null_mut(), new_handle)) };
    status
}

#[cold]
pub(super) fn null_argument(name: &str) -> Error {
    Error::invalid_argument(format!("`{name}` is NULL"))
}

/// Writes to an out-parameter, which may be uninitialised and so never becomes a reference.
///
/// # Safety
/// `out` is NULL or writable.
#[inline]
pub(super) unsafe fn put<T: Copy>(out: *mut T, value: T) {
    if !out.is_null() {
        // SAFETY: by this function's contract.
        unsafe { out.write(value) }
    }
}

/// # Safety
/// `start` is NULL or points to `len` values that outlive the result.
pub(super) unsafe fn items<'a, T>(start: *const T, len: usize, name: &str) -> Result<&'a [T], Error> {
    match len {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null_argument(name)),
        _ if len > isize::MAX as usize / size_of::<T>() => {
            Err(Error::invalid_argument(format!("the length of `{name}` is negative")))
        }
        // SAFETY: by this function's contract.
        _ => Ok(unsafe { slice::from_raw_parts(start, len) }),
    }
}

/// # Safety
/// As for `items`.
pub(super) unsafe fn json_argument<'a>(json: *const c_char, len: usize) -> Result<Cow<'a, str>, Error> {
    // SAFETY: by this function's contract.
    unsafe { items(json.cast::<u8>(), len, "json") }.map(String::from_utf8_lossy)
}

/// # Safety
/// `text` is NULL or a C string that outlives the result.
pub(super) unsafe fn optional<'a>(text: *const c_char) -> Cow<'a, str> {
    // SAFETY: by this function's contract.
    if text.is_null() { Cow::Borrowed("") } else { unsafe { CStr::from_ptr(text) }.to_string_lossy() }
}

/// # Safety
/// As for `optional`.
pub(super) unsafe fn required<'a>(text: *const c_char, name: &str) -> Result<Cow<'a, str>, Error> {
    // SAFETY: by this function's contract.
    if text.is_null() { Err(null_argument(name)) } else { Ok(unsafe { optional(text) }) }
}

/// # Safety
/// `handle` is NULL or live, and outlives the result.
pub(super) unsafe fn borrowed<'a, T>(handle: *const T, name: &str) -> Result<&'a T, Error> {
    // SAFETY: by this function's contract.
    unsafe { handle.as_ref() }.ok_or_else(|| null_argument(name))
}

/// # Safety
/// `handle` is NULL, or came from a box and is not used again.
pub(super) unsafe fn taken<T>(handle: *mut T, name: &str) -> Result<T, Error> {
    // SAFETY: by this function's contract.
    if handle.is_null() { Err(null_argument(name)) } else { Ok(*unsafe { Box::from_raw(handle) }) }
}

/// # Safety
/// As for `optional`.
pub(super) unsafe fn bytes_of<'a>(text: *const c_char, name: &str) -> Result<&'a [u8], Error> {
    // SAFETY: by this function's contract.
    if text.is_null() { Err(null_argument(name)) } else { Ok(unsafe { CStr::from_ptr(text) }.to_bytes()) }
}

/// Changes a handle that keeps no error.
///
/// # Safety
/// `handle` is NULL or live, and no other thread uses it.
pub(super) unsafe fn with_handle<T, R>(handle: *mut T, body: impl FnOnce(&mut T) -> Result<R, Error>) -> StreamStatus {
    // SAFETY: by this function's contract.
    guard_status(|| body(unsafe { handle.as_mut() }.ok_or_else(|| null_argument("the handle"))?).map(drop))
}

/// The value of an enum that C gave as an integer. `all` has them in the order of their numbers.
pub(super) fn numbered<T: Copy>(all: &[T], number: u32) -> Result<T, Error> {
    all.get(number as usize).copied().ok_or_else(|| Error::invalid_argument(format!("there is no number {number}")))
}

/// A failure must be told even with a number that is no cause.
pub(super) fn cause_of(number: u32) -> ErrorCause {
    use ErrorCause::*;
    numbered(&[Other, RateLimit, Unavailable, Quota, ContextOverflow, Auth, NotFound, InvalidRequest, Network], number)
        .unwrap_or(Other)
}

pub(super) fn new_handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

/// # Safety
/// `handle` is NULL, or came from a box and is not used again.
#[inline]
pub(super) unsafe fn free_handle<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: by this function's contract.
        let owned = unsafe { Box::from_raw(handle) };
        _ = catch_unwind(AssertUnwindSafe(|| drop(owned)));
    }
}

/// A string's block starts with the block's size, since the caller may move the string's NUL.
const SIZE_PREFIX: usize = size_of::<usize>();

/// A string for the caller to free with `lb_string_free`. None if a NUL would cut it short.
pub(super) fn new_string(text: &str) -> Option<*mut c_char> {
    if text.contains('\0') {
        return None;
    }
    let size = SIZE_PREFIX + text.len() + 1;
    let block: Box<[u8]> = [&size.to_ne_bytes(), text.as_bytes(), b"\0"].concat().into();
    Some(Box::into_raw(block).cast::<c_char>().wrapping_add(SIZE_PREFIX))
}

/// # Safety
/// `string` is NULL, or came from `new_string` and is not used again.
pub(super) unsafe fn free_string(string: *mut c_char) {
    if string.is_null() {
        return;
    }
    // SAFETY: `new_string` made this box, and wrote its size at its start, before the string.
    unsafe {
        let start = string.cast::<u8>().sub(SIZE_PREFIX);
        let size = start.cast::<usize>().read_unaligned();
        drop(Box::from_raw(ptr::slice_from_raw_parts_mut(start, size)));
    }
}

/// A handle whose state cannot be trusted after a panic, and so refuses all later calls.
pub(super) struct Guarded<T> {
    value: T,
    fault: Option<Error>,
}

impl<T> Guarded<T> {
    pub fn new(value: T) -> Self {
        Self { value, fault: None }
    }

    pub fn get(&self) -> Option<&T> {
        if self.fault.is_some() { None } else { Some(&self.value) }
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        if self.fault.is_some() { None } else { Some(&mut self.value) }
    }

    #[inline]
    pub fn with<R>(&mut self, body: impl FnOnce(&mut T) -> Result<R, Error>) -> Result<R, Error> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        let result = guard(|| body(&mut self.value));
        if let Err(error) = &result
            && error.kind() == ErrorKind::Internal
        {
            self.fault = Some(error.clone());
        }
        result
    }
}

/// A path or an argument, as the system spells it: any bytes, or on Windows UTF-8.
#[cfg(unix)]
pub(super) fn system_text(bytes: &[u8]) -> Result<OsString, Error> {
    Ok(std::os::unix::ffi::OsStringExt::from_vec(bytes.into()))
}

#[cfg(not(unix))]
pub(super) fn system_text(bytes: &[u8]) -> Result<OsString, Error> {
    str::from_utf8(bytes)
        .map(OsString::from)
        .map_err(|_| Error::invalid_argument("paths, arguments and variables must be UTF-8"))
}

/// # Safety
/// As for `optional`.
pub(super) unsafe fn path(path: *const c_char) -> Result<OsString, Error> {
    // SAFETY: by this function's contract.
    if path.is_null() { Err(null_argument("path")) } else { system_text(unsafe { CStr::from_ptr(path) }.to_bytes()) }
}
