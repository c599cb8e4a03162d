//! Pieces of a request that several formats spell alike.

use std::borrow::Cow;

use crate::history::file::{FileKind, MessageFile};
use crate::history::part::Part;
use crate::history::tools::Tool;
use crate::json::write::{Draft, ObjectWriter};

/// The schema of a tool that takes no arguments.
pub(in crate::history) const OPEN_SCHEMA: &str = r#"{"type":"object","properties":{}}"#;

/// `start`, and then a tool's name and description.
pub(super) fn named<'a>(start: ObjectWriter<'a>, tool: &'a Tool) -> ObjectWriter<'a> {
    start.text("name", &tool.name).text_if_any("description", &tool.description)
}

/// For a format that demands a schema.
pub(super) fn schema_of(tool: &Tool) -> &str {
    if tool.schema.is_empty() { OPEN_SCHEMA } else { &tool.schema }
}

/// Those texts among `parts`, as paragraphs.
pub(super) fn paragraphs(parts: &[Part]) -> Cow<'_, str> {
    let mut texts: Vec<_> = parts.iter().filter_map(Part::as_words).collect();
    if texts.len() == 1 { texts.remove(0) } else { texts.join("\n\n").into() }
}

/// A user's `content` as a string, which every server takes, unless it has files.
pub(super) fn user_content<'a>(
    parts: &'a [Part],
    text_type: &'static str,
    write_file: fn(&'a MessageFile) -> ObjectWriter<'a>,
) -> Draft<'a> {
    let is_file = |part: &Part| part.file().is_some_and(|file| file.kind() != FileKind::Text || !file.has_bytes());
    if !parts.iter().any(is_file) {
        return Draft::Text(paragraphs(parts));
    }
    let write = |part: &'a Part| match part.as_words() {
        Some(text) => Some(ObjectWriter::of_type(text_type).text("text", text)),
        None => part.file().map(write_file),
    };
    Draft::list(parts.iter().filter_map(write))
}
