//! Gemini, which has no end marker.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

fn reply(parts: &[Value]) -> Reply {
    parts.iter().cloned().map(gemini_part).fold(Reply::new(Gemini), Reply::then)
}

fn pieces(pieces: Value) -> Value {
    json!({"functionCall": {"partialArgs": pieces, "willContinue": true}})
}

fn opening() -> Value {
    json!({"functionCall": {"name": "plan", "willContinue": true}, "thoughtSignature": "S"})
}

#[test]
fn a_finish_reason_does_not_end_the_run_and_the_last_one_wins() {
    let reply = reply(&[]).say(&["One "]).end().say(&["two."]);
    let run = reply.clone().end_early().read();
    assert_eq!(
        (&*run.outline(), run.stop_reason()),
        ("turn_start text_delta text_delta turn_end", json!("max_tokens"))
    );
    assert!(!reply.read().whole, "the answer went on after the reason, and was then cut");
}

#[test]
fn a_bare_stop_does_not_undo_a_reason_that_means_no_whole_answer() {
    assert_eq!(reply(&[]).say(&["Half"]).stop("SAFETY").end().read().stop_reason(), "refusal");
}

#[test]
fn a_cut_frame_after_the_finish_reason_is_no_whole_run() {
    for cut in ["da", "data: ", r#"data: {"candidates":[{"con"#] {
        let bytes = [reply(&[]).say(&["One "]).end().bytes(), cut.into()].concat();
        assert_ne!(shown(Gemini, bytes).status, TranscriptStatus::Succeeded, "{cut}");
    }
}

#[test]
fn only_a_block_reason_blocks_a_prompt() {
    let feedback = |feedback: Value| Reply::new(Gemini).then(json!({"promptFeedback": feedback}));
    let blocked = feedback(json!({"blockReason": "OTHER"})).read();
    assert_eq!((blocked.whole, blocked.stop_reason()), (true, json!("refusal")));
    let rated = feedback(json!({"safetyRatings": []}));
    assert!(!rated.read().whole);
    assert_eq!(rated.end().read().stop_reason(), "end_turn");
}

#[test]
fn other_candidates_and_metadata_are_no_part_of_the_answer() {
    let second = json!({"index": 1, "content": {"parts": [{"text": "no"}]}, "finishReason": "SAFETY"});
    let first = json!({"content": {"parts": [{"text": "yes"}]}, "finishReason": "STOP", "safetyRatings": [{"a": 1}]});
    let run = reply(&[]).then(json!({"candidates": [first, second]})).read();
    assert_eq!((&*run.text(), run.stop_reason(), run.all("other").len()), ("yes", json!("end_turn"), 2));
}

#[test]
fn each_signature_goes_back_on_its_own_part() {
    let signed = [
        json!({"text": "c", "thoughtSignature": "S1"}),
        json!({"functionCall": {"name": "sky", "args": {"n": 1}}, "thoughtSignature": "S2"}),
        json!({"functionCall": {"name": "sky", "args": {"n": 2}}}),
        json!({"text": "", "thoughtSignature": "S3"}),
    ];
    let start =
        [json!({"text": "Hm.", "thought": true}), json!({"text": "a"}), json!({"text": "b"}), json!({"text": ""})];
    let run = reply(&[start, signed.clone()].concat()).end().read();
    let parts = [&[json!({"text": "ab"})][..], &signed].concat();
    assert_eq!((&*run.thinking(), &*run.text()), ("Hm.", "abc"));
    assert_eq!(run.message(), json!({"role": "model", "parts": parts}));
}

#[test]
fn a_call_needs_neither_id_nor_arguments() {
    let run = reply(&[json!({"functionCall": {"name": "now"}})]).end().read();
    assert_eq!(run.one("tool_call")["call"], json!({"id": "", "name": "now", "input": {}}));
}

#[test]
fn partial_arguments_are_built_from_their_paths() {
    let first = pieces(json!([{"jsonPath": "$.stops[0].city", "stringValue": "Os", "willContinue": true}]));
    let mut rest = pieces(json!([
        {"jsonPath": "$.stops[0].city", "stringValue": "lo \"N\""},
        {"jsonPath": "$.stops[1].days", "numberValue": 2.5},
        {"jsonPath": "$.paid", "boolValue": false},
        {"jsonPath": "$.note", "nullValue": null},
    ]));
    let closed_apart = reply(&[opening(), first.clone(), rest.clone(), json!({"functionCall": {}})]);
    rest["functionCall"]["willContinue"] = Value::Null;
    let arguments = json!({"stops": [{"city": "Oslo \"N\""}, {"days": 2.5}], "paid": false, "note": null});
    for reply in [closed_apart, reply(&[opening(), first, rest])] {
        let run = reply.end().read();
        assert_eq!(run.outline(), "turn_start tool_call_started tool_call turn_end");
        let part = json!({"functionCall": {"name": "plan", "args": arguments}, "thoughtSignature": "S"});
        assert_eq!((run.calls(), &run.message()["parts"]), (json!([["plan", arguments]]), &json!([part])));
    }
}

