//! The values of a JSON text in one flat list, so that neither a look-up nor a drop recurses.

use std::collections::HashMap;
use std::ops::Range;

use super::number::{AsInteger, as_integer};
use crate::json::write::quote;

/// Why a look-up gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LookupError {
    /// Nothing is at the pointer.
    #[error("the value is absent")]
    Absent,
    /// A value of another type is there, which may be null.
    #[error("the value has another type")]
    OtherType,
    /// The number is too large for the type that was asked for.
    #[error("the number is out of range")]
    OutOfRange,
    /// The pointer is no JSON Pointer, or the fragments are no JSON.
    #[error("the pointer or the JSON is invalid")]
    Invalid,
}

/// The type of a JSON value.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JsonType {
    /// `null`.
    Null = 0,
    /// `true` or `false`.
    Boolean = 1,
    /// A number, with or without a fraction.
    Number = 2,
    /// A string.
    String = 3,
    /// An array.
    Array = 4,
    /// An object.
    Object = 5,
}

/// A place in `Tree::nodes`. The outermost value has 0.
pub(super) type NodeId = usize;
/// A stretch of `Tree::texts`.
type Span = Range<usize>;

#[derive(Clone, Debug)]
pub(super) enum Node {
    Null,
    Boolean(bool),
    Number { digits: Span, nearest: f64, integer: AsInteger },
    String { text: Span, is_closed: bool },
    Array { items: Vec<NodeId>, is_closed: bool },
    Object { keys: Vec<Span>, is_closed: bool },
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// Every string, key and number, each with a NUL after it so that it can be lent to C.
    texts: String,
    members: HashMap<(NodeId, String), NodeId>,
    repeats_a_key: bool,
}

impl Tree {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn repeats_a_key(&self) -> bool {
        self.repeats_a_key
    }

    fn store(&mut self, text: &str) -> Span {
        let start = self.texts.len();
        self.texts.push_str(text);
        self.texts.push('\0');
        start..start + text.len()
    }

    /// `None` unless `digits` is a JSON number.
    pub fn new_number(&mut self, digits: &str) -> Option<Node> {
        Some(Node::Number { integer: as_integer(digits)?, nearest: digits.parse().ok()?, digits: self.store(digits) })
    }

    /// Adds `node` to the array or, under `key`, to the object `parent`. Of two equal keys the last counts.
    pub fn add(&mut self, parent: Option<NodeId>, key: &str, node: Node) -> NodeId {
        let id = self.nodes.len();
        self.nodes.push(node);
        let Some(parent) = parent else { return id };
        if let Node::Array { items, .. } = &mut self.nodes[parent] {
            items.push(id);
        } else if self.members.insert((parent, key.to_owned()), id).is_some() {
            self.repeats_a_key = true;
        } else {
            let key = self.store(key);
            if let Node::Object { keys, .. } = &mut self.nodes[parent] {
                keys.push(key);
            }
        }
        id
    }

    /// Adds an empty string, which `extend_string` can lengthen until another value is added.
    pub fn add_string(&mut self, parent: Option<NodeId>, key: &str) {
        let id = self.add(parent, key, Node::Null);
        self.nodes[id] = Node::String { text: self.store(""), is_closed: false };
    }

    pub fn extend_string(&mut self, more: &str) {
        if let Some(Node::String { text, .. }) = self.nodes.last_mut() {
            self.texts.insert_str(text.end, more);
            text.end += more.len();
        }
    }

    pub fn close(&mut self, id: NodeId) {
        if let Node::String { is_closed, .. } | Node::Array { is_closed, .. } | Node::Object { is_closed, .. } =
            &mut self.nodes[id]
        {
            *is_closed = true;
        }
    }

