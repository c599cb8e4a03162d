//! Anthropic Messages.

mod blocks;
mod message;

use super::provider::{Out, Protocol, Stage, Stop, Turn, cost_in};
use super::reader::{Read, expected};
use super::shape::{Shape, Target};
use crate::error::Error;
use crate::event::{Proof, StopReason, TurnStartPayload, Usage};
use crate::field::Text;
use crate::frame::{Ending, Frame};
use crate::json::value::Object;
use blocks::Blocks;

pub(super) fn claims(_: &Object, frame_type: &str) -> bool {
    matches!(frame_type, "message_start" | "message_delta" | "message_stop" | "message")
        || frame_type.starts_with("content_block_")
}

#[derive(Default)]
pub(super) struct Anthropic {
    blocks: Blocks,
    /// The message's id, until a frame other than its start has come.
    just_started: Option<Text>,
}

impl Protocol for Anthropic {
    fn comes_once(&self, _: &Frame<'_, str>, object: &Object, stage: Stage) -> bool {
        stage == Stage::Open
            && match &*object.str("type") {
                "content_block_delta" => object.get("delta").object_or_empty().has("signature"),
                name => name.starts_with("content_block_") || name.starts_with("message_"),
            }
    }

    fn read(&mut self, frame: &Frame<'_, str>, object: &Object, turn: &mut Turn, out: &mut Out) -> Result<Read, Error> {
        let name = object.str("type");
        let read = match &*name {
            "" => return Err(expected("an Anthropic Messages event, which has a `type` key")),
            "message" => self.read_whole_reply(object, turn, out),
            "ping" => {
                out.pass_frame_on("ping");
                return Ok(Read::Aside);
            }
            "message_start" => object.object("message").and_then(|message| self.start_message(&message, turn, out)),
            "message_stop" if turn.is_open() => {
                self.end(turn, out);
                Ok(Read::Other)
            }
            "content_block_start" | "content_block_delta" | "content_block_stop" | "message_delta"
                if !turn.is_over() =>
            {
                self.just_started = None;
                turn.start_if_waiting(out);
                self.update(&name, frame, object, turn, out)
            }
            "message_delta" => {
                out.pass_frame_on(&name);
                turn.take_late_stop(object.get("delta").object_or_empty().text("stop_reason"), out);
                Ok(Read::Other)
            }
            _ => return Ok(Read::Unknown(Text::from(&*name))),
        };
        read.map_err(|error| error.within(format_args!("event `{name}`")))
    }

    fn finish(&mut self, _: Ending, turn: &mut Turn, out: &mut Out) {
        if turn.stop.is_stated() {
            self.end(turn, out);
        }
    }
}

impl Anthropic {
    fn read_whole_reply(&mut self, message: &Object, turn: &mut Turn, out: &mut Out) -> Result<Read, Error> {
        if !message.get("content").is_list() {
            return Err(expected("an Anthropic message, which has a list as its `content`"));
        }
        self.start_message(message, turn, out)?;
        self.finish(Ending::BetweenFrames, turn, out);
        Ok(Read::Other)
    }

    fn start_message(&mut self, message: &Object, turn: &mut Turn, out: &mut Out) -> Result<Read, Error> {
        let id = message.text("id");
        // Empty, unless the server resumes code that calls a tool.
        let content = message.get("content").objects()?;
        if self.just_started.as_ref() == Some(&id) {
            return Ok(Read::Other);
        }
        let usage = with_counts(&Usage::default(), &message.object("usage")?)?;
        self.finish(Ending::BetweenFrames, turn, out);
        *self = Self { just_started: Some(id.clone()), ..Self::default() };
        let (model, total_input_tokens) = (message.text("model"), usage.total_input_tokens);
        turn.start(TurnStartPayload { id, model, total_input_tokens, ..Default::default() }, out);
        turn.usage = usage;
        note_container(message, turn);
        if message.has("stop_reason") {
            turn.stop = Stop::named(message.text("stop_reason"));
        }
        for (index, block) in (0..).zip(&content) {
            self.blocks.start(index, block, turn, out)?;
            // A call that the end of the reply has cut still looks whole.
            let may_be_cut = index + 1 == content.len() as u64 && turn.stop.verdict().proof() == Proof::None;
            self.blocks.stop(index, may_be_cut && block.has("input"), turn, out);
        }
        Ok(Read::Other)
    }

    fn update(
        &mut self,
        name: &str,
        frame: &Frame<'_, str>,
        object: &Object,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Read, Error> {
        let index = object.count("index")?;
        match name {
            "content_block_start" => self.blocks.start(index, &object.object("content_block")?, turn, out)?,
            "content_block_stop" => self.blocks.stop(index, object.get("incomplete").is_true(), turn, out),
            "content_block_delta" => {
                let delta = object.object("delta")?;
                if let Some((channel, text)) = self.blocks.channel_of(index, &delta, turn, out) {
                    turn.stream(channel, text, out);
                    return Ok(Read::delta(Shape::learn(frame, Target::Delta(channel), Some(text), &[object, &delta])));
                }
                self.blocks.other_delta(index, &delta, turn, out)?;
            }
            _ => update_message(object, turn, out)?,
        }
        Ok(Read::Other)
    }

    fn end(&mut self, turn: &mut Turn, out: &mut Out) {
        let may_lack_call = self.blocks.has_stray_stop && turn.stop.reason == StopReason::ToolUse;
        if may_lack_call && !turn.has_lost_frames() && !turn.is_past_limit() {
            turn.report_damage("a block stopped that had not begun, so a tool call may be missing", out);
        }
        turn.end(&|turn| message::write(turn, &self.blocks), out);
    }
}

fn update_message(frame: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
    let (delta, counts) = (frame.object("delta")?, frame.object("usage")?);
    turn.usage = with_counts(&turn.usage, &counts)?;
    if !delta.get("stop_reason").is_blank() {
        turn.set_stop(Stop::named(delta.text("stop_reason")));
    }
    note_container(&delta, turn);
    let details = [delta.get("container"), delta.get("stop_details"), delta.get("stop_sequence")];
    if details.iter().any(|detail| !detail.is_blank())
        || !counts.get("server_tool_use").or(counts.get("iterations")).is_blank()
    {
        out.pass_frame_on("message_delta");
    }
    Ok(())
}

fn note_container(message: &Object, turn: &mut Turn) {
    turn.container = message.get("container").object_or_empty().text("id").or(&turn.container).clone();
}

pub(super) fn with_counts(known: &Usage, counts: &Object) -> Result<Usage, Error> {
    let news = Usage {
        input_tokens: counts.count("input_tokens")?,
        output_tokens: counts.count("output_tokens")?,
        cache_read_tokens: counts.count("cache_read_input_tokens")?,
        cache_write_tokens: counts.count("cache_creation_input_tokens")?,
        reasoning_tokens: counts.object("output_tokens_details")?.count("thinking_tokens")?,
        cost: cost_in(counts),
        ..Default::default()
    };
    Ok(news.or(known).cache_apart())
}
