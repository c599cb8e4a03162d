//! The requests that the sign-in server takes.

use std::fmt;
use std::time::Duration;

use futures_util::future::BoxFuture;
use oauth2::basic::{BasicClient, BasicRequestTokenError, BasicTokenResponse};
use oauth2::{
    AsyncHttpClient, AuthUrl, AuthorizationCode, ClientId, CsrfToken, EndpointNotSet, EndpointSet, HttpRequest,
    HttpResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RefreshToken, RequestTokenError, TokenResponse,
    TokenUrl,
};
use serde::Deserialize;
use serde_json::json;
use url::{Url, form_urlencoded};

use super::token_file::{StoredToken, unix_time};
use crate::client::http::connection::HttpClient;
use crate::client::http::exchange;
use crate::client::http::request::Request;
use crate::client::http::timeouts::Timeout;
use crate::client::longbridge::endpoint::{Endpoint, Region};
use crate::client::longbridge::wrapper::is_rate_limit;
use crate::error::{Error, ErrorKind};
use crate::field::Text;
use crate::json::lenient;
use crate::secrets::Secrets;

const REPLY_LIMIT: usize = 1 << 20;
/// For a reply that does not say how long its token lives, in seconds.
const ASSUMED_LIFETIME: u64 = 3600;

/// The OAuth errors that say nothing about the token.
const PASSING_ERRORS: [&str; 3] = ["temporarily_unavailable", "server_error", "slow_down"];

pub(super) enum RefreshError {
    /// The refresh token is dead.
    Refused(Error),
    Other(Error),
}

type Protocol = BasicClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

/// A newly registered OAuth client. Keep it, rather than register on each start.
#[repr(C)]
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ClientRegistration {
    /// The id with which to sign in.
    pub client_id: Text,
    /// The secret with which the registration can be changed or deleted.
    pub registration_access_token: Text,
    /// Where that is done.
    pub registration_client_uri: Text,
}

impl fmt::Debug for ClientRegistration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientRegistration").field("client_id", &self.client_id).finish_non_exhaustive()
    }
}

/// The reply to any request that the `oauth2` crate does not make: it cannot ask two regions in
/// turn, leave out a device code's lifetime, revoke over loopback HTTP, or register.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ServerReply {
    #[serde(skip)]
    http_status: u16,
    pub error: Text,
    error_description: Text,
    /// With `message`, the service's own form of error.
    code: Text,
    message: Text,

    pub access_token: Text,
    pub refresh_token: Text,
    pub expires_in: Option<u64>,

    pub device_code: Text,
    pub user_code: Text,
    pub verification_uri: Text,
    pub verification_uri_complete: Text,
    pub interval: Option<u64>,

    client_id: Text,
    registration_access_token: Text,
    registration_client_uri: Text,
}

impl ServerReply {
    /// A body that cannot be read has nothing, and is not quoted, as it may hold a token.
    fn read(http_status: u16, body: &[u8]) -> Self {
        let body = lenient::document(&String::from_utf8_lossy(body));
        Self { http_status, ..lenient::read(&body).unwrap_or_default() }
    }

    fn is_refusal(&self) -> bool {
        self.http_status >= 400 || !self.error.is_empty() || !matches!(self.code.as_str(), "" | "0")
    }

    /// The error for a reply that does not have what was asked for.
    pub fn refusal(&self, asked_for: &str) -> Error {
        let words = [&self.error, &self.error_description, &self.message].map(Text::as_str).join(" ");
        let cause = if words.trim().is_empty() { "it gave no reason" } else { words.trim() };
        let mut error = Error::sign_in(format!("the sign-in server gave no {asked_for}: {cause}"));
        error.0.http_status = self.http_status;
        error.0.code = self.code.parse().unwrap_or(0);
        error
    }
}

/// The page that the user must visit, and what proves that its answer is meant for us.
pub(super) struct Authorization {
    pub url: String,
    pub state: CsrfToken,
    pub verifier: PkceCodeVerifier,
}

pub(super) struct SignInServer {
    pub endpoint: Endpoint,
    pub client_id: String,
    redirect_url: String,
    http: HttpClient,
    pub timeout: Duration,
}

