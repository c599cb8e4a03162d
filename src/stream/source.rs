//! What a pulled stream's events come from.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::bridge::Opening;
use crate::decoder::Next;
use crate::error::Error;
use crate::event::{AgentEvent, ConversationStreamEvent, Decoded, DelegateKind};
use crate::history::{History, ToolOutput};
use crate::runtime::pool::Work;

/// An event of a streamed run, or the error of a frame that was skipped.
pub type StreamItem<E = ConversationStreamEvent> = Result<Decoded<E>, Error>;

/// The state of one run, which the program drains. Each method runs under the outlet's lock.
pub(crate) trait Source: Send {
    /// Whether a pull may give more than `NeedInput`.
    fn is_ready(&self) -> bool;

    /// Whether nothing is left for a shutdown to stop.
    fn has_ended(&self) -> bool;

    /// Whether it has room for more, so that the download may go on.
    fn has_room(&self) -> bool {
        true
    }

    fn activity(&self) -> Activity {
        Activity::default()
    }

    fn next_agent_event(&mut self) -> Next<AgentEvent>;

    /// `None` unless these are its own events. Any other source is read through the bridge.
    fn next_conversation_event(&mut self) -> Option<Next<ConversationStreamEvent>> {
        None
    }

    /// What the bridge says of the run at its start.
    fn opening(&self) -> Opening {
        Opening::default()
    }

    /// Stops the run, and drops what has not been pulled.
    fn cancel(&mut self);

    fn error(&self) -> Option<Error>;

    fn steer(&mut self, _id: &str, _steering: Steering) -> Result<(), Error> {
        Err(Error::invalid_argument("this run takes no results or answers"))
    }

    fn add_user_text(&mut self, _text: &str) -> Result<(), Error> {
        Err(Error::invalid_argument("only a provider's run takes text while it is under way"))
    }

    /// The subagent that this id is for, and the id that it has there.
    fn child_for<'a>(&self, _id: &'a str) -> Option<(Arc<dyn Steerable>, &'a str)> {
        None
    }

    /// It works on a call from now on, with so many runs above it.
    fn become_child(&mut self, _depth: u32) -> DelegateKind {
        DelegateKind::Agent
    }

    /// What must be done outside the lock. It is asked for after each change.
    fn take_work(&mut self, _worker: Worker) -> Option<Work> {
        None
    }

    fn history(&self) -> Option<History> {
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Worker {
    /// Whichever thread has made a change. It runs only the library's own code, which never blocks.
    Anyone,
    /// The thread that pulls, once it has found no event. It also runs the program's callbacks.
    Puller,
}

/// What the program gives a run under an id.
pub(crate) enum Steering<'a> {
    Output(ToolOutput),
    Approval(bool),
    /// An option, or free text.
    Answer(&'a str),
}

pub(crate) trait Steerable {
    fn steer(&self, id: &str, steering: Steering) -> Result<(), Error>;
}

pub(crate) fn steering_refusal(what: &str, id: &str) -> Error {
    Error::invalid_argument(format!("no {what} with the id \"{id}\" waits"))
}

/// What a call is doing, for a user interface to say. More may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CallActivity {
    /// Nothing out of the ordinary. A call that has ended says this too.
    #[default]
    Normal = 0,
    /// The stream broke, and the client is getting back to it.
    Reconnecting = 1,
    /// There is no stream, and the client reads the chat until the run has ended.
    Polling = 2,
    /// The service asked the client to slow down, and it waits.
    RateLimited = 3,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Activity {
    pub kind: CallActivity,
    pub next_try: Option<Instant>,
}

impl Activity {
    pub fn with_wait(self) -> (CallActivity, Duration) {
        (self.kind, self.next_try.map(|at| at.saturating_duration_since(Instant::now())).unwrap_or_default())
    }
}
