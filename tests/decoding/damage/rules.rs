//! What real servers and gateways send, and single kinds of damage that the property does not reach.

use lbstream::Dialect::*;
use lbstream::TranscriptStatus::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

const FIVE: &str = r#"{"usd":5}"#;

fn message(text: &str) -> Value {
    json!({"type": "message", "id": "m", "content": [{"type": "output_text", "text": text}]})
}

fn text_event(step: &str, content_index: u32, text: &str) -> Value {
    let key = if step == "delta" { "delta" } else { "text" };
    json!({"type": format!("response.output_text.{step}"), "output_index": 0, "item_id": "m", "content_index": content_index, key: text})
}

fn responses(frames: &[Value]) -> Reply {
    frames.iter().fold(Reply::new(OpenaiResponses), Reply::then).end()
}

fn pay(id: &str, arguments: &str) -> Value {
    json!({"type": "function_call", "id": id, "call_id": id, "name": "pay", "arguments": arguments, "status": "in_progress"})
}

fn arguments(step: &str, id: &str, text: &str) -> Value {
    let key = if step == "delta" { "delta" } else { "arguments" };
    json!({"type": format!("response.function_call_arguments.{step}"), "output_index": 0, "item_id": id, key: text})
}

#[test]
fn a_start_that_comes_again_later_makes_no_second_call() {
    for dialect in [Anthropic, OpenaiResponses, Bedrock, AgUi] {
        for at in 3..=4 {
            let mut reply = Reply::new(dialect).call("a", "pay", &[FIVE]).end();
            reply.frames.insert(at, reply.frames[1].clone());
            assert_eq!(
                (reply.read().calls(), reply.shown().status),
                (json!([["pay", {"usd": 5}]]), Succeeded),
                "{dialect}"
            );
        }
    }
}

#[test]
fn equal_calls_stay_two_unless_they_share_an_id() {
    for dialect in PROVIDERS.into_iter().filter(|&dialect| dialect != AgUi) {
        let twice = |id| Reply::new(dialect).call(id, "pay", &[FIVE]).call(id, "pay", &[FIVE]).end().read().calls();
        assert_eq!(twice(""), json!([["pay", {"usd": 5}], ["pay", {"usd": 5}]]), "{dialect}");
        if matches!(dialect, Gemini | Ollama) {
            assert_eq!(twice("a"), json!([["pay", {"usd": 5}]]), "{dialect}");
        }
    }
}

#[test]
fn a_call_whose_arguments_came_first_is_not_offered_without_them() {
    for dialect in STREAMING_CALLS {
        let mut reply = Reply::new(dialect).call("a", "pay", &[FIVE]).end();
        reply.frames.swap(1, 2);
        let is_mended = matches!(dialect, OpenaiChat | OpenaiResponses);
        let expected = if is_mended { (json!([["pay", {"usd": 5}]]), Succeeded) } else { (json!([]), Failed) };
        assert_eq!((reply.read().calls(), reply.shown().status), expected, "{dialect}");
    }
}

#[test]
fn a_stop_reason_after_the_end_still_counts() {
    for dialect in [Anthropic, OpenaiChat] {
        let mut reply = Reply::new(dialect).say(&["Sell all of"]).end_early();
        let last = reply.frames.len() - 1;
        reply.frames.swap(last - 1, last);
        assert_eq!(reply.shown().status, Failed, "{dialect}");
    }
}

#[test]
fn a_last_line_that_comes_again_opens_no_run() {
    let again = json!({"done": true, "done_reason": "stop", "eval_count": 2});
    assert_eq!(
        Reply::new(Ollama).call("", "pay", &[FIVE]).end().then(again).read().outline(),
        "turn_start tool_call turn_end"
    );
}

#[test]
fn a_gemini_call_in_pieces_takes_no_piece_twice_and_lacks_none() {
    let piece = |text: &str| json!({"partialArgs": [{"jsonPath": format!("$.{text}"), "stringValue": text}], "willContinue": true});
    let (opening, closing) = (json!({"name": "pay", "willContinue": true}), json!({}));
    let calls = |parts: &[&Value]| {
        let frames = parts.iter().map(|call| gemini_part(json!({"functionCall": call})));
        frames.fold(Reply::new(Gemini), Reply::then).end().read().calls()
    };
    let (a, b) = (piece("a"), piece("b"));
    assert_eq!(calls(&[&opening, &a, &b, &closing]), json!([["pay", {"a": "a", "b": "b"}]]));
    for damaged in [[&opening, &a, &a, &closing], [&a, &opening, &b, &closing], [&opening, &a, &closing, &b]] {
        assert_eq!(calls(&damaged), json!([]));
    }
}

