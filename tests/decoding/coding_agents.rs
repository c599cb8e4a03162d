//! Claude Code, Codex and ACP.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::samples::sample;
use crate::support::*;
use crate::wire::{CODING_AGENTS, stream};

fn sample_of(dialect: Dialect) -> &'static str {
    sample(&format!("{dialect}.jsonl"))
}

fn read(dialect: Dialect, frames: &[Value]) -> Run<AgentEvent> {
    decode(dialect, stream(dialect, frames))
}

fn ending(run: &Run<AgentEvent>) -> Value {
    let last = run.json().pop().unwrap();
    if last["type"] == "error" { json!("error") } else { last["result"]["stop_reason"].clone() }
}

#[test]
fn one_piece_of_work_reads_the_same_from_all_three() {
    for dialect in CODING_AGENTS {
        let run = decode::<AgentEvent>(dialect, sample_of(dialect));
        assert_eq!(run.text(), "I will mend the loop.\n\nThe loop read one item too many.", "{dialect}");
        assert_eq!(run.one("complete")["result"]["answer"], "The loop read one item too many.");
        assert_eq!(run.one("turn_start")["chat_uid"], "session-1");
        assert_eq!(run.calls(), json!([]), "the agent runs its own tools");

        let view = shown(dialect, sample_of(dialect));
        assert_eq!((view.status, &*view.answer), (TranscriptStatus::Succeeded, &*run.text()));
        assert_eq!(view.plan_entries[0].content, "Mend the loop");
        let step = view.steps.last().unwrap();
        let details = step.details.as_ref().unwrap();
        assert_eq!((step.status, details.kind), (StepStatus::Succeeded, ToolKind::Edit), "{dialect}");
        assert_eq!(details.locations[0].path, "src/total.c");
        if dialect != Codex {
            assert_eq!([&*details.diffs[0].old_text, &*details.diffs[0].new_text], ["i <= count", "i < count"]);
            assert_eq!(run.one("input_required")["tool_use_id"], "t1");
        }
    }
}

#[test]
fn a_warning_is_skipped_but_a_broken_frame_fails_the_run() {
    for dialect in CODING_AGENTS {
        let text = sample_of(dialect);
        let noisy = format!("Update available\n{}", text.replace('\n', "\r\n[warn] slow\n"));
        assert_eq!(decode::<AgentEvent>(dialect, noisy).json(), decode::<AgentEvent>(dialect, text).json());
        let broken = text.replacen("the loop.\"", "the loop.", 1);
        assert_eq!(ending(&decode(dialect, &broken)), "error", "{dialect}");
        assert!(decode::<AgentEvent>(dialect, "not found\n").errors()[0].message().contains("no line starts with `{`"));
    }
}

#[test]
fn claude_codes_result_decides_the_ending() {
    for (result, expected) in [
        (json!({"subtype": "success", "stop_reason": "tool_use"}), "end_turn"),
        (json!({"subtype": "success", "stop_reason": "max_tokens"}), "max_tokens"),
        (json!({"subtype": "success", "is_error": true, "result": "Not signed in"}), "error"),
        (json!({"subtype": "success", "terminal_reason": "hook_stopped"}), "other"),
        (json!({"subtype": "error_during_execution", "terminal_reason": "aborted_tools"}), "cancelled"),
        (json!({"subtype": "error_max_turns", "is_error": true}), "limit"),
        (json!({"subtype": "new"}), "error"),
    ] {
        let mut result = result;
        result["type"] = json!("result");
        assert_eq!(ending(&read(ClaudeCode, std::slice::from_ref(&result))), expected, "{result}");
    }
}

#[test]
fn each_run_of_a_session_has_its_own_cost() {
    let result =
        |total: f64| json!({"type": "result", "subtype": "success", "session_id": "s", "total_cost_usd": total});
    assert_eq!(read(ClaudeCode, &[result(0.25), result(1.0)]).each("turn_end", "/usage/cost"), json!([0.25, 0.75]));
}

#[test]
fn a_subagents_text_is_no_answer_and_its_calls_are_children() {
    let message = |kind: &str, parent: Value, block: Value| json!({"type": kind, "parent_tool_use_id": parent, "message": {"content": [block]}});
    let frames = [
        message("assistant", json!(null), json!({"type": "tool_use", "id": "a", "name": "Task"})),
        message("assistant", json!("a"), json!({"type": "text", "text": "aside"})),
        message("assistant", json!("a"), json!({"type": "tool_use", "id": "b", "name": "Read"})),
        message("user", json!("a"), json!({"type": "tool_result", "tool_use_id": "b"})),
        message("user", json!(null), json!({"type": "tool_result", "tool_use_id": "a"})),
        json!({"type": "result", "subtype": "success", "result": "Done."}),
    ];
    let view = shown(ClaudeCode, stream(ClaudeCode, &frames));
    let children: Vec<_> = view.steps[0].children.iter().map(|child| (&*child.name, child.status)).collect();
    assert_eq!((&*view.answer, view.steps.len(), children), ("Done.", 1, vec![("Read", StepStatus::Succeeded)]));
}

#[test]
fn only_a_failed_turn_fails_a_codex_run() {
    let (start, retry) = (json!({"type": "turn.started"}), json!({"type": "error", "message": "Reconnecting 1/5"}));
    assert_eq!(ending(&read(Codex, &[start.clone(), retry.clone(), json!({"type": "turn.completed"})])), "end_turn");
    assert!(!read(Codex, &[start, retry]).whole);
    assert_eq!(
        read(Codex, &[json!({"type": "turn.failed", "error": {"message": "no"}})]).one("error")["message"],
        "no"
    );
}

