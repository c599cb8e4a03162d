//! `lb_mcp_t` and its functions.

use std::ffi::c_char;
use std::ptr;
use std::time::Duration;

use super::program::program;
use crate::client::{McpServer, RunSettings, ToolPolicy};
use crate::error::Error;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{borrowed, guard_out, guard_status, new_handle};
use crate::ffi::callbacks::{free_unless_forked, set, text};

/// Starts an MCP server of either era, as `lb_acp_start` starts an agent. The first run that uses it shakes hands.
/// Any thread may use the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_mcp_start(
    argv: *const *const c_char,
    out: *mut *mut McpServer,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { lb_mcp_start_with_environment(argv, ptr::null(), out, error) }
}

/// The same with further variables, as for `lb_acp_start_with_environment`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_mcp_start_with_environment(
    argv: *const *const c_char,
    environment: *const *const c_char,
    out: *mut *mut McpServer,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_out(out, error, || McpServer::start(&program(argv, ptr::null(), environment)?).map(new_handle)) }
}

/// A server of streamable HTTP. It fails only for a URL that cannot be used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_mcp_at_url(
    url: *const c_char,
    out: *mut *mut McpServer,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_out(out, error, || McpServer::at_url(text(url, "url")?).map(new_handle)) }
}

/// Frees the handle. With the last of it and the settings and streams that use it, its program ends as for `lb_acp_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_mcp_free(mcp: *mut McpServer) {
    // SAFETY: by the contract of the C API.
    unsafe { free_unless_forked(mcp) }
}

/// Sets how long the handshake and the list of tools may take, and a call may go without progress: 60 s at first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_mcp_set_timeout(mcp: *const McpServer, milliseconds: u64) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_status(|| borrowed(mcp, "mcp").map(|mcp| mcp.set_timeout(Duration::from_millis(milliseconds)))) }
}

/// Sends a header with each request to a server at a URL, such as `Authorization`. Its value is treated as a credential.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_mcp_set_header(
    mcp: *const McpServer,
    name: *const c_char,
    value: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_status(|| borrowed(mcp, "mcp")?.set_header(text(name, "name")?, text(value, "value")?)) }
}

/// As `lb_client_config_set_ca_file`, for a server at a URL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_mcp_set_ca_file(mcp: *const McpServer, path: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_status(|| borrowed(mcp, "mcp")?.set_ca_file(text(path, "path")?)) }
}

/// As `lb_client_config_set_proxy`, for a server at a URL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_mcp_set_proxy(mcp: *const McpServer, url: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_status(|| borrowed(mcp, "mcp")?.set_proxy(text(url, "url")?)) }
}

/// Offers the server's tools. A run lists them when it starts, and calls them side by side. A tool whose name is taken,
/// or is one that providers refuse, is offered under another. `lb_run_settings_set_tool_policy` takes either name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_add_mcp(
    settings: *mut RunSettings,
    mcp: *const McpServer,
    needs_approval: bool,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        let policy = if needs_approval { ToolPolicy::Ask } else { ToolPolicy::Allow };
        set(settings, |settings| Ok(settings.add_mcp(borrowed(mcp, "mcp")?, policy)))
    }
}
