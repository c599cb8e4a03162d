//! rskit-agent's `AgentEvent`.

mod wire;

use std::collections::{HashMap, HashSet};

use super::foreign::refuse_foreign;
use super::gather::{Gathering, OpenCall};
use super::{Reader, Repeatable, Sink};
use crate::error::{Error, ErrorKind};
use crate::event::agent::read;
use crate::event::{AgentErrorPayload, AgentEvent, CompletePayload, StopReason, TurnEndPayload};
use crate::field::{Json, Text};
use crate::json::lenient;
use wire::{AssistantMessage, CompleteFrame, StreamEvent, StreamFrame, ToolComplete, TurnComplete};

const EXPECTED: &str = "an rskit event";

#[derive(Default)]
pub(crate) struct Rskit {
    turn_number: u32,
    turn: RskitTurn,
    last_was_thinking: bool,
}

/// What was streamed in this turn, so that its message delivers only the rest.
#[derive(Default)]
struct RskitTurn {
    gathering: Gathering,
    text: Text,
    /// Under "" stands the latest call without an id.
    open_calls: HashMap<Text, OpenCall>,
    delivered_ids: HashSet<Text>,
    delivered_without_id: usize,
    finish_reason: Text,
}

impl Reader<AgentEvent> for Rskit {
    fn read(&mut self, frame: &str, out: &mut Sink<AgentEvent>) -> Result<Repeatable, Error> {
        let name = read::type_of(frame, EXPECTED)?;
        let named = |error: Error| error.within(format_args!("event `{name}`"));
        match name.as_str() {
            "llm_stream_event" => return self.read_stream_event(frame, out).map_err(named),
            "turn_start" => {
                let event = read::payload(&name, frame)?;
                if let AgentEvent::TurnStart(start) = &event {
                    *self = Self { turn_number: start.turn, ..Self::default() };
                }
                out.emit(event);
            }
            "tool_executing" | "context_compacted" => out.emit(read::payload(&name, frame)?),
            "tool_complete" => {
                out.emit(AgentEvent::ToolResult(lenient::read::<ToolComplete>(frame).map_err(named)?.into()));
            }
            "turn_complete" => self.complete_turn(frame, out).map_err(named)?,
            "complete" => {
                let result = lenient::read::<CompleteFrame>(frame).map_err(named)?.result.into();
                *self = Self::default();
                out.end_run(AgentEvent::Complete(CompletePayload { result }));
            }
            unknown => {
                refuse_foreign(unknown, EXPECTED)?;
                out.emit(AgentEvent::other(unknown, lenient::read(frame)?));
            }
        }
        Ok(None)
    }

    fn repeat(&mut self, text: Text, out: &mut Sink<AgentEvent>) {
        if self.last_was_thinking {
            return out.thinking(text);
        }
        if self.turn.gathering.allowance.take(text.len(), "the turn's text", out) {
            self.turn.text.append(&text);
        }
        out.text(text);
    }

    fn lose_frame(&mut self) {
        self.turn.gathering.lost_frames += 1;
    }
}

impl Rskit {
    fn read_stream_event(&mut self, frame: &str, out: &mut Sink<AgentEvent>) -> Result<Repeatable, Error> {
        let json = lenient::read::<StreamFrame>(frame)?.event;
        let event: StreamEvent = lenient::read_value(&json)?;
        match event.r#type.as_str() {
            "" => return Err(Error::new(ErrorKind::WrongFormat, "expected an `event` object with a `type` key")),
            name @ ("text.delta" | "reasoning.delta") => {
                self.last_was_thinking = name == "reasoning.delta";
                self.repeat(event.text.clone(), out);
                return Ok(Some(event.text.into()));
            }
            "error" => out.emit(AgentEvent::Error(AgentErrorPayload {
                message: event.message,
                code: event.code,
                ..Default::default()
            })),
            _ => self.turn.read_other_stream_event(event, json, out),
        }
        Ok(None)
    }

    fn complete_turn(&mut self, frame: &str, out: &mut Sink<AgentEvent>) -> Result<(), Error> {
        let done: TurnComplete = lenient::read(frame)?;
        let message: AssistantMessage = lenient::read_value(&done.message)?;
        let mut turn = std::mem::take(&mut self.turn);
        // Past the limit it is not known what was streamed, and nothing may come twice.
        let knows_what_streamed = !turn.gathering.allowance.is_spent();
        if let Some(rest) = message.text().strip_prefix(turn.text.as_str()).filter(|_| knows_what_streamed) {
            out.text(rest.into());
        }
        let calls = message.into_calls();
        let stop_reason = match turn.finish_reason.as_str() {
            "" if calls.is_empty() => StopReason::EndTurn,
            "" => StopReason::ToolUse,
            reason => wire::stop_reason(reason),
        };
        for call in calls {
            if call.id.is_empty() && turn.delivered_without_id > 0 {
                turn.delivered_without_id -= 1;
            } else if !turn.delivered_ids.contains(&call.id) {
                out.tool_call(call);
            }
        }
        out.emit(AgentEvent::TurnEnd(TurnEndPayload {
            turn: done.turn.unwrap_or(self.turn_number),
            stop_reason,
            raw_stop_reason: turn.finish_reason,
            usage: done.usage.into(),
            message_json: done.message,
            ..Default::default()
        }));
        Ok(())
    }
}

impl RskitTurn {
    fn read_other_stream_event(&mut self, event: StreamEvent, json: Json, out: &mut Sink<AgentEvent>) {
        match (event.r#type.as_str(), self.open_calls.get_mut(&event.id)) {
            ("tool_use.start", _) => {
                if let Some(call) = self.gathering.open_call(event.id.clone(), event.name, out) {
                    out.emit(call.started());
                    self.open_calls.insert(event.id, call);
                }
            }
            ("tool_use.delta", Some(call)) => self.gathering.stream_arguments(call, event.input_delta, out),
            ("tool_use.stop", Some(_)) => self.close_call(event.id, out),
            (name, _) => {
                if name == "message.stop" {
                    self.finish_reason = event.finish_reason;
                }
                out.emit(AgentEvent::other(name, json));
            }
        }
    }

    fn close_call(&mut self, id: Text, out: &mut Sink<AgentEvent>) {
        let Some(call) = self.open_calls.remove(&id).and_then(|call| self.gathering.close_call(call, out)) else {
            return;
        };
        if id.is_empty() {
            self.delivered_without_id += 1;
        } else {
            self.delivered_ids.insert(id);
        }
        out.tool_call(call);
    }
}
