//! Folds events into blocks and an ending, by the same rules for every format.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::CStr;
use std::time::Duration;
use std::{fmt, mem};

use super::failure::names_of;
use super::reply::{Block, Call, Citation, Reply, Seal, Stop};
use super::spelling::Spelling;
use super::table::{Format, format_of};
use super::wire::Wire;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::event::{
    AgentErrorPayload, AgentEvent, CitationPayload, Decoded, ErrorCause, Meaning, MediaPayload, OtherPayload,
    ReasoningBlock, ReasoningBlockKind, RunResult, StopReason, ToolCallPayload, TurnStartPayload, Verdict,
};
use crate::field::{Json, Text};
use crate::history::{Asked, History, Signed, arguments_as_object, plain_name};

/// Several formats repeat the whole reply at its end, so an encoder keeps it, up to this many bytes.
const GATHER_LIMIT: usize = 64 << 20;
/// What a block or an event costs beside its text.
const ENTRY_BYTES: usize = 256;
const MOST_CITATIONS: usize = 1000;

/// Writes the events of one reply or run in a model's format, or as AG-UI. What was not whole is written as the
/// format's error.
///
/// ```
/// use lbstream::{Decoded, Dialect, Encoder};
///
/// let mut encoder = Encoder::new(Dialect::OpenaiChat, None)?;
/// encoder.push(&Decoded::from_json(r#"{"type":"text_delta","delta":"Hello"}"#)?);
/// assert!(encoder.take().contains("Hello"));
///
/// encoder.push(&Decoded::from_json(r#"{"type":"turn_end","stop_reason":"end_turn"}"#)?);
/// encoder.finish();
/// assert!(encoder.take().ends_with("data: [DONE]\n\n"));
/// # Ok::<(), lbstream::Error>(())
/// ```
pub struct Encoder {
    format: &'static Format,
    spelling: Box<dyn Spelling>,
    reply: Reply,
    wire: Wire,
    taken: String,
    stage: Stage,
    is_streamed: bool,
    is_block_open: bool,
    gathered: usize,
    /// Where the latest turn's text starts in the reply's. It is `None` until that turn has any.
    start_of_turn: Option<usize>,
    /// Calls wait here until it is plain that the source does not run them itself.
    held_calls: BTreeMap<usize, Call>,
    held_by_source_id: HashMap<Text, usize>,
    call_ids: HashSet<Text>,
    has_given_call: bool,
    open_questions: HashSet<Text>,
    /// How the reply ends if nothing more comes, with the source's word for that.
    ending: Option<(StopReason, Text)>,
    /// Set for an error that is the whole body.
    refusal: Option<AgentErrorPayload>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Nothing is written before the first content, so that an error can still be an HTTP status.
    Waiting,
    Started,
    Over,
}

impl Encoder {
    /// An encoder for one reply. `request` is what [`History::from_request`] has read, if the reply is to a client's.
    pub fn new(dialect: Dialect, request: Option<&History>) -> Result<Self, Error> {
        let (format, asked) =
            (format_of(dialect)?, request.map_or_else(Asked::default, |history| history.asked(dialect)));
        Ok(Self {
            format,
            spelling: (format.new_spelling)(),
            is_streamed: asked.delivery.is_streamed || format.tells_run,
            reply: Reply::new(asked),
            wire: Wire::default(),
            taken: String::new(),
            stage: Stage::Waiting,
            is_block_open: false,
            gathered: 0,
            start_of_turn: None,
            held_calls: BTreeMap::new(),
            held_by_source_id: HashMap::new(),
            call_ids: HashSet::new(),
            has_given_call: false,
            open_questions: HashSet::new(),
            ending: None,
            refusal: None,
        })
    }

    /// Sets whether the reply is a stream or one JSON object, before its first content.
    pub fn set_streaming(&mut self, is_streamed: bool) -> Result<(), Error> {
        if self.stage != Stage::Waiting {
            return Err(Error::invalid_argument("the reply has begun"));
        }
        if self.format.tells_run && !is_streamed {
            return Err(Error::invalid_argument(format!("`{}` is always streamed", self.format.dialect)));
        }
        self.is_streamed = is_streamed;
        Ok(())
    }

