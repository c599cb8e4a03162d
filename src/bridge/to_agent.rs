//! Conversation events read as agent events.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::bridged::Bridge;
use crate::dialect::Sink;
use crate::event::{
    AgentError, AgentErrorPayload, AgentEvent, CompletePayload, ConversationResponse, ConversationStreamEvent,
    MessagePayload, MessageRole, OtherPayload, RunResult, SUBAGENT_NAME, ToolExecutingPayload, ToolResult,
    ToolResultPayload, TurnEndPayload, TurnStartPayload, Verdict, step_failed,
};
use crate::field::{Json, Text};
use crate::json::lenient;
use crate::json::write::ObjectWriter;

#[derive(Default)]
pub(crate) struct ToAgent {
    streamed_answer: bool,
    /// A hash of the error that was last reported in this run, whose text may be long.
    reported: Option<u64>,
    /// A `chat_finished` failed the run, and the outcome proper may yet follow.
    owes_outcome: bool,
}

impl Bridge for ToAgent {
    type From = ConversationStreamEvent;
    type To = AgentEvent;

    fn needs_sent_data(event: &ConversationStreamEvent) -> bool {
        match event {
            ConversationStreamEvent::Message(message) => {
                !matches!(message.role(), MessageRole::Answer | MessageRole::Reasoning)
            }
            // These have counterparts, and are often large.
            ConversationStreamEvent::NodeToolUseStarted(_) | ConversationStreamEvent::NodeToolUseFinished(_) => false,
            _ => true,
        }
    }

    fn translate(&mut self, event: ConversationStreamEvent, sent: &Json, ends_run: bool, out: &mut Sink<AgentEvent>) {
        match event {
            ConversationStreamEvent::ChatStarted(ref start) => {
                self.finish(out);
                *self = Self::default();
                let (id, chat_uid) = (start.message_id.clone(), start.chat_uid.clone());
                out.emit(AgentEvent::TurnStart(TurnStartPayload { id, chat_uid, ..Default::default() }));
                if !start.error_message.or(&start.error).is_empty() {
                    out.emit(as_other(event, sent));
                }
            }
            ConversationStreamEvent::Message(message) if message.role() == MessageRole::Answer => {
                self.streamed_answer |= !message.text.is_empty();
                pass_outputs_on(&message, out);
                out.text(message.text);
            }
            ConversationStreamEvent::Message(message) if message.role() == MessageRole::Reasoning => {
                pass_outputs_on(&message, out);
                out.thinking(message.text);
            }
            ConversationStreamEvent::NodeToolUseStarted(it) => {
                out.emit(AgentEvent::ToolExecuting(ToolExecutingPayload {
                    delegate: Default::default(),
                    tool_use_id: it.tool_use_id,
                    name: it.tool_func_name.or(&it.tool_name).clone(),
                    input_json: Json::from_arguments(&it.tool_args),
                    details: it.details,
                }));
            }
            ConversationStreamEvent::SubagentStarted(it) => {
                let input = ObjectWriter::new().text("goal", &it.goal).text("prompt", &it.prompt).finish();
                out.emit(executing(it.tool_use_id, &SUBAGENT_NAME.into(), input));
            }
            ConversationStreamEvent::AgentToolStarted(it) => {
                out.emit(executing(
                    it.tool_use_id,
                    it.agent_tool_name.or(&it.tool_name),
                    Json::from_arguments(&it.tool_args),
                ));
            }
            ConversationStreamEvent::NodeToolUseFinished(it) => {
                let content = it.outputs.text.or(it.outputs.data_json.text());
                let result = tool_result(it.tool_use_id, &it.status, &it.error, content);
                out.emit(AgentEvent::ToolResult(ToolResultPayload {
                    result: Box::new(result),
                    name: it.tool_func_name.or(&it.tool_name).clone(),
                    output_json: Json::of(&it.outputs),
                    details: it.details,
                    ..Default::default()
                }));
            }
            ConversationStreamEvent::SubagentFinished(it) => {
                let result = tool_result(it.tool_use_id, &it.status, &it.error, &it.outputs.result);
                out.emit(finished(result, &SUBAGENT_NAME.into(), Json::of(&it.outputs)));
            }
            ConversationStreamEvent::AgentToolFinished(it) => {
                let result = tool_result(it.tool_use_id, &it.status, &it.error, it.outputs_json.text());
                out.emit(finished(result, &it.agent_tool_name, it.outputs_json));
            }
            ConversationStreamEvent::ContextCompressFinished(it) => {
                out.emit(AgentEvent::ContextCompacted(lenient::read_value(&it.outputs_json).unwrap_or_default()));
            }
            ConversationStreamEvent::WorkflowFinished(outcome) => self.report_outcome(&outcome, sent, out),
            ConversationStreamEvent::HumanInteractionRequired(_) => {
                self.owes_outcome = false;
                out.end_run(as_other(event, sent));
            }
            ConversationStreamEvent::ChatFinished(ref end) => match end.failure() {
                Some(message) => {
                    self.owes_outcome |= ends_run;
                    self.report_error(&AgentError::without_code(message.clone()), out);
                }
                None => out.emit(as_other(event, sent)),
            },
            ConversationStreamEvent::Other(other) => out.emit(AgentEvent::Other(other)),
            rest => out.emit(as_other(rest, sent)),
        }
    }

