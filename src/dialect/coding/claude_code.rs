//! Claude Code, from `claude -p --output-format stream-json --verbose`.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::claude_tasks::Tasks;
use super::prompt::{Given, Prompt};
use super::{CodingAgent, arguments, claude_tools, text_of_blocks};
use crate::dialect::anthropic::{self, Anthropic};
use crate::dialect::provider::{Failure, ProviderReader, Stop};
use crate::dialect::reader::{Read, Reader, expected};
use crate::dialect::sink::{Out, Output};
use crate::dialect::subagents::Subagents;
use crate::error::Error;
use crate::event::{
    AgentEvent, ContextCompactedPayload, ErrorCause, InputRequiredPayload, StopReason, ToolExecutingPayload,
    ToolResult, ToolResultPayload, Usage,
};
use crate::field::{Json, Text};
use crate::frame::Frame;
use crate::json::value::Object;

/// Of so many sessions in one input, the costs so far are kept.
const MOST_SESSIONS: usize = 1024;

pub(crate) fn claims(frame: &Object, frame_type: &str) -> bool {
    frame.has("session_id") && matches!(frame_type, "system" | "stream_event" | "assistant" | "user" | "result")
}

#[derive(Default)]
pub(crate) struct ClaudeCode {
    costs: HashMap<Text, f64>,
    run: Run,
    subagents: Subagents<(Run, Prompt)>,
    /// They outlast a run.
    tasks: Tasks,
}

#[derive(Default)]
struct Run {
    message_id: Text,
    /// Reads the message's `stream_event` frames.
    stream: Option<ProviderReader>,
    /// What deltas have given, and no `assistant` frame has said again yet.
    streamed_text: Streamed,
    streamed_thinking: Streamed,
    /// The name of each call that has no result yet, and its arguments if it changes the plan.
    open_calls: HashMap<Text, (Text, Text)>,
    error_type: Text,
    /// A message has taken the place of others, whose text was given.
    has_taken_back: bool,
}

#[derive(Default)]
struct Streamed {
    text: String,
    repeated: usize,
}

impl Streamed {
    fn unrepeated(&self) -> &str {
        &self.text[self.repeated..]
    }

    /// What a whole block adds to its deltas. `None` if it says otherwise than they did.
    fn rest_of<'a>(&mut self, block: &'a str) -> Option<&'a str> {
        if self.unrepeated().starts_with(block) {
            self.repeated += block.len();
            return Some("");
        }
        let is_only_trimmed = self.unrepeated().trim_start().starts_with(block.trim());
        let rest = block.strip_prefix(self.unrepeated()).or(is_only_trimmed.then_some(""));
        self.repeated = self.text.len();
        rest
    }
}

