//! Reads JSON that is cut anywhere into a tree, each byte once. serde_json cannot stop and go on.

use super::tree::{Node, NodeId, Tree};

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;

/// What must come next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Expect {
    #[default]
    Value,
    ValueOrBracket,
    Key,
    KeyOrBrace,
    Colon,
    /// A comma or a closing bracket; nothing, after the outermost value.
    Separator,
    /// More of a number, `true`, `false` or `null`.
    Word,
    /// More of a string or a key.
    Characters,
    /// What follows a backslash.
    Escape,
    /// The rest of a `\u` escape.
    Hex {
        digits_read: u8,
        unit: u32,
    },
}

#[derive(Clone, Debug, Default)]
pub(super) struct Parser {
    tree: Tree,
    expect: Expect,
    /// The arrays and objects that are open, the innermost last.
    open: Vec<NodeId>,
    /// The key that is being read, or whose value is.
    key: String,
    is_in_key: bool,
    word: String,
    /// The first half of a surrogate pair, while the second may still come.
    high_surrogate: Option<u32>,
}

impl Parser {
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Whether all that was read is `{}`.
    pub fn is_empty_object(&self) -> bool {
        matches!(self.tree.nodes(), [Node::Object { is_closed: true, .. }])
    }

    /// An error is the offset in `fragment` of the first character that cannot be there.
    pub fn read(&mut self, fragment: &str) -> Result<(), usize> {
        let mut rest = fragment;
        loop {
            if self.expect == Expect::Characters {
                let plain = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ')).unwrap_or(rest.len());
                if plain > 0 {
                    self.end_surrogate();
                    self.append(&rest[..plain]);
                    rest = &rest[plain..];
                }
            }
            let Some(next) = rest.chars().next() else { return Ok(()) };
            self.expect = self.step(next).ok_or(fragment.len() - rest.len())?;
            rest = &rest[next.len_utf8()..];
        }
    }

    /// The tree, if the input was one whole value or nothing at all.
    pub fn finish(mut self) -> Option<Tree> {
        self.read(" ").ok()?;
        let is_whole = self.expect == Expect::Separator && self.open.is_empty();
        (is_whole || self.tree.nodes().is_empty()).then_some(self.tree)
    }

    /// Takes one character, and says what must follow it.
    fn step(&mut self, next: char) -> Option<Expect> {
        match (self.expect, next) {
            (Expect::Characters, '"') => Some(self.end_string()),
            (Expect::Characters, '\\') => Some(Expect::Escape),
            (Expect::Characters, _) => None,
            (Expect::Escape, _) => self.escape(next),
            (Expect::Hex { digits_read, unit }, _) => Some(self.hex(digits_read + 1, unit << 4 | next.to_digit(16)?)),
            (Expect::Word, 'a'..='z' | '0'..='9' | 'E' | '.' | '+' | '-') => {
                self.word.push(next);
                Some(Expect::Word)
            }
            (Expect::Word, _) => {
                self.end_word()?;
                self.step(next)
            }
            (same, ' ' | '\t' | '\n' | '\r') => Some(same),
            (Expect::ValueOrBracket | Expect::Separator, ']') if !self.is_in_object() => self.close(),
            (Expect::KeyOrBrace | Expect::Separator, '}') if self.is_in_object() => self.close(),
            (Expect::Separator, ',') if self.is_in_object() => Some(Expect::Key),
            (Expect::Separator, ',') if !self.open.is_empty() => Some(Expect::Value),
            (Expect::Key | Expect::KeyOrBrace, '"') => {
                self.key.clear();
                self.is_in_key = true;
                Some(Expect::Characters)
            }
            (Expect::Colon, ':') => Some(Expect::Value),
            (Expect::Value | Expect::ValueOrBracket, _) => self.begin_value(next),
            _ => None,
        }
    }

    fn is_in_object(&self) -> bool {
        self.open.last().is_some_and(|&id| matches!(self.tree.nodes()[id], Node::Object { .. }))
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.tree.add(self.open.last().copied(), &self.key, node)
    }

    fn begin_value(&mut self, first: char) -> Option<Expect> {
        match first {
            '"' => {
                self.tree.add_string(self.open.last().copied(), &self.key);
                Some(Expect::Characters)
            }
            '[' => {
                let array = self.add(Node::Array { items: Vec::new(), is_closed: false });
                self.open.push(array);
                Some(Expect::ValueOrBracket)
            }
            '{' => {
                let object = self.add(Node::Object { keys: Vec::new(), is_closed: false });
                self.open.push(object);
                Some(Expect::KeyOrBrace)
            }
            '-' | '0'..='9' | 't' | 'f' | 'n' => {
                self.word.clear();
                self.word.push(first);
                Some(Expect::Word)
            }
            _ => None,
        }
    }

    fn close(&mut self) -> Option<Expect> {
        self.tree.close(self.open.pop()?);
        Some(Expect::Separator)
    }

    fn end_word(&mut self) -> Option<()> {
        let node = match self.word.as_str() {
            "null" => Node::Null,
            "true" => Node::Boolean(true),
            "false" => Node::Boolean(false),
            digits => self.tree.new_number(digits)?,
        };
        self.add(node);
        self.expect = Expect::Separator;
        Some(())
    }

    fn end_string(&mut self) -> Expect {
        self.end_surrogate();
        if std::mem::take(&mut self.is_in_key) {
            return Expect::Colon;
        }
        self.tree.close(self.tree.nodes().len() - 1);
        Expect::Separator
    }

    fn escape(&mut self, letter: char) -> Option<Expect> {
        let meant = match letter {
            'u' => return Some(Expect::Hex { digits_read: 0, unit: 0 }),
            '"' | '\\' | '/' => letter,
            'b' => '\u{8}',
            'f' => '\u{C}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            _ => return None,
        };
        self.end_surrogate();
        self.append_char(meant);
        Some(Expect::Characters)
    }

    fn hex(&mut self, digits_read: u8, unit: u32) -> Expect {
        if digits_read < 4 {
            return Expect::Hex { digits_read, unit };
        }
        let code = match (self.high_surrogate, unit) {
            (Some(high), 0xDC00..=0xDFFF) => {
                self.high_surrogate = None;
                0x10000 + ((high - 0xD800) << 10) + (unit - 0xDC00)
            }
            _ => {
                self.end_surrogate();
                unit
            }
        };
        match code {
            0xD800..=0xDBFF => self.high_surrogate = Some(code),
            0 => self.append_char(REPLACEMENT),
            _ => self.append_char(char::from_u32(code).unwrap_or(REPLACEMENT)),
        }
        Expect::Characters
    }

    /// What comes now is not the second half of a pair.
    fn end_surrogate(&mut self) {
        if self.high_surrogate.take().is_some() {
            self.append_char(REPLACEMENT);
        }
    }

    fn append_char(&mut self, character: char) {
        self.append(character.encode_utf8(&mut [0; 4]));
    }

    fn append(&mut self, text: &str) {
        if self.is_in_key { self.key.push_str(text) } else { self.tree.extend_string(text) }
    }
}
