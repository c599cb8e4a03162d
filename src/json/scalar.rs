//! The rules for text, keys and numbers.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, Visitor};

use crate::bytes::find_special;
use crate::error::{ErrorKind, excerpt};
use crate::field::Text;

pub(super) const OUT_OF_RANGE: &str = "the number is out of range";

/// Any valid value as text: a string's content, nothing for null, else its JSON.
#[inline(never)]
pub(crate) fn text(json: &str) -> Cow<'_, str> {
    let Some(inside) = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return Cow::Borrowed(if json == "null" { "" } else { json });
    };
    if find_special(inside.as_bytes()).is_none() { Cow::Borrowed(inside) } else { unescaped(json) }
}

/// The content of a valid string.
pub(crate) fn owned_text(string: &str) -> Text {
    match text(string) {
        // Only an escape can hold a NUL.
        Cow::Borrowed(plain) => Text::from_nul_free(plain),
        Cow::Owned(unescaped) => unescaped.into(),
    }
}

fn unescaped(json: &str) -> Cow<'_, str> {
    CarefulKey.deserialize(&mut serde_json::Deserializer::from_str(json)).unwrap_or(Cow::Borrowed(json))
}

pub(crate) fn check_syntax(json: &str) -> Result<(), crate::error::Error> {
    match serde_json::from_str::<IgnoredAny>(json) {
        Ok(_) => Ok(()),
        Err(cause) => Err(crate::error::Error::new(ErrorKind::NotJson, format!("not JSON: {cause}"))),
    }
}

pub(super) fn float(value: &str) -> Result<f64, String> {
    let text = text(value);
    let digits = text.trim();
    Decimal::split(digits).ok_or_else(|| not_a_number(value))?;
    let number = if digits.is_empty() { Ok(0.0) } else { digits.parse::<f64>() };
    number.ok().filter(|number| number.is_finite()).ok_or_else(|| OUT_OF_RANGE.into())
}

/// Cuts a fraction toward zero. It works on the digits, since a double would round large ids.
pub(super) fn integer(value: &str) -> Result<i128, String> {
    if let Ok(plain) = value.parse::<i64>() {
        return Ok(plain.into());
    }
    let text = text(value);
    let decimal = Decimal::split(text.trim()).ok_or_else(|| not_a_number(value))?;
    decimal.truncated().ok_or_else(|| OUT_OF_RANGE.into())
}

fn not_a_number(value: &str) -> String {
    format!("expected a number, found {}", excerpt(value.as_bytes()))
}

struct Decimal<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
    exponent: i64,
}

impl<'a> Decimal<'a> {
    /// "" is zero.
    fn split(text: &'a str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        let has_digits = text.is_empty() || !whole.is_empty() || !fraction.is_empty();
        let exponent = exponent.parse().ok()?;
        (all_digits && has_digits).then_some(Self { negative: text.starts_with('-'), whole, fraction, exponent })
    }

    fn truncated(&self) -> Option<i128> {
        let wanted = (self.whole.len() as i64).saturating_add(self.exponent).max(0);
        let wanted = usize::try_from(wanted).unwrap_or(usize::MAX);
        let mut digits = self.whole.bytes().chain(self.fraction.bytes()).take(wanted);
        let mut number =
            digits.try_fold(0i128, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))?;
        if number != 0 {
            let zeros = wanted.saturating_sub(self.whole.len() + self.fraction.len());
            number = number.checked_mul(10i128.checked_pow(zeros.try_into().ok()?)?)?;
        }
        Some(if self.negative { -number } else { number })
    }
}

/// Reads the values whose text serde_json hands over exactly; any other fails the quick pass.
pub(super) struct QuickText<V>(pub V);

impl<'de, V: Visitor<'de>> Visitor<'de> for QuickText<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<V::Value, E> {
        self.0.visit_str(text)
    }

    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.0.visit_str("")
    }

    fn visit_u64<E: Error>(self, id: u64) -> Result<V::Value, E> {
        self.0.visit_str(&id.to_string())
    }
}

/// Reads a string, and fails on a lone surrogate.
pub(super) struct QuickKey;

/// Reads a string as bytes, the one way in which serde_json lets a lone surrogate through.
pub(super) struct CarefulKey;

impl<'de> DeserializeSeed<'de> for QuickKey {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(AnyString)
    }
}

impl<'de> DeserializeSeed<'de> for CarefulKey {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_bytes(AnyString)
    }
}

struct AnyString;

impl<'de> Visitor<'de> for AnyString {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Cow::Borrowed(text))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Cow::Owned(text.to_owned()))
    }

    /// The document is UTF-8, so invalid bytes are a surrogate's three, of which 0xED is the first.
    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
            return Ok(Cow::Owned(text.to_owned()));
        }
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            if chunk.invalid().first() == Some(&0xED) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(Cow::Owned(text))
    }
}
