//! The content blocks of one Bedrock message. Text and reasoning have no start.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::dialect::gather::ENTRY_BYTES;
use crate::dialect::provider::{Body, Flaw, Out, Runner, Turn, error_in};
use crate::dialect::shape::Channel;
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, CitationPayload, MediaPayload, ReasoningBlockKind, ToolResult};
use crate::field::{Json, Text};
use crate::json::items::ItemBudget;
use crate::json::value::{Object, Value};
use crate::json::write::{Draft, ObjectWriter};

#[derive(Default)]
pub(super) struct Blocks {
    /// The part index of the block with each index.
    part_indexes: BTreeMap<u64, usize>,
    /// The blocks that give their event only at their stop, by index.
    pending: BTreeMap<u64, Pending>,
}

enum Pending {
    Result { start: Json, result: ToolResult, content: Vec<Json> },
    Image { format: Text, bytes: Vec<u8> },
}

impl Blocks {
    pub fn start(&mut self, index: u64, start: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let (call, result, image) = (start.object("toolUse")?, start.object("toolResult")?, start.object("image")?);
        let known = self.part_indexes.get(&index).copied();
        if turn.is_repeated_start(known, &call.text("toolUseId"), &call.text("name")) {
            return Ok(());
        }
        turn.begin_next_block(out);
        self.pending.remove(&index);
        self.part_indexes.remove(&index);
        if start.has("toolUse") {
            let runner = if call.str("type") == "server_tool_use" { Runner::Server } else { Runner::Caller };
            let part_index = turn.start_call(call.text("toolUseId"), call.text("name"), runner, out);
            self.part_indexes.extend(part_index.map(|part_index| (index, part_index)));
            return Ok(());
        }
        let pending = if start.has("toolResult") {
            let (tool_use_id, is_error) = (result.text("toolUseId"), result.str("status") == "error");
            let start = result.value().json();
            Pending::Result {
                start,
                result: ToolResult { tool_use_id, is_error, ..Default::default() },
                content: Vec::new(),
            }
        } else if start.has("image") {
            Pending::Image { format: image.text("format"), bytes: Vec::new() }
        } else {
            // There is no telling how such a block goes back.
            turn.lose_message();
            if turn.take_entry(0, out) {
                out.pass_frame_on("contentBlockStart");
            }
            return Ok(());
        };
        if turn.take(start.value().raw().len(), "the turn's calls and blocks", out)
            && let Some(part_index) = turn.open_part(Body::Verbatim, out)
        {
            self.part_indexes.insert(index, part_index);
            self.pending.insert(index, pending);
        }
        Ok(())
    }

    /// Takes a block of a reply that is not streamed, as if its frames had come.
    pub fn read_whole(
        &mut self,
        index: u64,
        block: &Object,
        may_be_cut: bool,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<(), Error> {
        if ["toolUse", "toolResult", "image"].into_iter().any(|key| block.has(key)) {
            self.start(index, block, turn, out)?;
        }
        let wrapped = |key, value: Value| ObjectWriter::new().json(key, value.raw()).finish();
        let (cited, reasoning) = (block.object("citationsContent")?, block.object("reasoningContent")?);
        let mut deltas: Vec<_> = cited.get("content").list()?.into_iter().map(Value::json).collect();
        deltas.extend(cited.get("citations").list()?.into_iter().map(|citation| wrapped("citation", citation)));
        if reasoning.has("reasoningText") {
            deltas.push(wrapped("reasoningContent", reasoning.get("reasoningText")));
        } else if block.has("toolResult") {
            deltas.push(wrapped("toolResult", block.object("toolResult")?.get("content")));
        } else if deltas.is_empty() {
            deltas.push(block.value().json());
        }
        for delta in &deltas {
            let budget = ItemBudget::for_document(delta);
            if let Some((channel, text)) = self.read_delta(index, &Object::parse(delta, &budget)?, turn, out)? {
                turn.stream(channel, text, out);
            }
        }
        if let Some(&part_index) = self.part_indexes.get(&index).filter(|_| may_be_cut) {
            turn.refuse_call(part_index, Flaw::CutOff, out);
        }
        self.stop(index, turn, out);
        Ok(())
    }

    /// Gives where the delta's text goes, or takes a delta of another kind.
    pub fn read_delta<'a>(
        &mut self,
        index: u64,
        delta: &Object<'a>,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Option<(Channel, Value<'a>)>, Error> {
        if delta.has("text") {
            return Ok(Some((Channel::Answer(self.part_of(index, Body::text(), turn, out)), delta.get("text"))));
        }
        if delta.has("reasoningContent") {
            return Ok(self.read_reasoning(index, &delta.object("reasoningContent")?, turn, out));
        }
        let part_index = self.part_indexes.get(&index).copied();
        if let Some(part_index) =
            part_index.filter(|&part_index| delta.has("toolUse") && turn.unsettled_call(part_index).is_some())
        {
            return Ok(Some((Channel::Arguments(part_index), delta.object("toolUse")?.get("input"))));
        }
        if let Some(part_index) = part_index {
            turn.check_late_arguments(part_index, &delta.object("toolUse")?.str("input"))?;
        }
        if delta.has("citation") {
            let citation = citation(&delta.object("citation")?)?;
            if let Some(part_index) = self.part_of(index, Body::text(), turn, out) {
                turn.cite_part(part_index, citation, out);
            }
            return Ok(None);
        }
        // A block that fails or passes the limit is not put back, and so gives no event.
        match self.pending.remove(&index) {
            Some(mut pending) => {
                if pending.add(delta, turn, out)? {
                    self.pending.insert(index, pending);
                }
            }
            None if turn.is_past_limit() => {}
            None => {
                out.pass_frame_on("contentBlockDelta");
                let is_call = |index: usize| matches!(turn.parts()[index].body, Body::Call(_));
                if delta.has("toolUse") && !part_index.is_some_and(is_call) {
                    turn.report_stray_arguments(out);
                }
            }
        }
        Ok(None)
    }

