//! Puts JSON together from parts that are JSON already, which so keep their digits and their order.

use serde_json::ser::{CharEscape, CompactFormatter, Formatter};

use super::items::ItemBudget;
use super::value::Object;
use crate::bytes::find_special;
use crate::field::Json;

/// Writes one object, a member at a time.
#[must_use]
pub(crate) struct ObjectWriter(Vec<u8>);

impl ObjectWriter {
    pub fn new() -> Self {
        Self(Vec::with_capacity(256))
    }

    /// Starts with the members of the valid object `json`, without those named in `except`.
    pub fn copy_of(json: &str, except: &[&str]) -> Self {
        let mut writer = Self::new();
        let budget = ItemBudget::for_document(json);
        if let Ok(object) = Object::of_valid(json, &budget) {
            for (key, value) in object.members().filter(|(key, _)| !except.contains(key)) {
                writer = writer.json(key, value);
            }
        }
        writer
    }

    #[inline(never)]
    pub fn text(mut self, key: &str, text: &str) -> Self {
        self.key(key);
        quote(text, &mut self.0);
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
        quote(key, &mut self.0);
        self.0.push(b':');
    }
}

/// Appends `text` to `json` as a string.
pub(crate) fn quote(text: &str, json: &mut Vec<u8>) {
    // serde_json looks at each byte by itself, so the long plain stretches are copied here.
    json.reserve(text.len() + text.len() / 8 + 32);
    json.push(b'"');
    let mut rest = text.as_bytes();
    while let Some(at) = find_special(rest) {
        json.extend_from_slice(&rest[..at]);
        let escape = match rest[at] {
            b'"' => CharEscape::Quote,
            b'\\' => CharEscape::ReverseSolidus,
            b'\n' => CharEscape::LineFeed,
            b'\r' => CharEscape::CarriageReturn,
            b'\t' => CharEscape::Tab,
            control => CharEscape::AsciiControl(control),
        };
        CompactFormatter.write_char_escape(json, escape).expect("writing to memory cannot fail");
        rest = &rest[at + 1..];
    }
    json.extend_from_slice(rest);
    json.push(b'"');
}

/// A JSON list of `items`, without those that are no value.
pub(crate) fn list_of(items: &[Json]) -> Json {
    let mut list = String::with_capacity(items.iter().map(|item| item.len() + 1).sum::<usize>() + 2);
    list.push('[');
    for item in items.iter().filter(|item| !item.is_empty()) {
        if list.len() > 1 {
            list.push(',');
        }
        list.push_str(item);
    }
    list.push(']');
    Json::from_valid(&list)
}
