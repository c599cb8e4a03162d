//! `lb_call_t`, `lb_reply_t`, and the callbacks.

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, OnceLock};

use crate::client::{
    AcpSessions, AcpState, AgentsResponse, Call, CallActivity, Chat, ChatsResponse, ClientRegistration, ModelsResponse,
    OAuth, WorkspacesResponse, shutdown,
};
use crate::error::{Error, ErrorKind};
use crate::event::ConversationResponse;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{guard, guard_new, guard_status, null_argument, put, status_of};
use crate::ffi::callbacks::{UserData, milliseconds, waiting_time};
use crate::runtime::process::is_forked;

/// What a call came to. Exactly one member is not NULL, but none after a sign-out that worked.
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
    /// The reply of `lb_client_chats`.
    pub chats: Option<Box<ChatsResponse>>,
    /// The reply of `lb_client_chat`.
    pub chat: Option<Box<Chat>>,
    /// The reply of `lb_client_oauth_builder_register`.
    pub registration: Option<Box<ClientRegistration>>,
    /// The reply of `lb_provider_models`.
    pub models: Option<Box<ModelsResponse>>,
    /// The reply of `lb_acp_connect`, and of each call that changes a coding agent.
    pub acp_state: Option<Box<AcpState>>,
    /// The reply of `lb_acp_sessions`.
    pub acp_sessions: Option<Box<AcpSessions>>,
}

/// Runs exactly once for each call, after every other callback of that call. `reply` is lent until
/// it returns, and for as long as the call's handle is not freed.
///
/// It runs on a library thread. Where there is none, the call fails at once, and this runs on the
/// calling thread before the call's function returns: if the system gives no thread, in the child
/// of a `fork`, and after `lb_client_shutdown`. Once the process is exiting, it does not run.
pub type DoneCallback = Option<unsafe extern "C" fn(reply: *const Reply, user_data: *mut c_void)>;

/// Says what a call is doing now, and how many milliseconds it waits before its next try. It runs on
/// a library thread, in turn with the call's other callbacks, and never after `done`.
pub type ActivityCallback = Option<unsafe extern "C" fn(activity: CallActivity, wait_ms: u64, user_data: *mut c_void)>;

/// A call under way. Any thread may use it, also several at once.
#[derive(Default)]
pub struct CallHandle {
    call: OnceLock<Call<Box<Reply>>>,
    /// For a call whose own reply never comes: after a fork, or when `done` may no longer run.
    stand_in: OnceLock<Reply>,
}

impl CallHandle {
    /// A callback may run before the function that started the call has stored it.
    fn call(&self) -> &Call<Box<Reply>> {
        self.call.wait()
    }

    fn wait(&self, timeout_ms: i64) -> Result<Option<&Reply>, Error> {
        match self.call().wait_timeout(waiting_time(timeout_ms)) {
            None => Ok(None),
            Some(Ok(reply)) => Ok(Some(reply)),
            Some(Err(error)) if self.call().is_in_own_callback() => Err(error),
            Some(Err(error)) => Ok(Some(self.stand_in.get_or_init(|| Reply::failure(error)))),
        }
    }
}

impl Reply {
    fn failure(error: Error) -> Self {
        Self { error: Some(Box::new(error)), ..Self::default() }
    }
}

pub(super) trait InReply: Send + Sync + 'static {
    fn to_reply(&self) -> Reply;
}

macro_rules! in_reply {
    ($($member:ident: $of_type:ty),*) => {$(
        impl InReply for $of_type {
            fn to_reply(&self) -> Reply {
                Reply { $member: Some(Box::new(self.clone())), ..Reply::default() }
            }
        }
    )*};
}

in_reply!(workspaces: WorkspacesResponse, agents: AgentsResponse, conversation: ConversationResponse, oauth: OAuth);
in_reply!(chats: ChatsResponse, chat: Chat, registration: ClientRegistration, models: ModelsResponse);
in_reply!(acp_state: AcpState, acp_sessions: AcpSessions);

impl InReply for () {
    fn to_reply(&self) -> Reply {
        Reply::default()
    }
}

/// Starts a call. Should `begin` fail, that is the call's result, so `done` always runs.
///
/// # Safety
/// `done` may be called with `user_data` on any thread.
pub(super) unsafe fn start<T: InReply>(
    done: DoneCallback,
    user_data: *mut c_void,
    begin: impl FnOnce(&Arc<CallHandle>) -> Result<Call<T>, Error>,
) -> *mut CallHandle {
    guard_new(|| {
        let handle = Arc::<CallHandle>::default();
        let call = guard(|| begin(&handle)).unwrap_or_else(|error| Call::ended(Err(error)));
        // SAFETY: by this function's contract.
        handle.call.get_or_init(|| unsafe { with_reply(call, done, UserData(user_data)) });
        Some(Arc::into_raw(handle).cast_mut())
    })
}

