//! No schema and no arguments may end a run that could go on, whether the schema is mended or checked.

use std::ffi::c_char;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use lbstream::{AgentEvent, ChatAgent, Decoded, Provider, ProviderClient, StopReason};
use serde_json::json;
use serde_json::value::RawValue;

use crate::encoding::{FORMATS, encode};

/// The input is one byte that picks the format and the number of refusals, a schema, a line end, and arguments.
pub fn mend_and_check(input: &[u8]) {
    let Some((&choice, rest)) = input.split_first() else { return };
    let (format, refusals) = (FORMATS[usize::from(choice) % 5], usize::from(choice) % 3);
    let text = String::from_utf8_lossy(rest);
    let (schema, arguments) = text.split_once('\n').unwrap_or((&text, "{}"));
    let arguments = serde_json::from_str(arguments).unwrap_or_else(|_| json!({}));

    let requests = AtomicUsize::new(0);
    let mut client = ProviderClient::from(Provider::custom("fuzz", format, "http://127.0.0.1:1").expect("it is a URL"));
    client.set_transport(move |reply| {
        let body = &reply.request().expect("a transport has one").body;
        assert!(serde_json::from_str::<&RawValue>(body).is_ok(), "{body}");
        let number = requests.fetch_add(1, Ordering::Relaxed);
        let events = if number < refusals {
            vec![json!({"type": "error", "cause": "invalid_request", "message": "Invalid schema for function 'f'"})]
        } else if number == refusals {
            let call = json!({"type": "tool_call", "call": {"name": "f", "input": arguments}});
            vec![call, json!({"type": "turn_end", "stop_reason": "tool_use"})]
        } else {
            vec![json!({"type": "text_delta", "delta": "So."}), json!({"type": "turn_end", "stop_reason": "end_turn"})]
        };
        let items: Vec<_> = events.iter().map(|event| Decoded::from_json(&event.to_string())).collect();
        let (status, answer) = encode(&items, format, true);
        reply.set_http_status(status).expect("it is a status");
        reply.feed(answer.as_bytes()).expect("the run goes on");
        reply.finish();
    });

    let mut agent = ChatAgent::new(client, "m");
    if agent.history.add_tool("f", "", schema).is_err() {
        return;
    }
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    agent.add_tool("f", "", schema, move |_| counter.fetch_add(1, Ordering::Relaxed).to_string());
    let last = agent.ask("Go.").last().map(|decoded| decoded.event);
    let is_answered = matches!(&last, Some(AgentEvent::Complete(end)) if end.result.stop_reason == StopReason::EndTurn);
    // A schema that is open already cannot be given up further.
    assert!(is_answered || refusals > 0, "{last:?}");
    assert!(runs.load(Ordering::Relaxed) <= 1);
}

pub fn read_in_cpp(input: &[u8]) {
    unsafe extern "C" {
        fn fuzz_typed_struct(json: *const c_char, len: usize);
    }
    // SAFETY: the function only reads these bytes.
    unsafe { fuzz_typed_struct(input.as_ptr().cast(), input.len()) }
}
