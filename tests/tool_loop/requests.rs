//! The request of each dialect, from the neutral form.

use lbstream::{AgentEvent, Decoded, Dialect, ErrorKind, History};
use serde_json::{Value, json};

use crate::support::*;

/// Instructions, a tool, an image, two calls of which one failed, and a further question.
fn everything() -> History {
    let mut history = asked("Look.");
    history.set_instructions("Be brief.");
    history.add_tool("quote", "A price", r#"{"type":"object"}"#).unwrap();
    history.add_user_file("image/png", b"png", "").unwrap();
    reply(&mut history, &[text("O"), text("k."), call("a", "quote"), call("b", "news"), end("tool_use")]);
    history.add_tool_result(1, "down", true).unwrap();
    history.add_user_text("And?").unwrap();
    history.add_tool_result(0, "48", false).unwrap();
    history
}

fn chat_call(id: &str, name: &str) -> Value {
    json!({"id": id, "type": "function", "function": {"name": name, "arguments": "{\"n\":1}"}})
}

fn chat_tools() -> Value {
    json!([{"type": "function", "function": {"name": "quote", "description": "A price", "parameters": {"type": "object"}}}])
}

#[test]
fn anthropic() {
    let expected = json!({
        "max_tokens": 32000, "stream": true, "system": "Be brief.",
        "tools": [{"name": "quote", "description": "A price", "input_schema": {"type": "object"}}],
        "messages": [
            {"role": "user", "content": [
                {"type": "text", "text": "Look."},
                {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "cG5n"}},
            ]},
            {"role": "assistant", "content": [
                {"type": "text", "text": "Ok."},
                {"type": "tool_use", "id": "a", "name": "quote", "input": {"n": 1}},
                {"type": "tool_use", "id": "b", "name": "news", "input": {"n": 1}},
            ]},
            {"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": "a", "content": "48"},
                {"type": "tool_result", "tool_use_id": "b", "content": "down", "is_error": true},
                {"type": "text", "text": "And?"},
            ]},
        ],
    });
    assert_eq!(request(&everything(), Dialect::Anthropic), expected);
}

#[test]
fn chat_completions() {
    let expected = json!({
        "stream": true, "stream_options": {"include_usage": true}, "tools": chat_tools(),
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": [
                {"type": "text", "text": "Look."},
                {"type": "image_url", "image_url": {"url": "data:image/png;base64,cG5n"}},
            ]},
            {"role": "assistant", "content": "Ok.", "tool_calls": [chat_call("a", "quote"), chat_call("b", "news")]},
            {"role": "tool", "tool_call_id": "a", "content": "48"},
            {"role": "tool", "tool_call_id": "b", "content": "Error: down"},
            {"role": "user", "content": "And?"},
        ],
    });
    assert_eq!(request(&everything(), Dialect::OpenaiChat), expected);
}

#[test]
fn responses() {
    let expected = json!({
        "stream": true, "instructions": "Be brief.",
        "tools": [{"type": "function", "name": "quote", "description": "A price", "parameters": {"type": "object"}, "strict": false}],
        "input": [
            {"type": "message", "role": "user", "content": [
                {"type": "input_text", "text": "Look."},
                {"type": "input_image", "image_url": "data:image/png;base64,cG5n", "detail": "auto"},
            ]},
            {"type": "message", "role": "assistant", "content": "Ok."},
            {"type": "function_call", "call_id": "a", "name": "quote", "arguments": "{\"n\":1}"},
            {"type": "function_call", "call_id": "b", "name": "news", "arguments": "{\"n\":1}"},
            {"type": "function_call_output", "call_id": "a", "output": "48"},
            {"type": "function_call_output", "call_id": "b", "output": "Error: down"},
            {"type": "message", "role": "user", "content": "And?"},
        ],
    });
    assert_eq!(request(&everything(), Dialect::OpenaiResponses), expected);
}

#[test]
fn gemini() {
    let expected = json!({
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "tools": [{"functionDeclarations": [{"name": "quote", "description": "A price", "parametersJsonSchema": {"type": "object"}}]}],
        "contents": [
            {"role": "user", "parts": [{"text": "Look."}, {"inlineData": {"mimeType": "image/png", "data": "cG5n"}}]},
            {"role": "model", "parts": [
                {"text": "Ok."},
                {"functionCall": {"id": "a", "name": "quote", "args": {"n": 1}}, "thoughtSignature": "skip_thought_signature_validator"},
                {"functionCall": {"id": "b", "name": "news", "args": {"n": 1}}},
            ]},
            {"role": "user", "parts": [
                {"functionResponse": {"id": "a", "name": "quote", "response": {"output": "48"}}},
                {"functionResponse": {"id": "b", "name": "news", "response": {"error": "down"}}},
            ]},
            {"role": "user", "parts": [{"text": "And?"}]},
        ],
    });
    assert_eq!(request(&everything(), Dialect::Gemini), expected);
}

