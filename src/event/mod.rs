//! The two event models.

pub(crate) mod agent;
pub(crate) mod conversation;
mod decoded;

use std::ffi::CStr;

use serde::{Deserialize, Serialize};

pub use agent::*;
pub use conversation::*;
pub use decoded::Decoded;
pub(crate) use decoded::Event;

use crate::error::{Error, ErrorKind};
use crate::field::{Json, Text};
use crate::json::lenient;

/// An event that the model has no kind for.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OtherPayload {
    /// The event's own name.
    pub name: Text,
    /// What it carries, as JSON.
    #[serde(rename = "data")]
    pub data_json: Json,
}

/// The names of a model's kinds.
pub(crate) trait KindNames: Copy + PartialEq + 'static {
    /// In the order of the kinds' numbers.
    const ALL: &[(Self, &CStr)];

    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|entry| entry.1.to_bytes() == name.as_bytes()).map(|entry| entry.0)
    }

    fn name_str(self) -> &'static str {
        Self::ALL.iter().find(|entry| entry.0 == self).and_then(|entry| entry.1.to_str().ok()).unwrap_or_default()
    }
}

/// The error for an object that lacks its type key. Often it is a service's error body.
pub(crate) fn untagged(json: &str, expected: &str) -> Error {
    #[derive(Deserialize)]
    struct ErrorBody {
        code: Text,
        message: Text,
    }
    match lenient::read::<ErrorBody>(json) {
        Ok(body) => Error::service(&body.code, &body.message),
        Err(_) => Error::new(ErrorKind::WrongFormat, format!("expected {expected}")),
    }
}
