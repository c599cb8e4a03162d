//! Each dialect in the model that is not its own.

use lbstream::*;
use serde_json::json;

use crate::samples::*;
use crate::support::*;

const TURN: &str = r#"{"type":"turn_start","id":"m"}"#;
const TEXT: &str = r#"{"type":"text_delta","delta":"a"}"#;
const END: &str = r#"{"type":"turn_end","stop_reason":"end_turn"}"#;

fn talos(frames: &[&str]) -> Run<ConversationStreamEvent> {
    decode(Dialect::Talos, sse(frames))
}

#[test]
fn a_talos_run_as_a_conversation() {
    let run = decode::<ConversationStreamEvent>(Dialect::Talos, sample("talos.jsonl"));
    let expected = "chat_started thinking_started message message message message thinking_finished reasoning_complete \
        tool_call_started node_tool_use_started turn_end node_tool_use_finished turn_start message message turn_end \
        workflow_finished chat_finished";
    assert_eq!(run.outline(), expected);
    let tool = &run.one("node_tool_use_finished")["data"];
    assert_eq!(
        json!([
            tool["tool_use_id"],
            tool["tool_name"],
            tool["tool_func_name"],
            tool["tool_args"],
            tool["outputs"]["text"]
        ]),
        json!(["call-1", "get_quote", "get_quote", r#"{"symbol":"EXRB.US"}"#, "48.20"])
    );
    assert_eq!(outcome(&run).answer, "Example Robotics last traded at $48.20.");
}

#[test]
fn the_outcome_follows_the_stop_reason() {
    use ConversationStatus::*;
    for (reason, status) in [
        ("end_turn", Succeeded),
        ("other", Stopped),
        ("max_tokens", Stopped),
        ("limit", Stopped),
        ("cancelled", Stopped),
        ("refusal", Failed),
        ("error", Failed),
    ] {
        let done = outcome(&talos(&[TURN, TEXT, &END.replace("end_turn", reason)]));
        assert_eq!((done.status, &*done.message_id, &*done.answer), (status, "m", "a"));
        assert_eq!(done.error.is_some_and(|error| error.message.contains(reason)), status == Failed);
    }
}

#[test]
fn a_bad_frame_fails_its_own_run_only() {
    let run = talos(&[TURN, BROKEN, END, TURN, TEXT, END]);
    let outcomes = run.all("workflow_finished");
    assert!(outcomes[0]["data"]["error_message"].as_str().unwrap().contains("bad frame"));
    assert_eq!([&outcomes[0]["data"]["status"], &outcomes[1]["data"]["status"]], ["failed", "succeeded"]);
}

#[test]
fn a_run_has_one_outcome_and_a_truncated_one_none() {
    let run = talos(&[TURN, r#"{"type":"error","message":"down","code":"503"}"#, TEXT, END]);
    assert_eq!(run.outline(), "chat_started error workflow_finished chat_finished text_delta turn_end");
    assert_eq!(outcome(&run).error.map(|error| (error.code, error.message)), Some((503, "down".into())));
    assert_eq!(talos(&[TURN, TEXT]).outline(), "chat_started message");
}

#[test]
fn a_call_starts_once_and_empty_ids_stay_apart() {
    let call = |id| json!({"type": "tool_call", "call": {"id": id}}).to_string();
    let executing = r#"{"type":"tool_executing","tool_use_id":"a"}"#;
    let failed = r#"{"type":"tool_result","result":{"tool_use_id":"a","content":"no","is_error":true}}"#;
    let starts = |frames: &[&str]| talos(frames).all("node_tool_use_started").len();
    assert_eq!(starts(&[TURN, &call("a"), executing]), 1);
    assert_eq!(starts(&[TURN, executing, failed, &call("a")]), 1);
    assert_eq!(starts(&[TURN, &call("a"), TURN, &call("a")]), 2);
    assert_eq!(starts(&[TURN, &call(""), &call("")]), 2);
    let end = talos(&[failed]).one("node_tool_use_finished");
    assert_eq!([&end["data"]["status"], &end["data"]["error"]], ["failed", "no"]);
}

#[test]
fn an_other_event_cannot_pose_as_an_outcome() {
    let run = talos(&[TURN, r#"{"type":"workflow_finished"}"#]);
    assert_eq!(run.events()[1].kind(), ConversationStreamEventKind::Other);
    assert_eq!(run.json()[1]["data"]["name"], "workflow_finished");
    let stream = sse(&[TURN, r#"{"type":"workflow_finished","status":"succeeded"}"#]);
    assert!(!run.whole && !decode::<AgentEvent>(Dialect::Talos, &stream).whole);
    assert_eq!(shown(Dialect::Talos, stream).status, TranscriptStatus::Incomplete);
}

#[test]
fn a_longbridge_run_as_agent_events() {
    let run = decode::<AgentEvent>(Dialect::Longbridge, sample("longbridge.sse"));
    let names: Vec<_> = run.all("tool_executing").iter().map(|it| it["name"].clone()).collect();
    assert_eq!(names, ["GetQuote", "SearchNews", "subagent", "valuation"]);
    assert_eq!((run.all("tool_result").len(), run.all("tool_call").len(), run.whole), (4, 0, true));
    assert!(run.outline().ends_with("(token_usage) (chat_finished) (workflow_finished) turn_end complete"));
    assert_eq!(run.one("turn_start")["id"], "1001");
    assert!(run.items.iter().flatten().all(|it| it.run_id == "9000000000000001" || it.raw_json.contains("ping")));

    let paused = decode::<AgentEvent>(Dialect::Longbridge, sample("longbridge-interrupt.sse"));
    assert!(paused.outline().ends_with("(human_interaction_required) (chat_finished)") && paused.whole);
}

#[test]
fn a_longbridge_failure_is_one_error_and_one_outcome() {
    let closed = frame("chat_finished", r#"{"error_message":"blocked"}"#);
    let failed = frame("workflow_finished", r#"{"status":"failed","error":"blocked"}"#);
    for frames in [&[START, &closed][..], &[START, &failed], &[START, &closed, &failed], &[START, &failed, &closed]] {
        let run = agent(Dialect::Longbridge, frames);
        assert_eq!((run.outline().as_str(), run.whole), ("turn_start error turn_end complete", true));
    }
}

#[test]
fn an_answer_that_was_not_streamed_is_still_delivered() {
    let cached = frame("workflow_finished", r#"{"status":"succeeded","outputs":{"answer":"cached"}}"#);
    assert_eq!(agent(Dialect::Longbridge, &[START, &cached]).one("text_delta")["delta"], "cached");
}
