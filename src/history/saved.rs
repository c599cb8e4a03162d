//! The saved form of a history. Version 2 has all the keys of version 1 but a turn's `text`.

use std::collections::HashSet;
use std::mem::take;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_path_to_error::Segment;

use super::conversation::{Conversation, Entry, KeptCall, KeptQuestion};
use super::file::MessageFile;
use super::part::{Part, ToolOutput};
use super::reply::mended;
use crate::error::{Error, ErrorKind};
use crate::event::{InputRequiredPayload, ToolCall};
use crate::field::{Json, Text};
use crate::json::items::ItemBudget;
use crate::json::value::{Object, Value};
use crate::json::{is_default, lenient};

const FORMAT: &str = "lbstream-history";
/// Added keys need no new version. Any other change does, and a migration in `read`.
const VERSION: u32 = 2;

#[derive(Serialize)]
struct Saved<'a> {
    format: &'static str,
    version: u32,
    history: &'a Conversation,
}

pub(super) fn write(history: &Conversation) -> String {
    serde_json::to_string(&Saved { format: FORMAT, version: VERSION, history }).expect("a history has a JSON form")
}

pub(super) fn read(json: &str) -> Result<Conversation, Error> {
    let json = json.trim_start_matches('\u{FEFF}');
    let budget = ItemBudget::for_document(json);
    let saved = Object::parse(json, &budget).map_err(|cause| {
        let kind = if cause.kind() == ErrorKind::BadValue { ErrorKind::WrongFormat } else { cause.kind() };
        Error::new(kind, format!("not a saved history: {cause}"))
    })?;
    let refusal = match saved.get("version").raw() {
        _ if saved.str("format") != FORMAT => format!("expected a saved history, whose `format` is \"{FORMAT}\""),
        "1" => return read_conversation(&saved).map(from_version_1),
        "2" => return read_conversation(&saved),
        "" => "the history has no format version".into(),
        other => format!("the history has format version {other}, and this library reads up to version {VERSION}"),
    };
    Err(Error::new(ErrorKind::WrongFormat, refusal))
}

fn read_conversation(saved: &Object) -> Result<Conversation, Error> {
    let json = saved.get("history").raw();
    if !json.starts_with('{') {
        return Err(Error::new(ErrorKind::BadValue, "`history` must be an object"));
    }
    check_items(json, 0)?;
    let mut deserializer = serde_json::Deserializer::from_str(json);
    let mut conversation: Conversation = serde_path_to_error::deserialize(&mut deserializer).map_err(with_place)?;
    let is_object = |json: &Json| json.starts_with('{');
    let schemas = conversation.tools.all().iter().map(|tool| &tool.schema).chain([&conversation.options.output_schema]);
    if !schemas.filter(|schema| !schema.is_empty()).all(is_object) {
        return Err(Error::new(ErrorKind::BadValue, "each `schema` must be an object"));
    }
    if !conversation.provider_tools.iter().all(|tool| is_object(&tool.json)) {
        return Err(Error::new(ErrorKind::BadValue, "provider_tools: each `json` must be an object"));
    }
    conversation.left_out = conversation.left_out.min(conversation.entries.len());
    give_ids(&mut conversation);
    Ok(conversation)
}

/// Each of the form's own lists comes under the limit on items. JSON that is kept as text does not.
fn check_items(json: &str, depth: usize) -> Result<(), Error> {
    const NESTED: [&str; 11] = [
        "tools",
        "provider_tools",
        "entries",
        "parts",
        "calls",
        "questions",
        "result",
        "imported",
        "options",
        "stop_sequences",
        "source",
    ];
    const LEVELS: usize = 6;
    let budget = ItemBudget::for_document(json);
    if json.starts_with('[') && depth < LEVELS {
        return Value::items_of_valid(json, &budget)?.into_iter().try_for_each(|item| check_items(item, depth + 1));
    }
    if json.starts_with('{') && depth < LEVELS {
        for (key, value) in Object::of_valid(json, &budget)?.members().filter(|(key, _)| NESTED.contains(key)) {
            let depth = if key == "imported" { LEVELS - 1 } else { depth + 1 };
            check_items(value, depth).map_err(|error| error.within(key))?;
        }
    }
    Ok(())
}

/// Names the place as "entries[1]: calls[0]: result: `content`".
fn with_place(error: serde_path_to_error::Error<serde_json::Error>) -> Error {
    let mut place = String::new();
    let mut segments = error.path().iter().peekable();
    while let Some(segment) = segments.next() {
        let between = if place.is_empty() { "" } else { ": " };
        place += &match segment {
            Segment::Seq { index } => format!("[{index}]"),
            key if segments.peek().is_none() => format!("{between}`{key}`"),
            key => format!("{between}{key}"),
        };
    }
    // Its line and column count from the start of `history`, and would mislead.
    let cause = error.inner().to_string();
    let cause = Error::new(ErrorKind::BadValue, cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause));
    if place.is_empty() { cause } else { cause.within(place) }
}

/// Version 1 had only the ids that were sent, and a file that was edited may repeat one.
fn give_ids(conversation: &mut Conversation) {
    let ids = Arc::make_mut(&mut conversation.call_ids);
    let mut seen = HashSet::new();
    let mut without_id = Vec::new();
    for entry in conversation.entries.iter_mut().map(Arc::make_mut) {
        for (index, call) in entry.calls.iter_mut().enumerate() {
            if !call.id.is_empty() && seen.insert(call.id.clone()) {
                ids.note(&call.id, index);
            } else {
                without_id.push((index, call));
            }
        }
    }
    for (index, call) in without_id {
        call.id = ids.assign(&call.request.id, index);
    }
}

