//! What a run asks of its history.

use std::sync::Arc;

use super::call::{CallStage, KeptCall, LateResult};
use super::concessions::Concessions;
use super::conversation::{Entry, HistoryRole, ThinkingBasis};
use super::options::{Setting, ToolChoice};
use super::part::{Part, joined_text};
use super::tools::Tool;
use super::{History, ToolOutput, format, tool_of};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::event::{ToolCall, Usage};
use crate::field::{Json, Text};

/// What a run's requests have beside its history, which never holds any of it.
#[derive(Default)]
pub(crate) struct Additions {
    tools: Vec<Tool>,
    /// Those of the history's own tools that the model is not told of.
    pub hidden: Vec<Text>,
    /// What the servers say about their tools.
    pub instructions: String,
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
        if !additions.instructions.is_empty() {
            sent.set_instructions(
                format!("{}\n\n{}", self.conversation.instructions, additions.instructions).trim_start(),
            );
        }
        sent
    }

    /// Makes a run's copy one that this format takes, and this model has not refused.
    pub(crate) fn fit_to(&mut self, dialect: Dialect, concessions: &Concessions) {
        let sent = &mut self.conversation;
        // A request that was read may go on from what the service has stored.
        sent.options.is_unstored = sent.source.as_ref().is_none_or(|source| source.dialect != dialect);
        concessions.apply_to(sent);
        sent.cut_results();
        sent.put_notes_for_files(|_, entry, file| entry.is_turn() && !format::carries(dialect, file));
        let fitted =
            sent.tools.all().iter().filter_map(|tool| format::fitted_tool(tool, dialect, concessions.looseness()));
        for tool in fitted.collect::<Vec<_>>() {
            Arc::make_mut(&mut sent.tools).add(tool);
            sent.note_change(Setting::Tools);
        }
    }

    /// What this provider has refused for the chat's model.
    pub(crate) fn concessions_to(&self, provider: &Text) -> Concessions {
        let (known, model) = (&self.conversation.concessions, &self.conversation.model);
        if known.provider == *provider && known.model == *model {
            return known.clone();
        }
        Concessions { provider: provider.clone(), model: model.clone(), ..Concessions::default() }
    }

    /// A request with these was taken.
    pub(crate) fn keep_concessions(&mut self, concessions: Concessions) {
        self.conversation.concessions = concessions;
    }

    pub(crate) fn id(&self) -> &Text {
        &self.conversation.id
    }

    pub(crate) fn newest_question(&self) -> Text {
        let question = self.conversation.question_index().map(|index| &self.conversation.entries[index]);
        question.map(|entry| joined_text(&entry.parts, "\n\n").as_ref().into()).unwrap_or_default()
    }

    pub(crate) fn output_schema(&self) -> &Json {
        &self.conversation.options.output_schema
    }

    /// Tells the model what was wrong with its last turn.
    pub(crate) fn add_note(&mut self, words: &str) {
        self.conversation.push(Entry { parts: vec![Part::Text(words.into())], ..Entry::of(HistoryRole::Note) });
    }

    /// Drops the last turn if it has nothing that a person could read or see.
    pub(crate) fn drop_empty_turn(&mut self) -> bool {
        let says_something = |part: &Part| part.file().is_some() || part.text().is_some_and(|it| !it.trim().is_empty());
        let last = self.conversation.entries.last();
        let is_empty = last.is_some_and(|turn| turn.is_turn() && !turn.parts.iter().any(says_something));
        if is_empty {
            self.conversation.remove_last_turn();
        }
        is_empty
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
        if let Some(turn) = self.conversation.last_mut().filter(|turn| turn.waits()) {
            turn.calls.iter_mut().filter(|call| call.stage != CallStage::Unstarted).for_each(|call| call.close(why));
        }
    }

    pub(crate) fn close_call(&mut self, id: &str, why: &str) -> Option<&ToolOutput> {
        let call = self.waiting_call(id)?;
        call.close(why);
        call.result()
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
}
