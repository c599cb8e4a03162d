//! Reads the replies that carry one run, and delivers each of its events once.

use std::sync::Arc;

use tokio::time::Instant;

use super::delivered::{Delivered, ReplayNotKept};
use crate::client::call::CancelHandle;
use crate::client::http::reply::{HttpReply, Piece};
use crate::client::http::timeouts::Timeout;
use crate::client::longbridge::routes::RunAddress;
use crate::client::longbridge::routes::stored::WholeRun;
use crate::client::longbridge::routes::transport::{Opened, Transport};
use crate::client::stream::{Batcher, Consumer, StreamItem};
use crate::decoder::{Decoder, Next};
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{
    AgentError, ChatFinishedPayload, ChatStartedPayload, ConversationResponse, ConversationStatus,
    ConversationStreamEvent, Decoded,
};
use crate::field::Text;
use crate::json::lenient;

/// How the call came to its run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Asked,
    /// The run goes on after an interrupt, so its answer may begin with text that this call never saw.
    Resumed,
    /// Another call started it, perhaps in another process.
    Attached,
}

/// What one reply came to.
pub(super) enum ReplyEnd {
    Outcome(Box<ConversationResponse>),
    /// It stopped before the run had reported its end, for this reason.
    Broken(Error),
}

/// An error from any method means that the caller wants no more.
pub(super) struct RunReader {
    pub transport: Arc<Transport>,
    pub address: RunAddress,
    pub origin: Origin,
    pub handle: CancelHandle,
    pub delivered: Delivered,
    /// What is read from now on starts at the run's beginning.
    pub is_replay: bool,
    batcher: Batcher<ConversationStreamEvent>,
    has_chat_started: bool,
    outcome: Option<ConversationResponse>,
    chat_finished: Option<ChatFinishedPayload>,
    /// Set once the caller has the run's end. A server may ping on for ever.
    hang_up_at: Option<Instant>,
}

impl RunReader {
    pub fn new(
        transport: Arc<Transport>,
        address: RunAddress,
        origin: Origin,
        consumer: Consumer,
        handle: CancelHandle,
    ) -> Self {
        Self {
            transport,
            address,
            origin,
            batcher: Batcher::new(consumer, handle.clone()),
            handle,
            delivered: Delivered::default(),
            is_replay: false,
            has_chat_started: false,
            outcome: None,
            chat_finished: None,
            hang_up_at: None,
        }
    }

    /// To attach is to ask for recovery, whatever the setting.
    pub fn recovers(&self) -> bool {
        self.transport.config.recovery || self.origin == Origin::Attached
    }

    pub fn has_chat_started(&self) -> bool {
        self.has_chat_started
    }

    pub fn has_chat_finished(&self) -> bool {
        self.chat_finished.is_some()
    }

    /// Reads one reply to its end.
    pub async fn read(&mut self, opened: Opened) -> Result<ReplyEnd, Error> {
        match opened {
            Opened::Stream(mut reply) => self.read_stream(&mut reply).await,
            Opened::Whole(reply, data) => match lenient::read_value::<WholeRun>(&data) {
                Ok(whole) if whole.is_over() => Ok(ReplyEnd::Outcome(Box::new(self.conclude(whole.into()).await?))),
                _ => {
                    let cause = Error::new(ErrorKind::WrongFormat, "the reply is neither a stream nor a run");
                    Ok(ReplyEnd::Broken(reply.describe(cause)))
                }
            },
        }
    }

    /// Delivers an outcome that no stream brought.
    pub async fn conclude(&mut self, mut outcome: ConversationResponse) -> Result<ConversationResponse, Error> {
        self.address.complete(&mut outcome);
        if self.origin == Origin::Attached && !self.has_chat_started {
            // It tells a transcript that this is another run than the one that it shows.
            let (chat_uid, message_id) = (outcome.chat_uid.clone(), outcome.message_id.clone());
            let start = ChatStartedPayload { chat_uid, message_id, ..Default::default() };
            self.batcher.batch.push(Ok(ConversationStreamEvent::ChatStarted(start).into()));
        }
        self.deliver_rest_of_answer(&mut outcome);
        let event = match outcome.interrupt {
            Some(_) => ConversationStreamEvent::HumanInteractionRequired(outcome.clone()),
            None => ConversationStreamEvent::WorkflowFinished(outcome.clone()),
        };
        self.batcher.batch.push(Ok(Decoded { ends_run: self.chat_failure().is_none(), ..event.into() }));
        self.flush().await?;
        Ok(outcome)
    }

