//! Server-Sent Events by the WHATWG rules, and three things that servers and captures do beside
//! them: a field named `error`, bare JSON between frames, and frames with no blank line between.

use super::buffer::{FrameBuffer, LONGEST_NAME};
use super::found::Found;
use super::input::Input;
use super::lines::Lines;

/// How much of an unknown line is searched for a frame.
const LINE_OPENING: usize = 48;

#[derive(Clone, Copy, Default, PartialEq)]
enum Line {
    #[default]
    Start,
    Data,
    Name,
    Ignored,
    BareJson(Lines),
}

#[derive(Default)]
pub(super) struct EventStream {
    line: Line,
    /// From an `event` field that no frame has taken yet.
    name: Vec<u8>,
    /// The input is a web page, in whose scripts and styles a brace starts no frame.
    pub is_markup: bool,
    /// The input opens with an HTTP head, after which any framing may follow.
    pub is_in_http_head: bool,
    pub saw_data: bool,
    pub saw_other_text: bool,
    /// The input ended in the first bytes of a data line.
    pub was_cut: bool,
}

impl EventStream {
    #[inline]
    pub fn is_between_frames(&self, frame: &FrameBuffer) -> bool {
        self.line == Line::Start && frame.is_closed() && self.name.is_empty()
    }

    #[inline]
    pub fn advance(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        if self.is_between_frames(frame)
            && let Some(found) = take_in_place(input, frame)
        {
            self.saw_data = true;
            return Some(found);
        }
        self.advance_by_lines(input, frame)
    }

