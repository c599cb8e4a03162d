//! Errors that a program can act on, and what a turn cost.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

fn over_http<E: Model>(dialect: Dialect, status: u16, headers: &[(&str, &str)], body: &[u8]) -> Run<E> {
    let mut decoder = Decoder::new(dialect);
    decoder.set_http_status(status).unwrap();
    for (name, value) in headers {
        decoder.add_http_header(name, value);
    }
    Run::of(decoder, body.chunks(7))
}

fn error_of(dialect: Dialect, status: u16, headers: &[(&str, &str)], body: &str) -> Value {
    let run = over_http::<AgentEvent>(dialect, status, headers, body.as_bytes());
    assert_eq!((run.outline(), run.whole), ("error".into(), true), "{body}");
    run.one("error")
}

#[test]
fn a_body_says_more_than_its_status() {
    let per_day = json!([{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}]);
    for (status, error, cause) in [
        (429, json!({"message": "Slow down."}), "rate_limit"),
        (429, json!({"message": "Too many tokens; reduce the length."}), "rate_limit"),
        (413, json!({"message": "Too large for a minute.", "code": "rate_limit_exceeded"}), "rate_limit"),
        (429, json!({"message": "Pay.", "type": "insufficient_quota"}), "quota"),
        (429, json!({"message": "Pay.", "details": {"error_code": "enforced_spend_limit_reached"}}), "quota"),
        (429, json!({"message": "Tomorrow.", "details": per_day}), "quota"),
        (402, json!({"message": "Pay."}), "quota"),
        (400, json!({"message": "Bad.", "details": [{"reason": "API_KEY_INVALID"}]}), "auth"),
        (403, json!({"message": "No."}), "auth"),
        (400, json!({"message": "The prompt is too long."}), "context_overflow"),
        (400, json!({"message": "Bad.", "metadata": {"error_type": "context_length_exceeded"}}), "context_overflow"),
        (404, json!({"message": "No such model.", "type": "invalid_request_error"}), "not_found"),
        (422, json!({"message": "Bad."}), "invalid_request"),
        (529, json!({"message": "Busy."}), "unavailable"),
        (302, json!({"message": "Elsewhere."}), "other"),
    ] {
        let found = error_of(OpenaiChat, status, &[], &json!({"error": error}).to_string());
        assert_eq!((&found["cause"], &found["http_status"]), (&json!(cause), &json!(status)), "{error}");
    }
}

#[test]
fn an_error_in_mid_stream_has_a_cause_too() {
    for (kind, cause) in [("overloaded_error", "unavailable"), ("rate_limit_error", "rate_limit"), ("odd", "other")] {
        let reply = Reply::new(Anthropic).then(json!({"type": "error", "error": {"type": kind, "message": "Sorry."}}));
        let error = over_http::<AgentEvent>(Anthropic, 200, &[("Request-Id", "r7")], &reply.bytes()).one("error");
        assert_eq!((&error["cause"], &error["request_id"]), (&json!(cause), &json!("r7")));
    }
}

