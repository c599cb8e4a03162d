//! Sends requests, and repeats those that the service cannot have acted on.

use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use reqwest::header::{ACCEPT, ACCEPT_LANGUAGE, CONTENT_TYPE};
use serde::de::DeserializeOwned;

use super::config::{Config, Timeout};
use super::reply::{HttpReply, network_error};
use crate::error::{Error, ErrorKind};
use crate::field::Json;
use crate::json::lenient;

const RATE_LIMIT_CODE: i64 = 429_002;
const CONNECT_RETRIES: u32 = 2;

/// Percent-encodes an id into one path segment. `name` is the argument's.
pub(super) fn segment(name: &str, id: &str) -> Result<String, Error> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    match id {
        "" | "." | ".." => Err(Error::invalid_argument(format!("`{name}` cannot be \"{id}\""))),
        _ => Ok(utf8_percent_encode(id, RESERVED).to_string()),
    }
}

#[derive(Default)]
pub(super) struct ApiRequest {
    pub path: String,
    pub query: Vec<(&'static str, String)>,
    /// A request with a body is a POST.
    pub body: Option<Json>,
    /// Recovery has its own schedule, so its requests are tried once.
    pub single_try: bool,
}

/// What came in answer to a request for a stream.
pub(super) enum Opened {
    Stream(HttpReply),
    Whole(HttpReply, Json),
}

/// Why a try failed, and whether that leaves it safe to try again.
struct Failure {
    error: Error,
    retries: u32,
    retry_after: Option<Duration>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, retries: 0, retry_after: None }
    }
}

pub(super) fn is_rate_limit(error: &Error) -> bool {
    error.http_status() == 429 || error.code() == RATE_LIMIT_CODE
}

#[derive(Debug)]
pub(super) struct Transport {
    http: reqwest::Client,
    pub config: Config,
}

impl Transport {
    pub fn new(config: &Config) -> Result<Self, Error> {
        config.check()?;
        Ok(Self { http: config.endpoint.http_client(config.timeout(Timeout::Connect))?, config: config.clone() })
    }

    /// Sends a request, and reads the `data` of its reply.
    pub async fn fetch<T: DeserializeOwned>(&self, request: &ApiRequest, within: Timeout) -> Result<T, Error> {
        match self.send(request, false, within).await? {
            Opened::Whole(reply, data) => {
                lenient::read_value(&data).map_err(|error| reply.describe(error.within("the reply")))
            }
            Opened::Stream(_) => unreachable!("no stream was asked for"),
        }
    }

    pub async fn open_stream(&self, request: &ApiRequest) -> Result<Opened, Error> {
        self.send(request, true, Timeout::Silence).await
    }

    async fn send(&self, request: &ApiRequest, streamed: bool, within: Timeout) -> Result<Opened, Error> {
        let (limit, longest) = (self.config.timeout(within), self.config.timeout(Timeout::LongestRetryDelay));
        let mut backoff = self.config.timeout(Timeout::RetryDelay).min(longest);
        let mut retried = 0;
        loop {
            let failure = match tokio::time::timeout(limit, self.try_once(request, streamed)).await {
                Ok(Ok(opened)) => return Ok(opened),
                Ok(Err(failure)) => failure,
                Err(_) => return Err(Error::new(ErrorKind::Timeout, format!("the server gave no reply in {limit:?}"))),
            };
            if request.single_try
                || retried >= failure.retries
                || failure.retry_after.is_some_and(|wait| wait > longest)
            {
                return Err(failure.error);
            }
            // The jitter keeps calls that were refused together from coming back together.
            tokio::time::sleep(failure.retry_after.unwrap_or(backoff) + backoff.mul_f64(fastrand::f64() / 4.0)).await;
            (backoff, retried) = ((backoff * 2).min(longest), retried + 1);
        }
    }

    async fn try_once(&self, request: &ApiRequest, streamed: bool) -> Result<Opened, Failure> {
        let mut http_request = self.build(request, streamed)?;
        let secrets = self.config.credentials.authorize(&mut http_request).await?;
        let response = self.http.execute(http_request).await.map_err(|cause| {
            let retries = if cause.is_connect() { self.config.retries.min(CONNECT_RETRIES) } else { 0 };
            Failure { error: secrets.hide_in(network_error(cause)), retries, retry_after: None }
        })?;
        let mut reply = HttpReply { response, secrets };
        if streamed && reply.is_stream() {
            return Ok(Opened::Stream(reply));
        }
        match reply.data(self.config.reply_limit).await {
            Ok(data) => Ok(Opened::Whole(reply, data)),
            Err(error) if is_rate_limit(&error) => {
                Err(Failure { error, retries: self.config.retries, retry_after: reply.retry_after() })
            }
            Err(error) => Err(error.into()),
        }
    }

    fn build(&self, request: &ApiRequest, streamed: bool) -> Result<reqwest::Request, Error> {
        let mut url = self.config.endpoint.url_of(&request.path)?;
        if !request.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&request.query);
        }
        let builder = match &request.body {
            Some(body) => self.http.request(Method::POST, url).body(body.to_string()),
            None => self.http.request(Method::GET, url),
        };
        builder
            .header(CONTENT_TYPE, "application/json; charset=utf-8")
            .header(ACCEPT, if streamed { "text/event-stream" } else { "application/json" })
            .header(ACCEPT_LANGUAGE, self.config.language.tag())
            .build()
            .map_err(network_error)
    }
}
