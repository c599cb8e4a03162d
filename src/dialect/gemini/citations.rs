//! Gemini's two kinds of citation: grounding in a search, and passages that the answer recites.

use crate::dialect::provider::{Out, Turn};
use crate::error::Error;
use crate::event::CitationPayload;
use crate::json::value::Object;

#[derive(Default)]
pub(super) struct Citations {
    /// The sources so far. A later frame's spans may point to an earlier frame's.
    sources: Vec<CitationPayload>,
}

impl Citations {
    /// Gives whether the candidate had any.
    pub fn read(&mut self, candidate: &Object, turn: &mut Turn, out: &mut Out) -> Result<bool, Error> {
        let (grounding, recited) = (candidate.get("groundingMetadata"), candidate.get("citationMetadata"));
        if !grounding.is_blank() {
            // It also has the search suggestions, which Google asks programs to show.
            out.other("groundingMetadata", grounding.json());
            self.read_grounding(&grounding.object()?, turn, out)?;
        }
        let passages = recited.object()?;
        for passage in passages.get("citationSources").or(passages.get("citations")).objects()? {
            let span = turn.answer.span_of_bytes(passage.count("startIndex")?..passage.count("endIndex")?);
            turn.cite(citation(&passage, &passage), span, out);
        }
        Ok(!grounding.or(recited).is_blank())
    }

    fn read_grounding(&mut self, grounding: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let first_new = self.sources.len();
        for chunk in grounding.get("groundingChunks").objects()? {
            let source =
                chunk.get("web").or(chunk.get("retrievedContext")).or(chunk.get("maps")).or(chunk.get("image"));
            if turn.take_entry(2 * chunk.value().raw().len(), out) {
                self.sources.push(citation(&source.object()?, &chunk));
            }
        }
        let mut is_cited = vec![false; self.sources.len() - first_new];
        for support in grounding.get("groundingSupports").objects()? {
            let segment = support.object("segment")?;
            let mut span = turn.answer.span_of_bytes(segment.count("startIndex")?..segment.count("endIndex")?);
            // Google may count from the start of a part, so the segment's own text has the last word.
            if segment.has("text") && turn.answer.as_str()[span.clone()] != *segment.str("text") {
                span = 0..0;
            }
            for index in support.get("groundingChunkIndices").list()? {
                let index = index.small_count()? as usize;
                let Some(source) = self.sources.get(index) else { continue };
                turn.cite(source.clone(), span.clone(), out);
                if index >= first_new {
                    is_cited[index - first_new] = true;
                }
            }
        }
        for (source, is_cited) in self.sources[first_new..].iter().zip(is_cited) {
            if !is_cited {
                turn.cite(source.clone(), 0..0, out);
            }
        }
        Ok(())
    }
}

fn citation(source: &Object, sent: &Object) -> CitationPayload {
    CitationPayload {
        url: source.get("uri").or(source.get("sourceUri")).text(),
        title: source.text("title"),
        quote: source.text("text"),
        data_json: sent.value().json(),
        ..Default::default()
    }
}
