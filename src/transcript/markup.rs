//! Recognises the markers in a Longbridge answer: citations, securities, widgets and code fences.
//!
//! Each has a greatest length, so looking again when more text comes takes constant time.

use super::view::{AnswerPart, AnswerPartKind};

const LONGEST_BODY_CHARS: usize = 100;
const LONGEST_SYMBOL: usize = 24;
const LONGEST_WIDGET: usize = 2048;
const LONGEST_FENCE_LINE: usize = 256;
const LONGEST_INLINE_CODE: usize = 1024;
const WIDGET_SCHEME: &str = "widget://";

/// Why some text is no marker.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Miss {
    Never,
    /// More text may make it one.
    NotYet,
}

/// A marker, and how many bytes it has.
pub(super) type Found<T> = Result<(T, usize), Miss>;

/// A line that opens or closes a code block.
#[derive(Clone, Copy)]
pub(super) struct Fence {
    mark: u8,
    width: usize,
    is_bare: bool,
    pub opens_chart: bool,
}

impl Fence {
    pub fn closes(self, opening: Self) -> bool {
        self.is_bare && self.mark == opening.mark && self.width >= opening.width
    }
}

/// The fence line at the start of `text`. `is_whole` says that no more text will come.
pub(super) fn fence(text: &str, is_whole: bool) -> Found<Fence> {
    let bytes = &text.as_bytes()[..text.len().min(LONGEST_FENCE_LINE)];
    let may_go_on = !is_whole && bytes.len() < LONGEST_FENCE_LINE;
    let indent = bytes.iter().take_while(|&&byte| byte == b' ').count();
    let mark = match bytes.get(indent) {
        Some(&mark @ (b'`' | b'~')) => mark,
        None if may_go_on => return Err(Miss::NotYet),
        _ => return Err(Miss::Never),
    };
    let width = bytes[indent..].iter().take_while(|&&byte| byte == mark).count();
    if width < 3 && indent + width < bytes.len() {
        return Err(Miss::Never);
    }
    let len = match memchr::memchr(b'\n', bytes) {
        Some(end) => end + 1,
        None if may_go_on => return Err(Miss::NotYet),
        None => bytes.len(),
    };
    let info = bytes[indent + width..len].trim_ascii();
    if width < 3 || len == LONGEST_FENCE_LINE || info.contains(&b'`') {
        return Err(Miss::Never);
    }
    Ok((Fence { mark, width, is_bare: info.is_empty(), opens_chart: info == b"vis-chart" }, len))
}

pub(super) fn may_start_marker(byte: u8) -> bool {
    matches!(byte, b'[' | b'<' | b'w' | b'`')
}

/// How many backticks `text` starts with.
pub(super) fn backticks(text: &str, is_whole: bool) -> Result<usize, Miss> {
    let count = text.bytes().take(LONGEST_FENCE_LINE).take_while(|&byte| byte == b'`').count();
    if count == text.len() && count < LONGEST_FENCE_LINE && !is_whole { Err(Miss::NotYet) } else { Ok(count) }
}

/// Whether `count` backticks follow in this paragraph, so that `text` starts inside inline code.
pub(super) fn is_closed_by(count: usize, text: &str, is_whole: bool) -> Result<bool, Miss> {
    let bytes = &text.as_bytes()[..text.len().min(LONGEST_INLINE_CODE)];
    let mut at = 0;
    while at < bytes.len() {
        let len = match &bytes[at..] {
            [b'\n', b'\n' | b'\r', ..] => return Ok(false),
            [b'`', ..] => backticks(&text[at..], is_whole)?,
            _ => 1,
        };
        if bytes[at] == b'`' && len == count {
            return Ok(true);
        }
        at += len;
    }
    if is_whole || bytes.len() == LONGEST_INLINE_CODE { Ok(false) } else { Err(Miss::NotYet) }
}

/// Brackets that a web address follows are a Markdown link, whatever they hold.
pub(super) fn is_link_target(after_brackets: &str, is_whole: bool) -> Result<bool, Miss> {
    for opening in ["(http://", "(https://", "(www.", "(mailto:", "(<http"] {
        match prefix(after_brackets, opening) {
            Ok(_) => return Ok(true),
            Err(Miss::NotYet) if !is_whole => return Err(Miss::NotYet),
            Err(_) => {}
        }
    }
    Ok(false)
}

/// The marker at the start of `text`.
pub(super) fn marker(text: &str, is_whole: bool) -> Found<AnswerPart> {
    let bytes = text.as_bytes();
    match bytes {
        [b'[', b'^', ..] => citation(text, 2),
        [b'[', b's' | b'S', ..] => security(text, keyword(text, "[stock")?, is_whole),
        [b'[', ..] => citation(text, keyword(text, "[citation")?),
        [b'<', ..] => widget_tag(text),
        [b'w', ..] => bare_widget(text, is_whole),
        _ => Err(Miss::Never),
    }
}

