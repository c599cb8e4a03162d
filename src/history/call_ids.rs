//! Gives each call an id that no other call of the history has, or has lately had.

use std::collections::{HashSet, VecDeque};

use rpds::RedBlackTreeMapSync;
use serde::{Deserialize, Serialize};

use crate::field::Text;

/// So many ids of dropped calls stay out of use, lest a late result go to another call.
const MOST_DROPPED: usize = 256;

/// It stands between the id of a call and an id of its subagent's, so no call's own id has it.
pub(crate) const CHILD_MARK: char = '>';

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct CallIds {
    /// With each is the call's index in its turn. The messages tell these, but version 2 saved them, with the dropped.
    #[serde(skip_serializing)]
    used: RedBlackTreeMapSync<Text, usize>,
    made_up: u64,
    /// Oldest first.
    #[serde(skip_serializing_if = "VecDeque::is_empty")]
    dropped: VecDeque<Text>,
}

impl CallIds {
    /// The provider's own id if it is new, and else one that is made up.
    pub fn assign(&mut self, sent_id: &Text, call_index: usize) -> Text {
        let mut id = sent_id.clone();
        while id.is_empty() || id.contains(CHILD_MARK) || self.used.contains_key(&id) || self.dropped.contains(&id) {
            self.made_up = self.made_up.wrapping_add(1);
            // Nine letters and digits, which every provider takes.
            id = format!("lb{:07}", self.made_up).into();
        }
        self.used.insert_mut(id.clone(), call_index);
        id
    }

    pub fn call_index_of(&self, id: &str) -> Option<usize> {
        self.used.get(id).copied()
    }

    /// For a call that was loaded.
    pub fn note(&mut self, id: &Text, call_index: usize) {
        self.used.insert_mut(id.clone(), call_index);
    }

    pub fn drop_call(&mut self, id: &Text) {
        self.used.remove_mut(id);
        self.dropped.push_back(id.clone());
        self.dropped.drain(..self.dropped.len().saturating_sub(MOST_DROPPED));
    }

    /// After a load, drops the ids that no message has.
    pub fn keep_only(&mut self, ids: &HashSet<Text>) {
        let others: Vec<_> = self.used.keys().filter(|id| !ids.contains(*id)).cloned().collect();
        others.iter().for_each(|id| self.drop_call(id));
    }
}
