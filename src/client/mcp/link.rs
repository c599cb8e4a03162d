//! The connection to one server, which all its runs share.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientCapabilities, ClientConfig, Implementation, ProtocolVersion,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::{DynamicTransportError, Transport};
use rmcp::{RoleClient, ServiceError};

use super::http::{self, Endpoint};
use super::output::{arguments_of, output_of};
use super::pipe::PipeTransport;
use crate::client::network::NetworkTask;
use crate::client::program::{Lines, Pipe, USUAL_TIMEOUT};
use crate::error::{Error, ErrorKind};
use crate::field::Json;
use crate::history::ToolOutput;
use crate::run::{Job, Runner, Tool};
use crate::runtime::process;
use crate::runtime::waiting::lock;

const MOST_PAGES: usize = 1000;

type Service = Arc<RunningService<RoleClient, ClientConfig>>;
/// It goes on for whichever run awaits it, so a cancel or a timeout does not break it off.
type Handshake = Shared<BoxFuture<'static, Result<Service, Error>>>;

pub(super) enum Way {
    /// The handshake takes the lines.
    Pipe(Pipe, Option<Lines>),
    Http(Endpoint),
}

pub(super) struct Link {
    pub name: String,
    state: Mutex<State>,
}

struct State {
    way: Way,
    timeout: Duration,
    handshake: Option<Handshake>,
}

impl Link {
    pub fn new(name: &str, way: Way) -> Arc<Self> {
        Arc::new(Self { name: name.into(), state: Mutex::new(State { way, timeout: USUAL_TIMEOUT, handshake: None }) })
    }

    pub fn set_timeout(&self, time: Duration) -> Result<(), Error> {
        process::refuse_if_forked().map(|()| lock(&self.state).timeout = time)
    }

    /// The next request connects anew.
    pub fn change_endpoint<T>(&self, change: impl FnOnce(&mut Endpoint) -> T) -> Result<T, Error> {
        process::refuse_if_forked()?;
        let state = &mut *lock(&self.state);
        let Way::Http(endpoint) = &mut state.way else {
            return Err(Error::invalid_argument("this server is a program, and is not reached over HTTP"));
        };
        state.handshake = None;
        Ok(change(endpoint))
    }

    /// A server at a URL is tried again after a failure. A program has one handshake.
    fn handshake(&self) -> Result<Handshake, Error> {
        let state = &mut *lock(&self.state);
        let is_spent =
            |result: &Result<Service, Error>| result.as_ref().map_or(true, |service| service.is_transport_closed());
        let handshake = match (&mut state.way, &state.handshake) {
            (Way::Pipe(..), Some(handshake)) => return Ok(handshake.clone()),
            (Way::Http(_), Some(handshake)) if !handshake.peek().is_some_and(is_spent) => return Ok(handshake.clone()),
            (Way::Http(endpoint), _) => shake_hands(endpoint.transport()?).boxed(),
            (Way::Pipe(pipe, lines), None) => shake_hands(PipeTransport::new(pipe.clone(), lines.take())).boxed(),
        };
        Ok(state.handshake.insert(handshake.shared()).clone())
    }

