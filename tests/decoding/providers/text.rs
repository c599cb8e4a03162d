//! Text, reasoning, citations and media, and the message that goes back to the provider.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

#[test]
fn a_surrogate_pair_that_is_cut_between_deltas_is_one_character() {
    let (first, second) = (format!("a{FIRST_HALF}"), format!("{SECOND_HALF}b"));
    for dialect in PROVIDERS {
        let pieces = ["1", "2", &first, &second, FIRST_HALF, SECOND_HALF];
        let run = Reply::new(dialect).think(&pieces).say(&pieces).end().read();
        assert_eq!([run.thinking(), run.text()], ["12a🌊b🌊"; 2], "{dialect}");
        assert!(run.message().to_string().contains("12a🌊b🌊"), "{dialect}");
    }
}

#[test]
fn half_a_pair_that_stays_alone_is_replaced_in_its_place() {
    for dialect in PROVIDERS {
        let mut reply = Reply::new(dialect).say(&["1", "2", FIRST_HALF, "3", SECOND_HALF, "4", FIRST_HALF]);
        if dialect == OpenaiResponses {
            reply.frames.pop();
        }
        assert_eq!(reply.read().text(), "12\u{FFFD}3\u{FFFD}4\u{FFFD}", "{dialect}");
        assert_eq!(reply.end().read().text(), "12\u{FFFD}3\u{FFFD}4\u{FFFD}", "{dialect}");
    }
}

#[test]
fn frames_may_be_saved_without_blank_lines_as_lines_or_as_an_array() {
    for dialect in PROVIDERS.into_iter().filter(|&dialect| dialect != Bedrock) {
        let reply = Reply::new(dialect).think(&["Hm."]).say(&["Rain ", "soon."]).call("c1", "now", &[]).end();
        let objects: Vec<Value> = reply.frames.iter().filter_map(|frame| serde_json::from_str(frame).ok()).collect();
        for saved in [
            sse(&reply.frames).replace("\n\n", "\n"),
            objects.iter().map(|frame| format!("{frame}\n")).collect(),
            format!("{}", json!(objects)),
            format!("{:#}", json!(objects)),
        ] {
            for read_as in [dialect, Auto] {
                let run = decode::<AgentEvent>(read_as, &saved);
                assert_eq!((run.json(), run.whole), (reply.read().json(), true), "{read_as}: {saved}");
            }
        }
    }
}

