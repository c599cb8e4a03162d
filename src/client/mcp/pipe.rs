//! A program on a pipe, as a transport for `rmcp`.

use std::collections::{HashSet, VecDeque};
use std::future::ready;

use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ErrorData, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;

use crate::client::program::{Lines, Pipe};
use crate::error::{Error, ErrorKind};
use crate::json::surrogates;
use crate::json::write::ObjectWriter;

pub(super) struct PipeTransport {
    pipe: Pipe,
    lines: Option<Lines>,
    unanswered: HashSet<RequestId>,
    /// Errors that stand in for responses which could not be read.
    failed: VecDeque<ServerJsonRpcMessage>,
}

impl PipeTransport {
    pub fn new(pipe: Pipe, lines: Option<Lines>) -> Self {
        Self { pipe, lines, unanswered: HashSet::new(), failed: VecDeque::new() }
    }

    /// A line that cannot be read may have been any response, so no request is left to wait for it.
    fn fail_all(&mut self, error: &Error) {
        let error = ErrorData::internal_error(error.message().to_owned(), None);
        self.failed.extend(self.unanswered.drain().map(|id| JsonRpcMessage::error(error.clone(), Some(id))));
    }
}

impl Transport<RoleClient> for PipeTransport {
    type Error = serde_json::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        match &message {
            JsonRpcMessage::Request(request) => _ = self.unanswered.insert(request.id.clone()),
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification {
                    self.unanswered.retain(|id| Some(id) != cancelled.params.request_id.as_ref());
                }
            }
            _ => {}
        }
        ready(serde_json::to_string(&message).map(|line| self.pipe.send(line)))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        while self.failed.is_empty() {
            match self.lines.as_mut()?.next().await?.and_then(|line| message_in(&line)) {
                Ok(Some(message)) => {
                    match &message {
                        JsonRpcMessage::Response(response) => _ = self.unanswered.remove(&response.id),
                        JsonRpcMessage::Error(error) => _ = error.id.as_ref().map(|id| self.unanswered.remove(id)),
                        _ => {}
                    }
                    return Some(message);
                }
                Ok(None) => {}
                Err(error) => self.fail_all(&error),
            }
        }
        self.failed.pop_front()
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// `None` for an object that is no response, such as a line of the server's own log.
fn message_in(line: &str) -> Result<Option<ServerJsonRpcMessage>, Error> {
    let words = match serde_json::from_str(&surrogates::mend(line)) {
        Ok(message) => return Ok(Some(message)),
        Err(cause) => format!("the server wrote a line that is no message: {cause}"),
    };
    let Ok(object) = ObjectWriter::parse(line) else { return Err(Error::new(ErrorKind::WrongFormat, words)) };
    // Only the request that it answers has failed.
    let id = serde_json::from_str(object.json_at("id")).ok().filter(|_| !object.has("method"));
    Ok(id.map(|id| JsonRpcMessage::error(ErrorData::internal_error(words, None), Some(id))))
}
