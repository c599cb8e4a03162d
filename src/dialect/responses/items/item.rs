//! What is known of one output item.

use crate::dialect::provider::Turn;
use crate::dialect::responses::done::ItemKind;
use crate::dialect::responses::message_text::MessageText;
use crate::field::Text;
use crate::json::value::Value;
use crate::json::write::{Draft, ObjectWriter};

pub(super) struct Item {
    pub type_name: Text,
    pub kind: ItemKind,
    pub part_index: usize,
    pub id: Text,
    /// False while only its deltas have shown that it is there.
    pub was_announced: bool,
    pub is_done: bool,
    pub text: MessageText,
    /// Of reasoning: whether deltas have come since the last `.done`, and whether any text was given.
    pub has_open_reasoning: bool,
    pub has_reasoning: bool,
    pub are_arguments_done: bool,
    pub has_streamed_citations: bool,
}

impl Item {
    pub fn new(type_name: Text, kind: ItemKind, part_index: usize, id: Value, was_announced: bool) -> Self {
        Self {
            type_name,
            kind,
            part_index,
            id: id.text(),
            was_announced,
            is_done: false,
            text: MessageText::default(),
            has_open_reasoning: false,
            has_reasoning: false,
            are_arguments_done: false,
            has_streamed_citations: false,
        }
    }

    /// The item as it goes back. Its done form may lack what was streamed.
    pub fn draft<'a>(&self, turn: &'a Turn) -> Draft<'a> {
        let part = &turn.parts()[self.part_index];
        let copy = || ObjectWriter::copy_of(&part.sent, &[]);
        if let Some(call) = part.accepted_call() {
            let item = match self.kind {
                ItemKind::Function => ObjectWriter::copy_of(&part.sent, &["arguments"]).text("arguments", &call.input),
                ItemKind::Custom => copy().text("input", call.arguments()),
                _ => return Draft::from(&part.sent),
            };
            return if item.text_at("status") == "in_progress" { item.text("status", "completed") } else { item }
                .into();
        }
        if self.kind == ItemKind::Message && self.text.goes_beyond_copy() {
            let piece =
                ObjectWriter::of_type("output_text").text("text", self.text.text(turn)).json("annotations", "[]");
            return copy().list("content", [piece]).into();
        }
        Draft::from(&part.sent)
    }
}