/// The length of `word`, if `text` starts with it in any case.
fn prefix(text: &str, word: &str) -> Result<usize, Miss> {
    let len = text.len().min(word.len());
    if !text.as_bytes()[..len].eq_ignore_ascii_case(&word.as_bytes()[..len]) {
        return Err(Miss::Never);
    }
    if len == word.len() { Ok(len) } else { Err(Miss::NotYet) }
}

/// Where the body starts, after `word` and its separator.
fn keyword(text: &str, word: &str) -> Result<usize, Miss> {
    let len = prefix(text, word)?;
    match text[len..].chars().next() {
        Some(separator @ (' ' | ':' | '：')) => Ok(len + separator.len_utf8()),
        Some(_) => Err(Miss::Never),
        None => Err(Miss::NotYet),
    }
}

/// The text from `start` to the closing bracket.
fn body(text: &str, start: usize) -> Found<&str> {
    for (count, (at, c)) in text[start..].char_indices().enumerate() {
        if c == ']' {
            return Ok((text[start..start + at].trim(), start + at + 1));
        }
        if count == LONGEST_BODY_CHARS || c == '\n' || c == '[' {
            return Err(Miss::Never);
        }
    }
    Err(Miss::NotYet)
}

fn citation(text: &str, start: usize) -> Found<AnswerPart> {
    let (number, len) = body(text, start)?;
    let index = number.parse().map_err(|_| Miss::Never)?;
    Ok((AnswerPart { kind: AnswerPartKind::Citation, text: text[..len].into(), index, ..Default::default() }, len))
}

fn security(text: &str, start: usize, is_whole: bool) -> Found<AnswerPart> {
    let (name, len) = body(text, start)?;
    if name.is_empty() || is_link_target(&text[len..], is_whole)? {
        return Err(Miss::Never);
    }
    let (symbol, symbol_len) = match symbol(&text[len..]) {
        Ok(found) => found,
        Err(Miss::NotYet) if !is_whole => return Err(Miss::NotYet),
        Err(_) => ("", 0),
    };
    let (kind, text, symbol) = (AnswerPartKind::Security, name.into(), symbol.into());
    Ok((AnswerPart { kind, text, symbol, ..Default::default() }, len + symbol_len))
}

fn symbol(text: &str) -> Found<&str> {
    prefix(text, "(")?;
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b".-_".contains(byte);
    let len = text[1..].bytes().take(LONGEST_SYMBOL).take_while(is_allowed).count();
    prefix(&text[1 + len..], ")")?;
    if len == 0 { Err(Miss::Never) } else { Ok((&text[1..=len], len + 2)) }
}

fn widget_tag(text: &str) -> Found<AnswerPart> {
    let start = prefix(text, "<x-widget")?;
    let find = |from: usize, wanted: u8| {
        let bytes = &text.as_bytes()[..text.len().min(LONGEST_WIDGET)];
        match memchr::memchr2(b'<', b'>', &bytes[from..]) {
            Some(at) if bytes[from + at] == wanted => Ok(from + at),
            None if bytes.len() < LONGEST_WIDGET => Err(Miss::NotYet),
            _ => Err(Miss::Never),
        }
    };
    let tag_end = find(start, b'>')?;
    let attributes = &text[start..tag_end];
    let address = &attributes[attributes.find(WIDGET_SCHEME).ok_or(Miss::Never)?..];
    let address = address.split(['"', '\'']).next().unwrap_or(address);
    if attributes.ends_with('/') {
        return Ok((widget(address), tag_end + 1));
    }
    let closing = find(tag_end + 1, b'<')?;
    Ok((widget(address), closing + prefix(&text[closing..], "</x-widget>")?))
}

fn bare_widget(text: &str, is_whole: bool) -> Found<AnswerPart> {
    prefix(text, WIDGET_SCHEME)?;
    let is_allowed = |byte: &u8| byte.is_ascii_graphic() && !b"\"'`<>()[]".contains(byte);
    let len = text.bytes().take(LONGEST_WIDGET).take_while(is_allowed).count();
    if len == text.len() && len < LONGEST_WIDGET && !is_whole {
        return Err(Miss::NotYet);
    }
    // A sentence's own punctuation is no part of the address.
    let address = text[..len].trim_end_matches(['.', ',', ';', ':', '!', '?']);
    if address.len() <= WIDGET_SCHEME.len() || len == LONGEST_WIDGET {
        return Err(Miss::Never);
    }
    Ok((widget(address), address.len()))
}

fn widget(address: &str) -> AnswerPart {
    AnswerPart { kind: AnswerPartKind::Widget, url: address.into(), ..Default::default() }
}
