//! When a turn's tool calls are offered.

use super::{Out, Turn};
use crate::dialect::provider::call::{Flaw, Runner, StreamedCall};
use crate::dialect::provider::part::Body;
use crate::error::{Error, ErrorKind};
use crate::event::Proof;
use crate::event::{AgentEvent, ToolExecutingPayload, ToolResult, ToolResultPayload};
use crate::field::{Json, Text};

impl Turn {
    /// Begins a call without a word. Gives its part index, or `None` past the gather limit.
    #[inline(never)]
    pub fn open_call(&mut self, id: Text, name: Text, runner: Runner, out: &mut Out) -> Option<usize> {
        let mut call = StreamedCall::new(id.clone(), name, self.calls_begun, self.lost_frames);
        call.runner = runner;
        if runner == Runner::Caller {
            self.calls_begun = self.calls_begun.saturating_add(1);
            self.has_callers_call = true;
        }
        if !call.name.is_empty() && std::mem::take(&mut self.has_stray_arguments) {
            call.flaw = Some(Flaw::LostFrame);
        }
        let part_index = self.open_part(Body::Call(Box::new(call)), out)?;
        if !id.is_empty() {
            self.calls_by_id.insert(id, part_index);
        }
        Some(part_index)
    }

    /// The latest call with this id and name. Calls without an id are never known again.
    pub fn known_call(&self, id: &Text, name: &Text) -> Option<usize> {
        let is_named = |&index: &usize| matches!(&self.parts[index].body, Body::Call(call) if call.name == *name);
        self.calls_by_id.get(id).copied().filter(is_named)
    }

    /// Whether a start for the block at `part_index` only says again that this call has begun.
    pub fn is_repeated_start(&self, part_index: Option<usize>, id: &Text, name: &Text) -> bool {
        part_index.is_some() && self.known_call(id, name) == part_index
    }

    /// Arguments have come for no call. They may be those of the calls that wait, or of the next.
    pub fn report_stray_arguments(&mut self, out: &mut Out) {
        if self.is_past_limit() {
            return;
        }
        // After a bad frame that is no news: it was the call's start.
        if !self.has_lost_frames() {
            self.has_stray_arguments = true;
            self.report_damage("arguments came for a tool call that had not begun", out);
        }
    }

    /// Begins a call whose arguments will stream.
    pub fn start_call(&mut self, id: Text, name: Text, runner: Runner, out: &mut Out) -> Option<usize> {
        let part_index = self.open_call(id, name, runner, out)?;
        self.unsettled_call(part_index)?.announce(out);
        Some(part_index)
    }

    /// Takes a call that comes whole in one frame. One that has come before, with its id, is skipped.
    pub fn whole_call(
        &mut self,
        id: Text,
        name: Text,
        arguments: Text,
        signature: Text,
        out: &mut Out,
    ) -> Option<usize> {
        let arguments = if arguments.is_empty() { "{}".into() } else { arguments };
        let known = self.known_call(&id, &name).map(|index| &self.parts[index].body);
        if matches!(known, Some(Body::Call(call)) if arguments == call.arguments()) {
            return None;
        }
        self.begin_next_block(out);
        let part_index = self.open_call(id, name, Runner::Caller, out)?;
        self.keep_signature(part_index, signature, out);
        self.set_arguments(part_index, arguments, out);
        self.stop_call(part_index, out);
        if self.unsettled_call(part_index).is_some_and(|call| !call.has_no_arguments()) {
            self.complete_call(part_index, out);
        }
        Some(part_index)
    }

    /// The call at `part_index`, unless it is settled.
    pub fn unsettled_call(&mut self, part_index: usize) -> Option<&mut StreamedCall> {
        unsettled(&mut self.parts[part_index].body)
    }

    /// For a protocol in which a call may turn out to be the server's.
    pub fn set_has_callers_call(&mut self, has_one: bool) {
        self.has_callers_call = has_one;
    }

    /// Arguments have come for `part_index`, which takes none now. If it was offered, that was wrong.
    pub fn check_late_arguments(&self, part_index: usize, arguments: &str) -> Result<(), Error> {
        if self.parts[part_index].accepted_call().is_none() || arguments.trim_ascii().is_empty() {
            return Ok(());
        }
        Err(Error::new(ErrorKind::BadValue, "more arguments came for a call that had been shown to be whole"))
    }

    pub fn set_arguments(&mut self, part_index: usize, all: Text, out: &mut Out) {
        if let Some(call) = unsettled(&mut self.parts[part_index].body) {
            call.set_arguments(all, &mut self.budget, out);
        }
    }

