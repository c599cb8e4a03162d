//! OpenAI Responses. Each block is one item of the output.

use std::fmt::Write;

use super::openai::error_object;
use super::reply::{Block, Call, Reply, Stop};
use super::spelling::Spelling;
use super::wire::{HOLE, Wire};
use crate::event::AgentErrorPayload;
use crate::json::write::{Draft, ObjectWriter};

#[derive(Default)]
pub(super) struct Responses {
    num_events: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Added,
    Done,
}

impl Responses {
    fn next_number(&mut self) -> u64 {
        self.num_events += 1;
        self.num_events - 1
    }

    fn write(&mut self, event: ObjectWriter, wire: &mut Wire) {
        wire.event(event.count("sequence_number", self.next_number()));
    }

    fn write_item(&mut self, name: &str, reply: &Reply, progress: Progress, wire: &mut Wire) {
        let index = reply.last_index();
        self.write(
            ObjectWriter::of_type(name).count("output_index", index).object("item", item(reply, index, progress)),
            wire,
        );
    }
}

impl Spelling for Responses {
    fn start(&mut self, reply: &Reply, wire: &mut Wire) {
        self.write(ObjectWriter::of_type("response.created").object("response", response(reply, "in_progress")), wire);
    }

    fn open(&mut self, reply: &Reply, wire: &mut Wire) {
        self.write_item("response.output_item.added", reply, Progress::Added, wire);
        match reply.last() {
            Block::Text(_) => {
                let part = output_text(reply, 0..0);
                self.write(about_text("response.content_part.added", reply).object("part", part), wire);
                wire.learn_delta(
                    Wire::event,
                    about_text("response.output_text.delta", reply).json("logprobs", "[]").json("delta", HOLE),
                );
            }
            Block::Thinking(_, seal) if seal.signature.is_empty() => {
                self.write(
                    about_summary("response.reasoning_summary_part.added", reply).object("part", summary_text("")),
                    wire,
                );
                wire.learn_delta(
                    Wire::event,
                    about_summary("response.reasoning_summary_text.delta", reply).json("delta", HOLE),
                );
            }
            Block::Call(call) if call.takes_free_text => {
                self.write(about("response.custom_tool_call_input.delta", reply).with("delta", free_text(call)), wire);
                self.write(about("response.custom_tool_call_input.done", reply).with("input", free_text(call)), wire);
            }
            Block::Call(call) => {
                self.write(about("response.function_call_arguments.delta", reply).text("delta", &call.arguments), wire);
                let done = about("response.function_call_arguments.done", reply).text("name", &call.name);
                self.write(done.text("arguments", &call.arguments), wire);
            }
            Block::Thinking(..) | Block::Media(_) => {}
        }
    }

    fn delta(&mut self, piece: &str, wire: &mut Wire) {
        wire.start_delta(piece);
        _ = write!(wire.text, ",\"sequence_number\":{}}}\n\n", self.next_number());
    }

    fn close(&mut self, reply: &Reply, wire: &mut Wire) {
        let words = reply.words_of(reply.last());
        match reply.last() {
            Block::Text(place) => {
                self.write(
                    about_text("response.output_text.done", reply).text("text", words).json("logprobs", "[]"),
                    wire,
                );
                self.write(
                    about_text("response.content_part.done", reply).object("part", output_text(reply, place.clone())),
                    wire,
                );
            }
            Block::Thinking(..) if !words.is_empty() => {
                self.write(about_summary("response.reasoning_summary_text.done", reply).text("text", words), wire);
                self.write(
                    about_summary("response.reasoning_summary_part.done", reply).object("part", summary_text(words)),
                    wire,
                );
            }
            _ => {}
        }
        self.write_item("response.output_item.done", reply, Progress::Done, wire);
    }

    /// Codex waits for an event, and takes no comment for one.
    fn ping(&mut self, reply: &Reply, wire: &mut Wire) {
        self.write(
            ObjectWriter::of_type("response.in_progress").object("response", response(reply, "in_progress")),
            wire,
        );
    }

    fn end(&mut self, reply: &Reply, stop: Stop, wire: &mut Wire) {
        let name =
            if matches!(stop, Stop::Answered | Stop::Calls) { "response.completed" } else { "response.incomplete" };
        self.write(ObjectWriter::of_type(name).object("response", self.whole(reply, stop)), wire);
    }

    /// Codex acts on the first of these events, and OpenAI's SDK raises only at the second.
    fn fail(&mut self, reply: &Reply, error: &AgentErrorPayload, wire: &mut Wire) {
        let failed = response(reply, "failed").object("error", error_object(error));
        self.write(ObjectWriter::of_type("response.failed").object("response", failed), wire);
        self.write(error_object(error).text("type", "error").object("error", error_object(error)), wire);
    }

