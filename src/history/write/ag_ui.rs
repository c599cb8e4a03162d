//! AG-UI's `RunAgentInput`.

use std::collections::HashSet;

use super::openai::function_call;
use super::source::{AnsweredCall, AnsweredTurn, Message, Source, user_message};
use crate::error::Error;
use crate::field::{Json, Text};
use crate::history::conversation::{Part, Tool};
use crate::history::object::Object;

pub(super) fn request(source: &mut Source) -> Result<Object, Error> {
    let own_id = source.conversation_id;
    let mut thread_id = Text::from(own_id);
    let mut resume = Vec::new();
    let mut messages = Vec::new();
    let mut used_ids = HashSet::new();
    if !source.instructions.is_empty() {
        let system = Object::of_role("system").with_text("content", source.instructions);
        messages.push(system.with_text("id", &format!("{own_id}-system")));
    }
    for (serial, message) in &source.messages {
        let written = match message {
            Message::User(parts) => vec![user_message(Object::of_role("user"), parts, user_part)],
            Message::Model(turn) => {
                let run = turn.native_object();
                if let Some(run) = &run {
                    thread_id = run.text("threadId").or(&thread_id).clone();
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
        for (place, mut message) in written.into_iter().enumerate() {
            let id = message.text("id");
            if id.is_empty() || !used_ids.insert(id) {
                message.set_text("id", &format!("{own_id}-{serial}-{place}"));
            }
            messages.push(message);
        }
    }
    Ok(Object::new()
        .with_text("threadId", &thread_id)
        .with_text("runId", &format!("{own_id}-run-{}", source.run_serial))
        .with_json("state", "{}")
        .with_json("context", "[]")
        .with_json("forwardedProps", "{}")
        .with_list("tools", &source.all_tools(tool_definition))
        .with_list("messages", &messages)
        .with_list_if_any("resume", &resume))
}

fn tool_definition(tool: &Tool) -> Object {
    let named = Object::new().with_text("name", &tool.name).with_text("description", &tool.description);
    named.with_json("parameters", &tool.schema)
}

fn user_part(part: &Part) -> Object {
    match part {
        Part::Text(text) => Object::of_type("text").with_text("text", text),
        Part::Image { mime_type, base64 } => {
            let source = Object::of_type("data").with_text("value", base64).with_text("mimeType", mime_type);
            Object::of_type("image").with_object("source", source)
        }
    }
}

/// `None` unless they hold each of the turn's calls, under the id that its result will name.
fn native_messages(run: &Object, turn: &AnsweredTurn) -> Option<Vec<Object>> {
    let messages = run.objects("messages")?;
    let mut ids = HashSet::new();
    for message in &messages {
        for call in message.objects("toolCalls").unwrap_or_default() {
            ids.insert(call.text("id"));
        }
    }
    turn.calls.iter().all(|call| ids.contains(&call.id)).then_some(messages)
}

fn neutral_messages(turn: &AnsweredTurn) -> Vec<Object> {
    if turn.text.is_empty() && turn.calls.is_empty() {
        return Vec::new();
    }
    let calls: Vec<_> = turn.calls.iter().map(function_call).collect();
    vec![Object::of_role("assistant").with_text_if_any("content", turn.text).with_list_if_any("toolCalls", &calls)]
}

fn result_message(call: &AnsweredCall) -> Object {
    let message = Object::of_role("tool").with_text("toolCallId", &call.id).with_text("content", &call.result.content);
    if call.result.is_error { message.with_text("error", call.visible_result()) } else { message }
}

fn resume_entry((id, answer): &(&str, &Json)) -> Object {
    let entry = Object::new().with_text("interruptId", id);
    if answer.is_empty() {
        entry.with_text("status", "cancelled")
    } else {
        entry.with_text("status", "resolved").with_json("payload", answer)
    }
}
