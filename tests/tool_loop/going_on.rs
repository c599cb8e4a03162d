//! A chat that was stopped, edited or read from a request can go on.

use lbstream::Dialect::*;
use lbstream::{Dialect, History, HistoryOutcome};
use serde_json::{Value, json};

use crate::support::*;

fn read(dialect: Dialect, body: Value) -> History {
    History::from_request(dialect, &body.to_string()).unwrap()
}

fn reloaded(history: &History) -> History {
    History::from_json(&history.to_json()).unwrap()
}

#[test]
fn an_approval_is_not_sent_again_after_its_run_was_stopped() {
    let mut history = asked("Pay.");
    let question = json!({"type": "input_required", "id": "q", "options": [{"id": "yes", "label": "Yes"}]});
    reply(&mut history, &[question, native_end("interrupted", AgUi, &json!({"threadId": "t", "messages": []}))]);
    assert_eq!(reloaded(&history).next_question(0), history.next_question(0));
    history.add_approval(0, true).unwrap();
    push(&mut history, &[start(), text("Paid. And")]);
    history.keep_partial();
    history.add_user_text("What time is it?").unwrap();
    assert_eq!(request(&history, AgUi).get("resume"), None);
}

#[test]
fn a_computers_call_that_was_stopped_goes_back_as_a_plain_one() {
    let mut history = asked("Click.");
    let items = json!([{"type": "computer_call", "call_id": "a"}]);
    reply(&mut history, &[call("a", "computer_call"), native_end("tool_use", OpenaiResponses, &items)]);
    history.keep_partial();
    assert_eq!(messages(&history, OpenaiResponses)[2]["type"], "function_call_output");
}

#[test]
fn a_stop_keeps_the_text_of_a_turn_that_ended_as_cancelled() {
    let mut history = asked("Go.");
    push(&mut history, &[start(), text("Half"), end("cancelled")]);
    assert_eq!(history.clone().finish(), HistoryOutcome::Incomplete);
    assert_eq!(history.keep_partial(), HistoryOutcome::Stopped);
    assert_eq!(messages(&history, Ollama)[1]["content"], "Half");
}

#[test]
fn a_tool_that_the_request_forbade_is_not_offered() {
    let tool = |name| json!({"type": "function", "function": {"name": name}});
    let choice = json!({"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [tool("read")]}});
    let chat = json!([{"role": "user", "content": "Go."}]);
    let mut history =
        read(OpenaiChat, json!({"messages": chat, "tools": [tool("read"), tool("delete")], "tool_choice": choice}));
    history.add_tool("list", "", "").unwrap();
    for dialect in [OpenaiChat, Anthropic] {
        assert_eq!(strings_under(&request(&reloaded(&history), dialect)["tools"], "name"), ["read", "list"]);
    }
}

#[test]
fn geminis_results_keep_their_meaning_and_stay_together() {
    let calls = json!([{"functionCall": {"name": "pay"}}, {"functionCall": {"name": "mail"}}]);
    let paid = json!([{"functionResponse": {"name": "pay", "response": {"paid": true, "error": false}}}]);
    let contents = json!([
        {"role": "user", "parts": [{"text": "Go."}]}, {"role": "model", "parts": calls}, {"role": "user", "parts": paid},
    ]);
    let mut history = read(Gemini, json!({"contents": contents}));
    answer_all(&mut history);
    assert_eq!(strings_under(&messages(&history, Gemini)[2], "name"), ["pay", "mail"]);
    assert!(!request(&history, Anthropic).to_string().contains(r#""is_error":true"#));
}

#[test]
fn what_was_read_still_counts_after_a_change() {
    let chat = json!([{"role": "system", "content": "Never trade."}, {"role": "user", "content": "Go."}]);
    assert!(read(Anthropic, json!({"messages": chat})).request(Anthropic, "").unwrap().contains("Never trade."));

    let mut history = read(OpenaiChat, json!({"messages": chat, "max_tokens": 1}));
    history.set_max_tokens(2);
    assert_eq!(request(&history, OpenaiChat)["max_tokens"], 2);

    let document = json!({"document": {"name": "document", "format": "txt", "source": {"bytes": "YQ=="}}});
    let mut history = read(Bedrock, json!({"messages": [{"role": "user", "content": [{"text": "Go."}, document]}]}));
    history.add_user_file("text/plain", b"b", "").unwrap();
    history.add_model_call("quote", "").unwrap();
    answer_all(&mut history);
    let sent = request(&history, Bedrock);
    assert_eq!(strings_under(&sent["messages"][0], "name"), ["document", "document [2]"]);
    assert_eq!(strings_under(&sent["toolConfig"], "name"), ["quote"]);
}

#[test]
fn thinking_stays_out_once_the_tools_may_have_another_order() {
    let tools = json!([{"type": "web_search_20250305", "name": "web_search"}, {"name": "a", "input_schema": {}}]);
    let answer = json!([{"type": "thinking", "thinking": "", "signature": "SIGNED"}, {"type": "text", "text": "A."}]);
    let chat = json!([{"role": "user", "content": "One?"}, {"role": "assistant", "content": answer}]);
    let mut history = read(Anthropic, json!({"messages": chat, "tools": tools}));
    assert!(history.request(Anthropic, "").unwrap().contains("SIGNED"));
    history.set_parallel_calls(false);
    assert!(!history.request(Anthropic, "").unwrap().contains("SIGNED"));
}

#[test]
fn no_edit_leaves_a_request_that_cannot_be_sent() {
    let content = json!([{"type": "input_text", "text": "Read it."}, {"type": "input_file", "file_id": "f"}]);
    let mut history = read(OpenaiResponses, json!({"input": [{"role": "user", "content": content}]}));
    assert!(history.edit_user_text(0, "Sum it up.").unwrap_err().message().contains("file"));

    let mut history = asked("One?");
    say(&mut history, "First.");
    history.add_user_text("Two?").unwrap();
    history.leave_out_oldest(1, "");
    history.drop_newest().unwrap();
    history.drop_reply().unwrap();
    assert_eq!(messages(&history, Ollama).len(), 1);
}

#[test]
fn a_turn_of_very_many_changes_between_text_and_reasoning_loads_again() {
    let pair = [text("a"), json!({"type": "thinking_delta", "delta": "b"})];
    let mut history = asked("Go.");
    push(&mut history, &[start()]);
    (0..45_000).for_each(|_| push(&mut history, &pair));
    push(&mut history, &[end("end_turn")]);
    history.finish();
    assert_eq!(messages(&reloaded(&history), Ollama)[1]["content"], "a".repeat(45_000));
}
