//! A turn's native form goes back to its provider, and to no other.

use lbstream::{Dialect, History};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_provider_gets_its_turn_back_as_it_came() {
    for dialect in PROVIDERS {
        let mut history = asked("Go.");
        signed_reply(&mut history, dialect, "a");
        let native = signed_message(dialect, "a");
        let expected = native.as_array().or(native["messages"].as_array()).cloned().unwrap_or(vec![native.clone()]);
        let messages = messages(&history, dialect);
        assert_eq!(messages[1..messages.len() - 1], expected, "{dialect:?}");
    }
}

#[test]
fn another_provider_gets_only_text_calls_and_results() {
    for from in PROVIDERS {
        let mut history = asked("Go.");
        signed_reply(&mut history, from, "a");
        for to in PROVIDERS.into_iter().filter(|&to| to != from) {
            let request = history.request(to, "").unwrap();
            assert!(!request.contains("PRIVATE"), "{from:?} to {to:?}: {request}");
            assert!(["Looking.", "quote", "result 0"].iter().all(|part| request.contains(part)), "{request}");
        }
    }
}

#[test]
fn signatures_wait_for_their_providers_return_unless_the_provider_changes() {
    let mut history = asked("Go.");
    signed_reply(&mut history, Dialect::OpenaiChat, "a");
    signed_reply(&mut history, Dialect::Gemini, "b");
    assert_eq!(history.request(Dialect::OpenaiChat, "").unwrap().matches("PRIVATE").count(), 2);
    history.change_provider().unwrap();
    for dialect in PROVIDERS {
        assert!(!history.request(dialect, "").unwrap().contains("PRIVATE"));
    }
}

#[test]
fn a_message_that_does_not_match_the_events_gives_way_to_the_neutral_form() {
    for dialect in PROVIDERS {
        for message in [signed_message(dialect, "a"), json!("text"), Value::Null] {
            let mut history = asked("Go.");
            reply(&mut history, &[call("a", "quote"), call("b", "news"), native_end("tool_use", dialect, &message)]);
            answer_all(&mut history);
            let request = history.request(dialect, "").unwrap();
            assert!(request.contains("news") && !request.contains("PRIVATE"), "{request}");
        }
    }
}

#[test]
fn a_turn_of_nothing_but_reasoning_is_not_sent() {
    for (dialect, message) in [
        (Dialect::Anthropic, json!({"content": [{"type": "redacted_thinking"}, {"type": "text", "text": "\n"}]})),
        (Dialect::Bedrock, json!({"content": [{"reasoningContent": {}}, {"text": " "}]})),
        (Dialect::OpenaiChat, json!({"role": "assistant", "reasoning_content": "Hm"})),
        (Dialect::Ollama, json!({"role": "assistant", "content": "", "thinking": "Hm"})),
        (Dialect::Gemini, json!({"role": "model", "parts": []})),
        (Dialect::OpenaiResponses, json!([])),
    ] {
        let mut history = asked("Go.");
        reply(&mut history, &[native_end("max_tokens", dialect, &message)]);
        for to in PROVIDERS {
            assert_eq!(messages(&history, to).len(), 1, "{dialect:?} to {to:?}");
        }
    }
}

#[test]
fn a_paused_turn_goes_back_alone_and_is_joined_by_its_rest() {
    let search = json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
    let rest = json!({"type": "text", "text": "Found."});
    let mut history = asked("Go.");
    reply(&mut history, &[native_end("other", Dialect::Anthropic, &json!({"content": [search]}))]);
    assert_eq!(messages(&history, Dialect::Anthropic)[1..], [json!({"role": "assistant", "content": [search]})]);
    reply(&mut history, &[text("Found."), native_end("end_turn", Dialect::Anthropic, &json!({"content": [rest]}))]);
    assert_eq!(messages(&history, Dialect::Anthropic)[1..], [json!({"role": "assistant", "content": [search, rest]})]);
}

#[test]
fn bedrocks_own_tools_get_no_result_from_the_program() {
    let blocks = json!([{"toolUse": {"toolUseId": "s", "type": "server_tool_use"}}, {"toolUse": {"toolUseId": "a"}}]);
    let mut history = asked("Go.");
    reply(&mut history, &[call("a", "f"), native_end("tool_use", Dialect::Bedrock, &json!({"content": blocks}))]);
    answer_all(&mut history);
    assert_eq!(strings_under(&request(&history, Dialect::Bedrock), "toolUseId"), ["s", "a", "a"]);
}

fn after_responses_call(call_type: &str) -> History {
    let items = json!([{"type": "shell_call", "call_id": "hosted"}, {"type": call_type, "call_id": "a"}]);
    let mut history = asked("Go.");
    reply(&mut history, &[call("a", call_type), native_end("tool_use", Dialect::OpenaiResponses, &items)]);
    history
}

#[test]
fn each_type_of_responses_call_gets_its_own_output() {
    let url = "data:image/png;base64,cG5n";
    let shell = json!([{"stdout": "ok", "stderr": "", "outcome": {"type": "exit", "exit_code": 0}}]);
    let screenshot = json!({"type": "computer_screenshot", "image_url": url});
    for (call_type, content, expected) in [
        ("custom_tool_call", "ok", json!({"type": "custom_tool_call_output", "call_id": "a", "output": "ok"})),
        ("local_shell_call", "ok", json!({"type": "local_shell_call_output", "call_id": "a", "output": "ok"})),
        ("shell_call", "ok", json!({"type": "shell_call_output", "call_id": "a", "output": shell})),
        ("computer_call", url, json!({"type": "computer_call_output", "call_id": "a", "output": screenshot})),
        (
            "apply_patch_call",
            "ok",
            json!({"type": "apply_patch_call_output", "call_id": "a", "status": "completed", "output": "ok"}),
        ),
        (
            "tool_search_call",
            r#"[{"name":"f"}]"#,
            json!({"type": "tool_search_output", "call_id": "a", "execution": "client", "tools": [{"name": "f"}]}),
        ),
    ] {
        let mut history = after_responses_call(call_type);
        history.add_tool_result(0, content, false).unwrap();
        assert_eq!(messages(&history, Dialect::OpenaiResponses)[3..], [expected]);
    }
}

#[test]
fn a_result_that_responses_cannot_take_is_refused_at_once() {
    for (call_type, cause) in [("computer_call", "screenshot"), ("tool_search_call", "array")] {
        let mut history = after_responses_call(call_type);
        assert!(history.add_tool_result(0, "done", false).unwrap_err().message().contains(cause));
        assert!(history.next_call(0).is_some());
    }
}

#[test]
fn reasoning_that_only_the_server_holds_is_dropped_when_nothing_is_stored() {
    let mut items = signed_message(Dialect::OpenaiResponses, "a");
    items[0].as_object_mut().unwrap().remove("encrypted_content");
    let mut history = asked("Go.");
    reply(&mut history, &[call("a", "quote"), native_end("tool_use", Dialect::OpenaiResponses, &items)]);
    answer_all(&mut history);
    signed_reply(&mut history, Dialect::OpenaiResponses, "b");
    let item_ids = |settings| {
        let written = history.request(Dialect::OpenaiResponses, settings).unwrap();
        strings_under(&serde_json::from_str(&written).unwrap(), "id")
    };
    assert_eq!(item_ids("").len(), 6);
    assert_eq!(item_ids(r#"{"store":false}"#), ["rs_1", "msg_1", "fc_1"]);
}
