//! Seeded properties, over the samples and over damaged and invented streams.

use std::fmt::Debug;

use fastrand::Rng;
use lbstream::*;

use crate::support::*;

/// Pieces that break JSON or framing, or that pose as the end of a delta.
const SPLINTERS: &[&str] = &[
    "a",
    "é",
    "📈",
    " ",
    "12",
    "null",
    "\"",
    "\\",
    "\\\"",
    "\\n",
    "\\u0041",
    "\\u0000",
    "\\ud83d",
    "\\udcc8",
    "\t",
    "\0",
    "}",
    "{",
    ",",
    ":",
    "\",\"type\":\"think",
    "\",\"text\":\"",
    "\",\"p\":\"x",
    "type",
    "answer",
];

fn splinters(random: &mut Rng) -> String {
    (0..random.usize(..3)).map(|_| SPLINTERS[random.usize(..SPLINTERS.len())]).collect()
}

/// A sample with lines dropped, doubled, moved or scratched.
fn damaged(random: &mut Rng) -> (Dialect, Vec<u8>) {
    let (dialect, sample) = SAMPLES[random.usize(..SAMPLES.len())];
    let mut lines: Vec<Vec<u8>> = sample.split_inclusive('\n').map(Into::into).collect();
    for _ in 0..random.usize(..6) {
        let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
        match random.u8(..5) {
            0 => drop(lines.remove(at)),
            1 => lines.insert(at, lines[other].clone()),
            2 => lines.swap(at, other),
            3 => lines[at].insert(0, random.u8(..)),
            _ => {
                let place = random.usize(..lines[at].len());
                lines[at].splice(place..place, splinters(random).into_bytes());
            }
        }
    }
    (dialect, lines.concat())
}

fn any_cutting<E: Model + PartialEq + Debug>(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let (dialect, bytes) = damaged(&mut random);
    let (mut pieces, mut rest) = (Vec::new(), &bytes[..]);
    while !rest.is_empty() {
        pieces.push(rest.split_off(..random.usize(..=rest.len().min(1 << (seed % 9)))).unwrap());
    }
    assert_eq!(Run::<E>::of(Decoder::new(dialect), pieces), decode(dialect, &bytes), "seed {seed}");
}

#[test]
fn any_cutting_gives_the_same_events() {
    (0..200).for_each(any_cutting::<ConversationStreamEvent>);
    (200..400).for_each(any_cutting::<AgentEvent>);
}

fn round_trip<E: Model + PartialEq + Debug>(dialect: Dialect, bytes: &[u8]) {
    for decoded in decode::<E>(dialect, bytes).items.into_iter().flatten() {
        let json = decoded.to_json();
        assert!(!json.contains(['\n', '\r']));
        assert_eq!(Decoded::<E>::from_json(&json).unwrap().event, decoded.event, "{json}");
    }
}

#[test]
fn json_reads_back_to_an_equal_event() {
    let every_field = [
        (Dialect::Longbridge, include_bytes!("../data/conversation_fields.jsonl").to_vec()),
        (Dialect::Talos, include_bytes!("../data/agent_fields.jsonl").to_vec()),
        (Dialect::Longbridge, b"data: {\"event\":\"x\",\"data\":[1,\ndata: 2]}".to_vec()),
    ];
    for (dialect, bytes) in (0..200).map(|seed| damaged(&mut Rng::with_seed(seed))).chain(every_field) {
        round_trip::<ConversationStreamEvent>(dialect, &bytes);
        round_trip::<AgentEvent>(dialect, &bytes);
    }
}

/// Each dialect's opening frame, delta shapes with `@` for the text and `%` for a digit, and closing frames.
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
            r#"{"choices":[{"delta":{"reasoning_content":"@","reasoning":"b"}}]}"#,
            r#"{"choices":[{"delta":{"reasoning":"@","reasoning_details":[1]}}]}"#,
            r#"{"choices":[{"delta":{"refusal":"@"},"finish_reason":"length"}]}"#,
            r#"{"choices":[{"delta":{"content":[{"type":"thinking","thinking":"@"}]}}]}"#,
            r#"{"choices":[{"delta":{"content":"@"}},{"index":1}]}"#,
            r#"{"choices":[{"delta":{"content":"@","tool_calls":[{"function":{"name":"f"}}]}}]}"#,
        ],
        &["[DONE]"],
    ),
];

