//! What a program may set for a run.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::calls::Runner;
use super::job::{Job, Tool, ToolServer};
use super::rules::RunRules;
use crate::error::Error;
use crate::event::ToolCall;
use crate::history::ToolOutput;

/// What a run does when the model calls a tool. More may be added.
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
    /// The program's own, in the order in which they are offered.
    pub(super) tools: Vec<Tool>,
    pub(super) policies: BTreeMap<String, ToolPolicy>,
    /// Each with the policy of those of its tools that have none of their own.
    pub(crate) servers: Vec<(Arc<dyn ToolServer>, ToolPolicy)>,
}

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
    /// and its `tool_result`. After a panic the model hears only that the tool failed.
    pub fn add_tool<Output: Into<ToolOutput>>(
        &mut self,
        name: &str,
        description: &str,
        schema_json: &str,
        run: impl Fn(&ToolCall) -> Output + Send + Sync + 'static,
    ) -> &mut Self {
        let start = Arc::new(move |job: Job| job.finish_with(|job| run(job.call()).into()));
        let (name, description, schema_json) = (name.into(), description.into(), schema_json.into());
        self.tools.push(Tool { name, description, schema_json, runner: Runner::Function, start });
        self
    }

    /// Sets the policy of a tool of these settings or of the history. A name that no tool has fails the run, lest a slip leave a tool unguarded.
    pub fn set_tool_policy(&mut self, name: &str, policy: ToolPolicy) -> &mut Self {
        self.policies.insert(name.into(), policy);
        self
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if self.rules.max_turns == 0 || self.rules.time_limit.is_zero() {
            return Err(Error::invalid_argument("a run's limit of turns or of time cannot be 0"));
        }
        Ok(())
    }
}

impl fmt::Debug for RunSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunSettings").field("rules", &self.rules).finish_non_exhaustive()
    }
}
