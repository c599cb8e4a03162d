//! Agent events read as conversation events.

use std::collections::HashMap;

use super::agent_run::{AgentRun, Role};
use super::bridged::Bridge;
use super::delegated;
use crate::dialect::{GatherBudget, Sink};
use crate::event::wire::stored;
use crate::event::{
    AgentEvent, ChatFinishedPayload, ChatStartedPayload, ContextCompressFinishedPayload, ConversationResponse,
    ConversationStreamEvent, ConversationStreamEventKind, DelegateKind, KindNames, Meaning, NodeToolUseFinishedPayload,
    NodeToolUseOutputs, NodeToolUseStartedPayload, OtherPayload, PlanChangedPayload, ToolCall, ToolCallDeltaPayload,
    ToolResultPayload,
};
use crate::field::{Json, Text};

type Out = Sink<ConversationStreamEvent>;

/// A longer id is left out of each fragment's JSON, where it would make the work quadratic.
const LONGEST_REPEATED_ID: usize = 1024;

pub(crate) struct ToConversation {
    run: AgentRun,
    gathered: Gathered,
    /// The two message types, kept so that a delta allocates neither.
    answer_type: Text,
    think_type: Text,
}

/// What conversation events say again later in a run, and agent events do not.
#[derive(Default)]
struct Gathered {
    budget: GatherBudget,
    answer: Text,
    /// Where in the answer the last turn starts.
    turn_start: usize,
    /// Those that have no result yet.
    open_calls: HashMap<Text, OpenCall>,
    /// The lengths of the ids that the run remembers until its next turn.
    turn_ids: Vec<usize>,
}

#[derive(Default)]
struct OpenCall {
    name: Text,
    arguments: Text,
    delegate: DelegateKind,
}

impl Bridge for ToConversation {
    type From = AgentEvent;
    type To = ConversationStreamEvent;

    fn translate(&mut self, event: AgentEvent, _: &Json, ends_run: bool, out: &mut Out) {
        let followed = self.run.follow(&event, ends_run);
        match followed.is_thinking {
            Some(true) => out.emit(ConversationStreamEvent::ThinkingStarted(Default::default())),
            Some(false) => out.emit(ConversationStreamEvent::ThinkingFinished(Default::default())),
            None => {}
        }
        let last = followed.ends_run.then(|| event.clone());
        let counterpart = self.counterpart(event, followed.role, out);
        out.emit(counterpart);
        if self.gathered.budget.is_spent() {
            self.run.stop_remembering();
        }
        if let Some(last) = last {
            let outcome = self.run.conclude(&last);
            self.report(outcome, out);
        }
    }

    fn lose_frame(&mut self) {
        self.run.lose_frame();
    }
}

impl ToConversation {
    pub fn new() -> Self {
        let (run, gathered) = Default::default();
        Self { run, gathered, answer_type: "answer".into(), think_type: "think".into() }
    }

    #[inline]
    fn counterpart(&mut self, event: AgentEvent, role: Role, out: &mut Out) -> ConversationStreamEvent {
        let gathered = &mut self.gathered;
        match (role, event) {
            (Role::Outside, event) => as_other(event),
            (Role::Opening, AgentEvent::TurnStart(start)) => {
                let (chat_uid, message_id, is_plain_text) = (start.chat_uid, start.id, start.is_plain_text);
                ConversationStreamEvent::ChatStarted(ChatStartedPayload {
                    chat_uid,
                    message_id,
                    is_plain_text,
                    ..Default::default()
                })
            }
            (Role::NewCall { number }, AgentEvent::ToolCall(it)) => ConversationStreamEvent::NodeToolUseStarted(
                gathered.start_tool(*it.call, number, DelegateKind::Plain, out),
            ),
            (Role::NewCall { number }, AgentEvent::ToolExecuting(it)) => {
                let call = ToolCall { id: it.tool_use_id, name: it.name, input_json: it.input_json };
                let started = gathered.start_tool(call, number, it.delegate, out);
                delegated::start(NodeToolUseStartedPayload { details: it.details, ..started }, it.delegate)
            }
            (_, AgentEvent::TextDelta(piece)) => {
                if gathered.budget.take(piece.delta.len(), "the run's answer", out) {
                    gathered.answer.append(&piece.delta);
                }
                ConversationStreamEvent::plain_message(&self.answer_type, piece.delta)
            }
            (_, AgentEvent::ThinkingDelta(it)) => ConversationStreamEvent::plain_message(&self.think_type, it.delta),
            (_, AgentEvent::ToolResult(it)) => gathered.finish_tool(it),
            (_, AgentEvent::Subagent(it)) => match self.run.follow_child(&it) {
                Some(call) => {
                    let parent = gathered.open_calls.get(&it.tool_use_id);
                    let (name, kind) = parent.map(|open| (open.name.clone(), open.delegate)).unwrap_or_default();
                    delegated::progress(it.tool_use_id, name, kind, call)
                }
                None => as_other(AgentEvent::Subagent(it)),
            },
            (_, AgentEvent::ContextCompacting) => ConversationStreamEvent::ContextCompressStarted(Default::default()),
            (_, AgentEvent::ContextCompacted(tokens)) => {
                let payload = ContextCompressFinishedPayload { outputs_json: Json::of(&tokens), ..Default::default() };
                ConversationStreamEvent::ContextCompressFinished(payload)
            }
            (_, AgentEvent::PlanUpdated(plan)) => {
                let outputs_json = Json::of(&plan.entries);
                ConversationStreamEvent::PlanChanged(PlanChangedPayload { outputs_json, ..Default::default() })
            }
            (_, rest) => {
                gathered.count(&rest, out);
                as_other(rest)
            }
        }
    }

