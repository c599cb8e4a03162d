//! The updates of one agent in one prompt: its messages, its calls and its plan.

use std::collections::HashMap;

use crate::dialect::coding::prompt::{Given, Messages, Prompt};
use crate::dialect::coding::{claude_tools, location, named};
use crate::dialect::sink::Out;
use crate::error::Error;
use crate::event::{
    AgentCommand, AgentEvent, CommandsUpdatedPayload, ContextUsedPayload, FileDiff, InputOption, InputRequiredPayload,
    MediaPayload, ToolCallStartedPayload, ToolDetails, ToolExecutingPayload, ToolResult, ToolResultPayload,
};
use crate::field::{Json, List, Text};
use crate::json::value::{Object, Value};
use crate::json::write::ObjectWriter;

#[derive(Default)]
pub(super) struct Run {
    text_id: Text,
    thinking_id: Text,
    open_calls: HashMap<Text, Call>,
    num_calls: u32,
}

/// What the updates of a call have said so far.
#[derive(Default)]
struct Call {
    name: Text,
    input_json: Json,
    details: ToolDetails,
    content: Text,
    output_json: Json,
    is_executing: bool,
    /// Kept, so that an update costs no more than its own size.
    size_of_locations: usize,
    size_of_diffs: usize,
}

fn enter_message(known_id: &mut Text, update: &Object, messages: &mut Messages) {
    let id = update.text("messageId");
    if !id.is_empty() && id != *known_id {
        *known_id = id;
        messages.end_message();
    }
}

impl Run {
    /// For an update that the session's own agent and a subagent may both send.
    pub fn read_update(&mut self, update: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let (kind, content) = (update.str("sessionUpdate"), update.get("content").object_or_empty());
        let plan = update.get("plan").object_or_empty();
        match (&*kind, &*content.str("type")) {
            ("agent_message_chunk", "text") => {
                enter_message(&mut self.text_id, update, &mut prompt.text);
                prompt.add_text(content.text("text"), out);
            }
            ("agent_thought_chunk", "text") => {
                enter_message(&mut self.thinking_id, update, &mut prompt.thinking);
                prompt.add_thinking(content.text("text"), out);
            }
            ("agent_message_chunk" | "agent_thought_chunk", "image" | "audio") => {
                let url = if content.get("data").is_blank() { content.text("uri") } else { Text::default() };
                let media = MediaPayload { mime_type: content.text("mimeType"), base64: content.text("data"), url };
                prompt.give(AgentEvent::Media(media), out);
            }
            ("tool_call" | "tool_call_update", _) => self.read_call(&kind, update, prompt, out)?,
            ("plan", _) => prompt.set_plan(claude_tools::plan(update.get("entries"))?, out),
            ("plan_update", _) if plan.has("entries") => prompt.set_plan(claude_tools::plan(plan.get("entries"))?, out),
            ("plan_removed", _) if prompt.is_open => prompt.set_plan(List::default(), out),
            ("compaction_update", _) => read_compaction(update, prompt, out),
            ("usage_update", _) => out.emit(AgentEvent::ContextUsed(context_in(update))),
            ("available_commands_update", _) => out.emit(AgentEvent::CommandsUpdated(commands_in(update))),
            _ => out.pass_frame_on(&kind),
        }
        Ok(())
    }

