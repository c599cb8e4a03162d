//! Messages that are lists of blocks, for the dialects in which roles must take turns.

use super::outline::{AnsweredCall, AnsweredTurn, Message, Outline};
use crate::history::conversation::UserPart;
use crate::json::write::ObjectWriter;

/// The messages of Anthropic and of Bedrock, which differ only in how a block is spelt.
pub(super) fn alternating<'a>(
    outline: &'a Outline<'a>,
    user_block: fn(&'a UserPart) -> ObjectWriter<'a>,
    model_blocks: fn(&'a AnsweredTurn<'a>) -> Vec<ObjectWriter<'a>>,
    result_block: fn(&'a AnsweredCall<'a>) -> ObjectWriter<'a>,
) -> Vec<ObjectWriter<'a>> {
    let mut messages = Messages::default();
    for (_, message) in &outline.messages {
        match message {
            Message::User(parts) => messages.add("user", parts.iter().map(user_block).collect()),
            Message::Model(turn) => {
                messages.add("assistant", model_blocks(turn));
                messages.add("user", turn.calls.iter().map(result_block).collect());
            }
        }
    }
    messages.trim_final_answer();
    messages.into_objects("content")
}

#[derive(Default)]
pub(super) struct Messages<'a>(Vec<(&'static str, Vec<ObjectWriter<'a>>)>);

impl<'a> Messages<'a> {
    /// Adds `blocks` to the last message if that has this role, and else as a new one.
    pub fn add(&mut self, role: &'static str, mut blocks: Vec<ObjectWriter<'a>>) {
        match self.0.last_mut() {
            Some((last_role, last_blocks)) if *last_role == role => last_blocks.append(&mut blocks),
            _ => self.add_apart(role, blocks),
        }
    }

    pub fn add_apart(&mut self, role: &'static str, blocks: Vec<ObjectWriter<'a>>) {
        if !blocks.is_empty() {
            self.0.push((role, blocks));
        }
    }

    /// Claude goes on from a last message of its own, but refuses one that ends in white space.
    fn trim_final_answer(&mut self) {
        if let Some(("assistant", blocks)) = self.0.last_mut()
            && let Some(block) = blocks.last_mut()
            && block.has("text")
        {
            let text = block.text_at("text");
            block.set_text("text", text.trim_end().to_owned());
        }
    }

    pub fn into_objects(self, blocks_key: &'a str) -> Vec<ObjectWriter<'a>> {
        self.0.into_iter().map(|(role, blocks)| ObjectWriter::of_role(role).list(blocks_key, blocks)).collect()
    }
}
