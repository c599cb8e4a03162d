//! Chats whose plain request a service would refuse.

use lbstream::{Dialect, History, HistoryOutcome, ToolOutput};
use serde_json::{Value, json};

use crate::support::*;

fn claude_says(history: &mut History, stop_reason: &str, blocks: Value) {
    let calls = blocks.as_array().unwrap().iter().filter(|block| block["type"] == "tool_use");
    let mut events: Vec<_> = calls.map(|block| call(block["id"].as_str().unwrap(), "quote")).collect();
    events.push(native_end(stop_reason, Dialect::Anthropic, &json!({"role": "assistant", "content": blocks})));
    reply(history, &events);
    answer_all(history);
}

fn thought(signature: &str) -> Value {
    json!({"type": "thinking", "thinking": "Hm.", "signature": signature})
}

fn claude_answers(history: &mut History, signature: &str) {
    claude_says(history, "end_turn", json!([thought(signature), {"type": "text", "text": "So."}]));
    history.add_user_text("And then?").unwrap();
}

fn signatures(history: &History) -> Vec<String> {
    strings_under(&request(&History::from_json(&history.to_json()).unwrap(), Dialect::Anthropic), "signature")
}

#[test]
fn thinking_stays_out_once_what_it_is_bound_to_has_changed() {
    let changes: [fn(&mut History); 4] = [
        |it| it.set_instructions("Be brief."),
        |it| it.add_tool("quote", "", "").unwrap(),
        |it| assert_eq!(it.drop_oldest(1), 1),
        |it| assert_eq!(it.leave_out_oldest(1, "We began."), 1),
    ];
    for change in changes {
        let mut history = asked("Go.");
        claude_answers(&mut history, "one");
        claude_answers(&mut history, "two");
        history.set_instructions("");
        history.set_temperature(1.0).unwrap();
        assert_eq!(signatures(&history), ["one", "two"]);
        change(&mut history);
        assert_eq!(signatures(&history), [""; 0]);
        claude_answers(&mut history, "three");
        assert_eq!(signatures(&history), ["three"]);
    }
}

#[test]
fn an_open_loop_keeps_its_last_thinking_on_bedrock_too() {
    let mut history = asked("Go.");
    (0..3).for_each(|_| signed_reply(&mut history, Dialect::Bedrock, ""));
    history.set_instructions("Be brief.");
    let signed: Vec<_> =
        messages(&history, Dialect::Bedrock).iter().map(|it| strings_under(it, "signature").len()).collect();
    assert_eq!(signed, [0, 0, 0, 0, 0, 1, 0]);
}

#[test]
fn a_paused_turn_is_written_as_it_was_when_later_thinking_was_signed() {
    let mut history = asked("Go.");
    let search = json!({"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}});
    claude_says(&mut history, "pause_turn", json!([search, {"type": "text", "text": "Wait. "}]));
    assert_eq!(strings_under(&request(&history, Dialect::Anthropic), "id"), ["s1"]);
    let mut interrupted = history.clone();
    interrupted.add_user_text("Never mind.").unwrap();
    assert_eq!(strings_under(&request(&interrupted, Dialect::Anthropic), "id"), [""; 0]);

    claude_answers(&mut history, "one");
    assert_eq!(strings_under(&messages(&history, Dialect::Anthropic)[1], "text"), ["Wait.", "So."]);
}

#[test]
fn anthropic_gets_its_container_its_toolset_and_its_compaction_back() {
    let mut history = asked("Go.");
    let tool_use = json!({"type": "tool_use", "id": "a", "name": "quote", "input": {}, "toolset_name": "desk"});
    streamed(
        &mut history,
        Dialect::Anthropic,
        &[
            json!({"type": "message_start", "message": {}}),
            json!({"type": "content_block_start", "index": 0, "content_block": {"type": "compaction", "content": null}}),
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "compaction_delta", "content": null, "encrypted_content": "sealed"}}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "content_block_start", "index": 1, "content_block": tool_use}),
            json!({"type": "content_block_stop", "index": 1}),
            json!({"type": "message_delta", "delta": {"stop_reason": "tool_use", "container": {"id": "box"}}}),
            json!({"type": "message_stop"}),
        ],
    );
    answer_all(&mut history);
    let body = request(&history, Dialect::Anthropic);
    assert_eq!(
        body["messages"][1]["content"][0],
        json!({"type": "compaction", "content": null, "encrypted_content": "sealed"})
    );
    assert_eq!(
        (&body["container"], &body["messages"][2]["content"][0]["toolset_name"]),
        (&json!("box"), &json!("desk"))
    );
}

