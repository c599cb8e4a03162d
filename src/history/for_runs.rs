//! What a run asks of its history.

use std::sync::Arc;

use super::call::{CallStage, KeptCall, LateResult};
use super::conversation::ThinkingBasis;
use super::options::{Setting, ToolChoice};
use super::part::Part;
use super::tools::Tool;
use super::{History, ToolOutput, format, tool_of};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::event::{ToolCall, Usage};
use crate::field::Text;

/// What a run's requests have beside its history, which never holds any of it.
#[derive(Default)]
pub(crate) struct Additions {
    tools: Vec<Tool>,
    /// Those of the history's own tools that the model is not told of.
    pub hidden: Vec<Text>,
    /// The model has made a call. One that had to call a tool in every turn could never answer.
    pub lifts_forced_choice: bool,
}

impl Additions {
    pub fn add_tool(&mut self, name: &str, description: &str, schema_json: &str) -> Result<(), Error> {
        tool_of(name, description, schema_json).map(|tool| self.tools.push(tool))
    }
}

impl History {
    /// The chat as a run's next request has it.
    pub(crate) fn with(&self, additions: &Additions) -> Self {
        let mut sent = self.clone();
        if !additions.hidden.is_empty() {
            let shown = self.conversation.tools.all().iter().filter(|tool| !additions.hidden.contains(&tool.name));
            sent.conversation.tools = Arc::new(shown.cloned().collect::<Vec<_>>().into());
            sent.conversation.note_change(Setting::Tools);
        }
        additions.tools.iter().for_each(|tool| sent.offer(tool.clone()));
        match self.conversation.options.tool_choice {
            _ if !additions.lifts_forced_choice => {}
            ToolChoice::Named => _ = sent.set_tool_choice(ToolChoice::Auto, ""),
            ToolChoice::Required => sent.options_for(Setting::Tools).tool_choice = ToolChoice::Auto,
            _ => {}
        }
        sent
    }

    /// The next reply will be this provider's answer to `sent`.
    pub(crate) fn expect_reply_to(&mut self, sent: &Self, provider: &str, dialect: Dialect) {
        self.expect_reply_from(provider);
        let is_bound = format::binds_thinking(dialect);
        self.conversation.next_thinking =
            Some(if is_bound { sent.conversation.next_thinking_basis() } else { ThinkingBasis::default() });
    }

    pub(crate) fn has_tool(&self, name: &str) -> bool {
        self.conversation.tools.has(name)
    }

    pub(crate) fn add_usage(&mut self, usage: &Usage) {
        self.conversation.usage.add(usage);
    }

    /// Keeps what was pushed of a turn that is still streaming, as a stopped turn.
    pub(crate) fn keep_open_turn(&mut self) {
        if self.reply.open.is_some() {
            self.reply.keep_open_turn(&mut self.conversation);
            self.finish();
        }
    }

    fn waiting_call(&mut self, id: &str) -> Option<&mut KeptCall> {
        let index = self.conversation.call_ids.call_index_of(id)?;
        self.conversation.last_turn_mut()?.calls.get_mut(index).filter(|call| call.id == id && call.given.is_none())
    }

    /// The calls that wait and have not begun, each under its id in the history.
    pub(crate) fn unstarted_calls(&self) -> Vec<ToolCall> {
        let calls = self.conversation.entries.last().into_iter().flat_map(|turn| &turn.calls);
        let unstarted = calls.filter(|call| call.stage == CallStage::Unstarted && call.result().is_none());
        unstarted.map(|call| ToolCall { id: call.id.clone(), ..(*call.request).clone() }).collect()
    }

    /// Closes each waiting call but those that `unstarted_calls` gives.
    pub(crate) fn close_abandoned_calls(&mut self, why: &str) {
        if self.conversation.entries.last().is_some_and(|last| !last.is_turn()) {
            return self.close_last_turn(why);
        }
        if let Some(turn) = self.conversation.entries.last_mut().filter(|turn| turn.waits()).map(Arc::make_mut) {
            turn.calls.iter_mut().filter(|call| call.stage != CallStage::Unstarted).for_each(|call| call.close(why));
        }
    }

    pub(crate) fn mark_unstarted(&mut self, id: &str) {
        if let Some(call) = self.waiting_call(id) {
            call.stage = CallStage::Unstarted;
        }
    }

    pub(crate) fn mark_started(&mut self, id: &str, late: LateResult) {
        if let Some(call) = self.waiting_call(id) {
            (call.stage, call.late) = (CallStage::Started, Some(late));
        }
    }

    /// Gives a waiting call an error result, even one that takes only a screenshot.
    pub(crate) fn refuse_call(&mut self, id: &str, words: &str) {
        if let Some(call) = self.waiting_call(id) {
            call.given = Some(ToolOutput::of_text(words, true));
        }
    }

    /// Leaves out the older half of the exchanges that are still sent. False if only the newest is.
    pub(crate) fn leave_out_older_half(&mut self) -> bool {
        let conversation = &mut self.conversation;
        let starts: Vec<_> = conversation.exchange_starts().filter(|&start| start >= conversation.left_out).collect();
        if starts.len() > 1 {
            conversation.left_out = starts[starts.len() / 2];
        }
        starts.len() > 1
    }
}

impl ToolOutput {
    /// Puts a note in the place of each file that the format cannot carry. Such a file would have every
    /// later request refused.
    pub(crate) fn fitted_to(mut self, dialect: Dialect) -> Self {
        for part in &mut self.parts {
            if let Some(file) = part.file().filter(|file| !format::carries(dialect, file)) {
                *part = Part::Text(format!("[A file of the type {} was left out.]", file.mime_type).into());
            }
        }
        self
    }
}
