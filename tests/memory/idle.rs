//! What a drained decoder keeps.

use allocation_counter::measure;
use lbstream::*;

use crate::deltas::{LONGBRIDGE, deltas};
use crate::support::{Templates, drain, filled, framed};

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
    let large = deltas(&LONGBRIDGE.replace('~', &"x".repeat(4 << 20)), 1);
    let many = deltas(LONGBRIDGE, 20_000);
    for input in [large, many] {
        for piece in [700, 16 << 10, 64 << 10, input.len()] {
            let (kept, _) = kept_after(&[&input], piece);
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

fn assert_small_after<E: Model>(dialect: Dialect, input: &[u8], what: &str) {
    let mut kept = None;
    let counts = measure(|| {
        let decoder = kept.insert(Decoder::<E>::new(dialect));
        drain(decoder, input);
        // Only the end of its input ends a Gemini turn.
        if decoder.dialect() == Dialect::Gemini {
            decoder.finish();
            assert!(decoder.events().count() < 100);
        }
    });
    assert!(counts.bytes_current < 64 << 10, "{dialect} keeps {} bytes after {what}", counts.bytes_current);
}

#[test]
fn nothing_large_outlives_its_run() {
    let long = "x".repeat(70_000);
    for templates in Templates::all() {
        for template in &templates.tried {
            let input = templates.run(&framed(&filled(template, 1000, &long)));
            assert_small_after::<AgentEvent>(templates.dialect, &input, template);
            assert_small_after::<ConversationStreamEvent>(templates.dialect, &input, template);
            assert_small_after::<AgentEvent>(Dialect::Auto, &input, template);
        }
    }
}

#[test]
fn many_shapes_are_not_all_remembered() {
    for templates in Templates::all() {
        let delta = filled(templates.tried[0], 0, "a");
        let shape = |n| framed(&delta.replacen('{', &format!("{{\"key {n}\":\"{}\",", "x".repeat(1800)), 1));
        let input = [templates.opening, (0..100).flat_map(shape).collect()].concat();
        assert_small_after::<AgentEvent>(templates.dialect, &input, "many shapes");
        assert_small_after::<ConversationStreamEvent>(templates.dialect, &input, "many shapes");
    }
}
