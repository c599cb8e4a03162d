//! What a program may set for a run.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::job::{Tool, ToolServer};
use super::reply::Model;
use super::rules::RunRules;
use crate::error::Error;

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
    pub(crate) summariser: Option<Model>,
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

    /// Sets how long one call may take, from its start. After that the model gets an error result, and the run goes on.
    pub fn set_tool_timeout(&mut self, time: Duration) -> &mut Self {
        self.rules.tool_timeout = time;
        self
    }

    /// Sets how many tokens a run may read and write, with its summaries and subagents. It then sends no further request.
    pub fn set_token_budget(&mut self, tokens: u64) -> &mut Self {
        self.rules.token_budget = tokens;
        self
    }

    /// Has the chat summarised as soon as a request has had more tokens than this, and not only at an overflow.
    pub fn set_context_limit(&mut self, tokens: u64) -> &mut Self {
        self.rules.context_limit = tokens;
        self
    }

    /// Sets the model that makes summaries; "" for the chat's own.
    pub fn set_summary_model(&mut self, model: &str) -> &mut Self {
        self.rules.summary_model = model.into();
        self
    }

    /// Sets what that model is told to keep; "" for the library's own words.
    pub fn set_summary_instructions(&mut self, text: &str) -> &mut Self {
        self.rules.summary_instructions = text.into();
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

    /// Sets whether a chat that has grown too long is summarised, as it is by default.
    pub fn set_trim_at_overflow(&mut self, on: bool) -> &mut Self {
        self.rules.trims_at_overflow = on;
        self
    }

    /// Sets whether a `<think>…</think>` at the start of a turn's text is reasoning, as it is by default.
    pub fn set_think_tags(&mut self, on: bool) -> &mut Self {
        self.rules.reads_think_tags = on;
        self
    }

    /// Sets the policy of a tool of these settings or of the history. A name that no tool has fails the run, lest a slip leave a tool unguarded.
    pub fn set_tool_policy(&mut self, name: &str, policy: ToolPolicy) -> &mut Self {
        self.policies.insert(name.into(), policy);
        self
    }

    pub(super) fn without_tools(&self) -> Self {
        Self { rules: self.rules.clone(), summariser: self.summariser.clone(), ..Self::default() }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let RunRules { max_turns, time_limit, tool_timeout, token_budget, context_limit, .. } = self.rules;
        if max_turns == 0 || time_limit.is_zero() || tool_timeout.is_zero() || token_budget == 0 || context_limit == 0 {
            return Err(Error::invalid_argument("a run's limit of turns, of time or of tokens cannot be 0"));
        }
        Ok(())
    }
}

impl fmt::Debug for RunSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunSettings").field("rules", &self.rules).finish_non_exhaustive()
    }
}
