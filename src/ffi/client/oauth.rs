//! `lb_client_oauth_builder_t`, `lb_client_oauth_t`, and their functions.

use std::ffi::{c_char, c_void};
use std::sync::Arc;
use std::time::Duration;

use super::call::{CallHandle, DoneCallback, start};
use crate::client::{DeviceCode, OAuth, OAuthBuilder};
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{free_handle, guard_new, new_handle, null_argument};
use crate::ffi::callbacks::{UserData, free_unless_forked, set, text};
use crate::field::Text;

/// Shows the user the page at `url`, which is lent until it returns. It runs on a library thread.
/// `call` is lent too, so that it can cancel.
pub type OpenUrlCallback =
    Option<unsafe extern "C" fn(url: *const c_char, call: *const CallHandle, user_data: *mut c_void)>;

/// Shows the user the page and the code for a sign-in on another machine. It runs on a library thread.
/// `code` is lent until it returns, and so is `call`, so that it can cancel.
pub type DeviceCodeCallback =
    Option<unsafe extern "C" fn(code: *const DeviceCode, call: *const CallHandle, user_data: *mut c_void)>;

/// The settings of a sign-in. `port` is that of the registered redirect,
/// `http://localhost:PORT/callback`; 0 means 60355. Free them with `lb_client_oauth_builder_free`.
/// NULL if `client_id` is NULL or not UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_new(client_id: *const c_char, port: u16) -> *mut OAuthBuilder {
    // SAFETY: by the contract of the C API.
    unsafe { guard_new(|| Some(new_handle(OAuthBuilder::new(text(client_id, "client_id").ok()?, port)))) }
}

/// Frees the settings. A sign-in that is under way has its own copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_free(builder: *mut OAuthBuilder) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(builder) }
}

/// Sets the service's base URL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_set_http_url(
    builder: *mut OAuthBuilder,
    url: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(builder, |builder| Ok(builder.set_http_url(text(url, "url")?))) }
}

/// Trusts the certificates in a PEM file, beside the system's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_set_ca_file(
    builder: *mut OAuthBuilder,
    path: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(builder, |builder| Ok(builder.set_ca_file(text(path, "path")?))) }
}

/// Sets a proxy, as `lb_client_config_set_proxy` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_set_proxy(
    builder: *mut OAuthBuilder,
    url: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(builder, |builder| Ok(builder.set_proxy(text(url, "url")?))) }
}

/// Sets where the token file is kept. The default is `~/.longbridge/openapi/tokens`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_set_token_folder(
    builder: *mut OAuthBuilder,
    path: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(builder, |builder| Ok(builder.set_token_folder(text(path, "path")?))) }
}

/// Sets how long the user has in the browser (5 min), and a request for a token may take (30 s).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_set_timeouts(
    builder: *mut OAuthBuilder,
    browser_ms: u64,
    request_ms: u64,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(builder, |builder| {
            Ok(builder.set_timeouts(Duration::from_millis(browser_ms), Duration::from_millis(request_ms)))
        })
    }
}

/// Signs in, as a call whose reply has `oauth`. `open_url` runs only if no stored token can be
/// used or refreshed. Free the handle with `lb_call_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_build(
    builder: *const OAuthBuilder,
    open_url: OpenUrlCallback,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        start(done, user_data, |call| {
            let builder = builder.as_ref().ok_or_else(|| null_argument("builder"))?;
            let (open_url, user_data) = (open_url.ok_or_else(|| null_argument("open_url"))?, UserData(user_data));
            let call = Arc::clone(call);
            Ok(builder.build(move |url| open_url(Text::from(url).as_ptr(), Arc::as_ptr(&call), user_data.get())))
        })
    }
}

/// As `lb_client_oauth_builder_build`, for a machine without a browser: `show_code` gets a page and a
/// code, which the user enters on any other machine. The routes are undocumented.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_build_with_device_code(
    builder: *const OAuthBuilder,
    show_code: DeviceCodeCallback,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        start(done, user_data, |call| {
            let builder = builder.as_ref().ok_or_else(|| null_argument("builder"))?;
            let show_code = show_code.ok_or_else(|| null_argument("show_code"))?;
            let (call, user_data) = (Arc::clone(call), UserData(user_data));
            Ok(builder.build_with_device_code(move |code| show_code(code, Arc::as_ptr(&call), user_data.get())))
        })
    }
}

/// Registers a new OAuth client that redirects to the builder's port, as a call whose reply has
/// `registration`. The builder's own client id is not used, and may be "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_register(
    builder: *const OAuthBuilder,
    client_name: *const c_char,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        start(done, user_data, |_| {
            Ok(builder.as_ref().ok_or_else(|| null_argument("builder"))?.register(text(client_name, "client_name")?))
        })
    }
}

/// As `lb_client_oauth_sign_out`, for the stored token. With none, it succeeds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_builder_sign_out(
    builder: *const OAuthBuilder,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(builder.as_ref().ok_or_else(|| null_argument("builder"))?.sign_out())) }
}

/// Removes the token file and revokes the token. Calls of every client that shares this sign-in then
/// fail. If revoking fails, the reply says so, and the file is gone all the same. The route is undocumented.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_sign_out(
    oauth: *const OAuth,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(oauth.as_ref().ok_or_else(|| null_argument("oauth"))?.sign_out())) }
}

/// A share of a sign-in that outlives the reply. Free it with `lb_client_oauth_free`. NULL for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_clone(oauth: *const OAuth) -> *mut OAuth {
    // SAFETY: by the contract of the C API.
    unsafe { guard_new(|| oauth.as_ref().cloned().map(new_handle)) }
}

/// Frees what `lb_client_oauth_clone` gave. The token file stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_oauth_free(oauth: *mut OAuth) {
    // SAFETY: by the contract of the C API.
    unsafe { free_unless_forked(oauth) }
}
