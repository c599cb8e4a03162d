//! Follows one streamed run to its outcome, over as many connections as it takes.

mod ledger;
mod recovery;
mod stored;

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Bytes;
use tokio::time::{Instant, Sleep, sleep, timeout};

pub(super) use stored::WholeRun;

use super::call::CancelHandle;
use super::config::Timeout;
use super::consumer::{Consumer, StreamItem};
use super::reply::HttpReply;
use super::routes::{RunAddress, RunRequest};
use super::transport::{Opened, Transport};
use crate::decoder::{Decoder, Next};
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{
    AgentError, ChatFinishedPayload, ConversationResponse, ConversationStatus, ConversationStreamEvent as Event,
    Decoded,
};
use crate::json::lenient;
use ledger::{Ledger, ReplayNotKept};

/// The most events that wait for the caller at once.
const BATCH_EVENTS: usize = 512;
/// Waking the caller costs as much as decoding dozens of events, so those that come this soon
/// after a batch go together. Any other goes at once.
const BATCH_INTERVAL: Duration = Duration::from_millis(1);

pub(super) struct Run {
    transport: Arc<Transport>,
    address: RunAddress,
    resumed: bool,
    consumer: Consumer,
    handle: CancelHandle,
    ledger: Ledger,
    batch: Vec<StreamItem>,
    /// One timer for all of a batch's waits: a `timeout_at` for each costs far more CPU.
    batch_due: Pin<Box<Sleep>>,
    is_replay: bool,
    outcome: Option<ConversationResponse>,
    closing: Option<ChatFinishedPayload>,
}

impl Run {
    pub async fn follow(
        transport: Arc<Transport>,
        request: RunRequest,
        consumer: Consumer,
        handle: CancelHandle,
    ) -> Result<ConversationResponse, Error> {
        let mut run = Self {
            transport,
            resumed: request.address.is_known(),
            address: request.address,
            consumer,
            handle,
            ledger: Ledger::default(),
            batch: Vec::new(),
            batch_due: Box::pin(sleep(Duration::ZERO)),
            is_replay: false,
            outcome: None,
            closing: None,
        };
        let result = async {
            let opened = run.transport.open_stream(&request.http).await?;
            match run.read(opened).await? {
                Ok(outcome) => Ok(outcome),
                Err(cause) => run.recover(cause).await,
            }
        };
        result.await.map_err(|error| run.address.name_in(error))
    }

    /// Reads one reply to its end. The inner error says why that brought no outcome; the outer
    /// one, that the caller wants no more.
    async fn read(&mut self, opened: Opened) -> Result<Result<ConversationResponse, Error>, Error> {
        let cause = match opened {
            Opened::Stream(mut reply) => self.read_stream(&mut reply).await.map(|cause| reply.describe(cause))?,
            Opened::Whole(reply, data) => match lenient::read_value::<WholeRun>(&data) {
                Ok(whole) if whole.is_over() => return self.conclude(whole.into()).await.map(Ok),
                _ => reply.describe(Error::new(ErrorKind::WrongFormat, "the reply is neither a stream nor a run")),
            },
        };
        let failure = self.closing.as_ref().and_then(ChatFinishedPayload::failure);
        if let Some(mut outcome) = self.outcome.take() {
            if let Some((error, message)) = outcome.error.as_mut().zip(failure) {
                error.message = error.message.or(message).clone();
            }
            return Ok(Ok(outcome));
        }
        let Some(message) = failure else { return Ok(Err(cause)) };
        let error = Some(Box::new(AgentError::without_code(message.clone())));
        self.conclude(ConversationResponse { error, ..Default::default() }).await.map(Ok)
    }

