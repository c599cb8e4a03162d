//! Folds the events of one stream into turns, and leaves out those that are not whole.

use std::collections::{HashMap, VecDeque};

use super::conversation::{Call, Content, Conversation, Native, Output, Question, Turn};
use crate::dialect::Dialect;
use crate::event::{AgentEvent, StopReason, ToolResult, TurnEndPayload};
use crate::field::Text;

/// What became of the last turn of a reply. More outcomes may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HistoryOutcome {
    /// It is whole, and was kept.
    Whole = 0,
    /// The model stopped early, as when tokens run out. Its text and its whole calls were kept.
    Stopped = 1,
    /// The stream was empty, cut off or cancelled, or lost a frame. The turn was left out.
    #[default]
    Incomplete = 2,
    /// The provider reported an error, or refused. The turn was left out.
    Failed = 3,
}

/// The stream that is being read.
#[derive(Clone, Debug, Default)]
pub(super) struct Reply {
    /// The turn that began and has not ended.
    pub open: Option<Turn>,
    /// The open turn, or else the next, has a hole.
    lost_frame: bool,
    /// The conversation's last turn is the one that ended last in this stream.
    kept_last_turn: bool,
    /// The places of the latest turn's calls by their ids, until a framework's results come.
    unanswered: HashMap<Text, VecDeque<usize>>,
    outcome: HistoryOutcome,
}

impl Reply {
    pub fn push(&mut self, event: &AgentEvent, conversation: &mut Conversation) {
        match event {
            AgentEvent::TurnStart(_) => {
                self.open = None;
                self.turn();
            }
            // What follows an error is the rest of the turn that it failed.
            _ if self.outcome == HistoryOutcome::Failed => {}
            AgentEvent::TextDelta(piece) => self.turn().text.append(&piece.delta),
            AgentEvent::ToolCall(offer) => {
                let calls = &mut self.turn().calls;
                let place = calls.len();
                calls.push(Call { request: (*offer.call).clone(), result: None });
                if !offer.call.id.is_empty() {
                    self.unanswered.entry(offer.call.id.clone()).or_default().push_back(place);
                }
            }
            AgentEvent::InputRequired(request) => {
                self.turn().questions.push(Question { request: request.clone(), answer: None });
            }
            AgentEvent::ToolResult(done) => self.take_result(&done.result, conversation),
            AgentEvent::TurnEnd(end) => self.end_turn(end, conversation),
            AgentEvent::Error(_) => self.fail(conversation),
            AgentEvent::Complete(end) => self.end_run(end.result.stop_reason, conversation),
            _ => {}
        }
    }

    pub fn lose_frame(&mut self) {
        self.lost_frame = true;
    }

    /// The outcome, were the stream to end now.
    pub fn outcome(&self) -> HistoryOutcome {
        self.outcome
    }

    /// The open turn. Content whose `turn_start` was lost opens one too.
    fn turn(&mut self) -> &mut Turn {
        if self.open.is_none() {
            self.kept_last_turn = false;
            self.unanswered = HashMap::new();
            self.outcome = HistoryOutcome::Incomplete;
        }
        self.open.get_or_insert_default()
    }

    /// A framework ran one of the calls that it offered.
    fn take_result(&mut self, result: &ToolResult, conversation: &mut Conversation) {
        let Some(place) = self.unanswered.get_mut(&result.tool_use_id).and_then(VecDeque::pop_front) else { return };
        let turn = if self.kept_last_turn { conversation.last_turn_mut() } else { self.open.as_mut() };
        if let Some(call) = turn.and_then(|turn| turn.calls.get_mut(place)) {
            call.result.get_or_insert(Output { content: result.content.clone(), is_error: result.is_error });
        }
    }

    fn end_turn(&mut self, end: &TurnEndPayload, conversation: &mut Conversation) {
        let mut turn = std::mem::take(self.turn());
        self.open = None;
        let lost_frame = std::mem::take(&mut self.lost_frame);
        self.outcome = match end.stop_reason {
            StopReason::Error | StopReason::Refusal => HistoryOutcome::Failed,
            StopReason::Cancelled => HistoryOutcome::Incomplete,
            _ if lost_frame => HistoryOutcome::Incomplete,
            // The model meant to call a tool, and no call of it was valid.
            StopReason::ToolUse if turn.calls.is_empty() => HistoryOutcome::Stopped,
            // Some servers send a proper end marker, and no reason at all.
            StopReason::Other if end.raw_stop_reason.is_empty() => HistoryOutcome::Whole,
            StopReason::EndTurn | StopReason::ToolUse | StopReason::Interrupted => HistoryOutcome::Whole,
            StopReason::MaxTokens | StopReason::Limit | StopReason::Other => HistoryOutcome::Stopped,
        };
        if matches!(self.outcome, HistoryOutcome::Whole | HistoryOutcome::Stopped) {
            let dialect = Dialect::from_name(&end.dialect).filter(|_| !end.message_json.is_empty());
            turn.native = dialect.map(|dialect| Native { dialect, json: end.message_json.clone() });
            conversation.push(Content::Model(turn));
            self.kept_last_turn = true;
        }
    }

    /// A framework's run may end badly after a turn that did not.
    fn end_run(&mut self, reason: StopReason, conversation: &mut Conversation) {
        match reason {
            StopReason::Error | StopReason::Refusal => self.fail(conversation),
            StopReason::MaxTokens | StopReason::Limit | StopReason::Cancelled if self.kept_last_turn => {
                self.outcome = HistoryOutcome::Stopped;
            }
            _ => {}
        }
    }

    fn fail(&mut self, conversation: &mut Conversation) {
        // AG-UI fails a run after its end. Elsewhere the error belongs to a turn that never began,
        // and the one before it stays, unless the failed run now owes it results.
        let is_failed_too = |turn: &Turn| turn.native_in(Dialect::AgUi).is_some() || turn.waits();
        if self.kept_last_turn && conversation.last_turn().is_some_and(is_failed_too) {
            conversation.remove_last_turn();
        }
        self.kept_last_turn = false;
        self.open = None;
        self.lost_frame = false;
        self.outcome = HistoryOutcome::Failed;
    }
}
