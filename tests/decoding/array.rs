//! Frames as the elements of one JSON array.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::json;

use crate::support::*;
use crate::wire::*;

const STOP: &str = r#"{"candidates":[{"finishReason":"STOP"}]}"#;

fn say(text: &str) -> String {
    format!("{:#}", gemini_part(json!({"text": text})))
}

/// Reads it whole and a byte at a time.
fn read(array: String) -> Run<AgentEvent> {
    let [whole, bytewise] = [array.len(), 1].map(|size| {
        let mut decoder = Decoder::new(Gemini);
        decoder.set_frame_limit(400);
        Run::of(decoder, array.as_bytes().chunks(size))
    });
    assert_eq!(whole, bytewise);
    whole
}

#[test]
fn an_element_is_read_as_it_arrives_and_the_bracket_ends_the_run() {
    let mut decoder = Decoder::<AgentEvent>::new(Gemini);
    let mut kinds_after = |more: String| {
        decoder.feed(more.as_bytes()).unwrap();
        decoder.events().map(|item| item.unwrap().event.kind()).collect::<Vec<_>>()
    };
    assert_eq!(kinds_after(format!("[{}", say("a"))), [AgentEventKind::TurnStart, AgentEventKind::TextDelta]);
    assert_eq!(kinds_after(format!("\n,\r\n{STOP}\n")), []);
    assert_eq!(kinds_after("]".into()), [AgentEventKind::TurnEnd]);
}

#[test]
fn brackets_and_escapes_in_strings_are_text() {
    let text = "]}\",[{\\";
    let run = read(format!("\u{FEFF} \r\n[ {},{},{STOP} ]\n", say(text), say(text)));
    assert_eq!((run.text(), run.errors().len(), run.whole), (text.repeat(2), 0, true));
}

#[test]
fn a_bad_or_oversized_element_costs_only_itself() {
    for bad in [say(&"]".repeat(400)), "{\"a\":}".into(), "7".into(), "\"text\"".into(), "[1]".into()] {
        let run = read(format!("[{},{bad},{},{STOP}]", say("a"), say("c")));
        assert_eq!((&*run.text(), run.errors().len(), run.whole), ("ac", 1, true), "{bad}");
    }
}

#[test]
fn an_array_that_is_empty_unclosed_or_without_a_reason_is_truncated() {
    for array in
        ["[]".into(), format!("[{}]", say("a")), format!("[{STOP}"), format!("[{STOP},"), format!("[{STOP},{{")]
    {
        assert!(!read(array.clone()).whole, "{array}");
    }
}

#[test]
fn an_element_may_be_an_error() {
    let run = read(format!(r#"[{},{{"error":{{"code":503,"message":"busy","status":"UNAVAILABLE"}}}}]"#, say("a")));
    assert_eq!(
        run.one("error"),
        json!({"type": "error", "message": "busy", "code": "503", "error_type": "UNAVAILABLE", "cause": "unavailable"})
    );
    assert!(run.whole);
}
