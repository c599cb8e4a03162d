//! A stream file, in the forms in which the service gives a run.

use std::path::Path;
use std::sync::Arc;

use axum::body::Bytes;
use lbstream::{ConversationResponse, ConversationStatus, Decoder, Dialect, Next, Transcript, TranscriptView};
use serde_json::{Value, json};

pub struct Script {
    /// The file's bytes as they are, cut after each frame.
    pub frames: Arc<[Bytes]>,
    pub len: usize,
    transcript: Transcript,
    outcome: Option<ConversationResponse>,
}

impl Script {
    pub fn load(path: &Path, dialect: Dialect) -> Result<Self, String> {
        let bytes =
            Bytes::from(std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?);
        let mut script =
            Self { frames: Arc::default(), len: bytes.len(), transcript: Transcript::new(), outcome: None };
        let mut decoder = Decoder::new(dialect);
        let mut frames = Vec::new();
        let (mut start, mut end) = (0, 0);
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            decoder.feed(line).map_err(|error| error.to_string())?;
            end += line.len();
            if end == bytes.len() {
                decoder.finish();
            }
            if script.drain(&mut decoder) || end == bytes.len() {
                frames.push(bytes.slice(start..end));
                start = end;
            }
        }
        Ok(Self { frames: frames.into(), ..script })
    }

    /// Whether the decoder had a frame.
    fn drain(&mut self, decoder: &mut Decoder) -> bool {
        let mut had_frame = false;
        loop {
            match decoder.next_event() {
                Next::Event(decoded) => {
                    self.transcript.push(&decoded.event);
                    self.outcome = decoded.event.outcome().cloned().or(self.outcome.take());
                }
                Next::BadFrame(_) => {}
                _ => return had_frame,
            }
            had_frame = true;
        }
    }

    /// The reply to a conversation that is not streamed. A file with no outcome is a failed run.
    pub fn whole_run(&self) -> Value {
        let (view, outcome) = (self.transcript.view(), self.outcome.clone().unwrap_or_default());
        json!({
            "chat_uid": view.chat_uid,
            "message_id": view.message_id,
            "status": outcome.status.name(),
            "answer": view.answer,
            "references": outcome.references,
            "further_questions": outcome.further_questions,
            "elapsed_time": outcome.elapsed_time,
            "interrupt": outcome.interrupt,
            "error": view.error,
        })
    }

    pub fn view(&self) -> &TranscriptView {
        self.transcript.view()
    }

    pub fn status(&self) -> ConversationStatus {
        self.outcome.as_ref().map_or(ConversationStatus::Failed, |outcome| outcome.status)
    }
}
