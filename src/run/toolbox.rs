//! The tools of one run: the name under which each is offered, and its policy.

use std::collections::{HashMap, HashSet};

use super::calls::{Runner, ToolRules};
use super::job::{Tool, ToolList};
use super::settings::{RunSettings, ToolPolicy};
use crate::error::Error;
use crate::field::Text;
use crate::history::{Additions, History, plain_name};

/// A name is cut to this length before a number is added, so that it still has at most 64 characters.
const LONGEST_STEM: usize = 52;

#[derive(Default)]
pub(super) struct Toolbox {
    pub tools: HashMap<Text, Tool>,
    pub rules: HashMap<Text, ToolRules>,
    pub additions: Additions,
}

impl Toolbox {
    /// `listed` has the tools of each of the settings' servers.
    pub fn of(
        settings: &RunSettings,
        listed: &[&ToolList],
        history: &History,
        has_all_tools: bool,
    ) -> Result<Self, Error> {
        let mut toolbox = Self::default();
        let policy_of = |name: &str| settings.policies.get(name).copied();
        // Every name by which a policy may know a tool, also of those that are hidden.
        let mut taken: HashSet<String> = settings.tools.iter().map(|tool| tool.name.clone()).collect();
        for (name, &policy) in settings.policies.iter().filter(|(name, _)| history.has_tool(name)) {
            toolbox.guard_hosts_tool(name, policy);
        }
        for tool in &settings.tools {
            toolbox.offer(&tool.name, tool, policy_of(&tool.name).unwrap_or_default())?;
        }

        let of_servers =
            listed.iter().zip(&settings.servers).flat_map(|(list, server)| list.tools.iter().map(|it| (it, server.1)));
        let of_servers: Vec<_> = of_servers.collect();
        let names = free_names(&of_servers, |name| !history.has_tool(name) && taken.insert(name.into()));
        for ((tool, usual), name) in of_servers.into_iter().zip(names) {
            // Where another tool has this one's name, to allow that tool is not to allow this one.
            let is_first = taken.insert(tool.name.clone()) && !history.has_tool(&tool.name);
            let is_shared = name != tool.name && !is_first;
            let by_own_name = policy_of(&tool.name).filter(|&policy| !is_shared || policy != ToolPolicy::Allow);
            toolbox.offer(&name, tool, policy_of(&name).or(by_own_name).unwrap_or(usual))?;
        }
        let said = listed
            .iter()
            .zip(&settings.servers)
            .filter(|(list, server)| !list.tools.is_empty() && server.1 != ToolPolicy::Hide);
        let said: Vec<_> = said.map(|(list, _)| list.instructions.trim()).filter(|words| !words.is_empty()).collect();
        if !said.is_empty() {
            toolbox.additions.instructions =
                format!("The tools' servers say this about their use:\n\n{}", said.join("\n\n"));
        }
        match settings.policies.keys().find(|name| has_all_tools && !taken.contains(*name) && !history.has_tool(name)) {
            Some(name) => {
                Err(Error::invalid_argument(format!("a policy is set for `{name}`, but there is no such tool")))
            }
            None => Ok(toolbox),
        }
    }

    fn guard_hosts_tool(&mut self, name: &str, policy: ToolPolicy) {
        match policy {
            ToolPolicy::Allow => {}
            ToolPolicy::Ask => {
                _ = self.rules.insert(name.into(), ToolRules { runner: Runner::Host, needs_approval: true })
            }
            ToolPolicy::Hide => self.additions.hidden.push(name.into()),
        }
    }

    fn offer(&mut self, name: &str, tool: &Tool, policy: ToolPolicy) -> Result<(), Error> {
        if policy != ToolPolicy::Hide {
            self.additions.add_tool(name, &tool.description, &tool.schema_json)?;
            self.rules
                .insert(name.into(), ToolRules { runner: tool.runner, needs_approval: policy == ToolPolicy::Ask });
            self.tools.insert(name.into(), tool.clone());
        }
        Ok(())
    }
}

/// Gemini refuses a name that starts with a digit.
fn portable_name(name: &str) -> String {
    let start = if name.starts_with(|first: char| first.is_ascii_digit() || first == '-') { "_" } else { "" };
    plain_name(&format!("{start}{name}")).into_owned()
}

/// `take` claims a name if that is free.
fn free_names(tools: &[(&Tool, ToolPolicy)], mut take: impl FnMut(&str) -> bool) -> Vec<String> {
    // A tool that can keep its name has the first claim to it.
    let keep: Vec<bool> =
        tools.iter().map(|(tool, _)| portable_name(&tool.name) == tool.name && take(&tool.name)).collect();
    let (mut names, mut last_number) = (Vec::new(), 1);
    for ((tool, _), keeps_name) in tools.iter().zip(keep) {
        let mut name = portable_name(&tool.name);
        let stem: String = name.chars().take(LONGEST_STEM).collect();
        while !keeps_name && !take(&name) {
            last_number += 1;
            name = format!("{stem}_{last_number}");
        }
        names.push(name);
    }
    names
}
