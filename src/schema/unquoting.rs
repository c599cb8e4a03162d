//! Small models put numbers, lists and objects into strings. Where the schema leaves no doubt, that is undone.

use serde_json::Value;

use super::taming::target_of;
use crate::field::Json;
use crate::json::items::ItemBudget;
use crate::json::scalar;
use crate::json::value::Value as Raw;
use crate::json::write::{Draft, ObjectWriter};

const DEEPEST: usize = 16;
const MOST_ALTERNATIVES: usize = 64;

/// `None` if there is nothing to undo. All else keeps its digits and its order.
pub(super) fn unquoted(root: &Value, arguments: &str) -> Option<Json> {
    changed(vec![root], arguments, root, 0).map(|json| Json::from_valid(&json))
}

/// `schemas`, and all that they refer to or combine.
fn alternatives<'a>(mut schemas: Vec<&'a Value>, root: &'a Value) -> Vec<&'a Value> {
    let mut next = 0;
    while let Some(schema) = schemas.get(next).copied().filter(|_| schemas.len() < MOST_ALTERNATIVES) {
        schemas.extend(schema.get("$ref").and_then(|reference| target_of(reference.as_str()?, root)));
        schemas.extend(["allOf", "anyOf", "oneOf"].iter().filter_map(|key| schema.get(key)?.as_array()).flatten());
        next += 1;
    }
    schemas
}

fn changed(schemas: Vec<&Value>, json: &str, root: &Value, depth: usize) -> Option<String> {
    let schemas = Some(alternatives(schemas, root)).filter(|all| !all.is_empty() && depth < DEEPEST)?;
    let mut has_changed = false;
    let mut inner = |pick: &dyn Fn(&Value) -> Option<&Value>, json: &str| {
        let new = changed(schemas.iter().copied().filter_map(pick).collect(), json, root, depth + 1);
        has_changed |= new.is_some();
        Draft::Json(new.unwrap_or_else(|| json.into()).into())
    };
    let draft = match json.as_bytes().first()? {
        b'"' => {
            let text = scalar::text(json);
            let text = text.trim();
            let is_meant = !names_type(&schemas, "string") && types_of(text).iter().any(|it| names_type(&schemas, it));
            return is_meant.then(|| changed(schemas, text, root, depth + 1).unwrap_or_else(|| text.into()));
        }
        b'[' => {
            let items = Raw::items_of_valid(json, &ItemBudget::for_document(json)).ok()?;
            Draft::list(items.into_iter().map(|item| inner(&|schema| schema.get("items"), item)))
        }
        b'{' => {
            let mut object = ObjectWriter::copy_of(json, &[]);
            for (key, member) in object.members_mut() {
                if let Draft::Json(json) = member {
                    *member = inner(
                        &|schema| schema.get("properties")?.get(&**key).or(schema.get("additionalProperties")),
                        json,
                    );
                }
            }
            object.into()
        }
        _ => return None,
    };
    has_changed.then(|| draft.into_string())
}

fn names_type(schemas: &[&Value], name: &str) -> bool {
    let mut types = schemas.iter().filter_map(|schema| schema.get("type"));
    types.any(|types| types == name || types.as_array().is_some_and(|list| list.iter().any(|it| it == name)))
}

/// The types of which `text` is the JSON.
fn types_of(text: &str) -> &'static [&'static str] {
    match serde_json::from_str(text) {
        Ok(Value::Null) => &["null"],
        Ok(Value::Bool(_)) => &["boolean"],
        Ok(Value::Number(_)) => &["integer", "number"],
        Ok(Value::Array(_)) => &["array"],
        Ok(Value::Object(_)) => &["object"],
        Ok(Value::String(_)) | Err(_) => &[],
    }
}
