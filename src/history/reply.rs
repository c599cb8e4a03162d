//! Folds the events of one stream into turns, and leaves out those that are not whole.

use std::collections::{HashMap, VecDeque};

use super::conversation::{CallResult, Content, Conversation, KeptCall, KeptQuestion, ModelMessage, Native};
use crate::dialect::Dialect;
use crate::event::{AgentEvent, HistoryOutcome, ToolResult, TurnEndPayload, Verdict};
use crate::field::Text;

/// The stream that is being read.
#[derive(Clone, Debug, Default)]
pub(super) struct ReplyFold {
    /// The turn that began and has not ended.
    pub open: Option<ModelMessage>,
    /// The open turn, or else the next, has a hole.
    lost_frame: bool,
    /// The conversation's last turn is the one that ended last in this stream.
    kept_last_turn: bool,
    /// The indexes of the latest turn's calls by their ids, until a framework's results come.
    unanswered: HashMap<Text, VecDeque<usize>>,
    outcome: HistoryOutcome,
}

impl ReplyFold {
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
                let index = calls.len();
                calls.push(KeptCall { request: (*offer.call).clone(), result: None });
                if !offer.call.id.is_empty() {
                    self.unanswered.entry(offer.call.id.clone()).or_default().push_back(index);
                }
            }
            AgentEvent::InputRequired(request) => {
                self.turn().questions.push(KeptQuestion { request: request.clone(), answer: None });
            }
            AgentEvent::ToolResult(done) => self.take_result(&done.result, conversation),
            AgentEvent::TurnEnd(end) => self.end_turn(end, conversation),
            AgentEvent::Error(_) => self.fail(conversation),
            AgentEvent::Complete(end) => self.end_run(Verdict::of(end.result.stop_reason), conversation),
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
    fn turn(&mut self) -> &mut ModelMessage {
        if self.open.is_none() {
            self.kept_last_turn = false;
            self.unanswered = HashMap::new();
            self.outcome = HistoryOutcome::Incomplete;
        }
        self.open.get_or_insert_default()
    }

    /// A framework ran one of the calls that it offered.
    fn take_result(&mut self, result: &ToolResult, conversation: &mut Conversation) {
        let Some(index) = self.unanswered.get_mut(&result.tool_use_id).and_then(VecDeque::pop_front) else { return };
        let turn = if self.kept_last_turn { conversation.last_turn_mut() } else { self.open.as_mut() };
        if let Some(call) = turn.and_then(|turn| turn.calls.get_mut(index)) {
            call.result.get_or_insert(CallResult { content: result.content.clone(), is_error: result.is_error });
        }
    }

    fn end_turn(&mut self, end: &TurnEndPayload, conversation: &mut Conversation) {
        let mut turn = std::mem::take(self.turn());
        self.open = None;
        let mut verdict = Verdict::of_turn(end, turn.calls.len());
        if std::mem::take(&mut self.lost_frame) {
            verdict = verdict.with_lost_frame();
        }
        self.outcome = verdict.history_outcome();
        if matches!(self.outcome, HistoryOutcome::Whole | HistoryOutcome::Stopped) {
            let dialect = Dialect::from_name(&end.dialect).filter(|_| !end.message_json.is_empty());
            turn.native = dialect.map(|dialect| Native { dialect, json: end.message_json.clone() });
            conversation.push(Content::Model(turn));
            self.kept_last_turn = true;
        }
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
        // In most dialects the error belongs to a turn that never began, and the one before it stays,
        // unless the failed run now owes it results.
        let is_failed_too = |turn: &ModelMessage| {
            turn.native.as_ref().is_some_and(|it| it.dialect.row().habits.fails_after_end) || turn.waits()
        };
        if self.kept_last_turn && conversation.last_turn().is_some_and(is_failed_too) {
            conversation.remove_last_turn();
        }
        self.kept_last_turn = false;
        self.open = None;
        self.lost_frame = false;
        self.outcome = HistoryOutcome::Failed;
    }
}
