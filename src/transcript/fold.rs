//! The one fold: what each event does to the view.

use serde::{Deserialize, Serialize};

use super::parts::PartsBuilder;
use super::questions::open_questions;
use super::sources::SourceIndex;
use super::steps::StepIndex;
use super::view::{AnswerSpan, Source, TranscriptStatus, TranscriptView};
use crate::error::Error;
use crate::event::{
    AgentError, AgentEvent, ChatStartedPayload, CitationPayload, ConversationResponse, ConversationStatus,
    ConversationStreamEvent, MessagePayload, MessageRole, OtherPayload, Reference, ToolResultPayload, Usage,
};
use crate::field::{List, Text};

#[derive(Clone, Default)]
pub(super) struct Fold {
    pub view: TranscriptView,
    pub progress: Progress,
    steps: StepIndex,
    sources: SourceIndex,
    parts: PartsBuilder,
}

/// What the fold must remember that the view does not show. It is saved with the view.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    /// Whatever comes next belongs to another stream, and so may resume an interrupt.
    pub stream_ended: bool,
    stage_finished_title: Text,
    /// The last run of this chat, before the present one, that succeeded.
    earlier_success: Text,
    next_reply: NextReply,
    /// Whether earlier replies of a tool loop are in the view.
    has_earlier_replies: bool,
    /// Where in the answer this reply's text starts, until its outcome has restated it.
    reply_start: u64,
    /// Where in the answer this turn's text starts. Citations count from there.
    turn_start: u64,
    /// The places of the steps that the last turn left to the program.
    turn_calls: List<u64>,
    /// Where the answer once seemed to be over in the middle of a marker.
    answer_breaks: List<u64>,
}

/// What the next reply will be to this run.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum NextReply {
    #[default]
    NewRun,
    /// It goes on with this run, if the present reply ends well.
    MayContinue,
    Continues,
}

impl Fold {
    /// Takes up a view that was saved.
    pub fn showing(mut view: TranscriptView, progress: Progress) -> Self {
        view.answer_len = view.answer.len();
        let (steps, sources) = (StepIndex::of(&view.steps), SourceIndex::of(&view.sources));
        let parts = PartsBuilder::citing(&view.sources);
        let mut fold = Self { view, progress, steps, sources, parts };
        fold.set_status(fold.view.status);
        fold.rebuild_parts();
        if fold.view.status != TranscriptStatus::Running || fold.progress.next_reply == NextReply::Continues {
            fold.parts.finish(&fold.view.answer, &mut fold.view.parts);
        }
        fold
    }

    pub fn push(&mut self, event: &ConversationStreamEvent) {
        if let ConversationStreamEvent::ChatStarted(start) = event {
            self.start_reply(start);
        } else if self.is_resumed_by(event) {
            self.resume();
        }
        self.fold_step(event);
        self.fold(event);
        self.view.answer_len = self.view.answer.len();
        self.view.reasoning_len = self.view.reasoning.len();
    }

    pub fn finish(&mut self) {
        let brought_nothing = std::mem::replace(&mut self.progress.stream_ended, true);
        if self.view.status != TranscriptStatus::Running {
            self.settle(self.view.status);
        } else if brought_nothing || self.progress.next_reply != NextReply::Continues {
            self.settle(TranscriptStatus::Incomplete);
        }
    }

    pub fn add_tool_result(&mut self, call_index: usize, content: &Text, is_error: bool) -> Result<(), Error> {
        let calls = &self.progress.turn_calls;
        let Some(&place) = calls.get(call_index).filter(|&&place| place < self.view.steps.len() as u64) else {
            let message = format!("there is no call {call_index}: the last turn has {}", calls.len());
            return Err(Error::invalid_argument(message));
        };
        self.steps.finish_at(&mut self.view.steps, place as usize, content, is_error);
        self.expect_next_reply();
        Ok(())
    }

    /// As `add_tool_result`, for a result that comes as an event after its reply.
    pub fn supply_result(&mut self, result: &ToolResultPayload) {
        self.fold_step(&ConversationStreamEvent::NodeToolUseFinished(result.clone().into()));
        self.expect_next_reply();
    }

