//! Where the service is, who is asking, and how long to wait.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::{Certificate, Url, redirect};

use super::credentials::Credentials;
use super::oauth::OAuth;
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

/// The times that a client keeps to. Only the delays and the total may be 0. More may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Timeout {
    /// To connect, TLS included: 10 s.
    Connect = 0,
    /// For the whole reply to a request that starts no run: 30 s.
    Request = 1,
    /// For the whole reply to a run that is not streamed: 15 min.
    Run = 2,
    /// Without a byte, before a stream counts as broken: 60 s.
    Silence = 3,
    /// Before the first retry, and doubled for each further one: 0.5 s.
    RetryDelay = 4,
    /// The longest wait before a retry. If the service asks for more, the call fails: 60 s.
    LongestRetryDelay = 5,
    /// Before the second try to reconnect, and twice that before the third: 1 s.
    ReconnectDelay = 6,
    /// Between two readings of the chat, once reconnecting has failed: 5 s.
    PollInterval = 7,
    /// For how long the chat is read: 10 min.
    PollTotal = 8,
}

impl Timeout {
    /// Each with its default in milliseconds, in the order of their numbers.
    pub(crate) const DEFAULTS: [(Self, u64); 9] = [
        (Self::Connect, 10_000),
        (Self::Request, 30_000),
        (Self::Run, 900_000),
        (Self::Silence, 60_000),
        (Self::RetryDelay, 500),
        (Self::LongestRetryDelay, 60_000),
        (Self::ReconnectDelay, 1_000),
        (Self::PollInterval, 5_000),
        (Self::PollTotal, 600_000),
    ];
}

/// Longer than anyone waits, and short enough that no sum of times overflows.
pub(super) const FOR_EVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// Reads `LONGBRIDGE_NAME`, or the older `LONGPORT_NAME`.
fn setting(name: &str) -> Option<String> {
    let values = ["LONGBRIDGE", "LONGPORT"].map(|prefix| env::var(format!("{prefix}_{name}")).unwrap_or_default());
    values.iter().map(|value| value.trim()).find(|value| !value.is_empty()).map(str::to_owned)
}

/// The service's address, and what to trust on the way there.
#[derive(Clone, Debug)]
pub(super) struct Endpoint {
    pub url: String,
    pub ca_file: Option<PathBuf>,
}

impl Endpoint {
    pub fn from_env() -> Self {
        let in_china = setting("REGION").is_some_and(|region| region.eq_ignore_ascii_case("cn"));
        let usual = if in_china { "https://openapi.longbridge.cn" } else { "https://openapi.longbridge.com" };
        Self { url: setting("HTTP_URL").unwrap_or_else(|| usual.into()), ca_file: None }
    }

    /// The URL of `path`, which is already percent-encoded.
    pub fn url_of(&self, path: &str) -> Result<Url, Error> {
        // The URL is never quoted, since a password may have been put into it.
        let refusal = |cause: &str| Error::invalid_argument(format!("the service's URL cannot be used: {cause}"));
        let mut url = Url::parse(&self.url).map_err(|cause| refusal(&cause.to_string()))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(refusal("it must start with https:// or http://"));
        }
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            return Err(refusal("it must have no user, query or fragment"));
        }
        url.set_path(&format!("{}{path}", url.path().trim_end_matches('/')));
        Ok(url)
    }

    pub fn http_client(&self, connect_timeout: Duration) -> Result<reqwest::Client, Error> {
        // A redirect would carry credentials to an address that the user never chose.
        let mut builder = reqwest::Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(connect_timeout)
            .user_agent(concat!("lbstream/", env!("CARGO_PKG_VERSION")));
        for certificate in self.ca_file.as_deref().map(read_certificates).transpose()?.unwrap_or_default() {
            builder = builder.add_root_certificate(certificate);
        }
        builder
            .build()
            .map_err(|cause| Error::invalid_argument(format!("cannot set up HTTP: {}", super::reply::causes(&cause))))
    }
}

fn read_certificates(path: &Path) -> Result<Vec<Certificate>, Error> {
    let refusal =
        |cause: String| Error::invalid_argument(format!("cannot use the CA file {}: {cause}", path.display()));
    let pem = std::fs::read(path).map_err(|cause| refusal(cause.to_string()))?;
    let certificates = Certificate::from_pem_bundle(&pem).map_err(|cause| refusal(super::reply::causes(&cause)))?;
    if certificates.is_empty() { Err(refusal("it holds no PEM certificate".into())) } else { Ok(certificates) }
}

