//! Whether the host has forked or is exiting. Both hooks use only atomics, since at those moments
//! a lock may be held by a thread that no longer exists.

use std::cell::Cell;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::error::{Error, ErrorKind};
use crate::system;

/// How long `exit` waits for callbacks that have already begun.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

static IS_FORKED: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);
static RUNNING_CALLBACKS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static CALLBACKS_ON_THIS_THREAD: Cell<usize> = const { Cell::new(0) };
}

/// Starts a thread that none of the host's signals reach.
pub(crate) fn start_thread(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    watch_host();
    system::with_signals_blocked(|| thread::Builder::new().name(name.into()).spawn(work)).map(drop)
}

/// From here on, the library hears of a fork or an exit.
pub(crate) fn watch_host() {
    static HOOKS: Once = Once::new();
    HOOKS.call_once(|| {
        system::in_child_of_fork(note_fork);
        system::at_exit(note_exit);
    });
}

/// Tells a call or a run from others in the log.
pub(crate) fn next_call_number() -> usize {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    CALLS.fetch_add(1, SeqCst) + 1
}

extern "C" fn note_fork() {
    IS_FORKED.store(true, SeqCst);
}

pub(crate) extern "C" fn note_exit() {
    IS_EXITING.store(true, SeqCst);
    let began = Instant::now();
    // A callback may itself have called `exit`.
    let own = CALLBACKS_ON_THIS_THREAD.get();
    while !is_forked() && RUNNING_CALLBACKS.load(SeqCst) > own && began.elapsed() < EXIT_PATIENCE {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Whether this is a child of the process in which the client's threads run.
pub(crate) fn is_forked() -> bool {
    IS_FORKED.load(SeqCst)
}

pub(crate) fn refuse_if_forked() -> Result<(), Error> {
    if is_forked() {
        return Err(Error::invalid_argument(
            "the client cannot be used after fork, as its threads stay in the parent; fork before its first use, or exec",
        ));
    }
    Ok(())
}

pub(crate) fn refuse_if_exiting() -> Result<(), Error> {
    if IS_EXITING.load(SeqCst) {
        return Err(Error::new(ErrorKind::Cancelled, "the process is exiting, so no callback is started"));
    }
    Ok(())
}

pub(crate) fn is_in_callback() -> bool {
    CALLBACKS_ON_THIS_THREAD.get() > 0
}

/// Counts a user's callback as running on this thread, until it is dropped.
pub(crate) struct RunningCallback(());

impl RunningCallback {
    pub fn begin() -> Result<Self, Error> {
        // Counted before the check, so that `note_exit` either sees it or stops it.
        RUNNING_CALLBACKS.fetch_add(1, SeqCst);
        CALLBACKS_ON_THIS_THREAD.set(CALLBACKS_ON_THIS_THREAD.get() + 1);
        let running = Self(());
        refuse_if_exiting()?;
        Ok(running)
    }
}

impl Drop for RunningCallback {
    fn drop(&mut self) {
        CALLBACKS_ON_THIS_THREAD.set(CALLBACKS_ON_THIS_THREAD.get() - 1);
        RUNNING_CALLBACKS.fetch_sub(1, SeqCst);
    }
}
