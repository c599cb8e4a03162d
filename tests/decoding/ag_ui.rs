//! AG-UI, where a call is the caller's only if the run ends without its result.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

fn reply(events: &[Value]) -> Reply {
    events.iter().fold(Reply::new(AgUi), Reply::then)
}

fn two_calls() -> Reply {
    Reply::new(AgUi).call("c1", "look", &[r#"{"n":1}"#]).call("c2", "sell", &[r#"{"n":2}"#])
}

fn result(id: &str) -> Value {
    json!({"type": "TOOL_CALL_RESULT", "messageId": "r", "toolCallId": id, "content": "found"})
}

fn finished(outcome: Value) -> Value {
    json!({"type": "RUN_FINISHED", "outcome": outcome})
}

#[test]
fn a_run_has_its_ids_and_ends_with_complete() {
    let reply = reply(&[]).say(&["Rain."]).then(json!({"type": "RUN_FINISHED", "result": {"n": 1}}));
    assert_eq!(reply.read().outline(), "turn_start text_delta turn_end complete");
    let view = reply.shown();
    assert_eq!((&*view.chat_uid, &*view.message_id), ("t1", "r1"));
}

#[test]
fn only_the_assistant_at_the_top_speaks_in_the_answer() {
    let start = |id: &str, role: Value| json!({"type": "TEXT_MESSAGE_START", "messageId": id, "role": role});
    let say = |id: &str| json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": id});
    let subagents = json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "a", "delta": "s", "subagentRunId": "s1"});
    let starts = [start("a", json!("assistant")), start("u", json!("user")), start("b", Value::Null)];
    let texts = [say("a"), say("a"), say("u"), say("b"), subagents, say("a"), say("u")];
    let run = reply(&[&starts[..], &texts].concat()).end().read();
    let messages =
        json!([{"id": "a", "role": "assistant", "content": "aaa"}, {"id": "b", "role": "assistant", "content": "b"}]);
    assert_eq!((&*run.text(), &run.message()["messages"]), ("aaba", &messages));
}

#[test]
fn reasoning_has_three_spellings() {
    let kinds = ["REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK", "THINKING_TEXT_MESSAGE_CONTENT"];
    let run = reply(&kinds.map(|kind| json!({"type": kind, "messageId": "m", "delta": "a"}))).end().read();
    assert_eq!((&*run.thinking(), &*run.text()), ("aaa", ""));
}

#[test]
fn state_steps_and_custom_events_are_other() {
    let names = "STEP_STARTED STEP_FINISHED STATE_SNAPSHOT STATE_DELTA MESSAGES_SNAPSHOT ACTIVITY_SNAPSHOT \
                 ACTIVITY_DELTA RAW CUSTOM SUBAGENT_STARTED SUBAGENT_FINISHED SUBAGENT_ERROR";
    for name in names.split(' ') {
        let run = reply(&[json!({"type": name, "message": "aside"})]).end().read();
        assert_eq!(run.outline(), format!("turn_start ({name}) turn_end complete"));
    }
}

#[test]
fn a_call_is_offered_only_at_the_end_and_only_without_a_result() {
    assert_eq!(two_calls().read().calls(), json!([]));
    let one_left = two_calls().then(result("c1")).end().read();
    assert!(one_left.outline().ends_with("tool_executing tool_result tool_call turn_end complete"));
    assert_eq!((one_left.calls(), one_left.stop_reason()), (json!([["sell", {"n": 2}]]), json!("tool_use")));
    let none_left = two_calls().then(result("c1")).then(result("c2")).end().read();
    assert_eq!((none_left.calls(), none_left.stop_reason()), (json!([]), json!("end_turn")));
}

#[test]
fn a_lost_frame_may_have_been_the_result() {
    assert_eq!(two_calls().then(BROKEN).end().read().calls(), json!([]));
}

#[test]
fn a_cancelled_run_leaves_no_call_to_run() {
    assert_eq!(two_calls().end_early().read().calls(), json!([]));
}

