//! The program's callback that says that a stream has something new.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::runtime::clock;
use crate::runtime::process::RunningCallback;
use crate::runtime::shutdown::Task;
use crate::runtime::waiting::lock;

pub(super) struct Waker {
    wake: Box<dyn Fn() + Send + Sync>,
    is_due: AtomicBool,
    is_removed: AtomicBool,
    running: Mutex<()>,
}

impl Waker {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { wake: Box::new(wake), is_due: false.into(), is_removed: false.into(), running: Mutex::new(()) })
    }

    /// Has the clock's thread call it, since this one may hold a lock of the program's.
    pub fn wake_soon(self: &Arc<Self>) {
        if self.is_due.swap(true, SeqCst) {
            return;
        }
        let Ok(task) = Task::begin(|| ()) else { return self.is_due.store(false, SeqCst) };
        let waker = Arc::clone(self);
        let work = move || {
            waker.wake_now();
            drop(task);
        };
        clock::at(Instant::now(), Box::new(work));
    }

    pub fn wake_now(&self) {
        let _running = lock(&self.running);
        self.is_due.store(false, SeqCst);
        if let Ok(_callback) = RunningCallback::begin()
            && !self.is_removed.load(SeqCst)
        {
            (self.wake)();
        }
    }

    /// Once this returns, it is not running, unless it is the caller.
    pub fn remove(&self) {
        self.is_removed.store(true, SeqCst);
        if !clock::is_this_thread() {
            drop(lock(&self.running));
        }
    }
}
