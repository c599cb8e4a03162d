//! The output items of one response, each added, streamed and then done.

mod finishing;
mod item;

use std::collections::HashMap;

use super::done::ItemKind;
use super::finder::{Family, Finder};
use crate::dialect::provider::{Body, Out, Runner, Turn, are_no_arguments};
use crate::dialect::shape::Channel;
use crate::error::Error;
use crate::event::ReasoningBlockKind;
use crate::field::{Json, Text};
use crate::json::value::{Object, Value};
use crate::json::write::Draft;
use item::Item;

/// The kinds of text that come as deltas, each with a `.done` twin.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TextKind {
    Answer,
    Refusal,
    Summary,
    Reasoning,
    Arguments,
}

impl TextKind {
    pub fn named(subject: &str) -> Option<Self> {
        match subject {
            "output_text" => Some(Self::Answer),
            "refusal" => Some(Self::Refusal),
            "reasoning_summary_text" | "summary_text" => Some(Self::Summary),
            "reasoning_text" | "reasoning" => Some(Self::Reasoning),
            "function_call_arguments" | "custom_tool_call_input" => Some(Self::Arguments),
            _ => None,
        }
    }

    /// The member that has the whole text.
    fn key(self) -> &'static str {
        if self == Self::Refusal { "refusal" } else { "text" }
    }

    fn family(self) -> Family {
        match self {
            Self::Answer | Self::Refusal => Family::Message,
            Self::Summary | Self::Reasoning => Family::Reasoning,
            Self::Arguments => Family::Other,
        }
    }
}

fn family_of(kind: ItemKind) -> Family {
    match kind {
        ItemKind::Message => Family::Message,
        ItemKind::Reasoning => Family::Reasoning,
        _ => Family::Other,
    }
}

#[derive(Default)]
pub(super) struct Items {
    all: Vec<Item>,
    finder: Finder,
    /// The part indexes of the shell calls by id. A hosted shell answers its own.
    shell_calls: HashMap<Text, usize>,
    /// Arguments came for no item, so a call that is done without any may lack them.
    has_stray_arguments: bool,
    pub has_incomplete_message: bool,
    /// A background stream that is resumed starts in the middle.
    pub saw_start: bool,
    pub has_refused: bool,
    pub awaits_approval: bool,
}

impl Items {
    fn find_for_delta(&self, frame: &Object, family: Family) -> Result<Option<usize>, Error> {
        let found = self.finder.find(frame, family, || frame.get("item_id"))?;
        Ok(found.filter(|&number| family_of(self.all[number].kind) == family))
    }

    fn track(&mut self, item: Item, frame: &Object, id: Value, turn: &mut Turn, out: &mut Out) -> Result<usize, Error> {
        let (number, family) = (self.all.len(), family_of(item.kind));
        turn.take(item.type_name.len() + id.raw().len(), "the turn's calls and blocks", out);
        self.finder.needs_ids |= self.finder.at_index(frame, family)?.is_some_and(|other| !self.all[other].is_done);
        self.finder.add(number, frame, family, id)?;
        self.all.push(item);
        Ok(number)
    }

    /// Gives the new item's number, or `None` past the gather limit.
    fn open(&mut self, frame: &Object, sent: &Object, turn: &mut Turn, out: &mut Out) -> Result<Option<usize>, Error> {
        let (type_name, kind) = (sent.text("type"), ItemKind::of(sent));
        turn.begin_next_block(out);
        let part_index = match kind {
            ItemKind::Reasoning => turn.open_part(Body::reasoning(ReasoningBlockKind::Thinking), out),
            ItemKind::Function | ItemKind::Custom | ItemKind::Action => {
                turn.start_call(sent.text("call_id"), name_of(sent), Runner::Caller, out)
            }
            _ => turn.open_part(Body::Verbatim, out),
        };
        let Some(part_index) = part_index else { return Ok(None) };
        if let Some(call) = turn.unsettled_call(part_index) {
            call.toolset = sent.text("namespace");
        }
        self.track(Item::new(type_name, kind, part_index, id_of(sent), true), frame, id_of(sent), turn, out).map(Some)
    }

    pub fn add(&mut self, frame: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let sent = frame.object("item")?;
        if let Some(known) = self.finder.find(frame, family_of(ItemKind::of(&sent)), || id_of(&sent))?
            && self.is_announced_by(known, &sent, turn)
        {
            self.all[known].was_announced = true;
            return Ok(());
        }
        if let Some(number) = self.open(frame, &sent, turn, out)?
            && matches!(self.all[number].kind, ItemKind::Function | ItemKind::Custom)
        {
            // It goes back in this form if it is never done.
            turn.keep_sent(self.all[number].part_index, sent.value().raw(), out);
        }
        Ok(())
    }

    /// Whether `sent` announces an item that is known already, late or for a second time.
    fn is_announced_by(&self, number: usize, sent: &Object, turn: &Turn) -> bool {
        let item = &self.all[number];
        if item.type_name != *sent.str("type") {
            return false;
        }
        if sent.has("call_id") && matches!(turn.parts()[item.part_index].body, Body::Call(_)) {
            return turn.is_repeated_start(Some(item.part_index), &sent.text("call_id"), &name_of(sent));
        }
        !item.was_announced || (!item.id.is_empty() && item.id == *id_of(sent).str())
    }

