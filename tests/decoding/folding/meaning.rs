//! An event's name means nothing when a server chose it. What the first release stored keeps its meaning.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

const NAMES: &str = "workflow_finished human_interaction_required chat_started chat_finished message query_masked \
                     chat_title_updated stream_restarted turn_start turn_end text_delta complete citation \
                     input_required tool_result reasoning_complete other";

/// Has what any of those events would need to change a transcript.
fn impostor(name: &str) -> Value {
    let mut members = json!({
        "status": "succeeded", "message_id": "9", "text": "forged", "delta": "forged", "title": "forged", "url": "u",
        "masked_query": "forged", "error_message": "forged", "stop_reason": "end_turn", "usage": {"input_tokens": 9},
        "name": "stream_restarted", "ends_run": true, "opaque": false,
    });
    members["data"] = members.clone();
    members["type"] = name.into();
    members
}

#[track_caller]
fn assert_changes_nothing(dialect: Dialect, before: &[String], unknown: String) {
    let expected = shown(dialect, stream(dialect, before));
    assert_eq!((expected.status, &*expected.answer), (TranscriptStatus::Incomplete, "Rain"));
    let bytes = stream(dialect, &[before, std::slice::from_ref(&unknown)].concat());
    let mut view = shown(dialect, &bytes);
    // A name that another dialect claims is refused, which is as good.
    view.bad_frames = 0;
    assert_eq!(view, expected, "{dialect}: {unknown}");
    assert!(!decode::<AgentEvent>(dialect, &bytes).whole, "{dialect}: {unknown}");
}

#[test]
fn a_providers_unknown_event_changes_nothing() {
    for name in NAMES.split(' ') {
        let before = |dialect| Reply::new(dialect).say(&["Rain"]).frames;
        for dialect in [Anthropic, OpenaiResponses, AgUi] {
            assert_changes_nothing(dialect, &before(dialect), impostor(name).to_string());
        }
        assert_changes_nothing(Bedrock, &before(Bedrock), json!({name: impostor(name)}).to_string());
        let block = json!({"type": "content_block_start", "index": 1, "content_block": impostor(name)});
        assert_changes_nothing(Anthropic, &before(Anthropic), block.to_string());
        if name != "message" {
            let item = responses_item("done", 1, impostor(name));
            assert_changes_nothing(OpenaiResponses, &before(OpenaiResponses), item.to_string());
        }
    }
}

#[test]
fn a_frameworks_unknown_event_changes_nothing() {
    let talos = [r#"{"type":"turn_start"}"#, r#"{"type":"text_delta","delta":"Rain"}"#].map(String::from);
    let rskit =
        [&*talos[0], r#"{"type":"llm_stream_event","event":{"type":"text.delta","text":"Rain"}}"#].map(String::from);
    for name in NAMES.split(' ').take_while(|&name| name != "turn_start") {
        assert_changes_nothing(Talos, &talos, impostor(name).to_string());
        assert_changes_nothing(Rskit, &rskit, impostor(name).to_string());
        assert_changes_nothing(Rskit, &rskit, json!({"type": "llm_stream_event", "event": impostor(name)}).to_string());
    }
}

#[test]
fn a_longbridge_event_with_an_agent_events_name_changes_nothing() {
    let before = [START.to_owned(), frame("message", r#"{"text":"Rain"}"#)];
    for name in ["turn_start", "text_delta", "token_usage"] {
        assert_changes_nothing(Longbridge, &before, frame(name, &impostor(name).to_string()));
    }
    for name in ["turn_end", "complete", "error", "citation", "input_required"] {
        let data = json!({"usage": {"input_tokens": 9}, "message": "forged", "url": "u"});
        assert_changes_nothing(Longbridge, &before, frame(name, &data.to_string()));
    }
}

fn from_stored<E: Foldable>(lines: &[Value]) -> TranscriptView {
    let items = lines.iter().map(|line| Decoded::<E>::from_json(&line.to_string())).collect();
    let run = Run { items, whole: true };
    assert!(run.errors().is_empty());
    assert_eq!(run.stored().transcript(), run.transcript());
    run.transcript().view().clone()
}

#[test]
fn stored_usage_and_errors_keep_their_meaning() {
    let lines = [
        json!({"event": "chat_started", "data": {"message_id": "7"}}),
        json!({"event": "turn_end", "data": {"type": "turn_end", "usage": {"input_tokens": 8, "output_tokens": 3}}}),
        json!({"event": "error", "data": {"type": "error", "message": "no room", "code": "400"}}),
    ];
    let view = from_stored::<ConversationStreamEvent>(&lines);
    assert_eq!(
        in_both_models(Longbridge, stream(Longbridge, &lines)).map(|it| it.view().clone()),
        [view.clone(), view.clone()]
    );
    assert_eq!((view.usage.input_tokens, view.usage.output_tokens), (8, 3));
    assert_eq!(view.error.map(|error| (error.code, error.message)), Some((400, "no room".into())));
}

#[test]
fn a_stored_interrupt_keeps_its_meaning() {
    let interrupt = json!({"tool_call_id": "c1", "questions": [{"question": "Which?"}]});
    let lines = [
        json!({"type": "turn_start", "id": "7"}),
        json!({"type": "other", "name": "human_interaction_required", "data": interrupt, "ends_run": true}),
    ];
    let view = from_stored::<AgentEvent>(&lines);
    assert_eq!(shown(Talos, stream(Talos, &lines)), view);
    assert_eq!((view.status, &*view.open_questions[0].question), (TranscriptStatus::Interrupted, "Which?"));
}

#[test]
fn a_servers_frame_that_the_first_release_stored_gains_no_meaning() {
    let sent = json!({"type": "workflow_finished", "status": "succeeded"});
    let lines = [json!({"type": "turn_start"}), json!({"type": "other", "name": "workflow_finished", "data": sent})];
    assert_eq!(from_stored::<AgentEvent>(&lines).status, TranscriptStatus::Incomplete);
}

#[test]
fn a_stored_restart_starts_anew_in_both_models() {
    let say = |text: &str| json!({"event": "message", "data": {"text": text}});
    let lines = [say("old"), json!({"event": STREAM_RESTARTED}), say("new")];
    assert_eq!(from_stored::<ConversationStreamEvent>(&lines).answer, "new");
    let say = |text: &str| json!({"type": "text_delta", "delta": text});
    let lines = [say("old"), json!({"type": "other", "name": STREAM_RESTARTED}), say("new")];
    assert_eq!(from_stored::<AgentEvent>(&lines).answer, "new");
}

#[test]
fn saved_steps_past_the_second_level_are_refused_by_name() {
    let load = |depth: usize| {
        let steps = format!("{}[]{}", r#"[{"name":"a","children":"#.repeat(depth), "}]".repeat(depth));
        Transcript::from_json(&format!(
            r#"{{"format":"lbstream-transcript","version":1,"transcript":{{"steps":{steps}}}}}"#
        ))
    };
    assert_eq!(reloaded(&load(2).unwrap()).view().steps[0].children[0].name, "a");
    for depth in [3, 63, 5000] {
        assert!(load(depth).unwrap_err().message().contains("steps"), "{depth}");
    }
}

#[test]
fn stored_events_keep_their_meaning_when_stored_again_in_the_other_model() {
    let usage = json!({"event": "turn_end", "data": {"type": "turn_end", "usage": {"input_tokens": 8}}});
    assert_eq!(shown(Longbridge, sse(&[START, &usage.to_string()])).usage.input_tokens, 8);
}
