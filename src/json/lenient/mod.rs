//! Reads JSON by the value rules that all dialects share.
//!
//! The rules live in a wrapper around serde_json's deserializer, so payloads are plain structs:
//! null is a missing key, numbers may come as text, and text may come as any value.

mod adapter;

use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::DeserializeSeed;
use serde_json::de::StrRead;

use super::scalar::check_syntax;
use crate::error::{Error, ErrorKind};
use crate::field::{Json, Text};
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
    let mut value = None;
    read_in_passes(json, &mut |document| seed.deserialize(document).map(|read| value = Some(read)))?;
    Ok(value.expect("the pass that succeeded set it"))
}

type Document<'a, 'de> = Lenient<'a, &'a mut serde_json::Deserializer<StrRead<'de>>>;

/// Not generic, so that there is one copy of it and not one for each type.
fn read_in_passes<'de>(
    json: &'de str,
    read: &mut dyn FnMut(Document<'_, 'de>) -> serde_json::Result<()>,
) -> Result<(), Error> {
    let mut attempt = |pass: &Pass| {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        read(Lenient::new(&mut deserializer, pass)).and_then(|()| deserializer.end())
    };
    // Good frames pay for one quick pass. What that cannot read gets a second, careful one.
    let pass = Pass::quick(json);
    if attempt(&pass).is_ok() {
        return Ok(());
    }
    if pass.items.is_spent() {
        return Err(pass.items.error());
    }
    check_syntax(json)?;
    let pass = Pass::careful(json);
    attempt(&pass).map_err(|cause| bad_value(&cause, &pass))
}

/// A stored document, without the byte-order mark that some editors add.
pub(crate) fn document(json: &str) -> Text {
    json.trim_start_matches('\u{FEFF}').into()
}

fn bad_value(cause: &serde_json::Error, pass: &Pass) -> Error {
    if pass.items.is_spent() {
        return pass.items.error();
    }
    let error = Error::new(ErrorKind::BadValue, cause.to_string());
    match pass.failed_field() {
        Some(field) => error.within(format_args!("field `{field}`")),
        None => error,
    }
}
