//! AG-UI, the one format here that tells of a whole run, with its tools, subagents and questions.

use std::collections::{BTreeMap, HashMap};

use super::failure::{names_of, words_of};
use super::reply::{Block, Reply, Stop};
use super::spelling::Spelling;
use super::wire::{HOLE, Wire};
use crate::event::{AgentErrorPayload, AgentEvent, InputRequiredPayload, StopReason};
use crate::field::{Json, Text};
use crate::json::write::ObjectWriter;

#[derive(Default)]
pub(super) struct AgUi {
    agent: Agent,
    ids: Ids,
    /// By the numbers of their ids, which gives the order in which they came.
    pending_calls: BTreeMap<usize, Text>,
    questions: BTreeMap<Text, Json>,
}

/// Makes up ids, of which no two are equal.
#[derive(Default)]
struct Ids {
    token: String,
    count: usize,
}

/// The run's own agent, or a subagent.
#[derive(Default)]
struct Agent {
    /// "" for the run's own.
    subagent_id: Text,
    open: Option<(Channel, Text)>,
    /// The message that its next calls belong to.
    message_id: Text,
    /// Those that have no result yet, by the source's ids.
    calls: HashMap<Text, OpenCall>,
}

struct OpenCall {
    number: usize,
    id: Text,
    name: Text,
    child: Option<Box<Agent>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Channel {
    Text,
    Reasoning,
}

/// What became of a subagent.
#[derive(Clone, Copy)]
enum Outcome<'a> {
    Answered(&'a str),
    Failed(&'a str),
    Suspended,
}

impl Ids {
    fn next(&mut self) -> Text {
        self.count += 1;
        format!("{}-{}", self.token, self.count).into()
    }
}

impl Spelling for AgUi {
    fn start(&mut self, reply: &Reply, wire: &mut Wire) {
        self.ids.token.clone_from(&reply.token);
        wire.data(about_run("RUN_STARTED", reply));
    }

    fn open(&mut self, reply: &Reply, wire: &mut Wire) {
        let channel = match reply.last() {
            Block::Text(_) | Block::Media(_) => Channel::Text,
            Block::Thinking(..) => Channel::Reasoning,
            Block::Call(call) => {
                let number = self.agent.announce(
                    &call.source_id,
                    call.id.clone(),
                    &call.name,
                    &call.arguments,
                    &mut self.ids,
                    wire,
                );
                self.pending_calls.insert(number, call.id.clone());
                return;
            }
        };
        self.agent.open_message(channel, &mut self.ids, wire);
        wire.learn_delta(Wire::data, self.agent.content().json("delta", HOLE));
    }

    fn close(&mut self, reply: &Reply, wire: &mut Wire) {
        let signature = if let Block::Thinking(_, seal) = reply.last() { &seal.signature } else { "" };
        self.agent.close_message(signature, wire);
    }

    fn tell(&mut self, event: &AgentEvent, _: &Reply, wire: &mut Wire) {
        match event {
            AgentEvent::InputRequired(question) => self.ask(question, wire),
            AgentEvent::InputAnswered(answer) => _ = self.questions.remove(&answer.id),
            AgentEvent::ToolResult(done) => {
                if let Some(call) = self.agent.calls.get(&done.result.tool_use_id) {
                    self.pending_calls.remove(&call.number);
                }
            }
            _ => {}
        }
        self.agent.tell(event, &mut self.ids, wire);
    }

    fn ping(&mut self, _: &Reply, wire: &mut Wire) {
        wire.comment();
    }

    fn end(&mut self, reply: &Reply, stop: Stop, wire: &mut Wire) {
        let (outcome, of_children) = if stop == Stop::Paused {
            (ObjectWriter::of_type("interrupt").list("interrupts", self.questions.values()), Outcome::Suspended)
        } else {
            let pending = self.pending_calls.values().filter(|_| stop == Stop::Calls);
            (
                ObjectWriter::of_type("success").list_if_any("pendingToolCallIds", pending),
                Outcome::Failed("The run ended first."),
            )
        };
        self.agent.end_children(of_children, wire);
        wire.data(about_run("RUN_FINISHED", reply).object("outcome", outcome).list("usage", [usage(reply)]));
    }

    fn fail(&mut self, reply: &Reply, error: &AgentErrorPayload, wire: &mut Wire) {
        wire.data(self.error_body(error).list("usage", [usage(reply)]));
    }

    fn whole<'a>(&self, _: &'a Reply, _: Stop) -> ObjectWriter<'a> {
        unreachable!("this format is always streamed")
    }

    fn error_body<'a>(&self, error: &'a AgentErrorPayload) -> ObjectWriter<'a> {
        ObjectWriter::of_type("RUN_ERROR")
            .text("message", words_of(error))
            .text("code", names_of(error.cause).openai_code)
    }
}

