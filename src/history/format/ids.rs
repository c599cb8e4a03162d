//! The ids that calls have in one request.

use std::collections::HashSet;

use super::rules::{Habits, IdRule};
use crate::field::Text;
use crate::history::call::KeptCall;
use crate::history::call_ids::CallIds;

/// OpenAI's Chat Completions has the lowest limit.
const MAX_LEN: usize = 40;

/// An id depends on its own call alone, so no change to the chat alters another's.
pub(super) struct RequestIds<'a> {
    in_history: &'a CallIds,
    rule: IdRule,
    habits: Habits,
    aliases: HashSet<Text>,
}

impl<'a> RequestIds<'a> {
    pub fn new(in_history: &'a CallIds, rule: IdRule, habits: Habits) -> Self {
        Self { in_history, rule, habits, aliases: HashSet::new() }
    }

    /// Whether the provider takes this id as it was sent.
    pub fn takes(&self, sent_id: &str) -> bool {
        let is_short = sent_id.len() == 9 && sent_id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (is_short || !self.habits.has_short_ids) && (sent_id.is_empty() || !self.habits.refuses_call_ids)
    }

    /// The id that the call has in this request; "" for none.
    pub fn of(&mut self, call: &KeptCall, is_native: bool) -> Text {
        let sent_id = &call.request.id;
        match self.rule {
            _ if self.habits.refuses_call_ids => Text::default(),
            IdRule::OwnAsTheyCame | IdRule::OnlyOwn if is_native => sent_id.clone(),
            IdRule::OnlyOwn => Text::default(),
            IdRule::OwnEvenIfRepeated if is_native && !sent_id.is_empty() => sent_id.clone(),
            _ if (is_native || suits_everyone(&call.id)) && self.takes(&call.id) => call.id.clone(),
            _ => self.alias(&call.id),
        }
    }

    /// Nine letters and digits, which is the only form that Mistral takes. Its high bit keeps it from those that the history will make up.
    fn alias(&mut self, id: &str) -> Text {
        let mut checksum = crc32fast::hash(id.as_bytes());
        loop {
            let alias = Text::from(format!("lb{:07x}", (checksum & 0xFFF_FFFF) | 0x800_0000));
            if self.in_history.call_index_of(&alias).is_none() && self.aliases.insert(alias.clone()) {
                return alias;
            }
            checksum = checksum.wrapping_add(1);
        }
    }
}

fn suits_everyone(id: &str) -> bool {
    id.len() <= MAX_LEN && id.chars().all(is_plain)
}

pub(super) fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '-'
}