#[test]
fn responses_gives_text_once_whatever_its_index_and_order() {
    let (added, done) = (responses_item("added", 0, message("")), responses_item("done", 0, message("Hello")));
    for middle in [
        vec![text_event("delta", 1, "Hello"), text_event("done", 1, "Hello")],
        vec![text_event("delta", 1, "Hello"), text_event("done", 0, "Hello")],
        vec![text_event("delta", 0, "Hel"), text_event("done", 0, "Hello"), text_event("delta", 0, "lo")],
        vec![text_event("delta", 1, "Hel"), text_event("done", 1, "Hel"), text_event("delta", 2, "lo")],
        vec![text_event("done", 3, "Hello")],
    ] {
        let view = responses(&[vec![added.clone()], middle, vec![done.clone()]].concat()).shown();
        assert_eq!((&*view.answer, view.status), ("Hello", Succeeded));
    }
}

#[test]
fn done_text_that_contradicts_the_deltas_fails_the_turn() {
    let with_copy = |text| {
        responses(&[text_event("delta", 0, "Do sail.\n"), responses_item("done", 0, message(text))]).shown().status
    };
    assert_eq!([with_copy("Do not sail."), with_copy("Do"), with_copy("Do sail.")], [Failed, Failed, Succeeded]);
}

#[test]
fn deltas_after_the_done_item_add_to_it() {
    let run = responses(&[
        text_event("delta", 0, "Hel"),
        responses_item("done", 0, message("Hel")),
        text_event("delta", 0, "lo"),
    ])
    .read();
    assert_eq!((run.text(), &run.message()[0]["content"][0]["text"]), ("Hello".into(), &json!("Hello")));
}

#[test]
fn open_items_under_one_index_stay_apart() {
    let run = responses(&[
        responses_item("added", 0, pay("a", "")),
        responses_item("added", 0, pay("b", "")),
        responses_item("added", 0, message("")),
        arguments("delta", "a", FIVE),
        text_event("delta", 0, "Paying."),
        arguments("delta", "b", "{}"),
        responses_item("done", 0, message("Paying.")),
        responses_item("done", 0, pay("a", FIVE)),
        responses_item("done", 0, pay("b", "{}")),
    ])
    .read();
    assert_eq!((run.text(), run.calls()), ("Paying.".into(), json!([["pay", {"usd": 5}], ["pay", {}]])));
}

#[test]
fn a_call_whose_arguments_are_done_needs_no_done_item_in_a_completed_response() {
    let begun =
        Reply::new(OpenaiResponses).then(responses_item("added", 0, pay("a", ""))).then(arguments("done", "a", FIVE));
    let run = begun.clone().then(json!({"type": "response.done", "response": {"status": "completed"}})).read();
    assert_eq!((run.calls(), run.whole), (json!([["pay", {"usd": 5}]]), true));
    assert_eq!((&run.message()[0]["arguments"], &run.message()[0]["status"]), (&json!(FIVE), &json!("completed")));
    assert_eq!(begun.end_early().read().calls(), json!([]));
}

#[test]
fn responses_says_who_runs_an_item() {
    let read = |item| responses(&[responses_item("done", 0, item)]).read();
    let for_client = json!({"type": "video_read_call", "call_id": "a", "execution": "client", "status": "completed"});
    assert_eq!(read(for_client).calls(), json!([["video_read_call", {"execution": "client"}]]));
    let of_xai = json!({"type": "custom_tool_call", "name": "view_x_video", "input": "{}"});
    assert_eq!(read(of_xai).outline(), "turn_start tool_executing tool_result turn_end");
    let image = json!({"type": "image_generation_call", "result": "QQ==", "output_format": "svg"});
    assert_eq!(read(image).one("media")["mime_type"], "image/svg+xml");
}

