//! What a program may set for a run.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use super::servers::Server;
use crate::client::program::Running;
use crate::error::Error;
use crate::event::ToolCall;
use crate::history::ToolOutput;
use crate::run::{OwnTool, Run, RunRules, Runner};

/// What a run does with a tool that it runs for the program. More may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolPolicy {
    /// It runs when the model calls it.
    #[default]
    Allow = 0,
    /// An `input_required` asks for an approval first.
    Ask = 1,
    /// The model is not told of it.
    Hide = 2,
}

/// A run's limits, and the tools that it runs for the program. A setting that cannot be used fails the run.
#[derive(Clone, Default)]
pub struct RunSettings {
    pub(super) rules: RunRules,
    pub(super) functions: Functions,
    pub(super) policies: Policies,
    pub(super) servers: Vec<Server>,
    /// The programs of those servers that have one.
    pub(super) programs: Vec<Arc<Running>>,
}

/// The program's own tools, in the order in which they are offered.
#[derive(Clone, Default)]
pub(super) struct Functions(Vec<Arc<Function>>);

struct Function {
    name: String,
    description: String,
    schema_json: String,
    run: Box<dyn Fn(&ToolCall) -> ToolOutput + Send + Sync>,
}

#[derive(Clone, Default)]
pub(super) struct Policies(BTreeMap<String, ToolPolicy>);

impl RunSettings {
    /// At most 25 turns, two retries for each, and no other limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many turns a run may have. The calls of the last are not offered.
    pub fn set_max_turns(&mut self, turns: u32) -> &mut Self {
        self.rules.max_turns = turns;
        self
    }

    /// Sets how many calls a run may make. A turn that would pass the limit has none of its calls offered.
    pub fn set_max_tool_calls(&mut self, calls: u32) -> &mut Self {
        self.rules.max_tool_calls = calls;
        self
    }

    /// Sets how long a run may take, with its tools and questions.
    pub fn set_time_limit(&mut self, time: Duration) -> &mut Self {
        self.rules.time_limit = time;
        self
    }

    /// Sets how often a turn is tried again after a rate limit, an outage or a broken connection.
    pub fn set_retries(&mut self, retries: u32) -> &mut Self {
        self.rules.retries = retries;
        self
    }

    /// Sets an object whose members go into each request, and win over the history's own.
    pub fn set_request_json(&mut self, json: &str) -> &mut Self {
        self.rules.request_json = json.into();
        self
    }

    /// Has a turn tried again also when a part of it was shown, after an `other` named `turn_restarted`.
    pub fn set_restart_turns(&mut self, on: bool) -> &mut Self {
        self.rules.restarts_turns = on;
        self
    }

    /// Has the oldest exchanges left out of the request when the context overflows, with a `context_compacted`.
    pub fn set_trim_at_overflow(&mut self, on: bool) -> &mut Self {
        self.rules.trims_at_overflow = on;
        self
    }

    /// Has a `<think>…</think>` at the start of a turn's text read as reasoning.
    pub fn set_think_tags(&mut self, on: bool) -> &mut Self {
        self.rules.reads_think_tags = on;
        self
    }

    /// Offers a tool, in place of any of that name. It runs on the thread that pulls, between a `tool_executing`
    /// and its `tool_result`. A panic gives the model an error result.
    pub fn add_tool<Output: Into<ToolOutput>>(
        &mut self,
        name: &str,
        description: &str,
        schema_json: &str,
        run: impl Fn(&ToolCall) -> Output + Send + Sync + 'static,
    ) -> &mut Self {
        let run = Box::new(move |call: &ToolCall| run(call).into());
        self.functions.0.push(Arc::new(Function {
            name: name.into(),
            description: description.into(),
            schema_json: schema_json.into(),
            run,
        }));
        self
    }

    /// Sets the policy of one of these settings' tools. A name that no tool has fails the run, lest a slip leave a tool unguarded.
    pub fn set_tool_policy(&mut self, name: &str, policy: ToolPolicy) -> &mut Self {
        self.policies.0.insert(name.into(), policy);
        self
    }

    /// Offers the tools of an MCP server, which the run lists when it starts and calls side by side. A tool whose
    /// name is taken, or is one that providers refuse, is offered under another. A policy may name it by either.
    #[cfg(feature = "mcp")]
    pub fn add_mcp(&mut self, server: &crate::client::McpServer, policy: ToolPolicy) -> &mut Self {
        self.servers.push((server.tools(), policy));
        self.programs.extend(server.program());
        self
    }
}

impl Functions {
    /// Gives the names of all, also of those that are hidden.
    pub fn offer_in(&self, run: &mut Run, policies: &Policies) -> Result<HashSet<String>, Error> {
        for function in &self.0 {
            if let Some(tool) = policies.own_tool(&function.name, ToolPolicy::Allow, Runner::Puller) {
                run.add_own_tool(&function.name, &function.description, &function.schema_json, tool)?;
            }
        }
        Ok(self.0.iter().map(|function| function.name.clone()).collect())
    }

    pub fn run(&self, call: &ToolCall) -> ToolOutput {
        let function = self.0.iter().rfind(|function| *function.name == *call.name);
        let output = function.and_then(|function| catch_unwind(AssertUnwindSafe(|| (function.run)(call))).ok());
        output.unwrap_or_else(|| ToolOutput::of_text("The tool failed.", true))
    }
}

impl Policies {
    pub fn get(&self, name: &str) -> Option<ToolPolicy> {
        self.0.get(name).copied()
    }

    /// None for a tool that is hidden.
    pub fn own_tool(&self, name: &str, usual: ToolPolicy, runner: Runner) -> Option<OwnTool> {
        let policy = self.get(name).unwrap_or(usual);
        (policy != ToolPolicy::Hide).then_some(OwnTool { runner, needs_approval: policy == ToolPolicy::Ask })
    }

    pub fn check_names(&self, tools: &HashSet<String>) -> Result<(), Error> {
        match self.0.keys().find(|name| !tools.contains(*name)) {
            Some(name) => Err(Error::invalid_argument(format!(
                "a policy is set for `{name}`, but the settings have no such tool"
            ))),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for RunSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunSettings").field("rules", &self.rules).finish_non_exhaustive()
    }
}
