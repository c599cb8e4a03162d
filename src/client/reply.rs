//! One HTTP reply: its bounded body, the service's wrapper around it, and its errors.

use std::time::{Duration, SystemTime};

use hyper::body::Bytes;
use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use serde::Deserialize;

use super::credentials::Secrets;
use crate::error::{Error, ErrorKind, excerpt};
use crate::field::{Json, Text};
use crate::json::lenient;

pub(super) struct HttpReply {
    pub response: Response,
    pub secrets: Secrets,
}

#[derive(Deserialize)]
struct Wrapper {
    code: Option<Text>,
    #[serde(default)]
    message: Text,
    #[serde(default)]
    data: Json,
}

impl HttpReply {
    fn header(&self, name: impl reqwest::header::AsHeaderName) -> &str {
        self.response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// Proxies mislabel streams, so all counts as one that is not labelled as a document.
    pub fn is_stream(&self) -> bool {
        let media_type = self.header(CONTENT_TYPE).to_ascii_lowercase();
        self.response.status().is_success()
            && !media_type.starts_with("application/json")
            && !media_type.contains("html")
    }

    pub fn retry_after(&self) -> Option<Duration> {
        let value = self.header(RETRY_AFTER).trim();
        let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
        value.parse().map(Duration::from_secs).ok().or_else(|| httpdate::parse_http_date(value).ok().map(until))
    }

    /// Adds what identifies this reply to an error, and takes credentials out of it.
    pub fn describe(&self, mut error: Error) -> Error {
        error.0.http_status = self.response.status().as_u16();
        error.0.trace_id = self.header("x-trace-id").into();
        self.secrets.hide_in(error)
    }

    /// The next bytes of a stream. Its end is an error, which matters only if the run had no outcome.
    pub async fn next_piece(&mut self) -> Result<Bytes, Error> {
        let piece = self.response.chunk().await.map_err(|cause| network_error(cause).within("the stream broke"))?;
        piece.ok_or_else(Error::truncated)
    }

    /// Reads the body, and gives the `data` in the service's wrapper.
    pub async fn data(&mut self, limit: usize) -> Result<Json, Error> {
        let body = read_body(&mut self.response, limit).await.map_err(|error| self.describe(error))?;
        self.unwrap_body(&body).map_err(|mut error| {
            error.0.excerpt = excerpt(&body);
            self.describe(error)
        })
    }

    fn unwrap_body(&self, body: &[u8]) -> Result<Json, Error> {
        let status = self.response.status();
        let (kind, complaint) = match lenient::read(&lenient::document(&String::from_utf8_lossy(body))) {
            Ok(Wrapper { code: Some(code), message, .. }) if code != "0" => {
                return Err(Error::service(&code, &message));
            }
            Ok(Wrapper { code: Some(_), data, .. }) if status.is_success() => return Ok(data),
            _ if status.is_success() => (ErrorKind::WrongFormat, ", but not with the service's JSON"),
            _ if status.is_redirection() => (ErrorKind::Http, "; redirects are not followed"),
            _ => (ErrorKind::Http, ""),
        };
        let quote = if body.is_empty() { String::new() } else { format!(": {}", excerpt(body)) };
        Err(Error::new(kind, format!("the server answered {status}{complaint}{quote}")))
    }
}

pub(super) async fn read_body(response: &mut Response, limit: usize) -> Result<Vec<u8>, Error> {
    let too_large = || Error::new(ErrorKind::Limit, format!("the reply is over the size limit of {limit} bytes"));
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return Err(too_large());
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(network_error)? {
        if chunk.len() > limit - body.len() {
            return Err(too_large());
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

pub(super) fn network_error(cause: reqwest::Error) -> Error {
    let kind = if cause.is_timeout() { ErrorKind::Timeout } else { ErrorKind::Network };
    Error::new(kind, causes(&cause))
}

/// The whole chain, since the outermost error seldom names the cause.
pub(super) fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
