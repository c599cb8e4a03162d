//! OpenAI Responses.

mod output;
pub(super) mod read;

use std::collections::{HashMap, HashSet};

pub(in crate::history) use output::{approval_in, check_result};

use super::content::{named, user_content};
use super::messages::Message;
use super::openai::{named_schema, tool_choice};
use super::outline::Outline;
use super::rules::{IdRule, Rules};
use super::turn::AnsweredTurn;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::history::file::FileKind;
use crate::history::options::Setting;
use crate::history::tools::Tool;
use crate::json::write::{Draft, ObjectWriter, objects_of_valid};
use output::{approval_item, file_part, output_item};

pub(super) const RULES: Rules = Rules {
    dialect: Dialect::OpenaiResponses,
    spellings: &[
        (Setting::Model, "model"),
        (Setting::Instructions, "instructions"),
        (Setting::Tools, "tools"),
        (Setting::Tools, "tool_choice"),
        (Setting::Tools, "parallel_tool_calls"),
        (Setting::MaxTokens, "max_output_tokens"),
        (Setting::Temperature, "temperature"),
        (Setting::TopP, "top_p"),
        (Setting::Thinking, "reasoning.effort"),
        (Setting::OutputSchema, "text.format"),
    ],
    ids: IdRule::Unique,
    carries: |file| match file.kind() {
        FileKind::Text | FileKind::Audio => file.has_bytes(),
        kind => file.is_reachable() && (kind == FileKind::Pdf || file.is_usual_image()),
    },
    fits_in_result: |file| matches!(file.kind(), FileKind::Image | FileKind::Pdf),
    has_free_order: true,
    has_plain_tool_names: true,
    can_limit_calls: true,
    binds_thinking: false,
};

/// Some gateways give longer ones, which only they can look up.
const LONGEST_ITEM_ID: usize = 64;

pub(super) fn request<'a>(outline: &'a Outline<'a>) -> Result<ObjectWriter<'a>, Error> {
    let options = &outline.options;
    if !options.stop_sequences.is_empty() {
        return Err(outline.refusal("stop sequences"));
    }
    let store = match outline.holder_of("store").json_at("store") {
        "" if options.is_unstored => "false",
        given => given,
    };
    let is_stored = store != "false";
    let summary = if options.wants_reasoning_summary && !options.omits_thinking_text { "auto" } else { "" };
    let mut input: Vec<_> = outline.system_messages.iter().map(Draft::from).collect();
    for (_, message) in &outline.messages {
        match message {
            Message::User(parts) => {
                input.push(message_of("user").with("content", user_content(parts, "input_text", file_part)).into())
            }
            Message::System(text) => input.push(message_of("system").text("content", &**text).into()),
            Message::Imported(all) => input.extend(all.iter().map(Draft::from)),
            Message::Model(turn) => add_turn(turn, is_stored, &mut input)?,
        }
    }
    let mut text = ObjectWriter::new();
    if !options.output_schema.is_empty() {
        text =
            text.object("format", named_schema(ObjectWriter::of_type("json_schema").json("strict", "false"), outline));
    }
    // The service caches by itself. The key sends one chat's requests to the machine that has its cache.
    let cache_key = if outline.adds_cache_marks("prompt_cache_key") { &outline.conversation.id } else { "" };
    Ok(ObjectWriter::new()
        .text_if_any("model", outline.model)
        .json("stream", "true")
        .text_if_any("instructions", &*outline.instructions)
        .number("max_output_tokens", options.max_tokens)
        .number("temperature", options.temperature)
        .number("top_p", options.top_p)
        .object_if_any(
            "reasoning",
            ObjectWriter::new().text_if_any("effort", options.effort.word()).text_if_any("summary", summary),
        )
        .json("store", store)
        .object_if_any("text", text)
        .text_if_any("prompt_cache_key", cache_key)
        .list_if_any("tools", outline.all_tools(function_tool))
        .with_if_any("tool_choice", tool_choice(outline, |name| ObjectWriter::of_type("function").text("name", name)))
        .json("parallel_tool_calls", if outline.has_single_calls() { "false" } else { "" })
        .list("input", input))
}

fn function_tool(tool: &Tool, is_strict: bool) -> ObjectWriter<'_> {
    // Strict is the default here, and would make every optional argument a required one.
    let schema = if tool.schema.is_empty() { "null" } else { &tool.schema };
    named(ObjectWriter::of_type("function"), tool)
        .json("parameters", schema)
        .json("strict", if is_strict { "true" } else { "false" })
}

fn message_of(role: &str) -> ObjectWriter<'_> {
    ObjectWriter::of_type("message").text("role", role)
}