impl CodingAgent for ClaudeCode {
    fn read(&mut self, frame: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<Read, Error> {
        let (name, subtype) = (frame.str("type"), frame.str("subtype"));
        let (request, parent) = (frame.get("request").object_or_empty(), frame.text("parent_tool_use_id"));
        if !prompt.is_open && frame.has("session_id") {
            if prompt.start.chat_uid != frame.text("session_id") {
                self.tasks = Tasks::default();
            }
            prompt.start.chat_uid = frame.text("session_id");
        }
        match (&*name, &*subtype) {
            ("", _) => return Err(expected("a Claude Code message, which has a `type` key")),
            ("control_request", _) if request.str("subtype") == "can_use_tool" => ask(frame, &request, prompt, out)?,
            _ if !parent.is_empty() => self.read_subagent(frame, &parent, prompt, out)?,
            // The same session says it again after a compaction.
            ("system", "init") if !prompt.is_open || prompt.start.chat_uid != frame.text("session_id") => {
                prompt.cut_off(out);
                (self.run, self.subagents) = Default::default();
                (prompt.start.chat_uid, prompt.start.model) = (frame.text("session_id"), frame.text("model"));
                prompt.open(out);
            }
            ("system", "compact_boundary") if prompt.is_open => {
                let counts = frame.object("compact_metadata")?;
                let (old_tokens, new_tokens) = (counts.count("pre_tokens")?, counts.count("post_tokens")?);
                out.emit(AgentEvent::ContextCompacted(ContextCompactedPayload { old_tokens, new_tokens }));
            }
            ("stream_event", _) => self.run.read_stream(&frame.object("event")?, prompt, out)?,
            ("assistant", _) if !frame.get("error").is_blank() => {
                self.run.error_type = frame.text("error");
                out.pass_frame_on(&name);
            }
            ("assistant", _) => {
                if !frame.get("supersedes").is_blank() {
                    self.run.has_taken_back = true;
                    out.other("supersedes", frame.get("supersedes").json());
                }
                self.run.read_own(frame, prompt, out)?;
            }
            ("user", _) if prompt.is_open => {
                self.follow_results(frame, prompt, out)?;
                self.run.read_own(frame, prompt, out)?;
            }
            ("result", _) => self.end(frame, prompt, out)?,
            _ => return Ok(Read::Unknown(frame.text("type"))),
        }
        Ok(Read::Other)
    }
}

fn ask(frame: &Object, request: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
    let question = InputRequiredPayload {
        id: frame.text("request_id"),
        message: request.get("title").or(request.get("description")).text(),
        tool_name: request.text("tool_name"),
        input_json: arguments(request.get("input")),
        data_json: request.value().json(),
        tool_use_id: request.text("tool_use_id"),
        details: claude_tools::details(&request.str("tool_name"), &request.get("input").object_or_empty())?,
        ..Default::default()
    };
    if prompt.is_new(Given::Question, &question.id, out) {
        prompt.give(AgentEvent::InputRequired(question), out);
    }
    Ok(())
}

fn blocks<'a>(message: &Object<'a>) -> Result<Vec<Object<'a>>, Error> {
    if message.get("content").is_string() { Ok(Vec::new()) } else { message.get("content").objects() }
}

impl Run {
    fn enter_message(&mut self, id: Text, prompt: &mut Prompt) {
        // Deltas whose start is not in the input belong to the message that repeats them.
        if id != self.message_id && !(self.message_id.is_empty() && self.stream.is_some()) {
            prompt.forget(self.streamed_text.text.len() + self.streamed_thinking.text.len());
            (self.stream, self.streamed_text, self.streamed_thinking) = Default::default();
            prompt.end_message();
        }
        self.message_id = id;
    }

    /// Only its deltas count. The calls come whole in `assistant` frames, and only `result` ends the run.
    fn read_stream(&mut self, event: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        if event.str("type") == "message_start" {
            self.enter_message(event.object("message")?.text("id"), prompt);
        }
        let reader =
            self.stream.get_or_insert_with(|| ProviderReader::new("anthropic", || Box::<Anthropic>::default()));
        let mut inner = Out::new(out.gather_limit);
        reader.read(&Frame { name: b"", data: event.value().raw(), is_error: false }, &mut inner)?;
        let mut has_delta = false;
        while let Some(output) = inner.pop() {
            let (streamed, piece, add): (_, _, fn(&mut Prompt, Text, &mut Out)) = match output {
                Output::Event { event: AgentEvent::TextDelta(piece), .. } => {
                    (&mut self.streamed_text, piece.delta, Prompt::add_text)
                }
                Output::Event { event: AgentEvent::ThinkingDelta(piece), .. } => {
                    (&mut self.streamed_thinking, piece.delta, Prompt::add_thinking)
                }
                _ => continue,
            };
            if prompt.remember_more(piece.len(), out) {
                streamed.text += &piece;
            }
            add(prompt, piece, out);
            has_delta = true;
        }
        if !has_delta {
            out.pass_frame_on("stream_event");
        }
        Ok(())
    }

