//! Holds a conversation with the Longbridge AI Agent over HTTP.
//!
//! It is built from the published protocol and tested on loopback, not against the live service.
//!
//! ```no_run
//! use lbstream::ConversationStreamEvent;
//! use lbstream::client::{AgentContext, Config};
//!
//! let context = AgentContext::new(Config::from_apikey_env()?.set_http_url("http://127.0.0.1:8080"))?;
//! let call = context.conversation_streamed("my-agent", "How did the market close?", None, None, |item, _cancel| {
//!     if let Ok(decoded) = item
//!         && let ConversationStreamEvent::NodeToolUseStarted(tool) = &decoded.event
//!     {
//!         println!("{}", tool.tips);
//!     }
//! });
//! println!("{}", call.wait()?.answer);
//! # Ok::<(), lbstream::Error>(())
//! ```

mod answers;
mod call;
mod config;
mod consumer;
mod credentials;
mod listings;
mod oauth;
mod reply;
mod routes;
mod run;
mod transport;

use std::sync::Arc;

use serde::de::DeserializeOwned;

pub use answers::Answers;
pub use call::{Call, CancelHandle};
pub use config::{Config, Language, Timeout};
pub use consumer::{EventStream, StreamItem};
pub use listings::{Agent, AgentsResponse, GetAgentsOptions, Workspace, WorkspacesResponse};
pub use oauth::{OAuth, OAuthBuilder};

use crate::error::Error;
use crate::event::ConversationResponse;
use consumer::Consumer;
use routes::RunRequest;
use run::{Run, WholeRun};
use transport::{ApiRequest, Transport};

/// The client. Clones share their connections, and calls outlive it.
///
/// Every call returns at once, and reports even a bad argument through its handle. A run that
/// failed on the server is a call that succeeded: see the outcome's `status`.
#[derive(Clone, Debug)]
pub struct AgentContext(Arc<Transport>);

impl AgentContext {
    /// Checks the settings, and starts the shared runtime if this is the first client.
    pub fn new(config: &Config) -> Result<Self, Error> {
        call::try_runtime()?;
        Transport::new(config).map(Arc::new).map(Self)
    }

    /// Lists the account's workspaces.
    pub fn workspaces(&self) -> Call<WorkspacesResponse> {
        self.list(Ok(routes::workspaces()))
    }

    /// Lists a workspace's agents.
    pub fn agents(&self, workspace_id: &str, options: &GetAgentsOptions) -> Call<AgentsResponse> {
        self.list(routes::agents(workspace_id, options))
    }

    /// Lists the agents that anyone may ask.
    pub fn public_agents(&self, options: &GetAgentsOptions) -> Call<AgentsResponse> {
        self.list(Ok(routes::public_agents(options)))
    }

    /// Asks a question, in a new chat or in `chat_uid`, and gives only the outcome. Without a
    /// stream the run's ids are not known early, so a broken connection cannot be recovered.
    pub fn conversation(
        &self,
        agent_id: &str,
        query: &str,
        chat_uid: Option<&str>,
        parent_message_id: Option<&str>,
    ) -> Call<ConversationResponse> {
        self.run_whole(routes::conversation(agent_id, query, chat_uid, parent_message_id))
    }

    /// Resumes an interrupted run, and gives only the outcome.
    pub fn continue_conversation(
        &self,
        agent_id: &str,
        chat_uid: &str,
        message_id: &str,
        answers: &Answers,
    ) -> Call<ConversationResponse> {
        self.run_whole(routes::continuation(agent_id, chat_uid, message_id, answers))
    }

    /// Asks a question. `on_event` gets each event in turn on a library thread, and the download
    /// waits for it. After an event named [`STREAM_RESTARTED`](crate::STREAM_RESTARTED), the run
    /// comes again from its start.
    pub fn conversation_streamed(
        &self,
        agent_id: &str,
        query: &str,
        chat_uid: Option<&str>,
        parent_message_id: Option<&str>,
        on_event: impl FnMut(StreamItem, &CancelHandle) + Send + 'static,
    ) -> Call<ConversationResponse> {
        let request = routes::conversation(agent_id, query, chat_uid, parent_message_id);
        self.run_streamed(request, Consumer::Callback(Some(Box::new(on_event))))
    }

    /// Resumes an interrupted run, with `on_event` as in [`conversation_streamed`](Self::conversation_streamed).
    pub fn continue_conversation_streamed(
        &self,
        agent_id: &str,
        chat_uid: &str,
        message_id: &str,
        answers: &Answers,
        on_event: impl FnMut(StreamItem, &CancelHandle) + Send + 'static,
    ) -> Call<ConversationResponse> {
        let request = routes::continuation(agent_id, chat_uid, message_id, answers);
        self.run_streamed(request, Consumer::Callback(Some(Box::new(on_event))))
    }

    /// Asks a question, for a program that pulls the events in its own loop.
    pub fn conversation_events(
        &self,
        agent_id: &str,
        query: &str,
        chat_uid: Option<&str>,
        parent_message_id: Option<&str>,
    ) -> EventStream {
        let request = routes::conversation(agent_id, query, chat_uid, parent_message_id);
        EventStream::start(|queue| self.run_streamed(request, queue))
    }

    /// Resumes an interrupted run, for a program that pulls the events in its own loop.
    pub fn continue_conversation_events(
        &self,
        agent_id: &str,
        chat_uid: &str,
        message_id: &str,
        answers: &Answers,
    ) -> EventStream {
        let request = routes::continuation(agent_id, chat_uid, message_id, answers);
        EventStream::start(|queue| self.run_streamed(request, queue))
    }

    fn list<T: DeserializeOwned + Send + Sync + 'static>(&self, request: Result<ApiRequest, Error>) -> Call<T> {
        let transport = Arc::clone(&self.0);
        Call::start(|_| async move { transport.fetch(&request?, Timeout::Request).await })
    }

    fn run_whole(&self, request: Result<RunRequest, Error>) -> Call<ConversationResponse> {
        let transport = Arc::clone(&self.0);
        Call::start(|_| async move {
            let RunRequest { http, address } = request?;
            let run: WholeRun = transport.fetch(&http, Timeout::Run).await.map_err(|error| address.name_in(error))?;
            let mut outcome = run.into();
            address.complete(&mut outcome);
            Ok(outcome)
        })
    }

    fn run_streamed(&self, request: Result<RunRequest, Error>, consumer: Consumer) -> Call<ConversationResponse> {
        let transport = Arc::clone(&self.0);
        Call::start(|handle| async move { Run::follow(transport, request?, consumer, handle).await })
    }
}
