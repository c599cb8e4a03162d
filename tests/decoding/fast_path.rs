//! The fast path must never differ from the general one.

use fastrand::Rng;
use lbstream::*;

use crate::properties::splinters;
use crate::support::*;
use crate::wire::*;

/// Each dialect's opening frame, frames with `@` for a text and `%` for a digit, and closing frames.
const DELTA_SHAPES: &[(Dialect, &str, &[&str], &[&str])] = &[
    (
        Dialect::Longbridge,
        START,
        &[
            r#"{"event":"message","workflow_run_id":"1","data":{"text":"@","type":"answer","key":"a"}}"#,
            r#"{"event":"message","data":{"text":"@","started_at":7%}}"#,
            r#"{"event":"message","data":{"started_at":"%%","key":"11","text":"@"}}"#,
            r#"{"event":"message","data":{"started_at":1e1,"key":"1%","text":"@"}}"#,
            r#"{"data":{"key":"12","type":"think","text":"@"},"event":"message"}"#,
            r#"{"event":"message","data":{"key":"12","text":@}}"#,
            r#"{"event":"message","data":{"text":"a","outputs":{"text":"@"},"type":"odd"}}"#,
            r#"{"event":"message","data":{"text":"@","type":"odd","stage_title":"t"}}"#,
        ],
        &[DONE],
    ),
    (
        Dialect::Talos,
        r#"{"type":"turn_start"}"#,
        &[r#"{"type":"text_delta","delta":"@"}"#, r#"{"delta":"@","type":"thinking_delta"}"#],
        &[r#"{"type":"turn_end"}"#],
    ),
    (
        Dialect::Rskit,
        r#"{"type":"turn_start"}"#,
        &[
            r#"{"type":"llm_stream_event","event":{"type":"text.delta","text":"@"}}"#,
            r#"{"type":"llm_stream_event","event":{"text":"@","type":"reasoning.delta"}}"#,
        ],
        &[r#"{"type":"turn_complete"}"#, r#"{"type":"complete"}"#],
    ),
    (
        Dialect::Anthropic,
        r#"{"type":"content_block_start","index":0,"content_block":{"type":"thinking"}}"#,
        &[
            r#"{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"@"}}"#,
            r#"{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"@"}  }"#,
            r#"{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"@"}}"#,
            r#"{"type":"content_block_delta","index":%,"delta":{"p":"@","type":"text_delta","text":"@"}}"#,
            r#"{"type":"content_block_stop","index":%}"#,
            r#"{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","name":"@"}}"#,
            r#"{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"@"}}"#,
        ],
        &[r#"{"type":"content_block_stop","index":1}"#, r#"{"type":"message_stop"}"#],
    ),
    (
        Dialect::OpenaiChat,
        r#"{"choices":[]}"#,
        &[
            r#"{"choices":[{"delta":{"content":"@"}}],"obfuscation":"x7"}"#,
            r#"{"choices":[{"delta":{"content":"@"}}],"p":"@"}"#,
            r#"{"id":"@","choices":[{"index":%,"delta":{"content":"@"}}],"usage":{"prompt_tokens":%}}"#,
            r#"{"id":"{ }","choices":[{"delta":{"content":{ }}}],"citations":["%"]}"#,
            r#"{"choices":[{"delta":{"tool_calls":[{"index":%,"id":"%","function":{"name":"@","arguments":"@"}}]}}]}"#,
            r#"{"choices":[{"delta":{"tool_calls":[{"index":%,"function":{"arguments":"@"}}]}}]}"#,
            r#"{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"@"}}]}}]}"#,
            r#"{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":%,"text":"@"}]}}]}"#,
            r#"{"choices":[{"delta":{"reasoning_content":"@","reasoning":"b"}}]}"#,
            r#"{"choices":[{"delta":{"reasoning":"@","reasoning_details":[1]}}]}"#,
            r#"{"choices":[{"delta":{"refusal":"@"},"finish_reason":"length"}]}"#,
            r#"{"choices":[{"delta":{"content":[{"type":"thinking","thinking":"@"}]}}]}"#,
            r#"{"choices":[{"delta":{"content":"@"}},{"index":1}]}"#,
            r#"{"choices":[{"delta":{"content":"@","tool_calls":[{"function":{"name":"f"}}]}}]}"#,
        ],
        &["[DONE]"],
    ),
    (
        Dialect::OpenaiResponses,
        r#"{"type":"response.created","response":{}}"#,
        &[
            r#"{"type":"response.output_text.delta","item_id":"@","output_index":%,"content_index":%,"delta":"@"}"#,
            r#"{"type":"response.output_text.delta","sequence_number":%,"item_id":"%","delta":"@","obfuscation":"@"}"#,
            r#"{"type":"response.refusal.delta","output_index":0,"delta":"@"}"#,
            r#"{"type":"response.reasoning_summary_text.delta","output_index":1,"summary_index":%,"delta":"@"}"#,
            r#"{"type":"response.output_item.added","output_index":%,"item":{"type":"function_call","name":"f"}}"#,
            r#"{"type":"response.function_call_arguments.delta","output_index":%,"delta":"@"}"#,
            r#"{"type":"response.output_text.done","output_index":%,"content_index":%,"text":"@"}"#,
            r#"{"type":"response.mcp_call_arguments.delta","delta":"@"}"#,
        ],
        &[r#"{"type":"response.completed","response":{}}"#],
    ),
    (
        Dialect::Gemini,
        r#"{"candidates":[]}"#,
        &[
            r#"{"candidates":[{"content":{"parts":[{"text":"@"}],"role":"@"}}],"modelVersion":"@"}"#,
            r#"{"candidates":[{"content":{"parts":[{"text":"@","thought":true}]}}],"responseId":"%"}"#,
            r#"{"candidates":[{"content":{"parts":[{"text":"@"}]}}],"usageMetadata":{"promptTokenCount":%}}"#,
            r#"{"candidates":[{"content":{"parts":[{"text":"@"}]}}],"usageMetadata":{"thoughtsTokenCount":%%,"a":[%]}}"#,
            r#"{"candidates":[{"index":%,"content":{"parts":[{"text":"@","thoughtSignature":"@"}]}}]}"#,
            r#"{"candidates":[{"content":{"parts":[{"text":"@"},{"text":"@"}]}}]}"#,
            r#"{"candidates":[{"content":{"parts":[{"text":"@"}]},"finishReason":"STOP"}]}"#,
            r#"{"candidates":[{"content":{"parts":[{"functionCall":{"name":"@"}}]}}]}"#,
        ],
        &[r#"{"candidates":[{"finishReason":"STOP"}]}"#],
    ),
    (
        Dialect::Ollama,
        r#"{"done":false}"#,
        &[
            r#"{"model":"@","created_at":"%","message":{"role":"@","content":"@"},"done":false}"#,
            r#"{"message":{"content":"@","thinking":"@"},"done":false}"#,
            r#"{"response":"@","thinking":"@","done":false}"#,
            r#"{"response":"@","message":{"content":"@"},"done":false,"eval_count":%}"#,
            r#"{"message":{"content":"@"},"done":false,"error":"@"}"#,
        ],
        &[r#"{"done":true,"done_reason":"stop"}"#],
    ),
    (
        Dialect::Bedrock,
        r#"{"messageStart":{"role":"assistant"}}"#,
        &[
            r#"{"contentBlockDelta":{"contentBlockIndex":%,"delta":{"text":"@"},"p":"@"}}"#,
            r#"{"contentBlockDelta":{"contentBlockIndex":%,"delta":{"reasoningContent":{"text":"@"}}}}"#,
            r#"{"contentBlockDelta":{"contentBlockIndex":1,"delta":{"reasoningContent":{"signature":"@"}}}}"#,
            r#"{"contentBlockStart":{"contentBlockIndex":%,"start":{"toolUse":{"name":"f"}}}}"#,
            r#"{"contentBlockDelta":{"contentBlockIndex":%,"delta":{"toolUse":{"input":"@"}},"p":"@"}}"#,
            r#"{"contentBlockStop":{"contentBlockIndex":%}}"#,
        ],
        &[r#"{"messageStop":{"stopReason":"end_turn"}}"#],
    ),
    (
        Dialect::AgUi,
        r#"{"type":"RUN_STARTED"}"#,
        &[
            r#"{"type":"TEXT_MESSAGE_CONTENT","messageId":"%","delta":"@","timestamp":%,"rawEvent":{"delta":"@"}}"#,
            r#"{"type":"TEXT_MESSAGE_CHUNK","messageId":"%","role":"@","delta":"@"}"#,
            r#"{"type":"TEXT_MESSAGE_CHUNK","delta":"@","subagentRunId":"@"}"#,
            r#"{"type":"REASONING_MESSAGE_CONTENT","messageId":"%","delta":"@"}"#,
            r#"{"type":"TOOL_CALL_CHUNK","toolCallId":"%","toolCallName":"@","delta":"@"}"#,
            r#"{"type":"TOOL_CALL_CHUNK","delta":"@"}"#,
            r#"{"type":"TOOL_CALL_ARGS","toolCallId":"%","delta":"@"}"#,
            r#"{"type":"TOOL_CALL_RESULT","toolCallId":"%"}"#,
        ],
        &[r#"{"type":"RUN_FINISHED"}"#],
    ),
];

/// Few values, so that members often have the same one; now and then, one that may break the frame.
fn filled(shape: &str, random: &mut Rng) -> String {
    let value = |c: char| match c {
        '%' => ["0", "0", "0", "1", "1", "2"][random.usize(..6)].to_owned(),
        '@' if random.u8(..8) == 0 => splinters(random),
        '@' => ["a", "a", "b", "", "{}", "text"][random.usize(..6)].to_owned(),
        _ => c.to_string(),
    };
    shape.chars().map(value).collect()
}

/// The frame with the keys of every object sorted, which moves most of them.
fn with_keys_moved(frame: String) -> String {
    serde_json::from_str::<serde_json::Value>(&frame).map_or(frame, |value| value.to_string())
}

/// Tabs before the first key, a different number in each frame, leave no shape to repeat.
fn with_own_spacing(dialect: Dialect, number: usize, frame: &str) -> String {
    let (before, opening) = if dialect == Dialect::Bedrock { (":", ":{") } else { ("", "{") };
    frame.replacen(opening, &format!("{before}{{{}", "\t".repeat(number + 1)), 1)
}

type Item = Result<(String, Text, bool), ErrorKind>;

/// The items, and how many frames took the fast path.
fn read<E: Model>(dialect: Dialect, frames: &[String]) -> (Vec<Item>, u64) {
    let mut decoder = Decoder::<E>::new(dialect);
    // Lines would join a frame that a splinter leaves open with the next.
    decoder.feed(&if dialect == Dialect::Bedrock { stream(dialect, frames) } else { sse(frames).into() }).unwrap();
    decoder.finish();
    let summary = |it: Decoded<E>| (it.to_json().replace('\t', ""), it.run_id, it.ends_run);
    (decoder.events().map(|item| item.map(summary).map_err(|error| error.kind())).collect(), decoder.fast_frames())
}

fn both_paths<E: Model>(dialect: Dialect, seed: u64) -> u64 {
    let mut random = Rng::with_seed(seed);
    let &(_, first, shapes, last) = DELTA_SHAPES.iter().find(|row| row.0 == dialect).expect("shapes of the dialect");
    let mut frames = vec![first.to_owned()];
    for _ in 0..4 {
        let alternating = [0; 3].map(|_| shapes[random.usize(..shapes.len())]);
        let shape_count = random.usize(1..=3);
        for _ in 0..8 {
            let frame = filled(alternating[random.usize(..shape_count)], &mut random);
            frames.push(if random.u8(..6) == 0 { with_keys_moved(frame) } else { frame });
        }
    }
    frames.extend(last.iter().map(|&frame| frame.to_owned()));
    let spaced: Vec<_> = frames.iter().enumerate().map(|(n, frame)| with_own_spacing(dialect, n, frame)).collect();
    let ((fast, fast_frames), (general, fast_frames_of_general)) =
        (read::<E>(dialect, &frames), read::<E>(dialect, &spaced));
    assert_eq!(fast_frames_of_general, 0, "{dialect}, seed {seed}");
    for place in 0..fast.len().max(general.len()) {
        assert_eq!(fast.get(place), general.get(place), "{dialect}, seed {seed}, item {place}:\n{}", frames.join("\n"));
    }
    fast_frames
}

#[test]
fn the_fast_path_agrees_with_the_general_one() {
    for &dialect in Dialect::ALL.iter().filter(|dialect| !CODING_AGENTS.contains(dialect)) {
        let conversation: u64 = (0..20).map(|seed| both_paths::<ConversationStreamEvent>(dialect, seed)).sum();
        let agent: u64 = (20..100).map(|seed| both_paths::<AgentEvent>(dialect, seed)).sum();
        assert!(conversation >= 20 && agent >= 80, "{dialect}: only {conversation} and {agent} frames were fast");
    }
}

#[test]
fn in_a_plain_reply_only_the_first_delta_of_a_block_is_slow() {
    for dialect in PROVIDERS {
        let mut reply = Reply::new(dialect).think(&["Hm. "; 20]).say(&["Rain.\n"; 20]);
        let mut blocks = 2;
        if STREAMING_CALLS.contains(&dialect) {
            reply = reply.call("c1", "sky", &[&["{\"a\":\""][..], &["x"; 18], &["\"}"]].concat());
            blocks += 1;
        }
        assert_eq!(read::<AgentEvent>(dialect, &reply.end().frames).1, blocks * 19, "{dialect}");
    }
}

#[test]
fn a_member_with_the_same_value_is_not_taken_for_the_text() {
    // The content is no string, and its text is that of the first id.
    let chunk = |id: &str| format!("{{\"id\":\"{id}\",\"choices\":[{{\"delta\":{{\"content\":{{\ndata: }}}}}}]}}");
    assert_eq!(agent(Dialect::OpenaiChat, &[chunk("{ }"), chunk("other")]).text(), "{ }{ }");
    let chunk = |id: &str| format!(r#"{{"id":"{id}","choices":[{{"delta":{{"content":"a"}}}}],"p":"{id}"}}"#);
    assert_eq!(agent(Dialect::OpenaiChat, &[chunk("a"), chunk("a"), chunk("b")]).text(), "aaa");
}
