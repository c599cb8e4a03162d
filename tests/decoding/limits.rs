//! The frame limit and the gather limit.

use lbstream::*;
use serde_json::json;

use crate::support::*;

fn gathering<E: Model>(dialect: Dialect, first: &[&str], repeated: impl Fn(usize) -> String, last: &[&str]) -> Run<E> {
    let mut decoder = Decoder::new(dialect);
    decoder.set_gather_limit(2000);
    let input = sse(first) + &sse(&(0..100).map(repeated).collect::<Vec<_>>()) + &sse(last);
    let run = Run::of(decoder, [input.as_bytes()]);
    let [error] = run.errors()[..] else { panic!("expected one error: {:?}", run.errors()) };
    assert!(error.kind() == ErrorKind::Limit && error.message().contains("gather limit of 2000 bytes"), "{error}");
    run
}

#[test]
fn an_oversized_frame_is_reported_before_it_ends() {
    let mut decoder = Decoder::<ConversationStreamEvent>::new(Dialect::Longbridge);
    decoder.set_frame_limit(DONE.len());
    decoder.feed(format!("data: {DONE} ").as_bytes()).unwrap();
    assert!(matches!(decoder.next_event(), Next::BadFrame(error) if error.message().contains("limit")));
    let run = Run::of(decoder, [format!("more\ndata: more\n\n{}", sse(&[DONE])).as_bytes()]);
    assert_eq!(run.outline(), "workflow_finished");
}

#[test]
fn arguments_past_the_limit_give_no_call() {
    let spaces = " ".repeat(50);
    let open = r#"{"choices":[{"delta":{"tool_calls":[{"function":{"name":"f","arguments":"{}"}}]}}]}"#;
    let more = |_| json!({"choices": [{"delta": {"tool_calls": [{"function": {"arguments": spaces}}]}}]}).to_string();
    assert!(gathering::<AgentEvent>(Dialect::OpenaiChat, &[open], more, &["[DONE]"]).all("tool_call").is_empty());

    let open = r#"{"type":"content_block_start","content_block":{"type":"tool_use"}}"#;
    let more = |_| {
        json!({"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": spaces}})
            .to_string()
    };
    assert!(
        gathering::<AgentEvent>(Dialect::Anthropic, &[open], more, &[r#"{"type":"content_block_stop"}"#])
            .all("tool_call")
            .is_empty()
    );
}

#[test]
fn reasoning_past_the_limit_is_still_streamed_but_gives_no_block() {
    let text = "x".repeat(50);
    let more = |_| json!({"choices": [{"delta": {"reasoning": text}}]}).to_string();
    let openai = gathering::<AgentEvent>(Dialect::OpenaiChat, &[], more, &["[DONE]"]);
    let more =
        |_| json!({"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": text}}).to_string();
    let open = r#"{"type":"content_block_start","content_block":{"type":"thinking"}}"#;
    let anthropic = gathering::<AgentEvent>(Dialect::Anthropic, &[open], more, &[r#"{"type":"message_stop"}"#]);
    for run in [openai, anthropic] {
        assert_eq!((run.all("thinking_delta").len(), run.all("reasoning_complete").len(), run.whole), (100, 0, true));
    }
}

#[test]
fn endless_open_calls_reach_the_limit() {
    let start = |n| json!({"type": "llm_stream_event", "event": {"type": "tool_use.start", "id": n}}).to_string();
    assert!(gathering::<AgentEvent>(Dialect::Rskit, &[], start, &[]).all("tool_call_started").len() < 10);
    let call = |n| json!({"type": "tool_call", "call": {"id": n}}).to_string();
    assert_eq!(
        gathering::<ConversationStreamEvent>(Dialect::Talos, &[], call, &[]).all("node_tool_use_started").len(),
        100
    );
}

#[test]
fn calls_that_finish_never_reach_it() {
    let mut decoder = Decoder::<ConversationStreamEvent>::new(Dialect::Talos);
    decoder.set_gather_limit(2000);
    let turn = [
        r#"{"type":"turn_start"}"#,
        r#"{"type":"tool_call","call":{"id":"a"}}"#,
        r#"{"type":"tool_result","result":{"tool_use_id":"a"}}"#,
    ];
    assert!(Run::of(decoder, [sse(&turn).repeat(500).as_bytes()]).errors().is_empty());
}

#[test]
fn an_answer_past_the_limit_fails_the_outcome_rather_than_shorten_it() {
    let text = |_| json!({"type": "text_delta", "delta": "x".repeat(50)}).to_string();
    let run = gathering(Dialect::Talos, &[], text, &[r#"{"type":"turn_end","stop_reason":"end_turn"}"#]);
    assert_eq!(
        (run.all("message").len(), outcome(&run).status, &*outcome(&run).answer),
        (100, ConversationStatus::Failed, "")
    );
}
