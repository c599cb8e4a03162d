//! The one fold: what each input does to the view.

mod answer;
mod asking;

use serde::{Deserialize, Serialize};

use super::input::{Input, Outcome};
use super::parts::PartsBuilder;
use super::sources::SourceIndex;
use super::state::{Cause, Effect, NextReply, RunState};
use super::steps::StepIndex;
use super::view::TranscriptView;
use crate::error::Error;
use crate::event::{AgentError, ChatParent, TranscriptStatus, Usage};
use crate::field::{List, Text};
use crate::json::is_default;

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
    /// With the view's status, these two are the `RunState`.
    stream_ended: bool,
    next_reply: NextReply,
    stage_finished_title: Text,
    /// The last run of this chat, before the present one, that succeeded.
    earlier_success: Text,
    /// Whether earlier replies of a tool loop are in the view.
    has_earlier_replies: bool,
    /// Where in the answer this reply's text starts, until its outcome has restated it.
    reply_start: u64,
    /// Where in the answer this turn's text starts. Citations count from there.
    turn_start: u64,
    /// The indexes of the steps that the last turn left to the program.
    turn_calls: List<u64>,
    /// Where the answer once seemed to be over in the middle of a marker.
    answer_breaks: List<u64>,
    /// What the view had when this turn began, beside its text.
    before_turn: Extent,
    /// The turn before this one used a tool, so its text is parted from this one's.
    follows_tools: bool,
    /// Where in the answer the fold has put `TURN_BREAK`.
    turn_breaks: List<u64>,
    usage_before_reply: Usage,
    /// The program set this when the run had ended, so it may be meant for the next.
    next_query: Text,
    /// For each open question of a run that goes on, the id of the call that waits for it.
    #[serde(skip_serializing_if = "is_default")]
    waiting_calls: List<Text>,
    /// The answer is not Longbridge's, and so has none of its markers.
    #[serde(skip_serializing_if = "is_default")]
    is_plain_text: bool,
}

/// How long the view's lists are.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Extent {
    steps: u64,
    sources: u64,
    files: u64,
    reasoning_blocks: u64,
    /// The live reasoning is not saved.
    #[serde(skip)]
    reasoning: usize,
}

impl Fold {
    /// Takes up a view that was saved.
    pub fn showing(mut view: TranscriptView, progress: Progress) -> Self {
        view.answer_len = view.answer.len();
        view.reasoning_len = view.reasoning.len();
        view.read_plan();
        let (steps, sources) = (StepIndex::of(&view.steps), SourceIndex::of(&view.sources));
        let mut parts = PartsBuilder::citing(&view.sources);
        parts.is_plain_text = progress.is_plain_text;
        let mut fold = Self { view, progress, steps, sources, parts };
        fold.set_status(fold.view.status);
        fold.rebuild_parts();
        if fold.view.status != TranscriptStatus::Running || fold.progress.next_reply == NextReply::Continues {
            fold.parts.finish(&fold.view.answer, &mut fold.view.parts);
        }
        fold
    }

