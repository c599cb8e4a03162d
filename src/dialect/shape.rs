//! The fast path. Most frames are deltas that repeat an earlier one but for a few values, so the
//! bytes around those values are remembered, and only the values are read.
//!
//! A reader shows where it took the text from, and which members it never looked at. No value is
//! searched for, so a shape cannot mistake one member for another.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::event::MessagePayload;
use crate::field::{CloneBatch, Text};
use crate::frame::Frame;
use crate::json::value::{Object, Value};

/// A larger frame is not remembered, so that an idle decoder stays small.
const LARGEST_FRAME: usize = 2048;
/// Enough for parallel calls, or for reasoning and text that alternate.
const MOST_SHAPES: usize = 4;
const MOST_SLOTS: usize = 16;

/// Where a delta's text goes. The number is the place of a part of the turn, if one is kept.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Channel {
    Answer(Option<usize>),
    Thinking(Option<usize>),
    Signature(usize),
    Arguments(usize),
}

/// What a frame of some shape gives.
pub(super) enum Target {
    Delta(Channel),
    /// The whole frame, as an `other` with this name.
    Other(CloneBatch),
    Message(Box<RepeatedMessage>),
}

/// All of a Longbridge message but its text.
pub(super) struct RepeatedMessage {
    pub run_id: CloneBatch,
    pub message_type: CloneBatch,
    pub key: CloneBatch,
    pub rest: MessagePayload,
}

/// A frame that had a remembered shape. Public in name only.
pub struct Repeat<'a> {
    pub(super) target: &'a mut Target,
    pub(super) text: Text,
    /// The delta's time, if that has been seen to vary.
    pub(super) time: Option<i64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Text,
    Time,
    /// Any valid JSON may stand here.
    Unread,
}

#[derive(Clone, Copy)]
struct Slot {
    start: u16,
    end: u16,
    role: Role,
    /// Comparing is quicker than reading, so a value is compared until it first differs.
    varies: bool,
}

/// Public in name only.
pub struct Shape {
    /// The frame without its closing brace, and then its name.
    bytes: Box<[u8]>,
    body_len: usize,
    /// Those that vary come first, in the order of the frame.
    slots: Vec<Slot>,
    target: Target,
    /// The frame changed more than its text does, so the other shapes no longer hold.
    replaces_others: bool,
}

/// Where a frame has the values that a reader takes.
#[derive(Default)]
struct Values {
    /// With its quotes.
    text: Range<usize>,
    has_escapes: bool,
    time: Option<i64>,
}

enum Mismatch {
    /// The bytes differ from the remembered ones at this place.
    At(usize),
    BadValue,
}

impl Shape {
    /// `text` is the delta's string, if it has one. `objects` are those that the reader looked into.
    pub(super) fn learn(
        frame: &Frame<'_, str>,
        target: Target,
        text: Option<Value>,
        objects: &[&Object],
    ) -> Option<Self> {
        if frame.data.len() > LARGEST_FRAME || text.is_some_and(|text| !text.is_string() || text.is_blank()) {
            return None;
        }
        let body = without_closing_brace(frame.data.as_bytes())?;
        let mut slots = Vec::with_capacity(4);
        if let Some(text) = text {
            slots.push(Slot { varies: true, ..Slot::of(text.raw(), Role::Text, frame.data) });
        }
        let unread = objects.iter().flat_map(|object| object.unread()).take(MOST_SLOTS);
        slots.extend(unread.map(|value| Slot::of(value, Role::Unread, frame.data)));
        let bytes = [body, frame.name].concat().into();
        Some(Self { bytes, body_len: body.len(), slots, target, replaces_others: false })
    }

    /// For a frame that may have changed more than its text does.
    pub(super) fn replacing_others_if(mut self, changed_more: bool) -> Self {
        self.replaces_others |= changed_more;
        self
    }

    /// Lets the delta's time, which is `value` in `frame`, vary too.
    pub(super) fn with_time(mut self, value: Value, frame: &str) -> Self {
        if value.is_present() {
            self.slots.push(Slot::of(value.raw(), Role::Time, frame));
        }
        self
    }

    #[inline]
    fn read(&mut self, name: &[u8], body: &[u8]) -> Option<Values> {
        if self.bytes[self.body_len..] != *name {
            return None;
        }
        loop {
            match self.compare(body) {
                Ok(values) => return Some(values),
                Err(Mismatch::At(place)) => self.let_vary(place)?,
                Err(Mismatch::BadValue) => return None,
            }
        }
    }

