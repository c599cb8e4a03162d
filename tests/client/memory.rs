//! What many streams at once take. It is measured in a process of its own.

use std::process::Command;
use std::time::Duration;

use lbstream::client::*;
use lbstream::*;

use crate::support::*;

const STREAMS: usize = 300;

fn peak_kilobytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
#[ignore = "started by the test below"]
fn takes_bursts() {
    let client = AgentContext::new(&config(&std::env::var("MOCK_URL").unwrap())).unwrap();
    let read_all = |stream: EventStream| stream.map(Result::unwrap).count();
    let events = read_all(client.conversation_events("a", "q", None, None));
    let before = peak_kilobytes();
    let streams: Vec<_> = (0..STREAMS).map(|_| client.conversation_events("a", "q", None, None)).collect();
    // Each burst has begun to arrive, and none is read.
    assert!(streams.iter().all(|stream| matches!(stream.next_event(PATIENCE), Next::Event(_))));
    std::thread::sleep(Duration::from_millis(300));
    assert!(streams.into_iter().all(|stream| read_all(stream) == events - 1));
    let each = (peak_kilobytes() - before) / STREAMS;
    assert!(each < 90, "{each} kB for each stream");
}

#[test]
fn a_stream_that_gets_a_burst_of_100_kb_takes_little_more() {
    let frame = frame("message", serde_json::json!({"type": "answer", "text": "word ", "key": "k".repeat(80)}));
    let mock = Mock::new([Reply::stream(start() + &frame.repeat(100_000 / frame.len()) + &done(""))]);
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.args(["--ignored", "takes_bursts"]).env("MOCK_URL", &mock.url).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
