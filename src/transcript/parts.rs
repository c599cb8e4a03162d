//! Cuts an answer into typed parts while it grows, reading each byte a bounded number of times.
//! Past the limit on items, markup stays text.

use std::collections::HashMap;

use super::markup::{self, Fence, Miss};
use super::view::{AnswerPart, AnswerPartKind, Source};
use crate::field::{Json, List};
use crate::json::items::items_allowed_in;

type Parts = List<Box<AnswerPart>>;

/// The parts of a whole answer.
#[cfg(feature = "client")]
pub(crate) fn answer_parts(answer: &str, sources: &[Box<Source>]) -> Parts {
    let mut parts = List::default();
    PartsBuilder::citing(sources).finish(answer, &mut parts);
    parts
}

#[derive(Clone, Default)]
pub(super) struct PartsBuilder {
    pub is_plain_text: bool,
    /// The answer is in the parts up to `shown`, and has been looked at up to `scanned`.
    shown: usize,
    scanned: usize,
    block: Block,
    /// How many backticks opened inline code in this paragraph that has not been closed; 0 for none.
    open_backticks: usize,
    /// `finish` showed text that was being held back.
    broke_marker: bool,
    sources: HashMap<i32, Source>,
    /// The positions of the parts that cite each number, since a source may come after them.
    citing: HashMap<i32, Vec<usize>>,
}

#[derive(Clone, Copy, Default)]
enum Block {
    #[default]
    Prose,
    Code(Fence),
    /// Held back until it is whole. Its JSON starts at this position.
    Chart(Fence, usize),
}

impl PartsBuilder {
    pub fn citing(sources: &[Box<Source>]) -> Self {
        let mut builder = Self::default();
        for source in sources {
            builder.link(source, &mut List::default());
        }
        builder
    }

    /// Starts on another answer with the same sources.
    pub fn restart(&mut self) {
        *self =
            Self { is_plain_text: self.is_plain_text, sources: std::mem::take(&mut self.sources), ..Self::default() };
    }

    /// Gives `source` to the parts that cite it, now and later.
    pub fn link(&mut self, source: &Source, parts: &mut Parts) {
        let source = source.without_spans();
        for &position in self.citing.get(&source.index).into_iter().flatten() {
            parts[position].source = Some(Box::new(source.clone()));
        }
        self.sources.insert(source.index, source);
    }

    /// Takes what `answer` has gained, but for a marker that is only half there.
    pub fn advance(&mut self, answer: &str, parts: &mut Parts) {
        self.scan(answer, false, parts);
        if !matches!(self.block, Block::Chart(..)) {
            self.show_text(answer, self.scanned, parts);
        }
    }

    /// Takes all of `answer`, to which nothing more will come.
    pub fn finish(&mut self, answer: &str, parts: &mut Parts) {
        self.advance(answer, parts);
        if self.shown >= answer.len() {
            return;
        }
        self.broke_marker = true;
        self.scan(answer, true, parts);
        if let Block::Chart(opening, json_start) = self.block {
            self.show_chart(answer.get(json_start..).unwrap_or_default(), answer.len(), parts);
            self.block = Block::Code(opening);
        }
        self.show_text(answer, answer.len(), parts);
    }

    /// The answer goes on after all. Gives whether `finish` had broken a marker off.
    pub fn reopen(&mut self) -> bool {
        std::mem::take(&mut self.broke_marker)
    }

    fn scan(&mut self, answer: &str, is_whole: bool, parts: &mut Parts) {
        let bytes = answer.as_bytes();
        if self.is_plain_text {
            self.scanned = bytes.len();
        }
        while self.scanned < bytes.len() {
            match self.take_markup(answer, is_whole, parts) {
                Ok(()) => {}
                Err(Miss::NotYet) if !is_whole => return,
                Err(_) => {
                    let is_of_interest = |&at: &usize| bytes[at - 1] == b'\n' || markup::may_start_marker(bytes[at]);
                    self.scanned = (self.scanned + 1..bytes.len()).find(is_of_interest).unwrap_or(bytes.len());
                }
            }
        }
    }