    async fn read_stream(&mut self, reply: &mut HttpReply) -> Result<ReplyEnd, Error> {
        let mut decoder = Decoder::new(Dialect::Longbridge);
        decoder.set_frame_limit(self.transport.config.reply_limit);
        let mut stop_cause = None;
        // An error that stood in place of the stream says more than how the connection ended.
        let mut error_body = None;
        loop {
            let item = match decoder.next_event() {
                Next::Event(decoded) => Ok(decoded),
                // The last frame of a broken stream is cut, not bad: a replay brings it whole.
                Next::BadFrame(error) if stop_cause.is_some() && error.kind() == ErrorKind::NotJson => {
                    let had_no_frame = error.frame_number() == 0;
                    if had_no_frame {
                        error_body.get_or_insert(error);
                    }
                    continue;
                }
                Next::BadFrame(error) => {
                    if error.kind() == ErrorKind::Service {
                        error_body.get_or_insert_with(|| error.clone());
                    }
                    Err(reply.describe(error))
                }
                Next::NeedInput => {
                    stop_cause = match self.next_piece(reply).await? {
                        Piece::Bytes(bytes) => decoder.feed(&bytes).err(),
                        Piece::Stopped(cause) => Some(cause),
                    };
                    if stop_cause.is_some() {
                        decoder.finish();
                    }
                    continue;
                }
                Next::End | Next::Truncated => break,
            };
            if self.admit(item).is_err() {
                break;
            }
            if self.batcher.is_full() {
                self.flush().await?;
            }
        }
        self.flush().await?;
        match self.take_outcome().await? {
            Some(outcome) => Ok(ReplyEnd::Outcome(Box::new(outcome))),
            None => Ok(ReplyEnd::Broken(reply.describe(error_body.or(stop_cause).unwrap_or_else(Error::truncated)))),
        }
    }

    /// The outcome of a stream that has stopped. A `chat_finished` may hold its only error message.
    async fn take_outcome(&mut self) -> Result<Option<ConversationResponse>, Error> {
        match (self.outcome.take(), self.chat_failure().cloned()) {
            (Some(mut outcome), Some(message)) => {
                if let Some(error) = &mut outcome.error {
                    error.message = error.message.or(&message).clone();
                }
                Ok(Some(outcome))
            }
            (None, Some(message)) => {
                let error = Some(Box::new(AgentError::without_code(message)));
                self.conclude(ConversationResponse { error, ..Default::default() }).await.map(Some)
            }
            (outcome, None) => Ok(outcome),
        }
    }

    fn chat_failure(&self) -> Option<&Text> {
        self.chat_finished.as_ref()?.failure()
    }

    /// Waits for more of the stream, and delivers the batch when it is due.
    async fn next_piece(&mut self, reply: &mut HttpReply) -> Result<Piece, Error> {
        if self.hang_up_at.is_some_and(|at| Instant::now() >= at) {
            return Ok(Piece::Stopped(Error::truncated()));
        }
        if let Some(piece) = self.batcher.piece_before_due(reply).await {
            return Ok(piece);
        }
        self.flush().await?;
        let mut patience = self.transport.config.timeout(Timeout::Silence);
        if let Some(at) = self.hang_up_at {
            patience = patience.min(at.saturating_duration_since(Instant::now()));
        }
        Ok(reply.next_piece_within(patience).await)
    }

    fn admit(&mut self, mut item: StreamItem) -> Result<(), ReplayNotKept> {
        if let Ok(decoded) = &mut item {
            self.take_note(&mut decoded.event);
        }
        if !self.recovers() {
            self.batcher.batch.push(item);
            return Ok(());
        }
        self.delivered.admit(item, &mut self.batcher.batch)
    }

    fn take_note(&mut self, event: &mut ConversationStreamEvent) {
        match event {
            ConversationStreamEvent::ChatStarted(start) => {
                self.has_chat_started = true;
                self.address.learn(&start.chat_uid, &start.message_id);
                self.forget_answered_interrupt();
            }
            ConversationStreamEvent::Message(_)
            | ConversationStreamEvent::ThinkingStarted(_)
            | ConversationStreamEvent::NodeToolUseStarted(_) => {
                self.forget_answered_interrupt();
            }
            ConversationStreamEvent::ChatFinished(end) if self.chat_finished.is_none() || end.failure().is_some() => {
                self.chat_finished = Some(end.clone());
            }
            ConversationStreamEvent::WorkflowFinished(outcome)
            | ConversationStreamEvent::HumanInteractionRequired(outcome) => {
                self.address.complete(outcome);
                if self.is_replay && self.delivered.stream_lacks_answer() {
                    self.deliver_rest_of_answer(outcome);
                }
                // An interrupt stands, unless this replays a resumed run from before it.
                if !self.is_paused() || self.replays_resumed_run() {
                    self.outcome = Some(outcome.clone());
                }
            }
            _ => {}
        }
    }

    fn is_paused(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.interrupt.is_some())
    }

    fn replays_resumed_run(&self) -> bool {
        self.is_replay && self.origin == Origin::Resumed
    }

    /// A replay that goes on after an interrupt shows that it was answered, and is not the run's end.
    fn forget_answered_interrupt(&mut self) {
        if self.is_replay && self.is_paused() {
            self.outcome = None;
            self.chat_finished = None;
            self.hang_up_at = None;
        }
    }

    fn deliver_rest_of_answer(&mut self, outcome: &mut ConversationResponse) {
        // Of a run that ended early, the stream may have had more than the service kept.
        if outcome.status != ConversationStatus::Succeeded && self.delivered.already_has(&outcome.answer) {
            outcome.answer = Text::default();
        }
        let resumed = self.replays_resumed_run();
        self.delivered.complete_answer(&outcome.answer, resumed, &mut self.batcher.batch);
    }

    async fn flush(&mut self) -> Result<(), Error> {
        self.batcher.flush().await?;
        if self.hang_up_at.is_none() && (self.outcome.is_some() || self.chat_failure().is_some()) {
            self.hang_up_at = Some(Instant::now() + self.transport.config.timeout(Timeout::AfterOutcome));
        }
        Ok(())
    }
}