fn from_version_1(mut conversation: Conversation) -> Conversation {
    for turn in conversation.entries.iter_mut().map(Arc::make_mut).filter(|entry| entry.is_turn()) {
        let Entry { parts, calls, native, text_of_version_1: text, .. } = turn;
        parts.extend((!text.is_empty()).then(|| Part::Text(std::mem::take(text))));
        parts.extend(calls.iter().map(|_| Part::Call));
        if let Some(native) = native {
            native.json = mended(&native.json);
        }
    }
    conversation.accept_thinking();
    conversation
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PartType {
    #[default]
    Text,
    #[serde(alias = "image")]
    File,
    Reasoning,
    Call,
    Foreign,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedPart {
    #[serde(rename = "type")]
    part_type: PartType,
    #[serde(default, skip_serializing_if = "is_default")]
    text: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    mime_type: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    name: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    base64: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    url: Text,
}

impl From<SavedPart> for Part {
    fn from(SavedPart { part_type, text, mime_type, name, base64, url }: SavedPart) -> Self {
        match part_type {
            PartType::Text => Self::Text(text),
            PartType::File => Self::File(MessageFile { mime_type, name, base64, url }),
            PartType::Reasoning => Self::Reasoning(text),
            PartType::Call => Self::Call,
            PartType::Foreign => Self::Foreign(name),
        }
    }
}

impl From<Part> for SavedPart {
    fn from(part: Part) -> Self {
        match part {
            Part::Text(text) => Self { part_type: PartType::Text, text, ..Self::default() },
            Part::File(MessageFile { mime_type, name, base64, url }) => {
                Self { part_type: PartType::File, mime_type, name, base64, url, ..Self::default() }
            }
            Part::Reasoning(text) => Self { part_type: PartType::Reasoning, text, ..Self::default() },
            Part::Call => Self { part_type: PartType::Call, ..Self::default() },
            Part::Foreign(name) => Self { part_type: PartType::Foreign, name, ..Self::default() },
        }
    }
}

/// A single text is its `content`, and anything else is `parts`.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedOutput {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    content: Option<Text>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
    is_error: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    acknowledges_safety_checks: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    is_imported: bool,
}

impl From<SavedOutput> for ToolOutput {
    fn from(SavedOutput { content, parts, is_error, acknowledges_safety_checks, is_imported }: SavedOutput) -> Self {
        let parts = content.map(Part::Text).into_iter().chain(parts).collect();
        Self { parts, is_error, acknowledges_safety_checks, is_imported }
    }
}

impl From<ToolOutput> for SavedOutput {
    fn from(ToolOutput { parts, is_error, acknowledges_safety_checks, is_imported }: ToolOutput) -> Self {
        let (content, parts) =
            if let [Part::Text(text)] = &parts[..] { (Some(text.clone()), Vec::new()) } else { (None, parts) };
        Self { content, parts, is_error, acknowledges_safety_checks, is_imported }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCall {
    /// As it was sent.
    id: Text,
    #[serde(default)]
    own_id: Text,
    name: Text,
    #[serde(default)]
    input: Json,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    result: Option<ToolOutput>,
}

impl From<SavedCall> for KeptCall {
    fn from(SavedCall { id, own_id, name, input, result }: SavedCall) -> Self {
        Self { id: own_id, request: Arc::new(ToolCall { id, name, input_json: input }), result }
    }
}

impl From<KeptCall> for SavedCall {
    fn from(call: KeptCall) -> Self {
        let ToolCall { id, name, input_json } = (*call.request).clone();
        Self { id, own_id: call.id, name, input: input_json, result: call.result }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedQuestion {
    id: Text,
    message: Text,
    tool_name: Text,
    #[serde(default)]
    input: Json,
    #[serde(default)]
    data: Json,
    /// Its options and details, in the form that an event has them.
    #[serde(default, skip_serializing_if = "is_default")]
    more: Json,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    answer: Option<SavedAnswer>,
}

#[derive(Serialize, Deserialize)]
struct SavedAnswer {
    #[serde(default)]
    payload: Json,
}

impl TryFrom<SavedQuestion> for KeptQuestion {
    type Error = Error;

    fn try_from(
        SavedQuestion { id, message, tool_name, input, data, more, answer }: SavedQuestion,
    ) -> Result<Self, Error> {
        let more = if more.is_empty() { InputRequiredPayload::default() } else { lenient::read(&more)? };
        let request = InputRequiredPayload { id, message, tool_name, input_json: input, data_json: data, ..more };
        Ok(Self { request: Arc::new(request), answer: answer.map(|answer| answer.payload) })
    }
}

impl From<KeptQuestion> for SavedQuestion {
    fn from(question: KeptQuestion) -> Self {
        let mut rest = (*question.request).clone();
        Self {
            id: take(&mut rest.id),
            message: take(&mut rest.message),
            tool_name: take(&mut rest.tool_name),
            input: take(&mut rest.input_json),
            data: take(&mut rest.data_json),
            more: if is_default(&rest) { Json::default() } else { Json::of(&rest) },
            answer: question.answer.map(|payload| SavedAnswer { payload }),
        }
    }
}

pub(super) mod dialect_by_name {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use crate::dialect::Dialect;
    use crate::field::Text;

    pub fn serialize<S: Serializer>(dialect: &Dialect, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(dialect.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Dialect, D::Error> {
        Dialect::from_name(&Text::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("it is no dialect's name"))
    }
}