    #[inline]
    pub fn take(&mut self, input: Input) {
        let view = &mut self.view;
        match input {
            Input::ReplyStart { chat_uid, message_id, is_plain_text } => {
                self.start_reply(chat_uid, message_id);
                (self.progress.is_plain_text, self.parts.is_plain_text) = (is_plain_text, is_plain_text);
            }
            Input::TurnStart => self.start_turn(),
            Input::SignOfLife => _ = self.change(Cause::SignOfLife),
            Input::Restart => self.clear(&self.view.chat_uid.clone()),
            Input::TurnRestart => self.take_turn_back(),

            Input::Query(query) if query.is_empty() => {}
            Input::Query(query) => view.query = view.masked_query.or(query).clone(),
            Input::MaskedQuery(query) => {
                view.query = query.clone();
                view.masked_query = query.clone();
            }
            Input::Title(title) => view.title = title.or(&view.title).clone(),
            Input::Parent(parent) => self.set_parent(parent),
            Input::Plan(plan) => {
                view.plan_json = plan.clone();
                view.read_plan();
            }

            Input::Answer(text) => self.add_to_answer(text),
            Input::Reasoning(text) => view.reasoning.append(text),
            Input::Thinking(true) => view.is_thinking = true,
            Input::Thinking(false) => {
                view.is_thinking = false;
                view.stage_title = self.progress.stage_finished_title.or(&view.stage_title).clone();
            }
            Input::Stage { title, finished_title } => {
                view.stage_title = title.clone();
                self.progress.stage_finished_title = finished_title.clone();
            }
            Input::ReasoningBlocks(blocks) => view.reasoning_blocks.extend(blocks.iter().cloned()),
            Input::Source(source) => _ = self.add_source(source),
            Input::Citation(citation) => self.add_citation(citation),
            Input::File(file) => view.files.push(Box::new(file.clone())),

            Input::Step(step) => {
                self.close_questions_about(&step.id);
                self.steps.update(&mut self.view.steps, step);
            }
            Input::OfferedCall(step) => self.progress.turn_calls.push(self.steps.offer(&mut view.steps, step) as u64),
            Input::ChildStep { parent, child } => self.steps.update_child(&mut view.steps, parent, child),
            Input::Details(id, details) => self.steps.describe(&mut view.steps, id, details),
            Input::ReplyDue => _ = self.change(Cause::ReplyDue),
            Input::Question(request, call_id) => self.open_question(request, call_id),
            Input::Progress(id, text) => self.steps.report(&mut view.steps, id, text),
            Input::Answered(id) => self.close_question(id),

            Input::TurnUsage(usage) => view.usage.add(usage),
            Input::ReplyUsage(total) => {
                if !self.progress.has_earlier_replies && *total != Usage::default() {
                    *view.usage = total.clone();
                }
            }
            Input::UsageAtError(of_reply) => {
                let mut total = self.progress.usage_before_reply.clone();
                total.add(of_reply);
                *view.usage = view.usage.at_least(&total);
            }
            Input::ErrorText { code, message } => self.note_error(code, message),
            Input::ProviderError => {
                if self.change(Cause::ProviderError) == Effect::Settles {
                    self.view.open_questions = List::default();
                }
            }
            Input::RoundFailure => _ = self.change(Cause::RoundFailure),
            Input::Outcome(outcome) => self.end_reply(outcome),
        }
        self.view.answer_len = self.view.answer.len();
        self.view.reasoning_len = self.view.reasoning.len();
    }

    pub fn finish(&mut self) {
        self.change(Cause::StreamEnd);
    }

    pub fn set_query(&mut self, query: Text) {
        if self.view.status != TranscriptStatus::Running {
            self.progress.next_query = query.clone();
        }
        self.view.query = self.view.masked_query.or(&query).clone();
    }

    pub fn has_stream_ended(&self) -> bool {
        self.progress.stream_ended
    }

    pub fn add_tool_result(&mut self, call_index: usize, content: &Text, is_error: bool) -> Result<(), Error> {
        let calls = &self.progress.turn_calls;
        let Some(&index) = calls.get(call_index).filter(|&&index| index < self.view.steps.len() as u64) else {
            let message = format!("there is no call {call_index}: the last turn has {}", calls.len());
            return Err(Error::invalid_argument(message));
        };
        self.steps.finish_at(&mut self.view.steps, index as usize, content, is_error);
        self.change(Cause::ReplyDue);
        Ok(())
    }

    #[inline]
    fn change(&mut self, cause: Cause) -> Effect {
        let Progress { stream_ended, next_reply, .. } = self.progress;
        let mut state = RunState { status: self.view.status, stream_ended, next_reply };
        let effect = state.change(cause);
        self.progress.stream_ended = state.stream_ended;
        self.progress.next_reply = state.next_reply;
        if effect != Effect::None || state.status != self.view.status {
            self.set_status(state.status);
        }
        match effect {
            Effect::None => {}
            Effect::Resumes => {
                self.view.open_questions = List::default();
                self.progress.waiting_calls = List::default();
                self.reopen_answer();
            }
            Effect::Settles => {
                self.close_questions_of_run();
                self.view.is_thinking = false;
                self.steps.mark_unfinished(&mut self.view.steps);
                self.parts.finish(&self.view.answer, &mut self.view.parts);
            }
        }
        effect
    }

    fn start_reply(&mut self, chat_uid: &Text, message_id: &Text) {
        let is_same_message = self.view.message_id == *message_id || self.view.message_id.is_empty();
        let is_under_way = matches!(self.view.status, TranscriptStatus::Running | TranscriptStatus::Interrupted);
        let next_query = std::mem::take(&mut self.progress.next_query);
        let next_reply = self.progress.next_reply;
        if matches!(next_reply, NextReply::Continues | NextReply::Replaces) {
            self.view.error = None;
            self.progress.has_earlier_replies = true;
            self.progress.reply_start = self.view.answer.len() as u64;
            self.progress.usage_before_reply = (*self.view.usage).clone();
        } else if !(is_same_message && is_under_way) {
            self.clear(chat_uid);
            self.view.query = next_query;
        }
        self.change(Cause::ReplyStart);
        if next_reply != NextReply::Replaces {
            self.start_turn();
            self.progress.follows_tools &= next_reply == NextReply::Continues;
        }
        self.view.chat_uid = chat_uid.or(&self.view.chat_uid).clone();
        self.view.message_id = message_id.clone();
    }

