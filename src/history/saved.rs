//! The saved form of a history.

use super::conversation::{
    CallResult, Content, Conversation, Entry, KeptCall, KeptQuestion, ModelMessage, Native, Tool, UserPart,
};
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{InputRequiredPayload, ToolCall};
use crate::field::{Json, Text};
use crate::json::write::ObjectWriter;

const FORMAT: &str = "lbstream-history";
/// Added keys need no new version. Any other change does, and a migration in `read`.
const VERSION: &str = "1";

pub(super) fn write(conversation: &Conversation) -> String {
    let history = ObjectWriter::new()
        .text("id", &conversation.id)
        .json("next_serial", conversation.next_serial.to_string())
        .text("model", &conversation.model)
        .text("instructions", &conversation.instructions)
        .list("tools", conversation.tools.iter().map(write_tool))
        .list("provider_tools", conversation.provider_tools.iter().map(write_native))
        .list("entries", conversation.entries.iter().map(write_entry));
    let saved = ObjectWriter::new().text("format", FORMAT).json("version", VERSION);
    saved.object("history", history).finish().into()
}

fn or_null(json: &Json) -> &str {
    if json.is_empty() { "null" } else { json }
}

fn write_tool<'a>(tool: &'a Tool) -> ObjectWriter<'a> {
    ObjectWriter::new().text("name", &tool.name).text("description", &tool.description).json("schema", &tool.schema)
}

fn write_native<'a>(native: &'a Native) -> ObjectWriter<'a> {
    ObjectWriter::new().text("dialect", native.dialect.name()).json("json", &native.json)
}

fn write_entry<'a>(entry: &'a Entry) -> ObjectWriter<'a> {
    let saved = ObjectWriter::new().json("serial", entry.serial.to_string());
    let turn = match &entry.content {
        Content::User(parts) => return saved.text("role", "user").list("parts", parts.iter().map(write_part)),
        Content::Model(turn) => turn,
    };
    let saved = saved
        .text("role", "model")
        .text("text", &turn.text)
        .list("calls", turn.calls.iter().map(write_call))
        .list("questions", turn.questions.iter().map(write_question));
    match &turn.native {
        Some(native) => saved.object("native", write_native(native)),
        None => saved,
    }
}

fn write_part<'a>(part: &'a UserPart) -> ObjectWriter<'a> {
    match part {
        UserPart::Text(text) => ObjectWriter::of_type("text").text("text", text),
        UserPart::Image { mime_type, base64 } => {
            ObjectWriter::of_type("image").text("mime_type", mime_type).text("base64", base64)
        }
    }
}

fn write_call<'a>(call: &'a KeptCall) -> ObjectWriter<'a> {
    let saved = ObjectWriter::new()
        .text("id", &call.request.id)
        .text("name", &call.request.name)
        .json("input", or_null(&call.request.input_json));
    let Some(result) = &call.result else { return saved };
    let result = ObjectWriter::new().text("content", &result.content).json("is_error", result.is_error.to_string());
    saved.object("result", result)
}

fn write_question<'a>(question: &'a KeptQuestion) -> ObjectWriter<'a> {
    let saved = ObjectWriter::new()
        .text("id", &question.request.id)
        .text("message", &question.request.message)
        .text("tool_name", &question.request.tool_name)
        .json("input", or_null(&question.request.input_json))
        .json("data", or_null(&question.request.data_json));
    match &question.answer {
        Some(answer) => saved.object("answer", ObjectWriter::new().json("payload", or_null(answer))),
        None => saved,
    }
}

pub(super) fn read(json: &str) -> Result<Conversation, Error> {
    let saved = ObjectWriter::parse(json.trim_start_matches('\u{FEFF}')).map_err(|cause| {
        let kind = if cause.kind() == ErrorKind::BadValue { ErrorKind::WrongFormat } else { cause.kind() };
        Error::new(kind, format!("not a saved history: {cause}"))
    })?;
    let refusal = match if saved.has("version") { saved.json_at("version") } else { "none" } {
        _ if saved.text_at("format") != FORMAT => format!("expected a saved history, whose `format` is \"{FORMAT}\""),
        VERSION => return read_conversation(&object(&saved, "history")?),
        other => format!("the history has format version {other}, and this library reads version {VERSION}"),
    };
    Err(Error::new(ErrorKind::WrongFormat, refusal))
}

fn read_conversation(saved: &ObjectWriter) -> Result<Conversation, Error> {
    Ok(Conversation {
        id: text(saved, "id")?,
        next_serial: count(saved, "next_serial")?,
        model: text(saved, "model")?,
        instructions: text(saved, "instructions")?,
        tools: list(saved, "tools", read_tool)?,
        provider_tools: list(saved, "provider_tools", read_provider_tool)?,
        entries: list(saved, "entries", read_entry)?,
    })
}

