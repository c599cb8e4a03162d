//! What must hold for any text that is given as a saved transcript, a saved history, a request, or JSON to look into.

use lbstream::{Decoder, Dialect, Error, History, JsonDocument, PartialJson, SoFar, Transcript};
use serde_json::Value;
use serde_json::value::RawValue;

const LATER_FRAMES: &[u8] = br#"{"event":"message","data":{"text":"a [citation 1]"}}
{"event":"node_tool_use_finished","data":{"tool_use_id":"a"}}
{"event":"workflow_finished","data":{"status":"succeeded","outputs":{"answer":"b"}}}
"#;

pub fn check_message(error: &Error) {
    let message = error.message();
    assert!(!message.is_empty() && !message.contains(char::is_control), "{message:?}");
    assert!(message.len() <= 1000 || message.chars().count() <= 1000, "{message}");
}

/// It is refused, or its own save opens as the same, and it takes further events.
pub fn transcript(json: &str) {
    let Ok(mut transcript) = Transcript::from_json(json).inspect_err(check_message) else { return };
    let saved = transcript.to_json();
    assert_eq!(Transcript::from_json(&saved).expect("its own save opens").to_json(), saved);
    if json.len().is_multiple_of(2) {
        transcript.add_tool_result(0, "done", false).unwrap_or_else(|error| check_message(&error));
    }
    let mut decoder = Decoder::new(Dialect::Longbridge);
    decoder.feed(LATER_FRAMES).expect("the input is not finished");
    for decoded in decoder.events().flatten() {
        transcript.push(&decoded.event);
    }
    transcript.finish();
}

/// It is refused, or its own save opens as the same, and its requests are JSON.
pub fn history(json: &str) {
    let Ok(mut history) = History::from_json(json).inspect_err(check_message) else { return };
    let saved = history.to_json();
    assert_eq!(History::from_json(&saved).expect("its own save opens").to_json(), saved);
    check_request(&mut history, Dialect::ALL[json.len() % Dialect::ALL.len()]);
}

/// In each format it is refused, or can be saved, and written in that format and another.
pub fn request(json: &str) {
    for &dialect in Dialect::ALL {
        let Ok(mut read) = History::from_request(dialect, json).inspect_err(check_message) else { continue };
        let saved = read.to_json();
        assert_eq!(History::from_json(&saved).expect("its own save opens").to_json(), saved);
        check_request(&mut read, dialect);
        check_request(&mut read, Dialect::ALL[json.len() % Dialect::ALL.len()]);
    }
}

pub fn check_request(history: &mut History, dialect: Dialect) {
    while let Some((index, _)) = history.next_call(0) {
        if let Err(error) = history.add_tool_result(index, "done", false) {
            return assert!(error.message().starts_with("the result of a `"), "{error}");
        }
    }
    while let Some((index, _)) = history.next_question(0) {
        history.add_approval(index, true).expect("the question has no answer yet");
    }
    match history.request(dialect, "") {
        Ok(body) => assert!(serde_json::from_str::<&RawValue>(&body).is_ok(), "{body}"),
        Err(error) => check_message(&error),
    }
}

/// The look-ups agree with serde_json, and those in fragments with those in the whole.
pub fn lookups(json: &str) {
    let json = json.trim_start_matches('\u{FEFF}');
    let document = JsonDocument::parse(json);
    if !json.trim_ascii().is_empty() {
        assert_eq!(document.is_ok(), serde_json::from_str::<&RawValue>(json).is_ok(), "{document:?}");
    }
    let (mut partial, mut rest, mut shown) = (PartialJson::new(), json, String::new());
    while !rest.is_empty() {
        let len = (1 + json.len() % 13..rest.len()).find(|&len| rest.is_char_boundary(len)).unwrap_or(rest.len());
        partial.push(&rest[..len]);
        rest = &rest[len..];
        if let Ok(SoFar::Growing(text) | SoFar::Closed(text)) = partial.text("/a") {
            assert!(text.starts_with(&shown), "{shown:?} became {text:?}");
            text.clone_into(&mut shown);
        }
    }
    // serde_json builds no value with a lone surrogate, a huge number or deep nesting.
    if let (Ok(document), Ok(value)) = (document, serde_json::from_str::<Value>(json)) {
        // Any text may be given as a pointer.
        let _ = document.type_of(json.trim_matches('"'));
        // A NUL becomes U+FFFD, which can make two keys one.
        if !json.contains("\\u0000") {
            compare(&value, "", &document, &partial);
        }
    }
}

fn compare(value: &Value, pointer: &str, document: &JsonDocument, partial: &PartialJson) {
    match value {
        Value::Null => assert_eq!(document.type_of(pointer), Ok(lbstream::JsonType::Null)),
        Value::Bool(flag) => assert_eq!(document.boolean(pointer), Ok(*flag)),
        Value::Number(number) => {
            assert!(document.digits(pointer).is_ok());
            assert!(number.as_i64().is_none_or(|integer| document.integer(pointer) == Ok(integer)));
        }
        Value::String(text) => {
            assert_eq!(document.text(pointer), Ok(text.as_str()));
            // Fragments that repeat a key give nothing.
            if let Ok(SoFar::Growing(streamed) | SoFar::Closed(streamed)) = partial.text(pointer) {
                assert_eq!(streamed, text);
            }
        }
        Value::Array(items) => {
            assert_eq!(document.length(pointer), Ok(items.len()));
            for (index, item) in items.iter().enumerate() {
                compare(item, &format!("{pointer}/{index}"), document, partial);
            }
        }
        Value::Object(members) => {
            assert_eq!(document.length(pointer), Ok(members.len()));
            for (key, member) in members {
                let key = key.replace('~', "~0").replace('/', "~1");
                compare(member, &format!("{pointer}/{key}"), document, partial);
            }
        }
    }
}
