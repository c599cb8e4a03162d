//! The history as an application's chat: its view, and its edits.

use lbstream::{Dialect, History, HistoryOutcome, HistoryRole, MessagePartKind, StopReason, ToolOutput};
use serde_json::json;

use crate::support::*;

/// What the next request says, message by message.
fn sent(history: &History) -> Vec<String> {
    strings_under(&request(history, Dialect::OpenaiChat), "content")
}

fn two_exchanges() -> History {
    let mut history = asked("One?");
    say(&mut history, "First.");
    history.add_user_text("Two?").unwrap();
    say(&mut history, "Second.");
    history
}

#[test]
fn a_view_has_each_message_with_its_parts_in_order() {
    let mut history = asked("Go.");
    history.add_user_file("application/pdf", b"%PDF", "a.pdf").unwrap();
    let thinking = json!({"type": "thinking_delta", "delta": "Hm."});
    let ending = json!({"type": "turn_end", "stop_reason": "tool_use", "usage": {"output_tokens": 7, "cost": 0.5}});
    push(
        &mut history,
        &[json!({"type": "turn_start", "model": "m1"}), thinking, text("A"), call("", "f"), text("B"), ending],
    );
    history.finish();
    history.add_tool_result(0, "No.", true).unwrap();
    history.set_data(r#"{"title":"T"}"#).unwrap();
    history.set_message_data(1, "[5]").unwrap();

    let view = History::from_json(&history.to_json()).unwrap().view();
    assert_eq!(view, history.view());
    let [question, turn] = &view.messages[..] else { panic!("{view:?}") };
    assert_eq!((question.role, turn.role), (HistoryRole::User, HistoryRole::Model));
    assert_eq!(question.parts[1].file.as_ref().unwrap().bytes(), b"%PDF");
    let parts: Vec<_> = turn.parts.iter().map(|part| (part.kind, part.text.as_str())).collect();
    use MessagePartKind::*;
    assert_eq!(parts, [(Reasoning, "Hm."), (Text, "A"), (Call, ""), (Text, "B"), (Result, "No.")]);
    assert!(turn.parts[4].is_error && turn.parts[4].call.as_ref().unwrap().id == history.call_id(0).unwrap());
    assert_eq!((turn.model.as_str(), turn.stop_reason, turn.usage.output_tokens), ("m1", StopReason::ToolUse, 7));
    assert_eq!((view.usage.cost, view.data_json.as_str(), turn.data_json.as_str()), (0.5, r#"{"title":"T"}"#, "[5]"));
    assert!(!history.request(Dialect::OpenaiChat, "").unwrap().contains("title"));
}

#[test]
fn the_totals_keep_what_failed_or_was_dropped() {
    let mut history = asked("Go.");
    reply(&mut history, &[json!({"type": "error", "message": "Lost", "usage": {"input_tokens": 3}})]);
    reply(
        &mut history,
        &[text("A"), json!({"type": "turn_end", "stop_reason": "end_turn", "usage": {"input_tokens": 4}})],
    );
    history.drop_reply().unwrap();
    assert_eq!(history.view().usage.input_tokens, 7);
}

#[test]
fn a_copy_goes_its_own_way() {
    let history = two_exchanges();
    let mut copy = history.clone();
    copy.edit_user_text(0, "Other?").unwrap();
    assert_eq!((sent(&history).len(), sent(&copy)), (4, vec!["Other?".to_owned()]));
}

#[test]
fn an_example_has_text_calls_and_results() {
    let mut history = asked("Price?");
    history.add_model_text("Looking.").unwrap();
    history.add_model_call("quote", r#"{"symbol":"EXRB"}"#).unwrap();
    assert!(refusal(&history).contains("`quote`"));
    let id = history.call_id(0).unwrap().to_owned();
    history.add_tool_output(&id, "48").unwrap();
    history.add_model_text("It is 48.").unwrap();
    assert_eq!(sent(&history), ["Price?", "Looking.", "48", "It is 48."]);
}

#[test]
fn a_stopped_reply_keeps_its_text_and_no_call() {
    let mut history = asked("Go.");
    push(&mut history, &[start(), json!({"type": "thinking_delta", "delta": "Hm."}), text("Half"), call("a", "f")]);
    assert_eq!(history.keep_partial(), HistoryOutcome::Stopped);
    history.add_user_text("Next?").unwrap();
    assert_eq!(sent(&history), ["Go.", "Half", "Next?"]);
    let turn = &history.view().messages[1];
    assert_eq!((turn.parts.len(), turn.stop_reason), (1, StopReason::Cancelled));
}

#[test]
fn a_stopped_question_is_asked_again_but_not_with_a_newer_one() {
    let mut history = asked("Delete it all.");
    push(&mut history, &[start()]);
    assert_eq!(history.keep_partial(), HistoryOutcome::Incomplete);
    assert_eq!(sent(&history), ["Delete it all."]);
    history.add_user_text("What time is it?").unwrap();
    assert_eq!(sent(&history), ["What time is it?"]);
    assert!(history.num_exchanges() == 2 && !history.view().messages[0].is_sent);
}

#[test]
fn a_question_after_a_cut_is_a_message_of_its_own() {
    let mut history = asked("One?");
    reply(&mut history, &[text("Ha")]);
    history.add_user_text("Two?").unwrap();
    assert_eq!(sent(&history), ["One?", "Two?"]);
    history.drop_newest().unwrap();
    assert_eq!(sent(&history), ["One?"]);
}

#[test]
fn a_stop_while_tools_run_keeps_the_results_that_came() {
    let mut history = asked("Go.");
    reply(&mut history, &[call("a", "f"), call("b", "g"), end("tool_use")]);
    history.add_tool_output("a", "Done.").unwrap();
    history.keep_partial();
    assert!(matches!(&sent(&history)[..], [_, done, lost] if done == "Done." && lost.starts_with("Error: ")));
}

#[test]
fn a_reply_can_be_dropped_and_a_question_changed() {
    let mut history = two_exchanges();
    history.drop_reply().unwrap();
    assert_eq!(sent(&history), ["One?", "First.", "Two?"]);
    assert!(history.edit_user_text(1, "x").unwrap_err().message().contains("not the user's"));

    let mut history = asked("Old?");
    history.add_user_file("image/png", b"png", "").unwrap();
    say(&mut history, "So.");
    history.edit_user_text(0, "New?").unwrap();
    let body = request(&history, Dialect::Anthropic);
    assert_eq!(
        (strings_under(&body, "text"), strings_under(&body, "data")),
        (vec!["New?".into()], vec!["cG5n".into()])
    );
}

#[test]
fn a_summary_stands_for_exchanges_that_stay_readable() {
    let mut history = two_exchanges();
    assert_eq!(history.leave_out_oldest(9, "We began."), 1);
    assert!(matches!(&sent(&history)[..], [summary, two, _] if summary.ends_with("We began.") && two == "Two?"));
    assert_eq!(history.view().messages.iter().map(|it| it.is_sent).collect::<Vec<_>>(), [false, false, true, true]);
    history.leave_out_oldest(0, "");
    assert_eq!(sent(&history).len(), 4);
}

#[test]
fn a_late_result_is_refused_and_no_id_comes_twice() {
    let mut history = asked("Go.");
    let mut ids: Vec<String> = Vec::new();
    for sent_id in ["", "", "a", "a"] {
        reply(&mut history, &[call(sent_id, "f"), end("tool_use")]);
        for late in &ids {
            assert!(history.add_tool_output(late, ToolOutput::new(false)).unwrap_err().message().contains("no call"));
        }
        ids.push(history.call_id(0).unwrap().to_owned());
        assert_eq!(history.call_id(1), None);
        history.drop_reply().unwrap();
        history = History::from_json(&history.to_json()).unwrap();
    }
    assert_eq!(ids, ["lb0000001", "lb0000002", "a", "lb0000003"]);
}