#[test]
fn an_ag_ui_call_that_cannot_be_read_fails_the_run() {
    let in_snake_case = json!({"type": "TOOL_CALL_START", "tool_call_id": "a", "tool_call_name": "pay"});
    for frame in [in_snake_case, json!({"type": "TOOL_CALL_ARGS", "toolCallId": "a", "delta": FIVE})] {
        assert_eq!(Reply::new(AgUi).then(frame).end().shown().status, Failed);
    }
}

#[test]
fn an_empty_list_of_pending_calls_is_none() {
    let end = json!({"type": "RUN_FINISHED", "outcome": {"type": "success", "pendingToolCallIds": []}});
    assert_eq!(Reply::new(AgUi).call("a", "pay", &[FIVE]).then(end).read().calls(), json!([["pay", {"usd": 5}]]));
}

#[test]
fn a_fallback_model_takes_the_place_of_an_incomplete_block() {
    let mut half = Reply::new(Anthropic).say(&["Hal"]);
    *half.frames.last_mut().unwrap() =
        json!({"type": "content_block_stop", "index": 0, "incomplete": true}).to_string();
    assert_eq!(half.clone().end().shown().status, Stopped);
    let fallback = json!({"type": "content_block_start", "index": 5, "content_block": {"type": "fallback"}});
    let run = half.then(fallback).say(&["Whole."]).end().read();
    assert_eq!(run.stop_reason(), "end_turn");
    assert_eq!(run.message()["content"], json!([{"type": "fallback"}, {"type": "text", "text": "Whole."}]));
}

#[test]
fn gemini_has_no_refusal_and_no_image_where_it_means_none() {
    let draft = gemini_part(json!({"thought": true, "inlineData": {"mimeType": "image/png", "data": "QQ=="}}));
    let feedback = json!({"promptFeedback": {"blockReason": "BLOCKED_REASON_UNSPECIFIED"}});
    let view = Reply::new(Gemini).then(draft).say(&["Hi"]).end().then(feedback).shown();
    assert_eq!((view.status, view.files.len()), (Succeeded, 0));
}

#[test]
fn what_a_service_says_beside_the_answer_is_passed_on() {
    let rounds = json!({"iterations": [{"type": "compaction", "input_tokens": 9000}]});
    assert_eq!(Reply::new(Anthropic).end_using(rounds.clone()).read().others("message_delta")[0]["usage"], rounds);
    let token = json!({"candidates": [{"finishReason": "CONTINUATION", "continuationToken": "more"}]});
    assert_eq!(Reply::new(Gemini).then(token).read().others("continuationToken"), ["more"]);
    let ran = json!([{"type": "search", "output": "6"}]);
    assert_eq!(
        Reply::new(OpenaiChat).then(chat_delta(json!({"executed_tools": ran}))).end().read().others("executed_tools"),
        [ran]
    );
}

#[test]
fn a_dialect_that_is_found_reads_as_one_that_is_named() {
    let last_line = r#"{"message":{"content":"Low~"},"done":true}"#;
    for stream in [format!("{{\"error\":\"stopped\"}}\n{last_line}\n"), last_line.replace('~', "\0")] {
        assert_eq!(decode::<AgentEvent>(Auto, &stream), decode(Ollama, &stream));
        assert_eq!(shown(Auto, &stream), shown(Ollama, &stream));
    }
}

#[test]
fn a_shape_does_not_outlive_its_run() {
    let frame = |id| json!({"responseId": id, "candidates": [{"content": {"parts": [{"text": "x"}]}}]});
    let run = decode::<AgentEvent>(Gemini, stream(Gemini, &[frame("A"), frame("B"), frame("A")]));
    assert_eq!(run.all("turn_start").len(), 3);
}

#[test]
fn a_call_shows_the_group_of_its_tool() {
    for (dialect, key) in [(Anthropic, "toolset_name"), (OpenaiResponses, "namespace")] {
        let mut reply = Reply::new(dialect).call("c1", "moor", &[r#"{"at":1}"#]).end();
        for frame in &mut reply.frames {
            *frame = frame.replace(r#""name":"moor""#, &format!(r#""name":"moor","{key}":"harbour""#));
        }
        assert_eq!(reply.read().one("tool_call")["toolset"], "harbour", "{dialect}");
    }
}
