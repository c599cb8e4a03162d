//! `lb_tool_output_t` and its functions.

use std::ffi::{c_char, c_void};

use super::{HistoryHandle, change};
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{borrowed, free_handle, guard_new, items, new_handle, optional, required, with_handle};
use crate::history::ToolOutput;

/// An output with nothing in it yet. `is_error` tells the model that the tool failed. Free it with `lb_tool_output_free`.
#[unsafe(no_mangle)]
pub extern "C" fn lb_tool_output_new(is_error: bool) -> *mut ToolOutput {
    guard_new(|| Some(new_handle(ToolOutput::new(is_error))))
}

/// The output of a tool that broke. The model hears only that it failed, and `cause` goes to your program, as the
/// `fault` of the `tool_result`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_tool_output_of_fault(cause: *const c_char) -> *mut ToolOutput {
    // SAFETY: by the contract of the C API.
    guard_new(|| Some(new_handle(ToolOutput::of_fault(&unsafe { optional(cause) }))))
}

/// Frees an output. Whoever was given it has a copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_tool_output_free(output: *mut ToolOutput) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(output) }
}

/// Adds text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_tool_output_add_text(output: *mut ToolOutput, text: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { with_handle(output, |output| required(text, "text").map(|text| output.add_text(text.as_bytes()))) }
}

/// Adds a file, as `lb_history_add_user_file` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_tool_output_add_file(
    output: *mut ToolOutput,
    mime_type: *const c_char,
    bytes: *const c_void,
    len: usize,
    name: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        with_handle(output, |output| {
            output.add_file(&required(mime_type, "mime_type")?, items(bytes.cast(), len, "bytes")?, &optional(name))
        })
    }
}

/// Adds a file that the provider fetches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_tool_output_add_file_url(
    output: *mut ToolOutput,
    mime_type: *const c_char,
    url: *const c_char,
    name: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        with_handle(output, |output| {
            output.add_file_url(&required(mime_type, "mime_type")?, &required(url, "url")?, &optional(name))
        })
    }
}

/// Sets whether the tool failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_tool_output_set_error(output: *mut ToolOutput, is_error: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        with_handle(output, |output| {
            output.set_error(is_error);
            Ok(())
        })
    }
}

/// Says that the user has seen and accepted the `pending_safety_checks` in the arguments of a `computer_call`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_tool_output_acknowledge_safety_checks(output: *mut ToolOutput) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        with_handle(output, |output| {
            output.acknowledge_safety_checks();
            Ok(())
        })
    }
}

/// Gives the result of the last turn's call with this id, from `lb_history_call_id`. One that comes too late, when
/// the chat has gone on without its call, is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_tool_output(
    history: *mut HistoryHandle,
    call_id: *const c_char,
    output: *const ToolOutput,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        change(history, &mut |history| {
            history.add_tool_output(&required(call_id, "call_id")?, borrowed(output, "output")?.clone())
        })
    }
}
