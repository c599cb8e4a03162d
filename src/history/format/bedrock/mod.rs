//! Amazon Bedrock ConverseStream. The model is named in the URL.

pub(super) mod read;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use super::anthropic;
use super::blocks::{Spelling, joined, messages_of, to_cache};
use super::content::{OPEN_SCHEMA, named, schema_of};
use super::messages::Message;
use super::outline::Outline;
use super::rules::{IdRule, Rules};
use super::turn::{AnsweredCall, AnsweredTurn, plain_name};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::history::file::{FileKind, MessageFile};
use crate::history::options::{Effort, Options, Setting, ToolChoice};
use crate::history::part::Part;
use crate::history::tools::Tool;
use crate::json::write::ObjectWriter;

pub(super) const RULES: Rules = Rules {
    dialect: Dialect::Bedrock,
    spellings: &[
        (Setting::Model, "modelId"),
        (Setting::Instructions, "system"),
        (Setting::Tools, "toolConfig"),
        (Setting::MaxTokens, "inferenceConfig.maxTokens"),
        (Setting::Temperature, "inferenceConfig.temperature"),
        (Setting::TopP, "inferenceConfig.topP"),
        (Setting::StopSequences, "inferenceConfig.stopSequences"),
        (Setting::Thinking, "outputConfig.effort"),
        (Setting::Thinking, "additionalModelRequestFields.thinking"),
        (Setting::Thinking, "additionalModelRequestFields.output_config.effort"),
        (Setting::OutputSchema, "outputConfig.textFormat"),
    ],
    ids: IdRule::Unique,
    carries: |file| {
        let formats = match file.kind() {
            FileKind::Image => "png jpeg gif webp",
            FileKind::Audio => "mp3 opus wav aac flac mp4 ogg mkv mka x-aac m4a mpga pcm webm",
            FileKind::Video => "mkv mov mp4 webm flv mpeg mpg wmv three_gp",
            FileKind::Pdf | FileKind::Text | FileKind::Other => "pdf csv doc docx xls xlsx html txt md",
        };
        (file.has_bytes() || file.url.starts_with("s3://")) && formats.split(' ').any(|it| it == file.extension())
    },
    fits_in_result: |file| file.kind() != FileKind::Audio,
    has_free_order: false,
    has_plain_tool_names: true,
    can_limit_calls: false,
    binds_thinking: true,
};

const LONGEST_DOCUMENT_NAME: usize = 180;

