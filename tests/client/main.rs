//! The client, over real sockets on loopback.

mod calls;
mod faults;
mod oauth;
mod recovery;
mod requests;
mod support;
