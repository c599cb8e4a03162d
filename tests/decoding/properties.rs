//! Seeded properties, over the samples and over damaged and invented streams.

use fastrand::Rng;
use lbstream::*;

use crate::samples::*;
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

pub fn splinters(random: &mut Rng) -> String {
    (0..random.usize(..3)).map(|_| SPLINTERS[random.usize(..SPLINTERS.len())]).collect()
}

/// A sample with lines or binary frames dropped, doubled, moved or scratched.
fn damaged(random: &mut Rng) -> (Dialect, Vec<u8>) {
    let sample = SAMPLES[random.usize(..SAMPLES.len())];
    let dialect = if random.u8(..4) == 0 { Dialect::Auto } else { sample.dialect };
    let mut lines: Vec<Vec<u8>> = sample.pieces().into_iter().map(Into::into).collect();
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

fn any_cutting<E: Foldable>(seed: u64) {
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

fn round_trip<E: Foldable>(dialect: Dialect, bytes: &[u8]) {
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

/// Every sample as it is, and then some that are damaged.
fn streams(damaged_count: u64) -> impl Iterator<Item = (String, Dialect, Vec<u8>)> {
    let samples = SAMPLES.into_iter().map(|sample| (sample.file.to_owned(), sample.dialect, sample.bytes.to_vec()));
    samples.chain((0..damaged_count).map(|seed| {
        let (dialect, bytes) = damaged(&mut Rng::with_seed(seed));
        (format!("seed {seed}"), dialect, bytes)
    }))
}

fn storing<E: Foldable>() {
    for (case, dialect, bytes) in streams(200) {
        let run = decode::<E>(dialect, bytes);
        assert_eq!(run.stored().transcript(), run.transcript(), "{case}");
    }
}

#[test]
fn storing_each_event_as_json_changes_nothing_in_the_view() {
    storing::<ConversationStreamEvent>();
    storing::<AgentEvent>();
}

fn storing_as_lines<E: Foldable>(read_as: Dialect) {
    for Sample { file, dialect, bytes, .. } in SAMPLES {
        let run = decode::<E>(dialect, bytes);
        let lines: String = run.items.iter().flatten().map(|decoded| format!("{}\n", decoded.to_json())).collect();
        let reread = decode::<E>(read_as, &lines);
        assert_eq!((reread.transcript(), reread.whole), (run.transcript(), true), "{file}");
        assert_eq!(decode::<E>(Dialect::Auto, &lines).transcript(), run.transcript(), "{file}");
    }
}

#[test]
fn a_decoder_reads_stored_events_back_as_lines() {
    storing_as_lines::<ConversationStreamEvent>(Dialect::Longbridge);
    storing_as_lines::<AgentEvent>(Dialect::Talos);
}

fn reloading<E: Foldable>() {
    for (case, dialect, bytes) in streams(40) {
        let run = decode::<E>(dialect, bytes);
        let expected = without_reasoning(&run.transcript());
        let (mut so_far, mut always_reloaded) = (Transcript::new(), Transcript::new());
        for pause in 0..run.items.len() {
            push_items(&mut so_far, &run.items[pause..=pause]);
            push_items(&mut always_reloaded, &run.items[pause..=pause]);
            always_reloaded = reloaded(&always_reloaded);
            assert_eq!(without_reasoning(&always_reloaded), without_reasoning(&so_far), "{case}, item {pause}");
            let mut once_reloaded = reloaded(&so_far);
            push_items(&mut once_reloaded, &run.items[pause + 1..]);
            once_reloaded.finish();
            assert_eq!(without_reasoning(&once_reloaded), expected, "{case}, saved after item {pause}");
        }
        always_reloaded.finish();
        assert_eq!(without_reasoning(&reloaded(&always_reloaded)), expected, "{case}");
    }
}

#[test]
fn a_transcript_may_be_saved_and_loaded_after_any_event() {
    reloading::<ConversationStreamEvent>();
    reloading::<AgentEvent>();
}

/// The first length at which the sample has reported its end.
fn end_reported_at(sample: Sample) -> usize {
    if sample.bytes.starts_with(b"[") {
        return sample.bytes.trim_ascii_end().len();
    }
    let pieces = sample.pieces();
    let last = pieces.iter().position(|piece| String::from_utf8_lossy(piece).contains(sample.end_mark)).unwrap();
    let with_end = pieces[..=last].concat();
    if sample.dialect == Dialect::Bedrock { with_end.len() } else { with_end.trim_ascii_end().len() }
}

fn prefixes<E: Foldable>(sample: Sample) {
    let Sample { file, dialect, bytes, .. } = sample;
    let (all, end) = (decode::<E>(dialect, bytes).events(), end_reported_at(sample));
    // These also end with the input, once they have a stop reason; their usage is then not final.
    let ends_with_input = matches!(dialect, Dialect::Anthropic | Dialect::OpenaiChat | Dialect::Bedrock);
    let is_near_a_line_end = |len: usize| bytes[len.saturating_sub(1)..].iter().take(3).any(|&byte| byte == b'\n');
    // Bytes in the middle of a frame are all alike, and short replies are cut at each in `broken_replies.rs`.
    for len in (0..=bytes.len()).filter(|&len| len % 23 == 0 || len.abs_diff(end) < 16 || is_near_a_line_end(len)) {
        let run = decode::<E>(dialect, &bytes[..len]);
        let is_in_a_binary_frame = dialect == Dialect::Bedrock && len != end && len != bytes.len();
        assert_eq!(run.whole, len >= end && !is_in_a_binary_frame, "{file} cut at {len}");
        assert!(run.errors().len() <= 1, "{file} cut at {len}");
        let events = run.events();
        let same = events.iter().zip(&all).take_while(|(cut, whole)| cut == whole).count();
        let is_report = |event: &E| {
            ["invalid_tool_call", ":\"usage\""].iter().any(|name| Decoded::from(event.clone()).to_json().contains(name))
        };
        assert!(events[same..].iter().all(is_report) || (ends_with_input && len >= end), "{file} cut at {len}");
    }
}

#[test]
fn a_prefix_gives_a_prefix_and_is_never_whole_too_early() {
    for sample in SAMPLES {
        prefixes::<ConversationStreamEvent>(sample);
        prefixes::<AgentEvent>(sample);
    }
}
