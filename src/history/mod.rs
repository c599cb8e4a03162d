//! A conversation, written as the next request. No I/O.

mod conversation;
mod reply;
mod saved;
mod write;

use std::hash::{BuildHasher, RandomState};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::dialect::Dialect;
use crate::error::Error;
use crate::event::{AgentEvent, Decoded, HistoryOutcome, InputRequiredPayload, ToolCall};
use crate::field::{Json, Text};
use crate::json::write::ObjectWriter;
use conversation::{CallResult, Content, Conversation, Entry, ModelMessage, Native, Tool, UserPart};
use reply::ReplyFold;

/// The image types that the providers have in common.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// Keeps a conversation, and writes it as the next request to any provider.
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
        Self { conversation: Conversation { id: random_uuid(), ..Default::default() }, reply: ReplyFold::default() }
    }

    /// Sets the model that requests name; "" for none. Gemini, Bedrock and AG-UI take none in the body.
    pub fn set_model(&mut self, name: &str) {
        self.conversation.model = name.into();
    }

    /// Sets the system prompt; "" for none.
    pub fn set_instructions(&mut self, text: impl AsRef<[u8]>) {
        self.conversation.instructions = as_text(text.as_ref());
    }

    /// Offers a tool to the model, in place of any of that name. `schema_json` is a JSON Schema
    /// of its arguments, or "" if it takes none.
    pub fn add_tool(&mut self, name: &str, description: &str, schema_json: &str) -> Result<(), Error> {
        if name.is_empty() {
            return Err(Error::invalid_argument("a tool needs a name"));
        }
        let schema_json = if schema_json.is_empty() { r#"{"type":"object","properties":{}}"# } else { schema_json };
        let schema = object_argument(schema_json, &format!("the schema of `{name}`"))?;
        let tool = Tool { name: name.into(), description: description.into(), schema };
        match self.conversation.tools.iter_mut().find(|known| known.name == tool.name) {
            Some(known) => *known = tool,
            None => self.conversation.tools.push(tool),
        }
        Ok(())
    }

    /// Offers a tool that only one dialect has, such as a web search. `definition_json` goes into
    /// that dialect's list of tools as it is, and to no other.
    pub fn add_provider_tool(&mut self, dialect: Dialect, definition_json: &str) -> Result<(), Error> {
        write::check_dialect(dialect)?;
        let json = object_argument(definition_json, "the tool's definition")?;
        self.conversation.provider_tools.push(Native { dialect, json });
        Ok(())
    }

    /// Withdraws all tools. Their earlier calls and results stay.
    pub fn clear_tools(&mut self) {
        self.conversation.tools.clear();
        self.conversation.provider_tools.clear();
    }

    /// Adds text to the user's next message. Blank text is refused, as providers refuse it.
    pub fn add_user_text(&mut self, text: impl AsRef<[u8]>) -> Result<(), Error> {
        let text = as_text(text.as_ref());
        if text.trim().is_empty() {
            return Err(Error::invalid_argument("the user's text is blank"));
        }
        self.add_part(UserPart::Text(text))
    }

    /// Adds the bytes of a PNG, JPEG, GIF or WebP file to the user's next message.
    pub fn add_user_image(&mut self, mime_type: &str, bytes: &[u8]) -> Result<(), Error> {
        if !IMAGE_TYPES.contains(&mime_type) {
            let known = IMAGE_TYPES.join(", ");
            return Err(Error::invalid_argument(format!("the image's type is `{mime_type}`, and none of {known}")));
        }
        if bytes.is_empty() {
            return Err(Error::invalid_argument("the image is empty"));
        }
        self.add_part(UserPart::Image { mime_type: mime_type.into(), base64: BASE64_STANDARD.encode(bytes).into() })
    }

    fn add_part(&mut self, part: UserPart) -> Result<(), Error> {
        self.refuse_open_turn()?;
        match self.conversation.entries.last_mut() {
            Some(Entry { content: Content::User(parts), .. }) => parts.push(part),
            _ => self.conversation.push(Content::User(vec![part])),
        }
        Ok(())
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
        std::mem::take(&mut self.reply).outcome()
    }

    /// The last turn's first call without a result, at or after `call_index`, with its index.
    /// A turn that is still streaming, or was left out, has none.
    pub fn next_call(&self, call_index: usize) -> Option<(usize, &ToolCall)> {
        let mut calls = self.ended_turn()?.calls.iter().enumerate().skip(call_index);
        calls.find(|(_, call)| call.result.is_none()).map(|(index, call)| (index, &call.request))
    }

    /// Gives the result of the last turn's `tool_call` number `call_index`, from 0, in any order.
    pub fn add_tool_result(
        &mut self,
        call_index: usize,
        content: impl AsRef<[u8]>,
        is_error: bool,
    ) -> Result<(), Error> {
        self.set_result(call_index, CallResult { content: as_text(content.as_ref()), is_error })
    }

    fn set_result(&mut self, call_index: usize, output: CallResult) -> Result<(), Error> {
        let no_call = || Error::invalid_argument(format!("the last turn has no call {call_index}"));
        let turn = self.latest_turn().ok_or_else(no_call)?;
        let is_from_responses = turn.native_in(Dialect::OpenaiResponses).is_some();
        let call = turn.calls.get_mut(call_index).ok_or_else(no_call)?;
        if call.result.is_some() {
            let name = &call.request.name;
            return Err(Error::invalid_argument(format!("call {call_index}, to `{name}`, already has a result")));
        }
        if is_from_responses {
            write::check_result(&call.request.name, &output)?;
        }
        call.result = Some(output);
        Ok(())
    }

    /// As [`next_call`](Self::next_call), for the last turn's `input_required` events without an answer.
    pub fn next_question(&self, question_index: usize) -> Option<(usize, &InputRequiredPayload)> {
        let mut questions = self.ended_turn()?.questions.iter().enumerate().skip(question_index);
        questions.find(|(_, question)| question.answer.is_none()).map(|(index, question)| (index, &question.request))
    }

    /// Answers the last turn's `input_required` number `question_index`, from 0, with yes or no.
    pub fn add_approval(&mut self, question_index: usize, approved: bool) -> Result<(), Error> {
        self.add_answer(question_index, if approved { r#"{"approved":true}"# } else { r#"{"approved":false}"# })
    }

    /// Answers it with any JSON, as an AG-UI interrupt may ask; "" declines to answer.
    pub fn add_answer(&mut self, question_index: usize, answer_json: &str) -> Result<(), Error> {
        let answer = if answer_json.is_empty() { Some(Json::default()) } else { Json::new(answer_json) };
        let answer = answer.ok_or_else(|| Error::invalid_argument("the answer is not JSON"))?;
        let turn = self.latest_turn().filter(|turn| question_index < turn.questions.len());
        let turn =
            turn.ok_or_else(|| Error::invalid_argument(format!("the last turn has no question {question_index}")))?;
        if turn.native_in(Dialect::OpenaiResponses).is_some() && write::approval_in(&answer).is_none() {
            return Err(Error::invalid_argument("an approval of Responses can only be given or denied"));
        }
        let question = &mut turn.questions[question_index];
        if question.answer.is_some() {
            return Err(Error::invalid_argument(format!("question {question_index} already has an answer")));
        }
        question.answer = Some(answer);
        Ok(())
    }

    /// The whole body of the next request. `settings_json` is an object whose members win over
    /// the history's own, such as `{"temperature":0}`, or "".
    ///
    /// It refuses while a turn is streaming, a call has no result or a question has no answer.
    pub fn request(&self, dialect: Dialect, settings_json: &str) -> Result<String, Error> {
        self.refuse_open_turn()?;
        let settings = if settings_json.is_empty() { "{}" } else { settings_json };
        let settings = object_argument(settings, "the settings")?;
        write::request(&self.conversation, dialect, ObjectWriter::copy_of(&settings, &[]))
    }

    /// Forgets the signatures and reasoning of all turns so far. Call it before going on with
    /// another provider of the same dialect; a change of dialect needs no call.
    pub fn change_provider(&mut self) -> Result<(), Error> {
        self.refuse_open_turn()?;
        for turn in self.conversation.entries.iter_mut().filter_map(Entry::turn_mut) {
            turn.native = None;
        }
        Ok(())
    }

    /// How many exchanges there are. Each is a message of the user and all that follows until the next.
    pub fn num_exchanges(&self) -> usize {
        self.conversation.exchange_starts().count()
    }

    /// Drops the `count` oldest exchanges, but never the newest, and says how many went.
    pub fn drop_oldest(&mut self, count: usize) -> usize {
        let first_kept = self.conversation.exchange_starts().enumerate().take(count.saturating_add(1)).last();
        let (dropped, start) = first_kept.unwrap_or_default();
        self.conversation.entries.drain(..start);
        dropped
    }

    /// Takes back the newest exchange, as after a message that no provider will accept.
    pub fn drop_newest(&mut self) -> Result<(), Error> {
        self.refuse_open_turn()?;
        // No later event may take the turn before it for the one that just ended.
        self.reply = ReplyFold::default();
        let start = self.conversation.exchange_starts().next_back();
        self.conversation.entries.truncate(start.ok_or_else(|| Error::invalid_argument("the history is empty"))?);
        Ok(())
    }

    /// The saved form, with a format version. A turn that is still streaming is not in it.
    pub fn to_json(&self) -> String {
        saved::write(&self.conversation)
    }

    /// Loads what [`to_json`](Self::to_json) saved.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        Ok(Self { conversation: saved::read(json)?, reply: ReplyFold::default() })
    }

    fn ended_turn(&self) -> Option<&ModelMessage> {
        if self.reply.open.is_some() { None } else { self.conversation.last_turn() }
    }

    /// A program may run a tool as soon as its call comes, so this may be the open turn.
    fn latest_turn(&mut self) -> Option<&mut ModelMessage> {
        self.reply.open.as_mut().or_else(|| self.conversation.last_turn_mut())
    }

    fn refuse_open_turn(&self) -> Result<(), Error> {
        match self.reply.open {
            Some(_) => Err(Error::invalid_argument("a turn is still streaming: finish the reply first")),
            None => Ok(()),
        }
    }
}

/// NUL, and bytes that are not UTF-8, become U+FFFD.
fn as_text(bytes: &[u8]) -> Text {
    String::from_utf8_lossy(bytes).as_ref().into()
}

fn object_argument(json: &str, what: &str) -> Result<Json, Error> {
    let refusal = |cause| Error::invalid_argument(format!("{what} must be a JSON object: {cause}"));
    Ok(ObjectWriter::parse(json.trim_start_matches('\u{FEFF}')).map_err(refusal)?.finish())
}

/// A version 4 UUID. The system's random numbers seed `RandomState`, which spares a dependency.
fn random_uuid() -> Text {
    let random = RandomState::new();
    let hex = format!("{:016x}{:016x}", random.hash_one(0), random.hash_one(1));
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..]).into()
}
