//! The way to a service: its URL, whom to trust, the proxy, and how long to wait.

use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{Certificate, Proxy, Url, redirect};

use super::reply::causes;
use super::timeouts::{Timeout, Timeouts};
use crate::error::Error;
use crate::field::Text;

const PROXY_SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];

#[derive(Clone, Default)]
pub(crate) struct Connection {
    pub ca_file: Option<PathBuf>,
    /// None leaves it to the environment, and "" means no proxy.
    pub proxy: Option<String>,
    pub timeouts: Timeouts,
}

/// A client for one service.
#[derive(Clone, Debug)]
pub(crate) struct HttpClient {
    pub inner: reqwest::Client,
    /// The host and port of the proxy that it goes through.
    pub proxy: Option<Text>,
}

impl Connection {
    pub fn http_client(&self, service: &Url) -> Result<HttpClient, Error> {
        self.timeouts.check()?;
        // A redirect would carry credentials to an address that the user never chose.
        let mut builder = reqwest::Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(self.timeouts.get(Timeout::Connect))
            .user_agent(concat!("lbstream/", env!("CARGO_PKG_VERSION")));
        if let Some(path) = &self.ca_file {
            for certificate in read_certificates(path)? {
                builder = builder.add_root_certificate(certificate);
            }
        }
        let proxy = match self.proxy.as_deref() {
            None if !is_loopback(service) => {
                let found = service.as_str().parse().ok().and_then(|uri| Matcher::from_env().intercept(&uri));
                found.map(|proxy| proxy.uri().to_string())
            }
            None | Some("") => {
                builder = builder.no_proxy();
                None
            }
            Some(url) => {
                builder = builder.proxy(proxy_at(url)?);
                Some(url.into())
            }
        };
        let name = |url: Url| {
            format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(1080))
        };
        match builder.build() {
            Ok(inner) => {
                Ok(HttpClient { inner, proxy: proxy.and_then(|url| Url::parse(&url).ok()).map(|url| name(url).into()) })
            }
            Err(cause) => Err(Error::invalid_argument(format!("cannot set up HTTP: {}", causes(&cause)))),
        }
    }
}

/// A proxy would reach its own machine, and see the chat on the way.
fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    match host.trim_matches(['[', ']']).parse::<IpAddr>().map(|address| address.to_canonical()) {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// The proxy's URL may hold a password.
impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("ca_file", &self.ca_file).finish_non_exhaustive()
    }
}

/// The URL of `path`, which is already percent-encoded, under `base`.
pub(crate) fn url_under(base: &str, path: &str) -> Result<Url, Error> {
    // The URL is never quoted, since a password may have been put into it.
    let refusal = |cause: &str| Error::invalid_argument(format!("the service's URL cannot be used: {cause}"));
    let mut url = Url::parse(base).map_err(|cause| refusal(&cause.to_string()))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(refusal("it must start with https:// or http://"));
    }
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        return Err(refusal("it must have no user, query or fragment"));
    }
    url.set_path(&format!("{}{path}", url.path().trim_end_matches('/')));
    Ok(url)
}

fn proxy_at(url: &str) -> Result<Proxy, Error> {
    let refusal = || {
        let schemes = PROXY_SCHEMES.join(", ");
        Error::invalid_argument(format!("the proxy must be SCHEME://HOST:PORT, with one of the schemes {schemes}"))
    };
    let url = Url::parse(url).map_err(|_| refusal())?;
    if !PROXY_SCHEMES.contains(&url.scheme()) || !url.has_host() {
        return Err(refusal());
    }
    Proxy::all(url).map_err(|_| refusal())
}

fn read_certificates(path: &Path) -> Result<Vec<Certificate>, Error> {
    let refusal =
        |cause: String| Error::invalid_argument(format!("cannot use the CA file {}: {cause}", path.display()));
    let pem = std::fs::read(path).map_err(|cause| refusal(cause.to_string()))?;
    let certificates = Certificate::from_pem_bundle(&pem).map_err(|cause| refusal(causes(&cause)))?;
    if certificates.is_empty() { Err(refusal("it holds no PEM certificate".into())) } else { Ok(certificates) }
}
