//! `lb_client_config_t` and its functions.

use std::ffi::c_char;
use std::time::Duration;

use crate::client::{Config, Language, OAuth, Timeout};
use crate::error::Error;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{guard_new, guard_out, new_handle, numbered};
use crate::ffi::callbacks::{free_unless_forked, set, text};

/// Settings that sign each request with an API key. Free them with `lb_client_config_free`.
/// A token that starts with "Bearer " is an OAuth token instead, and is sent unsigned.
/// NULL if an argument is NULL or not UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_from_apikey(
    app_key: *const c_char,
    app_secret: *const c_char,
    access_token: *const c_char,
) -> *mut Config {
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_new(|| {
            let (key, secret) = (text(app_key, "app_key").ok()?, text(app_secret, "app_secret").ok()?);
            Some(new_handle(Config::from_apikey(key, secret, text(access_token, "access_token").ok()?)))
        })
    }
}

/// The same from `LONGBRIDGE_APP_KEY`, `LONGBRIDGE_APP_SECRET` and `LONGBRIDGE_ACCESS_TOKEN`,
/// in the environment or else in a `.env` file.
///
/// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_from_apikey_env(
    out: *mut *mut Config,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_out(out, error, || Config::from_apikey_env().map(new_handle)) }
}

/// Settings that use an OAuth token which the program gets by itself, and renews with
/// `lb_client_set_bearer_token`.
/// NULL if an argument is NULL or not UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_from_bearer_token(
    client_id: *const c_char,
    token: *const c_char,
) -> *mut Config {
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_new(|| {
            Some(new_handle(Config::from_bearer_token(text(client_id, "client_id").ok()?, text(token, "token").ok()?)))
        })
    }
}

/// Settings that use a sign-in, whose token is refreshed as needed. They keep a share of it, and
/// take over its URL, CA file and proxy. NULL if `oauth` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_from_oauth(oauth: *const OAuth) -> *mut Config {
    // SAFETY: by the contract of the C API.
    unsafe { guard_new(|| oauth.as_ref().map(Config::from_oauth).map(new_handle)) }
}

/// Frees settings. A client that was made from them has its own copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_free(config: *mut Config) {
    // SAFETY: by the contract of the C API.
    unsafe { free_unless_forked(config) }
}

/// Sets the service's base URL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_set_http_url(config: *mut Config, url: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(config, |config| Ok(config.set_http_url(text(url, "url")?))) }
}

/// Sets the `lb_client_language_t`. The default is English.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_set_language(config: *mut Config, language: u32) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(config, |config| Ok(config.set_language(numbered(&Language::ALL, language)?))) }
}

/// Trusts the certificates in a PEM file, beside the system's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_set_ca_file(config: *mut Config, path: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(config, |config| Ok(config.set_ca_file(text(path, "path")?))) }
}

/// Sends every request through a proxy, in place of those that the environment names; "" means none.
/// The scheme is `http`, `https`, `socks5`, `socks5h`, `socks4` or `socks4a`, and `user:password@` may
/// stand before the host.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_set_proxy(config: *mut Config, url: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(config, |config| Ok(config.set_proxy(text(url, "url")?))) }
}

/// Sets one `lb_client_timeout_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_set_timeout(
    config: *mut Config,
    which: u32,
    milliseconds: u64,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(config, |config| {
            Ok(config.set_timeout(numbered(&Timeout::DEFAULTS, which)?.0, Duration::from_millis(milliseconds)))
        })
    }
}

/// Sets how often a request is repeated after a rate limit. The default is 5.
/// A failure to connect is retried too, but at most twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_set_retries(config: *mut Config, retries: u32) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(config, |config| Ok(config.set_retries(retries))) }
}

/// Switches the recovery of broken streams, which is on by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_set_recovery(config: *mut Config, on: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(config, |config| Ok(config.set_recovery(on))) }
}

/// Sets how many bytes a reply, or one frame of a stream, may have. The default is 16 MiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_set_reply_limit(config: *mut Config, bytes: usize) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(config, |config| Ok(config.set_reply_limit(bytes))) }
}

/// Appends every request and reply to a file, which `lbstream-replay --recording` plays back.
/// It holds what was said, but no credentials.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_config_set_recording(config: *mut Config, path: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(config, |config| Ok(config.set_recording(text(path, "path")?))) }
}
