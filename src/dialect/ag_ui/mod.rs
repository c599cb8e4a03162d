//! AG-UI, the protocol of agent frameworks. A run may span several calls to the model.

mod entities;
mod outcome;

use super::provider::{Out, Protocol, Turn, error_in};
use super::reader::{Read, expected};
use super::shape::{Shape, Target};
use crate::error::Error;
use crate::event::{InputRequiredPayload, TurnStartPayload};
use crate::field::Text;
use crate::frame::Frame;
use crate::json::value::Object;
use entities::{Entities, EntityKind};

const FAMILIES: [&str; 9] =
    ["RUN_", "TEXT_MESSAGE_", "TOOL_CALL_", "REASONING_", "THINKING_", "STEP_", "STATE_", "ACTIVITY_", "SUBAGENT_"];

pub(super) fn claims(_: &Object, frame_type: &str) -> bool {
    frame_type == "MESSAGES_SNAPSHOT" || FAMILIES.iter().any(|family| frame_type.starts_with(family))
}

#[derive(Default)]
pub(super) struct AgUi {
    thread_id: Text,
    entities: Entities,
    /// LangGraph pauses with an event of its own, and then finishes the run as a success.
    custom_interrupt: Option<InputRequiredPayload>,
}

impl Protocol for AgUi {
    fn read(&mut self, frame: &Frame<'_, str>, event: &Object, turn: &mut Turn, out: &mut Out) -> Result<Read, Error> {
        let name = event.str("type");
        let is_known = claims(event, &name) || matches!(&*name, "RAW" | "CUSTOM");
        match &*name {
            "" => return Err(expected("an AG-UI event, which has a `type` key")),
            "RUN_STARTED" => {
                *self = Self { thread_id: event.text("threadId"), ..Self::default() };
                let (id, chat_uid) = (event.text("runId"), self.thread_id.clone());
                turn.start(TurnStartPayload { id, chat_uid, ..Default::default() }, out);
            }
            "RUN_ERROR" => {
                let mut error = error_in(event.value());
                error.code = event.text("code");
                error.error_type = error.code.clone();
                if !event.get("usage").is_blank() {
                    out.other("usage", event.get("usage").json());
                }
                turn.fail(error, out);
            }
            _ if !is_known || turn.is_over() => return Ok(Read::Unknown(Text::from(&*name))),
            _ => {
                turn.start_if_waiting(out);
                let read = self.update(&name, frame, event, turn, out);
                return read.map_err(|error| error.within(format_args!("event `{name}`")));
            }
        }
        Ok(Read::Other)
    }

    fn lose_frame(&mut self, _: &mut Turn) {
        self.entities.close_chunk();
    }
}

impl AgUi {
    fn update(
        &mut self,
        name: &str,
        frame: &Frame<'_, str>,
        event: &Object,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Read, Error> {
        let (subject, step) = name.rsplit_once('_').unwrap_or((name, ""));
        let kind = match subject {
            "TEXT_MESSAGE" => Some(EntityKind::Message),
            "REASONING_MESSAGE" | "THINKING_TEXT_MESSAGE" => Some(EntityKind::Reasoning),
            "TOOL_CALL" => Some(EntityKind::Call),
            _ => None,
        };
        // What a subagent says is no part of the answer.
        let is_from_subagent = kind != Some(EntityKind::Call) && !event.get("subagentRunId").is_blank();
        let chunk_before = self.entities.open_chunk();
        if step != "CHUNK" && !leaves_chunk_open(name) {
            self.entities.close_chunk();
        }
        match (kind, step) {
            (Some(kind), "START" | "CONTENT" | "ARGS" | "CHUNK") => {
                let channel = self.entities.channel_of(kind, step, event, turn, out);
                let Some(channel) = channel.filter(|_| !is_from_subagent) else {
                    if !turn.is_past_limit() {
                        out.pass_frame_on(name);
                    }
                    return Ok(Read::Other);
                };
                let text = event.get("delta");
                turn.stream(channel, text, out);
                let shape =
                    Shape::learn(frame, Target::Delta(channel), Some(text), &[event]).filter(|_| step != "START");
                let changed_chunk = self.entities.open_chunk() != chunk_before;
                return Ok(Read::delta(shape.map(|shape| shape.replacing_others_if(changed_chunk))));
            }
            (Some(kind), "END") if !is_from_subagent => self.entities.end(kind, event, turn, out),
            (Some(EntityKind::Call), "RESULT") => self.entities.add_result(event, turn, out),
            _ if name == "REASONING_ENCRYPTED_VALUE" && !is_from_subagent => {
                self.entities.add_signature(event, turn, out)
            }
            _ if name == "RUN_FINISHED" => {
                self.thread_id = self.thread_id.or(&event.text("threadId")).clone();
                outcome::finish_run(event, &self.thread_id, &self.entities, self.custom_interrupt.take(), turn, out)?;
            }
            _ if name == "CUSTOM" && event.str("name") == "on_interrupt" => {
                out.pass_frame_on(name);
                let (id, message, data_json) = (event.text("name"), event.text("value"), event.value().json());
                if turn.take_entry(2 * data_json.len(), out) {
                    self.custom_interrupt = Some(InputRequiredPayload { id, message, data_json, ..Default::default() });
                }
            }
            _ if matches!(subject, "REASONING" | "THINKING") && !is_from_subagent => {}
            _ => out.pass_frame_on(name),
        }
        Ok(Read::Other)
    }
}

fn leaves_chunk_open(name: &str) -> bool {
    matches!(name, "RAW" | "REASONING_ENCRYPTED_VALUE" | "SUBAGENT_STARTED") || name.starts_with("ACTIVITY_")
}
