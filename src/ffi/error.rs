//! `lb_stream_error_t` and its functions.

use std::ffi::c_char;

use super::boundary::free_handle;
use crate::error::{Error, ErrorDetails, ErrorKind};
use crate::field::Text;

/// # Safety
/// `error` is NULL or a live error.
unsafe fn detail<T: Default>(error: *const Error, pick: fn(&ErrorDetails) -> T) -> T {
    // SAFETY: by this function's contract.
    unsafe { error.as_ref() }.map(|error| pick(&error.0)).unwrap_or_default()
}

/// # Safety
/// As for `detail`.
unsafe fn text(error: *const Error, pick: fn(&ErrorDetails) -> &Text) -> *const c_char {
    // SAFETY: by this function's contract.
    unsafe { error.as_ref() }.map_or(c"".as_ptr(), |error| pick(&error.0).as_ptr())
}

/// The kind of failure; for NULL, an invalid argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_kind(error: *const Error) -> ErrorKind {
    // SAFETY: by the contract of the C API.
    unsafe { detail(error, |details| details.kind) }
}

/// The cause, on one line and with no control characters. The error owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_message(error: *const Error) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { text(error, |details| &details.message) }
}

/// Which frame was bad, counted from 1; else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_frame_number(error: *const Error) -> u64 {
    // SAFETY: by the contract of the C API.
    unsafe { detail(error, |details| details.frame_number) }
}

/// Where in the input the bad frame's first data line starts; else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_byte_offset(error: *const Error) -> u64 {
    // SAFETY: by the contract of the C API.
    unsafe { detail(error, |details| details.byte_offset) }
}

/// The first bytes of the bad frame or reply, with control characters escaped. The error owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_excerpt(error: *const Error) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { text(error, |details| &details.excerpt) }
}

/// The service's own error code; else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_code(error: *const Error) -> i64 {
    // SAFETY: by the contract of the C API.
    unsafe { detail(error, |details| details.code) }
}

/// The reply's HTTP status; else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_http_status(error: *const Error) -> u16 {
    // SAFETY: by the contract of the C API.
    unsafe { detail(error, |details| details.http_status) }
}

/// The id under which the service logged the request; else "". The error owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_trace_id(error: *const Error) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { text(error, |details| &details.trace_id) }
}

/// The chat of a run that could not be followed to its end; else "". The error owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_chat_uid(error: *const Error) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { text(error, |details| &details.chat_uid) }
}

/// The message of that run; else "". The error owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_message_id(error: *const Error) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { text(error, |details| &details.message_id) }
}

/// How many milliseconds the reply's `Retry-After` asks the client to wait; else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_retry_after_ms(error: *const Error) -> u64 {
    // SAFETY: by the contract of the C API.
    let wait = unsafe { detail(error, |details| details.retry_after) };
    // Kept to what a signed count holds, as C++ has it.
    wait.unwrap_or_default().as_millis().min(i64::MAX as u128) as u64
}

/// Frees an error that a function wrote to its `error` parameter. A `const` error is only lent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_stream_error_free(error: *mut Error) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(error) }
}
