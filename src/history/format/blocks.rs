//! Messages that are lists of blocks, and in which roles take turns: those of Anthropic and of Bedrock.

use std::borrow::Cow;

use super::messages::Message;
use super::outline::Outline;
use super::turn::{AnsweredTurn, is_blank};
use crate::field::Json;
use crate::history::part::Part;
use crate::json::write::{Draft, ObjectWriter};

type Blocks<'a> = Vec<ObjectWriter<'a>>;

/// How one format spells its blocks.
pub(super) trait Spelling<'a> {
    fn text(text: Cow<'a, str>) -> ObjectWriter<'a>;

    /// Whether the block is reasoning, and if so whether that is Claude's, which is signed or redacted.
    fn thinking(block: &ObjectWriter) -> Option<bool>;

    fn user_blocks(&mut self, parts: &'a [Part]) -> Blocks<'a>;

    /// The turn's own blocks, and those of its results.
    fn turn_blocks(&mut self, turn: &'a AnsweredTurn<'a>) -> (Blocks<'a>, Blocks<'a>);
}

pub(super) struct BlockMessage<'a> {
    pub role: Cow<'a, str>,
    pub blocks: Blocks<'a>,
    /// The further members of a message that was read. Only such a message has this.
    read_members: Option<ObjectWriter<'a>>,
}

impl<'a> BlockMessage<'a> {
    fn new(role: &'a str, blocks: Blocks<'a>) -> Self {
        Self { role: role.into(), blocks, read_members: None }
    }

    fn as_read<S: Spelling<'a>>(json: &'a Json) -> Self {
        let mut members = ObjectWriter::copy_of(json, &[]);
        let blocks = members.objects_at("content").unwrap_or_else(|| vec![S::text(members.text_at("content"))]);
        let role = members.text_at("role");
        members.remove("role");
        members.remove("content");
        Self { role, blocks, read_members: Some(members) }
    }

    /// Claude goes on from a last message of its own, but refuses one that ends in white space.
    fn trim_end(&mut self) {
        if let Some(block) = self.blocks.last_mut().filter(|block| self.role == "assistant" && block.has("text")) {
            block.set_text("text", block.text_at("text").trim_end().to_owned());
        }
    }
}

/// One message for each of the outline's, and one for each turn's results.
pub(super) fn messages_of<'a, S: Spelling<'a>>(outline: &'a Outline<'a>, spelling: &mut S) -> Vec<BlockMessage<'a>> {
    let mut messages: Vec<_> = outline.system_messages.iter().map(BlockMessage::as_read::<S>).collect();
    for (_, message) in &outline.messages {
        match message {
            Message::User(parts) => messages.push(BlockMessage::new("user", spelling.user_blocks(parts))),
            Message::System(_) => unreachable!("these formats have no free order"),
            Message::Imported(all) => messages.extend(all.iter().map(BlockMessage::as_read::<S>)),
            Message::Model(turn) => {
                let (first, (blocks, results)) = (messages.len(), spelling.turn_blocks(turn));
                messages.extend(turn.imported.iter().map(BlockMessage::as_read::<S>));
                if turn.imported.is_empty() {
                    messages.push(BlockMessage::new("assistant", blocks));
                }
                for message in messages[first..].iter_mut().filter(|_| !turn.keeps_thinking) {
                    message.blocks.retain(|block| S::thinking(block) != Some(true));
                }
                messages.push(BlockMessage::new("user", results));
            }
        }
    }
    messages
}

/// Leaves out what the services refuse, and joins neighbours of one role.
pub(super) fn joined<'a, S: Spelling<'a>>(messages: Vec<BlockMessage<'a>>) -> Vec<BlockMessage<'a>> {
    let mut joined: Vec<BlockMessage> = Vec::new();
    for mut message in messages {
        if message.role == "assistant" && message.read_members.is_none() {
            // Blank text is refused, and so is a message that ends in thinking, as one that ran out of tokens may.
            message.blocks.retain(|block| !block.has("text") || !is_blank(&block.text_at("text")));
            while message.blocks.pop_if(|block| S::thinking(block).is_some()).is_some() {}
        }
        let can_join = message.read_members.as_ref().is_none_or(ObjectWriter::is_empty);
        match joined.last_mut() {
            _ if message.blocks.is_empty() => {}
            Some(last) if last.role == message.role && can_join => {
                // That thinking was signed while the message before it was the request's last.
                if message.read_members.is_none() && message.blocks.iter().any(|block| S::thinking(block) == Some(true))
                {
                    last.trim_end();
                }
                last.blocks.append(&mut message.blocks);
            }
            _ => joined.push(message),
        }
    }
    if let Some(last) = joined.last_mut() {
        last.trim_end();
    }
    joined
}

/// The messages whose ends are worth a cache mark. The last writes the cache for the next turn, and the
/// one before reads what the last turn wrote, however many blocks have come since.
pub(super) fn to_cache<'m, 'a>(messages: &'m mut [BlockMessage<'a>]) -> impl Iterator<Item = &'m mut Blocks<'a>> {
    messages.iter_mut().rev().filter(|message| message.role == "user").take(2).map(|message| &mut message.blocks)
}

impl<'a> From<BlockMessage<'a>> for Draft<'a> {
    fn from(message: BlockMessage<'a>) -> Self {
        message.read_members.unwrap_or_default().text("role", message.role).list("content", message.blocks).into()
    }
}
