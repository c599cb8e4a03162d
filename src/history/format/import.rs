//! What the readers of requests share. Each message is kept twice: as it was, and in the neutral form.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{StopReason, ToolCall};
use crate::field::{Json, Text};
use crate::history::call::CallStage;
use crate::history::conversation::{Conversation, Delivery, Entry, EntryState, HistoryRole, SourceRequest};
use crate::history::native::Native;
use crate::history::options::{Effort, Options, Setting, ToolChoice};
use crate::history::part::{Part, ToolOutput, joined_text};
use crate::history::signed::Signed;
use crate::history::tools::{Declared, Tool};
use crate::json::items::ItemBudget;
use crate::json::surrogates;
use crate::json::value::{Object, Value};
use crate::json::write::{Draft, ObjectWriter};

/// A call's entry, and its index there.
type Place = (usize, usize);

pub(crate) struct Import {
    conversation: Conversation,
    source: SourceRequest,
    entries: Vec<Entry>,
    last_turn: Option<usize>,
    /// A result has come for the last turn, so what the model says next is another.
    is_turn_over: bool,
    /// The next text is of another message than the turn's text so far.
    needs_break: bool,
    /// Each call is under its id, under its name, and under neither. The first that has no result yet counts.
    calls: HashMap<CallKey, VecDeque<Place>>,
    /// The ids of calls that have no neutral form.
    native_calls: HashSet<Text>,
}

#[derive(PartialEq, Eq, Hash)]
enum CallKey {
    Id(Text),
    Name(Text),
    Any,
}

/// One block of a user's message, in a format that has results there too.
pub(super) enum UserBlock {
    Part(Part),
    Result {
        id: Text,
        name: Text,
        output: ToolOutput,
    },
    /// It says nothing, as a cache mark does not.
    Nothing,
}

pub(super) fn bad_value(message: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::BadValue, message)
}

/// Reads each object of the list under `key`, which must be there. An error names its place.
pub(super) fn each<'a>(
    holder: &Object<'a>,
    key: &'static str,
    read: impl FnMut(&Object<'a>) -> Result<(), Error>,
) -> Result<(), Error> {
    if !holder.has(key) {
        return Err(bad_value(format!("`{key}` is missing")));
    }
    each_of(holder.get(key).list()?, key, read)
}

pub(super) fn each_of<'a>(
    items: Vec<Value<'a>>,
    key: &str,
    mut read: impl FnMut(&Object<'a>) -> Result<(), Error>,
) -> Result<(), Error> {
    for (index, item) in items.into_iter().enumerate() {
        item.object().and_then(|item| read(&item)).map_err(|error| error.within(format_args!("{key}[{index}]")))?;
    }
    Ok(())
}

/// Content that is a string, or a list of objects that `read` takes.
pub(super) fn parts_of(content: Value, read: fn(&Object) -> Result<Option<Part>, Error>) -> Result<Vec<Part>, Error> {
    if content.is_string() {
        return Ok(text_part(content).into_iter().collect());
    }
    let mut parts = Vec::new();
    each_of(content.list()?, "content", |part| read(part).map(|part| parts.extend(part)))?;
    Ok(parts)
}

/// Blank text says nothing, and some formats refuse it.
pub(super) fn text_part(text: Value) -> Option<Part> {
    Some(text.text()).filter(|text| !text.trim().is_empty()).map(Part::Text)
}

pub(super) fn output_of(parts: Vec<Part>, is_error: bool) -> ToolOutput {
    ToolOutput { parts, is_error, ..ToolOutput::default() }
}

pub(super) fn unknown_role(role: &str) -> Error {
    bad_value(format!("the role \"{role}\" is none of this format's"))
}

