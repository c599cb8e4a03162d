//! Which turns are kept, and how calls get their results.

use lbstream::{Dialect, History, HistoryOutcome};
use serde_json::{Value, json};

use crate::support::*;

fn error() -> Value {
    json!({"type": "error", "message": "overloaded"})
}

fn in_mid_loop() -> History {
    let mut history = asked("Go.");
    signed_reply(&mut history, Dialect::Anthropic, "a");
    history
}

#[test]
fn a_turn_that_is_not_whole_is_left_out() {
    let failed_run = json!({"type": "complete", "result": {"stop_reason": "error"}});
    let ag_ui_end = native_end("end_turn", Dialect::AgUi, &json!({"messages": []}));
    for (ending, outcome) in [
        (vec![], HistoryOutcome::Incomplete),
        (vec![end("cancelled")], HistoryOutcome::Incomplete),
        (vec![end("refusal")], HistoryOutcome::Failed),
        (vec![end("error")], HistoryOutcome::Failed),
        (vec![error()], HistoryOutcome::Failed),
        (vec![error(), call("c", "late"), end("tool_use")], HistoryOutcome::Failed),
        (vec![end("tool_use"), error()], HistoryOutcome::Failed),
        (vec![end("tool_use"), failed_run], HistoryOutcome::Failed),
        (vec![ag_ui_end, error()], HistoryOutcome::Failed),
    ] {
        let mut history = in_mid_loop();
        assert_eq!(reply(&mut history, &[vec![text("Half"), call("b", "buy")], ending].concat()), outcome);
        assert_eq!(history.next_call(0), None);
        assert!(history.add_tool_result(0, "bought", false).is_err());
        assert_eq!(request(&history, Dialect::Anthropic), request(&in_mid_loop(), Dialect::Anthropic));
    }
}

#[test]
fn ag_ui_can_fail_a_run_that_finished_but_not_from_the_next_stream() {
    let events = [text("Hi"), native_end("end_turn", Dialect::AgUi, &json!({"messages": []}))];
    let mut history = asked("Go.");
    assert_eq!(reply(&mut history, &[&events[..], &[error()]].concat()), HistoryOutcome::Failed);
    assert_eq!(messages(&history, Dialect::OpenaiChat).len(), 1);
    reply(&mut history, &events);
    push(&mut history, &[error()]);
    assert_eq!(history.finish(), HistoryOutcome::Failed);
    assert_eq!(messages(&history, Dialect::OpenaiChat).len(), 2);
}

#[test]
fn a_bad_frame_costs_its_own_turn_only() {
    let events = [start(), text("Hi"), end("end_turn")];
    for place in 0..=events.len() {
        let mut history = asked("Go.");
        push(&mut history, &events[..place]);
        history.push_bad_frame();
        push(&mut history, &events[place..]);
        let is_kept = place == events.len();
        assert_eq!(history.finish(), if is_kept { HistoryOutcome::Whole } else { HistoryOutcome::Incomplete });
        assert_eq!(messages(&history, Dialect::OpenaiChat).len(), 1 + usize::from(is_kept));
        assert_eq!(reply(&mut history, &events[1..]), HistoryOutcome::Whole);
    }
}

#[test]
fn the_user_may_type_between_the_turns_end_and_the_streams() {
    let mut history = asked("Go.");
    push(&mut history, &[start(), text("Hi"), end("end_turn")]);
    history.add_user_text("More.").unwrap();
    assert_eq!(history.finish(), HistoryOutcome::Whole);
    assert_eq!(strings_under(&request(&history, Dialect::OpenaiChat), "content"), ["Go.", "Hi", "More."]);
}

#[test]
fn a_run_that_fails_after_the_user_typed_offers_no_call() {
    let mut history = asked("Go.");
    push(&mut history, &[start(), call("a", "buy"), end("tool_use")]);
    history.add_user_text("More.").unwrap();
    push(&mut history, &[error()]);
    assert_eq!((history.finish(), history.next_call(0)), (HistoryOutcome::Failed, None));
    assert_eq!(strings_under(&request(&history, Dialect::OpenaiChat), "content"), ["Go.", "More."]);
}

