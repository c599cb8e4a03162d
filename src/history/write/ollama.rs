//! Ollama's `/api/chat`.

use super::openai::{chat_messages, function_tool};
use super::outline::{AnsweredCall, AnsweredTurn, Outline, joined_text};
use crate::error::Error;
use crate::history::conversation::UserPart;
use crate::json::write::{Draft, ObjectWriter};

pub(super) fn request<'a>(outline: &'a Outline<'a>, _: &mut ObjectWriter<'a>) -> Result<ObjectWriter<'a>, Error> {
    let messages = chat_messages(outline, user_message, model_message, result_message);
    Ok(ObjectWriter::new()
        .text_if_any("model", outline.model)
        .json("stream", "true")
        .list_if_any("tools", outline.all_tools(function_tool))
        .list("messages", messages))
}

fn user_message<'a>(parts: &'a [UserPart]) -> ObjectWriter<'a> {
    let mut images = Vec::new();
    for part in parts {
        if let UserPart::Image { base64, .. } = part {
            images.push(Draft::Text(base64.into()));
        }
    }
    ObjectWriter::of_role("user").text("content", joined_text(parts)).list_if_any("images", images)
}

fn model_message<'a>(turn: &'a AnsweredTurn<'a>) -> ObjectWriter<'a> {
    native_message(turn).unwrap_or_else(|| neutral_message(turn))
}

fn native_message<'a>(turn: &'a AnsweredTurn<'a>) -> Option<ObjectWriter<'a>> {
    let message = turn.native_object()?;
    turn.pair(&mut message.objects_at("tool_calls").unwrap_or_default(), &|_| true)?;
    Some(message)
}

fn neutral_message<'a>(turn: &'a AnsweredTurn<'a>) -> ObjectWriter<'a> {
    let mut calls = Vec::new();
    for call in &turn.calls {
        let function = ObjectWriter::new().text("name", call.name).json("arguments", call.arguments());
        calls.push(ObjectWriter::new().text_if_any("id", &call.id).object("function", function));
    }
    ObjectWriter::of_role("assistant").text("content", turn.text).list_if_any("tool_calls", calls)
}

fn result_message<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    ObjectWriter::of_role("tool")
        .text("content", call.marked_result())
        .text("tool_name", call.name)
        .text_if_any("tool_call_id", &call.id)
}
