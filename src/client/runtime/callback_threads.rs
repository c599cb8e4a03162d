//! Runs users' callbacks apart from the network, so that a slow one holds up only its own call.
//!
//! One thread starts with the runtime and never ends. So a queued job always runs, even if the
//! system gives no further thread, which Tokio's blocking pool does not promise.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex};
use std::time::Duration;
use std::{io, thread};

use crate::client::waiting::{FOR_EVER, lock, wait_until};

const MOST_THREADS: usize = 16;
/// Each thread but the first ends after this long without a job.
const IDLE_LIFETIME: Duration = Duration::from_secs(10);

type Job = Box<dyn FnOnce() + Send>;

struct Pool {
    jobs: VecDeque<Job>,
    threads: usize,
    busy_threads: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { jobs: VecDeque::new(), threads: 0, busy_threads: 0 });
static JOB_QUEUED: Condvar = Condvar::new();

pub(super) fn start_first() -> io::Result<()> {
    let mut pool = lock(&POOL);
    if pool.threads == 0 {
        pool.add_thread(FOR_EVER)?;
    }
    Ok(())
}

/// Call it on a network thread, whose signal mask a new thread takes over.
pub(crate) fn queue(job: Job) {
    let mut pool = lock(&POOL);
    pool.jobs.push_back(job);
    if pool.busy_threads + pool.jobs.len() > pool.threads && pool.threads < MOST_THREADS {
        // Without another thread, the job waits for one of those that there are.
        _ = pool.add_thread(IDLE_LIFETIME);
    }
    drop(pool);
    JOB_QUEUED.notify_one();
}

impl Pool {
    fn add_thread(&mut self, idle_lifetime: Duration) -> io::Result<()> {
        thread::Builder::new().name("lbstream-call".into()).spawn(move || work(idle_lifetime))?;
        self.threads += 1;
        Ok(())
    }
}

fn work(idle_lifetime: Duration) {
    let mut pool = lock(&POOL);
    loop {
        pool = wait_until(&JOB_QUEUED, pool, idle_lifetime, |pool| !pool.jobs.is_empty());
        let Some(job) = pool.jobs.pop_front() else {
            pool.threads -= 1;
            return;
        };
        pool.busy_threads += 1;
        drop(pool);
        _ = catch_unwind(AssertUnwindSafe(job));
        pool = lock(&POOL);
        pool.busy_threads -= 1;
    }
}
