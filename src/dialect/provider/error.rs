//! The many forms in which a server says that something went wrong.

use super::cause::cause_of;
use crate::event::AgentErrorPayload;
use crate::field::Text;
use crate::frame::Frame;
use crate::json::items::ItemBudget;
use crate::json::value::{Object, Value};

/// In characters. One member may serve as message, code and type, and would be held three times.
const LONGEST_CODE: usize = 1000;

pub(crate) fn has_error_member(object: &Object) -> bool {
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

/// An error as it is being read, before its cause is known.
#[derive(Default)]
pub(crate) struct Failure {
    pub error: AgentErrorPayload,
    /// What else in the body marks the cause.
    more_codes: String,
}

impl Failure {
    pub fn saying(message: impl Into<Text>) -> Self {
        Self { error: AgentErrorPayload { message: message.into(), ..Default::default() }, ..Self::default() }
    }

    pub fn into_payload(self) -> AgentErrorPayload {
        let mut error = self.error;
        for label in [&mut error.code, &mut error.error_type, &mut error.request_id] {
            *label = label.chars().take(LONGEST_CODE).collect::<String>().into();
        }
        error.cause = cause_of(&error, &self.more_codes);
        error
    }

    /// Anthropic's details are an object, and Google's a list.
    fn read_details(&mut self, details: Value) {
        let each = if details.is_object() { vec![details] } else { details.list_or_empty().unwrap_or_default() };
        for detail in each.into_iter().map(Value::object_or_empty) {
            let violations = detail.get("violations").list_or_empty().unwrap_or_default();
            let quotas = violations.into_iter().map(|violation| violation.object_or_empty().get("quotaId"));
            for code in
                [detail.get("error_code"), detail.get("error_type"), detail.get("reason")].into_iter().chain(quotas)
            {
                self.more_codes += &code.str();
            }
            if let Some(Ok(seconds)) = detail.str("retryDelay").strip_suffix('s').map(str::parse::<f64>) {
                self.error.retry_after_ms = (seconds * 1000.0).ceil() as u64;
            }
        }
    }
}

/// An `error` member of any form. It never fails, since an error must reach the caller as one.
pub(crate) fn error_in(error: Value) -> Failure {
    let members = error.object_or_empty();
    let kind = members.get("type");
    let class = if kind.str() == "error" { members.get("status") } else { kind.or(members.get("status")) };
    let mut failure = Failure::saying(message_in(&members).or(error).text());
    failure.error.code = members.get("code").or(class).text();
    failure.error.error_type = if class.is_string() { class.text() } else { Text::default() };
    failure.read_details(members.get("details"));
    failure.read_details(members.get("metadata"));
    // OpenRouter's own message says only that the provider behind it failed.
    let upstream = members.get("metadata").object_or_empty().get("raw");
    if !upstream.is_blank() && !message_in(&members).is_blank() {
        failure.error.message = format!("{}: {}", failure.error.message, upstream.str()).into();
    }
    failure
}

/// An object that is an error, or holds one.
pub(super) fn in_body(body: &Object) -> Failure {
    let mut failure = without_request_id(body);
    failure.error.request_id = body.text("request_id");
    failure
}

fn without_request_id(body: &Object) -> Failure {
    let inner = body.get("error");
    if inner.is_object() && !inner.is_blank() {
        return error_in(inner);
    }
    let mut failure = error_in(body.value());
    if !inner.is_string() || inner.is_blank() {
        return failure;
    }
    if body.get("message").is_blank() {
        failure.error.message = inner.text();
    } else if failure.error.error_type.is_empty() {
        failure.error.error_type = inner.text();
    }
    failure
}

/// A frame that its framing marks as an error, whose data may be plain text.
pub(super) fn in_error_frame(frame: &Frame<'_, str>) -> Failure {
    let budget = ItemBudget::for_document(frame.data);
    let mut failure = match Object::parse(frame.data, &budget) {
        Ok(body) => in_body(&body),
        Err(_) if frame.data.is_empty() => Failure::saying("the server sent an error with no data"),
        Err(_) => Failure::saying(serde_json::from_str::<Text>(frame.data).unwrap_or_else(|_| frame.data.into())),
    };
    // Amazon names the class of error outside the payload.
    if frame.name.trim_ascii() != b"error" {
        let error = &mut failure.error;
        error.error_type = Text::from(&*String::from_utf8_lossy(frame.name));
        error.code = error.code.or(&error.error_type).clone();
    }
    failure
}
