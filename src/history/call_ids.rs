//! Gives each call an id that no other call of the history has had, or will have.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::field::Text;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct CallIds {
    /// Also those of calls that were dropped. With each is the call's index in its turn.
    used: BTreeMap<Text, usize>,
    made_up: u64,
}

impl CallIds {
    /// The provider's own id if it is new, and else one that is made up.
    pub fn assign(&mut self, sent_id: &Text, call_index: usize) -> Text {
        let mut id = sent_id.clone();
        while id.is_empty() || self.used.contains_key(&id) {
            self.made_up = self.made_up.wrapping_add(1);
            // Nine letters and digits, which every provider takes.
            id = format!("lb{:07}", self.made_up).into();
        }
        self.used.insert(id.clone(), call_index);
        id
    }

    pub fn call_index_of(&self, id: &str) -> Option<usize> {
        self.used.get(id).copied()
    }

    /// For a call that was loaded.
    pub fn note(&mut self, id: &Text, call_index: usize) {
        self.used.insert(id.clone(), call_index);
    }
}
