//! Vertex sends a call's arguments as values, each with its path, such as `$.items[0].name`.

use std::collections::{HashMap, HashSet};

use crate::dialect::provider::{Flaw, Out, Turn};
use crate::field::{Json, Text};
use crate::json::value::Object;
use crate::json::write::Draft;

/// Writing the arguments recurses.
const DEEPEST_PATH: usize = 32;

#[derive(Default)]
pub(super) struct PartialArguments {
    /// The first is the root. Nodes name their children by index, so nothing recurses when dropped.
    nodes: Vec<Node>,
    /// The strings whose last piece said that another follows.
    unfinished: HashSet<usize>,
}

enum Node {
    Unset,
    /// As it was sent, without its quotes, since a piece may end in half a character.
    Text(String),
    Scalar(Json),
    List(Vec<usize>),
    Object {
        order: Vec<Text>,
        members: HashMap<Text, usize>,
    },
}

enum PathStep<'a> {
    Key(&'a str),
    Index(usize),
}

/// The path's first step, and the rest of it.
fn first_step(path: &str) -> Option<(PathStep<'_>, &str)> {
    if let Some(rest) = path.strip_prefix('.') {
        let (key, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        return Some((PathStep::Key(key), rest));
    }
    for (opening, closing) in [("['", "']"), ("[\"", "\"]")] {
        if let Some(rest) = path.strip_prefix(opening) {
            // An escape in a key is not guessed at.
            return rest
                .split_once(closing)
                .filter(|(key, _)| !key.contains('\\'))
                .map(|(key, rest)| (PathStep::Key(key), rest));
        }
    }
    let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
    Some((PathStep::Index(index.parse().ok()?), rest))
}

impl PartialArguments {
    pub fn add(&mut self, piece: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Flaw> {
        let (path, text) = (piece.str("jsonPath"), piece.get("stringValue"));
        let scalar = piece.get("numberValue").or(piece.get("boolValue"));
        if !turn.take(text.raw().len() + scalar.raw().len(), "a tool call's arguments", out) {
            return Err(Flaw::TooLarge);
        }
        let node_index = self.find(&path, turn, out)?;
        let escaped = text.raw().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default();
        let was_unfinished = self.unfinished.remove(&node_index);
        if piece.get("willContinue").is_true() {
            self.unfinished.insert(node_index);
        }
        match &mut self.nodes[node_index] {
            // A string that was finished takes no more.
            Node::Text(known) if !scalar.is_present() && (was_unfinished || escaped.is_empty()) => {
                known.push_str(escaped)
            }
            node @ Node::Unset if text.is_string() => *node = Node::Text(escaped.to_owned()),
            node @ Node::Unset if scalar.is_present() => *node = Node::Scalar(scalar.json()),
            // `nullValue`, which is what an unset value is written as.
            Node::Unset if !text.is_present() => {}
            _ => return Err(Flaw::NotAnObject),
        }
        Ok(())
    }

    /// The node at `path`, which is made if it is new.
    fn find(&mut self, path: &str, turn: &mut Turn, out: &mut Out) -> Result<usize, Flaw> {
        if self.nodes.is_empty() {
            self.nodes.push(Node::Unset);
        }
        let mut rest = path.strip_prefix('$').ok_or(Flaw::NotAnObject)?;
        let mut node_index = 0;
        for _ in 0..=DEEPEST_PATH {
            if rest.is_empty() {
                return Ok(node_index);
            }
            let (step, after) = first_step(rest).ok_or(Flaw::NotAnObject)?;
            let new_index = self.nodes.len();
            node_index = self.nodes[node_index].child(&step, new_index).ok_or(Flaw::NotAnObject)?;
            if node_index == new_index {
                self.nodes.push(Node::Unset);
                if !turn.take_entry(rest.len() - after.len(), out) {
                    return Err(Flaw::TooLarge);
                }
            }
            rest = after;
        }
        Err(Flaw::TooLarge)
    }

    pub fn is_unfinished(&self) -> bool {
        !self.unfinished.is_empty()
    }

    /// `None` if no piece came.
    pub fn write(&self) -> Option<Json> {
        self.nodes.first().map(|root| self.draft(root).finish())
    }

    fn draft<'a>(&'a self, node: &'a Node) -> Draft<'a> {
        match node {
            Node::Unset => Draft::Json("null".into()),
            Node::Text(text) => Draft::Json(format!("\"{text}\"").into()),
            Node::Scalar(json) => json.into(),
            Node::List(items) => Draft::list(items.iter().map(|&item| self.draft(&self.nodes[item]))),
            Node::Object { order, members } => {
                Draft::Object(order.iter().map(|key| (key.as_str(), self.draft(&self.nodes[members[key]]))).collect())
            }
        }
    }
}

impl Node {
    /// The index of the child at `step`, which is `new_index` if it is new. `None` if there can be none.
    fn child(&mut self, step: &PathStep, new_index: usize) -> Option<usize> {
        if matches!(self, Self::Unset) {
            *self = match step {
                PathStep::Key(_) => Self::Object { order: Vec::new(), members: HashMap::new() },
                PathStep::Index(_) => Self::List(Vec::new()),
            };
        }
        match (self, step) {
            (Self::Object { order, members }, &PathStep::Key(key)) => {
                let key = Text::from(key);
                if !members.contains_key(&key) {
                    order.push(key.clone());
                    members.insert(key.clone(), new_index);
                }
                members.get(&key).copied()
            }
            (Self::List(items), &PathStep::Index(index)) => {
                if index == items.len() {
                    items.push(new_index);
                }
                items.get(index).copied()
            }
            _ => None,
        }
    }
}
