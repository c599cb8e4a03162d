//! Invents a good reply from a source of choices. The fuzzer uses this too.

use lbstream::Dialect;

use crate::wire::{Reply, stream};

const WORDS: [&str; 6] = ["Low ", "tide", " at", "\n", "é📈", "00"];
const ARGUMENTS: [&[&str]; 6] = [
    &[""],
    &["{}"],
    &[r#"{"port":"Oban"}"#],
    &["", r#"{"port":"#, r#""Wick"}"#],
    &[r#"{"usd":1"#, "0", "0", "}"],
    &[r#"{"a":"#, r#"{"b":[]}"#, "}"],
];

/// The bytes of each frame. `choose` gives a number below its argument.
pub fn frames(dialect: Dialect, mut choose: impl FnMut(usize) -> usize) -> Vec<Vec<u8>> {
    let mut reply = Reply::new(dialect);
    for block in 0..=choose(5) {
        let words: Vec<_> = (0..=choose(3)).map(|_| WORDS[choose(WORDS.len())]).collect();
        reply = match choose(4) {
            0 => reply.think(&words),
            1 => reply.say(&words),
            _ => reply.call(&format!("c{block}"), ["pay", "delete"][choose(2)], ARGUMENTS[choose(ARGUMENTS.len())]),
        };
    }
    reply = if choose(6) == 0 { reply.end_early() } else { reply.end() };
    reply.frames.iter().map(|frame| stream(dialect, &[frame])).collect()
}
