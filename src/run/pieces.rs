//! A summary that is being made. The older part goes to the model as plain text. Where that is too long, it goes in
//! pieces, each with the summary of those before it.

use crate::event::AgentEvent;
use crate::field::Text;
use crate::history::{Concessions, OlderPart};

const SHORTEST_PIECE: usize = 200;

pub(super) struct Summary {
    pub part: OlderPart,
    /// It stands for the earlier summary, and for the part's text up to `done`.
    pub so_far: Text,
    pub done: usize,
    pub longest_piece: usize,
    pub reply: String,
    pub num_cut_replies: u32,
    pub concessions: Concessions,
}

impl Summary {
    pub fn take(&mut self, event: &AgentEvent) {
        if let AgentEvent::TextDelta(piece) = event {
            self.reply += &piece.delta;
        }
    }

    pub fn forget_reply(&mut self) {
        self.reply.clear();
    }

    /// It ends between two messages if it can, and else between two words.
    pub fn piece(&self) -> &str {
        let rest = &self.part.text[self.done..];
        if rest.len() <= self.longest_piece {
            return rest;
        }
        let most = &rest[..(0..=self.longest_piece).rfind(|&len| rest.is_char_boundary(len)).unwrap_or(0)];
        let end = ["\n\n[", " "].iter().find_map(|gap| most.rfind(gap).filter(|&at| at > most.len() / 2));
        &most[..end.unwrap_or(most.len())]
    }

    /// False if the piece cannot be shorter.
    pub fn halve_piece(&mut self) -> bool {
        self.longest_piece = self.piece().len() / 2;
        self.longest_piece >= SHORTEST_PIECE
    }

    pub fn question(&self) -> String {
        let earlier =
            if self.so_far.is_empty() { String::new() } else { format!("[Summary so far] {}\n\n", self.so_far) };
        // Nothing in the record may seem to end it.
        let record = (earlier + self.piece()).replace("</record", "< /record");
        format!("<record>\n{record}\n</record>\n\nWrite one summary of all that this record has.")
    }
}
