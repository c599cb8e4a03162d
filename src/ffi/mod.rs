//! The exported functions. Each checks its pointers, guards against panics, and calls safe code.
//!
//! Doc comments here are written for C readers, since they become the header's. Every function
//! has the same safety contract, which the header states once: a pointer is NULL or valid for
//! its type, and a handle is one that this library made and that was not freed.

#![allow(unsafe_code)]

mod agent_event;
mod boundary;
#[cfg(feature = "client")]
mod client;
mod conversation_event;
mod decoder;
mod error;
mod event_box;
mod history;
mod json;
mod json_builder;
mod json_partial;
mod provider;
mod transcript;

use std::ffi::c_char;

/// What a function came to.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamStatus {
    /// It worked. From a `next` function: there is an event.
    Ok = 0,
    /// All input so far is used up.
    NeedInput = 1,
    /// The input is over, and its last run reported its end.
    End = 2,
    /// A frame was skipped. Decoding goes on, so call again.
    BadFrame = 3,
    /// The input is over, but its last run never reported its end.
    Truncated = 4,
    /// A NULL, an unknown number, or a call that is not allowed now. Nothing was changed.
    InvalidArgument = 5,
    /// A fault inside the library. The handle can only be freed.
    Internal = 6,
    /// It failed, and the error says why.
    Failed = 7,
    /// The time to wait ran out.
    #[cfg_attr(not(feature = "client"), expect(dead_code))]
    TimedOut = 8,
}

/// The version of the library that is loaded, as "MAJOR.MINOR.PATCH". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn lb_stream_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Does nothing. The header of 0.2 refers to it.
#[unsafe(no_mangle)]
pub extern "C" fn lb_stream_version_0_2_or_newer() {}

/// Does nothing. This header refers to it, so that a program is refused an older library.
#[unsafe(no_mangle)]
pub extern "C" fn lb_stream_version_0_3_or_newer() {}

/// Frees any string that the library gave as `char *`. You may have changed or shortened it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_string_free(string: *mut c_char) {
    // SAFETY: by the contract of the C API.
    unsafe { boundary::free_string(string) }
}
