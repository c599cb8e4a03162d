//! OAuth sign-in, through a browser or on another machine, and sign-out.

mod device;
mod redirect;
mod server;
mod session;
mod token_file;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use device::DeviceCode;
pub use server::ClientRegistration;
pub(super) use token_file::unix_time;

use crate::client::call::{Call, CancelHandle};
use crate::client::longbridge::endpoint::Endpoint;
use crate::client::longbridge::environment::Environment;
use crate::error::{Error, ErrorKind};
use crate::runtime::waiting::FOR_EVER;
use device::DeviceSignIn;
use redirect::RedirectListener;
use server::SignInServer;
use session::Session;
use token_file::{StoredToken, TokenFile};

const USUAL_PORT: u16 = 60355;

/// How the user is asked, if no stored token will do.
enum Prompt {
    Browser(Box<dyn FnOnce(&str) + Send>),
    Device(Box<dyn FnOnce(&DeviceCode) + Send>),
}

/// The settings of a sign-in. The service's URL comes from the environment, as for a `Config`.
#[derive(Clone, Debug)]
pub struct OAuthBuilder {
    client_id: String,
    port: u16,
    endpoint: Endpoint,
    token_folder: Option<PathBuf>,
    user_timeout: Duration,
    request_timeout: Duration,
}

impl OAuthBuilder {
    /// `port` is that of the registered redirect, `http://localhost:PORT/callback`; 0 means 60355.
    pub fn new(client_id: &str, port: u16) -> Self {
        Self {
            client_id: client_id.into(),
            port: if port == 0 { USUAL_PORT } else { port },
            endpoint: Endpoint::new(&Environment::read()),
            token_folder: None,
            user_timeout: Duration::from_secs(300),
            request_timeout: Duration::from_secs(30),
        }
    }

