//! The agent's side of the Agent Client Protocol, version 1.

use std::collections::HashMap;

use super::prompt::{Given, Messages, Prompt};
use super::{CodingAgent, claude_tools, location, named};
use crate::dialect::provider::error_in;
use crate::dialect::reader::{Read, expected};
use crate::dialect::sink::Out;
use crate::error::Error;
use crate::event::{
    AgentErrorPayload, AgentEvent, ErrorCause, FileDiff, InputOption, InputRequiredPayload, MediaPayload, StopReason,
    ToolCallStartedPayload, ToolDetails, ToolExecutingPayload, ToolResult, ToolResultPayload, Usage,
};
use crate::field::{Json, Text};
use crate::json::value::{Object, Value};

const AUTH_REQUIRED: &str = "-32000";

pub(crate) fn claims(frame: &Object, _: &str) -> bool {
    let result = frame.get("result").object_or_empty();
    result.has("protocolVersion") || result.has("stopReason") || frame.str("method").starts_with("session/")
}

#[derive(Default)]
pub(crate) struct Acp {
    /// Between the result of `initialize` and the next response, updates replay a loaded session.
    is_replaying: bool,
    last_response: Option<i64>,
    /// Clients count upward, so the open run's prompt has the id after this one.
    response_before_run: Option<i64>,
    run: Run,
}

#[derive(Default)]
struct Run {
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

impl CodingAgent for Acp {
    fn read(&mut self, frame: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<Read, Error> {
        if !prompt.is_open {
            self.response_before_run = self.last_response;
        }
        match &*frame.str("method") {
            "session/update" => self.read_update(&frame.object("params")?, prompt, out)?,
            "session/request_permission" => self.run.ask(frame.text("id"), &frame.object("params")?, prompt, out)?,
            "" if frame.has("error") || frame.has("result") || frame.has("id") => {
                self.read_response(frame, prompt, out)?
            }
            "" if frame.has("type") => return Ok(Read::Unknown(frame.text("type"))),
            "" => return Err(expected("a message of JSON-RPC, which has a `method`, a `result` or an `error`")),
            method => out.pass_frame_on(method),
        }
        if !prompt.is_open {
            self.run = Run::default();
        }
        Ok(Read::Other)
    }
}

impl Acp {
    fn read_response(&mut self, frame: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let (id, result) = (frame.get("id").raw().parse::<i64>().ok(), frame.get("result").object_or_empty());
        self.is_replaying = result.has("protocolVersion");
        if self.is_replaying {
            prompt.cut_off(out);
            (self.last_response, prompt.start.chat_uid) = Default::default();
        }
        self.last_response = self.last_response.max(id);
        let is_of_later_request =
            id.zip(self.response_before_run).is_some_and(|(id, before)| id > before.saturating_add(1));
        if frame.has("error") && !(prompt.is_open && is_of_later_request) {
            prompt.fail(error_of(frame.get("error")), out);
        } else if result.has("stopReason") {
            let reason = match named(result.get("stopReason")) {
                _ if result.str("stopReason") == "max_turn_requests" => StopReason::Limit,
                StopReason::ToolUse | StopReason::Interrupted => StopReason::Other,
                reason => reason,
            };
            prompt.complete(reason, result.text("stopReason"), usage(&result.object("usage")?)?, 0.0, out);
        } else {
            prompt.start.chat_uid = result.text("sessionId").or(&prompt.start.chat_uid).clone();
            out.pass_frame_on("response");
        }
        Ok(())
    }

    fn read_update(&mut self, params: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let (update, session) = (params.object("update")?, params.text("sessionId"));
        prompt.start.chat_uid = prompt.start.chat_uid.or(&session).clone();
        let is_of_subagent = !session.is_empty() && session != prompt.start.chat_uid;
        let (kind, content) = (update.str("sessionUpdate"), update.get("content").object_or_empty());
        match (&*kind, &*content.str("type")) {
            _ if self.is_replaying || is_of_subagent => out.pass_frame_on(&kind),
            ("agent_message_chunk", "text") => {
                enter_message(&mut self.run.text_id, &update, &mut prompt.text);
                prompt.add_text(content.text("text"), out);
            }
            ("agent_thought_chunk", "text") => {
                enter_message(&mut self.run.thinking_id, &update, &mut prompt.thinking);
                prompt.add_thinking(content.text("text"), out);
            }
            ("agent_message_chunk" | "agent_thought_chunk", "image" | "audio") => {
                let url = if content.get("data").is_blank() { content.text("uri") } else { Text::default() };
                prompt.give(
                    AgentEvent::Media(MediaPayload {
                        mime_type: content.text("mimeType"),
                        base64: content.text("data"),
                        url,
                    }),
                    out,
                );
            }
            ("tool_call" | "tool_call_update", _) => self.run.read_call(&kind, &update, prompt, out)?,
            ("plan", _) => prompt.set_plan(claude_tools::plan(update.get("entries"))?, out),
            _ => out.pass_frame_on(&kind),
        }
        Ok(())
    }
}

fn enter_message(known_id: &mut Text, update: &Object, messages: &mut Messages) {
    let id = update.text("messageId");
    if !id.is_empty() && id != *known_id {
        *known_id = id;
        messages.end_message();
    }
}

impl Run {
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
            let plain_output: Option<Text> = serde_json::from_str(&call.output_json).ok();
            let content = call.content.or(plain_output.as_ref().unwrap_or(call.output_json.text())).clone();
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

    fn ask(&mut self, id: Text, params: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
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

/// The `error` of a response. Its message is often only "Internal error", with the cause in `data`.
pub(crate) fn error_of(error: Value) -> AgentErrorPayload {
    let mut failure = error_in(error);
    let data = error.object_or_empty().get("data");
    let more = data.object_or_empty().get("details").or(data.object_or_empty().get("message")).or(data);
    if more.is_string() && !failure.error.message.contains(&*more.str()) {
        failure.error.message = format!("{}: {}", failure.error.message, more.str()).into();
    }
    let mut error = failure.into_payload();
    if error.code == AUTH_REQUIRED {
        error.cause = ErrorCause::Auth;
    }
    error
}

/// Agents disagree on whether the cached tokens and the thoughts are counted apart. `totalTokens` tells.
fn usage(counts: &Object) -> Result<Usage, Error> {
    let mut usage = Usage {
        input_tokens: counts.count("inputTokens")?,
        output_tokens: counts.count("outputTokens")?,
        cache_read_tokens: counts.count("cachedReadTokens")?,
        cache_write_tokens: counts.count("cachedWriteTokens")?,
        reasoning_tokens: counts.count("thoughtTokens")?,
        ..Default::default()
    }
    .all_included();
    let mut room = counts.count("totalTokens")?.saturating_sub(usage.input_tokens).saturating_sub(usage.output_tokens);
    let cached = usage.cache_read_tokens.saturating_add(usage.cache_write_tokens);
    if cached <= room {
        usage.total_input_tokens += cached;
        room -= cached;
    }
    if usage.reasoning_tokens <= room {
        usage.total_output_tokens += usage.reasoning_tokens;
    }
    Ok(usage)
}
