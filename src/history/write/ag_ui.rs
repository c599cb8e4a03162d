//! AG-UI's `RunAgentInput`.

use std::borrow::Cow;
use std::collections::HashSet;

use super::openai::function_call;
use super::outline::{AnsweredCall, AnsweredTurn, Message, Outline, user_message};
use crate::error::Error;
use crate::field::Json;
use crate::history::conversation::{Tool, UserPart};
use crate::json::write::ObjectWriter;

pub(super) fn request<'a>(outline: &'a Outline<'a>, _: &mut ObjectWriter<'a>) -> Result<ObjectWriter<'a>, Error> {
    let own_id = outline.conversation_id;
    let mut thread_id = Cow::Borrowed(own_id);
    let mut resume = Vec::new();
    let mut messages = Vec::new();
    let mut used_ids = HashSet::new();
    if !outline.instructions.is_empty() {
        let system = ObjectWriter::of_role("system").text("content", outline.instructions);
        messages.push(system.text("id", format!("{own_id}-system")));
    }
    for (serial, message) in &outline.messages {
        let written = match message {
            Message::User(parts) => vec![user_message(ObjectWriter::of_role("user"), parts, user_part)],
            Message::Model(turn) => {
                let run = turn.native_object();
                if let Some(run) = &run {
                    thread_id = Some(run.text_at("threadId")).filter(|id| !id.is_empty()).unwrap_or(thread_id);
                    // Only the server's latest run still waits for its answers.
                    resume = turn.answers.iter().map(resume_entry).collect();
                }
                let native = run.and_then(|run| native_messages(&run, turn));
                let mut written = native.unwrap_or_else(|| neutral_messages(turn));
                written.extend(turn.calls.iter().map(result_message));
                written
            }
        };
        // A server merges messages by id, so each has its own, and the same one in every request.
        for (index, mut message) in written.into_iter().enumerate() {
            let id = message.text_at("id");
            if id.is_empty() || !used_ids.insert(id) {
                message.set_text("id", format!("{own_id}-{serial}-{index}"));
            }
            messages.push(message);
        }
    }
    Ok(ObjectWriter::new()
        .text("threadId", thread_id)
        .text("runId", format!("{own_id}-run-{}", outline.run_serial))
        .json("state", "{}")
        .json("context", "[]")
        .json("forwardedProps", "{}")
        .list("tools", outline.all_tools(tool_definition))
        .list("messages", messages)
        .list_if_any("resume", resume))
}

fn tool_definition<'a>(tool: &'a Tool) -> ObjectWriter<'a> {
    let named = ObjectWriter::new().text("name", &tool.name).text("description", &tool.description);
    named.json("parameters", &tool.schema)
}

fn user_part<'a>(part: &'a UserPart) -> ObjectWriter<'a> {
    match part {
        UserPart::Text(text) => ObjectWriter::of_type("text").text("text", text),
        UserPart::Image { mime_type, base64 } => {
            let source = ObjectWriter::of_type("data").text("value", base64).text("mimeType", mime_type);
            ObjectWriter::of_type("image").object("source", source)
        }
    }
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
    if turn.text.is_empty() && turn.calls.is_empty() {
        return Vec::new();
    }
    let calls: Vec<_> = turn.calls.iter().map(function_call).collect();
    vec![ObjectWriter::of_role("assistant").text_if_any("content", turn.text).list_if_any("toolCalls", calls)]
}

fn result_message<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    let message = ObjectWriter::of_role("tool").text("toolCallId", &call.id).text("content", &call.result.content);
    if call.result.is_error { message.text("error", call.visible_result()) } else { message }
}

fn resume_entry<'a>((id, answer): &'a (&'a str, &'a Json)) -> ObjectWriter<'a> {
    let entry = ObjectWriter::new().text("interruptId", *id);
    if answer.is_empty() {
        entry.text("status", "cancelled")
    } else {
        entry.text("status", "resolved").json("payload", *answer)
    }
}
