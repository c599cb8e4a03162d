//! Puts a JSON value together, by the pointers that look-ups use.

use std::collections::HashMap;

use super::tree::{array_index, steps_of};
use crate::error::Error;
use crate::field::Json;
use crate::json::write::Draft;

/// Writing and dropping a value go down it by recursion.
const MOST_STEPS: usize = 128;

/// Writes JSON, such as a schema or a tool's result, with no escaping by hand.
///
/// Each setter takes a JSON Pointer, and makes the objects on the way to it. The step `-` adds an item to an array.
///
/// ```
/// let mut schema = lbstream::JsonBuilder::new();
/// schema.set_text("/properties/symbol/type", "string")?.set_text("/required/-", "symbol")?;
/// assert_eq!(schema.to_json(), r#"{"properties":{"symbol":{"type":"string"}},"required":["symbol"]}"#);
/// # Ok::<(), lbstream::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct JsonBuilder(Node);

#[derive(Clone, Debug, Default)]
enum Node {
    #[default]
    Unset,
    Whole(Json),
    Array(Vec<Node>),
    Object {
        members: Vec<(String, Node)>,
        positions: HashMap<String, usize>,
    },
}

impl JsonBuilder {
    /// A builder with nothing set, which writes `{}`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a string.
    pub fn set_text(&mut self, pointer: &str, text: &str) -> Result<&mut Self, Error> {
        self.set(pointer, Json::of(&text))
    }

    /// Sets a whole number.
    pub fn set_integer(&mut self, pointer: &str, value: i64) -> Result<&mut Self, Error> {
        self.set(pointer, Json::of(&value))
    }

    /// Sets any number that is finite.
    pub fn set_number(&mut self, pointer: &str, value: f64) -> Result<&mut Self, Error> {
        if !value.is_finite() {
            return Err(Error::invalid_argument(format!("JSON has no number {value}")));
        }
        self.set(pointer, Json::of(&value))
    }

    /// Sets `true` or `false`.
    pub fn set_boolean(&mut self, pointer: &str, value: bool) -> Result<&mut Self, Error> {
        self.set(pointer, Json::of(&value))
    }

    /// Sets a value that is JSON already, such as `null`, `[]` or `0.10`. Nothing can be set inside it.
    pub fn set_json(&mut self, pointer: &str, json: &str) -> Result<&mut Self, Error> {
        crate::json::scalar::check_syntax(json).map_err(|cause| Error::invalid_argument(cause.message()))?;
        self.set(pointer, Json::from_valid(json.trim_ascii()))
    }

    /// The value so far, on one line.
    pub fn to_json(&self) -> String {
        self.0.draft().into_string()
    }

    fn set(&mut self, pointer: &str, json: Json) -> Result<&mut Self, Error> {
        let refusal = |cause| Error::invalid_argument(format!("cannot set `{pointer}`: {cause}"));
        let steps: Vec<_> = steps_of(pointer).map_err(|_| refusal("it is no JSON Pointer"))?.collect();
        if steps.len() > MOST_STEPS {
            return Err(refusal("it is too deep"));
        }
        let mut node = &mut self.0;
        for step in steps {
            node = node.child(step).map_err(refusal)?;
        }
        *node = Node::Whole(json);
        Ok(self)
    }
}

impl Node {
    /// It fails only on a node that was there before, so a refused pointer changes nothing.
    fn child(&mut self, step: String) -> Result<&mut Self, &'static str> {
        match self {
            Self::Unset if step == "-" => *self = Self::Array(Vec::new()),
            Self::Unset => *self = Self::Object { members: Vec::new(), positions: HashMap::new() },
            _ => {}
        }
        match self {
            Self::Array(items) => {
                let index = if step == "-" { Some(items.len()) } else { array_index(&step) };
                if index == Some(items.len()) {
                    items.push(Self::Unset);
                }
                index.and_then(|index| items.get_mut(index)).ok_or("the array has no such item")
            }
            Self::Object { members, positions } => {
                let at = *positions.entry(step.clone()).or_insert(members.len());
                if at == members.len() {
                    members.push((step, Self::Unset));
                }
                Ok(&mut members[at].1)
            }
            Self::Unset | Self::Whole(_) => Err("it is inside a value that was set whole"),
        }
    }

    fn draft(&self) -> Draft<'_> {
        match self {
            Self::Unset => Draft::Json("{}".into()),
            Self::Whole(json) => json.into(),
            Self::Array(items) => Draft::list(items.iter().map(Self::draft)),
            Self::Object { members, .. } => {
                Draft::Object(members.iter().map(|(key, node)| (key.as_str(), node.draft())).collect())
            }
        }
    }
}
