//! `lb_partial_json_t` and its look-ups.

use std::ffi::{CStr, c_char};

use super::StreamStatus;
use super::boundary::{Guarded, free_handle, guard_new, guard_status, new_handle, null_argument, put};
use super::json::{Lookup, found, found_text, look_up};
use crate::json::pointer::{JsonType, PartialJson, SoFar};

/// A tool call's arguments while they stream, for display only: it never says that they are whole.
/// A text only grows, and a value that was given never changes. One thread at a time may use it.
pub struct PartialJsonHandle(Guarded<PartialJson>);

/// # Safety
/// `handle` is NULL or live.
unsafe fn arguments<'a>(handle: *const PartialJsonHandle) -> Option<&'a PartialJson> {
    // SAFETY: by this function's contract.
    unsafe { handle.as_ref() }?.0.get()
}

fn with_status<T>(so_far: SoFar<T>) -> (T, Lookup) {
    match so_far {
        SoFar::Growing(value) => (value, Lookup::Growing),
        SoFar::Closed(value) => (value, Lookup::Found),
    }
}

/// Arguments of which nothing has come. Free them with `lb_partial_json_free`.
#[unsafe(no_mangle)]
pub extern "C" fn lb_partial_json_new() -> *mut PartialJsonHandle {
    guard_new(|| Some(new_handle(PartialJsonHandle(Guarded::new(PartialJson::new())))))
}

/// Frees the arguments, and with them every text that they lent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_partial_json_free(json: *mut PartialJsonHandle) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(json) }
}

/// Reads the `delta` of the call's next `tool_call_delta`, in time that depends on it alone.
/// Once the fragments are no JSON, or repeat a key, every look-up gives `LB_LOOKUP_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_partial_json_push(json: *mut PartialJsonHandle, fragment: *const c_char) -> StreamStatus {
    guard_status(|| {
        // SAFETY: by the contract of the C API.
        let handle = unsafe { json.as_mut() }.ok_or_else(|| null_argument("json"))?;
        if fragment.is_null() {
            return Err(null_argument("fragment"));
        }
        // SAFETY: by the contract of the C API.
        let fragment = unsafe { CStr::from_ptr(fragment) }.to_string_lossy();
        handle.0.with(|arguments| {
            arguments.push(&fragment);
            Ok(())
        })
    })
}

/// A string as far as it has come, and its length in bytes, lent until the next push. It is never
/// cut inside a character, and is `LB_LOOKUP_GROWING` until its closing quote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_partial_json_text(
    json: *const PartialJsonHandle,
    pointer: *const c_char,
    out: *mut *const c_char,
    len: *mut usize,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe {
        look_up(arguments(json), pointer, out, |json, pointer| {
            let (text, status) = with_status(json.text(pointer)?);
            put(len, text.len());
            Ok((found_text(text).0, status))
        })
    }
}

/// As `lb_json_type`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_partial_json_type(
    json: *const PartialJsonHandle,
    pointer: *const c_char,
    out: *mut JsonType,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(arguments(json), pointer, out, |json, pointer| json.type_of(pointer).map(found)) }
}

/// As `lb_json_integer`. A number is absent until its last digit is known.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_partial_json_integer(
    json: *const PartialJsonHandle,
    pointer: *const c_char,
    out: *mut i64,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(arguments(json), pointer, out, |json, pointer| json.integer(pointer).map(found)) }
}

/// As `lb_json_number`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_partial_json_number(
    json: *const PartialJsonHandle,
    pointer: *const c_char,
    out: *mut f64,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(arguments(json), pointer, out, |json, pointer| json.number(pointer).map(found)) }
}

/// As `lb_json_digits`, lent until the next push.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_partial_json_digits(
    json: *const PartialJsonHandle,
    pointer: *const c_char,
    out: *mut *const c_char,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(arguments(json), pointer, out, |json, pointer| json.digits(pointer).map(found_text)) }
}

/// As `lb_json_boolean`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_partial_json_boolean(
    json: *const PartialJsonHandle,
    pointer: *const c_char,
    out: *mut bool,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(arguments(json), pointer, out, |json, pointer| json.boolean(pointer).map(found)) }
}

/// How many items or members have begun: `LB_LOOKUP_GROWING` until the closing bracket, and always
/// for the outermost value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_partial_json_length(
    json: *const PartialJsonHandle,
    pointer: *const c_char,
    out: *mut usize,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(arguments(json), pointer, out, |json, pointer| json.length(pointer).map(with_status)) }
}

/// As `lb_json_key`, lent until the next push. A key is absent until its value is there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_partial_json_key(
    json: *const PartialJsonHandle,
    pointer: *const c_char,
    index: usize,
    out: *mut *const c_char,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(arguments(json), pointer, out, |json, pointer| json.key(pointer, index).map(found_text)) }
}
