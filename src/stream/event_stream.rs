//! A streamed run whose events the program pulls.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, mem};

use super::outbox::Outbox;
use super::outlet::{Outlet, OutletState, Take};
use super::ready_socket::ReadySocket;
use super::source::{CallActivity, Source, Steerable, Steering, StreamItem};
use super::waker::Waker;
use crate::decoder::{Model, Next};
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, ConversationStreamEvent, DelegateKind};
use crate::history::{History, ToolOutput};
use crate::runtime::shutdown::Task;
use crate::runtime::waiting::{FOR_EVER, lock};
use crate::runtime::{clock, process};

/// A streamed run whose events the program pulls, as from a decoder. Dropping it cancels the call.
///
/// As an iterator it blocks for each item. With conversation events, an error is a frame that was
/// skipped; or, as the last item, why the call failed, and [`error`](Self::error) is then set. With
/// agent events no item is an error, since every failure ends in an `error` event.
pub struct EventStream<E: Model = ConversationStreamEvent> {
    link: Link,
    take: Take<dyn Source, E>,
    yields_failure: bool,
}

/// The part that is the same in either model.
struct Link {
    outlet: Arc<Outlet<dyn Source>>,
    /// What must live as long as the stream, and be dropped on the program's thread.
    kept: Option<Box<dyn Send + Sync>>,
}

impl EventStream {
    /// Has a shutdown cancel the source.
    pub(crate) fn open(outlet: Arc<Outlet<dyn Source>>) -> Self {
        let for_shutdown = Arc::downgrade(&outlet);
        match Task::begin(move || _ = for_shutdown.upgrade().map(|outlet| outlet.change(Source::cancel))) {
            Ok(task) => {
                let mut state = lock(&outlet.state);
                state.program.task = Some(task);
                outlet.settle(state, false);
                Self::of(outlet)
            }
            Err(error) => Self::failed(error),
        }
    }

    pub(crate) fn failed(error: Error) -> Self {
        Self::never_started(error, false)
    }

    /// The same for a call to Longbridge's service, which has no events but those that the service sends.
    #[cfg(feature = "client")]
    pub(crate) fn failed_call(error: Error) -> Self {
        Self::never_started(error, true)
    }

    fn never_started(error: Error, is_call: bool) -> Self {
        let mut outbox = Outbox::default();
        outbox.fail(error);
        Self::of(Arc::new(Outlet::new(NeverStarted { outbox, is_call })))
    }

    pub(crate) fn keeping(mut self, kept: impl Send + Sync + 'static) -> Self {
        self.link.kept = Some(Box::new(kept));
        self
    }

    fn of(outlet: Arc<Outlet<dyn Source>>) -> Self {
        Self { link: Link { outlet, kept: None }, take: OutletState::next_conversation_event, yields_failure: true }
    }
}

impl<E: Model> EventStream<E> {
    /// The same run as agent events, so that one loop serves every agent. The last is `complete` or `error`.
    pub fn into_agent_events(self) -> EventStream<AgentEvent> {
        EventStream { link: self.link, take: OutletState::next_agent_event, yields_failure: false }
    }

    /// The same run as Longbridge's events, so that a terminal which draws those draws any agent.
    pub fn into_conversation_events(self) -> EventStream {
        EventStream { link: self.link, take: OutletState::next_conversation_event, yields_failure: true }
    }

    /// Gives what is next, or [`Next::NeedInput`] if nothing came within `timeout`.
    ///
    /// [`Next::Truncated`] means that the call failed or was cancelled; [`error`](Self::error) says why.
    pub fn next_event(&self, timeout: Duration) -> Next<E> {
        self.pull(timeout, self.take).unwrap_or(Next::Truncated)
    }

    #[cfg(feature = "c-api")]
    pub(crate) fn pull_agent_event(&self, timeout: Duration) -> Result<Next<AgentEvent>, Error> {
        self.pull(timeout, OutletState::next_agent_event)
    }

    #[cfg(feature = "c-api")]
    pub(crate) fn pull_conversation_event(&self, timeout: Duration) -> Result<Next<ConversationStreamEvent>, Error> {
        self.pull(timeout, OutletState::next_conversation_event)
    }

    fn pull<T: Model>(&self, timeout: Duration, take: Take<dyn Source, T>) -> Result<Next<T>, Error> {
        if process::is_forked() {
            return Ok(Next::Truncated);
        }
        let (outlet, mut deadline) = (&self.link.outlet, None);
        loop {
            if let Some(next) = outlet.pull(take)? {
                return Ok(next);
            }
            let now = Instant::now();
            let patience = deadline.get_or_insert(now + timeout.min(FOR_EVER)).saturating_duration_since(now);
            if patience.is_zero() {
                return Ok(Next::NeedInput);
            }
            outlet.is_ready.wait_until(patience, || lock(&outlet.state).is_ready());
        }
    }

    /// Gives the result of a `tool_call`, from any thread and in any order. An unknown or answered id is refused.
    pub fn add_tool_output(&self, call_id: &str, output: impl Into<ToolOutput>) -> Result<(), Error> {
        self.steer(call_id, Steering::Output(output.into()))
    }

    /// Answers the `input_required` with this id with yes or no, from any thread.
    pub fn add_approval(&self, id: &str, is_approved: bool) -> Result<(), Error> {
        self.steer(id, Steering::Approval(is_approved))
    }

