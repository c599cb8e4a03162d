//! The log, and recordings.

use std::sync::Mutex;

use lbstream::client::*;
use lbstream::*;
use serde_json::json;

use crate::support::*;

fn transcript_of(received: &Received) -> Transcript {
    let mut transcript = Transcript::new();
    received.events().for_each(|event| transcript.push(event));
    transcript
}

#[test]
fn a_run_that_broke_twice_plays_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    let mock = Mock::new([
        Reply::new(429, "", ""),
        Reply::stream(start() + &say("Buy 1")),
        Reply::nothing(),
        Reply::stream(start() + &say("Buy 10") + "data: {\"event\":\"é"),
        Reply::stream(start() + &say("Buy 100") + &done("Buy 100")),
    ]);
    let recorded = ask(config(&mock.url).set_recording(&path));
    assert_eq!(recorded.outline(), "chat_started 'Buy 1' '0' '0' workflow_finished");

    let server = ReplayServer::with(&["--recording", path.to_str().unwrap()]);
    let played = ask(&config(&server.url));
    assert_eq!((played.outline(), transcript_of(&played)), (recorded.outline(), transcript_of(&recorded)));
    assert_eq!(server.visits(), mock.visits());
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let error = AgentContext::new(config("http://127.0.0.1:1").set_recording("no/such/folder/run.jsonl")).unwrap_err();
    assert!(error.message().contains("no/such/folder"));
}

struct Lines(Mutex<String>);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        if record.target().starts_with("lbstream") {
            *self.0.lock().unwrap() += &format!("{} {}\n", record.level(), record.args());
        }
    }

    fn flush(&self) {}
}

#[test]
fn the_log_tells_each_step_and_neither_has_a_secret() {
    static LINES: Lines = Lines(Mutex::new(String::new()));
    log::set_logger(&LINES).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
    let echo = format!("echo of {TOKEN} and 314159");
    let mock = Mock::new([
        Reply::json(429, json!({"code": 429002, "message": echo})),
        Reply::new(200, "set-cookie: session=crumb\r\n", start() + &frame("note", json!(echo))),
        Reply::stream(start() + &frame("note", json!(echo)) + &done("a")),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    let client = AgentContext::new(config(&mock.url).set_recording(&path)).unwrap();
    let mut answers = Answers::default();
    answers.set("i", "trade_password", "314159");
    client.continue_conversation_streamed("a", "c", "7", &answers, |_, _| {}).wait().unwrap();

    let (all, recording) = (LINES.0.lock().unwrap().clone(), std::fs::read_to_string(path).unwrap());
    let call = all.lines().find(|line| line.contains(&mock.url)).unwrap().split(' ').nth(2).unwrap();
    let log: String = all.split_inclusive('\n').filter(|line| line.split(' ').nth(2) == Some(call)).collect();
    for words in
        ["/7/continue", "status 429 Too Many Requests, request id trace-1", "retry 1 of 5", "reconnecting, after"]
    {
        assert!(log.contains(words), "{words} is not in {log}");
    }
    let signature = mock.requests()[0].headers["x-api-signature"].rsplit('=').next().unwrap().to_owned();
    for secret in [TOKEN, "app-secret", "314159", "crumb", &signature] {
        assert!(!log.contains(secret) && !recording.contains(secret), "{secret}");
    }
    assert!(recording.contains("echo of (hidden) and (hidden)"));
}
