//! A history as typed structs, for a program to draw.

use super::call::KeptCall;
use super::conversation::{Conversation, Entry, HistoryRole};
use super::file::MessageFile;
use super::options::{Effort, ToolChoice};
use super::part::Part;
use crate::event::{StopReason, ToolCall, Usage};
use crate::field::{Json, List, Text};

/// What a part of a message is. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MessagePartKind {
    /// It has `text`.
    #[default]
    Text = 0,
    /// It has `file`.
    File = 1,
    /// It has the model's reasoning as `text`.
    Reasoning = 2,
    /// It has `call`.
    Call = 3,
    /// It has the `call` that it answers, and the result's `text`, `files` and `is_error`.
    Result = 4,
    /// Only the format that it was read from knows it. `text` has its name.
    Other = 5,
}

/// One part of a message.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MessagePart {
    /// Says which of the other members are set.
    pub kind: MessagePartKind,
    /// The text, the reasoning, or the text of a result.
    pub text: Text,
    /// The file.
    pub file: Option<Box<MessageFile>>,
    /// The call, with the id that it has in the history.
    pub call: Option<Box<ToolCall>>,
    /// The files of a result.
    pub files: List<Box<MessageFile>>,
    /// Whether the result says that the tool failed.
    pub is_error: bool,
}

/// One message of a history.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HistoryMessage {
    /// Who wrote it.
    pub role: HistoryRole,
    /// Its parts in order. The results of a turn's calls come last.
    pub parts: List<Box<MessagePart>>,
    /// Whether the next request has it. If not, it is only there to be read.
    pub is_sent: bool,
    /// The provider that a turn came from; "" if that is not known.
    pub provider: Text,
    /// The model that made a turn; "" if that is not known.
    pub model: Text,
    /// What a turn used and cost.
    pub usage: Box<Usage>,
    /// Why a turn ended. It is `cancelled` for one that the user stopped.
    pub stop_reason: StopReason,
    /// The provider's own word for that.
    pub raw_stop_reason: Text,
    /// The program's own JSON on this message; "" if it set none.
    pub data_json: Json,

    /// Whether the view's `summary` is sent in its place.
    pub is_summarised: bool,
}

/// A tool that a history offers.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HistoryTool {
    /// What the model calls it.
    pub name: Text,
    /// What it does.
    pub description: Text,
    /// The JSON Schema of its arguments; "" if a request that was read had none.
    pub schema_json: Json,
}

/// The options of a history. What is 0 or "" is not set.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HistoryOptions {
    /// How many tokens a reply may have.
    pub max_tokens: u32,
    /// Whether `temperature` is set, since it may be 0.
    pub has_temperature: bool,
    /// How freely the model picks its words.
    pub temperature: f64,
    /// Whether `top_p` is set.
    pub has_top_p: bool,
    /// The share of likely tokens that the model picks from.
    pub top_p: f64,
    /// The texts at which the model stops.
    pub stop_sequences: List<Text>,
    /// How hard the model should think.
    pub effort: Effort,
    /// How many tokens it may think for.
    pub thinking_budget: u32,
    /// Whether it must call a tool.
    pub tool_choice: ToolChoice,
    /// The tool of a named choice.
    pub chosen_tool: Text,
    /// Whether one turn may have several calls.
    pub allows_parallel_calls: bool,
    /// The JSON Schema that the answer must fit.
    pub output_schema_json: Json,
    /// False if the request that was read wants its reply in one piece.
    pub is_streamed: bool,
}

/// What a history holds.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HistoryView {
    /// The messages, oldest first. A turn that is still streaming is not among them.
    pub messages: List<Box<HistoryMessage>>,
    /// The model that requests name.
    pub model: Text,
    /// The system prompt.
    pub instructions: Text,
    /// What is sent in place of the oldest exchanges; "" if nothing is.
    pub summary: Text,
    /// What all turns have used and cost, also those that failed or were dropped.
    pub usage: Box<Usage>,
    /// The program's own JSON on the chat; "" if it set none.
    pub data_json: Json,
    /// The tools that it offers, without those that only one provider has.
    pub tools: List<Box<HistoryTool>>,
    /// What its requests ask for.
    pub options: Box<HistoryOptions>,
}

