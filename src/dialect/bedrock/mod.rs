//! Amazon Bedrock ConverseStream. A frame's type is its name in the binary framing.

mod blocks;
mod message;

use super::provider::{Out, Protocol, Stage, Stop, Turn};
use super::reader::{Read, expected};
use super::shape::{Shape, Target};
use crate::error::Error;
use crate::event::{Proof, TurnStartPayload, Usage};
use crate::field::Text;
use crate::frame::{Ending, Frame};
use crate::json::value::Object;
use blocks::Blocks;

/// Only a reply that is not streamed is plain JSON.
pub(super) fn claims(frame: &Object, frame_type: &str) -> bool {
    frame_type.is_empty() && frame.has("stopReason") && frame.get("output").object_or_empty().has("message")
}

#[derive(Default)]
pub(super) struct Bedrock {
    blocks: Blocks,
    /// `messageStop` has come. The usage follows it.
    is_stopped: bool,
}

impl Protocol for Bedrock {
    fn comes_once(&self, frame: &Frame<'_, str>, object: &Object, stage: Stage) -> bool {
        let reasoning = object.get("delta").object_or_empty().get("reasoningContent").object_or_empty();
        stage == Stage::Open && (frame.name != b"contentBlockDelta" || reasoning.has("signature"))
    }

    fn read(&mut self, frame: &Frame<'_, str>, object: &Object, turn: &mut Turn, out: &mut Out) -> Result<Read, Error> {
        let name = String::from_utf8_lossy(frame.name);
        match &*name {
            "" if claims(object, "") => self.read_whole_reply(object, turn, out).map(|()| Read::Other),
            "" => Err(expected("a Bedrock frame in its binary framing, which has an `:event-type`")),
            "chunk" => Err(expected("a frame of ConverseStream, not of InvokeModelWithResponseStream")),
            "messageStart" => {
                self.finish(Ending::BetweenFrames, turn, out);
                *self = Self::default();
                turn.start(TurnStartPayload::default(), out);
                Ok(Read::Other)
            }
            "contentBlockStart" | "contentBlockDelta" | "contentBlockStop" | "messageStop" | "metadata"
                if !turn.is_over() =>
            {
                turn.start_if_waiting(out);
                self.update(&name, frame, object, turn, out)
                    .map_err(|error| error.within(format_args!("event `{name}`")))
            }
            unknown => Ok(Read::Unknown(Text::from(unknown))),
        }
    }

    fn finish(&mut self, ending: Ending, turn: &mut Turn, out: &mut Out) {
        if self.is_stopped && ending == Ending::BetweenFrames {
            self.blocks.mark_unsigned_reasoning(turn);
            turn.end(&message::write, out);
        }
    }
}

impl Bedrock {
    fn read_whole_reply(&mut self, reply: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let content = reply.object("output")?.object("message")?.get("content").objects()?;
        *self = Self { is_stopped: true, ..Self::default() };
        turn.start(TurnStartPayload::default(), out);
        turn.stop = Stop::named(reply.text("stopReason"));
        turn.usage = usage(&reply.object("usage")?)?;
        for (index, block) in (0..).zip(&content) {
            let may_be_cut = index + 1 == content.len() as u64 && turn.stop.verdict().proof() == Proof::None;
            self.blocks.read_whole(index, block, may_be_cut, turn, out)?;
        }
        self.finish(Ending::BetweenFrames, turn, out);
        Ok(())
    }

    fn update(
        &mut self,
        name: &str,
        frame: &Frame<'_, str>,
        object: &Object,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Read, Error> {
        let index = object.count("contentBlockIndex")?;
        match name {
            "contentBlockStart" => self.blocks.start(index, &object.object("start")?, turn, out)?,
            "contentBlockDelta" => {
                if let Some((channel, text)) = self.blocks.read_delta(index, &object.object("delta")?, turn, out)? {
                    turn.stream(channel, text, out);
                    return Ok(Read::delta(Shape::learn(frame, Target::Delta(channel), Some(text), &[object])));
                }
            }
            "contentBlockStop" => self.blocks.stop(index, turn, out),
            "messageStop" => {
                self.is_stopped = true;
                turn.stop = Stop::named(object.text("stopReason"));
                if !object.get("additionalModelResponseFields").is_blank() {
                    out.pass_frame_on(name);
                }
            }
            _ => {
                turn.usage = usage(&object.object("usage")?)?;
                if !object.get("trace").is_blank() {
                    out.pass_frame_on(name);
                }
                self.finish(Ending::BetweenFrames, turn, out);
            }
        }
        Ok(Read::Other)
    }
}

fn usage(counts: &Object) -> Result<Usage, Error> {
    let usage = Usage {
        input_tokens: counts.count("inputTokens")?,
        output_tokens: counts.count("outputTokens")?,
        cache_read_tokens: counts.count("cacheReadInputTokens")?,
        cache_write_tokens: counts.count("cacheWriteInputTokens")?,
        ..Default::default()
    };
    Ok(usage.cache_apart())
}
