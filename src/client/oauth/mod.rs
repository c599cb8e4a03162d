//! OAuth sign-in through the user's browser, and the refreshing of its token.

mod redirect;
mod token_file;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use oauth2::basic::{BasicClient, BasicRequestTokenError, BasicTokenResponse};
use oauth2::{
    AsyncHttpClient, AuthUrl, AuthorizationCode, ClientId, CsrfToken, EndpointNotSet, EndpointSet, HttpRequest,
    HttpResponse, PkceCodeChallenge, RedirectUrl, RefreshToken, RequestTokenError, TokenResponse, TokenUrl,
};
use tokio::sync::Mutex;

use super::call::{Call, CancelHandle, runtime, try_runtime};
use super::config::{Endpoint, FOR_EVER};
use super::credentials::{Secrets, unix_time};
use super::reply::{network_error, read_body};
use crate::error::{Error, ErrorKind};
use redirect::RedirectListener;
use token_file::{StoredToken, TokenFile};

const USUAL_PORT: u16 = 60355;
const TOKEN_REPLY_LIMIT: usize = 1 << 20;
/// For a reply that does not say how long its token lives.
const ASSUMED_LIFETIME: Duration = Duration::from_secs(3600);

fn sign_in_error(message: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::SignIn, message)
}

/// The settings of a sign-in. The service's URL comes from the environment, as for a `Config`.
#[derive(Clone, Debug)]
pub struct OAuthBuilder {
    client_id: String,
    port: u16,
    endpoint: Endpoint,
    token_folder: Option<PathBuf>,
    browser_timeout: Duration,
    request_timeout: Duration,
}

impl OAuthBuilder {
    /// `port` is that of the registered redirect, `http://localhost:PORT/callback`; 0 means 60355.
    pub fn new(client_id: &str, port: u16) -> Self {
        Self {
            client_id: client_id.into(),
            port: if port == 0 { USUAL_PORT } else { port },
            endpoint: Endpoint::from_env(),
            token_folder: None,
            browser_timeout: Duration::from_secs(300),
            request_timeout: Duration::from_secs(30),
        }
    }

    /// Sets the service's base URL.
    pub fn set_http_url(&mut self, url: &str) -> &mut Self {
        self.endpoint.url = url.into();
        self
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    pub fn set_ca_file(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.endpoint.ca_file = Some(path.into());
        self
    }

    /// Sets where the token file is kept. The default is `~/.longbridge/openapi/tokens`.
    pub fn set_token_folder(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.token_folder = Some(path.into());
        self
    }

    /// Sets how long the user has in the browser (5 min), and a request for a token may take (30 s).
    pub fn set_timeouts(&mut self, browser: Duration, request: Duration) -> &mut Self {
        (self.browser_timeout, self.request_timeout) = (browser.min(FOR_EVER), request.min(FOR_EVER));
        self
    }

    /// Signs in. Only if no stored token can be used or refreshed does it call `open_url`, on a
    /// library thread, with the page that the user must visit.
    pub fn build(&self, open_url: impl FnOnce(&str) + Send + 'static) -> Call<OAuth> {
        if let Err(error) = try_runtime() {
            return Call::ended(Err(error));
        }
        let settings = self.clone();
        Call::start(|handle| async move {
            let oauth = OAuth(Arc::new(Session::new(settings)?));
            match oauth.access_token().await {
                Err(error) if error.kind() == ErrorKind::SignIn => oauth.0.ask_the_user(open_url, &handle).await?,
                other => drop(other?),
            }
            Ok(oauth)
        })
    }
}

/// A sign-in. Clones share its token, which is refreshed five minutes before it expires.
#[derive(Clone)]
pub struct OAuth(Arc<Session>);

impl OAuth {
    pub(super) fn client_id(&self) -> &str {
        &self.0.settings.client_id
    }

    pub(super) fn endpoint(&self) -> &Endpoint {
        &self.0.settings.endpoint
    }

    pub(super) async fn access_token(&self) -> Result<String, Error> {
        // In a task of its own: a cancel must not lose a refresh token that was just replaced.
        let session = Arc::clone(&self.0);
        let task = runtime().spawn(async move { session.current_token().await });
        task.await.unwrap_or_else(|cause| Err(Error::new(ErrorKind::Internal, cause.to_string())))
    }
}

impl fmt::Debug for OAuth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuth").finish_non_exhaustive()
    }
}

struct Session {
    settings: OAuthBuilder,
    protocol: BasicClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>,
    http: reqwest::Client,
    file: TokenFile,
    /// Held through a refresh, so that calls which start together make only one.
    token: Mutex<StoredToken>,
}

impl Session {
    fn new(settings: OAuthBuilder) -> Result<Self, Error> {
        let redirect = RedirectUrl::new(format!("http://localhost:{}/callback", settings.port));
        let protocol = BasicClient::new(ClientId::new(settings.client_id.clone()))
            .set_auth_uri(AuthUrl::from_url(settings.endpoint.url_of("/oauth2/authorize")?))
            .set_token_uri(TokenUrl::from_url(settings.endpoint.url_of("/oauth2/token")?))
            .set_redirect_uri(redirect.expect("any port makes a URL"));
        Ok(Self {
            protocol,
            http: settings.endpoint.http_client(settings.request_timeout)?,
            file: TokenFile::new(settings.token_folder.as_deref(), &settings.client_id)?,
            token: Mutex::default(),
            settings,
        })
    }

