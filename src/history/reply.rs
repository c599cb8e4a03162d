//! Folds the events of one stream into turns, and leaves out those that are not whole.

use std::collections::{HashMap, VecDeque};

use super::call::KeptQuestion;
use super::conversation::{Conversation, Entry, HistoryRole, ThinkingBasis};
use super::file::MessageFile;
use super::format;
use super::native::Native;
use super::part::{Part, ToolOutput};
use crate::dialect::Dialect;
use crate::event::{
    AgentEvent, HistoryOutcome, Meaning, OtherPayload, StopReason, ToolResult, TurnEndPayload, Usage, Verdict,
};
use crate::field::Text;
use crate::json::surrogates;

/// The stream that is being read.
#[derive(Clone, Debug, Default)]
pub(super) struct ReplyFold {
    /// The turn that began and has not ended.
    pub open: Option<Entry>,
    /// The last turn, if it ended as cancelled. Only `keep_partial` keeps it.
    cancelled: Option<Entry>,
    /// What its thinking is bound to, whatever the program changes while it streams.
    basis: ThinkingBasis,
    /// The open turn, or else the next, has a hole.
    lost_frame: bool,
    /// The conversation's last turn is the one that ended last in this stream.
    pub kept_last_turn: bool,
    /// The indexes of the latest turn's calls by their ids, until a framework's results come.
    unanswered: HashMap<Text, VecDeque<usize>>,
    /// The conversation's usage before this stream's first event.
    usage_before: Option<Usage>,
    outcome: HistoryOutcome,
}

impl ReplyFold {
    pub fn push(&mut self, event: &AgentEvent, conversation: &mut Conversation) {
        if let (AgentEvent::TextDelta(piece), Some(turn)) = (event, &mut self.open) {
            return turn.append_text(&piece.delta);
        }
        self.count_usage(event, conversation);
        match event {
            AgentEvent::TurnStart(start) => {
                self.open = None;
                let model = start.model.or(&conversation.model).clone();
                self.turn(conversation).origin.model = model;
            }
            // What follows an error is the rest of the turn that it failed.
            _ if self.outcome == HistoryOutcome::Failed => {}
            AgentEvent::TextDelta(piece) => self.turn(conversation).append_text(&piece.delta),
            AgentEvent::ToolCall(offer) => {
                let turn = self.turn(conversation);
                let index = turn.calls.len();
                turn.add_call((*offer.call).clone(), &mut conversation.call_ids);
                if !offer.call.id.is_empty() {
                    self.unanswered.entry(offer.call.id.clone()).or_default().push_back(index);
                }
            }
            AgentEvent::InputRequired(request) => {
                self.turn(conversation).questions.push(KeptQuestion { request: request.clone().into(), answer: None });
            }
            AgentEvent::ToolResult(done) => self.take_result(&done.result, conversation),
            AgentEvent::TurnEnd(end) => self.end_turn(end, conversation),
            AgentEvent::Error(_) => self.fail(conversation),
            AgentEvent::Complete(end) => self.end_run(Verdict::of(end.result.stop_reason), conversation),
            _ => self.add_to_open_turn(event),
        }
    }

    /// These open no turn, since they are only there to be read.
    fn add_to_open_turn(&mut self, event: &AgentEvent) {
        let Some(turn) = &mut self.open else { return };
        match event {
            AgentEvent::ThinkingDelta(piece) => turn.append_reasoning(&piece.delta),
            AgentEvent::Media(media) => {
                let (mime_type, base64, url) = (media.mime_type.clone(), media.base64.clone(), media.url.clone());
                turn.parts.push(Part::File(MessageFile { mime_type, base64, url, ..Default::default() }));
            }
            AgentEvent::Other(OtherPayload { meaning: Meaning::TurnRestarted, .. }) => {
                *turn = Entry { origin: std::mem::take(&mut turn.origin), ..Entry::of(HistoryRole::Model) };
                self.unanswered.clear();
                self.lost_frame = false;
            }
            _ => {}
        }
    }

    fn count_usage(&mut self, event: &AgentEvent, conversation: &mut Conversation) {
        let before = self.usage_before.get_or_insert_with(|| conversation.usage.clone());
        let total_of_stream = match event {
            AgentEvent::TurnEnd(end) => return conversation.usage.add(&end.usage),
            AgentEvent::Other(OtherPayload { meaning: Meaning::Usage(usage), .. }) => {
                return conversation.usage.add(usage);
            }
            AgentEvent::Error(error) => &error.usage,
            AgentEvent::Complete(end) => &end.result.total_usage,
            _ => return,
        };
        let mut total = before.clone();
        total.add(total_of_stream);
        conversation.usage = conversation.usage.at_least(&total);
    }

