//! Workspaces and agents, as the service lists them.

use serde::Deserialize;

use crate::field::{List, Text};

/// A workspace, which holds agents.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Workspace {
    /// Identifies it when its agents are listed.
    pub id: Text,
    /// Its name.
    pub name: Text,
    /// When it was made, in Unix seconds.
    pub created_at: i64,
    /// When it last changed, in Unix seconds.
    pub updated_at: i64,
}

/// The account's workspaces.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WorkspacesResponse {
    /// All of them.
    pub workspaces: List<Workspace>,
}

/// An agent that can be asked.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Agent {
    /// Identifies it in a conversation.
    pub uid: Text,
    /// Its name.
    pub name: Text,
    /// What it is for.
    pub description: Text,
    /// How it works, such as "chat".
    pub mode: Text,
    /// Its icon's address.
    pub icon: Text,
    /// Whether it is published.
    pub is_published: bool,
    /// When it was published, in Unix seconds.
    pub published_at: i64,
    /// When it was made, in Unix seconds.
    pub created_at: i64,
    /// When it last changed, in Unix seconds.
    pub updated_at: i64,
}

/// One page of agents.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentsResponse {
    /// The agents on this page.
    pub agents: List<Agent>,
    /// How many there are on all pages.
    pub total: i32,
}

/// Which agents to list. What is not set is left to the service.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GetAgentsOptions {
    pub(crate) page: Option<i32>,
    pub(crate) limit: Option<i32>,
    pub(crate) name: Option<String>,
}

impl GetAgentsOptions {
    /// Sets the page, from 1.
    #[must_use]
    pub fn page(self, page: i32) -> Self {
        Self { page: Some(page), ..self }
    }

    /// Sets how many a page has; the service takes 20.
    #[must_use]
    pub fn limit(self, limit: i32) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// Lists only agents whose name matches.
    #[must_use]
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub(super) fn query(&self) -> Vec<(&'static str, String)> {
        let number = |value: Option<i32>| value.map(|value| value.to_string());
        let all = [("page", number(self.page)), ("limit", number(self.limit)), ("name", self.name.clone())];
        all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }
}
