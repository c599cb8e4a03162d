//! `lb_client_t`, and the calls that it makes.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::Arc;

use super::call::{CallHandle, DoneCallback, start};
use crate::client::{AgentContext, Answers, CancelHandle, Config, GetAgentsOptions, StreamItem};
use crate::error::Error;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{guard, guard_new, guard_status, new_handle, null_argument};
use crate::ffi::callbacks::{UserData, free_unless_forked, optional_text, text};
use crate::ffi::conversation_event::ConversationStreamEventView;
use crate::ffi::event_box::export;
use crate::ffi::run::event_stream::{EventStreamHandle, open_call};

/// The client. Any thread may use it, also several at once.
///
/// Each call returns at once with a handle, which the caller frees with `lb_call_free`. Every
/// failure, even a NULL argument, is reported in the call's reply. `done` may be NULL.
pub struct ClientHandle(Result<AgentContext, Error>);

/// Gets each event of a run in turn, on a library thread; the download waits for it.
///
/// Either `event` is set, and is the callback's to free, or `bad_frame` is, and is lent until it
/// returns. `call` is lent too, so that the callback can cancel. See `LB_STREAM_RESTARTED_EVENT` too.
pub type EventCallback = Option<
    unsafe extern "C" fn(
        event: *mut ConversationStreamEventView,
        bad_frame: *const Error,
        call: *const CallHandle,
        user_data: *mut c_void,
    ),
>;

/// # Safety
/// This and the four below: each pointer is as the contract of the C API says.
pub(super) unsafe fn context<'a>(client: *const ClientHandle) -> Result<&'a AgentContext, Error> {
    // SAFETY: by this function's contract.
    unsafe { client.as_ref() }.ok_or_else(|| null_argument("client"))?.0.as_ref().map_err(Clone::clone)
}

unsafe fn options(page: i32, limit: i32, name: *const c_char) -> Result<GetAgentsOptions, Error> {
    // SAFETY: by this function's contract.
    let name = unsafe { optional_text(name, "name") }?.map(str::to_owned);
    Ok(GetAgentsOptions { page: (page != 0).then_some(page), limit: (limit != 0).then_some(limit), name })
}

type QuestionArguments<'a> = (&'a str, &'a str, Option<&'a str>, Option<&'a str>);

unsafe fn question<'a>(
    agent_id: *const c_char,
    query: *const c_char,
    chat_uid: *const c_char,
    parent_message_id: *const c_char,
) -> Result<QuestionArguments<'a>, Error> {
    // SAFETY: by this function's contract.
    unsafe {
        let (chat, parent) =
            (optional_text(chat_uid, "chat_uid")?, optional_text(parent_message_id, "parent_message_id")?);
        Ok((text(agent_id, "agent_id")?, text(query, "query")?, chat, parent))
    }
}

unsafe fn resumption<'a>(
    agent_id: *const c_char,
    chat_uid: *const c_char,
    message_id: *const c_char,
    answers: *const Answers,
) -> Result<(&'a str, &'a str, &'a str, &'a Answers), Error> {
    // SAFETY: by this function's contract.
    unsafe {
        let answers = answers.as_ref().ok_or_else(|| null_argument("answers"))?;
        Ok((text(agent_id, "agent_id")?, text(chat_uid, "chat_uid")?, text(message_id, "message_id")?, answers))
    }
}

pub(super) unsafe fn forward(
    on_event: EventCallback,
    call: &Arc<CallHandle>,
    user_data: *mut c_void,
) -> Result<impl FnMut(StreamItem, &CancelHandle) + Send + use<>, Error> {
    let on_event = on_event.ok_or_else(|| null_argument("on_event"))?;
    let (call, user_data) = (Arc::clone(call), UserData(user_data));
    Ok(move |item: StreamItem, _: &CancelHandle| {
        // SAFETY: by this function's contract; the error and the handle outlive the callback.
        unsafe {
            match item {
                Ok(decoded) => on_event(export(decoded), ptr::null(), Arc::as_ptr(&call), user_data.get()),
                Err(bad_frame) => on_event(ptr::null_mut(), &bad_frame, Arc::as_ptr(&call), user_data.get()),
            }
        }
    })
}

/// A client with a copy of the settings. Free it with `lb_client_free`. It is never NULL: if it
/// cannot work, `lb_client_error` says why, and so does each of its calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_new(config: *const Config) -> *mut ClientHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        let context = guard(|| AgentContext::new(config.as_ref().ok_or_else(|| null_argument("config"))?));
        guard_new(|| Some(new_handle(ClientHandle(context))))
    }
}

/// Why the client cannot work, such as a bad URL; NULL if it can. The client owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_error(client: *const ClientHandle) -> *const Error {
    // SAFETY: by the contract of the C API.
    unsafe { client.as_ref().and_then(|client| client.0.as_ref().err()).map_or(ptr::null(), ptr::from_ref) }
}

