//! The two event models, and the verdict on how a turn or a run ended.

mod agent;
mod conversation;
mod decoded;
mod models;
mod names;
mod verdict;
pub(crate) mod wire;

pub use agent::*;
pub use conversation::*;
pub use decoded::Decoded;
pub(crate) use decoded::{Delta, EventModel};
pub use models::{
    AgentEvent, CHAT_PARENT, ConversationStreamEvent, DEEPEST_SUBAGENT, OtherPayload, STREAM_RESTARTED,
    SubagentPayload, TURN_RESTARTED,
};
pub(crate) use models::{ChatParent, Meaning, USAGE_BEFORE_CUT, UnreadableCall};
pub(crate) use names::{KindNames, untagged};
pub use verdict::{HistoryOutcome, TranscriptStatus};
pub(crate) use verdict::{Proof, Verdict};
