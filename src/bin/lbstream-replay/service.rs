//! The service's routes, answered from stream files.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::Response;
use axum::routing::{get, post};
use lbstream::ConversationStatus;
use serde_json::{Value, json};

use crate::chat::{AGENT_UID, Chat};
use crate::playback::Playback;
use crate::reply::{failure, success};
use crate::script::Script;

/// The stream files, by what they answer.
pub struct Scripts {
    /// The run for a question, then one for each `continue` after it.
    pub first: Vec<Arc<Script>>,
    /// The runs for questions that name a chat, in turn.
    pub follow_ups: Vec<Arc<Script>>,
}

struct Service {
    scripts: Scripts,
    playback: Playback,
    /// There is one chat, so all clients share this.
    progress: Mutex<Progress>,
}

struct Progress {
    chat: Chat,
    /// Since the question that began the chat.
    follow_ups: usize,
    /// Since the last question.
    continuations: usize,
    /// Since the last question or answer.
    reconnects: usize,
}

type Shared = State<Arc<Service>>;

pub fn router(scripts: Scripts, playback: Playback) -> Router {
    const MESSAGE: &str = "/v1/ai/agents/{agent}/conversations/{chat}/messages/{message}";
    let chat = Chat::beginning_with(Arc::clone(&scripts.first[0]));
    let progress = Mutex::new(Progress { chat, follow_ups: 0, continuations: 0, reconnects: 0 });
    Router::new()
        .route("/v1/ai/workspaces", get(workspaces))
        .route("/v1/ai/workspaces/{workspace}/agents", get(agents))
        .route("/v1/ai/agents", get(agents))
        .route("/v1/ai/agents/{agent}/conversations", post(ask))
        .route(&format!("{MESSAGE}/continue"), post(resume))
        .route(&format!("{MESSAGE}/reconnect"), post(reconnect))
        .route("/v1/ai/chats", get(chats))
        .route("/v1/ai/chats/{chat}", get(stored_chat))
        .fallback(async || no_route())
        .with_state(Arc::new(Service { scripts, playback, progress }))
}

fn no_route() -> Response {
    failure(StatusCode::NOT_FOUND, 404_000, "no such route")
}

async fn workspaces() -> Response {
    success(&json!({"workspaces": [{"id": "1", "name": "Replay", "created_at": 1, "updated_at": 2}]}))
}

async fn agents() -> Response {
    let agent = json!({
        "uid": AGENT_UID, "name": "Replay", "description": "Plays stream files", "mode": "chat", "icon": "",
        "is_published": true, "published_at": 3, "created_at": 1, "updated_at": 2,
    });
    success(&json!({"total": 1, "agents": [agent]}))
}

async fn ask(State(service): Shared, headers: HeaderMap, body: Bytes) -> Response {
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let mut progress = service.progress();
    if let Some(parent) = body["parent_message_id"].as_str().and_then(|id| progress.chat.round(id))
        && parent.script.status() != ConversationStatus::Succeeded
    {
        return failure(StatusCode::BAD_REQUEST, 400_000, "the parent message did not succeed");
    }
    let Scripts { first, follow_ups } = &service.scripts;
    let is_follow_up = body["chat_uid"].is_string();
    let script = if is_follow_up && !follow_ups.is_empty() {
        nth_or_last(follow_ups, progress.follow_ups)
    } else {
        Arc::clone(&first[0])
    };
    if is_follow_up {
        progress.follow_ups += 1;
    } else {
        progress.follow_ups = 0;
        progress.chat = Chat::beginning_with(Arc::clone(&script));
    }
    progress.continuations = 0;
    progress.reconnects = 0;
    progress.chat.ask(body["query"].as_str().unwrap_or_default(), Arc::clone(&script));
    service.answer(script, &headers)
}

// Each POST reads its body, or closing the connection could reset it under the client.
async fn resume(State(service): Shared, headers: HeaderMap, _body: Bytes) -> Response {
    if service.scripts.first.len() == 1 {
        return failure(StatusCode::BAD_REQUEST, 400_000, "no file was given for a continued run");
    }
    let mut progress = service.progress();
    progress.continuations += 1;
    progress.reconnects = 0;
    let script = nth_or_last(&service.scripts.first, progress.continuations);
    progress.chat.resume(Arc::clone(&script));
    service.answer(script, &headers)
}

async fn reconnect(
    State(service): Shared,
    Path((_agent, chat_uid, message_id)): Path<(String, String, String)>,
    _body: Bytes,
) -> Response {
    if service.playback.no_reconnect {
        return no_route();
    }
    let mut progress = service.progress();
    progress.reconnects += 1;
    let chat = &progress.chat;
    let round = match chat.round(&message_id) {
        Some(round) => round,
        None if chat_uid == chat.uid() => return failure(StatusCode::NOT_FOUND, 404_000, "no such message"),
        // Ids that were made up for a test mean the latest run, as they do in `continue`.
        None => chat.last(),
    };
    service.playback.stream(Arc::clone(&round.script), round.frames_produced(&service.playback), progress.reconnects)
}

async fn chats(State(service): Shared, Query(query): Query<HashMap<String, String>>) -> Response {
    let is_first_page = query.get("page").is_none_or(|page| page == "1");
    let is_excluded = query.get("exclude_agent_uids").is_some_and(|uids| uids.split(',').any(|uid| uid == AGENT_UID));
    let page = if is_first_page && !is_excluded { vec![service.progress().chat.summary()] } else { Vec::new() };
    success(&json!({"chats": page}))
}

async fn stored_chat(State(service): Shared) -> Response {
    success(&service.progress().chat.stored(&service.playback))
}

fn nth_or_last(scripts: &[Arc<Script>], index: usize) -> Arc<Script> {
    Arc::clone(&scripts[index.min(scripts.len() - 1)])
}

impl Service {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, script: Arc<Script>, headers: &HeaderMap) -> Response {
        let accepts = headers.get(header::ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
        if accepts.contains("text/event-stream") {
            self.playback.stream(script, 1, 0)
        } else {
            success(&script.whole_run())
        }
    }
}