    pub fn lose_frame(&mut self) {
        self.lost_frame = true;
    }

    /// The outcome, were the stream to end now.
    pub fn outcome(&self) -> HistoryOutcome {
        self.outcome
    }

    /// The open turn. Content whose `turn_start` was lost opens one too.
    fn turn(&mut self, conversation: &Conversation) -> &mut Entry {
        if self.open.is_none() {
            self.cancelled = None;
            self.kept_last_turn = false;
            self.unanswered = HashMap::new();
            self.outcome = HistoryOutcome::Incomplete;
            self.basis = conversation.next_thinking.unwrap_or_else(|| conversation.next_thinking_basis());
        }
        self.open.get_or_insert_with(|| {
            let mut turn = Entry::of(HistoryRole::Model);
            turn.origin.provider = conversation.provider.clone();
            turn
        })
    }

    /// A framework ran one of the calls that it offered.
    fn take_result(&mut self, result: &ToolResult, conversation: &mut Conversation) {
        let Some(index) = self.unanswered.get_mut(&result.tool_use_id).and_then(VecDeque::pop_front) else { return };
        let turn = if self.kept_last_turn { conversation.last_turn_mut() } else { self.open.as_mut() };
        if let Some(call) = turn.and_then(|turn| turn.calls.get_mut(index)) {
            call.given.get_or_insert_with(|| ToolOutput::of_text(result.content.as_bytes(), result.is_error));
        }
    }

    fn end_turn(&mut self, end: &TurnEndPayload, conversation: &mut Conversation) {
        let mut turn = std::mem::take(self.turn(conversation));
        self.open = None;
        let mut verdict = Verdict::of_turn(end, turn.calls.len());
        if std::mem::take(&mut self.lost_frame) {
            verdict = verdict.with_lost_frame();
        }
        self.outcome = verdict.history_outcome();
        if !matches!(self.outcome, HistoryOutcome::Whole | HistoryOutcome::Stopped) {
            self.cancelled = (verdict == Verdict::Cancelled).then_some(turn);
            return;
        }
        turn.origin.usage = (*end.usage).clone();
        turn.origin.stop_reason = end.stop_reason;
        turn.origin.raw_stop_reason = end.raw_stop_reason.clone();
        turn.origin.container = end.container.clone();
        if let Some(dialect) = Dialect::from_name(&end.dialect) {
            turn.native = Some(Native { dialect, json: surrogates::mended(&end.message_json) });
            if format::binds_thinking(dialect) {
                conversation.thinking = self.basis;
            }
            format::add_spoken_text(&mut turn);
        }
        conversation.push(turn);
        self.kept_last_turn = true;
    }

    /// Keeps the open turn's text, and those of its calls that have results. False if it has neither.
    pub fn keep_open_turn(&mut self, conversation: &mut Conversation) -> bool {
        let Some(mut turn) = self.open.take().or(self.cancelled.take()) else { return false };
        let mut were_answered = turn.calls.iter().map(|call| call.result().is_some());
        turn.parts.retain(|part| match part {
            Part::Reasoning(_) => false,
            Part::Call => were_answered.next() == Some(true),
            _ => true,
        });
        turn.calls.retain(|call| call.result().is_some());
        turn.questions.clear();
        turn.origin.stop_reason = StopReason::Cancelled;
        let has_text = turn.parts.iter().filter_map(Part::text).any(|text| !text.trim().is_empty());
        let is_kept = has_text || !turn.calls.is_empty();
        if is_kept {
            conversation.push(turn);
        }
        is_kept
    }

    /// A framework's run may end badly after a turn that did not.
    fn end_run(&mut self, verdict: Verdict, conversation: &mut Conversation) {
        match verdict {
            Verdict::Failed => self.fail(conversation),
            // The turn itself had ended, and stays.
            Verdict::Short | Verdict::Cancelled if self.kept_last_turn => self.outcome = HistoryOutcome::Stopped,
            _ => {}
        }
    }

    fn fail(&mut self, conversation: &mut Conversation) {
        // Once its tools have run, the error is about a turn that never began.
        let was_answered = |turn: &Entry| !turn.calls.is_empty() && !turn.waits();
        if self.kept_last_turn && !conversation.last_turn().is_some_and(was_answered) {
            conversation.remove_last_turn();
        }
        self.kept_last_turn = false;
        (self.open, self.cancelled) = (None, None);
        self.lost_frame = false;
        self.outcome = HistoryOutcome::Failed;
    }
}
