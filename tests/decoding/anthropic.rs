use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;

const OPEN: &str = r#"{"type":"message_start","message":{"id":"m","usage":{"input_tokens":5,"cache_read_input_tokens":2,"output_tokens":1}}}"#;
const STOP: &str = r#"{"type":"content_block_stop","index":0}"#;
const CLOSE: &str = r#"{"type":"message_stop"}"#;

fn read(frames: &[&str]) -> Run<AgentEvent> {
    agent(Dialect::Anthropic, frames)
}

fn block(block: Value) -> String {
    json!({"type": "content_block_start", "index": 0, "content_block": block}).to_string()
}

fn delta(kind: &str, key: &str, text: &str) -> String {
    json!({"type": "content_block_delta", "index": 0, "delta": {"type": kind, key: text}}).to_string()
}

fn tool(kind: &str) -> String {
    block(json!({"type": kind, "id": "t", "name": "find", "input": {}}))
}

fn arguments(text: &str) -> String {
    delta("input_json_delta", "partial_json", text)
}

fn reason(reason: &str) -> String {
    json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"input_tokens": null, "output_tokens": 9}}).to_string()
}

#[test]
fn a_stop_reason_ends_the_run_at_the_end_of_input() {
    for (theirs, ours) in [
        ("end_turn", "end_turn"),
        ("stop_sequence", "end_turn"),
        ("tool_use", "other"), // No call came.
        ("max_tokens", "max_tokens"),
        ("model_context_window_exceeded", "max_tokens"),
        ("refusal", "refusal"),
        ("pause_turn", "other"),
    ] {
        let run = read(&[OPEN, &reason(theirs)]);
        let end = run.one("turn_end");
        assert_eq!((&end["stop_reason"], &end["raw_stop_reason"], run.whole), (&json!(ours), &json!(theirs), true));
        assert_eq!(
            ["input_tokens", "cache_read_tokens", "output_tokens"].map(|key| end["usage"][key].clone()),
            [5, 2, 9]
        );
    }
    assert!(!read(&[OPEN]).whole);
}

#[test]
fn an_error_ends_the_run_with_no_turn_end() {
    let run = read(&[
        OPEN,
        &reason("end_turn"),
        r#"{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}"#,
        CLOSE,
    ]);
    assert_eq!((run.outline().as_str(), run.whole), ("turn_start error (message_stop)", true));
    let usage = json!({"input_tokens": 5, "output_tokens": 9, "cache_read_tokens": 2, "cache_write_tokens": 0,
        "reasoning_tokens": 0, "total_input_tokens": 7, "total_output_tokens": 9});
    assert_eq!(
        run.one("error"),
        json!({"type": "error", "message": "Busy", "code": "overloaded_error", "error_type": "overloaded_error", "cause": "unavailable", "usage": usage})
    );
}

#[test]
fn only_a_whole_call_is_offered() {
    let (start, first, second) = (tool("tool_use"), arguments("{\"a\":"), arguments("1}"));
    assert_eq!(read(&[OPEN, &start, &first, &second, STOP]).one("tool_call")["call"]["input"], json!({"a": 1}));
    assert_eq!(
        read(&[OPEN, &start, &arguments(""), STOP, &reason("tool_use")]).one("tool_call")["call"]["input"],
        json!({})
    );
    let begun = "turn_start tool_call_started tool_call_delta";
    assert_eq!(
        read(&[OPEN, &start, &arguments("{}"), &reason("max_tokens"), CLOSE]).outline(),
        format!("{begun} (invalid_tool_call) turn_end")
    );
    assert_eq!(
        read(&[OPEN, &start, &first, BROKEN, &second, STOP]).outline(),
        format!("{begun} ! tool_call_delta (invalid_tool_call) (usage)")
    );
    assert_eq!(read(&[OPEN, &start, &first, STOP]).outline(), format!("{begun} (invalid_tool_call) (usage)"));
}

#[test]
fn a_call_may_come_whole_in_the_first_frame() {
    let content = json!([{"type": "tool_use", "id": "t", "name": "n", "input": {"a": 1}}]);
    let run = read(&[
        &json!({"type": "message_start", "message": {"content": content, "stop_reason": "tool_use"}}).to_string(),
        CLOSE,
    ]);
    assert_eq!(
        (&run.one("tool_call")["call"]["input"], &run.one("turn_end")["stop_reason"]),
        (&json!({"a": 1}), &json!("tool_use"))
    );
}

#[test]
fn a_tool_that_the_provider_runs_is_never_a_call() {
    for (content, text, is_error) in [
        (json!([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]), "ab", false),
        (json!("plain"), "plain", false),
        (json!({"type": "search_tool_result_error"}), r#"{"type":"search_tool_result_error"}"#, true),
    ] {
        let result = block(json!({"type": "mcp_tool_result", "tool_use_id": "t", "content": content}));
        let run = read(&[OPEN, &tool("mcp_tool_use"), &arguments("{}"), STOP, &result, STOP]);
        assert_eq!(run.outline(), "turn_start tool_executing tool_result (usage)");
        let result = run.one("tool_result");
        assert_eq!(result["result"], json!({"tool_use_id": "t", "content": text, "is_error": is_error}));
        assert_eq!((&result["name"], &result["output"]), (&json!("find"), &content));
    }
}

#[test]
fn reasoning_blocks_are_whole_or_absent() {
    let (thinking, text) = (block(json!({"type": "thinking"})), delta("thinking_delta", "thinking", " é\r\n"));
    let (signed, redacted) =
        (delta("signature_delta", "signature", "s+/="), block(json!({"type": "redacted_thinking", "data": "d"})));
    let run = read(&[OPEN, &redacted, STOP, &thinking, &text, &text, &signed, STOP, &thinking, STOP, CLOSE]);
    let expected = json!([
        {"kind": "redacted", "data": "d"},
        {"kind": "thinking", "text": " é\r\n é\r\n", "signature": "s+/="},
        {"kind": "thinking", "text": ""},
    ]);
    assert_eq!(run.one("reasoning_complete")["blocks"], expected);
    assert_eq!(
        read(&[OPEN, &thinking, &text, BROKEN, &signed, STOP, CLOSE]).outline(),
        "turn_start thinking_delta ! turn_end"
    );
}

#[test]
fn what_has_no_counterpart_is_other() {
    let run = read(&[
        OPEN,
        r#"{"type":"ping"}"#,
        &block(json!({"type": "compaction"})),
        &delta("citations_delta", "citation", "c"),
        STOP,
    ]);
    assert_eq!(run.outline(), "turn_start (ping) (compaction) (citations_delta) (usage)");
}

#[test]
fn a_lost_start_or_end_is_reported_and_the_rest_is_read() {
    let text = delta("text_delta", "text", "a");
    assert_eq!(read(&[BROKEN, &text, CLOSE]).outline(), "! turn_start text_delta turn_end");
    assert_eq!(read(&[OPEN, &text, OPEN, CLOSE]).outline(), "turn_start text_delta (usage) ! turn_start turn_end");
}
