//! `lb_json_t` and its look-ups.

use std::ffi::{CStr, c_char};

use super::boundary::{free_handle, guard, guard_new, new_handle, new_string, put};
use crate::json::pointer::{JsonDocument, JsonType, LookupError};

/// What a look-up came to. In C it writes to its out-parameters only if the value is found or
/// growing, so they can hold a default; each of them may be NULL.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// The value is there.
    Found = 0,
    /// Nothing is at the pointer; in partial JSON, nothing yet.
    Absent = 1,
    /// A value of another type is there, which may be null.
    OtherType = 2,
    /// The number is too large for the type that was asked for.
    OutOfRange = 3,
    /// The JSON or the pointer is NULL or malformed.
    Invalid = 4,
    /// Only in partial JSON: this is the text or the length so far, and more may come.
    Growing = 5,
}

/// One whole JSON value, read once for look-ups by JSON Pointer. Any number of threads may read it.
pub struct JsonHandle(JsonDocument);

/// Runs `find`, which gives a value and its status, and writes that value to `out`.
///
/// # Safety
/// `pointer` is NULL or a C string, and `out` is NULL or writable.
pub(super) unsafe fn look_up<S, T: Copy>(
    source: Option<S>,
    pointer: *const c_char,
    out: *mut T,
    find: impl FnOnce(S, &str) -> Result<(T, Lookup), LookupError>,
) -> Lookup {
    let Some(source) = source.filter(|_| !pointer.is_null()) else { return Lookup::Invalid };
    // SAFETY: by this function's contract.
    let Ok(pointer) = unsafe { CStr::from_ptr(pointer) }.to_str() else { return Lookup::Invalid };
    match guard(|| Ok(find(source, pointer))) {
        Ok(Ok((value, status))) => {
            // SAFETY: by this function's contract.
            unsafe { put(out, value) };
            status
        }
        Ok(Err(LookupError::Absent)) => Lookup::Absent,
        Ok(Err(LookupError::OtherType)) => Lookup::OtherType,
        Ok(Err(LookupError::OutOfRange)) => Lookup::OutOfRange,
        Ok(Err(LookupError::Invalid)) | Err(_) => Lookup::Invalid,
    }
}

pub(super) fn found<T>(value: T) -> (T, Lookup) {
    (value, Lookup::Found)
}

/// Every text that a look-up gives has a NUL after it.
pub(super) fn found_text(text: &str) -> (*const c_char, Lookup) {
    found(text.as_ptr().cast())
}

/// Reads JSON, such as any `_json` member of an event; NULL if it is not JSON. "" stands for no
/// value, so all is absent in it. Free it with `lb_json_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_new(json: *const c_char) -> *mut JsonHandle {
    guard_new(|| {
        if json.is_null() {
            return None;
        }
        // SAFETY: by the contract of the C API.
        let json = unsafe { CStr::from_ptr(json) }.to_string_lossy();
        Some(new_handle(JsonHandle(JsonDocument::parse(&json).ok()?)))
    })
}

/// Frees the JSON, and with it every text that it lent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_free(json: *mut JsonHandle) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(json) }
}

/// The type of the value at `pointer`, which is a JSON Pointer such as "/files/0/path", or "" for
/// the outermost value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_type(json: *const JsonHandle, pointer: *const c_char, out: *mut JsonType) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(json.as_ref(), pointer, out, |json, pointer| json.0.type_of(pointer).map(found)) }
}

/// A string, with its escapes undone, lent until `json` is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_text(
    json: *const JsonHandle,
    pointer: *const c_char,
    out: *mut *const c_char,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(json.as_ref(), pointer, out, |json, pointer| json.0.text(pointer).map(found_text)) }
}

/// A number without a fraction, exactly. `3.0` and `1e3` are integers too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_integer(json: *const JsonHandle, pointer: *const c_char, out: *mut i64) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(json.as_ref(), pointer, out, |json, pointer| json.0.integer(pointer).map(found)) }
}

/// Any number, rounded to the nearest double.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_number(json: *const JsonHandle, pointer: *const c_char, out: *mut f64) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(json.as_ref(), pointer, out, |json, pointer| json.0.number(pointer).map(found)) }
}

/// Any number as it was written, for one that must not be rounded. It is lent until `json` is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_digits(
    json: *const JsonHandle,
    pointer: *const c_char,
    out: *mut *const c_char,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(json.as_ref(), pointer, out, |json, pointer| json.0.digits(pointer).map(found_text)) }
}

/// `true` or `false`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_boolean(json: *const JsonHandle, pointer: *const c_char, out: *mut bool) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(json.as_ref(), pointer, out, |json, pointer| json.0.boolean(pointer).map(found)) }
}

/// How many items an array has, or how many keys an object has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_length(json: *const JsonHandle, pointer: *const c_char, out: *mut usize) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(json.as_ref(), pointer, out, |json, pointer| json.0.length(pointer).map(found)) }
}

/// An object's key number `index`, from 0, in the order written. It is lent until `json` is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_key(
    json: *const JsonHandle,
    pointer: *const c_char,
    index: usize,
    out: *mut *const c_char,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe { look_up(json.as_ref(), pointer, out, |json, pointer| json.0.key(pointer, index).map(found_text)) }
}

/// The value at `pointer`, with all that is in it, as JSON text. Numbers keep their digits. Free it with `lb_string_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_json_subtree(
    json: *const JsonHandle,
    pointer: *const c_char,
    out: *mut *mut c_char,
) -> Lookup {
    // SAFETY: by the contract of the C API.
    unsafe {
        look_up(json.as_ref(), pointer, out, |json, pointer| {
            let subtree = json.0.json(pointer)?;
            Ok(found(if out.is_null() {
                std::ptr::null_mut()
            } else {
                new_string(&subtree).ok_or(LookupError::Invalid)?
            }))
        })
    }
}