#[test]
fn a_made_up_name_is_made_to_fit_and_an_offered_one_is_not() {
    let mut history = asked("Go.");
    reply(&mut history, &[call("a", &format!("f<|é|>{}", "x".repeat(80))), end("tool_use")]);
    answer_all(&mut history);
    for dialect in [Dialect::Anthropic, Dialect::OpenaiResponses, Dialect::Bedrock] {
        let names = strings_under(&request(&history, dialect), "name");
        assert!(
            !names.is_empty() && names.iter().all(|name| *name == format!("f_____{}", "x".repeat(58))),
            "{names:?}"
        );
    }
    assert!(strings_under(&request(&history, Dialect::Bedrock), "description")[0].contains("withdrawn"));

    history.add_tool("desk.quote", "", "{}").unwrap();
    let tool = &request(&history, Dialect::Anthropic)["tools"][0];
    assert_eq!(*tool, json!({"name": "desk.quote", "input_schema": {"type": "object"}}));
    assert!(history.request(Dialect::Bedrock, "").unwrap_err().message().contains("`desk.quote`"));
}

#[test]
fn an_error_after_a_turn_fails_it_unless_its_results_came_first() {
    let error = json!({"type": "error", "message": "Lost"});
    let result = json!({"type": "tool_result", "result": {"tool_use_id": "a", "content": "48"}});
    let (mut failed, mut kept) = (asked("Go."), asked("Go."));
    assert_eq!(reply(&mut failed, &[text("So."), end("end_turn"), error.clone()]), HistoryOutcome::Failed);
    reply(&mut kept, &[call("a", "quote"), end("tool_use"), result, error]);
    assert_eq!([failed, kept].map(|it| messages(&it, Dialect::OpenaiChat).len()), [1, 3]);
}

#[test]
fn half_a_surrogate_pair_goes_back_as_it_was_shown() {
    let mut history = asked("Go.");
    let frame =
        r#"{"candidates":[{"content":{"parts":[{"text":"A\ud83c","thoughtSignature":"s"}]},"finishReason":"STOP"}]}"#;
    streamed(&mut history, Dialect::Gemini, &[json!(frame)]);
    assert_eq!(messages(&history, Dialect::Gemini)[1]["parts"][0]["text"], "A\u{FFFD}");
}

