//! The files in `samples/`. The properties run over this table, so a new row is tested by all of them.

use std::collections::BTreeSet;

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::json;

use crate::support::*;
use crate::wire::*;

#[derive(Clone, Copy)]
pub struct Sample {
    pub file: &'static str,
    pub dialect: Dialect,
    pub bytes: &'static [u8],
    /// It first occurs in the frame with which the run has reported its end.
    pub end_mark: &'static str,
}

macro_rules! sample {
    ($file:literal, $dialect:expr, $end_mark:expr) => {
        Sample {
            file: $file,
            dialect: $dialect,
            bytes: include_bytes!(concat!("../../samples/", $file)),
            end_mark: $end_mark,
        }
    };
}

pub const SAMPLES: [Sample; 17] = [
    sample!("longbridge.sse", Longbridge, "workflow_finished"),
    sample!("longbridge-interrupt.sse", Longbridge, "human_interaction"),
    sample!("longbridge-resumed.sse", Longbridge, "workflow_finished"),
    sample!("talos.jsonl", Talos, "end_turn"),
    sample!("rskit.jsonl", Rskit, "EndTurn"),
    sample!("anthropic.sse", Anthropic, "message_delta\","),
    sample!("openai.sse", OpenaiChat, "\"tool_calls\"}"),
    sample!("responses.sse", OpenaiResponses, "response.completed\","),
    sample!("gemini.sse", Gemini, "STOP"),
    sample!("gemini-array.json", Gemini, "STOP"),
    sample!("ollama.jsonl", Ollama, "done_reason"),
    sample!("ollama-answer.jsonl", Ollama, "done_reason"),
    sample!("bedrock.bin", Bedrock, "messageStop"),
    sample!("ag-ui.sse", AgUi, "RUN_FINISHED"),
    sample!("claude-code.jsonl", ClaudeCode, "total_cost_usd"),
    sample!("codex.jsonl", Codex, "turn.completed"),
    sample!("acp.jsonl", Acp, "stopReason"),
];

pub fn sample(file: &str) -> &'static str {
    str::from_utf8(SAMPLES.iter().find(|sample| sample.file == file).unwrap().bytes).unwrap()
}

impl Sample {
    /// The bytes, cut after each line or binary frame.
    pub fn pieces(&self) -> Vec<&'static [u8]> {
        if self.dialect != Bedrock {
            return self.bytes.split_inclusive(|&byte| byte == b'\n').collect();
        }
        binary_frames(self.bytes)
    }
}

fn binary_frames(mut rest: &[u8]) -> Vec<&[u8]> {
    let mut frames = Vec::new();
    while let Some(&len) = rest.first_chunk() {
        frames.push(rest.split_off(..rest.len().min(u32::from_be_bytes(len) as usize)).unwrap());
    }
    frames
}

/// Each frame of a stream, as bytes that can stand anywhere in one.
pub fn frames_of(dialect: Dialect, bytes: &[u8]) -> Vec<Vec<u8>> {
    if dialect == Bedrock {
        return binary_frames(bytes).into_iter().map(Into::into).collect();
    }
    if let Ok(elements) = serde_json::from_slice::<Vec<serde_json::Value>>(bytes) {
        return elements.iter().map(|element| format!("{element}\n").into()).collect();
    }
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    let end = if text.starts_with('{') { "\n" } else { "\n\n" };
    text.split(end).filter(|frame| !frame.trim().is_empty()).map(|frame| [frame, end].concat().into()).collect()
}

#[test]
fn every_dialect_has_a_sample_and_every_file_a_row() {
    for dialect in Dialect::ALL {
        assert!(SAMPLES.iter().any(|sample| sample.dialect == *dialect), "{dialect} has no sample");
    }
    let files = std::fs::read_dir("samples").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let rows: BTreeSet<_> = SAMPLES.iter().map(|sample| sample.file.to_owned()).collect();
    assert_eq!(files.filter(|file| file != "README.md").collect::<BTreeSet<_>>(), rows);
    for Sample { file, dialect, .. } in SAMPLES {
        assert!(file.starts_with(dialect.name()), "{file}");
        assert!(include_str!("../../samples/README.md").contains(&format!("| `{file}` | {dialect} |")), "{file}");
    }
}

#[test]
fn every_sample_is_whole_and_has_no_bad_frame() {
    for Sample { file, dialect, bytes, .. } in SAMPLES {
        let (conversation, agent) =
            (decode::<ConversationStreamEvent>(dialect, bytes), decode::<AgentEvent>(dialect, bytes));
        assert!(conversation.whole && conversation.errors().is_empty(), "{file}");
        assert!(agent.whole && agent.errors().is_empty(), "{file}");
    }
}

#[test]
fn one_reply_reads_the_same_in_five_dialects() {
    let same_reply = |sample: &&Sample| matches!(sample.dialect, OpenaiResponses | Gemini | Ollama | Bedrock | AgUi);
    for &Sample { file, dialect, bytes, .. } in
        SAMPLES.iter().filter(same_reply).filter(|it| !it.file.contains("answer"))
    {
        let run = decode::<AgentEvent>(dialect, bytes);
        assert_eq!(run.thinking(), "The filing has the revenue, but the price needs the quote tool.", "{file}");
        assert_eq!(run.text(), "Acme’s revenue rose 12% to €4.1 billion. I will fetch the price.", "{file}");
        assert_eq!(run.calls(), json!([["get_quote", {"symbol": "ACME.US"}]]), "{file}");
        let cited = match dialect {
            Ollama | AgUi => json!([]),
            _ => json!([["https://example.com/acme/q3", "Acme’s revenue rose 12% to €4.1 billion."]]),
        };
        assert_eq!(run.cited(), cited, "{file}");
        let end = run.one("turn_end");
        assert_eq!(json!([end["stop_reason"], end["dialect"]]), json!(["tool_use", dialect.name()]), "{file}");
        let totals = json!([end["usage"]["total_input_tokens"], end["usage"]["total_output_tokens"]]);
        assert_eq!(totals, json!([120, 48]), "{file}");
        assert_eq!(end["message"].to_string().contains("c2lnbmVk"), dialect != Ollama, "{file}");
    }
}

fn bedrock_sample() -> Vec<u8> {
    stream(Bedrock, &include_str!("../data/bedrock_frames.jsonl").lines().collect::<Vec<_>>())
}

#[test]
fn the_bedrock_sample_equals_its_readable_source() {
    assert_eq!(bedrock_sample(), include_bytes!("../../samples/bedrock.bin"));
}

#[test]
#[ignore = "writes samples/bedrock.bin"]
fn remake_the_bedrock_sample() {
    std::fs::write("samples/bedrock.bin", bedrock_sample()).unwrap();
}