impl Import {
    pub fn run(
        dialect: Dialect,
        json: &str,
        conversation: Conversation,
        read: fn(&Object, &mut Self) -> Result<(), Error>,
    ) -> Result<Conversation, Error> {
        let json = surrogates::mend(json.trim_start_matches('\u{FEFF}'));
        let budget = ItemBudget::for_document(&json);
        let body = Object::parse(&json, &budget)?;
        // Gemini asks for a stream in its URL.
        let streams_unasked = matches!(dialect, Dialect::Ollama | Dialect::Gemini | Dialect::Bedrock | Dialect::AgUi);
        let delivery = Delivery {
            is_streamed: if body.has("stream") { body.get("stream").is_true() } else { streams_unasked },
            has_usage: dialect != Dialect::OpenaiChat
                || body.get("stream_options").object_or_empty().get("include_usage").is_true(),
        };
        let source = SourceRequest {
            dialect,
            members: Json::default(),
            system_messages: Vec::new(),
            changed: Vec::new(),
            delivery,
        };
        let mut import = Self {
            conversation: Conversation { model: body.get("model").or(body.get("modelId")).text(), ..conversation },
            source,
            entries: Vec::new(),
            last_turn: None,
            is_turn_over: false,
            needs_break: false,
            calls: HashMap::new(),
            native_calls: HashSet::new(),
        };
        let chat_keys = ["messages", "input", "contents", "stream", "stream_options"];
        import.source.members = ObjectWriter::copy_of(body.value().raw(), &chat_keys).finish();
        read(&body, &mut import)?;
        if budget.is_spent() {
            return Err(budget.error());
        }
        import.finish()
    }

    fn finish(mut self) -> Result<Conversation, Error> {
        // Only the last turn can still be given a result.
        let earlier = self.entries[..self.last_turn.unwrap_or(0)].iter().flat_map(|entry| &entry.calls);
        if let Some(call) = earlier.into_iter().find(|call| call.result().is_none()) {
            return Err(bad_value(format!(
                "the call \"{}\", to `{}`, has no result",
                call.request.id, call.request.name
            )));
        }
        for mut entry in self.entries {
            // No service takes a packed signature, so such a turn goes in its neutral form.
            if !entry.signed.is_empty() {
                entry.imported.clear();
            }
            self.conversation.push(entry);
        }
        self.conversation.source = Some(self.source);
        self.conversation.accept_thinking();
        Ok(self.conversation)
    }

    /// The request's members but for its chat.
    pub fn members_mut(&mut self) -> &mut Json {
        &mut self.source.members
    }

    pub fn options(&mut self) -> &mut Options {
        &mut self.conversation.options
    }

    /// Takes the options that every format has, each from where this one keeps it.
    pub fn sampling(&mut self, [max_tokens, temperature, top_p, stop]: [Value; 4]) -> Result<(), Error> {
        let options = self.options();
        // Ollama has negative limits, which mean none.
        options.max_tokens = max_tokens.optional_integer()?.and_then(|it| it.try_into().ok()).filter(|&it| it > 0);
        (options.temperature, options.top_p) = (temperature.optional_number()?, top_p.optional_number()?);
        let stops = if stop.is_string() { vec![stop] } else { stop.list()? };
        options.stop_sequences = stops.into_iter().map(Value::text).filter(|text| !text.is_empty()).collect();
        Ok(())
    }

    /// Both are hints, so one that cannot be read is none.
    pub fn thinking(&mut self, effort: &str, budget: Option<Value>) {
        let budget = budget.and_then(|budget| budget.optional_integer().ok()?);
        let options = self.options();
        options.thinking_budget = budget.and_then(|tokens| tokens.try_into().ok()).filter(|&tokens| tokens > 0);
        options.effort = match &*effort.to_ascii_lowercase() {
            _ if options.thinking_budget.is_some() => Effort::Default,
            "none" | "disabled" | "false" => Effort::None,
            "minimal" | "low" => Effort::Low,
            "medium" => Effort::Medium,
            "high" | "xhigh" | "max" => Effort::High,
            _ if budget == Some(0) => Effort::None,
            _ => Effort::Default,
        };
    }

    pub fn output_schema(&mut self, schema: &str) {
        if let Ok(schema) = ObjectWriter::parse(schema) {
            self.options().output_schema = schema.finish();
        }
    }

    /// `names` are those of which one must be called; none for any.
    pub fn require_call(&mut self, mut names: Vec<Text>) {
        names.retain(|name| !name.is_empty());
        names.sort();
        self.options().tool_choice = if names.len() == 1 { ToolChoice::Named } else { ToolChoice::Required };
        self.options().chosen_tools = names;
    }

    /// The model may answer, or call one of these.
    pub fn allow_only(&mut self, names: Vec<Text>) {
        self.require_call(names);
        let options = self.options();
        options.tool_choice = if options.chosen_tools.is_empty() { ToolChoice::None } else { ToolChoice::Auto };
    }

