//! Ollama's `/api/chat`. Its SDK raises at a blank line, so there is no ping.

use super::failure::words_of;
use super::reply::{Block, Call, Reply, Stop};
use super::spelling::Spelling;
use super::wire::{HOLE, Wire};
use crate::event::AgentErrorPayload;
use crate::json::write::ObjectWriter;
use crate::time_text::rfc_3339;

#[derive(Default)]
pub(super) struct Ollama;

impl Spelling for Ollama {
    fn open(&mut self, reply: &Reply, wire: &mut Wire) {
        match reply.last() {
            Block::Text(_) => wire.learn_delta(Wire::line, line(reply, message().json("content", HOLE))),
            Block::Thinking(..) => wire.learn_delta(Wire::line, line(reply, message().json("thinking", HOLE))),
            Block::Call(call) => wire.line(line(reply, message().list("tool_calls", [tool_call(call)]))),
            Block::Media(_) => {}
        }
    }

    fn end(&mut self, reply: &Reply, stop: Stop, wire: &mut Wire) {
        wire.line(last_line(reply, message(), stop));
    }

    fn fail(&mut self, _: &Reply, error: &AgentErrorPayload, wire: &mut Wire) {
        wire.line(self.error_body(error));
    }

    fn whole<'a>(&self, reply: &'a Reply, stop: Stop) -> ObjectWriter<'a> {
        let message = message().text("content", &reply.text).text_if_any("thinking", &reply.thinking);
        last_line(reply, message.list_if_any("tool_calls", reply.calls().map(tool_call)), stop)
    }

    fn error_body<'a>(&self, error: &'a AgentErrorPayload) -> ObjectWriter<'a> {
        ObjectWriter::new().text("error", words_of(error))
    }
}

fn message<'a>() -> ObjectWriter<'a> {
    ObjectWriter::of_role("assistant").text("content", "")
}

fn line<'a>(reply: &'a Reply, message: ObjectWriter<'a>) -> ObjectWriter<'a> {
    ObjectWriter::new()
        .text("model", &reply.model)
        .text("created_at", rfc_3339(reply.created))
        .object("message", message)
        .json("done", "false")
}

fn last_line<'a>(reply: &'a Reply, message: ObjectWriter<'a>, stop: Stop) -> ObjectWriter<'a> {
    let reason = match stop {
        Stop::Answered | Stop::Calls => "stop",
        Stop::OutOfTokens | Stop::Paused => "length",
        Stop::Refused => unreachable!("this format has no refusal"),
    };
    line(reply, message)
        .json("done", "true")
        .text("done_reason", reason)
        .count("prompt_eval_count", reply.total_input_tokens())
        .count("eval_count", reply.total_output_tokens())
}

fn tool_call(call: &Call) -> ObjectWriter<'_> {
    let function = ObjectWriter::new().text("name", &call.name).json("arguments", &call.arguments);
    ObjectWriter::new().text("id", &call.id).object("function", function)
}
