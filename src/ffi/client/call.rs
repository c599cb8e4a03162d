//! `lb_call_t`, `lb_reply_t`, and the callbacks.

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, OnceLock};

use super::{UserData, waiting_time};
use crate::client::{AgentsResponse, Call, OAuth, WorkspacesResponse};
use crate::error::Error;
use crate::event::ConversationResponse;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{guard, guard_new, guard_status, null_argument, put, status_of};

/// What a call came to. Exactly one member is not NULL.
#[repr(C)]
#[derive(Default)]
pub struct Reply {
    /// Why the call failed. A run that failed on the server is in `conversation` instead.
    pub error: Option<Box<Error>>,
    /// The reply of `lb_client_workspaces`.
    pub workspaces: Option<Box<WorkspacesResponse>>,
    /// The reply of the two calls that list agents.
    pub agents: Option<Box<AgentsResponse>>,
    /// The outcome of a conversation.
    pub conversation: Option<Box<ConversationResponse>>,
    /// The sign-in that `lb_client_oauth_builder_build` made.
    pub oauth: Option<Box<OAuth>>,
}

/// Runs exactly once for each call, on a library thread, after every other callback of that call.
/// `reply` is lent until it returns, and for as long as the call's handle is not freed.
pub type DoneCallback = Option<unsafe extern "C" fn(reply: *const Reply, user_data: *mut c_void)>;

/// A call under way. Any thread may use it, also several at once.
pub struct CallHandle(OnceLock<Call<Box<Reply>>>);

impl CallHandle {
    /// A callback may run before the function that started the call has stored it.
    fn call(&self) -> &Call<Box<Reply>> {
        self.0.wait()
    }
}

pub(super) trait InReply: Clone + Send + Sync + 'static {
    fn slot(reply: &mut Reply) -> &mut Option<Box<Self>>;
}

macro_rules! in_reply {
    ($($member:ident: $of_type:ty),*) => {$(
        impl InReply for $of_type {
            fn slot(reply: &mut Reply) -> &mut Option<Box<Self>> {
                &mut reply.$member
            }
        }
    )*};
}

in_reply!(workspaces: WorkspacesResponse, agents: AgentsResponse, conversation: ConversationResponse, oauth: OAuth);

/// Starts a call. Should `begin` fail, that is the call's result, so `done` always runs.
///
/// # Safety
/// `done` may be called with `user_data` on any thread.
pub(super) unsafe fn start<T: InReply>(
    done: DoneCallback,
    user_data: *mut c_void,
    begin: impl FnOnce(&Arc<CallHandle>) -> Result<Call<T>, Error>,
) -> *mut CallHandle {
    let user_data = UserData(user_data);
    let report = move |result: Result<&T, Error>| {
        let mut reply = Box::<Reply>::default();
        match result {
            Ok(value) => *T::slot(&mut reply) = Some(Box::new(value.clone())),
            Err(error) => reply.error = Some(Box::new(error)),
        }
        if let Some(done) = done {
            // SAFETY: by this function's contract; the reply outlives the callback.
            unsafe { done(&*reply, user_data.get()) };
        }
        reply
    };
    guard_new(|| {
        let handle = Arc::new(CallHandle(OnceLock::new()));
        let call = guard(|| begin(&handle)).unwrap_or_else(|error| Call::ended(Err(error)));
        handle.0.get_or_init(|| if done.is_some() { call.then(report) } else { call.map(report) });
        Some(Arc::into_raw(handle).cast_mut())
    })
}

/// Stops a call, from any thread or callback, even while the server is silent. No further event
/// is delivered, and unless the call had already ended, its reply is a cancellation. The run on
/// the server goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_call_cancel(call: *const CallHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { call.as_ref() }.map(|handle| handle.call().cancel()).ok_or_else(|| null_argument("call")))
}

/// Waits until the call has ended and its `done` callback has returned. A negative time has no limit.
///
/// Gives `LB_STREAM_OK` if it has ended, even in failure, and `LB_STREAM_TIMED_OUT` if not. From
/// one of the call's own callbacks it is refused. `*reply` is lent until `lb_call_free`; `reply`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_call_wait(
    call: *const CallHandle,
    timeout_ms: i64,
    reply: *mut *const Reply,
) -> StreamStatus {
    let waited = guard(|| {
        // SAFETY: by the contract of the C API.
        let handle = unsafe { call.as_ref() }.ok_or_else(|| null_argument("call"))?;
        handle.call().wait_timeout(waiting_time(timeout_ms)).transpose()
    });
    let (status, ended) = match waited {
        Ok(Some(ended)) => (StreamStatus::Ok, ptr::from_ref(&**ended)),
        Ok(None) => (StreamStatus::TimedOut, ptr::null()),
        Err(error) => (status_of(&error), ptr::null()),
    };
    // SAFETY: by the contract of the C API.
    unsafe { put(reply, ended) };
    status
}

/// Frees the handle, at any time. The call goes on, and its callbacks still run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_call_free(call: *mut CallHandle) {
    if !call.is_null() {
        // SAFETY: the handle came from `Arc::into_raw`, in `start`.
        drop(unsafe { Arc::from_raw(call) });
    }
}
