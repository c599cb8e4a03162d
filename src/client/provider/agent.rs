//! A chat with a model, which keeps its own history.

use std::ops::Deref;

use super::{ProviderClient, RunSettings};
use crate::client::stream::EventStream;
use crate::event::{AgentEvent, Decoded, ToolCall};
use crate::history::{History, ToolOutput};

/// A provider, a history and tools. Each question goes on from the last.
///
/// ```no_run
/// use lbstream::{AgentEvent, Provider, client::ChatAgent};
///
/// let mut agent = ChatAgent::new(Provider::new("ollama")?, "my-model");
/// agent.add_tool("time", "The time of day", "", |_call| "noon");
/// for item in agent.ask("What time is it?") {
///     if let AgentEvent::TextDelta(piece) = &item.event {
///         print!("{}", piece.delta);
///     }
/// }
/// # Ok::<(), lbstream::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChatAgent {
    /// Where the model runs. It may be replaced between questions.
    pub client: ProviderClient,
    /// The chat so far.
    pub history: History,
    /// The limits and tools of each run.
    pub settings: RunSettings,
}

/// One run of an agent. As an iterator it blocks for each event, and the last is `complete` or `error`.
/// Dropping it stops the run, and gives the agent its history back.
#[derive(Debug)]
pub struct AgentRun<'a> {
    stream: EventStream<AgentEvent>,
    history: &'a mut History,
}

impl ChatAgent {
    /// An agent with an empty chat.
    pub fn new(provider: impl Into<ProviderClient>, model: &str) -> Self {
        let mut history = History::new();
        history.set_model(model);
        Self { client: provider.into(), history, settings: RunSettings::new() }
    }

    /// As [`RunSettings::add_tool`].
    pub fn add_tool<Output: Into<ToolOutput>>(
        &mut self,
        name: &str,
        description: &str,
        schema_json: &str,
        run: impl Fn(&ToolCall) -> Output + Send + Sync + 'static,
    ) -> &mut Self {
        self.settings.add_tool(name, description, schema_json, run);
        self
    }

    /// Adds the user's message, and runs until the model has answered.
    pub fn ask(&mut self, text: &str) -> AgentRun<'_> {
        match self.history.add_user_text(text) {
            Ok(()) => self.run(),
            Err(error) => {
                AgentRun { stream: EventStream::failed(error).into_agent_events(), history: &mut self.history }
            }
        }
    }

    /// Runs on the history as it stands, as after a failure or an edit.
    pub fn run(&mut self) -> AgentRun<'_> {
        let stream = self.client.start(&self.history, &self.settings).unwrap_or_else(|refusal| {
            // Or the next question would be joined to this one.
            self.history.keep_partial();
            EventStream::failed(refusal)
        });
        AgentRun { stream: stream.into_agent_events(), history: &mut self.history }
    }
}

/// The stream takes approvals and results, and can be cancelled.
impl Deref for AgentRun<'_> {
    type Target = EventStream<AgentEvent>;

    fn deref(&self) -> &Self::Target {
        &self.stream
    }
}

impl Iterator for AgentRun<'_> {
    type Item = Decoded<AgentEvent>;

    fn next(&mut self) -> Option<Self::Item> {
        self.stream.next()?.ok()
    }
}

impl Drop for AgentRun<'_> {
    fn drop(&mut self) {
        self.stream.cancel();
        if let Some(history) = self.stream.history() {
            *self.history = history;
        }
    }
}