impl SignInServer {
    pub fn new(mut endpoint: Endpoint, client_id: String, port: u16, timeout: Duration) -> Result<Self, Error> {
        // This must run out first, since its error names the address and the proxy.
        endpoint.connection.timeouts.set(Timeout::Connect, timeout - timeout / 4);
        let http = endpoint.http_client()?;
        Ok(Self { endpoint, client_id, redirect_url: format!("http://localhost:{port}/callback"), http, timeout })
    }

    pub fn authorization(&self) -> Result<Authorization, Error> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let protocol = self.protocol(Region::AsiaPacific)?;
        let (url, state) = protocol.authorize_url(CsrfToken::new_random).set_pkce_challenge(challenge).url();
        Ok(Authorization { url: url.into(), state, verifier })
    }

    pub async fn exchange_code(&self, code: &str, verifier: PkceCodeVerifier) -> Result<StoredToken, Error> {
        let region = Region::of(&[code]);
        let protocol = self.protocol(region)?;
        let exchange = protocol.exchange_code(AuthorizationCode::new(code.into())).set_pkce_verifier(verifier);
        self.token_from(exchange.request_async(&InRegion(self, region)).await, code)
    }

    pub async fn refresh(&self, refresh_token: &str) -> Result<StoredToken, RefreshError> {
        let region = Region::of(&[refresh_token]);
        let protocol = self.protocol(region).map_err(RefreshError::Other)?;
        let old = RefreshToken::new(refresh_token.into());
        let reply = protocol.exchange_refresh_token(&old).request_async(&InRegion(self, region)).await;
        let is_refused = match &reply {
            Err(RequestTokenError::ServerResponse(why)) => !PASSING_ERRORS.contains(&why.error().as_ref()),
            Err(RequestTokenError::Parse(_, body)) => ServerReply::read(0, body).code.starts_with("40"),
            _ => false,
        };
        let failure = if is_refused { RefreshError::Refused } else { RefreshError::Other };
        let mut new = self.token_from(reply, refresh_token).map_err(failure)?;
        new.refresh_token.get_or_insert(old.into_secret());
        Ok(new)
    }

    /// Revokes both parts, since a server need not end one with the other.
    pub async fn revoke(&self, token: &StoredToken) -> Result<(), Error> {
        let parts = [token.refresh_token.as_deref().unwrap_or_default(), &token.access_token];
        let mut result = Ok(());
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            let form = [("token", part), ("client_id", &self.client_id)];
            let error = match self.post_form("/oauth2/revoke", Some(Region::of(&parts)), &form).await {
                Ok(reply) if !reply.is_refusal() => continue,
                Ok(reply) => reply.refusal("revocation"),
                Err(error) => error,
            };
            result = Err(Secrets::new(parts).hide_in(error));
        }
        result
    }

    pub async fn register(&self, client_name: &str) -> Result<ClientRegistration, Error> {
        let body = json!({"client_name": client_name, "redirect_uris": [self.redirect_url]});
        let url = self.endpoint.url_of(Region::AsiaPacific, "/oauth2/register")?;
        let reply = self.post(Request::post(url, "application/json", body.to_string()), None).await?;
        if reply.is_refusal() || reply.client_id.is_empty() {
            return Err(reply.refusal("client id"));
        }
        let ServerReply { client_id, registration_access_token, registration_client_uri, .. } = reply;
        Ok(ClientRegistration { client_id, registration_access_token, registration_client_uri })
    }

    pub async fn post_form(
        &self,
        path: &str,
        region: Option<Region>,
        form: &[(&str, &str)],
    ) -> Result<ServerReply, Error> {
        let url = self.endpoint.url_of(region.unwrap_or(Region::AsiaPacific), path)?;
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        self.post(Request::post(url, "application/x-www-form-urlencoded", body), region).await
    }

    pub fn token(&self, access_token: &str, refresh_token: &str, lifetime: Option<u64>) -> StoredToken {
        StoredToken {
            client_id: self.client_id.clone(),
            access_token: access_token.into(),
            refresh_token: if refresh_token.is_empty() { None } else { Some(refresh_token.into()) },
            expires_at: unix_time().saturating_add(lifetime.unwrap_or(ASSUMED_LIFETIME)),
        }
    }

    fn protocol(&self, region: Region) -> Result<Protocol, Error> {
        Ok(BasicClient::new(ClientId::new(self.client_id.clone()))
            .set_auth_uri(AuthUrl::from_url(self.endpoint.url_of(region, "/oauth2/authorize")?))
            .set_token_uri(TokenUrl::from_url(self.endpoint.url_of(region, "/oauth2/token")?))
            .set_redirect_uri(RedirectUrl::new(self.redirect_url.clone()).expect("any port makes a URL")))
    }

    async fn post(&self, mut request: Request, region: Option<Region>) -> Result<ServerReply, Error> {
        request.add_header("accept", "application/json")?;
        let response = self.send(request, region).await?;
        Ok(ServerReply::read(response.status().as_u16(), response.body()))
    }

    async fn send(&self, mut request: Request, region: Option<Region>) -> Result<HttpResponse, Error> {
        if let Some(region) = region {
            request.add_header(Region::HEADER, region.name())?;
        }
        let late = || Error::new(ErrorKind::Timeout, format!("the sign-in server gave no reply in {:?}", self.timeout));
        tokio::time::timeout(self.timeout, self.exchange(request)).await.map_err(|_| late())?
    }

    async fn exchange(&self, request: Request) -> Result<HttpResponse, Error> {
        // These are never recorded, since both ways they hold little but tokens.
        let mut reply = exchange::send(&self.http, request, Secrets::default(), None, "sign-in").await?;
        let status = reply.response.status();
        // An outage or a Wi-Fi portal says nothing about the token, and must not open the browser.
        if matches!(status.as_u16(), 300..400 | 408 | 429 | 500..) || reply.is_page() {
            let kind = if status.is_success() { ErrorKind::WrongFormat } else { ErrorKind::Http };
            return Err(reply.describe(Error::new(kind, format!("the sign-in server answered {status}, not in OAuth"))));
        }
        let body = reply.read_body(REPLY_LIMIT).await?;
        // Nor does the service's own code for its rate limit, which comes with any status.
        let mut refusal = ServerReply::read(status.as_u16(), &body).refusal("answer");
        if is_rate_limit(&refusal) {
            refusal.0.kind = ErrorKind::Service;
            return Err(reply.describe(refusal));
        }
        let mut whole = HttpResponse::new(body);
        *whole.status_mut() = status;
        *whole.headers_mut() = std::mem::take(reply.response.headers_mut());
        Ok(whole)
    }

    /// `sent` is the secret that was traded for the token.
    fn token_from(
        &self,
        reply: Result<BasicTokenResponse, BasicRequestTokenError<Error>>,
        sent: &str,
    ) -> Result<StoredToken, Error> {
        let error = match reply {
            Ok(reply) => {
                let refresh_token = reply.refresh_token().map_or("", |token| token.secret());
                let lifetime = reply.expires_in().map(|lifetime| lifetime.as_secs());
                return Ok(self.token(reply.access_token().secret(), refresh_token, lifetime));
            }
            Err(RequestTokenError::Request(error)) => error,
            Err(RequestTokenError::ServerResponse(why)) => Error::sign_in(format!("the sign-in server refused: {why}")),
            // Neither the body nor the parser's words are quoted, as both may hold a token.
            Err(RequestTokenError::Parse(..)) => Error::sign_in("the sign-in server's reply is not an OAuth token"),
            Err(RequestTokenError::Other(cause)) => Error::sign_in(cause),
        };
        Err(Secrets::new([sent]).hide_in(error))
    }
}

/// Sends the `oauth2` crate's requests with a region header.
struct InRegion<'s>(&'s SignInServer, Region);

impl<'c> AsyncHttpClient<'c> for InRegion<'_> {
    type Error = Error;
    type Future = BoxFuture<'c, Result<HttpResponse, Error>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        let (head, body) = request.into_parts();
        let url = Url::parse(&head.uri.to_string()).expect("it was made from a URL");
        let body = String::from_utf8(body).expect("a form is ASCII");
        Box::pin(self.0.send(Request { method: head.method, url, headers: head.headers, body }, Some(self.1)))
    }
}
