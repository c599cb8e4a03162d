//! What a chat does without, since its model has refused it. None of it was set in earnest.

use serde::{Deserialize, Serialize};

use super::options::Setting;
use crate::field::Text;

/// They hold for one model of one provider.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Concessions {
    pub(super) provider: Text,
    pub(super) model: Text,
    /// In place of the library's own.
    pub(super) max_tokens: Option<u32>,
    pub(super) omits_thinking_text: bool,
    pub(super) omits_thinking_hint: bool,
    pub(super) has_loose_answer: bool,
    pub(super) has_plain_schemas: bool,
    pub(super) has_open_schemas: bool,
    /// Entries with a lower serial number go without their files, but for the newest question.
    pub(super) files_before: u64,
    /// Turns with a lower serial number go without their signatures and reasoning.
    pub(super) signatures_before: u64,
}

impl Concessions {
    /// The program has set this anew, so the service is asked again.
    pub(super) fn reconsider(&mut self, setting: Setting) {
        match setting {
            Setting::Thinking => (self.omits_thinking_text, self.omits_thinking_hint) = (false, false),
            Setting::OutputSchema => self.has_loose_answer = false,
            _ => {}
        }
    }
}
