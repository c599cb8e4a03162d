//! Writes requests and replies to a file as they came, for `lbstream-replay` to play back.
//! docs/testing.md has the format.

use std::collections::VecDeque;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Response;
use hyper::body::Incoming;

use super::request::Request;
use crate::error::Error;
use crate::json::write::ObjectWriter;
use crate::runtime::waiting::lock;
use crate::secrets::{Pieces, Secrets};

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
            in_content: secrets.for_content(),
            pieces: Pieces::default(),
            held: Vec::new(),
            written: 0,
            chunks: VecDeque::new(),
        };
        let line = ObjectWriter::new()
            .text("method", request.method.as_str())
            .text("path", request.url.path())
            .text_if_any("query", request.url.query().unwrap_or_default())
            .text_if_any("body", String::from(exchange.in_content.hide(&request.body)));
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
    in_content: Secrets,
    pieces: Pieces,
    /// How many bytes of the body came before those that are held.
    written: usize,
    /// Where each chunk ends that is still held, and when it came.
    chunks: VecDeque<(usize, Duration)>,
}

impl RecordedExchange {
    pub fn head(&mut self, response: &Response<Incoming>) {
        // An error's words are no answer, and may quote a key in part.
        if !response.status().is_success() {
            self.in_content = self.secrets.clone();
        }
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
        self.chunks.push_back((self.written + self.held.len(), self.began.elapsed()));
        let is_final = self.pieces.hide(&self.in_content, &mut self.held, self.written);
        self.write_chunks(is_final);
    }

    /// Writes those chunks that end within so many of the held bytes. One that ends inside a secret joins the next.
    fn write_chunks(&mut self, within: usize) {
        let last = self.written + within;
        while let Some(&(end, time)) = self.chunks.front().filter(|(end, _)| *end <= last) {
            self.chunks.pop_front();
            let chunk = &self.held[..end - self.written];
            let len = self.in_content.safe_len(chunk);
            self.write_body(&chunk[..len], time);
            self.held.drain(..len);
            self.written += len;
        }
    }

    /// `how` is "whole", "broken" or "not connected". An exchange that the client gave up has no end.
    pub fn end(&mut self, how: &str) {
        self.write_held();
        self.write(ObjectWriter::new().text("end", how));
    }

    fn write_held(&mut self) {
        self.write_chunks(self.held.len());
        let held = std::mem::take(&mut self.held);
        self.write_body(&held, self.began.elapsed());
    }

    fn write_body(&self, bytes: &[u8], time: Duration) {
        if bytes.is_empty() {
            return;
        }
        self.write_at(
            time,
            match String::from_utf8(self.in_content.hide_in_bytes(bytes)) {
                Ok(text) if !text.contains('\0') => ObjectWriter::new().text("text", text),
                Ok(text) => ObjectWriter::new().text("base64", BASE64_STANDARD.encode(text)),
                Err(binary) => ObjectWriter::new().text("base64", BASE64_STANDARD.encode(binary.as_bytes())),
            },
        );
    }

    fn write(&self, line: ObjectWriter) {
        self.write_at(self.began.elapsed(), line);
    }

    fn write_at(&self, time: Duration, line: ObjectWriter) {
        let milliseconds = time.as_millis();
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
