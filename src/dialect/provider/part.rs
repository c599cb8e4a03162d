//! One piece of a turn, kept until the turn's message is written.

use std::ops::Range;

use super::call::StreamedCall;
use crate::dialect::sink::Out;
use crate::event::{AgentEvent, CitationPayload, ReasoningBlock, ReasoningBlockKind, ThinkingSignedPayload};
use crate::field::{Json, Text};

pub(crate) struct Part {
    pub body: Body,
    /// What the dialect must send back with it, as it came.
    pub sent: Json,
    /// A signature that belongs to the part as a whole.
    pub signature: Text,
    /// It was cut off or may have a hole, and so is left out.
    pub is_void: bool,
    pub is_closed: bool,
    /// How many frames of the turn had been lost when it began.
    pub(super) lost_frames: u64,
}

pub(crate) enum Body {
    Text(TextPart),
    Reasoning(ReasoningBlock),
    Call(Box<StreamedCall>),
    /// Only `sent` matters.
    Verbatim,
}

#[derive(Default)]
pub(crate) struct TextPart {
    /// Where its text lies in the turn's: in one stretch, unless parts interleave.
    pub(super) stretches: Vec<Range<usize>>,
    /// Citations that come ahead of the text that they are about.
    pub citations: Vec<CitationPayload>,
}

impl Body {
    pub fn text() -> Self {
        Self::Text(TextPart::default())
    }

    pub fn reasoning(kind: ReasoningBlockKind) -> Self {
        Self::Reasoning(ReasoningBlock { kind, ..Default::default() })
    }
}

impl Part {
    pub(super) fn new(body: Body, lost_frames: u64) -> Self {
        Self { body, sent: Json::default(), signature: Text::default(), is_void: false, is_closed: false, lost_frames }
    }

    pub fn whole_reasoning(&self) -> Option<&ReasoningBlock> {
        match &self.body {
            Body::Reasoning(block) if !self.is_void => Some(block),
            _ => None,
        }
    }

    /// The call, if it is one that was offered or that the server runs.
    pub fn accepted_call(&self) -> Option<&StreamedCall> {
        match &self.body {
            Body::Call(call) if !call.input.is_empty() => Some(call),
            _ => None,
        }
    }

    /// For a part that has just ended.
    pub fn give_signature(&self, dialect: &str, out: &mut Out) {
        if let Some(block) = self.whole_reasoning().filter(|it| it.signature.is_some() || !it.data.is_empty()) {
            out.emit(AgentEvent::ThinkingSigned(ThinkingSignedPayload {
                block: Box::new(block.clone()),
                dialect: dialect.into(),
            }));
        }
    }
}
