//! Streams as servers, proxies and editors really give them.

use lbstream::*;

use crate::support::*;

const FRAMES: [&str; 3] = [START, r#"{"event":"message","data":{"text":"é\n"}}"#, DONE];

#[test]
fn every_way_of_saving_a_stream_reads_the_same() {
    let plain = sse(&FRAMES);
    let expected = longbridge(&FRAMES).events();
    let split = plain.replace(",\"data\"", ",\ndata: \"data\"");
    let indented = FRAMES.map(|frame| format!("{:#}", frame.parse::<serde_json::Value>().unwrap()));
    for (name, text) in [
        ("CRLF", plain.replace('\n', "\r\n")),
        ("CR", plain.replace('\n', "\r")),
        ("byte-order marks", plain.replace("data: ", "\u{FEFF}data: ")),
        ("no space", plain.replace("data: ", "data:")),
        ("other fields", plain.replace("data: ", ": hi\n\nid: 1\nretry: 5\nnew\nevent: x\ndata: ")),
        ("blank frames", plain.replace("data: ", "data:\n\n\ndata:  \n\ndata: ")),
        ("multi-line data", split.clone()),
        ("multi-line data, CRLF", split.replace('\n', "\r\n")),
        ("no last blank line", plain[..plain.len() - 1].into()),
        ("no last line end", plain.trim_end().into()),
        ("done marker", plain.clone() + "data: [DONE]\n\n"),
        ("HTTP headers", format!("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{plain}")),
        ("no blank lines", plain.replace("\n\n", "\n")),
        ("no blank lines, with names", plain.replace("\n\n", "\n").replace("data: ", "event: message\ndata: ")),
        ("a log line first", format!("[info] connected\n{plain}")),
        ("an array", format!("[{}]", FRAMES.join(","))),
        ("an indented array", format!("[\r\n{}\r\n]\r\n", indented.join(",\r\n"))),
        ("indented objects", indented.join("\n")),
        ("a Markdown fence", format!("```json\n{}\n```\n", FRAMES.join("\n"))),
        (
            "HTTP headers, then an array",
            format!("HTTP/1.1 100 Continue\r\n\r\nHTTP/2 200\r\n\r\n[{}]", FRAMES.join(",")),
        ),
        ("JSON Lines", FRAMES.join("\n")),
        ("untidy JSON Lines", format!("\u{FEFF} \n{}\n \n", FRAMES.join(" \r\n\r\n"))),
    ] {
        for size in [1, 2, 7, text.len()] {
            let run =
                Run::<ConversationStreamEvent>::of(Decoder::new(Dialect::Longbridge), text.as_bytes().chunks(size));
            assert_eq!((run.events(), run.errors().len(), run.whole), (expected.clone(), 0, true), "{name}, by {size}");
        }
    }
}

#[test]
fn a_bad_frame_costs_only_itself_and_says_where_it_was() {
    let run = longbridge(&[START, "{\"x\u{1b}", DONE]);
    assert_eq!((run.outline().as_str(), run.whole), ("chat_started ! workflow_finished", true));
    let error = run.errors()[0];
    assert_eq!(
        (error.kind(), error.frame_number(), error.byte_offset()),
        (ErrorKind::NotJson, 2, sse(&[START]).len() as u64)
    );
    assert_eq!(error.excerpt(), "{\"x\\u{1b}");
}

#[test]
fn input_that_is_no_stream_says_so() {
    let utf16: Vec<u8> = format!("\u{FEFF}{}", sse(&FRAMES)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (input, words) in [
        (&b"<html>\n<h1>502 Bad Gateway</h1>"[..], "<html>\\n<h1>502 Bad Gateway"),
        (&utf16, "in UTF-8"),
        (b"<html>\n<style>\n{ color: red }\n</style>", "<html>"),
        (b"HTTP/1.1 502 Bad Gateway\r\n\r\nupstream fell over", "502 Bad Gateway"),
    ] {
        let run = decode::<ConversationStreamEvent>(Dialect::Longbridge, input);
        assert!(run.errors()[0].message().contains(words) && !run.whole, "{run:?}");
    }
}

#[test]
fn empty_input_and_mere_comments_are_truncated_without_an_error() {
    for &dialect in Dialect::ALL.iter().filter(|dialect| !crate::wire::CODING_AGENTS.contains(dialect)) {
        for input in ["", "\n", ": keep-alive\n\n", "data: [DONE]\n\n"] {
            assert_eq!(decode::<AgentEvent>(dialect, input), Run { items: vec![], whole: false });
        }
    }
}

#[test]
fn a_service_error_body_carries_its_code_in_every_framework() {
    for dialect in [Dialect::Longbridge, Dialect::Talos, Dialect::Rskit] {
        let run = decode::<AgentEvent>(dialect, r#"{"code":401004,"message":"token invalid"}"#);
        let error = run.errors()[0];
        assert_eq!((error.kind(), error.code(), run.whole), (ErrorKind::Service, 401004, false), "{dialect:?}");
        assert!(error.message().contains("token invalid"));
    }
}

#[test]
fn feeding_after_finish_is_refused() {
    let mut decoder = Decoder::<AgentEvent>::new(Dialect::Talos);
    decoder.finish();
    assert_eq!(decoder.feed(b"x").unwrap_err().kind(), ErrorKind::InvalidArgument);
}
