//! The functions that add messages to a history, change them, and take them back.

use std::ffi::{c_char, c_void};

use super::{HistoryHandle, change, configure, read, set};
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{items, optional, required};
use crate::history::History;

/// Adds text to the user's next message. Blank text is refused, as providers refuse it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_user_text(history: *mut HistoryHandle, text: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(history, &mut |history| history.add_user_text(required(text, "text")?.as_bytes())) }
}

/// Forgets the signatures and reasoning of all turns so far. Call it before going on with another
/// provider of the same dialect, unless an `lb_provider_t` writes the requests. A change of dialect needs no call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_change_provider(history: *mut HistoryHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(history, &mut History::change_provider) }
}

/// How many exchanges there are. Each is a message of the user and all that follows until the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_num_exchanges(history: *const HistoryHandle) -> usize {
    // SAFETY: by the contract of the C API.
    unsafe { read(history) }.map_or(0, History::num_exchanges)
}

/// Drops the `count` oldest exchanges, but never the newest, and says how many went.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_drop_oldest(history: *mut HistoryHandle, count: usize) -> usize {
    let mut dropped = 0;
    // SAFETY: by the contract of the C API.
    unsafe { set(history, change, |history| dropped = history.drop_oldest(count)) };
    dropped
}

/// Takes back the newest exchange, as after a message that no provider will accept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_drop_newest(history: *mut HistoryHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(history, &mut History::drop_newest) }
}

/// Adds a file to the user's next message: an image, a PDF, a text document in UTF-8, audio or video. `name` may
/// be NULL. A format that cannot carry the file says so in `lb_history_request`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_user_file(
    history: *mut HistoryHandle,
    mime_type: *const c_char,
    bytes: *const c_void,
    len: usize,
    name: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        change(history, &mut |history| {
            history.add_user_file(
                &required(mime_type, "mime_type")?,
                items(bytes.cast(), len, "bytes")?,
                &optional(name),
            )
        })
    }
}

/// Adds a file that the provider fetches. The library never does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_user_file_url(
    history: *mut HistoryHandle,
    mime_type: *const c_char,
    url: *const c_char,
    name: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        change(history, &mut |history| {
            history.add_user_file_url(&required(mime_type, "mime_type")?, &required(url, "url")?, &optional(name))
        })
    }
}

/// Adds text as if the model had said it, as for an example.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_model_text(history: *mut HistoryHandle, text: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(history, &mut |history| history.add_model_text(required(text, "text")?.as_bytes())) }
}

/// Adds a call as if the model had made it. It then waits for its result, as any other does. `arguments_json` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_add_model_call(
    history: *mut HistoryHandle,
    name: *const c_char,
    arguments_json: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        change(history, &mut |history| history.add_model_call(&required(name, "name")?, &optional(arguments_json)))
    }
}

/// Replaces the text of the user's message with this index in the view, and drops all that follows it. Its files stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_edit_user_text(
    history: *mut HistoryHandle,
    message_index: usize,
    text: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(history, &mut |history| history.edit_user_text(message_index, required(text, "text")?.as_bytes())) }
}

/// Drops all that follows the user's last message, so that the next request asks again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_drop_reply(history: *mut HistoryHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { change(history, &mut History::drop_reply) }
}

/// Leaves the `count` oldest exchanges out of requests, but never the newest, and says how many that is. They stay
/// readable. `summary` is sent in their place, unless it is NULL. A count of 0 sends all again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_leave_out_oldest(
    history: *mut HistoryHandle,
    count: usize,
    summary: *const c_char,
) -> usize {
    let mut left_out = 0;
    // SAFETY: by the contract of the C API.
    unsafe { set(history, change, |history| left_out = history.leave_out_oldest(count, optional(summary).as_bytes())) };
    left_out
}

/// Keeps JSON of your own with the chat, such as its title; NULL for none. It is saved, but never sent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_data(history: *mut HistoryHandle, json: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { configure(history, &mut |history| history.set_data(&optional(json))) }
}

/// The same for the message with this index in the view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_history_set_message_data(
    history: *mut HistoryHandle,
    message_index: usize,
    json: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { configure(history, &mut |history| history.set_message_data(message_index, &optional(json))) }
}
