//! The service's routes, answered from stream files.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::Playback;
use crate::script::Script;

struct Service {
    scripts: Vec<Script>,
    playback: Playback,
    /// The script that was played last. There is one chat, so all clients share this.
    current: AtomicUsize,
}

type Shared = State<Arc<Service>>;

pub fn router(scripts: Vec<Script>, playback: Playback) -> Router {
    const MESSAGE: &str = "/v1/ai/agents/{agent}/conversations/{chat}/messages/{message}";
    let service = Arc::new(Service { scripts, playback, current: AtomicUsize::new(0) });
    Router::new()
        .route("/v1/ai/workspaces", get(workspaces))
        .route("/v1/ai/workspaces/{workspace}/agents", get(agents))
        .route("/v1/ai/agents", get(agents))
        .route("/v1/ai/agents/{agent}/conversations", post(ask))
        .route(&format!("{MESSAGE}/continue"), post(resume))
        .route(&format!("{MESSAGE}/reconnect"), post(reconnect))
        .route("/v1/ai/chats/{chat}", get(chat))
        .fallback(async || no_route())
        .layer(middleware::from_fn_with_state(Arc::clone(&service), log))
        .with_state(service)
}

async fn log(State(service): Shared, request: Request, next: Next) -> Response {
    if service.playback.verbose {
        eprintln!("{} {}", request.method(), request.uri().path());
    }
    next.run(request).await
}

fn wrapped(status: StatusCode, code: u32, message: &str, data: Value) -> Response {
    let body = json!({"code": code, "message": message, "data": data}).to_string();
    (status, [("content-type", "application/json"), ("x-trace-id", "replay")], body).into_response()
}

fn success(data: Value) -> Response {
    wrapped(StatusCode::OK, 0, "success", data)
}

fn no_route() -> Response {
    wrapped(StatusCode::NOT_FOUND, 404_000, "no such route", Value::Null)
}

async fn workspaces() -> Response {
    success(json!({"workspaces": [{"id": "1", "name": "Replay", "created_at": 1, "updated_at": 2}]}))
}

async fn agents() -> Response {
    let agent = json!({
        "uid": "replay", "name": "Replay", "description": "Plays stream files", "mode": "chat", "icon": "",
        "is_published": true, "published_at": 3, "created_at": 1, "updated_at": 2,
    });
    success(json!({"total": 1, "agents": [agent]}))
}

// Each POST reads its body, or closing the connection could reset it under the client.
async fn ask(State(service): Shared, headers: HeaderMap, _body: Bytes) -> Response {
    service.start(0, &headers)
}

async fn resume(State(service): Shared, headers: HeaderMap, _body: Bytes) -> Response {
    if service.scripts.len() == 1 {
        return wrapped(StatusCode::BAD_REQUEST, 400_000, "no file was given for a continued run", Value::Null);
    }
    let script = (service.current.load(Ordering::SeqCst) + 1).min(service.scripts.len() - 1);
    service.start(script, &headers)
}

async fn reconnect(State(service): Shared, _body: Bytes) -> Response {
    if service.playback.no_reconnect {
        return no_route();
    }
    let script = service.current.load(Ordering::SeqCst);
    service.play(script, None)
}

async fn chat(State(service): Shared) -> Response {
    success(json!({"messages": [service.scripts[service.current.load(Ordering::SeqCst)].stored_message()]}))
}

impl Service {
    fn start(self: Arc<Self>, script: usize, headers: &HeaderMap) -> Response {
        self.current.store(script, Ordering::SeqCst);
        let accepts = headers.get(header::ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
        if !accepts.contains("text/event-stream") {
            return success(self.scripts[script].whole_run());
        }
        let cut = self.playback.drop_at.or(self.playback.stall_at).filter(|&at| at <= self.scripts[script].len);
        self.play(script, cut)
    }

    /// Streams a script, up to the byte `cut` if there is one.
    fn play(self: Arc<Self>, script: usize, cut: Option<usize>) -> Response {
        let (pace, stalls) = (Duration::from_millis(self.playback.pace), self.playback.stall_at.is_some());
        let frames = stream::unfold((self, 0, cut.unwrap_or(usize::MAX)), move |(service, at, left)| async move {
            let frame = service.scripts[script].frames.get(at).filter(|_| left > 0)?;
            let frame = frame.slice(..frame.len().min(left));
            if at > 0 && !pace.is_zero() {
                tokio::time::sleep(pace).await;
            }
            let left = left - frame.len();
            Some((Ok(frame), (service, at + 1, left)))
        });
        let fault = stream::iter(cut).then(move |_| async move {
            // What was sent must leave first: the server discards its buffer on an error.
            tokio::time::sleep(Duration::from_millis(2)).await;
            if stalls {
                std::future::pending::<()>().await;
            }
            Err::<Bytes, _>(io::Error::other("dropped on purpose"))
        });
        ([("content-type", "text/event-stream"), ("x-trace-id", "replay")], Body::from_stream(frames.chain(fault)))
            .into_response()
    }
}