#[test]
fn the_message_has_every_part_in_order() {
    let reply =
        |dialect| Reply::new(dialect).think(&["H", "m."]).say(&["Ra", "in."]).call("c1", "sky", &[r#"{"a":1}"#]);
    let as_function = json!({"id": "c1", "type": "function", "function": {"name": "sky", "arguments": r#"{"a":1}"#}});
    let mut signed = reply(Anthropic);
    signed.frames.insert(4, anthropic_delta(0, json!({"type": "signature_delta", "signature": "S"})).to_string());
    let anthropic = json!({"role": "assistant", "content": [
        {"type": "thinking", "thinking": "Hm.", "signature": "S"},
        {"type": "text", "text": "Rain."},
        {"type": "tool_use", "id": "c1", "name": "sky", "input": {"a": 1}},
    ]});
    let chat =
        json!({"role": "assistant", "content": "Rain.", "reasoning_content": "Hm.", "tool_calls": [as_function]});
    let responses = json!([
        {"type": "reasoning", "id": "m0", "summary": [{"type": "summary_text", "text": "Hm."}]},
        {"type": "message", "id": "m1", "content": [{"type": "output_text", "text": "Rain."}]},
        {"type": "function_call", "call_id": "c1", "name": "sky", "arguments": r#"{"a":1}"#},
    ]);
    let ollama = json!({
        "role": "assistant", "content": "Rain.", "thinking": "Hm.",
        "tool_calls": [{"id": "c1", "function": {"name": "sky", "arguments": {"a": 1}}}],
    });
    let bedrock = json!({"role": "assistant", "content": [
        {"reasoningContent": {"reasoningText": {"text": "Hm."}}},
        {"text": "Rain."},
        {"toolUse": {"toolUseId": "c1", "name": "sky", "input": {"a": 1}}},
    ]});
    for (reply, expected) in [
        (signed, anthropic),
        (reply(OpenaiChat), chat),
        (reply(OpenaiResponses), responses),
        (reply(Ollama), ollama),
        (reply(Bedrock), bedrock),
    ] {
        assert_eq!(reply.end().read().message(), expected);
    }
}

fn chat(deltas: &[Value]) -> Run<AgentEvent> {
    deltas.iter().cloned().map(chat_delta).fold(Reply::new(OpenaiChat), Reply::then).end().read()
}

#[test]
fn reasoning_details_are_shown_once_and_go_back_joined() {
    let text = |text: &str| json!([{"type": "reasoning.text", "text": text, "index": 0, "format": "f"}]);
    let encrypted = json!({"type": "reasoning.encrypted", "data": "D", "id": "c1", "index": 1});
    let run = chat(&[
        json!({"reasoning_details": text("H")}),
        json!({"reasoning_details": text("m."), "reasoning": "m."}),
        json!({"reasoning_details": [{"type": "reasoning.text", "signature": "S", "index": 0}]}),
        json!({"reasoning_details": [encrypted]}),
    ]);
    let joined = json!({"type": "reasoning.text", "text": "Hm.", "signature": "S", "index": 0, "format": "f"});
    assert_eq!((&*run.thinking(), &run.message()["reasoning_details"]), ("Hm.", &json!([joined, encrypted])));
}

#[test]
fn signatures_from_gateways_go_back() {
    let extra = json!({"google": {"thought_signature": "S"}});
    let call = json!({"index": 0, "id": "c1", "function": {"name": "now", "arguments": "{}"}});
    let run = chat(&[json!({"tool_calls": [call]}), json!({"tool_calls": [{"index": 0, "extra_content": extra}]})]);
    assert_eq!(run.message()["tool_calls"][0]["extra_content"], extra);
    let blocks = json!([{"type": "thinking", "thinking": "Hm.", "signature": "S"}]);
    assert_eq!(chat(&[json!({"thinking_blocks": blocks})]).message()["thinking_blocks"], blocks);
}

#[test]
fn chat_images_are_media() {
    let image = |url: &str| json!({"type": "image_url", "image_url": {"url": url}});
    let run = chat(&[json!({"images": [image("data:image/png;base64,AAAA"), image("https://a.test/b.png")]})]);
    assert_eq!(run.each("media", "/base64"), json!(["AAAA", ""]));
    assert_eq!(run.each("media", "/url"), json!(["", "https://a.test/b.png"]));
    assert_eq!(run.all("media")[0]["mime_type"], "image/png");
}

#[test]
fn chat_annotations_count_characters() {
    let note = |start: u32, end: u32| json!({"url_citation": {"url": "u", "start_index": start, "end_index": end}});
    let run = chat(&[json!({"content": "雨🌊 é ok"}), json!({"annotations": [note(1, 4), note(5, 99), note(4, 1)]})]);
    assert_eq!(run.cited(), json!([["u", "🌊 é"], ["u", ""], ["u", ""]]));
    assert_eq!(run.all("other").len(), 0);
}

#[test]
fn citations_that_every_chunk_repeats_are_given_once() {
    let chunk = |urls: Value| json!({"choices": [{"delta": {"content": "a"}}], "citations": urls});
    let chunks = [json!(["u"]), json!(["u"]), json!(["u"]), json!(["u", "v"]), json!(["u", "v"])].map(chunk);
    let run = chunks.into_iter().fold(Reply::new(OpenaiChat), Reply::then).end().read();
    assert_eq!((run.cited(), &*run.text()), (json!([["u", ""], ["v", ""]]), "aaaaa"));
}

#[test]
fn an_anthropic_citation_spans_its_block() {
    let sent = json!({"type": "web_search_result_location", "url": "u", "title": "T", "cited_text": "Q"});
    let mut reply = Reply::new(Anthropic).say(&["雨: "]).say(&["é", "ok"]).say(&["."]).end();
    reply.frames.insert(5, anthropic_delta(1, json!({"type": "citations_delta", "citation": sent})).to_string());
    let (run, expected) = (reply.read(), json!(["T", "Q", sent]));
    let citation = run.one("citation");
    assert_eq!(run.cited(), json!([["u", "éok"]]));
    assert_eq!(json!([citation["title"], citation["quote"], citation["data"]]), expected);
    assert_eq!(run.all("other").len(), 0);
}

#[test]
fn azures_blank_first_chunk_does_not_name_the_turn() {
    let mut reply = Reply::new(OpenaiChat).say(&["Rain."]).end();
    reply.frames.insert(0, json!({"id": "", "model": "", "choices": []}).to_string());
    let start = reply.read().one("turn_start");
    assert_eq!(json!([start["id"], start["model"]]), json!(["r1", "m"]));
}

#[test]
fn a_data_line_with_something_before_it_is_not_lost_in_silence() {
    for (before, after) in [("\x1b[32m", "\x1b[0m"), (" ", "")] {
        let frames = Reply::new(OpenaiChat).say(&["a", "b"]).end().frames;
        let saved = format!("{}{before}data: {}{after}\n\n{}", sse(&frames[..1]), frames[1], sse(&frames[2..]));
        let view = shown(OpenaiChat, saved);
        assert!(view.answer == "ab" || view.status == TranscriptStatus::Failed, "{before:?}");
    }
}
