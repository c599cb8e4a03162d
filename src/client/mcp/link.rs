//! The connection to one server, which all its runs share.

use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::{DynamicTransportError, Transport};
use rmcp::{RoleClient, ServiceError};

use super::http::{self, Endpoint};
use super::inbox::Inbox;
use super::pipe::PipeTransport;
use crate::client::program::{Lines, Program, Running, USUAL_TIMEOUT};
use crate::error::{Error, ErrorKind};
use crate::runtime::process;
use crate::runtime::waiting::lock;
use crate::secrets::Secrets;

pub(super) type Service = Arc<RunningService<RoleClient, ClientConfig>>;
/// It goes on for whichever run awaits it, so a cancel or a timeout does not break it off.
type Handshake = Shared<BoxFuture<'static, Result<Service, Error>>>;

pub(super) enum Way {
    /// The handshake takes the lines.
    Pipe {
        program: Program,
        running: Running,
        lines: Option<Lines>,
    },
    Http(Box<Endpoint>),
    /// Nothing uses the server any more.
    Closed,
}

pub(super) struct Link {
    pub name: String,
    pub inbox: Arc<Inbox>,
    state: Mutex<State>,
}

struct State {
    way: Way,
    timeout: Duration,
    handshake: Option<Handshake>,
    /// The program has ended when it was asked for its era.
    is_of_old_era: bool,
}

impl Link {
    pub fn new(name: &str, way: Way) -> Arc<Self> {
        let state = Mutex::new(State { way, timeout: USUAL_TIMEOUT, handshake: None, is_of_old_era: false });
        Arc::new(Self { name: name.into(), inbox: Arc::default(), state })
    }

    pub fn set_timeout(&self, time: Duration) -> Result<(), Error> {
        process::refuse_if_forked().map(|()| lock(&self.state).timeout = time)
    }

    pub fn timeout(&self) -> Duration {
        lock(&self.state).timeout
    }

    /// Ends the program, if it is one.
    pub fn close(&self) {
        if !process::is_forked() {
            let mut state = lock(&self.state);
            (state.way, state.handshake) = (Way::Closed, None);
        }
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

    /// A program that has died is started again only if `may_restart`, since it has lost all that it knew.
    pub async fn service(&self, may_restart: bool) -> Result<Service, Error> {
        let result = self.handshake(may_restart)?.await;
        let has_closed = result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Truncated);
        if has_closed && may_restart && !mem::replace(&mut lock(&self.state).is_of_old_era, true) {
            let second = self.handshake(true)?.await;
            lock(&self.state).is_of_old_era = second.is_ok();
            return second;
        }
        result
    }

    fn handshake(&self, may_restart: bool) -> Result<Handshake, Error> {
        let state = &mut *lock(&self.state);
        let is_spent =
            |result: &Result<Service, Error>| result.as_ref().map_or(true, |service| service.is_transport_closed());
        let is_usable = state.handshake.as_ref().is_some_and(|handshake| !handshake.peek().is_some_and(is_spent));
        let inbox = Arc::clone(&self.inbox);
        let handshake = match (&mut state.way, &state.handshake) {
            (Way::Closed, _) => return Err(closed()),
            (Way::Pipe { .. }, Some(handshake)) if !may_restart => return Ok(handshake.clone()),
            (Way::Pipe { running, .. }, Some(handshake)) if is_usable && !running.0.has_ended() => {
                return Ok(handshake.clone());
            }
            (Way::Http(_), Some(handshake)) if is_usable => return Ok(handshake.clone()),
            (Way::Http(endpoint), _) => shake_hands(endpoint.transport(inbox)?, false).boxed(),
            (Way::Pipe { program, running, lines }, _) => {
                if lines.is_none() {
                    (*running, *lines) = program.start().map(|(running, lines)| (running, Some(lines)))?;
                }
                shake_hands(PipeTransport::new(running.0.clone(), lines.take(), inbox), state.is_of_old_era).boxed()
            }
        };
        Ok(state.handshake.insert(handshake.shared()).clone())
    }

    pub fn secrets(&self) -> Secrets {
        match &lock(&self.state).way {
            Way::Pipe { running, .. } => running.0.secrets().clone(),
            Way::Http(endpoint) => endpoint.secrets(),
            Way::Closed => Secrets::default(),
        }
    }

    /// Tells how a program has died, and takes credentials out.
    pub async fn explain(&self, error: Error) -> Error {
        let pipe = if let Way::Pipe { running, .. } = &lock(&self.state).way { Some(running.0.clone()) } else { None };
        match pipe {
            Some(pipe) if error.kind() == ErrorKind::Truncated => pipe.death().await,
            _ => self.secrets().hide_in(error),
        }
    }
}

async fn shake_hands(transport: impl Transport<RoleClient> + 'static, is_of_old_era: bool) -> Result<Service, Error> {
    let mut host =
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("lbstream", env!("CARGO_PKG_VERSION")));
    let eras = if is_of_old_era {
        host.protocol_version = ProtocolVersion::V_2025_11_25;
        ClientLifecycleMode::Initialize
    } else {
        ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::V_2025_11_25),
        }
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

pub(super) fn error_of_request(error: ServiceError) -> Error {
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
