//! MCP over HTTP. Servers on a pipe are tested in `tests/cpp/programs.cpp`, which also runs on Windows.

use lbstream::client::*;
use serde_json::{Value, json};

use crate::support::*;

fn result(id: u32, mut result: Value) -> Value {
    result["resultType"] = json!("complete");
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

/// A server of the new era, whose tool gives this content.
fn server_giving(content: Value) -> Mock {
    server_of("get_quote", &result(2, json!({"content": content})).to_string())
}

fn server_of(tool: &str, response: &str) -> Mock {
    let found = json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}, "ttlMs": 0, "cacheScope": "private"});
    let tools = json!({"tools": [{"name": tool, "inputSchema": {"type": "object"}}]});
    let answer = format!("data: {response}\n\n");
    Mock::new([Reply::json(200, result(0, found)), Reply::json(200, result(1, tools)), Reply::stream(answer)])
}

fn run_with(server: &McpServer) -> (Pulled, Mock) {
    let model = Mock::new([Reply::stream(MODEL_CALLS), Reply::stream(MODEL_ANSWERS)]);
    let mut agent = agent_at(&model.url);
    server.set_proxy("").unwrap();
    agent.settings.add_mcp(server, ToolPolicy::Allow);
    (Pulled::all(&agent.ask("One?")), model)
}

#[test]
fn a_servers_tool_is_offered_and_called_with_its_header() {
    let mock = server_giving(json!([{"type": "text", "text": "48.20"}]));
    let server = McpServer::at_url(&mock.url).unwrap();
    server.set_header("Authorization", "Bearer the-token").unwrap();
    let (pulled, model) = run_with(&server);
    assert!(pulled.is_whole && model.requests()[1].body.contains("48.20"), "{}", pulled.last());
    let call = &mock.requests()[2];
    assert_eq!(
        (&call.json()["params"]["arguments"], &*call.headers["authorization"]),
        (&json!({"symbol": "ACME.US"}), "Bearer the-token")
    );
    assert!(!model.requests()[0].headers.contains_key("authorization"));
}

#[test]
fn a_file_that_the_model_cannot_take_does_not_fail_the_run() {
    let mock = server_giving(json!([{"type": "audio", "mimeType": "audio/wav", "data": "UklGRg=="}]));
    let (pulled, model) = run_with(&McpServer::at_url(&mock.url).unwrap());
    assert!(pulled.is_whole && model.requests()[1].body.contains("audio/wav"), "{}", pulled.last());
}

#[test]
fn a_server_that_fails_fails_the_run_and_shows_no_key() {
    for (reply, cause) in
        [(Reply::json(401, json!({"error": "bad key-in-the-query"})), "auth"), (Reply::nothing(), "network")]
    {
        let mock = Mock::new([reply]);
        let (pulled, model) =
            run_with(&McpServer::at_url(&format!("{}/key-in-the-path/mcp?key=key-in-the-query==", mock.url)).unwrap());
        assert!(pulled.last()["cause"] == cause && model.requests().is_empty(), "{}", pulled.last());
        assert!(!pulled.last().to_string().contains("key-in-the-"), "{}", pulled.last());
    }
}

#[test]
fn allowing_a_tool_does_not_allow_another_servers_of_the_same_name() {
    let servers = [(); 2].map(|()| server_of("fs.write", &result(2, json!({"content": []})).to_string()));
    let call = json!({"function": {"name": "fs_write_2", "arguments": {"n": 1}}});
    let model = Mock::new([Reply::stream(json!({"message": {"tool_calls": [call]}, "done": true}).to_string())]);
    let mut agent = agent_at(&model.url);
    for mock in &servers {
        let server = McpServer::at_url(&mock.url).unwrap();
        server.set_proxy("").unwrap();
        agent.settings.add_mcp(&server, ToolPolicy::Ask).set_tool_policy("fs.write", ToolPolicy::Allow);
    }
    let kinds: Vec<_> = agent.ask("One?").take(3).map(|it| it.event.kind().name()).collect();
    assert_eq!(kinds, ["turn_start", "turn_end", "input_required"]);
}

#[test]
fn half_a_character_is_mended_and_a_long_number_keeps_its_digits() {
    for (member, expected) in [
        (r#""content":[{"type":"text","text":"cut \ud83d"}]"#, "cut \u{FFFD}"),
        (r#""content":[],"structuredContent":{"id":123456789012345678901}"#, "123456789012345678901"),
    ] {
        let answer = format!(r#"{{"jsonrpc":"2.0","id":2,"result":{{"resultType":"complete",{member}}}}}"#);
        let mock = server_of("get_quote", &answer);
        let (_, model) = run_with(&McpServer::at_url(&mock.url).unwrap());
        assert!(model.requests()[1].body.contains(expected), "{}", model.requests()[1].body);
    }
}
