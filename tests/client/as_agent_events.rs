//! A Longbridge run that is pulled as agent events.

use std::time::Duration;

use lbstream::client::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;

fn pull(replies: impl Into<Vec<Reply>>) -> Pulled {
    let client = AgentContext::new(config(&Mock::new(replies).url).set_retries(0)).unwrap();
    Pulled::all(&client.conversation_events("a", "q", None, None).into_agent_events())
}

#[test]
fn the_sample_shows_the_same_in_either_model() {
    let mut transcript = Transcript::new();
    ask(&config(&Mock::new([Reply::stream(SAMPLE)]).url)).events().for_each(|event| transcript.push(event));
    let (direct, pulled) = (transcript.view(), pull([Reply::stream(SAMPLE)]).shown());
    assert_eq!((pulled.status, pulled.steps.len()), (TranscriptStatus::Succeeded, direct.steps.len()));
    assert_eq!([&pulled.answer, &pulled.title, &pulled.query], [&direct.answer, &direct.title, &direct.query]);
    assert_eq!((&pulled.sources, &pulled.parent_message_id), (&direct.sources, &direct.parent_message_id));
}

#[test]
fn complete_waits_for_a_late_title() {
    let run =
        pull([Reply::stream(start() + &say("a") + &done("a") + &frame("chat_title_updated", json!({"title": "T"})))]);
    assert_eq!((&*run.outline(), run.is_whole), ("turn_start text_delta (chat_title_updated) turn_end complete", true));
}

#[test]
fn every_failure_ends_in_one_error() {
    let failed = frame("chat_finished", json!({"error_message": "No."}))
        + &frame("workflow_finished", json!({"status": "failed", "error_code": 429002}));
    for (replies, outline, cause) in [
        (vec![Reply::stream(start() + &say("a") + &failed)], "turn_start text_delta error", "rate_limit"),
        (vec![Reply::stream(start() + "data: {\n\n" + &say("a") + &done("a"))], "turn_start text_delta error", "other"),
        (vec![Reply::stream("")], "error", "network"),
        (vec![refused_token()], "error", "auth"),
        (vec![Reply::new(503, "", "")], "error", "unavailable"),
    ] {
        let run = pull(replies);
        assert_eq!((&*run.outline(), &run.last()["cause"], run.is_whole), (outline, &json!(cause), false));
        assert_eq!(run.shown().status, TranscriptStatus::Failed);
    }
}

#[test]
fn a_pause_gives_each_question_and_the_answer_goes_on_in_the_same_transcript() {
    let questions = json!([{"question": "When?", "options": [{"label": "Now"}]}]);
    let interactions = json!([{"interrupt_id": "i", "questions": questions}, {"interrupt_id": "j", "type": "authorization", "tool_name": "Buy"}]);
    let paused = start() + &say("a") + &frame("human_interaction_required", json!({"interactions": interactions}));
    let client = Mock::new([Reply::stream(paused + &done("")), Reply::stream(say("b") + &done("ab"))]).client();
    let first = Pulled::all(&client.conversation_events("a", "q", None, None).into_agent_events());
    let asked: Vec<_> = first
        .of("input_required")
        .iter()
        .map(|it| json!([it["id"], it["tool_name"], it["options"][0]["id"]]))
        .collect();
    assert_eq!(asked, [json!(["i", "", "Now"]), json!(["j", "Buy", Value::Null])]);
    assert_eq!(first.last()["result"]["stop_reason"], "interrupted");

    let mut transcript = Transcript::new();
    first.push_onto(&mut transcript);
    let mut answers = Answers::from_transcript(&transcript);
    assert_eq!(answers.questions()[0].options[0].label, "Now");
    answers.authorize(1, true).unwrap();
    Pulled::all(&client.continue_conversation_events("a", "c", "7", &answers).into_agent_events())
        .push_onto(&mut transcript);
    assert_eq!((transcript.view().status, &*transcript.view().answer), (TranscriptStatus::Succeeded, "ab"));
}

#[test]
fn a_run_that_restarts_shows_only_its_replay() {
    let step = frame("node_tool_use_started", json!({"tool_use_id": "s"}));
    let replay = start() + &step + &say("other") + &done("other");
    let view = pull([Reply::stream(start() + &step + &say("one")), Reply::stream(replay)]).shown();
    assert_eq!(
        (view.status, &*view.answer, &*view.message_id, view.steps.len()),
        (TranscriptStatus::Succeeded, "other", "7", 1)
    );
}

#[test]
fn a_cancel_drops_what_was_not_pulled() {
    let client = Mock::new([Reply::stream(start() + &say("a")).then_hang()]).client();
    let stream = client.conversation_events("a", "q", None, None).into_agent_events();
    assert!(matches!(stream.next_event(PATIENCE), Next::Event(_)));
    stream.cancel();
    let rest = Pulled::all(&stream);
    assert_eq!(
        (&*rest.outline(), &rest.last()["result"]["stop_reason"], rest.is_whole),
        ("complete", &json!("cancelled"), false)
    );
    assert_eq!(stream.error().unwrap().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_change_of_activity_ends_a_wait_that_asked_for_it() {
    let mock = Mock::new([Reply::new(429, "retry-after: 50\r\n", "")]);
    let stream = mock.client().conversation_events("a", "q", None, None);
    stream.watch_activity(true);
    assert_eq!(stream.next_event(Duration::MAX), Next::NeedInput);
    assert_eq!(stream.activity().0, CallActivity::RateLimited);
}
