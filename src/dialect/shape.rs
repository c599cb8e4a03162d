//! The fast path. Most frames are deltas that repeat the one before but for their text, so
//! the bytes around that text are remembered, and only the text is decoded.

use std::ops::Range;

use memchr::memchr;

use crate::event::Text;

/// A larger frame is not remembered, so that an idle decoder stays small.
pub(crate) const LARGEST_FRAME: usize = 4096;

/// Members with which OpenAI and Mistral hide a delta's length. No dialect reads them.
const PADDING_KEYS: [&str; 2] = [r#","obfuscation":""#, r#","p":""#];

pub(crate) struct Shape {
    frame: Text,
    /// Where the text is, between its quotes.
    text: Range<usize>,
    /// Where the frame's padding starts.
    end: usize,
}

impl Shape {
    /// Finds `text`, which a reader took from `frame`.
    ///
    /// In a frame with no escapes a value stands exactly as it reads. So if the text occurs only
    /// once, that is its place, whatever the order of the keys. If not, a later frame will do.
    pub fn learn(frame: &Text, text: &str) -> Option<Self> {
        let (bytes, wanted) = (frame.as_bytes(), text.as_bytes());
        if bytes.len() > LARGEST_FRAME || wanted.is_empty() || memchr(b'\\', bytes).is_some() {
            return None;
        }
        let mut places = memchr::memchr_iter(wanted[0], bytes).filter(|&at| bytes[at..].starts_with(wanted));
        let start = places.next().filter(|_| places.next().is_none())?;
        let text = start..start + wanted.len();
        let body = unpadded(frame)?;
        let is_string = body[..start.min(body.len())].ends_with('"') && body.get(text.end..)?.starts_with('"');
        is_string.then(|| Self { frame: frame.clone(), text, end: body.len() })
    }

    /// The text of `frame`, if all else in it is as in the learnt one.
    #[inline]
    pub fn text_of(&self, frame: &str) -> Option<Text> {
        let (before, after) = (&self.frame[..self.text.start], &self.frame[self.text.end..self.end]);
        let inside = unpadded(frame)?.strip_prefix(before)?.strip_suffix(after)?;
        if inside.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
            return Some(Text::from_nul_free(inside));
        }
        serde_json::from_str(&frame[before.len() - 1..=before.len() + inside.len()]).ok()
    }
}

/// The frame without its closing brace, and without the spaces or the member that pad it.
#[inline]
fn unpadded(frame: &str) -> Option<&str> {
    let body = frame.strip_suffix('}')?.trim_end_matches(' ');
    let Some(unquoted) = body.strip_suffix('"') else { return Some(body) };
    let before_value = unquoted.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    Some(PADDING_KEYS.iter().find_map(|key| before_value.strip_suffix(key)).unwrap_or(body))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_after(learnt: &str, text: &str, frame: &str) -> Option<String> {
        Shape::learn(&learnt.into(), text)?.text_of(frame).map(|text| text.to_string())
    }

    #[test]
    fn reads_the_text_of_a_repeated_shape() {
        for (frame, text) in [
            (r#"{"n":1,"t":"é"}"#, "é"),
            (r#"{"n":1,"t":""}"#, ""),
            (r#"{"n":1,"t":"\"\n\u0000"}"#, "\"\n\u{FFFD}"),
            (r#"{"n":1,"t":"b"    }"#, "b"),
            (r#"{"n":1,"t":"b","obfuscation":"Zx9"}"#, "b"),
        ] {
            assert_eq!(text_after(r#"{"n":1,"t":"a"}"#, "a", frame).as_deref(), Some(text));
        }
    }

    #[test]
    fn leaves_any_other_frame_to_the_general_path() {
        for frame in [
            r#"{"n":2,"t":"b"}"#,
            r#"{"n":1,"t":"b","x":"c"}"#,
            r#"{"n":1,"t":"}"#,
            r#"{"n":1,"t":"b\"}"#,
            r#"{"n":1,"t":"\ud800"}"#,
            "{\"n\":1,\"t\":\"\t\"}",
        ] {
            assert_eq!(text_after(r#"{"n":1,"t":"a"}"#, "a", frame), None, "{frame}");
        }
    }

    #[test]
    fn learns_nothing_where_the_place_is_in_doubt() {
        for (frame, text) in [(r#"{"k":"a","t":"a"}"#, "a"), (r#"{"k":"A","t":"\u0041"}"#, "A"), (r#"{"t":12}"#, "12")]
        {
            assert!(Shape::learn(&frame.into(), text).is_none(), "{frame}");
        }
    }
}
