//! Files in a message of the user, and in a tool's result.

use lbstream::{Dialect, History, ToolOutput};

use crate::support::*;

/// For each of `MODEL_FORMATS`: y if the request has `sign`, and - if it is refused with the file's type.
fn carried(history: &History, mime_type: &str, sign: &str) -> String {
    let try_one = |&dialect| match history.request(dialect, "") {
        Ok(body) if body.contains(sign) => 'y',
        Err(error) if error.message().contains(mime_type) => '-',
        other => panic!("{dialect}: {other:?}"),
    };
    MODEL_FORMATS.iter().map(try_one).collect()
}

#[test]
fn a_file_is_carried_or_refused_by_its_type() {
    for (mime_type, expected) in
        [("image/png", "yyyyyy"), ("application/pdf", "yyyy-y"), ("audio/wav", "-yyy-y"), ("video/mp4", "---y-y")]
    {
        let mut history = asked("Look.");
        history.add_user_file(mime_type, b"bytes!", "").unwrap();
        assert_eq!(carried(&history, mime_type, "Ynl0ZXMh"), expected, "{mime_type}");
    }
}

#[test]
fn a_url_stays_a_url() {
    let mut history = asked("Look.");
    history.add_user_file_url("image/png", "https://example.com/a.png", "").unwrap();
    assert_eq!(carried(&history, "image/png", "https://example.com/a.png"), "yyyy--");
}

#[test]
fn a_text_document_reaches_every_format_as_its_editor_saved_it() {
    let mut history = asked("Look.");
    history.add_user_file("Text/Plain; charset=utf-8", "\u{FEFF}Tides".as_bytes(), "my_notes.txt").unwrap();
    for &dialect in MODEL_FORMATS {
        let body = history.request(dialect, "").unwrap();
        assert!((body.contains("Tides") || body.contains("VGlkZXM=")) && !body.contains('\u{FEFF}'), "{body}");
    }
    assert_eq!(strings_under(&request(&history, Dialect::Bedrock), "name"), ["my notes txt"]);
    assert!(history.add_user_file("text/plain", b"T\0i\0", "").unwrap_err().message().contains("UTF-8"));
}

#[test]
fn an_image_goes_as_what_its_bytes_are() {
    let mut history = History::new();
    history.add_user_file("image/jpeg", b"GIF89a and so on", "").unwrap();
    assert_eq!(strings_under(&request(&history, Dialect::Anthropic), "media_type"), ["image/gif"]);
}

#[test]
fn a_results_image_follows_in_a_message_where_it_cannot_stay() {
    let mut history = asked("Go.");
    reply(&mut history, &[call("a", "chart"), end("tool_use")]);
    let mut output = ToolOutput::of_text("Here.", false);
    output.add_file("image/png", b"bytes!", "").unwrap();
    history.add_tool_output("a", output).unwrap();
    assert_eq!(carried(&history, "image/png", "Ynl0ZXMh"), "yyyyyy");
    assert_eq!(strings_under(&request(&history, Dialect::OpenaiChat), "role"), ["user", "assistant", "tool", "user"]);
    assert_eq!((messages(&history, Dialect::Anthropic).len(), history.num_exchanges()), (3, 1));
}
