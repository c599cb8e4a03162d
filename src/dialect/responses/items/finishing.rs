//! An item's done form, which comes by itself or with the end of the response.

use std::collections::HashMap;

use super::{Item, Items, family_of, id_of};
use crate::dialect::provider::{Body, Flaw, Out, Runner, Turn};
use crate::dialect::responses::done::{self, ItemKind};
use crate::error::Error;
use crate::field::Text;
use crate::json::value::{Object, Value};

impl Items {
    pub fn finish(&mut self, frame: &Object, turn: &mut Turn, out: &mut Out) -> Result<(), Error> {
        let sent = frame.object("item")?;
        let number = match self.finder.find(frame, family_of(ItemKind::of(&sent)), || id_of(&sent))? {
            Some(number) if !self.is_another_item(number, &sent, turn) => Some(number),
            _ => self.open(frame, &sent, turn, out)?,
        };
        number.map_or(Ok(()), |number| self.complete(number, &sent, true, turn, out))
    }

    /// Gateways change ids and share indexes, so a call that follows a done one is another only if it also does another thing.
    fn is_another_item(&self, number: usize, sent: &Object, turn: &Turn) -> bool {
        let item = &self.all[number];
        if item.type_name != *sent.str("type") {
            return true;
        }
        let Some(call) = turn.parts()[item.part_index].accepted_call().filter(|_| item.is_done) else { return false };
        let has_other_work = call.name != *sent.str("name") || call.arguments() != &*sent.str("arguments");
        item.kind == ItemKind::Function && call.id != *sent.str("call_id") && has_other_work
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
        if self.all.iter().any(|item| item.text.is_contradicted) {
            turn.report_damage("a message's text differs from its deltas, so one was lost, repeated or moved", out);
        }
        for item in self.all.iter_mut().filter(|item| !item.is_done) {
            if is_whole
                && item.are_arguments_done
                && let Some(call) = turn.unsettled_call(item.part_index)
            {
                call.takes_free_text = item.kind == ItemKind::Custom;
                item.is_done = true;
                turn.stop_call(item.part_index, out);
                continue;
            }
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
    /// there, so an item is known by its type and its place among those of that type.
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
                done::call(kind, part_index, sent, may_be_whole, self.has_stray_arguments, turn, out);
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
        let pieces = sent.get("content").objects()?;
        let texts: Vec<Text> = pieces.iter().map(text_of_piece).collect();
        self.has_refused |=
            pieces.iter().any(|piece| piece.str("type") == "refusal" && !piece.get("refusal").is_blank());
        let item = &mut self.all[number];
        item.text.finish(&texts.iter().map(Text::as_str).collect::<String>(), turn, out);
        let mut base = item.text.start(turn);
        for (piece, text) in pieces.iter().zip(&texts).filter(|_| !item.has_streamed_citations) {
            for annotation in piece.get("annotations").list()? {
                turn.cite_by_chars(annotation, &annotation.object()?, base, out);
            }
            base = base.map(|start| start + text.len());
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
        let was_streamed = self.all[number].has_reasoning;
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
}

fn text_of_piece(piece: &Object) -> Text {
    piece.text(if piece.str("type") == "refusal" { "refusal" } else { "text" })
}
