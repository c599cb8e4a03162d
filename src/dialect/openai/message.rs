//! The turn as a Chat Completions server wants it back.

use super::reasoning::SignedReasoning;
use crate::dialect::provider::Turn;
use crate::field::{Json, Text};
use crate::json::write::ObjectWriter;

/// Each server takes reasoning back in the form in which it sent it, and may refuse any other.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum ReasoningForm {
    #[default]
    None,
    ReasoningContent,
    Reasoning,
    ThinkingPart,
}

/// What the message needs beside the turn's text and calls.
#[derive(Default)]
pub(super) struct ToSendBack {
    pub reasoning_form: ReasoningForm,
    pub reasoning_opaque: Text,
    pub details: SignedReasoning,
    pub thinking_blocks: SignedReasoning,
    pub extra_content: Json,
    /// The words of a spoken answer. They go back as text, since its id soon expires.
    pub spoken: Text,
}

impl ToSendBack {
    pub fn message(&self, turn: &Turn, reasoning_part: Option<usize>) -> Json {
        let text = if turn.answer.as_str().is_empty() { &self.spoken } else { turn.answer.as_str() };
        let block = reasoning_part.and_then(|part_index| turn.parts()[part_index].whole_reasoning());
        let reasoning = block.map_or("", |block| &block.text);
        let details: Vec<_> = self.details.write().collect();
        let message = ObjectWriter::of_role("assistant").text_if_any("content", text);
        let message = match self.reasoning_form {
            ReasoningForm::ReasoningContent => message.text("reasoning_content", reasoning),
            // The details have the same text, with its signature.
            ReasoningForm::Reasoning if details.is_empty() => message.text_if_any("reasoning", reasoning),
            ReasoningForm::ThinkingPart if !reasoning.is_empty() => {
                let text_part = |text| ObjectWriter::of_type("text").text("text", text);
                let thinking = ObjectWriter::of_type("thinking").list("thinking", [text_part(reasoning)]);
                message.list("content", [thinking].into_iter().chain((!text.is_empty()).then(|| text_part(text))))
            }
            _ => message,
        };
        let calls = turn.parts().iter().filter_map(|part| {
            let call = part.accepted_call()?;
            Some(call.as_function(&call.input).json("extra_content", &part.sent))
        });
        message
            .text_if_any("reasoning_opaque", &self.reasoning_opaque)
            .list_if_any("reasoning_details", details)
            .list_if_any("thinking_blocks", self.thinking_blocks.write())
            .json("extra_content", &self.extra_content)
            .list_if_any("tool_calls", calls)
            .finish()
    }
}
