//! Agent events read as conversation events.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::bridged::Bridge;
use super::verdict::Verdict;
use crate::dialect::{GatherBudget, Sink};
use crate::event::{
    AgentError, AgentEvent, ChatFinishedPayload, ChatStartedPayload, ContextCompressFinishedPayload,
    ConversationResponse, ConversationStreamEvent, ConversationStreamEventKind, KindNames, NodeToolUseFinishedPayload,
    NodeToolUseOutputs, NodeToolUseStartedPayload, OtherPayload, ToolCall, ToolCallDeltaPayload, ToolResultPayload,
    stored,
};
use crate::field::{Json, List, Text};

type Out = Sink<ConversationStreamEvent>;

/// A longer id is left out of each fragment's JSON, where it would make the work quadratic.
const LONGEST_REPEATED_ID: usize = 1024;

pub(crate) struct ToConversation {
    run: BridgedRun,
    /// A transcript keeps the text and arguments itself, and takes an `other` by its meaning alone.
    is_for_transcript: bool,
    /// The two message types, kept so that a delta allocates neither.
    answer_type: Text,
    think_type: Text,
}

#[derive(Clone, Default)]
struct BridgedRun {
    state: RunState,
    budget: GatherBudget,
    answer: Text,
    /// The name and arguments of each call that has no result yet.
    open_calls: HashMap<Text, (Text, Text)>,
    /// The id and index of each call of this turn. A later turn may use the ids again.
    announced: HashMap<Text, u32>,
}

/// What a transcript saves, to take a run up where it left it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunState {
    /// Between an outcome and the next run, all that comes is `other`.
    between_runs: bool,
    last_run_failed: bool,
    started: bool,
    message_id: Text,
    thinking: bool,
    calls_in_turn: u32,
    verdict: Verdict,
    /// Filled only for saving.
    calls: List<SavedCall>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct SavedCall {
    id: Text,
    is_open: bool,
    index_in_turn: Option<u32>,
}

impl RunState {
    /// A run under way, of which only this much is known.
    pub fn under_way(message_id: &Text, error: Option<AgentError>, lost_frames: u64) -> Self {
        let mut state = Self { started: !message_id.is_empty(), message_id: message_id.clone(), ..Self::default() };
        state.verdict.error = error;
        state.verdict.lost_frames = lost_frames;
        state
    }
}

impl Bridge for ToConversation {
    type From = AgentEvent;
    type To = ConversationStreamEvent;

    fn translate(&mut self, event: AgentEvent, _: &Json, ends_run: bool, out: &mut Out) {
        if matches!(event, AgentEvent::TurnStart(_)) {
            self.run.state.between_runs = false;
        }
        // An error that comes late still fails the run, with a second outcome.
        let is_late_error =
            self.run.state.between_runs && !self.run.state.last_run_failed && matches!(event, AgentEvent::Error(_));
        if self.run.state.between_runs && !is_late_error {
            return out.emit(self.as_other(event));
        }
        self.run.bracket_thinking(&event, out);
        let stated = if ends_run { stated_outcome(&event) } else { None };
        self.translate_in_run(event, out);
        if ends_run || is_late_error {
            self.report_outcome(stated, out);
        }
    }

    /// Between runs it counts for the next one, whose start it may have been.
    fn lose_frame(&mut self) {
        let verdict = &mut self.run.state.verdict;
        verdict.lost_frames = verdict.lost_frames.saturating_add(1);
    }
}

/// What the event that ends a run says of the outcome itself.
fn stated_outcome(event: &AgentEvent) -> Option<ConversationResponse> {
    match event {
        AgentEvent::Other(other) => other.original::<ConversationStreamEvent>()?.outcome().cloned(),
        AgentEvent::Complete(end) => {
            let (answer, elapsed_time) = (end.result.answer.clone(), end.result.elapsed_time);
            Some(ConversationResponse { answer, elapsed_time, ..Default::default() })
        }
        _ => None,
    }
}

impl ToConversation {
    pub fn new() -> Self {
        let run = BridgedRun::default();
        Self { run, is_for_transcript: false, answer_type: "answer".into(), think_type: "think".into() }
    }

