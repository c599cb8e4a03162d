//! The life of a child: it is watched, ended with all that it started, and reaped.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use crate::runtime::clock;
use crate::runtime::waiting::{lock, wait_until};
use crate::system::ProcessTree;

/// Once a program's input is closed, how long it is until it is asked to end, and until it is killed.
const UNTIL_SIGNAL: Duration = Duration::from_secs(1);
const UNTIL_KILL: Duration = Duration::from_secs(4);

pub(super) struct Process {
    tree: ProcessTree,
    state: Mutex<State>,
    ended: Condvar,
}

enum State {
    Running(Child),
    /// The status is lost if the host reaps its children itself.
    Ended(Option<ExitStatus>),
}

impl Process {
    /// The thread that calls this must outlive the child, which Linux kills when that thread ends.
    pub fn start(mut command: Command) -> io::Result<(Self, ChildStdin, ChildStdout, ChildStderr)> {
        // The standard library panics if `exec` fails in a host that ignores SIGCHLD.
        let spawned = catch_unwind(AssertUnwindSafe(|| ProcessTree::spawn(&mut command)));
        let (tree, mut child) = spawned.unwrap_or_else(|_| Err(io::Error::other("the system cannot run it")))?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("it has no pipes"));
        };
        Ok((Self { tree, state: Mutex::new(State::Running(child)), ended: Condvar::new() }, input, output, errors))
    }

    /// Blocks until the child has ended, and then takes its children with it.
    pub fn watch(&self) {
        self.tree.wait_for_root();
        let mut state = lock(&self.state);
        if let State::Running(child) = &mut *state {
            self.tree.kill();
            *state = State::Ended(child.wait().ok());
        }
        self.ended.notify_all();
    }

    /// For a program whose input is closed. It does not wait.
    pub fn end_soon(self: &Arc<Self>) {
        for (wait, end) in [(UNTIL_SIGNAL, Self::ask_to_end as fn(&Self)), (UNTIL_KILL, Self::kill)] {
            let process = Arc::downgrade(self);
            clock::at(Instant::now() + wait, Box::new(move || _ = process.upgrade().as_deref().map(end)));
        }
    }

    pub fn ask_to_end(&self) {
        if let State::Running(_) = &*lock(&self.state) {
            self.tree.ask_to_end();
        }
    }

    pub fn kill(&self) {
        if let State::Running(child) = &mut *lock(&self.state) {
            self.tree.kill();
            // It may have left its group.
            _ = child.kill();
        }
    }

    pub fn wait(&self, timeout: Duration) {
        drop(wait_until(&self.ended, lock(&self.state), timeout, |state| matches!(state, State::Ended(_))));
    }

    /// How it ended, as the end of a sentence.
    pub fn ending(&self) -> String {
        match &*lock(&self.state) {
            State::Running(_) => "closed its output".into(),
            State::Ended(None) => "ended".into(),
            State::Ended(Some(status)) => format!("ended ({status})"),
        }
    }
}