    /// Sets the service's base URL.
    pub fn set_http_url(&mut self, url: &str) -> &mut Self {
        self.endpoint.set_url(url);
        self
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    pub fn set_ca_file(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.endpoint.connection.ca_file = Some(path.into());
        self
    }

    /// Sets a proxy, as [`Config::set_proxy`](crate::client::Config::set_proxy) does.
    pub fn set_proxy(&mut self, url: &str) -> &mut Self {
        self.endpoint.connection.proxy = Some(url.into());
        self
    }

    /// Sets where the token file is kept. The default is `~/.longbridge/openapi/tokens`.
    pub fn set_token_folder(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.token_folder = Some(path.into());
        self
    }

    /// Sets how long the user has in the browser (5 min), and a request for a token may take (30 s).
    pub fn set_timeouts(&mut self, browser: Duration, request: Duration) -> &mut Self {
        self.user_timeout = browser.min(FOR_EVER);
        self.request_timeout = request.min(FOR_EVER);
        self
    }

    /// Signs in. Only if no stored token can be used or refreshed does it call `open_url`, on a
    /// library thread, with the page that the user must visit.
    pub fn build(&self, open_url: impl FnOnce(&str) + Send + 'static) -> Call<OAuth> {
        self.sign_in(Prompt::Browser(Box::new(open_url)))
    }

    /// As [`build`](Self::build), for a machine without a browser: `show_code` gets a page and a
    /// code, which the user enters on any other machine.
    pub fn build_with_device_code(&self, show_code: impl FnOnce(&DeviceCode) + Send + 'static) -> Call<OAuth> {
        self.sign_in(Prompt::Device(Box::new(show_code)))
    }

    /// Registers a new OAuth client that redirects to this builder's port. The builder's own client
    /// id is not used, and may be "".
    pub fn register(&self, client_name: &str) -> Call<ClientRegistration> {
        let settings = self.clone();
        let client_name = client_name.to_owned();
        Call::start(|_| Box::pin(async move { settings.server()?.register(&client_name).await }))
    }

    /// As [`OAuth::sign_out`], for the stored token. With none, it succeeds.
    pub fn sign_out(&self) -> Call<()> {
        let settings = self.clone();
        Call::start(|_| Box::pin(async move { settings.session()?.sign_out().await }))
    }

    fn server(&self) -> Result<SignInServer, Error> {
        SignInServer::new(self.endpoint.clone(), self.client_id.clone(), self.port, self.request_timeout)
    }

    fn session(&self) -> Result<Arc<Session>, Error> {
        Ok(Session::new(self.server()?, TokenFile::new(self.token_folder.as_deref(), &self.client_id)?))
    }

    fn sign_in(&self, prompt: Prompt) -> Call<OAuth> {
        let settings = self.clone();
        Call::start(|handle| {
            Box::pin(async move {
                let session = settings.session()?;
                match session.resume().await {
                    Ok(()) => return Ok(OAuth(session)),
                    Err(error) if error.kind() != ErrorKind::SignIn => return Err(error),
                    Err(_) => {}
                }
                let token = match prompt {
                    Prompt::Browser(open_url) => settings.ask_in_browser(&session.server, open_url, &handle).await?,
                    Prompt::Device(show_code) => settings.ask_with_code(&session.server, show_code, &handle).await?,
                };
                session.store(token)?;
                Ok(OAuth(session))
            })
        })
    }

    async fn ask_in_browser(
        &self,
        server: &SignInServer,
        open_url: Box<dyn FnOnce(&str) + Send>,
        handle: &CancelHandle,
    ) -> Result<StoredToken, Error> {
        let listener = RedirectListener::bind(self.port).await?;
        let page = server.authorization()?;
        let visit = within(self.user_timeout, listener.code(page.state.secret()));
        // Side by side, since `open_url` may block until the browser is done.
        let (code, ()) = tokio::try_join!(visit, handle.run_callback(move || open_url(&page.url)))?;
        server.exchange_code(&code, page.verifier).await
    }

    async fn ask_with_code(
        &self,
        server: &SignInServer,
        show_code: Box<dyn FnOnce(&DeviceCode) + Send>,
        handle: &CancelHandle,
    ) -> Result<StoredToken, Error> {
        let sign_in = DeviceSignIn::begin(server).await?;
        let patience = self.user_timeout.min(Duration::from_secs(sign_in.shown.expires_in));
        let shown = DeviceCode { expires_in: patience.as_secs(), ..sign_in.shown.clone() };
        let approval = within(patience, sign_in.token(server));
        let (token, ()) = tokio::try_join!(approval, handle.run_callback(move || show_code(&shown)))?;
        Ok(token)
    }
}

async fn within<T>(patience: Duration, user: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    match tokio::time::timeout(patience, user).await {
        Ok(result) => result,
        Err(_) => Err(Error::new(ErrorKind::Timeout, format!("the user did not sign in within {patience:?}"))),
    }
}

/// A sign-in. Clones share its token, which is refreshed five minutes before it expires, and when
/// the service refuses it.
#[derive(Clone)]
pub struct OAuth(Arc<Session>);

impl OAuth {
    /// Removes the token file and revokes the token. Calls of every client that shares this sign-in
    /// then fail. If revoking fails, the call says so, and the file is gone all the same.
    pub fn sign_out(&self) -> Call<()> {
        let session = Arc::clone(&self.0);
        Call::start(|_| Box::pin(async move { session.sign_out().await }))
    }

    pub(super) fn client_id(&self) -> &str {
        &self.0.server.client_id
    }

    pub(crate) fn endpoint(&self) -> &Endpoint {
        &self.0.server.endpoint
    }

    pub(super) async fn access_token(&self) -> Result<String, Error> {
        self.0.access_token().await
    }

    pub(super) async fn replace_refused(&self, refused_token: &str) -> Result<(), Error> {
        self.0.note_refusal(refused_token);
        self.0.access_token().await.map(drop)
    }
}

impl fmt::Debug for OAuth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuth").finish_non_exhaustive()
    }
}