    /// The call came again whole, as a Responses item does.
    pub fn restate_call(&mut self, part_index: usize, all: Text, out: &mut Out) {
        self.give_held_half(out);
        if let Some(call) = unsettled(&mut self.parts[part_index].body) {
            call.forgive_losses(self.lost_frames);
            call.set_arguments(all, &mut self.budget, out);
        }
    }

    pub fn add_arguments(&mut self, part_index: usize, more: Text, out: &mut Out) {
        if let Some(call) = unsettled(&mut self.parts[part_index].body) {
            call.add_arguments(more, &mut self.budget, out);
        }
    }

    pub fn send_arguments(&mut self, part_index: usize, out: &mut Out) {
        if let Some(call) = self.unsettled_call(part_index) {
            call.send_arguments(out);
        }
    }

    /// The stream marks the call's end. Unless it is plainly whole, it waits for what comes next.
    pub fn stop_call(&mut self, part_index: usize, out: &mut Out) {
        self.close_part(part_index, out);
        let lost_frames = self.lost_frames;
        let Some(call) = self.unsettled_call(part_index).filter(|call| !call.is_stopped) else { return };
        call.is_stopped = true;
        call.is_proven |= call.runner == Runner::Server;
        match call.judge(Proof::None, lost_frames) {
            Ok(input) => self.accept_call(part_index, input, out),
            Err(Flaw::CutOff) => self.waiting_calls.push(part_index),
            Err(flaw) => self.refuse_call(part_index, flaw, out),
        }
    }

    /// As `stop_call`, but even a call that looks whole waits, since a piece of it may yet turn up.
    pub fn hold_call(&mut self, part_index: usize) {
        if let Some(call) = self.unsettled_call(part_index) {
            call.is_stopped = true;
            self.waiting_calls.push(part_index);
        }
    }

    /// The model has gone on, so the calls that were waiting are as whole as they will be.
    pub fn begin_next_block(&mut self, out: &mut Out) {
        for part_index in std::mem::take(&mut self.waiting_calls) {
            self.settle_call(part_index, Proof::WholeAnswer, out);
        }
    }

    /// For a call that the stream has shown to be whole, whatever its arguments.
    pub fn complete_call(&mut self, part_index: usize, out: &mut Out) {
        self.settle_call(part_index, Proof::WholeAnswer, out);
    }

    pub(super) fn settle_call(&mut self, part_index: usize, proof: Proof, out: &mut Out) {
        let lost_frames = self.lost_frames;
        match self.unsettled_call(part_index).map(|call| call.judge(proof, lost_frames)) {
            Some(Ok(input)) => self.accept_call(part_index, input, out),
            Some(Err(flaw)) => self.refuse_call(part_index, flaw, out),
            None => {}
        }
    }

    fn accept_call(&mut self, part_index: usize, input: Json, out: &mut Out) {
        let Some(call) = self.unsettled_call(part_index) else { return };
        call.is_settled = true;
        call.input = input.clone();
        if call.runner == Runner::Caller {
            return call.offer(input, out);
        }
        let (id, name) = (call.id.clone(), call.name.clone());
        self.server_runs(id, name, input, out);
    }

    pub fn refuse_call(&mut self, part_index: usize, flaw: Flaw, out: &mut Out) {
        if let Some(call) = self.unsettled_call(part_index) {
            call.is_settled = true;
            call.report(flaw, out);
        }
    }

    /// The server runs a tool itself.
    pub fn server_runs(&mut self, id: Text, name: Text, input_json: Json, out: &mut Out) {
        if self.budget.take(id.len() + name.len(), "the turn's tool calls", out) {
            self.server_tools.insert(id.clone(), name.clone());
        }
        out.emit(AgentEvent::ToolExecuting(ToolExecutingPayload {
            tool_use_id: id,
            name,
            input_json,
            ..Default::default()
        }));
    }

    pub fn server_result(&mut self, result: ToolResult, output_json: Json, out: &mut Out) {
        let name = self.server_tools.remove(&result.tool_use_id).unwrap_or_default();
        out.emit(AgentEvent::ToolResult(ToolResultPayload {
            details: None,
            result: Box::new(result),
            name,
            output_json,
            ..Default::default()
        }));
    }
}

fn unsettled(body: &mut Body) -> Option<&mut StreamedCall> {
    match body {
        Body::Call(call) if !call.is_settled => Some(call),
        _ => None,
    }
}