fn both_paths<E: Model + PartialEq + Debug>(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let (dialect, first, shapes, last) = DELTA_SHAPES[random.usize(..DELTA_SHAPES.len())];
    let mut frames = vec![first.to_owned()];
    for _ in 0..5 {
        let shape = shapes[random.usize(..shapes.len())];
        frames.extend((0..5).map(|_| {
            shape.replace('%', ["0", "1", "2", "-"][random.usize(..4)]).replace('@', &splinters(&mut random))
        }));
    }
    frames.extend(last.iter().map(|&frame| frame.to_owned()));
    // Spacing that differs from frame to frame leaves no shape to repeat.
    let spaced: Vec<_> =
        frames.iter().enumerate().map(|(n, frame)| frame.replacen('{', ["{\t", "{\t\t"][n % 2], 1)).collect();
    let summary = |frames: &[String]| {
        let items = decode::<E>(dialect, sse(frames)).items.into_iter();
        items
            .map(|item| item.map(|it| (it.to_json().replace('\t', ""), it.ends_run)).map_err(|error| error.kind()))
            .collect::<Vec<_>>()
    };
    assert_eq!(summary(&frames), summary(&spaced), "seed {seed}: {frames:#?}");
}

#[test]
fn the_fast_path_agrees_with_the_general_one() {
    (0..1000).for_each(both_paths::<ConversationStreamEvent>);
    (1000..2000).for_each(both_paths::<AgentEvent>);
}

fn prefixes<E: Model + PartialEq + Debug>(dialect: Dialect, sample: &str, reports_end: &str) {
    let all = decode::<E>(dialect, sample).events();
    let end_reported_at = sample.find(reports_end).map(|at| at + sample[at..].find('\n').unwrap()).unwrap();
    // A provider's turn also ends with the input, once it has a stop reason; its usage is then not final.
    let ends_with_input = matches!(dialect, Dialect::Anthropic | Dialect::OpenaiChat);
    let near_a_line_end = |&len: &usize| {
        len % 29 == 0 || sample.as_bytes()[len.saturating_sub(2)..].iter().take(4).any(|&byte| byte == b'\n')
    };
    for len in (0..=sample.len()).filter(|len| sample.len() < 4000 || near_a_line_end(len)) {
        let run = decode::<E>(dialect, &sample.as_bytes()[..len]);
        assert_eq!(run.whole, len >= end_reported_at, "{dialect:?} cut at {len}");
        assert!(run.errors().len() <= 1);
        let before_the_end: Vec<_> = run
            .items
            .iter()
            .flatten()
            .filter(|it| !it.to_json().contains("invalid_tool_call"))
            .map(|it| it.event.clone())
            .collect();
        assert!(all.starts_with(&before_the_end) || (ends_with_input && run.whole), "{dialect:?} cut at {len}");
    }
}

#[test]
fn a_prefix_gives_a_prefix_and_is_never_whole_too_early() {
    let ends = [
        "workflow_finished",
        "human_interaction",
        "workflow_finished",
        "end_turn",
        "EndTurn",
        "message_delta\",",
        "\"tool_calls\"}",
    ];
    for ((dialect, sample), reports_end) in SAMPLES.into_iter().zip(ends) {
        prefixes::<ConversationStreamEvent>(dialect, sample, reports_end);
        prefixes::<AgentEvent>(dialect, sample, reports_end);
    }
}

#[test]
fn a_transcript_may_be_saved_and_loaded_after_any_event() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let (dialect, bytes) = damaged(&mut random);
        let events = decode::<ConversationStreamEvent>(dialect, bytes).events();
        let (mut straight, mut reloaded) = (Transcript::new(), Transcript::new());
        let pause = random.usize(..=events.len());
        for (n, event) in events.iter().enumerate() {
            // Loading ends the stream of a run that is over, and forgets the title of a stage to come.
            if n == pause
                && reloaded.view().status == TranscriptStatus::Running
                && reloaded.view().stage_title.is_empty()
            {
                reloaded = Transcript::from_json(&reloaded.to_json()).unwrap();
            }
            straight.push(event);
            reloaded.push(event);
        }
        assert_eq!(reloaded.to_json(), straight.to_json(), "seed {seed}");
        assert_eq!(Transcript::from_json(&straight.to_json()).unwrap().to_json(), straight.to_json());
    }
}
