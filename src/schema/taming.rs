//! Takes out of a schema what cannot be checked safely, so that the rest still is.

use serde_json::{Map, Value};

/// The members under these are data, and no schemas.
const DATA: [&str; 4] = ["const", "enum", "default", "examples"];
/// The members under these have names that the schema's author chose.
const NAMED: [&str; 6] =
    ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"];
const MOST_PATTERNS: usize = 256;
/// A search takes time in proportion to this, for each byte.
const LARGEST_COMPILED_PATTERN: usize = 64 << 10;

struct Tamer<'a> {
    root: &'a Value,
    num_patterns: usize,
    has_loosened: bool,
    /// Under such a keyword, a looser part may make the whole stricter.
    has_negation: bool,
}

/// `None` if what is left might refuse a value that the schema takes.
pub(super) fn tamed(root: Value) -> Option<Value> {
    let mut tamer = Tamer { root: &root, num_patterns: 0, has_loosened: false, has_negation: false };
    let mut schema = root.clone();
    tamer.tame(&mut schema);
    (!tamer.has_loosened || !tamer.has_negation).then_some(schema)
}

/// Only a pointer into the schema itself is followed.
pub(super) fn target_of<'a>(reference: &str, root: &'a Value) -> Option<&'a Value> {
    let pointer = percent_encoding::percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?;
    root.pointer(&pointer).filter(|_| !pointer.split('/').any(|key| DATA.contains(&key)))
}

impl Tamer<'_> {
    fn tame(&mut self, schema: &mut Value) {
        let members = match schema {
            Value::Object(members) => members,
            Value::Array(items) => return items.iter_mut().for_each(|item| self.tame(item)),
            _ => return,
        };
        self.take_out_of(members);
        for (key, value) in members.iter_mut().filter(|(key, _)| !DATA.contains(&key.as_str())) {
            match value {
                Value::Object(named) if NAMED.contains(&key.as_str()) => {
                    named.values_mut().for_each(|it| self.tame(it))
                }
                _ => self.tame(value),
            }
        }
    }

    fn take_out_of(&mut self, schema: &mut Map<String, Value>) {
        self.has_negation |=
            ["not", "oneOf", "if", "unevaluatedProperties"].iter().any(|key| schema.contains_key(*key));
        // With these, a reference would mean something else than `target_of` takes it to.
        schema.retain(|key, _| key != "$id" && key != "id");
        let count = schema.len();
        schema.retain(|key, value| match (key.as_str(), value.as_str()) {
            ("$ref", Some(reference)) => target_of(reference, self.root).is_some(),
            ("$dynamicRef" | "$recursiveRef", _) => false,
            ("pattern", Some(pattern)) => self.can_search(pattern),
            _ => true,
        });
        let patterns = schema.get("patternProperties").and_then(Value::as_object);
        if patterns.is_some_and(|patterns| !patterns.keys().all(|pattern| self.can_search(pattern))) {
            schema.retain(|key, _| key != "patternProperties" && key != "additionalProperties");
        }
        self.has_loosened |= schema.len() < count;
    }

    /// The `regex` crate has no look-around, and so takes linear time.
    fn can_search(&mut self, pattern: &str) -> bool {
        let compiles = |is_unicode| {
            regex::bytes::RegexBuilder::new(pattern)
                .unicode(is_unicode)
                .size_limit(LARGEST_COMPILED_PATTERN)
                .build()
                .is_ok()
        };
        self.num_patterns += 1;
        self.num_patterns <= MOST_PATTERNS && (compiles(false) || compiles(true))
    }
}
