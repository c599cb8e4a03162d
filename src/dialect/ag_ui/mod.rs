//! AG-UI, the protocol of agent frameworks. A run may span several calls to the model.

mod entities;
mod outcome;
mod subagents;

use super::provider::{Out, Protocol, Stage, Turn, error_in};
use super::reader::{Read, expected};
use super::shape::{Shape, Target};
use super::subagents::{Subagents, within};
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
    subagents: Subagents<subagents::Child>,
    /// LangGraph pauses with an event of its own, and then finishes the run as a success.
    custom_interrupt: Option<InputRequiredPayload>,
}

impl Protocol for AgUi {
    fn comes_once(&self, _: &Frame<'_, str>, object: &Object, stage: Stage) -> bool {
        let name = object.str("type");
        stage == Stage::Open && (name == "RUN_STARTED" || name == "TOOL_CALL_RESULT")
    }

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
                let mut failure = error_in(event.value());
                failure.error.code = event.text("code");
                failure.error.error_type = failure.error.code.clone();
                if !event.get("usage").is_blank() {
                    out.other("usage", event.get("usage").json());
                    turn.usage = outcome::usage(event.get("usage")).unwrap_or_default();
                }
                turn.fail(failure, out);
            }
            "TEXT_MESSAGE_CONTENT"
            | "TEXT_MESSAGE_CHUNK"
            | "TOOL_CALL_ARGS"
            | "TOOL_CALL_CHUNK"
            | "TOOL_CALL_RESULT"
                if turn.is_over() =>
            {
                out.pass_frame_on(&name);
                turn.fail_late("a part of the run", out);
            }
            _ if !is_known || turn.is_over() => return Ok(Read::Unknown(Text::from(&*name))),
            _ => {
                turn.start_if_waiting(out);
                let child = self
                    .subagents
                    .get(&event.str("subagentRunId"))
                    .filter(|_| !name.starts_with("SUBAGENT_") && name != "RUN_FINISHED");
                let read = match child.map(|child| child.path.clone()) {
                    Some(path) => {
                        within(&path, out.gather_limit, out, |out| self.update(&name, frame, event, turn, out))
                            .map(|_| Read::Other)
                    }
                    None => self.update(&name, frame, event, turn, out),
                };
                return read.map_err(|error| error.within(format_args!("event `{name}`")));
            }
        }
        Ok(Read::Other)
    }

    fn lose_frame(&mut self, _: &mut Turn) {
        self.entities.close_all_chunks();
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
        let is_followed = is_from_subagent && self.subagents.get(&event.str("subagentRunId")).is_some();
        let chunks_before = self.entities.chunk_changes();
        if step != "CHUNK" && !leaves_chunk_open(name) {
            self.entities.close_chunk(&event.text("subagentRunId"));
        }
        match (kind, step) {
            (Some(kind), "START" | "CONTENT" | "ARGS" | "CHUNK") => {
                let channel = self.entities.channel_of(kind, step, event, turn, out);
                let Some(channel) = channel.filter(|_| !is_from_subagent) else {
                    match kind {
                        EntityKind::Message if is_followed => out.text(event.text("delta")),
                        EntityKind::Reasoning if is_followed => out.thinking(event.text("delta")),
                        _ if turn.is_past_limit() => {}
                        _ => out.pass_frame_on(name),
                    }
                    if kind == EntityKind::Call && self.entities.is_for_no_call(event) {
                        turn.report_stray_arguments(out);
                    }
                    return Ok(Read::Other);
                };
                let text = event.get("delta");
                turn.stream(channel, text, out);
                let shape =
                    Shape::learn(frame, Target::Delta(channel), Some(text), &[event]).filter(|_| step != "START");
                let changed_chunk = self.entities.chunk_changes() != chunks_before;
                return Ok(Read::delta(shape.map(|shape| shape.replacing_others_if(changed_chunk))));
            }
            (Some(kind), "END") if !is_from_subagent => self.entities.end(kind, event, turn, out),
            (Some(_), "END") if is_followed => {}
            (_, "STARTED" | "FINISHED" | "ERROR")
                if subject == "SUBAGENT" && subagents::follow(name, event, &mut self.subagents, out) => {}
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
            _ if matches!(subject, "REASONING" | "THINKING") && (!is_from_subagent || is_followed) => {}
            _ => out.pass_frame_on(name),
        }
        Ok(Read::Other)
    }
}

fn leaves_chunk_open(name: &str) -> bool {
    matches!(name, "RAW" | "REASONING_ENCRYPTED_VALUE" | "SUBAGENT_STARTED") || name.starts_with("ACTIVITY_")
}
