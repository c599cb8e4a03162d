//! The messages, reasoning and calls of an AG-UI run, which are known by id and may interleave.

use std::collections::{BTreeMap, HashMap};

use crate::dialect::provider::{Body, Out, Part, Runner, Turn};
use crate::dialect::shape::Channel;
use crate::event::{ReasoningBlockKind, ToolResult};
use crate::field::{Json, Text};
use crate::json::value::Object;
use crate::json::write::ObjectWriter;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EntityKind {
    Message,
    Reasoning,
    Call,
}

#[derive(Default)]
pub(super) struct Entities {
    /// The part indexes by id. A server may use one id for its reasoning and its answer.
    messages: HashMap<Text, usize>,
    reasoning: HashMap<Text, usize>,
    calls: HashMap<Text, usize>,
    /// By part index: each message's id, and the part indexes of the calls that it made.
    details: BTreeMap<usize, (Text, Vec<usize>)>,
    /// What a chunk without an id continues, for the run's own agent under "" and for each subagent.
    open_chunks: HashMap<Text, (EntityKind, usize)>,
    /// How often that has changed, which the fast path must know.
    chunk_changes: u64,
}

impl Entities {
    pub fn chunk_changes(&self) -> u64 {
        self.chunk_changes
    }

    pub fn close_chunk(&mut self, agent: &Text) {
        if !self.open_chunks.is_empty() && self.open_chunks.remove(agent).is_some() {
            self.chunk_changes += 1;
        }
    }

    pub fn close_all_chunks(&mut self) {
        self.open_chunks = HashMap::new();
    }

    /// Whether an event that gave no channel is about a call that never began, or whose keys cannot be read.
    pub fn is_for_no_call(&self, event: &Object) -> bool {
        let continues_call = matches!(self.open_chunks.get(&*event.str("subagentRunId")), Some((EntityKind::Call, _)));
        !continues_call && self.call_with_id(&event.str("toolCallId")).is_none()
    }

    pub fn call_with_id(&self, id: &str) -> Option<usize> {
        self.calls.get(id).copied()
    }

    fn by_id(&mut self, kind: EntityKind) -> &mut HashMap<Text, usize> {
        match kind {
            EntityKind::Message => &mut self.messages,
            EntityKind::Reasoning => &mut self.reasoning,
            EntityKind::Call => &mut self.calls,
        }
    }

