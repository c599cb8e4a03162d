//! OpenAI Responses.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

fn reply(frames: &[Value]) -> Reply {
    frames.iter().fold(Reply::new(OpenaiResponses), Reply::then)
}

fn done(index: usize, item: &Value) -> Value {
    responses_item("done", index, item.clone())
}

fn text(index: usize, piece: usize, text: &str) -> Value {
    json!({"type": "response.output_text.delta", "output_index": index, "content_index": piece, "delta": text})
}

fn completed(output: Value) -> Value {
    json!({"type": "response.completed", "response": {"status": "completed", "output": output}})
}

fn function_call(id: &str, arguments: &str) -> Value {
    json!({"type": "function_call", "id": "fc", "call_id": id, "name": "sky", "arguments": arguments})
}

fn message(text: &str) -> Value {
    json!({"type": "message", "phase": "final_answer", "content": [{"type": "output_text", "text": text}]})
}

#[test]
fn lifecycle_frames_give_nothing_and_progress_is_other() {
    let names = "queued in_progress content_part.added reasoning_summary_part.done reasoning_part.added \
                 web_search_call.searching mcp_call_arguments.delta";
    let frames: Vec<_> = names.split(' ').map(|name| json!({"type": format!("response.{name}")})).collect();
    let run = reply(&frames).then(json!({"type": "keepalive"})).end().then("[DONE]").read();
    let others = "(response.web_search_call.searching) (response.mcp_call_arguments.delta) (ping)";
    assert_eq!((run.outline(), run.whole), (format!("turn_start {others} turn_end"), true));
    assert_eq!(json!([run.one("turn_start")["id"], run.one("turn_start")["model"]]), json!(["r1", "m"]));
}

#[test]
fn a_resumed_stream_starts_at_any_frame() {
    let run =
        decode::<AgentEvent>(OpenaiResponses, stream(OpenaiResponses, &[text(3, 0, "end."), completed(json!([]))]));
    assert_eq!((&*run.outline(), run.whole), ("turn_start text_delta turn_end", true));
}

#[test]
fn text_is_given_once_from_wherever_it_first_comes() {
    let twin = json!({"type": "response.output_text.done", "output_index": 0, "text": "Rain."});
    let all = [text(0, 0, "Rain."), twin, done(0, &message("Rain.")), completed(json!([message("Rain.")]))];
    for skipped in 0..all.len() {
        let added = reply(&[responses_item("added", 0, json!({"type": "message"}))]);
        let run = all[skipped..].iter().fold(added, Reply::then).read();
        assert_eq!((&*run.text(), run.message()), ("Rain.", json!([message("Rain.")])), "{skipped}");
    }
}

#[test]
fn a_refusal_is_text_and_wins_over_other_reasons() {
    let refusal = json!({"type": "response.refusal.delta", "output_index": 0, "delta": "No."});
    for ended in [Reply::end, Reply::end_early] {
        let run = ended(reply(std::slice::from_ref(&refusal))).read();
        assert_eq!((&*run.text(), run.stop_reason()), ("No.", json!("refusal")));
    }
}

