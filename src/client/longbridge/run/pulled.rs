//! A run whose events the program pulls, in the service's own model or as agent events.

use std::collections::VecDeque;
use std::sync::Arc;

use super::as_agent_run::AsAgentRun;
use crate::client::call::{Call, CancelHandle};
use crate::client::stream::{Consumer, Inbox};
use crate::decoder::Next;
use crate::error::Error;
use crate::event::{AgentEvent, ConversationResponse, ConversationStreamEvent, TurnStartPayload};
use crate::stream::{Activity, EventStream, Outlet, Source, StreamItem};

pub(crate) struct Pulled {
    items: VecDeque<StreamItem>,
    ending: Option<Result<(), Error>>,
    is_cancelled: bool,
    call: Option<CancelHandle>,
    /// The run's ids, as far as the request had them.
    opening: TurnStartPayload,
    /// Made by the first pull of an agent event.
    as_agent: Option<Box<AsAgentRun>>,
}

impl Pulled {
    /// The ids are those that the request had.
    pub fn open(
        chat_uid: &str,
        message_id: &str,
        start: impl FnOnce(Consumer) -> Call<ConversationResponse>,
    ) -> EventStream {
        let opening = TurnStartPayload { chat_uid: chat_uid.into(), id: message_id.into(), ..Default::default() };
        let pulled =
            Self { items: VecDeque::new(), ending: None, is_cancelled: false, call: None, opening, as_agent: None };
        let outlet = Arc::new(Outlet::new(pulled));
        let call = start(Consumer::Puller(outlet.clone()));
        let handle = call.cancel_handle().clone();
        match handle.task() {
            Ok(task) => {
                outlet.change(|pulled| pulled.call = Some(handle));
                task.spawn(Box::pin(watch(call, Arc::clone(&outlet))));
                EventStream::open(outlet)
            }
            Err(error) => EventStream::failed_call(error),
        }
    }

    fn end(&mut self, result: Result<(), Error>) {
        self.ending.get_or_insert(result);
        self.translate_ahead();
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

    fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    fn has_room(&self) -> bool {
        self.items.is_empty()
    }

    fn activity(&self) -> Activity {
        self.call.as_ref().map(CancelHandle::activity).unwrap_or_default()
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

    fn next_conversation_event(&mut self) -> Option<Next<ConversationStreamEvent>> {
        Some(match (self.items.pop_front(), &self.ending) {
            (Some(Ok(decoded)), _) => Next::Event(decoded),
            (Some(Err(error)), _) => Next::BadFrame(error),
            (None, None) => Next::NeedInput,
            (None, Some(Ok(()))) => Next::End,
            (None, Some(Err(_))) => Next::Truncated,
        })
    }

    fn cancel(&mut self) {
        self.is_cancelled = true;
        self.call.iter().for_each(CancelHandle::cancel);
        if !self.items.is_empty() {
            self.items.clear();
            // Where the run had come whole, the caller still has not seen all of it.
            self.ending = Some(Err(Error::cancelled()));
        }
    }

    fn error(&self) -> Option<Error> {
        match &self.as_agent {
            Some(run) if run.outbox.has_ended() => run.outbox.error(),
            _ => self.ending.clone()?.err(),
        }
    }
}

impl Inbox<ConversationStreamEvent> for Pulled {
    fn put(&mut self, batch: Vec<StreamItem>) {
        self.items = batch.into();
        if self.is_cancelled {
            self.cancel();
        }
        self.translate_ahead();
    }
}

/// Passes the call's changes of activity, and its end, on to the one who pulls.
async fn watch(call: Call<ConversationResponse>, outlet: Arc<Outlet<Pulled>>) {
    loop {
        tokio::select! {
            biased;
            result = call.finished() => return outlet.change(|pulled| pulled.end(result.map(drop))),
            () = call.cancel_handle().until_activity_changes() => outlet.change(|_| ()),
        }
    }
}
