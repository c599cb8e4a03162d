//! `lb_provider_t` and those of its functions that need no client.

use std::ffi::c_char;
use std::ptr;
use std::sync::LazyLock;

use super::StreamStatus;
use super::boundary::{borrowed, free_handle, guard_new, guard_out, new_handle, optional, required, with_handle};
use super::callbacks::free_unless_forked;
use super::history::{HistoryHandle, change, dialect_of};
use crate::agent::ProviderClient;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::field::Text;
use crate::provider::{Provider, ProviderRequest};

/// A service that runs models, with its URL and key. A setting that cannot be used is reported by the request or
/// the run. Many threads may use it at once, but none while another changes it.
pub struct ProviderHandle(pub(super) ProviderClient);

fn export(provider: Provider) -> *mut ProviderHandle {
    new_handle(ProviderHandle(ProviderClient::from(provider)))
}

/// # Safety
/// `handle` is NULL or live, and no other thread uses it.
unsafe fn set(
    handle: *mut ProviderHandle,
    setter: impl FnOnce(&mut Provider) -> Result<&mut Provider, Error>,
) -> StreamStatus {
    // SAFETY: by this function's contract.
    unsafe { with_handle(handle, |handle| setter(handle.0.as_mut()).map(drop)) }
}

/// The name of the provider with this index, for a list to pick from; NULL past the last. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn lb_provider_name_at(index: usize) -> *const c_char {
    static NAMES: LazyLock<Vec<Text>> = LazyLock::new(|| Provider::names().map(Into::into).collect());
    NAMES.get(index).map_or(ptr::null(), |name| name.as_ptr())
}

/// The provider of this name, such as "anthropic" or "ollama", with the URL and key that its variables in the
/// environment give. It fails only for an unknown name.
///
/// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_new(
    name: *const c_char,
    out: *mut *mut ProviderHandle,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_out(out, error, || Provider::new(&required(name, "name")?).map(export)) }
}

/// Any other service that speaks the `lb_dialect_t` of one of the six model formats. A history knows its turns by `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_custom(
    name: *const c_char,
    dialect: u32,
    base_url: *const c_char,
    out: *mut *mut ProviderHandle,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_out(out, error, || {
            Provider::custom(&required(name, "name")?, dialect_of(dialect)?, &required(base_url, "base_url")?)
                .map(export)
        })
    }
}

/// A copy, which shares the connections. NULL if `provider` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_clone(provider: *const ProviderHandle) -> *mut ProviderHandle {
    // SAFETY: by the contract of the C API.
    unsafe { guard_new(|| Some(new_handle(ProviderHandle(provider.as_ref()?.0.clone())))) }
}

/// Frees a provider. A run has its own copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_free(provider: *mut ProviderHandle) {
    // SAFETY: by the contract of the C API.
    unsafe { free_unless_forked(provider) }
}

/// The dialect of its requests and replies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_dialect(provider: *const ProviderHandle) -> Dialect {
    // SAFETY: by the contract of the C API.
    unsafe { provider.as_ref().map_or(Dialect::Longbridge, |handle| handle.0.as_ref().dialect()) }
}

/// Sets the base URL. For OpenAI and its imitators that is what precedes `/chat/completions`, and for the others
/// the bare host. Azure takes its endpoint here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_url(provider: *mut ProviderHandle, base_url: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(provider, |provider| Ok(provider.set_url(&required(base_url, "base_url")?))) }
}

/// Sets the API key, or Vertex's token; "" for none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_key(provider: *mut ProviderHandle, key: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(provider, |provider| Ok(provider.set_key(&required(key, "key")?))) }
}

/// As `lb_provider_set_key`, for a token that goes as a bearer's, such as one of Microsoft Entra.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_bearer_token(
    provider: *mut ProviderHandle,
    token: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(provider, |provider| Ok(provider.set_bearer_token(&required(token, "token")?))) }
}

/// Has Bedrock's requests signed, in place of a key. `session_token` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_aws_credentials(
    provider: *mut ProviderHandle,
    key_id: *const c_char,
    secret: *const c_char,
    session_token: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(provider, |provider| {
            Ok(provider.set_aws_credentials(
                &required(key_id, "key_id")?,
                &required(secret, "secret")?,
                &optional(session_token),
            ))
        })
    }
}

/// Sends this header with each request, in place of any of that name. With an empty value it is not sent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_header(
    provider: *mut ProviderHandle,
    name: *const c_char,
    value: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(provider, |provider| Ok(provider.set_header(&required(name, "name")?, &required(value, "value")?))) }
}

/// Sets the version of the API, for Azure, Anthropic, Gemini or Vertex.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_api_version(
    provider: *mut ProviderHandle,
    version: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(provider, |provider| Ok(provider.set_api_version(&required(version, "version")?))) }
}

/// Sets Azure's deployment, which is otherwise named like the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_deployment(
    provider: *mut ProviderHandle,
    deployment: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(provider, |provider| Ok(provider.set_deployment(&required(deployment, "deployment")?))) }
}

/// Sets Vertex's project.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_project(
    provider: *mut ProviderHandle,
    project: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(provider, |provider| Ok(provider.set_project(&required(project, "project")?))) }
}

/// Sets Bedrock's region, or Vertex's location.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_region(provider: *mut ProviderHandle, region: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(provider, |provider| Ok(provider.set_region(&required(region, "region")?))) }
}

/// The URL, headers and body of the history's next request, for a program that has its own HTTP. The history notes
/// that the reply will be this provider's. `settings_json` is as for `lb_history_request`.
///
/// The caller frees `*out` with `lb_provider_request_free`; or on failure `*error`, unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_request(
    provider: *const ProviderHandle,
    history: *mut HistoryHandle,
    settings_json: *const c_char,
    out: *mut *mut ProviderRequest,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_out(out, error, || {
            let provider = borrowed(provider, "provider")?.0.as_ref();
            let mut request = Err(Error::invalid_argument("`history` is NULL, or has met a fault"));
            change(history, &mut |history| {
                request = provider.request(history, &optional(settings_json));
                Ok(())
            });
            request.map(new_handle)
        })
    }
}

/// Frees a request.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_request_free(request: *mut ProviderRequest) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(request) }
}
