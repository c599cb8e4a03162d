//! Whatever a server says went wrong reaches the caller once, and fails the run.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

const TEXT_PROVIDERS: [Dialect; 6] = [Anthropic, OpenaiChat, OpenaiResponses, Gemini, Ollama, AgUi];

/// Bodies with the message "no room", and the `error_type` of each.
fn bodies() -> [(Value, Option<&'static str>); 7] {
    [
        (json!({"error": {"message": "no room", "type": "overflow_error", "code": 400}}), Some("overflow_error")),
        (json!({"type": "error", "error": {"type": "overflow_error", "message": "no room"}}), Some("overflow_error")),
        (json!({"error": {"message": "no room", "status": "UNAVAILABLE", "code": 503}}), Some("UNAVAILABLE")),
        (json!({"error": "no room"}), None),
        (json!({"code": "busy", "error": "no room"}), None),
        (json!({"message": "no room"}), None),
        (json!({"detail": "no room"}), None),
    ]
}

#[track_caller]
fn assert_fails(dialect: Dialect, bytes: &[u8], error_type: Option<&str>) {
    let run = decode::<AgentEvent>(dialect, bytes);
    let case = format!("{dialect}: {}: {}", String::from_utf8_lossy(bytes), run.outline());
    assert_eq!(run.each("error", "/message"), json!(["no room"]), "{case}");
    assert_eq!(run.one("error")["error_type"].as_str(), error_type, "{case}");
    assert!(run.whole && run.all("turn_end").is_empty() && run.errors().is_empty(), "{case}");
    for transcript in in_both_models(dialect, bytes) {
        let view = transcript.view();
        assert_eq!(
            (view.status, &*view.error.as_ref().unwrap().message),
            (TranscriptStatus::Failed, "no room"),
            "{case}"
        );
    }
}

#[test]
fn an_error_may_be_the_whole_body() {
    for dialect in PROVIDERS.into_iter().chain([Auto]) {
        for (body, error_type) in bodies() {
            for saved in [
                format!("{body}"),
                format!("{body:#}\n"),
                format!("[{body:#}\n]"),
                format!("HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\n\r\n{body:#}"),
                format!("HTTP/1.1 100 Continue\r\n\r\nHTTP/2 400\r\ndate: today\r\n\r\n{body}"),
            ] {
                assert_fails(dialect, saved.as_bytes(), error_type);
            }
        }
    }
}

#[test]
fn an_error_may_come_in_mid_stream_in_any_form() {
    for dialect in TEXT_PROVIDERS {
        let start = sse(&Reply::new(dialect).say(&["Rain"]).frames);
        for (body, error_type) in bodies() {
            for error in [
                format!("data: {body}\n\n"),
                format!("error: {body}\n\n"),
                format!("event: error\ndata: {body}\n\n"),
                format!("{body}\n"),
                format!("{body:#}\n"),
            ] {
                assert_fails(dialect, format!("{start}{error}").as_bytes(), error_type);
            }
        }
        for plain in ["event: error\ndata: no room\n\n", "error: no room\n\n", "data: \"no room\"\nevent: error\n\n"] {
            assert_fails(dialect, format!("{start}{plain}").as_bytes(), None);
        }
    }
}

#[test]
fn neither_a_repeat_nor_a_proper_ending_changes_an_error() {
    for dialect in TEXT_PROVIDERS {
        let error = json!({"error": {"message": "no room"}});
        assert_fails(dialect, &Reply::new(dialect).say(&["Rain"]).then(&error).then(&error).end().bytes(), None);
    }
}

#[test]
fn the_code_stays_as_it_is_beside_the_type() {
    for dialect in PROVIDERS {
        let body = json!({"error": {"code": 400, "message": "no room", "type": "exceed_context_size_error"}});
        let error = decode::<AgentEvent>(dialect, body.to_string()).one("error");
        assert_eq!(json!([error["code"], error["error_type"]]), json!(["400", "exceed_context_size_error"]));
    }
}

#[test]
fn groq_hides_an_error_in_a_chunk_that_says_stop() {
    let chunk = json!({"choices": [{"delta": {}, "finish_reason": "stop"}], "x_groq": {"error": "no room"}});
    assert_fails(OpenaiChat, &Reply::new(OpenaiChat).say(&["Rain"]).then(chunk).then("[DONE]").bytes(), None);
}

#[test]
fn a_null_error_member_is_no_error() {
    let chunk = json!({"choices": [{"delta": {"content": "Rain."}}], "error": null});
    assert_eq!(Reply::new(OpenaiChat).then(chunk).end().shown().status, TranscriptStatus::Succeeded);
}

#[test]
fn responses_repeats_its_error_in_the_failed_response() {
    let details = json!({"code": "busy", "message": "no room"});
    let failed = json!({"type": "response.failed", "response": {"status": "failed", "error": details}});
    let flat = json!({"type": "error", "code": "busy", "message": "no room", "param": null});
    let start = || Reply::new(OpenaiResponses);
    for reply in [start(), start().then(flat), start().then(json!({"type": "error", "error": details}))] {
        let reply = reply.then(&failed);
        assert_fails(OpenaiResponses, &reply.bytes(), None);
        assert_eq!(reply.read().one("error")["code"], "busy");
    }
}

#[test]
fn bedrock_names_its_errors_in_headers() {
    let exception = [(":message-type", "exception"), (":exception-type", "throttlingException")];
    let error = [(":message-type", "error"), (":error-code", "InternalError"), (":error-message", "no room")];
    for (headers, payload) in [(&exception[..], r#"{"message":"no room"}"#), (&error[..], "")] {
        let bytes: Vec<_> = headers.iter().flat_map(|(name, value)| text_header(name, value)).collect();
        for before in [Vec::new(), Reply::new(Bedrock).say(&["Rain"]).bytes()] {
            for dialect in [Bedrock, Auto] {
                assert_fails(dialect, &[before.clone(), binary_frame(&bytes, payload)].concat(), Some(headers[1].1));
            }
        }
    }
}

#[test]
fn an_ag_ui_error_fails_the_run_even_first_or_after_its_end() {
    let error = json!({"type": "RUN_ERROR", "message": "no room"});
    assert_fails(AgUi, &stream(AgUi, &[&error]), None);
    let late = Reply::new(AgUi).say(&["Rain."]).end().then(&error);
    assert_eq!(late.read().each("error", "/message"), json!(["no room"]));
    let view = late.shown();
    assert_eq!((view.status, &*view.error.unwrap().message), (TranscriptStatus::Failed, "no room"));
}
