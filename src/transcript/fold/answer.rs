//! The answer's text, its parts, and the sources that it cites.

use super::Fold;
use crate::event::{CitationPayload, TranscriptStatus};
use crate::field::{List, Text};
use crate::transcript::view::{AnswerSpan, Source};

const TURN_BREAK: &str = "\n\n";

impl Fold {
    pub(super) fn add_to_answer(&mut self, text: &Text) {
        let is_interrupted = self.view.status == TranscriptStatus::Interrupted;
        if self.view.status != TranscriptStatus::Running && !is_interrupted {
            return;
        }
        self.reopen_answer();
        let view = &mut self.view;
        let opens_turn = view.answer.len() as u64 == self.progress.turn_start && !view.answer.is_empty();
        if opens_turn && self.progress.follows_tools && would_run_on(&view.answer, text) {
            self.progress.turn_breaks.push(self.progress.turn_start);
            view.answer.push_nul_free(TURN_BREAK);
        }
        view.answer.append(text);
        self.parts.advance(&view.answer, &mut view.parts);
        if is_interrupted {
            self.parts.finish(&view.answer, &mut view.parts);
        }
    }

    pub(super) fn reopen_answer(&mut self) {
        if self.parts.reopen() {
            self.progress.answer_breaks.push(self.view.answer.len() as u64);
        }
    }

    /// An outcome restates the text of its own reply, and leaves that of earlier ones.
    pub(super) fn restate_answer(&mut self, text: &Text) {
        let reply_start = std::mem::take(&mut self.progress.reply_start) as usize;
        let (earlier, streamed) = self.view.answer.split_at_checked(reply_start).unwrap_or(("", &self.view.answer));
        let breaks = &self.progress.turn_breaks;
        let earlier_breaks = breaks.partition_point(|&offset| (offset as usize) < reply_start);
        if text.is_empty() || *text == without_breaks(streamed, &breaks[earlier_breaks..], reply_start) {
            return;
        }
        let is_parted = self.progress.follows_tools && !earlier.is_empty() && would_run_on(earlier, text);
        self.view.answer = [earlier, if is_parted { TURN_BREAK } else { "" }, text].concat().into();
        self.progress.turn_breaks.truncate(earlier_breaks);
        if is_parted {
            self.progress.turn_breaks.push(reply_start as u64);
        }
        self.progress.answer_breaks = List::default();
        self.rebuild_parts();
    }

    pub(super) fn rebuild_parts(&mut self) {
        let view = &mut self.view;
        view.parts = List::default();
        self.parts.restart();
        for &offset in &self.progress.answer_breaks {
            self.parts.finish(view.answer.get(..offset as usize).unwrap_or_default(), &mut view.parts);
            self.parts.reopen();
        }
        self.parts.advance(&view.answer, &mut view.parts);
    }

    pub(super) fn add_citation(&mut self, citation: &CitationPayload) {
        let mut source = Source {
            url: citation.url.clone(),
            title: citation.title.clone(),
            description: citation.quote.clone(),
            ..Default::default()
        };
        source.index = self.sources.number_for(&self.view.sources, &source);
        let index = self.add_source(source);
        let has_break = self.progress.turn_breaks.last() == Some(&self.progress.turn_start);
        let base = self.progress.turn_start.saturating_add(if has_break { TURN_BREAK.len() as u64 } else { 0 });
        let (start, end) = (base.saturating_add(citation.start), base.saturating_add(citation.end));
        if start < end && self.view.answer.get(start as usize..end as usize).is_some() {
            self.view.sources[index].spans.push(Box::new(AnswerSpan { start, end }));
        }
    }

    pub(super) fn add_source(&mut self, source: Source) -> usize {
        let view = &mut self.view;
        let joined = self.sources.join(&mut view.sources, source);
        if joined.is_changed {
            self.parts.link(&view.sources[joined.position], &mut view.parts);
        }
        joined.position
    }
}

fn would_run_on(earlier: &str, later: &str) -> bool {
    !earlier.ends_with(char::is_whitespace) && later.starts_with(|first: char| !first.is_whitespace())
}

/// `text` as it was streamed. It stands at the offset `start` of the answer, in which `breaks` are counted.
fn without_breaks(text: &str, breaks: &[u64], start: usize) -> String {
    let mut streamed = String::new();
    let mut from = 0;
    for &offset in breaks {
        let to = (offset as usize).saturating_sub(start);
        streamed += text.get(from..to).unwrap_or_default();
        from = to.saturating_add(TURN_BREAK.len());
    }
    streamed + text.get(from..).unwrap_or_default()
}
