//! Those functions of `lb_provider_t` that need the client.

use std::ffi::{c_char, c_void};
use std::time::Duration;

use super::call::{CallHandle, DoneCallback, start};
use crate::client::Timeout;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{borrowed, null_argument, numbered};
use crate::ffi::callbacks::{KeptUserData, ReleaseCallback, UserData, optional_text, set, text};
use crate::ffi::provider::ProviderHandle;

/// Gives the key for the next request, or NULL to fail it with the cause `auth`. `was_refused` says that the service
/// has just refused the last key. It runs on a library thread, never on two at once, and may block. The text must
/// last until the callback next runs. One that is running outlives a cancel or a free, so free its data in `release`.
pub type KeyCallback = Option<unsafe extern "C" fn(was_refused: bool, user_data: *mut c_void) -> *const c_char>;

/// Lists the provider's models, through all the pages. The reply has `models`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_models(
    provider: *const ProviderHandle,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(borrowed(provider, "provider")?.0.models())) }
}

/// As `lb_client_config_set_ca_file`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_ca_file(provider: *mut ProviderHandle, path: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(provider, |handle| {
            handle.0.set_ca_file(text(path, "path")?);
            Ok(handle)
        })
    }
}

/// As `lb_client_config_set_proxy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_proxy(provider: *mut ProviderHandle, url: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(provider, |handle| {
            handle.0.set_proxy(text(url, "url")?);
            Ok(handle)
        })
    }
}

/// As `lb_client_config_set_recording`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_recording(provider: *mut ProviderHandle, path: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(provider, |handle| {
            handle.0.set_recording(text(path, "path")?);
            Ok(handle)
        })
    }
}

/// Sets one `lb_client_timeout_t`: that to connect; that of silence, which is 10 minutes here; one of the two delays
/// of a retry; or that of a request, for the list of models.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_timeout(
    provider: *mut ProviderHandle,
    which: u32,
    milliseconds: u64,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(provider, |handle| {
            handle.0.set_timeout(numbered(&Timeout::DEFAULTS, which)?.0, Duration::from_millis(milliseconds));
            Ok(handle)
        })
    }
}

/// Has `get_key` give the key before each request, for one that expires. A refused key then earns a turn one more try.
/// `release` may be NULL. It runs also if this is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_key_callback(
    provider: *mut ProviderHandle,
    get_key: KeyCallback,
    user_data: *mut c_void,
    release: ReleaseCallback,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        let kept = KeptUserData(UserData(user_data), release);
        set(provider, |handle| {
            let get_key = get_key.ok_or_else(|| null_argument("get_key"))?;
            handle.0.set_key_callback(move |was_refused| {
                Some(optional_text(get_key(was_refused, kept.get()), "key").ok()??.into())
            });
            Ok(handle)
        })
    }
}
