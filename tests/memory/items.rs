//! The limits on a document's items and depth. benches/worst_frames.py tries the same at full size.

use allocation_counter::measure;
use lbstream::*;

use crate::support::{Templates, drain, filled, framed};

/// Over the limit for any of the templates.
const TOO_MANY: usize = 110_000;

fn saved(view: &str) -> String {
    format!(r#"{{"format":"lbstream-transcript","version":1,"transcript":{view}}}"#)
}

#[test]
fn a_frame_of_very_many_items_takes_bounded_memory() {
    for templates in Templates::all() {
        for template in templates.tried.iter().filter(|template| template.contains("@{}@") || template.contains("@0@"))
        {
            let input = templates.run(&framed(&filled(template, TOO_MANY, "a")));
            let peak = measure(|| assert!(drain(&mut Decoder::<AgentEvent>::new(templates.dialect), &input) > 0));
            assert!(peak.bytes_max < 32 << 20, "{} bytes for {template}", peak.bytes_max);
        }
    }
}

#[test]
fn items_past_the_limit_are_refused_by_name() {
    type Open = fn(&str) -> Result<(), Error>;
    let frame: Open = |json| {
        let mut decoder = Decoder::<AgentEvent>::new(Dialect::OpenaiChat);
        decoder.feed(&framed(json))?;
        decoder.events().try_for_each(|output| output.map(drop))
    };
    let cases: [(&str, Open); 4] = [
        (r#"{"choices":[],"citations":[@0@]}"#, frame),
        (r#"{"type":"reasoning_complete","blocks":[@{}@]}"#, |json| Decoded::<AgentEvent>::from_json(json).map(drop)),
        (r#"{"event":"workflow_finished","data":{"status":"succeeded","outputs":{"references":[@{}@]}}}"#, |json| {
            Decoded::<ConversationStreamEvent>::from_json(json).map(drop)
        }),
        (r#"{"steps":[@{}@]}"#, |view| Transcript::from_json(&saved(view)).map(drop)),
    ];
    for (template, open) in cases {
        assert_eq!(open(&filled(template, 60_000, "")), Ok(()), "{template}");
        let error = open(&filled(template, TOO_MANY, "")).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.message().contains("items"), "{template}: {error}");
    }
}

#[test]
fn a_request_that_is_read_has_the_limit_too() {
    let body = filled(r#"{"messages":[{"role":"user","content":[@{}@]}]}"#, TOO_MANY, "");
    let error = History::from_request(Dialect::Anthropic, &body).map(drop).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.message().contains("items"), "{error}");
}

#[test]
fn a_request_copies_a_large_file_once_and_a_clone_never() {
    const SIZE: u64 = 3 << 20;
    let mut history = History::new();
    history.add_user_file("image/png", &vec![7; SIZE as usize], "").unwrap();
    assert!(measure(|| drop(history.clone())).bytes_total < 1000);
    for &dialect in &Dialect::ALL[3..10] {
        let peak = measure(|| drop(history.request(dialect, "").unwrap())).bytes_max;
        assert!(peak < SIZE * 3 / 2, "{peak} bytes for {dialect}");
    }
}

#[test]
fn a_saved_transcript_of_any_depth_fits_a_small_stack() {
    let open = |depth: usize| {
        let steps = format!("{}[]{}", r#"[{"children":"#.repeat(depth), "}]".repeat(depth));
        let json = Transcript::from_json(&saved(&format!(r#"{{"steps":{steps}}}"#)))?.to_json();
        Transcript::from_json(&json).map(drop)
    };
    let results = std::thread::Builder::new().stack_size(64 << 10).spawn(move || [2, 3, 6, 62, 63, 10_000].map(open));
    let [deepest, too_deep @ ..] = results.unwrap().join().unwrap();
    assert_eq!(deepest, Ok(()));
    for result in too_deep {
        assert!(result.as_ref().is_err_and(|error| error.message().contains("deep")), "{result:?}");
    }
}
