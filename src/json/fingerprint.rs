//! A checksum of what JSON means, whatever its spacing, its escapes and the order of its keys.

use super::items::ItemBudget;
use super::scalar;
use super::value::{Object, Value};

/// Each level is read again, so what lies deeper counts as it is written.
const DEEPEST: usize = 32;

/// `json` is valid.
pub(crate) fn fingerprint(json: &str) -> u32 {
    of_value(json.trim_ascii(), 0)
}

fn of_value(json: &str, depth: usize) -> u32 {
    let budget = ItemBudget::for_document(json);
    let mut hasher = crc32fast::Hasher::new();
    match json.as_bytes().first() {
        Some(b'{') if depth < DEEPEST => {
            let mut members = Vec::new();
            _ = Object::each_member(json, &budget, |key, value| members.push((key, of_value(value, depth + 1))));
            members.sort();
            hasher.update(b"{");
            for (key, value) in members {
                hasher.update(key.as_bytes());
                hasher.update(&value.to_le_bytes());
            }
        }
        Some(b'[') if depth < DEEPEST => {
            hasher.update(b"[");
            for item in Value::items_of_valid(json, &budget).unwrap_or_default() {
                hasher.update(&of_value(item, depth + 1).to_le_bytes());
            }
        }
        Some(b'"') => hasher.update(format!("\"{}", scalar::text(json)).as_bytes()),
        _ => match json.parse::<f64>() {
            Ok(number) => hasher.update(&number.to_le_bytes()),
            Err(_) => hasher.update(json.as_bytes()),
        },
    }
    hasher.finalize()
}
