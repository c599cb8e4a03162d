//! What the service wraps each reply in, and the codes that it has for errors.

use serde::Deserialize;

use crate::client::http::reply::{HttpReply, is_outage};
use crate::dialect::cause_of_status;
use crate::error::{Error, ErrorKind, excerpt};
use crate::event::ErrorCause;
use crate::field::{Json, Text};
use crate::json::lenient;

const RATE_LIMIT_CODE: i64 = 429_002;
const REFUSED_TOKEN_CODE: i64 = 401_004;
const NO_ROUTE_CODE: i64 = 404_000;

#[derive(Deserialize)]
struct Wrapper {
    code: Option<Text>,
    #[serde(default)]
    message: Text,
    #[serde(default)]
    data: Json,
}

/// Reads the body, and gives the `data` in its wrapper.
pub(super) async fn read_data(reply: &mut HttpReply, limit: usize) -> Result<Json, Error> {
    let body = reply.read_body(limit).await.map_err(|error| reply.describe(error))?;
    unwrap_body(reply, &body).map_err(|mut error| {
        error.0.excerpt = excerpt(&body);
        reply.describe(error)
    })
}

fn unwrap_body(reply: &HttpReply, body: &[u8]) -> Result<Json, Error> {
    let status = reply.response.status();
    let (kind, remark) = match lenient::read(&lenient::document(&String::from_utf8_lossy(body))) {
        Ok(Wrapper { code: Some(code), message, .. }) if code != "0" => {
            return Err(Error::service(&code, &message));
        }
        Ok(Wrapper { code: Some(_), data, .. }) if status.is_success() => return Ok(data),
        _ if status.is_success() => (ErrorKind::WrongFormat, ", but not with the service's JSON"),
        _ if status.is_redirection() => (ErrorKind::Http, "; redirects are not followed"),
        _ => (ErrorKind::Http, ""),
    };
    let quote = if body.is_empty() { String::new() } else { format!(": {}", excerpt(body)) };
    Err(Error::new(kind, format!("the server answered {status}{remark}{quote}")))
}

pub(super) fn is_rate_limit(error: &Error) -> bool {
    error.http_status() == 429 || error.code() == RATE_LIMIT_CODE
}

pub(super) fn is_refused_token(error: &Error) -> bool {
    error.http_status() == 401 || error.code() == REFUSED_TOKEN_CODE
}

pub(super) fn is_missing_route(error: &Error) -> bool {
    error.http_status() == 404 || error.code() == NO_ROUTE_CODE
}

pub(super) fn is_bad_request(error: &Error) -> bool {
    error.kind() == ErrorKind::InvalidArgument || error.http_status() == 400 || error.code() / 1000 == 400
}

/// Whether to ask again later might help.
pub(super) fn is_temporary(error: &Error) -> bool {
    is_outage(error) || is_rate_limit(error)
}

/// The service's codes start with the HTTP status that they stand for.
pub(super) fn cause_of_code(code: &str) -> Option<ErrorCause> {
    cause_of_status(code.parse::<u32>().ok()? / 1000)
}
