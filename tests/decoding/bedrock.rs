//! Bedrock ConverseStream. Its framing is tested in `binary.rs`.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::wire::*;

fn start(block: usize, start: Value) -> Value {
    json!({"contentBlockStart": {"contentBlockIndex": block, "start": start}})
}

fn stop(block: usize) -> Value {
    json!({"contentBlockStop": {"contentBlockIndex": block}})
}

fn reply(frames: &[Value]) -> Reply {
    frames.iter().fold(Reply::new(Bedrock), Reply::then)
}

#[test]
fn the_turn_waits_for_its_usage_but_ends_without_it() {
    let mut reply = reply(&[]).say(&["Rain."]).end_using(json!({"inputTokens": 8}));
    assert_eq!(reply.read().one("turn_end")["usage"]["input_tokens"], 8);
    reply.frames.pop();
    assert_eq!((reply.read().whole, reply.read().stop_reason()), (true, json!("end_turn")));
}

#[test]
fn metadata_without_a_message_stop_is_no_success() {
    let reply = reply(&[]).say(&["Rain"]).then(json!({"metadata": {"usage": {"inputTokens": 8}}}));
    assert_ne!(reply.shown().status, TranscriptStatus::Succeeded);
}

#[test]
fn reasoning_is_signed_redacted_or_plain() {
    let reasoning = |block, content: Value| bedrock_delta(block, json!({"reasoningContent": content}));
    let run = reply(&[
        reasoning(0, json!({"text": "Hm."})),
        reasoning(0, json!({"signature": "S"})),
        stop(0),
        reasoning(1, json!({"redactedContent": "AA+/"})),
        stop(1),
        reasoning(2, json!({"text": "So."})),
        stop(2),
        bedrock_delta(3, json!({"text": " \n"})),
        stop(3),
    ]);
    let run = run.end().read();
    let blocks = json!([
        {"kind": "thinking", "text": "Hm.", "signature": "S"},
        {"kind": "redacted", "data": "AA+/"},
        {"kind": "plain", "text": "So."},
    ]);
    let content = json!([
        {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "S"}}},
        {"reasoningContent": {"redactedContent": "AA+/"}},
        {"reasoningContent": {"reasoningText": {"text": "So."}}},
    ]);
    assert_eq!((&run.one("reasoning_complete")["blocks"], &run.message()["content"]), (&blocks, &content));
}

#[test]
fn only_a_server_tool_use_is_not_the_callers() {
    let call = |kind: &str| {
        reply(&[
            start(0, json!({"toolUse": {"toolUseId": "s1", "name": "search", "type": kind}})),
            bedrock_delta(0, json!({"toolUse": {"input": ""}})),
            bedrock_delta(0, json!({"toolUse": {"input": r#"{"q":1}"#}})),
            stop(0),
        ])
    };
    assert_eq!(
        call("tool_use").end().read().outline(),
        "turn_start tool_call_started tool_call_delta tool_call turn_end"
    );
    for (status, is_error) in [("success", false), ("error", true)] {
        let reply = call("server_tool_use")
            .then(start(1, json!({"toolResult": {"toolUseId": "s1", "status": status}})))
            .then(bedrock_delta(1, json!({"toolResult": [{"text": "found"}]})));
        let run = reply.then(stop(1)).end().read();
        assert_eq!(run.outline(), "turn_start tool_executing tool_result turn_end");
        assert_eq!(
            run.one("tool_result")["result"],
            json!({"tool_use_id": "s1", "content": "found", "is_error": is_error})
        );
        assert_eq!(run.stop_reason(), "end_turn");
    }
}

#[test]
fn a_citation_comes_before_its_text_or_as_a_block_of_its_own() {
    let in_document =
        json!({"title": "T", "sourceContent": [{"text": "Q"}], "location": {"documentChar": {"start": 1}}});
    let run = reply(&[])
        .say(&["雨: "])
        .then(bedrock_delta(1, json!({"citation": in_document})))
        .say(&["é", "ok"])
        .then(bedrock_delta(2, json!({"citation": {"location": {"web": {"url": "u"}}}})))
        .then(stop(2))
        .end()
        .read();
    assert_eq!(run.cited(), json!([["", "éok"], ["u", ""]]));
    let first = &run.all("citation")[0];
    assert_eq!(json!([first["title"], first["quote"], first["data"]]), json!(["T", "Q", in_document]));
}

#[test]
fn an_image_is_media() {
    let bytes = bedrock_delta(0, json!({"image": {"source": {"bytes": "AAAA"}}}));
    let media = reply(&[start(0, json!({"image": {"format": "png"}})), bytes, stop(0)]).end().read().one("media");
    assert_eq!(json!([media["mime_type"], media["base64"]]), json!(["image/png", "AAAA"]));
}

#[test]
fn the_type_is_in_the_header_and_not_in_the_payload() {
    let payload = json!({"contentBlockIndex": 0, "delta": {"text": "a"}, "p": "abcd"});
    let (delta, unknown) = (json!({"contentBlockDelta": payload}), json!({"contentBlockDream": payload}));
    let run = reply(&[delta.clone(), delta, unknown]).end().read();
    assert_eq!(run.outline(), "turn_start text_delta text_delta (contentBlockDream) turn_end");
}

#[test]
fn an_unknown_block_cannot_go_back_so_there_is_no_message() {
    let run = reply(&[start(0, json!({"hologram": {}})), stop(0)]).end().read();
    assert_eq!((run.message(), run.errors().len()), (Value::Null, 0));
}