#[test]
fn responses_items_lose_what_is_only_for_output_or_only_stored() {
    let mut history = asked("Go.");
    let items = json!([
        {"type": "reasoning", "id": "r".repeat(65), "status": "completed", "encrypted_content": "sealed", "created_by": "u"},
        {"type": "image_generation_call", "id": "i", "result": null},
        {"type": "function_call", "call_id": "a", "name": "quote", "arguments": "{}", "caller": {"type": "program"}},
    ]);
    reply(&mut history, &[call("a", "quote"), native_end("tool_use", Dialect::OpenaiResponses, &items)]);
    answer_all(&mut history);
    let body: Value =
        serde_json::from_str(&history.request(Dialect::OpenaiResponses, r#"{"store":false}"#).unwrap()).unwrap();
    assert_eq!(body["input"][1], json!({"type": "reasoning", "encrypted_content": "sealed"}));
    assert_eq!((&body["input"][2], &body["input"][3]["caller"]), (&items[2], &items[2]["caller"]));
}

#[test]
fn an_approval_goes_back_with_its_question_when_the_turn_was_too_large_to_keep() {
    let mut history = asked("Go.");
    let question = json!({"type": "input_required", "id": "q", "data": {"type": "mcp_approval_request", "id": "q"}});
    reply(&mut history, &[question, json!({"type": "turn_end", "stop_reason": "interrupted", "dialect": "responses"})]);
    history.add_approval(0, true).unwrap();
    let types = strings_under(&request(&history, Dialect::OpenaiResponses), "type");
    assert_eq!(types, ["message", "mcp_approval_request", "mcp_approval_response"]);
}

#[test]
fn safety_checks_are_acknowledged_only_when_the_program_says_so() {
    let checks = json!([{"id": "c1", "code": "malicious_instructions"}]);
    let item = json!({"type": "computer_call", "call_id": "a", "pending_safety_checks": checks});
    for is_accepted in [false, true] {
        let mut history = asked("Go.");
        reply(
            &mut history,
            &[call("a", "computer_call"), native_end("tool_use", Dialect::OpenaiResponses, &json!([item]))],
        );
        let mut output = ToolOutput::new(false);
        output.add_file("image/png", b"png", "").unwrap();
        if is_accepted {
            output.acknowledge_safety_checks();
        }
        history.add_tool_output("a", output).unwrap();
        let sent = &messages(&history, Dialect::OpenaiResponses)[2];
        assert_eq!(sent.get("acknowledged_safety_checks"), is_accepted.then_some(&checks));
    }
}

#[test]
fn chat_completions_gets_each_form_back_as_it_came() {
    let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]});
    let a_call = json!([{"index": 0, "id": "a", "function": {"name": "quote", "arguments": "{}"}}]);
    for (delta, key, expected) in [
        (json!({"reasoning": "Hm.", "tool_calls": a_call}), "reasoning", json!("Hm.")),
        (json!({"reasoning_opaque": "sealed", "content": "So."}), "reasoning_opaque", json!("sealed")),
        (
            json!({"content": [thinking, {"type": "text", "text": "So."}]}),
            "content",
            json!([thinking, {"type": "text", "text": "So."}]),
        ),
        (json!({"audio": {"id": "s", "transcript": "So."}}), "content", json!("So.")),
        (json!({"tool_calls": a_call}), "content", Value::Null),
    ] {
        let mut history = asked("Go.");
        streamed(
            &mut history,
            Dialect::OpenaiChat,
            &[json!({"choices": [{"delta": delta, "finish_reason": "stop"}]}), json!("[DONE]")],
        );
        answer_all(&mut history);
        assert_eq!(messages(&history, Dialect::OpenaiChat)[1].get(key), Some(&expected), "{delta}");
    }
}

#[test]
fn geminis_own_first_call_gets_the_stand_in_signature() {
    let mut history = asked("Go.");
    let part = json!({"functionCall": {"name": "quote", "args": {}}});
    let ending = native_end("tool_use", Dialect::Gemini, &json!({"role": "model", "parts": [part, part]}));
    reply(&mut history, &[call("", "quote"), call("", "quote"), ending]);
    answer_all(&mut history);
    assert_eq!(
        strings_under(&request(&history, Dialect::Gemini), "thoughtSignature"),
        ["skip_thought_signature_validator"]
    );
}

#[test]
fn a_call_that_a_resumed_run_announces_again_goes_back_once() {
    let run_with = |history: &mut History, ending: &[Value]| {
        let start = [
            json!({"type": "RUN_STARTED", "threadId": "t", "runId": "r"}),
            json!({"type": "TOOL_CALL_START", "toolCallId": "a", "toolCallName": "sell"}),
            json!({"type": "TOOL_CALL_END", "toolCallId": "a"}),
        ];
        streamed(history, Dialect::AgUi, &[&start, ending].concat())
    };
    let mut history = asked("Go.");
    let outcome = json!({"type": "interrupt", "interrupts": [{"id": "q", "reason": "tool_call", "toolCallId": "a"}]});
    run_with(&mut history, &[json!({"type": "RUN_FINISHED", "outcome": outcome})]);
    history.add_approval(0, true).unwrap();
    let result = json!({"type": "TOOL_CALL_RESULT", "messageId": "m", "toolCallId": "a", "content": "Sold."});
    run_with(&mut history, &[result, json!({"type": "RUN_FINISHED"})]);
    let body = request(&history, Dialect::AgUi);
    assert_eq!(
        (strings_under(&body, "name"), strings_under(&body, "toolCallId")),
        (vec!["sell".into()], vec!["a".into()])
    );
}
