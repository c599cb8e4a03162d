//! A run that is under way, as conversation events. To the decoders' bridge it adds what only a live stream has:
//! an opening, times, and questions that can be answered at once.

use std::collections::HashMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::bridged::Bridge;
use super::to_conversation::ToConversation;
use crate::dialect::{Output, Sink};
use crate::event::{
    AgentEvent, CitationPayload, ConversationStreamEvent as Event, Decoded, HumanInteraction, InputRequiredPayload,
    Interrupt, Reference, TurnStartPayload, WorkflowStartedInputs, WorkflowStartedPayload,
};
use crate::field::{Json, List, Text};
use crate::time_text::rfc_3339;

const TURN_BREAK: &str = "\n\n";

/// What the source knows of its run before the first event.
#[derive(Default)]
pub(crate) struct Opening {
    pub chat_uid: Text,
    pub query: Text,
}

pub(crate) struct LiveBridge {
    bridge: ToConversation,
    out: Sink<Event>,
    opening: Opening,
    has_opened: bool,
    raw_json: Text,
    /// Since the epoch, when the last event was taken.
    now: Duration,
    iteration: i32,
    thinking_began: Duration,
    step_began: HashMap<Text, Duration>,
    references: List<Reference>,
    cited: HashMap<Text, usize>,
    seam: Seam,
}

/// Where the text of one turn meets that of the next.
#[derive(Default)]
struct Seam {
    ends_in_word: bool,
    is_due: bool,
    has_break: bool,
}

impl LiveBridge {
    pub fn new(opening: Opening) -> Self {
        Self {
            bridge: ToConversation::new(),
            // The source has limits of its own.
            out: Sink::new(usize::MAX),
            opening,
            has_opened: false,
            raw_json: Text::default(),
            now: Duration::ZERO,
            iteration: 0,
            thinking_began: Duration::ZERO,
            step_began: HashMap::new(),
            references: List::default(),
            cited: HashMap::new(),
            seam: Seam::default(),
        }
    }

    pub fn is_ready(&self) -> bool {
        !self.out.queue.is_empty()
    }

    pub fn take(&mut self, Decoded { mut event, raw_json, ends_run, .. }: Decoded<AgentEvent>, now: SystemTime) {
        (self.raw_json, self.now) = (raw_json, now.duration_since(UNIX_EPOCH).unwrap_or_default());
        if !std::mem::replace(&mut self.has_opened, true) {
            self.open(&event);
        }
        match &mut event {
            AgentEvent::TurnStart(_) => {
                self.iteration = self.iteration.saturating_add(1);
                (self.seam.is_due, self.seam.has_break) = (true, false);
            }
            AgentEvent::TextDelta(piece) => self.seam.join(&mut piece.delta),
            AgentEvent::Citation(citation) => self.cite(citation),
            AgentEvent::InputRequired(question) => return self.ask(question),
            _ => {}
        }
        self.bridge.translate(event, &Json::default(), ends_run, &mut self.out);
    }

    fn open(&mut self, first: &AgentEvent) {
        let mut start =
            if let AgentEvent::TurnStart(start) = first { start.clone() } else { TurnStartPayload::default() };
        self.opening.chat_uid = start.chat_uid.or(&self.opening.chat_uid).clone();
        let Opening { chat_uid, query } = &self.opening;
        (start.chat_uid, start.is_plain_text) = (chat_uid.clone(), true);
        if start.id.is_empty() {
            start.id = uuid::Uuid::new_v4().to_string().into();
        }
        let (chat_uid, message_id, query) = (chat_uid.clone(), start.id.clone(), query.clone());
        let inputs = Box::new(WorkflowStartedInputs { chat_uid, message_id, query, ..Default::default() });
        self.bridge.translate(AgentEvent::TurnStart(start), &Json::default(), false, &mut self.out);
        self.out.emit(Event::WorkflowStarted(WorkflowStartedPayload { inputs, ..Default::default() }));
    }

    fn ask(&mut self, question: &InputRequiredPayload) {
        let asked = HumanInteraction { tool_call_id: question.tool_use_id.clone(), ..question.into() };
        let (interactions, details) = ([asked].into_iter().collect(), question.details.clone());
        let interrupt = Interrupt { interactions, goes_on: true, details, ..Default::default() };
        self.out.emit(Event::HumanInteractionRequired(interrupt.into()));
    }

