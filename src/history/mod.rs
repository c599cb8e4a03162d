//! An application's chat: what was said, and what to send next.

// Plain data.
mod call;
mod call_ids;
mod concessions;
mod conversation;
mod file;
mod fitting;
mod native;
mod options;
mod part;
mod signed;
mod thinking;
mod tools;

// What reads and writes it.
mod format;
mod reply;
mod saved;
mod saved_parts;
mod view;

// What changes a `History`.
mod answers;
mod edits;
mod files;
mod for_runs;
mod offered;
mod refusals;
mod serving;
mod settings;
mod shortening;

use std::sync::Arc;

pub(crate) use call::LateResult;
pub(crate) use call_ids::CHILD_MARK;
pub(crate) use concessions::Concessions;
pub use conversation::HistoryRole;
#[cfg(feature = "client")]
pub(crate) use file::FileKind;
pub use file::MessageFile;
pub(crate) use for_runs::Additions;
pub(crate) use format::{Habits, Target, arguments_as_object, is_model_format, plain_name};
pub(crate) use offered::Offered;
pub use options::{Effort, ToolChoice};
pub use part::ToolOutput;
pub(crate) use refusals::Refusal;
pub(crate) use serving::Asked;
pub(crate) use shortening::{OlderPart, Unshortened};
pub(crate) use signed::Signed;
pub use view::{HistoryMessage, HistoryOptions, HistoryTool, HistoryView, MessagePart, MessagePartKind};

use crate::dialect::Dialect;
use crate::error::Error;
use crate::event::{AgentEvent, Decoded, HistoryOutcome};
use crate::field::Json;
use crate::json::write::ObjectWriter;
use conversation::{Conversation, EntryState};
use native::Native;
use options::Setting;
use part::as_text;
use reply::ReplyFold;
use tools::Tool;

pub(crate) const STOPPED_BY_USER: &str = "The user stopped the reply";

/// Keeps a conversation, and writes it as the next request to any provider. A clone shares its
/// texts and files, and so costs little.
///
/// ```
/// use lbstream::{AgentEvent, Decoded, Dialect, History, HistoryOutcome, JsonDocument};
///
/// let mut history = History::new();
/// history.add_tool("get_quote", "The last price of a share", r#"{"type":"object"}"#)?;
/// history.add_user_text("What does EXRB cost?")?;
///
/// // A decoder gives these events, from the reply to `history.request(..)`.
/// for event in [
///     r#"{"type":"tool_call","call":{"id":"call_1","name":"get_quote","input":{"symbol":"EXRB"}}}"#,
///     r#"{"type":"turn_end","stop_reason":"tool_use"}"#,
/// ] {
///     history.push_agent_event(&Decoded::<AgentEvent>::from_json(event)?);
/// }
/// assert_eq!(history.finish(), HistoryOutcome::Whole);
///
/// while let Some((index, call)) = history.next_call(0) {
///     let arguments = JsonDocument::parse(&call.input_json)?;
///     history.add_tool_result(index, format!("{}: 48.20", arguments.text("/symbol")?), false)?;
/// }
/// assert!(history.request(Dialect::Anthropic, r#"{"model":"example"}"#)?.contains("EXRB: 48.20"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct History {
    conversation: Conversation,
    reply: ReplyFold,
}

impl Default for History {
    fn default() -> Self {
        Self::new()
    }
}

impl History {
    /// An empty history.
    pub fn new() -> Self {
        Self {
            conversation: Conversation { id: uuid::Uuid::new_v4().to_string().into(), ..Default::default() },
            reply: ReplyFold::default(),
        }
    }

    /// Reads the body of a request in one of the six model formats or in AG-UI, so that it can be read, continued,
    /// or written in another. In its own format it goes back as it was.
    pub fn from_request(dialect: Dialect, json: &str) -> Result<Self, Error> {
        let conversation = format::read(dialect, json, Self::new().conversation)?;
        Ok(Self { conversation, reply: ReplyFold::default() })
    }

