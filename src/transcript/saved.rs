//! The saved form of a transcript.

use serde::{Deserialize, Serialize};

use super::fold::{Fold, Progress};
use super::view::{TranscriptStatus, TranscriptView};
use crate::bridge::RunState;
use crate::error::{Error, ErrorKind};
use crate::field::{Json, Text};
use crate::json::lenient;
use crate::json::write::ObjectWriter;

const FORMAT: &str = "lbstream-transcript";
/// Added keys need no new version. Any other change does, and a migration in `read`.
const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Saved {
    format: Text,
    version: u32,
    transcript: Json,
    state: Json,
}

/// What it takes, beside the view, to go on as if nothing had been saved.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct State {
    fold: Progress,
    bridge: RunState,
}

impl State {
    /// Stands in where none was saved.
    fn implied_by(view: &TranscriptView) -> Self {
        let mut state = Self { fold: Progress::implied_by(view), bridge: RunState::default() };
        if view.status == TranscriptStatus::Running {
            state.bridge = RunState::under_way(&view.message_id, view.error.as_deref().cloned(), view.bad_frames);
        }
        state
    }
}

pub(super) fn write(fold: &Fold, bridge: RunState) -> Json {
    let state = State { fold: fold.progress.clone(), bridge };
    let state = if state == State::implied_by(&fold.view) { Json::default() } else { Json::of(&state) };
    let saved = ObjectWriter::new().text("format", FORMAT).json("version", &VERSION.to_string());
    saved.json("transcript", &Json::of(&fold.view)).json("state", &state).finish()
}

pub(super) fn read(json: &str) -> Result<(Fold, RunState), Error> {
    let saved: Saved = lenient::read(&lenient::document(json))?;
    let refuse = |cause: String| Err(Error::new(ErrorKind::WrongFormat, cause));
    if saved.format != FORMAT {
        return refuse(format!("expected a saved transcript, whose `format` is \"{FORMAT}\""));
    }
    if saved.version != VERSION {
        let version = saved.version;
        return refuse(format!(
            "the transcript has format version {version}, and this library reads version {VERSION}"
        ));
    }
    if saved.transcript.is_empty() {
        return refuse("the key `transcript` is missing".into());
    }
    let view: TranscriptView = lenient::read(&saved.transcript)?;
    if view.steps.iter().flat_map(|step| &step.children).any(|child| !child.children.is_empty()) {
        return Err(Error::new(ErrorKind::BadValue, "field `steps`: steps are nested more than 2 levels deep"));
    }
    let state = if saved.state.is_empty() { State::implied_by(&view) } else { lenient::read(&saved.state)? };
    Ok((Fold::showing(view, state.fold), state.bridge))
}