    /// The sources have the numbers that a transcript gives them.
    fn cite(&mut self, citation: &mut CitationPayload) {
        if self.seam.has_break && citation.start < citation.end {
            citation.start = citation.start.saturating_add(TURN_BREAK.len() as u64);
            citation.end = citation.end.saturating_add(TURN_BREAK.len() as u64);
        }
        let identity = citation.url.or(&citation.title).or(&citation.quote);
        self.cited.entry(identity.clone()).or_insert_with(|| {
            let index = i32::try_from(self.references.len() + 1).unwrap_or(i32::MAX);
            let (title, url) = (citation.title.clone(), citation.url.clone());
            self.references.push(Reference { index, original_index: index, title, url, ..Default::default() });
            self.references.len()
        });
    }

    pub fn next(&mut self) -> Option<Decoded<Event>> {
        let Output::Event { mut event, ends_run } = self.out.pop()? else { return None };
        self.fill_in(&mut event);
        Some(Decoded { event, raw_json: self.raw_json.clone(), run_id: Text::default(), ends_run })
    }

    fn fill_in(&mut self, event: &mut Event) {
        let seconds = self.now.as_secs() as i64;
        match event {
            Event::Message(it) => it.started_at = seconds,
            Event::WorkflowStarted(it) => it.started_at = seconds,
            Event::ThinkingStarted(it) => (it.started_at, self.thinking_began) = (seconds, self.now),
            Event::ThinkingFinished(it) => {
                (it.finished_at, it.elapsed_time) =
                    (seconds, self.now.saturating_sub(self.thinking_began).as_secs() as i32);
            }
            Event::NodeToolUseStarted(it) => {
                (it.started_at, it.iteration) = (self.begin_step(&it.tool_use_id), self.iteration)
            }
            Event::NodeToolUseFinished(it) => {
                ((it.started_at, it.elapsed_time), it.iteration) = (self.end_step(&it.tool_use_id), self.iteration);
            }
            Event::SubagentStarted(it) => it.started_at = self.begin_step(&it.tool_use_id),
            Event::SubagentProgress(it) => it.started_at = seconds,
            Event::SubagentFinished(it) => (it.started_at, it.elapsed_time) = self.end_step(&it.tool_use_id),
            Event::AgentToolStarted(it) => it.started_at = self.begin_step(&it.tool_use_id),
            Event::AgentToolProgress(it) => it.started_at = seconds,
            Event::AgentToolFinished(it) => (it.started_at, it.elapsed_time) = self.end_step(&it.tool_use_id),
            Event::PlanChanged(it) => it.started_at = seconds,
            Event::ContextCompressStarted(it) => it.started_at = rfc_3339(self.now).into(),
            Event::ContextCompressFinished(it) => it.created_at = rfc_3339(self.now).into(),
            Event::ChatFinished(it) => it.chat_uid = self.opening.chat_uid.clone(),
            Event::HumanInteractionRequired(it) => it.chat_uid = self.opening.chat_uid.clone(),
            Event::WorkflowFinished(it) => {
                (it.chat_uid, it.references) = (self.opening.chat_uid.clone(), std::mem::take(&mut self.references));
            }
            _ => {}
        }
    }

    fn begin_step(&mut self, id: &Text) -> i64 {
        self.step_began.insert(id.clone(), self.now);
        self.now.as_secs() as i64
    }

    /// When it began, and how long it took.
    fn end_step(&mut self, id: &Text) -> (i64, f64) {
        let began = self.step_began.remove(id).unwrap_or(self.now);
        (began.as_secs() as i64, self.now.saturating_sub(began).as_secs_f64())
    }
}

impl Seam {
    /// As in a transcript, a blank line goes between two turns that would else run on.
    fn join(&mut self, piece: &mut Text) {
        if std::mem::take(&mut self.is_due) && self.ends_in_word && !piece.starts_with(char::is_whitespace) {
            *piece = format!("{TURN_BREAK}{piece}").into();
            self.has_break = true;
        }
        self.ends_in_word = !piece.ends_with(char::is_whitespace);
    }
}