#[test]
fn ollama() {
    let expected = json!({
        "stream": true, "tools": chat_tools(),
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Look.", "images": ["cG5n"]},
            {"role": "assistant", "content": "Ok.", "tool_calls": [
                {"function": {"name": "quote", "arguments": {"n": 1}}},
                {"function": {"name": "news", "arguments": {"n": 1}}},
            ]},
            {"role": "tool", "tool_name": "quote", "content": "48"},
            {"role": "tool", "tool_name": "news", "content": "Error: down"},
            {"role": "user", "content": "And?"},
        ],
    });
    assert_eq!(request(&everything(), Dialect::Ollama), expected);
}

#[test]
fn bedrock() {
    let expected = json!({
        "system": [{"text": "Be brief."}],
        "toolConfig": {"tools": [{"toolSpec": {"name": "quote", "description": "A price", "inputSchema": {"json": {"type": "object"}}}}]},
        "messages": [
            {"role": "user", "content": [{"text": "Look."}, {"image": {"format": "png", "source": {"bytes": "cG5n"}}}]},
            {"role": "assistant", "content": [
                {"text": "Ok."},
                {"toolUse": {"toolUseId": "a", "name": "quote", "input": {"n": 1}}},
                {"toolUse": {"toolUseId": "b", "name": "news", "input": {"n": 1}}},
            ]},
            {"role": "user", "content": [
                {"toolResult": {"toolUseId": "a", "content": [{"text": "48"}]}},
                {"toolResult": {"toolUseId": "b", "content": [{"text": "down"}], "status": "error"}},
                {"text": "And?"},
            ]},
        ],
    });
    assert_eq!(request(&everything(), Dialect::Bedrock), expected);
}

#[test]
fn ag_ui() {
    let written = everything().request(Dialect::AgUi, "").unwrap();
    let thread = serde_json::from_str::<Value>(&written).unwrap()["threadId"].as_str().unwrap().to_owned();
    let expected = json!({
        "threadId": "T", "runId": "T-run-4", "state": {}, "context": [], "forwardedProps": {},
        "tools": [{"name": "quote", "description": "A price", "parameters": {"type": "object"}}],
        "messages": [
            {"id": "T-system", "role": "system", "content": "Be brief."},
            {"id": "T-0-0", "role": "user", "content": [
                {"type": "text", "text": "Look."},
                {"type": "image", "source": {"type": "data", "value": "cG5n", "mimeType": "image/png"}},
            ]},
            {"id": "T-1-0", "role": "assistant", "content": "Ok.", "toolCalls": [chat_call("a", "quote"), chat_call("b", "news")]},
            {"id": "T-1-1", "role": "tool", "toolCallId": "a", "content": "48"},
            {"id": "T-1-2", "role": "tool", "toolCallId": "b", "content": "down", "error": "down"},
            {"id": "T-3-0", "role": "user", "content": "And?"},
        ],
    });
    assert_eq!(serde_json::from_str::<Value>(&written.replace(&thread, "T")).unwrap(), expected);
}

#[test]
fn settings_win_and_null_removes_a_member() {
    let settings = r#"{"z":1.10,"max_tokens":9,"stream":null,"seed":12345678901234567890,"user":null}"#;
    assert_eq!(
        History::new().request(Dialect::Anthropic, settings).unwrap(),
        r#"{"z":1.10,"max_tokens":9,"seed":12345678901234567890,"user":null,"messages":[]}"#
    );
}

#[test]
fn the_model_is_named_where_the_body_has_a_place_for_it() {
    let mut history = History::new();
    history.set_model("a\"b");
    for dialect in PROVIDERS {
        let is_in_body = !matches!(dialect, Dialect::Gemini | Dialect::Bedrock | Dialect::AgUi);
        assert_eq!(request(&history, dialect)["model"].as_str(), is_in_body.then_some("a\"b"));
    }
}