    fn finish(&mut self, out: &mut Sink<AgentEvent>) {
        if self.owes_outcome {
            self.report_outcome(&ConversationResponse::default(), &Json::default(), out);
        }
    }
}

impl ToAgent {
    fn report_error(&mut self, error: &AgentError, out: &mut Sink<AgentEvent>) {
        let mut hasher = DefaultHasher::new();
        error.message.hash(&mut hasher);
        let hash = hasher.finish();
        if self.reported.is_some_and(|known| error.message.is_empty() || known == hash) {
            return;
        }
        self.reported = Some(hash);
        let code = if error.code == 0 { Text::default() } else { error.code.to_string().into() };
        out.emit(AgentEvent::Error(AgentErrorPayload { message: error.message.clone(), code, ..Default::default() }));
    }

    fn report_outcome(&mut self, outcome: &ConversationResponse, sent: &Json, out: &mut Sink<AgentEvent>) {
        self.owes_outcome = false;
        if !self.streamed_answer {
            self.streamed_answer = true;
            out.text(outcome.answer.clone());
        }
        if !outcome.references.is_empty() || !outcome.further_questions.is_empty() {
            out.emit(as_other(ConversationStreamEvent::WorkflowFinished(outcome.clone()), sent));
        }
        if let Some(error) = &outcome.error {
            self.report_error(error, out);
        }
        let stop_reason = Verdict::of_status(outcome.status).stop_reason();
        let part = ObjectWriter::of_type("text").text("text", &outcome.answer);
        let message = ObjectWriter::new().list("content", [part]).finish();
        out.emit(AgentEvent::TurnEnd(TurnEndPayload {
            stop_reason,
            raw_stop_reason: outcome.status.name().into(),
            message_json: message.clone(),
            ..Default::default()
        }));
        let result = RunResult {
            final_message_json: message,
            turn_count: 1,
            stop_reason,
            answer: outcome.answer.clone(),
            elapsed_time: outcome.elapsed_time,
            ..Default::default()
        };
        out.end_run(AgentEvent::Complete(CompletePayload { result: Box::new(result) }));
    }
}

fn as_other(event: ConversationStreamEvent, data_json: &Json) -> AgentEvent {
    AgentEvent::Other(OtherPayload::for_conversation_event(event, data_json.clone()))
}

/// A delta has no place for what comes with a message, such as the sources that it cites.
fn pass_outputs_on(message: &MessagePayload, out: &mut Sink<AgentEvent>) {
    if !message.outputs_json.is_blank() {
        let bare = MessagePayload { outputs_json: message.outputs_json.clone(), ..Default::default() };
        let data_json = ObjectWriter::new().json("outputs", &message.outputs_json).finish();
        out.emit(as_other(ConversationStreamEvent::Message(bare), &data_json));
    }
}

fn executing(tool_use_id: Text, name: &Text, input_json: Json) -> AgentEvent {
    AgentEvent::ToolExecuting(ToolExecutingPayload {
        delegate: Default::default(),
        details: None,
        tool_use_id,
        name: name.clone(),
        input_json,
    })
}

fn tool_result(tool_use_id: Text, status: &str, error: &Text, content: &Text) -> ToolResult {
    let is_error = step_failed(status, error);
    ToolResult { tool_use_id, content: if is_error { error.or(content) } else { content }.clone(), is_error }
}

fn finished(result: ToolResult, name: &Text, output_json: Json) -> AgentEvent {
    AgentEvent::ToolResult(ToolResultPayload {
        details: None,
        result: Box::new(result),
        name: name.clone(),
        output_json,
        ..Default::default()
    })
}