    /// Writes what this event adds. After an error or [`finish`](Self::finish) it does nothing.
    pub fn push(&mut self, decoded: &Decoded<AgentEvent>) {
        match &decoded.event {
            _ if self.stage == Stage::Over => {}
            AgentEvent::TextDelta(piece) => self.add_text(&piece.delta),
            AgentEvent::ThinkingDelta(piece) => self.add_thinking(&piece.delta),
            AgentEvent::ThinkingSigned(signed) => self.sign(&signed.dialect, &signed.block),
            AgentEvent::ToolCall(offer) => self.hold_call(offer),
            AgentEvent::Media(media) => self.add_media(media),
            AgentEvent::Citation(citation) => self.cite(citation),
            AgentEvent::TurnStart(start) => self.start_turn(start),
            AgentEvent::TurnEnd(end) => {
                self.reply.usage.add(&end.usage);
                self.ending = Some((end.stop_reason, end.raw_stop_reason.clone()));
            }
            AgentEvent::Complete(end) => self.complete(&end.result),
            AgentEvent::Error(error) => self.write_error(error),
            AgentEvent::Other(OtherPayload { meaning: Meaning::TurnRestarted | Meaning::StreamRestarted, .. })
                if self.stage == Stage::Started =>
            {
                self.fail(ErrorCause::Network, "the model's reply broke off, and began again");
            }
            event => self.note_work(event),
        }
    }

    /// Takes note of a skipped frame. The reply may have a hole, and so fails.
    pub fn push_bad_frame(&mut self) {
        self.fail(ErrorCause::Network, "a part of the model's reply could not be read");
    }

    /// Ends the reply with an error of the program's own, as for a request that it cannot read.
    pub fn fail(&mut self, cause: ErrorCause, message: &str) {
        self.write_error(&AgentErrorPayload { cause, message: message.into(), ..Default::default() });
    }

    /// Writes something that keeps a client waiting, if the format has such a thing. That starts the stream, so a
    /// later error is no HTTP status.
    pub fn ping(&mut self) {
        if self.is_streamed && self.stage != Stage::Over {
            self.start();
            self.spelling.ping(&self.reply, &mut self.wire);
        }
    }

    /// Says that no more events will come, and writes the end. Only now is a reply written as whole.
    pub fn finish(&mut self) {
        if self.stage == Stage::Over {
            return;
        }
        let stop = match self.stop() {
            Ok(stop) => stop,
            Err((cause, words)) => return self.fail(cause, &words),
        };
        if stop != Stop::Refused {
            self.give_held_calls();
        }
        self.start();
        self.close_block();
        match mem::replace(&mut self.stage, Stage::Over) {
            Stage::Over => {}
            _ if self.is_streamed => self.spelling.end(&self.reply, stop, &mut self.wire),
            _ => self.wire.line(self.spelling.whole(&self.reply, stop)),
        }
    }

    /// The bytes that are new since the last call. Send the HTTP head when the first have come.
    pub fn take(&mut self) -> &str {
        mem::swap(&mut self.taken, &mut self.wire.text);
        self.wire.text.clear();
        // C reads it as a string.
        self.taken.push('\0');
        &self.taken[..self.taken.len() - 1]
    }

    /// 200, unless the reply failed before anything was written.
    pub fn http_status(&self) -> u16 {
        self.refusal.as_ref().map_or(200, |error| names_of(error.cause).http_status)
    }

    /// The `Content-Type` of the bytes.
    pub fn content_type(&self) -> &'static str {
        self.c_content_type().to_str().unwrap_or_default()
    }

    pub(crate) fn c_content_type(&self) -> &'static CStr {
        if self.is_streamed && self.refusal.is_none() { self.format.stream_type } else { c"application/json" }
    }

    /// The `Retry-After` to send with an error's status, if the source has asked for a wait.
    pub fn retry_after(&self) -> Option<Duration> {
        let wait_ms = self.refusal.as_ref()?.retry_after_ms;
        (wait_ms > 0).then(|| Duration::from_secs(wait_ms.div_ceil(1000)))
    }
}

