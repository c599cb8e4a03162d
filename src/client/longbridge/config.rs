//! Where the service is, who is asking, and how long to wait.

use std::path::PathBuf;
use std::time::Duration;

use super::credentials::oauth::OAuth;
use super::credentials::{BEARER_PREFIX, Credentials, Proof};
use super::endpoint::Endpoint;
use super::environment::Environment;
use crate::client::http::timeouts::Timeout;
use crate::decoder::DEFAULT_LIMIT;
use crate::error::Error;

/// The language of the service's answers and messages.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// Simplified Chinese.
    ZhCn = 0,
    /// Traditional Chinese.
    ZhHk = 1,
    /// English.
    En = 2,
}

impl Language {
    pub(crate) const ALL: [Self; 3] = [Self::ZhCn, Self::ZhHk, Self::En];

    pub(super) fn tag(self) -> &'static str {
        ["zh-CN", "zh-HK", "en"][self as usize]
    }
}

/// The settings of an [`AgentContext`](super::AgentContext).
///
/// Every constructor reads `LONGBRIDGE_HTTP_URL`, `LONGBRIDGE_REGION` and `LONGBRIDGE_LANGUAGE`,
/// or the same with the prefix `LONGPORT_`, from the environment or else from a `.env` file.
/// The setters override them.
#[derive(Clone, Debug)]
pub struct Config {
    pub(super) credentials: Credentials,
    pub(super) endpoint: Endpoint,
    pub(super) language: Language,
    pub(super) retries: u32,
    pub(super) recovery: bool,
    pub(super) reply_limit: usize,
    pub(super) recording: Option<PathBuf>,
}

impl Config {
    /// Signs each request with an API key. A token that starts with "Bearer " is an OAuth token
    /// instead, and is sent unsigned.
    pub fn from_apikey(app_key: &str, app_secret: &str, access_token: &str) -> Self {
        if access_token.starts_with(BEARER_PREFIX) {
            return Self::from_bearer_token(app_key, access_token);
        }
        Self::from_proof(Proof { key: app_key.into(), token: access_token.into(), secret: Some(app_secret.into()) })
    }

    /// Takes the API key from `LONGBRIDGE_APP_KEY`, `LONGBRIDGE_APP_SECRET` and `LONGBRIDGE_ACCESS_TOKEN`.
    /// With a token that starts with "Bearer ", no secret is needed.
    pub fn from_apikey_env() -> Result<Self, Error> {
        let environment = Environment::read();
        let key = environment.required("APP_KEY")?;
        let token = environment.required("ACCESS_TOKEN")?;
        if token.starts_with(BEARER_PREFIX) {
            return Ok(Self::from_bearer_token(&key, &token));
        }
        Ok(Self::from_apikey(&key, &environment.required("APP_SECRET")?, &token))
    }

    /// Uses an OAuth token that the program gets by itself, and renews with
    /// [`set_bearer_token`](super::AgentContext::set_bearer_token).
    pub fn from_bearer_token(client_id: &str, token: &str) -> Self {
        Self::from_proof(Proof::bearer(client_id, token))
    }

    /// Uses a sign-in, whose token is refreshed as needed. Its URL, CA file and proxy carry over.
    pub fn from_oauth(oauth: &OAuth) -> Self {
        Self::new(Credentials::SignedIn(oauth.clone()), oauth.endpoint().clone(), &Environment::read())
    }

    fn from_proof(proof: Proof) -> Self {
        let environment = Environment::read();
        Self::new(Credentials::Fixed(proof), Endpoint::new(&environment), &environment)
    }

    fn new(credentials: Credentials, endpoint: Endpoint, environment: &Environment) -> Self {
        let wanted = environment.optional("LANGUAGE").unwrap_or_default().unwrap_or_default().replace('_', "-");
        let language = Language::ALL.into_iter().find(|it| it.tag().eq_ignore_ascii_case(&wanted));
        Self {
            credentials,
            endpoint,
            language: language.unwrap_or(Language::En),
            retries: 5,
            recovery: true,
            reply_limit: DEFAULT_LIMIT,
            recording: None,
        }
    }

    /// Sets the service's base URL.
    pub fn set_http_url(&mut self, url: &str) -> &mut Self {
        self.endpoint.set_url(url);
        self
    }

    /// Sets the language. The default is English.
    pub fn set_language(&mut self, language: Language) -> &mut Self {
        self.language = language;
        self
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    pub fn set_ca_file(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.endpoint.connection.ca_file = Some(path.into());
        self
    }

    /// Sends every request through a proxy, in place of those that the environment names; "" means
    /// none. The scheme is `http`, `https`, `socks5`, `socks5h`, `socks4` or `socks4a`, and
    /// `user:password@` may stand before the host.
    pub fn set_proxy(&mut self, url: &str) -> &mut Self {
        self.endpoint.connection.proxy = Some(url.into());
        self
    }

    /// Sets one of the times that the client keeps to.
    pub fn set_timeout(&mut self, which: Timeout, time: Duration) -> &mut Self {
        self.endpoint.connection.timeouts.set(which, time);
        self
    }

    /// Sets how often a request is repeated after a rate limit. The default is 5.
    /// A failure to connect is retried too, but at most twice.
    pub fn set_retries(&mut self, retries: u32) -> &mut Self {
        self.retries = retries;
        self
    }

    /// Switches the recovery of broken streams, which is on by default.
    pub fn set_recovery(&mut self, on: bool) -> &mut Self {
        self.recovery = on;
        self
    }

    /// Sets how many bytes a reply, or one frame of a stream, may have. The default is 16 MiB.
    pub fn set_reply_limit(&mut self, bytes: usize) -> &mut Self {
        self.reply_limit = bytes;
        self
    }

    /// Appends every request and reply to a file, which `lbstream-replay --recording` plays back.
    /// It holds what was said, but no credentials.
    pub fn set_recording(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.recording = Some(path.into());
        self
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if self.reply_limit == 0 {
            return Err(Error::invalid_argument("the reply limit cannot be 0"));
        }
        Ok(())
    }

    pub(super) fn timeout(&self, which: Timeout) -> Duration {
        self.endpoint.connection.timeouts.get(which)
    }
}
