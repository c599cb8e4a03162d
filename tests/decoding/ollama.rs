//! Ollama's two routes.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

fn read(lines: &[Value]) -> Run<AgentEvent> {
    decode(Ollama, stream(Ollama, lines))
}

#[test]
fn generate_has_its_text_at_the_top() {
    let run = read(&[
        json!({"model": "m", "thinking": "Hm.", "response": "", "done": false}),
        json!({"model": "m", "response": "Rain", "done": false}),
        json!({"model": "m", "response": ".", "done": true, "done_reason": "stop", "context": [1, 2]}),
    ]);
    assert_eq!((&*run.thinking(), &*run.text(), run.stop_reason()), ("Hm.", "Rain.", json!("end_turn")));
    assert_eq!(json!([run.one("turn_start")["id"], run.one("turn_start")["model"]]), json!(["", "m"]));
    assert_eq!(run.one("reasoning_complete")["blocks"], json!([{"kind": "plain", "text": "Hm."}]));
}

#[test]
fn the_last_line_may_hold_calls_which_need_no_ids() {
    let calls = [1, 2].map(|n| json!({"function": {"name": "sky", "arguments": {"n": n}}}));
    let run = read(&[json!({"message": {"content": "", "tool_calls": calls}, "done": true, "done_reason": "stop"})]);
    assert_eq!((&*run.outline(), run.stop_reason()), ("turn_start tool_call tool_call turn_end", json!("tool_use")));
    assert_eq!(run.message(), json!({"role": "assistant", "content": "", "tool_calls": calls}));
}

#[test]
fn images_and_logprobs_are_other() {
    let line = json!({"message": {"content": "a", "images": ["AAAA"]}, "logprobs": [{"token": "a"}], "done": false});
    let twice = "text_delta (images) (logprobs)";
    assert_eq!(read(&[line.clone(), line]).outline(), format!("turn_start {twice} {twice}"));
}

#[test]
fn a_missing_reason_is_other() {
    assert_eq!(read(&[json!({"message": {"content": "a"}, "done": true})]).stop_reason(), "other");
}
