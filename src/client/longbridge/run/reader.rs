//! Reads the replies that carry one run, and delivers each of its events once.

use std::sync::Arc;

use tokio::time::Instant;

use super::delivered::{Delivered, ReplayNotKept};
use super::withheld::Withheld;
use crate::client::call::CancelHandle;
use crate::client::http::reply::{HttpReply, Piece};
use crate::client::http::timeouts::Timeout;
use crate::client::longbridge::routes::RunAddress;
use crate::client::longbridge::routes::stored::{StoredChat, WholeRun};
use crate::client::longbridge::routes::transport::{Opened, Transport};
use crate::client::stream::{Batcher, Consumer};
use crate::decoder::{Decoder, Next};
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{
    AgentError, ChatFinishedPayload, ChatParent, ChatStartedPayload, ChatTitleUpdatedPayload, ConversationResponse,
    ConversationStatus, ConversationStreamEvent, Decoded, OtherPayload, WorkflowStartedInputs, WorkflowStartedPayload,
};
use crate::field::Text;
use crate::json::lenient;
use crate::stream::StreamItem;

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
    /// A replay stopped at an interrupt, which is withheld since it may have been answered.
    AtInterrupt {
        /// It did not break, so the service had no more to replay.
        is_end_of_replay: bool,
    },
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
    pub withheld: Withheld,
    /// The parent for the chat's next question, should this run not succeed, until the caller has been told.
    pub untold_parent: Text,
    batcher: Batcher<ConversationStreamEvent>,
    has_chat_started: bool,
    has_query: bool,
    has_title: bool,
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
            withheld: Withheld::default(),
            untold_parent: Text::default(),
            has_chat_started: false,
            has_query: false,
            has_title: false,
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

    /// A replay begins.
    pub fn rewind(&mut self) {
        self.delivered.rewind();
        self.withheld.rewind();
        self.hang_up_at = None;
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

    /// Delivers what a run's chat has, and no stream brought.
    pub fn learn_from(&mut self, chat: &StoredChat) {
        if self.origin != Origin::Attached {
            return;
        }
        self.start_if_attached();
        let (query, title) = (chat.question_of(&self.address.message_id), chat.title().clone());
        if !query.is_empty() && !self.has_query {
            let inputs = Box::new(WorkflowStartedInputs { query, ..Default::default() });
            self.deliver_own(ConversationStreamEvent::WorkflowStarted(WorkflowStartedPayload {
                inputs,
                ..Default::default()
            }));
        }
        if !title.is_empty() && !self.has_title {
            let update =
                ChatTitleUpdatedPayload { title, chat_uid: self.address.chat_uid.clone(), ..Default::default() };
            self.deliver_own(ConversationStreamEvent::ChatTitleUpdated(update));
        }
    }

    /// It tells a transcript that this is another run than the one that it shows.
    fn start_if_attached(&mut self) {
        if self.origin == Origin::Attached && !self.has_chat_started {
            let (chat_uid, message_id) = (self.address.chat_uid.clone(), self.address.message_id.clone());
            self.deliver_own(ConversationStreamEvent::ChatStarted(ChatStartedPayload {
                chat_uid,
                message_id,
                ..Default::default()
            }));
        }
    }

    fn deliver_own(&mut self, mut event: ConversationStreamEvent) {
        self.take_note(&mut event);
        self.batcher.batch.push(Ok(event.into()));
    }

    pub fn tell_parent(&mut self) {
        let parent_message_id = std::mem::take(&mut self.untold_parent);
        if !parent_message_id.is_empty() {
            let parent = ChatParent { chat_uid: self.address.chat_uid.clone(), parent_message_id };
            self.deliver_own(ConversationStreamEvent::Other(OtherPayload::chat_parent(parent)));
        }
    }

    /// Delivers an outcome that no stream brought.
    pub async fn conclude(&mut self, mut outcome: ConversationResponse) -> Result<ConversationResponse, Error> {
        self.address.complete(&mut outcome);
        self.start_if_attached();
        self.deliver_rest_of_answer(&mut outcome);
        let event = match outcome.interrupt {
            Some(_) => ConversationStreamEvent::HumanInteractionRequired(outcome.clone()),
            None => ConversationStreamEvent::WorkflowFinished(outcome.clone()),
        };
        self.batcher.batch.push(Ok(Decoded { ends_run: self.chat_failure().is_none(), ..event.into() }));
        if outcome.status != ConversationStatus::Succeeded {
            self.tell_parent();
        }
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
        let cause = error_body.or(stop_cause).unwrap_or_else(Error::truncated);
        if self.withheld.interrupt().is_some() {
            return Ok(ReplyEnd::AtInterrupt { is_end_of_replay: cause.kind() == ErrorKind::Truncated });
        }
        match self.take_outcome().await? {
            Some(outcome) => Ok(ReplyEnd::Outcome(Box::new(outcome))),
            None => Ok(ReplyEnd::Broken(reply.describe(cause))),
        }
    }

    /// Delivers what was withheld, and gives the run's outcome if that has one.
    pub async fn deliver_withheld(&mut self, items: Vec<StreamItem>) -> Result<Option<ConversationResponse>, Error> {
        _ = items.into_iter().try_for_each(|item| self.deliver(item));
        self.flush().await?;
        self.take_outcome().await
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

    fn admit(&mut self, item: StreamItem) -> Result<(), ReplayNotKept> {
        if !self.is_replay {
            return self.deliver(item);
        }
        let passed = self.withheld.take(item);
        if !passed.is_empty() && self.outcome.is_none() && self.chat_failure().is_none() {
            self.hang_up_at = None;
        }
        passed.into_iter().try_for_each(|item| self.deliver(item))
    }

    fn deliver(&mut self, mut item: StreamItem) -> Result<(), ReplayNotKept> {
        if let Ok(decoded) = &mut item {
            self.take_note(&mut decoded.event);
        }
        if self.recovers() {
            self.delivered.admit(item, &mut self.batcher.batch)?;
        } else {
            self.batcher.batch.push(item);
        }
        // The service has taken the parent, so it is right.
        if self.has_chat_started && self.origin == Origin::Asked {
            self.tell_parent();
        }
        Ok(())
    }

    fn take_note(&mut self, event: &mut ConversationStreamEvent) {
        match event {
            ConversationStreamEvent::ChatStarted(start) => {
                self.has_chat_started = true;
                self.address.learn(&start.chat_uid, &start.message_id);
            }
            ConversationStreamEvent::WorkflowStarted(start) => self.has_query |= !start.inputs.query.is_empty(),
            ConversationStreamEvent::ChatTitleUpdated(_) => self.has_title = true,
            ConversationStreamEvent::ChatFinished(end) if self.chat_finished.is_none() || end.failure().is_some() => {
                self.chat_finished = Some(end.clone());
            }
            ConversationStreamEvent::WorkflowFinished(outcome)
            | ConversationStreamEvent::HumanInteractionRequired(outcome) => {
                self.address.complete(outcome);
                if self.is_replay && self.delivered.stream_lacks_answer() {
                    self.deliver_rest_of_answer(outcome);
                }
                // An interrupt stands, whatever follows it.
                if self.outcome.as_ref().is_none_or(|earlier| earlier.interrupt.is_none()) {
                    self.outcome = Some(outcome.clone());
                }
            }
            _ => {}
        }
    }

    fn deliver_rest_of_answer(&mut self, outcome: &mut ConversationResponse) {
        // Of a run that ended early, the stream may have had more than the service kept.
        if outcome.status != ConversationStatus::Succeeded && self.delivered.already_has(&outcome.answer) {
            outcome.answer = Text::default();
        }
        let resumed = self.is_replay && self.origin == Origin::Resumed;
        self.delivered.complete_answer(&outcome.answer, resumed, &mut self.batcher.batch);
    }

    pub async fn flush(&mut self) -> Result<(), Error> {
        self.batcher.flush().await?;
        let may_be_paused = self.withheld.interrupt().is_some() && !self.withheld.is_known_answered();
        if self.hang_up_at.is_none() && (self.outcome.is_some() || self.chat_failure().is_some() || may_be_paused) {
            self.hang_up_at = Some(Instant::now() + self.transport.config.timeout(Timeout::AfterOutcome));
        }
        Ok(())
    }
}
