use std::{fmt, ops};

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_json::value::RawValue;

use super::Text;

/// One JSON value as text on a single line, or "" for none. C reads it as `const char *`.
#[repr(transparent)]
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Json(Text);

impl Json {
    /// Takes `text` if it is one whole JSON value. `null` gives the empty value.
    pub fn new(text: &str) -> Option<Self> {
        let value: Option<&RawValue> = serde_json::from_str(text).ok()?;
        Some(value.map(Self::verbatim).unwrap_or_default())
    }

    /// The JSON text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn text(&self) -> &Text {
        &self.0
    }

    pub(crate) fn verbatim(value: &RawValue) -> Self {
        let text = value.get();
        // In valid JSON a line end can only be spacing. Without them it fits in JSON Lines.
        match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
            None => Self(Text::from_nul_free(text)),
            Some(_) => Self(text.replace(['\n', '\r'], " ").into()),
        }
    }

    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self(serde_json::to_string(value).expect("the library's own types have a JSON form").into())
    }

    pub(crate) fn object_of_texts(members: &[(&str, &str)]) -> Self {
        let members: Vec<_> =
            members.iter().map(|(key, text)| format!("{}:{}", Self::of(key), Self::of(text))).collect();
        Self(format!("{{{}}}", members.join(",")).into())
    }

    pub(crate) fn empty_object() -> Self {
        Self("{}".into())
    }

    pub(crate) fn empty_list() -> Self {
        Self("[]".into())
    }

    /// Whether this is no value, or an empty string, list or object.
    pub(crate) fn is_blank(&self) -> bool {
        match self.as_bytes() {
            [] | b"\"\"" => true,
            [b'[' | b'{', inside @ .., _] => inside.trim_ascii().is_empty(),
            _ => false,
        }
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

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_empty() {
            return serializer.serialize_none();
        }
        serde_json::from_str::<&RawValue>(self).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Option::<Box<RawValue>>::deserialize(deserializer)?;
        Ok(value.as_deref().map(Self::verbatim).unwrap_or_default())
    }
}
