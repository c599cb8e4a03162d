//! The one JSON writer. It borrows its parts, and writes each of them once. Parts that are JSON
//! already keep their digits and their order.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use serde::Serialize;

use super::items::ItemBudget;
use super::scalar;
use super::value::{Object, Value};
use crate::bytes::find_special;
use crate::error::Error;
use crate::field::{Json, Text};

/// A value that is yet to be written.
#[derive(Clone, Debug)]
pub(crate) enum Draft<'a> {
    /// Valid JSON.
    Json(Cow<'a, str>),
    Text(Cow<'a, str>),
    /// One string in two pieces, so that a file need not be copied to put a word in front of it.
    Joined(Box<(String, &'a str)>),
    List(Vec<Draft<'a>>),
    Object(ObjectWriter<'a>),
}

/// An object that is being put together, or changed. A key that is set again keeps its position.
#[derive(Clone, Debug, Default)]
#[must_use]
pub(crate) struct ObjectWriter<'a>(Vec<(Cow<'a, str>, Draft<'a>)>);

impl<'a> ObjectWriter<'a> {
    pub fn new() -> Self {
        Self::default()
    }

    /// An object whose first member is `type`.
    pub fn of_type(name: &'a str) -> Self {
        Self::new().text("type", name)
    }

    /// An object whose first member is `role`.
    pub fn of_role(role: &'a str) -> Self {
        Self::new().text("role", role)
    }

    /// Starts with the members of `json`, which may be anything.
    pub fn parse(json: &'a str) -> Result<Self, Error> {
        scalar::check_syntax(json)?;
        Self::of_valid(json.trim_ascii(), &ItemBudget::for_document(json))
    }

    /// Starts with the members of the valid object `json`, without those named in `except`.
    pub fn copy_of(json: &'a str, except: &[&str]) -> Self {
        let mut copy = Self::of_valid(json, &ItemBudget::for_document(json)).unwrap_or_default();
        copy.0.retain(|(key, _)| !except.contains(&&**key));
        copy
    }

    fn of_valid(json: &'a str, budget: &ItemBudget) -> Result<Self, Error> {
        let mut members = Vec::new();
        Object::each_member(json, budget, |key, value| members.push((key, Draft::Json(value.into()))))?;
        Ok(Self(members))
    }

    #[inline(never)]
    pub fn set(&mut self, key: &'a str, value: Draft<'a>) {
        match self.0.iter_mut().rfind(|member| member.0 == key) {
            Some(member) => member.1 = value,
            None => self.0.push((key.into(), value)),
        }
    }

    pub fn set_text(&mut self, key: &'a str, text: impl Into<Cow<'a, str>>) {
        self.set(key, Draft::Text(text.into()));
    }

    pub fn remove(&mut self, key: &str) {
        self.0.retain(|member| member.0 != key);
    }

    #[inline(never)]
    pub fn with(mut self, key: &'a str, value: Draft<'a>) -> Self {
        self.set(key, value);
        self
    }

    /// Leaves the member out if the value is an empty text or list, or no JSON.
    #[inline(never)]
    pub fn with_if_any(self, key: &'a str, value: Draft<'a>) -> Self {
        let is_empty = match &value {
            Draft::Json(text) | Draft::Text(text) => text.is_empty(),
            Draft::Joined(_) => false,
            Draft::List(items) => items.is_empty(),
            Draft::Object(object) => object.0.is_empty(),
        };
        if is_empty { self } else { self.with(key, value) }
    }

    pub fn text(self, key: &'a str, text: impl Into<Cow<'a, str>>) -> Self {
        self.with(key, Draft::Text(text.into()))
    }

    pub fn text_if_any(self, key: &'a str, text: impl Into<Cow<'a, str>>) -> Self {
        self.with_if_any(key, Draft::Text(text.into()))
    }

    /// `json` is valid, or "" to leave the member out.
    pub fn json(self, key: &'a str, json: impl Into<Cow<'a, str>>) -> Self {
        self.with_if_any(key, Draft::Json(json.into()))
    }

    pub fn object(self, key: &'a str, object: Self) -> Self {
        self.with(key, Draft::Object(object))
    }

    pub fn list(self, key: &'a str, items: impl IntoIterator<Item = impl Into<Draft<'a>>>) -> Self {
        self.with(key, Draft::list(items))
    }

    pub fn list_if_any(self, key: &'a str, items: impl IntoIterator<Item = impl Into<Draft<'a>>>) -> Self {
        self.with_if_any(key, Draft::list(items))
    }

    /// `None` where the member is missing or null.
    pub fn get(&self, key: &str) -> Option<&Draft<'a>> {
        let (_, value) = self.0.iter().rfind(|member| member.0 == key)?;
        if matches!(value, Draft::Json(json) if json == "null") { None } else { Some(value) }
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The member, if it is one that came as JSON; else "".
    pub fn json_at(&self, key: &str) -> &'a str {
        if let Some(Draft::Json(Cow::Borrowed(json))) = self.get(key) { json } else { "" }
    }

    /// The string under `key`; "" where there is none.
    pub fn text_at(&self, key: &str) -> Cow<'a, str> {
        match self.get(key) {
            Some(Draft::Text(text)) => text.clone(),
            Some(Draft::Json(Cow::Borrowed(json))) if json.starts_with('"') => scalar::text(json),
            _ => Cow::Borrowed(""),
        }
    }

    pub fn object_at(&self, key: &str) -> Option<Self> {
        match self.get(key)? {
            Draft::Object(object) => Some(object.clone()),
            Draft::Json(Cow::Borrowed(json)) => Self::of_valid(json, &ItemBudget::for_document(json)).ok(),
            _ => None,
        }
    }

    pub fn objects_at(&self, key: &str) -> Option<Vec<Self>> {
        objects_of_valid(self.json_at(key))
    }

    /// As `objects_at`, without the items that are no objects.
    #[cfg(feature = "mcp")]
    pub fn loose_objects_at(&self, key: &str) -> Option<Vec<Self>> {
        let json = Some(self.json_at(key)).filter(|json| json.starts_with('['))?;
        let budget = ItemBudget::for_document(json);
        let items = Value::items_of_valid(json, &budget).ok()?;
        Some(items.into_iter().filter_map(|item| Self::of_valid(item, &budget).ok()).collect())
    }

    /// These members, and then those of `defaults` that are not among them. A null removes a default.
    /// A default that was put together as an object is merged in the same way, and any other is replaced.
    pub fn or_defaults(mut self, defaults: Self) -> Self {
        if self.0.is_empty() {
            return defaults;
        }
        let positions: HashMap<_, _> = self.0.iter().enumerate().map(|(at, (key, _))| (key.clone(), at)).collect();
        let mut removed = HashSet::new();
        for (key, default) in defaults.0 {
            let Some(&at) = positions.get(&key) else {
                self.0.push((key, default));
                continue;
            };
            let given = &mut self.0[at].1;
            if matches!(given, Draft::Json(json) if json == "null") {
                removed.insert(key);
            } else if let (Draft::Object(default), Some(object)) = (default, given.open()) {
                *object = std::mem::take(object).or_defaults(default);
            }
        }
        self.0.retain(|(key, _)| !removed.contains(key));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The member, to be changed in its place, if it is an object.
    pub fn object_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.0.iter_mut().rfind(|member| member.0 == key)?.1.open()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| &**key)
    }

    /// Each key, with its value if that came as JSON, and else "".
    pub fn members(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, if let Draft::Json(json) = value { &**json } else { "" }))
    }

    /// The members that came as JSON, and have not been changed.
    pub fn values_as_read(&self) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter_map(|(_, value)| if let Draft::Json(Cow::Borrowed(json)) = value { Some(*json) } else { None })
    }

    /// For members whose keys are new.
    pub fn extended(mut self, more: impl Iterator<Item = (Cow<'a, str>, Draft<'a>)>) -> Self {
        self.0.extend(more);
        self
    }

    pub fn members_mut(&mut self) -> impl Iterator<Item = (&mut Cow<'a, str>, &mut Draft<'a>)> {
        self.0.iter_mut().map(|(key, value)| (key, value))
    }

    /// Leaves the member out if there is no number.
    pub fn number(self, key: &'a str, number: Option<impl Serialize>) -> Self {
        self.json(key, number.map(|number| String::from(Json::of(&number))).unwrap_or_default())
    }

    pub fn count(self, key: &'a str, count: impl Serialize) -> Self {
        self.number(key, Some(count))
    }

    /// Leaves the member out unless it is true.
    pub fn flag(self, key: &'a str, is_on: bool) -> Self {
        self.json(key, if is_on { "true" } else { "" })
    }

    pub fn object_if_any(self, key: &'a str, object: Self) -> Self {
        self.with_if_any(key, Draft::Object(object))
    }

    #[inline(never)]
    pub fn finish(self) -> Json {
        Draft::Object(self).finish()
    }
}

