//! A provider's replies, from the files that the command line names.

use std::path::Path;

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use lbstream::Dialect;

use crate::in_order::FixedReply;
use crate::script::Script;

/// Each word is a stream's file; or a status such as `429`; or a status and the file of its body, as `400:error.json`.
pub fn load(words: &[impl AsRef<Path>]) -> Result<Vec<FixedReply>, String> {
    words.iter().map(|word| reply(word.as_ref())).collect()
}

fn reply(word: &Path) -> Result<FixedReply, String> {
    let text = word.to_string_lossy();
    let (number, body_file) = text.split_once(':').unwrap_or((&text, ""));
    let (status, content_type, pieces) = match number.parse::<StatusCode>() {
        Ok(status) if body_file.is_empty() => {
            let words = status.canonical_reason().unwrap_or("Error");
            (status, "application/json", vec![serde_json::json!({"error": {"message": words}}).to_string().into()])
        }
        Ok(status) => (status, "application/json", Script::load(body_file.as_ref(), Dialect::Auto)?.frames.to_vec()),
        Err(_) => (StatusCode::OK, "text/event-stream", Script::load(word, Dialect::Auto)?.frames.to_vec()),
    };
    let headers = HeaderMap::from_iter([(header::CONTENT_TYPE, HeaderValue::from_static(content_type))]);
    Ok(FixedReply { request: None, status: Some(status), headers, pieces, is_whole: true })
}
