use std::sync::Mutex;

use lbstream::*;
use serde_json::{Value, json};

pub const FORMATS: [Dialect; 5] =
    [Dialect::OpenaiChat, Dialect::OpenaiResponses, Dialect::Anthropic, Dialect::Gemini, Dialect::Ollama];

/// A status and a body.
pub type Http = (u16, String);

/// An agent on a service of this format. `serve` gets each request as its reader sees it, and as it was sent.
pub fn agent_on(format: Dialect, serve: impl FnMut(&HistoryView, &str) -> Http + Send + 'static) -> ChatAgent {
    let serve = Mutex::new(serve);
    let mut client = ProviderClient::from(Provider::custom("scripted", format, "http://127.0.0.1:1").unwrap());
    client.set_transport(move |reply| {
        let body = &reply.request().unwrap().body;
        let (status, answer) = serve.lock().unwrap()(&History::from_request(format, body).unwrap().view(), body);
        reply.set_http_status(status).unwrap();
        reply.add_http_header("retry-after-ms", "1");
        reply.feed(answer.as_bytes()).unwrap();
        reply.finish();
    });
    ChatAgent::new(client, "m")
}

pub fn written(format: Dialect, events: &[Value]) -> Http {
    let mut encoder = Encoder::new(format, None).unwrap();
    events.iter().for_each(|event| encoder.push(&Decoded::from_json(&event.to_string()).unwrap()));
    encoder.finish();
    (encoder.http_status(), encoder.take().into())
}

pub fn text(delta: &str) -> Value {
    json!({"type": "text_delta", "delta": delta})
}

pub fn call(name: &str, input: Value) -> Value {
    json!({"type": "tool_call", "call": {"name": name, "input": input}})
}

pub fn end(reason: &str) -> Value {
    json!({"type": "turn_end", "stop_reason": reason})
}

pub fn error(cause: &str, message: &str) -> Value {
    json!({"type": "error", "cause": cause, "message": message})
}

pub fn says(format: Dialect, words: &str) -> Http {
    written(format, &[text(words), end("end_turn")])
}

pub fn has_result(chat: &HistoryView) -> bool {
    chat.messages.last().is_some_and(|last| last.role == HistoryRole::Model)
}

/// The events as JSON.
pub fn events_of(run: impl Iterator<Item = Decoded<AgentEvent>>) -> Vec<Value> {
    run.map(|decoded| serde_json::from_str(&decoded.to_json()).unwrap()).collect()
}

/// The answer, if it is whole.
pub fn answer_in(events: &[Value]) -> Option<&str> {
    let result = &events.last()?["result"];
    result["answer"].as_str().filter(|_| result["stop_reason"] == "end_turn")
}

pub fn all<'a>(events: &'a [Value], kind: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["type"] == kind).collect()
}
