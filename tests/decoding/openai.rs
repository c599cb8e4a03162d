use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;

const END: &str = "[DONE]";

fn read(frames: &[&str]) -> Run<AgentEvent> {
    agent(Dialect::OpenaiChat, frames)
}

fn delta(delta: Value) -> String {
    json!({"choices": [{"delta": delta}]}).to_string()
}

fn finish(reason: &str) -> String {
    json!({"choices": [{"finish_reason": reason}]}).to_string()
}

fn fragment(index: Option<u32>, id: &str, name: &str, arguments: &str) -> String {
    delta(json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]}))
}

fn calls(run: &Run<AgentEvent>) -> Value {
    run.all("tool_call").iter().map(|it| json!([it["call"]["id"], it["call"]["name"], it["call"]["input"]])).collect()
}

#[test]
fn the_turn_ends_after_the_usage_and_blanks_overwrite_nothing() {
    let usage = r#"{"choices":[],"usage":{"prompt_tokens":5,"prompt_tokens_details":{"cached_tokens":2},"completion_tokens_details":{"reasoning_tokens":3}}}"#;
    let run = read(&[&finish("stop"), usage, &finish(""), r#"{"choices":null,"usage":{}}"#, "{}"]);
    let end = run.one("turn_end");
    assert_eq!(
        (run.outline().as_str(), run.whole, &end["stop_reason"]),
        ("turn_start turn_end", true, &json!("end_turn"))
    );
    assert_eq!(
        ["input_tokens", "cache_read_tokens", "reasoning_tokens"].map(|key| end["usage"][key].clone()),
        [5, 2, 3]
    );
    assert!(!read(&[&delta(json!({"content": "a"}))]).whole);
}

#[test]
fn stop_reasons() {
    let (text, call, refusal) =
        (delta(json!({"content": "a"})), fragment(None, "a", "f", "{}"), delta(json!({"refusal": "no"})));
    for (first, theirs, ours) in [
        (&text, "stop", "end_turn"),
        (&text, "tool_calls", "other"),
        (&text, "", "other"),
        (&text, "content_filter", "refusal"),
        (&call, "stop", "tool_use"),
        (&call, "length", "max_tokens"),
        (&call, "error", "error"),
        (&refusal, "stop", "refusal"),
    ] {
        assert_eq!(read(&[first, &finish(theirs), END]).one("turn_end")["stop_reason"], ours, "{first} {theirs}");
    }
}

#[test]
fn nothing_undoes_an_error() {
    let error = r#"{"error":{"message":"Too long","code":400},"choices":[{"delta":{"content":"a"}}]}"#;
    let run = read(&[&fragment(None, "a", "f", "{}"), &finish("stop"), error, &finish("stop"), END]);
    assert_eq!(
        (run.outline().as_str(), run.whole),
        ("turn_start tool_call_started tool_call_delta text_delta (invalid_tool_call) error (chunk)", true)
    );
    assert_eq!(
        run.one("error"),
        json!({"type": "error", "message": "Too long", "code": "400", "cause": "invalid_request"})
    );
    assert_eq!(read(&[r#"{"error":"plain"}"#]).one("error")["message"], "plain");
    assert_eq!(read(&[r#"{"choices":[{"error":{"message":"inner"}}]}"#]).one("error")["message"], "inner");
}

#[test]
fn fragments_find_their_calls() {
    let interleaved = read(&[
        &fragment(Some(0), "a", "f", "{\"x\":"),
        &fragment(Some(1), "b", "g", "{"),
        &fragment(Some(0), "", "", "1"),
        &fragment(None, "", "", "}"),
        &fragment(Some(0), "a", "f", "}"),
        END,
    ]);
    assert_eq!(calls(&interleaved), json!([["a", "f", {"x": 1}], ["b", "g", {}]]));
    let no_ids = read(&[
        &fragment(Some(0), "", "f", "{\"x\":1}"),
        &fragment(Some(0), "", "f", "{"),
        &fragment(Some(0), "", "", "}"),
        END,
    ]);
    assert_eq!(calls(&no_ids), json!([["", "f", {"x": 1}], ["", "f", {}]]));
    let older = read(&[&delta(json!({"function_call": {"name": "f", "arguments": {"x": 1}}})), END]);
    assert_eq!(calls(&older), json!([["", "f", {"x": 1}]]));
}

#[test]
fn a_call_that_may_be_cut_off_is_not_offered() {
    for (arguments, reason, last) in [
        ("", "tool_calls", "tool_call"),
        ("", "", "(invalid_tool_call)"),
        ("", "length", "(invalid_tool_call)"),
        ("{}", "length", "(invalid_tool_call)"),
        ("{\"a\":1}", "length", "tool_call"),
        ("12", "length", "(invalid_tool_call)"),
        ("{\"a\":", "length", "(invalid_tool_call)"),
        ("{\"a\":", "tool_calls", "(invalid_tool_call)"),
    ] {
        let outline = read(&[&fragment(Some(0), "a", "f", arguments), &finish(reason), END]).outline();
        assert!(outline.ends_with(&format!("{last} turn_end")), "{arguments:?} {reason:?}: {outline}");
    }
    let damaged = read(&[
        &fragment(Some(0), "a", "f", "{}"),
        BROKEN,
        &fragment(Some(1), "", "", "}"),
        &fragment(Some(2), "c", "h", "{}"),
        END,
    ]);
    assert_eq!(calls(&damaged), json!([["c", "h", {}]]));
    assert!(damaged.outline().contains("(stray_tool_fragment)"));
}

#[test]
fn reasoning_comes_in_three_forms_and_becomes_a_plain_block() {
    let parts =
        json!([{"type": "thinking", "thinking": [{"type": "text", "text": "c"}]}, {"type": "text", "text": "<think>"}]);
    let run = read(&[
        &delta(json!({"reasoning_content": "a", "reasoning": "x"})),
        &delta(json!({"reasoning_content": "", "reasoning": "b"})),
        &delta(json!({"content": parts})),
        END,
    ]);
    assert_eq!(run.one("reasoning_complete")["blocks"], json!([{"kind": "plain", "text": "abc"}]));
    assert_eq!(run.one("text_delta")["delta"], "<think>");
}

#[test]
fn what_has_no_counterpart_is_other() {
    let run = read(&[
        r#"{"choices":[{"index":1,"delta":{"content":"x"},"finish_reason":"length"}]}"#,
        &delta(json!({"annotations": [{"type": "url_citation"}], "reasoning_details": [{"signature": "s"}]})),
        r#"{"type":"ping"}"#,
        r#"{"choices":[],"moderation":{"input":{}}}"#,
        END,
        r#"{"choices":[],"cost":"0"}"#,
    ]);
    assert_eq!(
        (run.outline().as_str(), run.whole),
        ("turn_start (choice) (annotations) (reasoning_details) (ping) (moderation) turn_end (chunk)", true)
    );
}

#[test]
fn a_reply_that_is_no_chat_stream_is_no_empty_success() {
    for frame in [
        r#"{"object":"text_completion","choices":[{"text":"a","finish_reason":"stop"}]}"#,
        r#"{"type":"response.created"}"#,
        r#"{"candidates":[]}"#,
    ] {
        let run = read(&[frame, END]);
        assert_eq!((run.outline().as_str(), run.whole), ("!", false), "{frame}");
    }
}