    async fn ask<T>(&self, what: &str, ask: impl AsyncFnOnce(Service) -> Result<T, ServiceError>) -> Result<T, Error> {
        log::info!("{}: {what}", self.name);
        let timeout = lock(&self.state).timeout;
        let asking = async { ask(self.handshake()?.await?).await.map_err(error_of_request) };
        let error = match tokio::time::timeout(timeout, asking).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) => error,
            Err(_) => Error::new(ErrorKind::Timeout, format!("no answer came in {timeout:?}")),
        };
        let (secrets, pipe) = match &lock(&self.state).way {
            Way::Pipe(pipe, _) => (pipe.secrets().clone(), Some(pipe.clone())),
            Way::Http(endpoint) => (endpoint.secrets(), None),
        };
        match pipe {
            Some(pipe) if error.kind() == ErrorKind::Truncated => Err(pipe.death().await),
            _ => Err(secrets.hide_in(error)),
        }
    }

    pub async fn tools(self: &Arc<Self>) -> Result<Vec<Tool>, Error> {
        let listed = self.ask("tools/list", async |service| {
            // A server that has only prompts or resources need not know the method.
            if service.peer_info().is_some_and(|server| server.capabilities.tools.is_none()) {
                return Ok(Vec::new());
            }
            Ok(service.list_all_tools_with_max_pages(MOST_PAGES).await?.items)
        });
        let tools =
            listed.await.map_err(|error| error.within(format_args!("cannot list the tools of `{}`", self.name)))?;
        let as_offered = |tool: rmcp::model::Tool| {
            let (link, name) = (Arc::clone(self), tool.name.to_string());
            Tool {
                name: name.clone(),
                description: tool.description.unwrap_or_default().into(),
                schema_json: Json::of(&tool.input_schema).to_string(),
                runner: Runner::Server,
                start: Arc::new(move |job| Arc::clone(&link).start(name.clone(), job)),
            }
        };
        Ok(tools.into_iter().map(as_offered).collect())
    }

    fn start(self: Arc<Self>, tool: String, job: Job) {
        let Ok(task) = NetworkTask::new(|| ()) else { return };
        task.spawn(Box::pin(async move {
            tokio::select! {
                biased;
                output = self.call(tool, &job.call().input_json) => job.finish(output),
                () = job.cancelled() => job.abandon(),
            }
        }));
    }

    /// Dropping the future cancels the call.
    async fn call(&self, tool: String, input: &Json) -> ToolOutput {
        let arguments = match arguments_of(input) {
            Ok(arguments) => arguments,
            Err(words) => return ToolOutput::of_text(words, true),
        };
        let params = CallToolRequestParams::new(tool).with_arguments(arguments);
        let words = match self.ask("tools/call", async move |service| service.call_tool_once(params).await).await {
            Ok(CallToolResponse::Complete(result)) => return output_of(result),
            Ok(_) => "The tool asked for more input or more time, which this host cannot give.".into(),
            // A model that hears only "failed" tends to call again.
            Err(error) => format!("The call gave no result, and may or may not have taken effect: {}", error.message()),
        };
        ToolOutput::of_text(words, true)
    }
}

async fn shake_hands(transport: impl Transport<RoleClient> + 'static) -> Result<Service, Error> {
    let host =
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("lbstream", env!("CARGO_PKG_VERSION")));
    let eras = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        legacy_version: Some(ProtocolVersion::V_2025_11_25),
    };
    host.serve_with_lifecycle(transport, eras).await.map(Arc::new).map_err(error_of_handshake)
}

fn error_of_handshake(error: ClientInitializeError) -> Error {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => error_of_handshake(*fallback),
        ClientInitializeError::ConnectionClosed(_) => closed(),
        ClientInitializeError::TransportError { error, .. } => error_of_transport(&error),
        ClientInitializeError::JsonRpcError(error) => Error::service(&error.code.0.to_string(), &error.message),
        error => Error::new(ErrorKind::WrongFormat, error.to_string()),
    }
}

fn error_of_request(error: ServiceError) -> Error {
    match error {
        ServiceError::TransportClosed => closed(),
        ServiceError::TransportSend(error) => error_of_transport(&error),
        ServiceError::McpError(error) => Error::service(&error.code.0.to_string(), &error.message),
        error => Error::new(ErrorKind::WrongFormat, error.to_string()),
    }
}

fn error_of_transport(error: &DynamicTransportError) -> Error {
    match error.error.downcast_ref() {
        Some(http::Failure::Client(error)) => error.clone(),
        _ => Error::new(ErrorKind::Network, error.error.to_string()),
    }
}

fn closed() -> Error {
    Error::new(ErrorKind::Truncated, "the server closed the connection")
}
