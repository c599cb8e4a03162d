//! The saved form of a transcript.

use serde::{Deserialize, Serialize};

use super::view::TranscriptView;
use crate::error::{Error, ErrorKind};
use crate::field::{Json, Text};
use crate::json::lenient;

const FORMAT: &str = "lbstream-transcript";
/// Added keys need no new version. Any other change does, and a migration in `read`.
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved<T> {
    format: Text,
    version: u32,
    transcript: T,
}

pub(super) fn write(view: &TranscriptView) -> Json {
    Json::of(&Saved { format: FORMAT.into(), version: VERSION, transcript: view })
}

pub(super) fn read(json: &str) -> Result<TranscriptView, Error> {
    let json = lenient::document(json);
    let saved: Saved<Json> = lenient::read(&json)?;
    let refusal = match saved.version {
        _ if saved.format != FORMAT => format!("expected a saved transcript, whose `format` is \"{FORMAT}\""),
        VERSION if saved.transcript.is_empty() => "the key `transcript` is missing".into(),
        VERSION => return lenient::read(&saved.transcript),
        other => format!("the transcript has format version {other}, and this library reads version {VERSION}"),
    };
    Err(Error::new(ErrorKind::WrongFormat, refusal))
}
