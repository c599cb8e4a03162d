//! Vertex sends a call's arguments as values, each with its path, such as `$.items[0].name`.

use std::collections::{HashMap, HashSet};

use crate::dialect::provider::{Flaw, Out, Turn};
use crate::field::{Json, Text};
use crate::json::value::Object;
use crate::json::write::{ObjectWriter, list_of};

/// Writing the arguments recurses.
const DEEPEST_PATH: usize = 32;

#[derive(Default)]
pub(super) struct PartialArguments {
    /// The first is the root. Nodes name their children by place, so nothing recurses when dropped.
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

enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// The path's first step, and the rest of it.
fn first_step(path: &str) -> Option<(Step<'_>, &str)> {
    if let Some(rest) = path.strip_prefix('.') {
        let (key, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        return Some((Step::Key(key), rest));
    }
    for (opening, closing) in [("['", "']"), ("[\"", "\"]")] {
        if let Some(rest) = path.strip_prefix(opening) {
            // An escape in a key is not guessed at.
            return rest
                .split_once(closing)
                .filter(|(key, _)| !key.contains('\\'))
                .map(|(key, rest)| (Step::Key(key), rest));
        }
    }
    let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
    Some((Step::Index(index.parse().ok()?), rest))
}

impl PartialArguments {
    pub fn add(&mut self, piece: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Flaw> {
        let (path, text) = (piece.str("jsonPath"), piece.get("stringValue"));
        let scalar = piece.get("numberValue").or(piece.get("boolValue"));
        if !turn.take(text.raw().len() + scalar.raw().len(), "a tool call's arguments", out) {
            return Err(Flaw::TooLarge);
        }
        let place = self.find(&path, turn, out)?;
        let escaped = text.raw().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default();
        if piece.get("willContinue").is_true() {
            self.unfinished.insert(place);
        } else {
            self.unfinished.remove(&place);
        }
        match &mut self.nodes[place] {
            Node::Text(known) if !scalar.is_present() => known.push_str(escaped),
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
        let mut place = 0;
        for _ in 0..=DEEPEST_PATH {
            if rest.is_empty() {
                return Ok(place);
            }
            let (step, after) = first_step(rest).ok_or(Flaw::NotAnObject)?;
            let new_place = self.nodes.len();
            place = self.nodes[place].child(&step, new_place).ok_or(Flaw::NotAnObject)?;
            if place == new_place {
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
        self.nodes.first().map(|root| self.write_node(root))
    }

    fn write_node(&self, node: &Node) -> Json {
        match node {
            Node::Unset => Json::from_valid("null"),
            Node::Text(text) => Json::from_valid(&format!("\"{text}\"")),
            Node::Scalar(json) => json.clone(),
            Node::List(items) => {
                list_of(&items.iter().map(|&item| self.write_node(&self.nodes[item])).collect::<Vec<_>>())
            }
            Node::Object { order, members } => {
                let add =
                    |writer: ObjectWriter, key: &Text| writer.json(key, &self.write_node(&self.nodes[members[key]]));
                order.iter().fold(ObjectWriter::new(), add).finish()
            }
        }
    }
}

impl Node {
    /// The place of the child at `step`, which is `new_place` if it is new. `None` if there can be none.
    fn child(&mut self, step: &Step, new_place: usize) -> Option<usize> {
        if matches!(self, Self::Unset) {
            *self = match step {
                Step::Key(_) => Self::Object { order: Vec::new(), members: HashMap::new() },
                Step::Index(_) => Self::List(Vec::new()),
            };
        }
        match (self, step) {
            (Self::Object { order, members }, &Step::Key(key)) => {
                let key = Text::from(key);
                if !members.contains_key(&key) {
                    order.push(key.clone());
                    members.insert(key.clone(), new_place);
                }
                members.get(&key).copied()
            }
            (Self::List(items), &Step::Index(index)) => {
                if index == items.len() {
                    items.push(new_place);
                }
                items.get(index).copied()
            }
            _ => None,
        }
    }
}
