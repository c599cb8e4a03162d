//! Sends one request. Every request goes this way, and so into the log and the recording.

use http::header::{ACCEPT, PROXY_AUTHORIZATION, USER_AGENT};
use http::{HeaderValue, Uri};
use hyper_util::client::proxy::matcher::Intercept;

use super::connection::HttpClient;
use super::connector::{self, host_and_port};
use super::recording::Recording;
use super::reply::{HttpReply, network_error};
use super::request::Request;
use crate::error::Error;
use crate::secrets::Secrets;

/// Why one try failed.
pub(crate) enum Failure {
    /// The service cannot have seen the request.
    NotConnected(Error),
    Other(Error),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (Failure::NotConnected(error) | Failure::Other(error)) = failure;
        error
    }
}

/// `asker` names the call in the log.
pub(crate) async fn send(
    http: &HttpClient,
    request: Request,
    secrets: Secrets,
    recording: Option<&Recording>,
    asker: impl std::fmt::Display,
) -> Result<HttpReply, Failure> {
    let url = request.url.clone();
    let place = format!("{}{}", url.origin().ascii_serialization(), secrets.hide(url.path()));
    let uri = Uri::try_from(url.as_str())
        .map_err(|cause| Failure::Other(Error::invalid_argument(format!("the URL cannot be used: {cause}"))))?;
    log::info!("{asker}: {} {place}", request.method);
    let mut recorded = recording.map(|recording| Box::new(recording.begin(&request, &secrets)));
    let proxy = http.proxies.intercept(&uri);
    let sent = http.pool.request(for_the_wire(request, uri, proxy.as_ref()));
    let proxy = proxy.map(|proxy| host_and_port(proxy.uri()));
    match sent.await {
        Ok(response) => {
            let mut reply = HttpReply::new(url, response, secrets, recorded);
            reply.proxy = proxy;
            let (status, id) = (reply.response.status(), reply.request_id());
            log::info!("{asker}: status {status}{}{id}", if id.is_empty() { "" } else { ", request id " });
            Ok(reply)
        }
        Err(cause) => {
            let is_unconnected = cause.is_connect();
            if let Some(recorded) = &mut recorded {
                recorded.end(if is_unconnected { "not connected" } else { "broken" });
            }
            let failed = if is_unconnected { "cannot connect to" } else { "no reply came from" };
            // The outermost error says no more than that.
            let cause = std::error::Error::source(&cause).unwrap_or(&cause);
            let mut error = secrets.hide_in(network_error(cause).within(format_args!("{failed} {place}")));
            if let Some(proxy) = proxy {
                error = error.within(format_args!("through the proxy {proxy}"));
            }
            Err(if is_unconnected { Failure::NotConnected(error) } else { Failure::Other(error) })
        }
    }
}

fn for_the_wire(request: Request, uri: Uri, proxy: Option<&Intercept>) -> http::Request<String> {
    let Request { method, url, mut headers, body } = request;
    headers.entry(USER_AGENT).or_insert(connector::USER_AGENT);
    headers.entry(ACCEPT).or_insert(HeaderValue::from_static("*/*"));
    // Over TLS this would reach the service, so there it goes with the request for the tunnel.
    if let Some(proof) = proxy.and_then(Intercept::basic_auth).filter(|_| url.scheme() == "http") {
        headers.entry(PROXY_AUTHORIZATION).or_insert(proof.clone());
    }
    let mut wire = http::Request::new(body);
    (*wire.method_mut(), *wire.uri_mut(), *wire.headers_mut()) = (method, uri, headers);
    wire
}