    fn start_turn(&mut self) {
        self.change(Cause::TurnStart);
        self.close_questions_of_run();
        let (view, progress) = (&self.view, &mut self.progress);
        // A model that takes a further turn without a tool was steered or corrected, and begins anew.
        progress.follows_tools = view.steps.len() as u64 > progress.before_turn.steps || progress.is_plain_text;
        progress.before_turn = Extent {
            steps: view.steps.len() as u64,
            sources: view.sources.len() as u64,
            files: view.files.len() as u64,
            reasoning_blocks: view.reasoning_blocks.len() as u64,
            reasoning: view.reasoning.len(),
        };
        progress.turn_start = view.answer.len() as u64;
        progress.turn_calls = List::default();
    }

    /// What the turn used stays counted, since it was paid for.
    fn take_turn_back(&mut self) {
        self.change(Cause::TurnRestart);
        let (view, progress) = (&mut self.view, &mut self.progress);
        view.error = None;
        view.is_thinking = false;
        // The reply that was asked for never began, and the one before it stands.
        if progress.next_reply == NextReply::Continues {
            return;
        }
        let (before, text_len) = (progress.before_turn, progress.turn_start);
        view.answer.truncate(text_len as usize);
        view.reasoning.truncate(before.reasoning);
        view.steps.truncate(before.steps as usize);
        view.sources.truncate(before.sources as usize);
        view.files.truncate(before.files as usize);
        view.reasoning_blocks.truncate(before.reasoning_blocks as usize);
        for source in view.sources.iter_mut() {
            let kept = source.spans.iter().take_while(|span| span.end <= text_len).count();
            source.spans.truncate(kept);
        }
        for offsets in [&mut progress.answer_breaks, &mut progress.turn_breaks] {
            let kept = offsets.iter().take_while(|&&offset| offset < text_len).count();
            offsets.truncate(kept);
        }
        progress.turn_calls = List::default();
        *self = Self::showing(std::mem::take(view), std::mem::take(progress));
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

    fn set_parent(&mut self, told: &ChatParent) {
        if told.chat_uid.is_empty() || told.parent_message_id.is_empty() {
            return;
        }
        // A question to another chat has failed before its run began.
        if self.view.chat_uid != told.chat_uid && !self.view.chat_uid.is_empty() {
            self.clear(&told.chat_uid);
        }
        self.view.chat_uid = told.chat_uid.clone();
        self.progress.earlier_success = told.parent_message_id.clone();
        self.set_status(self.view.status);
    }

    fn set_status(&mut self, status: TranscriptStatus) {
        self.view.status = status;
        let has_succeeded = status == TranscriptStatus::Succeeded;
        let parent = if has_succeeded { &self.view.message_id } else { &self.progress.earlier_success };
        self.view.parent_message_id = parent.clone();
    }

    fn end_reply(&mut self, outcome: Outcome) {
        self.restate_answer(outcome.answer);
        self.close_questions_of_run();
        let view = &mut self.view;
        view.chat_uid = view.chat_uid.or(outcome.chat_uid).clone();
        view.message_id = view.message_id.or(outcome.message_id).clone();
        if outcome.elapsed_time != 0.0 {
            view.elapsed_time = outcome.elapsed_time;
        }
        if !outcome.further_questions.is_empty() {
            view.further_questions = outcome.further_questions.clone();
        }
        if let Some(questions) = outcome.open_questions {
            view.open_questions = questions;
        }
        self.change(Cause::Outcome(outcome.status));
    }

    fn note_error(&mut self, code: i32, message: &Text) {
        if code != 0 || !message.is_empty() {
            let known = self.view.error.take().unwrap_or_default();
            let code = if code == 0 { known.code } else { code };
            self.view.error = Some(Box::new(AgentError { code, message: message.or(&known.message).clone() }));
        }
    }
}

impl Progress {
    pub fn as_saved(&self) -> Self {
        Self { before_turn: Extent { reasoning: 0, ..self.before_turn }, ..self.clone() }
    }

    /// All that the view alone tells.
    pub fn implied_by(view: &TranscriptView) -> Self {
        Self { stream_ended: view.status != TranscriptStatus::Running, ..Self::default() }
    }
}
