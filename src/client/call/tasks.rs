//! The list of all tasks under way, so that a program can end them before it exits.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use tokio::runtime::Runtime;

use super::control::CancelHandle;
use crate::client::runtime::{self, process};
use crate::client::waiting::{lock, wait_until};
use crate::error::{Error, ErrorKind};

/// How long a shutdown waits for a token that is being refreshed. Its old refresh token may be
/// spent, so to lose the reply could sign the user out.
const REFRESH_PATIENCE: Duration = Duration::from_secs(2);

#[derive(PartialEq)]
enum Phase {
    Open,
    /// A new call is cancelled at once, and still reports that on a library thread.
    Closing,
    Closed,
}

struct Tasks {
    phase: Phase,
    /// Those that may run a callback, by their numbers.
    of_calls: BTreeMap<u64, CancelHandle>,
    last_number: u64,
    refreshes: usize,
}

static TASKS: Mutex<Tasks> =
    Mutex::new(Tasks { phase: Phase::Open, of_calls: BTreeMap::new(), last_number: 0, refreshes: 0 });
static TASK_ENDED: Condvar = Condvar::new();

/// A place in the list, which is held until the task has ended.
pub(crate) struct Task {
    runtime: &'static Runtime,
    /// None for a refresh.
    number: Option<u64>,
}

impl Task {
    /// Fails where no library thread can serve the call: none starts, or after fork or shutdown.
    pub fn for_call(handle: &CancelHandle) -> Result<Self, Error> {
        let runtime = runtime::get()?;
        let mut tasks = lock(&TASKS);
        match tasks.phase {
            Phase::Open => {}
            Phase::Closing => handle.cancel(),
            Phase::Closed => return Err(Error::new(ErrorKind::Cancelled, "the client was shut down")),
        }
        tasks.last_number += 1;
        let number = tasks.last_number;
        tasks.of_calls.insert(number, handle.clone());
        Ok(Self { runtime, number: Some(number) })
    }

    pub fn for_refresh() -> Result<Self, Error> {
        let runtime = runtime::get()?;
        lock(&TASKS).refreshes += 1;
        Ok(Self { runtime, number: None })
    }

    pub fn spawn(self, work: BoxFuture<'static, ()>) {
        self.runtime.spawn(async move {
            work.await;
            drop(self);
        });
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        let mut tasks = lock(&TASKS);
        match self.number {
            Some(number) => drop(tasks.of_calls.remove(&number)),
            None => tasks.refreshes -= 1,
        }
        TASK_ENDED.notify_all();
    }
}

/// Cancels every call of every client, and waits until their callbacks have returned.
///
/// After `Ok`, no callback of those calls runs again, and new calls fail at once until [`restart`]. If a callback
/// is still running after `timeout`, the error is a [`Timeout`](ErrorKind::Timeout), and you may
/// call it again. From inside a callback it is refused.
pub fn shutdown(timeout: Duration) -> Result<(), Error> {
    if process::is_forked() {
        return Ok(());
    }
    if process::is_in_callback() {
        return Err(Error::invalid_argument("the client cannot be shut down from one of its callbacks"));
    }
    let began = Instant::now();
    let mut tasks = lock(&TASKS);
    if tasks.phase == Phase::Open {
        tasks.phase = Phase::Closing;
        tasks.of_calls.values().for_each(CancelHandle::cancel);
    }
    tasks = wait_until(&TASK_ENDED, tasks, timeout, |tasks| tasks.of_calls.is_empty());
    if !tasks.of_calls.is_empty() {
        return Err(Error::new(ErrorKind::Timeout, format!("a call had not ended after {timeout:?}")));
    }
    tasks.phase = Phase::Closed;
    let patience = timeout.saturating_sub(began.elapsed()).min(REFRESH_PATIENCE);
    drop(wait_until(&TASK_ENDED, tasks, patience, |tasks| tasks.refreshes == 0));
    Ok(())
}

/// Lets calls start again after a [`shutdown`], as a plug-in needs that is loaded for a second time.
///
/// It is refused while a shutdown has not finished. Without one, it does nothing.
pub fn restart() -> Result<(), Error> {
    process::refuse_if_forked()?;
    let mut tasks = lock(&TASKS);
    if tasks.phase == Phase::Closing {
        return Err(Error::invalid_argument("the shutdown has not finished; call it again first"));
    }
    tasks.phase = Phase::Open;
    Ok(())
}
