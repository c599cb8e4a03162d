//! The tools that a history offers.

use std::collections::HashMap;

use serde::{Deserialize, Serialize, Serializer};

use super::native::Native;
use crate::field::{Json, Text};
use crate::json::write::ObjectWriter;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tool {
    pub name: Text,
    pub description: Text,
    /// Empty only where a request that was read had none.
    pub schema: Json,
    /// Its definition in the request that it was read from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub native: Option<Native>,
    /// Set if it is only for the formats that lack the kind of tool which a request of Responses had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stands_for: Option<Declared>,
}

/// A `custom` tool, or one in a `namespace`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Declared {
    pub name: Text,
    pub namespace: Text,
    pub takes_free_text: bool,
}

/// In the order in which they were first added.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<Tool>")]
pub(super) struct Tools {
    all: Vec<Tool>,
    positions: HashMap<Text, usize>,
}

impl Tools {
    /// Takes the place of any tool of that name.
    pub fn add(&mut self, mut tool: Tool) {
        // Several services refuse a schema without a type.
        if let Ok(schema) = ObjectWriter::parse(&tool.schema)
            && !schema.has("type")
        {
            tool.schema = schema.text("type", "object").finish();
        }
        match self.positions.get(&tool.name) {
            Some(&at) => self.all[at] = tool,
            None => {
                self.positions.insert(tool.name.clone(), self.all.len());
                self.all.push(tool);
            }
        }
    }

    pub fn all(&self) -> &[Tool] {
        &self.all
    }

    pub fn get(&self, name: &str) -> Option<&Tool> {
        self.positions.get(name).map(|&at| &self.all[at])
    }

    pub fn has(&self, name: &str) -> bool {
        self.positions.contains_key(name)
    }
}

impl From<Vec<Tool>> for Tools {
    fn from(all: Vec<Tool>) -> Self {
        let mut tools = Self::default();
        all.into_iter().for_each(|tool| tools.add(tool));
        tools
    }
}

impl Serialize for Tools {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.all.serialize(serializer)
    }
}
