//! The ids that calls have in one request.

use std::collections::HashSet;

use crate::field::Text;

/// OpenAI's Chat Completions has the lowest limit.
const MAX_LEN: usize = 40;

/// What a format wants of the ids of calls. "Own" are those that came from a provider of that format.
#[derive(Clone, Copy)]
pub(super) enum IdRule {
    /// Each call has one, and no two are equal.
    Unique,
    /// A result is paired with its call by name and order, so its own ids may be missing or repeated.
    OwnAsTheyCame,
    /// Likewise, and other calls get none.
    OnlyOwn,
    /// The server knows its calls by their ids.
    OwnEvenIfRepeated,
}

/// Gives ids in the order of the calls, so that a longer conversation changes no earlier one.
#[derive(Default)]
pub(super) struct CallIds {
    used: HashSet<Text>,
    made_up: usize,
}

impl CallIds {
    /// The id of a call that came with `id`; "" for none.
    pub fn assign(&mut self, id: &Text, rule: IdRule, is_native: bool) -> Text {
        match rule {
            IdRule::OwnAsTheyCame | IdRule::OnlyOwn if is_native => id.clone(),
            IdRule::OnlyOwn => Text::default(),
            IdRule::OwnEvenIfRepeated if is_native && !id.is_empty() => {
                self.used.insert(id.clone());
                id.clone()
            }
            _ if !id.is_empty() && (is_native || suits_everyone(id)) && self.used.insert(id.clone()) => id.clone(),
            _ => self.make_up(),
        }
    }

    fn make_up(&mut self) -> Text {
        loop {
            self.made_up += 1;
            // Nine letters and digits, which is the only form that Mistral takes.
            let id = Text::from(format!("lb{:07}", self.made_up));
            if self.used.insert(id.clone()) {
                return id;
            }
        }
    }
}

fn suits_everyone(id: &str) -> bool {
    id.len() <= MAX_LEN && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')
}
