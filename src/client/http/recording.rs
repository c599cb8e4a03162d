//! Writes requests and replies to a file as they came, for `lbstream-replay` to play back.
//! docs/testing.md has the format.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::{Request, Response};

use crate::error::Error;
use crate::json::write::ObjectWriter;
use crate::runtime::waiting::lock;
use crate::secrets::Secrets;

/// Of a reply's headers, only those whose name has one of these are kept. Others may be cookies.
const KEPT_HEADERS: [&str; 7] =
    ["content-type", "retry", "request-id", "requestid", "trace-id", "correlation-id", "errortype"];

/// The file. It is closed after a write has failed.
#[derive(Clone, Debug)]
pub(crate) struct Recording(Arc<Mutex<Option<File>>>);

impl Recording {
    /// Appends, so that what was recorded before is not lost.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut options = OpenOptions::new();
        options.append(true).create(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        match options.open(path) {
            Ok(file) => Ok(Self(Arc::new(Mutex::new(Some(file))))),
            Err(cause) => Err(Error::invalid_argument(format!("cannot record to {}: {cause}", path.display()))),
        }
    }

    /// The request's headers are never written.
    pub fn begin(&self, request: &Request, secrets: &Secrets) -> RecordedExchange {
        let exchange = RecordedExchange {
            recording: self.clone(),
            id: fastrand::u32(..),
            began: Instant::now(),
            secrets: secrets.clone(),
            held: Vec::new(),
        };
        let body = request.body().and_then(|body| body.as_bytes()).unwrap_or_default();
        let line = ObjectWriter::new()
            .text("method", request.method().as_str())
            .text("path", request.url().path())
            .text_if_any("query", request.url().query().unwrap_or_default())
            .text_if_any("body", String::from(secrets.hide(&String::from_utf8_lossy(body))));
        exchange.write(line);
        exchange
    }
}

/// One request and its reply.
pub(crate) struct RecordedExchange {
    recording: Recording,
    /// Random, since several processes may append to one file.
    id: u32,
    began: Instant,
    secrets: Secrets,
    /// The end of the body so far, which may be the start of a secret.
    held: Vec<u8>,
}

impl RecordedExchange {
    pub fn head(&self, response: &Response) {
        let kept =
            response.headers().iter().filter(|(name, _)| KEPT_HEADERS.iter().any(|it| name.as_str().contains(it)));
        let headers = kept.fold(ObjectWriter::new(), |headers, (name, value)| {
            headers.text(name.as_str(), String::from(self.secrets.hide(value.to_str().unwrap_or_default())))
        });
        self.write(
            ObjectWriter::new().json("status", response.status().as_str().to_owned()).object("headers", headers),
        );
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.held.extend_from_slice(bytes);
        let ready: Vec<u8> = self.held.drain(..self.secrets.safe_len(&self.held)).collect();
        self.write_body(&ready);
    }

    /// `how` is "whole", "broken" or "not connected". An exchange that the client gave up has no end.
    pub fn end(&mut self, how: &str) {
        self.write_held();
        self.write(ObjectWriter::new().text("end", how));
    }

    fn write_held(&mut self) {
        let held = std::mem::take(&mut self.held);
        self.write_body(&held);
    }

    fn write_body(&self, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        self.write(match String::from_utf8(self.secrets.hide_in_bytes(bytes)) {
            Ok(text) if !text.contains('\0') => ObjectWriter::new().text("text", text),
            Ok(text) => ObjectWriter::new().text("base64", BASE64_STANDARD.encode(text)),
            Err(binary) => ObjectWriter::new().text("base64", BASE64_STANDARD.encode(binary.as_bytes())),
        });
    }

    fn write(&self, line: ObjectWriter) {
        let milliseconds = self.began.elapsed().as_millis();
        let line = line.json("exchange", self.id.to_string()).json("ms", milliseconds.to_string()).finish();
        let mut file = lock(&self.recording.0);
        if let Some(Err(cause)) = file.as_mut().map(|file| file.write_all(format!("{line}\n").as_bytes())) {
            *file = None;
            drop(file);
            log::error!("the recording stops, since it cannot be written: {cause}");
        }
    }
}

impl Drop for RecordedExchange {
    fn drop(&mut self) {
        self.write_held();
    }
}
