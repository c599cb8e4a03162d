//! JSON writes a character beyond U+FFFF as two escapes, and servers send one without the other.

use std::borrow::Cow;

use crate::field::Json;

pub(crate) const ESCAPE_LEN: usize = r"\ud83d".len();

/// The code unit of the `\u` escape that `json` starts with.
fn escape(json: &[u8]) -> Option<u16> {
    let digits = json.strip_prefix(br"\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// The character of the `\u` escape that `json` starts with, unless that is half of one.
pub(crate) fn whole_character(json: &[u8]) -> Option<char> {
    char::from_u32(escape(json)?.into())
}

fn is_first_half(unit: Option<u16>) -> bool {
    matches!(unit, Some(0xD800..=0xDBFF))
}

fn is_second_half(unit: Option<u16>) -> bool {
    matches!(unit, Some(0xDC00..=0xDFFF))
}

/// `json` with the escape of U+FFFD for each lone half, which strict parsers refuse.
pub(crate) fn mend(json: &str) -> Cow<'_, str> {
    let bytes = json.as_bytes();
    let mut mended = Cow::Borrowed(json);
    let mut at = 0;
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        let unit = escape(&bytes[at..]);
        if is_first_half(unit) && is_second_half(escape(&bytes[at + ESCAPE_LEN..])) {
            at += ESCAPE_LEN;
        } else if is_first_half(unit) || is_second_half(unit) {
            mended.to_mut().replace_range(at..at + ESCAPE_LEN, r"\ufffd");
        }
        at += 2;
    }
    mended
}

/// If the JSON string `quoted` ends in a first half: all before that half, and its escape.
pub(crate) fn split_last_half(quoted: &str) -> Option<(&str, &str)> {
    let inside = quoted.strip_suffix('"')?;
    let (before, half) = inside.split_at_checked(inside.len().checked_sub(ESCAPE_LEN)?)?;
    if !is_first_half(escape(half.as_bytes())) {
        return None;
    }
    let backslashes = before.bytes().rev().take_while(|&byte| byte == b'\\').count();
    (backslashes % 2 == 0).then_some((before, half))
}

/// Strict parsers refuse half a surrogate pair, so it goes back as it was shown.
pub(crate) fn mended(json: &Json) -> Json {
    match mend(json) {
        Cow::Borrowed(_) => json.clone(),
        Cow::Owned(mended) => Json::from_valid(&mended),
    }
}
