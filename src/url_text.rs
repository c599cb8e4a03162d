//! Writes texts and bytes so that they cannot be read as the structure of a URL or a header.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::error::Error;

/// For a query's value.
pub(crate) fn escaped(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// For one segment of a path. `name` is the argument's.
pub(crate) fn segment(name: &str, id: &str) -> Result<String, Error> {
    match id {
        "" | "." | ".." => Err(Error::invalid_argument(format!("`{name}` cannot be \"{id}\""))),
        _ => Ok(escaped(id)),
    }
}

/// For a signature.
pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
