//! The history and the look-ups in arguments. All events and messages here are synthetic.

mod chat;
mod files;
mod going_on;
mod ids;
mod imports;
mod lookups;
mod mended;
mod options;
mod partial;
mod providers;
mod questions;
mod random_edits;
mod replies;
mod requests;
mod saved;
mod support;
