//! Builds histories from events in their JSON form.

use lbstream::{AgentEvent, Decoded, Decoder, Dialect, History, HistoryOutcome};
use serde_json::{Value, json};

pub const PROVIDERS: [Dialect; 7] = [
    Dialect::Anthropic,
    Dialect::OpenaiChat,
    Dialect::OpenaiResponses,
    Dialect::Gemini,
    Dialect::Ollama,
    Dialect::Bedrock,
    Dialect::AgUi,
];

/// Those whose requests can also be read.
pub const MODEL_FORMATS: &[Dialect] = PROVIDERS.split_at(6).0;

/// Plays these frames through a decoder.
pub fn streamed(history: &mut History, dialect: Dialect, frames: &[Value]) -> HistoryOutcome {
    let mut decoder = Decoder::<AgentEvent>::new(dialect);
    for frame in frames {
        let data = frame.as_str().map_or(frame.to_string(), str::to_owned);
        decoder.feed(format!("data: {data}\n\n").as_bytes()).unwrap();
    }
    decoder.finish();
    decoder.events().for_each(|event| history.push_agent_event(&event.unwrap()));
    history.finish()
}

/// Plays a turn of one text.
pub fn say(history: &mut History, answer: &str) {
    assert_eq!(reply(history, &[text(answer), end("end_turn")]), HistoryOutcome::Whole);
}

pub fn push(history: &mut History, events: &[Value]) {
    for event in events {
        history.push_agent_event(&Decoded::<AgentEvent>::from_json(&event.to_string()).unwrap());
    }
}

/// Plays a whole stream: a `turn_start`, `events`, and its end.
pub fn reply(history: &mut History, events: &[Value]) -> HistoryOutcome {
    push(history, &[start()]);
    push(history, events);
    history.finish()
}

pub fn asked(question: &str) -> History {
    let mut history = History::new();
    history.add_user_text(question).unwrap();
    history
}

pub fn start() -> Value {
    json!({"type": "turn_start"})
}

pub fn text(delta: &str) -> Value {
    json!({"type": "text_delta", "delta": delta})
}

pub fn call(id: &str, name: &str) -> Value {
    json!({"type": "tool_call", "call": {"id": id, "name": name, "input": {"n": 1}}})
}

/// The end of a turn that has only a neutral form.
pub fn end(stop_reason: &str) -> Value {
    json!({"type": "turn_end", "stop_reason": stop_reason})
}

pub fn native_end(stop_reason: &str, dialect: Dialect, message: &Value) -> Value {
    json!({"type": "turn_end", "stop_reason": stop_reason, "dialect": dialect.name(), "message": message})
}

pub fn answer_all(history: &mut History) {
    while let Some((index, _)) = history.next_call(0) {
        history.add_tool_result(index, format!("result {index}"), false).unwrap();
    }
}

pub fn request(history: &History, dialect: Dialect) -> Value {
    serde_json::from_str(&history.request(dialect, "").unwrap()).unwrap()
}

/// The request's list of messages, whatever the dialect calls it.
pub fn messages(history: &History, dialect: Dialect) -> Vec<Value> {
    let request = request(history, dialect);
    ["messages", "input", "contents"].iter().find_map(|key| request[key].as_array()).unwrap().clone()
}

pub fn refusal(history: &History) -> String {
    history.request(Dialect::OpenaiChat, "").unwrap_err().message().to_owned()
}

/// Every string under `key`, at any depth.
pub fn strings_under(value: &Value, key: &str) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| strings_under(item, key)).collect(),
        Value::Object(members) => {
            let own = members.get(key).and_then(Value::as_str).map(str::to_owned);
            own.into_iter().chain(members.values().flat_map(|member| strings_under(member, key))).collect()
        }
        _ => Vec::new(),
    }
}

/// A turn with the text "Looking." and a call to `quote`, and "PRIVATE" in all that only its provider may see.
pub fn signed_message(dialect: Dialect, id: &str) -> Value {
    let function = json!({"name": "quote", "arguments": "{\"n\":1}"});
    match dialect {
        Dialect::Anthropic => json!({"role": "assistant", "content": [
            {"type": "thinking", "thinking": "PRIVATE", "signature": "PRIVATE"},
            {"type": "text", "text": "Looking."},
            {"type": "tool_use", "id": id, "name": "quote", "input": {"n": 1}},
        ]}),
        Dialect::OpenaiChat => json!({
            "role": "assistant", "content": "Looking.", "reasoning_content": "PRIVATE",
            "tool_calls": [{"id": id, "type": "function", "function": function, "extra_content": {"x": "PRIVATE"}}],
        }),
        Dialect::OpenaiResponses => json!([
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "PRIVATE"},
            {"type": "message", "id": "msg_1", "role": "assistant", "content": [{"type": "output_text", "text": "Looking."}]},
            {"type": "function_call", "id": "fc_1", "call_id": id, "name": "quote", "arguments": "{\"n\":1}"},
        ]),
        Dialect::Gemini => json!({"role": "model", "parts": [
            {"text": "Looking."},
            {"functionCall": {"id": id, "name": "quote", "args": {"n": 1}}, "thoughtSignature": "PRIVATE"},
        ]}),
        Dialect::Ollama => json!({
            "role": "assistant", "content": "Looking.", "thinking": "PRIVATE",
            "tool_calls": [{"id": id, "function": {"name": "quote", "arguments": {"n": 1}}}],
        }),
        Dialect::Bedrock => json!({"role": "assistant", "content": [
            {"reasoningContent": {"reasoningText": {"text": "PRIVATE", "signature": "PRIVATE"}}},
            {"text": "Looking."},
            {"toolUse": {"toolUseId": id, "name": "quote", "input": {"n": 1}}},
        ]}),
        _ => json!({"threadId": "thread", "messages": [
            {"id": "m1", "role": "reasoning", "content": "PRIVATE", "encryptedValue": "PRIVATE"},
            {"id": "m2", "role": "assistant", "content": "Looking.",
             "toolCalls": [{"id": id, "type": "function", "function": function}]},
        ]}),
    }
}

/// Plays the turn of `signed_message`, and answers its call.
pub fn signed_reply(history: &mut History, dialect: Dialect, id: &str) {
    let thinking = json!({"type": "thinking_delta", "delta": "PRIVATE"});
    let end = native_end("tool_use", dialect, &signed_message(dialect, id));
    assert_eq!(reply(history, &[thinking, text("Looking."), call(id, "quote"), end]), HistoryOutcome::Whole);
    answer_all(history);
}
