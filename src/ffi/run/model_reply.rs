//! `lb_model_reply_t` and its functions.

use std::ffi::{c_char, c_void};
use std::ptr;

use crate::agent::ProviderClient;
use crate::error::Error;
use crate::event::StopReason;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{
    borrowed, bytes_of, cause_of, free_handle, guard_new, guard_status, items, new_handle, null_argument, numbered,
    optional, required, taken, with_handle,
};
use crate::ffi::callbacks::{KeptUserData, ReleaseCallback, UserData};
use crate::ffi::history::{HistoryHandle, export};
use crate::ffi::provider::ProviderHandle;
use crate::provider::ProviderRequest;
use crate::run::ModelReply;

/// A request that the program answers itself: as a model, or with its own HTTP. One thread at a time may fill it in.
pub struct ModelReplyHandle {
    reply: ModelReply,
    history: LentHistory,
}

struct LentHistory(*mut HistoryHandle);

impl Drop for LentHistory {
    fn drop(&mut self) {
        // SAFETY: `export` made it, and the program is only lent it.
        unsafe { free_handle(self.0) }
    }
}

/// Is given a request to answer. It runs inside a pull, and must not block. The reply is yours, on any thread,
/// until `lb_model_reply_finish` or `lb_model_reply_fail` takes it.
pub type ModelReplyCallback = Option<unsafe extern "C" fn(reply: *mut ModelReplyHandle, user_data: *mut c_void)>;

/// # Safety
/// The callback may be called with this pointer, on any thread, until that is released.
unsafe fn closure_of(
    callback: ModelReplyCallback,
    kept: KeptUserData,
) -> Result<impl Fn(ModelReply) + Send + Sync, Error> {
    let callback = callback.ok_or_else(|| null_argument("the callback"))?;
    Ok(move |reply: ModelReply| {
        let history = LentHistory(export(reply.history().clone()));
        // SAFETY: by this function's contract.
        unsafe { callback(new_handle(ModelReplyHandle { reply, history }), kept.get()) }
    })
}

/// A provider whose model is your own. A history knows its turns by `name`. `release` may be NULL, and runs once the
/// provider, its runs and all their replies are gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_from_callback(
    name: *const c_char,
    answer: ModelReplyCallback,
    user_data: *mut c_void,
    release: ReleaseCallback,
) -> *mut ProviderHandle {
    // SAFETY: by the contract of the C API.
    guard_new(|| unsafe {
        let answer = closure_of(answer, KeptUserData(UserData(user_data), release)).ok()?;
        Some(new_handle(ProviderHandle(ProviderClient::from_callback(&required(name, "name").ok()?, answer))))
    })
}

/// Has your own HTTP post each request of the provider's runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_set_transport(
    provider: *mut ProviderHandle,
    send: ModelReplyCallback,
    user_data: *mut c_void,
    release: ReleaseCallback,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        let send = closure_of(send, KeptUserData(UserData(user_data), release));
        with_handle(provider, |handle| send.map(|send| _ = handle.0.set_transport(send)))
    }
}

/// The chat as it is to be sent, with the run's tools. The reply owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_history(reply: *const ModelReplyHandle) -> *const HistoryHandle {
    // SAFETY: by the contract of the C API.
    unsafe { reply.as_ref() }.map_or(ptr::null(), |handle| handle.history.0)
}

/// What a transport is to post; NULL for a model of your own. The reply owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_request(reply: *const ModelReplyHandle) -> *const ProviderRequest {
    // SAFETY: by the contract of the C API.
    unsafe { reply.as_ref() }.and_then(|handle| handle.reply.request()).map_or(ptr::null(), ptr::from_ref)
}

/// Whether the run wants no more of the reply. Finish it all the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_is_cancelled(reply: *const ModelReplyHandle) -> bool {
    // SAFETY: by the contract of the C API.
    unsafe { reply.as_ref() }.is_some_and(|handle| handle.reply.is_cancelled())
}

/// Adds to your model's answer. A piece may end inside a character, as a token does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_add_text(reply: *mut ModelReplyHandle, text: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { borrowed(reply, "reply")?.reply.add_text(bytes_of(text, "text")?) })
}

/// Adds to its reasoning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_add_reasoning(
    reply: *mut ModelReplyHandle,
    text: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { borrowed(reply, "reply")?.reply.add_reasoning(bytes_of(text, "text")?) })
}

/// Adds a whole call. If its arguments are no JSON object, the model is told so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_add_call(
    reply: *mut ModelReplyHandle,
    name: *const c_char,
    arguments_json: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe {
        borrowed(reply, "reply")?.reply.add_call(&required(name, "name")?, &optional(arguments_json))
    })
}

/// Tells how many tokens your model has read and written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_set_usage(
    reply: *mut ModelReplyHandle,
    input_tokens: u64,
    output_tokens: u64,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { borrowed(reply, "reply")?.reply.set_usage(input_tokens, output_tokens) })
}

/// Tells the `lb_stop_reason_t`, if your model did not stop at the end of its answer or of its calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_set_stop_reason(reply: *mut ModelReplyHandle, reason: u32) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe {
        use StopReason::*;
        let all = [EndTurn, ToolUse, MaxTokens, Refusal, Limit, Cancelled, Error, Other, Interrupted];
        borrowed(reply, "reply")?.reply.set_stop_reason(numbered(&all, reason)?);
        Ok(())
    })
}

/// Tells the status that your HTTP got, before the body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_set_http_status(reply: *mut ModelReplyHandle, status: u32) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { borrowed(reply, "reply")?.reply.set_http_status(status.try_into().unwrap_or(u16::MAX)) })
}

/// Tells one of the headers, from which the run takes a request id and a wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_add_http_header(
    reply: *mut ModelReplyHandle,
    name: *const c_char,
    value: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe {
        borrowed(reply, "reply")?.reply.add_http_header(&required(name, "name")?, &required(value, "value")?);
        Ok(())
    })
}

/// Gives more of the body, cut anywhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_feed(
    reply: *mut ModelReplyHandle,
    bytes: *const c_void,
    len: usize,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { borrowed(reply, "reply")?.reply.feed(items(bytes.cast(), len, "bytes")?) })
}

/// Ends the reply, and takes it: your model has said all, or the body has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_finish(reply: *mut ModelReplyHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { taken(reply, "reply") }.map(|handle| handle.reply.finish()))
}

/// Ends the reply as failed, and takes it. The run tries again, or makes room, as it would for a service with this
/// `lb_error_cause_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_model_reply_fail(
    reply: *mut ModelReplyHandle,
    cause: u32,
    message: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe {
        taken(reply, "reply")?.reply.fail(cause_of(cause), &optional(message));
        Ok(())
    })
}
