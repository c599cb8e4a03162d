//! Look-ups by JSON Pointer, in JSON that is whole or that is still arriving.

mod builder;
mod number;
mod parser;
mod tree;

use crate::error::{Error, ErrorKind};
pub use builder::JsonBuilder;
use parser::Parser;
use tree::Tree;
pub use tree::{JsonType, LookupError};

/// One whole JSON value, read once for any number of look-ups by JSON Pointer (RFC 6901).
///
/// ```
/// use lbstream::{JsonDocument, LookupError};
///
/// let arguments = JsonDocument::parse(r#"{"path":"a.txt","lines":[3,9]}"#)?;
/// assert_eq!(arguments.text("/path"), Ok("a.txt"));
/// assert_eq!(arguments.integer("/lines/1"), Ok(9));
/// assert_eq!(arguments.text("/lines"), Err(LookupError::OtherType));
/// assert_eq!(arguments.text("/mode"), Err(LookupError::Absent));
/// # Ok::<(), lbstream::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct JsonDocument(Tree);

impl JsonDocument {
    /// Reads `json`. "" stands for no value, as it does in an event, so all is absent in it.
    pub fn parse(json: &str) -> Result<Self, Error> {
        let json = json.trim_start_matches('\u{FEFF}');
        let mut parser = Parser::default();
        let read = parser.read(json);
        match read.and_then(|()| parser.finish().ok_or(json.len())) {
            Ok(tree) => Ok(Self(tree)),
            Err(at) if at == json.len() => Err(Error::new(ErrorKind::NotJson, "not JSON: it ends too soon")),
            Err(at) => Err(Error::new(ErrorKind::NotJson, format!("not JSON: byte {at} is out of place"))),
        }
    }

    /// The type of the value at `pointer`.
    pub fn type_of(&self, pointer: &str) -> Result<JsonType, LookupError> {
        Ok(self.0.find(pointer)?.type_of())
    }

    /// The value at `pointer`, with all that is in it, as JSON text. Numbers keep their digits.
    pub fn json(&self, pointer: &str) -> Result<String, LookupError> {
        self.0.write(pointer)
    }

    /// A string, with its escapes undone. NUL and lone surrogates become U+FFFD.
    pub fn text(&self, pointer: &str) -> Result<&str, LookupError> {
        self.0.find(pointer)?.text()
    }

    /// A number without a fraction, exactly. `3.0` and `1e3` are integers too.
    pub fn integer(&self, pointer: &str) -> Result<i64, LookupError> {
        self.0.find(pointer)?.integer()
    }

    /// Any number, rounded to the nearest double.
    pub fn number(&self, pointer: &str) -> Result<f64, LookupError> {
        self.0.find(pointer)?.number()
    }

    /// Any number as it was written, for a price or an id that must not be rounded.
    pub fn digits(&self, pointer: &str) -> Result<&str, LookupError> {
        self.0.find(pointer)?.digits()
    }

    /// `true` or `false`.
    pub fn boolean(&self, pointer: &str) -> Result<bool, LookupError> {
        self.0.find(pointer)?.boolean()
    }

    /// How many items an array has, or how many keys an object has.
    pub fn length(&self, pointer: &str) -> Result<usize, LookupError> {
        self.0.find(pointer)?.length()
    }

    /// An object's key number `index`, from 0, in the order in which they were written.
    pub fn key(&self, pointer: &str, index: usize) -> Result<&str, LookupError> {
        self.0.find(pointer)?.key(index)
    }
}

/// What has arrived of a value that can grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoFar<T> {
    /// More of it may come.
    Growing(T),
    /// Its closing quote or bracket came.
    Closed(T),
}

/// A tool call's arguments while they stream, for display only.
///
/// It never says that the arguments are whole, and gives no JSON: only a `tool_call` may be run.
/// What has not come yet is absent. A text only grows, and a value that was given never changes.
///
/// ```
/// use lbstream::{PartialJson, SoFar};
///
/// let mut arguments = PartialJson::new();
/// arguments.push(r#"{"path":"a.txt","content":"Dear"#);
/// assert_eq!(arguments.text("/path"), Ok(SoFar::Closed("a.txt")));
/// assert_eq!(arguments.text("/content"), Ok(SoFar::Growing("Dear")));
/// ```
#[derive(Clone, Debug, Default)]
pub struct PartialJson {
    parser: Parser,
    broken: bool,
}

impl PartialJson {
    /// Arguments of which nothing has come.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads the `delta` of the call's next `tool_call_delta`, in time that depends on it alone.
    ///
    /// Once the fragments are no JSON, or repeat a key, every look-up gives [`LookupError::Invalid`].
    pub fn push(&mut self, mut fragment: &str) {
        while !self.broken {
            match self.parser.read(fragment) {
                // Some servers send `{}` as a placeholder, and then the real arguments.
                Err(at) if self.parser.is_empty_object() => {
                    self.parser = Parser::default();
                    fragment = &fragment[at..];
                }
                Err(_) => self.broken = true,
                Ok(()) => {
                    self.broken = self.parser.tree().repeats_a_key();
                    return;
                }
            }
        }
    }

    fn find(&self, pointer: &str) -> Result<tree::Found<'_>, LookupError> {
        if self.broken { Err(LookupError::Invalid) } else { self.parser.tree().find(pointer) }
    }

    /// The type of the value at `pointer`.
    pub fn type_of(&self, pointer: &str) -> Result<JsonType, LookupError> {
        Ok(self.find(pointer)?.type_of())
    }

    /// A string as far as it has come, never cut inside a character or an escape.
    pub fn text(&self, pointer: &str) -> Result<SoFar<&str>, LookupError> {
        let found = self.find(pointer)?;
        Ok(so_far(found.text()?, found.is_inner_and_closed()))
    }

    /// As [`JsonDocument::integer`]. A number is absent until its last digit is known.
    pub fn integer(&self, pointer: &str) -> Result<i64, LookupError> {
        self.find(pointer)?.integer()
    }

    /// As [`JsonDocument::number`].
    pub fn number(&self, pointer: &str) -> Result<f64, LookupError> {
        self.find(pointer)?.number()
    }

    /// As [`JsonDocument::digits`].
    pub fn digits(&self, pointer: &str) -> Result<&str, LookupError> {
        self.find(pointer)?.digits()
    }

    /// As [`JsonDocument::boolean`].
    pub fn boolean(&self, pointer: &str) -> Result<bool, LookupError> {
        self.find(pointer)?.boolean()
    }

    /// How many items or members have begun. The outermost value is always growing.
    pub fn length(&self, pointer: &str) -> Result<SoFar<usize>, LookupError> {
        let found = self.find(pointer)?;
        Ok(so_far(found.length()?, found.is_inner_and_closed()))
    }

    /// As [`JsonDocument::key`]. A key is absent until its value is there.
    pub fn key(&self, pointer: &str, index: usize) -> Result<&str, LookupError> {
        self.find(pointer)?.key(index)
    }
}

fn so_far<T>(value: T, is_closed: bool) -> SoFar<T> {
    if is_closed { SoFar::Closed(value) } else { SoFar::Growing(value) }
}
