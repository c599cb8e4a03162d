//! The service's routes, and the bodies that they take.

pub(super) mod answers;
pub(super) mod chats;
pub(super) mod listings;
pub(super) mod stored;
pub(super) mod transport;

use serde_json::json;

use crate::error::Error;
use crate::event::ConversationResponse;
use crate::field::{Json, Text};
use crate::url_text::segment;
use answers::Answers;
use chats::GetChatsOptions;
use listings::GetAgentsOptions;
use transport::ApiRequest;

pub(super) fn workspaces() -> ApiRequest {
    ApiRequest { path: "/v1/ai/workspaces".into(), ..Default::default() }
}

pub(super) fn agents(workspace_id: &str, options: &GetAgentsOptions) -> Result<ApiRequest, Error> {
    let path = format!("/v1/ai/workspaces/{}/agents", segment("workspace_id", workspace_id)?);
    Ok(ApiRequest { path, ..public_agents(options) })
}

pub(super) fn public_agents(options: &GetAgentsOptions) -> ApiRequest {
    ApiRequest { path: "/v1/ai/agents".into(), query: options.query(), ..Default::default() }
}

pub(super) fn chats(options: &GetChatsOptions) -> ApiRequest {
    ApiRequest { path: "/v1/ai/chats".into(), query: options.query(), ..Default::default() }
}

pub(super) fn chat(chat_uid: &str) -> Result<ApiRequest, Error> {
    Ok(ApiRequest { path: format!("/v1/ai/chats/{}", segment("chat_uid", chat_uid)?), ..Default::default() })
}

/// A request that starts or resumes a run.
pub(super) struct RunRequest {
    pub http: ApiRequest,
    pub address: RunAddress,
    /// The run that a question follows; "" if it names none.
    pub parent_message_id: Text,
}

pub(super) fn conversation(
    agent_id: &str,
    query: &str,
    chat_uid: Option<&str>,
    parent_message_id: Option<&str>,
) -> Result<RunRequest, Error> {
    // The ids of an empty transcript are "", and mean a new chat.
    let body = match (chat_uid.filter(|id| !id.is_empty()), parent_message_id.filter(|id| !id.is_empty())) {
        (None, None) => json!({"query": query}),
        (Some(chat), None) => json!({"query": query, "chat_uid": chat}),
        (Some(chat), Some(parent)) => json!({"query": query, "chat_uid": chat, "parent_message_id": parent}),
        (None, Some(_)) => return Err(Error::invalid_argument("`parent_message_id` needs a `chat_uid`")),
    };
    let address = RunAddress::new(agent_id, chat_uid.unwrap_or_default(), "")?;
    let http = ApiRequest { path: address.conversations.clone(), body: Some(Json::of(&body)), ..Default::default() };
    Ok(RunRequest { http, address, parent_message_id: parent_message_id.unwrap_or_default().into() })
}

pub(super) fn continuation(
    agent_id: &str,
    chat_uid: &str,
    message_id: &str,
    answers: &Answers,
) -> Result<RunRequest, Error> {
    let address = RunAddress { passwords: answers.passwords(), ..RunAddress::new(agent_id, chat_uid, message_id)? };
    let body = Json::of(&json!({"answers_by_tool_call": answers.by_key}));
    Ok(RunRequest { http: address.action("continue", body)?, address, parent_message_id: Text::default() })
}

/// Where a run lives on the server, as far as it is known.
pub(super) struct RunAddress {
    conversations: String,
    pub chat_uid: Text,
    pub message_id: Text,
    /// Those among the answers that resumed the run. Any reply about it may echo them.
    passwords: Vec<String>,
}

impl RunAddress {
    pub fn new(agent_id: &str, chat_uid: &str, message_id: &str) -> Result<Self, Error> {
        let conversations = format!("/v1/ai/agents/{}/conversations", segment("agent_id", agent_id)?);
        Ok(Self { conversations, chat_uid: chat_uid.into(), message_id: message_id.into(), passwords: Vec::new() })
    }

    pub fn is_known(&self) -> bool {
        !self.chat_uid.is_empty() && !self.message_id.is_empty()
    }

    pub fn learn(&mut self, chat_uid: &Text, message_id: &Text) {
        self.chat_uid = chat_uid.or(&self.chat_uid).clone();
        self.message_id = message_id.or(&self.message_id).clone();
    }

    /// Gives an outcome the ids that it lacks.
    pub fn complete(&self, outcome: &mut ConversationResponse) {
        outcome.chat_uid = outcome.chat_uid.or(&self.chat_uid).clone();
        outcome.message_id = outcome.message_id.or(&self.message_id).clone();
    }

    pub fn name_in(&self, mut error: Error) -> Error {
        error.0.chat_uid = self.chat_uid.clone();
        error.0.message_id = self.message_id.clone();
        error
    }

    pub fn reconnect(&self) -> Result<ApiRequest, Error> {
        Ok(ApiRequest { is_recovery: true, ..self.action("reconnect", Json::empty_object())? })
    }

    pub fn chat(&self) -> Result<ApiRequest, Error> {
        Ok(ApiRequest { is_recovery: true, passwords: self.passwords.clone(), ..chat(&self.chat_uid)? })
    }

    fn action(&self, action: &str, body: Json) -> Result<ApiRequest, Error> {
        let (chat, message) = (segment("chat_uid", &self.chat_uid)?, segment("message_id", &self.message_id)?);
        let path = format!("{}/{chat}/messages/{message}/{action}", self.conversations);
        Ok(ApiRequest { path, body: Some(body), passwords: self.passwords.clone(), ..Default::default() })
    }
}
