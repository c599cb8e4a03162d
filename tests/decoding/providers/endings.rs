//! A run succeeds only on a reason that is known to mean a whole answer.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

#[track_caller]
fn check(dialect: Dialect, words: &str, stop_reason: &str) {
    let status = match stop_reason {
        "end_turn" | "tool_use" => TranscriptStatus::Succeeded,
        "error" | "refusal" => TranscriptStatus::Failed,
        _ => TranscriptStatus::Stopped,
    };
    for word in words.split(' ') {
        let reply = Reply::new(dialect).say(&["Rain."]);
        let reply = if stop_reason == "tool_use" { reply.call("c1", "now", &[]) } else { reply };
        let run = reply.stop(word).read();
        let end = run.one("turn_end");
        assert_eq!(json!([end["stop_reason"], end["raw_stop_reason"]]), json!([stop_reason, word]), "{dialect}");
        assert!(run.whole, "{dialect}: {word}");
        let view = run.transcript().view().clone();
        assert_eq!((view.status, &*view.answer), (status, "Rain."), "{dialect}: {word}");
    }
}

#[test]
fn the_shared_words_mean_the_same_in_every_dialect_and_any_case() {
    for dialect in [Anthropic, OpenaiChat, Gemini, Ollama, Bedrock] {
        for (words, stop_reason) in [
            ("stop eos eos_token end_turn stop_sequence complete", "end_turn"),
            ("tool_calls function_call tool_use", "tool_use"),
            ("length max_tokens model_context_window_exceeded model_length", "max_tokens"),
            ("content_filter sensitive", "refusal"),
            ("error network_error insufficient_system_resource schema_enforcement_failed", "error"),
            ("pause_turn server_timeout compaction siesta stopped", "other"),
        ] {
            check(dialect, words, stop_reason);
            check(dialect, &words.to_uppercase(), stop_reason);
        }
    }
}

#[test]
fn each_dialect_has_words_of_its_own() {
    check(OpenaiResponses, "content_filter", "refusal");
    check(OpenaiResponses, "max_output_tokens", "max_tokens");
    check(OpenaiResponses, "max_messages steered reasoning_deadline_exceeded stop", "other");
    check(Gemini, "CONTINUATION", "max_tokens");
    check(Gemini, "SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII IMAGE_SAFETY IMAGE_RECITATION", "refusal");
    check(Gemini, "IMAGE_PROHIBITED_CONTENT MODEL_ARMOR ESCALATION PUP_LIMITED_DISABLED", "refusal");
    check(Gemini, "MALFORMED_FUNCTION_CALL MALFORMED_RESPONSE UNEXPECTED_TOOL_CALL MISSING_THOUGHT_SIGNATURE", "error");
    check(Gemini, "TOO_MANY_TOOL_CALLS", "limit");
    check(Gemini, "LANGUAGE OTHER IMAGE_OTHER NO_IMAGE", "other");
    check(Ollama, "load unload", "other");
    check(Bedrock, "guardrail_intervened content_filtered", "refusal");
    check(Bedrock, "malformed_model_output malformed_tool_use", "error");
    check(AgUi, "success", "end_turn");
    check(AgUi, "cancelled", "cancelled");
    check(AgUi, "siesta", "other");
}

#[test]
fn an_end_marker_with_no_reason_succeeds() {
    for (dialect, marker) in [
        (Anthropic, r#"{"type":"message_stop"}"#),
        (OpenaiChat, "[DONE]"),
        (OpenaiResponses, r#"{"type":"response.completed","response":{}}"#),
        (Ollama, r#"{"done":true}"#),
        (AgUi, r#"{"type":"RUN_FINISHED"}"#),
    ] {
        assert_eq!(Reply::new(dialect).say(&["Rain."]).then(marker).shown().status, TranscriptStatus::Succeeded);
    }
}

#[test]
fn a_reply_that_just_stops_is_truncated() {
    for dialect in PROVIDERS {
        let reply = Reply::new(dialect).say(&["Rain."]);
        assert_eq!((reply.read().whole, reply.read().all("turn_end")), (false, Vec::<Value>::new()), "{dialect}");
        assert_eq!(reply.shown().status, TranscriptStatus::Incomplete, "{dialect}");
    }
}

#[test]
fn a_whole_answer_with_a_call_is_tool_use() {
    for dialect in PROVIDERS {
        assert_eq!(Reply::new(dialect).say(&["Rain."]).end().read().stop_reason(), "end_turn", "{dialect}");
        assert_eq!(Reply::new(dialect).call("c1", "now", &[]).end().read().stop_reason(), "tool_use", "{dialect}");
    }
}

#[test]
fn a_bad_frame_fails_the_run_and_costs_its_message() {
    for dialect in PROVIDERS {
        let reply = Reply::new(dialect).say(&["Rain"]).then(unreadable_frame(dialect)).say(&[" soon."]).end();
        let run = reply.read();
        assert_eq!((run.errors().len(), &*run.text(), run.message()), (1, "Rain soon.", Value::Null), "{dialect}");
        assert_eq!(reply.shown().status, TranscriptStatus::Failed, "{dialect}");
    }
}

#[test]
fn a_repeated_message_start_is_skipped_only_with_the_same_id() {
    let start = |id: &str| json!({"type": "message_start", "message": {"id": id, "model": "m"}});
    let repeated = Reply::new(Anthropic).then(start("r1")).say(&["Rain."]).end();
    assert_eq!(repeated.read().outline(), "turn_start text_delta turn_end");
    let another = Reply::new(Anthropic).then(start("r2")).say(&["Rain."]).end().read();
    assert_eq!((another.each("turn_start", "/id"), another.errors().len()), (json!(["r1", "r2"]), 1));
}

#[test]
fn a_second_reply_in_one_stream_takes_nothing_from_the_first() {
    for dialect in PROVIDERS {
        let first = Reply::new(dialect).think(&["Hm."]).say(&["Rain."]).call("c1", "now", &[]).end();
        let mut second = Reply::new(dialect).say(&["Sun."]).end();
        second.frames = second.frames.iter().map(|frame| frame.replace("r1", "r2")).collect();
        let both = decode::<AgentEvent>(dialect, [first.bytes(), second.bytes()].concat());
        assert_eq!(both.json(), [first.read().json(), second.read().json()].concat(), "{dialect}");
    }
}