/// For members whose keys are known to differ.
impl<'a> FromIterator<(&'a str, Draft<'a>)> for ObjectWriter<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a str, Draft<'a>)>>(members: I) -> Self {
        Self(members.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

impl<'a> Draft<'a> {
    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// Takes an object apart, if this is one, so that its members can be changed.
    pub fn open(&mut self) -> Option<&mut ObjectWriter<'a>> {
        if let Self::Json(Cow::Borrowed(json)) = *self {
            *self = Self::Object(ObjectWriter::of_valid(json, &ItemBudget::for_document(json)).ok()?);
        }
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    #[inline(never)]
    pub fn finish(self) -> Json {
        Json::from_valid(&self.into_string())
    }

    /// As `finish`, but with any line ends that its parts have.
    pub fn into_string(self) -> String {
        // With a little room for escapes, even a large file is never moved while the text grows.
        let len = self.len_without_escapes();
        let mut json = String::with_capacity(len + len / 16 + 16);
        self.write(&mut json);
        json
    }

    fn len_without_escapes(&self) -> usize {
        match self {
            Self::Json(json) => json.len(),
            Self::Text(text) => text.len() + 2,
            Self::Joined(pieces) => pieces.0.len() + pieces.1.len() + 2,
            Self::List(items) => items.iter().map(|item| item.len_without_escapes() + 1).sum::<usize>() + 2,
            Self::Object(object) => {
                object.0.iter().map(|(key, value)| key.len() + value.len_without_escapes() + 4).sum::<usize>() + 2
            }
        }
    }

    pub fn write(&self, json: &mut String) {
        match self {
            Self::Json(part) => json.push_str(part),
            Self::Text(text) => quote(text, json),
            Self::Joined(pieces) => {
                json.push('"');
                escape(&pieces.0, json);
                escape(pieces.1, json);
                json.push('"');
            }
            Self::List(items) => {
                json.push('[');
                let values = items.iter().filter(|item| !matches!(item, Self::Json(part) if part.is_empty()));
                for (index, item) in values.enumerate() {
                    json.push_str(if index == 0 { "" } else { "," });
                    item.write(json);
                }
                json.push(']');
            }
            Self::Object(object) => {
                json.push('{');
                for (index, (key, value)) in object.0.iter().enumerate() {
                    json.push_str(if index == 0 { "" } else { "," });
                    quote(key, json);
                    json.push(':');
                    value.write(json);
                }
                json.push('}');
            }
        }
    }
}

impl<'a> From<ObjectWriter<'a>> for Draft<'a> {
    fn from(object: ObjectWriter<'a>) -> Self {
        Self::Object(object)
    }
}

impl<'a> From<&'a Text> for Draft<'a> {
    fn from(text: &'a Text) -> Self {
        Self::Text(text.into())
    }
}

