//! `lb_chat_agent_t` and its functions.

use std::ffi::c_char;
use std::ptr;

use super::event_stream::{EventStreamHandle, open};
use crate::agent::ChatAgent;
use crate::error::Error;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{borrowed, guard_new, guard_status, new_handle, null_argument, optional, required};
use crate::ffi::callbacks::{free_unless_forked, set};
use crate::ffi::history::HistoryHandle;
use crate::ffi::provider::ProviderHandle;
use crate::run::{Purpose, RunSettings};

/// A provider, a history and tools. Each question goes on from the last. One thread at a time may use it and its
/// history, while any thread pulls its stream.
pub struct ChatAgentHandle(HistoryHandle);

/// # Safety
/// `handle` is NULL or live, and no other thread uses it.
unsafe fn inner<'a>(handle: *mut ChatAgentHandle) -> Result<&'a mut ChatAgent, Error> {
    // SAFETY: by this function's contract.
    unsafe { handle.as_mut() }.and_then(|handle| handle.0.agent()).ok_or_else(|| null_argument("agent"))
}

/// An agent with an empty chat, a copy of the provider and the usual settings. Free it with `lb_chat_agent_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_chat_agent_new(
    provider: *const ProviderHandle,
    model: *const c_char,
) -> *mut ChatAgentHandle {
    guard_new(|| {
        // SAFETY: by the contract of the C API.
        let agent = unsafe { ChatAgent::new(provider.as_ref()?.0.clone(), &optional(model)) };
        Some(new_handle(ChatAgentHandle(HistoryHandle::of_agent(agent))))
    })
}

/// Frees an agent and its history. A run that is under way goes on until its stream is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_chat_agent_free(agent: *mut ChatAgentHandle) {
    // SAFETY: by the contract of the C API.
    unsafe { free_unless_forked(agent) }
}

/// The agent's chat, which the agent owns. It always has what was pulled.
///
/// Until a run is cancelled or its last event is pulled, a change to the messages is refused, and what the history
/// lends lasts only until the next call on it. Settings and your own data can be changed at any time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_chat_agent_history(agent: *mut ChatAgentHandle) -> *mut HistoryHandle {
    // SAFETY: by the contract of the C API.
    if agent.is_null() { ptr::null_mut() } else { unsafe { &raw mut (*agent).0 } }
}

/// Has the next runs use a copy of this provider.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_chat_agent_set_provider(
    agent: *mut ChatAgentHandle,
    provider: *const ProviderHandle,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe {
        inner(agent)?.client = borrowed(provider, "provider")?.0.clone();
        Ok(())
    })
}

/// Has the next runs use a copy of these limits and tools.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_chat_agent_set_settings(
    agent: *mut ChatAgentHandle,
    settings: *const RunSettings,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe {
        inner(agent)?.settings = borrowed(settings, "settings")?.clone();
        Ok(())
    })
}

/// Adds the user's message, and runs until the model has answered. A run that is still going is cancelled first.
/// Every failure, a NULL argument too, is the stream's last event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_chat_agent_ask(agent: *mut ChatAgentHandle, text: *const c_char) -> *mut EventStreamHandle {
    // SAFETY: by the contract of the C API.
    open(|| unsafe { Ok(inner(agent)?.start(Purpose::Answer, Some(&required(text, "text")?))) })
}

/// The same on the history as it stands, as after a failure or an edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_chat_agent_run(agent: *mut ChatAgentHandle) -> *mut EventStreamHandle {
    // SAFETY: by the contract of the C API.
    open(|| unsafe { Ok(inner(agent)?.start(Purpose::Answer, None)) })
}

/// Summarises all but the newest question and turn. The model is asked nothing else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_chat_agent_summarise(agent: *mut ChatAgentHandle) -> *mut EventStreamHandle {
    // SAFETY: by the contract of the C API.
    open(|| unsafe { Ok(inner(agent)?.start(Purpose::Summary, None)) })
}

/// Offers another agent as a tool. Each call asks a copy of it as it is now, so calls know nothing of each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_add_subagent(
    settings: *mut RunSettings,
    name: *const c_char,
    description: *const c_char,
    agent: *mut ChatAgentHandle,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(settings, |settings| {
            let agent = inner(agent)?;
            agent.catch_up();
            Ok(settings.add_subagent(&required(name, "name")?, &optional(description), agent))
        })
    }
}
