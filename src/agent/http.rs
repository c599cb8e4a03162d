//! What a provider has with the library's own HTTP.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::provider_client::ProviderClient;
use crate::client::{Call, ModelsResponse, Timeout, models};

impl ProviderClient {
    /// Trusts the certificates in a PEM file, beside the system's.
    pub fn set_ca_file(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.http.anew().connection.ca_file = Some(path.into());
        self
    }

    /// Sends every request through a proxy, in place of those that the environment names; "" means none.
    pub fn set_proxy(&mut self, url: &str) -> &mut Self {
        self.http.anew().connection.proxy = Some(url.into());
        self
    }

    /// Sets `Connect`, `Silence`, which is 10 minutes here, one of the two delays of a retry, or `Request`, for a list of models.
    pub fn set_timeout(&mut self, which: Timeout, time: Duration) -> &mut Self {
        self.http.anew().connection.timeouts.set(which, time);
        self
    }

    /// Appends every request and reply to a file, which `lbstream-replay --recording` plays back.
    pub fn set_recording(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.http.anew().recording = Some(path.into());
        self
    }

    /// Has `get_key` give the key before each request, on a library thread. It is told whether the service has
    /// just refused the last key, which earns a turn one more try. `None` fails the run with the cause `auth`.
    pub fn set_key_callback(&mut self, get_key: impl FnMut(bool) -> Option<String> + Send + 'static) -> &mut Self {
        self.http.get_key = Some(Arc::new(Mutex::new(get_key)));
        self
    }

    /// Lists the provider's models, through all the pages.
    pub fn models(&self) -> Call<ModelsResponse> {
        let transport = self.http_transport();
        Call::start(|handle| Box::pin(models::list(transport, handle)))
    }
}
