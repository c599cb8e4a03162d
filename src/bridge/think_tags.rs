//! Reads a leading `<think>…</think>` as reasoning, however the deltas cut the tags.

use super::bridged::Bridge;
use crate::dialect::{GatherBudget, Sink};
use crate::event::{AgentEvent, ReasoningBlock, ReasoningBlockKind, ReasoningCompletePayload};
use crate::field::{Json, Text};

const OPENING: &str = "<think>";
const CLOSING: &str = "</think>";
/// After more white space than this, the text is taken to have no tag.
const LONGEST_LEAD: usize = 256;

type Out = Sink<AgentEvent>;

#[derive(Default)]
pub(crate) struct ThinkTags {
    phase: Phase,
    /// Text that may yet turn out to be a tag.
    held: String,
    reasoning: Text,
    budget: GatherBudget,
    /// How many bytes of the turn's text were no answer. Citations count them too.
    removed: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Start,
    Inside,
    /// The white space after the closing tag is no part of the answer.
    AfterTag,
    Answer,
}

impl Bridge for ThinkTags {
    type From = AgentEvent;
    type To = AgentEvent;

    fn translate(&mut self, mut event: AgentEvent, _: &Json, ends_run: bool, out: &mut Out) {
        match &mut event {
            AgentEvent::TextDelta(piece) if self.phase != Phase::Answer => return self.read(&piece.delta, out),
            AgentEvent::TextDelta(piece) if !ends_run => return out.text(std::mem::take(&mut piece.delta)),
            AgentEvent::TurnStart(_) => {
                self.finish(out);
                *self = Self::default();
            }
            AgentEvent::Citation(citation) => {
                citation.start = citation.start.saturating_sub(self.removed);
                citation.end = citation.end.saturating_sub(self.removed);
            }
            AgentEvent::ReasoningComplete(done) => {
                self.finish(out);
                done.blocks.extend(self.take_block());
            }
            AgentEvent::TurnEnd(_) => {
                self.finish(out);
                if let Some(block) = self.take_block() {
                    out.emit(AgentEvent::ReasoningComplete(ReasoningCompletePayload { blocks: vec![block].into() }));
                }
            }
            // The answer is said again there, with its tags.
            AgentEvent::Complete(end) if self.removed > 0 => {
                if let Some((_, answer)) = end.result.answer.split_once(CLOSING) {
                    end.result.answer = answer.trim_start().into();
                }
            }
            AgentEvent::Error(_) => self.finish(out),
            _ => {}
        }
        out.emit_ending_if(ends_run, event);
    }

    /// What is held was no tag after all.
    fn finish(&mut self, out: &mut Out) {
        let held = std::mem::take(&mut self.held);
        if self.phase == Phase::Inside { self.think(&held, out) } else { out.text(held.into()) }
    }
}

impl ThinkTags {
    fn read(&mut self, delta: &str, out: &mut Out) {
        let text = std::mem::take(&mut self.held) + delta;
        let mut rest = text.as_str();
        if self.phase == Phase::Start {
            if let Some(inside) = rest.trim_start().strip_prefix(OPENING) {
                self.phase = Phase::Inside;
                rest = inside;
            } else if OPENING.starts_with(rest.trim_start()) && rest.len() <= LONGEST_LEAD {
                self.held = text;
                return;
            }
        }
        if self.phase == Phase::Inside {
            let Some((reasoning, after)) = rest.split_once(CLOSING) else {
                let tag_start = rest.rfind('<').filter(|&at| CLOSING.starts_with(&rest[at..])).unwrap_or(rest.len());
                self.think(&rest[..tag_start], out);
                self.held = rest[tag_start..].to_owned();
                self.removed += (text.len() - self.held.len()) as u64;
                return;
            };
            self.think(reasoning, out);
            self.phase = Phase::AfterTag;
            rest = after;
        }
        if self.phase == Phase::AfterTag {
            rest = rest.trim_start();
        }
        self.removed += (text.len() - rest.len()) as u64;
        if !rest.is_empty() {
            self.phase = Phase::Answer;
            out.text(rest.into());
        }
    }

    fn think(&mut self, text: &str, out: &mut Out) {
        let text = Text::from(text);
        if self.budget.take(text.len(), "the turn's reasoning", out) {
            self.reasoning.append(&text);
        }
        out.thinking(text);
    }

    fn take_block(&mut self) -> Option<ReasoningBlock> {
        let text = std::mem::take(&mut self.reasoning);
        let is_whole = !text.trim().is_empty() && !self.budget.is_spent();
        is_whole.then(|| ReasoningBlock { kind: ReasoningBlockKind::Plain, text, ..Default::default() })
    }
}
