//! A turn's deltas and citations.

use std::borrow::Cow;
use std::ops::Range;

use super::{HeldHalf, Out, Turn};
use crate::dialect::provider::part::{Body, Part};
use crate::dialect::shape::Channel;
use crate::event::{AgentEvent, CitationPayload};
use crate::field::Text;
use crate::json::value::{Object, Value};
use crate::json::{scalar, surrogates};

impl Turn {
    /// Takes a delta as it was sent, and gives its event.
    pub fn stream(&mut self, channel: Channel, delta: Value, out: &mut Out) {
        let text = self.whole_characters(channel, delta, out);
        self.append(channel, text, out);
    }

    /// The text of `delta`, with a character that was cut between deltas made whole.
    pub fn whole_characters(&mut self, channel: Channel, delta: Value, out: &mut Out) -> Text {
        if !delta.is_string() || delta.is_blank() {
            return delta.text();
        }
        let mut quoted = Cow::Borrowed(delta.raw());
        if let Some(half) = self.held_half.take_if(|half| half.channel == channel) {
            quoted = Cow::Owned(format!("\"{}{}", half.escape, &quoted[1..]));
        }
        if let Some((before, escape)) = surrogates::split_last_half(&quoted) {
            self.give_held_half(out);
            self.held_half = Some(HeldHalf { channel, escape: escape.to_owned() });
            quoted = Cow::Owned(format!("{before}\""));
        }
        scalar::owned_text(&quoted)
    }

    pub fn holds_half_a_character(&self) -> bool {
        self.held_half.is_some()
    }

    /// The second half never came.
    pub(super) fn give_held_half(&mut self, out: &mut Out) {
        if let Some(half) = self.held_half.take() {
            self.append(half.channel, "\u{FFFD}".into(), out);
        }
    }

    #[inline(always)]
    pub fn append(&mut self, channel: Channel, text: Text, out: &mut Out) {
        if text.is_empty() {
            return;
        }
        match channel {
            Channel::Answer(part_index) => {
                self.keep_answer(part_index, &text, out);
                out.text(text);
            }
            Channel::Thinking(part_index) => {
                if let Some(part_index) = part_index
                    && let Some(Body::Reasoning(block)) = self.reasoning_with_room(part_index, &text, out)
                {
                    block.text.append(&text);
                }
                out.thinking(text);
            }
            Channel::Signature(part_index) => {
                if let Some(Body::Reasoning(block)) = self.reasoning_with_room(part_index, &text, out) {
                    block.signature.get_or_insert_default().append(&text);
                }
            }
            Channel::Arguments(part_index) => {
                self.add_arguments(part_index, text, out);
                self.send_arguments(part_index, out);
            }
        }
    }

    #[inline]
    fn keep_answer(&mut self, part_index: Option<usize>, text: &str, out: &Out) {
        let start = self.answer.len();
        self.take_for_message(text.len(), out);
        // Citations need the text even if a bad frame has cost the message.
        let is_kept =
            self.answer.as_str().len() == start && self.message_bytes + self.budget.used() <= out.gather_limit;
        self.answer.push(text, is_kept);
        let Some(Body::Text(part)) = part_index.map(|part_index| &mut self.parts[part_index].body) else { return };
        match part.stretches.last_mut() {
            Some(last) if last.end == start => last.end = self.answer.len(),
            _ if is_kept => {
                part.stretches.push(start..self.answer.len());
                self.message_bytes += size_of::<Range<usize>>();
            }
            _ => {}
        }
    }

    fn reasoning_with_room(&mut self, part_index: usize, more: &str, out: &mut Out) -> Option<&mut Body> {
        let fits = self.budget.take(more.len(), "the turn's reasoning", out);
        let part = &mut self.parts[part_index];
        part.is_void |= !fits;
        fits.then_some(&mut part.body)
    }

    /// The text of a part; "" if it has none.
    pub fn text_of(&self, part: &Part) -> Cow<'_, str> {
        let Body::Text(part) = &part.body else { return Cow::Borrowed("") };
        let stretch = |range: &Range<usize>| self.answer.as_str().get(range.clone()).unwrap_or_default();
        match &part.stretches[..] {
            [only] => Cow::Borrowed(stretch(only)),
            several => Cow::Owned(several.iter().map(stretch).collect()),
        }
    }

    /// Where a part's text starts in the turn's.
    pub fn start_of(&self, part_index: usize) -> Option<usize> {
        let Body::Text(part) = &self.parts[part_index].body else { return None };
        part.stretches.first().map(|stretch| stretch.start)
    }

    /// False once the text has passed the gather limit.
    pub fn has_all_text(&self) -> bool {
        self.answer.as_str().len() == self.answer.len()
    }

    /// Gives a citation. Each counts against the limit, since one source may be cited very often.
    pub fn cite(&mut self, citation: CitationPayload, span: Range<usize>, out: &mut Out) {
        if self.has_room_for(&citation, out) {
            out.emit(with_span(citation, span));
        }
    }

    /// Gives an annotation in OpenAI's form, whose span counts characters from the byte `base`.
    pub fn cite_by_chars(&mut self, sent: Value, citation: &Object, base: Option<usize>, out: &mut Out) {
        let span = match (base, citation.count("start_index"), citation.count("end_index")) {
            (Some(base), Ok(start), Ok(end)) => self.answer.span_of_chars(base, start..end),
            _ => 0..0,
        };
        let payload = CitationPayload {
            url: citation.text("url"),
            title: citation.get("title").or(citation.get("filename")).or(citation.get("file_id")).text(),
            quote: citation.text("content"),
            data_json: sent.json(),
            ..Default::default()
        };
        self.cite(payload, span, out);
    }

    /// Keeps a citation of all of a text part, to give once that is closed.
    pub fn cite_part(&mut self, part_index: usize, citation: CitationPayload, out: &mut Out) {
        if self.has_room_for(&citation, out)
            && let Body::Text(part) = &mut self.parts[part_index].body
        {
            part.citations.push(citation);
        }
    }

    fn has_room_for(&mut self, citation: &CitationPayload, out: &mut Out) -> bool {
        let bytes = citation.url.len() + citation.title.len() + citation.quote.len() + citation.data_json.len();
        self.budget.take_entry(bytes, "the turn's citations", out)
    }

    pub(super) fn give_citations_of(&self, part_index: usize, out: &mut Out) {
        let Body::Text(part) = &self.parts[part_index].body else { return };
        let span = match &part.stretches[..] {
            [only] => only.clone(),
            [] => self.answer.len()..self.answer.len(),
            _ => 0..0,
        };
        for citation in &part.citations {
            out.emit(with_span(citation.clone(), span.clone()));
        }
    }
}

fn with_span(citation: CitationPayload, span: Range<usize>) -> AgentEvent {
    AgentEvent::Citation(CitationPayload { start: span.start as u64, end: span.end as u64, ..citation })
}
