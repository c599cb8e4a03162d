//! OpenAI Chat Completions, and the servers that imitate it.

use super::source::{AnsweredCall, AnsweredTurn, Message, Source, data_url, named, user_message};
use crate::error::Error;
use crate::history::conversation::{Part, Tool};
use crate::history::object::Object;

pub(super) fn request(source: &mut Source) -> Result<Object, Error> {
    let messages = chat_messages(source, message_of_user, model_message, result_message);
    Ok(Object::new()
        .with_text_if_any("model", source.model)
        .with_json("stream", "true")
        .with_json("stream_options", r#"{"include_usage":true}"#)
        .with_list_if_any("tools", &source.all_tools(function_tool))
        .with_list("messages", &messages))
}

/// Ollama orders its messages in this way too.
pub(super) fn chat_messages(
    source: &Source,
    of_user: fn(&[Part]) -> Object,
    of_model: fn(&AnsweredTurn) -> Object,
    of_result: fn(&AnsweredCall) -> Object,
) -> Vec<Object> {
    let mut messages = Vec::new();
    if !source.instructions.is_empty() {
        messages.push(Object::of_role("system").with_text("content", source.instructions));
    }
    for (_, message) in &source.messages {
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
pub(super) fn function_tool(tool: &Tool) -> Object {
    Object::of_type("function")
        .with_object("function", named(Object::new(), tool).with_json("parameters", &tool.schema))
}

/// AG-UI writes a call in this way too.
pub(super) fn function_call(call: &AnsweredCall) -> Object {
    let function = Object::new().with_text("name", call.name).with_text("arguments", &call.arguments());
    Object::new().with_text("id", &call.id).with_text("type", "function").with_object("function", function)
}

fn message_of_user(parts: &[Part]) -> Object {
    user_message(Object::of_role("user"), parts, user_part)
}

fn user_part(part: &Part) -> Object {
    match part {
        Part::Text(text) => Object::of_type("text").with_text("text", text),
        Part::Image { mime_type, base64 } => {
            let image = Object::new().with_text("url", &data_url(mime_type, base64));
            Object::of_type("image_url").with_object("image_url", image)
        }
    }
}

fn model_message(turn: &AnsweredTurn) -> Object {
    native_message(turn).unwrap_or_else(|| neutral_message(turn))
}

fn native_message(turn: &AnsweredTurn) -> Option<Object> {
    let message = turn.native_object()?;
    let mut calls = message.objects("tool_calls").unwrap_or_default();
    for (native, call) in turn.pair(&mut calls, &|_| true)? {
        native.set_text("id", &call.id);
    }
    Some(message.with_list_if_any("tool_calls", &calls))
}

fn neutral_message(turn: &AnsweredTurn) -> Object {
    let calls: Vec<_> = turn.calls.iter().map(function_call).collect();
    Object::of_role("assistant").with_text_if_any("content", turn.text).with_list_if_any("tool_calls", &calls)
}

fn result_message(call: &AnsweredCall) -> Object {
    Object::of_role("tool").with_text("tool_call_id", &call.id).with_text("content", &call.marked_result())
}