    /// Answers it with the id or label of one of its options. An approval without options is denied, with this reason.
    pub fn add_answer(&self, id: &str, text: &str) -> Result<(), Error> {
        self.steer(id, Steering::Answer(text))
    }

    /// Adds the user's text to a provider's run, from any thread. It joins the next request, and a model that was
    /// about to end gets one more turn. It is refused after the run's end.
    pub fn add_user_text(&self, text: &str) -> Result<(), Error> {
        self.link.act(|source| source.add_user_text(text))?
    }

    /// Another run pulls it from now on.
    pub(crate) fn adopt(&self, depth: u32, tell_parent: Arc<dyn Fn() + Send + Sync>) -> DelegateKind {
        if process::is_forked() {
            return DelegateKind::Agent;
        }
        let mut state = lock(&self.link.outlet.state);
        state.program.tell_parent = Some(tell_parent);
        state.source.become_child(depth)
    }

    /// A provider run's chat so far; None for any other stream. Once the run has ended, it can take the next message.
    pub fn history(&self) -> Option<History> {
        self.link.look(Source::history).ok().flatten()
    }

    /// Has a change of [`activity`](Self::activity) count as news: the descriptor becomes readable, and a
    /// pull that waits returns with [`Next::NeedInput`]. Read the activity after each such pull.
    pub fn watch_activity(&self, on: bool) {
        if !process::is_forked() {
            let mut state = lock(&self.link.outlet.state);
            state.program.watches_activity = on;
            state.program.has_new_activity = on && state.source.activity().kind != CallActivity::Normal;
            self.link.outlet.settle(state, false);
        }
    }

    /// Waits, on any executor, until [`next_event`](Self::next_event) has something at once.
    pub async fn ready(&self) {
        if !process::is_forked() {
            self.link.outlet.is_ready.until(|| lock(&self.link.outlet.state).is_ready()).await;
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
        let waker = Waker::new(wake);
        let Ok(_task) = clock::start().and_then(|()| Task::begin(|| ())) else {
            // With no library thread the call cannot go on, and this is the only way to say so.
            self.cancel();
            return waker.wake_now();
        };
        self.link.replace_waker(Some(Arc::clone(&waker)));
        if self.link.look(|source| source.is_ready() || source.activity().kind != CallActivity::Normal) == Ok(true) {
            waker.wake_soon();
        }
    }

    /// What the call is doing, and how long it is until its next try.
    pub fn activity(&self) -> (CallActivity, Duration) {
        self.link.look(Source::activity).unwrap_or_default().with_wait()
    }

    /// Stops the call. Events that were not pulled yet are dropped.
    pub fn cancel(&self) {
        _ = self.link.act(Source::cancel);
    }

    /// Whether what was pulled ends in a whole answer, and not in one that was cut, stopped or refused.
    pub fn is_answered(&self) -> bool {
        if process::is_forked() {
            return false;
        }
        let program = &lock(&self.link.outlet.state).program;
        program.has_whole_answer && !program.has_lost_frame
    }

    /// Why the call failed, if it did.
    pub fn error(&self) -> Option<Error> {
        self.link.look(Source::error).unwrap_or_else(Some)
    }

    fn ready_socket(&self) -> Result<&ReadySocket, Error> {
        process::refuse_if_forked()?;
        let state = lock(&self.link.outlet.state);
        if let Some(socket) = self.link.outlet.socket.get() {
            return Ok(socket);
        }
        let socket = ReadySocket::new()
            .map_err(|cause| Error::new(ErrorKind::Network, format!("cannot make a socket to watch: {cause}")))?;
        let socket = self.link.outlet.socket.get_or_init(|| socket);
        self.link.outlet.settle(state, false);
        Ok(socket)
    }
}

impl<E: Model> Steerable for EventStream<E> {
    fn steer(&self, id: &str, steering: Steering) -> Result<(), Error> {
        match self.link.look(|source| source.child_for(id))? {
            Some((child, id)) => child.steer(id, steering),
            None => self.link.act(|source| source.steer(id, steering))?,
        }
    }
}

/// A run that could not be started.
struct NeverStarted {
    outbox: Outbox,
    is_call: bool,
}

impl Source for NeverStarted {
    fn is_ready(&self) -> bool {
        true
    }

    fn has_ended(&self) -> bool {
        true
    }

    fn next_agent_event(&mut self) -> Next<AgentEvent> {
        self.outbox.next()
    }

    fn next_conversation_event(&mut self) -> Option<Next<ConversationStreamEvent>> {
        self.is_call.then_some(Next::Truncated)
    }

    fn cancel(&mut self) {}

    fn error(&self) -> Option<Error> {
        self.outbox.error()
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
    fn look<T>(&self, look: impl FnOnce(&(dyn Source + 'static)) -> T) -> Result<T, Error> {
        process::refuse_if_forked().map(|()| self.outlet.look(look))
    }

    fn act<T>(&self, act: impl FnOnce(&mut (dyn Source + 'static)) -> T) -> Result<T, Error> {
        process::refuse_if_forked().map(|()| self.outlet.change(act))
    }

    fn replace_waker(&self, waker: Option<Arc<Waker>>) {
        let old = mem::replace(&mut lock(&self.outlet.state).program.waker, waker);
        if let Some(old) = old {
            old.remove();
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // After a fork, a thread that is gone may hold the locks.
        if !process::is_forked() {
            self.replace_waker(None);
            self.outlet.change(Source::cancel);
        }
    }
}

impl<E: Model> fmt::Debug for EventStream<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventStream").finish_non_exhaustive()
    }
}
