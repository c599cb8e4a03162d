//! One thread that does short work at a set time: it ends runs' waits, and calls wakers.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex};
use std::time::Instant;

use super::pool::Work;
use super::process::{refuse_if_forked, start_thread};
use super::waiting::{FOR_EVER, lock};
use crate::error::{Error, ErrorKind};

struct Clock {
    has_thread: bool,
    due: BTreeMap<Timer, Work>,
    last_number: u64,
    /// When the thread will look again by itself.
    sleeps_until: Option<Instant>,
}

static CLOCK: Mutex<Clock> =
    Mutex::new(Clock { has_thread: false, due: BTreeMap::new(), last_number: 0, sleeps_until: None });
static EARLIER_WORK: Condvar = Condvar::new();

thread_local! {
    static IS_CLOCK_THREAD: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Timer(Instant, u64);

pub(crate) fn start() -> Result<(), Error> {
    refuse_if_forked()?;
    let mut clock = lock(&CLOCK);
    if !clock.has_thread {
        start_thread("lbstream-clock", keep_time)
            .map_err(|cause| Error::new(ErrorKind::Network, format!("cannot start the library's threads: {cause}")))?;
        clock.has_thread = true;
    }
    Ok(())
}

/// The clock has been started.
pub(crate) fn at(time: Instant, work: Work) -> Timer {
    let mut clock = lock(&CLOCK);
    clock.last_number += 1;
    let timer = Timer(time, clock.last_number);
    clock.due.insert(timer, work);
    if clock.sleeps_until.take_if(|until| time < *until).is_some() {
        drop(clock);
        EARLIER_WORK.notify_one();
    }
    timer
}

pub(crate) fn cancel(timer: Timer) {
    let _work = lock(&CLOCK).due.remove(&timer);
}

pub(crate) fn is_this_thread() -> bool {
    IS_CLOCK_THREAD.get()
}

fn keep_time() {
    IS_CLOCK_THREAD.set(true);
    loop {
        let (mut clock, now) = (lock(&CLOCK), Instant::now());
        clock.sleeps_until = None;
        let next = clock.due.keys().next().map_or(now + FOR_EVER, |timer| timer.0);
        if next > now {
            clock.sleeps_until = Some(next);
            drop(EARLIER_WORK.wait_timeout(clock, next - now));
        } else if let Some((_, work)) = clock.due.pop_first() {
            drop(clock);
            _ = catch_unwind(AssertUnwindSafe(work));
        }
    }
}
