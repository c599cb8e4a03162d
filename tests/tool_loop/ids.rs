//! The ids of calls, and AG-UI's ids of threads, runs and messages.

use std::collections::HashSet;

use lbstream::{Dialect, History};
use serde_json::json;

use crate::support::*;

/// The ids of the calls, which must also be those of the results.
fn call_ids(history: &History, dialect: Dialect) -> Vec<String> {
    let request = request(history, dialect);
    let (calls, results) = match dialect {
        Dialect::Anthropic => (strings_under(&request, "id"), strings_under(&request, "tool_use_id")),
        Dialect::OpenaiChat => (strings_under(&request, "id"), strings_under(&request, "tool_call_id")),
        _ => {
            let both = strings_under(&request, if dialect == Dialect::Bedrock { "toolUseId" } else { "call_id" });
            both.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).unzip()
        }
    };
    assert_eq!(calls, results);
    calls
}

const NEED_IDS: [Dialect; 4] = [Dialect::Anthropic, Dialect::OpenaiChat, Dialect::OpenaiResponses, Dialect::Bedrock];

#[test]
fn ids_that_are_missing_repeated_or_unfit_are_made_up() {
    let mut history = asked("Go.");
    for id in ["lb0000001", "", "same", "same", "functions.f:0", &"x".repeat(41), "lb0000002"] {
        signed_reply(&mut history, Dialect::Gemini, id);
    }
    let expected = ["lb0000001", "lb0000002", "same", "lb0000003", "lb9a7d792", "lb9a5feee", "lb0000004"];
    for dialect in NEED_IDS {
        assert_eq!(call_ids(&history, dialect), expected, "{dialect:?}");
    }
}

#[test]
fn a_providers_own_ids_stay_unless_missing_or_repeated() {
    for dialect in NEED_IDS {
        let mut history = asked("Go.");
        for id in ["functions.f:0", "", "functions.f:0"] {
            signed_reply(&mut history, dialect, id);
        }
        assert_eq!(call_ids(&history, dialect), ["functions.f:0", "lb0000001", "lb0000002"], "{dialect:?}");
        assert_eq!(history.request(dialect, "").unwrap().matches("Looking.").count(), 3);
    }
}

#[test]
fn gemini_and_ollama_get_no_id_for_their_own_call_without_one() {
    for (dialect, message) in [
        (Dialect::Gemini, json!({"role": "model", "parts": [{"functionCall": {"name": "f"}}]})),
        (Dialect::Ollama, json!({"role": "assistant", "tool_calls": [{"function": {"name": "f"}}]})),
    ] {
        let mut history = asked("Go.");
        reply(&mut history, &[call("", "f"), native_end("tool_use", dialect, &message)]);
        answer_all(&mut history);
        let request = history.request(dialect, "").unwrap();
        assert!(request.contains("result 0") && !request.contains("id\""), "{request}");
    }
}

#[test]
fn each_history_is_its_own_thread_until_the_server_names_one() {
    let mut history = asked("Go.");
    assert_ne!(request(&history, Dialect::AgUi)["threadId"], request(&asked("Go."), Dialect::AgUi)["threadId"]);
    signed_reply(&mut history, Dialect::AgUi, "a");
    assert_eq!(request(&history, Dialect::AgUi)["threadId"], "thread");
}

#[test]
fn a_second_try_is_another_run() {
    let mut history = asked("Go.");
    let first = request(&history, Dialect::AgUi);
    history.finish();
    let second = request(&history, Dialect::AgUi);
    assert_ne!(first["runId"], second["runId"]);
    assert_eq!((&first["threadId"], &first["messages"]), (&second["threadId"], &second["messages"]));
}

#[test]
fn message_ids_are_distinct_and_outlast_a_drop() {
    let message_ids = |history: &History| -> Vec<String> {
        messages(history, Dialect::AgUi).iter().map(|message| message["id"].to_string()).collect()
    };
    let mut history = asked("One.");
    signed_reply(&mut history, Dialect::AgUi, "a");
    signed_reply(&mut history, Dialect::AgUi, "b");
    history.add_user_text("Two.").unwrap();
    signed_reply(&mut history, Dialect::Gemini, "c");
    let before = message_ids(&history);
    assert_eq!(before.iter().collect::<HashSet<_>>().len(), 10);
    history.drop_oldest(1);
    assert_eq!(message_ids(&history), before[7..]);
}
