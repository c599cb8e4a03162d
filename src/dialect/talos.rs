//! talos-core's `AgentEvent`. Our own JSON form is a superset of it, so that is read here too.

use serde::Deserialize;

use super::foreign::refuse_foreign;
use super::{Reader, Repeatable, Sink};
use crate::error::Error;
use crate::event::agent::read;
use crate::event::{AgentEvent, AgentEventKind, KindNames};
use crate::field::Text;
use crate::json::lenient;

const EXPECTED: &str = "a talos event";

#[derive(Default)]
pub(crate) struct Talos {
    /// The current turn, once the run has one.
    turn: Option<u32>,
    last_was_thinking: bool,
}

/// The keys that talos leaves out, and that are filled in only then.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TurnKeys {
    turn: Option<u32>,
    stop_reason: Text,
    raw_stop_reason: Option<Text>,
}

impl Reader<AgentEvent> for Talos {
    fn read(&mut self, frame: &str, out: &mut Sink<AgentEvent>) -> Result<Repeatable, Error> {
        let name = read::type_of(frame, EXPECTED)?;
        if AgentEventKind::named(&name).is_none() {
            refuse_foreign(&name, EXPECTED)?;
        }
        let mut event = read::payload(&name, frame)?;
        self.last_was_thinking = event.kind() == AgentEventKind::ThinkingDelta;
        match &mut event {
            AgentEvent::TextDelta(piece) | AgentEvent::ThinkingDelta(piece) => {
                self.repeat(piece.delta.clone(), out);
                return Ok(Some(piece.delta.clone().into()));
            }
            AgentEvent::ToolCallDelta(piece) if piece.delta.is_empty() => return Ok(None),
            AgentEvent::TurnStart(start) => {
                let next = self.turn.filter(|_| !out.run_ended).map_or(0, |turn| turn.saturating_add(1));
                start.turn = lenient::read::<TurnKeys>(frame)?.turn.unwrap_or(next);
                self.turn = Some(start.turn);
            }
            AgentEvent::TurnEnd(end) => {
                let keys: TurnKeys = lenient::read(frame)?;
                end.turn = keys.turn.or(self.turn).unwrap_or(0);
                end.raw_stop_reason = keys.raw_stop_reason.unwrap_or(keys.stop_reason);
            }
            _ => {}
        }
        out.emit_ending_if(read::ends_run(&event, frame)?, event);
        Ok(None)
    }

    fn repeat(&mut self, text: Text, out: &mut Sink<AgentEvent>) {
        if self.last_was_thinking { out.thinking(text) } else { out.text(text) }
    }
}
