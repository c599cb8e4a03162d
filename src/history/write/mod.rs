//! Writes a conversation as a request, a file for each dialect.

mod ag_ui;
mod anthropic;
mod bedrock;
mod gemini;
mod ids;
mod messages;
mod ollama;
mod openai;
mod responses;
mod source;

use super::conversation::Conversation;
use super::object::Object;
use crate::dialect::Dialect;
use crate::error::Error;
pub(super) use responses::{approval_in, check_result};
use source::Source;

/// Gives the history's own members of the request.
type Writer = fn(&mut Source) -> Result<Object, Error>;

/// Refuses a dialect that has no requests of this kind.
pub(super) fn check_dialect(dialect: Dialect) -> Result<(), Error> {
    writer_of(dialect).map(|_| ())
}

fn writer_of(dialect: Dialect) -> Result<Writer, Error> {
    match dialect {
        Dialect::Anthropic => Ok(anthropic::request),
        Dialect::OpenaiChat => Ok(openai::request),
        Dialect::OpenaiResponses => Ok(responses::request),
        Dialect::Gemini => Ok(gemini::request),
        Dialect::Ollama => Ok(ollama::request),
        Dialect::Bedrock => Ok(bedrock::request),
        Dialect::AgUi => Ok(ag_ui::request),
        other => Err(Error::invalid_argument(format!("a history writes no request in the dialect `{}`", other.name()))),
    }
}

pub(super) fn request(conversation: &Conversation, dialect: Dialect, settings: Object) -> Result<String, Error> {
    let write = writer_of(dialect)?;
    let mut source = Source::new(conversation, dialect, settings)?;
    let own = write(&mut source)?;
    Ok(source.settings.or_defaults(own).to_json().to_string())
}