/// The settings of an [`AgentContext`](super::AgentContext).
///
/// Every constructor reads `LONGBRIDGE_HTTP_URL`, `LONGBRIDGE_REGION` and `LONGBRIDGE_LANGUAGE`,
/// or the same with the prefix `LONGPORT_`. The setters override them.
#[derive(Clone, Debug)]
pub struct Config {
    pub(super) credentials: Credentials,
    pub(super) endpoint: Endpoint,
    pub(super) language: Language,
    pub(super) retries: u32,
    pub(super) recovery: bool,
    pub(super) reply_limit: usize,
    timeouts: [Duration; Timeout::DEFAULTS.len()],
}

impl Config {
    /// Signs each request with an API key.
    pub fn from_apikey(app_key: &str, app_secret: &str, access_token: &str) -> Self {
        let (key, secret, token) = (app_key.into(), app_secret.into(), access_token.into());
        Self::new(Credentials::ApiKey { key, secret, token }, Endpoint::from_env())
    }

    /// Takes the API key from `LONGBRIDGE_APP_KEY`, `LONGBRIDGE_APP_SECRET` and `LONGBRIDGE_ACCESS_TOKEN`.
    pub fn from_apikey_env() -> Result<Self, Error> {
        let required =
            |name| setting(name).ok_or_else(|| Error::invalid_argument(format!("LONGBRIDGE_{name} is not set")));
        Ok(Self::from_apikey(&required("APP_KEY")?, &required("APP_SECRET")?, &required("ACCESS_TOKEN")?))
    }

    /// Uses an OAuth token that the program got, and renews, by itself.
    pub fn from_bearer_token(client_id: &str, token: &str) -> Self {
        let token = token.strip_prefix("Bearer ").unwrap_or(token).into();
        Self::new(Credentials::Bearer { client_id: client_id.into(), token }, Endpoint::from_env())
    }

    /// Uses a sign-in, whose token is refreshed as needed. Its URL and CA file carry over.
    pub fn from_oauth(oauth: &OAuth) -> Self {
        Self::new(Credentials::SignedIn(oauth.clone()), oauth.endpoint().clone())
    }

    fn new(credentials: Credentials, endpoint: Endpoint) -> Self {
        let wanted = setting("LANGUAGE").unwrap_or_default().replace('_', "-");
        Self {
            credentials,
            endpoint,
            language: Language::ALL
                .into_iter()
                .find(|it| it.tag().eq_ignore_ascii_case(&wanted))
                .unwrap_or(Language::En),
            retries: 5,
            recovery: true,
            reply_limit: DEFAULT_LIMIT,
            timeouts: Timeout::DEFAULTS.map(|(_, milliseconds)| Duration::from_millis(milliseconds)),
        }
    }

    /// Sets the service's base URL.
    pub fn set_http_url(&mut self, url: &str) -> &mut Self {
        self.endpoint.url = url.into();
        self
    }

    /// Sets the language. The default is English.
    pub fn set_language(&mut self, language: Language) -> &mut Self {
        self.language = language;
        self
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    pub fn set_ca_file(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.endpoint.ca_file = Some(path.into());
        self
    }

    /// Sets one of the times that the client keeps to.
    pub fn set_timeout(&mut self, which: Timeout, time: Duration) -> &mut Self {
        self.timeouts[which as usize] = time.min(FOR_EVER);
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

    pub(super) fn check(&self) -> Result<(), Error> {
        // Some read 0 as "no limit", and it would instead fail every call or flood the service.
        let needed = [Timeout::Connect, Timeout::Request, Timeout::Run, Timeout::Silence, Timeout::PollInterval];
        match needed.into_iter().find(|&which| self.timeout(which).is_zero()) {
            Some(which) => Err(Error::invalid_argument(format!("the timeout {which:?} cannot be 0"))),
            None if self.reply_limit == 0 => Err(Error::invalid_argument("the reply limit cannot be 0")),
            None => self.endpoint.url_of("").map(drop),
        }
    }

    pub(super) fn timeout(&self, which: Timeout) -> Duration {
        self.timeouts[which as usize]
    }
}
