//! rskit-agent's `AgentEvent`.

mod wire;

use std::collections::{HashMap, HashSet};

use super::gather::GatherBudget;
use super::provider::{Flaw, StreamedCall, cause_of};
use super::reader::{Read, Reader, expected};
use super::shape::{Channel, Repeat, Shape, Target};
use super::sink::Out;
use crate::error::Error;
use crate::event::wire::agent::payload;
use crate::event::{
    AgentErrorPayload, AgentEvent, CompletePayload, StopReason, ToolCall, ToolCallPayload, TurnEndPayload, untagged,
};
use crate::field::{Json, Text};
use crate::frame::{Ending, Frame};
use crate::json::items::ItemBudget;
use crate::json::value::Object;

pub(super) fn claims(_: &Object, frame_type: &str) -> bool {
    matches!(frame_type, "turn_start" | "llm_stream_event" | "tool_complete" | "turn_complete" | "complete")
}

/// What was streamed in this turn, so that its message delivers only the rest.
#[derive(Default)]
pub(super) struct Rskit {
    turn_number: u32,
    budget: GatherBudget,
    lost_frames: u64,
    text: Text,
    /// `None` once a call is closed.
    calls: Vec<Option<StreamedCall>>,
    /// The index of each open call. Under "" stands the latest without an id.
    open_calls: HashMap<Text, usize>,
    delivered_ids: HashSet<Text>,
    delivered_without_id: usize,
    finish_reason: Text,
}

impl Reader<AgentEvent> for Rskit {
    fn read(&mut self, frame: &Frame<'_, str>, out: &mut Out) -> Result<Read, Error> {
        let budget = ItemBudget::for_document(frame.data);
        let object = Object::parse(frame.data, &budget)?;
        let name = object.str("type");
        let named = |error: Error| error.within(format_args!("event `{name}`"));
        match &*name {
            "" => return Err(untagged(frame.data, "an rskit event, which has a `type` key")),
            "llm_stream_event" => return self.read_stream_event(frame, &object, out).map_err(named),
            "turn_start" => {
                let mut event = payload(&name, frame.data)?;
                self.drop_turn(out);
                if let AgentEvent::TurnStart(start) = &mut event {
                    start.is_plain_text = true;
                    self.turn_number = start.turn;
                }
                out.emit(event);
            }
            "tool_executing" | "context_compacted" => out.emit(payload(&name, frame.data)?),
            "tool_complete" => out.emit(AgentEvent::ToolResult(wire::tool_result(&object).map_err(named)?)),
            "turn_complete" => self.complete_turn(&object, out).map_err(named)?,
            "complete" => {
                let result = Box::new(wire::run_result(&object).map_err(named)?);
                self.drop_turn(out);
                self.turn_number = 0;
                out.end_run(AgentEvent::Complete(CompletePayload { result }));
            }
            unknown => return Ok(Read::Unknown(unknown.into())),
        }
        Ok(Read::Other)
    }

    fn repeat(&mut self, repeat: Repeat<'_>, out: &mut Out) {
        if let Target::Delta(channel) = *repeat.target {
            self.append(channel, repeat.text, out);
        }
    }

    fn lose_frame(&mut self) {
        self.lost_frames += 1;
    }

    fn finish(&mut self, _: Ending, out: &mut Out) {
        self.drop_turn(out);
    }
}

impl Rskit {
    fn read_stream_event(&mut self, frame: &Frame<'_, str>, object: &Object, out: &mut Out) -> Result<Read, Error> {
        let event = object.object("event")?;
        let name = event.str("type");
        let open_call = if name.starts_with("tool_use.") { self.open_calls.get(&*event.str("id")) } else { None };
        let (channel, text) = match (&*name, open_call.copied()) {
            ("text.delta", _) => (Channel::Answer(None), event.get("text")),
            ("reasoning.delta", _) => (Channel::Thinking(None), event.get("text")),
            ("tool_use.delta", Some(call_index)) => (Channel::Arguments(call_index), event.get("input_delta")),
            (name, call_index) => {
                return self.read_other_stream_event(name, call_index, &event, out).map(|()| Read::Other);
            }
        };
        self.append(channel, text.text(), out);
        Ok(Read::delta(Shape::learn(frame, Target::Delta(channel), Some(text), &[object, &event])))
    }

