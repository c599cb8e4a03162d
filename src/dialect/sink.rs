//! Where a reader puts what a frame gave.

use std::collections::VecDeque;

use crate::error::Error;
use crate::event::{AgentEvent, Delta, EventModel};
use crate::field::{Json, Text};

pub(crate) enum Output<E> {
    Event { event: E, ends_run: bool },
    Fault(Error),
}

/// Queues one frame's events, and follows whether the run has ended. Public in name only.
pub struct Sink<E> {
    /// Most frames give one delta, which then skips the queue. It comes before all that is in there.
    pub(crate) first_delta: Option<Delta>,
    pub(crate) queue: VecDeque<Output<E>>,
    /// The frame that the queued events come from.
    pub(crate) raw_json: Text,
    pub(crate) run_id: Text,
    /// Set by a bridge, for the events that it passes on with their data as it was sent.
    pub(crate) needs_sent_data: fn(&E) -> bool,
    pub(crate) sent_data: Json,
    /// The faults in the queue have yet to be told their frame's place.
    pub(crate) has_new_faults: bool,
    pub(crate) run_ended: bool,
    /// A frame went bad after the run ended, and may have been the next one's start.
    may_lack_opening: bool,
    pub(crate) gather_limit: usize,
}

impl<E: EventModel> Sink<E> {
    pub(crate) fn new(gather_limit: usize) -> Self {
        Self {
            first_delta: None,
            queue: VecDeque::with_capacity(4),
            raw_json: Text::default(),
            run_id: Text::default(),
            needs_sent_data: |_| false,
            sent_data: Json::default(),
            has_new_faults: false,
            run_ended: false,
            may_lack_opening: false,
            gather_limit,
        }
    }

    #[inline(never)]
    pub(crate) fn emit(&mut self, event: E) {
        self.emit_ending_if(false, event);
    }

    #[inline(always)]
    pub(crate) fn emit_delta(&mut self, delta: Delta) {
        if self.first_delta.is_none() && self.queue.is_empty() && !self.run_ended {
            self.first_delta = Some(delta);
        } else {
            self.queue_delta(delta);
        }
    }

    #[inline(never)]
    fn queue_delta(&mut self, delta: Delta) {
        self.emit(E::of_delta(delta));
    }

    pub(crate) fn pop(&mut self) -> Option<Output<E>> {
        match self.first_delta.take().map(E::of_delta) {
            Some(event) => Some(Output::Event { event, ends_run: false }),
            None => self.queue.pop_front(),
        }
    }

    pub(crate) fn end_run(&mut self, event: E) {
        self.emit_ending_if(true, event);
    }

    /// A run ends once: until the next one opens, no later event ends it again.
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
            self.run_ended = false;
            self.may_lack_opening = false;
            self.queue.extend(stand_in.map(|event| Output::Event { event, ends_run: false }));
        }
    }

    pub(crate) fn lose_frame(&mut self) {
        self.may_lack_opening = self.run_ended;
    }

    pub(crate) fn fault(&mut self, error: Error) {
        self.has_new_faults = true;
        self.queue.push_back(Output::Fault(error));
    }

    /// Gives back what a frame with very many events took.
    pub(crate) fn trim_idle(&mut self) {
        self.queue.shrink_to(8);
    }
}

/// Where the readers of agent events put them.
pub(super) type Out = Sink<AgentEvent>;

impl Out {
    pub(crate) fn other(&mut self, name: &str, data_json: Json) {
        self.emit(AgentEvent::other(name, data_json));
    }

    /// Gives the whole frame as an `other`.
    pub(crate) fn pass_frame_on(&mut self, name: &str) {
        self.other(name, Json::sharing(&self.raw_json));
    }

    #[inline(always)]
    pub(crate) fn text(&mut self, delta: Text) {
        if !delta.is_empty() {
            self.emit_delta(Delta::Text(delta));
        }
    }

    #[inline(always)]
    pub(crate) fn thinking(&mut self, delta: Text) {
        if !delta.is_empty() {
            self.emit_delta(Delta::Thinking(delta));
        }
    }
}