    /// Whether a delta's text has come already, with a copy that overtook it.
    pub fn take_overtaken(&mut self, kind: TextKind, frame: &Object, text: Value) -> Result<bool, Error> {
        if kind.family() != Family::Message {
            return Ok(false);
        }
        let Some(number) = self.find_for_delta(frame, Family::Message)? else { return Ok(false) };
        let known = &mut self.all[number].text;
        Ok(known.awaits_deltas() && known.take_overtaken(&text.text()))
    }

    /// Where a delta goes; `None` for arguments that belong to no call of the caller's.
    pub fn channel_of(
        &mut self,
        kind: TextKind,
        frame: &Object,
        text: Value,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Option<Channel>, Error> {
        let found = self.find_for_delta(frame, kind.family())?;
        if kind == TextKind::Arguments {
            self.has_stray_arguments |= found.is_none();
            let part_index = found.map(|number| self.all[number].part_index);
            return Ok(part_index.filter(|&index| turn.unsettled_call(index).is_some()).map(Channel::Arguments));
        }
        let number = if found.is_some() { found } else { self.open_unannounced(kind, frame, turn, out)? };
        let item = number.filter(|_| !text.is_empty_text()).map(|number| &mut self.all[number]);
        Ok(Some(match (kind.family(), item) {
            (Family::Message, Some(item)) => {
                self.has_refused |= kind == TextKind::Refusal;
                item.text.channel(frame.count("content_index")?, turn, out)
            }
            (Family::Message, None) => Channel::Answer(None),
            (_, item) => {
                if let Some(item) = item {
                    item.has_open_reasoning = true;
                    item.has_reasoning = true;
                }
                // The done item has all of it again, so no part keeps the deltas.
                Channel::Thinking(None)
            }
        }))
    }

    /// The item's start was lost, or came before the stream was resumed.
    fn open_unannounced(
        &mut self,
        kind: TextKind,
        frame: &Object,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Option<usize>, Error> {
        let (type_name, item_kind, body) = match kind.family() {
            Family::Message => ("message", ItemKind::Message, Body::Verbatim),
            _ => ("reasoning", ItemKind::Reasoning, Body::reasoning(ReasoningBlockKind::Thinking)),
        };
        let Some(part_index) = turn.open_part(body, out) else { return Ok(None) };
        let mut item = Item::new(type_name.into(), item_kind, part_index, frame.get("item_id"), false);
        item.text.missed_start = !self.saw_start || turn.has_lost_frames();
        self.track(item, frame, frame.get("item_id"), turn, out).map(Some)
    }

    /// A `.done` twin has all of a piece's text again.
    pub fn finish_text(&mut self, kind: TextKind, frame: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let Some(number) = self.find_for_delta(frame, kind.family())? else { return Ok(()) };
        let item = &mut self.all[number];
        match kind.family() {
            // What the done item had stands.
            _ if item.is_done => {}
            Family::Message => {
                let whole = frame.text(kind.key());
                self.has_refused |= kind == TextKind::Refusal && !whole.is_empty();
                item.text.finish_piece(frame.count("content_index")?, &whole, turn, out);
            }
            Family::Reasoning => {
                if !std::mem::take(&mut item.has_open_reasoning) && !frame.get("text").is_empty_text() {
                    item.has_reasoning = true;
                    out.thinking(frame.text("text"));
                }
            }
            Family::Other => {
                let all = frame.get("arguments").or(frame.get("input")).text();
                item.are_arguments_done = true;
                // Arguments that were streamed are never replaced by none.
                let has_none = turn.unsettled_call(item.part_index).is_some_and(|call| call.arguments().is_empty());
                if has_none || !are_no_arguments(&all) {
                    turn.set_arguments(item.part_index, all, out);
                }
            }
        }
        Ok(())
    }

    pub fn annotate(&mut self, frame: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let (sent, number) = (frame.get("annotation"), self.find_for_delta(frame, Family::Message)?);
        let index = frame.count("content_index")?;
        let base = number.and_then(|number| self.all[number].text.start_of_piece(index, turn));
        turn.cite_by_chars(sent, &sent.object()?, base, out);
        if let Some(number) = number {
            self.all[number].has_streamed_citations = true;
        }
        Ok(())
    }

    /// The done items. The service refuses reasoning without the item that followed it.
    pub fn message(&self, turn: &Turn) -> Json {
        let mut items = Vec::new();
        let mut next_is_kept = false;
        for item in self.all.iter().rev() {
            let part = &turn.parts()[item.part_index];
            next_is_kept = match part.body {
                _ if !item.is_done || part.sent.is_empty() => false,
                Body::Reasoning(_) => next_is_kept,
                Body::Call(_) => part.accepted_call().is_some(),
                Body::Text(_) | Body::Verbatim => true,
            };
            if next_is_kept {
                items.push(item.draft(turn));
            }
        }
        items.reverse();
        Draft::List(items).finish()
    }
}

/// What a server without indexes calls the item in its deltas.
fn id_of<'a>(item: &Object<'a>) -> Value<'a> {
    item.get("id").or(item.get("call_id"))
}

fn name_of(call: &Object) -> Text {
    call.get("name").or(call.get("type")).text()
}