    fn read_message(&mut self, message: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let blocks = blocks(message)?;
        self.enter_message(message.text("id"), prompt);
        for block in &blocks {
            let (key, streamed, add): (_, _, fn(&mut Prompt, Text, &mut Out)) = match &*block.str("type") {
                "text" => ("text", &mut self.streamed_text, Prompt::add_text),
                "thinking" => ("thinking", &mut self.streamed_thinking, Prompt::add_thinking),
                "tool_use" => {
                    self.read_call(block, prompt, out)?;
                    continue;
                }
                _ => {
                    out.other("assistant", block.value().json());
                    continue;
                }
            };
            let text = block.str(key);
            let mark = BuildHasherDefault::<DefaultHasher>::default().hash_one((&self.message_id, key, &text));
            let is_new = self.message_id.is_empty() || prompt.is_new(Given::Message, &mark.to_string().into(), out);
            if is_new || streamed.unrepeated().starts_with(&*text) {
                match streamed.rest_of(&text) {
                    Some(rest) => add(prompt, rest.into(), out),
                    None => prompt.has_lost_frame |= key == "text",
                }
            }
        }
        Ok(())
    }

    fn read_call(&mut self, block: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let (id, name, input) = (block.text("id"), block.text("name"), block.get("input").object_or_empty());
        let details = claude_tools::details(&name, &input)?;
        if !prompt.is_new(Given::Call, &id, out) {
            return Ok(());
        }
        let kept = if Tasks::are_changed_by(&name) { block.get("input").json().into_text() } else { Text::default() };
        if prompt.remember_more(name.len() + kept.len(), out) {
            self.open_calls.insert(id.clone(), (name.clone(), kept));
        }
        let is_plan = name == "TodoWrite" && input.get("todos").is_list();
        let call = ToolExecutingPayload {
            delegate: Default::default(),
            tool_use_id: id,
            name,
            input_json: arguments(block.get("input")),
            details,
        };
        prompt.give(AgentEvent::ToolExecuting(call), out);
        if is_plan {
            prompt.set_plan(claude_tools::plan(input.get("todos"))?, out);
        }
        Ok(())
    }

    fn close_call(&mut self, id: &Text, prompt: &mut Prompt) -> Option<(Text, Text)> {
        self.open_calls.remove(id).inspect(|(name, arguments)| prompt.forget(name.len() + arguments.len()))
    }

    fn read_results(&mut self, frame: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let mut results = blocks(&frame.object("message")?)?;
        results.retain(|block| block.str("type") == "tool_result");
        if results.is_empty() {
            out.pass_frame_on("user");
        }
        for block in &results {
            let (id, content) = (block.text("tool_use_id"), text_of_blocks(block.get("content"))?);
            if prompt.is_new(Given::Result, &id, out) {
                let (name, _) = self.close_call(&id, prompt).unwrap_or_default();
                let result =
                    Box::new(ToolResult { tool_use_id: id, content, is_error: block.get("is_error").is_true() });
                let output_json =
                    if results.len() == 1 { frame.get("tool_use_result").json() } else { Json::default() };
                out.emit(AgentEvent::ToolResult(ToolResultPayload {
                    fault: Text::default(),
                    result,
                    name,
                    output_json,
                    details: None,
                }));
            }
        }
        Ok(())
    }

    fn read_own(&mut self, frame: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        match &*frame.str("type") {
            "stream_event" => self.read_stream(&frame.object("event")?, prompt, out)?,
            "assistant" if frame.get("error").is_blank() => {
                self.read_message(&frame.object("message")?, prompt, out)?
            }
            "user" => self.read_results(frame, prompt, out)?,
            name => out.pass_frame_on(name),
        }
        Ok(())
    }
}

impl ClaudeCode {
    fn read_subagent(&mut self, frame: &Object, call_id: &Text, prompt: &Prompt, out: &mut Out) -> Result<(), Error> {
        if self.subagents.get(call_id).is_none() {
            let parent = self.subagents.find(|(_, its_prompt)| its_prompt.was_given(Given::Call, call_id));
            if parent.is_some() || prompt.was_given(Given::Call, call_id) {
                self.subagents.add(call_id, &parent.unwrap_or_default(), call_id, Default::default());
            }
        }
        match self.subagents.get(call_id) {
            Some(child) => child.read(out, |(run, prompt), out| run.read_own(frame, prompt, out))?,
            None => out.pass_frame_on(&frame.str("type")),
        }
        for result in blocks(&frame.get("message").object_or_empty())? {
            self.subagents.remove(&result.str("tool_use_id"));
        }
        Ok(())
    }