#[test]
fn any_body_of_a_failure_is_one_error_in_every_dialect() {
    for &dialect in Dialect::ALL {
        assert_eq!(error_of(dialect, 503, &[], "")["message"], "the server answered with the status 503");
        assert_eq!(error_of(dialect, 401, &[], "<html>\n<b>Who?</b>")["cause"], "auth");
        let good = Reply::new(Ollama).say(&["Hi"]).end().bytes();
        assert_eq!(
            over_http::<ConversationStreamEvent>(dialect, 500, &[], &good).transcript().view().status,
            TranscriptStatus::Failed
        );
    }
    let named =
        error_of(Bedrock, 400, &[("x-amzn-ErrorType", "AccessDeniedException:http://x/")], r#"{"message":"No."}"#);
    assert_eq!((&named["error_type"], &named["cause"]), (&json!("AccessDeniedException"), &json!("auth")));
}

#[test]
fn the_wait_comes_from_a_header_or_the_body() {
    let wait = |headers| {
        error_of(Gemini, 429, headers, r#"{"error":{"details":[{"retryDelay":"1.5s"}]}}"#)["retry_after_ms"].clone()
    };
    assert_eq!(wait(&[]), 1500);
    assert_eq!(wait(&[("Retry-After", " 3\r\n")]), 3000);
    assert_eq!(wait(&[("retry-after-ms", "250"), ("retry-after", "3")]), 250);
    assert_eq!(wait(&[("retry-after-ms", "0"), ("retry-after", "3")]), 3000);
    assert!(wait(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")]).as_u64().unwrap() > 86_400_000);
}

#[test]
fn the_status_is_told_before_the_body() {
    let mut decoder = Decoder::<AgentEvent>::new(Auto);
    assert!(decoder.set_http_status(0).is_err());
    decoder.feed(b"{").unwrap();
    assert!(decoder.set_http_status(500).is_err() && decoder.set_think_tags(true).is_err());
}

#[test]
fn a_gateways_error_has_the_words_of_the_provider_behind_it() {
    let body = r#"{"error":{"message":"Provider returned error","code":429,"metadata":{"raw":"m is busy"}}}"#;
    assert_eq!(decode::<AgentEvent>(OpenaiChat, body).one("error")["message"], "Provider returned error: m is busy");
}

#[test]
fn the_cost_is_read_in_each_form() {
    let forms =
        [json!({"cost": 0.25}), json!({"cost": {"total_cost": 0.25}}), json!({"cost_in_usd_ticks": 2_500_000_000u64})];
    for dialect in [OpenaiChat, OpenaiResponses, Anthropic] {
        for usage in &forms {
            assert_eq!(Reply::new(dialect).end_using(usage.clone()).shown().usage.cost, 0.25);
        }
        assert_eq!(Reply::new(dialect).end_using(json!({"cost": "free"})).shown().status, TranscriptStatus::Succeeded);
    }
}

#[test]
fn the_counts_before_a_cut_or_an_error_come_once() {
    let counts = json!({"choices": [], "usage": {"prompt_tokens": 40, "completion_tokens": 2, "cost": 0.5}});
    let cut = Reply::new(OpenaiChat).say(&["Low"]).then(&counts).then(&counts);
    assert_eq!((&cut.read().others("usage")[0]["total_input_tokens"], cut.read().whole), (&json!(40), false));
    let failed = cut.clone().then(json!({"error": "boom"})).then(json!({"error": "boom"}));
    assert_eq!((&failed.read().one("error")["usage"]["cost"], failed.read().others("usage").len()), (&json!(0.5), 0));
    for reply in [cut, failed] {
        assert_eq!((reply.shown().usage.total_input_tokens, reply.shown().usage.cost), (40, 0.5));
    }
}

#[test]
fn a_servers_own_event_named_usage_counts_for_nothing() {
    let forged = json!({"type": "usage", "input_tokens": 9, "cache_write_tokens": 0, "reasoning_tokens": 0});
    assert_eq!(Reply::new(Anthropic).then(forged).end().shown().usage.input_tokens, 0);
}

#[test]
#[ignore = "needs LBSTREAM_RECORDINGS, a folder with real error replies in http_errors.json"]
fn each_error_of_a_recording_has_its_cause() {
    let file = std::fs::read(std::env::var("LBSTREAM_RECORDINGS").unwrap() + "/http_errors.json").unwrap();
    for reply in serde_json::from_slice::<Vec<Value>>(&file).unwrap() {
        let headers: Vec<_> =
            reply["headers"].as_object().unwrap().iter().map(|(name, it)| (&**name, it.as_str().unwrap())).collect();
        let (dialect, status) =
            (reply["dialect"].as_str().unwrap().parse().unwrap(), reply["status"].as_u64().unwrap());
        let error = error_of(dialect, status as u16, &headers, reply["body"].as_str().unwrap());
        assert!(reply["cause"].as_array().unwrap().contains(&error["cause"]), "{error}");
    }
}
