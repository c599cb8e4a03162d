//! The saved form of a history.

use super::conversation::{Call, Content, Conversation, Entry, Native, Output, Part, Question, Tool, Turn};
use super::object::{Object, unquote};
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{InputRequiredPayload, ToolCall};
use crate::field::{Json, Text};

const FORMAT: &str = "lbstream-history";
/// Added keys need no new version. Any other change does, and a migration in `read`.
const VERSION: &str = "1";

pub(super) fn write(conversation: &Conversation) -> String {
    let history = Object::new()
        .with_text("id", &conversation.id)
        .with_json("next_serial", &conversation.next_serial.to_string())
        .with_text("model", &conversation.model)
        .with_text("instructions", &conversation.instructions)
        .with_list("tools", &each(&conversation.tools, write_tool))
        .with_list("provider_tools", &each(&conversation.provider_tools, write_native))
        .with_list("entries", &each(&conversation.entries, write_entry));
    let saved = Object::new().with_text("format", FORMAT).with_json("version", VERSION);
    saved.with_object("history", history).to_json().to_string()
}

fn each<T>(items: &[T], write: fn(&T) -> Object) -> Vec<Object> {
    items.iter().map(write).collect()
}

fn or_null(json: &Json) -> &str {
    if json.is_empty() { "null" } else { json }
}

fn write_tool(tool: &Tool) -> Object {
    Object::new()
        .with_text("name", &tool.name)
        .with_text("description", &tool.description)
        .with_json("schema", &tool.schema)
}

fn write_native(native: &Native) -> Object {
    Object::new().with_text("dialect", native.dialect.name()).with_json("json", &native.json)
}

fn write_entry(entry: &Entry) -> Object {
    let saved = Object::new().with_json("serial", &entry.serial.to_string());
    let turn = match &entry.content {
        Content::User(parts) => return saved.with_text("role", "user").with_list("parts", &each(parts, write_part)),
        Content::Model(turn) => turn,
    };
    let saved = saved
        .with_text("role", "model")
        .with_text("text", &turn.text)
        .with_list("calls", &each(&turn.calls, write_call))
        .with_list("questions", &each(&turn.questions, write_question));
    match &turn.native {
        Some(native) => saved.with_object("native", write_native(native)),
        None => saved,
    }
}

fn write_part(part: &Part) -> Object {
    match part {
        Part::Text(text) => Object::of_type("text").with_text("text", text),
        Part::Image { mime_type, base64 } => {
            Object::of_type("image").with_text("mime_type", mime_type).with_text("base64", base64)
        }
    }
}

fn write_call(call: &Call) -> Object {
    let saved = Object::new()
        .with_text("id", &call.request.id)
        .with_text("name", &call.request.name)
        .with_json("input", or_null(&call.request.input_json));
    let Some(result) = &call.result else { return saved };
    let result =
        Object::new().with_text("content", &result.content).with_json("is_error", &result.is_error.to_string());
    saved.with_object("result", result)
}

fn write_question(question: &Question) -> Object {
    let saved = Object::new()
        .with_text("id", &question.request.id)
        .with_text("message", &question.request.message)
        .with_text("tool_name", &question.request.tool_name)
        .with_json("input", or_null(&question.request.input_json))
        .with_json("data", or_null(&question.request.data_json));
    match &question.answer {
        Some(answer) => saved.with_object("answer", Object::new().with_json("payload", or_null(answer))),
        None => saved,
    }
}

pub(super) fn read(json: &str) -> Result<Conversation, Error> {
    let saved = Object::parse(json.trim_start_matches('\u{FEFF}')).map_err(|cause| {
        let kind = if cause.kind() == ErrorKind::BadValue { ErrorKind::WrongFormat } else { cause.kind() };
        Error::new(kind, format!("not a saved history: {cause}"))
    })?;
    let refusal = match saved.get("version").unwrap_or("none") {
        _ if saved.text("format") != FORMAT => format!("expected a saved history, whose `format` is \"{FORMAT}\""),
        VERSION => return read_conversation(&object(&saved, "history")?),
        other => format!("the history has format version {other}, and this library reads version {VERSION}"),
    };
    Err(Error::new(ErrorKind::WrongFormat, refusal))
}

