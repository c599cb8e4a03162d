//! Streams that contradict themselves, or could be read two ways. In doubt, nothing is offered or succeeds.

use lbstream::Dialect::*;
use lbstream::TranscriptStatus::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

fn finish(reason: &str) -> Value {
    json!({"choices": [{"finish_reason": reason}]})
}

fn fragment(id: &str, name: &str, arguments: &str) -> Value {
    chat_delta(json!({"tool_calls": [{"index": 0, "id": id, "function": {"name": name, "arguments": arguments}}]}))
}

fn names(reply: &Reply) -> Value {
    reply.read().each("tool_call", "/call/name")
}

#[test]
fn a_finish_reason_that_more_follows_ends_nothing() {
    let text = Reply::new(OpenaiChat).say(&["One."]).then(finish("stop")).say(&["Tw"]);
    let call =
        Reply::new(OpenaiChat).call("a", "list", &["{}"]).then(finish("tool_calls")).begin_call("b", "erase", &[]);
    assert_eq!((text.shown().status, call.shown().status, names(&call)), (Incomplete, Incomplete, json!([])));
}

#[test]
fn a_whole_reason_never_undoes_a_short_one() {
    let chat = Reply::new(OpenaiChat).begin_call("a", "erase", &[]).then(finish("length")).end();
    assert_eq!((chat.shown().status, names(&chat)), (Stopped, json!([])));
    let flagged = json!({"type": "content_block_stop", "index": 0, "incomplete": true});
    let text = anthropic_delta(0, json!({"type": "text_delta", "text": "Ha"}));
    assert_eq!(Reply::new(Anthropic).then(text).then(flagged).end().shown().status, Stopped);
}

#[test]
fn no_dialect_offers_a_call_without_arguments_at_an_early_end() {
    for dialect in PROVIDERS {
        let reply = Reply::new(dialect).call("a", "erase", &[]).end_early();
        assert_eq!((names(&reply), reply.read().others("invalid_tool_call").len()), (json!([]), 1), "{dialect}");
    }
}

#[test]
fn a_stop_for_calls_that_never_came_is_no_success() {
    for dialect in [Anthropic, OpenaiChat, Bedrock] {
        assert_eq!(Reply::new(dialect).say(&["So."]).stop("tool_use").shown().status, Stopped, "{dialect}");
    }
    let pending = json!({"type": "RUN_FINISHED", "outcome": {"type": "success", "pendingToolCallIds": ["z"]}});
    assert_eq!(Reply::new(AgUi).then(pending).shown().status, Stopped);
}

