//! Agent events read as conversation events.

use std::collections::{HashMap, HashSet};

use super::Bridge;
use crate::dialect::{Allowance, Sink};
use crate::event::{
    AgentError, AgentEvent, ChatFinishedPayload, ChatStartedPayload, ContextCompressFinishedPayload,
    ConversationResponse, ConversationStatus, ConversationStreamEvent as Event, ConversationStreamEventKind, KindNames,
    NodeToolUseFinishedPayload, NodeToolUseOutputs, NodeToolUseStartedPayload, OtherPayload, StopReason,
    ToolResultPayload,
};
use crate::field::{Json, Text};

pub(crate) struct ToConversation {
    run: BridgedRun,
    /// Between an outcome and the next run, all that comes is `other`.
    between_runs: bool,
    gathers_answer: bool,
    /// The two message types, kept so that a delta allocates neither.
    answer_type: Text,
    think_type: Text,
}

#[derive(Default)]
struct BridgedRun {
    started: bool,
    message_id: Text,
    thinking: bool,
    allowance: Allowance,
    answer: Text,
    /// The name and arguments of each call that has no result yet.
    open_calls: HashMap<Text, (Text, Text)>,
    /// The calls of this turn. A later turn may use their ids again.
    announced: HashSet<Text>,
    error: Option<AgentError>,
    lost_frames: u64,
    stopped_short: bool,
}

impl Bridge for ToConversation {
    type From = AgentEvent;
    type To = Event;

    fn translate(&mut self, event: AgentEvent, ends_run: bool, out: &mut Sink<Event>) {
        self.between_runs &= !matches!(event, AgentEvent::TurnStart(_));
        if self.between_runs {
            return out.emit(as_other(event));
        }
        let run = &mut self.run;
        run.bracket_thinking(&event, out);
        match event {
            AgentEvent::TurnStart(start) if !run.started => {
                (run.started, run.message_id) = (true, start.id.clone());
                out.emit(Event::ChatStarted(ChatStartedPayload { message_id: start.id, ..Default::default() }));
            }
            AgentEvent::TextDelta(piece) => {
                if self.gathers_answer && run.allowance.take(piece.delta.len(), "the run's answer", out) {
                    run.answer.append(&piece.delta);
                }
                out.emit(Event::plain_message(&self.answer_type, piece.delta));
            }
            AgentEvent::ThinkingDelta(piece) => out.emit(Event::plain_message(&self.think_type, piece.delta)),
            AgentEvent::ToolCall(it) if !run.announced.contains(&it.call.id) => {
                run.start_tool(it.call.id, it.call.name, &it.call.input_json, out);
            }
            AgentEvent::ToolExecuting(it) if !run.open_calls.contains_key(&it.tool_use_id) => {
                run.start_tool(it.tool_use_id, it.name, &it.input_json, out);
            }
            AgentEvent::ToolResult(result) => out.emit(Event::NodeToolUseFinished(run.finish_tool(result))),
            AgentEvent::ContextCompacted(tokens) => {
                let payload = ContextCompressFinishedPayload { outputs_json: Json::of(&tokens), ..Default::default() };
                out.emit(Event::ContextCompressFinished(payload));
            }
            rest => {
                run.take_note(&rest);
                out.emit(as_other(rest));
            }
        }
        if ends_run {
            self.between_runs = true;
            std::mem::take(run).report_outcome(out);
        }
    }

    /// Between runs it counts for the next one, whose start it may have been.
    fn lose_frame(&mut self) {
        self.run.lost_frames = self.run.lost_frames.saturating_add(1);
    }
}

impl ToConversation {
    pub fn new() -> Self {
        let (answer_type, think_type) = ("answer".into(), "think".into());
        Self { run: BridgedRun::default(), between_runs: false, gathers_answer: true, answer_type, think_type }
    }

    /// For a reader that keeps the streamed text itself: outcomes have an empty answer.
    pub fn without_answer() -> Self {
        Self { gathers_answer: false, ..Self::new() }
    }

    /// Goes on with a run in which these faults have already occurred.
    pub fn take_over(&mut self, error: Option<AgentError>, lost_frames: u64) {
        (self.run.error, self.run.lost_frames) = (error, lost_frames);
    }
}

impl BridgedRun {
    fn bracket_thinking(&mut self, event: &AgentEvent, out: &mut Sink<Event>) {
        let thinking = match event {
            AgentEvent::Other(_) => self.thinking,
            _ => matches!(event, AgentEvent::ThinkingDelta(_)),
        };
        match (std::mem::replace(&mut self.thinking, thinking), thinking) {
            (false, true) => out.emit(Event::ThinkingStarted(Default::default())),
            (true, false) => out.emit(Event::ThinkingFinished(Default::default())),
            _ => {}
        }
    }

