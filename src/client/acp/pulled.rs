//! A prompt, as the program pulls it.

use std::sync::Arc;

use tokio::sync::mpsc;

use super::questions::Questions;
use super::session::Outcome;
use crate::client::call::{Call, CancelHandle};
use crate::client::stream::{EventStream, Outlet, Source};
use crate::decoder::Next;
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, RunResult};
use crate::run::{Outbox, Steering, steering_refusal};

/// With this many events unpulled, the agent's output is left unread.
const MOST_WAITING: usize = 4096;

struct Pulled {
    outbox: Outbox,
    questions: Questions,
    is_held_up: bool,
}

pub(super) fn start(events: mpsc::Receiver<Outcome>, questions: Questions) -> EventStream {
    let source = Pulled { outbox: Outbox::default(), questions, is_held_up: false };
    EventStream::start(source, |outlet| Call::start(|handle| Box::pin(pass_on(events, outlet, handle))))
}

/// A cancel drops this, and the closed channel tells the session.
async fn pass_on(
    mut events: mpsc::Receiver<Outcome>,
    outlet: Arc<Outlet<Pulled>>,
    handle: CancelHandle,
) -> Result<(), Error> {
    loop {
        let is_held_up = outlet.look(|pulled| pulled.is_held_up);
        tokio::select! {
            outcome = events.recv(), if !is_held_up => match outcome {
                Some(outcome) => outlet.change(&handle, |pulled| pulled.take(outcome)),
                None => break,
            },
            // This also tells the one who pulls of an answer that another thread gave.
            () = outlet.until_needed() => outlet.change(&handle, |pulled| pulled.is_held_up &= !pulled.needs_task()),
        }
    }
    outlet.look(Pulled::error).map_or(Ok(()), Err)
}

impl Pulled {
    fn take(&mut self, outcome: Outcome) {
        match outcome {
            Ok(decoded) if decoded.ends_run => self.outbox.end_with(decoded),
            Ok(decoded) => self.outbox.push(decoded),
            Err(failure) => self.outbox.fail(*failure),
        }
        self.is_held_up = self.outbox.len() >= MOST_WAITING;
    }
}

impl Source for Pulled {
    fn is_ready(&self) -> bool {
        self.outbox.is_ready()
    }

    fn needs_task(&self) -> bool {
        self.is_held_up && self.outbox.len() < MOST_WAITING / 2
    }

    fn next_agent_event(&mut self) -> Next<AgentEvent> {
        self.outbox.next()
    }

    fn cancel(&mut self) {
        self.outbox.cancel(RunResult::default());
    }

    /// What has ended the run already is kept.
    fn end(&mut self, result: Result<(), Error>) {
        match result {
            Err(error) if error.kind() == ErrorKind::Cancelled && !self.outbox.has_ended() => self.cancel(),
            Err(error) => self.outbox.fail(error),
            Ok(()) => self.outbox.fail(Error::new(ErrorKind::Internal, "the session ended before its prompt")),
        }
    }

    fn error(&self) -> Option<Error> {
        self.outbox.error()
    }

    fn steer(&mut self, id: &str, steering: Steering) -> Result<(), Error> {
        if self.outbox.has_ended() {
            return Err(steering_refusal("question", id));
        }
        self.questions.answer(id, steering)?;
        self.outbox.note_answer(id);
        Ok(())
    }
}