    /// `definition` has its name and description. `sent` is the whole tool, unless it has no place in today's format.
    pub fn tool(&mut self, definition: &Object, schema: &str, sent: Option<&Object>) -> Result<(), Error> {
        let (name, description) = (definition.text("name"), definition.text("description"));
        if name.is_empty() || !(schema.is_empty() || schema.starts_with('{')) {
            return Err(bad_value("a tool needs a name, and its schema must be an object"));
        }
        let native = sent.map(|sent| Native { dialect: self.source.dialect, json: sent.value().json() });
        Arc::make_mut(&mut self.conversation.tools).add(Tool {
            name,
            description,
            schema: Json::from_valid(schema),
            native,
            stands_for: None,
        });
        Ok(())
    }

    /// Offers a tool that only Responses has in a form that every format takes.
    pub fn stand_in(&mut self, name: Text, description: &str, schema: &str, declared: Declared) -> Result<(), Error> {
        if declared.name.is_empty()
            || !(schema.is_empty() || schema.starts_with('{'))
            || self.conversation.tools.has(&name)
        {
            return Err(bad_value("a tool needs a name of its own, and its schema must be an object"));
        }
        let (description, schema) = (description.trim().into(), Json::from_valid(schema));
        Arc::make_mut(&mut self.conversation.tools).add(Tool {
            name,
            description,
            schema,
            native: None,
            stands_for: Some(declared),
        });
        Ok(())
    }

    pub fn provider_tool(&mut self, json: Json) {
        if json.starts_with('{') {
            self.conversation.provider_tools.push(Native { dialect: self.source.dialect, json });
        }
    }

    pub fn instruct(&mut self, parts: &[Part]) {
        let (instructions, more) = (&mut self.conversation.instructions, joined_text(parts, "\n\n"));
        if !instructions.is_empty() && !more.is_empty() {
            instructions.push_nul_free("\n\n");
        }
        instructions.push_nul_free(&more);
    }

    /// In front of the chat it holds the instructions. Later it is a message of its own.
    pub fn system_message(&mut self, parts: Vec<Part>, sent: &Object) {
        if self.entries.is_empty() {
            self.instruct(&parts);
            self.source.system_messages.push(sent.value().json());
        } else {
            self.entries.push(Entry { parts, imported: vec![sent.value().json()], ..Entry::of(HistoryRole::System) });
        }
    }

    pub fn user_message(&mut self, parts: Vec<Part>, sent: Json) {
        let imported = if sent.is_empty() { Vec::new() } else { vec![sent] };
        self.entries.push(Entry { parts, imported, state: EntryState::Asked, ..Entry::of(HistoryRole::User) });
    }

