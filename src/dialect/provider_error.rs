//! The `error` member that Anthropic, OpenAI and their imitators send.

use serde::Deserialize;

use crate::event::{AgentErrorPayload, AgentEvent};
use crate::field::{Json, Text};
use crate::json::lenient;

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProviderError {
    message: Text,
    code: Text,
    r#type: Text,
}

/// Never fails: whatever its form, an error must reach the caller as one.
pub(super) fn provider_error(error: &Json) -> AgentEvent {
    let known: ProviderError = lenient::read_value(error).unwrap_or_default();
    let whole: Text = lenient::read_value(error).unwrap_or_default();
    let (message, code) = (known.message.or(&whole).clone(), known.code.or(&known.r#type).clone());
    AgentEvent::Error(AgentErrorPayload { message, code, ..Default::default() })
}
