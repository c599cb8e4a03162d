//! `Dialect::Auto`, and streams of the wrong dialect.

use lbstream::Dialect::*;
use lbstream::*;

use crate::samples::*;
use crate::support::*;
use crate::wire::*;

fn found_in(bytes: impl AsRef<[u8]>) -> Dialect {
    let mut decoder = Decoder::<AgentEvent>::new(Auto);
    decoder.feed(bytes.as_ref()).unwrap();
    decoder.events().for_each(drop);
    decoder.dialect()
}

fn reads_as_if_named<E: Foldable>(Sample { file, dialect, bytes, .. }: Sample) {
    let named = decode::<E>(dialect, bytes);
    for size in [1, 2, 5, 13, 200, bytes.len()] {
        assert_eq!(Run::of(Decoder::new(Auto), bytes.chunks(size)), named, "{file} in pieces of {size}");
    }
}

#[test]
fn auto_finds_every_samples_dialect_however_it_is_cut() {
    assert_eq!(found_in(""), Auto);
    for sample in SAMPLES {
        assert_eq!(found_in(sample.bytes), sample.dialect);
        reads_as_if_named::<ConversationStreamEvent>(sample);
        reads_as_if_named::<AgentEvent>(sample);
    }
}

#[test]
fn the_first_frame_that_tells_is_enough() {
    for dialect in PROVIDERS {
        assert_eq!(found_in(Reply::new(dialect).bytes()), dialect);
    }
    for (frame, dialect) in [
        (r#"{"choices":[]}"#, OpenaiChat),
        (r#"{"promptFeedback":{"blockReason":"SAFETY"}}"#, Gemini),
        (r#"{"usageMetadata":{}}"#, Gemini),
        (r#"{"type":"response.output_text.delta","delta":"a"}"#, OpenaiResponses),
        (r#"{"type":"RUN_ERROR","message":"no"}"#, AgUi),
        (r#"{"response":"a","done":false}"#, Ollama),
        (START, Longbridge),
    ] {
        assert_eq!(found_in(format!(": hello\nid: 1\n{}", sse(&[frame]))), dialect);
    }
}

#[test]
fn frames_that_do_not_tell_wait_and_are_not_lost() {
    let (ping, turn) = (r#"{"type":"ping"}"#, r#"{"type":"turn_start"}"#);
    for (frames, dialect) in [
        ([ping, r#"{"type":"message_start","message":{}}"#], Anthropic),
        ([turn, r#"{"type":"text_delta","delta":"a"}"#], Talos),
        ([turn, r#"{"type":"llm_stream_event","event":{"type":"text.delta","text":"a"}}"#], Rskit),
    ] {
        assert_eq!((found_in(sse(&frames[..1])), found_in(sse(&frames))), (Auto, dialect));
        assert_eq!(agent(Auto, &frames), agent(dialect, &frames));
    }
}

#[test]
fn input_that_fits_two_dialects_or_none_says_so() {
    for (frame, words) in [
        (r#"{"type":"turn_start"}"#, &["`talos`", "`rskit`"][..]),
        (r#"{"choices":[],"candidates":[]}"#, &["`openai`", "`gemini`"]),
        (r#"{"type":"weather"}"#, &["fits none"]),
        (r#"{"degrees":7}"#, &["fits none"]),
    ] {
        let run = agent(Auto, &[frame]);
        assert_eq!((&*run.outline(), run.whole, found_in(sse(&[frame]))), ("!", false, Auto), "{frame}");
        let error = run.errors()[0];
        assert!(
            error.kind() == ErrorKind::WrongFormat && words.iter().all(|word| error.message().contains(word)),
            "{error}"
        );
    }
}

#[test]
fn endless_frames_that_do_not_tell_are_refused_before_the_end() {
    let mut decoder = Decoder::<AgentEvent>::new(Auto);
    decoder.feed(sse(&[r#"{"type":"weather"}"#; 100]).as_bytes()).unwrap();
    assert!(matches!(decoder.next_event(), Next::BadFrame(_)));
}

#[test]
fn a_bad_frame_before_the_dialect_is_known_counts_as_it_would_after() {
    for dialect in [Anthropic, OpenaiChat, OpenaiResponses, Gemini, Ollama, AgUi] {
        let bytes = [stream(dialect, &[BROKEN]), Reply::new(dialect).say(&["Rain."]).end().bytes()].concat();
        assert_eq!(decode::<AgentEvent>(Auto, &bytes).json(), decode::<AgentEvent>(dialect, &bytes).json());
        assert_eq!(shown(Auto, &bytes), shown(dialect, &bytes));
    }
}

#[test]
fn a_stream_of_another_dialect_is_refused_by_name() {
    for Sample { file, dialect: written_in, bytes, .. } in SAMPLES {
        for &dialect in Dialect::ALL.iter().filter(|&&dialect| dialect != written_in) {
            let run = decode::<ConversationStreamEvent>(dialect, bytes);
            let names_both = |error: &&Error| {
                let message = error.message();
                error.kind() == ErrorKind::WrongFormat
                    && message.contains("expected a")
                    && message.contains(&format!("`{written_in}`"))
            };
            // A coding agent's lines that are no JSON are skipped, so any other framing has no frame to name.
            let has_no_lines =
                CODING_AGENTS.contains(&dialect) && !file.ends_with(".jsonl") && !run.errors().is_empty();
            assert!(
                has_no_lines || run.errors().iter().any(names_both),
                "{file} as {dialect}: {:?}",
                run.errors().first()
            );
            assert_ne!(run.transcript().view().status, TranscriptStatus::Succeeded, "{file} as {dialect}");
        }
    }
}
