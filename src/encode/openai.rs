//! OpenAI Chat Completions.

use super::failure::{names_of, words_of};
use super::reply::{Block, Call, Reply, Stop};
use super::spelling::Spelling;
use super::wire::{HOLE, Wire};
use crate::event::AgentErrorPayload;
use crate::json::write::ObjectWriter;

#[derive(Default)]
pub(super) struct Chat {
    num_calls: usize,
}

impl Spelling for Chat {
    /// A client joins every string of the deltas, so the role comes once.
    fn start(&mut self, reply: &Reply, wire: &mut Wire) {
        wire.data(chunk(reply, ObjectWriter::of_role("assistant").text("content", ""), None));
    }

    fn open(&mut self, reply: &Reply, wire: &mut Wire) {
        let delta = ObjectWriter::new();
        match reply.last() {
            Block::Text(_) => wire.learn_delta(Wire::data, chunk(reply, delta.json("content", HOLE), None)),
            Block::Thinking(..) => {
                wire.learn_delta(Wire::data, chunk(reply, delta.json("reasoning_content", HOLE), None))
            }
            Block::Call(call) => {
                wire.data(chunk(
                    reply,
                    delta.list("tool_calls", [tool_call(call).count("index", self.num_calls)]),
                    None,
                ));
                self.num_calls += 1;
            }
            Block::Media(_) => {}
        }
    }

    fn ping(&mut self, _: &Reply, wire: &mut Wire) {
        wire.comment();
    }

    fn end(&mut self, reply: &Reply, stop: Stop, wire: &mut Wire) {
        wire.data(chunk(reply, with_annotations(ObjectWriter::new(), reply), Some(stop)));
        if reply.asked.delivery.has_usage {
            wire.data(head(reply, "chat.completion.chunk").json("choices", "[]").object("usage", usage(reply)));
        }
        wire.text.push_str("data: [DONE]\n\n");
    }

    fn whole<'a>(&self, reply: &'a Reply, stop: Stop) -> ObjectWriter<'a> {
        let mut message = ObjectWriter::of_role("assistant").text("content", &reply.text);
        if reply.text.is_empty() && stop == Stop::Calls {
            message = message.json("content", "null");
        }
        let message = message
            .text_if_any("reasoning_content", &reply.thinking)
            .list_if_any("tool_calls", reply.calls().map(tool_call));
        let choice = choice("message", with_annotations(message, reply), Some(stop));
        head(reply, "chat.completion").list("choices", [choice]).object("usage", usage(reply))
    }

    fn error_body<'a>(&self, error: &'a AgentErrorPayload) -> ObjectWriter<'a> {
        ObjectWriter::new().object("error", error_object(error))
    }
}

/// Responses has the same.
pub(super) fn error_object(error: &AgentErrorPayload) -> ObjectWriter<'_> {
    let names = names_of(error.cause);
    ObjectWriter::new()
        .text("message", words_of(error))
        .text("type", names.openai_type)
        .json("param", "null")
        .text("code", names.openai_code)
}

fn head<'a>(reply: &'a Reply, object: &'a str) -> ObjectWriter<'a> {
    ObjectWriter::new()
        .text("id", &reply.id)
        .text("object", object)
        .count("created", reply.created.as_secs())
        .text("model", &reply.model)
}

fn chunk<'a>(reply: &'a Reply, delta: ObjectWriter<'a>, stop: Option<Stop>) -> ObjectWriter<'a> {
    head(reply, "chat.completion.chunk").list("choices", [choice("delta", delta, stop)])
}

fn choice<'a>(key: &'a str, message: ObjectWriter<'a>, stop: Option<Stop>) -> ObjectWriter<'a> {
    let reason = match stop {
        None => "null",
        Some(Stop::Answered) => r#""stop""#,
        Some(Stop::Calls) => r#""tool_calls""#,
        Some(Stop::OutOfTokens | Stop::Paused) => r#""length""#,
        Some(Stop::Refused) => r#""content_filter""#,
    };
    ObjectWriter::new().count("index", 0).object(key, message).json("finish_reason", reason)
}

fn tool_call(call: &Call) -> ObjectWriter<'_> {
    let function = ObjectWriter::new().text("name", &call.name).text("arguments", &call.arguments);
    ObjectWriter::new().text("id", &call.id).text("type", "function").object("function", function)
}

fn with_annotations<'a>(message: ObjectWriter<'a>, reply: &'a Reply) -> ObjectWriter<'a> {
    let annotations = reply.citations_in(0..reply.text.len()).map(|(citation, span)| {
        let source = ObjectWriter::new().text("url", &citation.url).text("title", &citation.title);
        ObjectWriter::of_type("url_citation")
            .object("url_citation", source.count("start_index", span.start).count("end_index", span.end))
    });
    message.list_if_any("annotations", annotations)
}

fn usage(reply: &Reply) -> ObjectWriter<'_> {
    ObjectWriter::new()
        .count("prompt_tokens", reply.total_input_tokens())
        .count("completion_tokens", reply.total_output_tokens())
        .count("total_tokens", reply.total_tokens())
        .object("prompt_tokens_details", ObjectWriter::new().count("cached_tokens", reply.cached_tokens()))
        .object("completion_tokens_details", ObjectWriter::new().count("reasoning_tokens", reply.reasoning_tokens()))
}
