//! Where events wait until the program pulls them, and the ways in which it is told of them.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, OnceLock};

use tokio::sync::Notify;

use super::ready_socket::ReadySocket;
use crate::client::call::CancelHandle;
use crate::client::waiting::lock;
use crate::error::Error;
use crate::event::{ConversationStreamEvent, Decoded};

/// An event of a streamed run, or the error of a frame that was skipped.
pub type StreamItem<E = ConversationStreamEvent> = Result<Decoded<E>, Error>;

pub(super) type Waker = Arc<dyn Fn() + Send + Sync>;

/// Holds one batch until the caller has pulled it.
pub(crate) struct Queue<E> {
    pub(super) state: Mutex<QueueState<E>>,
    pub(super) for_threads: Condvar,
    pub(super) for_tasks: Notify,
    pub(super) drained: Notify,
    /// Held while the waker runs, so that dropping the stream can wait for it.
    pub(super) waking: Mutex<()>,
    /// Made when it is first asked for. It is set, raised and lowered only while `state` is locked.
    pub(super) socket: OnceLock<ReadySocket>,
}

pub(super) struct QueueState<E> {
    pub items: VecDeque<StreamItem<E>>,
    pub ending: Option<Result<(), Error>>,
    pub waker: Option<Waker>,
}

impl<E> QueueState<E> {
    pub fn is_ready(&self) -> bool {
        !self.items.is_empty() || self.ending.is_some()
    }
}

impl<E> Queue<E> {
    pub(super) fn new() -> Self {
        Self {
            state: Mutex::new(QueueState { items: VecDeque::new(), ending: None, waker: None }),
            for_threads: Condvar::new(),
            for_tasks: Notify::new(),
            drained: Notify::new(),
            waking: Mutex::new(()),
            socket: OnceLock::new(),
        }
    }

    pub(super) async fn put(&self, batch: Vec<StreamItem<E>>, handle: &CancelHandle) {
        while !lock(&self.state).items.is_empty() {
            self.drained.notified().await;
        }
        self.make_ready(handle, |state| state.items = batch.into());
    }

    pub(super) fn end(&self, ending: Result<(), Error>, handle: &CancelHandle) {
        self.make_ready(handle, |state| _ = state.ending.get_or_insert(ending));
    }

    fn make_ready(&self, handle: &CancelHandle, change: impl FnOnce(&mut QueueState<E>)) {
        let mut state = lock(&self.state);
        change(&mut state);
        if let Some(socket) = self.socket.get() {
            socket.raise();
        }
        drop(state);
        self.for_threads.notify_all();
        self.for_tasks.notify_waiters();
        self.wake(handle);
    }

    pub(super) fn wake(&self, handle: &CancelHandle) {
        let _waking = lock(&self.waking);
        let waker = lock(&self.state).waker.clone();
        if let Some(wake) = waker {
            _ = handle.enter_callback(|| wake());
        }
    }
}
