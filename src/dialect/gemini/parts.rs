//! The parts of a Gemini turn, and that turn as Gemini wants it back.

use super::partial_arguments::PartialArguments;
use crate::dialect::provider::{Body, Flaw, Out, Part, Runner, Stop, Turn};
use crate::dialect::shape::Channel;
use crate::error::Error;
use crate::event::{AgentEvent, MediaPayload, ToolResult};
use crate::field::{Json, Text};
use crate::json::value::{Object, Value};
use crate::json::write::{Draft, ObjectWriter};

#[derive(Default)]
pub(super) struct Parts {
    /// A call whose arguments come in pieces, and its part index.
    open_call: Option<(usize, PartialArguments)>,
    /// How much code has been run. Older models give it no id, so its number serves as one.
    executions: u64,
}

impl Parts {
    /// Gives the part's text and where it went, if that was all there was to it.
    pub fn read<'a>(
        &mut self,
        part: &Object<'a>,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Option<(Channel, Value<'a>)>, Error> {
        let (text, signature) = (part.get("text"), part.text("thoughtSignature"));
        let (call, is_thought) = (part.get("functionCall"), part.get("thought").is_true());
        let is_text = text.is_present() || part.members().all(|(key, _)| matches!(key, "thought" | "thoughtSignature"));
        if !is_text || !text.is_empty_text() {
            // The model goes on, so the finish reason that came before was not its last word.
            turn.stop = Stop::default();
        }
        if call.is_present() {
            self.read_call(&call.object()?, signature, turn, out)?;
        } else if !is_text {
            self.read_other(part, turn, out)?;
        } else if !signature.is_empty() {
            // A signed part must go back as it came, joined with no other.
            turn.add_verbatim(part.value().raw(), out);
            turn.stream(if is_thought { Channel::Thinking(None) } else { Channel::Answer(None) }, text, out);
        } else if !text.is_empty_text() {
            let channel = if is_thought { Channel::Thinking(None) } else { Channel::Answer(text_part(turn, out)) };
            turn.stream(channel, text, out);
            return Ok(Some((channel, text)));
        }
        Ok(None)
    }

    fn read_call(&mut self, call: &Object, signature: Text, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let (id, name, pieces) = (call.text("id"), call.text("name"), call.get("partialArgs").objects()?);
        let goes_on = call.get("willContinue").is_true();
        if name.is_empty() && self.open_call.is_none() && !pieces.is_empty() {
            turn.report_stray_arguments(out);
        }
        if !name.is_empty() || self.open_call.is_none() {
            self.end(turn, out);
            if !goes_on && pieces.is_empty() {
                turn.whole_call(id, name, call.text("args"), signature, out);
                return Ok(());
            }
            turn.begin_next_block(out);
            let Some(part_index) = turn.start_call(id, name, Runner::Caller, out) else { return Ok(()) };
            turn.set_arguments(part_index, call.text("args"), out);
            self.open_call = Some((part_index, PartialArguments::default()));
        }
        let Some((part_index, arguments)) = &mut self.open_call else { return Ok(()) };
        let part_index = *part_index;
        turn.keep_signature(part_index, signature, out);
        for piece in &pieces {
            if let Err(flaw) = arguments.add(piece, turn, out) {
                turn.refuse_call(part_index, flaw, out);
            }
        }
        if !goes_on {
            if arguments.is_unfinished() {
                turn.refuse_call(part_index, Flaw::CutOff, out);
            } else if let Some(json) = arguments.write() {
                // How pieces join arguments that came with the name is not known.
                if turn.unsettled_call(part_index).is_some_and(|call| !call.has_no_arguments()) {
                    turn.refuse_call(part_index, Flaw::NotAnObject, out);
                }
                turn.set_arguments(part_index, json.into_text(), out);
            }
            turn.hold_call(part_index);
            self.open_call = None;
        }
        Ok(())
    }

    /// A call that was never closed is not whole.
    pub fn end(&mut self, turn: &mut Turn, out: &mut Out) {
        if let Some((part_index, _)) = self.open_call.take() {
            turn.refuse_call(part_index, Flaw::CutOff, out);
        }
    }

    fn read_other(&mut self, part: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let kinds = ["executableCode", "codeExecutionResult", "toolCall", "toolResponse", "inlineData", "fileData"];
        let kind = kinds.into_iter().find(|&key| part.has(key)).unwrap_or("part");
        let inner = part.object(kind)?;
        if turn.add_verbatim(part.value().raw(), out).is_none() {
            return Ok(());
        }
        match kind {
            "executableCode" => {
                self.executions += 1;
                turn.server_runs(self.execution_id(&inner), "code_execution".into(), inner.value().json(), out);
            }
            "codeExecutionResult" => {
                let (content, is_error) = (inner.text("output"), inner.str("outcome") != "OUTCOME_OK");
                let result = ToolResult { tool_use_id: self.execution_id(&inner), content, is_error };
                turn.server_result(result, inner.value().json(), out);
            }
            "toolCall" => {
                turn.server_runs(
                    inner.text("id"),
                    inner.text("toolType"),
                    Json::from_arguments(inner.get("args").raw()),
                    out,
                );
            }
            "toolResponse" => {
                let result =
                    ToolResult { tool_use_id: inner.text("id"), content: inner.text("response"), is_error: false };
                turn.server_result(result, inner.get("response").json(), out);
            }
            // A draft, which the model makes while it thinks, is no part of the answer.
            "inlineData" | "fileData" if !part.get("thought").is_true() => {
                let (mime_type, base64, url) = (inner.text("mimeType"), inner.text("data"), inner.text("fileUri"));
                out.emit(AgentEvent::Media(MediaPayload { mime_type, base64, url }));
            }
            _ => out.other("part", part.value().json()),
        }
        Ok(())
    }

    fn execution_id(&self, sent: &Object) -> Text {
        if sent.get("id").is_blank() { format!("code_execution_{}", self.executions).into() } else { sent.text("id") }
    }
}

fn text_part(turn: &mut Turn, out: &mut Out) -> Option<usize> {
    match turn.parts().last() {
        Some(Part { body: Body::Text(_), .. }) => Some(turn.parts().len() - 1),
        _ => turn.open_part(Body::text(), out),
    }
}

/// Unsigned thoughts are left out, as the service allows.
pub(super) fn message(turn: &Turn) -> Json {
    ObjectWriter::of_role("model").list("parts", turn.parts().iter().filter_map(|part| draft(turn, part))).finish()
}

fn draft<'a>(turn: &'a Turn, part: &'a Part) -> Option<Draft<'a>> {
    let written = match &part.body {
        Body::Text(_) => ObjectWriter::new().text("text", turn.text_of(part)),
        Body::Call(_) => {
            let call = part.accepted_call()?;
            let inner =
                ObjectWriter::new().text_if_any("id", &call.id).text("name", &call.name).json("args", &call.input);
            ObjectWriter::new().object("functionCall", inner).text_if_any("thoughtSignature", &part.signature)
        }
        Body::Reasoning(_) | Body::Verbatim => return Some(Draft::from(&part.sent)),
    };
    Some(written.into())
}
