//! No one bad turn may block the next question.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use fastrand::Rng;
use lbstream::*;
use serde_json::json;

use crate::support::*;

const SCHEMA: &str = r#"{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}"#;

fn mischief(format: Dialect, random: &mut Rng) -> Http {
    let thinking = json!({"type": "thinking_delta", "delta": "Hm."});
    let good = written(format, &[thinking.clone(), text("So."), call("count", json!({"n": 1})), end("tool_use")]).1;
    let refusals = ["Invalid signature in thinking block", "images are not supported", "invalid schema", "no"];
    match random.usize(..12) {
        0 => (200, good[..random.usize(..good.len())].into()),
        1 => (200, good.replacen("So.", "So\"", 1)),
        2 => (502, "<html>Bad gateway</html>".into()),
        3 => written(format, &[error("invalid_request", refusals[random.usize(..refusals.len())])]),
        4 => written(format, &[error("context_overflow", "the prompt is too long")]),
        5 => written(format, &[text("So"), error("unavailable", "Overloaded")]),
        6 => written(format, &[call("no such.tool", json!({})), call("count", json!({"n": "many"})), end("tool_use")]),
        7 => written(format, &[end("end_turn")]),
        8 => written(format, &[thinking, end("max_tokens")]),
        9 => written(format, &[call("count", json!({"n": 1})), end("max_tokens")]),
        _ => (200, good),
    }
}

#[test]
fn the_next_question_is_answered_once_the_service_behaves() {
    for seed in 0..100 {
        let (format, behaves) = (FORMATS[seed % FORMATS.len()], Arc::new(AtomicBool::new(false)));
        let (mut random, is_good) = (Rng::with_seed(seed as u64), behaves.clone());
        let mut agent =
            agent_on(
                format,
                move |_, _| if is_good.load(SeqCst) { says(format, "Six.") } else { mischief(format, &mut random) },
            );
        agent.add_tool("count", "", SCHEMA, |call| {
            assert_eq!(call.input_json, r#"{"n":1}"#);
            let mut output = ToolOutput::from("1");
            output.add_file("image/png", b"png", "").unwrap();
            output
        });
        for _ in 0..3 {
            behaves.store(false, SeqCst);
            let events = events_of(agent.ask("How many?"));
            assert!(
                answer_in(&events).is_none() && all(&events, "tool_result").iter().all(|it| it["fault"].is_null()),
                "{seed}"
            );
            behaves.store(true, SeqCst);
            assert_eq!(answer_in(&events_of(agent.ask("And now?"))), Some("Six."), "{seed}");
        }
    }
}

#[test]
fn the_librarys_own_limit_is_lowered_once_and_the_users_never() {
    let serve = |chat: &HistoryView, _: &str| match chat.options.max_tokens {
        ..=8192 => says(Dialect::Anthropic, "Six."),
        _ => written(Dialect::Anthropic, &[error("invalid_request", "max_tokens: 32000 > 8192, which is the maximum")]),
    };
    let mut agent = agent_on(Dialect::Anthropic, serve);
    for retries in [1, 0] {
        let events = events_of(agent.ask("How many?"));
        assert_eq!((answer_in(&events), all(&events, "retrying").len()), (Some("Six."), retries));
    }
    agent.history.set_max_tokens(9000);
    assert_eq!(events_of(agent.ask("How many?")).last().unwrap()["cause"], "invalid_request");
}

#[test]
fn a_schema_that_is_refused_is_loosened_and_still_checked() {
    let mut agent = agent_on(Dialect::Gemini, |chat, _| match () {
        _ if chat.tools[0].schema_json.contains("pattern") => {
            written(Dialect::Gemini, &[error("invalid_request", "Invalid schema")])
        }
        _ if has_result(chat) => says(Dialect::Gemini, "Sorry."),
        _ => written(Dialect::Gemini, &[call("find", json!({"code": "a"})), end("tool_use")]),
    });
    agent.add_tool("find", "", r#"{"properties":{"code":{"type":"string","pattern":"^[0-9]+$"}}}"#, |_| "ran");
    let events = events_of(agent.ask("Find it."));
    assert_eq!(
        (answer_in(&events), &all(&events, "tool_result")[0]["result"]["is_error"]),
        (Some("Sorry."), &json!(true))
    );
}
