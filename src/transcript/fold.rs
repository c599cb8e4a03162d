//! The one fold: what each input does to the view.

use serde::{Deserialize, Serialize};

use super::input::{Input, Outcome};
use super::parts::PartsBuilder;
use super::sources::SourceIndex;
use super::state::{Cause, Effect, NextReply, RunState};
use super::steps::StepIndex;
use super::view::{AnswerSpan, Source, TranscriptView};
use crate::error::Error;
use crate::event::{AgentError, CitationPayload, TranscriptStatus, Usage};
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

    #[inline]
    pub fn take(&mut self, input: Input) {
        let view = &mut self.view;
        match input {
            Input::ReplyStart { chat_uid, message_id } => self.start_reply(chat_uid, message_id),
            Input::TurnStart => self.start_turn(),
            Input::SignOfLife => _ = self.change(Cause::SignOfLife),
            Input::Restart => self.clear(&self.view.chat_uid.clone()),

            Input::Query(query) => view.query = view.masked_query.or(query).clone(),
            Input::MaskedQuery(query) => {
                view.query = query.clone();
                view.masked_query = query.clone();
            }
            Input::Title(title) => view.title = title.or(&view.title).clone(),
            Input::Plan(plan) => view.plan_json = plan.clone(),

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

            Input::Step(step) => _ = self.steps.update(&mut view.steps, step),
            Input::OfferedCall(step) => self.progress.turn_calls.push(self.steps.offer(&mut view.steps, step) as u64),
            Input::ChildStep { parent, child } => self.steps.update_child(&mut view.steps, parent, child),
            Input::ReplyDue => _ = self.change(Cause::ReplyDue),

            Input::TurnUsage(usage) => view.usage.add(usage),
            Input::ReplyUsage(total) => {
                if !self.progress.has_earlier_replies && *total != Usage::default() {
                    *view.usage = total.clone();
                }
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
                self.reopen_answer();
            }
            Effect::Settles => {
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
        if self.progress.next_reply == NextReply::Continues {
            self.view.error = None;
            self.progress.has_earlier_replies = true;
            self.progress.reply_start = self.view.answer.len() as u64;
        } else if !(is_same_message && is_under_way) {
            self.clear(chat_uid);
        }
        self.change(Cause::ReplyStart);
        self.start_turn();
        self.view.chat_uid = chat_uid.or(&self.view.chat_uid).clone();
        self.view.message_id = message_id.clone();
    }

    fn start_turn(&mut self) {
        self.change(Cause::TurnStart);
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
        for &offset in &self.progress.answer_breaks {
            self.parts.finish(view.answer.get(..offset as usize).unwrap_or_default(), &mut view.parts);
            self.parts.reopen();
        }
        self.parts.advance(&view.answer, &mut view.parts);
    }

    fn add_citation(&mut self, citation: &CitationPayload) {
        let mut source = Source {
            url: citation.url.clone(),
            title: citation.title.clone(),
            description: citation.quote.clone(),
            ..Default::default()
        };
        source.index = self.sources.number_for(&self.view.sources, &source);
        let index = self.add_source(source);
        let start = self.progress.turn_start.saturating_add(citation.start);
        let end = self.progress.turn_start.saturating_add(citation.end);
        if start < end && self.view.answer.get(start as usize..end as usize).is_some() {
            self.view.sources[index].spans.push(Box::new(AnswerSpan { start, end }));
        }
    }

    fn add_source(&mut self, source: Source) -> usize {
        let view = &mut self.view;
        let joined = self.sources.join(&mut view.sources, source);
        if joined.is_changed {
            self.parts.link(&view.sources[joined.position], &mut view.parts);
        }
        joined.position
    }

    fn end_reply(&mut self, outcome: Outcome) {
        self.restate_answer(outcome.answer);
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
    /// All that the view alone tells.
    pub fn implied_by(view: &TranscriptView) -> Self {
        Self { stream_ended: view.status != TranscriptStatus::Running, ..Self::default() }
    }
}