    async fn current_token(&self) -> Result<String, Error> {
        let mut token = self.token.lock().await;
        // Another program may have refreshed it, and so spent the refresh token that is held here.
        if !token.is_fresh()
            && let Some(stored) = self.file.load().filter(|stored| stored.expires_at >= token.expires_at)
        {
            *token = stored;
        }
        if !token.is_fresh() {
            match self.refreshed(&token).await {
                Ok(new) => {
                    *token = new;
                    // The token works all the same. If the file stays stale, the next sign-in says why.
                    _ = self.file.save(&token);
                }
                Err(_) if token.is_valid() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(token.access_token.clone())
    }

    async fn refreshed(&self, old: &StoredToken) -> Result<StoredToken, Error> {
        let refresh_token = old.refresh_token.clone().filter(|token| !token.is_empty());
        let refresh_token =
            RefreshToken::new(refresh_token.ok_or_else(|| sign_in_error("the token has expired; sign in again"))?);
        let reply = self.protocol.exchange_refresh_token(&refresh_token).request_async(self).await;
        let mut new = self.token_from(reply, refresh_token.secret())?;
        new.refresh_token.get_or_insert(refresh_token.into_secret());
        Ok(new)
    }

    async fn ask_the_user(
        &self,
        open_url: impl FnOnce(&str) + Send + 'static,
        handle: &CancelHandle,
    ) -> Result<(), Error> {
        let listener = RedirectListener::bind(self.settings.port).await?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state) = self.protocol.authorize_url(CsrfToken::new_random).set_pkce_challenge(challenge).url();
        let patience = self.settings.browser_timeout;
        let visit = async {
            let timed_out =
                |_| Err(Error::new(ErrorKind::Timeout, format!("the user did not sign in within {patience:?}")));
            tokio::time::timeout(patience, listener.code(state.secret())).await.unwrap_or_else(timed_out)
        };
        // Side by side, since `open_url` may block until the browser is done.
        let (code, ()) = tokio::try_join!(visit, handle.run_callback(move || open_url(url.as_str())))?;

        let exchange = self.protocol.exchange_code(AuthorizationCode::new(code.clone())).set_pkce_verifier(verifier);
        let token = self.token_from(exchange.request_async(self).await, &code)?;
        self.file.save(&token)?;
        *self.token.lock().await = token;
        Ok(())
    }

    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, Error> {
        let mut request = reqwest::Request::try_from(request).map_err(network_error)?;
        *request.timeout_mut() = Some(self.settings.request_timeout);
        let mut response = self.http.execute(request).await.map_err(network_error)?;
        let status = response.status();
        // An outage or a Wi-Fi portal says nothing about the token, and must not open the browser.
        let is_page =
            response.headers().get("content-type").is_some_and(|value| value.as_bytes().starts_with(b"text/html"));
        if status.is_server_error() || status.is_redirection() || status.as_u16() == 429 || is_page {
            let mut error = Error::new(
                if status.is_success() { ErrorKind::WrongFormat } else { ErrorKind::Http },
                format!("the sign-in server answered {status}, with no token"),
            );
            error.0.http_status = status.as_u16();
            return Err(error);
        }
        let mut reply = HttpResponse::new(read_body(&mut response, TOKEN_REPLY_LIMIT).await?);
        (*reply.status_mut(), *reply.headers_mut()) = (status, std::mem::take(response.headers_mut()));
        Ok(reply)
    }

    /// `sent` is the secret that was traded for the token.
    fn token_from(
        &self,
        reply: Result<BasicTokenResponse, BasicRequestTokenError<Error>>,
        sent: &str,
    ) -> Result<StoredToken, Error> {
        let reply = reply.map_err(|cause| {
            Secrets(vec![sent.into()]).hide_in(match cause {
                RequestTokenError::Request(error) => error,
                RequestTokenError::ServerResponse(refusal) => {
                    sign_in_error(format!("the sign-in server refused: {refusal}"))
                }
                // Neither the body nor the parser's words are quoted, as both may hold a token.
                RequestTokenError::Parse(..) => sign_in_error("the sign-in server's reply is not an OAuth token"),
                RequestTokenError::Other(cause) => sign_in_error(cause),
            })
        })?;
        Ok(StoredToken {
            client_id: self.settings.client_id.clone(),
            access_token: reply.access_token().secret().clone(),
            refresh_token: reply.refresh_token().map(|token| token.secret().clone()).filter(|token| !token.is_empty()),
            expires_at: unix_time().saturating_add(reply.expires_in().unwrap_or(ASSUMED_LIFETIME).as_secs()),
        })
    }
}

impl<'s> AsyncHttpClient<'s> for Session {
    type Error = Error;
    type Future = BoxFuture<'s, Result<HttpResponse, Error>>;

    fn call(&'s self, request: HttpRequest) -> Self::Future {
        Box::pin(self.send(request))
    }
}
