//! The formats of requests. Each has one row here, and a module that writes and reads it.

mod ag_ui;
mod anthropic;
mod bedrock;
mod blocks;
mod gemini;
mod ids;
mod import;
mod ollama;
mod openai;
mod outline;
mod responses;
mod turn;

use super::conversation::{Conversation, Entry};
use super::file::MessageFile;
use super::options::Setting;
use super::part::Part;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::json::value::Object;
use crate::json::write::{Draft, ObjectWriter};
use ids::IdRule;
use import::Import;
use outline::Outline;
pub(super) use responses::{approval_in, check_result};
#[cfg(feature = "client")]
pub(crate) use turn::plain_name;

/// The schema of a tool that takes no arguments.
pub(super) const OPEN_SCHEMA: &str = r#"{"type":"object","properties":{}}"#;

const FORMATS: [&Format; 7] = [
    &anthropic::FORMAT,
    &openai::FORMAT,
    &responses::FORMAT,
    &gemini::FORMAT,
    &ollama::FORMAT,
    &bedrock::FORMAT,
    &ag_ui::FORMAT,
];

type ReadRequest = fn(&Object, &mut Import) -> Result<(), Error>;

/// One format of request.
struct Format {
    dialect: Dialect,
    /// Gives the history's own members of the request.
    write: for<'a> fn(&'a Outline<'a>) -> Result<ObjectWriter<'a>, Error>,
    read: Option<ReadRequest>,
    /// Where in the request each setting stands, with a dot between two keys.
    spellings: &'static [(Setting, &'static str)],
    ids: IdRule,
    carries: fn(&MessageFile) -> bool,
    /// Any other file of a tool's result follows in a message of the user.
    fits_in_result: fn(&MessageFile) -> bool,
    /// It takes instructions in mid-chat, and a chat that starts with the model.
    has_free_order: bool,
    has_plain_tool_names: bool,
    can_limit_calls: bool,
    /// It may carry Claude's signed thinking.
    binds_thinking: bool,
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
    pub refuses_user_after_result: bool,
    pub refuses_call_ids: bool,
}

impl Habits {
    pub const NONE: Self = Self {
        has_old_token_limit: false,
        refuses_stream_options: false,
        has_short_ids: false,
        refuses_user_after_result: false,
        refuses_call_ids: false,
    };
}

fn format_of(dialect: Dialect) -> Result<&'static Format, Error> {
    let refusal = || Error::invalid_argument(format!("a history writes no request in the dialect `{dialect}`"));
    FORMATS.into_iter().find(|format| format.dialect == dialect).ok_or_else(refusal)
}

/// Refuses a dialect that has no requests of this kind.
pub(super) fn check_dialect(dialect: Dialect) -> Result<(), Error> {
    format_of(dialect).map(|_| ())
}

pub(crate) fn is_model_format(dialect: Dialect) -> bool {
    format_of(dialect).is_ok_and(|format| format.read.is_some())
}

pub(super) fn binds_thinking(dialect: Dialect) -> bool {
    format_of(dialect).is_ok_and(|format| format.binds_thinking)
}

/// The words of an answer that came only as audio are in no delta, but in the turn's message.
pub(super) fn add_spoken_text(turn: &mut Entry) {
    let is_wordless = turn.came_in(Dialect::OpenaiChat) && !turn.parts.iter().any(|part| part.text().is_some());
    if let Some(native) = turn.native.as_ref().filter(|_| is_wordless) {
        let words = ObjectWriter::copy_of(&native.json, &[]).text_at("content");
        turn.parts.extend((!words.is_empty()).then(|| Part::Text(words.as_ref().into())));
    }
}

pub(super) fn write(conversation: &Conversation, target: &Target, settings: ObjectWriter) -> Result<String, Error> {
    let format = format_of(target.dialect)?;
    let outline = Outline::new(conversation, format, target, settings.clone())?;
    let own = (format.write)(&outline)?.or_defaults(outline.source.clone());
    Ok(Draft::Object(settings.or_defaults(target.members.clone().or_defaults(own))).into_string())
}

/// Fills the `empty` conversation from a request.
pub(super) fn read(dialect: Dialect, json: &str, empty: Conversation) -> Result<Conversation, Error> {
    let read = format_of(dialect).ok().and_then(|format| format.read);
    let read =
        read.ok_or_else(|| Error::invalid_argument(format!("a history reads no request in the dialect `{dialect}`")))?;
    Import::run(dialect, json, empty, read).map_err(|error| error.within(format_args!("not a request of `{dialect}`")))
}