    fn start_tool(&mut self, id: Text, name: Text, input: &Json, out: &mut Sink<Event>) {
        const WHAT: &str = "the run's open tool calls";
        let tool_args = input.text().clone();
        if !id.is_empty()
            && self.allowance.take_entry(id.len(), WHAT, out)
            && self.allowance.take_entry(id.len() + name.len() + tool_args.len(), WHAT, out)
        {
            self.close_call(&id);
            self.announced.insert(id.clone());
            self.open_calls.insert(id.clone(), (name.clone(), tool_args.clone()));
        }
        out.emit(Event::NodeToolUseStarted(NodeToolUseStartedPayload {
            tool_use_id: id,
            tool_name: name.clone(),
            tool_func_name: name,
            tool_args,
            ..Default::default()
        }));
    }

    fn close_call(&mut self, id: &Text) -> Option<(Text, Text)> {
        self.open_calls
            .remove(id)
            .inspect(|(name, args)| self.allowance.return_entry(id.len() + name.len() + args.len()))
    }

    fn finish_tool(&mut self, done: ToolResultPayload) -> NodeToolUseFinishedPayload {
        let result = *done.result;
        let (started_as, tool_args) = self.close_call(&result.tool_use_id).unwrap_or_default();
        let name = done.name.or(&started_as);
        let (status, error, text) = match result.is_error {
            true => ("failed", result.content, Text::default()),
            false => ("succeeded", Text::default(), result.content),
        };
        NodeToolUseFinishedPayload {
            tool_use_id: result.tool_use_id,
            status: status.into(),
            error,
            tool_name: name.clone(),
            tool_func_name: name.clone(),
            tool_args,
            outputs: Box::new(NodeToolUseOutputs { text, data_json: done.output_json, ..Default::default() }),
            ..Default::default()
        }
    }

    /// Follows the events that have no counterpart, but bear on the outcome.
    fn take_note(&mut self, event: &AgentEvent) {
        match event {
            AgentEvent::TurnStart(_) => {
                std::mem::take(&mut self.announced).iter().for_each(|id| self.allowance.return_entry(id.len()));
            }
            AgentEvent::Error(error) => {
                let message = error.message.or(&error.code).or(&"the source reported an error".into()).clone();
                self.error.get_or_insert(AgentError { code: error.code.parse().unwrap_or(0), message });
            }
            AgentEvent::TurnEnd(end) => self.stopped_short = self.note_stop(end.stop_reason),
            AgentEvent::Complete(end) => self.stopped_short |= self.note_stop(end.result.stop_reason),
            _ => {}
        }
    }

    /// Whether the reason leaves the answer short.
    fn note_stop(&mut self, reason: StopReason) -> bool {
        let failure = match reason {
            StopReason::Refusal => "the model stopped with a refusal",
            StopReason::Error => "the run stopped with an error",
            _ => return matches!(reason, StopReason::MaxTokens | StopReason::Limit | StopReason::Cancelled),
        };
        self.error.get_or_insert_with(|| AgentError::without_code(failure));
        false
    }

    fn report_outcome(self, out: &mut Sink<Event>) {
        let damage = match self.lost_frames {
            _ if self.allowance.is_spent() => Some("the run passed the gather limit, so its answer is left out".into()),
            0 => None,
            count => Some(format!("the run had {count} bad frame(s), so text may be missing")),
        };
        let error = self.error.or(damage.map(AgentError::without_code));
        let status = match error {
            Some(_) => ConversationStatus::Failed,
            None if self.stopped_short => ConversationStatus::Stopped,
            None => ConversationStatus::Succeeded,
        };
        let error_message = error.as_ref().map(|error| error.message.clone()).unwrap_or_default();
        out.end_run(Event::WorkflowFinished(ConversationResponse {
            message_id: self.message_id.clone(),
            status,
            answer: if self.allowance.is_spent() { Text::default() } else { self.answer },
            error: error.map(Box::new),
            ..Default::default()
        }));
        out.emit(Event::ChatFinished(ChatFinishedPayload {
            message_id: self.message_id,
            error_message,
            ..Default::default()
        }));
    }
}

fn as_other(event: AgentEvent) -> Event {
    match event {
        AgentEvent::Other(other) if other.name == "ping" => Event::Ping,
        // Under a name that this model knows, its JSON would read back as another kind.
        AgentEvent::Other(other)
            if !other.name.is_empty() && ConversationStreamEventKind::named(&other.name).is_none() =>
        {
            Event::Other(other)
        }
        event => Event::Other(OtherPayload { name: event.kind().name().into(), data_json: Json::of(&event) }),
    }
}
