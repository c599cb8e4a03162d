//! The loopback listener to which the browser brings the authorisation code.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::OnceLock;

use futures_util::future::select_all;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use oauth2::url::form_urlencoded;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::error::Error;

pub(super) struct RedirectListener(Vec<TcpListener>);

impl RedirectListener {
    pub async fn bind(port: u16) -> Result<Self, Error> {
        let ipv4 = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let ipv4 = ipv4.map_err(|cause| Error::sign_in(format!("cannot listen on port {port}: {cause}")))?;
        // A browser may take `localhost` for either, but not every machine has IPv6.
        let ipv6 = TcpListener::bind((Ipv6Addr::LOCALHOST, port)).await;
        Ok(Self([ipv4].into_iter().chain(ipv6).collect()))
    }

    /// Waits for the request that carries `state`. Any other, forged or stray, is turned away.
    pub async fn code(self, state: &str) -> Result<String, Error> {
        let mut visits = JoinSet::new();
        loop {
            tokio::select! {
                (accepted, ..) = select_all(self.0.iter().map(|listener| Box::pin(listener.accept()))) => {
                    let (connection, _) = accepted.map_err(|cause| Error::sign_in(format!("cannot accept the browser: {cause}")))?;
                    visits.spawn(serve(connection, state.to_owned()));
                }
                Some(visit) = visits.join_next() => {
                    if let Ok(Some(verdict)) = visit {
                        return verdict;
                    }
                }
            }
        }
    }
}

async fn serve(connection: TcpStream, state: String) -> Option<Result<String, Error>> {
    let found = OnceLock::new();
    let service = service_fn(|request| {
        let verdict = read_redirect(request.uri(), &state);
        let (status, page) = match &verdict {
            Some(Ok(_)) => (StatusCode::OK, "You are signed in, and can close this tab."),
            Some(Err(_)) => (StatusCode::OK, "Signing in was refused. You can close this tab."),
            None => (StatusCode::BAD_REQUEST, "This is not the sign-in that the program is waiting for."),
        };
        _ = found.set(verdict);
        let mut response = Response::new(page.to_owned());
        *response.status_mut() = status;
        async { Ok::<_, Infallible>(response) }
    });
    _ = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(connection), service).await;
    found.into_inner()?
}

fn read_redirect(uri: &Uri, state: &str) -> Option<Result<String, Error>> {
    let query: HashMap<_, _> = form_urlencoded::parse(uri.query()?.as_bytes()).collect();
    if uri.path() != "/callback" || query.get("state")? != state {
        return None;
    }
    if let Some(code) = query.get("code") {
        return Some(Ok(code.to_string()));
    }
    let refusal = query.get("error_description").or(query.get("error")).map_or("no code came", |cause| cause);
    Some(Err(Error::sign_in(format!("signing in was refused: {refusal}"))))
}
