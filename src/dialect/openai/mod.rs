//! OpenAI Chat Completions, and the servers that imitate it.

mod fragments;
mod message;
mod reasoning;

use std::collections::HashSet;

use super::provider::{Body, Out, Protocol, Stage, Stop, Turn, cost_in, error_in, is_error_body};
use super::reader::{Read, expected};
use super::shape::{Channel, Shape, Target};
use crate::error::Error;
use crate::event::{
    AgentEvent, CitationPayload, MediaPayload, ReasoningBlockKind, StopReason, TurnStartPayload, Usage,
};
use crate::field::is_blank;
use crate::field::{Json, Text};
use crate::frame::{Ending, Frame};
use crate::json::value::{Object, Value};
use crate::json::write::Draft;
use fragments::Fragments;
use message::{ReasoningForm, ToSendBack};

pub(super) fn claims(frame: &Object, frame_type: &str) -> bool {
    frame_type.is_empty() && (frame.has("choices") || frame.str("object").starts_with("chat.completion"))
}

#[derive(Default)]
pub(super) struct OpenaiChat {
    has_text: bool,
    has_refused: bool,
    reasoning_part: Option<usize>,
    to_send_back: ToSendBack,
    fragments: Fragments,
    /// Perplexity repeats its sources in every chunk.
    cited: HashSet<Text>,
}

/// What a chunk held. One delta and nothing else lets its shape be learnt.
#[derive(Default)]
struct Contents<'a> {
    deltas: usize,
    last_delta: Option<(Channel, Value<'a>)>,
    has_more: bool,
    /// The objects that were read on the way.
    objects: Vec<Object<'a>>,
}

impl<'a> Contents<'a> {
    fn add_delta(&mut self, channel: Channel, text: Value<'a>) {
        self.deltas += 1;
        self.last_delta = Some((channel, text));
    }
}

impl Protocol for OpenaiChat {
    fn comes_once(&self, _: &Frame<'_, str>, object: &Object, stage: Stage) -> bool {
        let choices = object.get("choices").objects().unwrap_or_default();
        stage == Stage::Open && choices.iter().any(|choice| !choice.get("finish_reason").is_blank())
    }

    fn read(&mut self, frame: &Frame<'_, str>, chunk: &Object, turn: &mut Turn, out: &mut Out) -> Result<Read, Error> {
        if !chunk.has("choices") {
            if !chunk.get("type").is_blank() {
                return Ok(Read::Unknown(chunk.text("type")));
            }
            if !is_chunk_without_choices(chunk, turn) {
                return Err(expected("an OpenAI chat completion chunk, which has `choices`"));
            }
        }
        let choices = chunk.get("choices").objects()?;
        // Some gateways send a bill after `[DONE]`, which is no new reply.
        if turn.stage == Stage::Failed || (out.run_ended && choices.iter().all(says_nothing)) {
            out.pass_frame_on("chunk");
            if let Some(choice) = choices.first() {
                turn.take_late_stop(choice.text("finish_reason"), out);
            }
            return Ok(Read::Other);
        }
        let has_ended = |choice: &Object| chunk.str("object") == "chat.completion" || choice.has("finish_reason");
        if self.has_text || !choices.iter().any(is_whole_reply) {
            return self.read_chunk(frame, chunk, choices, "delta", turn, out);
        }
        if !choices.iter().all(|choice| choice.has("message") && has_ended(choice)) {
            return Err(expected(
                "a chat completion with a `message` and a `finish_reason`, or a chunk with a `delta`",
            ));
        }
        self.read_chunk(frame, chunk, choices, "message", turn, out)?;
        if turn.is_open() {
            self.end(turn, out);
        }
        Ok(Read::Other)
    }

    fn read_done_marker(&mut self, turn: &mut Turn, out: &mut Out) {
        if turn.is_open() {
            self.end(turn, out);
        } else if turn.stage == Stage::Failed {
            turn.stage = Stage::Ended;
        }
    }

