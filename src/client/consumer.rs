//! The two ways in which a run's events reach the caller. Both make the download wait for it.

use std::collections::VecDeque;
use std::fmt;
use std::pin::pin;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;

use super::call::{Call, CancelHandle, cancelled, lock, runtime};
use super::config::FOR_EVER;
use crate::decoder::Next;
use crate::error::Error;
use crate::event::{ConversationResponse, ConversationStreamEvent, Decoded};

/// An event of a streamed run, or the error of a frame that was skipped.
pub type StreamItem = Result<Decoded<ConversationStreamEvent>, Error>;

type OnEvent = Box<dyn FnMut(StreamItem, &CancelHandle) + Send>;
type Waker = Arc<dyn Fn() + Send + Sync>;

pub(super) enum Consumer {
    /// Empty while the callback is away on its thread.
    Callback(Option<OnEvent>),
    Queue(Arc<Queue>),
}

impl Consumer {
    /// Returns when the caller is ready for more.
    pub async fn deliver(&mut self, batch: Vec<StreamItem>, handle: &CancelHandle) -> Result<(), Error> {
        match self {
            Self::Callback(slot) => {
                let (mut on_event, inner) = (slot.take().ok_or_else(cancelled)?, handle.clone());
                let each = move || {
                    batch.into_iter().take_while(|_| !inner.is_cancelled()).for_each(|item| on_event(item, &inner));
                    on_event
                };
                *slot = Some(handle.run_callback(each).await?);
            }
            Self::Queue(queue) => queue.put(batch, handle).await,
        }
        if handle.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }
}

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<QueueState>,
    for_threads: Condvar,
    for_tasks: Notify,
    drained: Notify,
    /// Held while the waker runs, so that dropping the stream can wait for it.
    waking: Mutex<()>,
}

#[derive(Default)]
struct QueueState {
    items: VecDeque<StreamItem>,
    ending: Option<Result<(), Error>>,
    waker: Option<Waker>,
}

impl QueueState {
    fn is_ready(&self) -> bool {
        !self.items.is_empty() || self.ending.is_some()
    }
}

impl Queue {
    async fn put(&self, batch: Vec<StreamItem>, handle: &CancelHandle) {
        while !lock(&self.state).items.is_empty() {
            self.drained.notified().await;
        }
        self.change(handle, |state| state.items = batch.into());
    }

    fn change(&self, handle: &CancelHandle, change: impl FnOnce(&mut QueueState)) {
        change(&mut lock(&self.state));
        self.for_threads.notify_all();
        self.for_tasks.notify_waiters();
        let _waking = lock(&self.waking);
        let waker = Some(lock(&self.state)).filter(|state| state.is_ready()).and_then(|state| state.waker.clone());
        _ = handle.enter_callback(|| waker.map(|wake| wake()));
    }
}

/// A streamed run whose events the program pulls, as from a decoder. Dropping it cancels the call.
pub struct EventStream {
    queue: Arc<Queue>,
    call: Call<ConversationResponse>,
}

impl EventStream {
    pub(super) fn start(start: impl FnOnce(Consumer) -> Call<ConversationResponse>) -> Self {
        let queue = Arc::<Queue>::default();
        let call = start(Consumer::Queue(Arc::clone(&queue)));
        let stream = Self { queue: Arc::clone(&queue), call: call.clone() };
        runtime().spawn(async move {
            let ending = call.finished().await.as_ref().map(drop).map_err(Clone::clone);
            queue.change(call.cancel_handle(), |state| _ = state.ending.get_or_insert(ending));
        });
        stream
    }

    pub(crate) fn failed(error: Error) -> Self {
        let state = Mutex::new(QueueState { ending: Some(Err(error.clone())), ..Default::default() });
        Self { queue: Arc::new(Queue { state, ..Default::default() }), call: Call::ended(Err(error)) }
    }

    /// Gives what is next, or [`Next::NeedInput`] if nothing came within `timeout`.
    ///
    /// [`Next::Truncated`] means that the call failed or was cancelled; [`error`](Self::error) says why.
    pub fn next_event(&self, timeout: Duration) -> Next<ConversationStreamEvent> {
        let waited =
            self.queue
                .for_threads
                .wait_timeout_while(lock(&self.queue.state), timeout.min(FOR_EVER), |state| !state.is_ready());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        if self.call.cancel_handle().is_cancelled() && !state.items.is_empty() {
            state.items.clear();
            // Where the run had come whole, the caller still has not seen all of it.
            state.ending = Some(Err(cancelled()));
        }
        let item = state.items.pop_front();
        if item.is_some() && state.items.is_empty() {
            self.queue.drained.notify_one();
        }
        match (item, &state.ending) {
            (Some(item), _) => item.map_or_else(Next::BadFrame, Next::Event),
            (None, None) => Next::NeedInput,
            (None, Some(Ok(()))) => Next::End,
            (None, Some(Err(_))) => Next::Truncated,
        }
    }

    /// Waits, on any executor, until [`next_event`](Self::next_event) has something at once.
    pub async fn ready(&self) {
        loop {
            let changed = pin!(self.queue.for_tasks.notified());
            if lock(&self.queue.state).is_ready() {
                return;
            }
            changed.await;
        }
    }

    /// Has `wake` called on a library thread whenever there is something new, also if there is
    /// already. It must not block. Then pull until there is nothing more.
    pub fn set_waker(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.replace_waker(Some(Arc::new(wake)));
        let (queue, handle) = (Arc::clone(&self.queue), self.call.cancel_handle().clone());
        runtime().spawn(async move { queue.change(&handle, |_| {}) });
    }

    /// Stops the call. Events that were not pulled yet are dropped.
    pub fn cancel(&self) {
        self.call.cancel();
    }

    /// Why the call failed, if it did.
    pub fn error(&self) -> Option<Error> {
        lock(&self.queue.state).ending.clone()?.err()
    }

    /// Once this returns, the old waker is not running, unless it is the caller.
    fn replace_waker(&self, waker: Option<Waker>) {
        let _waking = (!self.call.cancel_handle().is_in_own_callback()).then(|| lock(&self.queue.waking));
        let _old = std::mem::replace(&mut lock(&self.queue.state).waker, waker);
    }
}

impl Drop for EventStream {
    fn drop(&mut self) {
        self.replace_waker(None);
        self.cancel();
    }
}

impl fmt::Debug for EventStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EventStream").field(&self.call).finish()
    }
}
