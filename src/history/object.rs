//! JSON objects that can be edited. Their values stay as they were written, so no number is rounded
//! and no key moves.

use crate::error::Error;
use crate::field::{Json, Text};
use crate::json::items::ItemBudget;
use crate::json::scalar;
use crate::json::value::{self, Value};
use crate::json::write::{self, ObjectWriter};

/// The members of an object in their order, each value as JSON text.
#[derive(Clone, Debug, Default)]
pub(super) struct Object(Vec<(String, String)>);

impl Object {
    pub fn new() -> Self {
        Self::default()
    }

    /// An object whose first member is `type`.
    pub fn of_type(name: &str) -> Self {
        Self::new().with_text("type", name)
    }

    /// An object whose first member is `role`.
    pub fn of_role(role: &str) -> Self {
        Self::new().with_text("role", role)
    }

    pub fn parse(json: &str) -> Result<Self, Error> {
        value::Object::parse(json, &ItemBudget::for_document(json)).map(|object| Self::copy_of(&object))
    }

    fn copy_of(object: &value::Object) -> Self {
        Self(object.members().map(|(key, json)| (key.to_owned(), json.to_owned())).collect())
    }

    /// The value of `key` as JSON; `None` where it is missing or null.
    pub fn get(&self, key: &str) -> Option<&str> {
        let member = self.0.iter().rfind(|member| member.0 == key)?;
        (member.1 != "null").then_some(&member.1)
    }

    /// The string under `key`; "" where there is none.
    pub fn text(&self, key: &str) -> Text {
        self.get(key).and_then(unquote).unwrap_or_default()
    }

    pub fn object(&self, key: &str) -> Option<Self> {
        Self::parse(self.get(key)?).ok()
    }

    pub fn objects(&self, key: &str) -> Option<Vec<Self>> {
        objects(self.get(key)?)
    }

    /// Sets `key` to a JSON value. A key that is there keeps its place.
    pub fn set(&mut self, key: &str, json: &str) {
        match self.0.iter_mut().rfind(|member| member.0 == key) {
            Some(member) => json.clone_into(&mut member.1),
            None => self.0.push((key.to_owned(), json.to_owned())),
        }
    }

    pub fn set_text(&mut self, key: &str, text: &str) {
        self.set(key, &quote(text));
    }

    pub fn remove(&mut self, key: &str) {
        self.0.retain(|member| member.0 != key);
    }

    pub fn with_json(mut self, key: &str, json: &str) -> Self {
        self.set(key, json);
        self
    }

    pub fn with_text(self, key: &str, text: &str) -> Self {
        self.with_json(key, &quote(text))
    }

    pub fn with_object(self, key: &str, object: Self) -> Self {
        self.with_json(key, &object.to_json())
    }

    pub fn with_list(self, key: &str, items: &[Self]) -> Self {
        let items: Vec<_> = items.iter().map(Self::to_json).collect();
        self.with_json(key, &write::list_of(&items))
    }

    /// As `with_text`, but leaves an empty text out.
    pub fn with_text_if_any(self, key: &str, text: &str) -> Self {
        if text.is_empty() { self } else { self.with_text(key, text) }
    }

    /// As `with_list`, but leaves an empty list out.
    pub fn with_list_if_any(self, key: &str, items: &[Self]) -> Self {
        if items.is_empty() { self } else { self.with_list(key, items) }
    }

    /// These members, and then those of `defaults` that are not among them. A null removes a default.
    pub fn or_defaults(mut self, defaults: Self) -> Self {
        for (key, json) in defaults.0 {
            if !self.0.iter().any(|member| member.0 == key) {
                self.0.push((key, json));
            } else if self.get(&key).is_none() {
                self.remove(&key);
            }
        }
        self
    }

    pub fn to_json(&self) -> Json {
        let mut writer = ObjectWriter::new();
        for (key, value) in &self.0 {
            writer = writer.json(key, value);
        }
        writer.finish()
    }
}

/// `None` unless `json` is an array of objects, within the limit on items.
pub(super) fn objects(json: &str) -> Option<Vec<Object>> {
    let budget = ItemBudget::for_document(json);
    let list = Value::parse(json, &budget).ok().filter(|list| list.is_list())?;
    let copy = |item: Value| item.object().ok().filter(|_| item.is_object()).map(|object| Object::copy_of(&object));
    list.list().ok()?.into_iter().map(copy).collect()
}

pub(super) fn quote(text: &str) -> String {
    let mut json = Vec::new();
    write::quote(text, &mut json);
    String::from_utf8(json).expect("only text was written")
}

/// `None` unless `json` is a string.
pub(super) fn unquote(json: &str) -> Option<Text> {
    if json.starts_with('"') { Some(Text::from(&*scalar::text(json))) } else { None }
}
