//! A bounded set of threads for users' code, so that slow code holds up only its own call.
//!
//! Its first thread never ends. So once that has started, a queued job always runs, even if the
//! system gives no further thread, which Tokio's blocking pool does not promise.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use super::process::start_thread;
use super::waiting::{FOR_EVER, lock, wait_until};

/// Each thread but the first ends after this long without work.
const IDLE_LIFETIME: Duration = Duration::from_secs(10);

pub(crate) type Work = Box<dyn FnOnce() + Send>;

pub(crate) struct Pool {
    name: &'static str,
    most_threads: usize,
    state: Mutex<State>,
    queued: Condvar,
}

struct State {
    queue: VecDeque<Work>,
    threads: usize,
    busy_threads: usize,
}

impl Pool {
    pub const fn new(name: &'static str, most_threads: usize) -> Self {
        let state = Mutex::new(State { queue: VecDeque::new(), threads: 0, busy_threads: 0 });
        Self { name, most_threads, state, queued: Condvar::new() }
    }

    pub fn start(&'static self) -> io::Result<()> {
        let mut state = lock(&self.state);
        if state.threads == 0 { self.add_thread(&mut state, FOR_EVER) } else { Ok(()) }
    }

    /// The pool has been started.
    pub fn queue(&'static self, work: Work) {
        let mut state = lock(&self.state);
        state.queue.push_back(work);
        if state.busy_threads + state.queue.len() > state.threads && state.threads < self.most_threads {
            // Without another thread, the work waits for one of those that there are.
            _ = self.add_thread(&mut state, IDLE_LIFETIME);
        }
        drop(state);
        self.queued.notify_one();
    }

    fn add_thread(&'static self, state: &mut State, idle_lifetime: Duration) -> io::Result<()> {
        start_thread(self.name, move || self.work(idle_lifetime))?;
        state.threads += 1;
        Ok(())
    }

    fn work(&self, idle_lifetime: Duration) {
        let mut state = lock(&self.state);
        loop {
            state = wait_until(&self.queued, state, idle_lifetime, |state| !state.queue.is_empty());
            let Some(work) = state.queue.pop_front() else {
                state.threads -= 1;
                return;
            };
            state.busy_threads += 1;
            drop(state);
            _ = catch_unwind(AssertUnwindSafe(work));
            state = lock(&self.state);
            state.busy_threads -= 1;
        }
    }
}
