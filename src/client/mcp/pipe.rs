//! A program on a pipe, as a transport for `rmcp`.

use std::collections::{HashSet, VecDeque};
use std::future::ready;
use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ErrorData, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;

use super::inbox::{Inbox, Incoming};
use crate::client::program::{Lines, Pipe};
use crate::error::{Error, ErrorKind};
use crate::json::scalar::check_syntax;

pub(super) struct PipeTransport {
    pipe: Pipe,
    lines: Option<Lines>,
    inbox: Arc<Inbox>,
    unanswered: HashSet<RequestId>,
    /// Errors that stand in for responses which could not be read.
    failed: VecDeque<ServerJsonRpcMessage>,
}

impl PipeTransport {
    pub fn new(pipe: Pipe, lines: Option<Lines>, inbox: Arc<Inbox>) -> Self {
        Self { pipe, lines, inbox, unanswered: HashSet::new(), failed: VecDeque::new() }
    }

    /// `None` for a line that is no response, such as one of the server's own log.
    fn message_in(&self, line: &str) -> Result<Option<ServerJsonRpcMessage>, Error> {
        let unreadable = |cause: &dyn std::fmt::Display| format!("the server wrote a line that is no message: {cause}");
        match self.inbox.take(line) {
            Incoming::Response { id, json } => Ok(serde_json::from_str(&json).map(Some).unwrap_or_else(|cause| {
                // Only the request that it answers has failed.
                let error = ErrorData::internal_error(unreadable(&cause), None);
                serde_json::from_str(&id).ok().map(|id| JsonRpcMessage::error(error, Some(id)))
            })),
            Incoming::Request { id, is_ping } => {
                let outcome =
                    if is_ping { r#""result":{}"# } else { r#""error":{"code":-32601,"message":"Method not found"}"# };
                self.pipe.reply(format!(r#"{{"jsonrpc":"2.0","id":{id},{outcome}}}"#));
                Ok(None)
            }
            Incoming::Nothing if line.contains(r#""jsonrpc""#) => check_syntax(line)
                .map(|()| None)
                .map_err(|cause| Error::new(ErrorKind::WrongFormat, unreadable(&cause))),
            Incoming::Nothing => Ok(None),
        }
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
            match self.lines.as_mut()?.next().await?.and_then(|line| self.message_in(&line)) {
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
