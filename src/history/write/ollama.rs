//! Ollama's `/api/chat`.

use super::openai::{chat_messages, function_tool};
use super::source::{AnsweredCall, AnsweredTurn, Source, joined_text};
use crate::error::Error;
use crate::history::conversation::Part;
use crate::history::object::{Object, quote};

pub(super) fn request(source: &mut Source) -> Result<Object, Error> {
    let messages = chat_messages(source, user_message, model_message, result_message);
    Ok(Object::new()
        .with_text_if_any("model", source.model)
        .with_json("stream", "true")
        .with_list_if_any("tools", &source.all_tools(function_tool))
        .with_list("messages", &messages))
}

fn user_message(parts: &[Part]) -> Object {
    let mut images = Vec::new();
    for part in parts {
        if let Part::Image { base64, .. } = part {
            images.push(quote(base64));
        }
    }
    let message = Object::of_role("user").with_text("content", &joined_text(parts));
    if images.is_empty() { message } else { message.with_json("images", &format!("[{}]", images.join(","))) }
}

fn model_message(turn: &AnsweredTurn) -> Object {
    native_message(turn).unwrap_or_else(|| neutral_message(turn))
}

fn native_message(turn: &AnsweredTurn) -> Option<Object> {
    let message = turn.native_object()?;
    turn.pair(&mut message.objects("tool_calls").unwrap_or_default(), &|_| true)?;
    Some(message)
}

fn neutral_message(turn: &AnsweredTurn) -> Object {
    let mut calls = Vec::new();
    for call in &turn.calls {
        let function = Object::new().with_text("name", call.name).with_json("arguments", &call.arguments());
        calls.push(Object::new().with_text_if_any("id", &call.id).with_object("function", function));
    }
    Object::of_role("assistant").with_text("content", turn.text).with_list_if_any("tool_calls", &calls)
}

fn result_message(call: &AnsweredCall) -> Object {
    Object::of_role("tool")
        .with_text("content", &call.marked_result())
        .with_text("tool_name", call.name)
        .with_text_if_any("tool_call_id", &call.id)
}