/// Blocks.
impl Encoder {
    fn is_writing(&self) -> bool {
        self.is_streamed && self.stage == Stage::Started
    }

    fn start(&mut self) {
        if self.stage == Stage::Waiting {
            self.stage = Stage::Started;
            if self.is_streamed {
                self.spelling.start(&self.reply, &mut self.wire);
            }
        }
    }

    /// False past the limit, which fails the reply.
    fn gather(&mut self, bytes: usize) -> bool {
        self.gathered = self.gathered.saturating_add(bytes);
        if self.gathered > GATHER_LIMIT {
            self.fail(ErrorCause::Other, &format!("the reply is over the limit of {GATHER_LIMIT} bytes"));
        }
        self.stage != Stage::Over
    }

    fn open_block(&mut self, block: Block) {
        self.start();
        self.close_block();
        self.gather(ENTRY_BYTES);
        self.reply.blocks.push(block);
        self.is_block_open = true;
        if self.is_writing() {
            self.spelling.open(&self.reply, &mut self.wire);
        }
    }

    fn close_block(&mut self) {
        if mem::take(&mut self.is_block_open) && self.is_writing() {
            self.spelling.close(&self.reply, &mut self.wire);
        }
    }

    fn add_whole_block(&mut self, block: Block) {
        self.open_block(block);
        self.close_block();
    }

    fn open(&mut self) -> Option<&mut Block> {
        self.reply.blocks.last_mut().filter(|_| self.is_block_open)
    }

    /// The model goes on in its turn, so what has come so far is not the end.
    fn go_on(&mut self) {
        self.ending = None;
        if !self.held_calls.is_empty() && !self.format.tells_run {
            self.give_held_calls();
        }
    }

    fn add_text(&mut self, piece: &str) {
        if piece.is_empty() || !self.gather(piece.len()) {
            return;
        }
        self.go_on();
        if self.start_of_turn.is_none() {
            if !self.reply.text.is_empty() && !self.format.tells_run {
                self.append_text("\n\n");
            }
            self.start_of_turn = Some(self.reply.text.len());
        }
        self.append_text(piece);
    }

    fn append_text(&mut self, piece: &str) {
        let start = self.reply.text.len();
        if !matches!(self.open(), Some(Block::Text(_))) {
            self.open_block(Block::Text(start..start));
        }
        self.reply.text.push_str(piece);
        self.note_delta(piece);
    }

    fn add_thinking(&mut self, piece: &str) {
        if piece.is_empty() || !self.gather(piece.len()) {
            return;
        }
        self.go_on();
        let start = self.reply.thinking.len();
        if !matches!(self.open(), Some(Block::Thinking(..))) {
            self.open_block(Block::Thinking(start..start, Seal::default()));
        }
        self.reply.thinking.push_str(piece);
        self.note_delta(piece);
    }

    fn note_delta(&mut self, piece: &str) {
        if let Some(Block::Text(place) | Block::Thinking(place, _)) = self.open() {
            place.end += piece.len();
        }
        if self.is_writing() {
            self.spelling.delta(piece, &mut self.wire);
        }
    }

    fn sign(&mut self, dialect: &Text, block: &ReasoningBlock) {
        let signed = Signed::of(dialect, block);
        if !self.format.has_signatures || !self.gather(2 * (signed.text.len() + signed.signature.len())) {
            return;
        }
        if !self.held_calls.is_empty() && self.ending.is_none() {
            self.go_on();
        }
        let shown = match self.reply.blocks.last() {
            Some(last @ Block::Thinking(..)) if self.is_block_open && !signed.is_redacted => self.reply.words_of(last),
            _ => "",
        };
        // A signature holds only for its own text, which a packed one brings along.
        let is_own = (dialect.is_empty() || *dialect == self.format.dialect.name()) && shown == signed.text.as_str();
        let seal = if is_own {
            Seal { signature: signed.signature, is_redacted: signed.is_redacted }
        } else {
            Seal { signature: signed.packed(), is_redacted: false }
        };
        self.seal(seal, block.kind != ReasoningBlockKind::Redacted);
    }

