//! The shared runtime, and the handle of a call that runs on it.

use std::cell::Cell;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Notify;

use super::config::FOR_EVER;
use crate::error::{Error, ErrorKind};

const NETWORK_THREADS: usize = 2;
/// Users' callbacks run apart from the network, so that a slow one holds up only its own call,
/// unless this many block at once.
const CALLBACK_THREADS: usize = 16;

/// Starts the shared runtime on first use. After a failure, the next use tries again.
pub(crate) fn try_runtime() -> Result<&'static Runtime, Error> {
    static RUNTIME: OnceLock<Runtime> = OnceLock::new();
    static STARTING: Mutex<()> = Mutex::new(());
    let _starting = RUNTIME.get().is_none().then(|| lock(&STARTING));
    if let Some(runtime) = RUNTIME.get() {
        return Ok(runtime);
    }
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(NETWORK_THREADS).max_blocking_threads(CALLBACK_THREADS).thread_name("lbstream").enable_all();
    let started = builder
        .build()
        .map_err(|cause| Error::new(ErrorKind::Network, format!("cannot start the client's threads: {cause}")))?;
    Ok(RUNTIME.get_or_init(|| started))
}

pub(super) fn runtime() -> &'static Runtime {
    try_runtime().expect("whatever starts a call has started the runtime")
}

thread_local! {
    /// The call whose callback this thread is in, by the address of its `Control`.
    static IN_CALLBACK_OF: Cell<usize> = const { Cell::new(0) };
}

/// No lock here guards state that a panic could leave half changed.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "the call was cancelled")
}

/// Cancels a call from any thread, or from inside its callback.
#[derive(Clone, Debug, Default)]
pub struct CancelHandle(Arc<Control>);

#[derive(Debug, Default)]
struct Control {
    cancelled: AtomicBool,
    on_cancel: Notify,
    /// Held from when a callback is queued until it returns.
    callback_turn: Arc<tokio::sync::Mutex<()>>,
}

impl CancelHandle {
    /// Stops the call, even while the server is silent. The run on the server goes on.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::SeqCst);
        self.0.on_cancel.notify_one();
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::SeqCst)
    }

    pub(super) fn is_in_own_callback(&self) -> bool {
        IN_CALLBACK_OF.get() == Arc::as_ptr(&self.0).addr()
    }

    /// Runs user code on this thread.
    pub(super) fn enter_callback<T>(&self, callback: impl FnOnce() -> T) -> Result<T, Error> {
        let outer = IN_CALLBACK_OF.replace(Arc::as_ptr(&self.0).addr());
        let result = std::panic::catch_unwind(AssertUnwindSafe(callback));
        IN_CALLBACK_OF.set(outer);
        result.map_err(|_| Error::new(ErrorKind::Internal, "a callback panicked"))
    }

    /// Runs user code on a callback thread, never beside another callback of this call.
    pub(super) async fn run_callback<T: Send + 'static>(
        &self,
        callback: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (turn, handle) = (Arc::clone(&self.0.callback_turn).lock_owned().await, self.clone());
        let job = tokio::task::spawn_blocking(move || (handle.enter_callback(callback), drop(turn)).0);
        job.await.unwrap_or_else(|cause| Err(Error::new(ErrorKind::Internal, cause.to_string())))
    }
}

/// A call under way. Wait for it, await it, or cancel it; dropping it leaves the call running.
pub struct Call<T> {
    ending: Arc<Ending<T>>,
    handle: CancelHandle,
}

struct Ending<T> {
    result: OnceLock<Result<T, Error>>,
    waiters: Mutex<()>,
    for_threads: Condvar,
    for_tasks: Notify,
}

