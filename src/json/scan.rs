//! Finds where strings and values end. serde_json checks the JSON; this only steps over it.

use crate::bytes::find_special;

/// The length of the string that `bytes` start with, and whether it has escapes, which are unchecked.
#[inline(always)]
pub(crate) fn string_len(bytes: &[u8]) -> Option<(usize, bool)> {
    if bytes.first() != Some(&b'"') {
        return None;
    }
    let (mut at, mut has_escapes) = (1, false);
    loop {
        at += find_special(bytes.get(at..)?)?;
        match bytes[at] {
            b'"' => return Some((at + 1, has_escapes)),
            b'\\' => has_escapes = true,
            _ => return None,
        }
        at += 2;
    }
}

/// As `string_len`, for a string that is known to be valid, and may be long.
#[inline(always)]
fn valid_string_len(bytes: &[u8]) -> usize {
    const SHORT: usize = 64;
    match find_special(&bytes[1..bytes.len().min(1 + SHORT)]) {
        Some(at) if bytes[1 + at] == b'"' => at + 2,
        _ => long_string_len(bytes),
    }
}

#[inline(never)]
fn long_string_len(bytes: &[u8]) -> usize {
    // A quote ends the string unless an odd number of backslashes stands before it.
    let is_end = |&at: &usize| bytes[..=at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    memchr::memchr_iter(b'"', &bytes[1..]).find(is_end).map_or(bytes.len(), |at| at + 2)
}

/// The length of the valid value that `bytes` start with.
#[inline(always)]
fn valid_value_len(bytes: &[u8]) -> usize {
    match bytes[0] {
        b'"' => valid_string_len(bytes),
        b'{' | b'[' => container_len(bytes),
        _ => bytes.iter().position(|&byte| matches!(byte, b',' | b'}' | b']' | ..=b' ')).unwrap_or(bytes.len()),
    }
}

#[inline(never)]
fn container_len(bytes: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0usize);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'"' => at += valid_string_len(&bytes[at - 1..]) - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => break,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    at
}

/// Steps through a valid list or object.
pub(super) struct Contents<'a> {
    json: &'a str,
    at: usize,
}

impl<'a> Contents<'a> {
    pub fn of(container: &'a str) -> Self {
        Self { json: container, at: 1 }
    }

    /// The bytes from the next key or value on.
    #[inline(always)]
    fn skip_separators(&mut self) -> Option<&'a [u8]> {
        let bytes = self.json.as_bytes();
        loop {
            match bytes.get(self.at)? {
                b',' | b':' | ..=b' ' => self.at += 1,
                b'}' | b']' => return None,
                _ => return Some(&bytes[self.at..]),
            }
        }
    }

    /// The next key with its quotes, and whether it has escapes.
    #[inline(always)]
    pub fn next_key(&mut self) -> Option<(&'a str, bool)> {
        let (len, has_escapes) = string_len(self.skip_separators()?)?;
        self.at += len;
        Some((self.json.get(self.at - len..self.at)?, has_escapes))
    }

    #[inline(always)]
    pub fn next_value(&mut self) -> Option<&'a str> {
        let len = valid_value_len(self.skip_separators()?);
        self.at += len;
        self.json.get(self.at - len..self.at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contents_are_the_values_that_serde_json_finds() {
        for len in 0..70 {
            let text = "é".repeat(len / 2) + &"]".repeat(len % 2) + "\"\\}";
            let value = serde_json::json!([text, {&text: [[], -1.5e30, &text]}, null, "", true, 0]);
            for json in [format!("{value}"), format!("{value:#}")] {
                let expected: Vec<&serde_json::value::RawValue> = serde_json::from_str(&json).unwrap();
                let mut contents = Contents::of(&json);
                assert!(
                    std::iter::from_fn(|| contents.next_value()).eq(expected.iter().map(|item| item.get())),
                    "{json}"
                );
            }
        }
    }
}
