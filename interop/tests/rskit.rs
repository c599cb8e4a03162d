//! rskit's real agent loop, and its real types, through the adapter.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures::StreamExt;
use lbstream::{AgentEvent, Decoder, Dialect, Next, Transcript, TranscriptStatus};
use lbstream_interop::to_json;
use rskit_agent::{Agent, AgentConfig, AgentEvent as Rskit};
use rskit_ai::{ToolUseBlock, Usage, text_content};
use rskit_errors::AppError;
use rskit_llm::types::{AssistantMessage, user};
use rskit_llm::{CompletionRequest, CompletionResponse};
use rskit_tool::{Context, Registry, ToolInput, from_fn, text_result};
use serde_json::{Value, json};

/// Gives its messages in turn, then fails.
struct Scripted(Mutex<std::vec::IntoIter<AssistantMessage>>);

impl rskit_provider::Provider for Scripted {
    fn name(&self) -> &'static str {
        "scripted"
    }
}

#[async_trait]
impl rskit_provider::RequestResponse<CompletionRequest, CompletionResponse> for Scripted {
    async fn execute(&self, request: CompletionRequest) -> Result<CompletionResponse, AppError> {
        rskit_llm::Provider::complete(self, request).await
    }
}

#[async_trait]
impl rskit_llm::Provider for Scripted {
    async fn complete(&self, _: CompletionRequest) -> Result<CompletionResponse, AppError> {
        let message = self.0.lock().unwrap().next().ok_or_else(|| AppError::connection_failed("the script"))?;
        let usage = Usage { input_tokens: 10, output_tokens: 4, cached_tokens: 3, reasoning_tokens: 1 };
        Ok(CompletionResponse { message, model: "scripted".into(), usage, stop_reason: None })
    }
}

/// Runs the agent on the first `turns` of: a call to `double`, then the answer.
async fn run_agent(turns: usize, max_turns: u32) -> Vec<Rskit> {
    let call =
        ToolUseBlock { id: "c1".into(), name: "double".into(), input: json!({"n": 21}).as_object().unwrap().clone() };
    let mut script = vec![
        AssistantMessage { content: text_content("One moment. "), tool_calls: vec![call], usage: None },
        AssistantMessage { content: text_content("It is 42."), ..Default::default() },
    ];
    script.truncate(turns);
    let tools = Registry::new();
    let double = |_: Context, input: HashMap<String, i64>| async move {
        Ok(text_result(&format!("doubled: {}", input["n"] * 2)))
    };
    tools.register(from_fn("double", "Doubles n", double).unwrap()).unwrap();
    let config = AgentConfig { tools: Some(Arc::new(tools)), max_turns, ..Default::default() };
    Agent::new(Arc::new(Scripted(Mutex::new(script.into_iter()))), config)
        .stream(vec![user("Double 21")])
        .collect()
        .await
}

fn decode(events: &[Rskit]) -> (Vec<Value>, Transcript) {
    let mut decoder = Decoder::<AgentEvent>::new(Dialect::Rskit);
    events.iter().for_each(|event| decoder.feed(format!("{}\n", to_json(event)).as_bytes()).unwrap());
    let (mut ours, mut transcript) = (Vec::new(), Transcript::new());
    loop {
        match decoder.next_event() {
            Next::Event(decoded) => {
                transcript.push_agent_event(&decoded);
                ours.push(serde_json::to_value(decoded.event).unwrap());
            }
            Next::BadFrame(error) => panic!("{error}"),
            _ => return (ours, transcript),
        }
    }
}

#[tokio::test]
async fn a_real_run_with_a_tool_call() {
    let (events, transcript) = decode(&run_agent(2, 5).await);
    let kinds: Vec<_> = events.iter().map(|event| event["type"].as_str().unwrap()).collect();
    assert_eq!(kinds.join(" "), "turn_start text_delta tool_call turn_end turn_start text_delta turn_end complete");
    assert_eq!(events[2]["call"], json!({"id": "c1", "name": "double", "input": {"n": 21}}));
    assert_eq!([&events[3]["stop_reason"], &events[6]["stop_reason"]], ["tool_use", "end_turn"]);
    let result = &events[7]["result"];
    assert!(result["messages"].to_string().contains("doubled: 42") && result["turn_count"] == 2);

    let view = transcript.view();
    assert_eq!((view.status, &*view.answer), (TranscriptStatus::Succeeded, "One moment. It is 42."));
    assert_eq!((view.usage.input_tokens, view.usage.cache_read_tokens, view.usage.reasoning_tokens), (20, 6, 2));
}

#[tokio::test]
async fn real_runs_that_end_early() {
    assert_eq!(decode(&run_agent(1, 5).await).1.view().status, TranscriptStatus::Failed);
    assert_eq!(decode(&run_agent(2, 1).await).1.view().status, TranscriptStatus::Stopped);
}

/// This version's loop never sends these four, so they are built from its types.
#[test]
fn the_variants_that_a_host_sends() {
    let (id, name) = (String::from("c1"), String::from("double"));
    let (events, _) = decode(&[
        Rskit::LlmStreamEvent { event: Arc::new(rskit_ai::stream::TextDelta { text: "hidden".into() }) },
        Rskit::ToolExecuting {
            tool_use_id: id.clone(),
            name: name.clone(),
            input: ToolInput::new(json!({"n": 1})).unwrap(),
        },
        Rskit::ToolComplete {
            tool_use_id: id.clone(),
            name: name.clone(),
            result: Some(text_result("2")),
            error: None,
        },
        Rskit::ToolComplete { tool_use_id: id, name, result: None, error: Some("timed out".into()) },
        Rskit::ContextCompacted { old_tokens: 9, new_tokens: 3 },
    ]);
    assert_eq!([&events[0]["type"], &events[0]["data"]["name"]], ["other", "text.delta"]);
    assert_eq!(events[1], json!({"type": "tool_executing", "tool_use_id": "c1", "name": "double", "input": {"n": 1}}));
    assert_eq!(events[2]["result"], json!({"tool_use_id": "c1", "content": "2", "is_error": false}));
    assert_eq!(events[3]["result"], json!({"tool_use_id": "c1", "content": "timed out", "is_error": true}));
    assert_eq!(events[4], json!({"type": "context_compacted", "old_tokens": 9, "new_tokens": 3}));
}
