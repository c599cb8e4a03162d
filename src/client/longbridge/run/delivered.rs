//! What the caller was given, so that a replay of the run gives it only the rest.

use std::collections::HashMap;

use crate::decoder::DEFAULT_LIMIT;
use crate::event::{ConversationStreamEvent, ConversationStreamEventKind, MessageRole, OtherPayload};
use crate::field::Text;
use crate::stream::StreamItem;

/// What an event that is not text costs against the limit, beside its key.
const ENTRY_BYTES: usize = 64;

#[derive(Default)]
pub(super) struct Delivered {
    message_id: Option<Text>,
    answer: Track,
    reasoning: Track,
    /// All else is counted, by kind (none for a bad frame) and id.
    tallies: HashMap<(Option<ConversationStreamEventKind>, Text), Tally>,
    /// Steps that the caller saw start, and that the replay has not reached yet.
    steps_ahead: usize,
    steps: usize,
    /// The replay so far, while it may yet contradict what was delivered.
    held: Option<Vec<StreamItem>>,
    held_bytes: usize,
    /// How much was noted, in bytes. Past the limit nothing more is, and recovery is off.
    pub size: usize,
}

/// Delivered text, and how far into it the current stream has come. Replays cut text anew.
#[derive(Default)]
struct Track {
    delivered: String,
    reached: usize,
}

#[derive(Default)]
struct Tally {
    delivered: usize,
    reached: usize,
}

enum Handling {
    Deliver,
    /// Deliver the message without this many bytes at its start.
    Trim(usize),
    Skip,
    Contradiction,
}

/// The replay contradicted what was delivered, and was too long to keep. It must be asked for again.
pub(super) struct ReplayNotKept;

impl Delivered {
    pub fn is_complete(&self) -> bool {
        self.size <= DEFAULT_LIMIT
    }

    /// A replay begins.
    pub fn rewind(&mut self) {
        self.answer.reached = 0;
        self.reasoning.reached = 0;
        self.steps_ahead = self.steps;
        for tally in self.tallies.values_mut() {
            tally.reached = 0;
        }
        self.held = Some(Vec::new());
        self.held_bytes = 0;
    }

    /// Puts into `batch` whatever of `item` the caller has not seen.
    pub fn admit(&mut self, mut item: StreamItem, batch: &mut Vec<StreamItem>) -> Result<(), ReplayNotKept> {
        if !self.is_complete() {
            batch.push(item);
            return Ok(());
        }
        let handling = self.judge(&item);
        self.hold(&item);
        match (handling, item.as_mut().map(|decoded| &mut decoded.event)) {
            (Handling::Skip, _) => {}
            (Handling::Trim(seen), Ok(ConversationStreamEvent::Message(message))) => {
                message.text = message.text[seen..].into();
                batch.push(item);
            }
            (Handling::Contradiction, _) => {
                let replay = self.restart(batch).ok_or(ReplayNotKept)?;
                return replay.into_iter().try_for_each(|item| self.admit(item, batch));
            }
            _ => batch.push(item),
        }
        if self.held.is_some() && self.is_caught_up() {
            self.held = None;
        }
        Ok(())
    }

    /// Whether the current stream brought less of the answer than the caller has, or none.
    pub fn stream_lacks_answer(&self) -> bool {
        self.is_complete() && (self.answer.reached == 0 || self.answer.reached < self.answer.delivered.len())
    }

    /// Delivers what the whole `answer` has beyond the text that was streamed.
    pub fn complete_answer(&mut self, answer: &str, resumed: bool, batch: &mut Vec<StreamItem>) {
        if answer.is_empty() {
            return;
        }
        let rest = match self.answer.end_within(answer, resumed) {
            Some(end) => &answer[end..],
            None => {
                self.restart(batch);
                answer
            }
        };
        if !rest.is_empty() {
            batch.push(Ok(ConversationStreamEvent::plain_message(&"answer".into(), rest.into()).into()));
        }
        // Noted, so that a further outcome does not bring it again.
        self.answer.delivered.push_str(rest);
        self.answer.reached = self.answer.delivered.len();
    }

    pub fn has_answer(&self) -> bool {
        !self.answer.delivered.is_empty()
    }

    /// Whether `answer` is no more than the start of what was delivered.
    pub fn already_has(&self, answer: &str) -> bool {
        self.answer.delivered.starts_with(answer)
    }

    /// Tells the caller to forget the run. Gives the replay so far, if it was kept.
    fn restart(&mut self, batch: &mut Vec<StreamItem>) -> Option<Vec<StreamItem>> {
        batch.push(Ok(ConversationStreamEvent::Other(OtherPayload::stream_restarted()).into()));
        std::mem::take(self).held
    }

