//! Gets back to a run whose stream broke. The question is never sent again: that would start,
//! and bill, a second run.

use tokio::time::{Instant, sleep};

use super::Run;
use super::stored::StoredChat;
use crate::client::config::Timeout;
use crate::client::transport::is_rate_limit;
use crate::error::{Error, ErrorKind};
use crate::event::{ConversationResponse, ConversationStatus};

const RECONNECT_TRIES: u32 = 3;
const NO_ROUTE_CODE: i64 = 404_000;

impl Run {
    pub(super) async fn recover(&mut self, cause: Error) -> Result<ConversationResponse, Error> {
        if !self.transport.config.recovery || !self.address.is_known() {
            return Err(cause);
        }
        self.is_replay = true;
        if let Some(outcome) = self.reconnect().await? {
            return Ok(outcome);
        }
        let outcome = self.poll_chat().await.map_err(|error| error.within(format_args!("{cause}; recovery failed")))?;
        self.conclude(outcome).await
    }

    async fn reconnect(&mut self) -> Result<Option<ConversationResponse>, Error> {
        let (mut failures, mut furthest) = (0, self.ledger.size);
        // After a `chat_finished` a replay has nothing to add: the outcome is in the chat.
        while failures < RECONNECT_TRIES && self.closing.is_none() && self.ledger.is_complete() {
            sleep(self.transport.config.timeout(Timeout::ReconnectDelay) * failures).await;
            failures += 1;
            match self.transport.open_stream(&self.address.reconnect()?).await {
                Ok(opened) => {
                    self.ledger.rewind();
                    if let Ok(outcome) = self.read(opened).await? {
                        return Ok(Some(outcome));
                    }
                }
                Err(error) if error.http_status() == 404 || error.code() == NO_ROUTE_CODE => break,
                Err(_) => {}
            }
            // A connection that got further was no failure, however it ended.
            if self.ledger.size > furthest {
                (failures, furthest) = (0, self.ledger.size);
            }
        }
        Ok(None)
    }

    async fn poll_chat(&mut self) -> Result<ConversationResponse, Error> {
        if !self.ledger.is_complete() {
            return Err(Error::new(
                ErrorKind::Limit,
                "the run is over the 16 MiB limit up to which it can be recovered",
            ));
        }
        let config = &self.transport.config;
        let (interval, total) = (config.timeout(Timeout::PollInterval), config.timeout(Timeout::PollTotal));
        let (request, deadline) = (self.address.chat()?, Instant::now() + total);
        loop {
            let setback = match self.transport.fetch::<StoredChat>(&request, Timeout::Request).await {
                Ok(chat) => match chat.outcome_of(&self.address.message_id) {
                    // The text so far would pass for the whole answer.
                    Some(outcome)
                        if outcome.status == ConversationStatus::Succeeded
                            && outcome.answer.is_empty()
                            && self.ledger.has_answer() =>
                    {
                        Error::new(ErrorKind::Truncated, "the chat records a success, but not the answer")
                    }
                    Some(outcome) => return Ok(outcome),
                    None => Error::new(ErrorKind::Timeout, format!("the run had not ended after {total:?}")),
                },
                Err(error) if may_pass(&error) => error,
                Err(error) => return Err(error),
            };
            if Instant::now() + interval > deadline {
                return Err(setback);
            }
            sleep(interval).await;
        }
    }
}

/// A page that is not the service's is what a Wi-Fi portal serves until the user signs in.
fn may_pass(error: &Error) -> bool {
    let is_outage = matches!(error.kind(), ErrorKind::Network | ErrorKind::Timeout | ErrorKind::WrongFormat);
    is_outage || is_rate_limit(error) || matches!(error.http_status(), 300..400 | 408 | 500..)
}