#[test]
fn without_an_id_a_call_that_may_go_on_is_not_offered() {
    for (first, second) in [
        (fragment("", "erase", ""), fragment("c", "_draft", r#"{"n":1}"#)),
        (fragment("", "erase", "{}"), fragment("", "erase", r#"{"n":1}"#)),
    ] {
        let run = Reply::new(OpenaiChat).then(first).then(second).end().read();
        assert_eq!(run.each("tool_call", "/call/input"), json!([{"n": 1}]));
        assert!(run.why_invalid().contains("may be more of this one"));
    }
}

#[test]
fn arguments_for_a_call_that_was_offered_fail_the_run() {
    for (dialect, late) in [
        (Anthropic, anthropic_delta(0, json!({"type": "input_json_delta", "partial_json": "{\"n\":1}"}))),
        (Bedrock, bedrock_delta(0, json!({"toolUse": {"input": "{\"n\":1}"}}))),
    ] {
        assert_eq!(Reply::new(dialect).call("a", "erase", &[]).say(&["So."]).then(late).end().shown().status, Failed);
    }
}

#[test]
fn an_error_in_any_flat_form_fails_the_run() {
    let before = Reply::new(OpenaiChat).say(&["Ha"]).bytes();
    for (error, message) in [
        (r#"data: {"object":"error","message":"boom","type":"BadRequest"}"#, "boom"),
        (r#"data: {"type":"about:blank","status":503,"detail":"boom"}"#, "boom"),
        (r#"data: {"Message":"boom"}"#, "boom"),
        (r#"data: {"code":500,"msg":"boom"}"#, "boom"),
        (r#"  {"error":"boom"}"#, "boom"),
        (r#"[{"error":"boom"}]"#, "bad frame"),
        ("event: error", "no data"),
    ] {
        let view = shown(OpenaiChat, [&before[..], error.as_bytes(), b"\n\ndata: [DONE]\n\n"].concat());
        assert!(view.status == Failed && view.error.unwrap().message.contains(message), "{error}");
    }
}

#[test]
fn an_empty_chunk_after_the_end_is_no_new_reply() {
    let reply = Reply::new(OpenaiChat).say(&["Six."]).end().then(json!({"choices": [{"delta": {"content": ""}}]}));
    assert_eq!((reply.shown().status, &*reply.shown().answer), (Succeeded, "Six."));
}

#[test]
fn free_text_is_whole_only_if_the_stream_says_so() {
    let item = json!({"type": "custom_tool_call", "call_id": "a", "name": "shell", "input": "rm /tmp/"});
    let reply = Reply::new(OpenaiResponses).then(responses_item("done", 0, item));
    assert_eq!((names(&reply.clone().end_early()), names(&reply.end())), (json!([]), json!(["shell"])));
}

#[test]
fn a_responses_answer_is_the_done_text_once() {
    let item = |status| json!({"type": "message", "id": "m", "status": status, "content": [{"text": "Hello world"}]});
    for delta in [json!({"output_index": 0}), json!({"item_id": "m"})] {
        let mut delta = delta;
        delta["type"] = "response.output_text.delta".into();
        delta["delta"] = "Hello".into();
        let reply = Reply::new(OpenaiResponses).then(responses_item("added", 0, item(""))).then(delta);
        for (status, shown) in [("completed", Succeeded), ("incomplete", Stopped)] {
            let view = reply.clone().then(responses_item("done", 0, item(status))).end().shown();
            assert_eq!((view.status, &*view.answer), (shown, "Hello world"));
        }
    }
}

#[test]
fn a_call_that_only_the_final_output_has_is_offered() {
    let output =
        json!([{"type": "message"}, {"type": "function_call", "call_id": "a", "name": "sky", "arguments": "{}"}]);
    let end = json!({"type": "response.completed", "response": {"output": output}});
    assert_eq!(names(&Reply::new(OpenaiResponses).think(&["Hm."]).say(&["So."]).then(end)), json!(["sky"]));
}

#[test]
fn geminis_pieces_are_offered_only_whole_and_unchanged() {
    let inputs = |opening: Value, pieces: Value| {
        let call = |call| gemini_part(json!({"functionCall": call}));
        let reply = Reply::new(Gemini).then(call(json!({"name": "rm", "args": opening, "willContinue": true})));
        reply.then(call(json!({"partialArgs": pieces}))).end().read().each("tool_call", "/call/input")
    };
    let piece = |text, goes_on| json!({"jsonPath": "$.p", "stringValue": text, "willContinue": goes_on});
    assert_eq!(inputs(Value::Null, json!([piece("/home/", true)])), json!([]));
    assert_eq!(inputs(json!({"dry": true}), json!([piece("/x", false)])), json!([]));
    assert_eq!(inputs(Value::Null, json!([piece(FIRST_HALF, true), piece(SECOND_HALF, false)])), json!([{"p": "🌊"}]));
}

#[test]
fn a_cut_gemini_reply_is_not_joined_to_the_next() {
    let reply = Reply::new(Gemini).say(&["Ha"]).then(json!({"responseId": "r2", "candidates": []})).say(&["Whole"]);
    assert_eq!(reply.end().shown().status, Failed);
}

#[test]
fn a_gemini_span_that_is_not_its_segments_text_is_empty() {
    let support = |text| json!({"segment": {"endIndex": 3, "text": text}, "groundingChunkIndices": [0]});
    let grounding =
        json!({"groundingChunks": [{"web": {"uri": "u"}}], "groundingSupports": [support("One"), support("Two")]});
    let reply = Reply::new(Gemini).say(&["One", "Two"]).then(json!({"candidates": [{"groundingMetadata": grounding}]}));
    assert_eq!(reply.end().read().cited(), json!([["u", "One"], ["u", ""]]));
}

#[test]
fn langgraphs_own_interrupt_withholds_the_call_and_a_late_error_fails_it() {
    let pause = json!({"type": "CUSTOM", "name": "on_interrupt", "value": "Pay?"});
    let reply = Reply::new(AgUi).call("a", "pay", &[r#"{"n":1}"#]).then(pause).end();
    let view = reply.shown();
    assert_eq!((view.status, &*view.open_questions[0].question, names(&reply)), (Interrupted, "Pay?", json!([])));
    let view = reply.then(json!({"type": "RUN_ERROR", "message": "boom"})).shown();
    assert_eq!((view.status, view.open_questions.len()), (Failed, 0));
}

#[test]
fn only_the_assistants_own_messages_are_the_answer() {
    let reply = Reply::new(AgUi)
        .then(json!({"type": "TOOL_CALL_RESULT", "toolCallId": "a", "messageId": "m0", "content": "6"}))
        .say(&["Six."])
        .then(json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": "s", "subagentRunId": "1", "delta": "x"}))
        .then(json!({"type": "TEXT_MESSAGE_CHUNK", "delta": "y"}));
    assert_eq!(reply.end().shown().answer, "Six.y");
}

#[test]
fn bedrock_gives_no_broken_image_and_no_reasoning_with_a_hole() {
    let start = json!({"contentBlockStart": {"start": {"image": {"format": "png"}}}});
    let broken = bedrock_delta(0, json!({"image": {"error": {"message": "boom"}}}));
    let reply = Reply::new(Bedrock).then(start).then(broken).then(json!({"contentBlockStop": {}})).end();
    assert_eq!((reply.shown().status, reply.read().all("media").len()), (Failed, 0));
    let run = Reply::new(Bedrock).then(unreadable_frame(Bedrock)).think(&["rest"]).end().read();
    assert!(run.all("reasoning_complete").is_empty());
}

#[test]
fn members_that_come_seldom_or_late_are_kept() {
    let citation = bedrock_delta(0, json!({"citation": {"source": "u"}}));
    assert_eq!(Reply::new(Bedrock).then(citation).end().read().one("citation")["url"], "u");
    let run = Reply::new(Ollama).end_using(json!({"prompt_eval_cached_count": 4})).read();
    assert_eq!(run.one("turn_end")["usage"]["cache_read_tokens"], 4);
    let detail = |detail| chat_delta(json!({"reasoning_details": [detail]}));
    let reply = Reply::new(OpenaiChat).then(detail(json!({"type": "reasoning.text", "text": "Hm."})));
    let run = reply.then(detail(json!({"type": "reasoning.text", "id": "i", "format": "f"}))).end().read();
    assert_eq!(
        run.message()["reasoning_details"],
        json!([{"type": "reasoning.text", "text": "Hm.", "id": "i", "format": "f"}])
    );
}