pub(super) fn request<'a>(outline: &'a Outline<'a>) -> Result<ObjectWriter<'a>, Error> {
    let mut messages = joined::<Bedrock>(messages_of(outline, &mut Bedrock::knowing_names_in(outline)));
    let mut system =
        Vec::from_iter((!outline.instructions.is_empty()).then(|| Bedrock::text((*outline.instructions).into())));
    if outline.adds_cache_marks("cachePoint") {
        // Some models take no mark among the tools, which the one after the system prompt covers anyway.
        for blocks in to_cache(&mut messages).chain([&mut system]).filter(|blocks| !blocks.is_empty()) {
            blocks.push(ObjectWriter::new().json("cachePoint", r#"{"type":"default"}"#));
        }
    }
    let options = &outline.options;
    let inference = ObjectWriter::new()
        .number("maxTokens", options.max_tokens)
        .number("temperature", options.temperature)
        .number("topP", options.top_p)
        .list_if_any("stopSequences", &options.stop_sequences);
    // Models of other makers refuse Claude's members.
    let is_claude = outline.conversation.model.contains("claude") && options.effort != Effort::None;
    let thinking =
        if is_claude || options.thinking_budget.is_some() { anthropic::thinking(options) } else { ObjectWriter::new() };
    Ok(ObjectWriter::new()
        .list_if_any("system", system)
        .object_if_any("inferenceConfig", inference)
        .object_if_any("outputConfig", output_config(options))
        .object_if_any("additionalModelRequestFields", ObjectWriter::new().object_if_any("thinking", thinking))
        .object_if_any("toolConfig", tool_config(outline)?)
        .list("messages", messages))
}

fn output_config(options: &Options) -> ObjectWriter<'_> {
    let config = ObjectWriter::new()
        .text_if_any("effort", if options.effort == Effort::None { "" } else { options.effort.word() });
    if options.output_schema.is_empty() {
        return config;
    }
    let schema = ObjectWriter::new().text("name", "answer").text("schema", &options.output_schema);
    let structure = ObjectWriter::new().object("jsonSchema", schema);
    config.object("textFormat", ObjectWriter::of_type("json_schema").object("structure", structure))
}

fn tool_config<'a>(outline: &'a Outline<'a>) -> Result<ObjectWriter<'a>, Error> {
    let turns =
        outline.messages.iter().filter_map(|(_, it)| if let Message::Model(turn) = it { Some(turn) } else { None });
    let has_added_call = turns.clone().any(|turn| turn.imported.is_empty() && !turn.calls.is_empty());
    if outline.are_tools_in_source && (outline.source.has("toolConfig") || !has_added_call) {
        return Ok(ObjectWriter::new());
    }
    if let Some(tool) = outline.tools.iter().find(|tool| plain_name(&tool.name) != *tool.name) {
        return Err(outline.refusal(format_args!("the tool `{}`: a name has up to 64 of A-Z a-z 0-9 _ -", tool.name)));
    }
    let mut called = turns.flat_map(|turn| &turn.calls).map(|call| &*call.name).peekable();
    let choice = match outline.tool_choice() {
        ToolChoice::Auto => ObjectWriter::new(),
        ToolChoice::None if called.peek().is_none() => return Ok(ObjectWriter::new()),
        ToolChoice::None => return Err(outline.refusal("a tool choice of none once the chat has calls")),
        _ if !outline.has_tools() => return Err(outline.refusal("a tool choice without tools")),
        ToolChoice::Required => ObjectWriter::new().json("any", "{}"),
        ToolChoice::Named => {
            ObjectWriter::new().object("tool", ObjectWriter::new().text("name", outline.options.chosen_tool()))
        }
    };
    // Bedrock refuses a chat with calls that has no tools.
    let tools = if outline.has_tools() {
        outline.all_tools(tool_spec)
    } else {
        called.collect::<BTreeSet<_>>().into_iter().map(withdrawn).collect()
    };
    Ok(ObjectWriter::new().list_if_any("tools", tools).object_if_any("toolChoice", choice))
}

fn tool_spec(tool: &Tool, is_strict: bool) -> ObjectWriter<'_> {
    spec_of(named(ObjectWriter::new(), tool).flag("strict", is_strict), schema_of(tool))
}

fn withdrawn(name: &str) -> ObjectWriter<'_> {
    spec_of(
        ObjectWriter::new().text("name", name).text("description", "This tool is withdrawn. Do not call it."),
        OPEN_SCHEMA,
    )
}

fn spec_of<'a>(named: ObjectWriter<'a>, schema: &'a str) -> ObjectWriter<'a> {
    ObjectWriter::new().object("toolSpec", named.object("inputSchema", ObjectWriter::new().json("json", schema)))
}

struct Bedrock {
    /// How many documents of each name the request has.
    names: HashMap<String, usize>,
}

impl<'a> Spelling<'a> for Bedrock {
    fn text(text: Cow<'a, str>) -> ObjectWriter<'a> {
        ObjectWriter::new().text("text", text)
    }

    fn thinking(block: &ObjectWriter) -> Option<bool> {
        let content = block.object_at("reasoningContent")?;
        Some(content.has("redactedContent") || content.object_at("reasoningText").is_some_and(|it| it.has("signature")))
    }

    fn user_blocks(&mut self, parts: &'a [Part]) -> Vec<ObjectWriter<'a>> {
        let mut blocks: Vec<_> = parts.iter().filter_map(|part| self.user_block(part)).collect();
        // A document is refused without a text beside it.
        if blocks.iter().any(|block| block.has("document")) && !blocks.iter().any(|block| block.has("text")) {
            blocks.push(Self::text("See the document.".into()));
        }
        blocks
    }

    fn turn_blocks(&mut self, turn: &'a AnsweredTurn<'a>) -> (Vec<ObjectWriter<'a>>, Vec<ObjectWriter<'a>>) {
        let results = turn.results().map(|call| self.result_block(call)).collect();
        (native_blocks(turn).unwrap_or_else(|| neutral_blocks(turn)), results)
    }
}

impl Bedrock {
    /// The documents of messages that were read keep their names.
    fn knowing_names_in(outline: &Outline) -> Self {
        let mut names = HashMap::new();
        for message in outline.conversation.sent().flat_map(|(_, entry)| &entry.imported) {
            let blocks = ObjectWriter::copy_of(message, &[]).objects_at("content").unwrap_or_default();
            let documents = blocks.iter().filter_map(|block| block.object_at("document"));
            names.extend(documents.map(|document| (document.text_at("name").into_owned(), 1)));
        }
        Self { names }
    }

    fn user_block<'a>(&mut self, part: &'a Part) -> Option<ObjectWriter<'a>> {
        part.text().map(|text| Self::text(text.into())).or_else(|| part.file().map(|file| self.file_block(file)))
    }

