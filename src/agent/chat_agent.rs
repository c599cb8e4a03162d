//! A chat with a model, which keeps its own history.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::provider_client::ProviderClient;
#[cfg(feature = "c-api")]
use crate::error::Error;
use crate::event::{AgentEvent, Decoded, ToolCall};
use crate::history::{History, ToolOutput};
use crate::json::write::ObjectWriter;
use crate::run::{Driven, IntoTool, Job, Purpose, RunSettings};
use crate::runtime::process::is_forked;
use crate::stream::{EventStream, Outlet, Source};

/// A provider, a history and tools. Each question goes on from the last.
///
/// ```no_run
/// use lbstream::{AgentEvent, ChatAgent, Provider};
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
#[derive(Clone)]
pub struct ChatAgent {
    /// Where the model runs. It may be replaced between questions.
    pub client: ProviderClient,
    /// The chat so far.
    pub history: History,
    /// The limits and tools of each run.
    pub settings: RunSettings,
    /// While it is under way it holds the chat, and `history` is only what was last seen of that.
    run: Option<Arc<Outlet<Driven>>>,
}

/// One run of an agent. As an iterator it blocks for each event, and the last is `complete` or `error`.
/// Dropping it stops the run, and gives the agent its history back.
#[derive(Debug)]
pub struct AgentRun<'a> {
    stream: EventStream<AgentEvent>,
    agent: &'a mut ChatAgent,
}

impl ChatAgent {
    /// An agent with an empty chat.
    pub fn new(provider: impl Into<ProviderClient>, model: &str) -> Self {
        let mut history = History::new();
        history.set_model(model);
        Self { client: provider.into(), history, settings: RunSettings::new(), run: None }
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

    /// As [`RunSettings::add_typed_tool`].
    pub fn add_typed_tool<Input: DeserializeOwned + JsonSchema, F: IntoTool<Input>>(
        &mut self,
        name: &str,
        description: &str,
        function: F,
    ) -> &mut Self {
        self.settings.add_typed_tool(name, description, function);
        self
    }

    /// As [`RunSettings::add_subagent`].
    pub fn add_subagent(&mut self, name: &str, description: &str, agent: &Self) -> &mut Self {
        self.settings.add_subagent(name, description, agent);
        self
    }

    /// Adds the user's message, and runs until the model has answered.
    pub fn ask(&mut self, text: &str) -> AgentRun<'_> {
        AgentRun { stream: self.start(Purpose::Answer, Some(text)).into_agent_events(), agent: self }
    }

    /// Runs on the history as it stands, as after a failure or an edit.
    pub fn run(&mut self) -> AgentRun<'_> {
        AgentRun { stream: self.start(Purpose::Answer, None).into_agent_events(), agent: self }
    }

    /// Summarises all but the newest question and turn. The model is asked nothing else.
    pub fn summarise(&mut self) -> AgentRun<'_> {
        AgentRun { stream: self.start(Purpose::Summary, None).into_agent_events(), agent: self }
    }

    pub(crate) fn start(&mut self, purpose: Purpose, question: Option<&str>) -> EventStream {
        self.stop();
        if let Some(Err(refusal)) = question.map(|text| self.history.add_user_text(text)) {
            return EventStream::failed(refusal);
        }
        let stream;
        (stream, self.run) = Driven::start(purpose, self.client.model(), self.history.clone(), &self.settings);
        if self.run.is_none() {
            // Or the next question would be joined to this one.
            self.history.finish();
        }
        stream
    }

    /// Cancels the run, if one is under way, and takes the chat back.
    pub(crate) fn stop(&mut self) {
        if let Some(outlet) = self.run.as_ref().filter(|_| !is_forked()) {
            outlet.change(Source::cancel);
        }
        self.catch_up();
    }

    /// Brings `history` up to date. Gives whether a run had it.
    pub(crate) fn catch_up(&mut self) -> bool {
        let Some(outlet) = self.run.as_ref().filter(|_| !is_forked()) else { return false };
        let is_over;
        (self.history, is_over) = outlet.look(|driven| (driven.run.history(), driven.run.is_over()));
        self.run.take_if(|_| is_over);
        true
    }

    /// Changes the chat's settings, wherever the chat is now.
    #[cfg(feature = "c-api")]
    pub(crate) fn configure<T>(&mut self, change: impl FnOnce(&mut History) -> T) -> T {
        self.catch_up();
        match self.run.as_ref().filter(|_| !is_forked()) {
            Some(outlet) => outlet.change(|driven| change(driven.run.history_mut())),
            None => change(&mut self.history),
        }
    }

    /// The chat, for a change to its messages.
    #[cfg(feature = "c-api")]
    pub(crate) fn edit(&mut self) -> Result<&mut History, Error> {
        self.catch_up();
        match self.run {
            Some(_) => Err(Error::invalid_argument("a run is under way on this chat: cancel it, or pull to its end")),
            None => Ok(&mut self.history),
        }
    }
}

const TASK_SCHEMA: &str = r#"{"type":"object","properties":{"task":{"type":"string","description":"The whole task, since the agent knows nothing of this chat"}},"required":["task"]}"#;

impl RunSettings {
    /// Offers another agent as a tool. Each call asks a copy of it as it is now, so calls know nothing of each other.
    pub fn add_subagent(&mut self, name: &str, description: &str, agent: &ChatAgent) -> &mut Self {
        let (client, history, settings) = (agent.client.clone(), agent.history.clone(), agent.settings.clone());
        self.add_async_tool(name, description, TASK_SCHEMA, move |job: Job| {
            let mut history = history.clone();
            match history.add_user_text(&*ObjectWriter::copy_of(&job.call().input_json, &[]).text_at("task")) {
                Ok(()) => job.delegate(client.run(&history, &settings)),
                Err(refusal) => job.finish(ToolOutput::error(refusal.message())),
            }
        })
    }
}

impl fmt::Debug for ChatAgent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChatAgent")
            .field("client", &self.client)
            .field("history", &self.history)
            .finish_non_exhaustive()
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
        self.agent.stop();
    }
}
