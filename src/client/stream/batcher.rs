//! Hands events over in batches, since waking the caller costs as much as decoding dozens of them.

use std::pin::Pin;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep};

use super::consumer::Consumer;
use crate::client::call::CancelHandle;
use crate::client::http::reply::{HttpReply, Piece};
use crate::decoder::Model;
use crate::error::Error;
use crate::stream::StreamItem;

/// The most events that go together. Many streams share `EVENTS_OF_ALL`, since a burst may fill every batch.
const MOST_EVENTS: usize = 512;
const FEWEST_EVENTS: usize = 16;
const EVENTS_OF_ALL: usize = 8192;
/// Events that come this soon after a batch go together. Any other goes at once.
pub(crate) const BATCH_INTERVAL: Duration = Duration::from_millis(1);

static BATCHERS: AtomicUsize = AtomicUsize::new(0);

pub(crate) struct Batcher<E> {
    pub batch: Vec<StreamItem<E>>,
    consumer: Consumer<E>,
    handle: CancelHandle,
    /// One timer for all of a batch's waits: a `timeout_at` for each costs far more CPU.
    due: Pin<Box<Sleep>>,
}

impl<E: Model> Batcher<E> {
    pub fn new(consumer: Consumer<E>, handle: CancelHandle) -> Self {
        BATCHERS.fetch_add(1, Relaxed);
        Self { batch: Vec::new(), consumer, handle, due: Box::pin(sleep(Duration::ZERO)) }
    }

    pub fn is_full(&self) -> bool {
        let len = self.batch.len();
        len >= MOST_EVENTS || (len >= FEWEST_EVENTS && len * BATCHERS.load(Relaxed) >= EVENTS_OF_ALL)
    }

    /// More of the reply, if that comes while the batch can still wait for it.
    pub async fn piece_before_due(&mut self, reply: &mut HttpReply) -> Option<Piece> {
        if self.batch.is_empty() || Instant::now() >= self.due.deadline() {
            return None;
        }
        tokio::select! {
            biased;
            piece = reply.next_piece() => Some(piece),
            () = &mut self.due => None,
        }
    }

    /// Returns when the caller is ready for more. An error means that it wants no more.
    pub async fn flush(&mut self) -> Result<(), Error> {
        if !self.batch.is_empty() {
            self.consumer.deliver(std::mem::take(&mut self.batch), &self.handle).await?;
            self.due.set(sleep(BATCH_INTERVAL));
        }
        Ok(())
    }
}

impl<E> Drop for Batcher<E> {
    fn drop(&mut self) {
        BATCHERS.fetch_sub(1, Relaxed);
    }
}
