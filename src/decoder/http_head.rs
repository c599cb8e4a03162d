//! What a reply's HTTP status and headers add to its error.

use std::time::{Duration, SystemTime};

use crate::dialect::cause_of;
use crate::error::excerpt;
use crate::event::{AgentErrorPayload, ErrorCause};
use crate::field::Text;

/// The first that a reply has counts.
pub(crate) const REQUEST_ID_HEADERS: [&str; 7] = [
    "request-id",
    "x-request-id",
    "x-amzn-requestid",
    "apim-request-id",
    "mistral-correlation-id",
    "x-trace-id",
    "x-kong-request-id",
];

#[derive(Clone, Default)]
pub(crate) struct HttpHead {
    /// 0 until it is told.
    pub status: u16,
    /// With its header's index in `REQUEST_ID_HEADERS`.
    request_id: Option<(usize, Text)>,
    retry_after: Option<Duration>,
    exact_retry_after: Option<Duration>,
    error_type: Text,
}

/// The wait that a `Retry-After` asks for, in seconds or until a date.
pub(crate) fn retry_after(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok().or((seconds > 0.0).then_some(Duration::MAX));
    }
    let date = httpdate::parse_http_date(value.trim()).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

impl HttpHead {
    /// Whether the body is no stream, but says what went wrong.
    pub fn is_failure(&self) -> bool {
        self.status >= 300
    }

    pub fn add_header(&mut self, name: &str, value: &str) {
        let (name, value) = (name.trim().to_ascii_lowercase(), value.trim());
        match name.as_str() {
            "retry-after" => self.retry_after = retry_after(value),
            // Azure says 0 here beside a whole second there.
            "retry-after-ms" => {
                self.exact_retry_after = retry_after(value).map(|it| it / 1000).filter(|it| !it.is_zero())
            }
            "x-amzn-errortype" => self.error_type = value.split(':').next().unwrap_or_default().into(),
            _ => {
                if let Some(rank) = REQUEST_ID_HEADERS.iter().position(|known| *known == name)
                    && self.request_id.as_ref().is_none_or(|(known, _)| rank < *known)
                {
                    self.request_id = Some((rank, value.into()));
                }
            }
        }
    }

    pub fn request_id(&self) -> Text {
        self.request_id.as_ref().map(|(_, id)| id.clone()).unwrap_or_default()
    }

    pub fn add_to(&self, error: &mut AgentErrorPayload) {
        error.http_status = self.status.into();
        error.request_id = self.request_id().or(&error.request_id).clone();
        if let Some(wait) = self.exact_retry_after.or(self.retry_after) {
            error.retry_after_ms = wait.as_millis().min(i64::MAX as u128) as u64;
        }
        error.error_type = error.error_type.or(&self.error_type).clone();
        error.code = error.code.or(&self.error_type).clone();
        // These may have come from a part of the body that the event does not keep.
        let is_settled = matches!(error.cause, ErrorCause::Quota | ErrorCause::Auth);
        let is_overflow = error.cause == ErrorCause::ContextOverflow && self.status != 429;
        if self.is_failure() && !is_settled && !is_overflow {
            error.cause = cause_of(error, "");
        }
    }

    /// The error for a failure whose `body` has none that can be read, as a proxy's page has not.
    pub fn plain_error(&self, body: &[u8]) -> AgentErrorPayload {
        let mut message = format!("the server answered with the status {}", self.status);
        if !body.trim_ascii().is_empty() {
            message += &format!(": {}", excerpt(body.trim_ascii()));
        }
        AgentErrorPayload { message: message.into(), ..Default::default() }
    }
}
