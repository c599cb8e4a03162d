//! The formats of requests. Each has one row here, and a module that writes and reads it.

mod ag_ui;
mod anthropic;
mod bedrock;
mod blocks;
mod content;
mod gemini;
mod ids;
mod import;
mod losses;
mod messages;
mod ollama;
mod openai;
mod outline;
mod responses;
mod rules;
mod schema;
mod turn;

use super::conversation::{Conversation, Entry};
use super::file::MessageFile;
use super::part::Part;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::json::value::Object;
use crate::json::write::{Draft, ObjectWriter};
pub(super) use content::OPEN_SCHEMA;
use import::Import;
use outline::Outline;
pub(super) use responses::{approval_in, check_result};
use rules::Rules;
pub(crate) use rules::{Habits, Target};
pub(super) use schema::{Looseness, can_be_strict, fitted_tool};
pub(crate) use turn::{arguments_as_object, plain_name};

type ReadRequest = fn(&Object, &mut Import) -> Result<(), Error>;

/// One format of request.
struct Format {
    rules: &'static Rules,
    /// Gives the history's own members of the request.
    write: for<'a> fn(&'a Outline<'a>) -> Result<ObjectWriter<'a>, Error>,
    read: ReadRequest,
}

const FORMATS: &[Format] = &[
    Format { rules: &anthropic::RULES, write: anthropic::request, read: anthropic::read::request },
    Format { rules: &openai::RULES, write: openai::request, read: openai::read::request },
    Format { rules: &responses::RULES, write: responses::request, read: responses::read::request },
    Format { rules: &gemini::RULES, write: gemini::request, read: gemini::read::request },
    Format { rules: &ollama::RULES, write: ollama::request, read: ollama::read::request },
    Format { rules: &bedrock::RULES, write: bedrock::request, read: bedrock::read::request },
    Format { rules: &ag_ui::RULES, write: ag_ui::request, read: ag_ui::read::request },
];

fn format_of(dialect: Dialect) -> Result<&'static Format, Error> {
    let refusal = || Error::invalid_argument(format!("a history writes no request in the dialect `{dialect}`"));
    FORMATS.iter().find(|format| format.rules.dialect == dialect).ok_or_else(refusal)
}

/// Refuses a dialect that has no requests of this kind.
pub(super) fn check_dialect(dialect: Dialect) -> Result<(), Error> {
    format_of(dialect).map(|_| ())
}

pub(crate) fn is_model_format(dialect: Dialect) -> bool {
    format_of(dialect).is_ok() && dialect != Dialect::AgUi
}

pub(super) fn binds_thinking(dialect: Dialect) -> bool {
    format_of(dialect).is_ok_and(|format| format.rules.binds_thinking)
}

pub(super) fn carries(dialect: Dialect, file: &MessageFile) -> bool {
    format_of(dialect).is_ok_and(|format| (format.rules.carries)(file))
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
    let mut conversation = conversation.clone();
    let question = conversation.question_index().unwrap_or(0);
    let is_source_format = conversation.source.as_ref().is_some_and(|it| it.dialect == target.dialect);
    conversation.cut_results();
    conversation.put_notes_for_files(|index, entry, file| {
        index < question && !(format.rules.carries)(file) && (!is_source_format || entry.imported.is_empty())
    });
    let outline = Outline::new(&conversation, format.rules, target, settings.clone())?;
    let own = (format.write)(&outline)?.or_defaults(outline.source.clone());
    Ok(Draft::Object(settings.or_defaults(target.members.clone().or_defaults(own))).into_string())
}

/// Fills the `empty` conversation from a request.
pub(super) fn read(dialect: Dialect, json: &str, empty: Conversation) -> Result<Conversation, Error> {
    let read = format_of(dialect).ok().map(|format| format.read);
    let read =
        read.ok_or_else(|| Error::invalid_argument(format!("a history reads no request in the dialect `{dialect}`")))?;
    Import::run(dialect, json, empty, read).map_err(|error| error.within(format_args!("not a request of `{dialect}`")))
}

pub(super) fn left_out(conversation: &Conversation, dialect: Dialect) -> Result<Vec<String>, Error> {
    let written_by = format_of(dialect)?.rules;
    match conversation.source.as_ref().filter(|source| source.dialect != dialect) {
        Some(source) => Ok(losses::of(conversation, source, format_of(source.dialect)?.rules, written_by)),
        None => Ok(Vec::new()),
    }
}
