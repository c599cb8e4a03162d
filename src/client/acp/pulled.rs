//! A prompt, as the program pulls it.

use std::sync::Arc;

use super::questions::Questions;
use crate::decoder::Next;
use crate::error::Error;
use crate::event::{AgentEvent, RunResult};
use crate::runtime::waiting::Flag;
use crate::stream::{Outbox, Source, Steering, steering_refusal};

/// With events of this many bytes unpulled, the agent's output is left unread.
const MOST_WAITING: usize = 2 << 20;

pub(super) struct Pulled {
    pub outbox: Outbox,
    pub questions: Questions,
    pub cancelled: Arc<Flag>,
}

impl Source for Pulled {
    fn is_ready(&self) -> bool {
        self.outbox.is_ready()
    }

    fn has_ended(&self) -> bool {
        self.outbox.has_ended()
    }

    fn has_room(&self) -> bool {
        self.outbox.bytes() < MOST_WAITING
    }

    fn next_agent_event(&mut self) -> Next<AgentEvent> {
        self.outbox.next()
    }

    fn cancel(&mut self) {
        self.outbox.cancel(RunResult::default());
        self.cancelled.raise();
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
