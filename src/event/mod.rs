//! The two event models.

pub(crate) mod agent;
pub(crate) mod conversation;
mod decoded;
mod names;
mod other;
pub(crate) mod stored;

pub use agent::*;
pub use conversation::*;
pub use decoded::Decoded;
pub(crate) use decoded::EventModel;
pub(crate) use names::{KindNames, untagged};
pub(crate) use other::Meaning;
pub use other::OtherPayload;
pub use other::STREAM_RESTARTED;
