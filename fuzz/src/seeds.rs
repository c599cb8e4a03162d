//! Cuts the samples into small seeds. A short input is quick, and a mutation of it is likely to matter.

use std::path::Path;
use std::{fs, io};

use lbstream::{Dialect, History};
use serde_json::Value;

use crate::Target;
use crate::encoding::{FORMATS, decode, encode};
use crate::framing::{self, Framing};
use crate::options::Options;

type Frame = Vec<u8>;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// How many bytes of neighbouring frames one seed takes.
const WINDOW_BYTES: usize = 500;
const LOOKUPS: [&str; 3] =
    [r#"{"a":"x\n\u00e9\ud83d\ude00","b/~":[1,-2.5e3,true,null,{"c":[]}]}"#, r#"{}{"a":"é"}"#, "[9223372036854775807]"];
const SCHEMAS: [&str; 3] = [
    concat!(
        r#"{"properties":{"a":{"type":"array"},"b":true,"c":{"pattern":"^(a+)+$"}},"required":["d"]}"#,
        "\n{\"c\":\"a\"}"
    ),
    concat!(r##"{"anyOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"properties":{"a":{"$ref":"#"}}}}}"##, "\n{\"a\":{}}"),
    concat!(
        r#"{"type":"object","properties":{"a":{"type":["integer","null"],"enum":[1],"minimum":0}}}"#,
        "\n{\"a\":\"1\"}"
    ),
];
const ORDER: &str = r#"{"symbol":"é","side":"buy","is_firm":true,"tiny":-128,"count":18446744073709551615,"cents":3e2,
"share":0.1,"limit":9007199254740992,"legs":[{"symbol":""}]}"#;
const BEDROCK_REPLY: &str = r#"{"output":{"message":{"role":"assistant","content":[{"text":"a"},{"toolUse":{"toolUseId":"c","name":"f","input":{}}}]}},"stopReason":"tool_use","usage":{"inputTokens":1}}"#;

pub fn write(target: Target) -> io::Result<()> {
    let seeds = match target {
        Target::Stream(dialect) => streams(dialect)?.iter().enumerate().map(stream_seed).collect(),
        Target::Binary => streams(Dialect::Bedrock)?.iter().enumerate().map(binary_seed).collect(),
        Target::Transcript => documents("transcript", 1)?,
        Target::History => [documents("history", 1)?, documents("history", 2)?].concat(),
        Target::Request => requests()?,
        Target::Lookups => LOOKUPS.map(Vec::from).into(),
        Target::Replies => whole_replies()?.iter().enumerate().map(stream_seed).collect(),
        Target::Encoders => streams(Dialect::Auto)?.iter().enumerate().map(stream_seed).collect(),
        Target::Schemas => {
            (0..45).map(|choice| [&[choice], SCHEMAS[usize::from(choice / 15)].as_bytes()].concat()).collect()
        }
        Target::Typed => vec![ORDER.into()],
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

/// Those short streams that end well, each as one JSON object of some format.
fn whole_replies() -> io::Result<Vec<Vec<u8>>> {
    let mut replies = vec![BEDROCK_REPLY.into(); 14];
    for (lines, format) in streams(Dialect::Auto)?.iter().zip(FORMATS[..5].iter().cycle()) {
        let (status, body) = encode(&decode(Dialect::Auto, 200, &Framing::EventStream.wrap(lines)), *format, false);
        replies.extend((status == 200).then(|| body.into()));
    }
    Ok(replies)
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
