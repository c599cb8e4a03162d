//! The way to a service: its URL, whom to trust, the proxy, and how long to wait.

use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use http::Uri;
use hyper_util::client::legacy::Client;
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use url::Url;

use super::connector::{Connector, connector};
use super::timeouts::{Timeout, Timeouts};
use crate::error::Error;

const PROXY_SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];
/// Without a bound, bursts leave each connection with a buffer of up to 400 kB. reqwest cannot set one, so hyper's
/// own client is used. It also limits a reply's headers, to the size that Node.js allows the vendors' SDKs.
const READ_BUFFER: usize = 16 << 10;

#[derive(Clone, Default)]
pub(crate) struct Connection {
    pub ca_file: Option<PathBuf>,
    /// None leaves it to the environment, and "" means no proxy.
    pub proxy: Option<String>,
    pub timeouts: Timeouts,
}

/// A client for one service. It follows no redirect, which would carry credentials to an address that the user never chose.
#[derive(Clone)]
pub(crate) struct HttpClient {
    pub(super) pool: Client<Connector, String>,
    pub(super) proxies: Arc<Matcher>,
}

impl Connection {
    pub fn http_client(&self, service: &Url) -> Result<HttpClient, Error> {
        self.timeouts.check()?;
        let proxies = Arc::new(match self.proxy.as_deref() {
            None if !is_loopback(service) => Matcher::from_env(),
            None | Some("") => Matcher::builder().build(),
            Some(url) => proxy_at(url)?,
        });
        let connector = connector(Arc::new(self.tls()?), Arc::clone(&proxies), self.timeouts.get(Timeout::Connect));
        let pool = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .http1_max_buf_size(READ_BUFFER)
            .build(connector);
        Ok(HttpClient { pool, proxies })
    }

    fn tls(&self) -> Result<ClientConfig, Error> {
        let mut roots = RootCertStore::empty();
        let system = rustls_native_certs::load_native_certs();
        for cause in &system.errors {
            log::warn!("not all of the system's certificates were read: {cause}");
        }
        roots.add_parsable_certificates(system.certs);
        if let Some(path) = &self.ca_file {
            add_certificates(&mut roots, path).map_err(|cause| {
                Error::invalid_argument(format!("cannot use the CA file {}: {cause}", path.display()))
            })?;
        }
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is small and builds for every target")]
        let mut tls = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .expect("ring has every default version")
            .with_root_certificates(roots)
            .with_no_client_auth();
        tls.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(tls)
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

impl fmt::Debug for HttpClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpClient").finish_non_exhaustive()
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

fn proxy_at(url: &str) -> Result<Matcher, Error> {
    let url = Url::parse(url).ok().filter(|url| PROXY_SCHEMES.contains(&url.scheme()) && url.has_host());
    let matcher = url.map(|url| Matcher::builder().all(String::from(url)).build());
    // A matcher ignores a proxy that it cannot read, and the chat would then go directly.
    matcher.filter(|matcher| matcher.intercept(&Uri::from_static("https://any.invalid")).is_some()).ok_or_else(|| {
        let schemes = PROXY_SCHEMES.join(", ");
        Error::invalid_argument(format!("the proxy must be SCHEME://HOST:PORT, with one of the schemes {schemes}"))
    })
}

fn add_certificates(roots: &mut RootCertStore, path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let before = roots.len();
    for certificate in CertificateDer::pem_slice_iter(&std::fs::read(path)?) {
        roots.add(certificate?)?;
    }
    if roots.len() == before { Err("it holds no PEM certificate".into()) } else { Ok(()) }
}
