//! What a transcript shows. The serde names here are the saved format, and never change.

use serde::{Deserialize, Serialize};

use super::questions::OpenQuestion;
use crate::event::{
    AgentError, MediaPayload, PlanEntry, ReasoningBlock, Reference, ToolDetails, TranscriptStatus, Usage,
};
use crate::field::{Json, List, Text};
use crate::json::lenient;

/// What a step is. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepKind {
    /// A tool call.
    #[default]
    Tool = 0,
    /// A subagent.
    Subagent = 1,
    /// Another agent, called as a tool.
    Agent = 2,
}

/// Where a step stands.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepStatus {
    /// It has not ended.
    #[default]
    Running = 0,
    /// It ended well.
    Succeeded = 1,
    /// It failed.
    Failed = 2,
    /// The run or the stream ended before it did.
    Unfinished = 3,
}

/// A tool call, a subagent or a delegated agent.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Step {
    /// Which of the three it is.
    pub kind: StepKind,
    /// Where it stands.
    pub status: StepStatus,
    /// Its `tool_use_id`; "" for a child step.
    pub id: Text,
    /// The tool's stable name.
    pub name: Text,
    /// What to call it on screen; at least its name.
    pub title: Text,
    /// Its arguments, usually as JSON; for a subagent, its prompt.
    pub arguments: Text,
    /// How long it took, in seconds; 0 where the source does not say.
    pub elapsed_time: f64,
    /// What it gave, as text or JSON.
    pub result: Text,
    /// Why it failed.
    pub error: Text,
    /// The tool calls that a subagent or delegated agent made.
    pub children: List<Box<Step>>,
    /// What the call does; set only if a coding agent says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<ToolDetails>>,

    /// What it last said of how far it has come; "" once it has ended.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub progress: Text,
}

/// A stretch of the answer, in UTF-8 bytes.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AnswerSpan {
    /// Its first byte.
    pub start: u64,
    /// The byte after its last.
    pub end: u64,
}

/// A source that the answer cites: a Longbridge reference, or a provider's citations of one page.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Source {
    /// The number by which the answer cites it.
    pub index: i32,
    /// The class of source, such as "NewsArticle".
    pub ref_type: Text,
    /// Identifies it within that class.
    pub id: Text,
    /// Its title. News flashes have none, so show `description` then.
    pub title: Text,
    /// Its address.
    pub url: Text,
    /// Its summary.
    pub description: Text,
    /// Who published it.
    pub publisher: Text,
    /// The stretches of the answer that rest on it, where a provider says so.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub spans: List<Box<AnswerSpan>>,
}

impl Source {
    pub(super) fn without_spans(&self) -> Self {
        Self {
            index: self.index,
            ref_type: self.ref_type.clone(),
            id: self.id.clone(),
            title: self.title.clone(),
            url: self.url.clone(),
            description: self.description.clone(),
            publisher: self.publisher.clone(),
            spans: List::default(),
        }
    }
}

impl From<&Reference> for Source {
    fn from(reference: &Reference) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Content {
            title: Text,
            description: Text,
            source: Text,
            source_url: Text,
            url: Text,
        }
        let content: Content = lenient::read_value(&reference.content_json).unwrap_or_default();
        Self {
            index: reference.index,
            ref_type: reference.ref_type.clone(),
            id: reference.id.clone(),
            title: reference.title.or(&content.title).clone(),
            url: reference.url.or(&content.source_url).or(&content.url).clone(),
            description: content.description,
            publisher: content.source,
            spans: List::default(),
        }
    }
}

/// What a part of the answer is. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AnswerPartKind {
    /// Markdown text.
    #[default]
    Text = 0,
    /// A mark that points to a source.
    Citation = 1,
    /// A stock or another security.
    Security = 2,
    /// A chart.
    Chart = 3,
    /// A live widget.
    Widget = 4,
}

/// A piece of the answer, with its markup read.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AnswerPart {
    /// Says which of the other members are set.
    pub kind: AnswerPartKind,
    /// The text; a security's name; or a citation's marker as it was written.
    pub text: Text,
    /// A citation's number.
    pub index: i32,
    /// A citation's source, without its spans; set only if the run has named it.
    pub source: Option<Box<Source>>,
    /// A security's symbol, such as "TSLA.US"; "" if the answer gives none.
    pub symbol: Text,
    /// A chart, as JSON.
    pub chart_json: Json,
    /// A widget's address, which starts with "widget://".
    pub url: Text,
    /// Where it starts in `answer`, in UTF-8 bytes, with its markup.
    pub start: u64,
    /// Where it ends there. The next part starts at this byte.
    pub end: u64,
}

/// All that there is to draw of a run.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TranscriptView {
    /// Where the run stands.
    pub status: TranscriptStatus,
    /// Addresses the chat in follow-up questions.
    pub chat_uid: Text,
    /// Identifies this round.
    pub message_id: Text,
    /// The chat's title.
    pub title: Text,
    /// The question to show: as it was asked, or masked.
    pub query: Text,
    /// The masked question, if the service masked it.
    pub masked_query: Text,
    /// The answer so far.
    pub answer: Text,
    /// The length of `answer` in bytes.
    #[serde(skip)]
    pub(crate) answer_len: usize,
    /// The reasoning so far: a live preview, which is not saved.
    #[serde(skip)]
    pub reasoning: Text,
    /// The length of `reasoning` in bytes.
    #[serde(skip)]
    pub(crate) reasoning_len: usize,
    /// Whether the reasoning phase is under way.
    pub is_thinking: bool,
    /// The stage that was last announced.
    pub stage_title: Text,
    /// The steps, in the order in which they appeared.
    pub steps: List<Box<Step>>,
    /// The latest plan, as JSON of no fixed shape.
    #[serde(rename = "plan")]
    pub plan_json: Json,
    /// The sources that the answer cites.
    pub sources: List<Box<Source>>,
    /// Questions that the user might ask next.
    pub further_questions: List<Text>,
    /// What an interrupted run waits for.
    pub open_questions: List<Box<OpenQuestion>>,
    /// The tokens of all turns so far.
    pub usage: Box<Usage>,
    /// Blocks to send back to the model. They are saved, and never shown.
    pub reasoning_blocks: List<ReasoningBlock>,
    /// How long the run took, in seconds; 0 where the source does not say.
    pub elapsed_time: f64,
    /// How many frames were skipped.
    pub bad_frames: u64,
    /// The error that the run reported; set only if it did.
    pub error: Option<Box<AgentError>>,
    /// The answer so far as typed parts. A marker that is only half there is held back.
    #[serde(skip)]
    pub parts: List<Box<AnswerPart>>,
    /// The parent of a follow-up question: this chat's last run that succeeded; "" if none did.
    #[serde(skip)]
    pub parent_message_id: Text,
    /// The images and other files that the model made.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub files: List<Box<MediaPayload>>,
    /// The tasks of the latest plan, where it is a list of them, as a coding agent's is.
    #[serde(skip)]
    pub plan_entries: List<Box<PlanEntry>>,
}

impl TranscriptView {
    pub(super) fn read_plan(&mut self) {
        let entries: List<Box<PlanEntry>> = serde_json::from_str(&self.plan_json).unwrap_or_default();
        self.plan_entries = entries.iter().filter(|entry| !entry.content.is_empty()).cloned().collect();
    }
}
