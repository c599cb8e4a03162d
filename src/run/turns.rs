//! What a run makes of a turn: it shows the text, holds the calls, and at the end decides how to go on.

use std::collections::HashMap;
use std::mem;

use super::calls::Runner;
use super::machine::{Phase, Run};
use super::rules::Purpose;
use crate::dialect::is_good_ending;
use crate::error::{Error, ErrorKind, excerpt};
use crate::event::{
    AgentEvent, Decoded, Meaning, StopReason, ToolCall, ToolCallPayload, TurnEndPayload, TurnStartPayload, Verdict,
};
use crate::field::Text;
use crate::schema;

/// After these words the provider wants to be asked again, with nothing added.
const PAUSES: [&str; 2] = ["pause_turn", "compaction"];
const MOST_NAMES_TOLD: usize = 200;

/// A call, once the run has looked at it.
pub(super) enum Vetted {
    /// With its `tool_call`.
    Good(ToolCall, Box<Decoded<AgentEvent>>),
    /// With what the model is told.
    Refused(ToolCall, String),
}

impl Run {
    pub(super) fn take(&mut self, mut decoded: Decoded<AgentEvent>) {
        if !self.turn.is_open && !matches!(decoded.event, AgentEvent::TurnStart(_) | AgentEvent::Other(_)) {
            self.open_turn();
        }
        match &mut decoded.event {
            AgentEvent::TurnStart(start) => {
                start.turn = self.counts.turns;
                self.records.history.push_agent_event(&decoded);
                if !mem::replace(&mut self.turn.is_open, true) {
                    self.counts.turns += 1;
                    self.records.outbox.push(decoded);
                }
            }
            AgentEvent::ToolCall(_) | AgentEvent::InputRequired(_) => self.hold(decoded),
            AgentEvent::Other(other) => {
                if let Meaning::UnreadableCall(call) = &other.meaning {
                    self.turn.unreadable.push(call.clone());
                }
                self.records.outbox.push(decoded);
            }
            _ => {
                self.turn.has_shown = true;
                self.records.outbox.push(decoded);
            }
        }
    }

    pub(super) fn open_turn(&mut self) {
        if !self.turn.is_open {
            self.take(AgentEvent::TurnStart(TurnStartPayload { is_plain_text: true, ..Default::default() }).into());
        }
    }

    fn hold(&mut self, mut decoded: Decoded<AgentEvent>) {
        self.records.history.push_agent_event(&decoded);
        if let AgentEvent::ToolCall(offer) = &mut decoded.event {
            offer.call.id = self.records.history.call_id(self.turn.num_held_calls).unwrap_or_default().into();
            self.turn.num_held_calls += 1;
        }
        self.turn.held.push(decoded);
    }

    /// Each goes into the history without arguments, so that it can have a result. Gives those results by id.
    fn hold_unreadable_calls(&mut self) -> HashMap<Text, String> {
        let mut complaints = HashMap::new();
        for unreadable in mem::take(&mut self.turn.unreadable) {
            let name = unreadable.name.or(&"unnamed".into()).clone();
            let call = Box::new(ToolCall { id: unreadable.id.clone(), name, ..Default::default() });
            self.hold(AgentEvent::ToolCall(ToolCallPayload { call, ..Default::default() }).into());
            let id = self.records.history.call_id(self.turn.num_held_calls - 1).unwrap_or_default();
            let start = excerpt(unreadable.arguments.as_bytes());
            let words = "The call was not run. It needs a tool's name, and one JSON object as its arguments.";
            complaints.insert(id.into(), format!("{words} Yours began: {start}"));
        }
        complaints
    }

    pub(super) fn end_turn(&mut self, mut end: TurnEndPayload, raw_json: Text) {
        self.open_turn();
        self.phase = Phase::BetweenTurns;
        let mut complaints = HashMap::new();
        let has_ended_well = is_good_ending(&end.raw_stop_reason) && end.stop_reason != StopReason::Refusal;
        if self.purpose == Purpose::Answer && has_ended_well && !self.turn.unreadable.is_empty() {
            complaints = self.hold_unreadable_calls();
            end.stop_reason = StopReason::ToolUse;
        }
        self.record_turn(&end);

        let verdict = Verdict::of_turn(&end, self.turn.num_held_calls);
        let is_whole = matches!(verdict, Verdict::Whole | Verdict::Unexplained | Verdict::Paused);
        let reason = match end.stop_reason {
            StopReason::ToolUse if is_whole => StopReason::ToolUse,
            _ if is_whole => verdict.stop_reason(),
            StopReason::ToolUse => StopReason::Other,
            reason => reason,
        };
        if self.purpose == Purpose::OneTurn {
            mem::take(&mut self.turn.held).into_iter().for_each(|decoded| self.records.outbox.push(decoded));
            self.give_turn_end(end, raw_json);
            return self.complete(reason);
        }
        let has_calls = is_whole && !self.turn.held.is_empty();
        if has_calls && self.counts.turns < self.rules.max_turns && self.counts.calls <= self.rules.max_tool_calls {
            self.counts.empty_turns = 0;
            return self.offer_held(end, raw_json, complaints);
        }
        let has_paused = !is_whole && PAUSES.contains(&&*end.raw_stop_reason);
        for decoded in mem::take(&mut self.turn.held) {
            if let AgentEvent::ToolCall(offer) = &decoded.event {
                self.records.history.mark_unstarted(&offer.call.id);
            }
        }
        self.records.history.close_last_turn("The turn or the run stopped early");
        self.give_turn_end(end, raw_json);
        match reason {
            _ if has_calls => self.complete(StopReason::Limit),
            _ if has_paused => self.take_another_turn(),
            StopReason::EndTurn => self.judge_answer(),
            reason => self.complete(reason),
        }
    }

