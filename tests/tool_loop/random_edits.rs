//! Seeded runs of random edits.

use std::collections::HashSet;

use fastrand::Rng;
use lbstream::{Dialect, History, ToolOutput};
use serde_json::Value;

use crate::support::*;

/// A refusal is one of the things that may happen, so results are not looked at.
fn edit(history: &mut History, random: &mut Rng) {
    let dialect = MODEL_FORMATS[random.usize(..MODEL_FORMATS.len())];
    let id = ["", "a", "b", "lb0000002", "x.y"][random.usize(..5)];
    let index = random.usize(..4);
    match random.u8(..18) {
        0..3 => drop(history.add_user_text("Go.")),
        3 => drop(history.add_user_file("image/png", b"png", "")),
        4..7 if history.next_call(0).is_none() => {
            reply(history, &[call(id, "quote"), native_end("tool_use", dialect, &signed_message(dialect, id))]);
        }
        7 if history.next_call(0).is_none() => drop(reply(history, &[call(id, "f"), call(id, "g"), end("tool_use")])),
        8 if history.next_call(0).is_none() => {
            push(history, &[start(), text("Half"), call(id, "f")][..index]);
            if random.bool() {
                history.keep_partial()
            } else {
                history.finish()
            };
        }
        9 => drop(history.add_model_text("So.")),
        10 => drop(history.add_model_call("f", "")),
        11 => drop(history.drop_reply()),
        12 => drop(history.drop_newest()),
        13 => drop(history.drop_oldest(index)),
        14 => drop(history.leave_out_oldest(index, id)),
        15 => drop(history.edit_user_text(index, "Again.")),
        16 => {
            let mut output = ToolOutput::new(random.bool());
            output.add_file("image/png", b"png", "").unwrap();
            let call_id = history.call_id(index % 2).unwrap_or(id).to_owned();
            drop(history.add_tool_output(&call_id, output));
        }
        17 => {
            if let Ok(body) = history.request(dialect, "") {
                *history = History::from_request(dialect, &body).unwrap();
            }
        }
        _ => answer_all(history),
    }
}

/// What names each call, and what names each result, in the order of the request.
fn calls_and_results(body: &Value, dialect: Dialect) -> (Vec<String>, Vec<String>) {
    fn collect(value: &Value, pointer: &str, only_type: Option<&str>) -> Vec<String> {
        let is_wanted = only_type.is_none_or(|wanted| value["type"] == wanted);
        let own = value.pointer(pointer).and_then(Value::as_str).filter(|_| is_wanted).map(str::to_owned);
        let inner =
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|it| it.values()));
        own.into_iter().chain(inner.flat_map(|it| collect(it, pointer, only_type))).collect()
    }
    let chat = ["messages", "input", "contents"].iter().find_map(|key| body.get(key)).unwrap();
    let [calls, results] = match dialect {
        Dialect::Anthropic => [("/id", Some("tool_use")), ("/tool_use_id", None)],
        Dialect::OpenaiChat => [("/id", Some("function")), ("/tool_call_id", None)],
        Dialect::OpenaiResponses => [("/call_id", Some("function_call")), ("/call_id", Some("function_call_output"))],
        Dialect::Gemini => [("/functionCall/name", None), ("/functionResponse/name", None)],
        Dialect::Ollama => [("/function/name", None), ("/tool_name", None)],
        _ => [("/toolUse/toolUseId", None), ("/toolResult/toolUseId", None)],
    }
    .map(|(pointer, only_type)| collect(chat, pointer, only_type));
    (calls, results)
}

#[test]
fn each_call_has_one_result_and_saving_changes_nothing() {
    let mut num_calls = 0;
    for seed in 0..150 {
        let (mut history, mut random) = (asked("Go."), Rng::with_seed(seed));
        for step in 1..=30 {
            edit(&mut history, &mut random);
            if step % 6 != 0 {
                continue;
            }
            answer_all(&mut history);
            let loaded = History::from_json(&history.to_json()).unwrap();
            assert_eq!((loaded.to_json(), loaded.view()), (history.to_json(), history.view()), "seed {seed}");
            for &dialect in MODEL_FORMATS {
                let body = request(&history, dialect);
                assert_eq!(request(&loaded, dialect), body, "seed {seed}");
                let (calls, results) = calls_and_results(&body, dialect);
                assert_eq!(calls, results, "seed {seed}: {body}");
                let has_ids = !matches!(dialect, Dialect::Gemini | Dialect::Ollama);
                assert!(!has_ids || HashSet::<&String>::from_iter(&calls).len() == calls.len(), "seed {seed}: {body}");
                num_calls += calls.len();
            }
        }
    }
    assert!(num_calls > 3000, "{num_calls}");
}
