//! One HTTP reply: its bounded body, and its errors.

use std::time::Duration;

use hyper::body::Bytes;
use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};

use super::secrets::Secrets;
use crate::decoder::retry_after;
use crate::error::{Error, ErrorKind};

pub(crate) struct HttpReply {
    pub response: Response,
    pub secrets: Secrets,
    /// The header with the id under which the service logged the request.
    pub id_header: &'static str,
}

/// What a stream has next.
pub(crate) enum Piece {
    Bytes(Bytes),
    /// No more will come. The cause matters only if the run had no outcome.
    Stopped(Error),
}

impl HttpReply {
    fn header(&self, name: impl reqwest::header::AsHeaderName) -> &str {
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
        error.0.trace_id = self.header(self.id_header).into();
        error.0.retry_after = retry_after(self.header(RETRY_AFTER));
        self.secrets.hide_in(error)
    }

    pub async fn next_piece(&mut self) -> Piece {
        match self.response.chunk().await {
            Ok(Some(bytes)) => Piece::Bytes(bytes),
            Ok(None) => Piece::Stopped(Error::truncated()),
            Err(cause) => Piece::Stopped(network_error(cause).within("the stream broke")),
        }
    }

    pub async fn next_piece_within(&mut self, patience: Duration) -> Piece {
        let silence = || Error::new(ErrorKind::Timeout, format!("the stream was silent for {patience:?}"));
        tokio::time::timeout(patience, self.next_piece()).await.unwrap_or_else(|_| Piece::Stopped(silence()))
    }

    pub async fn read_body(&mut self, limit: usize) -> Result<Vec<u8>, Error> {
        let too_large = || Error::new(ErrorKind::Limit, format!("the reply is over the size limit of {limit} bytes"));
        if self.response.content_length().is_some_and(|length| length > limit as u64) {
            return Err(too_large());
        }
        let mut body = Vec::new();
        while let Some(chunk) = self.response.chunk().await.map_err(network_error)? {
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

pub(crate) fn network_error(cause: reqwest::Error) -> Error {
    let kind = if cause.is_timeout() { ErrorKind::Timeout } else { ErrorKind::Network };
    Error::new(kind, causes(&cause))
}

/// The whole chain, since the outermost error seldom names the cause.
pub(crate) fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
