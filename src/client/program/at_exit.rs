//! Ends the programs that still run when the host exits. On Windows their jobs do that.

use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use super::pipe::Pipe;
use crate::client::runtime::process;
use crate::client::waiting::lock;
use crate::system;

/// How long all of them together may take to end by themselves.
const PATIENCE: Duration = Duration::from_secs(1);

static RUNNING: Mutex<Vec<Pipe>> = Mutex::new(Vec::new());

pub(super) fn add(pipe: &Pipe) {
    static HOOK: Once = Once::new();
    if cfg!(unix) {
        HOOK.call_once(|| system::at_exit(end_all));
        lock(&RUNNING).push(pipe.clone());
    }
}

pub(super) fn remove(pipe: &Pipe) {
    let mut running = lock(&RUNNING);
    running.retain(|other| !std::ptr::eq(other.process(), pipe.process()));
    running.shrink_to_fit();
}

extern "C" fn end_all() {
    if process::is_forked() {
        return;
    }
    // Their deaths must start no callback.
    process::note_exit();
    let (running, began) = (lock(&RUNNING), Instant::now());
    running.iter().for_each(Pipe::close_input);
    for pipe in running.iter() {
        pipe.process().wait(PATIENCE.saturating_sub(began.elapsed()));
        pipe.process().kill();
    }
}
