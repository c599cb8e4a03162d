//! Runs on the providers of models: a thin driver around the state machine in `crate::run`.

mod agent;
mod driver;
mod models;
pub(super) mod servers;
mod settings;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use agent::{AgentRun, ChatAgent};
pub use settings::{RunSettings, ToolPolicy};

use super::call::{Call, CancelHandle};
use super::http::connection::Connection;
use super::http::exchange;
use super::http::recording::Recording;
use super::http::reply::{HttpReply, causes};
use super::http::timeouts::{Timeout, Timeouts};
use super::stream::EventStream;
use super::waiting::lock;
use crate::error::{Error, ErrorKind};
use crate::event::AgentEvent;
use crate::history::History;
use crate::provider::models::ModelsResponse;
use crate::provider::{Outgoing, Provider};
use crate::secrets::Secrets;

/// A local model may say nothing for minutes while it loads.
const SILENCE: Duration = Duration::from_secs(600);

type KeyCallback = Mutex<dyn FnMut(bool) -> Option<String> + Send>;

/// A provider, and the way to it. Clones and runs share its connections. A setting that cannot be used fails the run.
#[derive(Clone)]
pub struct ProviderClient {
    provider: Provider,
    connection: Connection,
    timeouts: Timeouts,
    recording: Option<PathBuf>,
    get_key: Option<Arc<KeyCallback>>,
    /// Made by the first request.
    route: Arc<Mutex<Option<Route>>>,
}

#[derive(Clone)]
struct Route {
    http: reqwest::Client,
    recording: Option<Recording>,
}

impl From<Provider> for ProviderClient {
    fn from(provider: Provider) -> Self {
        let mut timeouts = Timeouts::default();
        timeouts.set(Timeout::Silence, SILENCE);
        Self {
            provider,
            connection: Connection::default(),
            timeouts,
            recording: None,
            get_key: None,
            route: Arc::default(),
        }
    }
}

impl AsRef<Provider> for ProviderClient {
    fn as_ref(&self) -> &Provider {
        &self.provider
    }
}

/// To change the URL or the key. Runs under way keep their own copy.
impl AsMut<Provider> for ProviderClient {
    fn as_mut(&mut self) -> &mut Provider {
        &mut self.provider
    }
}

impl ProviderClient {
    /// Trusts the certificates in a PEM file, beside the system's.
    pub fn set_ca_file(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.connection.ca_file = Some(path.into());
        self.forget_route()
    }

    /// Sends every request through a proxy, in place of those that the environment names; "" means none.
    pub fn set_proxy(&mut self, url: &str) -> &mut Self {
        self.connection.proxy = Some(url.into());
        self.forget_route()
    }

    /// Sets `Connect`, `Silence`, which is 10 minutes here, one of the two delays of a retry, or `Request`, for a list of models.
    pub fn set_timeout(&mut self, which: Timeout, time: Duration) -> &mut Self {
        self.timeouts.set(which, time);
        self.forget_route()
    }

    /// Appends every request and reply to a file, which `lbstream-replay --recording` plays back.
    pub fn set_recording(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.recording = Some(path.into());
        self.forget_route()
    }

    /// Has `get_key` give the key before each request, on a library thread. It is told whether the service has
    /// just refused the last key, which earns a turn one more try. `None` fails the run with the cause `auth`.
    pub fn set_key_callback(&mut self, get_key: impl FnMut(bool) -> Option<String> + Send + 'static) -> &mut Self {
        self.get_key = Some(Arc::new(Mutex::new(get_key)));
        self
    }

    /// Goes on with a copy of the history until the model has answered. [`EventStream::history`] gives the result.
    pub fn run(&self, history: &History, settings: &RunSettings) -> EventStream<AgentEvent> {
        self.start(history, settings).unwrap_or_else(EventStream::failed).into_agent_events()
    }

    pub(crate) fn start(&self, history: &History, settings: &RunSettings) -> Result<EventStream, Error> {
        driver::start(self, history, settings)
    }

    /// Lists the provider's models, through all the pages.
    pub fn models(&self) -> Call<ModelsResponse> {
        let client = self.clone();
        Call::start(|handle| Box::pin(models::list(client, handle)))
    }

    fn forget_route(&mut self) -> &mut Self {
        self.route = Arc::default();
        self
    }

    fn route(&self) -> Result<Route, Error> {
        let mut route = lock(&self.route);
        if let Some(route) = &*route {
            return Ok(route.clone());
        }
        self.timeouts.check()?;
        let http = self.connection.http_client(self.timeouts.get(Timeout::Connect))?;
        let recording = self.recording.as_deref().map(Recording::open).transpose()?;
        Ok(route.insert(Route { http, recording }).clone())
    }

    /// The provider as it is for the next request.
    async fn with_current_key(&self, was_refused: bool, handle: &CancelHandle) -> Result<Provider, Error> {
        let mut provider = self.provider.clone();
        if let Some(get_key) = self.get_key.clone() {
            let call = handle.clone();
            let ask = move || {
                let mut get_key = lock(&get_key);
                // The run may have been freed while another's callback ran.
                if call.is_cancelled() { None } else { get_key(was_refused) }
            };
            let key = handle.run_callback(ask).await?;
            provider.renew_key(&key.ok_or_else(|| Error::sign_in("the key's callback gave no key"))?);
        }
        Ok(provider)
    }

    /// Waits for the reply's head for no longer than `within`.
    async fn send(
        &self,
        request: Outgoing,
        provider: &Provider,
        within: Timeout,
        handle: &CancelHandle,
    ) -> Result<HttpReply, Error> {
        let Route { http, recording } = self.route()?;
        let mut builder = match request.body {
            Some(body) => http.post(request.url).body(body),
            None => http.get(request.url),
        };
        for (name, value) in request.headers {
            builder = builder.header(name, value);
        }
        let refusal = |cause: reqwest::Error| {
            Error::invalid_argument(format!("cannot make the request: {}", causes(&cause.without_url())))
        };
        let (secrets, asker) = (Secrets::new(provider.credentials()), format!("call {}", handle.number()));
        let sent = exchange::send(&http, builder.build().map_err(refusal)?, secrets, recording.as_ref(), asker);
        let limit = self.timeouts.get(within);
        match tokio::time::timeout(limit, sent).await {
            Ok(reply) => Ok(reply?),
            Err(_) => Err(Error::new(ErrorKind::Timeout, format!("the server gave no reply in {limit:?}"))),
        }
    }
}

impl fmt::Debug for ProviderClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ProviderClient").field(&self.provider).finish()
    }
}
