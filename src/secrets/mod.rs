//! Keeps credentials out of errors, logs, recordings and tools' results.

mod known;
#[cfg(feature = "client")]
mod pieces;

pub(crate) use known::Secrets;
#[cfg(feature = "client")]
pub(crate) use pieces::Pieces;
