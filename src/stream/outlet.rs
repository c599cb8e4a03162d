//! Where a run and the program meet, and the ways in which each is told of the other's work.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::SystemTime;

use super::ready_socket::ReadySocket;
use super::source::{Activity, Source, Worker};
use super::waker::Waker;
use crate::bridge::LiveBridge;
use crate::decoder::{Model, Next};
use crate::error::Error;
use crate::event::{AgentEvent, ConversationStreamEvent};
use crate::runtime::shutdown::Task;
use crate::runtime::waiting::{Signal, lock};

pub(crate) struct Outlet<S: ?Sized> {
    pub(super) is_ready: Signal,
    has_room: Signal,
    /// Made when it is first asked for. It is set, raised and lowered only while `state` is locked.
    pub(super) socket: OnceLock<ReadySocket>,
    pub(super) state: Mutex<OutletState<S>>,
}

pub(super) struct OutletState<S: ?Sized> {
    pub program: ProgramState,
    pub source: S,
}

/// What the program has asked to be told, and what it was told last.
#[derive(Default)]
pub(super) struct ProgramState {
    pub waker: Option<Arc<Waker>>,
    /// Held until the run has ended.
    pub task: Option<Task>,
    pub watches_activity: bool,
    /// It has changed since the last pull that found nothing.
    pub has_new_activity: bool,
    pub has_whole_answer: bool,
    pub has_lost_frame: bool,
    /// Tells the run that pulls this one that there is something new. It is called outside the lock.
    pub tell_parent: Option<Arc<dyn Fn() + Send + Sync>>,
    has_pulled_agent_event: bool,
    /// Made by the first pull of a conversation event, unless the source has its own.
    bridge: Option<Box<LiveBridge>>,
    activity: Activity,
    is_socket_raised: bool,
    is_download_waiting: bool,
}

/// Takes a source's next event in one of the two models.
pub(super) type Take<S, E> = fn(&mut OutletState<S>) -> Result<Next<E>, Error>;

impl<S: Source + ?Sized> OutletState<S> {
    pub fn is_ready(&self) -> bool {
        let is_bridge_ready = self.program.bridge.as_ref().is_some_and(|bridge| bridge.is_ready());
        self.source.is_ready() || self.program.has_new_activity || is_bridge_ready
    }

    pub fn next_agent_event(&mut self) -> Result<Next<AgentEvent>, Error> {
        if self.program.bridge.is_some() {
            return Err(Error::invalid_argument("this stream is being read as conversation events"));
        }
        self.program.has_pulled_agent_event = true;
        Ok(self.source.next_agent_event())
    }

    pub fn next_conversation_event(&mut self) -> Result<Next<ConversationStreamEvent>, Error> {
        if self.program.has_pulled_agent_event {
            return Err(Error::invalid_argument("this stream is being read as agent events"));
        }
        if let Some(next) = self.source.next_conversation_event() {
            return Ok(next);
        }
        let bridge = self.program.bridge.get_or_insert_with(|| Box::new(LiveBridge::new(self.source.opening())));
        loop {
            if let Some(decoded) = bridge.next() {
                return Ok(Next::Event(decoded));
            }
            match self.source.next_agent_event() {
                Next::Event(decoded) => bridge.take(decoded, SystemTime::now()),
                Next::BadFrame(error) => return Ok(Next::BadFrame(error)),
                Next::NeedInput => return Ok(Next::NeedInput),
                Next::End => return Ok(Next::End),
                Next::Truncated => return Ok(Next::Truncated),
            }
        }
    }
}

impl<S: Source> Outlet<S> {
    pub fn new(source: S) -> Self {
        let state = Mutex::new(OutletState { program: ProgramState::default(), source });
        Self { is_ready: Signal::default(), has_room: Signal::default(), socket: OnceLock::new(), state }
    }
}

impl<S: Source + ?Sized> Outlet<S> {
    pub fn look<T>(&self, look: impl FnOnce(&S) -> T) -> T {
        look(&lock(&self.state).source)
    }

    /// Changes the source from any thread, and tells the program if it has something to pull.
    pub fn change<T>(&self, change: impl FnOnce(&mut S) -> T) -> T {
        let mut state = lock(&self.state);
        let result = change(&mut state.source);
        self.settle(state, true);
        result
    }

    /// Gives what is next without waiting. `None` if there is neither an event nor a new activity.
    pub(super) fn pull<E: Model>(&self, take: Take<S, E>) -> Result<Option<Next<E>>, Error> {
        loop {
            let mut state = lock(&self.state);
            let next = take(&mut state)?;
            match &next {
                Next::Event(decoded) => {
                    if let Some(is_whole) = decoded.event.is_whole_answer() {
                        state.program.has_whole_answer = is_whole;
                    }
                }
                Next::BadFrame(_) => state.program.has_lost_frame = true,
                _ => {}
            }
            let has_event = !matches!(next, Next::NeedInput);
            let work = if has_event { None } else { state.source.take_work(Worker::Puller) };
            let has_news = has_event || (work.is_none() && mem::take(&mut state.program.has_new_activity));
            self.settle(state, false);
            match work {
                Some(work) => work(),
                None => return Ok(has_news.then_some(next)),
            }
        }
    }

    /// Returns once the program has pulled enough for the download to go on.
    #[cfg(feature = "client")]
    pub async fn until_it_has_room(&self) {
        let has_room = || {
            let mut state = lock(&self.state);
            state.program.is_download_waiting = !state.source.has_room();
            !state.program.is_download_waiting
        };
        self.has_room.until(has_room).await;
    }

    /// Does all that follows from a change.
    pub(super) fn settle<'a>(&'a self, mut state: MutexGuard<'a, OutletState<S>>, is_news: bool) {
        loop {
            let work = state.source.take_work(Worker::Anyone);
            self.tell(state, is_news);
            let Some(work) = work else { return };
            work();
            state = lock(&self.state);
        }
    }

    fn tell(&self, mut state: MutexGuard<OutletState<S>>, is_news: bool) {
        let was_ready = state.is_ready();
        let OutletState { program, source } = &mut *state;
        let activity = source.activity();
        let is_new_activity = mem::replace(&mut program.activity, activity) != activity;
        program.has_new_activity |= is_new_activity && program.watches_activity;
        let is_ready = was_ready || program.has_new_activity;
        if let Some(socket) = self.socket.get()
            && mem::replace(&mut program.is_socket_raised, is_ready) != is_ready
        {
            if is_ready { socket.raise() } else { socket.lower() }
        }
        if program.is_download_waiting && source.has_room() {
            program.is_download_waiting = false;
            self.has_room.notify();
        }
        let has_news = (is_news && is_ready) || is_new_activity;
        if let Some(waker) = program.waker.as_ref().filter(|_| has_news) {
            waker.wake_soon();
        }
        let ended_task = program.task.take_if(|_| source.has_ended());
        let tell_parent = program.tell_parent.clone().filter(|_| has_news);
        drop(state);
        tell_parent.inspect(|tell| tell());
        if has_news {
            self.is_ready.notify();
        }
        drop(ended_task);
    }
}
