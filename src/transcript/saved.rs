//! The saved form of a transcript.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::fold::{Fold, Progress};
use super::view::TranscriptView;
use crate::bridge::AgentRun;
use crate::error::{Error, ErrorKind};
use crate::event::TranscriptStatus;
use crate::field::Json;
use crate::json::items::ItemBudget;
use crate::json::lenient;
use crate::json::value::Object;
use crate::json::write::ObjectWriter;

const FORMAT: &str = "lbstream-transcript";
/// Added keys need no new version. Any other change does, and a migration in `read`.
const VERSION: u64 = 1;

/// What it takes, beside the view, to go on as if nothing had been saved.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct State {
    fold: Progress,
    #[serde(rename = "bridge")]
    agent_run: AgentRun,
}

impl State {
    /// Stands in where none was saved.
    fn implied_by(view: &TranscriptView) -> Self {
        let mut state = Self { fold: Progress::implied_by(view), agent_run: AgentRun::default() };
        if view.status == TranscriptStatus::Running {
            state.agent_run = AgentRun::under_way(&view.message_id, view.error.as_deref().cloned(), view.bad_frames);
        }
        state
    }
}

pub(super) fn write(fold: &Fold, agent_run: &AgentRun) -> Json {
    let state = State { fold: fold.progress.as_saved(), agent_run: agent_run.clone() };
    let state = if state == State::implied_by(&fold.view) { Json::default() } else { Json::of(&state) };
    let view = Json::of(&fold.view);
    let saved = ObjectWriter::new().text("format", FORMAT).json("version", VERSION.to_string());
    saved.json("transcript", &view).json("state", &state).finish()
}

pub(super) fn read(json: &str) -> Result<(Fold, AgentRun), Error> {
    // A NUL is not JSON, but it becomes U+FFFD as in any other text.
    let json = &*if json.contains('\0') { Cow::Owned(json.replace('\0', "\u{FFFD}")) } else { Cow::Borrowed(json) };
    let budget = ItemBudget::for_document(json);
    let saved = Object::parse(json.trim_start_matches('\u{FEFF}'), &budget)?;
    let (version, transcript, state) = (saved.count("version")?, saved.get("transcript"), saved.get("state"));
    let refuse = |cause: String| Err(Error::new(ErrorKind::WrongFormat, cause));
    if saved.str("format") != FORMAT {
        return refuse(format!("expected a saved transcript, whose `format` is \"{FORMAT}\""));
    }
    if version != VERSION {
        return refuse(format!(
            "the transcript has format version {version}, and this library reads version {VERSION}"
        ));
    }
    if !transcript.is_present() {
        return refuse("the key `transcript` is missing".into());
    }
    let view: TranscriptView = lenient::read(transcript.raw())?;
    if view.steps.iter().flat_map(|step| &step.children).any(|child| !child.children.is_empty()) {
        return Err(Error::new(ErrorKind::BadValue, "field `steps`: steps are nested more than 2 levels deep"));
    }
    let state = if state.is_present() { lenient::read(state.raw())? } else { State::implied_by(&view) };
    Ok((Fold::showing(view, state.fold), state.agent_run))
}
