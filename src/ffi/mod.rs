//! The exported functions. Each checks its pointers, guards against panics, and calls safe code.
//!
//! Doc comments here are written for C readers, since they become the header's. Every function
//! has the same safety contract, which the header states once: a pointer is NULL or valid for
//! its type, and a handle is one that this library made and that was not freed.

#![allow(unsafe_code)]

mod agent_event;
mod boundary;
mod callbacks;
#[cfg(feature = "client")]
mod client;
mod conversation_event;
mod decoder;
mod encoder;
mod error;
mod event_box;
mod history;
mod json;
mod json_builder;
mod json_partial;
mod provider;
mod run;
mod status;
mod transcript;

use std::ffi::c_char;

pub use status::StreamStatus;

/// The version of the library that is loaded, as "MAJOR.MINOR.PATCH". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn lb_stream_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Frees any string that the library gave as `char *`. You may have changed or shortened it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_string_free(string: *mut c_char) {
    // SAFETY: by the contract of the C API.
    unsafe { boundary::free_string(string) }
}
