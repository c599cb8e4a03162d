//! The functions of `lb_provider_t` that start a run.

use super::event_stream::{EventStreamHandle, open};
use crate::ffi::boundary::{borrowed, null_argument};
use crate::ffi::history::{HistoryHandle, read};
use crate::ffi::provider::ProviderHandle;
use crate::run::RunSettings;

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
    unsafe {
        open(|| {
            let history = read(history).ok_or_else(|| null_argument("history"))?;
            Ok(borrowed(provider, "provider")?.0.start(history, settings.as_ref().unwrap_or(&RunSettings::new())))
        })
    }
}
