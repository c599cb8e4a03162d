//! Events as JSON: as a source sends them, and as the library stores them.

pub(crate) mod agent;
pub(crate) mod envelope;
pub(crate) mod stored;
mod write_envelope;
