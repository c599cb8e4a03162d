//! A conversation as one target may see it: what is sent, and nothing of another provider.

use std::borrow::Cow;

use super::ids::RequestIds;
use super::turn::{AnsweredCall, AnsweredTurn, is_blank, plain_name};
use super::{Format, Habits, OPEN_SCHEMA, Target};
use crate::error::Error;
use crate::field::Json;
use crate::history::conversation::{Conversation, Entry, SourceRequest};
use crate::history::file::{FileKind, MessageFile};
use crate::history::options::{Options, Setting, ToolChoice};
use crate::history::part::{Part, joined_text};
use crate::history::tools::Tool;
use crate::history::view::HistoryRole;
use crate::json::write::{Draft, ObjectWriter};

/// A request that names one of these has only a part of its chat. The service holds the rest.
const SERVER_STATE: [&str; 3] = ["previous_response_id", "conversation", "cachedContent"];

pub(super) struct Outline<'a> {
    pub conversation: &'a Conversation,
    format: &'static Format,
    pub habits: Habits,
    /// What goes back as it was read. These settings are empty below.
    pub source: ObjectWriter<'a>,
    pub system_messages: &'a [Json],
    pub are_tools_in_source: bool,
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

pub(super) enum Message<'a> {
    /// Texts, and files that the format can carry.
    User(Cow<'a, [Part]>),
    System(Cow<'a, str>),
    Model(AnsweredTurn<'a>),
    /// One of the first two, as it was read.
    Imported(&'a [Json]),
}

impl<'a> Outline<'a> {
    pub fn new(
        conversation: &'a Conversation,
        format: &'static Format,
        target: &Target,
        settings: ObjectWriter<'a>,
    ) -> Result<Self, Error> {
        let options = &conversation.options;
        let provider_tools = conversation.provider_tools.iter().filter(|tool| tool.dialect == format.dialect);
        let is_offered = |tool: &&Tool| options.tool_choice == ToolChoice::Named || options.allows(&tool.name);
        let mut outline = Self {
            conversation,
            format,
            habits: target.habits,
            source: ObjectWriter::new(),
            system_messages: &[],
            are_tools_in_source: false,
            settings,
            model: &conversation.model,
            instructions: if is_blank(&conversation.instructions) { "" } else { &conversation.instructions }.into(),
            tools: conversation.tools.all().iter().filter(is_offered).collect(),
            provider_tools: provider_tools.map(|tool| ObjectWriter::copy_of(&tool.json, &[])).collect(),
            options: options.clone(),
            messages: Vec::new(),
        };
        match &conversation.source {
            Some(source) if source.dialect == format.dialect => outline.go_back_to(source),
            Some(source) => outline.translate(source)?,
            None => {}
        }
        if outline.options.has_single_calls && outline.has_tools() && !format.can_limit_calls {
            return Err(outline.refusal("the option that forbids parallel calls"));
        }
        outline.add_messages(target.provider)?;
        Ok(outline)
    }

    fn go_back_to(&mut self, source: &'a SourceRequest) {
        self.source = ObjectWriter::copy_of(&source.members, &[]);
        for &(setting, path) in self.format.spellings {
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
        self.options.has_single_calls &= self.format.can_limit_calls || source.changed.contains(&Setting::Tools);
        Ok(())
    }

    fn add_messages(&mut self, provider: &str) -> Result<(), Error> {
        let conversation = self.conversation;
        let is_source_format = conversation.source.as_ref().is_some_and(|it| it.dialect == self.format.dialect);
        let basis = self.format.binds_thinking.then(|| conversation.next_thinking_basis());
        let mut ids = RequestIds::new(&conversation.call_ids, self.format.ids, self.habits);
        if !is_blank(&conversation.summary) {
            self.add_own_text(format!("A summary of our conversation so far:\n\n{}", conversation.summary));
        }
        for (_, entry) in conversation.entries.iter().enumerate().filter(|&(index, _)| conversation.is_sent(index)) {
            let is_as_read = is_source_format && entry.calls.iter().all(|call| ids.takes(&call.request.id));
            let imported = if is_as_read { &entry.imported[..] } else { &[] };
            let message = match entry.role {
                HistoryRole::Model => {
                    let keeps_thinking = basis.is_none_or(|basis| basis.covers(entry.serial));
                    let turn = self.answered(entry, imported, provider, &mut ids)?;
                    self.add_turn(AnsweredTurn { keeps_thinking, ..turn })?;
                    continue;
                }
                _ if !imported.is_empty() => Message::Imported(imported),
                _ if entry.parts.is_empty() => continue,
                HistoryRole::User => Message::User(self.carried(&entry.parts)?.into()),
                HistoryRole::System if self.format.has_free_order => Message::System(joined_text(&entry.parts, "\n\n")),
                HistoryRole::System => {
                    let between = if self.instructions.is_empty() { "" } else { "\n\n" };
                    self.instructions.to_mut().extend([between, &joined_text(&entry.parts, "\n\n")]);
                    continue;
                }
            };
            self.messages.push((entry.serial, message));
        }
        Ok(())
    }

    fn add_own_text(&mut self, text: String) {
        self.messages.push((u64::MAX, Message::User(vec![Part::Text(text.into())].into())));
    }

    fn add_turn(&mut self, turn: AnsweredTurn<'a>) -> Result<(), Error> {
        if turn.imported.is_empty() {
            if let Some(Part::Foreign(name)) = turn.entry.parts.iter().find(|part| matches!(part, Part::Foreign(_))) {
                return Err(self.refusal(format_args!("the `{name}` of the request that was read")));
            }
            if self.messages.is_empty() && !self.format.has_free_order {
                self.add_own_text("Please begin.".into());
            }
        }
        let mut following = Vec::new();
        for call in turn.results() {
            let files = self
                .carried(&call.result.parts)?
                .iter()
                .filter(|part| part.file().is_some_and(|it| !(call.fits_in_result)(it)));
            for file in files {
                following
                    .extend([Part::Text(format!("A file from the result of {}:", call.name).into()), file.clone()]);
            }
        }
        let serial = turn.entry.serial;
        self.messages.push((serial, Message::Model(turn)));
        if !following.is_empty() {
            self.messages.push((serial, Message::User(following.into())));
        }
        Ok(())
    }

    fn answered(
        &self,
        entry: &'a Entry,
        imported: &'a [Json],
        provider: &str,
        ids: &mut RequestIds,
    ) -> Result<AnsweredTurn<'a>, Error> {
        let origin = &entry.origin.provider;
        let is_own =
            entry.came_in(self.format.dialect) && (origin.is_empty() || provider.is_empty() || *origin == provider);
        let native = entry.native.as_ref().map(|native| &native.json).filter(|json| is_own && !json.is_empty());
        let mut calls = Vec::with_capacity(entry.calls.len());
        for (index, call) in entry.calls.iter().enumerate() {
            let (sent_id, name, input) = (&call.request.id, &call.request.name, &call.request.input_json);
            let Some(result) = &call.result else {
                return Err(Error::invalid_argument(format!("call {index}, to `{name}`, has no result yet")));
            };
            let id = if imported.is_empty() { ids.of(call, native.is_some()) } else { sent_id.clone() };
            // A name that the model made up would else make every later request fail.
            let must_fit = self.format.has_plain_tool_names && !self.conversation.tools.has(name);
            let name = if must_fit { plain_name(name) } else { name.into() };
            calls.push(AnsweredCall { id, name, sent_id, input, result, fits_in_result: self.format.fits_in_result });
        }
        if let Some(index) = entry.questions.iter().position(|question| question.answer.is_none()) {
            let request = &entry.questions[index].request;
            let name = request.tool_name.or(&request.id);
            return Err(Error::invalid_argument(format!("question {index}, about `{name}`, has no answer yet")));
        }
        let questions = if is_own { &entry.questions[..] } else { &[] };
        Ok(AnsweredTurn {
            entry,
            text: joined_text(&entry.parts, ""),
            calls,
            native,
            imported,
            questions,
            keeps_thinking: true,
        })
    }

    /// Refuses parts that the format cannot carry.
    fn carried(&self, parts: &'a [Part]) -> Result<&'a [Part], Error> {
        for part in parts {
            match part {
                Part::Foreign(name) => {
                    return Err(self.refusal(format_args!("the `{name}` of the request that was read")));
                }
                Part::File(file) if !(self.format.carries)(file) => {
                    let place = if file.has_bytes() { "" } else { " at this kind of URL" };
                    let name = if file.name.is_empty() { String::new() } else { format!(" ({})", file.name) };
                    return Err(self.refusal(format_args!("a file of the type {}{place}{name}", file.mime_type)));
                }
                _ => {}
            }
        }
        Ok(parts)
    }

    pub fn refusal(&self, what: impl std::fmt::Display) -> Error {
        Error::invalid_argument(format!("a request of `{}` cannot carry {what}", self.format.dialect))
    }

    /// The caller's settings if they have this member, and else what was read.
    pub fn holder_of(&self, key: &str) -> &ObjectWriter<'a> {
        if self.settings.has(key) { &self.settings } else { &self.source }
    }

    /// Whether the request that was read is of this format and had this member, even if that was changed since.
    pub fn was_read_with(&self, key: &str) -> bool {
        let source = self.conversation.source.as_ref().filter(|source| source.dialect == self.format.dialect);
        source.is_some_and(|source| ObjectWriter::copy_of(&source.members, &[]).has(key))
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
        let (dialect, is_strict) = (self.format.dialect, self.options.has_strict_tools);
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
            let messages = conversation.entries.iter().flat_map(|entry| &entry.imported);
            source.dialect == self.format.dialect && messages.chain([&source.members]).any(|json| json.contains(mark))
        };
        self.options.is_caching && !conversation.source.as_ref().is_some_and(has_mark)
    }
}

/// `start`, and then a tool's name and description.
pub(super) fn named<'a>(start: ObjectWriter<'a>, tool: &'a Tool) -> ObjectWriter<'a> {
    start.text("name", &tool.name).text_if_any("description", &tool.description)
}

/// For a format that demands a schema.
pub(super) fn schema_of(tool: &Tool) -> &str {
    if tool.schema.is_empty() { OPEN_SCHEMA } else { &tool.schema }
}

/// The text of a part, for a format that takes a text document only as text.
pub(super) fn as_plain_text(part: &Part) -> Option<Cow<'_, str>> {
    match part {
        Part::File(file) if file.kind() == FileKind::Text && file.has_bytes() => {
            Some(format!("{}:\n\n{}", file.name_or_made_up(), file.text()).into())
        }
        part => part.text().map(Cow::from),
    }
}

/// Those texts among `parts`, as paragraphs.
pub(super) fn paragraphs(parts: &[Part]) -> Cow<'_, str> {
    let mut texts: Vec<_> = parts.iter().filter_map(as_plain_text).collect();
    if texts.len() == 1 { texts.remove(0) } else { texts.join("\n\n").into() }
}

/// A user's `content` as a string, which every server takes, unless it has files.
pub(super) fn user_content<'a>(
    parts: &'a [Part],
    text_type: &'static str,
    write_file: fn(&'a MessageFile) -> ObjectWriter<'a>,
) -> Draft<'a> {
    let is_file = |part: &Part| part.file().is_some_and(|file| file.kind() != FileKind::Text || !file.has_bytes());
    if !parts.iter().any(is_file) {
        return Draft::Text(paragraphs(parts));
    }
    let write = |part: &'a Part| match as_plain_text(part) {
        Some(text) => Some(ObjectWriter::of_type(text_type).text("text", text)),
        None => part.file().map(write_file),
    };
    Draft::list(parts.iter().filter_map(write))
}
