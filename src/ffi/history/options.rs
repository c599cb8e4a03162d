//! The functions that set a history's options.

use std::ffi::c_char;

use super::{HistoryHandle, configure, set};
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{numbered, optional, required};
use crate::history::{Effort, History, ToolChoice};

/// Sets how many tokens a reply may have; 0 leaves it to the service. Each option is written as it was set,
/// and the service judges it. Where a format cannot carry one, `lb_history_request` refuses and names it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_max_tokens(history: *mut HistoryHandle, tokens: u32) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(history, configure, |history| history.set_max_tokens(tokens)) }
}

/// Sets how freely the model picks its words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_temperature(history: *mut HistoryHandle, temperature: f64) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { configure(history, &mut |history| history.set_temperature(temperature)) }
}

/// Sets the share of likely tokens that the model picks from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_top_p(history: *mut HistoryHandle, top_p: f64) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { configure(history, &mut |history| history.set_top_p(top_p)) }
}

/// Adds a text at which the model stops.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_stop_sequence(
    history: *mut HistoryHandle,
    text: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { configure(history, &mut |history| history.add_stop_sequence(&required(text, "text")?)) }
}

/// Sets the `lb_effort_t`, in place of any thinking budget.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_effort(history: *mut HistoryHandle, effort: u32) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        configure(history, &mut |history| {
            numbered(&[Effort::Default, Effort::None, Effort::Low, Effort::Medium, Effort::High], effort)
                .map(|effort| history.set_effort(effort))
        })
    }
}

/// Sets how many tokens the model may think for, in place of any effort; 0 sets neither. It too is a hint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_thinking_budget(history: *mut HistoryHandle, tokens: u32) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(history, configure, |history| history.set_thinking_budget(tokens)) }
}

/// Sets the `lb_tool_choice_t`. `name` is that of a named choice, and may otherwise be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_tool_choice(
    history: *mut HistoryHandle,
    choice: u32,
    name: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        configure(history, &mut |history| {
            let all = [ToolChoice::Auto, ToolChoice::None, ToolChoice::Required, ToolChoice::Named];
            history.set_tool_choice(numbered(&all, choice)?, &optional(name))
        })
    }
}

/// Sets whether one turn may have several calls, as it may by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_parallel_calls(history: *mut HistoryHandle, are_allowed: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(history, configure, |history| history.set_parallel_calls(are_allowed)) }
}

/// Has the service hold each call's arguments to its tool's schema.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_strict_tools(history: *mut HistoryHandle, are_strict: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(history, configure, |history| history.set_strict_tools(are_strict)) }
}

/// Has the answer be JSON that fits this JSON Schema; NULL for free text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_output_schema(
    history: *mut HistoryHandle,
    schema_json: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { configure(history, &mut |history| history.set_output_schema(&optional(schema_json))) }
}

/// Asks the service to cache the prompt, so that each turn of a loop pays only for what is new. It is a hint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_caching(history: *mut HistoryHandle, is_on: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(history, configure, |history| history.set_caching(is_on)) }
}

/// Asks OpenAI for a summary of the reasoning, which it gives only to verified organisations. It is a hint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_reasoning_summary(history: *mut HistoryHandle, is_on: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(history, configure, |history| history.set_reasoning_summary(is_on)) }
}

/// Takes back every option.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_clear_options(history: *mut HistoryHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(history, configure, History::clear_options) }
}
