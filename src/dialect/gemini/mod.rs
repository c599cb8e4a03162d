//! Google Gemini's `streamGenerateContent`. Each frame is a whole response whose parts are increments.

mod citations;
mod partial_arguments;
mod parts;

use super::provider::{Out, Protocol, Stage, Stop, Turn, cost_in};
use super::reader::{Read, expected};
use super::shape::{Shape, Target};
use crate::error::Error;
use crate::event::{StopReason, TurnStartPayload, Usage};
use crate::field::Text;
use crate::frame::{Ending, Frame};
use crate::json::value::Object;
use citations::Citations;
use parts::Parts;

pub(super) fn claims(frame: &Object, frame_type: &str) -> bool {
    frame_type.is_empty() && ["candidates", "promptFeedback", "usageMetadata"].iter().any(|&key| frame.has(key))
}

#[derive(Default)]
pub(super) struct Gemini {
    response_id: Text,
    parts: Parts,
    citations: Citations,
}

impl Protocol for Gemini {
    fn comes_once(&self, _: &Frame<'_, str>, object: &Object, stage: Stage) -> bool {
        let candidates = object.get("candidates").objects().unwrap_or_default();
        stage == Stage::Open && candidates.iter().any(|candidate| is_reason(&candidate.str("finishReason")))
    }

    fn read(
        &mut self,
        frame: &Frame<'_, str>,
        response: &Object,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Read, Error> {
        if !claims(response, "") && !response.has("responseId") {
            return Err(expected("a Gemini response, which has `candidates`"));
        }
        if turn.stage == Stage::Failed {
            return Ok(Read::Unknown("response".into()));
        }
        let candidates = response.get("candidates").objects()?;
        let counts = response.object("usageMetadata")?;
        let usage = usage(&counts)?;
        let block_reason = response.object("promptFeedback")?.text("blockReason");
        self.start_if_new(response, turn, out);
        // Counts rise and fall between frames, so they are replaced whole.
        let has_usage = usage != Usage::default();
        if has_usage {
            turn.usage = usage;
        }
        if !block_reason.is_empty() {
            out.other("promptFeedback", response.get("promptFeedback").json());
        }
        let has_feedback = !block_reason.is_empty();
        if is_reason(&block_reason) {
            turn.stop = Stop { reason: StopReason::Refusal, word: block_reason };
        }
        let mut read = Read::Other;
        for candidate in &candidates {
            if candidate.count("index")? != 0 {
                out.other("candidate", candidate.value().json());
                continue;
            }
            let parts = candidate.object("content")?.get("parts").objects()?;
            let mut delta = None;
            for part in &parts {
                delta = self.parts.read(part, turn, out)?;
            }
            let has_more = self.read_beside_parts(candidate, turn, out)? || has_feedback || turn.stop.is_stated();
            if let (Some((channel, text)), [part], 1, false) = (delta, &parts[..], candidates.len(), has_more) {
                let target = if has_usage { Target::CountedDelta(channel) } else { Target::Delta(channel) };
                let shape = Shape::learn(frame, target, Some(text), &[response, candidate, part, &counts]);
                let growing =
                    ["promptTokenCount", "candidatesTokenCount", "thoughtsTokenCount"].map(|key| counts.get(key));
                read = Read::delta(shape.map(|shape| shape.with_counts(&growing, frame.data)));
            }
        }
        Ok(read)
    }

    fn read_counts(&self, response: &Object, turn: &mut Turn) {
        if let Ok(usage) = response.object("usageMetadata").and_then(|counts| usage(&counts)) {
            turn.usage = usage;
        }
    }

    /// A bad frame after the finish reason may have been more of the answer, or the cut itself.
    fn lose_frame(&mut self, turn: &mut Turn) {
        turn.stop = Stop::default();
    }

    /// There is no end marker, and a finish reason is none: more may follow it.
    fn finish(&mut self, ending: Ending, turn: &mut Turn, out: &mut Out) {
        if turn.stop.is_stated() && ending == Ending::BetweenFrames {
            self.parts.end(turn, out);
            turn.end(&parts::message, out);
        }
    }
}

impl Gemini {
    fn start_if_new(&mut self, response: &Object, turn: &mut Turn, out: &mut Out) {
        let (id, model) = (response.text("responseId"), response.get("modelVersion"));
        let is_another = !id.is_empty() && !self.response_id.is_empty() && id != self.response_id;
        if is_another {
            self.finish(Ending::BetweenFrames, turn, out);
        }
        if is_another || !turn.is_open() {
            *self = Self { response_id: id.clone(), ..Self::default() };
            turn.start(TurnStartPayload { id, model: model.text(), ..Default::default() }, out);
        }
    }

    /// Gives whether the candidate had anything but its parts.
    fn read_beside_parts(&mut self, candidate: &Object, turn: &mut Turn, out: &mut Out) -> Result<bool, Error> {
        let mut has_any = self.citations.read(candidate, turn, out)?;
        for key in ["urlContextMetadata", "safetyRatings", "logprobsResult", "finishMessage", "continuationToken"] {
            if !candidate.get(key).is_blank() {
                has_any = true;
                out.other(key, candidate.get(key).json());
            }
        }
        let reason = candidate.text("finishReason");
        if is_reason(&reason) {
            turn.set_stop(Stop::named(reason));
        }
        Ok(has_any)
    }
}

/// Google's enums have a value that means none.
fn is_reason(word: &str) -> bool {
    !word.is_empty() && !word.ends_with("_REASON_UNSPECIFIED")
}

fn usage(counts: &Object) -> Result<Usage, Error> {
    let (input_tokens, output_tokens) = (counts.count("promptTokenCount")?, counts.count("candidatesTokenCount")?);
    let reasoning_tokens = counts.count("thoughtsTokenCount")?;
    Ok(Usage {
        input_tokens,
        output_tokens,
        cache_read_tokens: counts.count("cachedContentTokenCount")?,
        cache_write_tokens: 0,
        reasoning_tokens,
        total_input_tokens: input_tokens.saturating_add(counts.count("toolUsePromptTokenCount")?),
        total_output_tokens: output_tokens.saturating_add(reasoning_tokens),
        cost: cost_in(counts),
    })
}
