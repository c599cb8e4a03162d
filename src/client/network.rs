//! The threads that all clients share.

use std::io;
use std::sync::{Arc, Mutex, OnceLock};

use futures_util::future::BoxFuture;
use tokio::runtime::{Builder, Runtime};

use crate::error::{Error, ErrorKind};
use crate::runtime::pool::Pool;
use crate::runtime::process;
use crate::runtime::shutdown::Task;
use crate::runtime::waiting::lock;
use crate::system;

pub(super) static CALLBACK_THREADS: Pool = Pool::new("lbstream-call", 16);

/// The right to run one future on the network's thread. A shutdown waits for it.
pub(super) struct NetworkTask(&'static Runtime, Task);

impl NetworkTask {
    /// Fails where no library thread can serve it: none starts, or after fork or shutdown.
    pub fn new(cancel: impl Fn() + Send + Sync + 'static) -> Result<Self, Error> {
        Ok(Self(get()?, Task::begin(cancel)?))
    }

    pub fn for_refresh() -> Result<Self, Error> {
        Ok(Self(get()?, Task::for_refresh()))
    }

    pub fn spawn(self, work: BoxFuture<'static, ()>) {
        let Self(runtime, task) = self;
        runtime.spawn(async move {
            work.await;
            drop(task);
        });
    }
}

const NAME_LOOKUP_THREADS: usize = 4;

/// Starts the threads on first use. After a failure, the next use tries again.
pub(super) fn get() -> Result<&'static Runtime, Error> {
    static RUNTIME: OnceLock<Arc<Runtime>> = OnceLock::new();
    static STARTING: Mutex<()> = Mutex::new(());

    process::refuse_if_forked()?;
    if let Some(runtime) = RUNTIME.get() {
        return Ok(runtime);
    }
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

/// The network has one thread. A second would be woken for every few pieces of a reply, which costs more than reading them.
fn start() -> io::Result<Arc<Runtime>> {
    CALLBACK_THREADS.start()?;
    let mut builder = Builder::new_current_thread();
    let runtime =
        Arc::new(builder.max_blocking_threads(NAME_LOOKUP_THREADS).thread_name("lbstream").enable_all().build()?);
    let driven = Arc::clone(&runtime);
    process::start_thread("lbstream", move || driven.block_on(std::future::pending()))?;
    Ok(runtime)
}
