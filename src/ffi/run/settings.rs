//! `lb_run_settings_t` and its functions.

use std::ffi::{c_char, c_void};
use std::time::Duration;

use crate::event::ToolCall;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{borrowed, guard_new, new_handle, null_argument, numbered, optional, required};
use crate::ffi::callbacks::{KeptUserData, ReleaseCallback, UserData, free_unless_forked, set};
use crate::ffi::provider::ProviderHandle;
use crate::history::ToolOutput;
use crate::run::{RunSettings, ToolPolicy};

/// Runs a tool, inside `lb_event_stream_next_agent_event` and on its thread. `call` is lent. It gives an output from
/// `lb_tool_output_new`, which the library frees, or NULL if the tool failed.
pub type ToolCallback = Option<unsafe extern "C" fn(call: *const ToolCall, user_data: *mut c_void) -> *mut ToolOutput>;

/// Settings with at most 25 turns, two retries for each, and no other limit. Free them with `lb_run_settings_free`.
#[unsafe(no_mangle)]
pub extern "C" fn lb_run_settings_new() -> *mut RunSettings {
    guard_new(|| Some(new_handle(RunSettings::new())))
}

/// Frees settings. A run has its own copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_free(settings: *mut RunSettings) {
    // SAFETY: by the contract of the C API.
    unsafe { free_unless_forked(settings) }
}

/// Sets how many turns a run may have. The calls of the last are not offered, and the run completes with `limit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_max_turns(settings: *mut RunSettings, turns: u32) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_max_turns(turns))) }
}

/// Sets how many calls a run may make. A turn that would pass the limit has none of its calls offered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_max_tool_calls(settings: *mut RunSettings, calls: u32) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_max_tool_calls(calls))) }
}

/// Sets how long a run may take, with its tools and questions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_time_limit(settings: *mut RunSettings, milliseconds: u64) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_time_limit(Duration::from_millis(milliseconds)))) }
}

/// Sets how often a turn is tried again after a rate limit, an outage or a broken connection.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_retries(settings: *mut RunSettings, retries: u32) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_retries(retries))) }
}

/// Sets an object whose members go into each request, and win over the history's own; NULL for none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_request_json(
    settings: *mut RunSettings,
    json: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_request_json(&optional(json)))) }
}

/// Has a turn tried again also when a part of it was shown. See `LB_TURN_RESTARTED_EVENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_restart_turns(settings: *mut RunSettings, on: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_restart_turns(on))) }
}

/// Sets whether a chat that has grown too long is summarised, as it is by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_trim_at_overflow(settings: *mut RunSettings, on: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_trim_at_overflow(on))) }
}

/// As `lb_decoder_set_think_tags`, but it is on by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_think_tags(settings: *mut RunSettings, on: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_think_tags(on))) }
}

/// Offers a tool as `lb_history_add_tool` does, and has the run call it: it gives `tool_executing` and `tool_result`,
/// and no `tool_call`. A name or schema that cannot be used fails the run. `release` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_add_tool(
    settings: *mut RunSettings,
    name: *const c_char,
    description: *const c_char,
    schema_json: *const c_char,
    run: ToolCallback,
    user_data: *mut c_void,
    release: ReleaseCallback,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        let kept = KeptUserData(UserData(user_data), release);
        set(settings, |settings| {
            let run = run.ok_or_else(|| null_argument("run"))?;
            Ok(settings.add_tool(
                &required(name, "name")?,
                &optional(description),
                &optional(schema_json),
                move |call| {
                    let output = run(call, kept.get());
                    if output.is_null() { ToolOutput::of_fault("") } else { *Box::from_raw(output) }
                },
            ))
        })
    }
}

/// Sets the `lb_tool_policy_t` of a tool of these settings or of the history. A name that no tool has fails the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_tool_policy(
    settings: *mut RunSettings,
    name: *const c_char,
    policy: u32,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(settings, |settings| {
            let policy = numbered(&[ToolPolicy::Allow, ToolPolicy::Ask, ToolPolicy::Hide], policy)?;
            Ok(settings.set_tool_policy(&required(name, "name")?, policy))
        })
    }
}

/// Sets how long one call may take, from its start. After that the model gets an error result, and the run goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_tool_timeout(
    settings: *mut RunSettings,
    milliseconds: u64,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_tool_timeout(Duration::from_millis(milliseconds)))) }
}

/// Sets how many tokens a run may read and write, with its summaries and subagents. It then sends no further request,
/// and completes with `limit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_token_budget(settings: *mut RunSettings, tokens: u64) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_token_budget(tokens))) }
}

/// Has the chat summarised as soon as a request has had more tokens than this, and not only at an overflow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_context_limit(settings: *mut RunSettings, tokens: u64) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_context_limit(tokens))) }
}

/// Has a copy of another provider make the summaries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_summary_provider(
    settings: *mut RunSettings,
    provider: *const ProviderHandle,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_summary_provider(borrowed(provider, "provider")?.0.clone()))) }
}

/// Sets the model that makes summaries; NULL for the chat's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_summary_model(
    settings: *mut RunSettings,
    model: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_summary_model(&optional(model)))) }
}

/// Sets what that model is told to keep; NULL for the library's own words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_set_summary_instructions(
    settings: *mut RunSettings,
    text: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(settings, |settings| Ok(settings.set_summary_instructions(&optional(text)))) }
}
