//! `lb_history_t` and its functions.

mod edits;
mod handle;
mod options;
mod tool_output;

use std::ffi::{c_char, c_void};
use std::ptr;

use base64::prelude::{BASE64_STANDARD, Engine};

pub(super) use self::handle::{HistoryHandle, change, export, read};
use self::handle::{configure, set};
use super::StreamStatus;
use super::agent_event::AgentEventView;
use super::boundary::{
    self, free_handle, guard_error, guard_new, guard_out, json_argument, new_string, null_argument, optional, put,
    required,
};
use super::event_box::decoded;
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind, printable};
use crate::event::{HistoryOutcome, InputRequiredPayload, ToolCall};
use crate::history::{History, HistoryView};

/// Gives the item that `next` finds from `*index` on, and sets `*index` to its index.
///
/// # Safety
/// As for `change`, and `index` is NULL or readable and writable.
unsafe fn next<T>(
    handle: *const HistoryHandle,
    index: *mut usize,
    next: fn(&History, usize) -> Option<(usize, &T)>,
) -> *const T {
    // SAFETY: by this function's contract.
    let (Some(history), Some(&start)) = (unsafe { (read(handle), index.as_ref()) }) else { return ptr::null() };
    let Some((found, item)) = next(history, start) else { return ptr::null() };
    // SAFETY: by this function's contract.
    unsafe { put(index, found) };
    item
}

pub(super) fn dialect_of(number: u32) -> Result<Dialect, Error> {
    Dialect::from_number(number).ok_or_else(|| Error::invalid_argument(format!("there is no dialect {number}")))
}

/// An empty history. Free it with `lb_history_free`.
#[unsafe(no_mangle)]
pub extern "C" fn lb_history_new() -> *mut HistoryHandle {
    guard_new(|| Some(export(History::new())))
}

/// Frees a history, and with it all that it lent. An agent's is left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_free(history: *mut HistoryHandle) {
    // SAFETY: by the contract of the C API.
    unsafe {
        if history.as_mut().is_some_and(|handle| handle.agent().is_none()) {
            free_handle(history);
        }
    }
}

/// Why the last call that could change the history was refused; NULL if it was not. The history
/// owns it, until the next such call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_error(history: *const HistoryHandle) -> *const Error {
    // SAFETY: by the contract of the C API.
    unsafe { history.as_ref() }.and_then(|handle| handle.error.as_ref()).map_or(ptr::null(), ptr::from_ref)
}

/// Sets the model that requests name; "" for none. Gemini, Bedrock and AG-UI take none in the body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_model(history: *mut HistoryHandle, name: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        configure(history, &mut |history| {
            history.set_model(&required(name, "name")?);
            Ok(())
        })
    }
}

/// Sets the system prompt; "" for none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_instructions(history: *mut HistoryHandle, text: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        configure(history, &mut |history| {
            history.set_instructions(required(text, "text")?.as_bytes());
            Ok(())
        })
    }
}

/// Offers a tool to the model, in place of any of that name. `schema_json` is a JSON Schema of its
/// arguments, or NULL if it takes none. `description` may be NULL too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_tool(
    history: *mut HistoryHandle,
    name: *const c_char,
    description: *const c_char,
    schema_json: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        configure(history, &mut |history| {
            history.add_tool(&required(name, "name")?, &optional(description), &optional(schema_json))
        })
    }
}

/// Offers a tool that only one `lb_dialect_t` has, such as a web search. `definition_json` goes into
/// that dialect's list of tools as it is, and to no other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_provider_tool(
    history: *mut HistoryHandle,
    dialect: u32,
    definition_json: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        configure(history, &mut |history| {
            history.add_provider_tool(dialect_of(dialect)?, &required(definition_json, "definition_json")?)
        })
    }
}

/// Withdraws all tools. Their earlier calls and results stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_clear_tools(history: *mut HistoryHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(history, configure, History::clear_tools) }
}

/// Takes note of an event of the reply. The event stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_push_agent_event(
    history: *mut HistoryHandle,
    event: *const AgentEventView,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        change(history, &mut |history| {
            history.push_agent_event(decoded(event).ok_or_else(|| null_argument("event"))?);
            Ok(())
        })
    }
}

