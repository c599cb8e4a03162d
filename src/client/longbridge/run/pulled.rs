//! A run whose events the program pulls, in the service's own model or as agent events.

use std::collections::VecDeque;

use super::as_agent_run::AsAgentRun;
use crate::client::stream::{Inbox, Source, StreamItem};
use crate::decoder::Next;
use crate::error::Error;
use crate::event::{AgentEvent, ConversationStreamEvent, TurnStartPayload};

pub(crate) struct Pulled {
    items: VecDeque<StreamItem>,
    ending: Option<Result<(), Error>>,
    is_cancelled: bool,
    /// The run's ids, as far as the request had them.
    opening: TurnStartPayload,
    /// Made by the first pull of an agent event.
    as_agent: Option<Box<AsAgentRun>>,
}

impl Pulled {
    pub fn new(chat_uid: &str, message_id: &str) -> Self {
        let opening = TurnStartPayload { chat_uid: chat_uid.into(), id: message_id.into(), ..Default::default() };
        Self { items: VecDeque::new(), ending: None, is_cancelled: false, opening, as_agent: None }
    }

    /// Some events give no agent event, and must not make the stream look ready.
    fn translate_ahead(&mut self) {
        let Some(run) = &mut self.as_agent else { return };
        while !run.outbox.is_ready() {
            match (self.items.pop_front(), &self.ending) {
                (Some(item), _) => run.take(item),
                (None, Some(result)) => run.end(result.clone()),
                (None, None) => break,
            }
        }
    }
}

impl Source for Pulled {
    fn is_ready(&self) -> bool {
        let has_agent_event = self.as_agent.as_ref().is_some_and(|run| run.outbox.is_ready());
        !self.items.is_empty() || self.ending.is_some() || has_agent_event
    }

    fn needs_task(&self) -> bool {
        self.is_drained()
    }

    fn next_agent_event(&mut self) -> Next<AgentEvent> {
        let run = self.as_agent.get_or_insert_with(|| Box::new(AsAgentRun::new(self.opening.clone())));
        if self.is_cancelled {
            run.cancel();
        }
        self.translate_ahead();
        let next = self.as_agent.as_mut().map_or(Next::NeedInput, |run| run.outbox.next());
        self.translate_ahead();
        next
    }

    fn next_conversation_event(&mut self) -> Result<Next<ConversationStreamEvent>, Error> {
        if self.as_agent.is_some() {
            return Err(Error::invalid_argument("this stream is being read as agent events"));
        }
        Ok(match (self.items.pop_front(), &self.ending) {
            (Some(Ok(decoded)), _) => Next::Event(decoded),
            (Some(Err(error)), _) => Next::BadFrame(error),
            (None, None) => Next::NeedInput,
            (None, Some(Ok(()))) => Next::End,
            (None, Some(Err(_))) => Next::Truncated,
        })
    }

    fn cancel(&mut self) {
        self.is_cancelled = true;
        if !self.items.is_empty() {
            self.items.clear();
            // Where the run had come whole, the caller still has not seen all of it.
            self.ending = Some(Err(Error::cancelled()));
        }
    }

    fn end(&mut self, result: Result<(), Error>) {
        self.ending.get_or_insert(result);
        self.translate_ahead();
    }

    fn error(&self) -> Option<Error> {
        match &self.as_agent {
            Some(run) if run.outbox.has_ended() => run.outbox.error(),
            _ => self.ending.clone()?.err(),
        }
    }
}

impl Inbox<ConversationStreamEvent> for Pulled {
    fn is_drained(&self) -> bool {
        self.items.is_empty()
    }

    fn put(&mut self, batch: Vec<StreamItem>) {
        self.items = batch.into();
        self.translate_ahead();
    }
}
