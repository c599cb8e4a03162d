//! Answers to `input_required`.

use lbstream::{Dialect, History, HistoryOutcome};
use serde_json::{Value, json};

use crate::support::*;

fn interrupted(dialect: Dialect, message: &Value) -> History {
    let question = |id| json!({"type": "input_required", "id": id, "tool_name": "delete"});
    let mut history = asked("Go.");
    let events = [question("q0"), question("q1"), native_end("interrupted", dialect, message)];
    assert_eq!(reply(&mut history, &events), HistoryOutcome::Whole);
    history
}

#[test]
fn responses_gets_an_approval_or_a_denial() {
    let mut history = interrupted(Dialect::OpenaiResponses, &json!([{"type": "mcp_approval_request", "id": "q0"}]));
    assert_eq!(refusal(&history), "question 0, about `delete`, has no answer yet");
    assert!(history.add_answer(0, r#""yes""#).unwrap_err().message().contains("given or denied"));
    history.add_approval(0, true).unwrap();
    assert_eq!(history.next_question(0).map(|(index, question)| (index, question.id.as_str())), Some((1, "q1")));
    history.add_approval(1, false).unwrap();
    assert!(history.add_approval(1, true).is_err() && history.add_approval(2, true).is_err());
    let response =
        |id, approve| json!({"type": "mcp_approval_response", "approval_request_id": id, "approve": approve});
    assert_eq!(messages(&history, Dialect::OpenaiResponses)[2..], [response("q0", true), response("q1", false)]);
    assert!(!history.request(Dialect::AgUi, "").unwrap().contains("q0"));
}

#[test]
fn ag_ui_is_resumed_until_its_next_run_is_whole() {
    let run = json!({"threadId": "t", "messages": []});
    let mut history = interrupted(Dialect::AgUi, &run);
    assert!(history.add_answer(0, "{").unwrap_err().message().contains("not JSON"));
    history.add_answer(0, r#"{"size":3}"#).unwrap();
    history.add_answer(1, "").unwrap();
    reply(&mut history, &[text("Cut")]);
    let resume = json!([
        {"interruptId": "q0", "status": "resolved", "payload": {"size": 3}},
        {"interruptId": "q1", "status": "cancelled"},
    ]);
    assert_eq!(request(&history, Dialect::AgUi)["resume"], resume);
    reply(&mut history, &[native_end("end_turn", Dialect::AgUi, &run)]);
    assert_eq!(request(&history, Dialect::AgUi).get("resume"), None);
}