fn read_conversation(saved: &Object) -> Result<Conversation, Error> {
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

fn read_tool(saved: &Object) -> Result<Tool, Error> {
    object(saved, "schema")?;
    Ok(Tool { name: text(saved, "name")?, description: text(saved, "description")?, schema: json(saved, "schema") })
}

fn read_provider_tool(saved: &Object) -> Result<Native, Error> {
    object(saved, "json")?;
    read_native(saved)
}

fn read_native(saved: &Object) -> Result<Native, Error> {
    let dialect = Dialect::from_name(&saved.text("dialect")).ok_or_else(|| must_be("dialect", "a dialect's name"))?;
    saved.get("json").ok_or_else(|| must_be("json", "there"))?;
    Ok(Native { dialect, json: json(saved, "json") })
}

fn read_entry(saved: &Object) -> Result<Entry, Error> {
    let content = match saved.text("role").as_str() {
        "user" => Content::User(list(saved, "parts", read_part)?),
        "model" => Content::Model(Turn {
            text: text(saved, "text")?,
            calls: list(saved, "calls", read_call)?,
            questions: list(saved, "questions", read_question)?,
            native: optional(saved, "native", read_native)?,
        }),
        _ => return Err(must_be("role", "\"user\" or \"model\"")),
    };
    Ok(Entry { serial: count(saved, "serial")?, content })
}

fn read_part(saved: &Object) -> Result<Part, Error> {
    match saved.text("type").as_str() {
        "text" => Ok(Part::Text(text(saved, "text")?)),
        "image" => Ok(Part::Image { mime_type: text(saved, "mime_type")?, base64: text(saved, "base64")? }),
        _ => Err(must_be("type", "\"text\" or \"image\"")),
    }
}

fn read_call(saved: &Object) -> Result<Call, Error> {
    let request = ToolCall { id: text(saved, "id")?, name: text(saved, "name")?, input_json: json(saved, "input") };
    Ok(Call { request, result: optional(saved, "result", read_output)? })
}

fn read_output(saved: &Object) -> Result<Output, Error> {
    let is_error = saved.get("is_error").and_then(|json| json.parse().ok());
    Ok(Output { content: text(saved, "content")?, is_error: is_error.ok_or_else(|| must_be("is_error", "a boolean"))? })
}

fn read_question(saved: &Object) -> Result<Question, Error> {
    let request = InputRequiredPayload {
        id: text(saved, "id")?,
        message: text(saved, "message")?,
        tool_name: text(saved, "tool_name")?,
        input_json: json(saved, "input"),
        data_json: json(saved, "data"),
    };
    Ok(Question { request, answer: optional(saved, "answer", |answer| Ok(json(answer, "payload")))? })
}

fn must_be(key: &str, expected: &str) -> Error {
    Error::new(ErrorKind::BadValue, format!("`{key}` must be {expected}"))
}

fn text(saved: &Object, key: &str) -> Result<Text, Error> {
    saved.get(key).and_then(unquote).ok_or_else(|| must_be(key, "a string"))
}

fn count(saved: &Object, key: &str) -> Result<u64, Error> {
    saved.get(key).and_then(|json| json.parse().ok()).ok_or_else(|| must_be(key, "a whole number"))
}

fn json(saved: &Object, key: &str) -> Json {
    saved.get(key).and_then(Json::new).unwrap_or_default()
}

fn object(saved: &Object, key: &str) -> Result<Object, Error> {
    saved.object(key).ok_or_else(|| must_be(key, "an object"))
}

fn optional<T>(saved: &Object, key: &str, read: fn(&Object) -> Result<T, Error>) -> Result<Option<T>, Error> {
    if saved.get(key).is_none() {
        return Ok(None);
    }
    read(&object(saved, key)?).map(Some).map_err(|error| error.within(key))
}

fn list<T>(saved: &Object, key: &str, read: fn(&Object) -> Result<T, Error>) -> Result<Vec<T>, Error> {
    let mut items = Vec::new();
    for item in saved.objects(key).ok_or_else(|| must_be(key, "a list of objects, within the limit on items"))? {
        items.push(read(&item).map_err(|error| error.within(format_args!("{key}[{}]", items.len())))?);
    }
    Ok(items)
}