/// A list leaves out the `Json` that is no value.
impl<'a> From<&'a Json> for Draft<'a> {
    fn from(json: &'a Json) -> Self {
        Self::Json(json.into())
    }
}

/// `None` unless `json` is an array of objects, within the limit on items.
pub(crate) fn objects(json: &str) -> Option<Vec<ObjectWriter<'_>>> {
    scalar::check_syntax(json).ok()?;
    objects_of_valid(json.trim_ascii())
}

pub(crate) fn objects_of_valid(json: &str) -> Option<Vec<ObjectWriter<'_>>> {
    let budget = ItemBudget::for_document(json);
    let items = Value::items_of_valid(json, &budget).ok()?;
    items.into_iter().map(|item| ObjectWriter::of_valid(item, &budget).ok()).collect()
}

pub(crate) fn quote(text: &str, json: &mut String) {
    json.push('"');
    escape(text, json);
    json.push('"');
}

/// serde_json looks at each byte by itself, so the long plain stretches are copied here.
fn escape(text: &str, json: &mut String) {
    let mut rest = text;
    while let Some(at) = find_special(rest.as_bytes()) {
        json.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            b'"' => json.push_str("\\\""),
            b'\\' => json.push_str("\\\\"),
            b'\n' => json.push_str("\\n"),
            b'\r' => json.push_str("\\r"),
            b'\t' => json.push_str("\\t"),
            control => _ = write!(json, "\\u{control:04x}"),
        }
        rest = &rest[at + 1..];
    }
    json.push_str(rest);
}
