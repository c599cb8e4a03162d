//! A provider, and the way to it.

use std::fmt;
use std::sync::Arc;

#[cfg(feature = "client")]
use crate::client::transport::{HttpSettings, HttpTransport};
use crate::error::Error;
use crate::event::AgentEvent;
use crate::history::History;
use crate::provider::Provider;
use crate::run::{Driven, Model, RunSettings};
use crate::stream::EventStream;

/// A provider, and the way to it. Clones and runs share its connections. A setting that cannot be used fails the run.
#[derive(Clone)]
pub struct ProviderClient {
    provider: Provider,
    #[cfg(feature = "client")]
    pub(super) http: HttpSettings,
}

impl From<Provider> for ProviderClient {
    fn from(provider: Provider) -> Self {
        Self {
            provider,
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
    /// Goes on with a copy of the history until the model has answered. [`EventStream::history`] gives the result.
    pub fn run(&self, history: &History, settings: &RunSettings) -> EventStream<AgentEvent> {
        self.start(history, settings).into_agent_events()
    }

    pub(crate) fn start(&self, history: &History, settings: &RunSettings) -> EventStream {
        self.model().map_or_else(EventStream::failed, |model| Driven::start(model, history.clone(), settings).0)
    }

    #[cfg(feature = "client")]
    pub(super) fn model(&self) -> Result<Model, Error> {
        let (provider, dialect) = (self.provider.name().into(), self.provider.dialect());
        Ok(Model { provider, dialect, retrying: self.http.retrying(), transport: Arc::new(self.http_transport()) })
    }

    #[cfg(not(feature = "client"))]
    pub(super) fn model(&self) -> Result<Model, Error> {
        Err(Error::invalid_argument("this library was built without the client, and so has no HTTP"))
    }

    #[cfg(feature = "client")]
    pub(super) fn http_transport(&self) -> HttpTransport {
        HttpTransport { provider: self.provider.clone(), settings: self.http.clone() }
    }
}

impl fmt::Debug for ProviderClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ProviderClient").field(&self.provider).finish()
    }
}
