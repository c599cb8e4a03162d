//! `lb_encoder_t` and its functions.

use std::ffi::c_char;

use super::StreamStatus;
use super::agent_event::AgentEventView;
use super::boundary::{
    Guarded, cause_of, free_handle, guard_new, new_handle, null_argument, put, required, with_handle,
};
use super::event_box::decoded;
use super::history::{self, HistoryHandle};
use crate::dialect::Dialect;
use crate::encode::Encoder;
use crate::error::Error;

/// Writes the events of one reply or run in a model's format, or as AG-UI. What was not whole is written as the
/// format's error. One thread at a time may use it.
pub struct EncoderHandle(Guarded<Encoder>);

/// # Safety
/// `handle` is NULL or a live encoder that no other thread uses.
unsafe fn change(handle: *mut EncoderHandle, body: impl FnOnce(&mut Encoder) -> Result<(), Error>) -> StreamStatus {
    // SAFETY: by this function's contract.
    unsafe { with_handle(handle, |handle| handle.0.with(body)) }
}

/// # Safety
/// As for `change`.
unsafe fn step(handle: *mut EncoderHandle, body: impl FnOnce(&mut Encoder)) -> StreamStatus {
    // SAFETY: by this function's contract.
    unsafe {
        change(handle, |encoder| {
            body(encoder);
            Ok(())
        })
    }
}

/// # Safety
/// As for `change`.
unsafe fn read<'a>(handle: *const EncoderHandle) -> Option<&'a Encoder> {
    // SAFETY: by this function's contract.
    unsafe { handle.as_ref() }?.0.get()
}

/// An encoder for one reply in this `lb_dialect_t`; NULL if there is none for it. `request` is what
/// `lb_history_from_request` has read, or NULL, and is not kept. Free it with `lb_encoder_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_new(dialect: u32, request: *const HistoryHandle) -> *mut EncoderHandle {
    // SAFETY: by the contract of the C API.
    let request = unsafe { history::read(request) };
    guard_new(|| {
        Some(new_handle(EncoderHandle(Guarded::new(Encoder::new(Dialect::from_number(dialect)?, request).ok()?))))
    })
}

/// Frees an encoder, and with it all that it lent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_free(encoder: *mut EncoderHandle) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(encoder) }
}

/// Sets whether the reply is a stream or one JSON object, before its first content. By default it is as the request
/// asks, and a stream without one. AG-UI is always a stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_set_streaming(encoder: *mut EncoderHandle, is_streamed: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(encoder, |encoder| encoder.set_streaming(is_streamed)) }
}

/// Writes what this event adds; nothing after an error or `lb_encoder_finish`. The event stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_push(encoder: *mut EncoderHandle, event: *const AgentEventView) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        change(encoder, |encoder| decoded(event).map(|event| encoder.push(event)).ok_or_else(|| null_argument("event")))
    }
}

/// Takes note of a skipped frame. The reply may have a hole, and so fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_push_bad_frame(encoder: *mut EncoderHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { step(encoder, Encoder::push_bad_frame) }
}

/// Ends the reply with an error of the program's own. `cause` is an `lb_error_cause_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_fail(
    encoder: *mut EncoderHandle,
    cause: u32,
    message: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        change(encoder, |encoder| {
            encoder.fail(cause_of(cause), &required(message, "message")?);
            Ok(())
        })
    }
}

/// Writes something that keeps a client waiting; Gemini and Ollama have no such thing. That starts the stream, so a
/// later error is no HTTP status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_ping(encoder: *mut EncoderHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { step(encoder, Encoder::ping) }
}

/// Says that no more events will come, and writes the end. Only now is a reply written as whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_finish(encoder: *mut EncoderHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { step(encoder, Encoder::finish) }
}

/// The bytes that are new since the last call, with a NUL after them, and their number in `*len` unless `len` is NULL.
/// They are lent until the next call of this function. Send the HTTP head when the first have come.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_take(encoder: *mut EncoderHandle, len: *mut usize) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe {
        let (mut start, mut count) = (c"".as_ptr(), 0);
        step(encoder, |encoder| {
            let bytes = encoder.take();
            (start, count) = (bytes.as_ptr().cast(), bytes.len());
        });
        put(len, count);
        start
    }
}

/// 200, unless the reply failed before anything was written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_http_status(encoder: *const EncoderHandle) -> u32 {
    // SAFETY: by the contract of the C API.
    unsafe { read(encoder) }.map_or(500, |encoder| encoder.http_status().into())
}

/// The `Content-Type` of the bytes. The text is static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_content_type(encoder: *const EncoderHandle) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { read(encoder) }.map_or(c"", Encoder::c_content_type).as_ptr()
}

/// The seconds to send as `Retry-After` with an error's status; 0 if the source has asked for no wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_encoder_retry_after(encoder: *const EncoderHandle) -> u64 {
    // SAFETY: by the contract of the C API.
    unsafe { read(encoder) }.and_then(Encoder::retry_after).map_or(0, |wait| wait.as_secs())
}
