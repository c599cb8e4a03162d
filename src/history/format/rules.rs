//! What a format, and a provider of it, can take.

use crate::dialect::Dialect;
use crate::error::Error;
use crate::history::file::MessageFile;
use crate::history::options::Setting;
use crate::json::write::ObjectWriter;

pub(super) struct Rules {
    pub dialect: Dialect,
    /// Where in the request each setting stands, with a dot between two keys.
    pub spellings: &'static [(Setting, &'static str)],
    pub ids: IdRule,
    pub carries: fn(&MessageFile) -> bool,
    /// Any other file of a tool's result follows in a message of the user.
    pub fits_in_result: fn(&MessageFile) -> bool,
    /// It takes instructions in mid-chat, and a chat that starts with the model.
    pub has_free_order: bool,
    pub has_plain_tool_names: bool,
    pub can_limit_calls: bool,
    /// It may carry Claude's signed thinking.
    pub binds_thinking: bool,
}

impl Rules {
    pub fn refusal(&self, what: impl std::fmt::Display) -> Error {
        Error::invalid_argument(format!("a request of `{}` cannot carry {what}", self.dialect))
    }
}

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

/// Whom a request is for.
pub(crate) struct Target<'a> {
    pub dialect: Dialect,
    /// "" if only the dialect is known.
    pub provider: &'a str,
    pub habits: Habits,
    /// They win over the history's own, and the caller's settings over them.
    pub members: ObjectWriter<'a>,
}

/// Where one provider departs from its format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Habits {
    /// It knows the token limit of Chat Completions only as `max_tokens`.
    pub has_old_token_limit: bool,
    pub refuses_stream_options: bool,
    /// A call's id must be nine letters and digits.
    pub has_short_ids: bool,
    /// The user's messages and the model's answers must take turns, as many chat templates demand.
    pub needs_alternation: bool,
    /// Each message of the model must have `reasoning_content`.
    pub needs_reasoning_member: bool,
    /// It can be asked for JSON, but must be told the schema in words.
    pub lacks_output_schema: bool,
    /// It has no switch for its own tools beside functions.
    pub lacks_mixed_tools: bool,
    pub refuses_call_ids: bool,
}

impl Habits {
    pub const NONE: Self = Self {
        has_old_token_limit: false,
        refuses_stream_options: false,
        has_short_ids: false,
        needs_alternation: false,
        needs_reasoning_member: false,
        lacks_output_schema: false,
        lacks_mixed_tools: false,
        refuses_call_ids: false,
    };
}
