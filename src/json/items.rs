//! The limit on list items. A `{}` takes three bytes to send and a hundred to hold, so the size of
//! a document does not bound the memory that reading it takes.

use std::cell::Cell;

use crate::error::{Error, ErrorKind};

const ITEMS_IN_ANY_DOCUMENT: usize = 65_536;
/// A saved step is larger than this, so a long transcript always opens again.
const BYTES_FOR_ANOTHER_ITEM: usize = 128;

pub(crate) fn items_allowed_in(bytes: usize) -> usize {
    ITEMS_IN_ANY_DOCUMENT + bytes / BYTES_FOR_ANOTHER_ITEM
}

/// Counts the items that are read from one document. JSON that is kept as text does not count.
pub(crate) struct ItemBudget {
    limit: usize,
    used: Cell<usize>,
}

impl ItemBudget {
    pub fn for_document(json: &str) -> Self {
        Self { limit: items_allowed_in(json.len()), used: Cell::new(0) }
    }

    /// Counts one item. False if it is one too many.
    pub fn take(&self) -> bool {
        self.used.set(self.used.get() + 1);
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.used.get() > self.limit
    }

    pub fn error(&self) -> Error {
        Error::new(ErrorKind::Limit, format!("it is over the limit of {} items", self.limit))
    }
}
