//! Puts JSON together from parts that are JSON already, which so keep their digits and their order.

use super::items::ItemBudget;
use super::value::Object;
use crate::field::Json;

/// Writes one object, a member at a time.
#[must_use]
pub(crate) struct ObjectWriter(Vec<u8>);

impl ObjectWriter {
    pub fn new() -> Self {
        Self(Vec::with_capacity(128))
    }

    /// Starts with the members of the object `json`, without those named in `except`.
    pub fn copy_of(json: &str, except: &[&str]) -> Self {
        let mut writer = Self::new();
        let budget = ItemBudget::for_document(json);
        if let Ok(object) = Object::parse(json, &budget) {
            for (key, value) in object.members().filter(|(key, _)| !except.contains(key)) {
                writer = writer.json(key, value);
            }
        }
        writer
    }

    #[inline(never)]
    pub fn text(mut self, key: &str, text: &str) -> Self {
        self.key(key);
        self.quote(text);
        self
    }

    /// Leaves the member out if `text` is empty.
    pub fn text_if_any(self, key: &str, text: &str) -> Self {
        if text.is_empty() { self } else { self.text(key, text) }
    }

    /// `json` is valid, or "" to leave the member out.
    #[inline(never)]
    pub fn json(mut self, key: &str, json: &str) -> Self {
        if !json.is_empty() {
            self.key(key);
            self.0.extend_from_slice(json.as_bytes());
        }
        self
    }

    /// Leaves the member out if there are no items.
    pub fn list_if_any(self, key: &str, items: &[Json]) -> Self {
        if items.is_empty() { self } else { self.json(key, &list_of(items)) }
    }

    #[inline(never)]
    pub fn finish(mut self) -> Json {
        if self.0.is_empty() {
            return Json::empty_object();
        }
        self.0.push(b'}');
        Json::from_valid(simdutf8::basic::from_utf8(&self.0).expect("only text was written"))
    }

    fn key(&mut self, key: &str) {
        self.0.push(if self.0.is_empty() { b'{' } else { b',' });
        self.quote(key);
        self.0.push(b':');
    }

    fn quote(&mut self, text: &str) {
        serde_json::to_writer(&mut self.0, text).expect("writing to memory cannot fail");
    }
}

/// A JSON list of `items`, none of which is empty.
pub(crate) fn list_of(items: &[Json]) -> Json {
    let mut list = String::with_capacity(items.iter().map(|item| item.len() + 1).sum::<usize>() + 2);
    list.push('[');
    for item in items {
        if list.len() > 1 {
            list.push(',');
        }
        list.push_str(item);
    }
    list.push(']');
    Json::from_valid(&list)
}
