//! The system calls that the standard library lacks: signal masks, word of `fork` and `exit`, and trees of processes.

#![allow(unsafe_code)]

#[cfg(all(unix, feature = "client"))]
mod process_group;
#[cfg(all(windows, feature = "client"))]
mod process_job;

#[cfg(all(unix, feature = "client"))]
pub(crate) use process_group::ProcessTree;
#[cfg(all(windows, feature = "client"))]
pub(crate) use process_job::ProcessTree;

/// Runs `start_threads` with signals blocked. A new thread has its parent's mask from birth, so
/// no signal can reach it first.
#[cfg(unix)]
pub(crate) fn with_signals_blocked<T>(start_threads: impl FnOnce() -> T) -> T {
    /// A thread's own faults, which the host's crash handler must still see.
    const FAULTS: [libc::c_int; 7] =
        [libc::SIGABRT, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGSEGV, libc::SIGSYS, libc::SIGTRAP];

    struct RestoreMask(libc::sigset_t);

    impl Drop for RestoreMask {
        fn drop(&mut self) {
            // SAFETY: the set is initialised, and the old one is not asked for.
            unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
        }
    }

    // SAFETY: a signal set is plain integers, and each pointer is to a live local.
    let _restore = unsafe {
        let mut blocked = std::mem::zeroed();
        libc::sigfillset(&mut blocked);
        for fault in FAULTS {
            libc::sigdelset(&mut blocked, fault);
        }
        let mut before = std::mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        RestoreMask(before)
    };
    start_threads()
}

#[cfg(not(unix))]
pub(crate) fn with_signals_blocked<T>(start_threads: impl FnOnce() -> T) -> T {
    start_threads()
}

#[cfg(unix)]
pub(crate) fn in_child_of_fork(hook: extern "C" fn()) {
    // SAFETY: the hook is a safe function that lives as long as the library.
    unsafe { libc::pthread_atfork(None, None, Some(hook)) };
}

#[cfg(not(unix))]
pub(crate) fn in_child_of_fork(_hook: extern "C" fn()) {}

pub(crate) fn at_exit(hook: extern "C" fn()) {
    // SAFETY: the hook is a safe function that lives as long as the library.
    unsafe { libc::atexit(hook) };
}