    fn is_caught_up(&self) -> bool {
        self.steps_ahead == 0
            && [&self.answer, &self.reasoning].iter().all(|track| track.reached == track.delivered.len())
    }

    fn hold(&mut self, item: &StreamItem) {
        let Some(held) = &mut self.held else { return };
        held.push(item.clone());
        self.held_bytes += size_of::<StreamItem>() + item.as_ref().map_or(0, |decoded| decoded.raw_json.len());
        if self.held_bytes > DEFAULT_LIMIT {
            self.held = None;
        }
    }

    fn judge(&mut self, item: &StreamItem) -> Handling {
        let Ok(decoded) = item else { return self.count(None, &Text::default(), false) };
        let none = &Text::default();
        let (id, starts_step) = match &decoded.event {
            ConversationStreamEvent::Ping => return Handling::Deliver,
            ConversationStreamEvent::ChatStarted(it) => {
                let earlier = self.message_id.replace(it.message_id.clone());
                if self.held.is_some() && earlier.is_some_and(|earlier| earlier != it.message_id) {
                    return Handling::Contradiction;
                }
                (&it.message_id, false)
            }
            ConversationStreamEvent::Message(message) => match message.role() {
                MessageRole::Answer if !message.text.is_empty() => {
                    return self.answer.follow(&message.text, &mut self.size);
                }
                MessageRole::Reasoning if !message.text.is_empty() => {
                    return self.reasoning.follow(&message.text, &mut self.size);
                }
                _ => (message.stage_title.or(&message.message_type), false),
            },
            ConversationStreamEvent::NodeToolUseStarted(it) => (&it.tool_use_id, true),
            ConversationStreamEvent::SubagentStarted(it) => (&it.tool_use_id, true),
            ConversationStreamEvent::AgentToolStarted(it) => (&it.tool_use_id, true),
            ConversationStreamEvent::NodeToolUseFinished(it) => (&it.tool_use_id, false),
            ConversationStreamEvent::SubagentFinished(it) => (&it.tool_use_id, false),
            ConversationStreamEvent::AgentToolFinished(it) => (&it.tool_use_id, false),
            ConversationStreamEvent::SubagentProgress(it) => (&it.parent_tool_call_id, false),
            ConversationStreamEvent::AgentToolProgress(it) => (&it.parent_tool_call_id, false),
            ConversationStreamEvent::ChatTitleUpdated(it) => (&it.title, false),
            ConversationStreamEvent::Other(it) => (&it.name, false),
            _ => (none, false),
        };
        self.count(Some(decoded.event.kind()), id, starts_step)
    }

    fn count(&mut self, kind: Option<ConversationStreamEventKind>, id: &Text, starts_step: bool) -> Handling {
        let tally = self.tallies.entry((kind, id.clone())).or_default();
        tally.reached += 1;
        if tally.reached <= tally.delivered {
            self.steps_ahead -= usize::from(starts_step);
            return Handling::Skip;
        }
        if starts_step && self.steps_ahead > 0 {
            return Handling::Contradiction;
        }
        tally.delivered += 1;
        self.steps += usize::from(starts_step);
        self.size += ENTRY_BYTES + id.len();
        Handling::Deliver
    }
}

impl Track {
    /// Where the delivered text ends in the `whole` of it, if that is beyond doubt.
    fn end_within(&self, whole: &str, resumed: bool) -> Option<usize> {
        let delivered = self.delivered.as_str();
        // Checked first, since a search reads all of `delivered`, however short `whole` is.
        if delivered.len() > whole.len() {
            return None;
        }
        if !resumed {
            return whole.starts_with(delivered).then_some(delivered.len());
        }
        // The whole may begin with text from before the interrupt.
        let start = whole.find(delivered)?;
        (whole.rfind(delivered) == Some(start)).then_some(start + delivered.len())
    }

    fn follow(&mut self, piece: &str, size: &mut usize) -> Handling {
        let ahead = &self.delivered.as_bytes()[self.reached..];
        let seen = ahead.len().min(piece.len());
        if ahead[..seen] != piece.as_bytes()[..seen] {
            return Handling::Contradiction;
        }
        self.delivered.push_str(&piece[seen..]);
        self.reached += piece.len();
        *size += piece.len() - seen;
        match seen {
            0 => Handling::Deliver,
            _ if seen == piece.len() => Handling::Skip,
            _ => Handling::Trim(seen),
        }
    }
}