    fn expect_next_reply(&mut self) {
        match self.view.status {
            TranscriptStatus::Running if self.progress.next_reply == NextReply::NewRun => {
                self.progress.next_reply = NextReply::MayContinue;
            }
            TranscriptStatus::Succeeded | TranscriptStatus::Stopped => {
                self.progress.next_reply = NextReply::Continues;
                self.set_status(TranscriptStatus::Running);
            }
            _ => {}
        }
    }

    /// A resumed Longbridge run need not open with `chat_started`.
    fn is_resumed_by(&self, event: &ConversationStreamEvent) -> bool {
        let is_aside = matches!(
            event,
            ConversationStreamEvent::Ping
                | ConversationStreamEvent::ChatTitleUpdated(_)
                | ConversationStreamEvent::ChatFinished(_)
                | ConversationStreamEvent::Other(_)
        );
        let is_paused = matches!(self.view.status, TranscriptStatus::Interrupted | TranscriptStatus::Incomplete);
        self.progress.stream_ended && is_paused && !is_aside && self.progress.next_reply != NextReply::Continues
    }

    fn start_reply(&mut self, start: &ChatStartedPayload) {
        let is_same_message = self.view.message_id == start.message_id || self.view.message_id.is_empty();
        let is_under_way = matches!(self.view.status, TranscriptStatus::Running | TranscriptStatus::Interrupted);
        if self.progress.next_reply == NextReply::Continues {
            self.view.error = None;
            self.progress.has_earlier_replies = true;
            self.progress.reply_start = self.view.answer.len() as u64;
        } else if !(is_same_message && is_under_way) {
            self.clear(&start.chat_uid);
        }
        self.resume();
        self.start_turn();
        self.view.chat_uid = start.chat_uid.or(&self.view.chat_uid).clone();
        self.view.message_id = start.message_id.clone();
    }

    fn start_turn(&mut self) {
        self.progress.next_reply = NextReply::NewRun;
        self.progress.turn_start = self.view.answer.len() as u64;
        self.progress.turn_calls = List::default();
    }

    /// Forgets the run. What is the chat's stays while the chat does.
    fn clear(&mut self, chat_uid: &Text) {
        let old = std::mem::take(self).view;
        self.view.chat_uid = chat_uid.clone();
        if !chat_uid.is_empty() && old.chat_uid == *chat_uid {
            self.view.title = old.title;
            self.view.parent_message_id = old.parent_message_id.clone();
            self.progress.earlier_success = old.parent_message_id;
        }
    }

    fn set_status(&mut self, status: TranscriptStatus) {
        self.view.status = status;
        let has_succeeded = status == TranscriptStatus::Succeeded;
        let parent = if has_succeeded { &self.view.message_id } else { &self.progress.earlier_success };
        self.view.parent_message_id = parent.clone();
    }

    fn resume(&mut self) {
        self.set_status(TranscriptStatus::Running);
        self.view.open_questions = List::default();
        self.progress.stream_ended = false;
        self.progress.next_reply = NextReply::NewRun;
        self.reopen_answer();
    }

    fn settle(&mut self, status: TranscriptStatus) {
        self.set_status(status);
        self.view.is_thinking = false;
        self.steps.mark_unfinished(&mut self.view.steps);
        self.parts.finish(&self.view.answer, &mut self.view.parts);
        match status {
            // If the next reply never began, asking again still continues the run.
            TranscriptStatus::Failed | TranscriptStatus::Incomplete
                if self.progress.next_reply == NextReply::Continues => {}
            TranscriptStatus::Failed | TranscriptStatus::Incomplete => self.progress.next_reply = NextReply::NewRun,
            _ if self.progress.next_reply == NextReply::NewRun => {}
            TranscriptStatus::Interrupted => self.progress.next_reply = NextReply::Continues,
            _ => self.expect_next_reply(),
        }
    }

    fn fold_step(&mut self, event: &ConversationStreamEvent) {
        let place = self.steps.push(&mut self.view.steps, event);
        if let (Some(place), ConversationStreamEvent::NodeToolUseStarted(start)) = (place, event)
            && start.call_number > 0
        {
            self.progress.turn_calls.push(place as u64);
        }
    }

