//! Sends one request. Every request goes this way, and so into the log and the recording.

use reqwest::Request;

use super::connection::HttpClient;
use super::recording::Recording;
use super::reply::{HttpReply, network_error};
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
    let url = request.url();
    log::info!("{asker}: {} {}{}", request.method(), url.origin().ascii_serialization(), secrets.hide(url.path()));
    let mut recorded = recording.map(|recording| Box::new(recording.begin(&request, &secrets)));
    match http.inner.execute(request).await {
        Ok(response) => {
            let mut reply = HttpReply::new(response, secrets, recorded);
            reply.proxy = http.proxy.clone();
            let (status, id) = (reply.response.status(), reply.request_id());
            log::info!("{asker}: status {status}{}{id}", if id.is_empty() { "" } else { ", request id " });
            Ok(reply)
        }
        Err(cause) => {
            let is_unconnected = cause.is_connect();
            if let Some(recorded) = &mut recorded {
                recorded.end(if is_unconnected { "not connected" } else { "broken" });
            }
            let mut error = secrets.hide_in(network_error(cause));
            if let Some(proxy) = &http.proxy {
                error = error.within(format_args!("through the proxy {proxy}"));
            }
            Err(if is_unconnected { Failure::NotConnected(error) } else { Failure::Other(error) })
        }
    }
}
