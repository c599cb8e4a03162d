//! The fast path. Most frames are deltas that repeat the one before but for their text, so
//! the bytes around that text are remembered, and only the text is decoded.

use std::ops::Range;

use memchr::memchr;

use super::PlainDelta;
use crate::field::Text;

/// A larger frame is not remembered, so that an idle decoder stays small.
pub(crate) const LARGEST_FRAME: usize = 4096;

/// Members with which OpenAI and Mistral hide a delta's length. No dialect reads them.
const PADDING_KEYS: [&[u8]; 2] = [br#","obfuscation":""#, br#","p":""#];

/// A frame that had the remembered shape.
pub(crate) struct Repeat {
    pub raw_json: Text,
    pub text: Text,
    /// The delta's time, if it has moved on.
    pub time: Option<i64>,
}

pub(crate) struct Shape {
    /// The frame without its text and its padding.
    skeleton: String,
    /// Where the text goes, between its quotes.
    gap: usize,
    /// Where the digits of the delta's time are, if that is known.
    clock: Option<Range<usize>>,
}

impl Shape {
    /// Finds the values that a reader took from `frame`.
    ///
    /// In a frame with no escapes a value stands exactly as it reads. So if it occurs only once,
    /// that is its place, whatever the order of the keys. If not, a later frame will do.
    pub fn learn(frame: &str, delta: &PlainDelta) -> Option<Self> {
        if frame.len() > LARGEST_FRAME || memchr(b'\\', frame.as_bytes()).is_some() {
            return None;
        }
        let text = sole_place(frame, &delta.text)?;
        let body = &frame[..unpadded(frame.as_bytes())?.len()];
        let (before, after) = (body.get(..text.start)?, body.get(text.end..)?);
        if !before.ends_with('"') || !after.starts_with('"') {
            return None;
        }
        let skeleton = [before, after].concat();
        let clock = delta.time.and_then(|time| sole_clock(&skeleton, time));
        Some(Self { skeleton, gap: text.start, clock })
    }

    /// Reads `frame` if all but its text and time are as remembered. After `None`, drop the shape.
    #[inline]
    pub fn read(&mut self, frame: &[u8]) -> Option<Repeat> {
        let body = unpadded(frame)?;
        let text_len = body.len().checked_sub(self.skeleton.len())?;
        let time = if self.fits(body) { None } else { Some(self.set_clock(body, text_len)?) };

        let frame = simdutf8::basic::from_utf8(frame).ok()?;
        let inside = frame.get(self.gap..self.gap + text_len)?;
        let is_plain = inside.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\');
        let (raw_json, text) = match is_plain {
            true => Text::pair(frame, inside),
            false => unescaped(&frame[self.gap - 1..=self.gap + text_len], |text| Text::pair(frame, text))?,
        };
        Some(Repeat { raw_json, text, time })
    }

    #[inline]
    fn fits(&self, body: &[u8]) -> bool {
        let (before, after) = self.skeleton.as_bytes().split_at(self.gap);
        body.starts_with(before) && body.ends_with(after)
    }

    /// Takes over the digits that stand in the clock's place, and gives them if the frame then fits.
    fn set_clock(&mut self, body: &[u8], text_len: usize) -> Option<i64> {
        let clock = self.clock.clone()?;
        let start = if clock.start < self.gap { clock.start } else { clock.start + text_len };
        let digits = str::from_utf8(&body[start..start + clock.len()]).ok()?;
        // A sign or a leading zero would parse here, but is not the same JSON.
        let time = digits.parse().ok().filter(|_| !digits.starts_with(['0', '+', '-']))?;
        self.skeleton.replace_range(clock, digits);
        self.fits(body).then_some(time)
    }
}

fn sole_place(frame: &str, value: &str) -> Option<Range<usize>> {
    let (bytes, wanted) = (frame.as_bytes(), value.as_bytes());
    let mut places = memchr::memchr_iter(*wanted.first()?, bytes).filter(|&at| bytes[at..].starts_with(wanted));
    places.next().filter(|_| places.next().is_none()).map(|start| start..start + wanted.len())
}

/// A time may also be written as `1.79e9`, and its digits then be another member's. So a frame
/// with a fraction or an exponent anywhere gets no clock.
fn sole_clock(skeleton: &str, time: i64) -> Option<Range<usize>> {
    let bytes = skeleton.as_bytes();
    let is_plain =
        !memchr::memchr3_iter(b'.', b'e', b'E', bytes).any(|at| bytes[..at].last().is_some_and(u8::is_ascii_digit));
    sole_place(skeleton, &time.to_string()).filter(|_| time > 0 && is_plain)
}

/// Lends the content of one JSON string.
fn unescaped<T>(quoted: &str, take: impl FnOnce(&str) -> T) -> Option<T> {
    struct Lend<F>(F);
    impl<T, F: FnOnce(&str) -> T> serde::de::Visitor<'_> for Lend<F> {
        type Value = Option<T>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a string")
        }

        /// A NUL is left to the general path, which replaces it.
        fn visit_str<E>(self, text: &str) -> Result<Option<T>, E> {
            Ok((!text.contains('\0')).then(|| self.0(text)))
        }
    }
    let mut deserializer = serde_json::Deserializer::from_str(quoted);
    let value = serde::Deserializer::deserialize_str(&mut deserializer, Lend(take)).ok()?;
    deserializer.end().ok().and(value)
}

