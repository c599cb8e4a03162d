//! Amazon's binary framing.

use lbstream::Dialect::*;
use lbstream::*;

use crate::support::*;
use crate::wire::*;

fn delta(text: &str) -> String {
    format!(r#"{{"contentBlockIndex":0,"delta":{{"text":"{text}"}}}}"#)
}

/// A reply that says "a", then has `frame`, then says "c". It is read whole and a byte at a time.
fn around(frame: &[u8]) -> Run<AgentEvent> {
    let frames = Reply::new(Bedrock).say(&["a", "c"]).end().frames;
    let bytes = [&stream(Bedrock, &frames[..2]), frame, &stream(Bedrock, &frames[2..])].concat();
    let [whole, bytewise] = [bytes.len(), 1].map(|size| {
        let mut decoder = Decoder::new(Bedrock);
        decoder.set_frame_limit(200);
        Run::of(decoder, bytes.chunks(size))
    });
    assert_eq!(whole, bytewise);
    whole
}

#[test]
fn a_wrong_bit_costs_its_frame_or_in_the_prelude_the_stream() {
    let good = binary_frame(&event_headers("contentBlockDelta"), &delta("b"));
    assert_eq!(around(&good).text(), "abc");
    for place in 0..good.len() {
        let mut frame = good.clone();
        frame[place] ^= 1 << (place % 8);
        let run = around(&frame);
        let (text, whole, cause) = if place < 12 { ("a", false, "prelude") } else { ("ac", true, "checksum") };
        assert_eq!((&*run.text(), run.whole, run.errors().len()), (text, whole, 1), "byte {place}");
        assert!(run.errors()[0].message().contains(cause) && run.errors()[0].message().contains("frame 3"));
        assert_ne!(run.transcript().view().status, TranscriptStatus::Succeeded);
    }
}

#[test]
fn lengths_that_cannot_be_fail_the_stream_despite_their_checksum() {
    for (total_len, headers_len) in [(0, 0), (15, 0), (20, 5), (1 << 20, (128 << 10) + 1), (16, u32::MAX as usize)] {
        let run = around(&prelude(total_len, headers_len));
        assert_eq!((&*run.outline(), run.whole), ("turn_start text_delta !", false), "{total_len}, {headers_len}");
    }
}

#[test]
fn headers_of_every_type_are_skipped() {
    let mut headers = Vec::new();
    for (kind, len) in [(0, 0), (1, 0), (2, 1), (3, 2), (4, 4), (5, 8), (8, 8), (9, 16)] {
        headers.extend([1, b'h', kind].into_iter().chain(vec![0xFF; len]));
    }
    headers.extend([1, b'h', 6, 0, 2, 0xFF, 0xFF]);
    headers.extend(event_headers("contentBlockDelta"));
    assert_eq!(around(&binary_frame(&headers, &delta("b"))).text(), "abc");
}

#[test]
fn unreadable_headers_or_payloads_cost_their_frame() {
    let known = event_headers("contentBlockDelta");
    for frame in [
        binary_frame(&[1, b'h', 10], &delta("b")),
        binary_frame(&[9, b'h'], &delta("b")),
        binary_frame(&[1, b'h', 7, 0, 9, b'x'], &delta("b")),
        binary_frame(&known, BROKEN),
        binary_frame(&known, ""),
    ] {
        let run = around(&frame);
        assert_eq!((&*run.text(), run.errors().len(), run.whole), ("ac", 1, true));
    }
}

#[test]
fn the_frame_limit_counts_the_payload() {
    let of_len = |len: usize| {
        around(&binary_frame(&event_headers("contentBlockDelta"), &delta(&"b".repeat(len - delta("").len()))))
    };
    assert!(of_len(200).errors().is_empty());
    let over = of_len(201);
    assert_eq!((&*over.text(), over.errors().len(), over.errors()[0].kind()), ("ac", 1, ErrorKind::Limit));
}

#[test]
fn an_oversized_frame_is_refused_at_its_prelude() {
    // The first frame also has to show that the stream is binary, which one of over 128 MiB does not.
    for (before, total_len) in [(Vec::new(), 100 << 20), (Reply::new(Bedrock).bytes(), u32::MAX as usize)] {
        let mut decoder = Decoder::<AgentEvent>::new(Bedrock);
        decoder.feed(&[before, prelude(total_len, 0)].concat()).unwrap();
        assert_eq!(decoder.events().last().unwrap().unwrap_err().kind(), ErrorKind::Limit);
        decoder.finish();
        assert_eq!(decoder.next_event(), Next::Truncated);
    }
}
