//! The text of one message item. It comes as deltas, and twice more in whole: a piece at a time, and with
//! the done item. Servers number the pieces as they like, so the copies are matched by their text.

use std::collections::BTreeMap;

use crate::dialect::provider::{Body, Out, Turn};
use crate::dialect::shape::Channel;
use crate::field::Text;

#[derive(Default)]
pub(super) struct MessageText {
    /// The part index of each piece, in order.
    pieces: Vec<usize>,
    /// The first piece with each `content_index`.
    by_content_index: BTreeMap<u64, usize>,
    /// The `content_index` of the last piece, and whether more deltas belong to it.
    last: Option<(u64, bool)>,
    /// Text that a copy gave ahead of its deltas, and how much of it they have brought since.
    given_ahead: (Text, usize),
    /// How many pieces the done item's copy stands for.
    copied_pieces: usize,
    /// A piece's copy differed from its deltas, and the done item has yet to settle that.
    pub is_contradicted: bool,
    /// The text may have begun before the stream did.
    pub missed_start: bool,
}

impl MessageText {
    /// Where a delta goes.
    pub fn channel(&mut self, content_index: u64, turn: &mut Turn, out: &mut Out) -> Channel {
        if self.last != Some((content_index, true)) {
            let Some(part_index) = turn.open_part(Body::text(), out) else { return Channel::Answer(None) };
            self.pieces.push(part_index);
            self.by_content_index.entry(content_index).or_insert(part_index);
            self.last = Some((content_index, true));
        }
        Channel::Answer(self.pieces.last().copied())
    }

    pub fn awaits_deltas(&self) -> bool {
        self.given_ahead.1 < self.given_ahead.0.len()
    }

    /// Whether `delta` is one that a copy has overtaken, and so was given already.
    pub fn take_overtaken(&mut self, delta: &str) -> bool {
        let (ahead, reached) = &mut self.given_ahead;
        let is_overtaken = ahead[*reached..].starts_with(delta);
        *reached = if is_overtaken { *reached + delta.len() } else { ahead.len() };
        is_overtaken
    }

    /// Takes the copy of one piece.
    pub fn finish_piece(&mut self, content_index: u64, whole: &str, turn: &mut Turn, out: &mut Out) {
        if whole.is_empty() || self.last == Some((content_index, false)) {
            return;
        }
        let open = self.pieces.last().copied().filter(|_| matches!(self.last, Some((_, true))));
        self.is_contradicted |= !self.catch_up(open.as_slice(), content_index, whole, turn, out);
        self.last = Some((content_index, false));
    }

    /// Takes the copy of all pieces.
    pub fn finish(&mut self, whole: &str, turn: &mut Turn, out: &mut Out) {
        if !whole.is_empty() {
            self.is_contradicted = !self.catch_up(&self.pieces.clone(), 0, whole, turn, out);
            self.copied_pieces = self.pieces.len();
        }
        self.last = self.last.map(|(content_index, _)| (content_index, false));
    }

    /// Whether there is text that the done item lacks, as when deltas went on after it.
    pub fn goes_beyond_copy(&self) -> bool {
        self.pieces.len() > self.copied_pieces
    }

    /// Gives what `whole` has beyond the text of `pieces`. False if the two cannot be the same text.
    fn catch_up(&mut self, pieces: &[usize], content_index: u64, whole: &str, turn: &mut Turn, out: &mut Out) -> bool {
        for &piece in pieces {
            turn.close_part(piece, out);
        }
        if !pieces.is_empty() && (!turn.has_all_text() || turn.is_past_limit()) {
            return true;
        }
        let streamed = text_of(pieces, turn);
        // Some gateways trim the copy.
        let Some(rest) =
            whole.strip_prefix(&streamed).or_else(|| whole.trim_start().strip_prefix(streamed.trim_start()))
        else {
            return self.missed_start || turn.has_lost_frames() || whole.trim() == streamed.trim();
        };
        if !rest.is_empty() {
            let open_index = self.last.filter(|_| !pieces.is_empty()).map(|(index, _)| index);
            let channel = self.channel(open_index.unwrap_or(content_index), turn, out);
            self.given_ahead = (rest.into(), 0);
            turn.append(channel, self.given_ahead.0.clone(), out);
        }
        true
    }

    pub fn text(&self, turn: &Turn) -> String {
        text_of(&self.pieces, turn)
    }

    /// Where in the turn's text the piece with this `content_index` starts.
    pub fn start_of_piece(&self, content_index: u64, turn: &Turn) -> Option<usize> {
        turn.start_of(*self.by_content_index.get(&content_index)?).filter(|_| !self.missed_start)
    }

    pub fn start(&self, turn: &Turn) -> Option<usize> {
        turn.start_of(*self.pieces.first()?).filter(|_| !self.missed_start)
    }
}

fn text_of(pieces: &[usize], turn: &Turn) -> String {
    pieces.iter().map(|&piece| turn.text_of(&turn.parts()[piece])).collect()
}
