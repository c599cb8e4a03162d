//! How events are named in JSON.

use std::ffi::CStr;

use serde::Deserialize;

use crate::error::{Error, ErrorKind};
use crate::field::Text;
use crate::json::lenient;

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