    pub fn for_transcript(mut state: RunState) -> Self {
        let mut run = BridgedRun::default();
        for call in std::mem::take(&mut state.calls).iter() {
            if call.is_open {
                run.open_calls.insert(call.id.clone(), Default::default());
            }
            if let Some(index) = call.index_in_turn {
                run.announced.insert(call.id.clone(), index);
            }
        }
        run.state = state;
        Self { run, is_for_transcript: true, ..Self::new() }
    }

    pub fn state(&self) -> RunState {
        let run = &self.run;
        let mut ids: Vec<&Text> = run.open_calls.keys().chain(run.announced.keys()).collect();
        ids.sort_unstable();
        ids.dedup();
        let saved = |id: &Text| SavedCall {
            id: id.clone(),
            is_open: run.open_calls.contains_key(id),
            index_in_turn: run.announced.get(id).copied(),
        };
        RunState { calls: ids.into_iter().map(saved).collect(), ..run.state.clone() }
    }

    fn translate_in_run(&mut self, event: AgentEvent, out: &mut Out) {
        let run = &mut self.run;
        match event {
            AgentEvent::TurnStart(start) if !run.state.started => {
                run.state.started = true;
                run.state.message_id = start.id.clone();
                let payload =
                    ChatStartedPayload { chat_uid: start.chat_uid, message_id: start.id, ..Default::default() };
                out.emit(ConversationStreamEvent::ChatStarted(payload));
            }
            AgentEvent::TextDelta(piece) => {
                if !self.is_for_transcript && run.budget.take(piece.delta.len(), "the run's answer", out) {
                    run.answer.append(&piece.delta);
                }
                out.emit(ConversationStreamEvent::plain_message(&self.answer_type, piece.delta));
            }
            AgentEvent::ThinkingDelta(piece) => {
                out.emit(ConversationStreamEvent::plain_message(&self.think_type, piece.delta));
            }
            AgentEvent::ToolCall(it) if run.announced.get(&it.call.id) != Some(&it.index) => {
                run.state.calls_in_turn = run.state.calls_in_turn.saturating_add(1);
                let call_number = run.state.calls_in_turn;
                self.start_tool(*it.call, it.index, call_number, out);
            }
            AgentEvent::ToolExecuting(it) if !run.open_calls.contains_key(&it.tool_use_id) => {
                self.start_tool(ToolCall { id: it.tool_use_id, name: it.name, input_json: it.input_json }, 0, 0, out);
            }
            AgentEvent::ToolResult(result) => {
                out.emit(ConversationStreamEvent::NodeToolUseFinished(run.finish_tool(result)));
            }
            AgentEvent::ContextCompacted(tokens) => {
                let payload = ContextCompressFinishedPayload { outputs_json: Json::of(&tokens), ..Default::default() };
                out.emit(ConversationStreamEvent::ContextCompressFinished(payload));
            }
            rest => {
                run.take_note(&rest, out);
                out.emit(self.as_other(rest));
            }
        }
    }

    fn start_tool(&mut self, call: ToolCall, index: u32, call_number: u32, out: &mut Out) {
        const WHAT: &str = "the run's open tool calls";
        let (id, name, tool_args) = (call.id, call.name, call.input_json.text().clone());
        let run = &mut self.run;
        if !id.is_empty()
            && run.budget.take_entry(id.len(), WHAT, out)
            && run.budget.take_entry(id.len() + name.len() + tool_args.len(), WHAT, out)
        {
            run.close_call(&id);
            run.announced.insert(id.clone(), index);
            let kept = if self.is_for_transcript { Default::default() } else { (name.clone(), tool_args.clone()) };
            run.open_calls.insert(id.clone(), kept);
        }
        out.emit(ConversationStreamEvent::NodeToolUseStarted(NodeToolUseStartedPayload {
            tool_use_id: id,
            tool_name: name.clone(),
            tool_func_name: name,
            tool_args,
            call_number,
            ..Default::default()
        }));
    }

    fn report_outcome(&mut self, stated: Option<ConversationResponse>, out: &mut Out) {
        let BridgedRun { mut state, budget, mut answer, .. } = std::mem::take(&mut self.run);
        if budget.is_spent() {
            state.verdict.fail("the run passed the gather limit, so its answer is left out");
            answer = Text::default();
        }
        let stated = stated.unwrap_or_default();
        let mut outcome = if stated.interrupt.is_some() { stated.clone() } else { state.verdict.into_outcome() };
        outcome.message_id = state.message_id.clone();
        outcome.answer = stated.answer.or(&answer).clone();
        outcome.elapsed_time = stated.elapsed_time;

        self.run.state.between_runs = true;
        self.run.state.last_run_failed = outcome.error.is_some();
        let error_message = outcome.error.as_ref().map(|error| error.message.clone()).unwrap_or_default();
        if outcome.interrupt.is_some() {
            out.end_run(ConversationStreamEvent::HumanInteractionRequired(outcome));
        } else {
            out.end_run(ConversationStreamEvent::WorkflowFinished(outcome));
        }
        let closing = ChatFinishedPayload { message_id: state.message_id, error_message, ..Default::default() };
        out.emit(ConversationStreamEvent::ChatFinished(closing));
    }

