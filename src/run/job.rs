//! The one way to run a tool: a job, which is started with its call and finished from any thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::calls::{Runner, Ticket};
use super::link::RunLink;
use crate::decoder::Model;
use crate::error::{Error, words_of_panic};
use crate::event::{DEEPEST_SUBAGENT, ToolCall};
use crate::history::ToolOutput;
use crate::runtime::waiting::Flag;
use crate::stream::EventStream;

#[derive(Clone)]
pub(crate) struct Tool {
    pub name: String,
    pub description: String,
    pub schema_json: String,
    pub runner: Runner,
    pub start: Arc<dyn Fn(Job) + Send + Sync>,
}

#[derive(Default)]
pub(crate) struct ToolList {
    pub tools: Vec<Tool>,
    /// What the server says about how to use them.
    pub instructions: String,
}

pub(crate) type WithTools = Box<dyn FnOnce(Result<ToolList, Error>) + Send>;

pub(crate) trait ToolServer: Send + Sync {
    /// Does not block. It may give up once `over` is raised.
    fn list(&self, over: Arc<Flag>, done: WithTools);

    /// It changes when the server says that its tools have.
    fn version(&self) -> u64;

    /// Whether it could not list its tools the last time.
    fn has_failed(&self) -> bool;
}

/// One call of a tool, which any thread may hold. If it is dropped unfinished, the model is told that the tool failed.
pub struct Job {
    call: ToolCall,
    ticket: Ticket,
    /// Gone once the job is finished.
    run: Option<RunLink>,
    /// What the tool holds lives as long as any of its jobs.
    _start: Arc<dyn Fn(Job) + Send + Sync>,
}

impl Job {
    pub(super) fn new(call: ToolCall, ticket: Ticket, run: RunLink, tool: &Tool) -> Self {
        Self { call, ticket, run: Some(run), _start: Arc::clone(&tool.start) }
    }

    /// What the model asked for. The arguments fit the tool's schema.
    pub fn call(&self) -> &ToolCall {
        &self.call
    }

    /// Whether the run has stopped waiting, after a cancel, a limit or the tool timeout.
    pub fn is_cancelled(&self) -> bool {
        self.ticket.cancelled.is_raised()
    }

    /// Waits, on any executor, until the job is cancelled.
    pub async fn cancelled(&self) {
        self.ticket.cancelled.raised().await;
    }

    /// Gives a `tool_progress` event. The model does not see it.
    pub fn report(&self, text: &str) {
        if let Some(link) = &self.run {
            link.change(|run| run.report_job(&self.call.id, text));
        }
    }

    /// Hands the call to another agent. Its events come inside `subagent` events, and its answer is the result.
    pub fn delegate<E: Model>(mut self, child: EventStream<E>) {
        let Some(link) = self.run.clone() else { return };
        let depth = link.change(|run| run.counts.depth + 1).unwrap_or(0);
        if depth > DEEPEST_SUBAGENT {
            return self
                .finish(ToolOutput::error("No further agent can be asked from this deep. Do the task yourself."));
        }
        self.run = None;
        let (child, id, parent) = (Arc::new(child.into_agent_events()), self.call.id.clone(), link.clone());
        let kind = child.adopt(depth, Arc::new(move || _ = parent.change(|run| run.note_childs_news(&id))));
        link.change(|run| run.delegate(&self.call.id, &child, kind));
    }

    /// Ends the job with no result, since it was broken off. The model is told that it may have taken effect.
    #[cfg(feature = "mcp")]
    pub(crate) fn abandon(mut self) {
        self.run = None;
    }

    /// Gives the result. The history keeps it even if the run has stopped waiting.
    pub fn finish(mut self, output: impl Into<ToolOutput>) {
        self.end(output.into());
    }

    /// Finishes with what `run` gives, or with what its panic says.
    pub(super) fn finish_with(self, run: impl FnOnce(&Self) -> ToolOutput) {
        let output = catch_unwind(AssertUnwindSafe(|| run(&self)));
        self.finish(output.unwrap_or_else(|payload| ToolOutput::of_fault(words_of_panic(&*payload))));
    }

    fn end(&mut self, output: ToolOutput) {
        let Some(link) = self.run.take() else { return };
        let mut output = Some(output);
        link.change(|run| {
            if let Some(output) = output.take_if(|_| !self.ticket.cancelled.is_raised()) {
                run.finish_job(&self.call.id, output);
            }
        });
        if let Some(output) = output {
            self.ticket.late.set(output);
        }
    }
}

impl std::fmt::Debug for Job {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Job").field(&self.call).finish()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if self.run.is_some() {
            self.end(ToolOutput::of_fault("its job was dropped unfinished"));
        }
    }
}