    fn fold(&mut self, event: &ConversationStreamEvent) {
        let view = &mut self.view;
        match event {
            ConversationStreamEvent::ChatStarted(start) => self.note_error(0, start.error_message.or(&start.error)),
            ConversationStreamEvent::WorkflowStarted(start) => {
                view.query = view.masked_query.or(&start.inputs.query).clone();
            }
            ConversationStreamEvent::QueryMasked(masked) => {
                view.query = masked.masked_query.clone();
                view.masked_query = masked.masked_query.clone();
            }
            ConversationStreamEvent::Message(message) => self.fold_message(message),
            ConversationStreamEvent::ThinkingStarted(_) => view.is_thinking = true,
            ConversationStreamEvent::ThinkingFinished(_) => {
                view.is_thinking = false;
                view.stage_title = self.progress.stage_finished_title.or(&view.stage_title).clone();
            }
            ConversationStreamEvent::PlanChanged(plan) => view.plan_json = plan.outputs_json.clone(),
            ConversationStreamEvent::ChatTitleUpdated(update) => view.title = update.title.or(&view.title).clone(),
            ConversationStreamEvent::WorkflowFinished(outcome)
            | ConversationStreamEvent::HumanInteractionRequired(outcome) => self.fold_outcome(outcome),
            ConversationStreamEvent::ChatFinished(end) => {
                let Some(message) = end.failure() else { return };
                self.note_error(0, message);
                if self.view.status != TranscriptStatus::Interrupted {
                    self.settle(TranscriptStatus::Failed);
                }
            }
            ConversationStreamEvent::Other(other) => self.fold_other(other),
            _ => {}
        }
    }

    fn fold_message(&mut self, message: &MessagePayload) {
        self.add_references(&message.references());
        match message.role() {
            MessageRole::Answer => self.add_to_answer(&message.text),
            MessageRole::Reasoning => self.view.reasoning.append(&message.text),
            MessageRole::Stage => {
                self.view.stage_title = message.stage_title.clone();
                self.progress.stage_finished_title = message.stage_finished_title.clone();
            }
            MessageRole::Unknown => {}
        }
    }

    fn add_to_answer(&mut self, text: &Text) {
        let is_interrupted = self.view.status == TranscriptStatus::Interrupted;
        if self.view.status != TranscriptStatus::Running && !is_interrupted {
            return;
        }
        self.reopen_answer();
        let view = &mut self.view;
        view.answer.append(text);
        self.parts.advance(&view.answer, &mut view.parts);
        if is_interrupted {
            self.parts.finish(&view.answer, &mut view.parts);
        }
    }

    fn reopen_answer(&mut self) {
        if self.parts.reopen() {
            self.progress.answer_breaks.push(self.view.answer.len() as u64);
        }
    }

    /// An outcome restates the text of its own reply, and leaves that of earlier ones.
    fn restate_answer(&mut self, text: &Text) {
        let reply_start = std::mem::take(&mut self.progress.reply_start) as usize;
        let (earlier, streamed) = self.view.answer.split_at_checked(reply_start).unwrap_or(("", &self.view.answer));
        if text.is_empty() || *text == streamed {
            return;
        }
        self.view.answer = [earlier, text].concat().into();
        self.progress.answer_breaks = List::default();
        self.rebuild_parts();
    }

    fn rebuild_parts(&mut self) {
        let view = &mut self.view;
        view.parts = List::default();
        self.parts.restart();
        for &place in &self.progress.answer_breaks {
            self.parts.finish(view.answer.get(..place as usize).unwrap_or_default(), &mut view.parts);
            self.parts.reopen();
        }
        self.parts.advance(&view.answer, &mut view.parts);
    }

    fn add_references(&mut self, references: &[Reference]) {
        for reference in references {
            self.add_source(reference.into());
        }
    }

    fn add_citation(&mut self, citation: &CitationPayload) {
        let mut source = Source {
            url: citation.url.clone(),
            title: citation.title.clone(),
            description: citation.quote.clone(),
            ..Default::default()
        };
        source.index = self.sources.number_for(&self.view.sources, &source);
        let place = self.add_source(source);
        let start = self.progress.turn_start.saturating_add(citation.start);
        let end = self.progress.turn_start.saturating_add(citation.end);
        if start < end && self.view.answer.get(start as usize..end as usize).is_some() {
            self.view.sources[place].spans.push(Box::new(AnswerSpan { start, end }));
        }
    }