/// Takes note of a skipped frame. Its turn may have a hole, and is left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_push_bad_frame(history: *mut HistoryHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(history, change, History::push_bad_frame) }
}

/// Says that the reply's stream ended. `lb_history_outcome` then tells whether its turn was kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_finish(history: *mut HistoryHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { end_reply(history, History::finish) }
}

/// In place of `lb_history_finish`, when the user has pressed Stop. It keeps the text that was pushed, as a
/// stopped turn. If there was none, the question is not sent with a newer one. Results that were given stay;
/// the model is told that a call which still waits may have taken effect, and questions are declined.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_keep_partial(history: *mut HistoryHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { end_reply(history, History::keep_partial) }
}

/// # Safety
/// As for `change`.
unsafe fn end_reply(history: *mut HistoryHandle, end: fn(&mut History) -> HistoryOutcome) -> StreamStatus {
    let mut outcome = HistoryOutcome::default();
    // SAFETY: by this function's contract.
    unsafe {
        let status = set(history, change, |history| outcome = end(history));
        if let Some(handle) = history.as_mut() {
            handle.outcome = outcome;
        }
        status
    }
}

/// What became of the last turn at the latest `lb_history_finish`; incomplete before the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_outcome(history: *const HistoryHandle) -> HistoryOutcome {
    // SAFETY: by the contract of the C API.
    unsafe { history.as_ref() }.map(|handle| handle.outcome).unwrap_or_default()
}

/// The last turn's first call without a result, at or after `*call_index`, which is set to its
/// index. NULL if there is none, as while the turn streams or if it was left out. The call is lent
/// until the history next changes, other than by a result or an answer.
///
/// `for (size_t i = 0; (call = lb_history_next_call(history, &i)); i++)` visits all that wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_next_call(
    history: *const HistoryHandle,
    call_index: *mut usize,
) -> *const ToolCall {
    // SAFETY: by the contract of the C API.
    unsafe { next(history, call_index, History::next_call) }
}

/// Gives the result of the last turn's `tool_call` number `call_index`, from 0, in any order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_tool_result(
    history: *mut HistoryHandle,
    call_index: usize,
    content: *const c_char,
    is_error: bool,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        change(history, &mut |history| {
            history.add_tool_result(call_index, required(content, "content")?.as_bytes(), is_error)
        })
    }
}

/// As `lb_history_next_call`, for the last turn's `input_required` events without an answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_next_question(
    history: *const HistoryHandle,
    question_index: *mut usize,
) -> *const InputRequiredPayload {
    // SAFETY: by the contract of the C API.
    unsafe { next(history, question_index, History::next_question) }
}

/// Answers the last turn's `input_required` number `question_index`, from 0, with yes or no.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_approval(
    history: *mut HistoryHandle,
    question_index: usize,
    approved: bool,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(history, &mut |history| history.add_approval(question_index, approved)) }
}

/// Answers it with any JSON, as an AG-UI interrupt may ask; NULL declines to answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_answer(
    history: *mut HistoryHandle,
    question_index: usize,
    answer_json: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(history, &mut |history| history.add_answer(question_index, &optional(answer_json))) }
}

/// Writes the whole body of the next request in an `lb_dialect_t`. `settings_json` is an object
/// whose members win over the history's own, such as `{"temperature":0}`, or NULL.
///
/// It gives `LB_STREAM_INVALID_ARGUMENT` while a turn is streaming, a call has no result or a
/// question has no answer. The caller frees `*out` with `lb_string_free`; or on failure `*error`,
/// unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_request(
    history: *const HistoryHandle,
    dialect: u32,
    settings_json: *const c_char,
    out: *mut *mut c_char,
    error: *mut *mut Error,
) -> StreamStatus {
    let fault = || Error::new(ErrorKind::Internal, "the history met a fault inside lbstream");
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_out(out, error, || {
            let history =
                read(history).ok_or_else(|| if history.is_null() { null_argument("history") } else { fault() })?;
            new_string(&history.request(dialect_of(dialect)?, &optional(settings_json))?).ok_or_else(fault)
        })
    }
}

/// The saved form, with a format version and without a turn that is still streaming. Free it with
/// `lb_string_free`. NULL if `history` is NULL or met an internal fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_to_json(history: *const HistoryHandle) -> *mut c_char {
    // SAFETY: by the contract of the C API.
    guard_new(|| new_string(&unsafe { read(history) }?.to_json()))
}

