//! A streamed run whose events the program pulls.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, mem};

use super::outlet::{Outlet, Waker};
use super::ready_socket::ReadySocket;
use super::source::{NeverStarted, Source, StreamItem};
use crate::client::call::{Call, CallActivity, CancelHandle, Task};
use crate::client::runtime::process;
use crate::client::waiting::{FOR_EVER, lock};
use crate::decoder::{Model, Next};
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, ConversationStreamEvent, ToolCall};
use crate::history::{History, ToolOutput};
use crate::run::Steering;

/// Takes a source's next event in one of the two models.
type Take<E> = fn(&mut dyn Source) -> Result<Next<E>, Error>;

/// A streamed run whose events the program pulls, as from a decoder. Dropping it cancels the call.
///
/// As an iterator it blocks for each item. With conversation events, an error is a frame that was
/// skipped; or, as the last item, why the call failed, and [`error`](Self::error) is then set. With
/// agent events no item is an error, since every failure ends in an `error` event.
pub struct EventStream<E: Model = ConversationStreamEvent> {
    link: Link,
    take: Take<E>,
    yields_failure: bool,
}

/// The part that is the same in either model.
struct Link {
    outlet: Arc<Outlet<dyn Source>>,
    handle: CancelHandle,
    /// It is kept here, so that only the program's own threads run or drop the program's functions.
    run_tool: Option<Box<RunTool>>,
    /// What must live as long as the stream. It too is dropped on the program's thread.
    kept: Option<Box<dyn Send + Sync>>,
}

type RunTool = dyn Fn(&ToolCall) -> ToolOutput + Send + Sync;

impl EventStream {
    pub(crate) fn start<S: Source + 'static, T: Send + Sync + 'static>(
        source: S,
        start: impl FnOnce(Arc<Outlet<S>>) -> Call<T>,
    ) -> Self {
        let outlet = Outlet::new(source);
        let call = start(Arc::clone(&outlet));
        let handle = call.cancel_handle().clone();
        match Task::for_call(&handle) {
            Ok(task) => task.spawn(Box::pin(watch(call, outlet.clone()))),
            Err(error) => lock(&outlet.state).source.end(Err(error)),
        }
        Self::of(Link { outlet, handle, run_tool: None, kept: None })
    }

    pub(crate) fn failed(error: Error) -> Self {
        let mut source = NeverStarted::default();
        source.end(Err(error));
        Self::of(Link { outlet: Outlet::new(source), handle: CancelHandle::default(), run_tool: None, kept: None })
    }

    pub(crate) fn with_tools(mut self, run_tool: impl Fn(&ToolCall) -> ToolOutput + Send + Sync + 'static) -> Self {
        self.link.run_tool = Some(Box::new(run_tool));
        self
    }

    pub(crate) fn keeping(mut self, kept: impl Send + Sync + 'static) -> Self {
        self.link.kept = Some(Box::new(kept));
        self
    }

    fn of(link: Link) -> Self {
        Self { link, take: |source| source.next_conversation_event(), yields_failure: true }
    }

    /// The same run as agent events, so that one loop serves every agent. The last is `complete` or `error`.
    pub fn into_agent_events(self) -> EventStream<AgentEvent> {
        EventStream { link: self.link, take: |source| Ok(source.next_agent_event()), yields_failure: false }
    }
}

impl<E: Model> EventStream<E> {
    /// Gives what is next, or [`Next::NeedInput`] if nothing came within `timeout`.
    ///
    /// [`Next::Truncated`] means that the call failed or was cancelled; [`error`](Self::error) says why.
    pub fn next_event(&self, timeout: Duration) -> Next<E> {
        self.pull(timeout, self.take).unwrap_or(Next::Truncated)
    }

