//! The handle of a call that runs on the shared threads.

mod control;
mod promise;

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

pub use control::CancelHandle;
pub(super) use promise::Promise;

use super::network::NetworkTask;
use crate::error::{Error, ErrorKind};
use crate::runtime::process;
use crate::runtime::waiting::FOR_EVER;
use crate::stream::CallActivity;

/// A call under way. Wait for it, await it, or cancel it; dropping it leaves the call running.
pub struct Call<T> {
    promise: Arc<Promise<T>>,
    handle: CancelHandle,
}

impl<T: Send + Sync + 'static> Call<T> {
    /// Starts `work`, which a cancel drops wherever it stands.
    pub(crate) fn start(work: impl FnOnce(CancelHandle) -> BoxFuture<'static, Result<T, Error>>) -> Self {
        let handle = CancelHandle::default();
        match handle.task() {
            Ok(task) => Self::spawn(task, handle.clone(), Box::pin(cancellable(work(handle.clone()), handle))),
            Err(error) => Self::ended(Err(error)),
        }
    }

    /// A call that is over at once, and needs no thread.
    pub(crate) fn ended(result: Result<T, Error>) -> Self {
        let promise = Arc::new(Promise::new());
        promise.set(result);
        Self { promise, handle: CancelHandle::default() }
    }

    fn spawn(task: NetworkTask, handle: CancelHandle, work: BoxFuture<'static, Result<T, Error>>) -> Self {
        let call = Self { promise: Arc::new(Promise::new()), handle };
        let Self { promise, handle } = call.clone();
        task.spawn(Box::pin(async move {
            let caught = AssertUnwindSafe(work).catch_unwind().await;
            let result = caught.unwrap_or_else(|payload| Err(Error::from_panic(&*payload)));
            handle.end_work().await;
            promise.set(result);
        }));
        call
    }

    /// As `then`, for the library's own quick code, which must not wait for a callback thread.
    #[cfg(feature = "c-api")]
    pub(crate) fn map<U: Send + Sync + 'static>(
        self,
        convert: impl FnOnce(Result<&T, Error>) -> U + Send + 'static,
    ) -> Call<U> {
        if let Some(result) = self.promise.get() {
            return Call::ended(Ok(convert(result)));
        }
        let Ok(task) = self.handle.task() else { return Call::ended(Ok(convert(self.wait()))) };
        Call::spawn(task, self.handle.clone(), Box::pin(async move { Ok(convert(self.finished().await)) }))
    }

    /// Runs `done` exactly once, after every other callback, however the call ends. The new handle
    /// cancels the same call, and finishes when `done` has returned.
    ///
    /// It runs on a library thread. Where there is none (the system gives none, or after `fork` or
    /// [`shutdown`](crate::shutdown)), it runs on this thread before `then` returns. Once the process is exiting,
    /// it does not run.
    pub fn then<U: Send + Sync + 'static>(self, done: impl FnOnce(Result<&T, Error>) -> U + Send + 'static) -> Call<U> {
        let handle = self.handle.clone();
        let Ok(task) = handle.task() else {
            let result = self.wait();
            return Call::ended(handle.enter_callback(|| done(result)));
        };
        let work = async move {
            _ = self.finished().await;
            let Self { promise, handle } = self;
            handle.run_callback(move || done(promise.get().expect("the call has finished"))).await
        };
        Call::spawn(task, handle, Box::pin(work))
    }
}

async fn cancellable<T>(work: BoxFuture<'static, Result<T, Error>>, handle: CancelHandle) -> Result<T, Error> {
    let result = tokio::select! {
        biased;
        () = handle.until_cancelled() => Err(Error::cancelled()),
        result = work => result,
    };
    match &result {
        Err(error) if error.kind() == ErrorKind::Cancelled => log::info!("call {}: cancelled", handle.number()),
        Err(error) => log::error!("call {}: failed: {error}", handle.number()),
        Ok(_) => log::debug!("call {}: ended", handle.number()),
    }
    result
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
        if self.is_in_own_callback() {
            return Some(Err(Error::invalid_argument("a call cannot be waited for in its own callback")));
        }
        self.result_without_waiting().or_else(|| self.promise.wait(timeout))
    }

    /// What the call is doing, and how long it is until its next try.
    pub fn activity(&self) -> (CallActivity, Duration) {
        self.handle.activity().with_wait()
    }

    /// Has `listener` told of each change of [`activity`](Self::activity), and of the present one
    /// unless that is normal. It runs in turn with the call's other callbacks. A call takes one.
    pub fn on_activity(&self, listener: impl Fn(CallActivity, Duration) + Send + Sync + 'static) -> Result<(), Error> {
        if self.result_without_waiting().is_some() {
            return Ok(());
        }
        let has_news = self.handle.set_listener(Arc::new(listener))?;
        if has_news && let Ok(task) = self.handle.task() {
            let handle = self.handle.clone();
            task.spawn(Box::pin(async move { _ = handle.tell_listener().await }));
        }
        Ok(())
    }

    pub(crate) fn is_in_own_callback(&self) -> bool {
        self.handle.is_in_own_callback()
    }

    pub(super) fn cancel_handle(&self) -> &CancelHandle {
        &self.handle
    }

    pub(super) async fn finished(&self) -> Result<&T, Error> {
        if let Some(result) = self.result_without_waiting() {
            return result;
        }
        self.promise.finished().await
    }

    /// In the child of a fork, a call that has not ended never will.
    fn result_without_waiting(&self) -> Option<Result<&T, Error>> {
        if let Some(result) = self.promise.get() {
            return Some(result);
        }
        process::refuse_if_forked().err().map(Err)
    }
}

/// Works on any executor, since the call itself runs on the library's.
impl<T: Clone + Send + Sync + 'static> IntoFuture for Call<T> {
    type Output = Result<T, Error>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.finished().await.cloned() })
    }
}

impl<T> Clone for Call<T> {
    fn clone(&self) -> Self {
        Self { promise: Arc::clone(&self.promise), handle: self.handle.clone() }
    }
}

impl<T> fmt::Debug for Call<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("finished", &self.promise.get().is_some()).finish_non_exhaustive()
    }
}
