//! What a Rust program expects of the types: names, iterators and the usual traits.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Read};

use lbstream::*;

use crate::samples::*;
use crate::support::*;

#[test]
fn a_dialect_has_a_fixed_name_and_number() {
    let names = "longbridge talos rskit anthropic openai responses gemini ollama bedrock ag-ui claude-code codex acp"
        .split(' ');
    assert_eq!(names.clone().count(), Dialect::ALL.len());
    for (number, name) in (0..).zip(names).chain([(255, "auto")]) {
        let dialect: Dialect = name.parse().unwrap();
        assert_eq!((dialect as u32, &*dialect.to_string()), (number, name));
        assert_eq!((Dialect::from_number(number), name.to_uppercase().parse()), (Some(dialect), Ok(dialect)));
    }
    assert_eq!((Dialect::from_number(13), &*format!("{:>7}", Dialect::Talos)), (None, "  talos"));
    let error = "morse".parse::<Dialect>().unwrap_err();
    assert!(error.message().contains("`morse`") && error.message().contains("ag-ui"), "{error}");
}

#[test]
fn talos_reads_every_stored_kind_and_reason() {
    let asked = r#"{"type":"input_required","id":"a"}"#;
    let ended = r#"{"type":"turn_end","stop_reason":"interrupted"}"#;
    let complete = r#"{"type":"complete","result":{"stop_reason":"interrupted"}}"#;
    let run = agent(Dialect::Talos, &[r#"{"type":"turn_start"}"#, asked, ended, complete]);
    assert_eq!(run.outline(), "turn_start input_required turn_end complete");
    assert_eq!([&run.stop_reason(), &run.one("complete")["result"]["stop_reason"]], ["interrupted"; 2]);
}

#[test]
fn the_iterator_gives_what_there_is_so_far() {
    let mut decoder = Decoder::<ConversationStreamEvent>::new(Dialect::Longbridge);
    decoder.feed(sse(&[START, BROKEN]).as_bytes()).unwrap();
    assert_eq!(decoder.events().map(|item| item.is_ok()).collect::<Vec<_>>(), [true, false]);
    assert_eq!(decoder.next_event(), Next::NeedInput);
    decoder.feed(sse(&[DONE]).as_bytes()).unwrap();
    decoder.finish();
    assert_eq!((decoder.events().count(), decoder.next_event()), (1, Next::End));
}

#[test]
fn read_from_gives_every_event_and_an_error_for_a_cut() {
    for Sample { file, dialect, bytes, .. } in SAMPLES {
        let mut events = Decoder::<AgentEvent>::new(Dialect::Auto).read_from(bytes);
        assert_eq!(events.by_ref().collect::<Vec<_>>(), decode(dialect, bytes).items, "{file}");
        assert_eq!((events.decoder().dialect(), events.next()), (dialect, None));
        let last = Decoder::<AgentEvent>::new(dialect).read_from(&bytes[..bytes.len() / 3]).last();
        assert_eq!(last.unwrap().unwrap_err().kind(), ErrorKind::Truncated, "{file}");
    }
}

/// Fails once, and then has no more.
struct Failing(Option<io::ErrorKind>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), |kind| Err(kind.into()))
    }
}

#[test]
fn a_read_error_ends_the_events_unless_it_is_an_interruption() {
    let last_after = |kind| {
        let source = sample("gemini.sse").as_bytes().chain(Failing(Some(kind)));
        let last = Decoder::<AgentEvent>::new(Dialect::Gemini).read_from(source).last().unwrap();
        last.map(|decoded| decoded.event.kind()).map_err(|error| error.kind())
    };
    assert_eq!(last_after(io::ErrorKind::Interrupted), Ok(AgentEventKind::TurnEnd));
    assert_eq!(last_after(io::ErrorKind::ConnectionReset), Err(ErrorKind::Network));
}

#[test]
fn text_json_and_lists_act_like_their_std_kin() {
    let words: List<Text> = ["b", "é", "a", "b"].into_iter().map(Text::from).collect();
    assert!(words.iter().cloned().collect::<HashSet<_>>().contains("é"));
    let sorted: BTreeSet<Text> = words.clone().into_iter().collect();
    assert_eq!(sorted.into_iter().map(String::from).collect::<Vec<_>>(), ["a", "b", "é"]);
    assert_eq!(format!("{:>2} {words:?}", words[0]), r#" b ["b", "é", "a", "b"]"#);
    assert_eq!(List::from(Vec::from(words.clone())), words);
    assert_eq!(HashSet::from([words.clone(), words.clone()]).len(), 1);
    assert_eq!(serde_json::from_str::<List<Text>>(&serde_json::to_string(&words).unwrap()).unwrap(), words);

    let json: Json = r#"{"a":[1]}"#.parse().unwrap();
    assert_eq!([json.to_string(), serde_json::to_string(&json).unwrap(), json.into()], [r#"{"a":[1]}"#; 3]);
    assert!("{".parse::<Json>().is_err());
}

#[test]
fn a_transcript_can_be_cloned_compared_serialized_and_sent() {
    let run = decode::<AgentEvent>(Dialect::Talos, sample("talos.jsonl"));
    let (first, rest) = run.items.split_at(run.items.len() / 2);
    let mut half = Transcript::default();
    push_items(&mut half, first);
    let mut copy = half.clone();
    assert_eq!(copy, half);
    std::thread::scope(|scope| scope.spawn(|| push_items(&mut copy, rest)).join().unwrap());
    copy.finish();
    assert!(copy != half && copy == run.transcript());
    let saved = serde_json::to_string(&copy).unwrap();
    assert_eq!(serde_json::from_str::<Transcript>(&saved).unwrap().to_json(), copy.to_json());
}
