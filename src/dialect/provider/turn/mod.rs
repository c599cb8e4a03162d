//! One reply of a model, gathered part by part until it ends.

mod calls;
mod text;

use std::collections::HashMap;

use super::answer::Answer;
use super::call::{Flaw, Runner};
use super::error::Failure;
use super::part::{Body, Part};
use super::stop::Stop;
use crate::dialect::gather::{ENTRY_BYTES, GatherBudget};
use crate::dialect::shape::Channel;
use crate::dialect::sink::Out;
use crate::error::{Error, ErrorKind};
use crate::event::{
    AgentEvent, OtherPayload, Proof, ReasoningCompletePayload, StopReason, TurnEndPayload, TurnStartPayload, Usage,
    Verdict,
};
use crate::field::{Json, List, Text};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Stage {
    /// Any frame may start a turn: none has begun, or its start may have been lost.
    #[default]
    Waiting,
    Open,
    Ended,
    Failed,
}

/// A delta ended in the first half of a character, whose escape waits here for the second.
struct HeldHalf {
    channel: Channel,
    escape: String,
}

#[derive(Default)]
pub(crate) struct Turn {
    dialect: &'static str,
    pub stage: Stage,
    was_closed: bool,
    ended_without_reason: bool,
    /// How many turns have begun in the stream.
    starts: u64,
    pub stop: Stop,
    pub usage: Usage,
    pub container: Text,
    pub answer: Answer,
    parts: Vec<Part>,
    /// Counts what events are made of. Passing it is a bad frame.
    budget: GatherBudget,
    /// What only the message needs. If that does not fit as well, the message is left out.
    message_bytes: usize,
    is_message_lost: bool,
    lost_frames: u64,
    calls_begun: u32,
    has_callers_call: bool,
    /// The latest call with each id, by which a repeated one is known.
    calls_by_id: HashMap<Text, usize>,
    /// Arguments came for a call that had not begun, so the next one may lack them.
    has_stray_arguments: bool,
    /// Calls that have stopped, but may yet get their arguments.
    waiting_calls: Vec<usize>,
    /// The names of the tools that the server is running, by id, since a result has none.
    server_tools: HashMap<Text, Text>,
    held_half: Option<HeldHalf>,
}

impl Turn {
    pub(super) fn new(dialect: &'static str) -> Self {
        Self { dialect, ..Self::default() }
    }

    pub fn is_open(&self) -> bool {
        self.stage == Stage::Open
    }

