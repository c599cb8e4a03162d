//! The client, over real sockets on loopback.

mod as_agent_events;
mod calls;
mod coming_back;
mod diagnostics;
mod faults;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg(target_os = "linux")]
mod memory;
mod oauth;
mod providers;
mod proxies;
#[cfg(unix)]
mod recorded_agents;
mod recovery;
mod requests;
mod settings;
mod support;
