//! Cuts the samples into small seeds. A short input is quick, and a mutation of it is likely to matter.

use std::path::Path;
use std::{fs, io};

use lbstream::{Dialect, History};
use serde_json::Value;

use crate::Target;
use crate::framing::{self, Framing};
use crate::options::Options;

type Frame = Vec<u8>;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// How many bytes of neighbouring frames one seed takes.
const WINDOW_BYTES: usize = 500;
const LOOKUPS: [&str; 3] =
    [r#"{"a":"x\n\u00e9\ud83d\ude00","b/~":[1,-2.5e3,true,null,{"c":[]}]}"#, r#"{}{"a":"é"}"#, "[9223372036854775807]"];

pub fn write(target: Target) -> io::Result<()> {
    let seeds = match target {
        Target::Stream(dialect) => streams(dialect)?.iter().enumerate().map(stream_seed).collect(),
        Target::Binary => streams(Dialect::Bedrock)?.iter().enumerate().map(binary_seed).collect(),
        Target::Transcript => documents("transcript", 1)?,
        Target::History => [documents("history", 1)?, documents("history", 2)?].concat(),
        Target::Request => requests()?,
        Target::Lookups => LOOKUPS.map(Vec::from).into(),
    };
    let corpus = Path::new(ROOT).join("fuzz/corpus").join(target.name());
    fs::create_dir_all(&corpus)?;
    seeds.iter().enumerate().try_for_each(|(number, seed)| fs::write(corpus.join(format!("seed-{number}")), seed))
}

fn stream_seed((serial, lines): (usize, &Vec<u8>)) -> Vec<u8> {
    let for_text =
        [Framing::EventStream, Framing::EventStream, Framing::Unchanged, Framing::EventStream, Framing::Array];
    let framing = if lines[0].is_ascii_alphabetic() { Framing::Binary } else { for_text[serial % for_text.len()] };
    [&Options::bytes(framing, serial), &lines[..]].concat()
}

fn binary_seed((serial, lines): (usize, &Vec<u8>)) -> Vec<u8> {
    [&Options::bytes(Framing::Binary, serial), &Framing::Binary.wrap(lines)[..]].concat()
}

/// Short streams, with a frame on each line. A sample's name starts with that of its dialect.
fn streams(dialect: Dialect) -> io::Result<Vec<Vec<u8>>> {
    let is_wanted = |name: &str| dialect == Dialect::Auto || name.starts_with(dialect.name());
    let mut streams = Vec::new();
    for entry in fs::read_dir(Path::new(ROOT).join("samples"))? {
        let entry = entry?;
        if is_wanted(&entry.file_name().to_string_lossy()) {
            streams.extend(windows(&frames_of(&fs::read(entry.path())?)));
        }
    }
    let templates = fs::read_to_string(Path::new(ROOT).join("tests/memory/frames.txt"))?;
    for section in templates.split("\n= ").skip(1).filter(|section| is_wanted(section)) {
        let marked = |mark| section.lines().filter_map(move |line| line.strip_prefix(mark));
        for tried in marked("? ") {
            let frames: Vec<_> = marked("< ").chain([tried, tried]).chain(marked("> ")).collect();
            streams.push(frames.join("\n").replace('@', "").replace("line {", "{").into());
        }
    }
    Ok(streams)
}

fn frames_of(sample: &[u8]) -> Vec<Frame> {
    if sample.starts_with(&[0]) {
        return framing::lines_of_binary(sample);
    }
    if let Ok(Value::Array(frames)) = serde_json::from_slice(sample) {
        return frames.iter().map(|frame| frame.to_string().into()).collect();
    }
    let lines =
        sample.split(|&byte| byte == b'\n').map(|line| line.strip_prefix(b"data:").unwrap_or(line).trim_ascii());
    lines.filter(|line| line.starts_with(b"{") || *line == b"[DONE]").map(Vec::from).collect()
}

/// From each frame on: a few frames, and then the stream's last, at which a turn gives most.
fn windows(frames: &[Frame]) -> impl Iterator<Item = Vec<u8>> {
    (0..frames.len()).map(|start| {
        let mut lines = Vec::new();
        for frame in &frames[start..] {
            if lines.is_empty() || lines.len() + frame.len() <= WINDOW_BYTES {
                lines.extend(frame.iter().chain(b"\n"));
            } else {
                lines.extend(&frames[frames.len() - 1]);
                break;
            }
        }
        lines
    })
}

/// The stored example, once for each item of each of its lists, with the other lists empty.
fn documents(name: &str, version: u32) -> io::Result<Vec<Vec<u8>>> {
    let mut saved: Value =
        serde_json::from_slice(&fs::read(Path::new(ROOT).join(format!("tests/data/{name}_v{version}.json")))?)?;
    let mut lists = Vec::new();
    for (key, value) in saved[name].as_object_mut().into_iter().flatten() {
        if let Value::Array(items) = value {
            lists.push((key.clone(), std::mem::take(items)));
        }
    }
    let mut seeds = vec![saved.to_string().into()];
    for (key, items) in lists {
        for start in 0..items.len() {
            let mut seed = saved.clone();
            seed[name][&key] = items[start..].iter().take(2).cloned().collect();
            seeds.push(seed.to_string().into());
        }
    }
    Ok(seeds)
}

/// What the stored histories ask of each format.
fn requests() -> io::Result<Vec<Vec<u8>>> {
    let mut seeds = Vec::new();
    for saved in [documents("history", 1)?, documents("history", 2)?].concat() {
        let history = History::from_json(&String::from_utf8_lossy(&saved)).map_err(io::Error::other)?;
        seeds.extend(Dialect::ALL.iter().filter_map(|&dialect| history.request(dialect, "").ok()).map(Vec::from));
    }
    Ok(seeds)
}
