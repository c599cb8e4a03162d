//! The calls with which a program comes back to earlier chats and runs.

use std::ffi::{c_char, c_void};

use super::call::{CallHandle, DoneCallback, start};
use super::context::{ClientHandle, EventCallback, context, forward};
use crate::client::GetChatsOptions;
use crate::ffi::callbacks::{optional_text, text};
use crate::ffi::run::event_stream::{EventStreamHandle, open_call};

/// Lists the account's chats. A `page` of 0 means the first, and a `limit` of 0 means 20.
/// `exclude_agent_uids` is sent as it is, and may be NULL. The route is undocumented.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_chats(
    client: *const ClientHandle,
    page: i32,
    limit: i32,
    exclude_agent_uids: *const c_char,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        start(done, user_data, |_| {
            let excluded = optional_text(exclude_agent_uids, "exclude_agent_uids")?.unwrap_or_default();
            let mut options = GetChatsOptions::default().exclude_agent_uids(excluded);
            if page != 0 {
                options = options.page(page);
            }
            if limit != 0 {
                options = options.limit(limit);
            }
            Ok(context(client)?.chats(&options))
        })
    }
}

/// Reads a chat's messages. The route is undocumented.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_chat(
    client: *const ClientHandle,
    chat_uid: *const c_char,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(context(client)?.chat(text(chat_uid, "chat_uid")?))) }
}

/// Follows a run that another call started, whether it is going, paused or over. `on_event` gets it
/// from its beginning, and nothing is asked or billed again. The routes are undocumented.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_attach_streamed(
    client: *const ClientHandle,
    agent_id: *const c_char,
    chat_uid: *const c_char,
    message_id: *const c_char,
    on_event: EventCallback,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        start(done, user_data, |call| {
            let agent = text(agent_id, "agent_id")?;
            let chat = text(chat_uid, "chat_uid")?;
            let message = text(message_id, "message_id")?;
            Ok(context(client)?.attach_streamed(agent, chat, message, forward(on_event, call, user_data)?))
        })
    }
}

/// As `lb_client_attach_streamed`, for a program that pulls the events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_attach_events(
    client: *const ClientHandle,
    agent_id: *const c_char,
    chat_uid: *const c_char,
    message_id: *const c_char,
) -> *mut EventStreamHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        open_call(|| {
            let agent = text(agent_id, "agent_id")?;
            let chat = text(chat_uid, "chat_uid")?;
            Ok(context(client)?.attach_events(agent, chat, text(message_id, "message_id")?))
        })
    }
}
