//! A conversation as one dialect may see it: every call answered, and nothing of another provider.

use super::ids::{CallIds, IdRule};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::field::{Json, Text};
use crate::history::conversation::{CallResult, Content, Conversation, ModelMessage, Tool, UserPart};
use crate::json::write::ObjectWriter;

pub(super) struct Outline<'a> {
    pub conversation_id: &'a str,
    pub run_serial: u64,
    pub model: &'a str,
    /// "" where they are blank.
    pub instructions: &'a str,
    pub tools: &'a [Tool],
    pub provider_tools: Vec<ObjectWriter<'a>>,
    /// Each with its entry's serial number.
    pub messages: Vec<(u64, Message<'a>)>,
}

pub(super) enum Message<'a> {
    User(&'a [UserPart]),
    Model(AnsweredTurn<'a>),
}

pub(super) struct AnsweredTurn<'a> {
    pub text: &'a str,
    pub calls: Vec<AnsweredCall<'a>>,
    /// The turn as its provider wants it back, if that provider is the target.
    pub native: Option<&'a Json>,
    /// Each question's id and answer, if the target asked them.
    pub answers: Vec<(&'a str, &'a Json)>,
}

pub(super) struct AnsweredCall<'a> {
    /// Its id in this request.
    pub id: Text,
    /// Its id as it came.
    pub sent_id: &'a str,
    pub name: &'a str,
    input: &'a Json,
    pub result: &'a CallResult,
}

impl<'a> Outline<'a> {
    pub fn new(conversation: &'a Conversation, target: Dialect, rule: IdRule) -> Result<Self, Error> {
        let mut ids = CallIds::default();
        let mut messages = Vec::new();
        for entry in &conversation.entries {
            let message = match &entry.content {
                Content::User(parts) => Message::User(parts),
                Content::Model(turn) => Message::Model(AnsweredTurn::new(turn, target, rule, &mut ids)?),
            };
            messages.push((entry.serial, message));
        }
        let provider_tools = conversation.provider_tools.iter().filter(|tool| tool.dialect == target);
        Ok(Self {
            conversation_id: &conversation.id,
            run_serial: conversation.next_serial,
            model: &conversation.model,
            instructions: if is_blank(&conversation.instructions) { "" } else { &conversation.instructions },
            tools: &conversation.tools,
            provider_tools: provider_tools.filter_map(|tool| ObjectWriter::parse(&tool.json).ok()).collect(),
            messages,
        })
    }

    /// The program's tools as `define` writes them, and then the provider's own.
    pub fn all_tools(&self, define: fn(&'a Tool) -> ObjectWriter<'a>) -> Vec<ObjectWriter<'a>> {
        let mut tools: Vec<_> = self.tools.iter().map(define).collect();
        tools.extend_from_slice(&self.provider_tools);
        tools
    }
}

impl<'a> AnsweredTurn<'a> {
    fn new(turn: &'a ModelMessage, target: Dialect, rule: IdRule, ids: &mut CallIds) -> Result<Self, Error> {
        let native = turn.native_in(target);
        let mut calls = Vec::new();
        for (index, call) in turn.calls.iter().enumerate() {
            let (sent_id, name) = (&call.request.id, &call.request.name);
            let Some(result) = &call.result else {
                return Err(Error::invalid_argument(format!("call {index}, to `{name}`, has no result yet")));
            };
            let id = ids.assign(sent_id, rule, native.is_some());
            calls.push(AnsweredCall { id, sent_id, name, input: &call.request.input_json, result });
        }
        let mut answers = Vec::new();
        for (index, question) in turn.questions.iter().enumerate() {
            let Some(answer) = &question.answer else {
                let name = question.request.tool_name.or(&question.request.id);
                return Err(Error::invalid_argument(format!("question {index}, about `{name}`, has no answer yet")));
            };
            if native.is_some() {
                answers.push((question.request.id.as_str(), answer));
            }
        }
        Ok(Self { text: &turn.text, calls, native, answers })
    }

    pub fn native_object(&self) -> Option<ObjectWriter<'a>> {
        ObjectWriter::parse(self.native?).ok()
    }

    /// Pairs the calls among a native message's `parts` with this turn's own.
    ///
    /// `None` if their numbers differ, as when a program held an event back. The native form would
    /// then have a call without a result, so the neutral one must do.
    pub fn pair<'p>(
        &self,
        parts: &'p mut [ObjectWriter<'a>],
        is_call: &dyn Fn(&ObjectWriter) -> bool,
    ) -> Option<Vec<(&'p mut ObjectWriter<'a>, &AnsweredCall<'a>)>> {
        let calls: Vec<_> = parts.iter_mut().filter(|part| is_call(part)).collect();
        if calls.len() == self.calls.len() { Some(calls.into_iter().zip(&self.calls).collect()) } else { None }
    }
}

impl AnsweredCall<'_> {
    /// The arguments as an object, which is all that providers take. A framework's may be any JSON.
    pub fn arguments(&self) -> String {
        match self.input.as_str() {
            "" | "null" => "{}".into(),
            object if object.starts_with('{') => object.into(),
            other => ObjectWriter::new().json("input", other).finish().into(),
        }
    }

    /// The result for a dialect that has no flag for a failure.
    pub fn marked_result(&self) -> String {
        let mark = if self.result.is_error { "Error: " } else { "" };
        [mark, &self.result.content].concat()
    }

    /// The result for a place where blank text is refused.
    pub fn visible_result(&self) -> &str {
        if is_blank(&self.result.content) { "(no output)" } else { &self.result.content }
    }
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// `start`, and then a tool's name and description.
pub(super) fn named<'a>(start: ObjectWriter<'a>, tool: &'a Tool) -> ObjectWriter<'a> {
    start.text("name", &tool.name).text_if_any("description", &tool.description)
}

/// The texts among `parts`, as paragraphs.
pub(super) fn joined_text(parts: &[UserPart]) -> String {
    let mut texts = Vec::new();
    for part in parts {
        if let UserPart::Text(text) = part {
            texts.push(text.as_str());
        }
    }
    texts.join("\n\n")
}

/// A user's message whose `content` is a string, which every server takes, unless it has images.
pub(super) fn user_message<'a>(
    start: ObjectWriter<'a>,
    parts: &'a [UserPart],
    write_part: fn(&'a UserPart) -> ObjectWriter<'a>,
) -> ObjectWriter<'a> {
    if parts.iter().all(|part| matches!(part, UserPart::Text(_))) {
        return start.text("content", joined_text(parts));
    }
    start.list("content", parts.iter().map(write_part))
}

pub(super) fn data_url(mime_type: &str, base64: &str) -> String {
    format!("data:{mime_type};base64,{base64}")
}
