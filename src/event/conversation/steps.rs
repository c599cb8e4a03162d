//! Payloads about the steps of a run: tool calls, subagents and delegated agents.

use serde::{Deserialize, Deserializer, Serialize};

use super::outcome::{Reference, readable_references};
use crate::event::ToolDetails;
use crate::field::{Json, List, Text};
use crate::json::is_default;

/// A tool call began.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NodeToolUseStartedPayload {
    /// Pairs this event with the call's end.
    pub tool_use_id: Text,
    /// The tool's name in the user's language.
    pub tool_name: Text,
    /// The tool's stable name.
    pub tool_func_name: Text,
    /// The arguments, usually as JSON.
    pub tool_args: Text,
    /// A line that tells the user what is going on.
    pub tips: Text,
    /// Short labels to show beside that line.
    pub tip_chips: List<Text>,
    /// Calls of one iteration run in parallel.
    pub iteration: i32,
    /// When it began, in Unix seconds.
    pub started_at: i64,
    /// For a call that the model leaves to your program, its place among the turn's, counted from 1.
    /// 0 where the server runs it, as Longbridge always does.
    #[serde(skip_serializing_if = "is_default")]
    pub call_number: u32,
    /// What the call does; set only if a coding agent says so.
    #[serde(rename = "lbstream_details", skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<ToolDetails>>,
}

/// What a tool call gave.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NodeToolUseOutputs {
    /// The sources that it found.
    #[serde(deserialize_with = "readable_references")]
    pub references: List<Reference>,
    /// The sites of those sources.
    pub reference_domains: List<Text>,
    /// What it looked up.
    pub query: Text,
    /// The result as text.
    pub text: Text,
    /// The arguments that it ran with, as JSON.
    #[serde(rename = "tool_args")]
    pub tool_args_json: Json,
    /// The result as JSON.
    #[serde(rename = "data")]
    pub data_json: Json,
}

/// A tool call ended.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NodeToolUseFinishedPayload {
    /// Pairs this event with the call's start.
    pub tool_use_id: Text,
    /// "succeeded" or "failed".
    pub status: Text,
    /// Why it failed.
    pub error: Text,
    /// How long it took, in seconds.
    pub elapsed_time: f64,
    /// When it began, in Unix seconds.
    pub started_at: i64,
    /// The tool's name in the user's language.
    pub tool_name: Text,
    /// The tool's stable name.
    pub tool_func_name: Text,
    /// The arguments, usually as JSON.
    pub tool_args: Text,
    /// The service's class of tool.
    pub tool_type: Text,
    /// A line that tells the user what was done.
    pub tips: Text,
    /// Short labels to show beside that line.
    pub tip_chips: List<Text>,
    /// Calls of one iteration run in parallel.
    pub iteration: i32,
    /// Whether it ran during the reasoning phase.
    pub is_thinking: bool,
    /// What it gave.
    pub outputs: Box<NodeToolUseOutputs>,
    /// What the call does; set only if a coding agent says so.
    #[serde(rename = "lbstream_details", skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<ToolDetails>>,
}

/// The agent gave a task to a subagent.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SubagentStartedPayload {
    /// The workflow node that spawned it.
    pub node_id: Text,
    /// Pairs this event with the subagent's progress and end.
    pub tool_use_id: Text,
    /// When it began, in Unix seconds.
    pub started_at: i64,
    /// The task in short.
    pub goal: Text,
    /// The task in full.
    pub prompt: Text,
    /// Identifies the subagent.
    pub subagent_id: Text,
    /// The tools that it may use, as a JSON list; "[]" for none.
    #[serde(rename = "tools", default = "Json::empty_list", deserialize_with = "json_list")]
    pub tools_json: Json,
}

fn json_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Json, D::Error> {
    Json::deserialize(deserializer).map(|list| if list.is_empty() { Json::empty_list() } else { list })
}

