//! One HTTP reply: its bounded body, and its errors.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::time::Duration;

use http::Response;
use http::header::{AsHeaderName, CONTENT_TYPE, RETRY_AFTER};
use hyper::body::{Body, Bytes, Incoming};
use tokio::time::{Instant, timeout};
use tower::timeout::error::Elapsed;
use url::Url;

use super::recording::RecordedExchange;
use crate::decoder::{REQUEST_ID_HEADERS, retry_after};
use crate::error::{Error, ErrorKind};
use crate::field::Text;
use crate::secrets::Secrets;

/// An error names it as its trace id, whichever other ids a proxy has added.
const TRACE_ID_HEADER: &str = "x-trace-id";
/// A burst is read in pieces of about this size, so that the decoder's buffer stays small.
pub(crate) const USUAL_PIECE: usize = 3 << 10;

/// Comments alone keep a stream alive for so many times the limit on silence.
const SILENCES_OF_COMMENTS: u32 = 4;

pub(crate) struct HttpReply {
    pub url: Url,
    pub response: Response<Incoming>,
    pub secrets: Secrets,
    recorded: Option<Box<RecordedExchange>>,
    /// What the last chunk has beyond the piece that was given of it.
    rest: Bytes,
    /// The proxy that the request went through.
    pub proxy: Option<String>,
    /// Since when only comments and blank lines have come.
    idle_since: Option<Instant>,
    is_in_comment: bool,
}

/// What a stream has next.
pub(crate) enum Piece {
    Bytes(Bytes),
    /// No more will come. The cause matters only if the run had no outcome.
    Stopped(Error),
}

impl HttpReply {
    pub(super) fn new(
        url: Url,
        response: Response<Incoming>,
        secrets: Secrets,
        mut recorded: Option<Box<RecordedExchange>>,
    ) -> Self {
        if let Some(recorded) = &mut recorded {
            recorded.head(&response);
        }
        Self {
            url,
            response,
            secrets,
            recorded,
            rest: Bytes::new(),
            proxy: None,
            idle_since: None,
            is_in_comment: false,
        }
    }

    /// The id under which the service logged the request.
    pub fn request_id(&self) -> Text {
        let id = REQUEST_ID_HEADERS.iter().map(|&name| self.header(name)).find(|id| !id.is_empty());
        self.secrets.hide(id.unwrap_or_default())
    }

    async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let frame = poll_fn(|cx| Pin::new(self.response.body_mut()).poll_frame(cx)).await;
        // A frame without data holds the trailers, which end the body.
        let chunk = frame.transpose().map(|frame| frame?.into_data().ok()).map_err(|cause| network_error(&cause));
        match (&mut self.recorded, &chunk) {
            (None, _) => {}
            (Some(recorded), Ok(Some(bytes))) => recorded.bytes(bytes),
            (Some(recorded), Ok(None)) => recorded.end("whole"),
            (Some(recorded), Err(_)) => recorded.end("broken"),
        }
        chunk
    }

    fn header(&self, name: impl AsHeaderName) -> &str {
        self.response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// Proxies mislabel streams, so all counts as one that is not labelled as a document.
    pub fn is_stream(&self) -> bool {
        let media_type = self.header(CONTENT_TYPE).to_ascii_lowercase();
        self.response.status().is_success() && !media_type.starts_with("application/json") && !self.is_page()
    }

    pub fn is_page(&self) -> bool {
        self.header(CONTENT_TYPE).to_ascii_lowercase().contains("html")
    }

    /// Adds what identifies this reply to an error, and takes credentials out of it.
    pub fn describe(&self, mut error: Error) -> Error {
        error.0.http_status = self.response.status().as_u16();
        error.0.trace_id = match self.header(TRACE_ID_HEADER) {
            "" => self.request_id(),
            id => id.into(),
        };
        error.0.retry_after = retry_after(self.header(RETRY_AFTER));
        match self.remark_on_proxy() {
            Some(remark) => self.secrets.hide_in(error.within(remark)),
            None => self.secrets.hide_in(error),
        }
    }

    /// Set if a proxy may have given this reply itself.
    pub fn remark_on_proxy(&self) -> Option<String> {
        let may_be_its_own = self.url.scheme() == "http" && !self.response.status().is_success();
        self.proxy.as_ref().filter(|_| may_be_its_own).map(|proxy| format!("through the proxy {proxy}"))
    }

    pub async fn next_piece(&mut self) -> Piece {
        if self.rest.is_empty() {
            match self.chunk().await {
                Ok(Some(bytes)) => {
                    self.note_content(&bytes);
                    self.rest = bytes;
                }
                Ok(None) => return Piece::Stopped(Error::truncated()),
                Err(error) => return Piece::Stopped(error.within("the stream broke")),
            }
        }
        let line_end = self.rest.get(USUAL_PIECE..).and_then(|tail| memchr::memchr(b'\n', tail));
        match line_end {
            Some(at) => Piece::Bytes(self.rest.split_to(USUAL_PIECE + at + 1)),
            None => Piece::Bytes(std::mem::take(&mut self.rest)),
        }
    }

    /// The stream counts as broken once it has been silent for `patience`.
    pub async fn next_piece_within(&mut self, patience: Duration) -> Piece {
        let silence =
            |words: &str, time| Piece::Stopped(Error::new(ErrorKind::Timeout, format!("{words} for {time:?}")));
        let Ok(piece) = timeout(patience, self.next_piece()).await else {
            return silence("the stream was silent", patience);
        };
        match self.idle_since.map(|since| since.elapsed()) {
            Some(idle) if idle > patience * SILENCES_OF_COMMENTS => {
                silence("the stream had nothing but keep-alives", patience * SILENCES_OF_COMMENTS)
            }
            _ => piece,
        }
    }

    fn note_content(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                b'\n' | b'\r' => self.is_in_comment = false,
                b':' => self.is_in_comment = true,
                _ if self.is_in_comment || byte == b' ' => {}
                _ => {
                    self.idle_since = None;
                    return;
                }
            }
        }
        self.idle_since.get_or_insert_with(Instant::now);
    }

    pub async fn read_body(&mut self, limit: usize) -> Result<Vec<u8>, Error> {
        let too_large = || Error::new(ErrorKind::Limit, format!("the reply is over the size limit of {limit} bytes"));
        if self.response.body().size_hint().exact().is_some_and(|length| length > limit as u64) {
            return Err(too_large());
        }
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            if chunk.len() > limit - body.len() {
                return Err(too_large());
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }
}

/// A page that is not the service's is what a Wi-Fi portal serves until the user signs in.
pub(crate) fn is_outage(error: &Error) -> bool {
    let is_unreached = matches!(error.kind(), ErrorKind::Network | ErrorKind::Timeout | ErrorKind::WrongFormat);
    is_unreached || matches!(error.http_status(), 300..400 | 408 | 500..)
}

/// Has the whole chain of causes, since the outermost seldom says what happened.
pub(super) fn network_error(cause: &(dyn std::error::Error + 'static)) -> Error {
    let chain = || std::iter::successors(Some(cause), |cause| cause.source());
    let timed_out = |cause: &io::Error| cause.kind() == io::ErrorKind::TimedOut;
    let is_timeout = chain().any(|cause| cause.is::<Elapsed>() || cause.downcast_ref().is_some_and(timed_out));
    let words = chain().map(ToString::to_string).collect::<Vec<_>>().join(": ");
    Error::new(if is_timeout { ErrorKind::Timeout } else { ErrorKind::Network }, words)
}
