//! A result that is set once, and that threads and tasks can wait for.

use std::pin::pin;
use std::sync::{Condvar, Mutex, OnceLock};
use std::time::Duration;

use tokio::sync::Notify;

use crate::client::waiting::{lock, wait_until};
use crate::error::Error;

pub(crate) struct Promise<T> {
    result: OnceLock<Result<T, Error>>,
    waiters: Mutex<()>,
    for_threads: Condvar,
    for_tasks: Notify,
}

impl<T> Promise<T> {
    pub fn new() -> Self {
        Self { result: OnceLock::new(), waiters: Mutex::new(()), for_threads: Condvar::new(), for_tasks: Notify::new() }
    }

    pub fn set(&self, result: Result<T, Error>) {
        _ = self.result.set(result);
        // A thread that has just seen no result holds this until it sleeps.
        drop(lock(&self.waiters));
        self.for_threads.notify_all();
        self.for_tasks.notify_waiters();
    }

    pub fn get(&self) -> Option<Result<&T, Error>> {
        self.result.get().map(|result| result.as_ref().map_err(Clone::clone))
    }

    pub fn wait(&self, timeout: Duration) -> Option<Result<&T, Error>> {
        drop(wait_until(&self.for_threads, lock(&self.waiters), timeout, |()| self.result.get().is_some()));
        self.get()
    }

    pub async fn finished(&self) -> Result<&T, Error> {
        loop {
            let notified = pin!(self.for_tasks.notified());
            if let Some(result) = self.get() {
                return result;
            }
            notified.await;
        }
    }
}