    fn read_call(&mut self, kind: &str, update: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let (id, status) = (update.text("toolCallId"), update.str("status"));
        let has_ended = matches!(&*status, "completed" | "failed");
        let is_known = self.open_calls.contains_key(&id);
        // Some agents use a finished call's id again, and some send a last update after the call or the run has ended.
        let is_late = if kind == "tool_call" {
            has_ended && prompt.was_given(Given::Result, &id)
        } else {
            !prompt.is_open && out.run_ended || prompt.was_given(Given::Result, &id)
        };
        if is_late && !is_known {
            out.pass_frame_on(kind);
            return Ok(());
        }
        if kind == "tool_call" {
            prompt.end_message();
        }
        let mut call = self.take_patched(update, prompt, out)?;
        let begins = !call.is_executing && !matches!(&*status, "" | "pending");
        if begins {
            call.is_executing = true;
            let (tool_use_id, name, input_json, details) =
                (id.clone(), call.name.clone(), call.input(), call.details());
            out.emit(AgentEvent::ToolExecuting(ToolExecutingPayload {
                delegate: Default::default(),
                tool_use_id,
                name,
                input_json,
                details,
            }));
        }
        if has_ended {
            prompt.is_new(Given::Result, &id, out);
            let content = call.content.or(&words_of_output(&call.output_json)).clone();
            let (result, details) =
                (Box::new(ToolResult { tool_use_id: id, content, is_error: status == "failed" }), call.details());
            out.emit(AgentEvent::ToolResult(ToolResultPayload {
                fault: Text::default(),
                result,
                name: call.name,
                output_json: call.output_json,
                details,
            }));
            return Ok(());
        }
        if is_known && !begins {
            out.pass_frame_on(kind);
        }
        self.keep(id, call, prompt, out);
        Ok(())
    }

    /// The call with this update applied. The first word of it is announced.
    fn take_patched(&mut self, update: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<Call, Error> {
        let id = update.text("toolCallId");
        let known = self.open_calls.remove(&id).inspect(|call| prompt.forget(id.len() + call.size()));
        let is_new = known.is_none();
        let mut call = known.unwrap_or_default();
        call.patch(update)?;
        if is_new {
            prompt.give(
                AgentEvent::ToolCallStarted(ToolCallStartedPayload {
                    id,
                    name: call.name.clone(),
                    index: self.num_calls,
                }),
                out,
            );
            self.num_calls = self.num_calls.saturating_add(1);
        }
        Ok(call)
    }

    fn keep(&mut self, id: Text, call: Call, prompt: &mut Prompt, out: &mut Out) {
        if prompt.remember_more(id.len() + call.size(), out) {
            self.open_calls.insert(id, call);
        }
    }

    pub fn ask(&mut self, id: Text, params: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let option = |it: &Object| {
            Box::new(InputOption {
                id: it.text("optionId"),
                label: it.text("name"),
                kind: named(it.get("kind")),
                ..Default::default()
            })
        };
        let (options, update) =
            (params.get("options").objects()?.iter().map(option).collect(), params.object("toolCall")?);
        let (tool_use_id, session) = (update.text("toolCallId"), params.text("sessionId"));
        prompt.start.chat_uid = prompt.start.chat_uid.or(&session).clone();
        let is_own = session.is_empty() || session == prompt.start.chat_uid;
        let mut call = Call::default();
        if is_own {
            call = self.take_patched(&update, prompt, out)?
        } else {
            call.patch(&update)?
        }
        let question = InputRequiredPayload {
            id,
            message: call.details.title.clone(),
            tool_name: call.name.clone(),
            input_json: call.input(),
            data_json: params.value().json(),
            options,
            multi_select: false,
            tool_use_id: tool_use_id.clone(),
            details: call.details(),
        };
        prompt.give(AgentEvent::InputRequired(question), out);
        if is_own {
            self.keep(tool_use_id, call, prompt, out);
        }
        Ok(())
    }
}

impl Call {
    fn patch(&mut self, update: &Object) -> Result<(), Error> {
        self.name = update.text("name").or(&self.name).or(&update.text("title")).clone();
        self.details.title = update.text("title").or(&self.details.title).clone();
        if update.has("kind") {
            self.details.kind = named(update.get("kind"));
        }
        if update.has("rawInput") {
            self.input_json = update.get("rawInput").json();
        }
        if update.has("rawOutput") {
            self.output_json = update.get("rawOutput").json();
        }
        if update.has("locations") {
            let places = update.get("locations").objects()?;
            self.details.locations =
                places.iter().filter_map(|place| location(place.get("path"), place.get("line"))).collect();
            self.size_of_locations = self.details.locations.iter().map(|it| it.path.len() + size_of_val(&**it)).sum();
        }
        if update.has("content") {
            self.set_content(update.get("content"))?;
        }
        Ok(())
    }

