//! The saved form of a history, and the migrations from its older versions.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use serde_path_to_error::Segment;

use super::conversation::{Conversation, Entry};
use super::part::Part;
use crate::error::{Error, ErrorKind};
use crate::field::Json;
use crate::json::items::ItemBudget;
use crate::json::surrogates;
use crate::json::value::Object;

const FORMAT: &str = "lbstream-history";
/// Added keys need no new version. Any other change does, and a migration in `read`.
const VERSION: u32 = 3;
/// How the library itself began a file of version 2.
const START_OF_VERSION_2: &str = r#"{"format":"lbstream-history","version":2,"history":{"id":"#;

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
        "2" if !json.starts_with(START_OF_VERSION_2) => return read_conversation(&saved).map(from_rewritten_version_2),
        "2" | "3" => return read_conversation(&saved),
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
    conversation.kept_question.take_if(|index| *index >= conversation.left_out);
    give_ids(&mut conversation);
    Ok(conversation)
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
    for (place, entry) in conversation.entries.iter().enumerate() {
        for (index, call) in entry.calls.iter().enumerate() {
            if !call.id.is_empty() && seen.insert(call.id.clone()) {
                ids.note(&call.id, index);
            } else {
                without_id.push((place, index));
            }
        }
    }
    for (place, index) in without_id {
        let call = &mut conversation.entries[place].calls[index];
        call.id = ids.assign(&call.request.id, index);
        seen.insert(call.id.clone());
    }
    ids.keep_only(&seen);
}

/// Its checksum is of its tools as they were written, and another program has written them anew.
fn from_rewritten_version_2(mut conversation: Conversation) -> Conversation {
    conversation.accept_thinking();
    conversation
}

fn from_version_1(mut conversation: Conversation) -> Conversation {
    conversation.change_each(|turn| {
        let Entry { parts, calls, native, text_of_version_1: text, .. } = turn;
        parts.extend((!text.is_empty()).then(|| Part::Text(std::mem::take(text))));
        parts.extend(calls.iter().map(|_| Part::Call));
        if let Some(native) = native {
            native.json = surrogates::mended(&native.json);
        }
    });
    conversation.accept_thinking();
    conversation
}