    fn seal(&mut self, seal: Seal, may_be_of_open_block: bool) {
        let end = self.reply.thinking.len();
        match self.open() {
            Some(Block::Thinking(_, own)) if may_be_of_open_block => *own = seal,
            _ => self.open_block(Block::Thinking(end..end, seal)),
        }
        self.close_block();
    }

    fn add_media(&mut self, media: &MediaPayload) {
        if !self.format.has_media {
            let what = if media.url.is_empty() {
                format!("{} was left out", media.mime_type)
            } else {
                format!("is at {}", media.url)
            };
            return self.add_text(&format!("\n[A file that the model made: {what}.]\n"));
        }
        if self.gather(media.base64.len() + media.url.len()) {
            self.go_on();
            self.add_whole_block(Block::Media(media.clone()));
        }
    }

    fn cite(&mut self, citation: &CitationPayload) {
        if citation.url.is_empty()
            || self.reply.citations.len() >= MOST_CITATIONS
            || !self.gather(citation.url.len() + citation.title.len())
        {
            return;
        }
        let (text, base) = (&self.reply.text, self.start_of_turn.unwrap_or(self.reply.text.len()));
        let place = |at: u64| {
            usize::try_from(at).ok().and_then(|at| at.checked_add(base)).filter(|&at| text.is_char_boundary(at))
        };
        let start = place(citation.start).unwrap_or(text.len());
        let span = start..place(citation.end).unwrap_or(start).max(start);
        self.reply.citations.push(Citation { url: citation.url.clone(), title: citation.title.clone(), span });
    }
}

/// Calls.
impl Encoder {
    fn hold_call(&mut self, offer: &ToolCallPayload) {
        let (sent, number) = (&offer.call, self.call_ids.len());
        if !self
            .gather(ENTRY_BYTES + sent.id.len() + sent.name.len() + sent.input_json.len() + 2 * offer.signature.len())
        {
            return;
        }
        let is_fit = *plain_name(&sent.id) == *sent.id && !self.call_ids.contains(&sent.id);
        let id = if is_fit { sent.id.clone() } else { format!("call_{}_{number}", self.reply.token).into() };
        let mut call = Call {
            id: id.clone(),
            source_id: sent.id.clone(),
            name: sent.name.clone(),
            namespace: offer.toolset.clone(),
            arguments: Json::from_valid(&arguments_as_object(&sent.input_json)),
            takes_free_text: offer.takes_free_text,
            signature: offer.signature.clone(),
        };
        if let Some(declared) = self.reply.asked.declared(&sent.name).filter(|_| offer.toolset.is_empty()) {
            (call.name, call.namespace, call.takes_free_text) =
                (declared.name.clone(), declared.namespace.clone(), declared.takes_free_text);
        }
        self.ending = None;
        self.call_ids.insert(id);
        self.held_by_source_id.insert(sent.id.clone(), number);
        if self.format.tells_run {
            self.write_call(call.clone());
        }
        self.held_calls.insert(number, call);
    }

    fn give_held_calls(&mut self) {
        self.held_by_source_id.clear();
        for call in mem::take(&mut self.held_calls).into_values() {
            self.has_given_call = true;
            if !self.format.tells_run {
                self.write_call(call);
            }
        }
    }

    fn write_call(&mut self, call: Call) {
        if !call.signature.is_empty() && self.format.has_signatures && self.format.dialect != Dialect::Gemini {
            let signed = Signed {
                dialect: Dialect::Gemini.name().into(),
                signature: call.signature.clone(),
                ..Signed::default()
            };
            self.seal(Seal { signature: signed.packed(), is_redacted: false }, true);
        }
        self.add_whole_block(Block::Call(call));
    }

