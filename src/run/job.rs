//! The one way to run a tool: a job, which is started with its call and finished from any thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::calls::{Runner, Ticket};
use super::link::RunLink;
use crate::error::{Error, words_of_panic};
use crate::event::ToolCall;
use crate::history::ToolOutput;
use crate::runtime::waiting::Flag;

#[derive(Clone)]
pub(crate) struct Tool {
    pub name: String,
    pub description: String,
    pub schema_json: String,
    pub runner: Runner,
    pub start: Arc<dyn Fn(Job) + Send + Sync>,
}

pub(crate) type WithTools = Box<dyn FnOnce(Result<Vec<Tool>, Error>) + Send>;

pub(crate) trait ToolServer: Send + Sync {
    /// Does not block. It may give up once `over` is raised.
    fn list(&self, over: Arc<Flag>, done: WithTools);
}

/// One call of a tool. If it is dropped unfinished, the model is told that the tool failed.
pub(crate) struct Job {
    call: ToolCall,
    ticket: Ticket,
    /// Gone once the job is finished.
    run: Option<RunLink>,
}

impl Job {
    pub(super) fn new(call: ToolCall, ticket: Ticket, run: RunLink) -> Self {
        Self { call, ticket, run: Some(run) }
    }

    /// What the model asked for.
    pub fn call(&self) -> &ToolCall {
        &self.call
    }

    #[cfg(feature = "mcp")]
    pub(crate) async fn cancelled(&self) {
        self.ticket.cancelled.raised().await;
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

impl Drop for Job {
    fn drop(&mut self) {
        if self.run.is_some() {
            self.end(ToolOutput::of_fault("its job was dropped unfinished"));
        }
    }
}