/// Frees a client. Its calls go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_free(client: *mut ClientHandle) {
    // SAFETY: by the contract of the C API.
    unsafe { free_unless_forked(client) }
}

/// Replaces the token of a client that was made with a bearer token; any other refuses. Calls under
/// way use it from their next request on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_set_bearer_token(client: *const ClientHandle, token: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { context(client)?.set_bearer_token(text(token, "token")?) })
}

/// Lists the account's workspaces.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_workspaces(
    client: *const ClientHandle,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(context(client)?.workspaces())) }
}

/// Lists a workspace's agents. A `page` or `limit` of 0, and a NULL `name`, are left to the service.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_agents(
    client: *const ClientHandle,
    workspace_id: *const c_char,
    page: i32,
    limit: i32,
    name: *const c_char,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        start(done, user_data, |_| {
            Ok(context(client)?.agents(text(workspace_id, "workspace_id")?, &options(page, limit, name)?))
        })
    }
}

/// Lists the agents that anyone may ask, with the same options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_public_agents(
    client: *const ClientHandle,
    page: i32,
    limit: i32,
    name: *const c_char,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(done, user_data, |_| Ok(context(client)?.public_agents(&options(page, limit, name)?))) }
}

/// Asks a question, and gives only the outcome. `chat_uid` is NULL for a new chat, and
/// `parent_message_id` may be NULL. Without a stream, a broken connection cannot be recovered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_conversation(
    client: *const ClientHandle,
    agent_id: *const c_char,
    query: *const c_char,
    chat_uid: *const c_char,
    parent_message_id: *const c_char,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        start(done, user_data, |_| {
            let (agent, query, chat, parent) = question(agent_id, query, chat_uid, parent_message_id)?;
            Ok(context(client)?.conversation(agent, query, chat, parent))
        })
    }
}

/// Resumes an interrupted run, and gives only the outcome.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_continue_conversation(
    client: *const ClientHandle,
    agent_id: *const c_char,
    chat_uid: *const c_char,
    message_id: *const c_char,
    answers: *const Answers,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        start(done, user_data, |_| {
            let (agent, chat, message, answers) = resumption(agent_id, chat_uid, message_id, answers)?;
            Ok(context(client)?.continue_conversation(agent, chat, message, answers))
        })
    }
}

/// Asks a question, and passes each event to `on_event`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_conversation_streamed(
    client: *const ClientHandle,
    agent_id: *const c_char,
    query: *const c_char,
    chat_uid: *const c_char,
    parent_message_id: *const c_char,
    on_event: EventCallback,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        start(done, user_data, |call| {
            let (agent, query, chat, parent) = question(agent_id, query, chat_uid, parent_message_id)?;
            Ok(context(client)?.conversation_streamed(agent, query, chat, parent, forward(on_event, call, user_data)?))
        })
    }
}

/// Resumes an interrupted run, and passes each event to `on_event`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_continue_conversation_streamed(
    client: *const ClientHandle,
    agent_id: *const c_char,
    chat_uid: *const c_char,
    message_id: *const c_char,
    answers: *const Answers,
    on_event: EventCallback,
    done: DoneCallback,
    user_data: *mut c_void,
) -> *mut CallHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        start(done, user_data, |call| {
            let (agent, chat, message, answers) = resumption(agent_id, chat_uid, message_id, answers)?;
            Ok(context(client)?.continue_conversation_streamed(
                agent,
                chat,
                message,
                answers,
                forward(on_event, call, user_data)?,
            ))
        })
    }
}

/// Asks a question, for a program that pulls the events. Free the stream with
/// `lb_event_stream_free`. Every failure, even a NULL argument, is reported by the stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_conversation_events(
    client: *const ClientHandle,
    agent_id: *const c_char,
    query: *const c_char,
    chat_uid: *const c_char,
    parent_message_id: *const c_char,
) -> *mut EventStreamHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        open_call(|| {
            let (agent, query, chat, parent) = question(agent_id, query, chat_uid, parent_message_id)?;
            Ok(context(client)?.conversation_events(agent, query, chat, parent))
        })
    }
}

/// Resumes an interrupted run, for a program that pulls the events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_client_continue_conversation_events(
    client: *const ClientHandle,
    agent_id: *const c_char,
    chat_uid: *const c_char,
    message_id: *const c_char,
    answers: *const Answers,
) -> *mut EventStreamHandle {
    // SAFETY: by the contract of the C API.
    unsafe {
        open_call(|| {
            let (agent, chat, message, answers) = resumption(agent_id, chat_uid, message_id, answers)?;
            Ok(context(client)?.continue_conversation_events(agent, chat, message, answers))
        })
    }
}