    fn finish(&mut self, _: Ending, turn: &mut Turn, out: &mut Out) {
        if turn.stop.is_stated() {
            self.end(turn, out);
        }
    }
}

/// A chunk may have only usage. One with another dialect's members, or with an error's, is none.
fn is_chunk_without_choices(chunk: &Object, turn: &Turn) -> bool {
    let has_any = |keys: &[&'static str]| keys.iter().any(|&key| chunk.has(key));
    let is_strange =
        has_any(&["event", "message", "done", "candidates", "usageMetadata", "jsonrpc"]) || is_error_body(chunk);
    !is_strange && (turn.is_open() || has_any(&["usage", "id", "model", "object"]))
}

fn says_nothing(choice: &Object) -> bool {
    let is_empty = choice.get("delta").object_or_empty().members().all(|(_, json)| json == "null" || is_blank(json));
    is_empty && !is_whole_reply(choice) && !choice.has("error")
}

fn is_whole_reply(choice: &Object) -> bool {
    !choice.has("delta") && !choice.get("message").or(choice.get("text")).is_blank()
}

impl OpenaiChat {
    fn read_chunk<'a>(
        &mut self,
        frame: &Frame<'_, str>,
        chunk: &Object<'a>,
        choices: Vec<Object<'a>>,
        content_key: &'static str,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Read, Error> {
        // Azure's first chunk has neither an id nor content.
        let (id, model) = (chunk.get("id"), chunk.get("model"));
        let has_content =
            choices.iter().any(|choice| choice.has(content_key) || !choice.get("finish_reason").is_blank());
        if !turn.is_open() && (has_content || !id.or(model).is_blank()) {
            turn.start(TurnStartPayload { id: id.text(), model: model.text(), ..Default::default() }, out);
        }
        let groq = chunk.get("x_groq").object_or_empty();
        let mut error = groq.get("error");
        let mut has_usage = read_usage(chunk.get("usage").or(groq.get("usage")), turn)?;
        let mut contents = Contents::default();
        if !chunk.get("moderation").is_blank() {
            contents.has_more = true;
            out.other("moderation", chunk.get("moderation").json());
        }
        self.cite_new_sources(chunk.get("citations"), turn, out)?;
        for choice in choices {
            if choice.count("index")? != 0 {
                contents.has_more = true;
                out.other("choice", choice.value().json());
                continue;
            }
            has_usage |= read_usage(choice.get("usage"), turn)?;
            // OpenRouter puts an error into the choice.
            error = error.or(choice.get("error"));
            self.read_delta(choice.object(content_key)?, &mut contents, turn, out)?;
            if !choice.get("finish_reason").is_blank() {
                contents.has_more = true;
                turn.set_stop(Stop::named(choice.text("finish_reason")));
            }
            contents.objects.push(choice);
        }
        if !error.is_blank() && chunk.get("error").is_blank() {
            turn.fail(error_in(error), out);
            return Ok(Read::Other);
        }
        let Some((channel, text)) = contents.last_delta.filter(|_| contents.deltas == 1 && !contents.has_more) else {
            return Ok(Read::Other);
        };
        let objects: Vec<_> = [chunk].into_iter().chain(&contents.objects).collect();
        let shape = Shape::learn(frame, Target::Delta(channel), Some(text), &objects);
        Ok(Read::delta(shape.map(|shape| shape.replacing_others_if(has_usage))))
    }

    fn read_delta<'a>(
        &mut self,
        delta: Object<'a>,
        contents: &mut Contents<'a>,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<(), Error> {
        let (content, refusal) = (delta.get("content"), delta.get("refusal"));
        let parts = if content.is_list() { content.objects()? } else { Vec::new() };
        let mut fragments = delta.get("tool_calls").objects()?;
        let news = self.read_reasoning(&delta, contents, turn, out)?;
        if content.is_list() {
            self.read_parts(content, &parts, contents, turn, out)?;
        } else {
            self.stream(Channel::Answer(None), content, contents, turn, out);
        }
        self.has_refused |= !refusal.is_empty_text();
        self.stream(Channel::Answer(None), refusal, contents, turn, out);
        contents.has_more |= self.read_extras(&delta, turn, out)?;
        if !news.is_blank() {
            out.other("reasoning_details", news);
        }

        if !fragments.is_empty() || delta.has("function_call") {
            match self.fragments.read(&fragments, delta.get("function_call"), turn, out)? {
                Some((part_index, arguments)) => contents.add_delta(Channel::Arguments(part_index), arguments),
                None => contents.has_more = true,
            }
            contents.objects.append(&mut fragments);
        }
        contents.objects.push(delta);
        Ok(())
    }

    fn stream<'a>(
        &mut self,
        channel: Channel,
        text: Value<'a>,
        contents: &mut Contents<'a>,
        turn: &mut Turn,
        out: &mut Out,
    ) {
        if !text.is_empty_text() {
            self.has_text = true;
            turn.doubt_stop();
            turn.stream(channel, text, out);
            contents.add_delta(channel, text);
        }
    }

    fn think<'a>(&mut self, text: Value<'a>, contents: &mut Contents<'a>, turn: &mut Turn, out: &mut Out) {
        if self.reasoning_part.is_none() && !text.is_empty_text() {
            self.reasoning_part = turn.open_part(Body::reasoning(ReasoningBlockKind::Plain), out);
        }
        self.stream(Channel::Thinking(self.reasoning_part), text, contents, turn, out);
    }

    /// Gives the `reasoning_details`, unless they only repeat the text.
    fn read_reasoning<'a>(
        &mut self,
        delta: &Object<'a>,
        contents: &mut Contents<'a>,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Json, Error> {
        let (first, second) = (delta.get("reasoning_content"), delta.get("reasoning"));
        if first.is_present() {
            self.to_send_back.reasoning_form = ReasoningForm::ReasoningContent;
        } else if !second.is_empty_text() && self.to_send_back.reasoning_form == ReasoningForm::None {
            self.to_send_back.reasoning_form = ReasoningForm::Reasoning;
        }
        // Were the first one empty, the second would count.
        contents.has_more |= !first.is_empty_text() && !second.is_empty_text();
        let text = if first.is_empty_text() { second } else { first };
        self.think(text, contents, turn, out);

        let (details, blocks) = (delta.get("reasoning_details"), delta.get("thinking_blocks"));
        contents.has_more |= !details.or(blocks).is_blank();
        self.to_send_back.thinking_blocks.add(blocks, turn, out)?;
        let texts = self.to_send_back.details.add(details, turn, out)?;
        if !text.is_empty_text() {
            return Ok(Json::default());
        }
        for text in texts {
            self.think(text, contents, turn, out);
        }
        Ok(details.json())
    }

    /// Mistral sends `content` as a list.
    fn read_parts<'a>(
        &mut self,
        content: Value,
        parts: &[Object<'a>],
        contents: &mut Contents<'a>,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<(), Error> {
        for part in parts {
            if part.str("type") != "thinking" {
                self.stream(Channel::Answer(None), part.get("text"), contents, turn, out);
                continue;
            }
            self.to_send_back.reasoning_form = ReasoningForm::ThinkingPart;
            let thinking = part.get("thinking");
            if thinking.is_list() {
                for inner in thinking.objects()? {
                    self.think(inner.get("text"), contents, turn, out);
                }
            } else {
                self.think(thinking, contents, turn, out);
            }
            self.think(part.get("text"), contents, turn, out);
        }
        if parts.iter().any(|part| !matches!(&*part.str("type"), "text" | "thinking")) {
            contents.has_more = true;
            out.other("content", content.json());
        }
        Ok(())
    }

    /// Gives whether the delta had any.
    fn read_extras(&mut self, delta: &Object, turn: &mut Turn, out: &mut Out) -> Result<bool, Error> {
        let extras = ["annotations", "audio", "images", "extra_content", "executed_tools", "reasoning_opaque"]
            .map(|key| delta.get(key));
        if extras.iter().all(|extra| extra.is_blank()) {
            return Ok(false);
        }
        let [annotations, audio, images, extra_content, executed_tools, opaque] = extras;
        if !executed_tools.is_blank() {
            out.other("executed_tools", executed_tools.json());
        }
        let (cited, unknown): (Vec<_>, Vec<_>) = annotations
            .list_or_empty()?
            .into_iter()
            .partition(|it| it.object_or_empty().get("url_citation").is_object());
        for sent in cited {
            turn.cite_by_chars(sent, &sent.object()?.object("url_citation")?, Some(0), out);
        }
        if !unknown.is_empty() {
            out.other("annotations", Draft::list(unknown.iter().map(|it| Draft::Json(it.raw().into()))).finish());
        }
        if !audio.is_blank() {
            out.other("audio", audio.json());
            let spoken = audio.object_or_empty().text("transcript");
            if turn.take_for_message(spoken.len(), out) {
                self.to_send_back.spoken.append(&spoken);
            }
        }
        if !opaque.is_blank() && turn.take_for_message(opaque.raw().len(), out) {
            self.to_send_back.reasoning_opaque = opaque.text();
        }
        for image in images.list_or_empty()? {
            let address = image.object_or_empty().get("image_url");
            let url = address.object_or_empty().get("url").or(address).or(image);
            out.emit(AgentEvent::Media(MediaPayload::at(&url.str())));
        }
        if !extra_content.is_blank() && turn.take_for_message(extra_content.raw().len(), out) {
            self.to_send_back.extra_content = extra_content.json();
        }
        Ok(true)
    }

    fn cite_new_sources(&mut self, sources: Value, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        for source in sources.list_or_empty()? {
            let url = source.text();
            if source.is_string() && !self.cited.contains(&url) && turn.take_entry(url.len(), out) {
                self.cited.insert(url.clone());
                turn.cite(CitationPayload { url, data_json: source.json(), ..Default::default() }, 0..0, out);
            }
        }
        Ok(())
    }

    fn end(&mut self, turn: &mut Turn, out: &mut Out) {
        if self.has_refused {
            turn.stop.reason = StopReason::Refusal;
        }
        self.fragments.end(turn);
        turn.end(&|turn| self.to_send_back.message(turn, self.reasoning_part), out);
    }
}

/// Gives whether there were counts.
fn read_usage(counts: Value, turn: &mut Turn) -> Result<bool, Error> {
    if !counts.is_present() {
        return Ok(false);
    }
    let counts = counts.object()?;
    let (input, output) = (counts.object("prompt_tokens_details")?, counts.object("completion_tokens_details")?);
    let cached = ["num_cached_tokens", "cached_tokens", "prompt_cache_hit_tokens"].map(|key| counts.get(key));
    let mut news = Usage {
        input_tokens: counts.count("prompt_tokens")?,
        output_tokens: counts.count("completion_tokens")?,
        cache_read_tokens: cached.into_iter().fold(input.get("cached_tokens"), Value::or).count()?,
        cache_write_tokens: input.count("cache_write_tokens")?,
        reasoning_tokens: output.count("reasoning_tokens")?,
        cost: cost_in(&counts),
        ..Default::default()
    }
    .all_included();
    // xAI and Gemini leave reasoning out of the completion's count, but not out of the total.
    if news.input_tokens > 0 {
        news.total_output_tokens =
            news.output_tokens.max(counts.count("total_tokens")?.saturating_sub(news.input_tokens));
    }
    turn.usage = news.or(&turn.usage);
    Ok(true)
}
