//! The list of all tasks under way, so that a program can end them before it exits.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use super::process;
use super::waiting::{lock, wait_until};
use crate::error::{Error, ErrorKind};

/// How long a shutdown waits for a token that is being refreshed. Its old refresh token may be
/// spent, so to lose the reply could sign the user out.
const REFRESH_PATIENCE: Duration = Duration::from_secs(2);

type Cancel = Arc<dyn Fn() + Send + Sync>;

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
    of_calls: BTreeMap<u64, Cancel>,
    last_number: u64,
    refreshes: usize,
}

static TASKS: Mutex<Tasks> =
    Mutex::new(Tasks { phase: Phase::Open, of_calls: BTreeMap::new(), last_number: 0, refreshes: 0 });
static TASK_ENDED: Condvar = Condvar::new();

/// A place in the list, which is held until the task has ended.
pub(crate) struct Task {
    /// None for a refresh.
    number: Option<u64>,
}

impl Task {
    /// Fails after a fork or a shutdown. During a shutdown, it has `cancel` called at once.
    pub fn begin(cancel: impl Fn() + Send + Sync + 'static) -> Result<Self, Error> {
        process::refuse_if_forked()?;
        process::watch_host();
        let (mut tasks, cancel) = (lock(&TASKS), Arc::new(cancel));
        if tasks.phase == Phase::Closed {
            return Err(Error::new(ErrorKind::Cancelled, "the client was shut down"));
        }
        tasks.last_number += 1;
        let (number, is_closing) = (tasks.last_number, tasks.phase == Phase::Closing);
        tasks.of_calls.insert(number, cancel.clone());
        drop(tasks);
        if is_closing {
            cancel();
        }
        Ok(Self { number: Some(number) })
    }

    #[cfg(feature = "client")]
    pub fn for_refresh() -> Self {
        lock(&TASKS).refreshes += 1;
        Self { number: None }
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
        let all: Vec<_> = tasks.of_calls.values().cloned().collect();
        // A cancel may end its task, which takes the lock.
        drop(tasks);
        all.iter().for_each(|cancel| cancel());
        tasks = lock(&TASKS);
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
