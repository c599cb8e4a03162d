//! A result that is set once, and that threads and tasks can wait for.

use std::sync::OnceLock;
use std::time::Duration;

use crate::error::Error;
use crate::runtime::waiting::Signal;

pub(crate) struct Promise<T> {
    result: OnceLock<Result<T, Error>>,
    is_set: Signal,
}

impl<T> Promise<T> {
    pub fn new() -> Self {
        Self { result: OnceLock::new(), is_set: Signal::default() }
    }

    pub fn set(&self, result: Result<T, Error>) {
        _ = self.result.set(result);
        self.is_set.notify();
    }

    pub fn get(&self) -> Option<Result<&T, Error>> {
        self.result.get().map(|result| result.as_ref().map_err(Clone::clone))
    }

    pub fn wait(&self, timeout: Duration) -> Option<Result<&T, Error>> {
        self.is_set.wait_until(timeout, || self.result.get().is_some());
        self.get()
    }

    pub async fn finished(&self) -> Result<&T, Error> {
        self.is_set.until(|| self.result.get().is_some()).await;
        self.get().expect("it is set")
    }
}
