//! A child and all that it starts, on Unix: a session, and so a process group, of its own.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

/// Signals are numbered below this on every system.
const SIGNALS: libc::c_int = 129;
/// Where the system cannot mark all descriptors at once, no more than these are tried.
const MOST_DESCRIPTORS: libc::c_long = 1 << 20;

pub(crate) struct ProcessTree(libc::pid_t);

impl ProcessTree {
    /// The child gets none of the host's signal mask, ignored signals or descriptors.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        #[cfg(target_os = "linux")]
        let host = std::process::id();
        // SAFETY: `sysconf` takes no pointer. The hook makes only calls that are safe between `fork` and `exec`.
        unsafe {
            let limit = Some(libc::sysconf(libc::_SC_OPEN_MAX)).filter(|&limit| limit > 0);
            let descriptors = limit.unwrap_or(MOST_DESCRIPTORS).min(MOST_DESCRIPTORS) as libc::c_int;
            command.pre_exec(move || {
                // A mere group would share the host's terminal, and be stopped for good if it read from that.
                if libc::setsid() < 0 {
                    return Err(io::Error::last_os_error());
                }
                #[cfg(target_os = "linux")]
                end_with(host)?;
                close_at_exec(descriptors);
                reset_signals();
                Ok(())
            });
        }
        // A handler of the host's must not run in the child before it is reset.
        let child = super::with_signals_blocked(|| command.spawn())?;
        #[cfg(target_vendor = "apple")]
        child.stdin.iter().for_each(forbid_sigpipe);
        Ok((Self(child.id() as libc::pid_t), child))
    }

    /// Returns when the child has ended, but does not reap it, so that its id cannot yet become another's.
    pub fn wait_for_root(&self) {
        loop {
            // SAFETY: the structure is plain integers, and the pointer is to a live local.
            let status = unsafe {
                let mut unused = std::mem::zeroed();
                libc::waitid(libc::P_PID, self.0 as libc::id_t, &mut unused, libc::WEXITED | libc::WNOWAIT)
            };
            // Any other error means that the host, or its way with SIGCHLD, has reaped the child.
            if status == 0 || io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
                return;
            }
        }
    }

    pub fn ask_to_end(&self) {
        // SAFETY: it takes no pointer.
        unsafe { libc::killpg(self.0, libc::SIGTERM) };
    }

    pub fn kill(&self) {
        // SAFETY: it takes no pointer.
        unsafe { libc::killpg(self.0, libc::SIGKILL) };
    }
}

#[cfg(target_os = "linux")]
fn end_with(host: u32) -> io::Result<()> {
    // SAFETY: it takes no pointer.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
    // The host may have died just before.
    if std::os::unix::process::parent_id() == host { Ok(()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
}

/// Marks them and does not close them, since one carries word of a failed `exec` to the parent.
fn close_at_exec(descriptors: libc::c_int) {
    #[cfg(target_os = "linux")]
    // SAFETY: it takes no pointer. Kernels before 5.11 refuse it.
    if unsafe { libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, libc::CLOSE_RANGE_CLOEXEC) } == 0 {
        return;
    }
    for descriptor in 3..descriptors {
        // SAFETY: it takes no pointer, and fails harmlessly for a descriptor that is not open.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}

fn reset_signals() {
    // SAFETY: a number that is no signal is refused, the set is plain integers, and the pointer is to a live local.
    unsafe {
        for signal in 1..SIGNALS {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}

/// Apple's systems send SIGPIPE to the whole process, so blocking it in the thread that writes is not enough.
#[cfg(target_vendor = "apple")]
fn forbid_sigpipe(pipe: &std::process::ChildStdin) {
    const F_SETNOSIGPIPE: libc::c_int = 73;
    // SAFETY: it takes no pointer, and the descriptor is open.
    unsafe { libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(pipe), F_SETNOSIGPIPE, 1) };
}
