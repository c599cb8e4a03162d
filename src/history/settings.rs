//! The setters of the options.

use super::options::{Effort, Options, Setting, ToolChoice};
use super::{History, object_argument};
use crate::error::Error;
use crate::field::Json;

/// Each option is written as it was set, and the service judges it. Where a format cannot carry
/// one, [`request`](Self::request) refuses and names it.
impl History {
    pub(super) fn options_for(&mut self, setting: Setting) -> &mut Options {
        self.conversation.note_change(setting);
        self.conversation.concessions.reconsider(setting);
        &mut self.conversation.options
    }

    /// Sets how many tokens a reply may have; 0 leaves it to the service.
    pub fn set_max_tokens(&mut self, tokens: u32) {
        self.options_for(Setting::MaxTokens).max_tokens = (tokens > 0).then_some(tokens);
    }

    /// Sets how freely the model picks its words.
    pub fn set_temperature(&mut self, temperature: f64) -> Result<(), Error> {
        let temperature = finite(temperature, "the temperature")?;
        self.options_for(Setting::Temperature).temperature = Some(temperature);
        Ok(())
    }

    /// Sets the share of likely tokens that the model picks from.
    pub fn set_top_p(&mut self, top_p: f64) -> Result<(), Error> {
        let top_p = finite(top_p, "top-p")?;
        self.options_for(Setting::TopP).top_p = Some(top_p);
        Ok(())
    }

    /// Adds a text at which the model stops.
    pub fn add_stop_sequence(&mut self, text: &str) -> Result<(), Error> {
        if text.is_empty() {
            return Err(Error::invalid_argument("the stop sequence is empty"));
        }
        self.options_for(Setting::StopSequences).stop_sequences.push(text.into());
        Ok(())
    }

    /// Sets how hard the model should think, in place of any budget.
    pub fn set_effort(&mut self, effort: Effort) {
        let options = self.options_for(Setting::Thinking);
        (options.effort, options.thinking_budget) = (effort, None);
    }

    /// Sets how many tokens the model may think for, in place of any effort; 0 sets neither. It too is a hint.
    pub fn set_thinking_budget(&mut self, tokens: u32) {
        let options = self.options_for(Setting::Thinking);
        (options.effort, options.thinking_budget) = (Effort::Default, (tokens > 0).then_some(tokens));
    }

    /// Sets whether the model must call a tool. `name` is that of a named choice, and is otherwise not used.
    pub fn set_tool_choice(&mut self, choice: ToolChoice, name: &str) -> Result<(), Error> {
        let is_named = choice == ToolChoice::Named;
        if is_named && name.is_empty() {
            return Err(Error::invalid_argument("a named tool choice needs a name"));
        }
        let options = self.options_for(Setting::Tools);
        (options.tool_choice, options.chosen_tools) = (choice, if is_named { vec![name.into()] } else { Vec::new() });
        Ok(())
    }

    /// Sets whether one turn may have several calls, as it may by default.
    pub fn set_parallel_calls(&mut self, are_allowed: bool) {
        self.options_for(Setting::Tools).has_single_calls = !are_allowed;
    }

    /// Has the service hold each call's arguments to its tool's schema.
    pub fn set_strict_tools(&mut self, are_strict: bool) {
        self.options_for(Setting::Tools).has_strict_tools = are_strict;
    }

    /// Has the answer be JSON that fits this JSON Schema; "" for free text.
    pub fn set_output_schema(&mut self, schema_json: &str) -> Result<(), Error> {
        let schema =
            if schema_json.is_empty() { Json::default() } else { object_argument(schema_json, "the output schema")? };
        self.options_for(Setting::OutputSchema).output_schema = schema;
        Ok(())
    }

    /// Asks the service to cache the prompt, so that each turn of a loop pays only for what is new. It is a hint.
    pub fn set_caching(&mut self, is_on: bool) {
        self.conversation.options.is_caching = is_on;
    }

    /// Asks OpenAI for a summary of the reasoning, which it gives only to verified organisations. It is a hint.
    pub fn set_reasoning_summary(&mut self, is_on: bool) {
        self.options_for(Setting::Thinking).wants_reasoning_summary = is_on;
    }

    /// Takes back every option.
    pub fn clear_options(&mut self) {
        for setting in Setting::ALL.into_iter().filter(|it| !matches!(it, Setting::Model | Setting::Instructions)) {
            self.conversation.note_change(setting);
        }
        self.conversation.options = Options::default();
    }
}

fn finite(number: f64, name: &str) -> Result<f64, Error> {
    if number.is_finite() { Ok(number) } else { Err(Error::invalid_argument(format!("{name} cannot be {number}"))) }
}