fn read_tool(saved: &ObjectWriter) -> Result<Tool, Error> {
    _ = object(saved, "schema")?;
    Ok(Tool { name: text(saved, "name")?, description: text(saved, "description")?, schema: json(saved, "schema") })
}

fn read_provider_tool(saved: &ObjectWriter) -> Result<Native, Error> {
    _ = object(saved, "json")?;
    read_native(saved)
}

fn read_native(saved: &ObjectWriter) -> Result<Native, Error> {
    let dialect =
        Dialect::from_name(&saved.text_at("dialect")).ok_or_else(|| must_be("dialect", "a dialect's name"))?;
    saved.get("json").ok_or_else(|| must_be("json", "there"))?;
    Ok(Native { dialect, json: json(saved, "json") })
}

fn read_entry(saved: &ObjectWriter) -> Result<Entry, Error> {
    let content = match &*saved.text_at("role") {
        "user" => Content::User(list(saved, "parts", read_part)?),
        "model" => Content::Model(ModelMessage {
            text: text(saved, "text")?,
            calls: list(saved, "calls", read_call)?,
            questions: list(saved, "questions", read_question)?,
            native: optional(saved, "native", read_native)?,
        }),
        _ => return Err(must_be("role", "\"user\" or \"model\"")),
    };
    Ok(Entry { serial: count(saved, "serial")?, content })
}

fn read_part(saved: &ObjectWriter) -> Result<UserPart, Error> {
    match &*saved.text_at("type") {
        "text" => Ok(UserPart::Text(text(saved, "text")?)),
        "image" => Ok(UserPart::Image { mime_type: text(saved, "mime_type")?, base64: text(saved, "base64")? }),
        _ => Err(must_be("type", "\"text\" or \"image\"")),
    }
}

fn read_call(saved: &ObjectWriter) -> Result<KeptCall, Error> {
    let request = ToolCall { id: text(saved, "id")?, name: text(saved, "name")?, input_json: json(saved, "input") };
    Ok(KeptCall { request, result: optional(saved, "result", read_output)? })
}

fn read_output(saved: &ObjectWriter) -> Result<CallResult, Error> {
    let is_error = saved.json_at("is_error").parse().ok();
    Ok(CallResult {
        content: text(saved, "content")?,
        is_error: is_error.ok_or_else(|| must_be("is_error", "a boolean"))?,
    })
}

fn read_question(saved: &ObjectWriter) -> Result<KeptQuestion, Error> {
    let request = InputRequiredPayload {
        id: text(saved, "id")?,
        message: text(saved, "message")?,
        tool_name: text(saved, "tool_name")?,
        input_json: json(saved, "input"),
        data_json: json(saved, "data"),
        ..Default::default()
    };
    Ok(KeptQuestion { request, answer: optional(saved, "answer", |answer| Ok(json(answer, "payload")))? })
}

fn must_be(key: &str, expected: &str) -> Error {
    Error::new(ErrorKind::BadValue, format!("`{key}` must be {expected}"))
}

fn text(saved: &ObjectWriter, key: &str) -> Result<Text, Error> {
    if saved.json_at(key).starts_with('"') {
        Ok(Text::from(&*saved.text_at(key)))
    } else {
        Err(must_be(key, "a string"))
    }
}

fn count(saved: &ObjectWriter, key: &str) -> Result<u64, Error> {
    saved.json_at(key).parse().map_err(|_| must_be(key, "a whole number"))
}

fn json(saved: &ObjectWriter, key: &str) -> Json {
    Json::from_valid(saved.json_at(key))
}

fn object<'a>(saved: &ObjectWriter<'a>, key: &str) -> Result<ObjectWriter<'a>, Error> {
    saved.object_at(key).ok_or_else(|| must_be(key, "an object"))
}

fn optional<T>(
    saved: &ObjectWriter,
    key: &str,
    read: fn(&ObjectWriter) -> Result<T, Error>,
) -> Result<Option<T>, Error> {
    if saved.get(key).is_none() {
        return Ok(None);
    }
    read(&object(saved, key)?).map(Some).map_err(|error| error.within(key))
}

fn list<T>(saved: &ObjectWriter, key: &str, read: fn(&ObjectWriter) -> Result<T, Error>) -> Result<Vec<T>, Error> {
    let mut items = Vec::new();
    for item in saved.objects_at(key).ok_or_else(|| must_be(key, "a list of objects, within the limit on items"))? {
        items.push(read(&item).map_err(|error| error.within(format_args!("{key}[{}]", items.len())))?);
    }
    Ok(items)
}
