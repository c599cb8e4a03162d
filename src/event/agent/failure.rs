//! The payload of an error.

use serde::{Deserialize, Serialize};

use super::turn::Usage;
use crate::field::Text;
use crate::json::is_default;

/// What kind of trouble an error is, for a program to act on. More may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCause {
    /// Too many requests or tokens for now. Ask again after a wait.
    RateLimit = 1,
    /// The service is overloaded, or has a fault of its own. Ask again after a wait.
    Unavailable = 2,
    /// The credit or the allowance is spent, and waiting will not help.
    Quota = 3,
    /// The request is too long for the model.
    ContextOverflow = 4,
    /// The key is missing or was refused, or does not allow this.
    Auth = 5,
    /// There is no such model or route.
    NotFound = 6,
    /// The service will not take the request as it is.
    InvalidRequest = 7,
    /// There was no connection, or it timed out or was cut.
    Network = 8,
    /// Anything else, or the source does not say.
    #[default]
    #[serde(other)]
    Other = 0,
}

/// The source reported an error.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentErrorPayload {
    /// What went wrong, in words.
    pub message: Text,
    /// The source's code or class for it.
    pub code: Text,
    /// The class of error, such as "overloaded_error", where the source names one.
    #[serde(skip_serializing_if = "is_default")]
    pub error_type: Text,
    /// What kind of trouble it is. This means the same for every source.
    pub cause: ErrorCause,
    /// The reply's HTTP status; 0 where it is not known.
    #[serde(skip_serializing_if = "is_default")]
    pub http_status: u32,
    /// How many milliseconds the service asks you to wait; 0 where it does not say.
    #[serde(skip_serializing_if = "is_default")]
    pub retry_after_ms: u64,
    /// The id under which the service logged the request.
    #[serde(skip_serializing_if = "is_default")]
    pub request_id: Text,
    /// What the run had used before it failed.
    #[serde(skip_serializing_if = "is_default")]
    pub usage: Box<Usage>,
}

/// A request failed, and will be tried again.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RetryingPayload {
    /// Which retry of its request this is, from 1.
    pub attempt: u32,
    /// About how many milliseconds it is until then.
    pub delay_ms: u64,
    /// What kind of trouble it was.
    pub cause: ErrorCause,
    /// What went wrong, in words.
    #[serde(skip_serializing_if = "is_default")]
    pub message: Text,
    /// What the service refused, and this chat now does without; "" for nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub left_out: Text,
}
