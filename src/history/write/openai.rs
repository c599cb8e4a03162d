//! OpenAI Chat Completions, and the servers that imitate it.

use super::outline::{AnsweredCall, AnsweredTurn, Message, Outline, data_url, named, user_message};
use crate::error::Error;
use crate::history::conversation::{Tool, UserPart};
use crate::json::write::ObjectWriter;

pub(super) fn request<'a>(outline: &'a Outline<'a>, _: &mut ObjectWriter<'a>) -> Result<ObjectWriter<'a>, Error> {
    let messages = chat_messages(outline, message_of_user, model_message, result_message);
    Ok(ObjectWriter::new()
        .text_if_any("model", outline.model)
        .json("stream", "true")
        .json("stream_options", r#"{"include_usage":true}"#)
        .list_if_any("tools", outline.all_tools(function_tool))
        .list("messages", messages))
}

/// Ollama orders its messages in this way too.
pub(super) fn chat_messages<'a>(
    outline: &'a Outline<'a>,
    of_user: fn(&'a [UserPart]) -> ObjectWriter<'a>,
    of_model: fn(&'a AnsweredTurn<'a>) -> ObjectWriter<'a>,
    of_result: fn(&'a AnsweredCall<'a>) -> ObjectWriter<'a>,
) -> Vec<ObjectWriter<'a>> {
    let mut messages = Vec::new();
    if !outline.instructions.is_empty() {
        messages.push(ObjectWriter::of_role("system").text("content", outline.instructions));
    }
    for (_, message) in &outline.messages {
        match message {
            Message::User(parts) => messages.push(of_user(parts)),
            // The API refuses a message with neither text nor calls.
            Message::Model(turn) if turn.text.is_empty() && turn.calls.is_empty() => {}
            Message::Model(turn) => {
                messages.push(of_model(turn));
                messages.extend(turn.calls.iter().map(of_result));
            }
        }
    }
    messages
}

/// Ollama defines a tool in this way too.
pub(super) fn function_tool<'a>(tool: &'a Tool) -> ObjectWriter<'a> {
    ObjectWriter::of_type("function")
        .object("function", named(ObjectWriter::new(), tool).json("parameters", &tool.schema))
}

/// AG-UI writes a call in this way too.
pub(super) fn function_call<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    let function = ObjectWriter::new().text("name", call.name).text("arguments", call.arguments());
    ObjectWriter::new().text("id", &call.id).text("type", "function").object("function", function)
}

fn message_of_user<'a>(parts: &'a [UserPart]) -> ObjectWriter<'a> {
    user_message(ObjectWriter::of_role("user"), parts, user_part)
}

fn user_part<'a>(part: &'a UserPart) -> ObjectWriter<'a> {
    match part {
        UserPart::Text(text) => ObjectWriter::of_type("text").text("text", text),
        UserPart::Image { mime_type, base64 } => {
            let image = ObjectWriter::new().text("url", data_url(mime_type, base64));
            ObjectWriter::of_type("image_url").object("image_url", image)
        }
    }
}

fn model_message<'a>(turn: &'a AnsweredTurn<'a>) -> ObjectWriter<'a> {
    native_message(turn).unwrap_or_else(|| neutral_message(turn))
}

fn native_message<'a>(turn: &'a AnsweredTurn<'a>) -> Option<ObjectWriter<'a>> {
    let message = turn.native_object()?;
    let mut calls = message.objects_at("tool_calls").unwrap_or_default();
    for (native, call) in turn.pair(&mut calls, &|_| true)? {
        native.set_text("id", &call.id);
    }
    Some(message.list_if_any("tool_calls", calls))
}

fn neutral_message<'a>(turn: &'a AnsweredTurn<'a>) -> ObjectWriter<'a> {
    let calls: Vec<_> = turn.calls.iter().map(function_call).collect();
    ObjectWriter::of_role("assistant").text_if_any("content", turn.text).list_if_any("tool_calls", calls)
}

fn result_message<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    ObjectWriter::of_role("tool").text("tool_call_id", &call.id).text("content", call.marked_result())
}
