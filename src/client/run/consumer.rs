//! The two ways in which a run's events reach the caller. Both make the download wait for it.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, OnceLock};

use tokio::sync::Notify;

use super::ready_socket::ReadySocket;
use crate::client::call::{CancelHandle, cancelled};
use crate::client::runtime::process;
use crate::client::waiting::lock;
use crate::error::Error;
use crate::event::{ConversationStreamEvent, Decoded};

/// An event of a streamed run, or the error of a frame that was skipped.
pub type StreamItem = Result<Decoded<ConversationStreamEvent>, Error>;

type OnEvent = Box<dyn FnMut(StreamItem, &CancelHandle) + Send>;
pub(super) type Waker = Arc<dyn Fn() + Send + Sync>;

pub(crate) enum Consumer {
    /// Empty while the callback is away on its thread.
    Callback(Option<OnEvent>),
    Queue(Arc<Queue>),
}

impl Consumer {
    pub fn callback(on_event: impl FnMut(StreamItem, &CancelHandle) + Send + 'static) -> Self {
        Self::Callback(Some(Box::new(on_event)))
    }

    /// Returns when the caller is ready for more.
    pub(super) async fn deliver(&mut self, batch: Vec<StreamItem>, handle: &CancelHandle) -> Result<(), Error> {
        match self {
            Self::Callback(slot) => {
                let on_event = slot.take().ok_or_else(cancelled)?;
                let for_callback = handle.clone();
                let called = handle.run_callback(move || call_for_each(batch, on_event, &for_callback)).await?;
                *slot = Some(called?);
            }
            Self::Queue(queue) => queue.put(batch, handle).await,
        }
        if handle.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }
}

fn call_for_each(batch: Vec<StreamItem>, mut on_event: OnEvent, handle: &CancelHandle) -> Result<OnEvent, Error> {
    for item in batch {
        process::refuse_if_exiting()?;
        if handle.is_cancelled() {
            break;
        }
        on_event(item, handle);
    }
    Ok(on_event)
}

/// Holds one batch until the caller has pulled it.
#[derive(Default)]
pub(crate) struct Queue {
    pub(super) state: Mutex<QueueState>,
    pub(super) for_threads: Condvar,
    pub(super) for_tasks: Notify,
    pub(super) drained: Notify,
    /// Held while the waker runs, so that dropping the stream can wait for it.
    pub(super) waking: Mutex<()>,
    /// Made when it is first asked for. It is set, raised and lowered only while `state` is locked.
    pub(super) socket: OnceLock<ReadySocket>,
}

#[derive(Default)]
pub(super) struct QueueState {
    pub items: VecDeque<StreamItem>,
    pub ending: Option<Result<(), Error>>,
    pub waker: Option<Waker>,
}

impl QueueState {
    pub fn is_ready(&self) -> bool {
        !self.items.is_empty() || self.ending.is_some()
    }
}

impl Queue {
    async fn put(&self, batch: Vec<StreamItem>, handle: &CancelHandle) {
        while !lock(&self.state).items.is_empty() {
            self.drained.notified().await;
        }
        self.make_ready(handle, |state| state.items = batch.into());
    }

    pub(super) fn end(&self, ending: Result<(), Error>, handle: &CancelHandle) {
        self.make_ready(handle, |state| _ = state.ending.get_or_insert(ending));
    }

    fn make_ready(&self, handle: &CancelHandle, change: impl FnOnce(&mut QueueState)) {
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
