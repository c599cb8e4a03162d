//! Sends requests with their credentials, and tells which failures are worth another try.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::client::call::CancelHandle;
use crate::client::http::connection::HttpClient;
use crate::client::http::exchange::{self, Failure};
use crate::client::http::pace::Pace;
use crate::client::http::recording::Recording;
use crate::client::http::reply::HttpReply;
use crate::client::http::request::Request;
use crate::client::http::retry::{Attempt, with_retries};
use crate::client::http::timeouts::Timeout;
use crate::client::longbridge::config::Config;
use crate::client::longbridge::credentials::{Credentials, Proof};
use crate::client::longbridge::wrapper::{is_rate_limit, is_refused_token, read_data};
use crate::error::{Error, ErrorKind};
use crate::field::Json;
use crate::json::lenient;
use crate::runtime::process;
use crate::runtime::waiting::lock;
use crate::stream::CallActivity;

const CONNECT_RETRIES: u32 = 2;
/// The service allows ten requests a second. Recovery takes eight, and leaves two to the program.
const RECOVERY_GAP: Duration = Duration::from_millis(125);

#[derive(Default)]
pub(crate) struct ApiRequest {
    pub path: String,
    pub query: Vec<(&'static str, String)>,
    /// A request with a body is a POST.
    pub body: Option<Json>,
    /// Recovery has its own schedule, so its requests are paced, and repeated only with a new token.
    pub is_recovery: bool,
    /// What the user has entered, and no error or recording may show.
    pub passwords: Vec<String>,
}

/// What came in answer to a request for a stream.
pub(crate) enum Opened {
    Stream(HttpReply),
    Whole(HttpReply, Json),
}

#[derive(Debug)]
pub(crate) struct Transport {
    http: HttpClient,
    pub config: Config,
    /// Those of `config`, until a bearer token is replaced.
    credentials: Mutex<Credentials>,
    recovery_pace: Pace,
    recording: Option<Recording>,
}

impl Transport {
    pub fn new(config: &Config) -> Result<Self, Error> {
        config.check()?;
        let http = config.endpoint.http_client()?;
        let recording = config.recording.as_deref().map(Recording::open).transpose()?;
        let credentials = Mutex::new(config.credentials.clone());
        Ok(Self { http, config: config.clone(), credentials, recovery_pace: Pace::new(RECOVERY_GAP), recording })
    }

    pub fn set_bearer_token(&self, token: &str) -> Result<(), Error> {
        process::refuse_if_forked()?;
        match &mut *lock(&self.credentials) {
            Credentials::Fixed(proof) if proof.secret.is_none() => *proof = Proof::bearer(&proof.key, token),
            _ => return Err(Error::invalid_argument("the client was not made with a bearer token")),
        }
        Ok(())
    }

    /// Sends a request, and reads the `data` of its reply.
    pub async fn fetch<T: DeserializeOwned>(
        &self,
        request: &ApiRequest,
        within: Timeout,
        handle: &CancelHandle,
    ) -> Result<T, Error> {
        let (reply, data) = self.fetch_data(request, within, handle).await?;
        read_reply(&reply, &data)
    }

    pub async fn fetch_data(
        &self,
        request: &ApiRequest,
        within: Timeout,
        handle: &CancelHandle,
    ) -> Result<(HttpReply, Json), Error> {
        match self.send(request, false, within, handle).await? {
            Opened::Whole(reply, data) => Ok((reply, data)),
            Opened::Stream(_) => unreachable!("no stream was asked for"),
        }
    }

    pub async fn open_stream(&self, request: &ApiRequest, handle: &CancelHandle) -> Result<Opened, Error> {
        self.send(request, true, Timeout::Silence, handle).await
    }

    async fn send(
        &self,
        request: &ApiRequest,
        streamed: bool,
        within: Timeout,
        handle: &CancelHandle,
    ) -> Result<Opened, Error> {
        let limit = self.config.timeout(within);
        let timed_out = |_| Error::new(ErrorKind::Timeout, format!("the server gave no reply in {limit:?}"));
        let retries = if request.is_recovery { 0 } else { self.config.retries };
        let has_replaced_token = AtomicBool::new(false);
        let attempt = || async {
            let proof = tokio::time::timeout(limit, self.credentials().proof()).await.map_err(timed_out)??;
            if request.is_recovery {
                self.recovery_pace.wait_for_turn().await;
            }
            let sent = self.try_once(request, streamed, &proof, handle);
            match tokio::time::timeout(limit, sent).await.map_err(timed_out)? {
                Ok(opened) => Ok(Attempt::Done(opened)),
                Err(Failure::NotConnected(error)) => {
                    let most_retries = retries.min(CONNECT_RETRIES);
                    Ok(Attempt::TryLater { error, activity: CallActivity::Reconnecting, most_retries })
                }
                Err(Failure::Other(error)) if is_rate_limit(&error) => {
                    Ok(Attempt::TryLater { error, activity: CallActivity::RateLimited, most_retries: retries })
                }
                Err(Failure::Other(error)) => {
                    if !is_refused_token(&error) || has_replaced_token.swap(true, Ordering::Relaxed) {
                        return Err(error);
                    }
                    log::warn!("call {}: looking for a newer token, after: {error}", handle.number());
                    self.replace_token(&proof, error).await?;
                    Ok(Attempt::TryNow)
                }
            }
        };
        with_retries(&self.config.endpoint.connection.timeouts, handle, attempt).await
    }

    fn credentials(&self) -> Credentials {
        lock(&self.credentials).clone()
    }

    /// Gives back the service's `refusal` if there is no other token to try.
    async fn replace_token(&self, refused: &Proof, mut refusal: Error) -> Result<(), Error> {
        match self.credentials().replace_refused(refused).await {
            Ok(true) => Ok(()),
            Ok(false) => Err(refusal),
            Err(cause) => {
                // The cause says whether to sign in again or only to try later.
                refusal.0.kind = cause.kind();
                Err(refusal.within(format_args!("the token cannot be renewed ({cause})")))
            }
        }
    }

    async fn try_once(
        &self,
        request: &ApiRequest,
        streamed: bool,
        proof: &Proof,
        handle: &CancelHandle,
    ) -> Result<Opened, Failure> {
        let built = self.build(request, streamed, proof).map_err(Failure::Other)?;
        let mut secrets = proof.secrets(&built);
        request.passwords.iter().for_each(|password| secrets.add_password(password));
        let asker = format!("call {}", handle.number());
        let mut reply = exchange::send(&self.http, built, secrets, self.recording.as_ref(), asker).await?;
        if streamed && reply.is_stream() {
            return Ok(Opened::Stream(reply));
        }
        let data = read_data(&mut reply, self.config.reply_limit).await.map_err(Failure::Other)?;
        Ok(Opened::Whole(reply, data))
    }

    fn build(&self, request: &ApiRequest, streamed: bool, proof: &Proof) -> Result<Request, Error> {
        let mut url = self.config.endpoint.url_of(proof.region(), &request.path)?;
        if !request.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&request.query);
        }
        let mut built = Request::with_body(url, request.body.as_ref().map(ToString::to_string));
        built.add_header("content-type", "application/json; charset=utf-8")?;
        built.add_header("accept", if streamed { "text/event-stream" } else { "application/json" })?;
        built.add_header("accept-language", self.config.language.tag())?;
        proof.add_to(&mut built)?;
        Ok(built)
    }
}

pub(crate) fn read_reply<T: DeserializeOwned>(reply: &HttpReply, data: &Json) -> Result<T, Error> {
    lenient::read_value(data).map_err(|error| reply.describe(error.within("the reply")))
}
