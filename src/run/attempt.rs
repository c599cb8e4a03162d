//! One try at a turn. It passes on what may be shown at once, and holds the rest until the reply has ended.

use std::sync::Arc;
use std::time::Duration;

use crate::decoder::{Decoder, Next};
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{
    AgentErrorPayload, AgentEvent, Decoded, ErrorCause, Meaning, OtherPayload, StopReason, TurnEndPayload, Usage,
    Verdict,
};
use crate::field::{Json, Text};
use crate::runtime::waiting::Flag;
use crate::secrets::Secrets;
use crate::stream::{Failure, error_event};

/// The download goes on while the decoder has fewer bytes than this unread.
const MOST_UNREAD: usize = 16 << 10;

pub(crate) struct Attempt {
    decoder: Decoder<AgentEvent>,
    pub secrets: Secrets,
    /// What else a person should know if the try fails, as that it went through a proxy.
    pub remarks: Vec<String>,
    /// Raised when the run wants no more of the reply.
    pub over: Arc<Flag>,
    /// When the run stops waiting for the end of the body, once the turn has ended.
    pub last_moment: Option<Duration>,
    /// What `x-should-retry` says.
    pub should_retry: Option<bool>,
    /// How many bytes were fed since the decoder last needed more.
    unread: usize,
    num_bytes: u64,
    last_line_start: u64,
    /// Why no more bytes come.
    stop: Option<Error>,
    /// The cause that the program gave for that.
    pub own_cause: Option<ErrorCause>,
    has_content: bool,
    has_unreadable_call: bool,
    end: Option<Decoded<AgentEvent>>,
    /// What it is known to have used.
    pub usage: Usage,
}

pub(super) enum Step {
    NeedsBytes,
    Event(Decoded<AgentEvent>),
    /// Nothing followed the turn's end that would put it in doubt. The second is its frame.
    Ended(TurnEndPayload, Text),
    Failed(Failure),
}

impl Attempt {
    pub fn new(dialect: Dialect, reads_think_tags: bool) -> Self {
        let mut decoder = Decoder::new(dialect);
        _ = decoder.set_think_tags(reads_think_tags);
        Self {
            decoder,
            secrets: Secrets::default(),
            remarks: Vec::new(),
            over: Arc::default(),
            last_moment: None,
            should_retry: None,
            unread: 0,
            num_bytes: 0,
            last_line_start: 0,
            stop: None,
            own_cause: None,
            has_content: false,
            has_unreadable_call: false,
            end: None,
            usage: Usage::default(),
        }
    }

    pub fn set_http_status(&mut self, status: u16) -> Result<(), Error> {
        self.decoder.set_http_status(status)
    }

