//! What the functions that take callbacks, times and strict text have in common.

use std::ffi::c_void;
#[cfg(feature = "client")]
use std::ffi::{CStr, c_char};
use std::time::Duration;

use super::StreamStatus;
use super::boundary::{free_handle, guard_status, null_argument};
use crate::error::Error;
use crate::runtime::process::RunningCallback;
use crate::runtime::process::is_forked;

/// The caller's pointer, which is only ever handed back to it.
#[derive(Clone, Copy)]
pub(super) struct UserData(pub *mut c_void);

// SAFETY: it is never dereferenced here, and the header says that callbacks run on other threads.
unsafe impl Send for UserData {}
// SAFETY: as for `Send`.
unsafe impl Sync for UserData {}

impl UserData {
    /// A closure that named the field would capture the bare pointer, which is not `Send`.
    pub fn get(self) -> *mut c_void {
        self.0
    }
}

/// Says that the library will not use this `user_data` again. It runs once, on any thread, unless the process is exiting.
pub type ReleaseCallback = Option<unsafe extern "C" fn(user_data: *mut c_void)>;

/// The pointer of a callback that outlives the function which took it.
pub(super) struct KeptUserData(pub UserData, pub ReleaseCallback);

impl KeptUserData {
    pub fn get(&self) -> *mut c_void {
        self.0.get()
    }
}

impl Drop for KeptUserData {
    fn drop(&mut self) {
        if let Some(release) = self.1
            && let Ok(_running) = RunningCallback::begin()
        {
            // SAFETY: by the contract of the C API; the callback that used the pointer is gone.
            unsafe { release(self.get()) };
        }
    }
}

/// # Safety
/// `text` is NULL or NUL-terminated, and outlives the result.
#[cfg(feature = "client")]
pub(super) unsafe fn optional_text<'a>(text: *const c_char, name: &str) -> Result<Option<&'a str>, Error> {
    if text.is_null() {
        return Ok(None);
    }
    // SAFETY: by this function's contract.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_str().map(Some).map_err(|_| Error::invalid_argument(format!("`{name}` is not UTF-8")))
}

/// # Safety
/// As for `optional_text`.
#[cfg(feature = "client")]
pub(super) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str, Error> {
    // SAFETY: by this function's contract.
    unsafe { optional_text(text, name) }?.ok_or_else(|| null_argument(name))
}

/// Runs a setter.
///
/// # Safety
/// `handle` is NULL or live, and no other thread uses it.
pub(super) unsafe fn set<T>(handle: *mut T, setter: impl FnOnce(&mut T) -> Result<&mut T, Error>) -> StreamStatus {
    // SAFETY: by this function's contract.
    guard_status(|| setter(unsafe { handle.as_mut() }.ok_or_else(|| null_argument("the handle"))?).map(drop))
}

/// A negative time means no limit.
pub(super) fn waiting_time(milliseconds: i64) -> Duration {
    u64::try_from(milliseconds).map_or(Duration::MAX, Duration::from_millis)
}

pub(super) fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

/// Frees a handle that may own connections. In the child of a fork it is left alone, since to
/// close them takes locks that a thread of the parent may have held.
///
/// # Safety
/// As for `free_handle`.
pub(super) unsafe fn free_unless_forked<T>(handle: *mut T) {
    if !is_forked() {
        // SAFETY: by this function's contract.
        unsafe { free_handle(handle) }
    }
}