#[test]
fn interleaved_items_go_by_index_whatever_their_ids() {
    let kind = "response.function_call_arguments.delta";
    let more = |index: usize, id, text| json!({"type": kind, "output_index": index, "item_id": id, "delta": text});
    let run = reply(&[
        responses_item("added", 0, function_call("early", "")),
        responses_item("added", 1, function_call("c2", "")),
        more(1, "x", r#"{"n":2}"#),
        more(0, "y", r#"{"n":1}"#),
        done(1, &function_call("c2", r#"{"n":2}"#)),
        done(0, &function_call("c1", r#"{"n":1}"#)),
        completed(json!([])),
    ])
    .read();
    assert_eq!(run.each("tool_call_delta", "/index"), json!([1, null]));
    assert_eq!(run.each("tool_call", "/call/id"), json!(["c2", "c1"]));
    assert_eq!(run.message(), json!([function_call("c1", r#"{"n":1}"#), function_call("c2", r#"{"n":2}"#)]));
}

#[test]
fn without_an_index_a_delta_names_its_call() {
    let item = json!({"type": "function_call", "call_id": "c1", "name": "sky", "arguments": r#"{"n":1}"#});
    let run = reply(&[
        json!({"type": "response.output_item.added", "item": item}),
        json!({"type": "response.function_call_arguments.delta", "item_id": "c1", "delta": r#"{"n":1}"#}),
        json!({"type": "response.output_item.done", "item": item}),
        completed(json!([item])),
    ])
    .read();
    assert_eq!(run.outline(), "turn_start tool_call_started tool_call_delta tool_call turn_end");
}

#[test]
fn an_incomplete_call_is_not_offered_and_its_reasoning_does_not_go_back() {
    let mut call = function_call("c1", r#"{"n":1}"#);
    call["status"] = "incomplete".into();
    let run = reply(&[]).think(&["Hm."]).then(done(1, &call)).end_early().read();
    assert_eq!((run.calls(), run.message()), (json!([]), json!([])));
    assert!(run.why_invalid().contains("whole"));
}

#[test]
fn reasoning_keeps_the_encrypted_content_of_its_done_item() {
    let reasoning = |blob: &str| json!({"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": blob});
    let run = reply(&[
        responses_item("added", 0, reasoning("added")),
        done(0, &reasoning("done")),
        done(1, &message("Rain.")),
        completed(json!([reasoning("final"), message("Rain.")])),
    ])
    .read();
    assert_eq!(run.one("reasoning_complete")["blocks"], json!([{"kind": "redacted", "data": "done"}]));
    assert_eq!(run.message(), json!([reasoning("done"), message("Rain.")]));
}

#[test]
fn custom_and_built_in_calls_are_the_callers() {
    let custom = json!({"type": "custom_tool_call", "call_id": "c1", "name": "sql", "input": "SELECT \"a\""});
    assert_eq!(reply(&[done(0, &custom)]).end().read().calls(), json!([["sql", {"input": "SELECT \"a\""}]]));
    for kind in ["computer_call", "local_shell_call", "shell_call", "apply_patch_call", "tool_search_call"] {
        let item = json!({"type": kind, "call_id": "c1", "execution": "client", "action": {"n": 1}});
        let run = reply(&[done(0, &item)]).end().read();
        let call = &run.one("tool_call")["call"];
        assert_eq!(json!([call["id"], call["name"], call["input"]["action"]]), json!(["c1", kind, {"n": 1}]));
        assert_eq!((run.stop_reason(), run.message()), (json!("tool_use"), json!([item])));
    }
}

#[test]
fn a_hosted_shell_answers_itself() {
    let call = json!({"type": "shell_call", "call_id": "c1", "status": "completed", "action": {"commands": ["ls"]}});
    let output = json!({"type": "shell_call_output", "call_id": "c1", "output": [{"stdout": "a"}]});
    let run = reply(&[done(0, &call), done(1, &output)]).end().read();
    assert_eq!((run.calls(), run.stop_reason()), (json!([]), json!("end_turn")));
    assert_eq!(run.each("tool_result", "/result/tool_use_id"), run.each("tool_executing", "/tool_use_id"));
    assert_eq!(run.one("tool_result")["name"], "shell_call");
}

#[test]
fn a_server_tool_runs_and_ends_at_its_done_item_or_in_the_final_output() {
    let kinds = "web_search_call file_search_call code_interpreter_call image_generation_call mcp_call mcp_list_tools";
    for (kind, status) in kinds.split(' ').zip(["completed", "failed"].into_iter().cycle()) {
        let item = json!({"type": kind, "id": "s1", "status": status});
        for frame in [done(0, &item), responses_item("added", 0, item.clone())] {
            let run = reply(&[frame, completed(json!([item]))]).read();
            assert_eq!(run.outline(), "turn_start tool_executing tool_result turn_end", "{kind}");
            let result = &run.one("tool_result")["result"];
            assert_eq!(json!([result["tool_use_id"], result["is_error"]]), json!(["s1", status == "failed"]));
            assert_eq!((run.stop_reason(), run.message()), (json!("end_turn"), json!([item])));
        }
    }
}

#[test]
fn a_generated_image_is_media() {
    let item = json!({"type": "image_generation_call", "id": "s1", "output_format": "webp", "result": "AAAA"});
    let media = reply(&[done(0, &item)]).end().read().one("media");
    assert_eq!(json!([media["mime_type"], media["base64"]]), json!(["image/webp", "AAAA"]));
}

#[test]
fn compaction_and_unknown_items_go_back() {
    let items = [json!({"type": "compaction", "encrypted_content": "E"}), json!({"type": "clock_call", "id": "k"})];
    let run = reply(&[done(0, &items[0]), done(1, &items[1])]).end().read();
    assert_eq!((&*run.outline(), run.message()), ("turn_start context_compacted (clock_call) turn_end", json!(items)));
}

#[test]
fn an_approval_request_interrupts_the_run_with_an_open_question() {
    let item = json!({"type": "mcp_approval_request", "id": "a1", "name": "sell", "arguments": r#"{"n":5}"#});
    let reply = reply(&[done(0, &item), done(1, &function_call("c1", r#"{"n":1}"#))]).end();
    let asked = reply.read().one("input_required");
    assert_eq!(json!([asked["id"], asked["tool_name"], asked["input"]]), json!(["a1", "sell", {"n": 5}]));
    assert_eq!((&asked["data"], reply.read().stop_reason()), (&item, json!("interrupted")));
    assert_eq!(
        decode::<ConversationStreamEvent>(OpenaiResponses, reply.bytes()).all("human_interaction_required").len(),
        1
    );
    let view = reply.shown();
    let [question] = &view.open_questions[..] else { panic!("{view:?}") };
    assert_eq!((view.status, question.kind), (TranscriptStatus::Interrupted, OpenQuestionKind::Authorization));
    assert_eq!((&*question.key, &*question.tool_name, &*question.tool_args_json), ("a1", "sell", r#"{"n":5}"#));
}

#[test]
fn a_citation_counts_characters_of_its_own_piece_and_is_given_once() {
    let long = "é".repeat(300);
    let note = json!({"type": "url_citation", "url": "u", "title": "T", "start_index": 301, "end_index": 304});
    let added = json!({
        "type": "response.output_text.annotation.added", "output_index": 1, "content_index": 1, "annotation": note,
    });
    let second = format!("{long}雨🌊 é.");
    let pieces =
        json!([{"type": "output_text", "text": "ü"}, {"type": "output_text", "text": second, "annotations": [note]}]);
    let item = json!({"type": "message", "content": pieces});
    let start = reply(&[]).say(&[&long]).then(text(1, 0, "ü")).then(text(1, 1, &second));
    for reply in [start.clone().then(added), start] {
        assert_eq!(reply.then(done(1, &item)).end().read().cited(), json!([["u", "🌊 é"]]));
    }
}

#[test]
fn a_done_item_without_the_arguments_does_not_empty_them() {
    let event = |step: &str| format!("response.function_call_arguments.{step}");
    for sent in [
        json!({"type": event("delta"), "output_index": 0, "delta": r#"{"n":1}"#}),
        json!({"type": event("done"), "output_index": 0, "arguments": r#"{"n":1}"#}),
    ] {
        let item = function_call("c1", "");
        let run = reply(&[responses_item("added", 0, item.clone()), sent, done(0, &item)]).end().read();
        let is_reported = run.calls() == json!([]) && run.others("invalid_tool_call").len() == 1;
        assert!(is_reported || run.calls() == json!([["sky", {"n": 1}]]), "{}", run.calls());
    }
}

#[test]
fn a_done_event_without_an_item_adds_nothing_to_the_message() {
    let run = reply(&[done(0, &message("a")), done(1, &Value::Null), completed(json!([]))]).read();
    assert_eq!(run.one("turn_end")["message"], json!([message("a")]));
}

#[test]
fn done_calls_that_share_an_index_are_two_only_if_they_differ_in_more_than_their_ids() {
    for (arguments, calls) in [(r#"{"n":1}"#, 1), (r#"{"n":2}"#, 2)] {
        let (first, second) = (function_call("a", r#"{"n":1}"#), function_call("b", arguments));
        let run = reply(&[done(0, &first), done(0, &second), completed(json!([]))]).read();
        assert_eq!(run.all("tool_call").len(), calls);
    }
}
