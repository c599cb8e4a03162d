//! Gives replies that are fixed beforehand, each in its turn.

use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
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
    were_given: Mutex<Vec<bool>>,
    playback: Playback,
}

pub fn last_segment(path: &str) -> String {
    path.rsplit('/').next().unwrap_or_default().into()
}

pub fn router(all: Vec<FixedReply>, playback: Playback) -> Router {
    let were_given = Mutex::new(vec![false; all.len()]);
    Router::new().fallback(answer).with_state(Arc::new(Replies { all, were_given, playback }))
}

/// The first reply that fits and was not given yet, or else the last that fits.
async fn answer(State(replies): State<Arc<Replies>>, method: Method, uri: Uri, _body: Bytes) -> Response {
    let asked = (method, last_segment(uri.path()));
    let mut were_given = replies.were_given.lock().unwrap_or_else(PoisonError::into_inner);
    let mut fitting =
        (0..replies.all.len()).filter(|&at| replies.all[at].request.as_ref().is_none_or(|it| *it == asked));
    let Some(at) = fitting.clone().find(|&at| !were_given[at]).or(fitting.next_back()) else {
        return failure(StatusCode::NOT_FOUND, 404_000, "no reply is known for this route");
    };
    were_given[at] = true;
    let reply = &replies.all[at];
    let Some(status) = reply.status else { return Playback::hang_up().into_response() };
    let len = reply.pieces.iter().map(Bytes::len).sum();
    let body = replies.playback.body(reply.pieces.as_slice().into(), 1, (!reply.is_whole).then_some(len));
    (status, reply.headers.clone(), body).into_response()
}