    fn whole<'a>(&self, reply: &'a Reply, stop: Stop) -> ObjectWriter<'a> {
        let incomplete = |reason| {
            response(reply, "incomplete").object("incomplete_details", ObjectWriter::new().text("reason", reason))
        };
        let response = match stop {
            Stop::Answered | Stop::Calls => response(reply, "completed"),
            Stop::OutOfTokens | Stop::Paused => incomplete("max_output_tokens"),
            Stop::Refused => incomplete("content_filter"),
        };
        let cached = ObjectWriter::new()
            .count("cached_tokens", reply.cached_tokens())
            .count("cache_write_tokens", reply.cache_write_tokens());
        let usage = ObjectWriter::new()
            .count("input_tokens", reply.total_input_tokens())
            .object("input_tokens_details", cached)
            .count("output_tokens", reply.total_output_tokens())
            .object("output_tokens_details", ObjectWriter::new().count("reasoning_tokens", reply.reasoning_tokens()))
            .count("total_tokens", reply.total_tokens());
        response
            .list("output", (0..reply.blocks.len()).map(|index| item(reply, index, Progress::Done)))
            .object("usage", usage)
    }

    fn error_body<'a>(&self, error: &'a AgentErrorPayload) -> ObjectWriter<'a> {
        ObjectWriter::new().object("error", error_object(error))
    }
}

fn response<'a>(reply: &'a Reply, status: &'a str) -> ObjectWriter<'a> {
    let request = ObjectWriter::copy_of(&reply.asked.members, &[]);
    let echo = |key, usual| Some(request.json_at(key)).filter(|json| !json.is_empty()).unwrap_or(usual);
    ObjectWriter::new()
        .text("id", &reply.id)
        .text("object", "response")
        .count("created_at", reply.created.as_secs())
        .text("model", &reply.model)
        .text("status", status)
        .json("output", "[]")
        .json("parallel_tool_calls", echo("parallel_tool_calls", "true"))
        .json("tool_choice", echo("tool_choice", r#""auto""#))
        .json("tools", echo("tools", "[]"))
}

fn item_id(reply: &Reply, index: usize) -> String {
    let prefix = match &reply.blocks[index] {
        Block::Text(_) | Block::Media(_) => "msg",
        Block::Thinking(..) => "rs",
        Block::Call(call) if call.takes_free_text => "ctc",
        Block::Call(_) => "fc",
    };
    format!("{prefix}_{}_{index}", reply.token)
}

fn item(reply: &Reply, index: usize, progress: Progress) -> ObjectWriter<'_> {
    let (block, is_done) = (&reply.blocks[index], progress == Progress::Done);
    let start = |kind| ObjectWriter::of_type(kind).text("id", item_id(reply, index));
    let status = if is_done { "completed" } else { "in_progress" };
    match block {
        Block::Text(place) => {
            let content = is_done.then(|| output_text(reply, place.clone()));
            start("message").text("role", "assistant").text("status", status).list("content", content)
        }
        Block::Thinking(place, seal) => {
            let summary = (!place.is_empty()).then(|| summary_text(reply.words_of(block)));
            start("reasoning")
                .list("summary", summary)
                .text_if_any("encrypted_content", if is_done { &seal.signature } else { "" })
        }
        Block::Call(call) => {
            let (kind, key, input) = if call.takes_free_text {
                ("custom_tool_call", "input", free_text(call))
            } else {
                ("function_call", "arguments", Draft::Text((&call.arguments).into()))
            };
            let named = start(kind)
                .text("call_id", &call.id)
                .text("name", &call.name)
                .text_if_any("namespace", &call.namespace);
            named.with(key, if is_done { input } else { Draft::Text("".into()) }).text("status", status)
        }
        Block::Media(_) => unreachable!("this format has no media"),
    }
}

/// A model that has not kept to the schema is passed on as it spoke, so that the tool can tell it what is wrong.
fn free_text(call: &Call) -> Draft<'_> {
    let arguments = ObjectWriter::copy_of(&call.arguments, &[]);
    Draft::Text(if arguments.json_at("input").starts_with('"') {
        arguments.text_at("input")
    } else {
        (&call.arguments).into()
    })
}

fn output_text(reply: &Reply, place: std::ops::Range<usize>) -> ObjectWriter<'_> {
    let annotations = reply.citations_in(place.clone()).filter(|_| !place.is_empty()).map(|(citation, span)| {
        let source = ObjectWriter::of_type("url_citation").text("url", &citation.url).text("title", &citation.title);
        source.count("start_index", span.start).count("end_index", span.end)
    });
    ObjectWriter::of_type("output_text").text("text", &reply.text[place.clone()]).list("annotations", annotations)
}

fn summary_text(text: &str) -> ObjectWriter<'_> {
    ObjectWriter::of_type("summary_text").text("text", text)
}

fn about<'a>(name: &'a str, reply: &Reply) -> ObjectWriter<'a> {
    ObjectWriter::of_type(name)
        .text("item_id", item_id(reply, reply.last_index()))
        .count("output_index", reply.last_index())
}

fn about_text<'a>(name: &'a str, reply: &Reply) -> ObjectWriter<'a> {
    about(name, reply).count("content_index", 0)
}

fn about_summary<'a>(name: &'a str, reply: &Reply) -> ObjectWriter<'a> {
    about(name, reply).count("summary_index", 0)
}
