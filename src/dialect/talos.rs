//! talos-core's `AgentEvent`. Our own JSON form is a superset of it, so that is read here too.

use super::reader::{Read, Reader};
use super::shape::{Channel, Repeat, Shape, Target};
use super::sink::Sink;
use crate::error::Error;
use crate::event::wire::agent::payload;
use crate::event::wire::stored;
use crate::event::{AgentEvent, AgentEventKind, KindNames, RetryingPayload, Usage, untagged};
use crate::field::Text;
use crate::frame::Frame;
use crate::json::items::ItemBudget;
use crate::json::value::Object;

const BACKOFF: &str = "scheduled_backoff";

pub(super) fn claims(_: &Object, frame_type: &str) -> bool {
    let of_turns = ["turn_start", "text_delta", "thinking_delta", "reasoning_complete", "turn_end", "complete"];
    of_turns.contains(&frame_type) || ["tool_call_started", "tool_call", "tool_result"].contains(&frame_type)
}

#[derive(Default)]
pub(super) struct Talos {
    /// The current turn, once the run has one.
    turn: Option<u32>,
}

impl Reader<AgentEvent> for Talos {
    fn read(&mut self, frame: &Frame<'_, str>, out: &mut Sink<AgentEvent>) -> Result<Read, Error> {
        let budget = ItemBudget::for_document(frame.data);
        let object = Object::parse(frame.data, &budget)?;
        let name = object.str("type");
        if name.is_empty() {
            return Err(untagged(frame.data, "a talos event, which has a `type` key"));
        }
        let channel = match AgentEventKind::named(&name) {
            Some(AgentEventKind::TextDelta) => Channel::Answer(None),
            Some(AgentEventKind::ThinkingDelta) => Channel::Thinking(None),
            None if name == "provider_progress" && object.get("progress").object_or_empty().str("stage") == BACKOFF => {
                let wait = object.object("progress")?;
                let (attempt, delay_ms) = (wait.get("attempt").small_count()?, wait.count("delay_ms")?);
                out.emit(AgentEvent::Retrying(RetryingPayload { attempt, delay_ms, ..Default::default() }));
                return Ok(Read::Aside);
            }
            None => return Ok(Read::Unknown(Text::from(&*name))),
            Some(_) => return self.read_event(&name, &object, out).map(|()| Read::Aside),
        };
        let delta = object.get("delta");
        give(channel, delta.text(), out);
        Ok(Read::delta(Shape::learn(frame, Target::Delta(channel), Some(delta), &[&object])))
    }

    fn repeat(&mut self, repeat: Repeat<'_>, out: &mut Sink<AgentEvent>) {
        if let Target::Delta(channel) = *repeat.target {
            give(channel, repeat.text, out);
        }
    }
}

fn give(channel: Channel, text: Text, out: &mut Sink<AgentEvent>) {
    if channel == Channel::Answer(None) { out.text(text) } else { out.thinking(text) }
}

impl Talos {
    /// Fills in the members that talos leaves out.
    fn read_event(&mut self, name: &str, frame: &Object, out: &mut Sink<AgentEvent>) -> Result<(), Error> {
        let json = frame.value().raw();
        let mut event = payload(name, json)?;
        let ends_run = stored::apply_marks(&mut event, json)?;
        match &mut event {
            AgentEvent::ToolCallDelta(piece) if piece.delta.is_empty() => return Ok(()),
            AgentEvent::TurnStart(start) => {
                if !frame.has("turn") && !out.run_ended {
                    start.turn = self.turn.map_or(0, |turn| turn.saturating_add(1));
                }
                start.is_plain_text |= !frame.has("turn");
                self.turn = Some(start.turn);
            }
            AgentEvent::TurnEnd(end) => {
                if !frame.has("turn") {
                    end.turn = self.turn.unwrap_or(0);
                }
                if !frame.has("raw_stop_reason") {
                    end.raw_stop_reason = frame.text("stop_reason");
                    fill_totals(&mut end.usage);
                }
            }
            _ => {}
        }
        out.emit_ending_if(ends_run, event);
        Ok(())
    }
}

/// talos hands its provider's counts on, and does not say whether the input includes the cache.
/// It cannot if it is the smaller.
fn fill_totals(usage: &mut Usage) {
    let is_apart = usage.cache_write_tokens > 0 || usage.cache_read_tokens > usage.input_tokens;
    *usage = if is_apart { usage.clone().cache_apart() } else { usage.clone().all_included() };
}
