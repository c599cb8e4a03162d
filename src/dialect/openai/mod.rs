//! OpenAI Chat Completions, and the servers that imitate it.

mod turn;
mod wire;

use super::foreign::refuse_foreign;
use super::provider_error::provider_error;
use super::{Reader, Repeatable, Sink};
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, TurnStartPayload, Usage, untagged};
use crate::field::Text;
use crate::json::lenient;
use turn::OpenaiTurn;
use wire::{CallFragment, Channel, Choice, Chunk, RawChoices};

const EXPECTED: &str = "an OpenAI chat completion chunk, which has `choices`";

#[derive(Default)]
pub(crate) struct Openai {
    turn: Option<OpenaiTurn>,
    /// An error ended the run, and no chunk before `[DONE]` opens another.
    failed: bool,
    last_channel: Option<Channel>,
}

impl Reader<AgentEvent> for Openai {
    fn read(&mut self, frame: &str, out: &mut Sink<AgentEvent>) -> Result<Repeatable, Error> {
        let chunk: Chunk = lenient::read(frame).map_err(|error| error.within("chunk"))?;
        let choices = chunk.choices.as_deref().unwrap_or_default();
        // OpenRouter puts an error into the choice.
        let errors = choices.iter().filter(|choice| choice.index == 0).map(|choice| &choice.error);
        let error = [&chunk.error].into_iter().chain(errors).find(|error| !error.is_blank()).map(provider_error);
        // Some gateways send a bill after `[DONE]`, which is no new reply.
        let is_leftover = self.failed || (out.run_ended && choices.is_empty());
        let mut repeatable = None;
        if error.is_none() && chunk.choices.is_none() && !self.is_chunk(&chunk, frame)? {
            out.emit(AgentEvent::other(&chunk.r#type, lenient::read(frame)?));
        } else if error.is_none() && is_leftover {
            out.emit(AgentEvent::other("chunk", lenient::read(frame)?));
        } else if !is_leftover && (error.is_none() || !choices.is_empty()) {
            repeatable = self.read_chunk(chunk, frame, out)?;
        }
        let Some(error) = error else { return Ok(repeatable) };
        (self.turn, self.failed) = (None, true);
        out.end_run(error);
        Ok(None)
    }

    fn repeat(&mut self, text: Text, out: &mut Sink<AgentEvent>) {
        if let (Some(turn), Some(channel)) = (&mut self.turn, self.last_channel) {
            turn.add_text(channel, text, out);
        }
    }

    fn lose_frame(&mut self) {
        if let Some(turn) = &mut self.turn {
            turn.gathering.lost_frames += 1;
        }
    }

    fn read_done_marker(&mut self, out: &mut Sink<AgentEvent>) {
        self.failed = false;
        if let Some(turn) = self.turn.take() {
            turn.finish(out);
        }
    }

    fn finish(&mut self, out: &mut Sink<AgentEvent>) {
        if let Some(turn) = self.turn.take_if(|turn| !turn.finish_reason.is_empty()) {
            turn.finish(out);
        }
    }
}

impl Openai {
    /// Sorts a frame without choices: a chunk, a gateway's own event such as a ping, or an error.
    fn is_chunk(&self, chunk: &Chunk, frame: &str) -> Result<bool, Error> {
        if !chunk.r#type.is_empty() && chunk.object != "error" {
            return refuse_foreign(&chunk.r#type, EXPECTED).map(|()| false);
        }
        let stranger = untagged(frame, EXPECTED);
        let has_chunk_keys =
            chunk.usage.is_some() || [&chunk.id, &chunk.model, &chunk.object].iter().any(|key| !key.is_empty());
        let belongs = chunk.event.is_empty() && (has_chunk_keys || self.turn.is_some());
        if belongs && stranger.kind() != ErrorKind::Service { Ok(true) } else { Err(stranger) }
    }

    fn read_chunk(&mut self, chunk: Chunk, frame: &str, out: &mut Sink<AgentEvent>) -> Result<Repeatable, Error> {
        let choices = chunk.choices.unwrap_or_default();
        let is_whole_reply =
            |choice: &Choice| choice.delta.is_none() && !(choice.message.is_blank() && choice.text.is_empty());
        if choices.iter().any(is_whole_reply) && !self.turn.as_ref().is_some_and(|turn| turn.has_text) {
            let message = "expected a chat completion chunk with a `delta`; ask Chat Completions with \"stream\": true";
            return Err(Error::new(ErrorKind::WrongFormat, message));
        }
        let turn = self.turn.get_or_insert_with(|| {
            out.emit(AgentEvent::TurnStart(TurnStartPayload { turn: 0, id: chunk.id, model: chunk.model }));
            OpenaiTurn::default()
        });
        if let Some(usage) = chunk.usage.map(Usage::from).filter(|usage| *usage != Usage::default()) {
            turn.usage = usage;
        }
        let has_others = choices.iter().any(|choice| choice.index != 0);
        let raw_choices = if has_others { lenient::read::<RawChoices>(frame)?.choices } else { Vec::new() };
        let is_alone = choices.len() == 1 && chunk.moderation.is_blank();
        if !chunk.moderation.is_blank() {
            out.emit(AgentEvent::other("moderation", chunk.moderation));
        }
        let mut sole_text = None;
        for (place, choice) in choices.into_iter().enumerate() {
            match raw_choices.get(place).filter(|_| choice.index != 0) {
                Some(raw) => out.emit(AgentEvent::other("choice", raw.clone())),
                None => sole_text = read_choice(choice, turn, out)?.filter(|_| is_alone),
            }
        }
        let (channel, text) = sole_text.unzip();
        self.last_channel = channel;
        Ok(text.map(Into::into))
    }
}

/// Gives the choice's text, if that was all there was to it.
fn read_choice(
    choice: Choice,
    turn: &mut OpenaiTurn,
    out: &mut Sink<AgentEvent>,
) -> Result<Option<(Channel, Text)>, Error> {
    let delta = choice.delta.unwrap_or_default();
    let texts = delta.texts()?;
    let sole_text = texts.first().filter(|_| texts.len() == 1 && delta.is_plain()).cloned();
    for (channel, text) in texts {
        turn.add_text(channel, text, out);
    }
    for (name, json) in delta.extras() {
        out.emit(AgentEvent::other(name, json.clone()));
    }
    let older_form = delta.function_call.map(|function| CallFragment { function, ..Default::default() });
    for fragment in delta.tool_calls.into_iter().chain(older_form) {
        turn.add_fragment(fragment, out);
    }
    turn.finish_reason = choice.finish_reason.or(&turn.finish_reason).clone();
    Ok(sole_text)
}
