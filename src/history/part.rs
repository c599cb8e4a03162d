//! The parts of a message, and what a tool gave.

use std::borrow::Cow;

use super::file::{FileKind, MessageFile};
use crate::error::Error;
use crate::field::Text;

#[derive(Clone, Debug)]
pub(super) enum Part {
    Text(Text),
    File(MessageFile),
    /// For display. What goes back to its provider is in the message's native form.
    Reasoning(Text),
    /// The place of the message's next call.
    Call,
    /// Something of this name that only the format which it was read from can carry.
    Foreign(Text),
}

impl Part {
    pub fn text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Its text, also if it is a text document.
    pub fn as_words(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::File(file) if file.kind() == FileKind::Text && file.has_bytes() => {
                Some(format!("{}:\n\n{}", file.name_or_made_up(), file.text()).into())
            }
            part => part.text().map(Cow::from),
        }
    }

    /// About how many bytes those words have.
    pub fn words_len(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::File(file) if file.kind() == FileKind::Text => file.base64.len() / 4 * 3,
            _ => 0,
        }
    }

    pub fn file(&self) -> Option<&MessageFile> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

/// The texts among `parts`, with `between` them.
pub(super) fn joined_text<'a>(parts: &'a [Part], between: &str) -> Cow<'a, str> {
    let mut texts = parts.iter().filter_map(Part::text);
    let mut joined = texts.next().map(Cow::from).unwrap_or_default();
    for text in texts {
        joined.to_mut().extend([between, text]);
    }
    joined
}

/// NUL, and bytes that are not UTF-8, become U+FFFD.
pub(super) fn as_text(bytes: &[u8]) -> Text {
    String::from_utf8_lossy(bytes).as_ref().into()
}

/// What a tool gave: texts and files, in order.
#[derive(Clone, Debug, Default)]
pub struct ToolOutput {
    pub(super) parts: Vec<Part>,
    pub(super) is_error: bool,
    pub(super) acknowledges_safety_checks: bool,
    /// It stands among the messages that were read from a request, and so is not written again to that format.
    pub(super) is_imported: bool,
    /// For the program only. It is neither sent nor saved.
    pub(crate) fault: Text,
}

impl ToolOutput {
    /// An output with nothing in it yet. `is_error` tells the model that the tool failed.
    pub fn new(is_error: bool) -> Self {
        Self { is_error, ..Self::default() }
    }

    /// An output of one text.
    pub fn of_text(text: impl AsRef<[u8]>, is_error: bool) -> Self {
        let mut output = Self::new(is_error);
        output.add_text(text);
        output
    }

    /// The output of a tool that broke. The model hears only that it failed, and `cause` goes to the program, as the
    /// `fault` of the `tool_result`.
    pub fn of_fault(cause: &str) -> Self {
        Self { fault: cause.into(), ..Self::of_text("The tool failed.", true) }
    }

    /// An output that tells the model that the tool failed, and why.
    pub fn error(text: impl AsRef<[u8]>) -> Self {
        Self::of_text(text, true)
    }

    /// Sets whether the tool failed.
    pub fn set_error(&mut self, is_error: bool) {
        self.is_error = is_error;
    }

    /// Adds text.
    pub fn add_text(&mut self, text: impl AsRef<[u8]>) {
        self.parts.push(Part::Text(as_text(text.as_ref())));
    }

    /// Adds a file, as [`History::add_user_file`](super::History::add_user_file) does.
    pub fn add_file(&mut self, mime_type: &str, bytes: &[u8], name: &str) -> Result<(), Error> {
        self.parts.push(Part::File(MessageFile::of_bytes(mime_type, bytes, name)?));
        Ok(())
    }

    /// Adds a file that the provider fetches.
    pub fn add_file_url(&mut self, mime_type: &str, url: &str, name: &str) -> Result<(), Error> {
        self.parts.push(Part::File(MessageFile::of_url(mime_type, url, name)?));
        Ok(())
    }

    /// Says that the user has seen and accepted the `pending_safety_checks` in the arguments of a `computer_call`.
    pub fn acknowledge_safety_checks(&mut self) {
        self.acknowledges_safety_checks = true;
    }

    /// Its texts, as paragraphs.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        joined_text(&self.parts, "\n\n")
    }

    /// As `text`, but a single text is not copied.
    pub(crate) fn shared_text(&self) -> Text {
        if let [Part::Text(text)] = &self.parts[..] { text.clone() } else { self.text().as_ref().into() }
    }

    /// Whether it says that the tool failed.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &MessageFile> {
        self.parts.iter().filter_map(Part::file)
    }
}

impl From<&str> for ToolOutput {
    fn from(text: &str) -> Self {
        Self::of_text(text, false)
    }
}

impl From<String> for ToolOutput {
    fn from(text: String) -> Self {
        Self::of_text(text, false)
    }
}
