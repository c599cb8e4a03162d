//! What a host knows of a coding agent and its session, as typed structs.

use crate::event::{AgentCommand, ContextUsedPayload};
use crate::field::{List, Text};

/// What a coding agent has said of itself and of its session so far.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AcpState {
    /// What it calls itself; "" if it does not say.
    pub agent_name: Text,
    /// Its version.
    pub agent_version: Text,
    /// The ways in which it can sign in.
    pub sign_ins: List<Box<AcpChoice>>,
    /// Whether it can go on with an earlier session.
    pub can_load_session: bool,
    /// Whether it can list its earlier sessions.
    pub can_list_sessions: bool,
    /// Whether it takes MCP servers at a URL, beside those that are programs.
    pub takes_mcp_urls: bool,
    /// The id of its session; "" until that is open. The members below are of the session.
    pub session_id: Text,
    /// The title that the agent gave it.
    pub title: Text,
    /// The modes to choose from, such as one that asks before each edit.
    pub modes: List<Box<AcpChoice>>,
    /// The id of the present mode.
    pub mode: Text,
    /// The models to choose from.
    pub models: List<Box<AcpChoice>>,
    /// The id of the present model.
    pub model: Text,
    /// Its settings. The mode and the model may be among them.
    pub options: List<Box<AcpOption>>,
    /// The commands that it offers.
    pub commands: List<Box<AgentCommand>>,
    /// How full its context is, and what it has cost.
    pub context: Box<ContextUsedPayload>,
}

/// One of several things to choose from.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AcpChoice {
    /// What to choose it by.
    pub id: Text,
    /// What to show.
    pub name: Text,
    /// More about it, if anything.
    pub description: Text,
}

/// A setting of a coding agent's session.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AcpOption {
    /// What to set it by.
    pub id: Text,
    /// What to show.
    pub name: Text,
    /// More about it, if anything.
    pub description: Text,
    /// What it is about, such as "mode", "model" or "thought_level"; "" if the agent does not say.
    pub category: Text,
    /// Whether it is only on or off. Its choices are then "true" and "false".
    pub is_switch: bool,
    /// The id of the present choice.
    pub value: Text,
    /// What it can be set to.
    pub choices: List<Box<AcpChoice>>,
}

/// A coding agent's earlier sessions in the host's folder.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AcpSessions {
    /// In the agent's order.
    pub sessions: List<Box<AcpSession>>,
}

/// An earlier session of a coding agent.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AcpSession {
    /// What to load it by.
    pub id: Text,
    /// The folder that it worked in.
    pub folder: Text,
    /// Its title; "" if it has none.
    pub title: Text,
    /// When it last changed, in ISO 8601; "" if the agent does not say.
    pub updated_at: Text,
}