    #[inline]
    fn compare(&self, body: &[u8]) -> Result<Values, Mismatch> {
        let mut values = Values::default();
        let (mut known, mut rest) = (0, body);
        for slot in self.slots.iter().take_while(|slot| slot.varies) {
            let between = &self.bytes[known..slot.start.into()];
            rest = rest.strip_prefix(between).ok_or_else(|| mismatch(known, between, rest))?;
            let len = match slot.role {
                Role::Text => {
                    let (len, has_escapes) = string_len(rest).ok_or(Mismatch::BadValue)?;
                    let start = body.len() - rest.len();
                    values.text = start..start + len;
                    values.has_escapes = has_escapes;
                    len
                }
                Role::Time => {
                    let digits = plain_number(rest).ok_or(Mismatch::BadValue)?;
                    values.time = Some(digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')));
                    digits.len()
                }
                Role::Unread => value_len(rest).ok_or(Mismatch::BadValue)?,
            };
            rest = &rest[len..];
            known = slot.end.into();
        }
        let last = &self.bytes[known..self.body_len];
        if rest == last { Ok(values) } else { Err(mismatch(known, last, rest)) }
    }

    /// `None` if the difference is in no value that may vary.
    #[cold]
    fn let_vary(&mut self, place: usize) -> Option<()> {
        let holds_place = |slot: &Slot| !slot.varies && (usize::from(slot.start)..=slot.end.into()).contains(&place);
        let slot = self.slots.remove(self.slots.iter().position(holds_place)?);
        let earlier = self.slots.iter().take_while(|other| other.varies && other.start < slot.start).count();
        self.slots.insert(earlier, Slot { varies: true, ..slot });
        Some(())
    }
}

impl Slot {
    /// `value` is a slice of `frame`, which is no larger than `LARGEST_FRAME`.
    fn of(value: &str, role: Role, frame: &str) -> Self {
        let start = value.as_ptr().addr() - frame.as_ptr().addr();
        Self { start: start as u16, end: (start + value.len()) as u16, role, varies: false }
    }
}

fn mismatch(start: usize, known: &[u8], found: &[u8]) -> Mismatch {
    Mismatch::At(start + known.iter().zip(found).take_while(|(known, found)| known == found).count())
}

/// The shapes of the latest deltas, the last one used first.
#[derive(Default)]
pub(crate) struct Shapes(Vec<Shape>);

impl Shapes {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn remember(&mut self, shape: Shape) {
        self.0.truncate(if shape.replaces_others { 0 } else { MOST_SHAPES - 1 });
        self.0.insert(0, shape);
    }

    /// Reads `frame` if it has one of the shapes. Gives its raw JSON too.
    #[inline]
    pub fn read(&mut self, frame: &Frame) -> Option<(Text, Repeat<'_>)> {
        let body = without_closing_brace(frame.data).filter(|_| !frame.is_error)?;
        let mut shapes = self.0.iter_mut().enumerate();
        let (place, values) = shapes.find_map(|(place, shape)| Some((place, shape.read(frame.name, body)?)))?;
        if place > 0 {
            self.0.swap(0, place);
        }
        let json = simdutf8::basic::from_utf8(frame.data).ok()?;
        let (raw_json, text) = if values.text.is_empty() {
            (Text::from_nul_free(json), Text::default())
        } else if values.has_escapes {
            unescaped(&json[values.text], |text| Text::pair(json, text))?
        } else {
            Text::pair(json, &json[values.text.start + 1..values.text.end - 1])
        };
        Some((raw_json, Repeat { target: &mut self.0[0].target, text, time: values.time }))
    }
}

/// Anthropic pads its frames with spaces before that brace.
#[inline]
fn without_closing_brace(frame: &[u8]) -> Option<&[u8]> {
    let body = frame.strip_suffix(b"}")?;
    Some(&body[..body.iter().rposition(|&byte| byte != b' ')? + 1])
}

/// The length of the string that `bytes` start with, and whether it has escapes, which are unchecked.
#[inline]
fn string_len(bytes: &[u8]) -> Option<(usize, bool)> {
    if bytes.first() != Some(&b'"') {
        return None;
    }
    let (mut at, mut has_escapes) = (1, false);
    loop {
        at += bytes.get(at..)?.iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ')?;
        match bytes[at] {
            b'"' => return Some((at + 1, has_escapes)),
            b'\\' => has_escapes = true,
            _ => return None,
        }
        at += 2;
    }
}

/// The digits that `bytes` start with, if they are a whole JSON number that fits an `i64`.
#[inline]
fn plain_number(bytes: &[u8]) -> Option<&[u8]> {
    let (digits, rest) = bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_valid = matches!(digits, [_] | [b'1'..=b'9', ..]) && digits.len() <= 18;
    (is_valid && matches!(rest, [] | [b',' | b'}', ..])).then_some(digits)
}

/// The length of the valid JSON value that `bytes` start with.
#[inline]
fn value_len(bytes: &[u8]) -> Option<usize> {
    if let Some((len, false)) = string_len(bytes) {
        return Some(len);
    }
    plain_number(bytes).map(<[u8]>::len).or_else(|| any_value_len(bytes))
}

fn any_value_len(bytes: &[u8]) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(values.byte_offset())
}

/// Lends the content of one JSON string. A lone surrogate or a NUL is left to the general path.
fn unescaped<T>(quoted: &str, take: impl FnOnce(&str) -> T) -> Option<T> {
    struct Lend<F>(F);
    impl<T, F: FnOnce(&str) -> T> serde::de::Visitor<'_> for Lend<F> {
        type Value = Option<T>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E>(self, text: &str) -> Result<Option<T>, E> {
            Ok(if text.contains('\0') { None } else { Some(self.0(text)) })
        }
    }
    serde::Deserializer::deserialize_str(&mut serde_json::Deserializer::from_str(quoted), Lend(take)).ok()?
}
