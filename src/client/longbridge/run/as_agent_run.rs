//! A Longbridge run as one turn of agent events, whose last is `complete` or `error`.

use serde::Deserialize;

use crate::bridge::{Bridge, ToAgent};
use crate::client::longbridge::wrapper::cause_of_code;
use crate::dialect::{Output, Sink};
use crate::error::{Error, ErrorKind};
use crate::event::{
    AgentErrorPayload, AgentEvent, ConversationStreamEvent, Decoded, InputOption, InputRequiredPayload, Interrupt,
    Meaning, RunResult, StopReason, TurnEndPayload, TurnStartPayload,
};
use crate::field::{Json, Text};
use crate::json::lenient;
use crate::stream::StreamItem;
use crate::stream::{Failure, Outbox};
use crate::transcript::questions::open_questions;
use crate::transcript::{OpenQuestion, OpenQuestionKind};

pub(super) struct AsAgentRun {
    pub outbox: Outbox,
    bridge: ToAgent,
    bridged: Sink<AgentEvent>,
    /// Stands in for a `chat_started`, which a resumed run may lack.
    opening: TurnStartPayload,
    seen: Seen,
}

/// The end waits until the call has ended, since a title or an error may still come.
#[derive(Default)]
struct Seen {
    has_started: bool,
    is_paused: bool,
    error: Option<(AgentErrorPayload, Text)>,
    bad_frame: Option<Error>,
    turn_end: TurnEndPayload,
    result: RunResult,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    data: Json,
}

impl AsAgentRun {
    pub fn new(opening: TurnStartPayload) -> Self {
        Self {
            outbox: Outbox::default(),
            bridge: ToAgent::default(),
            bridged: Sink::new(0),
            opening,
            seen: Seen::default(),
        }
    }

    pub fn take(&mut self, item: StreamItem) {
        let decoded = match item {
            Ok(decoded) => decoded,
            Err(error) => {
                self.seen.bad_frame.get_or_insert(error);
                return;
            }
        };
        let interrupt = decoded.event.outcome().and_then(|outcome| outcome.interrupt.clone());
        let code = decoded.event.outcome().and_then(|outcome| outcome.error.as_ref()).map_or(0, |error| error.code);
        let is_restart = matches!(&decoded.event, ConversationStreamEvent::Other(it) if matches!(it.meaning, Meaning::StreamRestarted));
        let sent = if ToAgent::needs_sent_data(&decoded.event) { data_of(&decoded) } else { Json::default() };
        let Decoded { event, raw_json, run_id, ends_run } = decoded;
        if interrupt.is_some() {
            self.start_turn(self.opening.clone());
        }
        self.bridge.translate(event, &sent, ends_run, &mut self.bridged);
        while let Some(Output::Event { event, .. }) = self.bridged.pop() {
            self.pass_on(Decoded { event, raw_json: raw_json.clone(), run_id: run_id.clone(), ends_run: false });
        }
        // The outcome may have the code for the words that `chat_finished` had.
        if let Some((error, _)) = self.seen.error.as_mut().filter(|_| code != 0) {
            error.code = code.to_string().into();
        }
        if let Some(interrupt) = interrupt {
            self.pause(&interrupt);
        }
        if is_restart {
            self.bridge = ToAgent::default();
            self.seen = Seen::default();
        }
    }

    fn pass_on(&mut self, decoded: Decoded<AgentEvent>) {
        match decoded.event {
            // An interrupt stands, whatever follows it.
            AgentEvent::Error(_) | AgentEvent::TurnEnd(_) | AgentEvent::Complete(_) if self.seen.is_paused => {}
            AgentEvent::Error(error) => self.seen.error = Some((error, decoded.raw_json)),
            AgentEvent::TurnEnd(end) => self.seen.turn_end = end,
            AgentEvent::Complete(end) => self.seen.result = *end.result,
            AgentEvent::TurnStart(start) => self.start_turn(start),
            AgentEvent::Other(ref other) if other.stands_for_nothing() => self.outbox.push(decoded),
            _ => {
                self.start_turn(self.opening.clone());
                self.outbox.push(decoded);
            }
        }
    }

    fn start_turn(&mut self, start: TurnStartPayload) {
        if !std::mem::replace(&mut self.seen.has_started, true) {
            self.outbox.push(AgentEvent::TurnStart(start).into());
        }
    }

    fn pause(&mut self, interrupt: &Interrupt) {
        for question in open_questions(interrupt) {
            self.outbox.push(AgentEvent::InputRequired(input_required(&question)).into());
        }
        let stop_reason = StopReason::Interrupted;
        self.seen.is_paused = true;
        self.seen.error = None;
        self.seen.turn_end =
            TurnEndPayload { stop_reason, raw_stop_reason: "interrupted".into(), ..Default::default() };
        self.seen.result = RunResult { stop_reason, turn_count: 1, ..Default::default() };
    }

    pub fn cancel(&mut self) {
        self.outbox.cancel(RunResult { turn_count: self.seen.has_started.into(), ..Default::default() });
    }

    pub fn end(&mut self, result: Result<(), Error>) {
        let lost_frame = self.seen.bad_frame.take().map(|error| error.within("text may be missing"));
        if let Err(error) = result {
            return self.fail(error);
        }
        if let Some((mut error, raw_json)) = self.seen.error.take() {
            error.message = error.message.or(&"the run failed".into()).clone();
            error.cause = cause_of_code(&error.code).unwrap_or_default();
            return self.outbox.fail(Failure { event: error, raw_json, error: None });
        }
        if let Some(error) = lost_frame {
            return self.fail(error);
        }
        self.start_turn(self.opening.clone());
        self.outbox.push(AgentEvent::TurnEnd(std::mem::take(&mut self.seen.turn_end)).into());
        self.outbox.complete(std::mem::take(&mut self.seen.result));
    }

    fn fail(&mut self, error: Error) {
        if error.kind() == ErrorKind::Cancelled {
            return self.cancel();
        }
        let mut failure = Failure::from(error);
        failure.event.cause = cause_of_code(&failure.event.code).unwrap_or(failure.event.cause);
        self.outbox.fail(failure);
    }
}

/// The event's `data`, as it was sent if it was.
fn data_of(decoded: &Decoded<ConversationStreamEvent>) -> Json {
    let frame = if decoded.raw_json.is_empty() { decoded.to_json().into_text() } else { decoded.raw_json.clone() };
    lenient::read::<Envelope>(&frame).unwrap_or_default().data
}

fn input_required(question: &OpenQuestion) -> InputRequiredPayload {
    let options = question.options.iter().map(|option| {
        let (label, description) = (option.label.clone(), option.description.clone());
        Box::new(InputOption { id: label.clone(), label, description, ..Default::default() })
    });
    let (message, tool_name) = match question.kind {
        OpenQuestionKind::Authorization => (question.question.clone(), question.tool_name.clone()),
        OpenQuestionKind::Question => (question.question.clone(), Text::default()),
        OpenQuestionKind::OfficialApp => ("Go on in an official Longbridge app.".into(), Text::default()),
    };
    InputRequiredPayload {
        details: None,
        id: question.key.clone(),
        message,
        tool_name,
        input_json: question.tool_args_json.clone(),
        data_json: Json::of(question),
        options: options.collect(),
        multi_select: question.multi_select,
        tool_use_id: Text::default(),
    }
}
