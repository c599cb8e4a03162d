//! Has a run's servers list their tools: at its start, and again when one says that they have changed.

use std::collections::HashMap;
use std::sync::Arc;

use super::job::{Tool, ToolList, ToolServer};
use super::machine::Run;
use super::settings::RunSettings;
use super::toolbox::Toolbox;
use crate::error::Error;
use crate::event::{AgentEvent, RetryingPayload};
use crate::field::Text;
use crate::stream::error_event;

pub(super) struct Listing {
    pub settings: RunSettings,
    servers: Vec<Listed>,
    pub tools: HashMap<Text, Tool>,
    has_begun: bool,
}

#[derive(Default)]
struct Listed {
    stage: Stage,
    version: u64,
    /// A server that has failed one run must not fail every later one.
    may_fail: bool,
    has_failed: bool,
    list: ToolList,
}

#[derive(Default, PartialEq)]
enum Stage {
    #[default]
    Due,
    Asked,
    Done,
}

impl Listing {
    pub fn new(settings: RunSettings) -> Self {
        let servers = settings.servers.iter().map(|_| Listed::default()).collect();
        Self { settings, servers, tools: HashMap::new(), has_begun: false }
    }

    /// The next server to ask, with its index.
    pub fn take_due(&mut self, run: &mut Run) -> Option<(usize, Arc<dyn ToolServer>)> {
        let pairs = self.servers.iter_mut().zip(&self.settings.servers).enumerate();
        for (index, (listed, (server, _))) in pairs {
            let has_changed = run.has_request() && listed.version != server.version();
            if listed.stage == Stage::Due || has_changed {
                (listed.stage, listed.version) = (Stage::Asked, server.version());
                listed.may_fail = self.has_begun || server.has_failed();
                if has_changed {
                    run.await_tools();
                }
                return Some((index, Arc::clone(server)));
            }
        }
        None
    }

    pub fn take_list(&mut self, index: usize, list: Result<ToolList, Error>, run: &mut Run) {
        let listed = &mut self.servers[index];
        // One that says "changed" at every list would else be asked for ever.
        (listed.stage, listed.version) = (Stage::Done, self.settings.servers[index].0.version());
        match list {
            Ok(list) => listed.list = list,
            Err(error) if !listed.may_fail => return run.abort(error),
            Err(error) => {
                listed.has_failed = true;
                let (cause, message) = (error_event(&error).cause, error.message().into());
                let left_out = "the tools of an MCP server".into();
                let retrying = RetryingPayload { attempt: 1, delay_ms: 0, cause, message, left_out };
                run.records.outbox.push(AgentEvent::Retrying(retrying).into());
            }
        }
        self.go_on_if_done(run);
    }

    pub fn go_on_if_done(&mut self, run: &mut Run) {
        if self.servers.iter().any(|listed| listed.stage != Stage::Done) {
            return;
        }
        let has_all_tools = !self.has_begun && !self.servers.iter().any(|listed| listed.has_failed);
        self.has_begun = true;
        let lists: Vec<_> = self.servers.iter().map(|listed| &listed.list).collect();
        match Toolbox::of(&self.settings, &lists, run.history_mut(), has_all_tools) {
            Ok(toolbox) => {
                self.tools = toolbox.tools;
                run.set_tools(toolbox.additions, toolbox.rules);
                run.go_on();
            }
            Err(error) => run.abort(error),
        }
    }
}
