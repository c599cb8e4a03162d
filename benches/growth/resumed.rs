//! A resumed run that breaks after a long answer, and whose replay has only empty outcomes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use lbstream::ConversationStatus;
use lbstream::client::{AgentContext, Answers, Config};

use crate::streams::empty_outcomes_after;

/// The first line is the first connection's, and the rest the second's.
pub fn stream(scale: usize) -> String {
    empty_outcomes_after(r#"{"event":"message","data":{"text":"~"}}"#, scale)
}

fn answer(listener: &TcpListener, frames: &str) -> std::io::Result<()> {
    let mut connection = BufReader::new(listener.accept()?.0);
    let mut body_len = 0;
    for line in connection.by_ref().lines() {
        let line = line?.to_ascii_lowercase();
        if line.is_empty() {
            break;
        }
        if let Some(len) = line.strip_prefix("content-length: ") {
            body_len = len.parse().expect("the length is a number");
        }
    }
    connection.read_exact(&mut vec![0; body_len])?;
    let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n";
    let body: String = frames.lines().flat_map(|frame| ["data: ", frame, "\n\n"]).collect();
    connection.get_mut().write_all([head, &body].concat().as_bytes())
}

pub fn through_the_client() -> impl Fn(&[u8]) {
    let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
    let url = format!("http://{}", listener.local_addr().expect("it is bound"));
    let mut config = Config::from_bearer_token("bench", "synthetic-token");
    let client = AgentContext::new(config.set_http_url(&url).set_proxy("")).expect("the settings are valid");
    move |input| {
        let (first, replay) = str::from_utf8(input).ok().and_then(|text| text.split_once('\n')).expect("it has lines");
        let call = client.continue_conversation_streamed("a", "c", "7", &Answers::default(), |_, _| {});
        for frames in [first, replay] {
            answer(&listener, frames).expect("the client reads its reply");
        }
        assert_eq!(call.wait().map(|outcome| outcome.status), Ok(ConversationStatus::Succeeded));
    }
}
