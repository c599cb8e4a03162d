//! The functions of `lb_provider_t` that start a run.

use super::event_stream::{EventStreamHandle, open};
use crate::ffi::boundary::{borrowed, null_argument};
use crate::ffi::history::{HistoryHandle, read};
use crate::ffi::provider::ProviderHandle;
use crate::run::{Purpose, RunSettings};

/// # Safety
/// Each pointer is NULL or live.
unsafe fn start(
    purpose: Purpose,
    provider: *const ProviderHandle,
    history: *const HistoryHandle,
    settings: *const RunSettings,
) -> *mut EventStreamHandle {
    // SAFETY: by this function's contract.
    unsafe {
        open(|| {
            let history = read(history).ok_or_else(|| null_argument("history"))?;
            Ok(borrowed(provider, "provider")?.0.start(
                purpose,
                history,
                settings.as_ref().unwrap_or(&RunSettings::new()),
            ))
        })
    }
}

/// Goes on with a copy of the history until the model has answered. `settings` may be NULL.
///
/// Pull the events with `lb_event_stream_next_agent_event`, answer each `tool_call`, and then take
/// `lb_event_stream_history`. Every failure, a NULL argument too, is the stream's last event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_run(
    provider: *const ProviderHandle,
    history: *const HistoryHandle,
    settings: *const RunSettings,
) -> *mut EventStreamHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(Purpose::Answer, provider, history, settings) }
}

/// Asks once, with retries, as a gateway does. It offers every whole call, checks and runs none, never summarises,
/// and completes with the turn's own stop reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_turn(
    provider: *const ProviderHandle,
    history: *const HistoryHandle,
    settings: *const RunSettings,
) -> *mut EventStreamHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(Purpose::OneTurn, provider, history, settings) }
}

/// Summarises all but the newest question and turn, in a copy of the history. The model is asked nothing else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_provider_summarise(
    provider: *const ProviderHandle,
    history: *const HistoryHandle,
    settings: *const RunSettings,
) -> *mut EventStreamHandle {
    // SAFETY: by the contract of the C API.
    unsafe { start(Purpose::Summary, provider, history, settings) }
}