    /// The results go with their turn, and the rest is a message of the user, so that each can be dropped alone.
    pub fn user_blocks(
        &mut self,
        sent: &Object,
        key: &'static str,
        blocks: Vec<(&str, UserBlock)>,
    ) -> Result<(), Error> {
        let (mut parts, mut results, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        for (json, block) in blocks {
            let group = if matches!(block, UserBlock::Result { .. }) { &mut results } else { &mut rest };
            group.push(Draft::Json(json.into()));
            match block {
                UserBlock::Part(part) => parts.push(part),
                UserBlock::Result { id, name, output } => self.result(id, name, output)?,
                UserBlock::Nothing => {}
            }
        }
        if results.is_empty() {
            self.user_message(parts, sent.value().json());
        } else if parts.is_empty() {
            self.keep_with_turn(sent.value().json());
        } else {
            self.keep_with_turn(ObjectWriter::copy_of(sent.value().raw(), &[]).list(key, results).finish());
            self.user_message(parts, ObjectWriter::of_role("user").list(key, rest).finish());
        }
        Ok(())
    }

    /// A message or item of the model begins. Neighbours make one turn.
    pub fn model_message(&mut self, sent: &Object) {
        if self.is_turn_over || self.last_turn.is_none_or(|index| index + 1 != self.entries.len()) {
            self.last_turn = Some(self.entries.len());
            self.is_turn_over = false;
            self.entries.push(Entry::of(HistoryRole::Model));
            self.turn().origin.stop_reason = StopReason::EndTurn;
            self.needs_break = false;
        } else {
            self.needs_break |= matches!(self.turn().parts.last(), Some(Part::Text(_)));
        }
        self.keep_with_turn(sent.value().json());
    }

    fn turn(&mut self) -> &mut Entry {
        &mut self.entries[self.last_turn.expect("a message of the model has begun")]
    }

    pub fn keep_with_turn(&mut self, sent: Json) {
        self.turn().imported.push(sent);
    }

    pub fn model_part(&mut self, part: Part) {
        match part {
            Part::Text(text) | Part::Reasoning(text) if text.is_empty() => {}
            Part::Text(text) => {
                if std::mem::take(&mut self.needs_break) {
                    self.turn().append_text(&"\n\n".into());
                }
                self.turn().append_text(&text);
            }
            part => self.turn().parts.push(part),
        }
    }

    /// Takes note of a signature, if it is one that an encoder has packed.
    pub fn signature(&mut self, signature: Value) {
        let signature = signature.str();
        if Signed::is_packed(&signature) {
            self.turn().signed.push(Signed::unpacked(&signature).unwrap_or_default());
        }
    }

    /// `arguments` are an object, or JSON as text.
    pub fn call(&mut self, id: Text, name: Text, arguments: Value) -> Result<(), Error> {
        self.call_with(id, name, Json::from_arguments(&surrogates::mend(&arguments.str())))
    }

    pub fn call_with(&mut self, id: Text, name: Text, input_json: Json) -> Result<(), Error> {
        if name.is_empty() {
            return Err(bad_value("a call has no name"));
        }
        let index = self.entries.len() - 1;
        let turn = &mut self.entries[index];
        let keys = [CallKey::Id(id.clone()), CallKey::Name(name.clone()), CallKey::Any];
        keys.into_iter().for_each(|key| self.calls.entry(key).or_default().push_back((index, turn.calls.len())));
        turn.add_call(ToolCall { id, name, input_json }, &mut self.conversation.call_ids);
        turn.origin.stop_reason = StopReason::ToolUse;
        Ok(())
    }

    /// A person has allowed this call, which a run may then start.
    pub fn allow_call(&mut self, id: Text) {
        if let Some((entry, call)) = self.waiting(&CallKey::Id(id)) {
            self.entries[entry].calls[call].stage = CallStage::Unstarted;
        }
    }

    /// For a format whose requests are always written anew, and go on in this thread.
    pub fn keep_only_neutral_form(&mut self, thread_id: Text) {
        self.conversation.id = thread_id.or(&self.conversation.id).clone();
        self.entries.iter_mut().for_each(|entry| entry.imported.clear());
        self.source.system_messages.clear();
        self.source.changed = Setting::ALL.into();
    }

    pub fn native_call(&mut self, id: Text) {
        self.native_calls.insert(id);
    }

    /// Whether a call with this id has come, and has no result yet.
    pub fn awaits(&mut self, id: &Text) -> bool {
        self.native_calls.contains(id) || self.waiting(&CallKey::Id(id.clone())).is_some()
    }

    fn waiting(&mut self, key: &CallKey) -> Option<Place> {
        let places = self.calls.get_mut(key)?;
        while places.front().is_some_and(|&(entry, call)| self.entries[entry].calls[call].result().is_some()) {
            places.pop_front();
        }
        places.front().copied()
    }

    /// A result names its call by its id; or, in formats that can do without, by its name or its place.
    pub fn result(&mut self, id: Text, name: Text, output: ToolOutput) -> Result<(), Error> {
        self.is_turn_over = true;
        if self.native_calls.remove(&id) {
            return Ok(());
        }
        let by_id = if id.is_empty() { None } else { self.waiting(&CallKey::Id(id.clone())) };
        let place = match by_id {
            None if !name.is_empty() => self.waiting(&CallKey::Name(name.clone())),
            None if id.is_empty() => self.waiting(&CallKey::Any),
            found => found,
        };
        let (entry, call) = place.ok_or_else(|| bad_value(format!("the result \"{}\" has no call", id.or(&name))))?;
        self.entries[entry].calls[call].set_result(ToolOutput { is_imported: true, ..output });
        Ok(())
    }
}
