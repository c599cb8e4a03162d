//! `lb_acp_t` and its functions.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::time::Duration;

use super::program::program;
use crate::client::AcpAgent;
use crate::error::Error;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{borrowed, guard_out, guard_status, items, new_handle, optional, required};
use crate::ffi::callbacks::free_unless_forked;
use crate::ffi::run::event_stream::{EventStreamHandle, open};

/// Starts a coding agent that speaks ACP, for one session in the folder `cwd`, which may be NULL for the host's own.
/// `argv` ends in NULL, and no shell reads it. Of the host's environment the agent gets only a small safe set.
///
/// It fails only if the program cannot be started. A handshake that fails is the first prompt's `error`.
/// Any thread may use the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_start(
    argv: *const *const c_char,
    cwd: *const c_char,
    out: *mut *mut AcpAgent,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { lb_acp_start_with_environment(argv, cwd, ptr::null(), out, error) }
}

/// The same with these variables too, in a list that ends in NULL. Each is `NAME=VALUE`, or `NAME` to pass the host's
/// own on, or `*` to pass on all. Any program gets the path, the home, the user, the locale and the like.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_start_with_environment(
    argv: *const *const c_char,
    cwd: *const c_char,
    environment: *const *const c_char,
    out: *mut *mut AcpAgent,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_out(out, error, || AcpAgent::start(&program(argv, cwd, environment)?).map(new_handle)) }
}

/// Frees the handle. With the last of it and its streams, the program's input is closed. This does not wait: in the
/// background the program is asked to end after 1 s, and after 4 s it is killed with its process group or job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_free(acp: *mut AcpAgent) {
    // SAFETY: by the contract of the C API.
    unsafe { free_unless_forked(acp) }
}

/// Goes on with an earlier session, whose id was the `chat_uid` of its `turn_start`. It is refused after the first prompt.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_load_session(acp: *const AcpAgent, id: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_status(|| borrowed(acp, "acp")?.load_session(&required(id, "id")?)) }
}

/// Sets how long the agent may take to open its session, or to end a cancelled prompt. It is 60 s at first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_set_timeout(acp: *const AcpAgent, milliseconds: u64) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_status(|| borrowed(acp, "acp").map(|acp| acp.set_timeout(Duration::from_millis(milliseconds)))) }
}

/// Adds a file to the next prompt, which fails if the agent takes none of that kind. `name` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_add_file(
    acp: *const AcpAgent,
    mime_type: *const c_char,
    bytes: *const c_void,
    len: usize,
    name: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_status(|| {
            borrowed(acp, "acp")?.add_file(
                &required(mime_type, "mime_type")?,
                items(bytes.cast(), len, "bytes")?,
                &optional(name),
            )
        })
    }
}

/// Adds a link to the next prompt, such as a `file://` URL, which the agent reads itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_add_file_url(
    acp: *const AcpAgent,
    mime_type: *const c_char,
    url: *const c_char,
    name: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_status(|| {
            borrowed(acp, "acp")?.add_file_url(
                &required(mime_type, "mime_type")?,
                &required(url, "url")?,
                &optional(name),
            )
        })
    }
}

/// Sends a prompt, once those before it have ended. Pull the events with `lb_event_stream_next_agent_event`, and
/// answer each `input_required`. Every failure, a NULL argument too, is the stream's last event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_prompt(acp: *mut AcpAgent, text: *const c_char) -> *mut EventStreamHandle {
    // SAFETY: by the contract of the C API.
    unsafe { open(|| borrowed(acp, "acp")?.start_prompt(&required(text, "text")?)) }
}