#[test]
fn a_list_of_pending_calls_leaves_the_others_out() {
    let run = two_calls().then(finished(json!({"type": "success", "pendingToolCallIds": ["c2"]}))).read();
    assert_eq!(run.calls(), json!([["sell", {"n": 2}]]));
    assert!(run.why_invalid().contains("pending"));
}

#[test]
fn a_result_may_answer_an_earlier_runs_call() {
    let run = reply(&[result("old")]).end().read();
    assert_eq!(run.one("tool_result")["result"], json!({"tool_use_id": "old", "content": "found", "is_error": false}));
}

#[test]
fn each_interrupt_is_an_open_question_and_its_call_is_not_offered() {
    let interrupts = json!([
        {"id": "i1", "reason": "tool_call", "message": "Sell?", "toolCallId": "c2"},
        {"id": "i2", "reason": "input_required", "message": "Which account?"},
    ]);
    let reply = two_calls().then(finished(json!({"type": "interrupt", "interrupts": interrupts})));
    let run = reply.read();
    assert_eq!((run.calls(), run.stop_reason()), (json!([["look", {"n": 1}]]), json!("interrupted")));
    assert_eq!(run.each("input_required", "/data"), interrupts);
    let view = reply.shown();
    let open: Vec<_> =
        view.open_questions.iter().map(|it| (it.kind, &*it.key, &*it.question, &*it.tool_name)).collect();
    let expected = [
        (OpenQuestionKind::Authorization, "i1", "Sell?", "sell"),
        (OpenQuestionKind::Question, "i2", "Which account?", ""),
    ];
    assert_eq!((view.status, &open[..]), (TranscriptStatus::Interrupted, &expected[..]));
}

#[test]
fn a_chunk_without_an_id_continues_the_open_call_until_another_event_closes_it() {
    let first = json!({"type": "TOOL_CALL_CHUNK", "toolCallId": "c1", "toolCallName": "look", "delta": r#"{"n":"#});
    let calls_around = |kind: &str| {
        let rest = json!({"type": "TOOL_CALL_CHUNK", "delta": "1}"});
        reply(&[first.clone(), json!({"type": kind}), rest]).end().read().calls()
    };
    for kind in ["RAW", "ACTIVITY_DELTA", "REASONING_ENCRYPTED_VALUE", "SUBAGENT_STARTED"] {
        assert_eq!(calls_around(kind), json!([["look", {"n": 1}]]), "{kind}");
    }
    assert_eq!(calls_around("STEP_FINISHED"), json!([]));
}

#[test]
fn a_closed_call_may_reopen() {
    let run = reply(&[]).call("c1", "look", &[r#"{"n":"#]).call("c1", "look", &["1}"]).end().read();
    assert_eq!(run.calls(), json!([["look", {"n": 1}]]));
}

#[test]
fn each_encrypted_value_goes_back_on_its_entity() {
    let kind = "REASONING_ENCRYPTED_VALUE";
    let blob = |subtype, id| json!({"type": kind, "subtype": subtype, "entityId": id, "encryptedValue": subtype});
    let call = json!({"type": "TOOL_CALL_CHUNK", "toolCallId": "c1", "toolCallName": "now", "parentMessageId": "m1"});
    let reply = reply(&[]).think(&["Hm."]).then(blob("message", "m0")).say(&["Rain."]).then(call);
    let function = json!({"name": "now", "arguments": "{}"});
    let messages = json!([
        {"id": "m0", "role": "reasoning", "content": "Hm.", "encryptedValue": "message"},
        {"id": "m1", "role": "assistant", "content": "Rain.", "toolCalls": [
            {"id": "c1", "type": "function", "function": function, "encryptedValue": "tool-call"},
        ]},
    ]);
    assert_eq!(
        reply.then(blob("tool-call", "c1")).end().read().message(),
        json!({"threadId": "t1", "messages": messages})
    );
}

#[test]
fn the_usage_of_a_failed_run_is_passed_on() {
    let run = reply(&[json!({"type": "RUN_ERROR", "message": "no room", "code": "E1", "usage": [{"inputTokens": 8}]})])
        .read();
    assert_eq!((run.others("usage"), &run.one("error")["code"]), (vec![json!([{"inputTokens": 8}])], &json!("E1")));
}
