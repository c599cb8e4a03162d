//! The fast path. Most frames are deltas that repeat an earlier one but for a few values, so the
//! bytes around those values are remembered, and only the values are read.
//!
//! A reader shows where it took the text from, and which members it never looked at. No value is
//! searched for, so a shape cannot mistake one member for another.

use std::ops::Range;

use crate::bytes::{after_prefix, common_prefix_len, find_special, is_same, leading_spaces};
use crate::event::MessagePayload;
use crate::field::{Text, as_text};
use crate::frame::{Ahead, Frame};
use crate::json::check::checked_len;
use crate::json::scan::string_len;
use crate::json::surrogates;
use crate::json::value::{Object, Value};

/// A larger frame is not remembered, so that an idle decoder stays small.
const LARGEST_FRAME: usize = 2048;
/// Enough for parallel calls, or for reasoning and text that alternate.
const MOST_SHAPES: usize = 4;
const MOST_SLOTS: usize = 16;

/// Where a delta's text goes. The number is the index of a part of the turn, if one is kept.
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
    /// A delta whose frame also has all the counts so far.
    CountedDelta(Channel),
    /// The whole frame, as an `other` with this name.
    Other(Text),
    Message(Box<RepeatedMessage>),
}

/// All of a Longbridge message but its text.
pub(super) struct RepeatedMessage {
    pub run_id: Text,
    pub rest: MessagePayload,
}

/// A frame that had a remembered shape. Public in name only.
pub struct Repeat<'a> {
    pub(super) target: &'a Target,
    pub(super) text: Text,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Text,
    Time,
    /// It is read later, and only from the last frame that has it.
    Count,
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
    frame_len: usize,
    /// Between its quotes.
    text: Range<usize>,
    has_escapes: bool,
}

enum Mismatch {
    /// The bytes differ at this offset of the remembered ones, with so many bytes of data left.
    At {
        offset: usize,
        left: usize,
    },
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

    /// Lets these counts in `frame` vary too.
    pub(super) fn with_counts(mut self, counts: &[Value], frame: &str) -> Self {
        let plain = counts.iter().map(|count| count.raw()).filter(|raw| count_len(raw.as_bytes()) == Some(raw.len()));
        self.slots.extend(plain.map(|raw| Slot::of(raw, Role::Count, frame)));
        self
    }

    /// `data` starts with a frame, and may go on past it.
    #[inline(always)]
    fn find(&mut self, name: &[u8], data: &[u8]) -> Option<Values> {
        if !is_same(&self.bytes[self.body_len..], name) {
            return None;
        }
        loop {
            match self.compare(data) {
                Ok(values) => return Some(values),
                // Input that ends inside a value does not show that the value varies.
                Err(Mismatch::BadValue | Mismatch::At { left: 0, .. }) => return None,
                Err(Mismatch::At { offset, left }) => self.adapt(offset, data, left)?,
            }
        }
    }

    #[inline(always)]
    fn compare(&self, data: &[u8]) -> Result<Values, Mismatch> {
        let mut values = Values::default();
        let (mut known, mut rest) = (0, data);
        for slot in self.slots.iter().take_while(|slot| slot.varies) {
            rest = self.skip_known(known..slot.start.into(), rest)?;
            let len = if slot.role == Role::Text {
                let (len, has_escapes) = string_len(rest).ok_or(Mismatch::BadValue)?;
                let start = data.len() - rest.len();
                values.text = start + 1..start + len - 1;
                values.has_escapes = has_escapes;
                len
            } else if slot.role == Role::Count {
                count_len(rest).ok_or(Mismatch::BadValue)?
            } else {
                checked_len(rest).ok_or(Mismatch::BadValue)?
            };
            rest = &rest[len..];
            known = slot.end.into();
        }
        rest = self.skip_known(known..self.body_len, rest)?;
        let spaces = leading_spaces(rest);
        if rest.get(spaces) != Some(&b'}') {
            return Err(Mismatch::At { offset: self.body_len, left: rest.len() });
        }
        values.frame_len = data.len() - rest.len() + spaces + 1;
        Ok(values)
    }

