//! Gives replies that are fixed beforehand, each in its turn.

use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};

use crate::playback::Playback;
use crate::reply::failure;

#[derive(Default)]
pub struct FixedReply {
    /// The method, and the path's last segment. The ids before that may differ from run to run.
    pub request: Option<(Method, String)>,
    /// None if the connection breaks before the reply's head.
    pub status: Option<StatusCode>,
    pub headers: HeaderMap,
    pub pieces: Vec<Bytes>,
    pub is_whole: bool,
}

struct Replies {
    all: Vec<FixedReply>,
    progress: Mutex<Progress>,
    playback: Playback,
}

struct Progress {
    were_given: Vec<bool>,
    streams: usize,
}

pub fn last_segment(path: &str) -> String {
    path.rsplit('/').next().unwrap_or_default().into()
}

pub fn router(all: Vec<FixedReply>, playback: Playback) -> Router {
    let progress = Mutex::new(Progress { were_given: vec![false; all.len()], streams: 0 });
    Router::new().fallback(answer).layer(DefaultBodyLimit::disable()).with_state(Arc::new(Replies {
        all,
        progress,
        playback,
    }))
}

/// The first reply that fits and was not given yet, or else the last that fits.
async fn answer(State(replies): State<Arc<Replies>>, method: Method, uri: Uri, _body: Bytes) -> Response {
    let asked = (method, last_segment(uri.path()));
    let mut progress = replies.progress.lock().unwrap_or_else(PoisonError::into_inner);
    let mut fitting =
        (0..replies.all.len()).filter(|&at| replies.all[at].request.as_ref().is_none_or(|it| *it == asked));
    let Some(at) = fitting.clone().find(|&at| !progress.were_given[at]).or(fitting.next_back()) else {
        return failure(StatusCode::NOT_FOUND, 404_000, "no reply is known for this route");
    };
    let reply = &replies.all[at];
    let Some(status) = reply.status else {
        progress.were_given[at] = true;
        return Playback::hang_up().into_response();
    };
    let len = reply.pieces.iter().map(Bytes::len).sum();
    let mut fault = None;
    if status.is_success() {
        fault = replies.playback.cut(progress.streams, len);
        progress.streams += 1;
    }
    // A reply that was cut on purpose is given again, as to a turn that is tried again.
    progress.were_given[at] = fault.is_none();
    let body = replies.playback.body(reply.pieces.as_slice().into(), 1, fault.or((!reply.is_whole).then_some(len)));
    (status, reply.headers.clone(), body).into_response()
}
