//! Google Gemini. The URL names the model, and asks for a stream.

pub(super) mod read;

use super::content::named;
use super::messages::Message;
use super::outline::Outline;
use super::rules::{IdRule, Rules};
use super::turn::{AnsweredCall, AnsweredTurn};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::history::file::{FileKind, MessageFile};
use crate::history::options::{Effort, Options, Setting, ToolChoice};
use crate::history::part::Part;
use crate::json::write::{Draft, ObjectWriter};

pub(super) const RULES: Rules = Rules {
    dialect: Dialect::Gemini,
    spellings: &[
        (Setting::Model, "model"),
        (Setting::Instructions, "systemInstruction"),
        (Setting::Tools, "tools"),
        (Setting::Tools, "toolConfig.functionCallingConfig"),
        (Setting::MaxTokens, "generationConfig.maxOutputTokens"),
        (Setting::Temperature, "generationConfig.temperature"),
        (Setting::TopP, "generationConfig.topP"),
        (Setting::StopSequences, "generationConfig.stopSequences"),
        (Setting::Thinking, "generationConfig.thinkingConfig.thinkingLevel"),
        (Setting::Thinking, "generationConfig.thinkingConfig.thinkingBudget"),
        (Setting::OutputSchema, "generationConfig.responseJsonSchema"),
        (Setting::OutputSchema, "generationConfig.responseSchema"),
        (Setting::OutputSchema, "generationConfig.responseMimeType"),
    ],
    ids: IdRule::OwnAsTheyCame,
    carries: |file| {
        let can_fetch = file.url.starts_with("https://") || file.url.starts_with("gs://");
        file.has_bytes() || (can_fetch && !type_to_tell(file).ends_with('*'))
    },
    fits_in_result: |file| matches!(file.kind(), FileKind::Image | FileKind::Pdf | FileKind::Text),
    has_free_order: false,
    has_plain_tool_names: false,
    can_limit_calls: false,
    binds_thinking: false,
};

/// Gemini 3 refuses a turn whose first call is unsigned. This is Google's stand-in for a call
/// that another model made.
const STAND_IN_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) fn request<'a>(outline: &'a Outline<'a>) -> Result<ObjectWriter<'a>, Error> {
    let instruction = (!outline.instructions.is_empty()).then(|| text_part(&outline.instructions));
    // `parameters` would take only a subset of JSON Schema.
    let functions =
        outline.own_tools(|tool, _| named(ObjectWriter::new(), tool).json("parametersJsonSchema", &tool.schema));
    let functions = (!functions.is_empty()).then(|| ObjectWriter::new().list("functionDeclarations", functions));
    Ok(ObjectWriter::new()
        .object_if_any("systemInstruction", ObjectWriter::new().list_if_any("parts", instruction))
        .object_if_any("generationConfig", generation_config(&outline.options))
        .list_if_any("tools", functions.into_iter().chain(outline.provider_tools.iter().cloned()))
        .object_if_any(
            "toolConfig",
            ObjectWriter::new()
                .object_if_any("functionCallingConfig", calling_config(outline))
                .flag("includeServerSideToolInvocations", has_mixed_tools(outline)),
        )
        .list("contents", contents(outline)))
}

fn generation_config(options: &Options) -> ObjectWriter<'_> {
    let thinking = match options.effort {
        Effort::None => ObjectWriter::new().json("thinkingBudget", "0"),
        effort => ObjectWriter::new().text_if_any("thinkingLevel", effort.word().to_uppercase()),
    };
    ObjectWriter::new()
        .number("maxOutputTokens", options.max_tokens)
        .number("temperature", options.temperature)
        .number("topP", options.top_p)
        .list_if_any("stopSequences", &options.stop_sequences)
        .text_if_any("responseMimeType", if options.output_schema.is_empty() { "" } else { "application/json" })
        .json("responseJsonSchema", &options.output_schema)
        .object_if_any(
            "thinkingConfig",
            thinking
                .number("thinkingBudget", options.thinking_budget)
                .flag("includeThoughts", options.shows_thinking()),
        )
}

fn has_mixed_tools(outline: &Outline) -> bool {
    !outline.tools.is_empty() && !outline.provider_tools.is_empty() && !outline.habits.lacks_mixed_tools
}

fn calling_config<'a>(outline: &'a Outline<'a>) -> ObjectWriter<'a> {
    let mode = |mode| ObjectWriter::new().text("mode", mode);
    match outline.tool_choice() {
        ToolChoice::Auto if outline.options.has_strict_tools && outline.has_tools() => mode("VALIDATED"),
        ToolChoice::Auto if has_mixed_tools(outline) => mode("VALIDATED"),
        ToolChoice::Auto => ObjectWriter::new(),
        ToolChoice::None => mode("NONE"),
        ToolChoice::Required => mode("ANY"),
        ToolChoice::Named => mode("ANY").list("allowedFunctionNames", &outline.options.chosen_tools),
    }
}

