//! Streams made from the templates in `frames.txt`.

use lbstream::*;

pub fn drain<E: Model>(decoder: &mut Decoder<E>, bytes: &[u8]) -> usize {
    decoder.feed(bytes).unwrap();
    decoder.events().count()
}

/// A frame as it is sent. One that starts with a name takes the binary framing.
pub fn framed(frame: &str) -> Vec<u8> {
    if frame.starts_with(['{', '[']) {
        return format!("data: {frame}\n\n").into();
    }
    let (name, payload) = frame.split_once(' ').unwrap();
    if name == "line" {
        return format!("{payload}\n").into();
    }
    let headers = [b"\x0b:event-type\x07\0", &[name.len() as u8][..], name.as_bytes()].concat();
    let mut bytes = [16 + headers.len() + payload.len(), headers.len()].map(|len| (len as u32).to_be_bytes()).concat();
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    bytes.extend([&headers, payload.as_bytes()].concat());
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    bytes
}

pub struct Templates {
    pub dialect: Dialect,
    pub opening: Vec<u8>,
    pub tried: Vec<&'static str>,
    pub closing: Vec<u8>,
}

impl Templates {
    pub fn of(dialect: Dialect) -> Self {
        let mut sections = include_str!("frames.txt").split("\n= ");
        let section = sections.find(|section| section.lines().next() == Some(dialect.name()));
        let section = section.expect("each dialect has its frames in frames.txt");
        let marked = |mark| section.lines().filter_map(move |line| line.strip_prefix(mark));
        let (opening, closing) = (marked("< ").flat_map(framed).collect(), marked("> ").flat_map(framed).collect());
        Self { dialect, opening, tried: marked("? ").collect(), closing }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Dialect::ALL.iter().copied().map(Self::of)
    }

    /// A whole run around `frames`.
    pub fn run(&self, frames: &[u8]) -> Vec<u8> {
        [&self.opening, frames, &self.closing].concat()
    }
}

/// The template with `count` items in its list, and `text` in its string.
pub fn filled(template: &str, count: usize, text: &str) -> String {
    let template = template.replace('~', text);
    match template.split('@').collect::<Vec<_>>()[..] {
        [before, item, after] => [before, &vec![item; count].join(","), after].concat(),
        _ => template,
    }
}
