//! Events folded into what a user interface shows.

pub(crate) mod questions;
mod saved;
mod steps;
mod view;

use std::fmt;

pub use questions::{OpenQuestion, OpenQuestionKind};
pub use view::{Source, Step, StepKind, StepStatus, TranscriptStatus, TranscriptView};

use crate::bridge::{Bridge, ToConversation};
use crate::dialect::{Output, Sink};
use crate::error::Error;
use crate::event::{
    AgentError, AgentEvent, ConversationResponse, ConversationStatus, ConversationStreamEvent as Event,
    ConversationStreamEventKind as Kind, Decoded, KindNames, MessagePayload, MessageRole, OtherPayload, Usage,
    envelope,
};
use crate::field::{Json, Text};
use crate::json::lenient;
use TranscriptStatus as Status;
use steps::StepIndex;

/// The name of the `other` event after which a client delivers a run again from its start.
pub const STREAM_RESTARTED: &str = "stream_restarted";

/// Takes the events of a run, in either model, and answers "what do I draw now?".
pub struct Transcript {
    view: TranscriptView,
    steps: StepIndex,
    stage_finished_title: Text,
    /// Whatever comes next belongs to another stream, and so may resume an interrupt.
    stream_ended: bool,
    /// Agent events go through the bridge, so that one fold serves both models.
    bridge: ToConversation,
    bridged: Sink<Event>,
}

impl Default for Transcript {
    fn default() -> Self {
        Self::showing(TranscriptView::default())
    }
}

impl Transcript {
    /// An empty transcript.
    pub fn new() -> Self {
        Self::default()
    }