    /// A call that the source has run is none for the client.
    fn note_work(&mut self, event: &AgentEvent) {
        let taken_call = match event {
            AgentEvent::ToolExecuting(begun) => Some(&begun.tool_use_id),
            AgentEvent::ToolResult(done) => Some(&done.result.tool_use_id),
            AgentEvent::InputRequired(question) => {
                self.open_questions.insert(question.id.clone());
                None
            }
            AgentEvent::InputAnswered(answer) => {
                self.open_questions.remove(&answer.id);
                None
            }
            AgentEvent::Subagent(_) => None,
            _ => return,
        };
        if let Some(number) = taken_call.and_then(|id| self.held_by_source_id.remove(id)) {
            self.held_calls.remove(&number);
        }
        let is_childs_delta = matches!(event.innermost(), AgentEvent::TextDelta(_) | AgentEvent::ThinkingDelta(_));
        if self.gather(if is_childs_delta { 0 } else { ENTRY_BYTES }) && self.format.tells_run {
            self.start();
            self.close_block();
            self.spelling.tell(event, &self.reply, &mut self.wire);
        }
    }
}

/// Turns and endings.
impl Encoder {
    fn start_turn(&mut self, start: &TurnStartPayload) {
        if self.stage == Stage::Waiting {
            self.reply.id = start.id.or(&self.reply.id).clone();
            self.reply.model = start.model.or(&self.reply.model).clone();
            self.reply.early_input_tokens = start.total_input_tokens;
        }
        self.close_block();
        (self.start_of_turn, self.ending) = (None, None);
        // The model is asked again only when its calls have been answered.
        (self.held_calls, self.held_by_source_id) = Default::default();
        self.has_given_call = false;
    }

    fn complete(&mut self, result: &RunResult) {
        self.reply.usage = self.reply.usage.at_least(&result.total_usage);
        // A run that repeats its last turn's reason has nothing to add to that turn's word.
        let of_turn = self.ending.take().filter(|(reason, _)| *reason == result.stop_reason);
        if self.reply.text.is_empty() && Verdict::of(result.stop_reason) == Verdict::Whole {
            self.add_text(&result.answer);
        }
        self.ending = of_turn.or_else(|| Some((result.stop_reason, name_of(result.stop_reason))));
    }

    fn stop(&self) -> Result<Stop, (ErrorCause, String)> {
        let is_running = self
            .ending
            .as_ref()
            .is_none_or(|(reason, _)| matches!(reason, StopReason::ToolUse | StopReason::Interrupted));
        if is_running && !self.open_questions.is_empty() {
            return if self.format.tells_run {
                Ok(Stop::Paused)
            } else {
                Err((ErrorCause::InvalidRequest, "the run waits for a person, whom this format cannot ask".into()))
            };
        }
        let Some((reason, word)) = &self.ending else {
            return Err((ErrorCause::Network, "the model's reply broke off".into()));
        };
        let has_calls = self.has_given_call || !self.held_calls.is_empty();
        match (Verdict::of_stop(*reason, word), reason) {
            (Verdict::Whole | Verdict::Unexplained, _) if has_calls => Ok(Stop::Calls),
            (_, StopReason::ToolUse) => {
                Err((ErrorCause::Other, "the model stopped for tools, and left no whole call".into()))
            }
            (Verdict::Whole | Verdict::Unexplained, _) => Ok(Stop::Answered),
            (_, StopReason::MaxTokens | StopReason::Limit) if self.format.has_length_ending => Ok(Stop::OutOfTokens),
            (_, StopReason::Refusal) if self.format.has_refusal_ending => Ok(Stop::Refused),
            (_, reason) => {
                let word = word.or(&name_of(*reason)).clone();
                Err((ErrorCause::Other, format!("the model stopped with `{word}`, and gave no whole answer")))
            }
        }
    }

    fn write_error(&mut self, error: &AgentErrorPayload) {
        if self.format.tells_run {
            self.start();
        }
        self.reply.usage = self.reply.usage.at_least(&error.usage);
        match mem::replace(&mut self.stage, Stage::Over) {
            Stage::Over => {}
            Stage::Started if self.is_streamed => self.spelling.fail(&self.reply, error, &mut self.wire),
            Stage::Started | Stage::Waiting => {
                self.wire.line(self.spelling.error_body(error));
                self.refusal = Some(error.clone());
            }
        }
    }
}

fn name_of(reason: StopReason) -> Text {
    Json::of(&reason).trim_matches('"').into()
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoder").field("dialect", &self.format.dialect).finish_non_exhaustive()
    }
}
