//! Finds the output item that a frame is about. Some gateways change every id in every frame, some
//! give two items one index, and llama-server sends no index at all.

use std::collections::{BTreeMap, HashMap};

use crate::error::Error;
use crate::field::Text;
use crate::json::value::{Object, Value};

/// Items of different families never are the same, whatever their index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    Message,
    Reasoning,
    Other,
}

/// Gives an item's number, which counts the items in the order in which they appeared.
#[derive(Default)]
pub(super) struct Finder {
    by_index: BTreeMap<(u64, Family), usize>,
    by_id: HashMap<Text, usize>,
    /// Two open items of one family have had the same index, so their ids must tell them apart.
    pub needs_ids: bool,
}

impl Finder {
    /// The id is looked at only where it must be, which lets the fast path take one that varies.
    pub fn find<'a>(
        &self,
        frame: &Object,
        family: Family,
        id: impl FnOnce() -> Value<'a>,
    ) -> Result<Option<usize>, Error> {
        let has_index = frame.has("output_index") && !self.by_index.is_empty();
        if has_index && !self.needs_ids {
            return self.at_index(frame, family);
        }
        match self.with_id(id()) {
            None if has_index => self.at_index(frame, family),
            found => Ok(found),
        }
    }

    pub fn at_index(&self, frame: &Object, family: Family) -> Result<Option<usize>, Error> {
        let index = frame.get("output_index");
        Ok(if index.is_present() { self.by_index.get(&(index.count()?, family)).copied() } else { None })
    }

    pub fn with_id(&self, id: Value) -> Option<usize> {
        self.by_id.get(&*id.str()).copied()
    }

    pub fn add(&mut self, number: usize, frame: &Object, family: Family, id: Value) -> Result<(), Error> {
        let index = frame.get("output_index");
        if index.is_present() {
            self.by_index.insert((index.count()?, family), number);
        }
        self.by_id.insert(id.text(), number);
        Ok(())
    }
}
