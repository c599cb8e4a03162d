//! Ends the programs that still run when the host exits. On Windows their jobs do that.

use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use super::process::Process;
use crate::runtime::process;
use crate::runtime::waiting::lock;
use crate::system;

/// How long all of them together may take to end by themselves.
const PATIENCE: Duration = Duration::from_secs(1);

type CloseInput = Box<dyn Fn() + Send>;

static RUNNING: Mutex<Vec<(Arc<Process>, CloseInput)>> = Mutex::new(Vec::new());

pub(super) fn add(process: &Arc<Process>, close_input: CloseInput) {
    static HOOK: Once = Once::new();
    if cfg!(unix) {
        HOOK.call_once(|| system::at_exit(end_all));
        lock(&RUNNING).push((Arc::clone(process), close_input));
    }
}

pub(super) fn remove(process: &Arc<Process>) {
    let mut running = lock(&RUNNING);
    running.retain(|(other, _)| !Arc::ptr_eq(other, process));
    running.shrink_to_fit();
}

extern "C" fn end_all() {
    if process::is_forked() {
        return;
    }
    // Their deaths must start no callback.
    process::note_exit();
    let (running, began) = (lock(&RUNNING), Instant::now());
    running.iter().for_each(|(_, close_input)| close_input());
    for (process, _) in running.iter() {
        process.wait((PATIENCE / 2).saturating_sub(began.elapsed()));
        process.ask_to_end();
    }
    for (process, _) in running.iter() {
        process.wait(PATIENCE.saturating_sub(began.elapsed()));
        process.kill();
    }
}