/// A subagent called one of its tools.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SubagentProgressPayload {
    /// The workflow node that spawned the subagent.
    pub node_id: Text,
    /// The subagent's `tool_use_id`.
    pub parent_tool_call_id: Text,
    /// The tool that it called.
    pub subagent_tool_name: Text,
    /// That call's arguments, usually as JSON.
    pub subagent_tool_args: Text,
    /// That call's status: "running", "succeeded" or "failed".
    pub subagent_status: Text,
    /// How long that call took, in milliseconds.
    pub subagent_duration_ms: i64,
    /// The subagent's own iteration.
    pub subagent_iteration: i32,
    /// When that call began, in Unix seconds.
    pub started_at: i64,
}

/// What a subagent gave.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SubagentOutputs {
    /// Its task in short.
    pub goal: Text,
    /// Its answer.
    pub result: Text,
    /// The tool calls that it made, as JSON.
    #[serde(rename = "subagent_tools")]
    pub subagent_tools_json: Json,
}

/// A subagent ended.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SubagentFinishedPayload {
    /// The workflow node that spawned it.
    pub node_id: Text,
    /// Pairs this event with the subagent's start.
    pub tool_use_id: Text,
    /// "succeeded" or "failed".
    pub status: Text,
    /// When it began, in Unix seconds.
    pub started_at: i64,
    /// How long it took, in seconds.
    pub elapsed_time: f64,
    /// Why it failed.
    pub error: Text,
    /// What it gave.
    pub outputs: Box<SubagentOutputs>,
}

/// The agent called another agent as a tool.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentToolStartedPayload {
    /// The workflow node that calls.
    pub node_id: Text,
    /// Pairs this event with the call's progress and end.
    pub tool_use_id: Text,
    /// The other agent's stable name.
    pub agent_tool_name: Text,
    /// A heading for the call.
    pub title: Text,
    /// When it began, in Unix seconds.
    pub started_at: i64,
    /// The arguments, usually as JSON.
    pub tool_args: Text,
    /// The other agent's name in the user's language.
    pub tool_name: Text,
    /// A line that tells the user what is going on.
    pub tips: Text,
    /// Short labels to show beside that line.
    pub tip_chips: List<Text>,
    /// Whether it runs during the reasoning phase.
    pub is_thinking: bool,
}

/// A delegated agent called one of its tools.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentToolProgressPayload {
    /// The workflow node that called the agent.
    pub node_id: Text,
    /// The delegated agent's `tool_use_id`.
    pub parent_tool_call_id: Text,
    /// The delegated agent's stable name.
    pub agent_tool_name: Text,
    /// The tool that it called.
    pub inner_tool_name: Text,
    /// That call's arguments, usually as JSON.
    pub inner_tool_args: Text,
    /// That call's status: "running", "succeeded" or "failed".
    pub status: Text,
    /// How long that call took, in milliseconds.
    pub duration_ms: i64,
    /// When that call began, in Unix seconds.
    pub started_at: i64,
    /// Whether it runs during the reasoning phase.
    pub is_thinking: bool,
}

/// A delegated agent ended.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentToolFinishedPayload {
    /// The workflow node that called it.
    pub node_id: Text,
    /// Pairs this event with the call's start.
    pub tool_use_id: Text,
    /// The delegated agent's stable name.
    pub agent_tool_name: Text,
    /// "succeeded" or "failed".
    pub status: Text,
    /// When it began, in Unix seconds.
    pub started_at: i64,
    /// How long it took, in seconds.
    pub elapsed_time: f64,
    /// Why it failed.
    pub error: Text,
    /// The arguments, usually as JSON.
    pub tool_args: Text,
    /// What it gave, as JSON.
    #[serde(rename = "outputs")]
    pub outputs_json: Json,
    /// The service's class of tool.
    pub tool_type: Text,
    /// A line that tells the user what was done.
    pub tips: Text,
    /// Short labels to show beside that line.
    pub tip_chips: List<Text>,
    /// Whether it ran during the reasoning phase.
    pub is_thinking: bool,
}

/// The name under which a subagent appears among the tools, since the wire gives it none.
pub(crate) const SUBAGENT_NAME: &str = "subagent";

/// Whether a step that ended with this status and error failed. An unknown status is no success.
pub(crate) fn step_failed(status: &str, error: &str) -> bool {
    if status.is_empty() { !error.is_empty() } else { status != "succeeded" }
}
