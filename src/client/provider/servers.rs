//! Tools that a server runs: the names under which a run offers them, and their calls.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::settings::{Policies, ToolPolicy};
use crate::error::Error;
use crate::event::ToolCall;
use crate::field::{Json, Text};
use crate::history::{ToolOutput, plain_name};
use crate::run::{Run, Runner};

/// A name is cut to this length before a number is added, so that it still has at most 64 characters.
const LONGEST_STEM: usize = 52;

pub(crate) trait ToolServer: Send + Sync {
    fn tools(&self) -> BoxFuture<'_, Result<Vec<ServerTool>, Error>>;

    /// Dropping the future cancels the call.
    fn call(self: Arc<Self>, tool: String, input: Json) -> BoxFuture<'static, ToolOutput>;
}

pub(crate) struct ServerTool {
    pub name: String,
    pub description: String,
    pub schema_json: String,
}

/// A server, with the policy of those tools that have none of their own.
pub(super) type Server = (Arc<dyn ToolServer>, ToolPolicy);

/// The server and its own name for each tool, by the name that the model knows.
#[derive(Default)]
pub(super) struct Routes(HashMap<Text, (Arc<dyn ToolServer>, String)>);

pub(super) async fn list(servers: &[Server]) -> Result<Vec<(&Server, ServerTool)>, Error> {
    let mut all = Vec::new();
    for server in servers {
        all.extend(server.0.tools().await?.into_iter().map(|tool| (server, tool)));
    }
    Ok(all)
}

impl Routes {
    /// `taken` has the names of the program's functions. It gains every name by which a policy may know a tool.
    pub fn offer(
        tools: Vec<(&Server, ServerTool)>,
        policies: &Policies,
        taken: &mut HashSet<String>,
        run: &mut Run,
    ) -> Result<Self, Error> {
        let mut take = |name: &str| !run.has_tool(name) && taken.insert(name.into());
        // A tool that can keep its name has the first claim to it.
        let keep: Vec<bool> =
            tools.iter().map(|(_, tool)| plain_name(&tool.name) == tool.name && take(&tool.name)).collect();
        let mut last_number = 1;
        let mut names = Vec::new();
        for ((_, tool), keeps_name) in tools.iter().zip(keep) {
            let mut name = plain_name(&tool.name).into_owned();
            let stem: String = name.chars().take(LONGEST_STEM).collect();
            while !keeps_name && !take(&name) {
                last_number += 1;
                name = format!("{stem}_{last_number}");
            }
            names.push(name);
        }
        let mut routes = Self::default();
        for (((server, usual), tool), name) in tools.into_iter().zip(names) {
            // Where another tool has this one's name, to allow that tool is not to allow this one.
            let is_first = taken.insert(tool.name.clone()) && !run.has_tool(&tool.name);
            let is_shared = name != tool.name && !is_first;
            let by_own_name = policies.get(&tool.name).filter(|&policy| !is_shared || policy != ToolPolicy::Allow);
            if let Some(own) = policies.own_tool(&name, by_own_name.unwrap_or(*usual), Runner::Driver) {
                run.add_own_tool(&name, &tool.description, &tool.schema_json, own)?;
                routes.0.insert(name.into(), (Arc::clone(server), tool.name.clone()));
            }
        }
        Ok(routes)
    }

    /// Gives the call's id with its output.
    pub async fn call(&self, call: ToolCall) -> (Text, ToolOutput) {
        let output = match self.0.get(&call.name) {
            Some((server, tool)) => Arc::clone(server).call(tool.clone(), call.input_json).await,
            None => ToolOutput::of_text("There is no such tool.", true),
        };
        (call.id, output)
    }
}
