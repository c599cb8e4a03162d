//! A provider, and the way to it.

use std::fmt;
use std::sync::Arc;

use super::callbacks::{Answer, CallbackTransport};
#[cfg(feature = "client")]
use crate::client::transport::{HttpSettings, HttpTransport};
use crate::error::Error;
use crate::event::AgentEvent;
use crate::history::History;
use crate::provider::Provider;
use crate::run::{Driven, Model, ModelReply, Purpose, RunSettings, Speaker, Transport};
use crate::stream::EventStream;

/// A provider, and the way to it. Clones and runs share its connections. A setting that cannot be used fails the run.
#[derive(Clone)]
pub struct ProviderClient {
    provider: Provider,
    way: Way,
    #[cfg(feature = "client")]
    pub(super) http: HttpSettings,
}

#[derive(Clone)]
enum Way {
    LibrarysHttp,
    OwnHttp(Answer),
    OwnModel(Answer),
}

impl From<Provider> for ProviderClient {
    fn from(provider: Provider) -> Self {
        Self {
            provider,
            way: Way::LibrarysHttp,
            #[cfg(feature = "client")]
            http: HttpSettings::default(),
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
    /// A provider whose model is the program's own. `answer` runs on the thread that pulls, and must not block; any
    /// thread may then fill the reply in. A history knows its turns by `name`.
    pub fn from_callback(name: &str, answer: impl Fn(ModelReply) + Send + Sync + 'static) -> Self {
        Self { way: Way::OwnModel(Arc::new(answer)), ..Provider::without_service(name).into() }
    }

    /// Has the program post each request with its own HTTP. `send` is called as a model's callback is.
    pub fn set_transport(&mut self, send: impl Fn(ModelReply) + Send + Sync + 'static) -> &mut Self {
        self.way = Way::OwnHttp(Arc::new(send));
        self
    }

    /// Goes on with a copy of the history until the model has answered. [`EventStream::history`] gives the result.
    pub fn run(&self, history: &History, settings: &RunSettings) -> EventStream<AgentEvent> {
        self.start(Purpose::Answer, history, settings).into_agent_events()
    }

    /// Asks once, with retries, as a gateway does. It offers every whole call, and checks and runs none.
    pub fn turn(&self, history: &History, settings: &RunSettings) -> EventStream<AgentEvent> {
        self.start(Purpose::OneTurn, history, settings).into_agent_events()
    }

    /// Summarises all but the newest question and turn, in a copy of the history. The model is asked nothing else.
    pub fn summarise(&self, history: &History, settings: &RunSettings) -> EventStream<AgentEvent> {
        self.start(Purpose::Summary, history, settings).into_agent_events()
    }

    pub(crate) fn start(&self, purpose: Purpose, history: &History, settings: &RunSettings) -> EventStream {
        Driven::start(purpose, self.model(), history.clone(), settings).0
    }

    pub(super) fn model(&self) -> Model {
        #[cfg(feature = "client")]
        let retrying = self.http.retrying();
        #[cfg(not(feature = "client"))]
        let retrying = crate::run::Retrying::default();
        let transport: Arc<dyn Transport> = match self.way.clone() {
            Way::OwnModel(answer) => Arc::new(CallbackTransport { answer, service: None }),
            Way::OwnHttp(answer) => {
                let client = self.clone();
                Arc::new(CallbackTransport { answer, service: Some(Box::new(move |it| client.with_current_key(it))) })
            }
            #[cfg(feature = "client")]
            Way::LibrarysHttp => Arc::new(self.http_transport()),
            #[cfg(not(feature = "client"))]
            Way::LibrarysHttp => {
                let words = "this library was built without the client, so set a transport";
                let answer = Arc::new(move |reply: ModelReply| reply.fail_to_ask(Error::invalid_argument(words)));
                Arc::new(CallbackTransport { answer, service: None })
            }
        };
        let (provider, dialect) = (self.provider.name().into(), self.provider.dialect());
        Model { speaker: Speaker { provider, dialect, retrying }, transport }
    }

    #[cfg_attr(not(feature = "client"), expect(unused_mut, unused_variables))]
    fn with_current_key(&self, was_refused: bool) -> Result<Provider, Error> {
        let mut provider = self.provider.clone();
        #[cfg(feature = "client")]
        if let Some(get_key) = &self.http.get_key {
            provider.renew_key(crate::runtime::waiting::lock(get_key)(was_refused))?;
        }
        Ok(provider)
    }

    #[cfg(feature = "client")]
    pub(super) fn http_transport(&self) -> HttpTransport {
        HttpTransport { provider: self.provider.clone(), settings: self.http.clone() }
    }
}

impl RunSettings {
    /// Has another provider make the summaries. Name its model with [`set_summary_model`](Self::set_summary_model).
    pub fn set_summary_provider(&mut self, provider: impl Into<ProviderClient>) -> &mut Self {
        self.summariser = Some(provider.into().model());
        self
    }
}

impl fmt::Debug for ProviderClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ProviderClient").field(&self.provider).finish()
    }
}