/// The frame without its closing brace, and without the spaces or the member that pad it.
#[inline]
fn unpadded(frame: &[u8]) -> Option<&[u8]> {
    fn trim_end(bytes: &[u8], unwanted: impl Fn(&u8) -> bool) -> &[u8] {
        &bytes[..bytes.iter().rposition(|byte| !unwanted(byte)).map_or(0, |last| last + 1)]
    }
    let body = trim_end(frame.strip_suffix(b"}")?, |&byte| byte == b' ');
    let Some(unquoted) = body.strip_suffix(b"\"") else { return Some(body) };
    let before_value = trim_end(unquoted, u8::is_ascii_alphanumeric);
    Some(PADDING_KEYS.iter().find_map(|key| before_value.strip_suffix(*key)).unwrap_or(body))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn learn(frame: &str, text: &str, time: i64) -> Option<Shape> {
        Shape::learn(frame, &PlainDelta { text: text.into(), time: Some(time) })
    }

    fn read(frame: &str) -> Option<(String, Option<i64>)> {
        let repeat = learn(r#"{"n":1,"t":"a","s":75}"#, "a", 75)?.read(frame.as_bytes())?;
        assert_eq!(repeat.raw_json, frame);
        Some((repeat.text.to_string(), repeat.time))
    }

    #[test]
    fn reads_the_text_and_time_of_a_repeated_shape() {
        for (frame, text, time) in [
            (r#"{"n":1,"t":"é","s":75}"#, "é", None),
            (r#"{"n":1,"t":"","s":75}"#, "", None),
            (r#"{"n":1,"t":"\"\n\u00e9","s":76}"#, "\"\né", Some(76)),
            (r#"{"n":1,"t":"b","s":75    }"#, "b", None),
            (r#"{"n":1,"t":"b","s":75,"obfuscation":"Zx9"}"#, "b", None),
        ] {
            assert_eq!(read(frame), Some((text.into(), time)));
        }
    }

    #[test]
    fn leaves_any_other_frame_to_the_general_path() {
        for frame in [
            r#"{"n":2,"t":"b","s":75}"#,
            r#"{"n":1,"t":"b","x":"c","s":75}"#,
            r#"{"n":1,"t":","s":75}"#,
            r#"{"n":1,"t":"b\","s":75}"#,
            r#"{"n":1,"t":"\ud800","s":75}"#,
            r#"{"n":1,"t":"\u0000","s":75}"#,
            r#"{"n":1,"t":"b","s":07}"#,
            r#"{"n":1,"t":"b","s":175}"#,
            "{\"n\":1,\"t\":\"\t\",\"s\":75}",
        ] {
            assert_eq!(read(frame), None, "{frame}");
        }
    }

    #[test]
    fn learns_nothing_where_the_place_is_in_doubt() {
        for (frame, text) in [(r#"{"k":"a","t":"a"}"#, "a"), (r#"{"k":"A","t":"\u0041"}"#, "A"), (r#"{"t":12}"#, "12")]
        {
            assert!(learn(frame, text, 0).is_none(), "{frame}");
        }
        for frame in [r#"{"t":"a","s":70,"k":70}"#, r#"{"t":"a","s":7e1,"k":70}"#] {
            assert_eq!(learn(frame, "a", 70).unwrap().clock, None);
        }
    }
}
