//! A turn of the model as one request has it, with every call answered.

use std::borrow::Cow;

use super::ids::is_plain;
use crate::dialect::Dialect;
use crate::field::{Json, Text};
use crate::history::call::KeptQuestion;
use crate::history::conversation::Entry;
use crate::history::file::MessageFile;
use crate::history::part::{Part, ToolOutput};
use crate::history::signed::Signed;
use crate::json::write::ObjectWriter;

const LONGEST_TOOL_NAME: usize = 64;

pub(super) struct AnsweredTurn<'a> {
    pub entry: &'a Entry,
    pub text: Cow<'a, str>,
    pub calls: Vec<AnsweredCall<'a>>,
    /// The turn as its provider wants it back, if that provider is the target.
    pub native: Option<&'a Json>,
    /// The messages that it was read from, if they are of the target's format. They stand in for all but `results`.
    pub imported: &'a [Json],
    /// Each has its answer. There are none unless the target asked them.
    pub questions: &'a [KeptQuestion],
    pub keeps_thinking: bool,
}

pub(super) struct AnsweredCall<'a> {
    /// Its id and name in this request.
    pub id: Text,
    pub name: Cow<'a, str>,
    /// Its id as it came.
    pub sent_id: &'a str,
    pub input: &'a Json,
    pub result: &'a ToolOutput,
    pub fits_in_result: fn(&MessageFile) -> bool,
}

impl<'a> AnsweredTurn<'a> {
    pub fn native_object(&self) -> Option<ObjectWriter<'a>> {
        Some(ObjectWriter::copy_of(self.native?, &[])).filter(|object| !object.is_empty())
    }

    /// The reasoning that came back packed, and that this dialect has signed.
    pub fn signed_by(&self, dialect: Dialect) -> impl Iterator<Item = &'a Signed> + use<'a> {
        self.entry.signed.iter().filter(move |signed| signed.dialect == dialect.name())
    }

    /// Whether a format that knows only text and calls would have nothing to write.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.calls.is_empty()
    }

    /// The calls whose results are to be written.
    pub fn results(&self) -> impl Iterator<Item = &AnsweredCall<'a>> {
        self.calls.iter().filter(|call| self.imported.is_empty() || !call.result.is_imported)
    }

    /// Pairs the calls among a native message's `parts` with this turn's own.
    ///
    /// `None` if their numbers differ, as when a program held an event back. The native form would
    /// then have a call without a result, so the neutral one must do.
    pub fn pair<'p>(
        &self,
        parts: &'p mut [ObjectWriter<'a>],
        is_call: &dyn Fn(&ObjectWriter) -> bool,
    ) -> Option<Vec<(&'p mut ObjectWriter<'a>, &AnsweredCall<'a>)>> {
        let calls: Vec<_> = parts.iter_mut().filter(|part| is_call(part)).collect();
        if calls.len() == self.calls.len() { Some(calls.into_iter().zip(&self.calls).collect()) } else { None }
    }
}

impl<'a> AnsweredCall<'a> {
    pub fn arguments(&self) -> Cow<'a, str> {
        arguments_as_object(self.input)
    }

    /// Gives a native call the name that it has in this request.
    pub fn rename(&'a self, native: &mut ObjectWriter<'a>) {
        if let Cow::Owned(name) = &self.name {
            native.set_text("name", name);
        }
    }

    /// The result's text for a dialect that has no flag for a failure.
    pub fn marked_result(&self) -> Cow<'a, str> {
        if self.result.is_error { format!("Error: {}", self.result.text()).into() } else { self.result.text() }
    }

    /// The result's text for a place where blank text is refused.
    pub fn visible_result(&self) -> Cow<'a, str> {
        Some(self.result.text()).filter(|text| !is_blank(text)).unwrap_or("(no output)".into())
    }

    /// The files that stay in the result.
    pub fn files(&self) -> impl Iterator<Item = &'a MessageFile> {
        self.result.files().filter(|file| (self.fits_in_result)(file))
    }

    /// The result's texts and files in order, if it has a file that stays in it.
    pub fn parts_with_files(&self) -> Option<impl Iterator<Item = &'a Part>> {
        self.files().next()?;
        let stays = |part: &&Part| match part {
            Part::Text(text) => !is_blank(text),
            part => part.file().is_some_and(self.fits_in_result),
        };
        Some(self.result.parts.iter().filter(stays))
    }
}

/// Providers take only an object, but a framework's arguments may be any JSON.
pub(crate) fn arguments_as_object(input: &Json) -> Cow<'_, str> {
    match input.as_str() {
        "" | "null" => "{}".into(),
        object if object.starts_with('{') => object.into(),
        other => String::from(ObjectWriter::new().json("input", other).finish()).into(),
    }
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// `name`, made to have up to 64 of `A-Z a-z 0-9 _ -`. It is borrowed if it had that form.
pub(crate) fn plain_name(name: &str) -> Cow<'_, str> {
    if (1..=LONGEST_TOOL_NAME).contains(&name.len()) && name.chars().all(is_plain) {
        return name.into();
    }
    let plain: String = name.chars().take(LONGEST_TOOL_NAME).map(|it| if is_plain(it) { it } else { '_' }).collect();
    if plain.is_empty() { "tool".to_owned().into() } else { plain.into() }
}
