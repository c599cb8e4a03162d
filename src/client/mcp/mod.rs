//! Tools from MCP servers. The `rmcp` crate speaks the protocol, over our own pipes and our own HTTP.

mod http;
mod inbox;
mod link;
mod output;
mod pipe;
mod tools;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use self::link::{Link, Way};
use super::network::NetworkTask;
use super::program::Program;
use crate::error::Error;
use crate::run::{RunSettings, ToolPolicy, ToolServer, WithTools};
use crate::runtime::waiting::{FOR_EVER, Flag};

/// An MCP server of either era, for a run's settings. The first run that uses
/// it shakes hands. Its program lives until this, its clones, and the settings and streams that use it are dropped.
/// One that has died is started again at the next run.
#[derive(Clone)]
pub struct McpServer {
    link: Arc<Link>,
    owner: Arc<Owner>,
}

/// Calls under way have the link too, but must not keep the program alive.
struct Owner {
    link: Arc<Link>,
    has_failed: Arc<AtomicBool>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.link.close();
    }
}

impl McpServer {
    /// Fails only if the program cannot be started.
    pub fn start(program: &Program) -> Result<Self, Error> {
        let (running, lines) = program.start()?;
        let name = running.0.name().to_owned();
        Ok(Self::of(Link::new(&name, Way::Pipe { program: program.clone(), running, lines: Some(lines) })))
    }

    /// A server of streamable HTTP. Fails only for a URL that cannot be used.
    pub fn at_url(url: &str) -> Result<Self, Error> {
        let endpoint = http::Endpoint::new(url)?;
        Ok(Self::of(Link::new(&endpoint.origin(), Way::Http(Box::new(endpoint)))))
    }

    fn of(link: Arc<Link>) -> Self {
        Self { owner: Arc::new(Owner { link: Arc::clone(&link), has_failed: Arc::default() }), link }
    }

    /// Sets how long the handshake and the list of tools may take, and a call may go without progress. It is 60 s at first.
    pub fn set_timeout(&self, time: Duration) {
        _ = self.link.set_timeout(time.min(FOR_EVER));
    }

    /// Sends a header with each request, such as `Authorization`. Its value is treated as a credential.
    pub fn set_header(&self, name: &str, value: &str) -> Result<(), Error> {
        self.link.change_endpoint(|endpoint| endpoint.set_header(name, value))?
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    pub fn set_ca_file(&self, path: impl Into<PathBuf>) -> Result<(), Error> {
        self.link.change_endpoint(|endpoint| endpoint.connection.ca_file = Some(path.into()))
    }

    /// Sends every request through a proxy, in place of those that the environment names; "" means none.
    pub fn set_proxy(&self, url: &str) -> Result<(), Error> {
        self.link.change_endpoint(|endpoint| endpoint.connection.proxy = Some(url.into()))
    }
}

impl RunSettings {
    /// Offers the tools of an MCP server, which the run lists when it starts and calls side by side. A tool whose
    /// name is taken, or is one that providers refuse, is offered under another. A policy may name it by either.
    pub fn add_mcp(&mut self, server: &McpServer, policy: ToolPolicy) -> &mut Self {
        self.servers.push((Arc::new(server.clone()), policy));
        self
    }
}

impl ToolServer for McpServer {
    fn list(&self, over: Arc<Flag>, done: WithTools) {
        let (link, has_failed) = (Arc::clone(&self.link), Arc::clone(&self.owner.has_failed));
        match NetworkTask::new(|| ()) {
            Ok(task) => task.spawn(Box::pin(async move {
                tokio::select! {
                    tools = link.tools() => {
                        has_failed.store(tools.is_err(), SeqCst);
                        done(tools);
                    }
                    () = over.raised() => {}
                }
            })),
            Err(error) => done(Err(error)),
        }
    }

    fn version(&self) -> u64 {
        self.link.inbox.tools_version()
    }

    fn has_failed(&self) -> bool {
        self.owner.has_failed.load(SeqCst)
    }
}

impl fmt::Debug for McpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("McpServer").field(&self.link.name).finish()
    }
}
