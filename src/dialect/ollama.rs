//! Ollama's `/api/chat` and `/api/generate`.

use super::provider::{Body, Out, Protocol, Stage, Stop, Turn};
use super::reader::{Read, expected};
use super::shape::{Channel, Shape, Target};
use crate::error::Error;
use crate::event::{ReasoningBlockKind, TurnStartPayload, Usage};
use crate::field::{Json, Text};
use crate::frame::Frame;
use crate::json::value::Object;
use crate::json::write::ObjectWriter;

pub(super) fn claims(frame: &Object, frame_type: &str) -> bool {
    frame_type.is_empty() && matches!(frame.get("done").raw(), "true" | "false")
}

#[derive(Default)]
pub(super) struct Ollama {
    reasoning_part: Option<usize>,
}

impl Protocol for Ollama {
    fn comes_once(&self, _: &Frame<'_, str>, line: &Object, stage: Stage) -> bool {
        stage == Stage::Ended && line.get("done").is_true()
    }

    fn read(&mut self, frame: &Frame<'_, str>, line: &Object, turn: &mut Turn, out: &mut Out) -> Result<Read, Error> {
        if !claims(line, "") {
            return Err(expected("an Ollama line, which has a `done` key"));
        }
        if turn.stage == Stage::Failed {
            return Ok(Read::Unknown("line".into()));
        }
        let message = line.object("message")?;
        let calls = message.get("tool_calls").objects()?;
        let is_last = line.get("done").is_true();
        // `/api/generate` has no message.
        let (thinking, text) = if line.has("message") {
            (message.get("thinking"), message.get("content"))
        } else {
            (line.get("thinking"), line.get("response"))
        };
        // With nothing in it, a further last line can only be the same one again.
        if turn.stage == Stage::Ended && is_last && calls.is_empty() && thinking.or(text).is_blank() {
            return Ok(Read::Aside);
        }
        if !turn.is_open() {
            turn.start(TurnStartPayload { model: line.text("model"), ..Default::default() }, out);
        }
        if self.reasoning_part.is_none() && !thinking.is_empty_text() {
            self.reasoning_part = turn.open_part(Body::reasoning(ReasoningBlockKind::Plain), out);
        }
        turn.stream(Channel::Thinking(self.reasoning_part), thinking, out);
        turn.stream(Channel::Answer(None), text, out);

        let mut is_plain = calls.is_empty() && (thinking.is_empty_text() || text.is_empty_text());
        for (name, extra) in [("images", message.get("images")), ("logprobs", line.get("logprobs"))] {
            if !extra.is_blank() {
                is_plain = false;
                out.other(name, extra.json());
            }
        }
        for call in calls {
            let function = call.object("function")?;
            turn.whole_call(call.text("id"), function.text("name"), function.text("arguments"), Text::default(), out);
        }
        if is_last {
            self.end(line, turn, out)?;
        }
        if is_last || !is_plain {
            return Ok(Read::Other);
        }
        let (channel, text) = if thinking.is_empty_text() {
            (Channel::Answer(None), text)
        } else {
            (Channel::Thinking(self.reasoning_part), thinking)
        };
        Ok(Read::delta(Shape::learn(frame, Target::Delta(channel), Some(text), &[line, &message])))
    }
}

impl Ollama {
    fn end(&self, line: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let (input_tokens, output_tokens) = (line.count("prompt_eval_count")?, line.count("eval_count")?);
        let cache_read_tokens = line.count("prompt_eval_cached_count")?;
        turn.usage = Usage { input_tokens, output_tokens, cache_read_tokens, ..Default::default() }.all_included();
        turn.stop = Stop::named(line.text("done_reason"));
        turn.end(&|turn| self.message(turn), out);
        Ok(())
    }

    fn message(&self, turn: &Turn) -> Json {
        let calls = turn.parts().iter().filter_map(|part| part.accepted_call()).map(|call| {
            let function = ObjectWriter::new().text("name", &call.name).json("arguments", &call.input);
            ObjectWriter::new().text_if_any("id", &call.id).object("function", function)
        });
        let reasoning = self.reasoning_part.and_then(|part_index| turn.parts()[part_index].whole_reasoning());
        ObjectWriter::new()
            .text("role", "assistant")
            .text("content", turn.answer.as_str())
            .text_if_any("thinking", reasoning.map_or("", |block| &block.text))
            .list_if_any("tool_calls", calls)
            .finish()
    }
}
