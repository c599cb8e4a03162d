//! OpenAI Chat Completions, and the servers that imitate it.

pub(super) mod read;

use super::content::{named, user_content};
use super::messages::Message;
use super::outline::Outline;
use super::rules::{IdRule, Rules};
use super::schema::can_be_strict;
use super::turn::{AnsweredCall, AnsweredTurn};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::history::file::{FileKind, MessageFile};
use crate::history::options::{Setting, ToolChoice};
use crate::history::part::Part;
use crate::history::tools::Tool;
use crate::json::write::{Draft, ObjectWriter};

pub(super) const RULES: Rules = Rules {
    dialect: Dialect::OpenaiChat,
    spellings: &[
        (Setting::Model, "model"),
        (Setting::Tools, "tools"),
        (Setting::Tools, "tool_choice"),
        (Setting::Tools, "parallel_tool_calls"),
        (Setting::Tools, "functions"),
        (Setting::Tools, "function_call"),
        (Setting::MaxTokens, "max_tokens"),
        (Setting::MaxTokens, "max_completion_tokens"),
        (Setting::Temperature, "temperature"),
        (Setting::TopP, "top_p"),
        (Setting::StopSequences, "stop"),
        (Setting::Thinking, "reasoning_effort"),
        (Setting::Thinking, "reasoning"),
        (Setting::OutputSchema, "response_format"),
    ],
    ids: IdRule::Unique,
    carries: |file| match file.kind() {
        FileKind::Pdf | FileKind::Text => file.has_bytes(),
        FileKind::Audio => file.has_bytes() && matches!(file.extension(), "mp3" | "wav"),
        _ => file.is_reachable() && file.is_usual_image(),
    },
    fits_in_result: |_| false,
    has_free_order: true,
    has_plain_tool_names: true,
    can_limit_calls: true,
    binds_thinking: false,
};

pub(super) fn request<'a>(outline: &'a Outline<'a>) -> Result<ObjectWriter<'a>, Error> {
    let (options, habits) = (&outline.options, outline.habits);
    // A service refuses two limits, so the caller's own spelling is kept to.
    let is_old = habits.has_old_token_limit
        || outline.holder_of("max_tokens").has("max_tokens")
        || outline.was_read_with_max_tokens;
    let mut format = ObjectWriter::new();
    if !options.output_schema.is_empty() && habits.lacks_output_schema {
        format = ObjectWriter::of_type("json_object");
    } else if !options.output_schema.is_empty() {
        format = ObjectWriter::of_type("json_schema").object("json_schema", named_schema(ObjectWriter::new(), outline));
    }
    let mut messages = chat_messages(outline, user_message, model_message, result_message);
    for message in messages.iter_mut().filter(|_| habits.needs_reasoning_member).filter_map(Draft::open) {
        if message.text_at("role") == "assistant" && !message.has("reasoning_content") {
            message.set_text("reasoning_content", "");
        }
    }
    let named_choice =
        |name| ObjectWriter::of_type("function").object("function", ObjectWriter::new().text("name", name));
    Ok(ObjectWriter::new()
        .text_if_any("model", outline.model)
        .json("stream", "true")
        .json("stream_options", if habits.refuses_stream_options { "" } else { r#"{"include_usage":true}"# })
        .number(if is_old { "max_tokens" } else { "max_completion_tokens" }, options.max_tokens)
        .number("temperature", options.temperature)
        .number("top_p", options.top_p)
        .list_if_any("stop", &options.stop_sequences)
        .text_if_any("reasoning_effort", options.effort.word())
        .object_if_any("response_format", format)
        .list_if_any("tools", outline.all_tools(function_tool))
        .with_if_any("tool_choice", tool_choice(outline, named_choice))
        .json("parallel_tool_calls", if outline.has_single_calls() { "false" } else { "" })
        .list("messages", messages))
}

/// Responses names a schema in this way too.
pub(super) fn named_schema<'a>(start: ObjectWriter<'a>, outline: &'a Outline<'a>) -> ObjectWriter<'a> {
    let (schema, is_loose) = (&outline.options.output_schema, outline.options.has_loose_answer);
    start.text("name", "answer").json("schema", schema).flag("strict", !is_loose && can_be_strict(schema))
}

/// Responses has these words too.
pub(super) fn tool_choice<'a>(outline: &'a Outline<'a>, named: fn(&'a str) -> ObjectWriter<'a>) -> Draft<'a> {
    match outline.tool_choice() {
        ToolChoice::Auto => Draft::Text("".into()),
        ToolChoice::None => Draft::Text("none".into()),
        ToolChoice::Required => Draft::Text("required".into()),
        ToolChoice::Named => named(outline.options.chosen_tool()).into(),
    }
}

