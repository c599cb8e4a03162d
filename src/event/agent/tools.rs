//! Payloads about tool calls.

use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::work::ToolDetails;
use crate::field::{Json, List, Text};
use crate::json::is_default;

/// The model began a tool call; its arguments are still streaming.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolCallStartedPayload {
    /// The call's id as sent. "" identifies no call.
    pub id: Text,
    /// The tool.
    pub name: Text,
    /// The call's place among those that began in its turn, from 0. It tells calls without ids apart.
    /// It is not the `call_index` of a result, which counts only the calls that were offered.
    #[serde(skip_serializing_if = "is_default")]
    pub index: u32,
}

/// A fragment of a tool call's arguments.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolCallDeltaPayload {
    /// The call's id as sent.
    pub id: Text,
    /// The fragment, which is not JSON by itself.
    pub delta: Text,
    /// The call's place among those that began in its turn, from 0. It tells calls without ids apart.
    /// It is not the `call_index` of a result, which counts only the calls that were offered.
    #[serde(skip_serializing_if = "is_default")]
    pub index: u32,
}

/// A request to run a tool.
#[repr(C)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolCall {
    /// The id to return with the result.
    pub id: Text,
    /// The tool.
    pub name: Text,
    /// The arguments: always whole, valid JSON, and "{}" for none.
    #[serde(rename = "input", deserialize_with = "any_value")]
    pub input_json: Json,
}

impl Default for ToolCall {
    fn default() -> Self {
        Self { id: Text::default(), name: Text::default(), input_json: Json::empty_object() }
    }
}

/// Keeps a null, which talos tells from an empty object.
fn any_value<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Json, D::Error> {
    Box::<RawValue>::deserialize(deserializer).map(|value| Json::verbatim(&value))
}

/// Where a tool comes from. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProvenanceKind {
    /// The program itself.
    #[default]
    #[serde(alias = "")]
    Native = 0,
    /// A remote MCP server.
    McpRemote = 1,
    /// A plugin.
    Plugin = 2,
    /// Anywhere else; the event's raw JSON says where.
    #[serde(other)]
    Other = 3,
}

/// Where a tool comes from.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Provenance {
    /// Says which of the other members are set.
    #[serde(rename = "type")]
    pub kind: ProvenanceKind,
    /// The MCP server.
    pub server: Text,
    /// The plugin.
    pub name: Text,
    /// The plugin's version.
    pub version: Text,
    /// What runs the plugin.
    pub carrier: Text,
}

impl Serialize for Provenance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (remote, plugin) = (self.kind == ProvenanceKind::McpRemote, self.kind == ProvenanceKind::Plugin);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", &self.kind)?;
        for (key, value, belongs) in [
            ("server", &self.server, remote),
            ("name", &self.name, plugin),
            ("version", &self.version, plugin),
            ("carrier", &self.carrier, plugin),
        ] {
            if belongs || !value.is_empty() {
                map.serialize_entry(key, value)?;
            }
        }
        map.end()
    }
}

/// A complete tool call, which the program may run.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolCallPayload {
    /// The request.
    pub call: Box<ToolCall>,
    /// Where the tool comes from.
    pub provenance: Box<Provenance>,
    /// The arguments that are worth showing to the user.
    pub summary_fields: List<Text>,
    /// The call's place among those that began in its turn, from 0. It tells calls without ids apart.
    /// It is not the `call_index` of a result, which counts only the calls that were offered.
    #[serde(skip_serializing_if = "is_default")]
    pub index: u32,
    /// The group that the tool belongs to: Anthropic's `toolset_name`, or the `namespace` of Responses. Else "".
    #[serde(skip_serializing_if = "is_default")]
    pub toolset: Text,

    /// Whether the tool takes free text, which the arguments have as their member `input`.
    #[serde(skip_serializing_if = "is_default")]
    pub takes_free_text: bool,
    /// The signature of the reasoning that led to the call, as Gemini gives it; else "".
    #[serde(skip_serializing_if = "is_default")]
    pub signature: Text,
}

/// The framework or the provider is running a tool. The program must not.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolExecutingPayload {
    /// Pairs this event with the result.
    pub tool_use_id: Text,
    /// The tool.
    pub name: Text,
    /// The arguments, as JSON.
    #[serde(rename = "input")]
    pub input_json: Json,
    /// What the call does; set only if a coding agent says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<ToolDetails>>,

    /// Whether another agent works on it, whose events then come inside `subagent` events.
    #[serde(skip_serializing_if = "is_default")]
    pub delegate: DelegateKind,
}

/// What a tool gave, as the model will read it.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolResult {
    /// The call's id.
    pub tool_use_id: Text,
    /// The result, or the error.
    pub content: Text,
    /// Whether the tool failed.
    pub is_error: bool,
}

/// A tool ended.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolResultPayload {
    /// What it gave.
    pub result: Box<ToolResult>,
    /// The tool, where the source names it.
    pub name: Text,
    /// The result as JSON, where the source has it.
    #[serde(rename = "output")]
    pub output_json: Json,
    /// What the call does; set only if a coding agent says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<ToolDetails>>,
    /// What the tool's exception or panic said, which the model is not told; "" if there was none.
    #[serde(skip_serializing_if = "is_default")]
    pub fault: Text,
}

/// A tool that runs says how far it has come.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolProgressPayload {
    /// The call's id.
    pub tool_use_id: Text,
    /// What to show, in place of the last.
    pub text: Text,
}

/// Whether a call is handed to another agent. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DelegateKind {
    /// A model's run works on it.
    Subagent = 1,
    /// An agent of another kind works on it, such as a coding agent.
    Agent = 2,
    /// It is not, or not yet.
    #[default]
    #[serde(other)]
    Plain = 0,
}
