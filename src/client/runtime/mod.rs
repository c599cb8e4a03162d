//! The threads that all clients share.

pub(super) mod callback_threads;
pub(crate) mod process;

use std::io;
use std::panic::catch_unwind;
use std::sync::{Mutex, Once, OnceLock};

use tokio::runtime::{Builder, Runtime};

use super::waiting::lock;
use crate::error::{Error, ErrorKind};
use crate::system;

/// A second one would be woken for every few pieces of a reply, which costs more than reading them.
const NETWORK_THREADS: usize = 1;
const NAME_LOOKUP_THREADS: usize = 4;

/// Starts the threads on first use. After a failure, the next use tries again.
pub(super) fn get() -> Result<&'static Runtime, Error> {
    static RUNTIME: OnceLock<Runtime> = OnceLock::new();
    static HOOKS: Once = Once::new();
    static STARTING: Mutex<()> = Mutex::new(());

    process::refuse_if_forked()?;
    if let Some(runtime) = RUNTIME.get() {
        return Ok(runtime);
    }
    HOOKS.call_once(|| {
        system::in_child_of_fork(process::note_fork);
        system::at_exit(process::note_exit);
    });
    let _starting = lock(&STARTING);
    if let Some(runtime) = RUNTIME.get() {
        return Ok(runtime);
    }
    // Every later thread is started by one of these, and so has their signal mask.
    match system::with_signals_blocked(start) {
        Ok(started) => Ok(RUNTIME.get_or_init(|| started)),
        Err(cause) => Err(Error::new(ErrorKind::Network, format!("cannot start the client's threads: {cause}"))),
    }
}

fn start() -> io::Result<Runtime> {
    callback_threads::start_first()?;
    // Tokio panics if it gets no thread at all.
    let built = catch_unwind(|| {
        Builder::new_multi_thread()
            .worker_threads(NETWORK_THREADS)
            .max_blocking_threads(NAME_LOOKUP_THREADS)
            .thread_name("lbstream")
            .enable_all()
            .build()
    });
    built.unwrap_or_else(|_| Err(io::Error::other("the system gave no thread for the network")))
}