/// The user's contents stay apart, since one with results must have just one part for each call.
fn contents<'a>(outline: &'a Outline<'a>) -> Vec<Draft<'a>> {
    fn add<'a>(contents: &mut Vec<Draft<'a>>, role: &'a str, parts: Vec<ObjectWriter<'a>>) {
        if !parts.is_empty() {
            contents.push(ObjectWriter::of_role(role).list("parts", parts).into());
        }
    }
    let (mut contents, mut of_model) = (Vec::new(), Vec::new());
    for (_, message) in &outline.messages {
        let (mut imported, mut of_user): (_, Vec<_>) = match message {
            Message::User(parts) => (&[][..], parts.iter().filter_map(user_part).collect()),
            Message::System(_) => unreachable!("this format has no free order"),
            Message::Imported(all) => (*all, Vec::new()),
            Message::Model(turn) => {
                if turn.imported.is_empty() {
                    of_model.extend(model_parts(turn, outline.habits.refuses_call_ids));
                }
                (turn.imported, turn.results().map(result_part).collect())
            }
        };
        // All results of a turn must be in one content, also if only some were read.
        if let Some((last, earlier)) = imported.split_last().filter(|_| !of_user.is_empty()) {
            let results = ObjectWriter::copy_of(last, &[]).objects_at("parts").unwrap_or_default();
            if results.iter().any(|part| part.has("functionResponse") || part.has("function_response")) {
                of_user.splice(..0, results);
                imported = earlier;
            }
        }
        if !imported.is_empty() || !of_user.is_empty() {
            add(&mut contents, "model", std::mem::take(&mut of_model));
            contents.extend(imported.iter().map(Draft::from));
            add(&mut contents, "user", of_user);
        }
    }
    add(&mut contents, "model", of_model);
    contents
}

fn text_part(text: &str) -> ObjectWriter<'_> {
    ObjectWriter::new().text("text", text)
}

fn user_part(part: &Part) -> Option<ObjectWriter<'_>> {
    part.text().map(|text| text_part(text)).or_else(|| part.file().map(file_part))
}

fn file_part(file: &MessageFile) -> ObjectWriter<'_> {
    let typed = ObjectWriter::new().text("mimeType", type_to_tell(file));
    if file.has_bytes() {
        ObjectWriter::new().object("inlineData", typed.text("data", &file.base64))
    } else {
        ObjectWriter::new().object("fileData", typed.text("fileUri", &file.url))
    }
}

/// Gemini must be told the type of an image at a URL, which other formats need not say.
fn type_to_tell(file: &MessageFile) -> &str {
    match file.url.split(['?', '#']).next().and_then(|path| path.rsplit('.').next()) {
        _ if file.mime_type != "image/*" => file.true_type(),
        Some("png") => "image/png",
        Some("jpg" | "jpeg") => "image/jpeg",
        Some("webp") => "image/webp",
        _ => &file.mime_type,
    }
}

fn is_call(part: &ObjectWriter) -> bool {
    part.has("functionCall")
}

fn model_parts<'a>(turn: &'a AnsweredTurn<'a>, refuses_ids: bool) -> Vec<ObjectWriter<'a>> {
    let mut parts = native_parts(turn).unwrap_or_else(|| neutral_parts(turn));
    if let Some(first) = parts.iter_mut().find(|part| is_call(part)).filter(|part| !part.has("thoughtSignature")) {
        let own = turn.signed_by(Dialect::Gemini).last();
        first.set_text("thoughtSignature", own.map_or(STAND_IN_SIGNATURE, |signed| &signed.signature));
    }
    for call in parts.iter_mut().filter(|_| refuses_ids).filter_map(|part| part.object_mut("functionCall")) {
        call.remove("id");
    }
    parts
}

fn native_parts<'a>(turn: &'a AnsweredTurn<'a>) -> Option<Vec<ObjectWriter<'a>>> {
    let mut parts = turn.native_object()?.objects_at("parts")?;
    turn.pair(&mut parts, &is_call)?;
    Some(parts)
}

fn neutral_parts<'a>(turn: &'a AnsweredTurn<'a>) -> Vec<ObjectWriter<'a>> {
    let call_part = |call| ObjectWriter::new().object("functionCall", identify(call).json("args", call.arguments()));
    (!turn.text.is_empty()).then(|| text_part(&turn.text)).into_iter().chain(turn.calls.iter().map(call_part)).collect()
}

fn identify<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    ObjectWriter::new().text_if_any("id", &call.id).text("name", &*call.name)
}

fn result_part<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    let key = if call.result.is_error { "error" } else { "output" };
    let result = identify(call).object("response", ObjectWriter::new().text(key, call.result.text()));
    ObjectWriter::new().object("functionResponse", result.list_if_any("parts", call.files().map(file_part)))
}
