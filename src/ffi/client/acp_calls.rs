//! What a host asks of a coding agent beside prompts.

use std::ffi::{c_char, c_void};

use super::call::{CallHandle, DoneCallback, start};
use crate::client::{AcpAgent, AcpState};
use crate::ffi::boundary::{borrowed, free_handle, guard_new, new_handle};
use crate::ffi::callbacks::text;

/// A copy of what the agent has said so far, which is up to date before the event that tells of a change is given.
/// Free it with `lb_acp_state_free`. NULL if `acp` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_state(acp: *const AcpAgent) -> *mut AcpState {
    // SAFETY: by the contract of the C API.
    guard_new(|| Some(new_handle(unsafe { acp.as_ref() }?.state())))
}

/// Frees what `lb_acp_state` gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_state_free(state: *mut AcpState) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(state) }
}

/// Shakes hands, which shows how the agent can sign in. Each other call, and a prompt, does so first if need be.
/// The reply has `acp_state`. An agent that wants a sign-in gives an error of the kind `SIGN_IN`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_connect(
    acp: *const AcpAgent,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(borrowed(acp, "acp")?.connect())) }
}

/// Signs in by the id of one of the state's `sign_ins`. The agent may open a browser, so this has no limit of time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_authenticate(
    acp: *const AcpAgent,
    id: *const c_char,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(borrowed(acp, "acp")?.authenticate(text(id, "id")?))) }
}

/// Opens the session, which shows its modes, models and options. The setters and a prompt do so first if need be.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_open_session(
    acp: *const AcpAgent,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(borrowed(acp, "acp")?.open_session())) }
}

/// Chooses one of the state's `modes`, also while a prompt is under way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_set_mode(
    acp: *const AcpAgent,
    id: *const c_char,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(borrowed(acp, "acp")?.set_mode(text(id, "id")?))) }
}

/// Chooses one of the state's `models`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_set_model(
    acp: *const AcpAgent,
    id: *const c_char,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(borrowed(acp, "acp")?.set_model(text(id, "id")?))) }
}

/// Sets one of the state's `options` to the id of one of its choices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_set_option(
    acp: *const AcpAgent,
    id: *const c_char,
    value: *const c_char,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(borrowed(acp, "acp")?.set_option(text(id, "id")?, text(value, "value")?))) }
}

/// Lists the agent's earlier sessions in its folder, through all the pages. The reply has `acp_sessions`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_sessions(
    acp: *const AcpAgent,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(borrowed(acp, "acp")?.sessions())) }
}
