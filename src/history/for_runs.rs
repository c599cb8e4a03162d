//! What a run asks of its own copy of a history.

use std::sync::Arc;

use super::options::{Setting, ToolChoice};
use super::part::Part;
use super::{History, ToolOutput};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::event::{ToolCallPayload, Usage};

/// A provider's tool with one of these words makes calls under names that its definition does not have.
const OPEN_ENDED_TOOLS: [&str; 3] = ["computerUse", "computer_use", "tool_search"];

impl History {
    pub(crate) fn has_tool(&self, name: &str) -> bool {
        self.conversation.tools.has(name)
    }

    /// Whether the request offered the tool of this call. `tools_in_settings` is JSON that stood in for the history's own.
    pub(crate) fn has_offered(&self, offer: &ToolCallPayload, tools_in_settings: &str) -> bool {
        let (conversation, name) = (&self.conversation, &offer.call.name);
        let options = &conversation.options;
        let is_forbidden =
            options.tool_choice != ToolChoice::Named && conversation.tools.has(name) && !options.allows(name);
        if options.tool_choice == ToolChoice::None || is_forbidden {
            return false;
        }
        let quoted = format!("\"{name}\"");
        let may_define = |json: &str| {
            let is_named_by_type = name.ends_with("_call") || !offer.toolset.is_empty();
            json.contains(&quoted)
                || (!json.is_empty() && is_named_by_type)
                || OPEN_ENDED_TOOLS.iter().any(|word| json.contains(word))
        };
        conversation.tools.has(name)
            || may_define(tools_in_settings)
            || conversation.provider_tools.iter().any(|tool| may_define(&tool.json))
    }

    /// Gives a waiting call an error result, even one that takes only a screenshot.
    pub(crate) fn refuse_call(&mut self, id: &str, words: &str) {
        let index = self.conversation.call_ids.call_index_of(id);
        if let Some(call) =
            self.conversation.last_turn_mut().zip(index).and_then(|(turn, index)| turn.calls.get_mut(index))
        {
            call.result.get_or_insert_with(|| ToolOutput::of_text(words, true));
        }
    }

    /// Sets the totals to those of `original` and what the run has used since.
    pub(crate) fn count_usage_since(&mut self, original: &Self, used: &Usage) {
        self.conversation.usage = original.conversation.usage.clone();
        self.conversation.usage.add(used);
    }

    /// A model that must call a tool in every turn could never answer.
    pub(crate) fn stop_forcing_calls(&mut self) {
        match self.conversation.options.tool_choice {
            ToolChoice::Named => _ = self.set_tool_choice(ToolChoice::Auto, ""),
            ToolChoice::Required => self.options_for(Setting::Tools).tool_choice = ToolChoice::Auto,
            _ => {}
        }
    }

    /// Takes back what a run changed for its own requests.
    pub(crate) fn restore_tools_of(&mut self, original: &Self) {
        self.conversation.tools = Arc::clone(&original.conversation.tools);
        self.conversation.options = original.conversation.options.clone();
        self.conversation.source = original.conversation.source.clone();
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
            if let Part::File(file) = &*part
                && request_with(part.clone(), dialect).is_err()
            {
                *part = Part::Text(format!("[A file of the type {} was left out.]", file.mime_type).into());
            }
        }
        self
    }
}

fn request_with(result: Part, dialect: Dialect) -> Result<String, Error> {
    let mut trial = History::new();
    trial.add_user_text("?")?;
    trial.add_model_call("tool", "")?;
    let id = trial.call_id(0).unwrap_or_default().to_owned();
    trial.add_tool_output(&id, ToolOutput { parts: vec![result], ..Default::default() })?;
    trial.request(dialect, "")
}
