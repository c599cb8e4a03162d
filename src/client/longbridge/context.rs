//! The client, and the calls that it makes.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::config::Config;
use super::routes::answers::Answers;
use super::routes::chats::{Chat, ChatsResponse, GetChatsOptions};
use super::routes::listings::{AgentsResponse, GetAgentsOptions, WorkspacesResponse};
use super::routes::stored::{StoredChat, WholeRun};
use super::routes::transport::{ApiRequest, Transport, read_reply};
use super::routes::{self, RunAddress, RunRequest};
use super::run::{self, Pulled};
use crate::client::call::{Call, CancelHandle};
use crate::client::http::timeouts::Timeout;
use crate::client::network;
use crate::client::stream::Consumer;
use crate::error::Error;
use crate::event::ConversationResponse;
use crate::field::Text;
use crate::stream::{EventStream, StreamItem};

/// The client. Clones share their connections, and calls outlive it.
///
/// Every call returns at once, and reports even a bad argument through its handle. A run that
/// failed on the server is a call that succeeded: see the outcome's `status`.
#[derive(Clone, Debug)]
pub struct AgentContext(Arc<Transport>);

impl AgentContext {
    /// Checks the settings, and starts the shared runtime if this is the first client.
    pub fn new(config: &Config) -> Result<Self, Error> {
        network::get()?;
        Transport::new(config).map(Arc::new).map(Self)
    }

    /// Replaces the token of a client that was made with a bearer token, in its clones too. Calls
    /// under way use it from their next request on.
    pub fn set_bearer_token(&self, token: &str) -> Result<(), Error> {
        self.0.set_bearer_token(token)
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

    /// Lists the account's chats. The route is undocumented.
    pub fn chats(&self, options: &GetChatsOptions) -> Call<ChatsResponse> {
        let options = options.clone();
        self.call(|transport, handle| async move {
            let mut page: ChatsResponse = transport.fetch(&routes::chats(&options), Timeout::Request, &handle).await?;
            page.has_more = options.is_full(&page);
            Ok(page)
        })
    }

    /// Reads a chat's messages. The route is undocumented.
    pub fn chat(&self, chat_uid: &str) -> Call<Chat> {
        let chat_uid = Text::from(chat_uid);
        self.call(|transport, handle| async move {
            let (reply, data) = transport.fetch_data(&routes::chat(&chat_uid)?, Timeout::Request, &handle).await?;
            Ok(read_reply::<StoredChat>(&reply, &data)?.into_chat(&chat_uid, read_reply(&reply, &data)?))
        })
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
        self.run_streamed(request, Consumer::callback(on_event))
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
        self.run_streamed(request, Consumer::callback(on_event))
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
        Pulled::open(chat_uid.unwrap_or_default(), "", |consumer| self.run_streamed(request, consumer))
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
        Pulled::open(chat_uid, message_id, |consumer| self.run_streamed(request, consumer))
    }

    /// Follows a run that another call started, whether it is going, paused or over. `on_event` gets
    /// it from its beginning, and nothing is asked or billed again. The routes are undocumented.
    pub fn attach_streamed(
        &self,
        agent_id: &str,
        chat_uid: &str,
        message_id: &str,
        on_event: impl FnMut(StreamItem, &CancelHandle) + Send + 'static,
    ) -> Call<ConversationResponse> {
        self.attach(RunAddress::new(agent_id, chat_uid, message_id), Consumer::callback(on_event))
    }

    /// As [`attach_streamed`](Self::attach_streamed), for a program that pulls the events.
    pub fn attach_events(&self, agent_id: &str, chat_uid: &str, message_id: &str) -> EventStream {
        let address = RunAddress::new(agent_id, chat_uid, message_id);
        Pulled::open(chat_uid, message_id, |consumer| self.attach(address, consumer))
    }

    fn call<T, Work>(&self, work: impl FnOnce(Arc<Transport>, CancelHandle) -> Work) -> Call<T>
    where
        T: Send + Sync + 'static,
        Work: Future<Output = Result<T, Error>> + Send + 'static,
    {
        Call::start(|handle| Box::pin(work(Arc::clone(&self.0), handle)))
    }

    fn list<T: DeserializeOwned + Send + Sync + 'static>(&self, request: Result<ApiRequest, Error>) -> Call<T> {
        self.call(|transport, handle| async move { transport.fetch(&request?, Timeout::Request, &handle).await })
    }

    fn run_whole(&self, request: Result<RunRequest, Error>) -> Call<ConversationResponse> {
        self.call(|transport, handle| async move {
            let RunRequest { http, address, .. } = request?;
            let fetched = transport.fetch::<WholeRun>(&http, Timeout::Run, &handle).await;
            let mut outcome = fetched.map_err(|error| address.name_in(error))?.into();
            address.complete(&mut outcome);
            Ok(outcome)
        })
    }

    fn run_streamed(&self, request: Result<RunRequest, Error>, consumer: Consumer) -> Call<ConversationResponse> {
        self.call(|transport, handle| async move { run::start(transport, request?, consumer, handle).await })
    }

    fn attach(&self, address: Result<RunAddress, Error>, consumer: Consumer) -> Call<ConversationResponse> {
        self.call(|transport, handle| async move { run::attach(transport, address?, consumer, handle).await })
    }
}
