//! The saved form.

use lbstream::{Dialect, ErrorKind, History};
use serde_json::{Value, json};

use crate::support::*;

/// Version 1 as it was first written. Never rewrite it: it stands for users' files.
const VERSION_1: &str = include_str!("../data/history_v1.json");

/// The same for version 2.
const VERSION_2: &str = include_str!("../data/history_v2.json");

fn all_strings(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(all_strings).collect(),
        Value::Object(members) => members.values().flat_map(all_strings).collect(),
        other => other.as_str().map(str::to_owned).into_iter().collect(),
    }
}

#[test]
fn version_2_opens_whole() {
    let history = History::from_json(VERSION_2).unwrap();
    let as_value = |json: &str| serde_json::from_str::<Value>(json).unwrap();
    let mut migrated = as_value(VERSION_2);
    migrated["version"] = 3.into();
    migrated["history"]["call_ids"].as_object_mut().unwrap().remove("used");
    assert_eq!(as_value(&history.to_json()), migrated);
    let anthropic = history.request(Dialect::Anthropic, "").unwrap();
    for part in ["Be brief.", "They said hello.", "\"top_k\":5", "\"temperature\":0.5", "JVBERg==", "PRIVATE", "Half"] {
        assert!(anthropic.contains(part), "{part}");
    }
}

#[test]
fn version_1_opens_whole() {
    let mut history = History::from_json(VERSION_1).unwrap();
    let migrated = history.to_json();
    for text in all_strings(&serde_json::from_str(VERSION_1).unwrap()).iter().filter(|text| *text != "image") {
        assert!(text.is_empty() || migrated.contains(&json!(text).to_string()), "{text} is lost");
    }
    assert_eq!(History::from_json(&migrated).unwrap().to_json(), migrated);
    assert_eq!(history.next_call(0).unwrap().1.name, "confirm");
    assert_eq!(history.next_question(0).unwrap().1.message, "Which account?");

    answer_all(&mut history);
    history.add_approval(2, true).unwrap();
    let anthropic = history.request(Dialect::Anthropic, "").unwrap();
    for part in ["Be brief.", "web_search", "cG5n", "c2lnbmVk", "48.20", "\"is_error\":true", "Sell it."] {
        assert!(anthropic.contains(part), "{part}");
    }
    assert_eq!(strings_under(&request(&history, Dialect::AgUi), "status"), ["resolved", "cancelled", "resolved"]);
}

#[test]
fn a_loaded_history_writes_the_same_requests() {
    let mut history = asked("Go.");
    for dialect in PROVIDERS {
        signed_reply(&mut history, dialect, "a");
    }
    let loaded = History::from_json(&history.to_json()).unwrap();
    for dialect in PROVIDERS {
        assert_eq!(loaded.request(dialect, ""), history.request(dialect, ""));
    }
}

#[test]
fn a_streaming_turn_is_not_saved() {
    let mut history = asked("Go.");
    let saved = history.to_json();
    push(&mut history, &[start(), text("Half")]);
    assert_eq!(history.to_json(), saved);
}

#[test]
fn an_editors_marks_and_later_keys_do_no_harm() {
    let edited =
        format!("\u{FEFF}{}", VERSION_1.replace('\n', "\r\n").replace("\"serial\"", "\"later\": 1, \"serial\""));
    assert_eq!(History::from_json(&edited).unwrap().num_exchanges(), 2);
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    let transcript = json!({"format": "lbstream-transcript", "version": 1}).to_string();
    for (json, kind, cause) in [
        (VERSION_1[..400].to_owned(), ErrorKind::NotJson, "EOF"),
        ("[]".to_owned(), ErrorKind::WrongFormat, "not a saved history"),
        (transcript, ErrorKind::WrongFormat, "lbstream-history"),
        (VERSION_1.replace("\"version\": 1", "\"version\": 9"), ErrorKind::WrongFormat, "version 9"),
        (VERSION_1.replace("\"48.20\"", "48.20"), ErrorKind::BadValue, "entries[1]: calls[0]: result: `content`"),
        (VERSION_1.replace("\"entries\"", "\"other\""), ErrorKind::BadValue, "`entries`"),
    ] {
        let error = History::from_json(&json).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{error:?}");
    }
}

#[test]
fn whatever_a_history_takes_is_saved_and_opened() {
    let arguments = r#"{"deep":[{"$serde_json::private::RawValue":1}]}"#;
    let mut history = History::new();
    (0..100_000).for_each(|_| history.add_user_text("part").unwrap());
    history.add_model_call("quote", arguments).unwrap();
    let opened = History::from_json(&history.to_json()).unwrap();
    assert_eq!(opened.next_call(0).unwrap().1.input_json, arguments);
    assert_eq!(opened.view(), history.view());
}
