//! Counts the steps that a check may take. References can make a small schema take for ever.

use serde_json::Value;

use super::taming::target_of;

const STEPS_FOR_ANY_VALUE: usize = 50_000;
const STEPS_FOR_EACH_BYTE: usize = 4;
/// The checker recurses, on a thread whose stack may be small.
const DEEPEST: usize = 64;

/// These apply their schemas to the value itself.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
const FOR_EACH_MEMBER: [&str; 2] = ["additionalProperties", "unevaluatedProperties"];
const FOR_EACH_ITEM: [&str; 5] = ["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"];

struct Count<'a> {
    root: &'a Value,
    steps_left: usize,
}

/// `len` is the value's, in bytes.
pub(super) fn is_bounded(schema: &Value, value: &Value, len: usize) -> bool {
    let steps_left = STEPS_FOR_ANY_VALUE.saturating_add(len.saturating_mul(STEPS_FOR_EACH_BYTE));
    Count { root: schema, steps_left }.visit(schema, value, 0).is_some()
}

/// The schema under this key, or those of its list.
fn under<'a>(schema: &'a Value, key: &str) -> &'a [Value] {
    match schema.get(key) {
        Some(Value::Array(items)) => items,
        found => found.map(std::slice::from_ref).unwrap_or_default(),
    }
}

fn named_under<'a>(schema: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    schema.get(key).and_then(Value::as_object).into_iter().flat_map(|named| named.values())
}

impl Count<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }

    /// `None` once the steps are spent. It takes every branch, so it never counts too few.
    fn visit(&mut self, schema: &Value, value: &Value, depth: usize) -> Option<()> {
        let depth = Some(depth + 1).filter(|&depth| depth <= DEEPEST)?;
        let text_len = value.as_str().map_or(0, str::len);
        let listed = under(schema, "enum").len() + under(schema, "required").len();
        self.spend(1 + listed / 32 + if schema.get("pattern").is_some() { text_len } else { text_len / 256 })?;
        let referred = schema.get("$ref").and_then(|reference| target_of(reference.as_str()?, self.root));
        let dependent = named_under(schema, "dependentSchemas").chain(named_under(schema, "dependencies"));
        for inner in IN_PLACE.iter().flat_map(|key| under(schema, key)).chain(referred).chain(dependent) {
            self.visit(inner, value, depth)?;
        }
        for (name, member) in value.as_object().into_iter().flatten() {
            self.spend(1 + name.len() * named_under(schema, "patternProperties").count())?;
            let declared = schema.get("properties").and_then(|properties| properties.get(name));
            let others = FOR_EACH_MEMBER.iter().flat_map(|key| under(schema, key)).filter(|_| declared.is_none());
            for inner in declared.into_iter().chain(others).chain(named_under(schema, "patternProperties")) {
                self.visit(inner, member, depth)?;
            }
            for inner in under(schema, "propertyNames") {
                self.visit(inner, &name.as_str().into(), depth)?;
            }
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            self.spend(1)?;
            for listed in FOR_EACH_ITEM.iter().filter_map(|key| schema.get(key)) {
                if let Some(inner) = if listed.is_array() { listed.get(index) } else { Some(listed) } {
                    self.visit(inner, item, depth)?;
                }
            }
        }
        Some(())
    }
}
