//! `lb_acp_t` and its functions.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::time::Duration;
use std::{io, ptr};

use super::program::{program, words};
use crate::client::AcpAgent;
use crate::error::Error;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{borrowed, guard_out, guard_status, items, new_handle, null_argument, optional, required};
use crate::ffi::callbacks::{KeptUserData, ReleaseCallback, UserData, free_unless_forked, text};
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

/// Goes on with an earlier session, whose id was the `chat_uid` of its `turn_start`. It is refused once a
/// session has been asked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_load_session(acp: *const AcpAgent, id: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_status(|| borrowed(acp, "acp")?.load_session(&required(id, "id")?)) }
}

/// Sets how long the agent may take to answer a call, or to end a cancelled prompt. It is 60 s at first.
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

/// Has the agent start this MCP server for its session, which must not have been asked for yet. `argv` and
/// `environment`, which may be NULL, are as for `lb_acp_start_with_environment`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_add_mcp_program(
    acp: *const AcpAgent,
    name: *const c_char,
    argv: *const *const c_char,
    environment: *const *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_status(|| {
            borrowed(acp, "acp")?.add_mcp_program(text(name, "name")?, &program(argv, ptr::null(), environment)?)
        })
    }
}

/// The same for a server of streamable HTTP. `headers` is NULL, or a list of "Name: value" that ends in NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_add_mcp_url(
    acp: *const AcpAgent,
    name: *const c_char,
    url: *const c_char,
    headers: *const *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe {
        let lines = (!headers.is_null()).then(|| words(headers)).into_iter().flatten();
        let pairs =
            lines.map(|line| str::from_utf8(line).ok()?.split_once(':').map(|(name, value)| (name, value.trim())));
        let pairs: Vec<_> = pairs
            .collect::<Option<_>>()
            .ok_or_else(|| Error::invalid_argument("a header has no colon, or is not UTF-8"))?;
        borrowed(acp, "acp")?.add_mcp_url(text(name, "name")?, text(url, "url")?, &pairs)
    })
}

/// Gives the bytes of the file at an absolute path, and their number in `*len`; NULL if there is no such file. They
/// are copied before the next call. It runs on a library thread, one call at a time.
pub type ReadFileCallback =
    Option<unsafe extern "C" fn(path: *const c_char, len: *mut usize, user_data: *mut c_void) -> *const c_char>;

/// Makes these `len` bytes of UTF-8 the file at an absolute path, and gives whether it did. It runs as the above.
pub type WriteFileCallback = Option<
    unsafe extern "C" fn(path: *const c_char, content: *const c_char, len: usize, user_data: *mut c_void) -> bool,
>;

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_encoded_bytes())?)
}

/// Lets the agent read files through `read`, so that it sees unsaved buffers. It is refused after the first call or
/// prompt. `release`, unless it is NULL, also runs then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_set_file_reader(
    acp: *const AcpAgent,
    read: ReadFileCallback,
    user_data: *mut c_void,
    release: ReleaseCallback,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe {
        let kept = KeptUserData(UserData(user_data), release);
        let read = read.ok_or_else(|| null_argument("read"))?;
        borrowed(acp, "acp")?.set_file_reader(move |path| {
            let mut len = 0;
            let start = read(c_path(path)?.as_ptr(), &mut len, kept.get());
            if start.is_null() {
                return Err(io::ErrorKind::NotFound.into());
            }
            items(start.cast::<u8>(), len, "the file").map(Vec::from).map_err(io::Error::other)
        })
    })
}

/// The same for writing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_acp_set_file_writer(
    acp: *const AcpAgent,
    write: WriteFileCallback,
    user_data: *mut c_void,
    release: ReleaseCallback,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe {
        let kept = KeptUserData(UserData(user_data), release);
        let write = write.ok_or_else(|| null_argument("write"))?;
        borrowed(acp, "acp")?.set_file_writer(move |path, content| {
            let is_written =
                write(c_path(path)?.as_ptr(), format!("{content}\0").as_ptr().cast(), content.len(), kept.get());
            if is_written { Ok(()) } else { Err(io::Error::other("the host has not written the file")) }
        })
    })
}
