//! Events folded into what a user interface shows.

mod fold;
mod input;
mod lower;
mod markup;
pub(crate) mod parts;
pub(crate) mod questions;
mod saved;
mod sources;
mod state;
mod steps;
mod view;

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use questions::{OpenQuestion, OpenQuestionKind};
pub use view::{AnswerPart, AnswerPartKind, AnswerSpan, Source, Step, StepKind, StepStatus, TranscriptView};

use crate::bridge::AgentRun;
use crate::error::Error;
use crate::event::{AgentEvent, ConversationStreamEvent, Decoded};
use crate::field::Json;
use fold::Fold;
use input::Input;

/// Takes the events of a run, in either model, and answers "what do I draw now?".
///
/// Two transcripts are equal if they show the same.
#[derive(Clone, Default)]
pub struct Transcript {
    fold: Fold,
    agent_run: AgentRun,
}

impl Transcript {
    /// An empty transcript.
    pub fn new() -> Self {
        Self::default()
    }

    /// Loads what [`to_json`](Self::to_json) saved. Events may be pushed onto it.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        saved::read(json).map(|(fold, agent_run)| Self { fold, agent_run })
    }

    /// The saved form: all but the live reasoning, with a format version.
    pub fn to_json(&self) -> Json {
        saved::write(&self.fold, &self.agent_run)
    }

    /// What to draw.
    pub fn view(&self) -> &TranscriptView {
        &self.fold.view
    }

    /// Takes a conversation event.
    pub fn push(&mut self, event: &ConversationStreamEvent) {
        lower::conversation_event(event, &mut self.fold);
    }

    /// Takes an agent event. It needs the [`Decoded`], since only the dialect knows which event ends a run.
    pub fn push_agent_event(&mut self, decoded: &Decoded<AgentEvent>) {
        lower::agent_event(&decoded.event, decoded.ends_run, &mut self.agent_run, &mut self.fold);
    }

    /// Takes what a tool that your program ran gave. `call_index` counts the last turn's calls from 0.
    ///
    /// The call's step is finished, and the next reply continues this run.
    pub fn add_tool_result(&mut self, call_index: usize, content: &str, is_error: bool) -> Result<(), Error> {
        self.fold.add_tool_result(call_index, &content.into(), is_error)
    }

    /// Sets the question to show, which a provider's events do not carry. Set it before or while its run streams.
    pub fn set_query(&mut self, text: &str) {
        self.fold.set_query(text.into());
    }

    /// Takes back the last reply, as after a cut, so that the next one takes its place in this run.
    /// Earlier replies, their steps, and all usage stay.
    pub fn restart_turn(&mut self) {
        self.agent_run.restart_turn();
        self.fold.take(Input::TurnRestart);
    }

    /// Counts a skipped frame. It fails a run of agent events, whose text may then have a hole.
    pub fn push_bad_frame(&mut self) {
        self.fold.view.bad_frames = self.fold.view.bad_frames.saturating_add(1);
        self.agent_run.lose_frame();
    }

    /// Says that the stream ended. A run that is still going becomes incomplete.
    pub fn finish(&mut self) {
        self.agent_run = AgentRun::default();
        self.fold.finish();
    }
}

impl PartialEq for Transcript {
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}

impl fmt::Debug for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl Serialize for Transcript {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

/// Works with serde_json only, as the JSON fields need its raw values.
impl<'de> Deserialize<'de> for Transcript {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Json::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