#[test]
fn a_kept_turn_is_whole_only_if_nothing_says_otherwise() {
    let paused = json!({"type": "turn_end", "stop_reason": "other", "raw_stop_reason": "pause_turn"});
    let out_of_turns = json!({"type": "complete", "result": {"stop_reason": "limit"}});
    for (ending, outcome) in [
        (vec![json!({"type": "turn_end"})], HistoryOutcome::Whole),
        (vec![paused], HistoryOutcome::Stopped),
        (vec![end("tool_use")], HistoryOutcome::Stopped),
        (vec![end("end_turn"), out_of_turns], HistoryOutcome::Stopped),
    ] {
        let mut history = asked("Go.");
        assert_eq!(reply(&mut history, &[vec![text("Hi")], ending].concat()), outcome);
        assert_eq!(messages(&history, Dialect::OpenaiChat).len(), 2);
    }
}

#[test]
fn an_empty_stream_is_incomplete() {
    assert_eq!(in_mid_loop().finish(), HistoryOutcome::Incomplete);
}

#[test]
fn a_turn_that_ran_out_of_tokens_keeps_its_text_and_its_whole_calls() {
    let cut_call = json!({"type": "tool_call_started", "id": "b", "name": "cut", "index": 1});
    let mut history = asked("Go.");
    assert_eq!(
        reply(&mut history, &[text("So"), call("a", "f"), cut_call, end("max_tokens")]),
        HistoryOutcome::Stopped
    );
    answer_all(&mut history);
    let request = request(&history, Dialect::OpenaiChat);
    assert_eq!(strings_under(&request, "content"), ["Go.", "So", "result 0"]);
    assert_eq!(strings_under(&request, "name"), ["f"]);
}

#[test]
fn a_call_without_a_result_is_refused_by_name() {
    let mut history = asked("Go.");
    reply(&mut history, &[call("a", "quote"), call("b", "news"), end("tool_use")]);
    assert_eq!(refusal(&history), "call 0, to `quote`, has no result yet");
    assert_eq!(history.next_call(1).map(|(index, call)| (index, call.name.as_str())), Some((1, "news")));
    history.add_tool_result(0, "48", false).unwrap();
    assert_eq!(refusal(&history), "call 1, to `news`, has no result yet");
    assert_eq!(
        history.add_tool_result(0, "49", false).unwrap_err().message(),
        "call 0, to `quote`, already has a result"
    );
    assert_eq!(history.add_tool_result(2, "", false).unwrap_err().message(), "the last turn has no call 2");
}

#[test]
fn a_streaming_turn_takes_results_but_offers_no_call_and_blocks_the_rest() {
    let mut history = asked("Go.");
    push(&mut history, &[start(), call("a", "quote")]);
    assert_eq!(history.next_call(0), None);
    assert!(refusal(&history).contains("still streaming"));
    assert!(history.add_user_text("More.").is_err() && history.drop_newest().is_err());
    history.add_tool_result(0, "48", false).unwrap();
    push(&mut history, &[end("tool_use")]);
    assert_eq!(messages(&history, Dialect::OpenaiChat)[2]["content"], "48");
}

#[test]
fn a_framework_answers_its_own_calls_before_or_after_the_turns_end() {
    let result = |id| json!({"type": "tool_result", "result": {"tool_use_id": id, "content": id}});
    let mut history = asked("Go.");
    let first = [call("a", "f"), call("b", "f"), result("b"), end("tool_use"), result("a")];
    assert_eq!(reply(&mut history, &[&first[..], &[start(), error()]].concat()), HistoryOutcome::Failed);
    assert_eq!(strings_under(&request(&history, Dialect::OpenaiChat), "content"), ["Go.", "a", "b"]);
}

#[test]
fn a_providers_result_without_an_id_answers_no_call() {
    let mut history = asked("Go.");
    reply(&mut history, &[call("", "f"), json!({"type": "tool_result", "result": {"content": "2"}}), end("tool_use")]);
    assert!(history.next_call(0).is_some());
}

#[test]
fn exchanges_are_dropped_whole() {
    let mut history = History::new();
    assert_eq!((history.drop_oldest(1), history.num_exchanges()), (0, 0));
    history.set_instructions("Be brief.");
    for question in ["1", "2", "3", "4"] {
        history.add_user_text(question).unwrap();
        history.add_user_text("Please.").unwrap();
        signed_reply(&mut history, Dialect::Gemini, question);
    }
    assert_eq!((history.drop_oldest(0), history.drop_oldest(1), history.num_exchanges()), (0, 1, 3));
    history.drop_newest().unwrap();
    assert_eq!((history.drop_oldest(usize::MAX), history.num_exchanges()), (1, 1));
    let texts = strings_under(&request(&history, Dialect::OpenaiChat), "content");
    assert_eq!(texts, ["Be brief.", "3\n\nPlease.", "Looking.", "result 0"]);
}
