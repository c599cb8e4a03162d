//! The history and the look-ups in arguments. All events and messages here are synthetic.

mod ids;
mod lookups;
mod partial;
mod providers;
mod questions;
mod replies;
mod requests;
mod saved;
mod support;
