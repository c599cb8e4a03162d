//! Reads JSON by the value rules that all dialects share.
//!
//! The rules live in a wrapper around serde_json's deserializer, so payloads are plain structs:
//! null is a missing key, numbers may come as text, and text may come as any value.

mod adapter;
mod scalar;

use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{DeserializeSeed, IgnoredAny};

use crate::error::{Error, ErrorKind};
use crate::event::{Json, Text};
use adapter::{Lenient, Pass};

/// Reads all of `json` as a `T`. An error names the field at fault.
pub(crate) fn read<'de, T: Deserialize<'de>>(json: &'de str) -> Result<T, Error> {
    read_with(json, PhantomData)
}

/// Reads a field that was kept as JSON, where "" stands for null.
pub(crate) fn read_value<'de, T: Deserialize<'de>>(json: &'de Json) -> Result<T, Error> {
    read(if json.is_empty() { "null" } else { json })
}

/// As `read`, for a type that is only known at run time.
pub(crate) fn read_with<'de, S: DeserializeSeed<'de> + Copy>(json: &'de str, seed: S) -> Result<S::Value, Error> {
    // Good frames pay for one quick pass. What that cannot read gets a second, careful one.
    if let Ok(value) = attempt(json, seed, &Pass::quick()) {
        return Ok(value);
    }
    check_syntax(json)?;
    let pass = Pass::careful();
    attempt(json, seed, &pass).map_err(|cause| bad_value(&cause, &pass))
}

/// A stored document, without the byte-order mark that some editors add.
pub(crate) fn document(json: &str) -> Text {
    json.trim_start_matches('\u{FEFF}').into()
}

fn attempt<'de, S: DeserializeSeed<'de>>(json: &'de str, seed: S, pass: &Pass) -> serde_json::Result<S::Value> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    let value = seed.deserialize(Lenient::new(&mut deserializer, pass))?;
    deserializer.end().map(|()| value)
}

fn check_syntax(json: &str) -> Result<(), Error> {
    match serde_json::from_str::<IgnoredAny>(json) {
        Ok(_) => Ok(()),
        Err(_) if json.trim() == "{" => {
            Err(Error::new(ErrorKind::NotJson, "not JSON: each frame must be on one line, not pretty-printed"))
        }
        Err(cause) => Err(Error::new(ErrorKind::NotJson, format!("not JSON: {cause}"))),
    }
}

fn bad_value(cause: &serde_json::Error, pass: &Pass) -> Error {
    let error = Error::new(ErrorKind::BadValue, cause.to_string());
    match pass.failed_field() {
        Some(field) => error.within(format_args!("field `{field}`")),
        None => error,
    }
}
