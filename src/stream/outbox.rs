//! The events of a run that wait to be pulled. It sees to it that the last is `complete` or `error`.

use std::collections::VecDeque;

use crate::decoder::Next;
use crate::dialect::cause_of_status;
use crate::error::{Error, ErrorKind};
use crate::event::{
    AgentErrorPayload, AgentEvent, CompletePayload, Decoded, ErrorCause, InputAnsweredPayload, RunResult, StopReason,
    ToolProgressPayload,
};
use crate::field::Text;
use crate::secrets::Secrets;

const MOST_WAITING_REPORTS: usize = 256;

#[derive(Default)]
pub(crate) struct Outbox {
    events: VecDeque<Decoded<AgentEvent>>,
    raw_bytes: usize,
    /// Set with the last event.
    ending: Option<Result<(), Error>>,
}

/// Why a run or a try failed.
pub(crate) struct Failure {
    pub event: AgentErrorPayload,
    /// The frame that reported it, if one did.
    pub raw_json: Text,
    /// Set if the library found it itself.
    pub error: Option<Error>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { event: error_event(&error), raw_json: Text::default(), error: Some(error) }
    }
}

impl From<Error> for Box<Failure> {
    fn from(error: Error) -> Self {
        Self::new(error.into())
    }
}

impl Failure {
    pub fn hide(&mut self, secrets: &Secrets) {
        let AgentErrorPayload { message, code, error_type, request_id, .. } = &mut self.event;
        for text in [message, code, error_type, request_id, &mut self.raw_json] {
            *text = secrets.hide(text);
        }
        self.error = self.error.take().map(|error| secrets.hide_in(error));
    }

    pub fn into_error(self) -> Error {
        self.error.unwrap_or_else(|| error_behind(&self.event))
    }
}

impl Outbox {
    pub fn is_ready(&self) -> bool {
        !self.events.is_empty() || self.has_ended()
    }

    /// About how much the waiting events hold.
    #[cfg(feature = "client")]
    pub fn bytes(&self) -> usize {
        self.raw_bytes + self.events.len() * size_of::<Decoded<AgentEvent>>()
    }

    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    /// Whether the last event has been pulled, after which a cancel changes nothing.
    pub fn is_done(&self) -> bool {
        self.has_ended() && self.events.is_empty()
    }

    /// Why the run failed or was cancelled.
    pub fn error(&self) -> Option<Error> {
        self.ending.clone()?.err()
    }

    pub fn push(&mut self, decoded: Decoded<AgentEvent>) {
        if !self.has_ended() {
            self.raw_bytes += decoded.raw_json.len();
            self.events.push_back(Decoded { ends_run: false, ..decoded });
        }
    }

    /// A tool that reports faster than the program pulls has its last report replaced.
    pub fn push_progress(&mut self, progress: ToolProgressPayload) {
        let is_same_call = |event: &&mut AgentEvent| matches!(event, AgentEvent::ToolProgress(it) if it.tool_use_id == progress.tool_use_id);
        match self.events.iter_mut().skip(MOST_WAITING_REPORTS).map(|decoded| &mut decoded.event).rfind(is_same_call) {
            Some(last) => *last = AgentEvent::ToolProgress(progress),
            None => self.push(AgentEvent::ToolProgress(progress).into()),
        }
    }

    pub fn complete(&mut self, result: RunResult) {
        self.end_with(AgentEvent::Complete(CompletePayload { result: Box::new(result) }).into());
    }

    /// `last` is a `complete`.
    pub fn end_with(&mut self, last: Decoded<AgentEvent>) {
        let is_cancelled =
            matches!(&last.event, AgentEvent::Complete(end) if end.result.stop_reason == StopReason::Cancelled);
        self.end(last, if is_cancelled { Err(Error::cancelled()) } else { Ok(()) });
    }

    pub fn fail(&mut self, failure: impl Into<Failure>) {
        let failure = failure.into();
        let last = Decoded { raw_json: failure.raw_json.clone(), ..AgentEvent::Error(failure.event.clone()).into() };
        self.end(last, Err(failure.into_error()));
    }

    /// Says that the question with this id has its answer.
    pub fn note_answer(&mut self, id: &str) {
        self.push(AgentEvent::InputAnswered(InputAnsweredPayload { id: id.into() }).into());
    }

    /// Drops what has not been pulled. `so_far` has what the run had come to.
    pub fn cancel(&mut self, so_far: RunResult) {
        if !self.is_done() {
            *self = Self::default();
            self.complete(RunResult { stop_reason: StopReason::Cancelled, ..so_far });
        }
    }

    pub fn next(&mut self) -> Next<AgentEvent> {
        match (self.events.pop_front(), &self.ending) {
            (Some(decoded), _) => {
                self.raw_bytes = self.raw_bytes.saturating_sub(decoded.raw_json.len());
                Next::Event(decoded)
            }
            (None, None) => Next::NeedInput,
            (None, Some(Ok(()))) => Next::End,
            (None, Some(Err(_))) => Next::Truncated,
        }
    }

    fn end(&mut self, last: Decoded<AgentEvent>, ending: Result<(), Error>) {
        if !self.has_ended() {
            self.events.push_back(last);
            self.ending = Some(ending);
        }
    }
}

/// The `error` event for a failure of the library's own.
pub(crate) fn error_event(error: &Error) -> AgentErrorPayload {
    let cause = match error.kind() {
        ErrorKind::Network | ErrorKind::Timeout | ErrorKind::Truncated => ErrorCause::Network,
        ErrorKind::SignIn => ErrorCause::Auth,
        ErrorKind::InvalidArgument => ErrorCause::InvalidRequest,
        _ => cause_of_status(error.http_status().into()).unwrap_or_default(),
    };
    AgentErrorPayload {
        message: error.0.message.clone(),
        code: if error.code() == 0 { Text::default() } else { error.code().to_string().into() },
        cause,
        http_status: error.http_status().into(),
        retry_after_ms: error.retry_after().unwrap_or_default().as_millis().min(i64::MAX as u128) as u64,
        request_id: error.0.trace_id.clone(),
        ..Default::default()
    }
}

pub(crate) fn error_behind(event: &AgentErrorPayload) -> Error {
    let kind = if event.cause == ErrorCause::Network { ErrorKind::Network } else { ErrorKind::Service };
    let mut error = Error::new(kind, &event.message);
    error.0.code = event.code.parse().unwrap_or(0);
    error.0.http_status = event.http_status.try_into().unwrap_or(0);
    error.0.trace_id = event.request_id.clone();
    error.0.retry_after = (event.retry_after_ms > 0).then(|| std::time::Duration::from_millis(event.retry_after_ms));
    error
}
