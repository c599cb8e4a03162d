//! The many forms in which a server says that something went wrong.

use crate::event::AgentErrorPayload;
use crate::field::Text;
use crate::frame::Frame;
use crate::json::items::ItemBudget;
use crate::json::value::{Object, Value};

pub(super) fn has_error_member(object: &Object) -> bool {
    let error = object.get("error");
    !error.is_blank() && !matches!(error.raw(), "false" | "0")
}

/// For an object that no dialect at hand claims.
pub(crate) fn is_error_body(object: &Object) -> bool {
    let kind = object.str("type");
    let is_http_error = |key| object.count(key).is_ok_and(|status| (400..600).contains(&status));
    let is_named_error = kind == "error" || object.str("object") == "error";
    let seems_error =
        kind.ends_with("_error") || kind.ends_with("Error") || is_http_error("code") || is_http_error("status");
    let has_message = message_in(object).is_string() || object.has("detail");
    has_error_member(object) || is_named_error || (has_message && (kind.is_empty() || seems_error))
}

fn message_in<'a>(object: &Object<'a>) -> Value<'a> {
    object.get("message").or(object.get("Message")).or(object.get("msg")).or(object.get("detail"))
}

/// An `error` member of any form. It never fails, since an error must reach the caller as one.
pub(crate) fn error_in(error: Value) -> AgentErrorPayload {
    let details = error.object_or_empty();
    let kind = details.get("type");
    let class = if kind.str() == "error" { details.get("status") } else { kind.or(details.get("status")) };
    let message = message_in(&details);
    AgentErrorPayload {
        message: message.or(error).text(),
        code: details.get("code").or(class).text(),
        error_type: if class.is_string() { class.text() } else { Text::default() },
    }
}

/// An object that is an error, or holds one.
pub(super) fn in_body(body: &Object) -> AgentErrorPayload {
    let inner = body.get("error");
    if inner.is_object() && !inner.is_blank() {
        return error_in(inner);
    }
    let mut error = error_in(body.value());
    if !inner.is_string() || inner.is_blank() {
        return error;
    }
    if body.get("message").is_blank() {
        error.message = inner.text();
    } else if error.error_type.is_empty() {
        error.error_type = inner.text();
    }
    error
}

/// A frame that its framing marks as an error, whose data may be plain text.
pub(super) fn in_error_frame(frame: &Frame<'_, str>) -> AgentErrorPayload {
    let budget = ItemBudget::for_document(frame.data);
    let mut error = match Object::parse(frame.data, &budget) {
        Ok(body) => in_body(&body),
        Err(_) if frame.data.is_empty() => {
            AgentErrorPayload { message: "the server sent an error with no data".into(), ..Default::default() }
        }
        Err(_) => {
            let quoted = serde_json::from_str::<Text>(frame.data);
            AgentErrorPayload { message: quoted.unwrap_or_else(|_| frame.data.into()), ..Default::default() }
        }
    };
    // Amazon names the class of error outside the payload.
    if frame.name.trim_ascii() != b"error" {
        error.error_type = Text::from(&*String::from_utf8_lossy(frame.name));
        error.code = error.code.or(&error.error_type).clone();
    }
    error
}
