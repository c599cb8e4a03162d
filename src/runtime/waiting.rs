//! Locks and waits, for threads and for tasks.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use event_listener::{Event, Listener};

use super::process::is_forked;

/// Longer than anyone waits, and short enough that no sum of times overflows.
pub(crate) const FOR_EVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// No lock here guards state that a panic could leave half changed.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns when `is_ready` holds, or when the time has run out.
pub(crate) fn wait_until<'a, T>(
    changed: &Condvar,
    state: MutexGuard<'a, T>,
    timeout: Duration,
    is_ready: impl Fn(&T) -> bool,
) -> MutexGuard<'a, T> {
    let waited = changed.wait_timeout_while(state, timeout.min(FOR_EVER), |state| !is_ready(state));
    let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
    state
}

/// Tells threads and tasks that something has changed.
#[derive(Default)]
pub(crate) struct Signal(Event);

impl Signal {
    pub fn notify(&self) {
        // After a fork, a thread that is gone may hold its lock.
        if !is_forked() {
            self.0.notify(usize::MAX);
        }
    }

    /// Blocks until `holds`, or until the time has run out.
    pub fn wait_until(&self, timeout: Duration, holds: impl Fn() -> bool) {
        let deadline = Instant::now() + timeout.min(FOR_EVER);
        // It listens before the check, so that it hears of a change that comes between the two.
        let mut listener = self.0.listen();
        while !holds() && listener.wait_deadline(deadline).is_some() {
            listener = self.0.listen();
        }
    }

    pub async fn until(&self, holds: impl Fn() -> bool) {
        let mut listener = self.0.listen();
        while !holds() {
            listener.await;
            listener = self.0.listen();
        }
    }
}

/// Is raised once, as by a cancel.
#[derive(Default)]
pub(crate) struct Flag {
    is_raised: AtomicBool,
    signal: Signal,
}

impl Flag {
    pub fn raise(&self) {
        self.is_raised.store(true, SeqCst);
        self.signal.notify();
    }

    pub fn is_raised(&self) -> bool {
        self.is_raised.load(SeqCst)
    }

    pub async fn raised(&self) {
        self.signal.until(|| self.is_raised()).await;
    }
}