#[test]
fn partial_arguments_that_are_unclosed_or_make_no_sense_give_no_call() {
    let piece = |path: &str| json!({"jsonPath": path, "stringValue": "x"});
    let closing = json!({"functionCall": {}});
    for parts in [
        vec![opening(), pieces(json!([piece("$.a")]))],
        vec![opening(), pieces(json!([piece("$.a"), piece("$.a.b")])), closing.clone()],
        vec![opening(), pieces(json!([piece("$.a[4000000000]")])), closing.clone()],
        vec![opening(), pieces(json!([piece("$.a[")])), closing],
    ] {
        let run = reply(&parts).end().read();
        assert_eq!((run.calls(), run.others("invalid_tool_call").len()), (json!([]), 1), "{parts:?}");
    }
}

#[test]
fn code_and_tools_that_the_server_runs_are_steps() {
    let code = json!({"executableCode": {"language": "PYTHON", "code": "1/0"}});
    let result = |outcome: &str| json!({"codeExecutionResult": {"outcome": outcome, "output": "out"}});
    let search = json!({"toolCall": {"toolType": "GOOGLE_SEARCH_WEB", "id": "s1"}, "thoughtSignature": "S"});
    let found = json!({"toolResponse": {"id": "s1", "response": {"hits": 1}}});
    let parts = [code.clone(), result("OUTCOME_FAILED"), code.clone(), result("OUTCOME_OK"), search, found, code];
    let reply = reply(&parts).end();
    let statuses: Vec<_> = reply.shown().steps.iter().map(|step| step.status).collect();
    assert_eq!(statuses, [StepStatus::Failed, StepStatus::Succeeded, StepStatus::Succeeded, StepStatus::Unfinished]);
    assert_eq!((reply.read().stop_reason(), &reply.read().message()["parts"]), (json!("end_turn"), &json!(parts)));
}

#[test]
fn inline_and_file_data_are_media() {
    let inline = json!({"inlineData": {"mimeType": "image/png", "data": "AAAA"}});
    let file = json!({"fileData": {"mimeType": "video/mp4", "fileUri": "gs://a/b"}});
    let expected = [
        json!({"type": "media", "mime_type": "image/png", "base64": "AAAA", "url": ""}),
        json!({"type": "media", "mime_type": "video/mp4", "base64": "", "url": "gs://a/b"}),
    ];
    assert_eq!(reply(&[inline, file]).end().read().all("media"), expected);
}

#[test]
fn grounding_counts_bytes_and_names_every_source() {
    let chunks = json!([{"web": {"uri": "w"}}, {"retrievedContext": {"uri": "r"}}, {"maps": {"uri": "m"}}]);
    let supports = json!([
        {"segment": {"endIndex": 3}, "groundingChunkIndices": [0, 1]},
        {"segment": {"startIndex": 3, "endIndex": 7}, "groundingChunkIndices": [0, 9]},
        {"segment": {"startIndex": 1, "endIndex": 7}, "groundingChunkIndices": [1]},
    ]);
    let grounded = |metadata: Value| json!({"candidates": [{"groundingMetadata": metadata}]});
    let reply = reply(&[]).then(grounded(json!({}))).think(&["Hm."]).say(&["雨", "🌊."]);
    let run = reply.then(grounded(json!({"groundingChunks": chunks, "groundingSupports": supports}))).end().read();
    assert_eq!(run.cited(), json!([["w", "雨"], ["r", "雨"], ["w", "🌊"], ["r", ""], ["m", ""]]));
}

#[test]
fn recited_passages_are_citations_under_either_key() {
    for key in ["citationSources", "citations"] {
        let candidate = json!({"citationMetadata": {key: [{"uri": "u", "startIndex": 3, "endIndex": 7}]}});
        let run = reply(&[]).say(&["雨🌊."]).then(json!({"candidates": [candidate]})).end().read();
        assert_eq!(run.cited(), json!([["u", "🌊"]]));
    }
}

#[test]
fn live_reasoning_leaves_no_trace_in_a_saved_transcript() {
    let thought =
        |id| json!({"candidates": [{"content": {"parts": [{"text": "Hm.", "thought": true}]}}], "responseId": id});
    let run = decode::<AgentEvent>(Gemini, stream(Gemini, &[thought("a"), thought("b")]));
    let transcript = run.transcript();
    assert_eq!(reloaded(&transcript).to_json(), transcript.to_json());
}