impl<T: Send + Sync + 'static> Call<T> {
    /// Starts `work`, which a cancel drops wherever it stands.
    pub(crate) fn start<W>(work: impl FnOnce(CancelHandle) -> W) -> Self
    where
        W: Future<Output = Result<T, Error>> + Send + 'static,
    {
        let handle = CancelHandle::default();
        let (work, control) = (Box::pin(work(handle.clone())), Arc::clone(&handle.0));
        Self::spawn(handle, async move {
            tokio::select! {
                biased;
                () = control.on_cancel.notified() => Err(cancelled()),
                result = work => result,
            }
        })
    }

    /// A call that is over at once, and needs no runtime.
    pub(crate) fn ended(result: Result<T, Error>) -> Self {
        Self::new(result.into(), CancelHandle::default())
    }

    fn new(result: OnceLock<Result<T, Error>>, handle: CancelHandle) -> Self {
        let ending = Ending { result, waiters: Mutex::new(()), for_threads: Condvar::new(), for_tasks: Notify::new() };
        Self { ending: Arc::new(ending), handle }
    }

    fn spawn(handle: CancelHandle, work: impl Future<Output = Result<T, Error>> + Send + 'static) -> Self {
        let call = Self::new(OnceLock::new(), handle);
        let Self { ending, handle } = call.clone();
        runtime().spawn(async move {
            let result =
                AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|payload| Err(Error::from_panic(&*payload)));
            // A cancel may have left a callback running, and none may outlast the call.
            drop(handle.0.callback_turn.lock().await);
            _ = ending.result.set(result);
            drop(lock(&ending.waiters));
            ending.for_threads.notify_all();
            ending.for_tasks.notify_waiters();
        });
        call
    }

    /// As `then`, for the library's own quick code, which must not wait for a callback thread.
    pub(crate) fn map<U: Send + Sync + 'static>(
        self,
        convert: impl FnOnce(Result<&T, Error>) -> U + Send + 'static,
    ) -> Call<U> {
        match self.result() {
            Some(result) => Call::ended(Ok(convert(result))),
            None => Call::spawn(self.handle.clone(), async move {
                Ok(convert(self.finished().await.as_ref().map_err(Clone::clone)))
            }),
        }
    }

    /// Runs `done` on a library thread exactly once, after every other callback, however the call
    /// ends. The new handle cancels the same call, and finishes when `done` has returned.
    pub fn then<U: Send + Sync + 'static>(self, done: impl FnOnce(Result<&T, Error>) -> U + Send + 'static) -> Call<U> {
        if try_runtime().is_err() {
            return Call::ended(Ok(done(self.wait())));
        }
        let handle = self.handle.clone();
        Call::spawn(handle.clone(), async move {
            self.finished().await;
            handle.run_callback(move || done(self.result().expect("the call has finished"))).await
        })
    }
}

impl<T> Call<T> {
    /// Stops the call, even while the server is silent. The run on the server goes on.
    pub fn cancel(&self) {
        self.handle.cancel();
    }

    /// Blocks until the call has finished. From the call's own callback, it gives an error.
    pub fn wait(&self) -> Result<&T, Error> {
        self.wait_timeout(FOR_EVER).expect("no call takes ten years")
    }

    /// As [`wait`](Self::wait); `None` if the time runs out first.
    pub fn wait_timeout(&self, timeout: Duration) -> Option<Result<&T, Error>> {
        if self.handle.is_in_own_callback() {
            return Some(Err(Error::invalid_argument("a call cannot be waited for in its own callback")));
        }
        let is_running = |_: &mut ()| self.ending.result.get().is_none();
        drop(self.ending.for_threads.wait_timeout_while(lock(&self.ending.waiters), timeout.min(FOR_EVER), is_running));
        self.result()
    }

    pub(super) fn cancel_handle(&self) -> &CancelHandle {
        &self.handle
    }

    fn result(&self) -> Option<Result<&T, Error>> {
        self.ending.result.get().map(|result| result.as_ref().map_err(Clone::clone))
    }

    pub(super) async fn finished(&self) -> &Result<T, Error> {
        loop {
            let notified = pin!(self.ending.for_tasks.notified());
            if let Some(result) = self.ending.result.get() {
                return result;
            }
            notified.await;
        }
    }
}

/// Works on any executor, since the call itself runs on the library's.
impl<T: Clone + Send + Sync + 'static> IntoFuture for Call<T> {
    type Output = Result<T, Error>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.finished().await.clone() })
    }
}

impl<T> Clone for Call<T> {
    fn clone(&self) -> Self {
        Self { ending: Arc::clone(&self.ending), handle: self.handle.clone() }
    }
}

impl<T> fmt::Debug for Call<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("finished", &self.ending.result.get().is_some()).finish_non_exhaustive()
    }
}
