//! Time and memory at 1, 10 and 100 times the usual size. Linear time shows as a flat `ns/byte`.
//!
//! The row for the client needs the feature `client`. Words on the command line pick rows by name.

#[cfg(feature = "client")]
mod resumed;
mod streams;

use std::hint::black_box;
use std::time::Instant;

use lbstream::{ConversationStreamEvent, Decoder, Dialect, History, Next, PartialJson, Transcript};
use streams::*;

const USUAL_READ: usize = 16 << 10;

fn decode(dialect: Dialect, input: &[u8], piece: usize, mut transcript: Option<Transcript>) -> Decoder {
    let mut decoder = Decoder::<ConversationStreamEvent>::new(dialect);
    for bytes in input.chunks(piece) {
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

fn in_reads(dialect: Dialect, piece: usize) -> impl Fn(&[u8]) -> Decoder {
    move |input| decode(dialect, input, piece, None)
}

fn into_transcript(dialect: Dialect) -> impl Fn(&[u8]) -> Decoder {
    move |input| decode(dialect, input, USUAL_READ, Some(Transcript::new()))
}

fn look_up_after_each_fragment(input: &[u8]) {
    let mut arguments = PartialJson::new();
    for fragment in input.chunks(12) {
        arguments.push(str::from_utf8(fragment).expect("the arguments are ASCII"));
        black_box(arguments.text("/content").ok());
    }
    assert!(arguments.text("/content").is_ok());
}

fn translate(input: &[u8]) -> History {
    let read = History::from_request(Dialect::OpenaiChat, str::from_utf8(input).expect("the request is ASCII"));
    let history = History::from_json(&read.expect("it is a request").to_json()).expect("its own save opens");
    black_box(history.request(Dialect::Anthropic, "").expect("each call has its result"));
    history
}

/// The time is the best of five, and the memory is this thread's. What `run` returns counts as kept.
fn report<I: AsRef<[u8]>, T>(name: &str, make: fn(usize) -> I, run: impl Fn(&[u8]) -> T) {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
        return;
    }
    for scale in [1, 10, 100] {
        let input = make(scale);
        let input = input.as_ref();
        let time = |_| {
            let start = Instant::now();
            run(input);
            start.elapsed()
        };
        let best = (0..5).map(time).min().unwrap_or_default();
        let mut kept = None;
        let memory = allocation_counter::measure(|| kept = Some(run(input)));
        let (len, per_byte) = (input.len(), best.as_nanos() as f64 / input.len() as f64);
        println!("{name:<40}{scale:>5}{len:>11}{per_byte:>9.2}{:>11}{:>10}", memory.bytes_max, memory.bytes_current);
    }
}

fn main() {
    use Dialect::{Bedrock, Gemini, Longbridge, OpenaiChat, OpenaiResponses, Talos};

    println!("{:<40}{:>5}{:>11}{:>9}{:>11}{:>10}", "", "size", "bytes", "ns/byte", "peak", "drained");
    report("one frame, in 700-byte reads", huge_frame, in_reads(Longbridge, 700));
    report("many frames, in one feed", deltas, in_reads(Longbridge, usize::MAX));
    report("a long run", deltas, in_reads(Longbridge, USUAL_READ));
    report("a long run, into a transcript", deltas, into_transcript(Longbridge));
    report("many steps, into a transcript", steps, into_transcript(Longbridge));
    report("an endless frame", endless_frame, in_reads(Longbridge, USUAL_READ));
    report("a frame of blank lines", blank_lines, in_reads(Longbridge, USUAL_READ));

    report("a long call id, then fragments", call_id_then_fragments, into_transcript(OpenaiChat));
    report("a long tool name, then repeated starts", tool_name_then_starts, into_transcript(Longbridge));
    report("a long chat id, then restarts", chat_id_then_restarts, into_transcript(Talos));
    report("a long chat id, then outcomes", chat_id_then_outcomes, into_transcript(Longbridge));
    report("many items, then bad endings", items_then_bad_endings, in_reads(OpenaiResponses, USUAL_READ));
    #[cfg(feature = "client")]
    report("a resumed answer, then empty outcomes", resumed::stream, resumed::through_the_client());

    report("an answer with many parts", marked_answer, into_transcript(Longbridge));
    report("citations in a long text", citations_in_a_long_text, into_transcript(OpenaiChat));
    report("a long array", long_array, in_reads(Gemini, USUAL_READ));
    report("one element, in 700-byte reads", huge_element, in_reads(Gemini, 700));
    report("many binary frames", binary_deltas, in_reads(Bedrock, USUAL_READ));
    report("one binary frame, in 700-byte reads", huge_binary_frame, in_reads(Bedrock, 700));
    report("a look-up after each fragment", arguments, look_up_after_each_fragment);
    report("a request with many tools and turns", long_request, translate);
}
