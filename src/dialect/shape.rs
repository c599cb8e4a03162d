//! The fast path. Most frames are deltas that repeat an earlier one but for a few values, so the
//! bytes around those values are remembered, and only the values are read.
//!
//! A reader shows where it took the text from, and which members it never looked at. No value is
//! searched for, so a shape cannot mistake one member for another.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::event::MessagePayload;
use crate::field::{CloneBatch, Text, as_text};
use crate::frame::Frame;
use crate::json::scan::string_len;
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
pub(crate) struct Values {
    pub frame_len: usize,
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
        let body = without_closing_brace(frame.data.as_bytes()).filter(|body| !has_line_end(body))?;
        let mut slots = Vec::with_capacity(8);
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

    /// `data` starts with a frame, and may go on past it.
    #[inline]
    fn find(&mut self, name: &[u8], data: &[u8]) -> Option<Values> {
        if !is_same(&self.bytes[self.body_len..], name) {
            return None;
        }
        loop {
            match self.compare(data) {
                Ok(values) => return Some(values),
                Err(Mismatch::At(place)) => self.let_vary(place)?,
                Err(Mismatch::BadValue) => return None,
            }
        }
    }

    #[inline]
    fn compare(&self, data: &[u8]) -> Result<Values, Mismatch> {
        let mut values = Values::default();
        let (mut known, mut rest) = (0, data);
        for slot in self.slots.iter().take_while(|slot| slot.varies) {
            rest = self.skip_known(known..slot.start.into(), rest)?;
            let len = match slot.role {
                Role::Text => {
                    let (len, has_escapes) = string_len(rest).ok_or(Mismatch::BadValue)?;
                    let start = data.len() - rest.len();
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
        rest = self.skip_known(known..self.body_len, rest)?;
        match rest.iter().position(|&byte| byte != b' ') {
            Some(spaces) if rest[spaces] == b'}' => {
                values.frame_len = data.len() - rest.len() + spaces + 1;
                Ok(values)
            }
            _ => Err(Mismatch::At(self.body_len)),
        }
    }

    /// What follows the remembered bytes of `range`, if `found` starts with them.
    #[inline]
    fn skip_known<'a>(&self, range: Range<usize>, found: &'a [u8]) -> Result<&'a [u8], Mismatch> {
        let known = &self.bytes[range.clone()];
        match found.split_at_checked(known.len()) {
            Some((start, rest)) if is_same(known, start) => Ok(rest),
            _ => Err(mismatch(range.start, known, found)),
        }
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

#[cold]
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

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Looks for a frame of one of the shapes at the start of `data`. If there is one, it is on one line.
    #[inline]
    pub fn find(&mut self, name: &[u8], data: &[u8]) -> Option<Values> {
        if let Some(values) = self.0.first_mut()?.find(name, data) {
            return Some(values);
        }
        self.find_among_older(name, data)
    }

    #[inline(never)]
    fn find_among_older(&mut self, name: &[u8], data: &[u8]) -> Option<Values> {
        let mut older = self.0.iter_mut().enumerate().skip(1);
        let (place, values) = older.find_map(|(place, shape)| Some((place, shape.find(name, data)?)))?;
        self.0.swap(0, place);
        Some(values)
    }

    /// Takes the values that `find` has just found in `data`. Gives the frame's raw JSON too.
    #[inline]
    pub fn read(&mut self, data: &[u8], values: &Values) -> Option<(Text, Repeat<'_>)> {
        let json = as_text(&data[..values.frame_len])?;
        let (raw_json, text) = if values.text.is_empty() {
            (Text::from_nul_free(json), Text::default())
        } else if values.has_escapes {
            unescaped(&json[values.text.clone()], |text| Text::pair(json, text))?
        } else {
            Text::pair(json, &json[values.text.start + 1..values.text.end - 1])
        };
        Some((raw_json, Repeat { target: &mut self.0[0].target, text, time: values.time }))
    }
}

/// A call of `memcmp` costs more than comparing a few words does.
#[inline]
fn is_same(known: &[u8], found: &[u8]) -> bool {
    match (known.len(), known.len() == found.len()) {
        (_, false) => false,
        (0, _) => true,
        (1, _) => known[0] == found[0],
        (8..=16, _) => known.first_chunk::<8>() == found.first_chunk() && known.last_chunk::<8>() == found.last_chunk(),
        (17..=32, _) => {
            known.first_chunk::<16>() == found.first_chunk() && known.last_chunk::<16>() == found.last_chunk()
        }
        _ => known == found,
    }
}

fn has_line_end(bytes: &[u8]) -> bool {
    memchr::memchr2(b'\n', b'\r', bytes).is_some()
}

/// Anthropic pads its frames with spaces before that brace.
fn without_closing_brace(frame: &[u8]) -> Option<&[u8]> {
    let body = frame.strip_suffix(b"}")?;
    Some(&body[..body.iter().rposition(|&byte| byte != b' ')? + 1])
}

/// The digits that `bytes` start with, if they are a whole JSON number that fits an `i64`.
#[inline]
fn plain_number(bytes: &[u8]) -> Option<&[u8]> {
    let (digits, rest) = bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_valid = matches!(digits, [_] | [b'1'..=b'9', ..]) && digits.len() <= 18;
    (is_valid && matches!(rest, [] | [b',' | b'}', ..])).then_some(digits)
}

/// The length of the valid JSON value on one line that `bytes` start with.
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
    Some(values.byte_offset()).filter(|&len| !has_line_end(&bytes[..len]))
}

/// Lends the content of one JSON string. A lone surrogate or a NUL is left to the general path.
#[inline(never)]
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