    /// Loads what [`to_json`](Self::to_json) saved.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        Ok(Self { conversation: saved::read(json)?, reply: ReplyFold::default() })
    }

    /// The saved form, with a format version. A turn that is still streaming is not in it.
    pub fn to_json(&self) -> String {
        saved::write(&self.conversation)
    }

    /// The messages and the totals, to draw. It takes time in proportion to the number of their parts.
    pub fn view(&self) -> HistoryView {
        view::view_of(&self.conversation)
    }

    /// The model that requests name.
    pub fn model(&self) -> &str {
        &self.conversation.model
    }

    /// Sets the model that requests name; "" for none. Gemini, Bedrock and AG-UI take none in the body.
    pub fn set_model(&mut self, name: &str) {
        self.conversation.model = name.into();
        self.conversation.note_change(Setting::Model);
    }

    /// Sets the system prompt; "" for none.
    pub fn set_instructions(&mut self, text: impl AsRef<[u8]>) {
        let text = as_text(text.as_ref());
        if text != self.conversation.instructions {
            self.conversation.instructions = text;
            self.conversation.note_change(Setting::Instructions);
        }
    }

    /// Offers a tool to the model, in place of any of that name. `schema_json` is a JSON Schema
    /// of its arguments, or "" if it takes none.
    pub fn add_tool(&mut self, name: &str, description: &str, schema_json: &str) -> Result<(), Error> {
        self.offer(tool_of(name, description, schema_json)?);
        Ok(())
    }

    fn offer(&mut self, tool: Tool) {
        self.conversation.options.allow_too(tool.name.clone());
        Arc::make_mut(&mut self.conversation.tools).add(tool);
        self.conversation.note_change(Setting::Tools);
    }

    /// Offers a tool that only one dialect has, such as a web search. `definition_json` goes into
    /// that dialect's list of tools as it is, and to no other.
    pub fn add_provider_tool(&mut self, dialect: Dialect, definition_json: &str) -> Result<(), Error> {
        format::check_dialect(dialect)?;
        let json = object_argument(definition_json, "the tool's definition")?;
        self.conversation.provider_tools.push(Native { dialect, json });
        self.conversation.note_change(Setting::Tools);
        Ok(())
    }

    /// Withdraws all tools. Their earlier calls and results stay.
    pub fn clear_tools(&mut self) {
        self.conversation.tools = Arc::default();
        self.conversation.provider_tools.clear();
        self.conversation.note_change(Setting::Tools);
    }

    /// It holds until the reply is finished.
    pub(crate) fn expect_reply_from(&mut self, provider: &str) {
        self.conversation.provider = provider.into();
    }

    /// Takes note of an event of the reply.
    pub fn push_agent_event(&mut self, event: &Decoded<AgentEvent>) {
        self.reply.push(&event.event, &mut self.conversation);
    }

    /// Takes note of a skipped frame. Its turn may have a hole, and is left out.
    pub fn push_bad_frame(&mut self) {
        self.reply.lose_frame();
    }

    /// Says that the reply's stream ended, and tells what became of its last turn.
    pub fn finish(&mut self) -> HistoryOutcome {
        // A second try at the same request is another run.
        self.conversation.take_serial();
        (self.conversation.provider, self.conversation.next_thinking) = Default::default();
        let reply = std::mem::take(&mut self.reply);
        if !reply.kept_last_turn {
            self.mark_question(EntryState::Asked);
        }
        reply.outcome()
    }

    /// In place of [`finish`](Self::finish), when the user has pressed Stop. It keeps the text that was pushed,
    /// as a stopped turn. If there was none, the question is not sent with a newer one.
    ///
    /// Results that were given stay. Calls that still wait get an error result, and questions are declined.
    pub fn keep_partial(&mut self) -> HistoryOutcome {
        let has_kept = self.reply.keep_open_turn(&mut self.conversation);
        let had_ended = self.reply.kept_last_turn;
        let outcome = self.finish();
        self.close_last_turn(STOPPED_BY_USER);
        if had_ended {
            return outcome;
        }
        self.mark_question(EntryState::Withdrawn);
        if has_kept { HistoryOutcome::Stopped } else { HistoryOutcome::Incomplete }
    }

    fn mark_question(&mut self, state: EntryState) {
        if let Some(question) = self.conversation.last_mut().filter(|last| last.is_users()) {
            question.state = state;
        }
    }

    /// The whole body of the next request. `settings_json` is an object whose members win over
    /// the history's own, such as `{"seed":7}`, or "".
    ///
    /// It refuses while a turn is streaming, a call has no result or a question has no answer, and
    /// where the format cannot carry an option or a file.
    pub fn request(&self, dialect: Dialect, settings_json: &str) -> Result<String, Error> {
        self.request_to(
            &Target { dialect, provider: "", habits: Habits::NONE, members: ObjectWriter::new() },
            settings_json,
        )
    }

    pub(crate) fn request_to(&self, target: &Target, settings_json: &str) -> Result<String, Error> {
        self.refuse_open_turn()?;
        let settings = if settings_json.is_empty() { "{}" } else { settings_json };
        let settings = object_argument(settings, "the settings")?;
        format::write(&self.conversation, target, ObjectWriter::copy_of(&settings, &[]))
    }

    fn refuse_open_turn(&self) -> Result<(), Error> {
        match self.reply.open {
            Some(_) => Err(Error::invalid_argument("a turn is still streaming: finish the reply first")),
            None => Ok(()),
        }
    }
}

pub(crate) fn object_argument(json: &str, what: &str) -> Result<Json, Error> {
    let refusal = |cause| Error::invalid_argument(format!("{what} must be a JSON object: {cause}"));
    Ok(ObjectWriter::parse(json.trim_start_matches('\u{FEFF}')).map_err(refusal)?.finish())
}

fn tool_of(name: &str, description: &str, schema_json: &str) -> Result<Tool, Error> {
    if name.is_empty() {
        return Err(Error::invalid_argument("a tool needs a name"));
    }
    let schema_json = if schema_json.is_empty() { format::OPEN_SCHEMA } else { schema_json };
    let schema = object_argument(schema_json, &format!("the schema of `{name}`"))?;
    Ok(Tool { name: name.into(), description: description.into(), schema, ..Tool::default() })
}
