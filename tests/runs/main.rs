//! Runs on scripted models, with no network. All replies here are synthetic.

mod as_longbridge;
mod jobs;
mod long_chats;
mod misbehaving;
mod saving;
mod support;
