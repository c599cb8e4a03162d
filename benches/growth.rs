//! Time and memory at 1, 10 and 100 times the usual size. Linear time shows as a flat `ns/byte`.

use std::hint::black_box;
use std::time::Instant;

use lbstream::{ConversationStreamEvent, Decoder, Dialect, Next, Transcript};

fn deltas(scale: usize) -> String {
    let delta =
        |n| format!("data:{{\"event\":\"message\",\"data\":{{\"text\":\"word {n}\",\"started_at\":{}}}}}\n\n", n / 14);
    (0..2000 * scale).map(delta).collect()
}

fn huge_frame(scale: usize) -> String {
    let text = "row \\\"1\\\"\\n".repeat(10_000 * scale);
    format!("data:{{\"event\":\"node_tool_use_finished\",\"data\":{{\"outputs\":{{\"text\":\"{text}\"}}}}}}\n\n")
}

/// All steps start before any ends, the worst case for pairing them.
fn steps(scale: usize) -> String {
    let step = |end, n| format!("data:{{\"event\":\"node_tool_use_{end}\",\"data\":{{\"tool_use_id\":\"{n}\"}}}}\n\n");
    ["started", "finished"].iter().flat_map(|end| (0..500 * scale).map(move |n| step(end, n))).collect()
}

fn endless_frame(scale: usize) -> String {
    format!("data:{}", "x".repeat(2_000_000 * scale))
}

fn decode(input: &str, piece: usize, mut transcript: Option<Transcript>) -> Decoder {
    let mut decoder = Decoder::<ConversationStreamEvent>::new(Dialect::Longbridge);
    for bytes in input.as_bytes().chunks(piece) {
        decoder.feed(bytes).expect("the input is not finished");
        loop {
            match (decoder.next_event(), &mut transcript) {
                (Next::NeedInput, _) => break,
                (Next::Event(decoded), Some(transcript)) => transcript.push(&decoded.event),
                (other, _) => drop(black_box(other)),
            }
        }
    }
    decoder
}

fn report(name: &str, make: fn(usize) -> String, piece: usize, with_transcript: bool) {
    for scale in [1, 10, 100] {
        let input = make(scale);
        let run = || decode(&input, piece, with_transcript.then(Transcript::new));
        let mut times = [0; 5].map(|_| {
            let start = Instant::now();
            run();
            start.elapsed()
        });
        times.sort();
        let mut drained = None;
        let memory = allocation_counter::measure(|| drained = Some(run()));
        let (len, per_byte) = (input.len(), times[2].as_nanos() as f64 / input.len() as f64);
        println!("{name:<34}{scale:>5}{len:>11}{per_byte:>9.2}{:>11}{:>9}", memory.bytes_max, memory.bytes_current);
    }
}

fn main() {
    println!("{:<34}{:>5}{:>11}{:>9}{:>11}{:>9}", "", "size", "bytes", "ns/byte", "peak", "drained");
    report("one frame, in 700-byte reads", huge_frame, 700, false);
    report("many frames, in one feed", deltas, usize::MAX, false);
    report("a long run", deltas, 16 << 10, false);
    report("a long run, into a transcript", deltas, 16 << 10, true);
    report("many steps, into a transcript", steps, 16 << 10, true);
    report("an endless frame", endless_frame, 16 << 10, false);
}