/// Apart from `start`, so that it is compiled once for each type of reply, not for each function.
///
/// # Safety
/// As for `start`.
unsafe fn with_reply<T: InReply>(call: Call<T>, done: DoneCallback, user_data: UserData) -> Call<Box<Reply>> {
    let reply_of = |result: Result<&T, Error>| Box::new(result.map_or_else(Reply::failure, T::to_reply));
    let Some(done) = done else { return call.map(reply_of) };
    call.then(move |result| {
        let reply = reply_of(result);
        // SAFETY: by this function's contract; the reply outlives the callback.
        unsafe { done(&*reply, user_data.get()) };
        reply
    })
}

/// # Safety
/// `call` is NULL or live.
unsafe fn handle<'a>(call: *const CallHandle) -> Result<&'a CallHandle, Error> {
    // SAFETY: by this function's contract.
    unsafe { call.as_ref() }.ok_or_else(|| null_argument("call"))
}

/// Stops a call, from any thread or callback, even while the server is silent. No further event
/// is delivered, and unless the call had already ended, its reply is a cancellation. The run on
/// the server goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_call_cancel(call: *const CallHandle) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    guard_status(|| unsafe { handle(call) }.map(|handle| handle.call().cancel()))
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
    // SAFETY: by the contract of the C API.
    let waited = guard(|| unsafe { handle(call) }?.wait(timeout_ms));
    let (status, ended) = match waited {
        Ok(Some(ended)) => (StreamStatus::Ok, ptr::from_ref(ended)),
        Ok(None) => (StreamStatus::TimedOut, ptr::null()),
        Err(error) => (status_of(&error), ptr::null()),
    };
    // SAFETY: by the contract of the C API.
    unsafe { put(reply, ended) };
    status
}

/// What the call is doing. `*wait_ms` is the time until its next try; `wait_ms` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_call_activity(call: *const CallHandle, wait_ms: *mut u64) -> CallActivity {
    // SAFETY: by the contract of the C API.
    unsafe {
        let (activity, wait) = guard(|| Ok(handle(call)?.call().activity())).unwrap_or_default();
        put(wait_ms, milliseconds(wait));
        activity
    }
}

/// Has `on_activity` told of each change of the call's activity, and of the present one unless that
/// is normal. A call takes one such callback, and a second is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_call_on_activity(
    call: *const CallHandle,
    on_activity: ActivityCallback,
    user_data: *mut c_void,
) -> StreamStatus {
    guard_status(|| {
        let on_activity = on_activity.ok_or_else(|| null_argument("on_activity"))?;
        let user_data = UserData(user_data);
        // SAFETY: by the contract of the C API, for the handle and for the callback.
        unsafe {
            handle(call)?
                .call()
                .on_activity(move |activity, wait| on_activity(activity, milliseconds(wait), user_data.get()))
        }
    })
}

/// Frees the handle, at any time. The call goes on, and its callbacks still run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_call_free(call: *mut CallHandle) {
    if !call.is_null() && !is_forked() {
        // SAFETY: the handle came from `Arc::into_raw`, in `start`.
        drop(unsafe { Arc::from_raw(call) });
    }
}

/// Cancels every call of every client, and waits until their `done` callbacks have returned. Call it
/// before the program exits, while all that the callbacks use is still there. A negative time has no limit.
///
/// After `LB_STREAM_OK`, no callback of those calls runs, and every new call fails until `lb_client_restart`. Handles
/// are still yours to free. After `LB_STREAM_TIMED_OUT` a callback may yet run, and you may call it
/// again. From inside a callback it is refused.
#[unsafe(no_mangle)]
pub extern "C" fn lb_client_shutdown(timeout_ms: i64) -> StreamStatus {
    match guard(|| shutdown(waiting_time(timeout_ms))) {
        Ok(()) => StreamStatus::Ok,
        Err(error) if error.kind() == ErrorKind::Timeout => StreamStatus::TimedOut,
        Err(error) => status_of(&error),
    }
}

/// Lets calls start again after `lb_client_shutdown`, as a plug-in needs that is loaded for a second time.
/// It is refused while a shutdown has not finished. Without one, it does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn lb_client_restart() -> StreamStatus {
    guard_status(crate::client::restart)
}
