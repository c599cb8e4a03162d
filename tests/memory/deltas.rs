//! What the commonest frame costs.

use allocation_counter::measure;
use lbstream::*;

use crate::support::{Templates, drain, framed};

pub fn deltas(shape: &str, count: usize) -> Vec<u8> {
    (0..count).flat_map(|n| framed(&shape.replace('~', &format!("word {n}")))).collect()
}

pub const LONGBRIDGE: &str =
    r#"{"event":"message","workflow_run_id":"9","data":{"text":"~","type":"answer","key":"k"}}"#;
/// Deltas with what real servers add to them.
const PADDED: [(Dialect, &str); 3] = [
    (Dialect::Longbridge, LONGBRIDGE),
    (Dialect::Anthropic, r#"{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"~"}  }"#),
    (Dialect::OpenaiChat, r#"{"choices":[{"delta":{"content":"~"}}],"obfuscation":"Qx~"}"#),
];

/// The C API adds one allocation, the event's box, which makes two.
#[test]
fn a_repeated_delta_allocates_once() {
    // Only the frames of a service repeat often enough to have a fast path.
    let plain = Templates::all()
        .filter(|templates| !templates.tried[0].starts_with("line"))
        .map(|templates| (templates.dialect, templates.tried[0]));
    for (dialect, shape) in plain.chain(PADDED) {
        // Escapes cost serde_json a buffer.
        for (text, allowed) in [("~", 1), ("\\n\\\"\\u00e9", 2)] {
            let mut decoder = Decoder::<AgentEvent>::new(dialect);
            drain(&mut decoder, &[Templates::of(dialect).opening, deltas(shape, 200)].concat());
            let input = deltas(&shape.replacen('~', text, 1), 1000);
            let count = measure(|| assert_eq!(drain(&mut decoder, &input), 1000, "{shape}")).count_total;
            assert!(count <= allowed * 1000 + 16, "{dialect} {text}: {count}");
        }
    }
}

#[test]
fn the_transcript_allocates_no_more_as_it_grows() {
    let mut decoder = Decoder::new(Dialect::Longbridge);
    decoder.feed(&deltas(LONGBRIDGE, 1)).unwrap();
    let Next::Event(delta) = decoder.next_event() else { panic!("no event") };
    let mut transcript = Transcript::new();
    // The text is held twice: as the answer, and as its parts.
    let counts = measure(|| (0..100_000).for_each(|_| transcript.push(&delta.event)));
    assert!(counts.count_total < 50 && counts.bytes_total < 10 * transcript.view().answer.len() as u64, "{counts:?}");
}
