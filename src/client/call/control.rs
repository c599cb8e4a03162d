//! What a call shares with those who hold it: its cancellation, its activity, and the turn that
//! its callbacks take.

use std::cell::Cell;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{Notify, oneshot};

use crate::client::network::{CALLBACK_THREADS, NetworkTask};
use crate::error::{Error, ErrorKind};
use crate::runtime::process::{self, RunningCallback};
use crate::runtime::waiting::{Flag, lock};
use crate::stream::{Activity, CallActivity};

pub(super) type ActivityListener = Arc<dyn Fn(CallActivity, Duration) + Send + Sync>;

thread_local! {
    /// The call whose callback this thread is in, by the address of its `Control`.
    static IN_CALLBACK_OF: Cell<usize> = const { Cell::new(0) };
}

/// Cancels a call from any thread, or from inside its callback.
#[derive(Clone)]
pub struct CancelHandle(Arc<Control>);

impl Default for CancelHandle {
    fn default() -> Self {
        Self(Arc::new(Control { number: process::next_call_number(), ..Control::default() }))
    }
}

#[derive(Default)]
struct Control {
    /// Tells the call from others in the log.
    number: usize,
    cancelled: Flag,
    /// Held from when a callback is queued until it returns.
    callback_turn: Arc<tokio::sync::Mutex<()>>,
    progress: Mutex<Progress>,
    on_activity: Notify,
}

#[derive(Default)]
struct Progress {
    activity: Activity,
    listener: Option<ActivityListener>,
    is_over: bool,
}

impl CancelHandle {
    /// Stops the call, even while the server is silent. The run on the server goes on.
    pub fn cancel(&self) {
        self.0.cancelled.raise();
    }

    /// A task of this call, which a shutdown cancels.
    pub(in crate::client) fn task(&self) -> Result<NetworkTask, Error> {
        let handle = self.clone();
        NetworkTask::new(move || handle.cancel())
    }

    pub(crate) fn number(&self) -> usize {
        self.0.number
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.cancelled.is_raised()
    }

    pub(crate) async fn until_cancelled(&self) {
        self.0.cancelled.raised().await;
    }

    pub(crate) fn is_in_own_callback(&self) -> bool {
        IN_CALLBACK_OF.get() == Arc::as_ptr(&self.0).addr()
    }

    /// Runs user code on this thread, unless the process is exiting.
    pub(crate) fn enter_callback<T>(&self, callback: impl FnOnce() -> T) -> Result<T, Error> {
        let _running = RunningCallback::begin()?;
        let outer = IN_CALLBACK_OF.replace(Arc::as_ptr(&self.0).addr());
        let result = catch_unwind(AssertUnwindSafe(callback));
        IN_CALLBACK_OF.set(outer);
        result.map_err(|_| panicked())
    }

    /// Runs user code on a callback thread, never beside another callback of this call.
    pub(crate) async fn run_callback<T: Send + 'static>(
        &self,
        callback: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let turn = Arc::clone(&self.0.callback_turn).lock_owned().await;
        let handle = self.clone();
        let (sender, receiver) = oneshot::channel();
        CALLBACK_THREADS.queue(Box::new(move || {
            let result = handle.enter_callback(callback);
            drop(turn);
            _ = sender.send(result);
        }));
        receiver.await.unwrap_or_else(|_| Err(panicked()))
    }

    /// Waits for a callback that a cancel left running. From then on, only `done` may start.
    pub(crate) async fn end_work(&self) {
        let _turn = self.0.callback_turn.lock().await;
        // Dropped outside the lock, since the listener is user code.
        let _earlier =
            std::mem::replace(&mut *lock(&self.0.progress), Progress { is_over: true, ..Default::default() });
    }

    pub(crate) fn activity(&self) -> Activity {
        if process::is_forked() { Activity::default() } else { lock(&self.0.progress).activity }
    }

    /// For the one task that watches a pulled stream.
    pub(crate) async fn until_activity_changes(&self) {
        self.0.on_activity.notified().await;
    }

    /// Tells the caller why the call pauses, and waits that long.
    pub(crate) async fn pause(&self, activity: CallActivity, wait: Duration) -> Result<(), Error> {
        let next_try = Instant::now() + wait;
        self.report(activity, Some(next_try)).await?;
        tokio::time::sleep_until(next_try.into()).await;
        Ok(())
    }

    pub(crate) async fn report_normal(&self) -> Result<(), Error> {
        if lock(&self.0.progress).activity.kind == CallActivity::Normal {
            return Ok(());
        }
        self.report(CallActivity::Normal, None).await
    }

    async fn report(&self, activity: CallActivity, next_try: Option<Instant>) -> Result<(), Error> {
        let has_listener = {
            let mut progress = lock(&self.0.progress);
            progress.activity = Activity { kind: activity, next_try };
            progress.listener.is_some()
        };
        self.0.on_activity.notify_one();
        if has_listener { self.tell_listener().await } else { Ok(()) }
    }

    /// Says whether there is already something to tell it.
    pub(super) fn set_listener(&self, listener: ActivityListener) -> Result<bool, Error> {
        let mut progress = lock(&self.0.progress);
        if progress.listener.is_some() {
            return Err(Error::invalid_argument("the call has an activity callback already"));
        }
        if !progress.is_over {
            progress.listener = Some(listener);
        }
        Ok(progress.activity.kind != CallActivity::Normal)
    }

    pub(super) async fn tell_listener(&self) -> Result<(), Error> {
        let handle = self.clone();
        self.run_callback(move || {
            let listener = lock(&handle.0.progress).listener.clone();
            if let Some(listener) = listener {
                let (activity, wait) = handle.activity().with_wait();
                listener(activity, wait);
            }
        })
        .await
    }
}

fn panicked() -> Error {
    Error::new(ErrorKind::Internal, "a callback panicked")
}

impl fmt::Debug for CancelHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CancelHandle").field("is_cancelled", &self.is_cancelled()).finish_non_exhaustive()
    }
}