    pub(crate) fn pull<T>(&self, timeout: Duration, take: Take<T>) -> Result<Next<T>, Error> {
        if process::is_forked() {
            return Ok(Next::Truncated);
        }
        let Link { outlet, handle, run_tool, .. } = &self.link;
        let mut deadline = None;
        loop {
            let mut state = lock(&outlet.state);
            if handle.is_cancelled() {
                state.source.cancel();
            }
            let next = take(&mut state.source)?;
            let has_event = !matches!(next, Next::NeedInput);
            if let Some(run_tool) = run_tool.as_ref().filter(|_| !has_event)
                && let Some(call) = state.source.take_own_call()
            {
                drop(state);
                let output = run_tool(&call);
                self.link.act(|source| source.finish_own_call(&call.id, output))?;
                continue;
            }
            let has_news = has_event || mem::take(&mut state.has_new_activity);
            outlet.update_socket(&mut state);
            if state.source.needs_task() {
                outlet.for_own_task.notify_one();
            }
            if has_news {
                return Ok(next);
            }
            let now = Instant::now();
            let patience = deadline.get_or_insert(now + timeout.min(FOR_EVER)).saturating_duration_since(now);
            if patience.is_zero() {
                return Ok(next);
            }
            drop(state);
            outlet.wait_until_ready(patience);
        }
    }

    /// Gives the result of a `tool_call`, from any thread and in any order. An unknown or answered id is refused.
    pub fn add_tool_output(&self, call_id: &str, output: impl Into<ToolOutput>) -> Result<(), Error> {
        let steering = Steering::Output(output.into());
        self.link.act(|source| source.steer(call_id, steering))?
    }

    /// Answers the `input_required` with this id with yes or no, from any thread.
    pub fn add_approval(&self, id: &str, is_approved: bool) -> Result<(), Error> {
        self.link.act(|source| source.steer(id, Steering::Approval(is_approved)))?
    }

    /// Answers it with the id or label of one of its options.
    pub fn add_answer(&self, id: &str, text: &str) -> Result<(), Error> {
        self.link.act(|source| source.steer(id, Steering::Answer(text)))?
    }

    /// A provider run's chat so far; None for any other stream. Once the run has ended, it can take the next message.
    pub fn history(&self) -> Option<History> {
        self.link.act(|source| source.history()).ok().flatten()
    }

    /// Has a change of [`activity`](Self::activity) count as news: the descriptor becomes readable, and a
    /// pull that waits returns with [`Next::NeedInput`]. Read the activity after each such pull.
    pub fn watch_activity(&self, on: bool) {
        if !process::is_forked() {
            let mut state = lock(&self.link.outlet.state);
            state.watches_activity = on;
            state.has_new_activity = on && self.activity().0 != CallActivity::Normal;
            self.link.outlet.update_socket(&mut state);
        }
    }

    /// Waits, on any executor, until [`next_event`](Self::next_event) has something at once.
    pub async fn ready(&self) {
        while !process::is_forked() {
            let changed = pin!(self.link.outlet.for_tasks.notified());
            if lock(&self.link.outlet.state).is_ready() {
                return;
            }
            changed.await;
        }
    }

