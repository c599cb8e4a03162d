//! `lb_job_t` and its functions.

use std::ffi::{c_char, c_void};
use std::ptr;

use super::event_stream::EventStreamHandle;
use crate::event::ToolCall;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{borrowed, guard_status, new_handle, null_argument, optional, required, taken};
use crate::ffi::callbacks::{KeptUserData, ReleaseCallback, UserData, set};
use crate::history::ToolOutput;
use crate::run::{Job, RunSettings};

/// Is given a job. It is yours, on any thread, until `lb_job_finish` or `lb_job_delegate` takes it.
pub type JobCallback = Option<unsafe extern "C" fn(job: *mut Job, user_data: *mut c_void)>;

/// As `lb_run_settings_add_tool`, for a tool that works on after `start` has returned. `start` runs inside a pull, and
/// must not block. `release` runs once the settings, their runs and all their jobs are gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_add_async_tool(
    settings: *mut RunSettings,
    name: *const c_char,
    description: *const c_char,
    schema_json: *const c_char,
    start: JobCallback,
    user_data: *mut c_void,
    release: ReleaseCallback,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        let kept = KeptUserData(UserData(user_data), release);
        set(settings, |settings| {
            let start = start.ok_or_else(|| null_argument("start"))?;
            let start = move |job| start(new_handle(job), kept.get());
            Ok(settings.add_async_tool(&required(name, "name")?, &optional(description), &optional(schema_json), start))
        })
    }
}

/// The same for `work` that may block, since it runs on one of at most 32 threads of the library's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_run_settings_add_blocking_tool(
    settings: *mut RunSettings,
    name: *const c_char,
    description: *const c_char,
    schema_json: *const c_char,
    work: JobCallback,
    user_data: *mut c_void,
    release: ReleaseCallback,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        let kept = KeptUserData(UserData(user_data), release);
        set(settings, |settings| {
            let work = work.ok_or_else(|| null_argument("work"))?;
            let work = move |job| work(new_handle(job), kept.get());
            Ok(settings.add_blocking_tool(
                &required(name, "name")?,
                &optional(description),
                &optional(schema_json),
                work,
            ))
        })
    }
}

/// What the model asked for. The arguments fit the tool's schema. The job owns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_job_call(job: *const Job) -> *const ToolCall {
    // SAFETY: by the contract of the C API.
    unsafe { job.as_ref() }.map_or(ptr::null(), |job| job.call())
}

/// Whether the run has stopped waiting, after a cancel, a limit or the tool timeout. Finish the job all the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_job_is_cancelled(job: *const Job) -> bool {
    // SAFETY: by the contract of the C API.
    unsafe { job.as_ref() }.is_some_and(Job::is_cancelled)
}

/// Gives a `tool_progress` event. The model does not see it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_job_report(job: *const Job, text: *const c_char) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe {
        borrowed(job, "job")?.report(&required(text, "text")?);
        Ok(())
    })
}

/// Gives the result, or NULL if the tool failed, and takes both. The history keeps a result even if the run has
/// stopped waiting for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_job_finish(job: *mut Job, output: *mut ToolOutput) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    let (job, output) = unsafe { (taken(job, "job"), taken(output, "output")) };
    guard_status(|| job.map(|job| job.finish(output.unwrap_or_else(|_| ToolOutput::of_fault("")))))
}

/// Hands the call to another agent, and takes both. The child's events come inside `subagent` events, its questions
/// are the run's own, and its answer is the result. With a NULL child the tool has failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_job_delegate(job: *mut Job, child: *mut EventStreamHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    let (job, child) = unsafe { (taken(job, "job"), taken(child, "child")) };
    guard_status(|| {
        job?.delegate(child?.stream);
        Ok(())
    })
}
