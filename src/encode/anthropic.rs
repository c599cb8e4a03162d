//! Anthropic Messages. It has no citations here, since the service refuses one that comes back without its source.

use super::failure::{names_of, words_of};
use super::reply::{Block, Call, Reply, Stop};
use super::spelling::Spelling;
use super::wire::{HOLE, Wire};
use crate::event::AgentErrorPayload;
use crate::json::write::ObjectWriter;

#[derive(Default)]
pub(super) struct Anthropic;

impl Spelling for Anthropic {
    fn start(&mut self, reply: &Reply, wire: &mut Wire) {
        let usage = ObjectWriter::new().count("input_tokens", reply.early_input_tokens).count("output_tokens", 0);
        let message = message(reply).json("content", "[]").json("stop_reason", "null").object("usage", usage);
        wire.event(ObjectWriter::of_type("message_start").object("message", message));
    }

    fn open(&mut self, reply: &Reply, wire: &mut Wire) {
        let start = match reply.last() {
            Block::Call(call) => tool_use(call).json("input", "{}"),
            block @ Block::Thinking(_, seal) if !seal.is_redacted => content(reply, block).text("signature", ""),
            block => content(reply, block),
        };
        wire.event(about("content_block_start", reply).object("content_block", start));
        match reply.last() {
            Block::Text(_) => {
                wire.learn_delta(Wire::event, delta(reply, ObjectWriter::of_type("text_delta").json("text", HOLE)))
            }
            Block::Thinking(..) => wire
                .learn_delta(Wire::event, delta(reply, ObjectWriter::of_type("thinking_delta").json("thinking", HOLE))),
            Block::Call(call) => wire
                .event(delta(reply, ObjectWriter::of_type("input_json_delta").text("partial_json", &call.arguments))),
            Block::Media(_) => {}
        }
    }

    fn close(&mut self, reply: &Reply, wire: &mut Wire) {
        if let Block::Thinking(_, seal) = reply.last()
            && !seal.signature.is_empty()
            && !seal.is_redacted
        {
            wire.event(delta(reply, ObjectWriter::of_type("signature_delta").text("signature", &seal.signature)));
        }
        wire.event(about("content_block_stop", reply));
    }

    fn ping(&mut self, _: &Reply, wire: &mut Wire) {
        wire.event(ObjectWriter::of_type("ping"));
    }

    fn end(&mut self, reply: &Reply, stop: Stop, wire: &mut Wire) {
        let delta = ObjectWriter::new().text("stop_reason", reason(stop)).json("stop_sequence", "null");
        wire.event(ObjectWriter::of_type("message_delta").object("delta", delta).object("usage", usage(reply)));
        wire.event(ObjectWriter::of_type("message_stop"));
    }

    fn fail(&mut self, _: &Reply, error: &AgentErrorPayload, wire: &mut Wire) {
        wire.event(self.error_body(error));
    }

    fn whole<'a>(&self, reply: &'a Reply, stop: Stop) -> ObjectWriter<'a> {
        let blocks = reply.blocks.iter().map(|block| content(reply, block));
        message(reply).list("content", blocks).text("stop_reason", reason(stop)).object("usage", usage(reply))
    }

    fn error_body<'a>(&self, error: &'a AgentErrorPayload) -> ObjectWriter<'a> {
        let inner = ObjectWriter::of_type(names_of(error.cause).anthropic_type).text("message", words_of(error));
        ObjectWriter::of_type("error").object("error", inner)
    }
}

fn message(reply: &Reply) -> ObjectWriter<'_> {
    ObjectWriter::of_type("message")
        .text("id", &reply.id)
        .text("role", "assistant")
        .text("model", &reply.model)
        .json("stop_sequence", "null")
}

fn content<'a>(reply: &'a Reply, block: &'a Block) -> ObjectWriter<'a> {
    match block {
        Block::Text(_) | Block::Media(_) => ObjectWriter::of_type("text").text("text", reply.words_of(block)),
        Block::Thinking(_, seal) if seal.is_redacted => {
            ObjectWriter::of_type("redacted_thinking").text("data", &seal.signature)
        }
        Block::Thinking(_, seal) => {
            ObjectWriter::of_type("thinking").text("thinking", reply.words_of(block)).text("signature", &seal.signature)
        }
        Block::Call(call) => tool_use(call).json("input", &call.arguments),
    }
}

fn tool_use(call: &Call) -> ObjectWriter<'_> {
    ObjectWriter::of_type("tool_use")
        .text("id", &call.id)
        .text("name", &call.name)
        .text_if_any("toolset_name", &call.namespace)
}

fn about<'a>(name: &'a str, reply: &Reply) -> ObjectWriter<'a> {
    ObjectWriter::of_type(name).count("index", reply.last_index())
}

fn delta<'a>(reply: &Reply, delta: ObjectWriter<'a>) -> ObjectWriter<'a> {
    about("content_block_delta", reply).object("delta", delta)
}

fn reason(stop: Stop) -> &'static str {
    match stop {
        Stop::Answered => "end_turn",
        Stop::Calls => "tool_use",
        Stop::OutOfTokens | Stop::Paused => "max_tokens",
        Stop::Refused => "refusal",
    }
}

fn usage(reply: &Reply) -> ObjectWriter<'_> {
    ObjectWriter::new()
        .count("input_tokens", reply.total_input_tokens() - reply.cached_tokens() - reply.cache_write_tokens())
        .count("cache_read_input_tokens", reply.cached_tokens())
        .count("cache_creation_input_tokens", reply.cache_write_tokens())
        .count("output_tokens", reply.total_output_tokens())
}