    fn take_markup(&mut self, answer: &str, is_whole: bool, parts: &mut Parts) -> Result<(), Miss> {
        let (before, rest) = answer.split_at(self.scanned);
        if before.is_empty() || before.ends_with('\n') {
            if rest.starts_with(['\n', '\r']) {
                self.open_backticks = 0;
            }
            match markup::fence(rest, is_whole) {
                Ok((fence, len)) => {
                    self.open_backticks = 0;
                    self.take_fence(answer, fence, len, parts);
                    return Ok(());
                }
                Err(Miss::NotYet) => return Err(Miss::NotYet),
                Err(Miss::Never) => {}
            }
        }
        let is_citation_just_before =
            parts.last().is_some_and(|last| last.kind == AnswerPartKind::Citation && last.end == self.scanned as u64);
        if is_citation_just_before && markup::is_link_target(rest, is_whole)? {
            self.take_citation_back(parts);
        }
        let is_inside_word = rest.starts_with('w') && before.ends_with(|c: char| c.is_ascii_alphanumeric());
        let has_room = parts.len() < items_allowed_in(self.scanned);
        if is_inside_word || !has_room || !matches!(self.block, Block::Prose) {
            return Err(Miss::Never);
        }
        if rest.starts_with('`') {
            return self.take_backticks(before, rest, is_whole);
        }
        let (mut part, len) = markup::marker(rest, is_whole)?;
        if self.open_backticks > 0 && markup::is_closed_by(self.open_backticks, rest, is_whole)? {
            return Err(Miss::Never);
        }
        self.show_text(answer, self.scanned, parts);
        if part.kind == AnswerPartKind::Citation {
            part.source = self.sources.get(&part.index).cloned().map(Box::new);
            self.citing.entry(part.index).or_default().push(parts.len());
        }
        self.scanned += len;
        self.show(part, self.scanned, parts);
        Ok(())
    }

    /// A citation is shown as soon as its bracket closes, and only what follows can show it to be a link's words.
    fn take_citation_back(&mut self, parts: &mut Parts) {
        let Some(part) = parts.last_mut() else { return };
        self.citing.entry(part.index).or_default().pop();
        **part = AnswerPart { text: part.text.clone(), start: part.start, end: part.end, ..Default::default() };
    }

    fn take_backticks(&mut self, before: &str, rest: &str, is_whole: bool) -> Result<(), Miss> {
        if self.open_backticks == 0 && before.ends_with('\\') {
            return Err(Miss::Never);
        }
        let count = markup::backticks(rest, is_whole)?;
        if self.open_backticks == 0 {
            self.open_backticks = count;
        } else if self.open_backticks == count {
            self.open_backticks = 0;
        }
        self.scanned += count;
        Ok(())
    }

    fn take_fence(&mut self, answer: &str, fence: Fence, len: usize, parts: &mut Parts) {
        let line_start = self.scanned;
        self.scanned += len;
        match self.block {
            Block::Prose if fence.opens_chart && parts.len() < items_allowed_in(line_start) => {
                self.show_text(answer, line_start, parts);
                self.block = Block::Chart(fence, self.scanned);
            }
            Block::Prose => self.block = Block::Code(fence),
            Block::Code(opening) if fence.closes(opening) => self.block = Block::Prose,
            Block::Chart(opening, json_start) if fence.closes(opening) => {
                self.show_chart(&answer[json_start..line_start], self.scanned, parts);
                self.block = Block::Prose;
            }
            Block::Code(_) | Block::Chart(..) => {}
        }
    }

    /// A chart that is not valid JSON is left to be shown as text.
    fn show_chart(&mut self, json: &str, end: usize, parts: &mut Parts) {
        if let Some(chart_json) = Json::new(json).filter(|json| !json.is_empty()) {
            self.show(AnswerPart { kind: AnswerPartKind::Chart, chart_json, ..Default::default() }, end, parts);
        }
    }

    fn show_text(&mut self, answer: &str, end: usize, parts: &mut Parts) {
        let Some(text) = answer.get(self.shown..end).filter(|text| !text.is_empty()) else { return };
        match parts.last_mut() {
            Some(last) if last.kind == AnswerPartKind::Text => {
                last.text.push_nul_free(text);
                last.end = end as u64;
                self.shown = end;
            }
            _ => self.show(AnswerPart { text: text.into(), ..Default::default() }, end, parts),
        }
    }

    fn show(&mut self, part: AnswerPart, end: usize, parts: &mut Parts) {
        parts.push(Box::new(AnswerPart { start: self.shown as u64, end: end as u64, ..part }));
        self.shown = end;
    }
}
