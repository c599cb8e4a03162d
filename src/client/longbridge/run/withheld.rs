//! A replay has the interrupts that were answered long ago. To pass one on would ask the user to
//! authorize an order that was already placed, so each is withheld until it is known to be open.

use crate::event::{ConversationStreamEvent as Event, Interrupt};
use crate::stream::StreamItem;

/// A server that pings on must not make the list grow.
const MOST_HELD: usize = 64;

#[derive(Default)]
pub(super) struct Withheld {
    /// An interrupt, and all that has come since.
    held: Vec<StreamItem>,
    /// How many interrupts this replay has brought.
    count: usize,
    /// How many of the run's first interrupts are known to be answered.
    answered: usize,
}

impl Withheld {
    /// A replay begins.
    pub fn rewind(&mut self) {
        self.held.clear();
        self.count = 0;
    }

    pub fn interrupt(&self) -> Option<&Interrupt> {
        self.held.first()?.as_ref().ok()?.event.outcome()?.interrupt.as_deref()
    }

    /// Gives what may be passed on now.
    pub fn take(&mut self, item: StreamItem) -> Vec<StreamItem> {
        let event = item.as_ref().ok().map(|decoded| &decoded.event);
        let mut passed =
            if !self.held.is_empty() && event.is_some_and(shows_work) { self.drop_answered() } else { Vec::new() };
        let is_interrupt = matches!(event, Some(Event::HumanInteractionRequired(_)));
        self.count += usize::from(is_interrupt);
        if !is_interrupt && self.held.is_empty() {
            passed.push(item);
        } else if self.held.len() < MOST_HELD && !matches!(event, Some(Event::Ping)) {
            self.held.push(item);
        }
        passed
    }

    /// Whether the interrupt that is held was found to be answered in an earlier replay.
    pub fn is_known_answered(&self) -> bool {
        self.count <= self.answered
    }

    /// Drops the interrupt and the end of its round. Gives the rest.
    pub fn drop_answered(&mut self) -> Vec<StreamItem> {
        self.answered = self.answered.max(self.count);
        let ends_round = |item: &StreamItem| {
            item.as_ref().is_ok_and(|it| matches!(&it.event, Event::ChatFinished(end) if end.failure().is_none()))
        };
        self.held.drain(..).skip(1).filter(|item| !ends_round(item)).collect()
    }

    /// Gives the interrupt, which is open, and all that followed it.
    pub fn release(&mut self) -> Vec<StreamItem> {
        std::mem::take(&mut self.held)
    }
}

fn shows_work(event: &Event) -> bool {
    match event {
        Event::Message(message) => !message.text.is_empty(),
        Event::ChatStarted(_)
        | Event::ThinkingStarted(_)
        | Event::NodeToolUseStarted(_)
        | Event::NodeToolUseFinished(_)
        | Event::SubagentStarted(_)
        | Event::SubagentProgress(_)
        | Event::SubagentFinished(_)
        | Event::AgentToolStarted(_)
        | Event::AgentToolProgress(_)
        | Event::AgentToolFinished(_)
        | Event::HumanInteractionRequired(_) => true,
        _ => false,
    }
}
