//! What a coding agent's screen shows: its plan, and what each of its tools touches.

use serde::{Deserialize, Serialize};

use crate::field::{List, Text};

/// The agent made or changed its plan.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlanUpdatedPayload {
    /// The whole plan, which replaces the last.
    pub entries: List<Box<PlanEntry>>,
}

/// One task of a plan.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlanEntry {
    /// What is to be done.
    pub content: Text,
    /// How far it has come.
    pub status: PlanStatus,
}

/// How far a task has come. More may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlanStatus {
    /// The agent is at it.
    InProgress = 1,
    /// It is done.
    Completed = 2,
    /// It has not begun, or the agent has another word for it.
    #[default]
    #[serde(other)]
    Pending = 0,
}

/// What a call does, for a screen to show.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolDetails {
    /// What to call it; "" where only the tool's name is known.
    pub title: Text,
    /// The kind of work, by which to pick an icon.
    pub kind: ToolKind,
    /// The files that it reads or changes.
    pub locations: List<Box<FileLocation>>,
    /// The changes that it makes.
    pub diffs: List<Box<FileDiff>>,
}

/// The kind of a tool's work. More may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToolKind {
    /// It reads a file.
    Read = 1,
    /// It makes or changes a file.
    Edit = 2,
    /// It removes a file.
    Delete = 3,
    /// It moves a file.
    Move = 4,
    /// It searches.
    Search = 5,
    /// It runs a command.
    Execute = 6,
    /// It reasons or plans.
    Think = 7,
    /// It gets something from the network.
    Fetch = 8,
    /// Anything else, or the agent does not say.
    #[default]
    #[serde(other)]
    Other = 0,
}

/// A place in a file.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FileLocation {
    /// The file, as the agent names it.
    pub path: Text,
    /// The line; 0 where the agent does not say.
    pub line: u32,
}

/// A change to a file. The texts are the whole file, or only the part that changes.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FileDiff {
    /// The file, as the agent names it.
    pub path: Text,
    /// The text before; "" for a file that is new, or is written anew.
    pub old_text: Text,
    /// The text after.
    pub new_text: Text,
}

/// How full the context of a coding agent's session is, and what the session has cost.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ContextUsedPayload {
    /// The tokens in the context now.
    pub used_tokens: u64,
    /// The tokens that it can hold.
    pub size_tokens: u64,
    /// The cost of the whole session; 0 where the agent does not say.
    pub cost: f64,
    /// The cost's currency, such as "USD".
    pub currency: Text,
}

/// The commands that a coding agent offers have changed.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CommandsUpdatedPayload {
    /// All of them.
    pub commands: List<Box<AgentCommand>>,
}

/// A command of a coding agent. A prompt that starts with a slash and its name runs it.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentCommand {
    /// Its name, without the slash.
    pub name: Text,
    /// What it does.
    pub description: Text,
    /// What to type after it; "" if it takes nothing.
    pub hint: Text,
}