    fn record_turn(&mut self, end: &TurnEndPayload) {
        let history = &mut self.records.history;
        history.push_agent_event(&AgentEvent::TurnEnd(end.clone()).into());
        history.finish();
        history.keep_concessions(self.concessions.clone());
        self.usage.add(&end.usage);
        if end.usage.total_input_tokens == 0 && self.rules.token_budget < u64::MAX {
            self.counts.estimated_tokens += history.estimated_tokens();
        }
        self.counts.refused_calls = 0;
        self.counts.calls = self.counts.calls.saturating_add(self.turn.num_held_calls.try_into().unwrap_or(u32::MAX));
    }

    /// The model has ended its turn, and asks for no tool.
    fn judge_answer(&mut self) {
        if self.records.history.drop_empty_turn() {
            self.records.history.finish();
            self.counts.empty_turns += 1;
            return if self.counts.empty_turns > 1 {
                self.complete(StopReason::Other)
            } else {
                self.take_another_turn()
            };
        }
        self.counts.empty_turns = 0;
        if self.rules.reads_think_tags {
            self.turn.text = after_lone_closing_tag(&self.turn.text).into();
        }
        let schema = self.records.history.output_schema();
        if !schema.is_empty() {
            self.turn.text = without_fence(&self.turn.text).into();
            if let Err(faults) = schema::check_answer(schema, &self.turn.text) {
                return self.refuse_answer(&faults);
            }
        }
        self.phase = Phase::Answered;
    }

    fn refuse_answer(&mut self, faults: &str) {
        self.counts.unfit_answers += 1;
        if self.counts.unfit_answers > 1 {
            return self
                .abort(Error::new(ErrorKind::BadValue, format!("the answer does not fit its schema: {faults}")));
        }
        let note = format!("Your answer does not fit its schema: {faults}. Answer again, with nothing but the JSON.");
        self.records.history.add_note(&note);
        self.take_another_turn();
    }

    /// What the program must act on comes before the turn's end, and what the run does itself after it.
    fn offer_held(&mut self, end: TurnEndPayload, raw_json: Text, mut complaints: HashMap<Text, String>) {
        let (mut own, mut num_questions) = (Vec::new(), 0);
        for decoded in mem::take(&mut self.turn.held) {
            let vetted = match &decoded.event {
                AgentEvent::InputRequired(question) => {
                    self.calls.await_answer(&question.id, num_questions);
                    num_questions += 1;
                    self.records.outbox.push(decoded);
                    continue;
                }
                AgentEvent::ToolCall(offer) => match complaints.remove(&offer.call.id) {
                    Some(words) => Vetted::Refused((*offer.call).clone(), words),
                    None => self.vet(decoded),
                },
                _ => continue,
            };
            match &vetted {
                Vetted::Good(call, _) if self.goes_straight_to_host(call) => self.open_call(vetted),
                _ => own.push(vetted),
            }
        }
        self.give_turn_end(end, raw_json);
        own.into_iter().for_each(|vetted| self.open_call(vetted));
    }

    fn goes_straight_to_host(&self, call: &ToolCall) -> bool {
        let rules = self.calls.rules_of(call);
        rules.runner == Runner::Host && !rules.needs_approval
    }

    /// Nobody sees a call of a tool that was not offered, or one whose arguments do not fit.
    pub(super) fn vet(&self, mut decoded: Decoded<AgentEvent>) -> Vetted {
        let AgentEvent::ToolCall(offer) = &mut decoded.event else { unreachable!("only calls are vetted") };
        if !self.offered.has(offer) {
            let names = self.offered.names();
            let known =
                if names.is_empty() { "none".into() } else { names[..names.len().min(MOST_NAMES_TOLD)].join(", ") };
            let words = format!("There is no tool named `{}`. The tools are: {known}.", offer.call.name);
            return Vetted::Refused((*offer.call).clone(), words);
        }
        match self.offered.schema_of(offer).map(|schema| schema::check_arguments(schema, &offer.call.input_json)) {
            None => {}
            Some(Ok(arguments)) => offer.call.input_json = arguments,
            Some(Err(faults)) => {
                let words = format!("The call was not run, since its arguments do not fit the tool's schema: {faults}");
                return Vetted::Refused((*offer.call).clone(), words);
            }
        }
        Vetted::Good((*offer.call).clone(), Box::new(decoded))
    }

    pub(super) fn open_call(&mut self, vetted: Vetted) {
        match vetted {
            Vetted::Good(call, offer) => {
                self.additions.lifts_forced_choice = true;
                self.calls.open(call, *offer, &mut self.records);
            }
            Vetted::Refused(call, words) => self.records.refuse_call(&call, &words),
        }
    }

    pub(super) fn give_turn_end(&mut self, end: TurnEndPayload, raw_json: Text) {
        self.turn.is_open = false;
        let end = TurnEndPayload { turn: self.counts.turns - 1, ..end };
        self.records.outbox.push(Decoded { raw_json, ..AgentEvent::TurnEnd(end).into() });
    }
}

/// Some templates open the reasoning themselves. An answer that only speaks of the tag keeps all its words.
pub(super) fn after_lone_closing_tag(text: &str) -> &str {
    match text.split_once("</think>") {
        Some((before, after)) if !before.contains("<think>") && !before.ends_with(['`', '"', '\'']) => {
            let is_in_sentence = before.ends_with(' ') && after.starts_with([' ', ',', '.']);
            let is_in_code = before.matches("```").count() % 2 == 1;
            if is_in_sentence || is_in_code || after.trim().is_empty() { text } else { after.trim_start() }
        }
        _ => text,
    }
}

fn without_fence(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(text, |inside| inside.strip_prefix("json").or(inside.strip_prefix("JSON")).unwrap_or(inside).trim())
}