    fn as_other(&self, event: AgentEvent) -> ConversationStreamEvent {
        match event {
            AgentEvent::Other(other) if other.name == "ping" => ConversationStreamEvent::Ping,
            // Under a name that this model knows, its JSON would read back as another kind.
            AgentEvent::Other(other)
                if !other.name.is_empty() && ConversationStreamEventKind::named(&other.name).is_none() =>
            {
                ConversationStreamEvent::Other(other)
            }
            event => {
                let data_json = if self.is_for_transcript { Json::default() } else { data_of(&event) };
                let name = event.kind().name().into();
                ConversationStreamEvent::Other(OtherPayload::standing_for(event, name, data_json))
            }
        }
    }
}

fn data_of(event: &AgentEvent) -> Json {
    match event {
        AgentEvent::ToolCallDelta(piece) if piece.id.len() > LONGEST_REPEATED_ID => {
            Json::of(&AgentEvent::ToolCallDelta(ToolCallDeltaPayload { id: Text::default(), ..piece.clone() }))
        }
        _ => stored::agent_json(event),
    }
}

impl Clone for ToConversation {
    fn clone(&self) -> Self {
        Self { run: self.run.clone(), is_for_transcript: self.is_for_transcript, ..Self::new() }
    }
}

impl BridgedRun {
    fn bracket_thinking(&mut self, event: &AgentEvent, out: &mut Out) {
        let thinking = matches!(event, AgentEvent::ThinkingDelta(_));
        if thinking == self.state.thinking || matches!(event, AgentEvent::Other(_)) {
            return;
        }
        self.state.thinking = thinking;
        if thinking {
            out.emit(ConversationStreamEvent::ThinkingStarted(Default::default()));
        } else {
            out.emit(ConversationStreamEvent::ThinkingFinished(Default::default()));
        }
    }

    fn close_call(&mut self, id: &Text) -> Option<(Text, Text)> {
        let (name, arguments) = self.open_calls.remove(id)?;
        self.budget.return_entry(id.len() + name.len() + arguments.len());
        Some((name, arguments))
    }

    fn finish_tool(&mut self, mut done: ToolResultPayload) -> NodeToolUseFinishedPayload {
        let (started_as, tool_args) = self.close_call(&done.result.tool_use_id).unwrap_or_default();
        done.name = done.name.or(&started_as).clone();
        NodeToolUseFinishedPayload { tool_args, ..done.into() }
    }

    /// Follows the events that have no counterpart, but bear on the run.
    fn take_note(&mut self, event: &AgentEvent, out: &mut Out) {
        match event {
            AgentEvent::TurnStart(_) => {
                self.state.calls_in_turn = 0;
                for id in std::mem::take(&mut self.announced).keys() {
                    self.budget.return_entry(id.len());
                }
            }
            AgentEvent::InputRequired(it) => {
                let bytes = it.id.len() + it.message.len() + it.tool_name.len() + it.input_json.len();
                if self.budget.take_entry(bytes, "the run's questions", out) {
                    self.state.verdict.note(event);
                }
            }
            _ => self.state.verdict.note(event),
        }
    }
}

impl From<ToolResultPayload> for NodeToolUseFinishedPayload {
    fn from(done: ToolResultPayload) -> Self {
        let mut finished = Self {
            tool_use_id: done.result.tool_use_id,
            tool_name: done.name.clone(),
            tool_func_name: done.name,
            outputs: Box::new(NodeToolUseOutputs { data_json: done.output_json, ..Default::default() }),
            ..Default::default()
        };
        if done.result.is_error {
            finished.status = "failed".into();
            finished.error = done.result.content;
        } else {
            finished.status = "succeeded".into();
            finished.outputs.text = done.result.content;
        }
        finished
    }
}
