//! JSON that is kept as text.

use std::borrow::Cow;
use std::{fmt, ops};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::value::RawValue;

use super::Text;

/// One JSON value as text on a single line, or "" for none. C reads it as `const char *`.
#[repr(transparent)]
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Json(Text);

impl Json {
    /// Tells the library's own deserializer to lend the value, which saves a copy.
    pub(crate) const SERDE_NAME: &str = "lbstream::Json";

    /// Takes `text` if it is one whole JSON value. `null` gives the empty value.
    pub fn new(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    /// The JSON text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn text(&self) -> &Text {
        &self.0
    }

    pub(crate) fn into_text(self) -> Text {
        self.0
    }

    pub(crate) fn verbatim(value: &RawValue) -> Self {
        Self::stored(value.get())
    }

    fn stored(json: &str) -> Self {
        let is_refused = |text: &str| {
            serde_json::from_str::<de::IgnoredAny>(text).is_ok() && serde_json::from_str::<&RawValue>(text).is_err()
        };
        let may_be_quoted = json.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with("\"lbstream_q"));
        match may_be_quoted.then(|| serde_json::from_str(json)) {
            Some(Ok(Quoted { lbstream_quoted_json: text })) if is_refused(&text) => Self::from_valid(&text),
            _ => Self::from_valid(json),
        }
    }

    /// `text` is valid JSON, or "".
    pub(crate) fn from_valid(text: &str) -> Self {
        // In valid JSON a line end can only be spacing. Without them it fits in JSON Lines.
        match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
            None => Self(Text::from_nul_free(text)),
            Some(_) => Self(text.replace(['\n', '\r'], " ").into()),
        }
    }

    /// As `from_valid`, without a copy.
    pub(crate) fn sharing(text: &Text) -> Self {
        match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
            None => Self(text.clone()),
            Some(_) => Self::from_valid(text),
        }
    }

    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self(serde_json::to_string(value).expect("the library's own types have a JSON form").into())
    }

    /// A tool's arguments, which are usually JSON. Any other text becomes a JSON string.
    pub(crate) fn from_arguments(text: &str) -> Self {
        match text.trim() {
            "" | "null" => Self::empty_object(),
            json => Self::new(json).unwrap_or_else(|| Self::of(&text)),
        }
    }

    pub(crate) fn empty_object() -> Self {
        Self("{}".into())
    }

    pub(crate) fn empty_list() -> Self {
        Self("[]".into())
    }

    /// Whether this is no value, or an empty string, list or object.
    pub(crate) fn is_blank(&self) -> bool {
        is_blank(self)
    }
}

/// Whether `json` is nothing, or an empty string, list or object.
pub(crate) fn is_blank(json: &str) -> bool {
    match json.as_bytes() {
        [] | b"\"\"" => true,
        [b'[' | b'{', inside @ .., _] => inside.trim_ascii().is_empty(),
        _ => false,
    }
}

impl ops::Deref for Json {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for Json {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl PartialEq<str> for Json {
    fn eq(&self, other: &str) -> bool {
        self.0 == *other
    }
}

impl AsRef<str> for Json {
    fn as_ref(&self) -> &str {
        self
    }
}

impl<'a> From<&'a Json> for Cow<'a, str> {
    fn from(json: &'a Json) -> Self {
        Cow::Borrowed(json)
    }
}

impl From<Json> for String {
    fn from(json: Json) -> Self {
        json.0.into()
    }
}

impl std::str::FromStr for Json {
    type Err = serde_json::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let value: Option<&RawValue> = serde_json::from_str(text)?;
        Ok(value.map(Self::verbatim).unwrap_or_default())
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Json({})", self.0)
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How a value is stored that serde_json refuses to write, since it has a key that serde_json keeps for itself.
#[derive(Serialize, Deserialize)]
struct Quoted {
    lbstream_quoted_json: Text,
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_empty() {
            return serializer.serialize_none();
        }
        match serde_json::from_str::<&RawValue>(self) {
            Ok(raw) => raw.serialize(serializer),
            Err(_) => Quoted { lbstream_quoted_json: self.0.clone() }.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(Self::SERDE_NAME, JsonVisitor)
    }
}

struct JsonVisitor;

impl<'de> de::Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        let value = Option::<Box<RawValue>>::deserialize(deserializer)?;
        Ok(value.as_deref().map(Json::verbatim).unwrap_or_default())
    }

    /// Only the library's own deserializer gets here, with the value's JSON.
    fn visit_borrowed_str<E>(self, json: &str) -> Result<Json, E> {
        Ok(if json == "null" { Json::default() } else { Json::stored(json) })
    }
}
