//! Opens a connection to a service, directly or through a proxy.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use http::uri::Scheme;
use http::{HeaderMap, HeaderValue, Uri, header};
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::connect::proxy::{SocksV4, SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use rustls::ClientConfig;
use tokio::net::{TcpStream, lookup_host};
use tower::timeout::Timeout;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceExt, service_fn};

pub(super) const USER_AGENT: HeaderValue = HeaderValue::from_static(concat!("lbstream/", env!("CARGO_PKG_VERSION")));

/// Probes at this pace keep a router from forgetting the connection while a model thinks, and find a dead one.
const KEEPALIVE: Duration = Duration::from_secs(15);
const KEEPALIVE_PROBES: u32 = 3;

pub(super) type Connector = BoxCloneSyncService<Uri, MaybeHttpsStream<Line>, BoxError>;

/// The connection beneath the service's own TLS.
pub(super) struct Line {
    stream: MaybeHttpsStream<TokioIo<TcpStream>>,
    /// Whether it ends at a proxy that reads each request and passes it on.
    is_forwarded: bool,
}

/// `limit` is for all steps together: the name's lookup, the proxy and TLS.
pub(super) fn connector(tls: Arc<ClientConfig>, proxies: Arc<Matcher>, limit: Duration) -> Connector {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    // This shares the time among a name's addresses, so that a dead one does not take it all.
    tcp.set_connect_timeout(Some(limit));
    tcp.set_keepalive(Some(KEEPALIVE));
    tcp.set_keepalive_interval(Some(KEEPALIVE));
    tcp.set_keepalive_retries(Some(KEEPALIVE_PROBES));
    // No probe is sent while a request waits to be acknowledged, as it does on a pooled connection that has died.
    #[cfg(any(target_os = "android", target_os = "linux"))]
    tcp.set_tcp_user_timeout(Some(2 * KEEPALIVE));
    let proxy_tls = Arc::clone(&tls);
    let line =
        service_fn(move |service: Uri| open(tcp.clone(), Arc::clone(&proxy_tls), proxies.intercept(&service), service));
    Connector::new(Timeout::new(HttpsConnector::from((line, tls)), limit))
}

async fn open(
    tcp: HttpConnector,
    tls: Arc<ClientConfig>,
    proxy: Option<Intercept>,
    service: Uri,
) -> Result<Line, BoxError> {
    let plain = |stream| Line { stream: MaybeHttpsStream::Http(stream), is_forwarded: false };
    let Some(proxy) = proxy else { return Ok(plain(tcp.oneshot(service).await?)) };
    let scheme = proxy.uri().scheme_str().unwrap_or("http");
    let address: Uri = format!("{scheme}://{}", host_and_port(proxy.uri())).parse()?;
    // With `socks4a` and `socks5h`, the proxy looks up the name.
    let service = if matches!(scheme, "socks4" | "socks5") { looked_up(&service).await? } else { service };
    match scheme {
        "socks4" | "socks4a" => Ok(plain(SocksV4::new(address, tcp).oneshot(service).await?)),
        "socks5" | "socks5h" => {
            let mut socks = SocksV5::new(address, tcp);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.into(), password.into());
            }
            Ok(plain(socks.oneshot(service).await?))
        }
        _ if service.scheme() == Some(&Scheme::HTTPS) => {
            let mut headers = HeaderMap::from_iter([(header::USER_AGENT, USER_AGENT)]);
            headers.extend(proxy.basic_auth().map(|proof| (header::PROXY_AUTHORIZATION, proof.clone())));
            let tunnel = Tunnel::new(address, HttpsConnector::from((tcp, tls))).with_headers(headers);
            Ok(Line { stream: tunnel.oneshot(service).await?, is_forwarded: false })
        }
        _ => Ok(Line { stream: HttpsConnector::from((tcp, tls)).oneshot(address).await?, is_forwarded: true }),
    }
}

pub(super) fn host_and_port(uri: &Uri) -> String {
    let usual_port = match uri.scheme_str() {
        Some("http") => 80,
        Some("https") => 443,
        _socks => 1080,
    };
    format!("{}:{}", uri.host().unwrap_or_default(), uri.port_u16().unwrap_or(usual_port))
}

/// The SOCKS connectors could do this, but would block the network's thread. SOCKS 4 knows only IPv4, so that comes first.
async fn looked_up(service: &Uri) -> Result<Uri, BoxError> {
    let address = lookup_host(host_and_port(service)).await?.min_by_key(|address| address.is_ipv6());
    Ok(format!("http://{}", address.ok_or("the name has no address")?).parse()?)
}

impl Connection for Line {
    fn connected(&self) -> Connected {
        self.stream.connected().proxy(self.is_forwarded)
    }
}

impl Read for Line {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: ReadBufCursor<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl Write for Line {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        parts: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(cx, parts)
    }

    /// Or hyper would copy each request into a buffer that lasts as long as the connection.
    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
