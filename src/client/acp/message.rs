//! The envelopes of JSON-RPC.

use crate::dialect::acp_error;
use crate::error::Error;
use crate::event::AgentErrorPayload;
use crate::field::Json;
use crate::json::items::ItemBudget;
use crate::json::value::Object;
use crate::json::write::{Draft, ObjectWriter};

/// What a line of the agent's is to the host. An id is kept as JSON, since it may be a number or a text.
pub(super) enum Message {
    Question(Json),
    OtherRequest(Json),
    /// An error without an id says that the agent could not read a request.
    Response(Option<i64>, Result<Json, Box<AgentErrorPayload>>),
    Notice,
}

impl Message {
    pub fn of(line: &str) -> Result<Self, Error> {
        let budget = ItemBudget::for_document(line);
        let message = Object::parse(line, &budget)?;
        let id = message.get("id");
        let own_id = id.raw().parse().ok();
        Ok(match &*message.str("method") {
            "" if message.has("error") && (own_id.is_some() || !id.is_present()) => {
                Self::Response(own_id, Err(Box::new(acp_error(message.get("error")))))
            }
            "" if own_id.is_some() => Self::Response(own_id, Ok(message.get("result").json())),
            "" => Self::Notice,
            _ if !id.is_present() => Self::Notice,
            "session/request_permission" => Self::Question(id.json()),
            _ => Self::OtherRequest(id.json()),
        })
    }
}

fn envelope<'a>() -> ObjectWriter<'a> {
    ObjectWriter::new().text("jsonrpc", "2.0")
}

/// Without an id it is a notification.
pub(super) fn request(id: Option<i64>, method: &str, params: ObjectWriter) -> String {
    Draft::from(envelope().number("id", id).text("method", method).object("params", params)).into_string()
}

/// Without an option it says that the question was cancelled.
pub(super) fn answer(id: &str, option: Option<&str>) -> String {
    let outcome = match option {
        Some(option) => ObjectWriter::new().text("outcome", "selected").text("optionId", option),
        None => ObjectWriter::new().text("outcome", "cancelled"),
    };
    Draft::from(envelope().json("id", id).object("result", ObjectWriter::new().object("outcome", outcome)))
        .into_string()
}

pub(super) fn unknown_method(id: &str) -> String {
    Draft::from(envelope().json("id", id).json("error", r#"{"code":-32601,"message":"Method not found"}"#))
        .into_string()
}
