//! Histories that are read from requests.

use lbstream::{Dialect, ErrorKind, History, ToolOutput};
use serde_json::{Value, json};

use crate::support::*;

fn read(dialect: Dialect, body: &Value) -> History {
    History::from_request(dialect, &body.to_string()).unwrap()
}

/// A chat with all that every format can carry.
fn common_chat() -> History {
    let mut history = asked("Go.");
    history.set_instructions("Be brief.");
    history.set_max_tokens(9);
    history.set_temperature(0.5).unwrap();
    history.set_output_schema(r#"{"type":"object"}"#).unwrap();
    history.add_tool("quote", "A price", "").unwrap();
    history.add_user_file("image/png", b"png", "").unwrap();
    history.add_model_text("Looking.").unwrap();
    history.add_model_call("quote", r#"{"n":1}"#).unwrap();
    history.add_tool_output("lb0000001", ToolOutput::of_text("48", false)).unwrap();
    history.add_model_text("It is 48.").unwrap();
    history.add_user_text("Thanks.").unwrap();
    history
}

#[test]
fn any_request_translates_into_any_other() {
    let chat = common_chat();
    for &from in MODEL_FORMATS {
        let history = History::from_json(&read(from, &request(&chat, from)).to_json()).unwrap();
        for &to in MODEL_FORMATS {
            assert_eq!(request(&history, to), request(&chat, to), "from {from} to {to}");
        }
    }
}

#[test]
fn what_has_no_neutral_form_goes_back_to_its_own_format_only() {
    let body = json!({
        "max_tokens": 9, "stream": true, "top_k": 5,
        "tools": [{"type": "web_search_20250305", "name": "web_search"}],
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "Go."}]},
            {"role": "assistant", "content": [{"type": "thinking", "thinking": "", "signature": "PRIVATE"}, {"type": "text", "text": "So."}]},
        ],
    });
    let mut history = read(Dialect::Anthropic, &body);
    assert_eq!(request(&history, Dialect::Anthropic), body);
    let other = history.request(Dialect::Gemini, "").unwrap();
    assert!(
        other.contains("So.") && ["top_k", "web_search", "PRIVATE"].iter().all(|it| !other.contains(it)),
        "{other}"
    );
    history.set_max_tokens(20);
    assert_eq!(request(&history, Dialect::Anthropic)["max_tokens"], 20);
}

#[test]
fn a_request_that_ends_in_a_call_waits_for_its_result() {
    let function = json!({"name": "quote", "arguments": "{\"n\":1}"});
    let calls = json!({"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": function}]});
    let mut history = read(Dialect::OpenaiChat, &json!({"messages": [{"role": "user", "content": "Go."}, calls]}));
    assert_eq!(history.next_call(0).unwrap().1.input_json.as_str(), r#"{"n":1}"#);
    history.add_tool_output("a", "48").unwrap();
    assert_eq!(
        messages(&history, Dialect::OpenaiChat)[2],
        json!({"role": "tool", "tool_call_id": "a", "content": "48"})
    );
}

#[test]
fn what_only_a_service_holds_is_refused_elsewhere_by_name() {
    let result = json!({"type": "function_call_output", "call_id": "a", "output": "48"});
    let by_id = json!({"role": "user", "content": [{"type": "input_file", "file_id": "file_1"}]});
    for (body, name) in [
        (json!({"previous_response_id": "r1", "input": [result]}), "previous_response_id"),
        (json!({"input": [{"type": "compaction", "encrypted_content": "x"}]}), "compaction"),
        (json!({"input": [by_id]}), "file_id"),
    ] {
        let history = read(Dialect::OpenaiResponses, &body);
        assert_eq!(request(&history, Dialect::OpenaiResponses)["input"], body["input"]);
        assert!(history.request(Dialect::Anthropic, "").unwrap_err().message().contains(name), "{name}");
    }
}

#[test]
fn an_order_that_a_format_refuses_is_mended() {
    let chat = [("assistant", "Hello."), ("user", "Hi."), ("system", "Be brief."), ("assistant", ""), ("user", "Go.")];
    let chat = chat.map(|(role, content)| json!({"role": role, "content": content}));
    let body = request(&read(Dialect::OpenaiChat, &json!({"messages": chat})), Dialect::Anthropic);
    assert_eq!(strings_under(&body, "role"), ["user", "assistant", "user"]);
    assert_eq!(body["system"], "Be brief.");
}

#[test]
fn geminis_own_schemas_become_json_schema() {
    let schema = json!({"type": "OBJECT", "properties": {"type": {"type": "STRING", "nullable": true}}});
    let tools = json!([{"function_declarations": [{"name": "f", "parameters": schema}]}]);
    let history = read(Dialect::Gemini, &json!({"contents": [{"parts": [{"text": "Go."}]}], "tools": tools}));
    let expected = json!({"type": "object", "properties": {"type": {"type": ["string", "null"]}}});
    assert_eq!(request(&history, Dialect::Anthropic)["tools"][0]["input_schema"], expected);
}

#[test]
fn a_bad_request_is_refused_with_the_place_and_the_cause() {
    for (body, kind, cause) in [
        (r#"{"messages":["#, ErrorKind::NotJson, "EOF"),
        (r#"{"contents":[]}"#, ErrorKind::BadValue, "`messages` is missing"),
        (r#"{"messages":[{"role":"pilot"}]}"#, ErrorKind::BadValue, "messages[0]: the role \"pilot\""),
        (
            r#"{"messages":[{"role":"tool","tool_call_id":"a"}]}"#,
            ErrorKind::BadValue,
            "messages[0]: the result \"a\" has no call",
        ),
    ] {
        let error = History::from_request(Dialect::OpenaiChat, body).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{error:?}");
    }
    assert!(History::from_request(Dialect::AgUi, "{}").unwrap_err().message().contains("`ag-ui`"));
}