    fn file_block<'a>(&mut self, file: &'a MessageFile) -> ObjectWriter<'a> {
        let place = ObjectWriter::new().text_if_any("uri", &file.url);
        let source = ObjectWriter::new().text_if_any("bytes", &file.base64).object_if_any("s3Location", place);
        let block = ObjectWriter::new().text("format", file.extension()).object("source", source);
        match file.kind() {
            FileKind::Image => ObjectWriter::new().object("image", block),
            FileKind::Audio => ObjectWriter::new().object("audio", block),
            FileKind::Video => ObjectWriter::new().object("video", block),
            _ => ObjectWriter::new().object("document", block.text("name", self.document_name(&file.name))),
        }
    }

    /// Only letters, digits, single spaces, hyphens and brackets are allowed, and no name twice.
    fn document_name(&mut self, given: &str) -> String {
        let words = given.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-()".contains(letter));
        let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        name.truncate(LONGEST_DOCUMENT_NAME);
        let name = if name.is_empty() { "document" } else { name.trim_end() };
        let mut count = self.names.get(name).map_or(1, |count| count + 1);
        while count > 1 && self.names.contains_key(&format!("{name} [{count}]")) {
            count += 1;
        }
        self.names.insert(name.into(), count);
        if count == 1 { name.into() } else { format!("{name} [{count}]") }
    }

    fn result_block<'a>(&mut self, call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
        let content = match call.parts_with_files() {
            Some(parts) => parts.filter_map(|part| self.user_block(part)).collect(),
            None => vec![Self::text(call.visible_result())],
        };
        let result = ObjectWriter::new().text("toolUseId", &call.id).list("content", content);
        ObjectWriter::new()
            .object("toolResult", result.text_if_any("status", if call.result.is_error { "error" } else { "" }))
    }
}

fn native_blocks<'a>(turn: &'a AnsweredTurn<'a>) -> Option<Vec<ObjectWriter<'a>>> {
    let mut blocks = turn.native_object()?.objects_at("content")?;
    let is_call =
        |block: &ObjectWriter| block.object_at("toolUse").is_some_and(|call| call.text_at("type") != "server_tool_use");
    for (block, call) in turn.pair(&mut blocks, &is_call)? {
        let tool_use = block.object_mut("toolUse")?;
        tool_use.set_text("toolUseId", &call.id);
        call.rename(tool_use);
    }
    Some(blocks)
}

fn neutral_blocks<'a>(turn: &'a AnsweredTurn<'a>) -> Vec<ObjectWriter<'a>> {
    let calls = turn.calls.iter().map(|call| {
        let tool_use = ObjectWriter::new().text("toolUseId", &call.id).text("name", &*call.name);
        ObjectWriter::new().object("toolUse", tool_use.json("input", call.arguments()))
    });
    let thinking = turn.signed_by(Dialect::Bedrock).map(|signed| {
        let text = ObjectWriter::new().text("text", &signed.text).text("signature", &signed.signature);
        let content = if signed.is_redacted {
            ObjectWriter::new().text("redactedContent", &signed.signature)
        } else {
            ObjectWriter::new().object("reasoningText", text)
        };
        ObjectWriter::new().object("reasoningContent", content)
    });
    thinking.chain([Bedrock::text((*turn.text).into())]).chain(calls).collect()
}
