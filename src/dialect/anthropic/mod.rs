//! Anthropic Messages.

mod blocks;
mod wire;

use serde::Deserialize;

use super::foreign::refuse_foreign;
use super::provider_error::provider_error;
use super::{Reader, Repeatable, Sink};
use crate::error::{Error, ErrorKind};
use crate::event::agent::read;
use crate::event::{AgentEvent, TurnEndPayload, TurnStartPayload, Usage};
use crate::field::{Json, Text};
use crate::json::lenient;
use blocks::{Blocks, DeltaTarget};
use wire::{MessageStart, Update};

const EXPECTED: &str = "an Anthropic Messages event";

#[derive(Default)]
pub(crate) struct Anthropic {
    turn: Option<AnthropicTurn>,
    /// The message ended, and only a `message_start` opens another.
    closed: bool,
    last_target: Option<DeltaTarget>,
}

#[derive(Default)]
struct AnthropicTurn {
    blocks: Blocks,
    stop_reason: Text,
    usage: Box<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorFrame {
    error: Json,
}

impl Reader<AgentEvent> for Anthropic {
    fn read(&mut self, frame: &str, out: &mut Sink<AgentEvent>) -> Result<Repeatable, Error> {
        let name = read::type_of(frame, EXPECTED)?;
        let named = |error: Error| error.within(format_args!("event `{name}`"));
        match name.as_str() {
            "message_start" => self.start_message(lenient::read(frame).map_err(named)?, out).map_err(named)?,
            "content_block_start" | "content_block_delta" | "content_block_stop" | "message_delta" => {
                return self.update(&name, frame, out).map_err(named);
            }
            "message_stop" if self.turn.is_some() => self.end_turn(out),
            "message_stop" => out.emit(AgentEvent::other(&name, lenient::read(frame)?)),
            "error" => {
                let error = lenient::read::<ErrorFrame>(frame).map_err(named)?.error;
                let event = provider_error(&if error.is_empty() { lenient::read(frame)? } else { error });
                (self.turn, self.closed) = (None, true);
                out.end_run(event);
            }
            unknown => {
                refuse_foreign(unknown, EXPECTED)?;
                out.emit(AgentEvent::other(unknown, lenient::read(frame)?));
            }
        }
        Ok(None)
    }

    fn repeat(&mut self, text: Text, out: &mut Sink<AgentEvent>) {
        if let (Some(turn), Some(target)) = (&mut self.turn, self.last_target) {
            turn.blocks.append(target, text, out);
        }
    }

    fn lose_frame(&mut self) {
        match &mut self.turn {
            Some(turn) => turn.blocks.lose_frame(),
            // The bad frame may have been the next `message_start`.
            None => self.closed = false,
        }
    }

    fn finish(&mut self, out: &mut Sink<AgentEvent>) {
        if self.turn.as_ref().is_some_and(|turn| !turn.stop_reason.is_empty()) {
            self.end_turn(out);
        }
    }
}

impl Anthropic {
    fn start_message(&mut self, start: MessageStart, out: &mut Sink<AgentEvent>) -> Result<(), Error> {
        self.finish(out);
        if self.turn.is_some() {
            out.fault(Error::new(ErrorKind::Truncated, "a new message starts, but the one before it never ended"));
        }
        let message = start.message;
        out.emit(AgentEvent::TurnStart(TurnStartPayload { turn: 0, id: message.id, model: message.model }));
        self.closed = false;
        let turn = self.turn.insert(AnthropicTurn { stop_reason: message.stop_reason, ..Default::default() });
        message.usage.apply_to(&mut turn.usage);
        for (index, block) in (0..).zip(message.content) {
            turn.blocks.start(index, block, out)?;
            turn.blocks.stop(index, out);
        }
        Ok(())
    }

    fn update(&mut self, name: &str, frame: &str, out: &mut Sink<AgentEvent>) -> Result<Repeatable, Error> {
        let update: Update = lenient::read(frame)?;
        if self.closed {
            out.emit(AgentEvent::other(name, lenient::read(frame)?));
            return Ok(None);
        }
        // A lost `message_start` must not cost the rest of the message.
        let turn = self.turn.get_or_insert_with(|| {
            out.emit(AgentEvent::TurnStart(TurnStartPayload::default()));
            AnthropicTurn::default()
        });
        match name {
            "content_block_start" => turn.blocks.start(update.index, update.content_block, out)?,
            "content_block_stop" => turn.blocks.stop(update.index, out),
            "content_block_delta" => match turn.blocks.target_of(update.index, &update.delta) {
                Some((target, text)) => {
                    turn.blocks.append(target, text.clone(), out);
                    self.last_target = Some(target);
                    return Ok(Some(text.clone().into()));
                }
                None => out.emit(AgentEvent::other(update.delta.r#type.or(&name.into()), lenient::read(frame)?)),
            },
            _ => {
                turn.stop_reason = update.delta.stop_reason.or(&turn.stop_reason).clone();
                update.usage.apply_to(&mut turn.usage);
            }
        }
        Ok(None)
    }

    fn end_turn(&mut self, out: &mut Sink<AgentEvent>) {
        let Some(turn) = self.turn.take() else { return };
        self.closed = true;
        turn.blocks.finish(out);
        out.end_run(AgentEvent::TurnEnd(TurnEndPayload {
            stop_reason: wire::stop_reason(&turn.stop_reason),
            raw_stop_reason: turn.stop_reason,
            usage: turn.usage,
            ..Default::default()
        }));
    }
}