    pub fn find(&self, pointer: &str) -> Result<Found<'_>, LookupError> {
        let id = self.id_at(pointer)?;
        Ok(Found { node: &self.nodes[id], texts: &self.texts, is_outermost: id == 0 })
    }

    fn id_at(&self, pointer: &str) -> Result<NodeId, LookupError> {
        let mut id = 0;
        for step in steps_of(pointer)? {
            let child = match self.nodes.get(id) {
                Some(Node::Array { items, .. }) => array_index(&step).and_then(|index| items.get(index)),
                _ => self.members.get(&(id, step)),
            };
            id = *child.ok_or(LookupError::Absent)?;
        }
        if id < self.nodes.len() { Ok(id) } else { Err(LookupError::Absent) }
    }

    /// The value at `pointer` as JSON text.
    pub fn write(&self, pointer: &str) -> Result<String, LookupError> {
        let mut json = String::new();
        // The arrays and objects that are open, each with how many of its items are written.
        let mut open: Vec<(NodeId, usize)> = Vec::new();
        self.write_start(self.id_at(pointer)?, &mut json, &mut open);
        while let Some((id, written)) = open.pop() {
            let comma = if written == 0 { "" } else { "," };
            let next = match &self.nodes[id] {
                Node::Array { items, .. } if written < items.len() => {
                    json.push_str(comma);
                    items[written]
                }
                Node::Object { keys, .. } if written < keys.len() => {
                    let key = &self.texts[keys[written].clone()];
                    json.push_str(comma);
                    quote(key, &mut json);
                    json.push(':');
                    self.members[&(id, key.to_owned())]
                }
                node => {
                    json.push(if matches!(node, Node::Array { .. }) { ']' } else { '}' });
                    continue;
                }
            };
            open.push((id, written + 1));
            self.write_start(next, &mut json, &mut open);
        }
        Ok(json)
    }

    fn write_start(&self, id: NodeId, json: &mut String, open: &mut Vec<(NodeId, usize)>) {
        match &self.nodes[id] {
            Node::Null => json.push_str("null"),
            Node::Boolean(value) => json.push_str(if *value { "true" } else { "false" }),
            Node::Number { digits, .. } => json.push_str(&self.texts[digits.clone()]),
            Node::String { text, .. } => quote(&self.texts[text.clone()], json),
            node @ (Node::Array { .. } | Node::Object { .. }) => {
                json.push(if matches!(node, Node::Array { .. }) { '[' } else { '{' });
                open.push((id, 0));
            }
        }
    }
}

/// The keys and indexes of a JSON Pointer.
pub(super) fn steps_of(pointer: &str) -> Result<impl Iterator<Item = String>, LookupError> {
    let has_bad_escape = pointer.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1']));
    if has_bad_escape || !(pointer.is_empty() || pointer.starts_with('/')) {
        return Err(LookupError::Invalid);
    }
    Ok(pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")))
}

/// A pointer allows neither a sign nor a leading zero.
pub(super) fn array_index(step: &str) -> Option<usize> {
    if step != "0" && step.starts_with(['0', '+']) { None } else { step.parse().ok() }
}

/// The value at a pointer. Every text that it gives has a NUL after it in memory.
pub(super) struct Found<'a> {
    node: &'a Node,
    texts: &'a str,
    is_outermost: bool,
}

impl<'a> Found<'a> {
    fn slice(&self, span: &Span) -> &'a str {
        &self.texts[span.clone()]
    }

    pub fn type_of(&self) -> JsonType {
        match self.node {
            Node::Null => JsonType::Null,
            Node::Boolean(_) => JsonType::Boolean,
            Node::Number { .. } => JsonType::Number,
            Node::String { .. } => JsonType::String,
            Node::Array { .. } => JsonType::Array,
            Node::Object { .. } => JsonType::Object,
        }
    }

    pub fn is_inner_and_closed(&self) -> bool {
        match self.node {
            _ if self.is_outermost => false,
            Node::String { is_closed, .. } | Node::Array { is_closed, .. } | Node::Object { is_closed, .. } => {
                *is_closed
            }
            _ => true,
        }
    }

    pub fn text(&self) -> Result<&'a str, LookupError> {
        match self.node {
            Node::String { text, .. } => Ok(self.slice(text)),
            _ => Err(LookupError::OtherType),
        }
    }

    pub fn integer(&self) -> Result<i64, LookupError> {
        match self.node {
            Node::Number { integer: AsInteger::Exactly(integer), .. } => Ok(*integer),
            Node::Number { integer: AsInteger::OutOfRange, .. } => Err(LookupError::OutOfRange),
            _ => Err(LookupError::OtherType),
        }
    }

    pub fn number(&self) -> Result<f64, LookupError> {
        match self.node {
            Node::Number { nearest, .. } if nearest.is_finite() => Ok(*nearest),
            Node::Number { .. } => Err(LookupError::OutOfRange),
            _ => Err(LookupError::OtherType),
        }
    }

    pub fn digits(&self) -> Result<&'a str, LookupError> {
        match self.node {
            Node::Number { digits, .. } => Ok(self.slice(digits)),
            _ => Err(LookupError::OtherType),
        }
    }

    pub fn boolean(&self) -> Result<bool, LookupError> {
        match self.node {
            Node::Boolean(value) => Ok(*value),
            _ => Err(LookupError::OtherType),
        }
    }

    pub fn length(&self) -> Result<usize, LookupError> {
        match self.node {
            Node::Array { items, .. } => Ok(items.len()),
            Node::Object { keys, .. } => Ok(keys.len()),
            _ => Err(LookupError::OtherType),
        }
    }

    pub fn key(&self, index: usize) -> Result<&'a str, LookupError> {
        match self.node {
            Node::Object { keys, .. } => keys.get(index).map(|key| self.slice(key)).ok_or(LookupError::Absent),
            _ => Err(LookupError::OtherType),
        }
    }
}
