//! Anthropic Messages.

pub(super) mod read;

use std::borrow::Cow;
use std::collections::HashSet;

use super::blocks::{BlockMessage, Spelling, joined, messages_of, to_cache};
use super::content::{named, schema_of};
use super::messages::Message;
use super::outline::Outline;
use super::rules::{IdRule, Rules};
use super::turn::{AnsweredCall, AnsweredTurn};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::history::file::{FileKind, MessageFile};
use crate::history::options::{DEFAULT_MAX_TOKENS, Effort, Options, Setting, ToolChoice};
use crate::history::part::Part;
use crate::history::tools::Tool;
use crate::json::write::ObjectWriter;

pub(super) const RULES: Rules = Rules {
    dialect: Dialect::Anthropic,
    spellings: &[
        (Setting::Model, "model"),
        (Setting::Instructions, "system"),
        (Setting::Tools, "tools"),
        (Setting::Tools, "tool_choice"),
        (Setting::MaxTokens, "max_tokens"),
        (Setting::Temperature, "temperature"),
        (Setting::TopP, "top_p"),
        (Setting::StopSequences, "stop_sequences"),
        (Setting::Thinking, "thinking"),
        (Setting::Thinking, "output_config.effort"),
        (Setting::OutputSchema, "output_config.format"),
        (Setting::OutputSchema, "output_format"),
    ],
    ids: IdRule::Unique,
    carries: |file| match file.kind() {
        FileKind::Text => file.has_bytes(),
        kind => file.is_reachable() && (kind == FileKind::Pdf || file.is_usual_image()),
    },
    fits_in_result: |_| true,
    has_free_order: false,
    has_plain_tool_names: true,
    can_limit_calls: true,
    binds_thinking: true,
};

const CACHE_MARK: &str = r#"{"type":"ephemeral"}"#;

pub(super) fn request<'a>(outline: &'a Outline<'a>) -> Result<ObjectWriter<'a>, Error> {
    let mut messages = messages_of(outline, &mut Anthropic);
    drop_unanswered_server_calls(&mut messages);
    let mut messages = joined::<Anthropic>(messages);
    let mut tools = outline.all_tools(tool_definition);
    let options = &outline.options;
    let mut request = ObjectWriter::new()
        .text_if_any("model", outline.model)
        .number("max_tokens", max_tokens(outline))
        .json("stream", "true")
        .text_if_any("system", &*outline.instructions);
    if outline.adds_cache_marks("cache_control") {
        let mark = |block: &mut ObjectWriter| *block = std::mem::take(block).json("cache_control", CACHE_MARK);
        to_cache(&mut messages).filter_map(|blocks| blocks.last_mut()).for_each(mark);
        // The tools stand before the system prompt, so one mark serves both.
        if outline.instructions.is_empty() {
            tools.last_mut().map(mark);
        } else {
            request = request
                .list("system", [Anthropic::text((*outline.instructions).into()).json("cache_control", CACHE_MARK)]);
        }
    }
    let effort = if options.effort == Effort::None { "" } else { options.effort.word() };
    let mut output_config = ObjectWriter::new().text_if_any("effort", effort);
    if !options.output_schema.is_empty() {
        output_config =
            output_config.object("format", ObjectWriter::of_type("json_schema").json("schema", &options.output_schema));
    }
    Ok(request
        .number("temperature", options.temperature)
        .number("top_p", options.top_p)
        .list_if_any("stop_sequences", &options.stop_sequences)
        .object_if_any("thinking", thinking(options))
        .object_if_any("output_config", output_config)
        .text_if_any("container", container(outline))
        .list_if_any("tools", tools)
        .object_if_any("tool_choice", tool_choice(outline))
        .list("messages", messages))
}

/// The library's own limit leaves room for an answer after the thinking.
fn max_tokens(outline: &Outline) -> Option<u32> {
    if outline.options.max_tokens.is_some() || outline.source.has("max_tokens") {
        return outline.options.max_tokens;
    }
    let given =
        outline.holder_of("thinking").object_at("thinking").and_then(|it| it.json_at("budget_tokens").parse().ok());
    Some(DEFAULT_MAX_TOKENS.saturating_add(given.or(outline.options.thinking_budget).unwrap_or(0)))
}

/// Bedrock passes this on to Claude too.
pub(super) fn thinking<'a>(options: &Options) -> ObjectWriter<'a> {
    // Claude refuses to think beside these, and they were set in earnest.
    let is_forced = matches!(options.tool_choice, ToolChoice::Required | ToolChoice::Named);
    let may_think = !is_forced && options.temperature.or(options.top_p).is_none_or(|it| it == 1.0);
    match (options.effort, options.thinking_budget) {
        (_, budget @ Some(_)) => ObjectWriter::of_type("enabled").number("budget_tokens", budget),
        (Effort::None, None) => ObjectWriter::of_type("disabled"),
        _ if options.shows_thinking() && may_think => ObjectWriter::of_type("adaptive").text("display", "summarized"),
        _ => ObjectWriter::new(),
    }
}

fn tool_choice<'a>(outline: &'a Outline<'a>) -> ObjectWriter<'a> {
    let choice = match outline.tool_choice() {
        ToolChoice::None => return ObjectWriter::of_type("none"),
        ToolChoice::Auto if !outline.has_single_calls() => return ObjectWriter::new(),
        ToolChoice::Auto => ObjectWriter::of_type("auto"),
        ToolChoice::Required => ObjectWriter::of_type("any"),
        ToolChoice::Named => ObjectWriter::of_type("tool").text("name", outline.options.chosen_tool()),
    };
    choice.flag("disable_parallel_tool_use", outline.has_single_calls())
}

