//! AG-UI's `RunAgentInput`.

pub(super) mod read;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::content::{schema_of, user_content};
use super::messages::Message;
use super::openai::function_call;
use super::outline::Outline;
use super::rules::{IdRule, Rules};
use super::turn::{AnsweredCall, AnsweredTurn};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::event::StopReason;
use crate::history::call::KeptQuestion;
use crate::history::file::{FileKind, MessageFile};
use crate::history::options::{Options, Setting, ToolChoice};
use crate::history::tools::Tool;
use crate::json::write::ObjectWriter;

pub(super) const RULES: Rules = Rules {
    dialect: Dialect::AgUi,
    spellings: &[(Setting::Tools, "tools"), (Setting::Tools, "resume"), (Setting::Instructions, "context")],
    ids: IdRule::OwnEvenIfRepeated,
    carries: |_| true,
    fits_in_result: |_| false,
    has_free_order: true,
    has_plain_tool_names: false,
    can_limit_calls: false,
    binds_thinking: false,
};

pub(super) fn request<'a>(outline: &'a Outline<'a>) -> Result<ObjectWriter<'a>, Error> {
    if let Some(name) = first_option(&outline.options) {
        return Err(outline.refusal(name));
    }
    let own_id = outline.conversation.id.as_str();
    let mut thread_id = Cow::Borrowed(own_id);
    let mut resume = Vec::new();
    let mut messages = Vec::new();
    let (mut used_ids, mut counts, mut open_calls) = (HashSet::new(), HashMap::new(), HashSet::new());
    if !outline.instructions.is_empty() {
        let system = ObjectWriter::of_role("system").text("content", &*outline.instructions);
        messages.push(system.text("id", format!("{own_id}-system")));
    }
    for (serial, message) in &outline.messages {
        let written = match message {
            Message::User(parts) => {
                vec![ObjectWriter::of_role("user").with("content", user_content(parts, "text", file_part))]
            }
            Message::System(text) => vec![ObjectWriter::of_role("system").text("content", &**text)],
            Message::Imported(_) => Vec::new(),
            Message::Model(turn) => {
                let run = turn.native_object();
                if let Some(run) = &run {
                    thread_id = Some(run.text_at("threadId")).filter(|id| !id.is_empty()).unwrap_or(thread_id);
                }
                // Only the server's latest run still waits for its answers.
                if turn.entry.came_in(Dialect::AgUi) {
                    resume = turn.questions.iter().map(resume_entry).collect();
                } else if turn.entry.origin.stop_reason == StopReason::Cancelled {
                    // The user stopped the run that had taken them.
                    resume.clear();
                }
                let native = run.and_then(|run| native_messages(&run, turn));
                let mut written = native.unwrap_or_else(|| neutral_messages(turn));
                written.extend(turn.calls.iter().map(result_message));
                written.retain_mut(|message| is_news(message, &mut open_calls));
                written
            }
        };
        // A server merges messages by id, so each has its own, and the same one in every request.
        for mut message in written {
            let index: &mut usize = counts.entry(serial).or_default();
            let id = message.text_at("id");
            if id.is_empty() || !used_ids.insert(id) {
                message.set_text("id", format!("{own_id}-{serial}-{index}"));
            }
            *index += 1;
            messages.push(message);
        }
    }
    let tools =
        if outline.options.tool_choice == ToolChoice::None { Vec::new() } else { outline.all_tools(tool_definition) };
    let unless_read = |key| if outline.source.has(key) { "" } else { "{}" };
    Ok(ObjectWriter::new()
        .text("threadId", thread_id)
        .text("runId", format!("{own_id}-run-{}", outline.conversation.next_serial))
        .json("state", unless_read("state"))
        .json("context", "[]")
        .json("forwardedProps", unless_read("forwardedProps"))
        .list("tools", tools)
        .list("messages", messages)
        .list_if_any("resume", resume))
}

/// The agent behind the protocol chooses all these itself.
fn first_option(options: &Options) -> Option<&'static str> {
    let all = [
        (options.max_tokens.is_some(), "a token limit"),
        (options.temperature.is_some(), "a temperature"),
        (options.top_p.is_some(), "top-p"),
        (!options.stop_sequences.is_empty(), "stop sequences"),
        (matches!(options.tool_choice, ToolChoice::Required | ToolChoice::Named), "a tool choice"),
        (options.has_strict_tools, "strict tools"),
        (!options.output_schema.is_empty(), "an output schema"),
    ];
    all.into_iter().find_map(|(is_set, name)| is_set.then_some(name))
}

/// A run that is resumed may announce the call again at which it had paused. This takes that repeat out
/// of `message`, and gives whether anything is left.
fn is_news<'a>(message: &mut ObjectWriter<'a>, open_calls: &mut HashSet<Cow<'a, str>>) -> bool {
    open_calls.remove(&message.text_at("toolCallId"));
    let Some(mut calls) = message.objects_at("toolCalls") else { return true };
    let count = calls.len();
    calls.retain(|call| !open_calls.contains(&call.text_at("id")));
    open_calls.extend(calls.iter().map(|call| call.text_at("id")));
    if calls.len() == count {
        return true;
    }
    message.remove("toolCalls");
    *message = std::mem::take(message).list_if_any("toolCalls", calls);
    message.has("toolCalls") || !message.text_at("content").is_empty()
}

fn tool_definition(tool: &Tool, _is_strict: bool) -> ObjectWriter<'_> {
    let named = ObjectWriter::new().text("name", &tool.name).text("description", &tool.description);
    named.json("parameters", schema_of(tool))
}

fn file_part(file: &MessageFile) -> ObjectWriter<'_> {
    let kind = match file.kind() {
        FileKind::Image => "image",
        FileKind::Audio => "audio",
        FileKind::Video => "video",
        FileKind::Pdf | FileKind::Text | FileKind::Other => "document",
    };
    let source =
        ObjectWriter::of_type(if file.has_bytes() { "data" } else { "url" }).text("value", file.base64.or(&file.url));
    ObjectWriter::of_type(kind).object("source", source.text("mimeType", file.true_type()))
}

/// `None` unless they hold each of the turn's calls, under the id that its result will name.
fn native_messages<'a>(run: &ObjectWriter<'a>, turn: &'a AnsweredTurn<'a>) -> Option<Vec<ObjectWriter<'a>>> {
    let messages = run.objects_at("messages")?;
    let mut ids = HashSet::new();
    for message in &messages {
        for call in message.objects_at("toolCalls").unwrap_or_default() {
            ids.insert(call.text_at("id"));
        }
    }
    turn.calls.iter().all(|call| ids.contains(call.id.as_str())).then_some(messages)
}

fn neutral_messages<'a>(turn: &'a AnsweredTurn<'a>) -> Vec<ObjectWriter<'a>> {
    if turn.is_empty() {
        return Vec::new();
    }
    let calls: Vec<_> = turn.calls.iter().map(function_call).collect();
    vec![ObjectWriter::of_role("assistant").text_if_any("content", &*turn.text).list_if_any("toolCalls", calls)]
}

fn result_message<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    let message = ObjectWriter::of_role("tool").text("toolCallId", &call.id).text("content", call.result.text());
    if call.result.is_error { message.text("error", call.visible_result()) } else { message }
}

fn resume_entry(question: &KeptQuestion) -> ObjectWriter<'_> {
    let entry = ObjectWriter::new().text("interruptId", &question.request.id);
    match question.answer.as_ref().filter(|answer| !answer.is_empty()) {
        Some(answer) => entry.text("status", "resolved").json("payload", answer),
        None => entry.text("status", "cancelled"),
    }
}