    pub fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Ended | Stage::Failed)
    }

    /// Begins a turn. One that is still open never ended, which is a fault.
    pub fn start(&mut self, start: TurnStartPayload, out: &mut Out) {
        if self.is_open() {
            self.cut_off(out);
            out.fault(Error::new(ErrorKind::Truncated, "a new message starts, but the one before it never ended"));
            self.is_message_lost = true;
        }
        self.was_closed = false;
        self.stage = Stage::Open;
        self.starts += 1;
        out.emit(AgentEvent::TurnStart(TurnStartPayload { is_plain_text: true, ..start }));
    }

    /// A lost start must not cost the rest of the turn.
    pub fn start_if_waiting(&mut self, out: &mut Out) {
        if self.stage == Stage::Waiting {
            self.start(TurnStartPayload::default(), out);
        }
    }

    pub(super) fn lose_frame(&mut self) {
        self.lost_frames += 1;
        self.lose_message();
        if self.stage == Stage::Ended {
            self.stage = Stage::Waiting;
        }
    }

    /// The frames contradict each other, so the turn is as if it had a bad frame.
    pub fn report_damage(&mut self, cause: &str, out: &mut Out) {
        self.lose_frame();
        out.fault(Error::new(ErrorKind::BadValue, cause));
    }

    /// A stop reason came after the turn's end, where it should have come before.
    pub fn take_late_stop(&mut self, word: Text, out: &mut Out) {
        if self.ended_without_reason && Stop::named(word).proof() == Proof::None {
            self.fail_late("a stop reason that means no whole answer", out);
        }
    }

    /// A frame came after the turn's end that shows it not to have been whole.
    pub fn fail_late(&mut self, what: &str, out: &mut Out) {
        if self.stage == Stage::Ended {
            self.fail(Failure::saying(format!("{what} came after the end of the reply")), out);
        }
    }

    pub(super) fn starts(&self) -> u64 {
        self.starts
    }

    /// Past the gather limit, further calls and blocks give no events.
    pub fn is_past_limit(&self) -> bool {
        self.budget.is_spent()
    }

    /// Takes a stop reason. One that says "whole" never undoes one that says otherwise.
    pub fn set_stop(&mut self, stop: Stop) {
        if self.stop.proof() != Proof::None || stop.proof() == Proof::None {
            self.stop = stop;
        }
    }

    /// The model goes on, so a reason that said "whole" was not its last word.
    pub fn doubt_stop(&mut self) {
        if self.stop.proof() == Proof::WholeAnswer {
            self.stop = Stop::default();
        }
    }

    pub fn has_lost_frames(&self) -> bool {
        self.lost_frames > 0
    }

    pub(super) fn take_was_closed(&mut self) -> bool {
        std::mem::take(&mut self.was_closed)
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub fn part(&mut self, part_index: usize) -> &mut Part {
        &mut self.parts[part_index]
    }

    /// Gives the new part's index, or `None` past the gather limit.
    #[inline(never)]
    pub fn open_part(&mut self, body: Body, out: &mut Out) -> Option<usize> {
        let bytes = match &body {
            Body::Reasoning(block) => block.data.len(),
            Body::Call(call) => call.id.len() + call.name.len(),
            Body::Text(_) | Body::Verbatim => 0,
        };
        if !self.take_entry(bytes, out) {
            return None;
        }
        self.parts.push(Part::new(body, self.lost_frames));
        Some(self.parts.len() - 1)
    }

    /// Opens a part that goes back to the provider as `json`.
    pub fn add_verbatim(&mut self, json: &str, out: &mut Out) -> Option<usize> {
        let part_index = self.open_part(Body::Verbatim, out)?;
        self.keep_sent(part_index, json, out);
        Some(part_index)
    }

    /// Counts something that the protocol keeps for itself. False past the gather limit.
    pub fn take_entry(&mut self, bytes: usize, out: &mut Out) -> bool {
        self.take(ENTRY_BYTES + bytes, "the turn's calls and blocks", out)
    }

    pub fn take(&mut self, bytes: usize, what: &str, out: &mut Out) -> bool {
        self.budget.take(bytes, what, out)
    }

    /// Counts bytes that only the message needs. False if there will be no message.
    #[inline]
    pub fn take_for_message(&mut self, bytes: usize, out: &Out) -> bool {
        self.message_bytes = self.message_bytes.saturating_add(bytes);
        if self.message_bytes.saturating_add(self.budget.used()) > out.gather_limit {
            self.lose_message();
            self.answer.forget();
        }
        !self.is_message_lost
    }

    pub fn lose_message(&mut self) {
        self.is_message_lost = true;
    }

    #[inline(never)]
    pub fn keep_sent(&mut self, part_index: usize, json: &str, out: &Out) {
        if self.take_for_message(json.len(), out) {
            self.parts[part_index].sent = Json::from_valid(json);
        }
    }

    pub fn keep_signature(&mut self, part_index: usize, signature: Text, out: &Out) {
        if !signature.is_empty() && self.take_for_message(signature.len(), out) {
            if let Some(call) = self.unsettled_call(part_index) {
                call.signature = signature.clone();
            }
            self.parts[part_index].signature = signature;
        }
    }

    /// Nothing more will come for this part, though a call may yet get late arguments.
    pub fn close_part(&mut self, part_index: usize, out: &mut Out) {
        if self.parts[part_index].is_closed {
            return;
        }
        self.give_held_half(out);
        let part = &mut self.parts[part_index];
        part.is_closed = true;
        match part.body {
            Body::Text(_) => self.give_citations_of(part_index, out),
            // A block with a hole would not match its signature, and the provider would refuse it.
            Body::Reasoning(_) => {
                part.is_void |= part.lost_frames != self.lost_frames;
                part.give_signature(self.dialect, out);
            }
            Body::Call(_) | Body::Verbatim => {}
        }
    }

    /// Gives the events that come before `turn_end`, and settles `stop`.
    pub fn wind_up(&mut self, out: &mut Out) {
        for part_index in 0..self.parts.len() {
            self.close_part(part_index, out);
        }
        self.give_held_half(out);
        let blocks: List<_> = self.parts.iter().filter_map(Part::whole_reasoning).cloned().collect();
        if !blocks.is_empty() {
            out.emit(AgentEvent::ReasoningComplete(ReasoningCompletePayload { blocks }));
        }
        for part_index in 0..self.parts.len() {
            self.settle_call(part_index, self.stop.proof(), out);
        }
        let ends_well = matches!(self.stop.verdict(), Verdict::Whole | Verdict::Unexplained);
        let asks_for_tools = self.has_callers_call || self.stop.reason == StopReason::ToolUse;
        if !asks_for_tools || !ends_well {
            return;
        }
        // A model that asked for tools, none of which can be run, has given no whole answer.
        let has_offer = self.parts.iter().filter_map(Part::accepted_call).any(|call| call.runner == Runner::Caller);
        self.stop.reason = if has_offer {
            StopReason::ToolUse
        } else if self.stop.word.is_empty() {
            StopReason::Error
        } else {
            StopReason::Other
        };
    }

    /// After `wind_up`: closes the turn, and gives its end. `message` writes it as the provider wants it back.
    pub fn close(&mut self, message: &dyn Fn(&Self) -> Json, out: &Out) -> TurnEndPayload {
        let has_message = self.take_for_message(0, out) && !self.budget.is_spent();
        let end = TurnEndPayload {
            turn: 0,
            stop_reason: self.stop.reason,
            raw_stop_reason: self.stop.word.clone(),
            usage: Box::new(self.usage.clone()),
            message_json: if has_message { message(self) } else { Json::default() },
            dialect: self.dialect.into(),
            container: self.container.clone(),
        };
        self.reset(Stage::Ended);
        self.ended_without_reason = end.raw_stop_reason.is_empty();
        end
    }

    /// Ends the turn, and with it the run.
    pub fn end(&mut self, message: &dyn Fn(&Self) -> Json, out: &mut Out) {
        self.wind_up(out);
        let end = self.close(message, out);
        out.end_run(AgentEvent::TurnEnd(end));
    }

    /// Ends the run as failed. Servers repeat an error, and the caller gets it once.
    pub fn fail(&mut self, failure: Failure, out: &mut Out) {
        let mut error = failure.into_payload();
        if self.stage == Stage::Failed {
            return out.other("error", Json::of(&error));
        }
        *error.usage = self.abandon(out);
        self.stage = Stage::Failed;
        out.end_run(AgentEvent::Error(error));
    }

    /// The turn stops with neither an end nor an error, so nothing else would tell what it cost.
    pub(super) fn cut_off(&mut self, out: &mut Out) {
        let usage = self.abandon(out);
        if usage != Usage::default() {
            out.emit(AgentEvent::Other(OtherPayload::for_usage(usage)));
        }
    }

    /// The turn will never end, so no call that is still open is offered. Gives its counts so far.
    fn abandon(&mut self, out: &mut Out) -> Usage {
        self.give_held_half(out);
        for part_index in 0..self.parts.len() {
            self.refuse_call(part_index, Flaw::CutOff, out);
        }
        let usage = std::mem::take(&mut self.usage);
        self.reset(Stage::Waiting);
        usage
    }

    fn reset(&mut self, stage: Stage) {
        *self = Self { stage, was_closed: true, starts: self.starts, ..Self::new(self.dialect) };
    }
}
