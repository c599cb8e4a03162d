//! The one error type of the library.

use std::time::Duration;

use crate::field::Text;

/// What went wrong. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The caller passed a value that the function cannot take.
    #[default]
    InvalidArgument = 0,
    /// A fault inside the library.
    Internal = 1,
    /// The input is not JSON, or holds no frame.
    NotJson = 2,
    /// The JSON is not of the dialect or format that was asked for.
    WrongFormat = 3,
    /// A field holds a value of the wrong type, or one out of range.
    BadValue = 4,
    /// A size limit was passed.
    Limit = 5,
    /// The service answered with an error code of its own.
    Service = 6,
    /// The stream stopped before the run reported its end.
    Truncated = 7,
    /// The reply has an HTTP error status and no service code, as a proxy's has.
    Http = 8,
    /// Connecting failed, TLS failed, or the connection broke.
    Network = 9,
    /// The server did not answer in time.
    Timeout = 10,
    /// Signing in, or refreshing or storing the token, failed.
    SignIn = 11,
    /// The caller cancelled the call.
    Cancelled = 12,
    /// A file could not be read or written.
    File = 13,
}

/// A failure, with a message that names its cause. Details that do not apply are 0 or "".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(pub(crate) Box<ErrorDetails>);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ErrorDetails {
    pub kind: ErrorKind,
    pub message: Text,
    pub frame_number: u64,
    pub byte_offset: u64,
    pub excerpt: Text,
    pub code: i64,
    pub http_status: u16,
    pub trace_id: Text,
    pub chat_uid: Text,
    pub message_id: Text,
    pub retry_after: Option<Duration>,
}

/// How many bytes of its input an error quotes.
pub(crate) const EXCERPT_BYTES: usize = 160;
const MESSAGE_CHARS: usize = 1000;

/// Makes foreign text safe to log: on one line, with no control characters, and not endless.
pub(crate) fn printable(text: &str) -> Text {
    let mut safe = String::new();
    let mut room = MESSAGE_CHARS;
    for c in text.chars() {
        let width = if c.is_control() { c.escape_default().len() } else { 1 };
        if width > room {
            break;
        }
        room -= width;
        if c.is_control() { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

/// The start of `bytes`, fit to quote in a message.
pub(crate) fn excerpt(bytes: &[u8]) -> Text {
    printable(&String::from_utf8_lossy(&bytes[..bytes.len().min(EXCERPT_BYTES)]))
}

pub(crate) fn words_of_panic(payload: &(dyn std::any::Any + Send)) -> &str {
    let words = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    words.unwrap_or("no message")
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        let message = printable(message.as_ref());
        Self(Box::new(ErrorDetails { kind, message, ..Default::default() }))
    }

    pub(crate) fn invalid_argument(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    #[cfg(feature = "client")]
    pub(crate) fn sign_in(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::SignIn, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the call was cancelled")
    }

    #[cfg(any(feature = "c-api", feature = "client"))]
    #[cold]
    pub(crate) fn from_panic(payload: &(dyn std::any::Any + Send)) -> Self {
        Self::new(ErrorKind::Internal, format!("a fault inside lbstream: {}", words_of_panic(payload)))
    }

    pub(crate) fn truncated() -> Self {
        Self::new(ErrorKind::Truncated, "the stream is empty, or stopped before the run reported its end")
    }

    /// An error that the service reported. Some services' codes are words, not numbers.
    pub(crate) fn service(code: &str, message: &str) -> Self {
        let mut error = Self::new(ErrorKind::Service, format!("the service reported error {code}: {message}"));
        error.0.code = code.parse().unwrap_or(0);
        error
    }

    /// Puts `context` in front of the message.
    pub(crate) fn within(mut self, context: impl std::fmt::Display) -> Self {
        self.0.message = printable(&format!("{context}: {}", self.0.message));
        self
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, on one line and with no control characters.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Which frame was bad, counted from 1.
    pub fn frame_number(&self) -> u64 {
        self.0.frame_number
    }

    /// Where in the input the bad frame's first data line starts.
    pub fn byte_offset(&self) -> u64 {
        self.0.byte_offset
    }

    /// The first bytes of the bad frame or reply, with control characters escaped.
    pub fn excerpt(&self) -> &str {
        &self.0.excerpt
    }

    /// The service's own error code.
    pub fn code(&self) -> i64 {
        self.0.code
    }

    /// The reply's HTTP status.
    pub fn http_status(&self) -> u16 {
        self.0.http_status
    }

    /// The id under which the service logged the request.
    pub fn trace_id(&self) -> &str {
        &self.0.trace_id
    }

    /// The chat of a run that could not be followed to its end.
    pub fn chat_uid(&self) -> &str {
        &self.0.chat_uid
    }

    /// The message of a run that could not be followed to its end.
    pub fn message_id(&self) -> &str {
        &self.0.message_id
    }

    /// How long the reply's `Retry-After` asks the client to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_has_at_most_a_thousand_characters_after_escaping() {
        for (character, expected) in [("x", 1000), ("é", 1000), ("\n", 1000), ("\u{1b}", 996)] {
            let error = Error::invalid_argument(character.repeat(5000));
            assert_eq!(error.message().chars().count(), expected);
            assert!(!error.message().contains(char::is_control));
            assert_eq!(error.within("in a longer context").message().chars().count(), 1000);
        }
    }
}
