//! The table of the formats that can be written.

use std::ffi::CStr;

use super::spelling::Spelling;
use super::{ag_ui, anthropic, gemini, ollama, openai, responses};
use crate::dialect::Dialect;
use crate::error::Error;

pub(super) struct Format {
    pub dialect: Dialect,
    pub new_spelling: fn() -> Box<dyn Spelling>,
    pub stream_type: &'static CStr,
    pub has_signatures: bool,
    pub has_media: bool,
    /// Where a format has no word for one of these endings, it is an error.
    pub has_length_ending: bool,
    pub has_refusal_ending: bool,
    /// It tells of a whole run, with its tools and its failure, and only as a stream.
    pub tells_run: bool,
}

const EVENT_STREAM: &CStr = c"text/event-stream";

const fn plain<S: Spelling + Default + 'static>(dialect: Dialect) -> Format {
    Format {
        dialect,
        new_spelling: || Box::<S>::default(),
        stream_type: EVENT_STREAM,
        has_signatures: false,
        has_media: false,
        has_length_ending: true,
        has_refusal_ending: true,
        tells_run: false,
    }
}

const FORMATS: &[Format] = &[
    plain::<openai::Chat>(Dialect::OpenaiChat),
    Format { has_signatures: true, ..plain::<responses::Responses>(Dialect::OpenaiResponses) },
    Format { has_signatures: true, ..plain::<anthropic::Anthropic>(Dialect::Anthropic) },
    Format { has_signatures: true, has_media: true, ..plain::<gemini::Gemini>(Dialect::Gemini) },
    Format {
        stream_type: c"application/x-ndjson",
        has_refusal_ending: false,
        ..plain::<ollama::Ollama>(Dialect::Ollama)
    },
    Format {
        has_signatures: true,
        tells_run: true,
        has_length_ending: false,
        has_refusal_ending: false,
        ..plain::<ag_ui::AgUi>(Dialect::AgUi)
    },
];

pub(super) fn format_of(dialect: Dialect) -> Result<&'static Format, Error> {
    let refusal = || Error::invalid_argument(format!("there is no encoder for the dialect `{dialect}`"));
    FORMATS.iter().find(|format| format.dialect == dialect).ok_or_else(refusal)
}
