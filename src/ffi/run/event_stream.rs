//! `lb_event_stream_t` and its functions.

use std::ffi::{c_char, c_int, c_void};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use crate::decoder::Next;
use crate::error::Error;
use crate::ffi::StreamStatus;
use crate::ffi::agent_event::AgentEventView;
use crate::ffi::boundary::{
    borrowed, free_handle, guard, guard_new, guard_status, new_handle, null_argument, put, required, status_of,
};
use crate::ffi::callbacks::{UserData, milliseconds, waiting_time};
use crate::ffi::conversation_event::ConversationStreamEventView;
use crate::ffi::decoder::lower;
use crate::ffi::event_box::View;
use crate::ffi::history::{HistoryHandle, export};
use crate::history::ToolOutput;
use crate::stream::{CallActivity, EventStream};

/// A streamed run whose events the program pulls. One thread at a time may pull; any may cancel.
pub struct EventStreamHandle {
    pub(super) stream: EventStream,
    /// Behind a lock only because another thread may be cancelling through the same handle.
    error: Mutex<Option<Error>>,
}

/// Says that a stream has something new. It runs on a library thread and must not block: post a
/// message to your loop. Where there is no library thread (see `lb_done_callback_t`), it runs once,
/// inside `lb_event_stream_set_waker`.
pub type WakeCallback = Option<unsafe extern "C" fn(user_data: *mut c_void)>;

/// Should `begin` fail, that is how the stream ends.
pub(in crate::ffi) fn open(begin: impl FnOnce() -> Result<EventStream, Error>) -> *mut EventStreamHandle {
    export_stream(|| guard(begin).unwrap_or_else(EventStream::failed))
}

/// The same for a call to Longbridge's service.
#[cfg(feature = "client")]
pub(in crate::ffi) fn open_call(begin: impl FnOnce() -> Result<EventStream, Error>) -> *mut EventStreamHandle {
    export_stream(|| guard(begin).unwrap_or_else(EventStream::failed_call))
}

fn export_stream(make: impl FnOnce() -> EventStream) -> *mut EventStreamHandle {
    guard_new(|| Some(new_handle(EventStreamHandle { stream: make(), error: Mutex::new(None) })))
}

/// # Safety
/// `stream` is NULL or live.
unsafe fn handle<'a>(stream: *const EventStreamHandle) -> Result<&'a EventStreamHandle, Error> {
    // SAFETY: by this function's contract.
    unsafe { stream.as_ref() }.ok_or_else(|| null_argument("stream"))
}

/// As `lb_decoder_next`, but waits up to `timeout_ms` for an event; a negative time has no limit.
///
/// `LB_STREAM_NEED_INPUT` means that nothing came in time, `LB_STREAM_END` that the outcome was
/// delivered, and `LB_STREAM_TRUNCATED` that the call failed or was cancelled. See
/// `LB_STREAM_RESTARTED_EVENT` too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_next(
    stream: *mut EventStreamHandle,
    timeout_ms: i64,
    out: *mut *mut ConversationStreamEventView,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { next(stream, out, |stream| stream.pull_conversation_event(waiting_time(timeout_ms))) }
}

/// As `lb_event_stream_next`, for agent events. Every stream gives either kind, but only the one that is pulled first.
///
/// The last event is `complete` or `error`, and there are no bad frames: they too end in an `error`.
/// After it comes `LB_STREAM_END`, or `LB_STREAM_TRUNCATED` if the run failed or was cancelled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_next_agent_event(
    stream: *mut EventStreamHandle,
    timeout_ms: i64,
    out: *mut *mut AgentEventView,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { next(stream, out, |stream| stream.pull_agent_event(waiting_time(timeout_ms))) }
}

/// # Safety
/// `stream` is NULL or live, and `out` is NULL or writable.
unsafe fn next<V: View>(
    stream: *mut EventStreamHandle,
    out: *mut *mut V,
    pull: impl FnOnce(&EventStream) -> Result<Next<V::Event>, Error>,
) -> StreamStatus {
    let mut event = ptr::null_mut();
    let status = guard(|| {
        // SAFETY: by this function's contract.
        let handle = unsafe { handle(stream) }?;
        if out.is_null() {
            return Err(null_argument("out"));
        }
        let mut error = None;
        let status = pull(&handle.stream).map(|next| lower(next, &mut event, &mut error));
        *handle.error.lock().unwrap_or_else(PoisonError::into_inner) = match &status {
            Ok(StreamStatus::Truncated) => handle.stream.error(),
            Ok(_) => error,
            Err(refusal) => Some(refusal.clone()),
        };
        status
    });
    // SAFETY: by this function's contract.
    unsafe { put(out, event) };
    status.unwrap_or_else(|error| status_of(&error))
}

/// Why the last `next` gave a bad frame or a truncated run; NULL if it gave neither.
/// The stream owns it, until the next `next`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_error(stream: *const EventStreamHandle) -> *const Error {
    // SAFETY: by the contract of the C API.
    let Ok(handle) = (unsafe { handle(stream) }) else { return ptr::null() };
    handle.error.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map_or(ptr::null(), ptr::from_ref)
}

