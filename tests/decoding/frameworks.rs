//! talos and rskit. The `interop` crate checks both against the real crates.

use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;

const TURN: &str = r#"{"type":"turn_start"}"#;

fn turn_end(reason: &str) -> String {
    json!({"type": "turn_end", "stop_reason": reason}).to_string()
}

fn streamed(event: Value) -> String {
    json!({"type": "llm_stream_event", "event": event}).to_string()
}

fn turn_complete(text: &str, ids: &[&str]) -> String {
    let calls: Vec<_> = ids.iter().map(|id| json!({"id": id, "name": "whole", "input": {}})).collect();
    json!({"type": "turn_complete", "message": {"content": [{"type": "text", "text": text}], "tool_calls": calls}})
        .to_string()
}

#[test]
fn a_talos_run_ends_at_an_error_or_at_a_turn_without_tools() {
    assert!(!agent(Dialect::Talos, &[TURN, &turn_end("tool_use")]).whole);
    assert!(agent(Dialect::Talos, &[TURN, &turn_end("max_tokens")]).whole);
    assert!(agent(Dialect::Talos, &[TURN, r#"{"type":"error","message":"x"}"#]).whole);
    assert!(!agent(Dialect::Talos, &[TURN, &turn_end("end_turn"), TURN]).whole);
}

#[test]
fn talos_turns_count_from_zero_in_each_run() {
    let run = agent(Dialect::Talos, &[TURN, &turn_end("tool_use"), TURN, &turn_end("pause"), TURN]);
    assert_eq!(run.json().iter().map(|event| event["turn"].as_u64().unwrap()).collect::<Vec<_>>(), [0, 0, 1, 1, 0]);
    assert_eq!((&run.json()[3]["stop_reason"], &run.json()[3]["raw_stop_reason"]), (&json!("other"), &json!("pause")));
}

#[test]
fn talos_skips_empty_deltas_and_keeps_newer_variants() {
    let run = agent(
        Dialect::Talos,
        &[r#"{"type":"text_delta","delta":""}"#, r#"{"type":"newer","n":1}"#, r#"{"type":"tool_call"}"#],
    );
    assert_eq!(run.outline(), "(newer) tool_call");
    assert_eq!((&run.json()[0]["data"]["n"], &run.json()[1]["call"]["input"]), (&json!(1), &json!({})));
}

#[test]
fn rskit_delivers_from_the_message_only_what_was_not_streamed() {
    let run = agent(
        Dialect::Rskit,
        &[
            TURN.into(),
            streamed(json!({"type": "text.delta", "text": "Hel"})),
            streamed(json!({"type": "tool_use.start", "id": "a", "name": "streamed"})),
            streamed(json!({"type": "tool_use.stop", "id": "a"})),
            streamed(json!({"type": "tool_use.start", "id": "", "name": "streamed"})),
            streamed(json!({"type": "tool_use.stop", "id": ""})),
            turn_complete("Hello", &["a", "", "", "b"]),
        ],
    );
    assert_eq!(run.all("text_delta").iter().map(|it| it["delta"].as_str().unwrap()).collect::<Vec<_>>(), ["Hel", "lo"]);
    let calls: Vec<_> = run.all("tool_call").iter().map(|it| json!([it["call"]["id"], it["call"]["name"]])).collect();
    assert_eq!(json!(calls), json!([["a", "streamed"], ["", "streamed"], ["", "whole"], ["b", "whole"]]));
    assert_eq!((&run.one("turn_end")["stop_reason"], run.whole), (&json!("tool_use"), false));
}

#[test]
fn rskit_prefers_the_streamed_finish_reason() {
    let stop = streamed(json!({"type": "message.stop", "finish_reason": "length"}));
    assert_eq!(agent(Dialect::Rskit, &[stop, turn_complete("", &["a"])]).one("turn_end")["stop_reason"], "max_tokens");
    assert_eq!(agent(Dialect::Rskit, &[turn_complete("a", &[])]).one("turn_end")["stop_reason"], "end_turn");
}

#[test]
fn only_complete_ends_an_rskit_run() {
    assert!(!agent(Dialect::Rskit, &[streamed(json!({"type": "error", "message": "x"}))]).whole);
    for (theirs, ours) in [
        ("EndTurn", "end_turn"),
        ("MaxTokens", "max_tokens"),
        ("MaxTurns", "limit"),
        ("WallClockExceeded", "limit"),
        ("MaxToolCallsExceeded", "limit"),
        ("Cancelled", "cancelled"),
        ("Aborted", "error"),
        ("Newer", "other"),
    ] {
        let complete =
            json!({"type": "complete", "result": {"stop_reason": theirs, "total_usage": {"cached_tokens": 3}}});
        let run = agent(Dialect::Rskit, &[complete.to_string()]);
        let result = &run.one("complete")["result"];
        assert_eq!(
            (&result["stop_reason"], &result["total_usage"]["cache_read_tokens"], run.whole),
            (&json!(ours), &json!(3), true)
        );
    }
}

#[test]
fn an_rskit_tool_error_is_an_error_result() {
    let run = agent(Dialect::Rskit, &[r#"{"type":"tool_complete","tool_use_id":"a","name":"n","error":"timed out"}"#]);
    assert_eq!(run.one("tool_result")["result"], json!({"tool_use_id": "a", "content": "timed out", "is_error": true}));
}
