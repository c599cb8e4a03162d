//! Passes the library's log, which Rust programs get through the `log` crate, to a C callback.

use std::ffi::{c_char, c_void};
use std::sync::{Mutex, OnceLock, PoisonError};

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::error::{Error, printable};
use crate::ffi::StreamStatus;
use crate::ffi::boundary::guard_status;
use crate::ffi::callbacks::UserData;
use crate::runtime::process::{RunningCallback, is_in_callback, refuse_if_forked};

/// How grave a line of the log is. More levels may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogLevel {
    /// A call failed.
    Error = 1,
    /// Something went wrong, and the client tries again.
    Warning = 2,
    /// A request, or its reply's status and request id.
    Info = 3,
    /// All else, such as what a child process writes to its standard error.
    Debug = 4,
}

/// Takes one line of the log, which is lent. It runs on any thread, but never on two at once. It must not
/// block, or call the library.
pub type LogCallback = Option<unsafe extern "C" fn(level: LogLevel, line: *const c_char, user_data: *mut c_void)>;

struct Forwarder(Mutex<(LogCallback, Option<UserData>)>);

static FORWARDER: Forwarder = Forwarder(Mutex::new((None, None)));

impl Log for Forwarder {
    /// The HTTP and TLS crates log too, and do not hide credentials.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("lbstream::")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let level = match record.level() {
            Level::Error => LogLevel::Error,
            Level::Warn => LogLevel::Warning,
            Level::Info => LogLevel::Info,
            Level::Debug | Level::Trace => LogLevel::Debug,
        };
        let line = printable(&record.args().to_string());
        if let (Some(callback), Some(user_data)) = *self.0.lock().unwrap_or_else(PoisonError::into_inner)
            && let Ok(_running) = RunningCallback::begin()
        {
            // SAFETY: by the contract of the C API. The lock is held, so the callback has not been replaced.
            unsafe { callback(level, line.as_ptr(), user_data.get()) };
        }
    }

    fn flush(&self) {}
}

/// Has `callback` take the lines of the log up to this `lb_log_level_t`, for all clients. NULL ends that.
/// Once this returns, the earlier callback runs no more. It is refused from inside a callback.
/// No line has a key, a token or what was said.
#[unsafe(no_mangle)]
pub extern "C" fn lb_client_set_log_callback(
    level: u32,
    callback: LogCallback,
    user_data: *mut c_void,
) -> StreamStatus {
    static IS_INSTALLED: OnceLock<bool> = OnceLock::new();
    guard_status(|| {
        refuse_if_forked()?;
        let filter = match LevelFilter::iter().nth(level as usize) {
            _ if callback.is_none() => LevelFilter::Off,
            Some(filter) if (LevelFilter::Error..=LevelFilter::Debug).contains(&filter) => filter,
            _ => return Err(Error::invalid_argument("there is no such level")),
        };
        if is_in_callback() || !IS_INSTALLED.get_or_init(|| log::set_logger(&FORWARDER).is_ok()) {
            return Err(Error::invalid_argument("this is a callback, or Rust code has set a logger of its own"));
        }
        *FORWARDER.0.lock().unwrap_or_else(PoisonError::into_inner) = (callback, Some(UserData(user_data)));
        log::set_max_level(filter);
        Ok(())
    })
}
