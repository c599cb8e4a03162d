//! What a pulled stream's events come from.

use crate::decoder::Next;
use crate::error::Error;
use crate::event::{AgentEvent, ConversationStreamEvent, Decoded, ToolCall};
use crate::history::{History, ToolOutput};
use crate::run::{Outbox, Steering};

/// An event of a streamed run, or the error of a frame that was skipped.
pub type StreamItem<E = ConversationStreamEvent> = Result<Decoded<E>, Error>;

/// The state of one run, which its task fills and the program drains. Each method runs under the outlet's lock.
pub(crate) trait Source: Send {
    /// Whether a pull may give more than `NeedInput`.
    fn is_ready(&self) -> bool;

    /// Whether the run's task has something to do, now that the program has pulled or answered.
    fn needs_task(&self) -> bool;

    fn next_agent_event(&mut self) -> Next<AgentEvent>;

    fn next_conversation_event(&mut self) -> Result<Next<ConversationStreamEvent>, Error> {
        Err(Error::invalid_argument("this stream gives agent events only"))
    }

    /// Drops what has not been pulled. It is called before each pull once the call is cancelled.
    fn cancel(&mut self);

    /// The run's task has ended.
    fn end(&mut self, result: Result<(), Error>);

    fn error(&self) -> Option<Error>;

    fn steer(&mut self, _id: &str, _steering: Steering) -> Result<(), Error> {
        Err(Error::invalid_argument("this run takes no results or answers"))
    }

    /// A call of one of the program's functions, for the thread that pulls to run.
    fn take_own_call(&mut self) -> Option<ToolCall> {
        None
    }

    fn finish_own_call(&mut self, _id: &str, _output: ToolOutput) {}

    fn history(&self) -> Option<History> {
        None
    }
}

/// A source that takes its events in batches.
pub(crate) trait Inbox<E>: Source {
    fn is_drained(&self) -> bool;

    fn put(&mut self, batch: Vec<StreamItem<E>>);
}

/// A run that could not be started.
#[derive(Default)]
pub(super) struct NeverStarted(Outbox);

impl Source for NeverStarted {
    fn is_ready(&self) -> bool {
        true
    }

    fn needs_task(&self) -> bool {
        false
    }

    fn next_agent_event(&mut self) -> Next<AgentEvent> {
        self.0.next()
    }

    fn next_conversation_event(&mut self) -> Result<Next<ConversationStreamEvent>, Error> {
        Ok(Next::Truncated)
    }

    fn cancel(&mut self) {}

    fn end(&mut self, result: Result<(), Error>) {
        if let Err(error) = result {
            self.0.fail(error);
        }
    }

    fn error(&self) -> Option<Error> {
        self.0.error()
    }
}
