//! Conversation events read as agent events.

use super::Bridge;
use crate::dialect::Sink;
use crate::event::{
    AgentError, AgentErrorPayload, AgentEvent, CompletePayload, ConversationResponse, ConversationStatus,
    ConversationStreamEvent as Event, MessageRole, RunResult, SUBAGENT_NAME, StopReason, ToolExecutingPayload,
    ToolResult, ToolResultPayload, TurnEndPayload, TurnStartPayload, envelope, step_failed,
};
use crate::field::{Json, Text};
use crate::json::lenient;

#[derive(Default)]
pub(crate) struct ToAgent {
    streamed_answer: bool,
    /// The error that was last reported in this run.
    reported: Option<Text>,
    /// A `chat_finished` failed the run, and the outcome proper may yet follow.
    owes_outcome: bool,
}

impl Bridge for ToAgent {
    type From = Event;
    type To = AgentEvent;

    fn translate(&mut self, event: Event, ends_run: bool, out: &mut Sink<AgentEvent>) {
        match event {
            Event::ChatStarted(start) => {
                self.finish(out);
                *self = Self::default();
                out.emit(AgentEvent::TurnStart(TurnStartPayload { id: start.message_id, ..Default::default() }));
            }
            Event::Message(message) if message.role() == MessageRole::Answer => {
                self.streamed_answer |= !message.text.is_empty();
                out.text(message.text);
            }
            Event::Message(message) if message.role() == MessageRole::Reasoning => out.thinking(message.text),
            Event::NodeToolUseStarted(it) => {
                out.emit(executing(it.tool_use_id, it.tool_func_name.or(&it.tool_name), arguments(&it.tool_args)));
            }
            Event::SubagentStarted(it) => {
                let input = Json::object_of_texts(&[("goal", &it.goal), ("prompt", &it.prompt)]);
                out.emit(executing(it.tool_use_id, &SUBAGENT_NAME.into(), input));
            }
            Event::AgentToolStarted(it) => {
                out.emit(executing(it.tool_use_id, it.agent_tool_name.or(&it.tool_name), arguments(&it.tool_args)));
            }
            Event::NodeToolUseFinished(it) => {
                let content = it.outputs.text.or(it.outputs.data_json.text());
                let result = tool_result(it.tool_use_id, &it.status, &it.error, content);
                out.emit(finished(result, it.tool_func_name.or(&it.tool_name), Json::of(&it.outputs)));
            }
            Event::SubagentFinished(it) => {
                let result = tool_result(it.tool_use_id, &it.status, &it.error, &it.outputs.result);
                out.emit(finished(result, &SUBAGENT_NAME.into(), Json::of(&it.outputs)));
            }
            Event::AgentToolFinished(it) => {
                let result = tool_result(it.tool_use_id, &it.status, &it.error, it.outputs_json.text());
                out.emit(finished(result, &it.agent_tool_name, it.outputs_json));
            }
            Event::ContextCompressFinished(it) => {
                out.emit(AgentEvent::ContextCompacted(lenient::read_value(&it.outputs_json).unwrap_or_default()));
            }
            Event::WorkflowFinished(outcome) => self.report_outcome(&outcome, out),
            Event::HumanInteractionRequired(_) => {
                self.owes_outcome = false;
                out.end_run(as_other(event.name(), out));
            }
            Event::ChatFinished(ref end) => match end.failure() {
                Some(message) => {
                    self.owes_outcome |= ends_run;
                    self.report_error(&AgentError::without_code(message.clone()), out);
                }
                None => out.emit(as_other(event.name(), out)),
            },
            rest => out.emit(as_other(rest.name(), out)),
        }
    }

    fn finish(&mut self, out: &mut Sink<AgentEvent>) {
        if self.owes_outcome {
            self.report_outcome(&ConversationResponse::default(), out);
        }
    }
}

impl ToAgent {
    fn report_error(&mut self, error: &AgentError, out: &mut Sink<AgentEvent>) {
        if self.reported.as_ref().is_some_and(|known| error.message.is_empty() || *known == error.message) {
            return;
        }
        self.reported = Some(error.message.clone());
        let code = if error.code == 0 { Text::default() } else { error.code.to_string().into() };
        out.emit(AgentEvent::Error(AgentErrorPayload { message: error.message.clone(), code, ..Default::default() }));
    }

    fn report_outcome(&mut self, outcome: &ConversationResponse, out: &mut Sink<AgentEvent>) {
        self.owes_outcome = false;
        if !std::mem::replace(&mut self.streamed_answer, true) {
            out.text(outcome.answer.clone());
        }
        if !outcome.references.is_empty() || !outcome.further_questions.is_empty() {
            out.emit(as_other("workflow_finished", out));
        }
        if let Some(error) = &outcome.error {
            self.report_error(error, out);
        }
        let stop_reason = match outcome.status {
            ConversationStatus::Succeeded => StopReason::EndTurn,
            ConversationStatus::Stopped => StopReason::Cancelled,
            ConversationStatus::Failed | ConversationStatus::Interrupted => StopReason::Error,
        };
        let part = Json::object_of_texts(&[("type", "text"), ("text", &outcome.answer)]);
        let message = Json::new(&format!(r#"{{"content":[{part}]}}"#)).unwrap_or_default();
        out.emit(AgentEvent::TurnEnd(TurnEndPayload {
            stop_reason,
            raw_stop_reason: outcome.status.name().into(),
            message_json: message.clone(),
            ..Default::default()
        }));
        let result = RunResult { final_message_json: message, turn_count: 1, stop_reason, ..Default::default() };
        out.end_run(AgentEvent::Complete(CompletePayload { result: Box::new(result) }));
    }
}

fn as_other(name: &str, out: &Sink<AgentEvent>) -> AgentEvent {
    AgentEvent::other(name, envelope::data_of(&out.raw_json))
}

/// Arguments that are not JSON become a JSON string.
fn arguments(text: &Text) -> Json {
    match text.trim() {
        "" | "null" => Json::empty_object(),
        json => Json::new(json).unwrap_or_else(|| Json::of(text)),
    }
}

fn executing(tool_use_id: Text, name: &Text, input_json: Json) -> AgentEvent {
    AgentEvent::ToolExecuting(ToolExecutingPayload { tool_use_id, name: name.clone(), input_json })
}

fn tool_result(tool_use_id: Text, status: &str, error: &Text, content: &Text) -> ToolResult {
    let is_error = step_failed(status, error);
    ToolResult { tool_use_id, content: if is_error { error.or(content) } else { content }.clone(), is_error }
}

fn finished(result: ToolResult, name: &Text, output_json: Json) -> AgentEvent {
    AgentEvent::ToolResult(ToolResultPayload { result: Box::new(result), name: name.clone(), output_json })
}