    /// Loads what [`to_json`](Self::to_json) saved. Events may be pushed onto it.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        saved::read(json).map(Self::showing)
    }

    /// The saved form: all but the live reasoning, with a format version.
    pub fn to_json(&self) -> Json {
        saved::write(&self.view)
    }

    /// What to draw.
    pub fn view(&self) -> &TranscriptView {
        &self.view
    }

    /// Takes a conversation event.
    pub fn push(&mut self, event: &Event) {
        let is_aside = matches!(event.kind(), Kind::Ping | Kind::ChatTitleUpdated | Kind::ChatFinished | Kind::Other);
        if let Event::ChatStarted(start) = event {
            self.start_run(&start.chat_uid, &start.message_id);
        } else if self.stream_ended && !is_aside && matches!(self.view.status, Status::Interrupted | Status::Incomplete)
        {
            self.resume();
        }
        self.steps.push(&mut self.view.steps, event);
        self.fold(event);
        (self.view.answer_len, self.view.reasoning_len) = (self.view.answer.len(), self.view.reasoning.len());
    }

    /// Takes an agent event. It needs the [`Decoded`], since only the dialect knows which event ends a run.
    pub fn push_agent_event(&mut self, decoded: &Decoded<AgentEvent>) {
        // A Longbridge event with no counterpart, such as an interrupt, is read as itself again.
        if let AgentEvent::Other(other) = &decoded.event
            && Kind::named(&other.name).is_some()
            && let Ok(original) = envelope::read_data(&other.name, &other.data_json)
        {
            if decoded.ends_run {
                self.bridge = ToConversation::without_answer();
            }
            return self.push(&original);
        }
        // So are the two whose counterparts have no place for the chat's id or the final answer.
        let source_kind = match decoded.event {
            AgentEvent::TurnStart(_) => Some(Kind::ChatStarted),
            AgentEvent::Complete(_) => Some(Kind::WorkflowFinished),
            _ => None,
        };
        if let Some(kind) = source_kind
            && let Ok((original, _)) = envelope::read(&decoded.raw_json)
            && original.kind() == kind
        {
            self.push(&original);
        }
        self.bridge.translate(decoded.event.clone(), decoded.ends_run, &mut self.bridged);
        while let Some(Output::Event { event, .. }) = self.bridged.queue.pop_front() {
            self.push(&event);
        }
    }

    /// Counts a skipped frame. It fails a run of agent events, whose text may then have a hole.
    pub fn push_bad_frame(&mut self) {
        self.view.bad_frames = self.view.bad_frames.saturating_add(1);
        self.bridge.lose_frame();
    }

    /// Says that the stream ended. A run that is still going becomes incomplete.
    pub fn finish(&mut self) {
        self.stream_ended = true;
        self.bridge = ToConversation::without_answer();
        self.settle(if self.view.status == Status::Running { Status::Incomplete } else { self.view.status });
    }

    fn showing(mut view: TranscriptView) -> Self {
        view.answer_len = view.answer.len();
        let mut bridge = ToConversation::without_answer();
        if view.status == Status::Running {
            bridge.take_over(view.error.as_deref().cloned(), view.bad_frames);
        }
        Self {
            steps: StepIndex::of(&view.steps),
            stage_finished_title: Text::default(),
            stream_ended: view.status != Status::Running,
            view,
            bridge,
            bridged: Sink::new(usize::MAX),
        }
    }

    fn start_run(&mut self, chat_uid: &Text, message_id: &Text) {
        let is_same = self.view.message_id == *message_id || self.view.message_id.is_empty();
        if !(is_same && matches!(self.view.status, Status::Running | Status::Interrupted)) {
            self.clear(chat_uid);
        }
        self.resume();
        self.view.chat_uid = chat_uid.or(&self.view.chat_uid).clone();
        self.view.message_id = message_id.clone();
    }

    /// Forgets the run. The title is the chat's, so it stays while the chat does.
    fn clear(&mut self, chat_uid: &Text) {
        let title = if !chat_uid.is_empty() && self.view.chat_uid == *chat_uid {
            self.view.title.clone()
        } else {
            Text::default()
        };
        self.view = TranscriptView { title, chat_uid: chat_uid.clone(), ..Default::default() };
        (self.steps, self.stage_finished_title, self.stream_ended) = Default::default();
    }

    fn resume(&mut self) {
        (self.view.status, self.view.open_questions, self.stream_ended) = Default::default();
    }

    fn settle(&mut self, status: Status) {
        (self.view.status, self.view.is_thinking) = (status, false);
        self.steps.mark_unfinished(&mut self.view.steps);
    }

    fn fold(&mut self, event: &Event) {
        let view = &mut self.view;
        match event {
            Event::ChatStarted(start) => self.note_error(0, start.error_message.or(&start.error)),
            Event::WorkflowStarted(start) => view.query = view.masked_query.or(&start.inputs.query).clone(),
            Event::QueryMasked(masked) => {
                (view.query, view.masked_query) = (masked.masked_query.clone(), masked.masked_query.clone())
            }
            Event::Message(message) => self.fold_message(message),
            Event::ThinkingStarted(_) => view.is_thinking = true,
            Event::ThinkingFinished(_) => {
                view.is_thinking = false;
                view.stage_title = self.stage_finished_title.or(&view.stage_title).clone();
            }
            Event::PlanChanged(plan) => view.plan_json = plan.outputs_json.clone(),
            Event::ChatTitleUpdated(update) => view.title = update.title.or(&view.title).clone(),
            Event::WorkflowFinished(outcome) | Event::HumanInteractionRequired(outcome) => self.fold_outcome(outcome),
            Event::ChatFinished(end) => {
                let Some(message) = end.failure() else { return };
                self.note_error(0, message);
                if self.view.status == Status::Running {
                    self.settle(Status::Failed);
                }
            }
            Event::Other(other) => self.fold_other(other),
            _ => {}
        }
    }

    fn fold_message(&mut self, message: &MessagePayload) {
        match message.role() {
            MessageRole::Answer if matches!(self.view.status, Status::Running | Status::Interrupted) => {
                self.view.answer.append(&message.text);
            }
            MessageRole::Reasoning => self.view.reasoning.append(&message.text),
            MessageRole::Stage => {
                self.view.stage_title = message.stage_title.clone();
                self.stage_finished_title = message.stage_finished_title.clone();
            }
            MessageRole::Answer | MessageRole::Unknown => {}
        }
    }

    fn fold_outcome(&mut self, outcome: &ConversationResponse) {
        let view = &mut self.view;
        view.chat_uid = view.chat_uid.or(&outcome.chat_uid).clone();
        view.message_id = view.message_id.or(&outcome.message_id).clone();
        view.answer = outcome.answer.or(&view.answer).clone();
        if outcome.elapsed_time != 0.0 {
            view.elapsed_time = outcome.elapsed_time;
        }
        if !outcome.references.is_empty() {
            view.sources = outcome.references.iter().map(Source::from).map(Box::new).collect();
        }
        if !outcome.further_questions.is_empty() {
            view.further_questions = outcome.further_questions.clone();
        }
        if let Some(interrupt) = &outcome.interrupt {
            view.open_questions = questions::open_questions(interrupt);
        }
        if let Some(error) = &outcome.error {
            self.note_error(error.code, &error.message);
        }
        self.settle(match outcome.status {
            _ if self.view.status == Status::Interrupted => Status::Interrupted,
            ConversationStatus::Succeeded => Status::Succeeded,
            ConversationStatus::Interrupted => Status::Interrupted,
            ConversationStatus::Failed => Status::Failed,
            ConversationStatus::Stopped => Status::Stopped,
        });
    }

    fn note_error(&mut self, code: i32, message: &Text) {
        if code != 0 || !message.is_empty() {
            let known = self.view.error.take().unwrap_or_default();
            let code = if code == 0 { known.code } else { code };
            self.view.error = Some(Box::new(AgentError { code, message: message.or(&known.message).clone() }));
        }
    }

    /// Usage, errors and reasoning blocks have no conversation event, and cross the bridge as `other`.
    fn fold_other(&mut self, other: &OtherPayload) {
        if other.name == STREAM_RESTARTED {
            return self.clear(&self.view.chat_uid.clone());
        }
        if !matches!(other.name.as_str(), "turn_end" | "complete" | "reasoning_complete" | "error") {
            return;
        }
        match lenient::read_value(&other.data_json) {
            Ok(AgentEvent::Error(error)) => self.note_error(error.code.parse().unwrap_or(0), &error.message),
            Ok(AgentEvent::TurnEnd(end)) => add_usage(&mut self.view.usage, &end.usage),
            Ok(AgentEvent::Complete(end)) if *end.result.total_usage != Usage::default() => {
                self.view.usage = end.result.total_usage;
            }
            Ok(AgentEvent::ReasoningComplete(done)) => {
                done.blocks.iter().for_each(|block| self.view.reasoning_blocks.push(block.clone()));
            }
            _ => {}
        }
    }
}

fn add_usage(total: &mut Usage, turn: &Usage) {
    total.input_tokens = total.input_tokens.saturating_add(turn.input_tokens);
    total.output_tokens = total.output_tokens.saturating_add(turn.output_tokens);
    total.cache_read_tokens = total.cache_read_tokens.saturating_add(turn.cache_read_tokens);
    total.cache_write_tokens = total.cache_write_tokens.saturating_add(turn.cache_write_tokens);
    total.reasoning_tokens = total.reasoning_tokens.saturating_add(turn.reasoning_tokens);
}

impl fmt::Debug for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view.fmt(f)
    }
}
