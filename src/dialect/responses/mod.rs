//! OpenAI Responses. A turn is a list of output items, each added, streamed and then done.

mod done;
mod finder;
mod items;
mod message_text;

use super::provider::{Out, Protocol, Stage, Stop, Turn, cost_in, error_in};
use super::reader::{Read, expected};
use super::shape::{Shape, Target};
use crate::error::Error;
use crate::event::{StopReason, TurnStartPayload, Usage, Verdict};
use crate::field::Text;
use crate::frame::Frame;
use crate::json::value::Object;
use items::{Items, TextKind};

pub(super) fn claims(frame: &Object, frame_type: &str) -> bool {
    let is_whole_reply = frame_type.is_empty() && frame.str("object") == "response";
    is_whole_reply || frame_type.starts_with("response.") || (frame_type == "error" && frame.has("sequence_number"))
}

#[derive(Default)]
pub(super) struct Responses {
    items: Items,
}

impl Protocol for Responses {
    fn comes_once(&self, _: &Frame<'_, str>, object: &Object, stage: Stage) -> bool {
        let name = object.str("type");
        stage == Stage::Open && (name == "response.created" || name.ends_with(".done") || name.ends_with(".added"))
    }

    fn read(&mut self, frame: &Frame<'_, str>, object: &Object, turn: &mut Turn, out: &mut Out) -> Result<Read, Error> {
        let name = object.str("type");
        let read = match name.strip_prefix("response.") {
            None if name.is_empty() && claims(object, "") => {
                self.start(object, turn, out);
                return self.end("completed", object, turn, out).map(|()| Read::Other);
            }
            None if name.is_empty() => return Err(expected("an OpenAI Responses event, which has a `type` key")),
            None if name == "keepalive" => {
                out.pass_frame_on("ping");
                return Ok(Read::Aside);
            }
            Some("created") => object.object("response").map(|response| self.start(&response, turn, out)),
            Some(event) if !turn.is_over() => {
                if !turn.is_open() {
                    turn.start(start_of(&object.get("response").object_or_empty()), out);
                }
                self.update(event, frame, object, turn, out)
            }
            _ => return Ok(Read::Unknown(Text::from(&*name))),
        };
        read.map_err(|error| error.within(format_args!("event `{name}`")))
    }
}

fn start_of(response: &Object) -> TurnStartPayload {
    TurnStartPayload { id: response.text("id"), model: response.text("model"), ..Default::default() }
}

impl Responses {
    fn start(&mut self, response: &Object, turn: &mut Turn, out: &mut Out) -> Read {
        *self = Self::default();
        self.items.saw_start = true;
        turn.start(start_of(response), out);
        Read::Other
    }

    fn update(
        &mut self,
        event: &str,
        frame: &Frame<'_, str>,
        object: &Object,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Read, Error> {
        let (subject, step) = event.rsplit_once('.').unwrap_or(("", event));
        match (subject, step, TextKind::named(subject)) {
            (_, "delta", Some(kind)) => {
                let text = object.get("delta");
                if self.items.take_overtaken(kind, object, text)? {
                    return Ok(Read::Other);
                }
                let Some(channel) = self.items.channel_of(kind, object, text, turn, out)? else {
                    return Ok(if turn.is_past_limit() { Read::Aside } else { Read::Unknown(object.text("type")) });
                };
                turn.stream(channel, text, out);
                return Ok(Read::delta(Shape::learn(frame, Target::Delta(channel), Some(text), &[object])));
            }
            (_, "done", Some(kind)) => self.items.finish_text(kind, object, turn, out)?,
            ("output_item", "added", _) => self.items.add(object, turn, out)?,
            ("output_item", "done", _) => self.items.finish(object, turn, out)?,
            ("output_text.annotation", "added", _) => self.items.annotate(object, turn, out)?,
            ("", "completed" | "incomplete" | "failed", _) => self.end(step, &object.object("response")?, turn, out)?,
            ("", "done", _) => self.end("completed", &object.object("response")?, turn, out)?,
            ("", "queued" | "in_progress", _) | ("content_part" | "reasoning_summary_part" | "reasoning_part", ..) => {}
            // A server tool's progress, such as the code that it writes.
            _ => {
                let name = object.text("type");
                out.pass_frame_on(&name);
                if step != "delta" {
                    return Ok(Read::Aside);
                }
                let shape = Shape::learn(frame, Target::Other(name), None, &[object]);
                return Ok(shape.map_or(Read::Aside, Read::Delta));
            }
        }
        Ok(Read::Other)
    }

    fn end(&mut self, step: &str, response: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let status = response.get("status");
        if step == "failed" || status.str() == "failed" || !response.get("error").is_blank() {
            let mut failure = error_in(response.get("error"));
            failure.error.message = failure.error.message.or(&"the response failed".into()).clone();
            turn.usage = response.object("usage").and_then(|counts| usage(&counts)).unwrap_or_default();
            turn.fail(failure, out);
            return Ok(());
        }
        turn.usage = usage(&response.object("usage")?)?;
        let cause = response.object("incomplete_details")?.get("reason");
        let is_whole = step == "completed" && cause.is_blank() && matches!(&*status.str(), "" | "completed");
        self.items.finish_all(response.get("output"), is_whole, turn, out)?;
        turn.stop = if is_whole && !self.items.has_incomplete_message {
            let reason = if self.items.awaits_approval { StopReason::Interrupted } else { StopReason::EndTurn };
            Stop { reason, word: step.into() }
        } else {
            let mut stop = Stop::named(cause.or(status).text().or(&step.into()).clone());
            if stop.verdict() == Verdict::Whole {
                stop.reason = StopReason::Other;
            }
            stop
        };
        if self.items.has_refused {
            turn.stop.reason = StopReason::Refusal;
        }
        turn.end(&|turn| self.items.message(turn), out);
        Ok(())
    }
}

fn usage(counts: &Object) -> Result<Usage, Error> {
    let input = counts.object("input_tokens_details")?;
    let usage = Usage {
        input_tokens: counts.count("input_tokens")?,
        output_tokens: counts.count("output_tokens")?,
        cache_read_tokens: input.count("cached_tokens")?,
        cache_write_tokens: input.count("cache_write_tokens")?,
        reasoning_tokens: counts.object("output_tokens_details")?.count("reasoning_tokens")?,
        cost: cost_in(counts),
        ..Default::default()
    };
    Ok(usage.all_included())
}