    /// A result's text takes the place of the diffs in `content`, but they still say what was done.
    fn set_content(&mut self, content: Value) -> Result<(), Error> {
        let (mut texts, mut diffs) = (Vec::new(), Vec::new());
        for part in content.list_or_empty()?.into_iter().map(Value::object_or_empty) {
            if part.str("type") == "diff" {
                diffs.push(Box::new(FileDiff {
                    path: part.text("path"),
                    old_text: part.text("oldText"),
                    new_text: part.text("newText"),
                }));
            }
            let block = part.get("content").object_or_empty();
            texts.extend(
                Some(block.get("text").or(block.get("resource").object_or_empty().get("text")).str())
                    .filter(|text| !text.is_empty()),
            );
        }
        self.content = texts.join("\n").into();
        if !diffs.is_empty() {
            let size = |it: &FileDiff| it.path.len() + it.old_text.len() + it.new_text.len() + size_of_val(it);
            self.size_of_diffs = diffs.iter().map(|diff| size(diff)).sum();
            self.details.diffs = diffs.into_iter().collect();
        }
        Ok(())
    }

    fn input(&self) -> Json {
        if self.input_json.is_empty() { Json::empty_object() } else { self.input_json.clone() }
    }

    fn details(&self) -> Option<Box<ToolDetails>> {
        Some(Box::new(self.details.clone()))
    }

    /// About what it takes in memory.
    fn size(&self) -> usize {
        let texts = [&self.name, &self.details.title, &self.content, self.input_json.text(), self.output_json.text()];
        size_of::<Self>()
            + texts.iter().map(|text| text.len()).sum::<usize>()
            + self.size_of_locations
            + self.size_of_diffs
    }
}

/// For a call that has no `content`. Agents put what a command has printed into an object with much else.
fn words_of_output(output: &Json) -> Text {
    let members = ObjectWriter::copy_of(output, &[]);
    let printed = ["aggregated_output", "formatted_output", "output"].map(|key| members.json_at(key));
    let string = printed.into_iter().chain([output.as_str()]).find(|json| json.starts_with('"'));
    string.map_or_else(|| output.text().clone(), crate::json::scalar::owned_text)
}

fn read_compaction(update: &Object, prompt: &mut Prompt, out: &mut Out) {
    let status = update.str("status");
    let is_new = (prompt.is_open || !out.run_ended)
        && prompt.is_new(Given::Message, &format!("{status} {}", update.str("compactionId")).into(), out);
    match &*status {
        "in_progress" if is_new => prompt.give(AgentEvent::ContextCompacting, out),
        "completed" if is_new => prompt.give(AgentEvent::ContextCompacted(Default::default()), out),
        _ => out.pass_frame_on("compaction_update"),
    }
}

/// These two only inform, so a member that cannot be read costs no run.
pub(crate) fn context_in(update: &Object) -> ContextUsedPayload {
    let cost = update.get("cost").object_or_empty();
    let (used_tokens, size_tokens) = (update.count("used").unwrap_or(0), update.count("size").unwrap_or(0));
    ContextUsedPayload { used_tokens, size_tokens, cost: cost.get("amount").amount(), currency: cost.text("currency") }
}

pub(crate) fn commands_in(update: &Object) -> CommandsUpdatedPayload {
    let command = |it: Object| {
        let hint = it.get("input").object_or_empty().text("hint");
        Box::new(AgentCommand { name: it.text("name"), description: it.text("description"), hint })
    };
    let all = update.get("availableCommands").list_or_empty().unwrap_or_default();
    CommandsUpdatedPayload { commands: all.into_iter().map(Value::object_or_empty).map(command).collect() }
}