    /// Gives why the stream stopped, which matters only if it had no outcome.
    async fn read_stream(&mut self, reply: &mut HttpReply) -> Result<Error, Error> {
        let mut decoder = Decoder::new(Dialect::Longbridge);
        decoder.set_frame_limit(self.transport.config.reply_limit);
        let (mut stopped, mut complaint) = (None, None);
        loop {
            let item = match decoder.next_event() {
                Next::Event(decoded) => Ok(decoded),
                // The last frame of a broken stream is cut, not bad: a replay brings it whole.
                Next::BadFrame(error) if stopped.is_some() && error.kind() == ErrorKind::NotJson => {
                    complaint = complaint.or(Some(error).filter(|error| error.frame_number() == 0));
                    continue;
                }
                Next::BadFrame(error) => {
                    complaint = complaint.or_else(|| (error.kind() == ErrorKind::Service).then(|| error.clone()));
                    Err(reply.describe(error))
                }
                Next::NeedInput => {
                    stopped = self.next_piece(reply).await?.and_then(|bytes| decoder.feed(&bytes)).err();
                    if stopped.is_some() {
                        decoder.finish();
                    }
                    continue;
                }
                Next::End | Next::Truncated => break,
            };
            if self.admit(item).is_err() {
                break;
            }
            if self.batch.len() >= BATCH_EVENTS {
                self.flush().await?;
            }
        }
        self.flush().await?;
        Ok(complaint.or(stopped).unwrap_or_else(Error::truncated))
    }

    /// Waits for more of the stream, and delivers the batch when it is due. Errors are as in `read`.
    async fn next_piece(&mut self, reply: &mut HttpReply) -> Result<Result<Bytes, Error>, Error> {
        if !self.batch.is_empty() && Instant::now() < self.batch_due.deadline() {
            tokio::select! {
                biased;
                piece = reply.next_piece() => return Ok(piece),
                () = &mut self.batch_due => {}
            }
        }
        self.flush().await?;
        let silence = self.transport.config.timeout(Timeout::Silence);
        let silent = |_| Err(Error::new(ErrorKind::Timeout, format!("the stream was silent for {silence:?}")));
        Ok(timeout(silence, reply.next_piece()).await.unwrap_or_else(silent))
    }

    fn admit(&mut self, mut item: StreamItem) -> Result<(), ReplayNotKept> {
        match item.as_mut().map(|decoded| &mut decoded.event) {
            Ok(Event::ChatStarted(start)) => self.address.learn(&start.chat_uid, &start.message_id),
            Ok(Event::ChatFinished(end)) if self.closing.is_none() || end.failure().is_some() => {
                self.closing = Some(end.clone())
            }
            Ok(Event::WorkflowFinished(outcome) | Event::HumanInteractionRequired(outcome)) => {
                self.address.complete(outcome);
                if self.is_replay && self.ledger.stream_lacks_answer() {
                    self.deliver_rest_of_answer(outcome);
                }
                // An interrupt stands, unless this replays a resumed run from before it.
                let is_paused = self.outcome.as_ref().is_some_and(|earlier| earlier.interrupt.is_some());
                if !is_paused || (self.resumed && self.is_replay) {
                    self.outcome = Some(outcome.clone());
                }
            }
            _ => {}
        }
        if !self.transport.config.recovery {
            self.batch.push(item);
            return Ok(());
        }
        self.ledger.admit(item, &mut self.batch)
    }

    fn deliver_rest_of_answer(&mut self, outcome: &mut ConversationResponse) {
        // Of a run that ended early, the stream may have had more than the service kept.
        if outcome.status != ConversationStatus::Succeeded && self.ledger.already_has(&outcome.answer) {
            outcome.answer = Default::default();
        }
        self.ledger.complete_answer(&outcome.answer, self.resumed && self.is_replay, &mut self.batch);
    }

    /// Delivers an outcome that no stream brought.
    async fn conclude(&mut self, mut outcome: ConversationResponse) -> Result<ConversationResponse, Error> {
        self.address.complete(&mut outcome);
        self.deliver_rest_of_answer(&mut outcome);
        let as_event =
            if outcome.interrupt.is_some() { Event::HumanInteractionRequired } else { Event::WorkflowFinished };
        let ends_run = self.closing.as_ref().and_then(ChatFinishedPayload::failure).is_none();
        self.batch.push(Ok(Decoded { ends_run, ..as_event(outcome.clone()).into() }));
        self.flush().await.map(|()| outcome)
    }

    async fn flush(&mut self) -> Result<(), Error> {
        if self.batch.is_empty() {
            return Ok(());
        }
        self.consumer.deliver(std::mem::take(&mut self.batch), &self.handle).await?;
        self.batch_due.set(sleep(BATCH_INTERVAL));
        Ok(())
    }
}
