//! Any run, read as Longbridge's events.

#[cfg(all(unix, feature = "client"))]
use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use lbstream::Dialect::OpenaiChat;
use lbstream::*;
use serde_json::json;

use crate::jobs::calling;
use crate::support::*;

/// The same seed gives the same run.
fn random_run(seed: u64) -> EventStream<AgentEvent> {
    let mut random = Rng::with_seed(seed);
    let mut agent = agent_on(OpenaiChat, move |chat, _| {
        let mut events = Vec::new();
        events.extend(random.bool().then(|| json!({"type": "thinking_delta", "delta": "Hm."})));
        events.extend(random.bool().then(|| text("So.")));
        match random.usize(..8) {
            _ if chat.instructions.contains("Summarise") => return says(OpenaiChat, "Little."),
            0 => return written(OpenaiChat, &[error("context_overflow", "too long")]),
            1 => events.push(error("quota", "No credit.")),
            2 => events.push(end("max_tokens")),
            3 | 4 => events.push(end("end_turn")),
            _ => events.extend([
                call(["look", "pay", "child", "none"][random.usize(..4)], json!({"task": "Go."})),
                end("tool_use"),
            ]),
        }
        written(OpenaiChat, &events)
    });
    let mut child = calling(vec![call("look", json!({}))]);
    child.add_tool("look", "", "", |_| "seen");
    agent
        .add_tool("look", "", "", |_| "seen")
        .add_tool("pay", "", "", |_| ToolOutput::error("no"))
        .add_subagent("child", "", &child);
    agent.settings.set_tool_policy("pay", ToolPolicy::Ask);
    agent.history.add_user_text("Before.").and_then(|()| agent.history.add_model_text("Yes.")).unwrap();
    agent.history.add_user_text("Now?").unwrap();
    agent.client.run(&agent.history, &agent.settings)
}

fn as_conversation(run: EventStream<AgentEvent>) -> Vec<ConversationStreamEvent> {
    let (run, mut events) = (run.into_conversation_events(), Vec::new());
    while let Next::Event(decoded) = run.next_event(Duration::MAX) {
        if let ConversationStreamEvent::HumanInteractionRequired(paused) = &decoded.event {
            run.add_approval(&paused.interrupt.as_ref().unwrap().interactions[0].interrupt_id, true).unwrap();
        }
        events.push(decoded.event);
    }
    events
}

fn gist(mut transcript: Transcript) -> String {
    transcript.finish();
    let view = transcript.view();
    let steps: Vec<_> = view
        .steps
        .iter()
        .map(|step| (step.kind, step.status, &step.result, &step.error, step.children.len()))
        .collect();
    format!("{:?} {:?} {steps:?}", view.status, view.answer)
}

#[test]
fn both_models_show_the_same_run() {
    for seed in 0..200 {
        let (mut of_agent, mut of_conversation, run) = (Transcript::new(), Transcript::new(), random_run(seed));
        while let Next::Event(decoded) = run.next_event(Duration::MAX) {
            if let AgentEvent::InputRequired(question) = &decoded.event {
                run.add_approval(&question.id, true).unwrap();
            }
            of_agent.push_agent_event(&decoded);
        }
        as_conversation(random_run(seed)).iter().for_each(|event| of_conversation.push(event));
        assert_eq!(gist(of_conversation), gist(of_agent), "seed {seed}");
    }
}

/// The kinds for which this column of the table in the docs names a cause.
#[cfg(all(unix, feature = "client"))]
fn promised(column: usize) -> BTreeSet<&'static str> {
    let table = include_str!("../../docs/events.md").split("| Kind | In a provider's run |").nth(1).unwrap();
    let rows =
        table.lines().skip(2).take_while(|line| line.starts_with('|')).map(|line| line.split('|').collect::<Vec<_>>());
    let kinds = |row: &Vec<&'static str>| row[1].split('`').skip(1).step_by(2).collect::<Vec<_>>();
    assert_eq!(rows.clone().flat_map(|row| kinds(&row)).count(), 23);
    rows.filter(|row| !row[column].trim().starts_with("Never")).flat_map(|row| kinds(&row)).collect()
}

/// It plays a coding agent that says all that it can.
#[cfg(all(unix, feature = "client"))]
fn coding_agents_prompt() -> EventStream<AgentEvent> {
    let script = r#"read -r _; echo '{"id":1,"result":{"protocolVersion":1}}'; read -r _; echo '{"id":2,"result":{"sessionId":"s"}}'
        read -r _; cat tests/data/acp_everything.jsonl; read -r _; echo '{"id":3,"result":{"stopReason":"end_turn"}}'"#;
    client::AcpAgent::start(&client::Program::new(["sh", "-c", script])).unwrap().prompt("Go.")
}

#[test]
#[cfg(all(unix, feature = "client"))]
fn the_table_in_the_docs_is_true() {
    let kinds_in = |runs: Vec<_>| {
        runs.into_iter().flat_map(as_conversation).map(|event| event.kind().name()).collect::<BTreeSet<_>>()
    };
    assert_eq!(kinds_in(vec![coding_agents_prompt()]), promised(3));

    let mut parent = agent_on(OpenaiChat, |chat, _| {
        let (status, body) = if has_result(chat) {
            says(OpenaiChat, "Done.")
        } else {
            written(OpenaiChat, &[call("coder", json!({})), end("tool_use")])
        };
        (status, body.replacen("\n\n", "\n\ndata: {\"type\":\"ping\"}\n\n", 1))
    });
    parent.settings.add_async_tool("coder", "", "", |job| job.delegate(coding_agents_prompt()));
    parent.history.add_user_text("Go.").unwrap();
    assert_eq!(
        kinds_in((0..100).map(random_run).chain([parent.client.run(&parent.history, &parent.settings)]).collect()),
        promised(2)
    );
}
