//! Messages that are lists of blocks, for the dialects in which roles must take turns.

use super::source::{AnsweredCall, AnsweredTurn, Message, Source};
use crate::history::conversation::Part;
use crate::history::object::Object;

/// The messages of Anthropic and of Bedrock, which differ only in how a block is spelt.
pub(super) fn alternating(
    source: &Source,
    user_block: fn(&Part) -> Object,
    model_blocks: fn(&AnsweredTurn) -> Vec<Object>,
    result_block: fn(&AnsweredCall) -> Object,
) -> Vec<Object> {
    let mut messages = Messages::default();
    for (_, message) in &source.messages {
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
pub(super) struct Messages(Vec<(&'static str, Vec<Object>)>);

impl Messages {
    /// Adds `blocks` to the last message if that has this role, and else as a new one.
    pub fn add(&mut self, role: &'static str, mut blocks: Vec<Object>) {
        match self.0.last_mut() {
            Some((last_role, last_blocks)) if *last_role == role => last_blocks.append(&mut blocks),
            _ => self.add_apart(role, blocks),
        }
    }

    pub fn add_apart(&mut self, role: &'static str, blocks: Vec<Object>) {
        if !blocks.is_empty() {
            self.0.push((role, blocks));
        }
    }

    /// Claude goes on from a last message of its own, but refuses one that ends in white space.
    fn trim_final_answer(&mut self) {
        if let Some(("assistant", blocks)) = self.0.last_mut()
            && let Some(block) = blocks.last_mut()
            && block.get("text").is_some()
        {
            let text = block.text("text");
            block.set_text("text", text.trim_end());
        }
    }

    pub fn into_objects(self, blocks_key: &str) -> Vec<Object> {
        self.0.into_iter().map(|(role, blocks)| Object::of_role(role).with_list(blocks_key, &blocks)).collect()
    }
}
