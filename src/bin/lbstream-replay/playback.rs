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
    /// Drop each run's first connection after this many bytes; give it again for each further connection
    #[arg(long, value_name = "BYTES", conflicts_with = "stall_at")]
    drop_at: Vec<usize>,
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

    /// The byte at which a run's connection with this number, from 0, stops.
    pub fn cut(&self, connection: usize, len: usize) -> Option<usize> {
        self.drop_at.get(connection).copied().or(self.stall_at.filter(|_| connection == 0)).filter(|&at| at <= len)
    }

    pub fn stream(&self, script: Arc<Script>, produced: usize, connection: usize) -> Response {
        let cut = self.cut(connection, script.len);
        let headers = [("content-type", "text/event-stream"), ("x-trace-id", "replay")];
        (headers, self.body(Arc::clone(&script.frames), produced, cut)).into_response()
    }

    /// Breaks the connection before even the reply's head has left.
    pub fn hang_up() -> Body {
        Body::from_stream(stream::iter([Err::<Bytes, _>(io::Error::other("dropped on purpose"))]))
    }

    /// Sends the first `produced` frames at once, and stops at the byte `cut` if there is one.
    pub fn body(&self, frames: Arc<[Bytes]>, produced: usize, cut: Option<usize>) -> Body {
        let pace = Duration::from_millis(self.pace.into());
        let frames = stream::unfold((frames, 0, cut.unwrap_or(usize::MAX)), move |(frames, at, left)| async move {
            let frame = frames.get(at).filter(|_| left > 0)?;
            let frame = frame.slice(..frame.len().min(left));
            if at >= produced && !pace.is_zero() {
                tokio::time::sleep(pace).await;
            }
            let left = left - frame.len();
            Some((Ok(frame), (frames, at + 1, left)))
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
        Body::from_stream(frames.chain(fault))
    }
}
