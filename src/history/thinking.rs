//! Claude's signed thinking is bound to the instructions, the tools and the messages before it. After
//! a change to those, newer models refuse it, so it stays out of every later request.

use super::conversation::{Conversation, ThinkingBasis};
use super::options::Setting;
use crate::field::Json;
use crate::json::fingerprint::fingerprint;

impl Conversation {
    /// What the thinking of a reply to the next request would be bound to.
    pub fn next_thinking_basis(&self) -> ThinkingBasis {
        let checksum = self.checksum_of_front(meaning);
        // A chat that was saved as version 2 has the checksum of its tools as they were written.
        if checksum == self.thinking.checksum || self.checksum_of_front(Json::to_string) == self.thinking.checksum {
            return ThinkingBasis { checksum, ..self.thinking };
        }
        // Older models demand the thinking of the turn whose calls are being answered.
        let open_loop = self.entries.last().filter(|last| !last.calls.is_empty());
        ThinkingBasis { checksum, first_serial: open_loop.map_or(self.next_serial, |turn| turn.serial) }
    }

    /// Takes the thinking so far as good, for a chat that comes from elsewhere.
    pub fn accept_thinking(&mut self) {
        self.thinking.checksum = self.checksum_of_front(meaning);
    }

    fn checksum_of_front(&self, spell: fn(&Json) -> String) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        let mut add = |text: &str| {
            hasher.update(text.as_bytes());
            hasher.update(&[0]);
        };
        add(&self.instructions);
        add(&self.summary);
        add(if self.options.has_strict_tools { "strict" } else { "" });
        for tool in self.tools.all() {
            [&*tool.name, &tool.description, &spell(&tool.schema)].into_iter().for_each(&mut add);
        }
        self.provider_tools.iter().for_each(|tool| add(&spell(&tool.json)));
        // Tools that are written anew have the provider's own last, which may not be the order that was read.
        let are_written_anew = self.source.as_ref().is_some_and(|source| source.changed.contains(&Setting::Tools));
        if are_written_anew && !self.provider_tools.is_empty() {
            add("anew");
        }
        let calls = self.sent().flat_map(|(_, entry)| &entry.calls);
        calls.filter(|call| call.was_answered_late()).for_each(|call| add(&call.id));
        self.sent().filter_map(|(_, entry)| entry.result_limit).for_each(|limit| add(&limit.to_string()));
        hasher.update(&self.entries.get(self.left_out).map_or(0, |first| first.serial).to_le_bytes());
        hasher.finalize()
    }
}

fn meaning(json: &Json) -> String {
    fingerprint(json).to_string()
}

impl ThinkingBasis {
    pub fn covers(self, serial: u64) -> bool {
        serial >= self.first_serial
    }
}
