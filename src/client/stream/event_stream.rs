//! A streamed run whose events the program pulls.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, mem};

use super::consumer::Consumer;
use super::queue::{Queue, StreamItem, Waker};
use super::ready_socket::ReadySocket;
use crate::client::call::{Call, CallActivity, CancelHandle, Task, cancelled};
use crate::client::runtime::process;
use crate::client::waiting::{FOR_EVER, lock, wait_until};
use crate::decoder::{Model, Next};
use crate::error::{Error, ErrorKind};
use crate::event::ConversationStreamEvent;

/// A streamed run whose events the program pulls, as from a decoder. Dropping it cancels the call.
///
/// As an iterator it blocks for each item. An error is a frame that was skipped; or, as the last
/// item, why the call failed, and [`error`](Self::error) is then set.
pub struct EventStream<E: Model = ConversationStreamEvent> {
    queue: Arc<Queue<E>>,
    handle: CancelHandle,
    has_yielded_failure: bool,
}

impl<E: Model> EventStream<E> {
    pub(crate) fn start<T: Send + Sync + 'static>(start: impl FnOnce(Consumer<E>) -> Call<T>) -> Self {
        let queue = Arc::new(Queue::new());
        let call = start(Consumer::Queue(Arc::clone(&queue)));
        let handle = call.cancel_handle().clone();
        match Task::for_call(&handle) {
            Ok(task) => task.spawn(Box::pin(watch(call, Arc::clone(&queue)))),
            Err(error) => return Self::failed(error),
        }
        Self { queue, handle, has_yielded_failure: false }
    }

    pub(crate) fn failed(error: Error) -> Self {
        let queue = Arc::new(Queue::new());
        lock(&queue.state).ending = Some(Err(error));
        Self { queue, handle: CancelHandle::default(), has_yielded_failure: false }
    }

    /// Gives what is next, or [`Next::NeedInput`] if nothing came within `timeout`.
    ///
    /// [`Next::Truncated`] means that the call failed or was cancelled; [`error`](Self::error) says why.
    pub fn next_event(&self, timeout: Duration) -> Next<E> {
        if process::is_forked() {
            return Next::Truncated;
        }
        let mut state = wait_until(&self.queue.for_threads, lock(&self.queue.state), timeout, |state| state.is_ready());
        if self.handle.is_cancelled() && !state.items.is_empty() {
            state.items.clear();
            // Where the run had come whole, the caller still has not seen all of it.
            state.ending = Some(Err(cancelled()));
        }
        let item = state.items.pop_front();
        if item.is_some() && state.items.is_empty() {
            self.queue.drained.notify_one();
        }
        if !state.is_ready()
            && let Some(socket) = self.queue.socket.get()
        {
            socket.lower();
        }
        match (item, &state.ending) {
            (Some(Ok(decoded)), _) => Next::Event(decoded),
            (Some(Err(error)), _) => Next::BadFrame(error),
            (None, None) => Next::NeedInput,
            (None, Some(Ok(()))) => Next::End,
            (None, Some(Err(_))) => Next::Truncated,
        }
    }

    /// Waits, on any executor, until [`next_event`](Self::next_event) has something at once.
    pub async fn ready(&self) {
        while !process::is_forked() {
            let changed = pin!(self.queue.for_tasks.notified());
            if lock(&self.queue.state).is_ready() {
                return;
            }
            changed.await;
        }
    }

    /// A descriptor that is readable for as long as [`next_event`](Self::next_event) has something
    /// at once. Only watch it: pulling is what clears it.
    #[cfg(unix)]
    pub fn fd(&self) -> Result<std::os::fd::BorrowedFd<'_>, Error> {
        Ok(std::os::fd::AsFd::as_fd(&self.ready_socket()?.watched))
    }

    /// A socket that is readable for as long as [`next_event`](Self::next_event) has something at
    /// once. Only watch it: pulling is what clears it.
    #[cfg(windows)]
    pub fn socket(&self) -> Result<std::os::windows::io::BorrowedSocket<'_>, Error> {
        Ok(std::os::windows::io::AsSocket::as_socket(&self.ready_socket()?.watched))
    }

    /// Has `wake` called on a library thread whenever there is something new, also if there is
    /// already, and when the [`activity`](Self::activity) changes. It must not block. Then pull
    /// until there is nothing more.
    pub fn set_waker(&self, wake: impl Fn() + Send + Sync + 'static) {
        let Ok(task) = Task::for_call(&self.handle) else {
            // With no library thread the call is over, and this is the only way to say so.
            _ = self.handle.enter_callback(wake);
            return;
        };
        self.replace_waker(Some(Arc::new(wake)));
        let queue = Arc::clone(&self.queue);
        let handle = self.handle.clone();
        task.spawn(Box::pin(async move {
            let is_ready = lock(&queue.state).is_ready();
            if is_ready || handle.activity().0 != CallActivity::Normal {
                queue.wake(&handle);
            }
        }));
    }

    /// What the call is doing, and how long it is until its next try.
    pub fn activity(&self) -> (CallActivity, Duration) {
        self.handle.activity()
    }

    /// Stops the call. Events that were not pulled yet are dropped.
    pub fn cancel(&self) {
        self.handle.cancel();
    }

    /// Why the call failed, if it did.
    pub fn error(&self) -> Option<Error> {
        if let Err(error) = process::refuse_if_forked() {
            return Some(error);
        }
        lock(&self.queue.state).ending.clone()?.err()
    }

    fn ready_socket(&self) -> Result<&ReadySocket, Error> {
        process::refuse_if_forked()?;
        let state = lock(&self.queue.state);
        if let Some(socket) = self.queue.socket.get() {
            return Ok(socket);
        }
        let socket = ReadySocket::new()
            .map_err(|cause| Error::new(ErrorKind::Network, format!("cannot make a socket to watch: {cause}")))?;
        if state.is_ready() {
            socket.raise();
        }
        Ok(self.queue.socket.get_or_init(|| socket))
    }

    /// Once this returns, the old waker is not running, unless it is the caller.
    fn replace_waker(&self, waker: Option<Waker>) {
        let _waking = if self.handle.is_in_own_callback() { None } else { Some(lock(&self.queue.waking)) };
        let _old = mem::replace(&mut lock(&self.queue.state).waker, waker);
    }
}

/// Passes the call's changes of activity, and its end, on to the one who pulls.
async fn watch<E, T>(call: Call<T>, queue: Arc<Queue<E>>) {
    let handle = call.cancel_handle();
    loop {
        tokio::select! {
            result = call.finished() => return queue.end(result.map(drop), handle),
            () = handle.until_activity_changes() => queue.wake(handle),
        }
    }
}

impl<E: Model> Iterator for EventStream<E> {
    type Item = StreamItem<E>;

    fn next(&mut self) -> Option<StreamItem<E>> {
        match self.next_event(FOR_EVER) {
            Next::Event(decoded) => Some(Ok(decoded)),
            Next::BadFrame(error) => Some(Err(error)),
            Next::Truncated if !self.has_yielded_failure => {
                self.has_yielded_failure = true;
                self.error().map(Err)
            }
            Next::Truncated | Next::End | Next::NeedInput => None,
        }
    }
}

impl<E: Model> Drop for EventStream<E> {
    fn drop(&mut self) {
        // After a fork, a thread that is gone may hold the locks.
        if !process::is_forked() {
            self.replace_waker(None);
            self.cancel();
        }
    }
}

impl<E: Model> fmt::Debug for EventStream<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EventStream").field(&self.handle).finish()
    }
}
