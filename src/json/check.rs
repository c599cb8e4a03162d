//! Checks the syntax of a value while it steps over it, so that a frame is checked and split in one pass.
//!
//! It only vouches for what is valid. What it does not vouch for goes to serde_json, which decides and names the
//! fault. docs/performance.md says why no crate does this step.

use crate::bytes::find_special;

/// The length of the value that `bytes` start with, if it is valid, on one line, and not nested very deeply.
/// Whether its strings are UTF-8 is not checked.
#[inline(always)]
pub(crate) fn checked_len(bytes: &[u8]) -> Option<usize> {
    let rest = if matches!(bytes.first()?, b'{' | b'[') { after_container(bytes) } else { after_scalar(bytes) };
    Some(bytes.len() - rest?.len())
}

#[inline(never)]
fn after_container(mut rest: &[u8]) -> Option<&[u8]> {
    // A bit for each open container, the innermost last: 1 for an object. The highest 1 marks the outside.
    let mut open = 1u64;
    loop {
        rest = match rest {
            [b'{', b'}', after @ ..] | [b'[', b']', after @ ..] => after,
            [opening @ (b'{' | b'['), after @ ..] if open.leading_zeros() > 0 => {
                open = open << 1 | u64::from(*opening == b'{');
                rest = before_value(after, open)?;
                continue;
            }
            _ => after_scalar(rest)?,
        };
        loop {
            if open == 1 {
                return Some(rest);
            }
            match (after_spaces(rest), open & 1) {
                ([b',', after @ ..], _) => {
                    rest = before_value(after, open)?;
                    break;
                }
                ([b'}', after @ ..], 1) | ([b']', after @ ..], 0) => (rest, open) = (after, open >> 1),
                _ => return None,
            }
        }
    }
}

/// In an object, a key comes first.
#[inline(always)]
fn before_value(bytes: &[u8], open: u64) -> Option<&[u8]> {
    if open & 1 == 0 {
        return Some(after_spaces(bytes));
    }
    after_colon(after_string(after_spaces(bytes))?)
}

#[inline(always)]
pub(super) fn after_colon(bytes: &[u8]) -> Option<&[u8]> {
    let [b':', rest @ ..] = after_spaces(bytes) else { return None };
    Some(after_spaces(rest))
}

#[inline(always)]
pub(super) fn after_spaces(mut bytes: &[u8]) -> &[u8] {
    while let [b' ', rest @ ..] = bytes {
        bytes = rest;
    }
    bytes
}

#[inline(always)]
fn after_scalar(bytes: &[u8]) -> Option<&[u8]> {
    match bytes {
        [b'"', ..] => after_string(bytes),
        [b't', b'r', b'u', b'e', rest @ ..] | [b'n', b'u', b'l', b'l', rest @ ..] => Some(rest),
        [b'f', b'a', b'l', b's', b'e', rest @ ..] => Some(rest),
        [b'-', rest @ ..] | rest => after_number(rest),
    }
}

#[inline(always)]
fn after_string(bytes: &[u8]) -> Option<&[u8]> {
    let [b'"', inside @ ..] = bytes else { return None };
    let mut rest = inside;
    loop {
        rest = match &rest[find_special(rest)?..] {
            [b'"', after @ ..] => return Some(after),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', after @ ..] => after,
            [b'\\', b'u', after @ ..] if after.get(..4)?.iter().all(u8::is_ascii_hexdigit) => after,
            _ => return None,
        };
    }
}

fn after_number(bytes: &[u8]) -> Option<&[u8]> {
    let mut rest = if let [b'0', rest @ ..] = bytes { rest } else { after_digits(bytes)? };
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    match rest {
        [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] => after_digits(exponent),
        _ => Some(rest),
    }
}

/// There must be one at least.
#[inline(always)]
fn after_digits(bytes: &[u8]) -> Option<&[u8]> {
    let mut rest = bytes;
    while let [b'0'..=b'9', after @ ..] = rest {
        rest = after;
    }
    (rest.len() < bytes.len()).then_some(rest)
}

#[cfg(test)]
mod tests {
    use serde::de::IgnoredAny;

    use super::checked_len;
    use crate::json::items::ItemBudget;
    use crate::json::value::Object;

    const VALID: &str = r#"{"a": [0, -1.50e+3, true, false, null, {}, []] , "b\n":{"c":"\u00e9\"\\ long enough for a block"},"d":[[1]]}"#;

    #[test]
    fn it_vouches_for_nothing_that_serde_json_refuses() {
        assert_eq!(checked_len(VALID.as_bytes()), Some(VALID.len()));
        let mut random = fastrand::Rng::with_seed(1);
        let splinters = b"{}[]\",:\\ \n\t01-+.eEutx";
        for _ in 0..30_000 {
            let mut bytes = VALID.as_bytes().to_vec();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..bytes.len() - 2);
                bytes.splice(
                    at..at + random.usize(..3),
                    random.bool().then(|| splinters[random.usize(..splinters.len())]),
                );
            }
            let json = str::from_utf8(&bytes).unwrap();
            let is_valid = |json| serde_json::from_str::<IgnoredAny>(json).is_ok();
            assert!(checked_len(&bytes).is_none_or(|len| is_valid(&json[..len])), "{json}");

            let budget = ItemBudget::for_document(json);
            let members = |object: Object| format!("{:?}", object.members().collect::<Vec<_>>());
            let expected = is_valid(json).then(|| Object::of_valid(json.trim_ascii(), &budget).ok()).flatten();
            assert_eq!(Object::parse(json, &budget).ok().map(members), expected.map(members), "{json}");
        }
    }
}
