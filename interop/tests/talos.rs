//! Both directions against talos-core's own serde form.

use lbstream::{AgentEvent, Decoder, Dialect, Next};
use serde_json::{Value, json};
use talos_core::message::{AgentEvent as Talos, MessageToolResult, ReasoningBlock, StopReason, ToolCall, Usage};
use talos_core::tool::ToolProvenance;

fn every_variant() -> Vec<Talos> {
    let call = |input, provenance| Talos::ToolCall {
        call: ToolCall { id: "c1".into(), name: "read".into(), input },
        provenance,
        summary_fields: vec!["path".into()],
    };
    let usage = Usage {
        input_tokens: u32::MAX,
        output_tokens: 2,
        cache_read_tokens: 3,
        cache_write_tokens: 4,
        reasoning_tokens: 5,
    };
    let end = |stop_reason| Talos::TurnEnd { stop_reason, usage: usage.clone() };
    vec![
        Talos::TurnStart,
        Talos::TextDelta { delta: "é \"📈\"\n".into() },
        Talos::ThinkingDelta { delta: "hm".into() },
        Talos::ReasoningComplete {
            blocks: vec![
                ReasoningBlock::Thinking { text: " a\r\n".into(), signature: Some("s+/=".into()) },
                ReasoningBlock::Thinking { text: String::new(), signature: Some(String::new()) },
                ReasoningBlock::Thinking { text: "b".into(), signature: None },
                ReasoningBlock::Redacted { data: "d".into() },
                ReasoningBlock::Plain { text: "p".into() },
            ],
        },
        Talos::ToolCallStarted { name: "read".into() },
        call(json!({"path": "a", "n": u64::MAX}), ToolProvenance::Native),
        call(Value::Null, ToolProvenance::McpRemote { server: "files".into() }),
        call(json!([]), ToolProvenance::Plugin { name: "p".into(), version: String::new(), carrier: "wasm".into() }),
        Talos::ToolResult {
            result: MessageToolResult { tool_use_id: "c1".into(), content: "no".into(), is_error: true },
        },
        end(StopReason::ToolUse),
        end(StopReason::MaxTokens),
        end(StopReason::EndTurn),
        Talos::Error { message: "down".into() },
    ]
}

#[test]
fn what_talos_writes_comes_back_to_it_equal() {
    let mut decoder = Decoder::<AgentEvent>::new(Dialect::Talos);
    for theirs in every_variant() {
        let written = serde_json::to_value(&theirs).unwrap();
        decoder.feed(format!("{written}\n").as_bytes()).unwrap();
        let Next::Event(ours) = decoder.next_event() else { panic!("{written} gave no event") };
        assert_eq!(written["type"], ours.event.kind().name());
        assert_eq!(serde_json::from_str::<Talos>(&ours.to_json()).unwrap(), theirs);
    }
    decoder.finish();
    assert_eq!(decoder.next_event(), Next::End);
}

#[test]
fn talos_reads_the_sample() {
    for line in include_str!("../../samples/talos.jsonl").lines() {
        assert!(serde_json::from_str::<Talos>(line).is_ok(), "{line}");
    }
}