impl AgUi {
    fn ask(&mut self, question: &InputRequiredPayload, wire: &mut Wire) {
        let source_id = &question.tool_use_id;
        if !source_id.is_empty() && !self.agent.calls.contains_key(source_id) {
            self.agent.announce(
                source_id,
                source_id.clone(),
                &question.tool_name,
                &question.input_json,
                &mut self.ids,
                wire,
            );
        }
        let call_id = self.agent.calls.get(source_id).map_or("", |call| &call.id);
        let reason = if question.tool_name.is_empty() { "input_required" } else { "tool_call" };
        let interrupt =
            ObjectWriter::new().text("id", &question.id).text("reason", reason).text("message", &question.message);
        self.questions.insert(question.id.clone(), interrupt.text_if_any("toolCallId", call_id).finish());
    }
}

impl Agent {
    fn event<'a>(&'a self, name: &'a str) -> ObjectWriter<'a> {
        ObjectWriter::of_type(name).text_if_any("subagentRunId", &self.subagent_id)
    }

    fn open_message(&mut self, channel: Channel, ids: &mut Ids, wire: &mut Wire) {
        self.close_message("", wire);
        let id = ids.next();
        if channel == Channel::Text {
            wire.data(self.event("TEXT_MESSAGE_START").text("messageId", &id).text("role", "assistant"));
            self.message_id = id.clone();
        } else {
            wire.data(self.event("REASONING_START").text("messageId", &id));
            wire.data(self.event("REASONING_MESSAGE_START").text("messageId", &id).text("role", "reasoning"));
        }
        self.open = Some((channel, id));
    }

