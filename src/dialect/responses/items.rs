//! Finds the output item that a frame is about, and streams its text.

use std::collections::{BTreeMap, HashMap};

use super::done::{self, ItemKind};
use crate::dialect::provider::{Body, Flaw, Out, Runner, Turn};
use crate::dialect::shape::Channel;
use crate::error::Error;
use crate::event::ReasoningBlockKind;
use crate::field::{Json, Text};
use crate::json::value::{Object, Value};
use crate::json::write::{Draft, ObjectWriter};

/// The kinds of text that come as deltas, each with a `.done` twin.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

    fn piece_index(self, frame: &Object) -> Result<u64, Error> {
        frame.count(if self == Self::Summary { "summary_index" } else { "content_index" })
    }
}

struct Item {
    type_name: Text,
    kind: ItemKind,
    /// Its part index.
    part_index: usize,
    is_done: bool,
    has_streamed_citations: bool,
    /// Its text may have begun before the stream did, so spans cannot be placed.
    missed_start: bool,
}

#[derive(Default)]
pub(super) struct Items {
    all: Vec<Item>,
    by_index: BTreeMap<u64, usize>,
    /// For llama-server, which sends no index.
    by_id: HashMap<Text, usize>,
    /// For each piece of an item that has been streamed: where it starts in the turn's text.
    streamed: BTreeMap<(usize, TextKind, u64), usize>,
    /// The part indexes of the shell calls by id. A hosted shell answers its own.
    shell_calls: HashMap<Text, usize>,
    /// The item and index of the piece that began last, if it is of the answer and not yet done.
    last_answer_piece: Option<(usize, u64)>,
    pub has_incomplete_message: bool,
    /// A background stream that is resumed starts in the middle.
    pub saw_start: bool,
    pub has_refused: bool,
    pub awaits_approval: bool,
}

