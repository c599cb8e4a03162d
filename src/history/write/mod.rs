//! Writes a conversation as a request, a file for each dialect.

mod ag_ui;
mod anthropic;
mod bedrock;
mod gemini;
mod ids;
mod messages;
mod ollama;
mod openai;
mod outline;
mod responses;

use super::conversation::Conversation;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::json::write::{Draft, ObjectWriter};
use ids::IdRule;
use outline::Outline;
pub(super) use responses::{approval_in, check_result};

/// One format of request.
struct Format {
    dialect: Dialect,
    /// Gives the history's own members of the request.
    write: for<'a> fn(&'a Outline<'a>, &mut ObjectWriter<'a>) -> Result<ObjectWriter<'a>, Error>,
    ids: IdRule,
}

const FORMATS: [Format; 7] = [
    Format { dialect: Dialect::Anthropic, write: anthropic::request, ids: IdRule::Unique },
    Format { dialect: Dialect::OpenaiChat, write: openai::request, ids: IdRule::Unique },
    Format { dialect: Dialect::OpenaiResponses, write: responses::request, ids: IdRule::Unique },
    Format { dialect: Dialect::Gemini, write: gemini::request, ids: IdRule::OwnAsTheyCame },
    Format { dialect: Dialect::Ollama, write: ollama::request, ids: IdRule::OnlyOwn },
    Format { dialect: Dialect::Bedrock, write: bedrock::request, ids: IdRule::Unique },
    Format { dialect: Dialect::AgUi, write: ag_ui::request, ids: IdRule::OwnEvenIfRepeated },
];

/// Refuses a dialect that has no requests of this kind.
pub(super) fn check_dialect(dialect: Dialect) -> Result<(), Error> {
    format_of(dialect).map(|_| ())
}

fn format_of(dialect: Dialect) -> Result<&'static Format, Error> {
    let refusal = || Error::invalid_argument(format!("a history writes no request in the dialect `{dialect}`"));
    FORMATS.iter().find(|format| format.dialect == dialect).ok_or_else(refusal)
}

pub(super) fn request(conversation: &Conversation, dialect: Dialect, settings: ObjectWriter) -> Result<String, Error> {
    let format = format_of(dialect)?;
    let outline = Outline::new(conversation, dialect, format.ids)?;
    let mut settings = settings;
    let own = (format.write)(&outline, &mut settings)?;
    Ok(Draft::Object(settings.or_defaults(own)).into_string())
}
