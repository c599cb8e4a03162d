//! The account of a reply: its blocks so far, in the form that no format owns.

use std::ops::Range;
use std::time::{Duration, SystemTime};

use crate::event::{MediaPayload, Usage};
use crate::field::{Json, Text};
use crate::history::Asked;

pub(super) struct Reply {
    pub asked: Asked,
    /// Random. The ids that are made up have it.
    pub token: String,
    pub id: Text,
    pub model: Text,
    pub created: Duration,
    /// What the model has read, where that is known at the start.
    pub early_input_tokens: u64,
    pub usage: Usage,
    pub text: String,
    pub thinking: String,
    pub blocks: Vec<Block>,
    pub citations: Vec<Citation>,
}

pub(super) enum Block {
    /// Its place in the reply's text.
    Text(Range<usize>),
    /// Its place in the reply's thinking.
    Thinking(Range<usize>, Seal),
    Call(Call),
    Media(MediaPayload),
}

/// What a client must send back with a block of thinking.
#[derive(Default)]
pub(super) struct Seal {
    /// As this format's own service gave it, or else packed. It is "" if there is none.
    pub signature: Text,
    /// The signature is all that there is of the block.
    pub is_redacted: bool,
}

/// As the client has declared its tool.
#[derive(Clone)]
pub(super) struct Call {
    pub id: Text,
    /// The id by which the source's events know it.
    pub source_id: Text,
    pub name: Text,
    pub namespace: Text,
    /// An object.
    pub arguments: Json,
    pub takes_free_text: bool,
    /// Gemini's.
    pub signature: Text,
}

pub(super) struct Citation {
    pub url: Text,
    pub title: Text,
    /// In the reply's text.
    pub span: Range<usize>,
}

/// An ending that a format can tell without an error.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    Answered,
    Calls,
    OutOfTokens,
    Refused,
    /// Only for a format that tells of a run.
    Paused,
}

impl Reply {
    pub fn new(asked: Asked) -> Self {
        let token = uuid::Uuid::new_v4().simple().to_string()[20..].to_owned();
        Self {
            id: token.as_str().into(),
            model: asked.model.or(&"unknown".into()).clone(),
            created: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
            early_input_tokens: 0,
            usage: Usage::default(),
            text: String::new(),
            thinking: String::new(),
            blocks: Vec::new(),
            citations: Vec::new(),
            asked,
            token,
        }
    }

    pub fn last(&self) -> &Block {
        &self.blocks[self.last_index()]
    }

    pub fn last_index(&self) -> usize {
        self.blocks.len() - 1
    }

    /// "" for a block that has neither text nor thinking.
    pub fn words_of(&self, block: &Block) -> &str {
        match block {
            Block::Text(place) => &self.text[place.clone()],
            Block::Thinking(place, _) => &self.thinking[place.clone()],
            Block::Call(_) | Block::Media(_) => "",
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.blocks.iter().filter_map(|block| if let Block::Call(call) = block { Some(call) } else { None })
    }

    pub fn total_input_tokens(&self) -> u64 {
        self.usage.total_input_tokens
    }

    pub fn total_output_tokens(&self) -> u64 {
        self.usage.total_output_tokens
    }

    pub fn total_tokens(&self) -> u64 {
        self.total_input_tokens().saturating_add(self.total_output_tokens())
    }

    /// No part of a count is larger than the count, whatever the source has said.
    pub fn cached_tokens(&self) -> u64 {
        self.usage.cache_read_tokens.min(self.total_input_tokens())
    }

    pub fn cache_write_tokens(&self) -> u64 {
        self.usage.cache_write_tokens.min(self.total_input_tokens() - self.cached_tokens())
    }

    pub fn reasoning_tokens(&self) -> u64 {
        self.usage.reasoning_tokens.min(self.total_output_tokens())
    }

    /// The citations that start in this part of the text, with their spans in its characters.
    pub fn citations_in(&self, place: Range<usize>) -> impl Iterator<Item = (&Citation, Range<usize>)> {
        let Range { start, end } = place;
        let chars_to = move |at: usize| self.text[start..at.min(end)].chars().count();
        let is_inside = move |at: usize| (start..end).contains(&at) || (at == end && end == self.text.len());
        let inside = self.citations.iter().filter(move |citation| is_inside(citation.span.start));
        inside.map(move |citation| (citation, chars_to(citation.span.start)..chars_to(citation.span.end)))
    }
}
