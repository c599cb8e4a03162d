use eventsource_stream::Eventsource;
use futures_util::{FutureExt, StreamExt, stream};

use super::*;

fn find_all<'a>(pieces: impl Iterator<Item = &'a [u8]>, limit: usize) -> Vec<(Found, u64, String)> {
    let mut framer = Framer::new(limit, &[]);
    let mut all = Vec::new();
    for piece in pieces.map(Some).chain([None]) {
        match piece {
            Some(bytes) => framer.feed(bytes),
            None => framer.finish(),
        }
        while let Some(found) = framer.advance() {
            all.push((found, framer.position().1, String::from_utf8_lossy(framer.frame().data).into_owned()));
        }
    }
    all
}

fn random_event_stream(random: &mut fastrand::Rng) -> String {
    const LINES: &[&str] = &[
        "",
        "",
        "",
        "data",
        "data:",
        "data: ",
        "data:a",
        "data: é b",
        "data:  c ",
        "data::d",
        "data :e",
        "datax:f",
        "dat",
        ": note",
        ":",
        "event: x",
        "id: 1",
        "retry: 5",
        "Data: g",
        "data: data: h",
        "x",
    ];
    let mut text = String::from(if random.bool() { ":\n" } else { "event: first\n" });
    for _ in 0..random.usize(..30) {
        text += LINES[random.usize(..LINES.len())];
        text += ["\n", "\r\n", "\r"][random.usize(..3)];
    }
    text + "\n\ndata: last\n\n"
}

#[test]
fn agrees_with_an_independent_parser() {
    for seed in 0..2000 {
        let text = random_event_stream(&mut fastrand::Rng::with_seed(seed));
        let events = stream::iter([Ok::<_, ()>(&text)]).eventsource().collect::<Vec<_>>().now_or_never().unwrap();
        let theirs: Vec<_> = events
            .into_iter()
            .map(|event| event.unwrap().data.trim().to_owned())
            .filter(|data| !data.is_empty())
            .collect();
        let ours: Vec<_> = find_all(text.as_bytes().chunks(3), 1000).into_iter().map(|found| found.2).collect();
        assert_eq!(ours, theirs, "seed {seed}: {text:?}");
    }
}

#[test]
fn cuts_change_neither_frames_nor_offsets_nor_refusals() {
    for seed in 0..1000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = ["", "\u{FEFF}", " {}\n"][random.usize(..3)].to_owned() + &random_event_stream(&mut random);
        let limit = random.usize(1..12);
        let whole = find_all([text.as_bytes()].into_iter(), limit);
        for size in 1..8 {
            assert_eq!(find_all(text.as_bytes().chunks(size), limit), whole, "seed {seed}, pieces of {size}");
        }
    }
}

#[test]
fn delivers_a_frame_with_its_last_byte() {
    for text in ["data:a\n\n", "data:a\r\r", "data:a\r\n\r", "{}\n", "{}\r"] {
        let mut framer = Framer::new(10, &[]);
        framer.feed(text.as_bytes());
        assert_eq!(framer.advance(), Some(Found::Frame), "{text:?}");
    }
}

#[test]
fn the_limit_counts_data_only() {
    let text = b": a comment longer than the limit\ndata:1234\n\ndata:12\ndata:34\n\ndata:5";
    let found = find_all(text.chunks(5), 4);
    let expected = [(Found::Frame, 34, "1234"), (Found::Oversized, 45, "12\n3"), (Found::Frame, 62, "5")];
    assert_eq!(found, expected.map(|(found, offset, data)| (found, offset, data.to_owned())));
}