#[test]
fn bedrock_keeps_its_tools_beside_a_tool_choice() {
    let written = everything().request(Dialect::Bedrock, r#"{"toolConfig":{"toolChoice":{"any":{}}}}"#).unwrap();
    assert!(written.starts_with(r#"{"toolConfig":{"toolChoice":{"any":{}},"tools":[{"toolSpec""#), "{written}");
}

#[test]
fn bad_arguments_are_refused_with_their_cause() {
    let mut history = History::new();
    for (error, cause) in [
        (history.request(Dialect::Gemini, "[]").unwrap_err(), "the settings must be a JSON object"),
        (history.request(Dialect::Gemini, "{} x").unwrap_err(), "column 4"),
        (history.request(Dialect::Auto, "").unwrap_err(), "`auto`"),
        (history.add_provider_tool(Dialect::Talos, "{}").unwrap_err(), "`talos`"),
        (history.add_tool("", "", "").unwrap_err(), "needs a name"),
        (history.add_tool("quote", "", "{type}").unwrap_err(), "the schema of `quote`"),
        (history.add_user_text(" \n").unwrap_err(), "blank"),
        (history.add_user_file("image/png", b"", "").unwrap_err(), "empty"),
        (history.add_tool_result(0, "x", false).unwrap_err(), "no call 0"),
        (history.drop_newest().unwrap_err(), "empty"),
    ] {
        assert!(error.kind() == ErrorKind::InvalidArgument && error.message().contains(cause), "{error}");
    }
    assert_eq!(request(&history, Dialect::Gemini), json!({"contents": []}));
}

#[test]
fn tools_are_replaced_by_name_and_a_providers_own_go_only_to_it() {
    let mut history = History::new();
    history.add_tool("now", "Old", r#"{"type":"object"}"#).unwrap();
    history.add_tool("now", "", "").unwrap();
    history.add_provider_tool(Dialect::Anthropic, r#"{"type":"web_search"}"#).unwrap();
    let now = json!({"name": "now", "input_schema": {"type": "object", "properties": {}}});
    assert_eq!(request(&history, Dialect::Anthropic)["tools"], json!([now, {"type": "web_search"}]));
    assert_eq!(request(&history, Dialect::OpenaiChat)["tools"].as_array().unwrap().len(), 1);
    history.clear_tools();
    assert_eq!(request(&history, Dialect::Anthropic).get("tools"), None);
}

#[test]
fn any_bytes_stay_text() {
    let (bytes, as_text) =
        (b"\"}],\\\n\x1b\0\xff\xed\xa0\x80{}", "\"}],\\\n\x1b\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}{}");
    let mut history = History::new();
    history.set_instructions(bytes);
    history.add_user_text(bytes).unwrap();
    reply(&mut history, &[call("a", "read"), end("tool_use")]);
    history.add_tool_result(0, bytes, false).unwrap();
    for dialect in PROVIDERS {
        let request = request(&history, dialect);
        let texts = ["system", "instructions", "text", "content", "output"].map(|key| strings_under(&request, key));
        assert_eq!(
            texts.concat().into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>(),
            [as_text; 3],
            "{dialect:?}"
        );
    }
}

#[test]
fn arguments_keep_their_digits_and_their_order() {
    let input = r#"{"z":12345678901234567890123,"a":0.10,"e":1e999}"#;
    let mut history = asked("Go.");
    let event = format!(r#"{{"type":"tool_call","call":{{"id":"a","name":"buy","input":{input}}}}}"#);
    history.push_agent_event(&Decoded::<AgentEvent>::from_json(&event).unwrap());
    push(&mut history, &[end("tool_use")]);
    answer_all(&mut history);
    let history = History::from_json(&history.to_json()).unwrap();
    for dialect in PROVIDERS {
        assert!(history.request(dialect, "").unwrap().replace('\\', "").contains(input), "{dialect:?}");
    }
}

#[test]
fn a_frameworks_arguments_become_an_object() {
    let with_input = |input| json!({"type": "tool_call", "call": {"name": "f", "input": input}});
    let mut history = asked("Go.");
    reply(&mut history, &[with_input(json!(null)), with_input(json!([1])), end("tool_use")]);
    answer_all(&mut history);
    assert_eq!(strings_under(&request(&history, Dialect::OpenaiChat), "arguments"), ["{}", r#"{"input":[1]}"#]);
}

#[test]
fn no_blank_text_goes_where_it_is_refused() {
    let mut history = asked("Go.");
    history.set_instructions(" ");
    reply(&mut history, &[text("\n\n"), call("a", "f"), end("tool_use")]);
    history.add_tool_result(0, "", true).unwrap();
    assert_eq!(strings_under(&request(&history, Dialect::Bedrock), "text"), ["Go.", "(no output)"]);
    let request = request(&history, Dialect::Anthropic);
    assert_eq!(strings_under(&request, "text"), ["Go."]);
    assert_eq!(strings_under(&request, "content"), ["(no output)"]);
}

#[test]
fn an_answer_that_claude_is_to_go_on_with_ends_in_no_white_space() {
    for dialect in [Dialect::Anthropic, Dialect::Bedrock] {
        let mut history = asked("Go. ");
        reply(&mut history, &[text("First:\n\n"), end("max_tokens")]);
        assert_eq!(strings_under(&request(&history, dialect), "text"), ["Go. ", "First:"]);
        history.add_user_text("More. ").unwrap();
        assert_eq!(strings_under(&request(&history, dialect), "text"), ["Go. ", "First:\n\n", "More. "]);
    }
}