    fn report(&mut self, mut outcome: ConversationResponse, out: &mut Out) {
        let Gathered { budget, answer, .. } = std::mem::take(&mut self.gathered);
        if outcome.answer.is_empty() && !budget.is_spent() {
            outcome.answer = answer;
        }
        let error_message = outcome.error.as_ref().map(|error| error.message.clone()).unwrap_or_default();
        let closing =
            ChatFinishedPayload { message_id: outcome.message_id.clone(), error_message, ..Default::default() };
        if outcome.interrupt.is_some() {
            out.end_run(ConversationStreamEvent::HumanInteractionRequired(outcome));
        } else {
            out.end_run(ConversationStreamEvent::WorkflowFinished(outcome));
        }
        out.emit(ConversationStreamEvent::ChatFinished(closing));
    }
}

fn as_other(event: AgentEvent) -> ConversationStreamEvent {
    match event {
        // A ping means nothing, so it does no harm to go by its name.
        AgentEvent::Other(other) if other.name == "ping" => ConversationStreamEvent::Ping,
        // Under a name that this model knows, its JSON would read back as another kind.
        AgentEvent::Other(other)
            if !other.name.is_empty() && ConversationStreamEventKind::named(&other.name).is_none() =>
        {
            ConversationStreamEvent::Other(other)
        }
        event => {
            let data_json = data_of(&event);
            ConversationStreamEvent::Other(OtherPayload::for_agent_event(event, data_json))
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

impl Gathered {
    fn start_tool(
        &mut self,
        call: ToolCall,
        call_number: u32,
        delegate: DelegateKind,
        out: &mut Out,
    ) -> NodeToolUseStartedPayload {
        const WHAT: &str = "the run's open tool calls";
        let (id, name, tool_args) = (call.id, call.name, call.input_json.into_text());
        if !id.is_empty()
            && self.budget.take_entry(id.len(), WHAT, out)
            && self.budget.take_entry(id.len() + name.len() + tool_args.len(), WHAT, out)
        {
            self.close_call(&id);
            self.turn_ids.push(id.len());
            self.open_calls.insert(id.clone(), OpenCall { name: name.clone(), arguments: tool_args.clone(), delegate });
        }
        NodeToolUseStartedPayload {
            tool_use_id: id,
            tool_name: name.clone(),
            tool_func_name: name,
            tool_args,
            call_number,
            ..Default::default()
        }
    }

    fn close_call(&mut self, id: &Text) -> Option<OpenCall> {
        self.open_calls
            .remove(id)
            .inspect(|open| self.budget.return_entry(id.len() + open.name.len() + open.arguments.len()))
    }

    fn finish_tool(&mut self, done: ToolResultPayload) -> ConversationStreamEvent {
        let OpenCall { name: started_as, arguments: tool_args, delegate } =
            self.close_call(&done.result.tool_use_id).unwrap_or_default();
        let name = done.name.or(&started_as);
        let mut finished = NodeToolUseFinishedPayload {
            tool_use_id: done.result.tool_use_id,
            tool_name: name.clone(),
            tool_func_name: name.clone(),
            tool_args,
            details: done.details,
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
        delegated::end(finished, delegate)
    }

    /// Counts what the run keeps of an event that has no counterpart.
    fn count(&mut self, event: &AgentEvent, out: &mut Out) {
        match event {
            AgentEvent::Other(OtherPayload { meaning: Meaning::TurnRestarted, .. }) => {
                self.answer.truncate(self.turn_start)
            }
            AgentEvent::TurnStart(_) => {
                self.turn_start = self.answer.len();
                for len in std::mem::take(&mut self.turn_ids) {
                    self.budget.return_entry(len);
                }
            }
            AgentEvent::InputRequired(it) => {
                let bytes = it.id.len() + it.message.len() + it.tool_name.len() + it.input_json.len();
                self.budget.take_entry(bytes, "the run's questions", out);
            }
            _ => {}
        }
    }
}