/// Whether what was pulled ends in a whole answer, and not in one that was cut, stopped or refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_is_answered(stream: *const EventStreamHandle) -> bool {
    // SAFETY: by the contract of the C API.
    guard(|| Ok(unsafe { handle(stream) }?.stream.is_answered())).unwrap_or(false)
}

/// A descriptor for `poll`, `epoll`, libuv, Qt or GLib. It is readable for as long as
/// `lb_event_stream_next` has anything but `LB_STREAM_NEED_INPUT`, and so for good once the stream
/// has ended. On Windows it is a socket, for `WSAPoll` or `select`. -1 if the system gives none.
///
/// The stream owns it: never read, write or close it, and stop watching before `lb_event_stream_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_fd(stream: *mut EventStreamHandle) -> c_int {
    // SAFETY: by the contract of the C API.
    guard(|| descriptor(&unsafe { handle(stream) }?.stream)).unwrap_or(-1)
}

#[cfg(unix)]
fn descriptor(stream: &EventStream) -> Result<c_int, Error> {
    Ok(std::os::fd::AsRawFd::as_raw_fd(&stream.fd()?))
}

/// A Windows handle has 32 significant bits, also in a 64-bit program.
#[cfg(windows)]
fn descriptor(stream: &EventStream) -> Result<c_int, Error> {
    Ok(std::os::windows::io::AsRawSocket::as_raw_socket(&stream.socket()?).try_into().unwrap_or(-1))
}

/// Has a change of the activity count as news: the descriptor becomes readable, and a pull that waits
/// returns with `LB_STREAM_NEED_INPUT`. Read the activity after each such pull. It is off by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_watch_activity(stream: *mut EventStreamHandle, on: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { handle(stream) }.map(|handle| handle.stream.watch_activity(on)))
}

/// As `lb_call_activity`. A change calls the waker; see `lb_event_stream_watch_activity` for the descriptor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_activity(stream: *const EventStreamHandle, wait_ms: *mut u64) -> CallActivity {
    // SAFETY: by the contract of the C API.
    unsafe {
        let (activity, wait) = guard(|| Ok(handle(stream)?.stream.activity())).unwrap_or_default();
        put(wait_ms, milliseconds(wait));
        activity
    }
}

/// Has `wake` called whenever the stream has something new, also if it has already, and when its
/// activity changes. Then pull with a timeout of 0 until there is nothing more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_set_waker(
    stream: *mut EventStreamHandle,
    wake: WakeCallback,
    user_data: *mut c_void,
) -> StreamStatus {
    guard_status(|| {
        let (wake, user_data) = (wake.ok_or_else(|| null_argument("wake"))?, UserData(user_data));
        // SAFETY: by the contract of the C API, for the handle and for the callback.
        unsafe { handle(stream)?.stream.set_waker(move || wake(user_data.get())) };
        Ok(())
    })
}

/// Gives the result of a `tool_call`, from any thread and in any order. An unknown or answered id is refused.
/// The history keeps a result even if the run has stopped waiting for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_add_tool_result(
    stream: *const EventStreamHandle,
    call_id: *const c_char,
    content: *const c_char,
    is_error: bool,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_status(|| {
            let output = ToolOutput::of_text(required(content, "content")?.as_bytes(), is_error);
            handle(stream)?.stream.add_tool_output(&required(call_id, "call_id")?, output)
        })
    }
}

/// The same with texts and files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_add_tool_output(
    stream: *const EventStreamHandle,
    call_id: *const c_char,
    output: *const ToolOutput,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_status(|| {
            handle(stream)?.stream.add_tool_output(&required(call_id, "call_id")?, borrowed(output, "output")?.clone())
        })
    }
}

/// Answers the `input_required` with this id with yes or no, from any thread. An unknown or answered id is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_add_approval(
    stream: *const EventStreamHandle,
    id: *const c_char,
    is_approved: bool,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_status(|| handle(stream)?.stream.add_approval(&required(id, "id")?, is_approved)) }
}

/// Answers it with the id or the label of one of its options. An approval without options is denied, with this reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_add_answer(
    stream: *const EventStreamHandle,
    id: *const c_char,
    text: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_status(|| handle(stream)?.stream.add_answer(&required(id, "id")?, &required(text, "text")?)) }
}

/// Adds the user's text to a provider's run, from any thread. It joins the next request, and a model that was about to
/// end gets one more turn. It is refused after the run's end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_add_user_text(
    stream: *const EventStreamHandle,
    text: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_status(|| handle(stream)?.stream.add_user_text(&required(text, "text")?)) }
}

/// A provider run's chat so far, from any thread; the caller frees it. Once the run has ended, in whatever way, it
/// can take the next message. NULL for any other stream, and for a run whose arguments were refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_history(stream: *const EventStreamHandle) -> *mut HistoryHandle {
    // SAFETY: by the contract of the C API.
    unsafe { guard_new(|| handle(stream).ok()?.stream.history().map(export)) }
}

/// Stops the call, from any thread. Events that were not pulled yet are dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_cancel(stream: *const EventStreamHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { handle(stream) }.map(|handle| handle.stream.cancel()))
}

/// Cancels the call and frees the stream. Once it returns, the wake callback runs no more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_event_stream_free(stream: *mut EventStreamHandle) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(stream) }
}