pub(super) fn view_of(conversation: &Conversation) -> HistoryView {
    let entries = conversation.entries.iter().enumerate();
    let offered = conversation.tools.all().iter().filter(|tool| conversation.options.allows(&tool.name));
    HistoryView {
        messages: entries.map(|(index, entry)| Box::new(message_of(entry, index, conversation))).collect(),
        model: conversation.model.clone(),
        instructions: conversation.instructions.clone(),
        summary: conversation.summary.clone(),
        usage: Box::new(conversation.usage.clone()),
        data_json: conversation.data.clone(),
        tools: offered
            .map(|it| {
                Box::new(HistoryTool {
                    name: it.name.clone(),
                    description: it.description.clone(),
                    schema_json: it.schema.clone(),
                })
            })
            .collect(),
        options: Box::new(options_of(conversation)),
    }
}

fn options_of(conversation: &Conversation) -> HistoryOptions {
    let options = &conversation.options;
    HistoryOptions {
        max_tokens: options.max_tokens.unwrap_or(0),
        has_temperature: options.temperature.is_some(),
        temperature: options.temperature.unwrap_or(0.0),
        has_top_p: options.top_p.is_some(),
        top_p: options.top_p.unwrap_or(0.0),
        stop_sequences: options.stop_sequences.iter().cloned().collect(),
        effort: options.effort,
        thinking_budget: options.thinking_budget.unwrap_or(0),
        tool_choice: options.tool_choice,
        chosen_tool: if options.tool_choice == ToolChoice::Named {
            options.chosen_tool().into()
        } else {
            Text::default()
        },
        allows_parallel_calls: !options.has_single_calls,
        output_schema_json: options.output_schema.clone(),
        is_streamed: conversation.source.as_ref().is_none_or(|source| source.delivery.is_streamed),
    }
}

fn message_of(entry: &Entry, index: usize, conversation: &Conversation) -> HistoryMessage {
    let of_text = |kind, text: &Text| MessagePart { kind, text: text.clone(), ..Default::default() };
    let mut calls = entry.calls.iter().map(|call| of_call(MessagePartKind::Call, call));
    let mut parts = Vec::new();
    for part in &entry.parts {
        parts.extend(match part {
            Part::Text(text) => Some(of_text(MessagePartKind::Text, text)),
            Part::Reasoning(text) => Some(of_text(MessagePartKind::Reasoning, text)),
            Part::Foreign(name) => Some(of_text(MessagePartKind::Other, name)),
            Part::File(file) => Some(MessagePart {
                kind: MessagePartKind::File,
                file: Some(Box::new(file.clone())),
                ..Default::default()
            }),
            Part::Call => calls.next(),
        });
    }
    parts.extend(calls);
    parts.extend(entry.calls.iter().filter_map(result_of));
    let origin = entry.origin.clone();
    HistoryMessage {
        role: entry.role,
        parts: parts.into_iter().map(Box::new).collect(),
        is_sent: conversation.is_sent(index),
        is_summarised: conversation.is_left_out(index) && !conversation.summary.is_empty(),
        provider: origin.provider,
        model: origin.model,
        usage: Box::new(origin.usage),
        stop_reason: origin.stop_reason,
        raw_stop_reason: origin.raw_stop_reason,
        data_json: entry.data.clone(),
    }
}

fn of_call(kind: MessagePartKind, call: &KeptCall) -> MessagePart {
    let call = ToolCall { id: call.id.clone(), ..(*call.request).clone() };
    MessagePart { kind, call: Some(Box::new(call)), ..Default::default() }
}

fn result_of(call: &KeptCall) -> Option<MessagePart> {
    let output = call.result()?;
    Some(MessagePart {
        text: output.shared_text(),
        files: output.files().cloned().map(Box::new).collect(),
        is_error: output.is_error,
        ..of_call(MessagePartKind::Result, call)
    })
}
