//! What one request has: the settings and tools that are sent, over the messages.

use std::borrow::Cow;

use super::messages::{Message, Messages};
use super::rules::{Habits, Rules, Target};
use super::turn::is_blank;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::field::Json;
use crate::history::conversation::{Conversation, SourceRequest};
use crate::history::options::{Options, Setting, ToolChoice};
use crate::history::tools::Tool;
use crate::json::write::ObjectWriter;

/// A request that names one of these has only a part of its chat. The service holds the rest.
const SERVER_STATE: [&str; 3] = ["previous_response_id", "conversation", "cachedContent"];

pub(super) struct Outline<'a> {
    pub conversation: &'a Conversation,
    rules: &'static Rules,
    pub habits: Habits,
    /// What goes back as it was read. These settings are empty below.
    pub source: ObjectWriter<'a>,
    pub system_messages: &'a [Json],
    pub are_tools_in_source: bool,
    /// The request that was read is of this format, and spelt its token limit as `max_tokens`.
    pub was_read_with_max_tokens: bool,
    settings: ObjectWriter<'a>,

    pub model: &'a str,
    /// "" where they are blank.
    pub instructions: Cow<'a, str>,
    pub tools: Vec<&'a Tool>,
    pub provider_tools: Vec<ObjectWriter<'a>>,
    pub options: Options,
    /// Each with its entry's serial number.
    pub messages: Vec<(u64, Message<'a>)>,
}

impl<'a> Outline<'a> {
    pub fn new(
        conversation: &'a Conversation,
        rules: &'static Rules,
        target: &Target,
        settings: ObjectWriter<'a>,
    ) -> Result<Self, Error> {
        let options = &conversation.options;
        let provider_tools = conversation.provider_tools.iter().filter(|tool| tool.dialect == rules.dialect);
        let is_offered = |tool: &&Tool| {
            options.allows(&tool.name) && (tool.stands_for.is_none() || rules.dialect != Dialect::OpenaiResponses)
        };
        let mut outline = Self {
            conversation,
            rules,
            habits: target.habits,
            source: ObjectWriter::new(),
            system_messages: &[],
            are_tools_in_source: false,
            was_read_with_max_tokens: false,
            settings,
            model: &conversation.model,
            instructions: if is_blank(&conversation.instructions) { "" } else { &conversation.instructions }.into(),
            tools: conversation.tools.all().iter().filter(is_offered).collect(),
            provider_tools: provider_tools.map(|tool| ObjectWriter::copy_of(&tool.json, &[])).collect(),
            options: options.clone(),
            messages: Vec::new(),
        };
        match &conversation.source {
            Some(source) if source.dialect == rules.dialect => outline.go_back_to(source),
            Some(source) => outline.translate(source)?,
            None => {}
        }
        if outline.options.has_single_calls && outline.has_tools() && !rules.can_limit_calls {
            return Err(outline.refusal("the option that forbids parallel calls"));
        }
        let mut messages = Messages::new(conversation, rules, target.habits);
        messages.add_all(target.provider)?;
        outline.messages = messages.all;
        if target.habits.lacks_output_schema && !outline.options.output_schema.is_empty() {
            let schema = &outline.options.output_schema;
            messages.more_instructions.push(format!("Answer with JSON that fits this schema: {schema}").into());
        }
        for more in messages.more_instructions {
            let between = if outline.instructions.is_empty() { "" } else { "\n\n" };
            outline.instructions.to_mut().extend([between, &more]);
        }
        Ok(outline)
    }

    fn go_back_to(&mut self, source: &'a SourceRequest) {
        self.source = ObjectWriter::copy_of(&source.members, &[]);
        self.was_read_with_max_tokens = self.source.has("max_tokens");
        for &(setting, path) in self.rules.spellings {
            let (parents, key) = path.rsplit_once('.').unwrap_or(("", path));
            // This also opens them, so that what is written later is merged into them.
            let holder = parents.split_terminator('.').try_fold(&mut self.source, |object, key| object.object_mut(key));
            if let Some(holder) = holder.filter(|_| source.changed.contains(&setting)) {
                holder.remove(key);
            }
        }
        Setting::ALL.into_iter().filter(|it| !source.changed.contains(it)).for_each(|it| self.options.unset(it));
        if !source.changed.contains(&Setting::Model) {
            self.model = "";
        }
        if !source.changed.contains(&Setting::Instructions) {
            self.instructions = "".into();
            self.system_messages = &source.system_messages;
        }
        if !source.changed.contains(&Setting::Tools) {
            (self.tools, self.provider_tools) = Default::default();
            self.are_tools_in_source = true;
        }
    }

    fn translate(&mut self, source: &SourceRequest) -> Result<(), Error> {
        let members = ObjectWriter::copy_of(&source.members, &[]);
        if let Some(key) = SERVER_STATE.into_iter().find(|key| members.has(key)) {
            return Err(self.refusal(format_args!("the `{key}` of the request that was read")));
        }
        // The program never asked for this, so it is a hint.
        self.options.has_single_calls &= self.rules.can_limit_calls || source.changed.contains(&Setting::Tools);
        Ok(())
    }

    pub fn refusal(&self, what: impl std::fmt::Display) -> Error {
        self.rules.refusal(what)
    }

    /// The caller's settings if they have this member, and else what was read.
    pub fn holder_of(&self, key: &str) -> &ObjectWriter<'a> {
        if self.settings.has(key) { &self.settings } else { &self.source }
    }

    pub fn has_tools(&self) -> bool {
        !self.tools.is_empty() || !self.provider_tools.is_empty()
    }

    /// The choice to write. Without tools, services refuse even one that asks for none.
    pub fn tool_choice(&self) -> ToolChoice {
        if self.options.tool_choice == ToolChoice::None && !self.has_tools() {
            ToolChoice::Auto
        } else {
            self.options.tool_choice
        }
    }

    pub fn has_single_calls(&self) -> bool {
        self.options.has_single_calls && self.has_tools()
    }

    /// The program's tools as `define` writes them, given whether they are strict.
    pub fn own_tools(&self, define: fn(&'a Tool, bool) -> ObjectWriter<'a>) -> Vec<ObjectWriter<'a>> {
        let (dialect, is_strict) = (self.rules.dialect, self.options.has_strict_tools);
        let each = self.tools.iter().map(|&tool| match &tool.native {
            Some(native) if native.dialect == dialect && !is_strict => ObjectWriter::copy_of(&native.json, &[]),
            _ => define(tool, is_strict),
        });
        each.collect()
    }

    /// Those, and then the provider's own.
    pub fn all_tools(&self, define: fn(&'a Tool, bool) -> ObjectWriter<'a>) -> Vec<ObjectWriter<'a>> {
        let mut tools = self.own_tools(define);
        tools.extend_from_slice(&self.provider_tools);
        tools
    }

    /// Whether to add cache marks. A request may have only four, so none join those that were read.
    pub fn adds_cache_marks(&self, mark: &str) -> bool {
        let conversation = self.conversation;
        let has_mark = |source: &SourceRequest| {
            let messages = conversation.sent().flat_map(|(_, entry)| &entry.imported);
            source.dialect == self.rules.dialect && messages.chain([&source.members]).any(|json| json.contains(mark))
        };
        self.options.is_caching && !conversation.source.as_ref().is_some_and(has_mark)
    }
}
