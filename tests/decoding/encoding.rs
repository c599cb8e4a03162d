//! What is decoded, encoded and decoded again keeps its meaning. The vendors' SDKs judge the bytes in `tests/agent`.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

const FORMATS: [Dialect; 6] = [OpenaiChat, OpenaiResponses, Anthropic, Gemini, Ollama, AgUi];

fn written(run: &Run<AgentEvent>, mut encoder: Encoder) -> String {
    for item in &run.items {
        match item {
            Ok(decoded) => encoder.push(decoded),
            Err(_) => encoder.push_bad_frame(),
        }
    }
    encoder.finish();
    encoder.take().into()
}

fn through(format: Dialect, run: &Run<AgentEvent>) -> Run<AgentEvent> {
    decode(format, written(run, Encoder::new(format, None).unwrap()))
}

fn of_events(events: Value) -> Run<AgentEvent> {
    let items = events.as_array().unwrap().iter().map(|event| Decoded::from_json(&event.to_string()));
    Run { items: items.collect(), whole: true }
}

fn full_reply(source: Dialect) -> Reply {
    Reply::new(source)
        .think(&["H", "m\n"])
        .say(&["\"é", "\u{1}"])
        .call("c 1", "buy", &[r#"{"n":1}"#])
        .call("", "sell", &["{}"])
        .end()
}

#[test]
fn every_pair_of_formats_keeps_text_thinking_and_calls() {
    let meaning = |run: &Run<AgentEvent>| (run.text(), run.thinking(), run.calls(), run.stop_reason());
    for (source, format) in FORMATS.into_iter().flat_map(|source| FORMATS.map(|format| (source, format))) {
        let run = full_reply(source).read();
        assert_eq!(meaning(&through(format, &run)), meaning(&run), "{source} as {format}");
        let mut encoder = Encoder::new(format, None).unwrap();
        if encoder.set_streaming(false).is_ok() {
            assert_eq!(meaning(&decode(format, written(&run, encoder))), meaning(&run), "{source} as {format}, whole");
        }
    }
}

#[test]
fn a_reply_that_is_cut_anywhere_is_an_error_with_no_call() {
    let bytes = full_reply(Anthropic).bytes();
    let last_frames = String::from_utf8_lossy(&bytes).find("message_delta").unwrap();
    for (format, cut) in
        FORMATS.into_iter().flat_map(|format| (0..last_frames).step_by(37).map(move |cut| (format, cut)))
    {
        let run = through(format, &decode(Anthropic, &bytes[..cut]));
        assert_eq!((run.all("error").len(), run.calls()), (1, json!([])), "{format} at {cut}");
    }
}

#[test]
fn an_error_keeps_its_cause_as_a_status_and_in_mid_stream() {
    for cause in ["rate_limit", "unavailable", "quota", "context_overflow", "auth", "not_found", "invalid_request"] {
        let error = json!({"type": "error", "cause": cause, "message": "No.", "retry_after_ms": 1500});
        for format in &FORMATS[..5] {
            let mut encoder = Encoder::new(*format, None).unwrap();
            encoder.push(&Decoded::from_json(&error.to_string()).unwrap());
            let mut decoder = Decoder::<AgentEvent>::new(*format);
            decoder.set_http_status(encoder.http_status()).unwrap();
            assert_eq!((encoder.content_type(), encoder.retry_after().unwrap().as_secs()), ("application/json", 2));
            assert_eq!(Run::of(decoder, [encoder.take().as_bytes()]).one("error")["cause"], cause, "{format}");
        }
        let run = of_events(json!([{"type": "text_delta", "delta": "So"}, error]));
        for format in &FORMATS[..4] {
            assert_eq!(through(*format, &run).one("error")["cause"], cause, "{format}, in mid-stream");
        }
    }
}

#[test]
fn a_call_that_the_source_ran_is_none_for_the_client() {
    let run = of_events(json!([
        {"type": "text_delta", "delta": "Wait."},
        {"type": "tool_call", "call": {"id": "c", "name": "pay"}},
        {"type": "turn_end", "stop_reason": "tool_use", "usage": {"total_input_tokens": 3}},
        {"type": "tool_result", "result": {"tool_use_id": "c", "content": "paid"}},
        {"type": "turn_start"},
        {"type": "text_delta", "delta": "Paid."},
        {"type": "turn_end", "stop_reason": "end_turn", "usage": {"total_input_tokens": 4}},
    ]));
    for format in FORMATS {
        let again = through(format, &run);
        assert_eq!((again.calls(), &again.one("turn_end")["usage"]["total_input_tokens"]), (json!([]), &json!(7)));
        assert_eq!(again.text(), if format == AgUi { "Wait.Paid." } else { "Wait.\n\nPaid." });
    }
}

#[test]
fn citations_keep_their_spans_and_media_leaves_a_note() {
    let run = of_events(json!([
        {"type": "text_delta", "delta": "é tide"},
        {"type": "citation", "url": "https://example.com", "start": 3, "end": 7},
        {"type": "media", "mime_type": "image/png", "base64": "cG5n"},
        {"type": "turn_end", "stop_reason": "end_turn"},
    ]));
    for format in [OpenaiChat, OpenaiResponses, Gemini] {
        let again = through(format, &run);
        assert_eq!(again.cited(), json!([["https://example.com", "tide"]]), "{format}");
        assert_eq!(again.text().contains("image/png"), again.all("media").is_empty(), "{format}");
    }
}

#[test]
fn a_signature_comes_back_through_each_format_that_has_a_place_for_it() {
    let signed = |dialect: Dialect| json!({"type": "thinking_signed", "dialect": dialect.name(), "block": {"text": "Hm.", "signature": "U0lH"}});
    for (source, format) in [Anthropic, Bedrock, OpenaiResponses, Gemini]
        .into_iter()
        .flat_map(|source| [OpenaiResponses, Anthropic, Gemini, AgUi].map(|format| (source, format)))
    {
        let call = json!({"type": "tool_call", "call": {"id": "c", "name": "look"}, "signature": if source == Gemini { "U0lH" } else { "" }});
        let sign = if source == Gemini { json!({"type": "context_compacting"}) } else { signed(source) };
        let run = of_events(
            json!([{"type": "thinking_delta", "delta": "Hm."}, sign, call, {"type": "turn_end", "stop_reason": "tool_use"}]),
        );

        let mut client = History::new();
        client.add_user_text("Look.").unwrap();
        through(format, &run).items.iter().flatten().for_each(|decoded| client.push_agent_event(decoded));
        client.finish();
        client.add_tool_result(0, "seen", false).unwrap();
        let at_gateway = History::from_request(format, &client.request(format, "").unwrap()).unwrap();
        let at_gateway = History::from_json(&at_gateway.to_json()).unwrap();
        assert!(at_gateway.request(source, "").unwrap().contains(r#":"U0lH""#), "{source} through {format}");
        assert!(format == source || !at_gateway.request(format, "").unwrap().contains("bGJzdHJlYW06"));
    }
}

#[test]
fn ag_ui_tells_of_subagents_and_takes_an_approval_back() {
    let of_child = |event: Value| json!({"type": "subagent", "tool_use_id": "a", "event": event});
    let run = of_events(json!([
        {"type": "tool_executing", "tool_use_id": "a", "name": "analyst"},
        of_child(json!({"type": "tool_result", "name": "look", "result": {"tool_use_id": "a"}})),
        of_child(json!({"type": "text_delta", "delta": "Cheap."})),
        {"type": "tool_result", "result": {"tool_use_id": "a", "content": "Cheap."}},
        {"type": "input_required", "id": "b", "tool_use_id": "b", "tool_name": "buy", "input": {"n": 1}},
    ]));
    let again = through(AgUi, &run);
    let view = again.transcript().view().clone();
    assert_eq!(
        (view.status, &*view.answer, view.steps.len(), &*view.steps[0].children[0].name),
        (TranscriptStatus::Interrupted, "", 1, "look")
    );

    for is_approved in [true, false] {
        let mut client = History::new();
        client.add_user_text("Buy.").unwrap();
        again.items.iter().flatten().for_each(|decoded| client.push_agent_event(decoded));
        client.finish();
        client.add_approval(0, is_approved).unwrap();
        let at_server = History::from_request(AgUi, &client.request(AgUi, "").unwrap()).unwrap();
        assert_eq!(at_server.next_call(0).map(|(_, call)| &*call.name), is_approved.then_some("buy"));
    }
}

#[test]
fn a_reply_past_the_limit_fails() {
    let mut encoder = Encoder::new(Ollama, None).unwrap();
    encoder.set_streaming(false).unwrap();
    let piece = Decoded::from_json(&json!({"type": "text_delta", "delta": "a".repeat(1 << 20)}).to_string()).unwrap();
    (0..65).for_each(|_| encoder.push(&piece));
    assert!(encoder.http_status() == 500 && encoder.take().contains("over the limit"));
}

#[test]
fn what_a_translation_leaves_out_is_named() {
    let request = json!({
        "input": "Hi", "store": false, "reasoning": {"effort": "low", "summary": "auto"}, "text": {"format": {"type": "json_object"}},
        "tools": [{"type": "web_search"}, {"type": "custom", "name": "patch"}, {"type": "function", "name": "f", "strict": true}],
    });
    let history = History::from_request(OpenaiResponses, &request.to_string()).unwrap();
    assert_eq!(
        history.left_out(Anthropic).unwrap(),
        ["reasoning.summary", "store", "text", "tools.strict", "tools.web_search"]
    );
    assert_eq!((history.left_out(OpenaiResponses).unwrap().len(), history.view().options.effort), (0, Effort::Low));
}
