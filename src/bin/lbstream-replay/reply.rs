//! The forms in which the service replies.

use std::time::SystemTime;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

pub fn plain_json(status: StatusCode, body: &Value) -> Response {
    (status, [("content-type", "application/json"), ("x-trace-id", "replay")], body.to_string()).into_response()
}

pub fn success(data: &Value) -> Response {
    plain_json(StatusCode::OK, &json!({"code": 0, "message": "success", "data": data}))
}

pub fn failure(status: StatusCode, code: u32, message: &str) -> Response {
    plain_json(status, &json!({"code": code, "message": message, "data": null}))
}

pub fn unix_time() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
