//! What each format calls a kind of trouble. Clients retry, summarise or give up by these words.

use std::borrow::Cow;

use crate::event::{AgentErrorPayload, ErrorCause};

pub(super) struct Names {
    pub http_status: u16,
    pub openai_type: &'static str,
    pub openai_code: &'static str,
    pub anthropic_type: &'static str,
    pub google_status: &'static str,
}

#[rustfmt::skip]
pub(super) fn names_of(cause: ErrorCause) -> Names {
    let (http_status, openai_type, openai_code, anthropic_type, google_status) = match cause {
        ErrorCause::RateLimit       => (429, "rate_limit_error",      "rate_limit_exceeded",     "rate_limit_error",      "RESOURCE_EXHAUSTED"),
        ErrorCause::Unavailable     => (503, "server_error",          "server_is_overloaded",    "overloaded_error",      "UNAVAILABLE"),
        ErrorCause::Quota           => (402, "insufficient_quota",    "insufficient_quota",      "billing_error",         "FAILED_PRECONDITION"),
        ErrorCause::ContextOverflow => (400, "invalid_request_error", "context_length_exceeded", "invalid_request_error", "INVALID_ARGUMENT"),
        ErrorCause::Auth            => (401, "authentication_error",  "invalid_api_key",         "authentication_error",  "UNAUTHENTICATED"),
        ErrorCause::NotFound        => (404, "not_found_error",       "model_not_found",         "not_found_error",       "NOT_FOUND"),
        ErrorCause::InvalidRequest  => (400, "invalid_request_error", "invalid_prompt",          "invalid_request_error", "INVALID_ARGUMENT"),
        ErrorCause::Network         => (502, "server_error",          "server_error",            "api_error",             "UNAVAILABLE"),
        ErrorCause::Other           => (500, "server_error",          "server_error",            "api_error",             "INTERNAL"),
    };
    Names { http_status, openai_type, openai_code, anthropic_type, google_status }
}

/// Claude Code knows an overflow only by Anthropic's words, and Codex takes its wait from OpenAI's.
pub(super) fn words_of(error: &AgentErrorPayload) -> Cow<'_, str> {
    const OVERFLOW: &str = "prompt is too long";
    let words = error.message.as_str();
    match error.cause {
        ErrorCause::ContextOverflow if !words.starts_with(OVERFLOW) => format!("{OVERFLOW}: {words}").into(),
        ErrorCause::RateLimit if error.retry_after_ms > 0 && !words.contains("try again in") => {
            format!("{words} Please try again in {}s.", error.retry_after_ms.div_ceil(1000)).into()
        }
        _ if words.trim().is_empty() => "the model failed".into(),
        _ => words.into(),
    }
}
