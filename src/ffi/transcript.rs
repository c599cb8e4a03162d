//! `lb_transcript_t` and its functions.

use std::ffi::{CStr, c_char};
use std::ptr;

use super::StreamStatus;
use super::agent_event::AgentEventView;
use super::boundary::{
    Guarded, free_handle, guard_new, guard_out, guard_status, json_argument, new_handle, new_string, null_argument,
    required,
};
use super::conversation_event::ConversationStreamEventView;
use super::event_box::decoded;
use crate::error::Error;
use crate::transcript::{Transcript, TranscriptView};

/// Folds the events of a run into what a user interface shows. One thread at a time may use it.
pub struct TranscriptHandle(pub(super) Guarded<Transcript>);

/// # Safety
/// `handle` is NULL or a live transcript that no other thread uses.
unsafe fn change<T>(handle: *mut TranscriptHandle, event: Option<T>, apply: fn(&mut Transcript, T)) -> StreamStatus {
    guard_status(|| {
        // SAFETY: by this function's contract.
        let handle = unsafe { handle.as_mut() }.ok_or_else(|| null_argument("transcript"))?;
        handle.0.with(|transcript| event.map(|event| apply(transcript, event)).ok_or_else(|| null_argument("event")))
    })
}

fn export(transcript: Transcript) -> *mut TranscriptHandle {
    new_handle(TranscriptHandle(Guarded::new(transcript)))
}

/// An empty transcript. Free it with `lb_transcript_free`.
#[unsafe(no_mangle)]
pub extern "C" fn lb_transcript_new() -> *mut TranscriptHandle {
    guard_new(|| Some(export(Transcript::new())))
}

/// Frees a transcript, and with it its view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_free(transcript: *mut TranscriptHandle) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(transcript) }
}

/// Takes note of a conversation event. The event stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_push(
    transcript: *mut TranscriptHandle,
    event: *const ConversationStreamEventView,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(transcript, decoded(event).map(|decoded| &decoded.event), Transcript::push) }
}

/// Takes note of an agent event. The event stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_push_agent_event(
    transcript: *mut TranscriptHandle,
    event: *const AgentEventView,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(transcript, decoded(event), Transcript::push_agent_event) }
}

/// Takes what a tool that your program ran gave. `call_index` counts the last turn's calls from 0.
///
/// The call's step is finished, and the next reply continues this run. Bytes of `content` that
/// are not UTF-8 become U+FFFD.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_add_tool_result(
    transcript: *mut TranscriptHandle,
    call_index: usize,
    content: *const c_char,
    is_error: bool,
) -> StreamStatus {
    guard_status(|| {
        if content.is_null() {
            return Err(null_argument("content"));
        }
        // SAFETY: by the contract of the C API.
        let (handle, content) = unsafe { (transcript.as_mut(), CStr::from_ptr(content)) };
        let handle = handle.ok_or_else(|| null_argument("transcript"))?;
        handle.0.with(|transcript| transcript.add_tool_result(call_index, &content.to_string_lossy(), is_error))
    })
}

/// Sets the question to show, which a provider's events do not carry. Set it before or while its run streams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_set_query(
    transcript: *mut TranscriptHandle,
    text: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(transcript, required(text, "text").ok().as_deref(), Transcript::set_query) }
}

/// Takes back the last reply, as after a cut, so that the next one takes its place in this run.
/// Earlier replies, their steps, and all usage stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_restart_turn(transcript: *mut TranscriptHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(transcript, Some(()), |transcript, ()| transcript.restart_turn()) }
}

/// Counts a skipped frame. It fails a run of agent events, whose text may then have a hole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_push_bad_frame(transcript: *mut TranscriptHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(transcript, Some(()), |transcript, ()| transcript.push_bad_frame()) }
}

/// Says that the stream ended. A run that is still going becomes incomplete.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_finish(transcript: *mut TranscriptHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(transcript, Some(()), |transcript, ()| transcript.finish()) }
}

/// What to draw, at no cost. The transcript owns it and all that it points to, until the next
/// call that changes it. NULL if `transcript` is NULL or met an internal fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_view(transcript: *const TranscriptHandle) -> *const TranscriptView {
    // SAFETY: by the contract of the C API.
    unsafe { transcript.as_ref() }.and_then(|handle| handle.0.get()).map_or(ptr::null(), |transcript| transcript.view())
}

/// The saved form: all but the live reasoning, with a format version. Free it with
/// `lb_string_free`. NULL if `transcript` is NULL or met an internal fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_to_json(transcript: *const TranscriptHandle) -> *mut c_char {
    // SAFETY: by the contract of the C API.
    guard_new(|| new_string(&unsafe { transcript.as_ref() }?.0.get()?.to_json()))
}

/// Loads a saved transcript. Events may be pushed onto it.
///
/// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_transcript_from_json(
    json: *const c_char,
    len: usize,
    out: *mut *mut TranscriptHandle,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_out(out, error, || Transcript::from_json(&json_argument(json, len)?).map(export)) }
}