    /// What follows the remembered bytes of `range`, if `found` starts with them.
    #[inline(always)]
    fn skip_known<'a>(&self, range: Range<usize>, found: &'a [u8]) -> Result<&'a [u8], Mismatch> {
        let known = &self.bytes[range.clone()];
        after_prefix(found, known).ok_or_else(|| mismatch(range.start, known, found))
    }

    /// Adapts the shape to a frame that differs at `offset`, with `left` bytes of `data` to go.
    /// `None` if the difference is in no value that may vary.
    #[cold]
    fn adapt(&mut self, offset: usize, data: &[u8], left: usize) -> Option<()> {
        let holds_place = |slot: &Slot| !slot.varies && (usize::from(slot.start)..=slot.end.into()).contains(&offset);
        let number = self.slots.iter().position(holds_place)?;
        let slot = self.slots[number];
        if slot.role == Role::Time {
            let start = data.len() - left - (offset - usize::from(slot.start));
            return self.set_time(slot.start.into()..slot.end.into(), plain_number(&data[start..])?);
        }
        self.slots.remove(number);
        let earlier = self.slots.iter().take_while(|other| other.varies && other.start < slot.start).count();
        self.slots.insert(earlier, Slot { varies: true, ..slot });
        Some(())
    }

    /// Many deltas share each second, so it is quicker to change the shape than to read the time in each.
    fn set_time(&mut self, range: Range<usize>, digits: &[u8]) -> Option<()> {
        let (known, Target::Message(message)) = (&mut self.bytes[range], &mut self.target) else { return None };
        if known.len() != digits.len() || known == digits {
            return None;
        }
        message.rest.started_at = str::from_utf8(digits).ok()?.parse().ok()?;
        known.copy_from_slice(digits);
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
    let same = common_prefix_len(known, found);
    Mismatch::At { offset: start + same, left: found.len() - same }
}

/// The shapes of the latest deltas, the last one used first.
#[derive(Default)]
pub(crate) struct Shapes {
    shapes: Vec<Shape>,
    unescaped: String,
}

impl Shapes {
    pub fn clear(&mut self) {
        self.shapes.clear();
    }

    pub fn remember(&mut self, shape: Shape) {
        self.shapes.truncate(if shape.replaces_others { 0 } else { MOST_SHAPES - 1 });
        self.shapes.insert(0, shape);
    }

    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// Reads the frame that `ahead` starts with, if it has one of the shapes. Its JSON goes to `raw_json`.
    #[inline(always)]
    pub fn read(&mut self, ahead: &Ahead, raw_json: &mut Text) -> Option<Repeat<'_>> {
        let Frame { name, data, .. } = ahead.frame;
        let mut index = 0;
        let values = loop {
            if let Some(values) = self.shapes.get_mut(index)?.find(name, data) {
                break values;
            }
            index += 1;
        };
        if !ahead.ends_after(values.frame_len) {
            return None;
        }
        let json = as_text(&data[..values.frame_len])?;
        let mut text = json.get(values.text)?;
        if values.has_escapes {
            text = unescape(text, &mut self.unescaped)?;
        }
        let (whole, text) = Text::pair(json, text);
        *raw_json = whole;
        if index > 0 {
            self.shapes.swap(0, index);
        }
        Some(Repeat { target: &self.shapes[0].target, text })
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

/// The digits that `bytes` start with, if they are a whole JSON number.
#[inline(always)]
fn plain_number(bytes: &[u8]) -> Option<&[u8]> {
    let (digits, rest) = bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_valid = matches!(digits, [_] | [b'1'..=b'9', ..]);
    (is_valid && matches!(rest, [] | [b',' | b'}', ..])).then_some(digits)
}

/// The length of a count that is above 0, and too short to be out of range.
fn count_len(bytes: &[u8]) -> Option<usize> {
    plain_number(bytes).filter(|digits| digits.len() <= 18 && digits[0] != b'0').map(<[u8]>::len)
}

/// The text between a string's quotes, with its escapes read. It knows those that deltas are full
/// of; a frame with any other goes to the general path.
fn unescape<'a>(mut escaped: &str, text: &'a mut String) -> Option<&'a str> {
    if escaped.len() > LARGEST_FRAME {
        return None;
    }
    text.clear();
    while let Some(at) = find_special(escaped.as_bytes()) {
        let (character, len) = match *escaped.as_bytes().get(at + 1)? {
            b'n' => ('\n', 2),
            b't' => ('\t', 2),
            b'r' => ('\r', 2),
            same @ (b'"' | b'\\' | b'/') => (char::from(same), 2),
            _ => {
                (surrogates::whole_character(&escaped.as_bytes()[at..]).filter(|&c| c != '\0')?, surrogates::ESCAPE_LEN)
            }
        };
        text.push_str(&escaped[..at]);
        text.push(character);
        escaped = &escaped[at + len..];
    }
    text.push_str(escaped);
    Some(text)
}