    /// A descriptor that is readable for as long as [`next_event`](Self::next_event) has something
    /// at once. Only watch it: pulling is what clears it.
    #[cfg(unix)]
    pub fn fd(&self) -> Result<std::os::fd::BorrowedFd<'_>, Error> {
        Ok(std::os::fd::AsFd::as_fd(&self.ready_socket()?.watched))
    }

    /// A socket that is readable for as long as [`next_event`](Self::next_event) has something at
    /// once. Only watch it: pulling is what clears it.
    #[cfg(windows)]
    pub fn socket(&self) -> Result<std::os::windows::io::BorrowedSocket<'_>, Error> {
        Ok(std::os::windows::io::AsSocket::as_socket(&self.ready_socket()?.watched))
    }

    /// Has `wake` called on a library thread whenever there is something new, also if there is
    /// already, and when the [`activity`](Self::activity) changes. It must not block. Then pull
    /// until there is nothing more.
    pub fn set_waker(&self, wake: impl Fn() + Send + Sync + 'static) {
        let Ok(task) = Task::for_call(&self.link.handle) else {
            // With no library thread the call is over, and this is the only way to say so.
            _ = self.link.handle.enter_callback(wake);
            return;
        };
        self.link.replace_waker(Some(Arc::new(wake)));
        let outlet = Arc::clone(&self.link.outlet);
        let handle = self.link.handle.clone();
        task.spawn(Box::pin(async move {
            let is_ready = lock(&outlet.state).is_ready();
            if is_ready || handle.activity().0 != CallActivity::Normal {
                outlet.wake(&handle);
            }
        }));
    }

    /// What the call is doing, and how long it is until its next try.
    pub fn activity(&self) -> (CallActivity, Duration) {
        self.link.handle.activity()
    }

    /// Stops the call. Events that were not pulled yet are dropped.
    pub fn cancel(&self) {
        self.link.handle.cancel();
    }

    /// Why the call failed, if it did.
    pub fn error(&self) -> Option<Error> {
        if let Err(error) = process::refuse_if_forked() {
            return Some(error);
        }
        lock(&self.link.outlet.state).source.error()
    }

    fn ready_socket(&self) -> Result<&ReadySocket, Error> {
        process::refuse_if_forked()?;
        let mut state = lock(&self.link.outlet.state);
        if let Some(socket) = self.link.outlet.socket.get() {
            return Ok(socket);
        }
        let socket = ReadySocket::new()
            .map_err(|cause| Error::new(ErrorKind::Network, format!("cannot make a socket to watch: {cause}")))?;
        let socket = self.link.outlet.socket.get_or_init(|| socket);
        self.link.outlet.update_socket(&mut state);
        Ok(socket)
    }
}

/// Passes the call's changes of activity, and its end, on to the one who pulls.
async fn watch<T>(call: Call<T>, outlet: Arc<Outlet<dyn Source>>) {
    let handle = call.cancel_handle();
    let mut has_told_of_cancel = false;
    loop {
        tokio::select! {
            biased;
            result = call.finished() => return outlet.change(handle, |source| source.end(result.map(drop))),
            () = handle.until_activity_changes() => outlet.note_activity(handle),
            // The call ends only when its callback has returned, and that may block.
            () = handle.until_cancelled(), if !has_told_of_cancel => {
                has_told_of_cancel = true;
                outlet.change(handle, |source| source.cancel());
            }
        }
    }
}

impl<E: Model> Iterator for EventStream<E> {
    type Item = StreamItem<E>;

    fn next(&mut self) -> Option<StreamItem<E>> {
        loop {
            match self.next_event(FOR_EVER) {
                Next::Event(decoded) => return Some(Ok(decoded)),
                Next::BadFrame(error) => return Some(Err(error)),
                Next::Truncated if mem::take(&mut self.yields_failure) => return self.error().map(Err),
                Next::Truncated | Next::End => return None,
                Next::NeedInput => {}
            }
        }
    }
}

impl Link {
    /// Acts on the source for the program. The run's own task then tells of what is new.
    fn act<T>(&self, act: impl FnOnce(&mut dyn Source) -> T) -> Result<T, Error> {
        process::refuse_if_forked()?;
        let mut state = lock(&self.outlet.state);
        if self.handle.is_cancelled() {
            state.source.cancel();
        }
        let result = act(&mut state.source);
        self.outlet.update_socket(&mut state);
        self.outlet.for_own_task.notify_one();
        Ok(result)
    }

    /// Once this returns, the old waker is not running, unless it is the caller.
    fn replace_waker(&self, waker: Option<Waker>) {
        let _waking = if self.handle.is_in_own_callback() { None } else { Some(lock(&self.outlet.waking)) };
        let _old = mem::replace(&mut lock(&self.outlet.state).waker, waker);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // After a fork, a thread that is gone may hold the locks.
        if !process::is_forked() {
            self.replace_waker(None);
            self.handle.cancel();
        }
    }
}

impl<E: Model> fmt::Debug for EventStream<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EventStream").field(&self.link.handle).finish()
    }
}
