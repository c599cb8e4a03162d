//! `lb_json_builder_t` and its functions.

use std::ffi::c_char;

use super::StreamStatus;
use super::boundary::{free_handle, guard_new, new_handle, new_string, required, with_handle};
use crate::json::pointer::JsonBuilder;

/// A builder with nothing set, which writes `{}`. Free it with `lb_json_builder_free`.
#[unsafe(no_mangle)]
pub extern "C" fn lb_json_builder_new() -> *mut JsonBuilder {
    guard_new(|| Some(new_handle(JsonBuilder::new())))
}

/// Frees a builder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_builder_free(builder: *mut JsonBuilder) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(builder) }
}

/// Sets a string. A pointer that is malformed, or that leads into a value which was set whole, is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_builder_set_text(
    builder: *mut JsonBuilder,
    pointer: *const c_char,
    text: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        with_handle(builder, |builder| {
            builder.set_text(&required(pointer, "pointer")?, &required(text, "text")?).map(drop)
        })
    }
}

/// Sets a whole number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_builder_set_integer(
    builder: *mut JsonBuilder,
    pointer: *const c_char,
    value: i64,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { with_handle(builder, |builder| builder.set_integer(&required(pointer, "pointer")?, value).map(drop)) }
}

/// Sets any number that is finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_builder_set_number(
    builder: *mut JsonBuilder,
    pointer: *const c_char,
    value: f64,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { with_handle(builder, |builder| builder.set_number(&required(pointer, "pointer")?, value).map(drop)) }
}

/// Sets `true` or `false`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_builder_set_boolean(
    builder: *mut JsonBuilder,
    pointer: *const c_char,
    value: bool,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { with_handle(builder, |builder| builder.set_boolean(&required(pointer, "pointer")?, value).map(drop)) }
}

/// Sets a value that is JSON already, such as `null`, `[]` or `0.10`. Nothing can be set inside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_builder_set_json(
    builder: *mut JsonBuilder,
    pointer: *const c_char,
    json: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        with_handle(builder, |builder| {
            builder.set_json(&required(pointer, "pointer")?, &required(json, "json")?).map(drop)
        })
    }
}

/// The value so far, on one line. Free it with `lb_string_free`. NULL if `builder` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_builder_to_json(builder: *const JsonBuilder) -> *mut c_char {
    // SAFETY: by the contract of the C API.
    guard_new(|| new_string(&unsafe { builder.as_ref() }?.to_json()))
}
