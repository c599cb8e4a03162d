//! The `LONGBRIDGE_` settings, from the environment or else from a `.env` file. The host's
//! environment is never changed.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::error::Error;

const PREFIXES: [&str; 2] = ["LONGBRIDGE", "LONGPORT"];

pub(crate) struct Environment(Option<EnvFile>);

struct EnvFile {
    path: PathBuf,
    text: std::io::Result<String>,
}

impl Environment {
    /// Takes the nearest `.env` in the working folder or above it, as the official SDK does.
    pub fn read() -> Self {
        let folder = env::current_dir().unwrap_or_default();
        let path = folder.ancestors().map(|folder| folder.join(".env")).find(|path| path.is_file());
        Self(path.map(|path| EnvFile { text: read_text(&path), path }))
    }

    /// `LONGBRIDGE_NAME`, or the older `LONGPORT_NAME`. An empty value counts as none.
    pub fn optional(&self, name: &str) -> Result<Option<String>, Error> {
        let keys = PREFIXES.map(|prefix| format!("{prefix}_{name}"));
        for key in &keys {
            if let Some(value) = non_empty(&env::var(key).unwrap_or_default()) {
                return Ok(Some(value));
            }
        }
        let Some(file) = &self.0 else { return Ok(None) };
        for key in &keys {
            if let Some(value) = file.value(key)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    pub fn required(&self, name: &str) -> Result<String, Error> {
        if let Some(value) = self.optional(name)? {
            return Ok(value);
        }
        let mut message = format!("LONGBRIDGE_{name} is not set");
        if let Some(EnvFile { path, text: Err(cause) }) = &self.0 {
            message += &format!(", and {} cannot be read: {cause}", path.display());
        }
        Err(Error::invalid_argument(message))
    }
}

impl EnvFile {
    /// Other programs share the file, so only a fault in our own setting is an error.
    fn value(&self, key: &str) -> Result<Option<String>, Error> {
        let Ok(text) = &self.text else { return Ok(None) };
        for (name, value) in dotenvy::from_read_iter(text.as_bytes()).flatten() {
            if name == key {
                return Ok(non_empty(&value));
            }
        }
        let names_key = |line: &str| line.split(['=', ':']).next().unwrap_or_default().split(' ').any(|it| it == key);
        match text.lines().position(|line| !line.trim_start().starts_with('#') && names_key(line)) {
            // The line is not quoted, since it may hold a secret.
            Some(index) => Err(Error::invalid_argument(format!(
                "cannot read {key} in line {} of {}: write KEY=\"value\", and close every quote before it",
                index + 1,
                self.path.display(),
            ))),
            None => Ok(None),
        }
    }
}

fn non_empty(value: &str) -> Option<String> {
    let value = value.trim();
    if value.is_empty() { None } else { Some(value.to_owned()) }
}

/// Windows tools save text with a byte order mark, and PowerShell's `>` as UTF-16.
fn read_text(path: &Path) -> std::io::Result<String> {
    let bytes = fs::read(path)?;
    if let Some(utf16) = bytes.strip_prefix(b"\xFF\xFE") {
        let units: Vec<u16> = utf16.chunks_exact(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect();
        return Ok(String::from_utf16_lossy(&units));
    }
    Ok(String::from_utf8_lossy(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&bytes)).into_owned())
}