#[test]
fn an_acp_error_fails_the_run_unless_it_is_of_a_later_request() {
    let content = json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Hi"}});
    let with_error = |id: i64| {
        let error = json!({"id": id, "error": {"code": -32000, "message": "Sign in"}});
        read(
            Acp,
            &[
                json!({"id": 2, "result": {"sessionId": "s"}}),
                json!({"method": "session/update", "params": {"update": content}}),
                error,
            ],
        )
    };
    assert_eq!(with_error(3).one("error")["cause"], "auth");
    assert!(with_error(4).all("error").is_empty() && !with_error(4).whole);
}

#[test]
fn a_last_line_that_comes_twice_makes_no_second_run() {
    for dialect in CODING_AGENTS {
        let text = sample_of(dialect);
        let repeated = format!("{text}{}\n", text.lines().last().unwrap());
        assert_eq!(decode::<AgentEvent>(dialect, repeated).json(), decode::<AgentEvent>(dialect, text).json());
    }
}

#[test]
fn a_message_of_claude_code_that_contradicts_its_deltas_fails_the_run() {
    let streamed = |event| json!({"type": "stream_event", "event": event});
    let delta = |text| streamed(crate::wire::anthropic_delta(0, json!({"type": "text_delta", "text": text})));
    for (whole, expected) in [("Do sell.", "end_turn"), ("Do sell. Now.", "end_turn"), ("Do not sell.", "error")] {
        let frames = [
            streamed(json!({"type": "message_start", "message": {"id": "m"}})),
            streamed(json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text"}})),
            delta("Do "),
            delta("sell."),
            json!({"type": "assistant", "message": {"id": "m", "content": [{"type": "text", "text": whole}]}}),
            json!({"type": "result", "subtype": "success"}),
        ];
        assert_eq!(ending(&read(ClaudeCode, &frames)), expected, "{whole}");
    }
}

#[test]
fn a_capture_that_was_saved_as_an_array_is_found_and_read() {
    for dialect in CODING_AGENTS {
        let array = format!("[{}]", sample_of(dialect).lines().collect::<Vec<_>>().join(",\n"));
        assert_eq!(decode::<AgentEvent>(Auto, array).json(), decode::<AgentEvent>(dialect, sample_of(dialect)).json());
    }
}

#[test]
fn an_acp_agents_subagent_context_and_commands_are_typed() {
    let updates = include_str!("../data/acp_everything.jsonl").lines().filter(|line| line.contains("session/update"));
    let lines = updates.chain([r#"{"id":3,"result":{"stopReason":"end_turn"}}"#]).collect::<Vec<_>>().join("\n");
    let run = decode::<AgentEvent>(Acp, &lines);
    assert_eq!(run.one("commands_updated")["commands"][0]["hint"], "a branch");
    assert_eq!(
        (&run.one("context_used")["size_tokens"], &run.one("complete")["result"]["total_usage"]["cost"]),
        (&json!(8000), &json!(0.25))
    );
    assert!(run.outline().contains("plan_updated context_compacting context_compacted tool_executing subagent"));
    assert!(run.each("subagent", "/event/result/content").as_array().unwrap().contains(&json!("21")));

    let view = shown(Acp, &lines);
    assert_eq!(
        (&*view.answer, &*view.steps[0].result, &*view.steps[0].children[0].name),
        ("21.", "There are 21.", "Read")
    );
}

fn claude_says(kind: &str, block: Value) -> Value {
    json!({"type": kind, "message": {"content": [block]}})
}

#[test]
fn claude_codes_tasks_are_its_plan() {
    let mut frames = Vec::new();
    let calls = [
        ("TaskCreate", json!({"subject": "Read"}), "Task #1 created", false),
        ("TaskCreate", json!({"subject": "Mend"}), "Task #2 created", false),
        ("TaskUpdate", json!({"taskId": "2", "status": "completed"}), "", false),
        ("TaskUpdate", json!({"taskId": "2", "status": "deleted"}), "", true),
        ("TaskUpdate", json!({"taskId": "1", "status": "deleted"}), "", false),
    ];
    for (id, (name, input, content, is_error)) in calls.into_iter().enumerate() {
        frames.push(claude_says("assistant", json!({"type": "tool_use", "id": id, "name": name, "input": input})));
        frames.push(claude_says(
            "user",
            json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error}),
        ));
    }
    let plans = read(ClaudeCode, &frames).all("plan_updated");
    assert_eq!((plans.len(), &plans[3]["entries"]), (4, &json!([{"content": "Mend", "status": "completed"}])));
}

#[test]
fn claude_codes_answer_is_its_structured_output_and_nothing_that_it_took_back() {
    let said = |text: &str| claude_says("assistant", json!({"type": "text", "text": text}));
    let structured = json!({"type": "result", "subtype": "success", "structured_output": {"n": 6}});
    assert_eq!(read(ClaudeCode, &[said("Here."), structured]).one("complete")["result"]["answer"], r#"{"n":6}"#);

    let mut second = said("Six.");
    second["supersedes"] = json!(["u1"]);
    let frames = [said("Sev"), second, json!({"type": "result", "subtype": "success", "result": "Six."})];
    assert_eq!(shown(ClaudeCode, stream(ClaudeCode, &frames)).answer, "Six.");
}