    /// Where the event's `delta` goes; `None` if it is about no answer, reasoning or open call.
    pub fn channel_of(
        &mut self,
        kind: EntityKind,
        step: &str,
        event: &Object,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Option<Channel> {
        let id = event.text(id_key(kind));
        let agent = event.text("subagentRunId");
        let open_chunk = self.open_chunks.get(&agent).copied();
        let continued = open_chunk.filter(|&(open, _)| step == "CHUNK" && id.is_empty() && open == kind);
        let mut part_index = continued.map(|(_, part_index)| part_index).or(self.by_id(kind).get(&id).copied());
        // Some servers number the calls of each model turn anew.
        if kind == EntityKind::Call
            && event.has("toolCallName")
            && part_index.is_some_and(|part_index| turn.unsettled_call(part_index).is_none())
        {
            part_index = None;
        }
        // Nor need a message's id differ from that of a tool's result, or of a subagent's message.
        let is_aside = |part_index: usize, turn: &Turn| matches!(turn.parts()[part_index].body, Body::Verbatim);
        if part_index.is_some_and(|part_index| {
            is_aside(part_index, turn) && (step == "START" || !turn.parts()[part_index].sent.is_empty())
        }) {
            part_index = None;
        }
        if part_index.is_none() {
            part_index = self.open(kind, id, event, turn, out);
        }
        if step == "CHUNK" && open_chunk != part_index.map(|part_index| (kind, part_index)) {
            self.close_chunk(&agent);
            if let Some(part_index) = part_index
                && (agent.is_empty() || turn.take_entry(agent.len(), out))
            {
                self.open_chunks.insert(agent, (kind, part_index));
                self.chunk_changes += 1;
            }
        }
        match kind {
            _ if part_index.is_some_and(|part_index| is_aside(part_index, turn)) => None,
            EntityKind::Message => Some(Channel::Answer(part_index)),
            EntityKind::Reasoning => Some(Channel::Thinking(part_index)),
            EntityKind::Call => turn.unsettled_call(part_index?).and(part_index).map(Channel::Arguments),
        }
    }

    fn open(&mut self, kind: EntityKind, id: Text, event: &Object, turn: &mut Turn, out: &mut Out) -> Option<usize> {
        let body = match kind {
            EntityKind::Call => return self.open_call(id, event, turn, out),
            _ if !event.get("subagentRunId").is_blank() => Body::Verbatim,
            EntityKind::Reasoning => Body::reasoning(ReasoningBlockKind::Plain),
            EntityKind::Message if matches!(&*event.str("role"), "" | "assistant") => Body::text(),
            EntityKind::Message => Body::Verbatim,
        };
        self.open_message(kind, id, body, turn, out)
    }

    fn open_message(
        &mut self,
        kind: EntityKind,
        id: Text,
        body: Body,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Option<usize> {
        turn.take(id.len(), "the turn's calls and blocks", out);
        let part_index = turn.open_part(body, out)?;
        self.details.insert(part_index, (id.clone(), Vec::new()));
        self.by_id(kind).insert(id, part_index);
        Some(part_index)
    }

    fn open_call(&mut self, id: Text, event: &Object, turn: &mut Turn, out: &mut Out) -> Option<usize> {
        if !event.has("toolCallName") {
            return None;
        }
        let parent_id = event.text("parentMessageId").or(&id).clone();
        let known = self
            .messages
            .get(&parent_id)
            .copied()
            .filter(|&part_index| matches!(turn.parts()[part_index].body, Body::Text(_)));
        let parent = known.or_else(|| self.open_message(EntityKind::Message, parent_id, Body::text(), turn, out))?;
        let part_index = turn.start_call(id.clone(), event.text("toolCallName"), Runner::Caller, out)?;
        self.details.get_mut(&parent)?.1.push(part_index);
        self.calls.insert(id, part_index);
        Some(part_index)
    }

    /// A call's end does not say who runs it, and it may even reopen. So it waits for the run's.
    pub fn end(&mut self, kind: EntityKind, event: &Object, turn: &mut Turn, out: &mut Out) {
        if let Some(&part_index) = self.by_id(kind).get(&*event.str(id_key(kind))) {
            turn.close_part(part_index, out);
        } else if kind == EntityKind::Call && !turn.has_lost_frames() && !turn.is_past_limit() {
            turn.report_damage("a tool call ended that had not begun", out);
        }
    }

    /// A result shows that the server ran the call, which may be of an earlier run.
    pub fn add_result(&mut self, event: &Object, turn: &mut Turn, out: &mut Out) {
        let (call_id, content) = (event.text("toolCallId"), event.get("content"));
        if let Some(call) = self.call_with_id(&call_id).and_then(|part_index| turn.unsettled_call(part_index)) {
            let (name, input) = (call.name.clone(), call.leave_to_server());
            turn.server_runs(call_id.clone(), name, input, out);
        }
        let id = event.text("messageId").or(&call_id).clone();
        let message = ObjectWriter::new().text("id", &id).text("role", "tool").text("toolCallId", &call_id);
        let message = message.json("content", if content.is_present() { content.raw() } else { "\"\"" }).finish();
        let Some(part_index) = turn.add_verbatim(&message, out) else { return };
        if !self.messages.contains_key(&id) && turn.take(id.len(), "the turn's calls and blocks", out) {
            self.messages.insert(id, part_index);
        }
        let result = ToolResult { tool_use_id: call_id, content: content.text(), is_error: false };
        turn.server_result(result, if content.is_string() { Json::default() } else { content.json() }, out);
    }

    pub fn add_signature(&mut self, event: &Object, turn: &mut Turn, out: &mut Out) {
        let (id, signature) = (event.text("entityId"), event.text("encryptedValue"));
        let is_of_call = event.str("subtype") == "tool-call";
        let known = if is_of_call { self.calls.get(&id) } else { self.reasoning.get(&id).or(self.messages.get(&id)) };
        let part_index = match known {
            Some(&part_index) => Some(part_index),
            None if is_of_call => return out.pass_frame_on("REASONING_ENCRYPTED_VALUE"),
            None => self.open(EntityKind::Reasoning, id, event, turn, out),
        };
        let Some(part_index) = part_index else { return };
        turn.keep_signature(part_index, signature.clone(), out);
        if turn.take(signature.len(), "the turn's reasoning", out)
            && let Body::Reasoning(block) = &mut turn.part(part_index).body
        {
            block.kind = ReasoningBlockKind::Thinking;
            block.signature = Some(signature);
        }
    }

    /// The run's messages, as the next run's input has them.
    pub fn messages<'a>(&'a self, turn: &'a Turn) -> impl Iterator<Item = ObjectWriter<'a>> {
        let write = |(part_index, part): (usize, &'a Part)| {
            Some(self.message(part_index, part, turn)?.text_if_any("encryptedValue", &part.signature))
        };
        turn.parts().iter().enumerate().filter_map(write)
    }

    fn message<'a>(&'a self, part_index: usize, part: &'a Part, turn: &'a Turn) -> Option<ObjectWriter<'a>> {
        if !part.sent.is_empty() {
            return Some(ObjectWriter::copy_of(&part.sent, &[]));
        }
        let (id, calls) = self.details.get(&part_index)?;
        let message = ObjectWriter::new().text("id", id);
        if let Some(block) = part.whole_reasoning() {
            return Some(message.text("role", "reasoning").text("content", &block.text));
        }
        let write_call = |&part_index: &usize| {
            let part = &turn.parts()[part_index];
            let call = part.accepted_call()?;
            let arguments = if call.input.starts_with('{') { &call.input } else { call.arguments() };
            Some(call.as_function(arguments).text_if_any("encryptedValue", &part.signature))
        };
        let (text, calls) = (turn.text_of(part), calls.iter().filter_map(write_call).collect::<Vec<_>>());
        if text.is_empty() && calls.is_empty() {
            return None;
        }
        Some(message.text("role", "assistant").text_if_any("content", text).list_if_any("toolCalls", calls))
    }
}

fn id_key(kind: EntityKind) -> &'static str {
    if kind == EntityKind::Call { "toolCallId" } else { "messageId" }
}
