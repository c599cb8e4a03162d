//! What a turn gathers counts against one limit.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

fn read_within(limit: usize, reply: &Reply) -> Run<AgentEvent> {
    let mut decoder = Decoder::new(reply.dialect);
    decoder.set_gather_limit(limit);
    Run::of(decoder, [&reply.bytes()[..]])
}

fn error_kinds(run: &Run<AgentEvent>) -> Vec<ErrorKind> {
    run.errors().iter().map(|error| error.kind()).collect()
}

#[test]
fn a_long_answer_costs_only_the_message() {
    let piece = "x".repeat(100);
    for dialect in PROVIDERS {
        let reply = Reply::new(dialect).say(&[piece.as_str(); 50]).end();
        let run = read_within(4000, &reply);
        assert_eq!((run.text().len(), run.message(), error_kinds(&run)), (5000, Value::Null, vec![]), "{dialect}");
        assert_eq!(run.stop_reason(), "end_turn");
        assert!(read_within(20_000, &reply).message().to_string().contains(&piece.repeat(50)), "{dialect}");
    }
}

#[test]
fn long_arguments_give_one_bad_frame_and_no_call() {
    let long = "x".repeat(5000);
    for dialect in PROVIDERS {
        let run = read_within(4000, &Reply::new(dialect).call("c1", "save", &[r#"{"a":""#, &long, r#""}"#]).end());
        assert_eq!((run.calls(), run.message(), error_kinds(&run)), (json!([]), Value::Null, vec![ErrorKind::Limit]));
        assert!(run.why_invalid().contains("limit"), "{dialect}");
    }
}

#[test]
fn endless_calls_give_one_bad_frame_and_then_no_event() {
    for dialect in PROVIDERS {
        let calls = |count| {
            let reply = (0..count).fold(Reply::new(dialect), |reply, n| reply.call(&format!("c{n}"), "f", &["{}"]));
            read_within(4000, &reply.end())
        };
        let run = calls(40);
        assert_eq!((run.message(), error_kinds(&run)), (Value::Null, vec![ErrorKind::Limit]), "{dialect}");
        assert_eq!(calls(80).outline(), run.outline(), "{dialect}");
    }
}

#[test]
fn unknown_blocks_count_too() {
    let block = |dialect, n: usize| match dialect {
        Anthropic => json!({"type": "content_block_start", "index": n, "content_block": {"type": "hologram"}}),
        OpenaiResponses => responses_item("done", n, json!({"type": "hologram"})),
        Gemini => gemini_part(json!({"hologram": {}})),
        _ => json!({"contentBlockStart": {"contentBlockIndex": n, "start": {"hologram": {}}}}),
    };
    for dialect in [Anthropic, OpenaiResponses, Gemini, Bedrock] {
        let blocks = |count| {
            read_within(4000, &(0..count).map(|n| block(dialect, n)).fold(Reply::new(dialect), Reply::then).end())
        };
        assert_eq!(error_kinds(&blocks(40)), [ErrorKind::Limit], "{dialect}");
        assert_eq!(blocks(80).outline(), blocks(40).outline(), "{dialect}");
    }
}
