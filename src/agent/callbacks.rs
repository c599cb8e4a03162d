//! Has the program answer a run's requests: with a model of its own, or with its own HTTP.

use std::sync::Arc;

use crate::error::Error;
use crate::event::ErrorCause;
use crate::provider::Provider;
use crate::run::{ModelReply, Transport};
use crate::secrets::Secrets;
use crate::stream::Worker;

pub(super) type Answer = Arc<dyn Fn(ModelReply) + Send + Sync>;
/// Gives the provider with its key of the moment. It is told whether the last was refused.
pub(super) type CurrentProvider = Box<dyn Fn(bool) -> Result<Provider, Error> + Send + Sync>;

pub(super) struct CallbackTransport {
    pub answer: Answer,
    /// Set if the program does HTTP to a service.
    pub service: Option<CurrentProvider>,
}

impl Transport for CallbackTransport {
    fn worker(&self) -> Worker {
        Worker::Puller
    }

    fn send(self: Arc<Self>, mut reply: ModelReply) {
        if let Some(service) = &self.service {
            let provider = service(matches!(reply.ask.after, Some((ErrorCause::Auth, _))));
            let request = provider.and_then(|provider| {
                reply.give(|attempt| attempt.secrets = Secrets::new(provider.secrets()));
                provider.typed_request(&reply.ask.history, &reply.ask.request_json)
            });
            match request {
                Ok(request) => reply.request = Some(request),
                Err(error) => return reply.fail_to_ask(error),
            }
        }
        reply.kept = Some(self.clone());
        (self.answer)(reply);
    }
}
