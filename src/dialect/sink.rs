//! Where a reader puts what a frame gave.

use std::collections::VecDeque;

use crate::error::Error;
use crate::event::{AgentEvent, DeltaPayload, Event};
use crate::field::Text;

pub(crate) enum Output<E> {
    Event { event: E, ends_run: bool },
    Fault(Error),
}

/// Queues one frame's events, and follows whether the run has ended. Public in name only.
pub struct Sink<E> {
    pub(crate) queue: VecDeque<Output<E>>,
    /// The frame that the queued events come from.
    pub(crate) raw_json: Text,
    pub(crate) run_id: Text,
    pub(crate) run_ended: bool,
    /// A frame went bad after the run ended, and may have been the next one's start.
    may_lack_opening: bool,
    pub(crate) gather_limit: usize,
}

impl<E: Event> Sink<E> {
    pub(crate) fn new(gather_limit: usize) -> Self {
        Self {
            queue: VecDeque::new(),
            raw_json: Text::default(),
            run_id: Text::default(),
            run_ended: false,
            may_lack_opening: false,
            gather_limit,
        }
    }

    #[inline]
    pub(crate) fn emit(&mut self, event: E) {
        self.emit_ending_if(false, event);
    }

    pub(crate) fn end_run(&mut self, event: E) {
        self.emit_ending_if(true, event);
    }

    /// A run ends once: until the next one opens, no later event ends it again.
    #[inline]
    pub(crate) fn emit_ending_if(&mut self, ends_run: bool, event: E) {
        if self.run_ended {
            self.reopen_for(&event);
        }
        let ends_run = ends_run && !self.run_ended;
        self.run_ended |= ends_run;
        self.queue.push_back(Output::Event { event, ends_run });
    }

    #[cold]
    fn reopen_for(&mut self, event: &E) {
        let stand_in = event.missing_opening().filter(|_| self.may_lack_opening);
        if event.opens_run() || stand_in.is_some() {
            (self.run_ended, self.may_lack_opening) = (false, false);
            self.queue.extend(stand_in.map(|event| Output::Event { event, ends_run: false }));
        }
    }

    pub(crate) fn lose_frame(&mut self) {
        self.may_lack_opening = self.run_ended;
    }

    pub(crate) fn fault(&mut self, error: Error) {
        self.queue.push_back(Output::Fault(error));
    }

    /// Gives back what a frame with very many events took.
    pub(crate) fn trim_idle(&mut self) {
        self.queue.shrink_to(8);
    }
}

impl Sink<AgentEvent> {
    pub(crate) fn text(&mut self, delta: Text) {
        if !delta.is_empty() {
            self.emit(AgentEvent::TextDelta(DeltaPayload { delta }));
        }
    }

    pub(crate) fn thinking(&mut self, delta: Text) {
        if !delta.is_empty() {
            self.emit(AgentEvent::ThinkingDelta(DeltaPayload { delta }));
        }
    }
}
