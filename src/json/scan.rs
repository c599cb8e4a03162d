//! Finds where strings and values end. serde_json checks the JSON; this only steps over it.

/// The place of the first quote, backslash or control character, eight bytes at a time.
#[inline]
pub(crate) fn find_special(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xFF;
    let (words, tail) = bytes.as_chunks::<8>();
    for (number, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        // A subtraction sets the top bit of each byte that it takes below zero.
        let is_quote = (word ^ (ONES * u64::from(b'"'))).wrapping_sub(ONES);
        let is_backslash = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
        let is_control = word.wrapping_sub(ONES * u64::from(b' '));
        let found = (is_quote | is_backslash | is_control) & !word & (ONES << 7);
        if found != 0 {
            return Some(8 * number + found.trailing_zeros() as usize / 8);
        }
    }
    let in_tail = tail.iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ')?;
    Some(8 * words.len() + in_tail)
}

/// The length of the string that `bytes` start with, and whether it has escapes, which are unchecked.
#[inline]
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
#[inline]
fn valid_string_len(bytes: &[u8]) -> usize {
    const SHORT: usize = 33;
    let mut at = 1 + find_special(&bytes[1..bytes.len().min(SHORT)]).unwrap_or(SHORT - 1);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += memchr::memchr2(b'"', b'\\', &bytes[at..]).unwrap_or(bytes.len()),
        }
    }
    bytes.len()
}

/// The length of the valid value that `bytes` start with.
fn valid_value_len(bytes: &[u8]) -> usize {
    match bytes[0] {
        b'"' => valid_string_len(bytes),
        b'{' | b'[' => container_len(bytes),
        _ => bytes.iter().position(|&byte| matches!(byte, b',' | b'}' | b']' | ..=b' ')).unwrap_or(bytes.len()),
    }
}

fn container_len(bytes: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0usize);
    while let Some(&byte) = bytes.get(at) {
        at += if byte == b'"' { valid_string_len(&bytes[at..]) } else { 1 };
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => break,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    at
}

/// The items of a valid list, or in turn the keys and values of a valid object.
pub(super) struct Contents<'a>(&'a str);

impl<'a> Contents<'a> {
    pub fn of(container: &'a str) -> Self {
        Self(container.get(1..).unwrap_or_default())
    }
}

impl<'a> Iterator for Contents<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let bytes = self.0.as_bytes();
        let start = bytes.iter().position(|&byte| !matches!(byte, b',' | b':' | ..=b' '))?;
        if matches!(bytes[start], b'}' | b']') {
            return None;
        }
        let (item, rest) = self.0.get(start..)?.split_at_checked(valid_value_len(&bytes[start..]))?;
        self.0 = rest;
        Some(item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_special_byte_at_each_place_among_any_others() {
        for filler in (b' '..=u8::MAX).filter(|byte| !b"\"\\".contains(byte)) {
            assert_eq!(find_special(&[filler; 20]), None);
            for (special, place) in
                [b'"', b'\\', 0, 0x1F].into_iter().flat_map(|byte| (0..20).map(move |at| (byte, at)))
            {
                let mut bytes = [filler; 20];
                bytes[place] = special;
                assert_eq!(find_special(&bytes), Some(place));
            }
        }
    }

    #[test]
    fn contents_are_the_values_that_serde_json_finds() {
        for len in 0..70 {
            let text = "é".repeat(len / 2) + &"]".repeat(len % 2) + "\"\\}";
            let value = serde_json::json!([text, {&text: [[], -1.5e30, &text]}, null, "", true, 0]);
            for json in [format!("{value}"), format!("{value:#}")] {
                let expected: Vec<&serde_json::value::RawValue> = serde_json::from_str(&json).unwrap();
                assert!(Contents::of(&json).eq(expected.iter().map(|item| item.get())), "{json}");
            }
        }
    }
}
