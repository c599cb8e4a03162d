//! The envelopes of JSON-RPC.

use crate::dialect::acp_error;
use crate::error::Error;
use crate::event::AgentErrorPayload;
use crate::field::{Json, Text};
use crate::json::items::ItemBudget;
use crate::json::value::Object;
use crate::json::write::{Draft, ObjectWriter};

pub(super) const NO_SUCH_METHOD: i32 = -32601;
pub(super) const INTERNAL_ERROR: i32 = -32603;
pub(super) const NOT_FOUND: i32 = -32002;

pub(super) type Outcome = Result<Json, Box<AgentErrorPayload>>;

/// What a line of the agent's is to the host. An id is kept as JSON, since it may be a number or a text.
pub(super) enum Message {
    Question(Json),
    OtherRequest {
        id: Json,
        method: Text,
        params: Json,
    },
    /// An error without an id says that the agent could not read a request.
    Response(Option<i64>, Outcome),
    /// With its parameters. It is about the session itself, and not about a prompt.
    Update(Json),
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
            "session/update" if !id.is_present() && is_about_session(&message) => {
                Self::Update(message.get("params").json())
            }
            _ if !id.is_present() => Self::Notice,
            "session/request_permission" => Self::Question(id.json()),
            method => Self::OtherRequest { id: id.json(), method: method.into(), params: message.get("params").json() },
        })
    }
}

fn is_about_session(message: &Object) -> bool {
    let kind = message.get("params").object_or_empty().get("update").object_or_empty().str("sessionUpdate");
    kind.ends_with("_update") && kind != "tool_call_update"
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
    result(id, &ObjectWriter::new().object("outcome", outcome).finish())
}

pub(super) fn result(id: &str, result: &str) -> String {
    Draft::from(envelope().json("id", id).json("result", result)).into_string()
}

pub(super) fn refusal(id: &str, code: i32, words: &str) -> String {
    let error = ObjectWriter::new().number("code", Some(code)).text("message", words);
    Draft::from(envelope().json("id", id).object("error", error)).into_string()
}
