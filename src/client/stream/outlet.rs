//! Where a run's task and the program meet, and the ways in which each is told of the other's work.

use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::time::Duration;

use tokio::sync::Notify;

use super::ready_socket::ReadySocket;
use super::source::Source;
use crate::client::call::CancelHandle;
use crate::client::waiting::{lock, wait_until};

pub(super) type Waker = Arc<dyn Fn() + Send + Sync>;

pub(crate) struct Outlet<S: ?Sized> {
    for_threads: Condvar,
    /// A thread that has just seen nothing ready holds this until it sleeps.
    waiters: Mutex<()>,
    pub(super) for_tasks: Notify,
    pub(super) for_own_task: Notify,
    /// Held while the waker runs, so that dropping the stream can wait for it.
    pub(super) waking: Mutex<()>,
    /// Made when it is first asked for. It is set, raised and lowered only while `state` is locked.
    pub(super) socket: OnceLock<ReadySocket>,
    pub(super) state: Mutex<OutletState<S>>,
}

pub(super) struct OutletState<S: ?Sized> {
    pub waker: Option<Waker>,
    pub watches_activity: bool,
    /// It has changed since the last pull that found nothing.
    pub has_new_activity: bool,
    pub is_socket_raised: bool,
    pub source: S,
}

impl<S: Source + ?Sized> OutletState<S> {
    pub fn is_ready(&self) -> bool {
        self.source.is_ready() || self.has_new_activity
    }
}

impl<S: Source> Outlet<S> {
    pub(super) fn new(source: S) -> Arc<Self> {
        let state = OutletState {
            waker: None,
            watches_activity: false,
            has_new_activity: false,
            is_socket_raised: false,
            source,
        };
        Arc::new(Self {
            for_threads: Condvar::new(),
            waiters: Mutex::new(()),
            for_tasks: Notify::new(),
            for_own_task: Notify::new(),
            waking: Mutex::new(()),
            socket: OnceLock::new(),
            state: Mutex::new(state),
        })
    }
}

impl<S: Source + ?Sized> Outlet<S> {
    pub fn look<T>(&self, look: impl FnOnce(&S) -> T) -> T {
        look(&lock(&self.state).source)
    }

    /// Changes the source, and tells the program if it has something to pull. Only a library thread may call it.
    pub fn change<T>(&self, handle: &CancelHandle, change: impl FnOnce(&mut S) -> T) -> T {
        let mut state = lock(&self.state);
        let result = change(&mut state.source);
        let is_ready = self.update_socket(&mut state);
        drop(state);
        if is_ready {
            self.tell_program(handle);
        }
        result
    }

    /// Returns once the program has pulled or answered so that the source needs its task, or may.
    pub async fn until_needed(&self) {
        self.for_own_task.notified().await;
    }

    pub(super) fn note_activity(&self, handle: &CancelHandle) {
        let mut state = lock(&self.state);
        state.has_new_activity = state.watches_activity;
        self.update_socket(&mut state);
        drop(state);
        self.tell_program(handle);
    }

    /// Gives whether the state is ready.
    pub(super) fn update_socket(&self, state: &mut OutletState<S>) -> bool {
        let is_ready = state.is_ready();
        if let Some(socket) = self.socket.get()
            && is_ready != state.is_socket_raised
        {
            if is_ready {
                socket.raise()
            } else {
                socket.lower()
            }
            state.is_socket_raised = is_ready;
        }
        is_ready
    }

    pub(super) fn wait_until_ready(&self, timeout: Duration) {
        drop(wait_until(&self.for_threads, lock(&self.waiters), timeout, |()| lock(&self.state).is_ready()));
    }

    fn tell_program(&self, handle: &CancelHandle) {
        drop(lock(&self.waiters));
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
