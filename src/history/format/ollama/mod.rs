//! Ollama's `/api/chat`.

pub(super) mod read;

use super::content::paragraphs;
use super::openai::{chat_messages, function_tool};
use super::outline::Outline;
use super::rules::{IdRule, Rules};
use super::turn::{AnsweredCall, AnsweredTurn};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::history::file::{FileKind, MessageFile};
use crate::history::options::{Effort, Setting, ToolChoice};
use crate::history::part::Part;
use crate::json::write::ObjectWriter;

pub(super) const RULES: Rules = Rules {
    dialect: Dialect::Ollama,
    spellings: &[
        (Setting::Model, "model"),
        (Setting::Tools, "tools"),
        (Setting::MaxTokens, "options.num_predict"),
        (Setting::Temperature, "options.temperature"),
        (Setting::TopP, "options.top_p"),
        (Setting::StopSequences, "options.stop"),
        (Setting::Thinking, "think"),
        (Setting::OutputSchema, "format"),
    ],
    ids: IdRule::OnlyOwn,
    carries: |file| file.has_bytes() && (file.kind() == FileKind::Text || file.is_usual_image()),
    fits_in_result: is_image,
    has_free_order: true,
    has_plain_tool_names: false,
    can_limit_calls: false,
    binds_thinking: false,
};

pub(super) fn request<'a>(outline: &'a Outline<'a>) -> Result<ObjectWriter<'a>, Error> {
    let options = &outline.options;
    let tools = match options.tool_choice {
        ToolChoice::None => Vec::new(),
        ToolChoice::Auto if options.has_strict_tools && outline.has_tools() => {
            return Err(outline.refusal("strict tools"));
        }
        ToolChoice::Auto => outline.all_tools(function_tool),
        ToolChoice::Required | ToolChoice::Named => return Err(outline.refusal("a tool choice")),
    };
    let sampling = ObjectWriter::new()
        .number("num_predict", options.max_tokens)
        .number("temperature", options.temperature)
        .number("top_p", options.top_p)
        .list_if_any("stop", &options.stop_sequences);
    let request = ObjectWriter::new().text_if_any("model", outline.model).json("stream", "true");
    let request = match options.effort {
        Effort::None => request.json("think", "false"),
        effort => request.text_if_any("think", effort.word()),
    };
    Ok(request
        .object_if_any("options", sampling)
        .json("format", &options.output_schema)
        .list_if_any("tools", tools)
        .list("messages", chat_messages(outline, user_message, model_message, result_message)))
}

fn is_image(file: &MessageFile) -> bool {
    file.kind() == FileKind::Image
}

fn user_message(parts: &[Part]) -> ObjectWriter<'_> {
    let images = parts.iter().filter_map(Part::file).filter(|file| is_image(file)).map(|file| &file.base64);
    ObjectWriter::of_role("user").text("content", paragraphs(parts)).list_if_any("images", images)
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
    let calls = turn.calls.iter().map(|call| {
        let function = ObjectWriter::new().text("name", &*call.name).json("arguments", call.arguments());
        ObjectWriter::new().text_if_any("id", &call.id).object("function", function)
    });
    ObjectWriter::of_role("assistant").text("content", &*turn.text).list_if_any("tool_calls", calls)
}

fn result_message<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    ObjectWriter::of_role("tool")
        .text("content", call.marked_result())
        .list_if_any("images", call.files().map(|file| &file.base64))
        .text("tool_name", &*call.name)
        .text_if_any("tool_call_id", &call.id)
}