    fn advance_by_lines(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        while !input.rest().is_empty() {
            let found = match &mut self.line {
                Line::Start if must_wait(input) => return None,
                Line::Start if self.is_in_http_head && !self.saw_data && matches!(input.rest()[0], b'\n' | b'\r') => {
                    self.is_in_http_head = false;
                    return None;
                }
                Line::Start => self.start_line(input, frame),
                Line::BareJson(lines) if lines.must_wait(input) => return None,
                Line::BareJson(lines) => {
                    let found = lines.step(input, frame);
                    if *lines == Lines::BetweenFrames {
                        self.line = Line::Start;
                    }
                    found
                }
                Line::Data | Line::Name | Line::Ignored => self.read_line(input, frame),
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn start_line(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        if input.skip_byte_order_mark() {
            return None;
        }
        let rest = input.rest();
        self.was_cut = input.finished && b"data: ".starts_with(rest);
        if matches!(rest[0], b'\n' | b'\r') {
            input.consume_line_end();
            return self.end_event(frame);
        }
        if let Some(len) = field(rest, b"data") {
            if !frame.is_closed() && is_over(frame) {
                return frame.close();
            }
            return self.open_data(len, input, frame);
        }
        let error_field = field(rest, b"error").filter(|_| !self.is_markup);
        if error_field.is_some() || (!self.is_markup && is_bare_json(rest, frame)) {
            if !frame.is_closed() {
                return frame.close();
            }
            if let Some(len) = error_field {
                self.name = b"error".to_vec();
                return self.open_data(len, input, frame);
            }
            self.open(input.offset(), frame);
            self.line = Line::BareJson(Lines::InFirstLine);
            return None;
        }
        if !self.is_markup && hides_a_frame(rest) {
            if !frame.is_closed() {
                return frame.close();
            }
            frame.open(input.offset());
            frame.show(line_opening(rest));
            frame.count += 1;
            self.line = Line::Ignored;
            return Some(Found::Damaged("its line has other characters before `data:`"));
        }
        self.saw_other_text |= rest[0] != b':';
        self.line = Line::Ignored;
        if let Some(len) = field(rest, b"event") {
            input.consume(len);
            self.name.clear();
            self.line = Line::Name;
        }
        None
    }

    fn open_data(&mut self, field_len: usize, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        let line_start = input.offset();
        input.consume(field_len);
        self.line = Line::Data;
        if !frame.is_closed() {
            return frame.push(b"\n");
        }
        self.open(line_start, frame);
        None
    }

    fn open(&mut self, offset: u64, frame: &mut FrameBuffer) {
        self.saw_data = true;
        frame.open(offset);
        self.give_name(frame);
    }

    fn give_name(&mut self, frame: &mut FrameBuffer) {
        frame.name.append(&mut self.name);
        frame.is_error = frame.name.trim_ascii() == b"error";
    }

    /// At a blank line, or the end of input.
    pub fn end_event(&mut self, frame: &mut FrameBuffer) -> Option<Found> {
        if frame.is_closed() && self.name.trim_ascii() == b"error" {
            self.open(frame.offset, frame);
        }
        // The name may also come after the data.
        if !frame.is_closed() && frame.name.is_empty() {
            self.give_name(frame);
        }
        self.name.clear();
        frame.close()
    }

    fn read_line(&mut self, input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
        let (part, is_whole) = input.rest_of_line();
        if self.line == Line::Name {
            self.name.extend(part.iter().take(LONGEST_NAME - self.name.len()));
        } else if self.line == Line::Data
            && let Some(oversized) = frame.push(part)
        {
            return Some(oversized);
        }
        input.leave_line(part.len(), is_whole);
        if is_whole {
            self.line = Line::Start;
        }
        None
    }
}

fn must_wait(input: &Input) -> bool {
    let rest = input.rest();
    !input.finished && rest.len() < LINE_OPENING && line_opening(rest).len() == rest.len() && !is_known_field(rest)
}

fn line_opening(rest: &[u8]) -> &[u8] {
    let opening = &rest[..rest.len().min(LINE_OPENING)];
    &opening[..memchr::memchr2(b'\n', b'\r', opening).unwrap_or(opening.len())]
}

/// Whether `line` is sure to be a comment or a field, and where its value starts is sure too.
fn is_known_field(line: &[u8]) -> bool {
    let fields = [&b"data:"[..], b"event:", b"error:", b"id:"];
    line.starts_with(b":") || fields.iter().any(|name| line.len() > name.len() && line.starts_with(name))
}

/// Inside an open frame, an indented line is more likely that frame's own.
fn is_bare_json(rest: &[u8], frame: &FrameBuffer) -> bool {
    let opening = line_opening(rest).trim_ascii_start();
    rest[0] == b'{' || (frame.is_closed() && (opening.starts_with(b"{") || opening.starts_with(b"[{")))
}

/// A log puts a time before each line, and `grep` a colour. WHATWG would drop such a frame without a word.
fn hides_a_frame(rest: &[u8]) -> bool {
    let opening = line_opening(rest);
    let has = |word: &[u8]| opening.windows(word.len()).any(|window| window == word);
    !is_known_field(rest) && (has(b"data: {") || has(b"data:{") || has(b"data:\x1b"))
}

/// Where the value starts, if `line` is the field `name`.
#[inline]
fn field(line: &[u8], name: &[u8]) -> Option<usize> {
    match line.strip_prefix(name)? {
        [b':', b' ', ..] => Some(name.len() + 2),
        [b':', ..] => Some(name.len() + 1),
        [] | [b'\n' | b'\r', ..] if name == b"data" => Some(name.len()),
        _ => None,
    }
}

/// Whether a further data line cannot belong to this frame: its JSON is whole, or broken for good.
fn is_over(frame: &mut FrameBuffer) -> bool {
    match frame.data_so_far() {
        [b'{', ..] => frame.nesting().is_closed() || frame.nesting().is_in_string(),
        data => data == b"[DONE]" || (frame.is_error && data.is_empty()),
    }
}

/// Nearly every frame has arrived whole, as one line of JSON with at most a name before it.
/// Anything else is left untouched.
#[inline]
fn take_in_place(input: &mut Input, frame: &mut FrameBuffer) -> Option<Found> {
    let rest = input.rest();
    let mut name = 0..0;
    let mut line_start = 0;
    if let Some(start) = field(rest, b"event") {
        name = start..memchr::memchr2(b'\n', b'\r', rest)?;
        line_start = name.end + if rest[name.end..].starts_with(b"\r\n") { 2 } else { 1 };
        if name.len() > LONGEST_NAME || rest[name.clone()].trim_ascii() == b"error" {
            return None;
        }
    }
    let data_start = line_start + field(&rest[line_start..], b"data")?;
    let data = &rest[data_start..];
    let len = memchr::memchr2(b'\n', b'\r', data)?;
    let closing: &[u8] = match data[len..] {
        [b'\n', b'\n', ..] => b"\n\n",
        [b'\r', b'\n', b'\r', b'\n', ..] => b"\r\n\r\n",
        _ => return None,
    };
    if data[0] != b'{' || len > frame.limit {
        return None;
    }
    let wrapping = &mut frame.wrapping;
    wrapping.opening.clear();
    wrapping.opening.extend_from_slice(&rest[..data_start]);
    wrapping.name = name.clone();
    wrapping.line_start = line_start;
    wrapping.closing = closing;
    let offset = input.offset() + line_start as u64;
    let start = input.take(data_start + len + closing.len()).start;
    frame.found_in_place(offset, start + name.start..start + name.end, start + data_start..start + data_start + len)
}
