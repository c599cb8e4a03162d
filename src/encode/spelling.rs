//! What a format's module must spell.

use super::reply::{Reply, Stop};
use super::wire::Wire;
use crate::event::{AgentErrorPayload, AgentEvent};
use crate::json::write::ObjectWriter;

/// A stream is `start`, then each block's `open`, deltas and `close`, and last `end` or `fail`.
/// The block in question is the reply's last.
pub(super) trait Spelling: Send {
    fn start(&mut self, _reply: &Reply, _wire: &mut Wire) {}

    /// Learns the frame for the deltas of text or thinking. Any other block is whole.
    fn open(&mut self, reply: &Reply, wire: &mut Wire);

    fn delta(&mut self, piece: &str, wire: &mut Wire) {
        wire.delta(piece);
    }

    fn close(&mut self, _reply: &Reply, _wire: &mut Wire) {}

    /// For an event about the run's tools, questions and subagents, in a format that tells of them.
    fn tell(&mut self, _event: &AgentEvent, _reply: &Reply, _wire: &mut Wire) {}

    fn ping(&mut self, _reply: &Reply, _wire: &mut Wire) {}

    fn end(&mut self, reply: &Reply, stop: Stop, wire: &mut Wire);

    fn fail(&mut self, _reply: &Reply, error: &AgentErrorPayload, wire: &mut Wire) {
        wire.data(self.error_body(error));
    }

    /// The reply that is not streamed.
    fn whole<'a>(&self, reply: &'a Reply, stop: Stop) -> ObjectWriter<'a>;

    fn error_body<'a>(&self, error: &'a AgentErrorPayload) -> ObjectWriter<'a>;
}