/// Loads a saved history.
///
/// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_from_json(
    json: *const c_char,
    len: usize,
    out: *mut *mut HistoryHandle,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_out(out, error, || History::from_json(&json_argument(json, len)?).map(export)) }
}

/// Writes the saved form to a file, which is replaced in one step: after a crash or on a full disk, the old one is
/// still whole. A new file is private to the user, and an old one keeps its mode. On Windows the path is UTF-8.
///
/// On failure the caller frees `*error`, unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_save(
    history: *const HistoryHandle,
    path: *const c_char,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_error(error, || read(history).ok_or_else(|| null_argument("history"))?.save(boundary::path(path)?)) }
}

/// Reads what `lb_history_save` wrote. A file that cannot be read gives an error of the kind `FILE`.
///
/// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_open(
    path: *const c_char,
    out: *mut *mut HistoryHandle,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { guard_out(out, error, || History::open(boundary::path(path)?).map(export)) }
}

/// Reads the body of a request in the `lb_dialect_t` of a model format or of AG-UI, so that it can be read,
/// continued, or written in another. In its own format it goes back as it was.
///
/// The caller frees `*out`; or on failure `*error`, unless `error` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_from_request(
    dialect: u32,
    json: *const c_char,
    len: usize,
    out: *mut *mut HistoryHandle,
    error: *mut *mut Error,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        guard_out(out, error, || History::from_request(dialect_of(dialect)?, &json_argument(json, len)?).map(export))
    }
}

/// Names what the request that `history` was read from has, and a request in this `lb_dialect_t` would not, as in
/// "seed, tools.web_search"; "" for nothing. Free it with `lb_string_free`. NULL if the dialect has no requests.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_left_out(history: *const HistoryHandle, dialect: u32) -> *mut c_char {
    guard_new(|| {
        // SAFETY: by the contract of the C API.
        let history = unsafe { read(history) }?;
        new_string(&printable(&history.left_out(dialect_of(dialect).ok()?).ok()?.join(", ")))
    })
}

/// A copy, which the caller frees. It shares the texts and files, and so costs little. NULL if `history` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_clone(history: *const HistoryHandle) -> *mut HistoryHandle {
    // SAFETY: by the contract of the C API.
    guard_new(|| Some(export(unsafe { read(history) }?.clone())))
}

/// The messages and the totals, to draw. It is lent until the history next changes. NULL if `history` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_view(history: *const HistoryHandle) -> *const HistoryView {
    // SAFETY: by the contract of the C API.
    guard_new(|| Some(unsafe { handle::view(history) }?.cast_mut()))
}

/// Makes `history` a copy of `other`. If it is an agent's, that agent's run is stopped first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_assign(history: *mut HistoryHandle, other: *const HistoryHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        let Some(copy) = read(other).cloned() else { return StreamStatus::InvalidArgument };
        if let Some(agent) = history.as_mut().and_then(HistoryHandle::agent) {
            agent.stop();
        }
        set(history, change, |history| history.clone_from(&copy))
    }
}

/// Gives how many bytes the `base64` of a file or a `media` event stands for, and writes them to `buffer` if `size`
/// is enough. It gives 0 for a text that is not base64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_base64_decode(base64: *const c_char, buffer: *mut c_void, size: usize) -> usize {
    // SAFETY: by the contract of the C API.
    unsafe {
        let bytes = BASE64_STANDARD.decode(&*optional(base64)).unwrap_or_default();
        if !buffer.is_null() && bytes.len() <= size {
            ptr::copy_nonoverlapping(bytes.as_ptr(), buffer.cast(), bytes.len());
        }
        bytes.len()
    }
}

/// The id of the last turn's `tool_call` number `call_index`, from 0; NULL past the last. It is the provider's where
/// that is new, and else made up. No other call of this history has it, or has lately had. It is lent as the call is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_call_id(history: *const HistoryHandle, call_index: usize) -> *const c_char {
    // SAFETY: by the contract of the C API.
    unsafe { read(history) }
        .and_then(|history| history.call_id(call_index))
        .map_or(ptr::null(), |id| id.as_ptr().cast())
}