    fn read_reasoning<'a>(
        &mut self,
        index: u64,
        content: &Object<'a>,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Option<(Channel, Value<'a>)> {
        let part_index = self.part_of(index, Body::reasoning(ReasoningBlockKind::Thinking), turn, out);
        let (text, signature, redacted) =
            (content.get("text"), content.get("signature"), content.text("redactedContent"));
        if signature.is_blank() && redacted.is_empty() {
            return Some((Channel::Thinking(part_index), text));
        }
        turn.stream(Channel::Thinking(part_index), text, out);
        turn.stream(Channel::Signature(part_index?), signature, out);
        if !redacted.is_empty() {
            let fits = turn.take(redacted.len(), "the turn's reasoning", out);
            let part = turn.part(part_index?);
            part.is_void |= !fits;
            if fits && let Body::Reasoning(block) = &mut part.body {
                block.kind = ReasoningBlockKind::Redacted;
                block.data.append(&redacted);
            }
        }
        None
    }

    /// The block with this index, if it is of the same kind as `body`; else a new one.
    fn part_of(&mut self, index: u64, body: Body, turn: &mut Turn, out: &mut Out) -> Option<usize> {
        if let Some(&part_index) = self.part_indexes.get(&index)
            && std::mem::discriminant(&turn.parts()[part_index].body) == std::mem::discriminant(&body)
        {
            return Some(part_index);
        }
        turn.begin_next_block(out);
        // With no start to go by, its first delta may have been the bad frame.
        let may_have_hole = turn.has_lost_frames() && matches!(body, Body::Reasoning(_));
        let part_index = turn.open_part(body, out)?;
        turn.part(part_index).is_void = may_have_hole;
        self.pending.remove(&index);
        self.part_indexes.insert(index, part_index);
        Some(part_index)
    }

    pub fn stop(&mut self, index: u64, turn: &mut Turn, out: &mut Out) {
        let Some(&part_index) = self.part_indexes.get(&index) else { return };
        turn.stop_call(part_index, out);
        match self.pending.remove(&index) {
            Some(Pending::Result { start, result, content }) => {
                let content = Draft::list(&content).finish();
                let block = ObjectWriter::copy_of(&start, &["content"]).json("content", &content);
                turn.keep_sent(part_index, &ObjectWriter::new().object("toolResult", block).finish(), out);
                turn.server_result(result, content, out);
            }
            Some(Pending::Image { format, bytes }) => {
                let (mime_type, base64) = (format!("image/{format}").into(), BASE64_STANDARD.encode(bytes).into());
                out.emit(AgentEvent::Media(MediaPayload { mime_type, base64, ..Default::default() }));
            }
            None => {}
        }
    }

    pub fn mark_unsigned_reasoning(&self, turn: &mut Turn) {
        for part_index in 0..turn.parts().len() {
            if let Body::Reasoning(block) = &mut turn.part(part_index).body
                && block.kind == ReasoningBlockKind::Thinking
                && block.signature.is_none()
            {
                block.kind = ReasoningBlockKind::Plain;
            }
        }
    }
}

impl Pending {
    /// False past the gather limit.
    fn add(&mut self, delta: &Object, turn: &mut Turn, out: &mut Out) -> Result<bool, Error> {
        const WHAT: &str = "a tool's result or an image";
        match self {
            Self::Result { result, content, .. } => {
                for piece in delta.get("toolResult").objects()? {
                    if !turn.take(ENTRY_BYTES + 2 * piece.value().raw().len(), WHAT, out) {
                        return Ok(false);
                    }
                    result.content.append(&piece.get("text").or(piece.get("json")).text());
                    content.push(piece.value().json());
                }
            }
            Self::Image { bytes, .. } => {
                let image = delta.object("image")?;
                if image.has("error") {
                    let cause = error_in(image.get("error")).error.message;
                    return Err(Error::new(ErrorKind::Service, format!("the image could not be made: {cause}")));
                }
                let piece = image.object("source")?.str("bytes");
                if !turn.take(piece.len(), WHAT, out) {
                    return Ok(false);
                }
                let not_base64 = |_| Error::new(ErrorKind::BadValue, "field `bytes`: expected base64");
                BASE64_STANDARD.decode_vec(&*piece, bytes).map_err(not_base64)?;
            }
        }
        Ok(true)
    }
}

fn citation(sent: &Object) -> Result<CitationPayload, Error> {
    let web = sent.object("location")?.object("web")?;
    let quote: String = sent.get("sourceContent").objects()?.iter().map(|content| content.str("text")).collect();
    Ok(CitationPayload {
        url: web.get("url").or(sent.get("source")).text(),
        title: sent.get("title").or(web.get("domain")).text(),
        quote: quote.into(),
        data_json: sent.value().json(),
        ..Default::default()
    })
}
