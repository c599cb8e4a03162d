//! A child and all that it starts, on Windows: a job of its own.

use std::os::windows::io::{AsHandle, AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::{io, ptr};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, INFINITE, WaitForSingleObject};

pub(crate) struct ProcessTree {
    job: OwnedHandle,
    root: OwnedHandle,
}

impl ProcessTree {
    /// The child has no window, and so gets no Ctrl-C from the host's console.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let job = new_job()?;
        let mut child = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open.
        let root = match unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) } {
            0 => Err(io::Error::last_os_error()),
            _ => child.as_handle().try_clone_to_owned(),
        };
        let root = root.inspect_err(|_| _ = child.kill())?;
        Ok((Self { job, root }, child))
    }

    pub fn wait_for_root(&self) {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.root.as_raw_handle(), INFINITE) };
    }

    /// Windows has no signal for a program without a console, so the end of its input must do.
    pub fn ask_to_end(&self) {}

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
    }
}

/// Its processes end with the host, however that ends.
fn new_job() -> io::Result<OwnedHandle> {
    // SAFETY: both arguments may be NULL, and the result is NULL or a handle that nobody else owns.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    let (start, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
    // SAFETY: the handle is open, and the pointer is to a live local of that size.
    match unsafe { SetInformationJobObject(job.as_raw_handle(), JobObjectExtendedLimitInformation, start, size) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(job),
    }
}
