//! The client, over real sockets on loopback.

mod calls;
mod coming_back;
mod faults;
mod oauth;
mod recovery;
mod requests;
mod settings;
mod support;
