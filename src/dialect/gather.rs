//! The limit on what readers collect across frames.

use super::sink::Sink;
use crate::error::{Error, ErrorKind};
use crate::event::EventModel;

/// What a call or block costs beside its text, so that endless empty ones reach the limit too.
pub(super) const ENTRY_BYTES: usize = 256;

/// Counts gathered bytes against the limit. Past it, it reports once and refuses all more.
#[derive(Clone, Default)]
pub(crate) struct GatherBudget {
    used: usize,
    is_spent: bool,
}

impl GatherBudget {
    #[inline]
    pub fn take<E: EventModel>(&mut self, bytes: usize, what: &str, out: &mut Sink<E>) -> bool {
        self.used = self.used.saturating_add(bytes);
        if !self.is_spent && self.used > out.gather_limit {
            self.is_spent = true;
            out.fault(over_limit(what, out.gather_limit));
        }
        !self.is_spent
    }

    pub fn take_entry<E: EventModel>(&mut self, bytes: usize, what: &str, out: &mut Sink<E>) -> bool {
        self.take(ENTRY_BYTES + bytes, what, out)
    }

    pub fn return_entry(&mut self, bytes: usize) {
        self.give_back(ENTRY_BYTES + bytes);
    }

    pub fn give_back(&mut self, bytes: usize) {
        self.used = self.used.saturating_sub(bytes);
    }

    pub fn used(&self) -> usize {
        self.used
    }

    pub fn is_spent(&self) -> bool {
        self.is_spent
    }
}

#[cold]
fn over_limit(what: &str, limit: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("{what} passed the gather limit of {limit} bytes"))
}
