//! Locks and waits, as all of the client takes them.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Longer than anyone waits, and short enough that no sum of times overflows.
pub(super) const FOR_EVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// No lock here guards state that a panic could leave half changed.
pub(super) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns when `is_ready` holds, or when the time has run out.
pub(super) fn wait_until<'a, T>(
    changed: &Condvar,
    state: MutexGuard<'a, T>,
    timeout: Duration,
    is_ready: impl Fn(&T) -> bool,
) -> MutexGuard<'a, T> {
    let waited = changed.wait_timeout_while(state, timeout.min(FOR_EVER), |state| !is_ready(state));
    let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
    state
}