    fn read_other_stream_event(
        &mut self,
        name: &str,
        call_index: Option<usize>,
        event: &Object,
        out: &mut Out,
    ) -> Result<(), Error> {
        match (name, call_index) {
            ("", _) => return Err(expected("an `event` object with a `type` key")),
            ("error", _) => {
                let (message, code) = (event.text("message"), event.text("code"));
                let error = AgentErrorPayload { message, code, ..Default::default() };
                out.emit(AgentEvent::Error(AgentErrorPayload { cause: cause_of(&error, ""), ..error }));
            }
            ("tool_use.start", _) => self.open_call(event.text("id"), event.text("name"), out),
            ("tool_use.stop", Some(call_index)) => self.close_call(call_index, out),
            _ => {
                if name == "message.stop" {
                    self.finish_reason = event.text("finish_reason");
                }
                out.other(name, event.value().json());
            }
        }
        Ok(())
    }

    fn append(&mut self, channel: Channel, text: Text, out: &mut Out) {
        match channel {
            Channel::Answer(_) => {
                if self.budget.take(text.len(), "the turn's text", out) {
                    self.text.append(&text);
                }
                out.text(text);
            }
            Channel::Arguments(call_index) => {
                if let Some(call) = &mut self.calls[call_index] {
                    call.add_arguments(text, &mut self.budget, out);
                    call.send_arguments(out);
                }
            }
            Channel::Thinking(_) | Channel::Signature(_) => out.thinking(text),
        }
    }

    fn open_call(&mut self, id: Text, name: Text, out: &mut Out) {
        if self.budget.take_entry(id.len() + name.len(), "the turn's tool calls", out) {
            let mut call = StreamedCall::new(id.clone(), name, self.calls.len() as u32, self.lost_frames);
            call.announce(out);
            self.open_calls.insert(id, self.calls.len());
            self.calls.push(Some(call));
        }
    }

    /// rskit vouches for its calls, so any JSON passes.
    fn close_call(&mut self, call_index: usize, out: &mut Out) {
        let Some(call) = self.calls[call_index].take() else { return };
        self.open_calls.remove(&call.id);
        if let Some(flaw) = call.damage(self.lost_frames) {
            return call.report(flaw, out);
        }
        let input =
            if call.arguments().trim().is_empty() { Some(Json::default()) } else { Json::new(call.arguments()) };
        let Some(input) = input else { return call.report(Flaw::NotAnObject, out) };
        if call.id.is_empty() {
            self.delivered_without_id += 1;
        } else {
            self.delivered_ids.insert(call.id.clone());
        }
        call.offer(if input.is_empty() { Json::empty_object() } else { input }, out);
    }

    fn drop_turn(&mut self, out: &mut Out) {
        let turn = std::mem::take(self);
        self.turn_number = turn.turn_number;
        for call in turn.calls.iter().flatten() {
            call.report(Flaw::CutOff, out);
        }
    }

    fn complete_turn(&mut self, frame: &Object, out: &mut Out) -> Result<(), Error> {
        let message = wire::Message::read(&frame.object("message")?)?;
        let usage = Box::new(wire::usage(&frame.object("usage")?)?);
        let turn = if frame.has("turn") { frame.get("turn").small_count()? } else { self.turn_number };
        // Past the limit it is not known what was streamed, and nothing may come twice.
        if !self.budget.is_spent()
            && let Some(rest) = message.text.strip_prefix(self.text.as_str())
        {
            out.text(rest.into());
        }
        let stop_reason = match self.finish_reason.as_str() {
            "" if message.calls.is_empty() => StopReason::EndTurn,
            "" => StopReason::ToolUse,
            reason => wire::stop_reason(reason),
        };
        for call in message.calls {
            self.deliver_unless_streamed(call, out);
        }
        let raw_stop_reason = self.finish_reason.clone();
        self.drop_turn(out);
        let message_json = frame.get("message").json();
        let end = TurnEndPayload { turn, stop_reason, raw_stop_reason, usage, message_json, ..Default::default() };
        out.emit(AgentEvent::TurnEnd(end));
        Ok(())
    }

    fn deliver_unless_streamed(&mut self, call: ToolCall, out: &mut Out) {
        if call.id.is_empty() && self.delivered_without_id > 0 {
            self.delivered_without_id -= 1;
        } else if !self.delivered_ids.contains(&call.id) {
            let call_index = self.open_calls.remove(&call.id).unwrap_or(self.calls.len());
            match self.calls.get_mut(call_index) {
                Some(begun) => *begun = None,
                None => self.calls.push(None),
            }
            let payload = ToolCallPayload { call: Box::new(call), index: call_index as u32, ..Default::default() };
            out.emit(AgentEvent::ToolCall(payload));
        }
    }
}
