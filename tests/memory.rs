//! What the decoder allocates and what it keeps, counted exactly.

use allocation_counter::measure;
use lbstream::*;

fn drain<E: Model>(decoder: &mut Decoder<E>, bytes: &[u8]) -> usize {
    decoder.feed(bytes).unwrap();
    std::iter::repeat_with(|| decoder.next_event()).take_while(|next| !matches!(next, Next::NeedInput)).count()
}

fn deltas(shape: &str, count: usize) -> String {
    (0..count).map(|n| format!("data: {}\n\n", shape.replace('@', &format!("word {n}")))).collect()
}

const LONGBRIDGE: &str = r#"{"event":"message","workflow_run_id":"9","data":{"text":"@","type":"answer","key":"k"}}"#;
const SHAPES: [(Dialect, &str); 4] = [
    (Dialect::Longbridge, LONGBRIDGE),
    (Dialect::Talos, r#"{"type":"text_delta","delta":"@"}"#),
    (Dialect::Anthropic, r#"{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"@"}  }"#),
    (Dialect::OpenaiChat, r#"{"choices":[{"delta":{"content":"@"}}],"obfuscation":"Qx"}"#),
];

/// The C API adds one allocation, the event's box, which makes two.
#[test]
fn a_repeated_delta_allocates_once() {
    for (dialect, shape) in SHAPES {
        // Escapes cost serde_json a buffer.
        for (text, allowed) in [("@", 1), ("\\n\\\"\\u00e9", 2)] {
            let mut decoder = Decoder::<AgentEvent>::new(dialect);
            drain(&mut decoder, deltas(shape, 200).as_bytes());
            let input = deltas(&shape.replace('@', text), 1000);
            let count = measure(|| assert_eq!(drain(&mut decoder, input.as_bytes()), 1000)).count_total;
            assert!(count <= allowed * 1000 + 8, "{dialect:?} {text}: {count}");
        }
    }
}

fn kept_after(inputs: &[&[u8]], piece: usize) -> (i64, u64) {
    let mut kept = None;
    let counts = measure(|| {
        let decoder = kept.insert(Decoder::<ConversationStreamEvent>::new(Dialect::Longbridge));
        assert!(
            inputs.iter().flat_map(|input| input.chunks(piece)).map(|bytes| drain(decoder, bytes)).sum::<usize>() > 0
        );
    });
    (counts.bytes_current, counts.bytes_max)
}

#[test]
fn an_idle_decoder_is_small_whatever_came_before() {
    let large = deltas(&LONGBRIDGE.replace('@', &"x".repeat(4 << 20)), 1);
    let many = deltas(LONGBRIDGE, 20_000);
    for input in [large, many] {
        for piece in [700, 16 << 10, 64 << 10, input.len()] {
            let (kept, _) = kept_after(&[input.as_bytes()], piece);
            assert!(kept < 64 << 10, "{kept} bytes after pieces of {piece}");
        }
    }
}

#[test]
fn an_endless_line_takes_bounded_memory() {
    let filler = vec![b'x'; 1 << 20];
    for (start, bound) in [(&b"data: {}\n\ndata: "[..], 3 * DEFAULT_LIMIT), (b"data: {}\n\n: ", 1 << 20)] {
        let inputs: Vec<_> = [start].into_iter().chain([&filler[..]; 80]).collect();
        let (kept, peak) = kept_after(&inputs, 64 << 10);
        assert!(kept < 64 << 10 && peak < bound as u64, "kept {kept}, peak {peak}");
    }
}

#[test]
fn the_transcript_allocates_no_more_as_it_grows() {
    let mut decoder = Decoder::new(Dialect::Longbridge);
    decoder.feed(deltas(LONGBRIDGE, 1).as_bytes()).unwrap();
    let Next::Event(delta) = decoder.next_event() else { panic!("no event") };
    let mut transcript = Transcript::new();
    // The text is held twice: as the answer, and as its parts.
    let counts = measure(|| (0..100_000).for_each(|_| transcript.push(&delta.event)));
    assert!(counts.count_total < 50 && counts.bytes_total < 10 * transcript.view().answer.len() as u64, "{counts:?}");
}