    /// A result ends its subagent, and may show that the plan has changed.
    fn follow_results(&mut self, frame: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        for result in blocks(&frame.object("message")?)? {
            let id = result.text("tool_use_id");
            self.subagents.remove(&id);
            if let Some((name, arguments)) = self.run.open_calls.get(&id).filter(|_| !result.get("is_error").is_true())
                && self.tasks.change(
                    name,
                    arguments,
                    &frame.get("tool_use_result").object_or_empty(),
                    &text_of_blocks(result.get("content"))?,
                )
            {
                prompt.set_plan(self.tasks.plan(), out);
            }
        }
        Ok(())
    }

    fn end(&mut self, result: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let counts = anthropic::with_counts(&Usage::default(), &result.object("usage")?)?;
        let usage = Usage { cost: self.cost_of(result), ..counts };
        let run = std::mem::take(&mut self.run);
        self.subagents = Subagents::default();
        let Some((reason, word)) = ending(result) else {
            let words: Vec<_> = result.get("errors").list_or_empty()?.into_iter().map(|error| error.str()).collect();
            let subtype = result.text("subtype");
            let mut failure =
                Failure::saying(Text::from(words.join("; ")).or(&result.text("result")).or(&subtype).clone());
            failure.error.http_status = result.get("api_error_status").small_count().unwrap_or(0);
            failure.error.code = if subtype == "success" { run.error_type.clone() } else { subtype };
            failure.error.error_type = run.error_type;
            let mut error = failure.into_payload();
            error.cause = cause_of_type(&error.error_type).unwrap_or(error.cause);
            *error.usage = usage;
            prompt.fail(error, out);
            return Ok(());
        };
        let structured = result.get("structured_output").json().into_text();
        if reason == StopReason::EndTurn && (!prompt.has_text() || !structured.is_empty()) {
            prompt.end_message();
            prompt.add_text(structured.or(&result.text("result")).clone(), out);
        }
        if run.has_taken_back {
            prompt.restate(structured.or(&result.text("result")).clone());
        }
        prompt.complete(reason, word, usage, result.get("duration_ms").amount() / 1000.0, out);
        Ok(())
    }

    /// The frame has the session's total.
    fn cost_of(&mut self, result: &Object) -> f64 {
        let total = result.get("total_cost_usd").amount();
        if total == 0.0 {
            return 0.0;
        }
        if self.costs.len() >= MOST_SESSIONS {
            self.costs.clear();
        }
        let session = result.str("session_id").chars().take(128).collect::<String>();
        let before = self.costs.insert(session.into(), total).unwrap_or(0.0);
        if total >= before { total - before } else { total }
    }
}

/// None if the run failed, which it may have done with the subtype `success`.
fn ending(result: &Object) -> Option<(StopReason, Text)> {
    let (subtype, terminal_reason) = (result.text("subtype"), result.text("terminal_reason"));
    if terminal_reason.starts_with("aborted") {
        return Some((StopReason::Cancelled, terminal_reason));
    }
    if subtype == "error_max_turns" || subtype == "error_max_budget_usd" {
        return Some((StopReason::Limit, subtype));
    }
    if result.get("is_error").is_true() || subtype != "success" {
        return None;
    }
    if !terminal_reason.is_empty() && terminal_reason != "completed" {
        return Some((StopReason::Other, terminal_reason));
    }
    let Stop { reason, word } = Stop::named(result.text("stop_reason"));
    Some((if word.is_empty() || reason == StopReason::ToolUse { StopReason::EndTurn } else { reason }, word))
}

fn cause_of_type(error_type: &str) -> Option<ErrorCause> {
    match error_type {
        "authentication_failed" => Some(ErrorCause::Auth),
        "billing_error" => Some(ErrorCause::Quota),
        "rate_limit" => Some(ErrorCause::RateLimit),
        "server_error" => Some(ErrorCause::Unavailable),
        _ => None,
    }
}
