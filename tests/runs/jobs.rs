//! Typed tools, steering, budgets and subagents.

use std::sync::mpsc;
use std::time::Duration;

use lbstream::Dialect::OpenaiChat;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;

/// It makes these calls, and then says the last text that it was sent.
pub fn calling(calls: Vec<Value>) -> ChatAgent {
    agent_on(OpenaiChat, move |chat, _| match chat.messages.len() {
        1 => written(
            OpenaiChat,
            &[
                &calls[..],
                &[json!({"type": "turn_end", "stop_reason": "tool_use", "usage": {"total_input_tokens": 10}})],
            ]
            .concat(),
        ),
        _ => says(OpenaiChat, &chat.messages.last().unwrap().parts.last().unwrap().text),
    })
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Order {
    lots: u8,
}

#[test]
fn a_typed_tool_gets_only_what_fits() {
    let mut agent = calling(
        [json!({"lots": 256}), json!({"lots": 1, "limt": 2}), json!({"lots": "7"})].map(|it| call("buy", it)).into(),
    );
    agent.add_typed_tool("buy", "", on_thread(|order: &Order| format!("{} lots", order.lots)));
    let events = events_of(agent.ask("Buy."));
    assert_eq!((all(&events, "tool_executing").len(), answer_in(&events)), (1, Some("7 lots")));
}

#[test]
fn a_job_that_runs_out_of_time_is_cancelled_and_its_late_result_kept() {
    let (sender, jobs) = mpsc::channel();
    let mut agent = calling(vec![call("pay", json!({}))]);
    agent
        .settings
        .set_tool_timeout(Duration::from_millis(1))
        .add_async_tool("pay", "", "", move |job| sender.send(job).unwrap());
    assert!(answer_in(&events_of(agent.ask("Pay."))).unwrap().contains("may have taken effect"));

    let job = jobs.recv().unwrap();
    assert!(job.is_cancelled());
    job.finish("paid");
    assert!(agent.history.request(OpenaiChat, "").unwrap().contains(r#""content":"paid""#));
}

#[test]
fn text_that_the_user_adds_joins_the_next_request() {
    let mut agent = calling(vec![call("look", json!({}))]);
    agent.add_tool("look", "", "", |_| "seen");
    let run = agent.ask("Look.");
    assert!(matches!(run.next_event(Duration::ZERO), Next::Event(_)));
    run.add_user_text("In euros.").unwrap();
    assert_eq!(answer_in(&events_of(run)), Some("In euros."));
}

#[test]
fn subagents_count_against_the_budget_and_their_depth_has_a_limit() {
    let mut agent = calling(vec![call("deeper", json!({"task": "Go on."}))]);
    for _ in 0..=DEEPEST_SUBAGENT {
        let child = agent.clone();
        agent.add_subagent("deeper", "", &child);
    }
    let events = events_of(agent.clone().ask("Dig."));
    assert!(answer_in(&events).unwrap().contains("this deep"));
    assert_eq!(events.last().unwrap()["result"]["total_usage"]["total_input_tokens"], 10 * (DEEPEST_SUBAGENT + 1));

    agent.settings.set_token_budget(25);
    assert_eq!(events_of(agent.ask("Dig.")).last().unwrap()["result"]["stop_reason"], "limit");
}