    pub fn add_http_header(&mut self, name: &str, value: &str) {
        self.decoder.add_http_header(name, value);
        if name.eq_ignore_ascii_case("x-should-retry") {
            self.should_retry = value.trim().parse().ok();
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        if let Some(line_end) = memchr::memrchr(b'\n', bytes) {
            self.last_line_start = self.num_bytes + line_end as u64 + 1;
        }
        self.num_bytes += bytes.len() as u64;
        self.unread += bytes.len();
        _ = self.decoder.feed(bytes);
    }

    /// `why` matters only if the turn turns out to have no end.
    pub fn stop(&mut self, why: Error) {
        self.stop.get_or_insert(why);
        self.decoder.finish();
    }

    pub fn has_room(&self) -> bool {
        self.unread < MOST_UNREAD
    }

    pub fn has_seen_end(&self) -> bool {
        self.end.is_some()
    }

    /// Reads the rest for its counts alone.
    pub fn give_up(&mut self) {
        self.decoder.finish();
        while let next @ (Next::Event(_) | Next::BadFrame(_)) = self.decoder.next_event() {
            if let Next::Event(decoded) = next {
                self.count(&decoded.event);
            }
        }
    }

    pub(super) fn step(&mut self) -> Step {
        loop {
            let mut decoded = match self.decoder.next_event() {
                Next::Event(decoded) => decoded,
                Next::NeedInput => {
                    self.unread = 0;
                    return Step::NeedsBytes;
                }
                Next::BadFrame(error) if !self.is_from_cut(&error) => return self.fail_with(error),
                Next::End if self.end.is_some() => return self.conclude(),
                _ => return self.fail_with(self.stop.clone().unwrap_or_else(Error::truncated)),
            };
            self.count(&decoded.event);
            match &mut decoded.event {
                AgentEvent::Other(OtherPayload { meaning: Meaning::Usage(_), .. }) => continue,
                AgentEvent::Other(other) => {
                    self.has_unreadable_call |= matches!(other.meaning, Meaning::UnreadableCall(_));
                    other.data_json = self.hidden_in_json(&other.data_json);
                    decoded.raw_json = self.secrets.for_content().hide(&decoded.raw_json);
                }
                AgentEvent::Error(error) => return self.fail(std::mem::take(error), &decoded.raw_json, None),
                _ if self.end.is_some() => return self.fail_with(second_reply()),
                AgentEvent::TurnStart(_) if self.has_content => return self.fail_with(second_reply()),
                AgentEvent::TurnStart(_) => {}
                AgentEvent::TurnEnd(_) => {
                    self.end = Some(decoded);
                    continue;
                }
                _ => self.has_content = true,
            }
            return Step::Event(decoded);
        }
    }

    /// A reply that breaks off inside a line leaves a frame that is no JSON, but the fault is the connection's.
    fn is_from_cut(&self, error: &Error) -> bool {
        let Some(stop) = self.stop.as_ref().filter(|_| error.kind() == ErrorKind::NotJson) else {
            return error.kind() == ErrorKind::Truncated;
        };
        if error.frame_number() == 0 {
            // No frame had begun. If the body ended in good order, it was something else, such as a web page.
            return stop.kind() != ErrorKind::Truncated;
        }
        error.byte_offset() >= self.last_line_start
    }

    fn count(&mut self, event: &AgentEvent) {
        let counted = match event {
            AgentEvent::TurnEnd(end) => &end.usage,
            AgentEvent::Error(error) => &error.usage,
            AgentEvent::Other(OtherPayload { meaning: Meaning::Usage(usage), .. }) => usage,
            _ => return,
        };
        self.usage = self.usage.at_least(counted);
    }

    fn conclude(&mut self) -> Step {
        let Some(Decoded { event: AgentEvent::TurnEnd(mut end), raw_json, .. }) = self.end.take() else {
            return self.fail_with(Error::truncated());
        };
        // The turn gave no reason, and has failed only for its call.
        if self.has_unreadable_call && end.raw_stop_reason.is_empty() && end.stop_reason == StopReason::Error {
            (end.stop_reason, end.raw_stop_reason) = (StopReason::Other, "tool_use".into());
        }
        if Verdict::of(end.stop_reason) == Verdict::Failed && end.stop_reason != StopReason::Refusal {
            return self.fail_with(Error::new(
                ErrorKind::Service,
                format!("the model stopped with `{}`", end.raw_stop_reason),
            ));
        }
        Step::Ended(end, raw_json)
    }

    fn fail_with(&mut self, error: Error) -> Step {
        let mut event = error_event(&error);
        self.decoder.add_head_to(&mut event);
        event.cause = self.own_cause.unwrap_or(event.cause);
        self.fail(event, "", Some(error))
    }

    fn fail(&mut self, mut event: AgentErrorPayload, raw_json: &str, error: Option<Error>) -> Step {
        self.give_up();
        if event.message.is_empty() {
            event.message = "the provider reported an error, with no words".into();
        }
        for remark in &self.remarks {
            event.message.append(&format!(" ({remark})").into());
        }
        let mut failure = Failure { event, raw_json: raw_json.into(), error };
        failure.hide(&self.secrets);
        Step::Failed(failure)
    }

    fn hidden_in_json(&self, json: &Json) -> Json {
        let hidden = self.secrets.for_content().hide(json);
        if *hidden == **json { json.clone() } else { Json::new(&hidden).unwrap_or_default() }
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        self.over.raise();
    }
}

fn second_reply() -> Error {
    Error::new(ErrorKind::WrongFormat, "a second reply began in the stream of the first")
}