fn add_turn<'a>(turn: &'a AnsweredTurn<'a>, is_stored: bool, input: &mut Vec<Draft<'a>>) -> Result<(), Error> {
    let function_call = ObjectWriter::of_type("function_call");
    let mut outputs = Vec::new();
    if !turn.imported.is_empty() {
        input.extend(turn.imported.iter().map(Draft::from));
    } else if let Some(mut items) = native_items(turn, &mut outputs)? {
        if !is_stored {
            drop_what_is_only_stored(&mut items);
        }
        input.extend(items.into_iter().map(Draft::from));
    } else {
        input.extend(neutral_items(turn).map(Draft::from));
    }
    if outputs.is_empty() {
        let read = turn
            .imported
            .iter()
            .filter(|_| turn.results().next().is_some())
            .map(|item| ObjectWriter::copy_of(item, &[]));
        let custom: HashMap<_, _> =
            read.filter(|it| it.text_at("type") == "custom_tool_call").map(|it| (it.text_at("call_id"), it)).collect();
        outputs = turn
            .results()
            .map(|call| output_item(call, custom.get(call.sent_id).unwrap_or(&function_call)))
            .collect::<Result<_, _>>()?;
    }
    input.extend(outputs.into_iter().chain(turn.questions.iter().map(approval_item)).map(Draft::from));
    Ok(())
}

/// The turn's items. Those that answer its calls go into `outputs`.
fn native_items<'a>(
    turn: &'a AnsweredTurn<'a>,
    outputs: &mut Vec<ObjectWriter<'a>>,
) -> Result<Option<Vec<ObjectWriter<'a>>>, Error> {
    let Some(mut items) = turn.native.and_then(|native| objects_of_valid(native)) else { return Ok(None) };
    // A hosted shell's calls look like the program's, but were not offered.
    let offered: HashSet<&str> = turn.calls.iter().map(|call| call.sent_id).collect();
    let is_call = |item: &ObjectWriter| match &*item.text_at("type") {
        "function_call" => true,
        other => other.ends_with("_call") && item.has("call_id") && offered.contains(&*item.text_at("call_id")),
    };
    let Some(pairs) = turn.pair(&mut items, &is_call) else { return Ok(None) };
    if pairs.iter().any(|(item, call)| output::has_no_form(&item.text_at("type"), call.result)) {
        return Ok(None);
    }
    for (item, call) in pairs {
        item.set_text("call_id", &call.id);
        call.rename(item);
        outputs.push(output_item(call, item)?);
    }
    // These members are only for output.
    for item in &mut items {
        item.remove("created_by");
        if item.text_at("type") == "reasoning" {
            item.remove("status");
        }
    }
    Ok(Some(items))
}

fn neutral_items<'a>(turn: &'a AnsweredTurn<'a>) -> impl Iterator<Item = ObjectWriter<'a>> {
    let text = (!turn.text.is_empty()).then(|| message_of("assistant").text("content", &*turn.text));
    let calls = turn.calls.iter().map(|call| {
        let item = ObjectWriter::of_type("function_call").text("call_id", &call.id).text("name", &*call.name);
        item.text("arguments", call.arguments())
    });
    // An approval means nothing without its question.
    let questions = turn.questions.iter().map(|question| ObjectWriter::copy_of(&question.request.data_json, &[]));
    let reasoning = turn.signed_by(Dialect::OpenaiResponses).map(|signed| {
        let summary =
            (!signed.text.is_empty()).then(|| ObjectWriter::of_type("summary_text").text("text", &signed.text));
        ObjectWriter::of_type("reasoning").list("summary", summary).text("encrypted_content", &signed.signature)
    });
    reasoning.chain(text).chain(calls).chain(questions.filter(|item| !item.is_empty()))
}

/// An item that is only an id cannot be looked up if nothing is stored. It goes, and so do the
/// ids by which the items after it would ask for it.
fn drop_what_is_only_stored(items: &mut Vec<ObjectWriter>) {
    let count = items.len();
    let has_content = |item: &ObjectWriter| item.objects_at("content").is_some_and(|content| !content.is_empty());
    items.retain(|item| match &*item.text_at("type") {
        "reasoning" => item.has("encrypted_content") || has_content(item),
        "image_generation_call" => item.has("result"),
        _ => true,
    });
    let has_dropped = items.len() < count;
    for item in items {
        let may_ask = matches!(&*item.text_at("type"), "message" | "function_call" | "custom_tool_call");
        if (has_dropped && may_ask) || item.text_at("id").len() > LONGEST_ITEM_ID {
            item.remove("id");
        }
    }
}
