//! How a stream file is played: its pace, and the faults to put into it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use clap::Args;
use futures_util::{StreamExt, stream};

use crate::script::Script;

#[derive(Args)]
pub struct Playback {
    /// Wait this long between frames
    #[arg(long, value_name = "MS", default_value_t = 0)]
    pace: u32,
    /// Drop each run's first connection after this many bytes
    #[arg(long, value_name = "BYTES", conflicts_with = "stall_at")]
    drop_at: Option<usize>,
    /// Fall silent on each run's first connection after this many bytes
    #[arg(long, value_name = "BYTES")]
    stall_at: Option<usize>,
    /// Answer `reconnect` with 404, so that a client must read the chat
    #[arg(long)]
    pub no_reconnect: bool,
}

impl Playback {
    /// How many frames a run has produced after this long, whether anyone listens or not.
    pub fn frames_after(&self, time: Duration) -> usize {
        let paces = time.as_millis().checked_div(self.pace.into());
        paces.and_then(|paces| usize::try_from(paces + 1).ok()).unwrap_or(usize::MAX)
    }

    pub fn first_stream(&self, script: Arc<Script>) -> Response {
        let cut = self.drop_at.or(self.stall_at).filter(|&at| at <= script.len);
        self.stream(script, 1, cut)
    }

    /// Sends the first `produced` frames at once, and stops at the byte `cut` if there is one.
    pub fn stream(&self, script: Arc<Script>, produced: usize, cut: Option<usize>) -> Response {
        let pace = Duration::from_millis(self.pace.into());
        let frames = stream::unfold((script, 0, cut.unwrap_or(usize::MAX)), move |(script, at, left)| async move {
            let frame = script.frames.get(at).filter(|_| left > 0)?;
            let frame = frame.slice(..frame.len().min(left));
            if at >= produced && !pace.is_zero() {
                tokio::time::sleep(pace).await;
            }
            let left = left - frame.len();
            Some((Ok(frame), (script, at + 1, left)))
        });
        let stalls = self.stall_at.is_some();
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
