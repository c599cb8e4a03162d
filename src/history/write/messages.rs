//! Messages that are lists of blocks, for the dialects in which roles must take turns.

use crate::history::object::Object;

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
    pub fn trim_final_answer(&mut self) {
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