    fn add_source(&mut self, source: Source) -> usize {
        let view = &mut self.view;
        let joined = self.sources.join(&mut view.sources, source);
        if joined.is_changed {
            self.parts.link(&view.sources[joined.place], &mut view.parts);
        }
        joined.place
    }

    fn fold_outcome(&mut self, outcome: &ConversationResponse) {
        self.add_references(&outcome.references);
        self.restate_answer(&outcome.answer);
        let view = &mut self.view;
        view.chat_uid = view.chat_uid.or(&outcome.chat_uid).clone();
        view.message_id = view.message_id.or(&outcome.message_id).clone();
        if outcome.elapsed_time != 0.0 {
            view.elapsed_time = outcome.elapsed_time;
        }
        if !outcome.further_questions.is_empty() {
            view.further_questions = outcome.further_questions.clone();
        }
        if let Some(interrupt) = &outcome.interrupt {
            view.open_questions = open_questions(interrupt);
        }
        if let Some(error) = &outcome.error {
            self.note_error(error.code, &error.message);
        }
        self.settle(match outcome.status {
            _ if self.view.status == TranscriptStatus::Interrupted => TranscriptStatus::Interrupted,
            ConversationStatus::Succeeded => TranscriptStatus::Succeeded,
            ConversationStatus::Interrupted => TranscriptStatus::Interrupted,
            ConversationStatus::Failed => TranscriptStatus::Failed,
            ConversationStatus::Stopped => TranscriptStatus::Stopped,
        });
    }

    fn note_error(&mut self, code: i32, message: &Text) {
        if code != 0 || !message.is_empty() {
            let known = self.view.error.take().unwrap_or_default();
            let code = if code == 0 { known.code } else { code };
            self.view.error = Some(Box::new(AgentError { code, message: message.or(&known.message).clone() }));
        }
    }

    fn fold_other(&mut self, other: &OtherPayload) {
        if other.is_restart() {
            self.clear(&self.view.chat_uid.clone());
        } else if let Some(event) = other.original::<ConversationStreamEvent>() {
            self.push(event);
        } else if let Some(event) = other.original::<AgentEvent>() {
            self.fold_agent_event(event);
        }
    }

    /// These have no counterpart among the conversation events.
    fn fold_agent_event(&mut self, event: &AgentEvent) {
        match event {
            AgentEvent::TurnStart(_) => self.start_turn(),
            AgentEvent::Error(error) => {
                self.note_error(error.code.parse().unwrap_or(0), &error.message);
                // A Longbridge interrupt stands whatever follows, but a provider's question does not.
                if self.view.status == TranscriptStatus::Interrupted && self.progress.next_reply == NextReply::Continues
                {
                    self.view.open_questions = List::default();
                    self.progress.next_reply = NextReply::NewRun;
                    self.settle(TranscriptStatus::Failed);
                }
            }
            AgentEvent::TurnEnd(end) => self.view.usage.add(&end.usage),
            // Its total is of its own reply alone.
            AgentEvent::Complete(_) if self.progress.has_earlier_replies => {}
            AgentEvent::Complete(end) if *end.result.total_usage != Usage::default() => {
                self.view.usage = end.result.total_usage.clone();
            }
            AgentEvent::ReasoningComplete(done) => self.view.reasoning_blocks.extend(done.blocks.iter().cloned()),
            AgentEvent::Citation(citation) => self.add_citation(citation),
            AgentEvent::InputRequired(_) => self.expect_next_reply(),
            AgentEvent::ToolResult(result) => self.supply_result(result),
            AgentEvent::Other(other) => self.fold_other(other),
            _ => {}
        }
    }
}

impl Progress {
    /// All that the view alone tells.
    pub fn implied_by(view: &TranscriptView) -> Self {
        Self { stream_ended: view.status != TranscriptStatus::Running, ..Self::default() }
    }
}