    /// A delta of the open message, without its text.
    fn content(&self) -> ObjectWriter<'_> {
        let (channel, id) = self.open.as_ref().expect("a message is open");
        self.event(if *channel == Channel::Text { "TEXT_MESSAGE_CONTENT" } else { "REASONING_MESSAGE_CONTENT" })
            .text("messageId", id)
    }

    fn close_message(&mut self, signature: &str, wire: &mut Wire) {
        match self.open.take() {
            None => {}
            Some((Channel::Text, id)) => wire.data(self.event("TEXT_MESSAGE_END").text("messageId", &id)),
            Some((Channel::Reasoning, id)) => {
                wire.data(self.event("REASONING_MESSAGE_END").text("messageId", &id));
                if !signature.is_empty() {
                    let value =
                        self.event("REASONING_ENCRYPTED_VALUE").text("subtype", "message").text("entityId", &id);
                    wire.data(value.text("encryptedValue", signature));
                }
                wire.data(self.event("REASONING_END").text("messageId", &id));
            }
        }
    }

    /// Writes a whole call, and gives its number.
    fn announce(
        &mut self,
        source_id: &Text,
        id: Text,
        name: &Text,
        arguments: &Json,
        ids: &mut Ids,
        wire: &mut Wire,
    ) -> usize {
        self.close_message("", wire);
        let made_up = ids.next();
        // A subagent knows nothing of the ids that the others use.
        let id = if id.is_empty() || !self.subagent_id.is_empty() { made_up } else { id };
        if self.message_id.is_empty() {
            self.message_id = ids.next();
        }
        let start = self.event("TOOL_CALL_START").text("toolCallId", &id).text("toolCallName", name);
        wire.data(start.text("parentMessageId", &self.message_id));
        wire.data(
            self.event("TOOL_CALL_ARGS")
                .text("toolCallId", &id)
                .text("delta", if arguments.is_empty() { "{}" } else { arguments }),
        );
        wire.data(self.event("TOOL_CALL_END").text("toolCallId", &id));
        if let Some(child) = self
            .calls
            .insert(source_id.clone(), OpenCall { number: ids.count, id, name: name.clone(), child: None })
            .and_then(|call| call.child)
        {
            child.end(Outcome::Failed("Another call took its id."), wire);
        }
        ids.count
    }

    /// A subagent's deltas come this way too.
    fn tell(&mut self, event: &AgentEvent, ids: &mut Ids, wire: &mut Wire) {
        match event {
            AgentEvent::TextDelta(piece) => self.say(Channel::Text, &piece.delta, ids, wire),
            AgentEvent::ThinkingDelta(piece) => self.say(Channel::Reasoning, &piece.delta, ids, wire),
            AgentEvent::ToolCall(offer) => {
                _ = self.announce(
                    &offer.call.id,
                    offer.call.id.clone(),
                    &offer.call.name,
                    &offer.call.input_json,
                    ids,
                    wire,
                )
            }
            AgentEvent::ToolExecuting(begun) if !self.calls.contains_key(&begun.tool_use_id) => {
                self.announce(&begun.tool_use_id, begun.tool_use_id.clone(), &begun.name, &begun.input_json, ids, wire);
            }
            AgentEvent::ToolResult(done) => {
                let result = &done.result;
                // A call that was refused has nothing but its result.
                if !self.calls.contains_key(&result.tool_use_id) {
                    self.announce(
                        &result.tool_use_id,
                        result.tool_use_id.clone(),
                        &done.name,
                        &Json::default(),
                        ids,
                        wire,
                    );
                }
                let Some(call) = self.calls.remove(&result.tool_use_id) else { return };
                if let Some(child) = call.child {
                    child.end(
                        if result.is_error {
                            Outcome::Failed(&result.content)
                        } else {
                            Outcome::Answered(&result.content)
                        },
                        wire,
                    );
                }
                self.close_message("", wire);
                self.message_id = Text::default();
                let content =
                    if result.is_error { format!("Error: {}", result.content).into() } else { result.content.clone() };
                wire.data(
                    self.event("TOOL_CALL_RESULT")
                        .text("messageId", &ids.next())
                        .text("toolCallId", &call.id)
                        .text("content", &content),
                );
            }
            AgentEvent::Subagent(inner) => self.tell_of_child(&inner.tool_use_id, &inner.event, ids, wire),
            _ => {}
        }
    }

    fn say(&mut self, channel: Channel, piece: &str, ids: &mut Ids, wire: &mut Wire) {
        if piece.is_empty() {
            return;
        }
        if self.open.as_ref().is_none_or(|(open, _)| *open != channel) {
            self.open_message(channel, ids, wire);
        }
        wire.data(self.content().text("delta", piece));
    }

    fn tell_of_child(&mut self, source_id: &Text, event: &AgentEvent, ids: &mut Ids, wire: &mut Wire) {
        let Some(call) = self.calls.get_mut(source_id) else { return };
        let mut child = call.child.take().unwrap_or_else(|| {
            let child = Box::new(Agent { subagent_id: ids.next(), ..Agent::default() });
            let started = child.event("SUBAGENT_STARTED").text("name", &call.name).text("parentToolCallId", &call.id);
            wire.data(started.text_if_any("parentSubagentRunId", &self.subagent_id));
            child
        });
        match event {
            AgentEvent::Complete(end) if end.result.stop_reason == StopReason::EndTurn => {
                child.end(Outcome::Answered(&end.result.answer), wire)
            }
            AgentEvent::Complete(_) => child.end(Outcome::Failed("It stopped before it had a whole answer."), wire),
            AgentEvent::Error(error) => child.end(Outcome::Failed(&error.message), wire),
            event => {
                child.tell(event, ids, wire);
                call.child = Some(child);
            }
        }
    }

    fn end_children(&mut self, outcome: Outcome, wire: &mut Wire) {
        let mut calls: Vec<_> = self.calls.values_mut().collect();
        calls.sort_by_key(|call| call.number);
        calls.into_iter().filter_map(|call| call.child.take()).for_each(|child| child.end(outcome, wire));
    }

    /// For a subagent.
    fn end(mut self, outcome: Outcome, wire: &mut Wire) {
        self.close_message("", wire);
        self.end_children(
            if let Outcome::Answered(_) = outcome { Outcome::Failed("Its parent ended first.") } else { outcome },
            wire,
        );
        wire.data(match outcome {
            Outcome::Answered(answer) => self.event("SUBAGENT_FINISHED").text("result", answer),
            Outcome::Suspended => self.event("SUBAGENT_FINISHED").object("outcome", ObjectWriter::of_type("suspended")),
            Outcome::Failed(words) => self.event("SUBAGENT_ERROR").text("message", words),
        });
    }
}

fn about_run<'a>(name: &'a str, reply: &'a Reply) -> ObjectWriter<'a> {
    let request = ObjectWriter::copy_of(&reply.asked.members, &[]);
    let echo = |key, usual: &'a str| Some(request.text_at(key)).filter(|id| !id.is_empty()).unwrap_or(usual.into());
    ObjectWriter::of_type(name).text("threadId", echo("threadId", &reply.token)).text("runId", echo("runId", &reply.id))
}

fn usage(reply: &Reply) -> ObjectWriter<'_> {
    ObjectWriter::new()
        .text("model", &reply.model)
        .count("inputTokens", reply.total_input_tokens())
        .count("outputTokens", reply.total_output_tokens())
        .count("totalTokens", reply.total_tokens())
        .count("reasoningTokens", reply.reasoning_tokens())
        .count("cachedInputTokens", reply.cached_tokens())
        .count("cacheWriteInputTokens", reply.cache_write_tokens())
}
