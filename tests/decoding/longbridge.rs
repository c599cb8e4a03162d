//! Outcomes, and what ends a run.

use std::collections::HashSet;

use lbstream::*;

use crate::samples::*;
use crate::support::*;

fn finished(data: &str) -> ConversationResponse {
    outcome(&longbridge(&[START, &frame("workflow_finished", data)]))
}

#[test]
fn the_samples_use_every_kind() {
    let events = SAMPLES[..3].iter().flat_map(|it| decode::<ConversationStreamEvent>(it.dialect, it.bytes).events());
    assert_eq!(events.map(|event| event.kind()).collect::<HashSet<_>>().len(), 23);
}

#[test]
fn an_outcome_has_the_ids_of_the_last_start() {
    let second = frame("chat_started", r#"{"chat_uid":"d","message_id":"8"}"#);
    let paused =
        outcome(&longbridge(&[START, DONE, &second, &frame("human_interaction_required", r#"{"message_id":9}"#)]));
    assert_eq!((&*paused.chat_uid, &*paused.message_id, paused.status), ("d", "8", ConversationStatus::Interrupted));
    assert_eq!(paused.interrupt.unwrap().message_id, 9);
}

#[test]
fn only_a_failure_has_an_error() {
    let error = |data| finished(data).error.map(|error| (error.code, error.message.to_string()));
    assert_eq!(error(r#"{"status":"failed","error":"a","error_code":5,"error_message":"b"}"#), Some((5, "b".into())));
    assert_eq!(error(r#"{"status":"failed","error":"a"}"#), Some((0, "a".into())));
    assert_eq!(error(r#"{"status":"stopped","error":"a"}"#), None);
}

#[test]
fn an_unknown_status_is_a_failure_that_keeps_the_answer() {
    let odd = finished(r#"{"status":"paused","outputs":{"answer":"half"}}"#);
    assert_eq!((odd.status, &*odd.answer), (ConversationStatus::Failed, "half"));
    assert!(odd.error.unwrap().message.contains("\"paused\""));
    assert_eq!(finished("{}").status, ConversationStatus::Failed);
}

#[test]
fn an_unreadable_reference_is_left_out() {
    let done = finished(r#"{"status":"succeeded","outputs":{"references":[{"index":[]},"x",{"id":2},null]}}"#);
    assert_eq!(done.references.iter().map(|it| it.id.as_str()).collect::<Vec<_>>(), ["2", ""]);
}

#[test]
fn a_run_is_whole_only_once_it_reported_its_end() {
    let (plain, failed) = (frame("chat_finished", "{}"), frame("chat_finished", r#"{"error":"blocked"}"#));
    assert!(!longbridge(&[START, &plain]).whole);
    assert!(longbridge(&[START, &plain, DONE, r#"{"event":"ping"}"#]).whole);
    assert!(longbridge(&[START, &failed]).whole);
    assert!(!longbridge(&[START, DONE, START]).whole);
}

#[test]
fn an_unknown_event_keeps_its_name_and_data() {
    let events = longbridge(&[&frame("quota", r#"{"left": 3}"#), r#"{"event":"bare"}"#]).events();
    let [ConversationStreamEvent::Other(quota), ConversationStreamEvent::Other(bare)] = &events[..] else { panic!() };
    assert_eq!((&*quota.name, &*quota.data_json, &*bare.data_json), ("quota", r#"{"left": 3}"#, ""));
}

#[test]
fn serde_reads_back_what_it_wrote() {
    let events = decode::<ConversationStreamEvent>(Dialect::Longbridge, sample("longbridge-interrupt.sse")).events();
    assert_eq!(
        serde_json::from_str::<Vec<ConversationStreamEvent>>(&serde_json::to_string(&events).unwrap()).unwrap(),
        events
    );
    let events = decode::<AgentEvent>(Dialect::Talos, sample("talos.jsonl")).events();
    assert_eq!(serde_json::from_value::<Vec<AgentEvent>>(serde_json::to_value(&events).unwrap()).unwrap(), events);
}

#[test]
fn text_after_a_lost_start_is_a_new_run_that_must_report_its_own_end() {
    let text = frame("message", r#"{"text":"a"}"#);
    assert!(longbridge(&[START, DONE, &text]).whole && longbridge(&[START, DONE, BROKEN]).whole);
    let run = longbridge(&[START, DONE, BROKEN, &text]);
    assert_eq!((run.outline().as_str(), run.whole), ("chat_started workflow_finished ! chat_started message", false));
    assert!(!agent(Dialect::Longbridge, &[START, DONE, BROKEN, &text]).whole);
    let talos = sse(&[r#"{"type":"turn_end"}"#, BROKEN, r#"{"type":"text_delta","delta":"a"}"#]);
    assert!(!decode::<ConversationStreamEvent>(Dialect::Talos, talos).whole);
}