fn tool_definition(tool: &Tool, is_strict: bool) -> ObjectWriter<'_> {
    named(ObjectWriter::new(), tool).json("input_schema", schema_of(tool)).flag("strict", is_strict)
}

/// Code that the server runs, and that waits for a call's result, goes on only in its container.
fn container<'a>(outline: &'a Outline<'a>) -> &'a str {
    match outline.messages.last() {
        Some((_, Message::Model(turn))) if turn.native.is_some() => &turn.entry.origin.container,
        _ => "",
    }
}

/// A paused turn may end in a call of the server's own. Once the user speaks, that never gets its result.
fn drop_unanswered_server_calls(messages: &mut [BlockMessage]) {
    let mut answered = HashSet::new();
    let mut user_speaks_later = false;
    for message in messages.iter_mut().rev() {
        if message.role == "user" {
            user_speaks_later |= message.blocks.iter().any(|block| !block.has("tool_use_id"));
        } else if user_speaks_later || message.blocks.iter().any(|block| block.has("tool_use_id")) {
            answered
                .extend(message.blocks.iter().filter(|it| it.has("tool_use_id")).map(|it| it.text_at("tool_use_id")));
            let is_lost = |block: &ObjectWriter| {
                block.text_at("type").ends_with("_tool_use") && !answered.contains(&*block.text_at("id"))
            };
            message.blocks.retain(|block| !user_speaks_later || !is_lost(block));
        }
    }
}

struct Anthropic;

impl<'a> Spelling<'a> for Anthropic {
    fn text(text: Cow<'a, str>) -> ObjectWriter<'a> {
        ObjectWriter::of_type("text").text("text", text)
    }

    fn thinking(block: &ObjectWriter) -> Option<bool> {
        // Imitators leave the signature empty.
        block.text_at("type").ends_with("thinking").then(|| block.has("data") || !block.text_at("signature").is_empty())
    }

    fn user_blocks(&mut self, parts: &'a [Part]) -> Vec<ObjectWriter<'a>> {
        parts.iter().filter_map(user_block).collect()
    }

    fn turn_blocks(&mut self, turn: &'a AnsweredTurn<'a>) -> (Vec<ObjectWriter<'a>>, Vec<ObjectWriter<'a>>) {
        let mut results: Vec<_> = turn.results().map(result_block).collect();
        let Some(blocks) = native_blocks(turn) else { return (neutral_blocks(turn), results) };
        for (call, result) in blocks.iter().filter(|block| is_call(block)).zip(&mut results) {
            *result = std::mem::take(result).json("toolset_name", call.json_at("toolset_name"));
        }
        (blocks, results)
    }
}

fn user_block(part: &Part) -> Option<ObjectWriter<'_>> {
    part.text().map(|text| Anthropic::text(text.into())).or_else(|| part.file().map(file_block))
}

fn file_block(file: &MessageFile) -> ObjectWriter<'_> {
    let source = match file.kind() {
        _ if !file.has_bytes() => ObjectWriter::of_type("url").text("url", &file.url),
        FileKind::Text => ObjectWriter::of_type("text").text("media_type", "text/plain").text("data", file.text()),
        _ => ObjectWriter::of_type("base64").text("media_type", file.true_type()).text("data", &file.base64),
    };
    match file.kind() {
        FileKind::Image => ObjectWriter::of_type("image").object("source", source),
        _ => ObjectWriter::of_type("document").object("source", source).text_if_any("title", &file.name),
    }
}

fn is_call(block: &ObjectWriter) -> bool {
    block.text_at("type") == "tool_use"
}

fn native_blocks<'a>(turn: &'a AnsweredTurn<'a>) -> Option<Vec<ObjectWriter<'a>>> {
    let mut blocks = turn.native_object()?.objects_at("content")?;
    for (block, call) in turn.pair(&mut blocks, &is_call)? {
        block.set_text("id", &call.id);
        call.rename(block);
    }
    Some(blocks)
}

fn neutral_blocks<'a>(turn: &'a AnsweredTurn<'a>) -> Vec<ObjectWriter<'a>> {
    let calls = turn.calls.iter().map(|call| {
        ObjectWriter::of_type("tool_use").text("id", &call.id).text("name", &*call.name).json("input", call.arguments())
    });
    let thinking = turn.signed_by(Dialect::Anthropic).map(|signed| {
        if signed.is_redacted {
            return ObjectWriter::of_type("redacted_thinking").text("data", &signed.signature);
        }
        ObjectWriter::of_type("thinking").text("thinking", &signed.text).text("signature", &signed.signature)
    });
    thinking.chain([Anthropic::text((*turn.text).into())]).chain(calls).collect()
}

fn result_block<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    let block = ObjectWriter::of_type("tool_result").text("tool_use_id", &call.id);
    let block = match call.parts_with_files() {
        Some(parts) => block.list("content", parts.filter_map(user_block)),
        None if call.result.is_error => block.text("content", call.visible_result()),
        None => block.text("content", call.result.text()),
    };
    block.flag("is_error", call.result.is_error)
}
