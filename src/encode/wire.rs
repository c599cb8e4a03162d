//! The bytes that are written, in the three framings.

use crate::json::write::{Draft, ObjectWriter, quote};

/// Stands for a delta's text in a frame that is learnt. No JSON has this character.
pub(super) const HOLE: &str = "\u{1}";

#[derive(Default)]
pub(super) struct Wire {
    pub text: String,
    /// What stands on each side of the text in the open block's deltas.
    before_delta: String,
    after_delta: String,
}

impl Wire {
    pub fn line(&mut self, object: ObjectWriter) {
        Draft::from(object).write(&mut self.text);
        self.text.push('\n');
    }

    pub fn data(&mut self, object: ObjectWriter) {
        self.text.push_str("data: ");
        self.line(object);
        self.text.push('\n');
    }

    /// An event that has its object's `type` as its name.
    pub fn event(&mut self, object: ObjectWriter) {
        self.text.extend(["event: ", &object.text_at("type"), "\n"]);
        self.data(object);
    }

    pub fn comment(&mut self) {
        self.text.push_str(": ping\n\n");
    }

    /// The deltas of a block differ only in their text, so their frame is put together once, around a `HOLE`.
    pub fn learn_delta(&mut self, write: fn(&mut Self, ObjectWriter), frame: ObjectWriter) {
        let mut sample = Self::default();
        write(&mut sample, frame);
        let (before, after) = sample.text.split_once(HOLE).expect("a delta's frame has a hole");
        (self.before_delta, self.after_delta) = (before.into(), after.into());
    }

    pub fn delta(&mut self, piece: &str) {
        self.start_delta(piece);
        self.text.push_str(&self.after_delta);
    }

    /// Leaves the rest of the frame to the caller.
    pub fn start_delta(&mut self, piece: &str) {
        self.text.push_str(&self.before_delta);
        quote(piece, &mut self.text);
    }
}