/// Ollama orders its messages in this way too.
pub(super) fn chat_messages<'a>(
    outline: &'a Outline<'a>,
    of_user: fn(&'a [Part]) -> ObjectWriter<'a>,
    of_model: fn(&'a AnsweredTurn<'a>) -> ObjectWriter<'a>,
    of_result: fn(&'a AnsweredCall<'a>) -> ObjectWriter<'a>,
) -> Vec<Draft<'a>> {
    let of_system = |text: &'a str| Draft::from(ObjectWriter::of_role("system").text("content", text));
    let mut messages: Vec<_> = outline.system_messages.iter().map(Draft::from).collect();
    if !outline.instructions.is_empty() {
        messages.push(of_system(&outline.instructions));
    }

    for (_, message) in &outline.messages {
        match message {
            Message::User(parts) => messages.push(of_user(parts).into()),
            Message::System(text) => messages.push(of_system(text)),
            Message::Imported(all) => messages.extend(all.iter().map(Draft::from)),
            // The API refuses a message with neither text nor calls.
            Message::Model(turn) if turn.is_empty() && turn.imported.is_empty() => {}
            Message::Model(turn) => {
                messages.extend(turn.imported.iter().map(Draft::from));
                if turn.imported.is_empty() {
                    messages.push(of_model(turn).into());
                }
                messages.extend(turn.results().map(of_result).map(Draft::from));
            }
        }
    }
    if outline.habits.needs_alternation { alternating(messages) } else { messages }
}

/// Fills each gap that a cancel, a failure or a summary has left. Calls and their results take no turn.
fn alternating(messages: Vec<Draft>) -> Vec<Draft> {
    let filler = |role, text| Draft::from(ObjectWriter::of_role(role).text("content", text));
    let (mut filled, mut is_users_turn, mut follows_result) = (Vec::new(), true, false);
    for mut message in messages {
        let (role, has_calls) = message.open().map(|it| (it.text_at("role"), it.has("tool_calls"))).unwrap_or_default();
        let is_answer = role == "assistant" && !has_calls;
        if role == "user" && !is_users_turn {
            filled.push(filler("assistant", if follows_result { "I have the results." } else { "(no reply)" }));
        } else if is_answer && is_users_turn {
            filled.push(filler("user", "Please go on."));
        }
        if role == "user" || is_answer {
            is_users_turn = is_answer;
        }
        follows_result = role == "tool";
        filled.push(message);
    }
    filled
}

/// Ollama defines a tool in this way too.
pub(super) fn function_tool(tool: &Tool, is_strict: bool) -> ObjectWriter<'_> {
    let function = named(ObjectWriter::new(), tool).json("parameters", &tool.schema).flag("strict", is_strict);
    ObjectWriter::of_type("function").object("function", function)
}

/// AG-UI writes a call in this way too.
pub(super) fn function_call<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    let function = ObjectWriter::new().text("name", &*call.name).text("arguments", call.arguments());
    ObjectWriter::new().text("id", &call.id).text("type", "function").object("function", function)
}

fn user_message(parts: &[Part]) -> ObjectWriter<'_> {
    ObjectWriter::of_role("user").with("content", user_content(parts, "text", file_part))
}

fn file_part(file: &MessageFile) -> ObjectWriter<'_> {
    let (kind, inner) = match file.kind() {
        FileKind::Image => ("image_url", ObjectWriter::new().with("url", file.address())),
        FileKind::Audio => {
            ("input_audio", ObjectWriter::new().text("data", &file.base64).text("format", file.extension()))
        }
        _ => ("file", ObjectWriter::new().text("filename", file.name_or_made_up()).with("file_data", file.address())),
    };
    ObjectWriter::of_type(kind).object(kind, inner)
}

fn model_message<'a>(turn: &'a AnsweredTurn<'a>) -> ObjectWriter<'a> {
    let message = native_message(turn).unwrap_or_else(|| neutral_message(turn));
    // Some servers refuse a message without the key.
    if message.has("content") { message } else { message.json("content", "null") }
}

fn native_message<'a>(turn: &'a AnsweredTurn<'a>) -> Option<ObjectWriter<'a>> {
    let message = turn.native_object()?;
    let mut calls = message.objects_at("tool_calls").unwrap_or_default();
    for (native, call) in turn.pair(&mut calls, &|_| true)? {
        native.set_text("id", &call.id);
        call.rename(native.object_mut("function")?);
    }
    Some(message.list_if_any("tool_calls", calls))
}

fn neutral_message<'a>(turn: &'a AnsweredTurn<'a>) -> ObjectWriter<'a> {
    let calls = turn.calls.iter().map(function_call);
    ObjectWriter::of_role("assistant").text_if_any("content", &*turn.text).list_if_any("tool_calls", calls)
}

fn result_message<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    ObjectWriter::of_role("tool").text("tool_call_id", &call.id).text("content", call.marked_result())
}
