//! Streams in which a frame was repeated, lost or moved.

mod invented;
mod property;
mod rules;

use std::path::Path;

use fastrand::Rng;
use lbstream::*;

use crate::samples::{SAMPLES, frames_of};
use crate::wire::PROVIDERS;
use property::{DAMAGES, Trial};

/// A longer stream has only this many of its frames tried, beside its first and last ones.
const MOST_FRAMES: usize = 40;

fn faults_of(name: &str, dialect: Dialect, frames: &[Vec<u8>]) -> Vec<String> {
    let trial = Trial::new(dialect, frames.iter().map(Vec::as_slice).collect());
    let mut random = Rng::with_seed(1);
    let is_tried = |&at: &usize| at < 6 || at + 8 > frames.len() || random.usize(..frames.len()) < MOST_FRAMES;
    let tried: Vec<usize> = (0..frames.len()).filter(is_tried).collect();
    let each = tried.iter().flat_map(|&at| DAMAGES.map(|damage| trial.fault(damage, at)));
    each.flatten().map(|fault| format!("{name}: {fault}")).collect()
}

#[test]
fn damage_to_a_sample_is_mended_or_shows() {
    let each = SAMPLES.iter().flat_map(|it| faults_of(it.file, it.dialect, &frames_of(it.dialect, it.bytes)));
    assert_eq!(each.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn damage_to_an_invented_reply_is_mended_or_shows() {
    for dialect in PROVIDERS {
        for seed in 0..40 {
            let mut random = Rng::with_seed(seed);
            let frames = invented::frames(dialect, |count| random.usize(..count));
            assert_eq!(faults_of(&format!("{dialect}, seed {seed}"), dialect, &frames).join("\n"), "");
        }
    }
}

#[test]
#[ignore = "needs LBSTREAM_RECORDINGS, a folder with recorded streams in it at any depth"]
fn damage_to_a_recording_is_mended_or_shows() {
    fn try_all(path: &Path, faults: &mut Vec<String>) -> usize {
        if path.is_dir() {
            return path.read_dir().unwrap().map(|entry| try_all(&entry.unwrap().path(), faults)).sum();
        }
        let bytes = std::fs::read(path).unwrap();
        let mut decoder = Decoder::<AgentEvent>::new(Dialect::Auto);
        decoder.feed(&bytes).unwrap();
        decoder.finish();
        let has_bad_frame = decoder.events().any(|item| item.is_err());
        if has_bad_frame || decoder.dialect() == Dialect::Auto {
            return 0;
        }
        faults.extend(faults_of(&path.to_string_lossy(), decoder.dialect(), &frames_of(decoder.dialect(), &bytes)));
        1
    }
    let mut faults = Vec::new();
    let count = try_all(std::env::var("LBSTREAM_RECORDINGS").unwrap().as_ref(), &mut faults);
    println!("{count} recordings\n{}", faults.join("\n"));
    assert!(count > 0 && faults.is_empty());
}
