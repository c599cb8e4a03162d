//! The rules for values that all dialects share.

use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;

fn field(event: &str, key: &str, wire: &str) -> Result<Value, Error> {
    let decoded = Decoded::<ConversationStreamEvent>::from_json(&frame(event, &format!(r#"{{"{key}":{wire}}}"#)))?;
    Ok(serde_json::from_str::<Value>(&decoded.to_json()).unwrap()["data"][key].take())
}

#[test]
fn integers_never_pass_through_a_double() {
    for (wire, value) in [
        ("9007199254740993", 9007199254740993_i64),
        ("\"9007199254740993\"", 9007199254740993),
        ("9007199254740993.9", 9007199254740993),
        ("9.007199254740993e15", 9007199254740993),
        ("-9223372036854775808", i64::MIN),
        ("-4.6", -4),
        ("\" 12 \"", 12),
        ("12E+2", 1200),
        ("5e-1", 0),
        ("0e999999", 0),
        ("\"\"", 0),
        ("null", 0),
    ] {
        assert_eq!(field("chat_started", "chat_id", wire), Ok(json!(value)), "{wire}");
    }
}

#[test]
fn fractions_come_as_numbers_or_text() {
    for (wire, value) in [("0.1", 0.1), ("\"2.5\"", 2.5), ("3", 3.0), ("\"\"", 0.0), ("null", 0.0)] {
        assert_eq!(field("subagent_finished", "elapsed_time", wire), Ok(json!(value)), "{wire}");
    }
}

#[test]
fn text_takes_any_value() {
    for (wire, text) in [
        ("12", "12"),
        ("-1.50", "-1.50"),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        ("true", "true"),
        (r#"{"b":1,"a":[2]}"#, r#"{"b":1,"a":[2]}"#),
        ("null", ""),
        (r#""a\u0000b""#, "a\u{FFFD}b"),
        ("\"a\0b\"", "a\u{FFFD}b"),
        (r#""\ud83d \udcc8 \ud83d\ud83d\udcc8\ud83d\n""#, "\u{FFFD} \u{FFFD} \u{FFFD}📈\u{FFFD}\n"),
    ] {
        assert_eq!(field("message", "text", wire), Ok(json!(text)), "{wire}");
    }
}

#[test]
fn raw_json_keeps_escapes_and_invalid_bytes_are_replaced() {
    let run = decode::<ConversationStreamEvent>(
        Dialect::Longbridge,
        b"{\"event\":\"message\",\"\\ud800\":1,\"data\":{\"text\":\"\xFF\\ud800\"}}",
    );
    assert_eq!(run.one("message")["data"]["text"], "\u{FFFD}\u{FFFD}");
    assert!(run.items[0].as_ref().unwrap().raw_json.ends_with("\u{FFFD}\\ud800\"}}"));
}

#[test]
fn a_value_outside_the_rules_names_its_event_and_field() {
    for (event, key, wire, place) in [
        ("message", "started_at", "[1]", "data.started_at"),
        ("message", "started_at", "\"soon\"", "data.started_at"),
        ("message", "started_at", "9223372036854775808", "data.started_at"),
        ("message", "started_at", "1e400", "data.started_at"),
        ("node_tool_use_started", "iteration", "4294967296", "data.iteration"),
        ("node_tool_use_started", "tip_chips", "\"a\"", "data.tip_chips"),
        ("subagent_finished", "elapsed_time", "\"NaN\"", "data.elapsed_time"),
        ("subagent_finished", "elapsed_time", "1e999", "data.elapsed_time"),
        ("workflow_started", "hit_cache", "1", "data.hit_cache"),
        ("workflow_started", "inputs", "[1]", "data.inputs"),
        ("workflow_started", "inputs", r#"{"chat_id":true}"#, "data.inputs.chat_id"),
    ] {
        let error = field(event, key, wire).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadValue);
        assert!(error.message().starts_with(&format!("event `{event}`: field `{place}`: ")), "{error}");
    }
}

#[test]
fn null_is_a_missing_key_at_every_level() {
    fn nulled(value: &Value, depth: usize) -> Value {
        match value.as_object() {
            Some(members) if depth > 0 => {
                members.iter().map(|(key, value)| (key.clone(), nulled(value, depth - 1))).collect()
            }
            _ => Value::Null,
        }
    }
    for line in include_str!("../data/conversation_fields.jsonl").lines() {
        let envelope: Value = serde_json::from_str(line).unwrap();
        let name = envelope["event"].as_str().unwrap();
        let read = |json: String| Decoded::<ConversationStreamEvent>::from_json(&json).unwrap().event;
        let bare = read(format!(r#"{{"event":"{name}"}}"#));
        for depth in 0..2 * usize::from(bare.kind() != ConversationStreamEventKind::Other) {
            assert_eq!(read(frame(name, &nulled(&envelope["data"], depth).to_string())), bare);
        }
    }
    assert_eq!(field("subagent_started", "tools", "null"), Ok(json!([])));
    assert_eq!(field("node_tool_use_started", "tip_chips", r#"[null,1]"#), Ok(json!(["", "1"])));
    assert_eq!(field("human_interaction_required", "questions", "[null]").unwrap()[0]["options"], json!([]));
}

#[test]
fn keys_come_in_any_order_and_unknown_ones_are_ignored() {
    let shuffled =
        r#"{"data":{"new":{"text":"no"},"type":"think","text":"a"},"x":[],"workflow_run_id":12,"event":"message"}"#;
    let run = longbridge(&[shuffled]);
    assert_eq!(run.events(), longbridge(&[frame("message", r#"{"text":"a","type":"think"}"#)]).events());
    assert_eq!(run.items[0].as_ref().unwrap().run_id, "12");
}

#[test]
fn no_depth_of_nesting_overflows_the_stack() {
    let deep = "[".repeat(200_000) + &"]".repeat(200_000);
    for key in ["text", "outputs", "unknown"] {
        let run = longbridge(&[frame("message", &format!(r#"{{"{key}":{deep}}}"#))]);
        assert_eq!(run.items[0].as_ref().unwrap().to_json().len() > deep.len(), key != "unknown");
    }
    for &dialect in Dialect::ALL {
        if crate::wire::CODING_AGENTS.contains(&dialect) {
            let lines = format!("{{\"a\":{deep}}}\n{{\"a\":{}\n", &deep[..1000]);
            assert_eq!(decode::<AgentEvent>(dialect, lines).outline(), "! !");
        } else {
            assert_eq!(agent(dialect, &[&deep, &deep[..1000]]).outline(), "! !");
        }
    }
}
