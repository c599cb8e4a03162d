//! What stands behind an `lb_history_t`: a history of its own, or an agent that has one.

use std::ptr;
use std::sync::Mutex;

use crate::agent::ChatAgent;
use crate::error::Error;
use crate::event::HistoryOutcome;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{Guarded, new_handle, status_of};
use crate::history::{History, HistoryView, LateResult};
use crate::runtime::waiting::lock;

/// Keeps a conversation, and writes it as the next request to any provider. NUL, and bytes that
/// are not UTF-8, become U+FFFD in its texts. One thread at a time may use it.
pub struct HistoryHandle {
    owner: Guarded<Owner>,
    pub(super) outcome: HistoryOutcome,
    pub(super) error: Option<Error>,
    /// Each with the count of late results at its time. One that such a result has made stale is still lent.
    views: Mutex<Vec<(usize, Box<HistoryView>)>>,
}

enum Owner {
    Program(Box<History>),
    Agent(Box<ChatAgent>),
}

type Body<'a> = &'a mut dyn FnMut(&mut History) -> Result<(), Error>;

impl HistoryHandle {
    fn of(owner: Owner) -> Self {
        Self { owner: Guarded::new(owner), outcome: HistoryOutcome::default(), error: None, views: Mutex::default() }
    }

    pub(in crate::ffi) fn of_agent(agent: ChatAgent) -> Self {
        Self::of(Owner::Agent(Box::new(agent)))
    }

    /// For what may change the history.
    pub(in crate::ffi) fn agent(&mut self) -> Option<&mut ChatAgent> {
        let Owner::Agent(agent) = self.owner.get_mut()? else { return None };
        lock(&self.views).clear();
        Some(agent)
    }
}

pub(in crate::ffi) fn export(history: History) -> *mut HistoryHandle {
    new_handle(HistoryHandle::of(Owner::Program(Box::new(history))))
}

/// Changes the messages, which is refused while an agent's run is under way.
///
/// # Safety
/// This and all below: `handle` is NULL or a live history that no other thread uses.
pub(in crate::ffi) unsafe fn change(handle: *mut HistoryHandle, body: Body) -> StreamStatus {
    // SAFETY: by this function's contract.
    unsafe { apply(handle, body, |agent, body| body(agent.edit()?)) }
}

/// Changes anything else, which holds also in mid-run.
pub(super) unsafe fn configure(handle: *mut HistoryHandle, body: Body) -> StreamStatus {
    // SAFETY: by this function's contract.
    unsafe { apply(handle, body, |agent, body| agent.configure(body)) }
}

/// For a change that cannot fail. `way` is `change` or `configure`.
pub(super) unsafe fn set(
    handle: *mut HistoryHandle,
    way: unsafe fn(*mut HistoryHandle, Body) -> StreamStatus,
    mut body: impl FnMut(&mut History),
) -> StreamStatus {
    // SAFETY: by this function's contract.
    unsafe {
        way(handle, &mut |history| {
            body(history);
            Ok(())
        })
    }
}

unsafe fn apply(
    handle: *mut HistoryHandle,
    body: Body,
    for_agent: fn(&mut ChatAgent, Body) -> Result<(), Error>,
) -> StreamStatus {
    // SAFETY: by this function's contract.
    let Some(handle) = (unsafe { handle.as_mut() }) else { return StreamStatus::InvalidArgument };
    let result = handle.owner.with(|owner| match owner {
        Owner::Program(history) => body(history),
        Owner::Agent(agent) => for_agent(agent, body),
    });
    if let Ok(views) = handle.views.get_mut()
        && (result.is_ok() || matches!(handle.owner.get(), Some(Owner::Agent(_))))
    {
        views.clear();
    }
    handle.error = result.err();
    handle.error.as_ref().map_or(StreamStatus::Ok, status_of)
}

pub(in crate::ffi) unsafe fn read<'a>(handle: *const HistoryHandle) -> Option<&'a History> {
    // SAFETY: by this function's contract.
    if let Owner::Program(history) = unsafe { handle.as_ref() }?.owner.get()? {
        return Some(history);
    }
    // SAFETY: as above; and the pointer came from the agent's box, so it allows writing.
    let handle = unsafe { &mut *handle.cast_mut() };
    let Owner::Agent(agent) = handle.owner.get_mut()? else { return None };
    if agent.catch_up() {
        lock(&handle.views).clear();
    }
    Some(&agent.history)
}

pub(super) unsafe fn view(handle: *const HistoryHandle) -> Option<*const HistoryView> {
    // SAFETY: by this function's contract.
    let (history, handle) = unsafe { (read(handle)?, handle.as_ref()?) };
    let (mut views, late_results) = (lock(&handle.views), LateResult::count());
    if views.last().is_none_or(|(count, _)| *count != late_results) {
        let view = history.view();
        match views.last_mut() {
            Some((count, last)) if **last == view => *count = late_results,
            _ => views.push((late_results, Box::new(view))),
        }
    }
    views.last().map(|(_, view)| ptr::from_ref(&**view))
}