impl Items {
    /// Some gateways change every id in every frame, so the index counts first. Not looking at
    /// the id then also lets the fast path take one that varies.
    fn find<'a>(&self, frame: &Object, id: impl FnOnce() -> Value<'a>) -> Result<Option<usize>, Error> {
        let index = frame.get("output_index");
        if index.is_present() && !self.by_index.is_empty() {
            return Ok(self.by_index.get(&index.count()?).copied());
        }
        Ok(self.by_id.get(&*id().str()).copied())
    }

    fn find_for_delta(&self, frame: &Object) -> Result<Option<usize>, Error> {
        self.find(frame, || frame.get("item_id"))
    }

    fn track(&mut self, item: Item, frame: &Object, id: Value, turn: &mut Turn, out: &mut Out) -> Result<usize, Error> {
        let number = self.all.len();
        let index = frame.get("output_index");
        turn.take(item.type_name.len() + id.raw().len(), "the turn's calls and blocks", out);
        self.all.push(item);
        if index.is_present() {
            self.by_index.insert(index.count()?, number);
        }
        self.by_id.insert(id.text(), number);
        Ok(number)
    }

    /// Gives the new item's number, or `None` past the gather limit.
    fn open(&mut self, frame: &Object, sent: &Object, turn: &mut Turn, out: &mut Out) -> Result<Option<usize>, Error> {
        let (type_name, kind) = (sent.text("type"), ItemKind::of(sent));
        turn.begin_next_block(out);
        let part_index = match kind {
            ItemKind::Reasoning => turn.open_part(Body::reasoning(ReasoningBlockKind::Thinking), out),
            ItemKind::Function | ItemKind::Custom | ItemKind::Action => {
                turn.start_call(sent.text("call_id"), sent.get("name").or(sent.get("type")).text(), Runner::Caller, out)
            }
            _ => turn.open_part(Body::Verbatim, out),
        };
        let Some(part_index) = part_index else { return Ok(None) };
        let item =
            Item { type_name, kind, part_index, is_done: false, has_streamed_citations: false, missed_start: false };
        self.track(item, frame, id_of(sent), turn, out).map(Some)
    }

    pub fn add(&mut self, frame: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        self.open(frame, &frame.object("item")?, turn, out).map(drop)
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
        let mut number = self.find_for_delta(frame)?;
        if kind == TextKind::Arguments {
            let part_index = number.map(|number| self.all[number].part_index);
            return Ok(part_index
                .filter(|&part_index| turn.unsettled_call(part_index).is_some())
                .map(Channel::Arguments));
        }
        // The item's start was lost, or came before the stream was resumed.
        if number.is_none() {
            let (type_name, item_kind, body) = match kind {
                TextKind::Answer | TextKind::Refusal => ("message", ItemKind::Message, Body::Verbatim),
                _ => ("reasoning", ItemKind::Reasoning, Body::reasoning(ReasoningBlockKind::Thinking)),
            };
            if let Some(part_index) = turn.open_part(body, out) {
                let item = Item {
                    type_name: type_name.into(),
                    kind: item_kind,
                    part_index,
                    is_done: false,
                    has_streamed_citations: false,
                    missed_start: !self.saw_start || turn.has_lost_frames(),
                };
                number = Some(self.track(item, frame, frame.get("item_id"), turn, out)?);
            }
        }
        if let Some(number) = number.filter(|_| !text.is_empty_text()) {
            self.begin_piece(number, kind, kind.piece_index(frame)?, turn, out);
        }
        Ok(Some(channel(kind)))
    }

    /// False if the piece has been streamed already.
    fn begin_piece(&mut self, number: usize, kind: TextKind, index: u64, turn: &mut Turn, out: &mut Out) -> bool {
        self.has_refused |= kind == TextKind::Refusal;
        let is_new = !self.streamed.contains_key(&(number, kind, index)) && turn.take_entry(0, out);
        if is_new {
            self.last_answer_piece = (kind == TextKind::Answer).then_some((number, index));
            self.streamed.insert((number, kind, index), turn.answer.len());
        }
        is_new
    }

    fn give_unless_streamed(
        &mut self,
        number: usize,
        kind: TextKind,
        index: u64,
        holder: &Object,
        turn: &mut Turn,
        out: &mut Out,
    ) {
        let text = holder.get(kind.key());
        if text.is_empty_text() {
            return;
        }
        if self.begin_piece(number, kind, index, turn, out) {
            turn.stream(channel(kind), text, out);
        } else if kind == TextKind::Answer
            && self.last_answer_piece == Some((number, index))
            && !turn.holds_half_a_character()
        {
            // The deltas may have stopped short of the whole text.
            let streamed = self
                .streamed
                .get(&(number, kind, index))
                .and_then(|&start| turn.answer.as_str().get(start..))
                .filter(|streamed| !streamed.is_empty());
            if let Some(rest) = streamed.and_then(|streamed| text.str().strip_prefix(streamed).map(Text::from)) {
                turn.append(channel(kind), rest, out);
            }
            self.last_answer_piece = None;
        }
    }

    /// A `.done` twin has all of the text, which counts only if no delta came.
    pub fn finish_text(&mut self, kind: TextKind, frame: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let Some(number) = self.find_for_delta(frame)? else { return Ok(()) };
        if kind != TextKind::Arguments {
            self.give_unless_streamed(number, kind, kind.piece_index(frame)?, frame, turn, out);
            return Ok(());
        }
        let (part_index, all) = (self.all[number].part_index, frame.get("arguments").or(frame.get("input")));
        if turn.unsettled_call(part_index).is_some_and(|call| call.arguments().is_empty()) {
            turn.set_arguments(part_index, all.text(), out);
        }
        Ok(())
    }

    /// Where a piece of the answer starts in the turn's text.
    fn start_of(&self, number: usize, index: u64) -> Option<usize> {
        self.streamed.get(&(number, TextKind::Answer, index)).copied().filter(|_| !self.all[number].missed_start)
    }

    pub fn annotate(&mut self, frame: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let (sent, number) = (frame.get("annotation"), self.find_for_delta(frame)?);
        let index = frame.count("content_index")?;
        let base = number.and_then(|number| self.start_of(number, index));
        turn.cite_by_chars(sent, &sent.object()?, base, out);
        if let Some(number) = number {
            self.all[number].has_streamed_citations = true;
        }
        Ok(())
    }

    pub fn finish(&mut self, frame: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let sent = frame.object("item")?;
        let number = match self.find(frame, || id_of(&sent))? {
            Some(number) if self.all[number].type_name == *sent.str("type") => Some(number),
            _ => self.open(frame, &sent, turn, out)?,
        };
        number.map_or(Ok(()), |number| self.complete(number, &sent, true, turn, out))
    }

    /// Settles every item, given the response's final `output`.
    pub fn finish_all(&mut self, output: Value, is_whole: bool, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let output = output.list()?;
        let is_resumed = !self.saw_start && !self.all.is_empty();
        // After a bad frame, or in a resumed stream, it is not known which items were missed.
        if !is_resumed && !turn.has_lost_frames() {
            self.complete_missed(&output, is_whole, turn, out)?;
        } else if output.len() > self.all.len() {
            turn.lose_message();
        }
        for item in self.all.iter().filter(|item| !item.is_done) {
            turn.part(item.part_index).is_void = true;
            turn.refuse_call(item.part_index, Flaw::CutOff, out);
            if item.kind == ItemKind::Message {
                turn.lose_message();
            }
        }
        let has_call =
            turn.parts().iter().any(|part| matches!(&part.body, Body::Call(call) if call.runner == Runner::Caller));
        turn.set_has_callers_call(has_call);
        Ok(())
    }

    /// Takes the items that never got a done event from the final output. Ids may have changed
    /// there, so an item is known by its type and its part index among those of that type.
    fn complete_missed(
        &mut self,
        output: &[Value],
        is_whole: bool,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<(), Error> {
        let mut streamed: HashMap<Text, Vec<usize>> = HashMap::new();
        for (number, item) in self.all.iter().enumerate().rev() {
            streamed.entry(item.type_name.clone()).or_default().push(number);
        }
        for sent in output {
            let sent = &sent.object()?;
            let number = match streamed.get_mut(&*sent.str("type")).and_then(Vec::pop) {
                Some(number) => Some(number),
                None => self.open(sent, sent, turn, out)?,
            };
            if let Some(number) = number {
                self.complete(number, sent, is_whole, turn, out)?;
            }
        }
        Ok(())
    }

    fn complete(
        &mut self,
        number: usize,
        sent: &Object,
        may_be_whole: bool,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<(), Error> {
        let Item { kind, part_index, is_done: false, .. } = self.all[number] else { return Ok(()) };
        match kind {
            ItemKind::Message => self.complete_message(number, sent, turn, out)?,
            ItemKind::Reasoning => self.complete_reasoning(number, sent, turn, out)?,
            ItemKind::Function | ItemKind::Custom | ItemKind::Action => {
                let is_shell = self.all[number].type_name == "shell_call";
                done::call(kind, part_index, sent, may_be_whole, is_shell, turn, out);
                if is_shell && let Some(call) = turn.unsettled_call(part_index) {
                    self.shell_calls.insert(call.id.clone(), part_index);
                }
            }
            ItemKind::ShellOutput => {
                done::shell_output(self.shell_calls.remove(&*sent.str("call_id")), sent, turn, out)
            }
            ItemKind::ServerTool => done::server_tool(sent, turn, out),
            ItemKind::Approval => {
                self.awaits_approval = true;
                if turn.take(2 * sent.value().raw().len(), "the turn's questions", out) {
                    done::approval(sent, out);
                }
            }
            ItemKind::Compaction | ItemKind::Unknown => done::other(kind, sent, out),
        }
        self.all[number].is_done = true;
        turn.keep_sent(part_index, sent.value().raw(), out);
        Ok(())
    }

    fn complete_message(&mut self, number: usize, sent: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        self.has_incomplete_message |= sent.str("status") == "incomplete";
        for (index, piece) in (0..).zip(sent.get("content").objects()?) {
            let kind = if piece.str("type") == "refusal" { TextKind::Refusal } else { TextKind::Answer };
            self.give_unless_streamed(number, kind, index, &piece, turn, out);
            if !self.all[number].has_streamed_citations {
                let base = self.start_of(number, index);
                for annotation in piece.get("annotations").list()? {
                    turn.cite_by_chars(annotation, &annotation.object()?, base, out);
                }
            }
        }
        Ok(())
    }

    fn complete_reasoning(
        &mut self,
        number: usize,
        sent: &Object,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<(), Error> {
        // Servers differ in which of the two they stream, and the other may repeat it.
        let pieces = (number, TextKind::Summary, 0)..=(number, TextKind::Reasoning, u64::MAX);
        let was_streamed = self.streamed.range(pieces).next().is_some();
        let mut text = String::new();
        for piece in sent.get("summary").or(sent.get("content")).objects()? {
            text += &piece.str("text");
        }
        let text = Text::from(text);
        if !was_streamed {
            out.thinking(text.clone());
        }
        done::reasoning(self.all[number].part_index, text, sent.text("encrypted_content"), turn, out);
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
                items.push(match part.accepted_call() {
                    // The done item may lack the arguments that were streamed.
                    Some(call) if item.kind == ItemKind::Function => {
                        ObjectWriter::copy_of(&part.sent, &["arguments"]).text("arguments", &call.input).into()
                    }
                    _ => Draft::from(&part.sent),
                });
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

/// The done item has all the text again, so no part keeps the deltas.
fn channel(kind: TextKind) -> Channel {
    if matches!(kind, TextKind::Answer | TextKind::Refusal) { Channel::Answer(None) } else { Channel::Thinking(None) }
}
