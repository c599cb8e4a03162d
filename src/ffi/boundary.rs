//! Pointer handling and the panic guard, in one place.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use super::StreamStatus;
use crate::error::{Error, ErrorKind};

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
    guard(body).map_or_else(|error| status_of(&error), |()| StreamStatus::Ok)
}

/// As `guard`, for a function that returns a new object or NULL.
pub(super) fn guard_new<T>(body: impl FnOnce() -> Option<*mut T>) -> *mut T {
    guard(|| Ok(body())).ok().flatten().unwrap_or(ptr::null_mut())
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
    let result = if out.is_null() { Err(null_argument("out")) } else { guard(body) };
    let status = result.as_ref().map_or_else(status_of, |_| StreamStatus::Ok);
    // SAFETY: by this function's contract.
    unsafe {
        put(out, result.as_ref().map_or(ptr::null_mut(), |object| *object));
        put(error, result.err().filter(|_| !error.is_null()).map_or(ptr::null_mut(), new_handle));
    }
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
pub(super) unsafe fn json_argument<'a>(json: *const c_char, len: usize) -> Result<std::borrow::Cow<'a, str>, Error> {
    // SAFETY: by this function's contract.
    unsafe { items(json.cast::<u8>(), len, "json") }.map(String::from_utf8_lossy)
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

pub(super) fn new_string(text: &str) -> Option<*mut c_char> {
    CString::new(text).ok().map(CString::into_raw)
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
        self.fault.is_none().then_some(&self.value)
    }

    #[inline]
    pub fn with<R>(&mut self, body: impl FnOnce(&mut T) -> Result<R, Error>) -> Result<R, Error> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        guard(|| body(&mut self.value)).inspect_err(|error| {
            self.fault = (error.kind() == ErrorKind::Internal).then(|| error.clone());
        })
    }
}
