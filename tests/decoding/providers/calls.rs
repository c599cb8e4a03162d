//! A call is offered only when the model has shown it whole. Every other one is reported.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

const OSLO: [&str; 2] = [r#"{"city":"#, r#""Oslo"}"#];
const LIMA: [&str; 2] = [r#"{"city":"#, r#""Lima"}"#];

#[track_caller]
fn assert_invalid(reply: &Reply, reason: &str) {
    let (run, dialect) = (reply.read(), reply.dialect);
    assert_eq!(run.calls(), json!([]), "{dialect}");
    assert!(run.why_invalid().contains(reason), "{dialect}: {}", run.why_invalid());
    assert!(!run.each("turn_end", "/message").to_string().contains("erase"), "{dialect}: the message has the call");
}

#[test]
fn calls_come_whole_in_order_and_with_their_place() {
    for dialect in PROVIDERS {
        let run = Reply::new(dialect).say(&["Well."]).call("c1", "sky", &OSLO).call("c2", "sky", &LIMA).end().read();
        assert_eq!(run.calls(), json!([["sky", {"city": "Oslo"}], ["sky", {"city": "Lima"}]]), "{dialect}");
        assert_eq!(run.each("tool_call", "/call/id"), json!(["c1", "c2"]), "{dialect}");
        assert_eq!(run.each("tool_call", "/index"), json!([null, 1]), "{dialect}");
        assert!(run.others("invalid_tool_call").is_empty());
    }
}

#[test]
fn calls_without_ids_are_told_apart_by_their_place() {
    for dialect in [Anthropic, OpenaiChat, OpenaiResponses, Bedrock] {
        let reply = Reply::new(dialect).think(&["Hm."]).call("", "sky", &OSLO).call("", "sky", &LIMA).end();
        let run = reply.read();
        assert_eq!(run.each("tool_call_started", "/index"), json!([null, 1]), "{dialect}");
        assert_eq!(run.each("tool_call_delta", "/index"), json!([null, null, 1, 1]), "{dialect}");
        let arguments: Vec<_> = reply.shown().steps.iter().map(|step| step.arguments.to_string()).collect();
        assert_eq!(arguments, [OSLO.concat(), LIMA.concat()], "{dialect}");
    }
}

#[test]
fn a_call_without_arguments_needs_a_whole_answer() {
    for dialect in STREAMING_CALLS {
        let started = Reply::new(dialect).call("c1", "erase", &[]);
        assert_eq!(started.clone().end().read().calls(), json!([["erase", {}]]), "{dialect}");
        assert_invalid(&started, "whole");
        assert_invalid(&started.clone().end_early(), "whole");
        assert_invalid(&started.clone().stop("network_error"), "whole");
        assert_invalid(&started.stop("siesta"), "whole");
        assert_invalid(&Reply::new(dialect).call("c1", "erase", &["{}"]).end_early(), "whole");
    }
}

#[test]
fn the_next_block_also_shows_that_it_is_whole() {
    for dialect in [Anthropic, OpenaiResponses, Bedrock] {
        let run = Reply::new(dialect).call("c1", "now", &[]).say(&["And"]).end_early().read();
        assert_eq!(run.calls(), json!([["now", {}]]), "{dialect}");
    }
}

#[test]
fn a_call_that_is_cut_in_its_arguments_is_reported_with_them() {
    for dialect in STREAMING_CALLS {
        let cut = Reply::new(dialect).begin_call("c1", "erase", &OSLO[..1]);
        assert_invalid(&cut, "whole");
        assert_invalid(&cut.clone().end_early(), "whole");
        let report = &cut.read().others("invalid_tool_call")[0];
        assert_eq!(json!([report["id"], report["name"], report["arguments"]]), json!(["c1", "erase", OSLO[0]]));
        if dialect != Bedrock {
            assert_invalid(&cut.then(json!({"error": "no room"})), "whole");
        }
    }
}

#[test]
fn arguments_must_be_one_strict_json_object() {
    for dialect in STREAMING_CALLS {
        for text in
            [r#""all""#, "[1]", "7", r#"{"a":1}{"a":2}"#, r#"{"a":1,}"#, "{'a':1}", "{\"a\":\"\n\"}", r#"{"a":"#]
        {
            assert_invalid(&Reply::new(dialect).call("c1", "erase", &[text]).end(), "JSON object");
        }
    }
    for dialect in [Gemini, Ollama] {
        assert_invalid(&Reply::new(dialect).call("c1", "erase", &["[1]"]).end(), "JSON object");
    }
}

#[test]
fn a_call_needs_a_name_and_a_bounded_id() {
    let long = "x".repeat((64 << 10) + 1);
    for dialect in PROVIDERS {
        assert_invalid(&Reply::new(dialect).call("c1", "", &OSLO).end(), "name");
        assert_invalid(&Reply::new(dialect).call(&long, "erase", &OSLO).end(), "limit");
        assert_invalid(&Reply::new(dialect).call("c1", &long, &OSLO).end(), "limit");
        let usual = Reply::new(dialect).call(&long[..200], &long[..200], &OSLO).end().read();
        assert_eq!(usual.all("tool_call").len(), 1, "{dialect}");
    }
}

#[test]
fn a_bad_frame_inside_a_call_voids_it_though_the_rest_is_json() {
    for dialect in [Anthropic, OpenaiChat, Bedrock, AgUi] {
        let mut reply = Reply::new(dialect).call("c1", "erase", &[r#"{"a":1"#, r#","only":"tmp""#, "}"]).end();
        reply.frames[3] = unreadable_frame(dialect);
        assert_invalid(&reply, "bad frame");
    }
}

#[test]
fn a_lone_surrogate_in_arguments_is_replaced_and_a_cut_pair_joined() {
    for dialect in STREAMING_CALLS {
        let lone = Reply::new(dialect).call("c1", "sky", &[r#"{"a":"\ud83c!"}"#]).end().read();
        assert_eq!(lone.calls(), json!([["sky", {"a": "\u{FFFD}!"}]]), "{dialect}");
        let (first, second) = (format!(r#"{{"a":"{FIRST_HALF}"#), format!(r#"{SECOND_HALF}"}}"#));
        for pieces in [[&*first, &*second], [r#"{"a":"\ud83c"#, r#"\udf0a"}"#]] {
            let run = Reply::new(dialect).call("c1", "sky", &pieces).end().read();
            assert_eq!(run.calls(), json!([["sky", {"a": "🌊"}]]), "{dialect}");
        }
    }
}

#[test]
fn an_empty_object_before_the_arguments_was_a_placeholder() {
    for dialect in [Anthropic, OpenaiChat, Bedrock, AgUi] {
        let run = Reply::new(dialect).call("c1", "sky", &["{}", OSLO[0], OSLO[1]]).end().read();
        assert_eq!(run.calls(), json!([["sky", {"city": "Oslo"}]]), "{dialect}");
    }
}

#[test]
fn arguments_after_the_blocks_stop_still_count() {
    for dialect in [Anthropic, Bedrock] {
        let mut reply = Reply::new(dialect).call("c1", "sky", &OSLO).end();
        reply.frames[2..5].rotate_right(1);
        assert_eq!(reply.read().calls(), json!([["sky", {"city": "Oslo"}]]), "{dialect}");
    }
}

#[test]
fn anthropics_incomplete_flag_voids_a_call_or_reasoning() {
    let flagged = |mut reply: Reply| {
        reply.frames.pop();
        reply.then(json!({"type": "content_block_stop", "index": 0, "incomplete": true})).end()
    };
    assert_invalid(&flagged(Reply::new(Anthropic).call("c1", "erase", &OSLO)), "whole");
    let run = flagged(Reply::new(Anthropic).think(&["Hm"])).read();
    assert_eq!((&*run.outline(), &run.message()["content"]), ("turn_start thinking_delta turn_end", &json!([])));
}

/// Reads Chat Completions fragments, each given as its index, id, name and arguments.
fn fragments(list: Value) -> Run<AgentEvent> {
    let fragment = |it: &Value| json!({"index": it[0], "id": it[1], "function": {"name": it[2], "arguments": it[3]}});
    let chunks = list.as_array().unwrap().iter().map(|it| chat_delta(json!({"tool_calls": [fragment(it)]})));
    chunks.fold(Reply::new(OpenaiChat), Reply::then).end().read()
}

#[test]
fn chat_fragments_of_one_call() {
    let [head, tail] = OSLO;
    for (case, list) in [
        ("a late name", json!([[0, "c1", null, head], [0, null, "sky", tail]])),
        ("a late id", json!([[0, null, "sky", head], [0, "c1", null, tail]])),
        ("an id that changes", json!([[0, "c1", "sky", head], [0, "c2", null, tail]])),
        ("a restated name", json!([[0, "c1", "sky", ""], [0, null, "sky", head], [0, null, "sky", tail]])),
        ("a restated name and id", json!([[0, "c1", "sky", head], [0, "c1", "sky", tail]])),
        ("a name in pieces", json!([[0, "c1", "s", ""], [0, null, "k", ""], [0, null, "y", head], [0, "", "", tail]])),
        ("no index", json!([[null, "c1", "sky", head], [null, null, null, tail]])),
    ] {
        let run = fragments(list);
        let call = json!({"id": "c1", "name": "sky", "input": {"city": "Oslo"}});
        assert_eq!(run.each("tool_call", "/call"), json!([call]), "{case}");
        assert!(run.others("invalid_tool_call").is_empty(), "{case}");
    }
}

#[test]
fn chat_fragments_of_two_calls() {
    let (head, oslo, lima) = (OSLO[0], OSLO.concat(), LIMA.concat());
    for (case, list) in [
        ("one id, two indexes", json!([[0, "c1", "sky", oslo], [1, "c1", "sky", lima]])),
        ("one index, two ids", json!([[0, "c1", "sky", oslo], [0, "c2", "sky", lima]])),
        ("a name after whole arguments", json!([[0, null, "sky", oslo], [0, null, "sky", lima]])),
        ("by index", json!([[0, "c1", "sky", head], [1, "c2", "sky", lima], [0, null, null, OSLO[1]]])),
        ("by id", json!([[null, "c1", "sky", head], [null, "c2", "sky", lima], [null, "c1", null, OSLO[1]]])),
    ] {
        assert_eq!(fragments(list).calls(), json!([["sky", {"city": "Oslo"}], ["sky", {"city": "Lima"}]]), "{case}");
    }
}

#[test]
fn the_fragments_of_a_call_in_one_frame_give_one_delta() {
    let more = |text: &str| json!({"index": 0, "function": {"arguments": text}});
    let frame = chat_delta(json!({"tool_calls": [more(OSLO[0]), more(OSLO[1])]}));
    let run = Reply::new(OpenaiChat).begin_call("c1", "sky", &[]).then(frame).end().read();
    assert_eq!(run.each("tool_call_delta", "/delta"), json!([OSLO.concat()]));
}

#[test]
fn a_turn_whose_calls_are_all_invalid_is_no_success() {
    for dialect in PROVIDERS {
        let reply = Reply::new(dialect).say(&["Well."]).call("c1", "erase", &["[1]"]).end();
        assert_ne!(reply.read().stop_reason(), "tool_use", "{dialect}");
        assert_ne!(reply.shown().status, TranscriptStatus::Succeeded, "{dialect}");
    }
}
