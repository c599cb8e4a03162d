//! However a tool-calling reply breaks, no call is offered that the model did not make, and no run
//! succeeds without all of its text.

use fastrand::Rng;
use lbstream::*;

use crate::support::*;
use crate::wire::*;

/// Without any one piece, or after some, these are still JSON, and ask for something else.
const ARGUMENTS: [&[&str]; 4] =
    [&[], &["{}"], &[r#"{"n":1"#, "0", r#","only":"é""#, "}"], &[r#"{"path":"/"#, "tmp", r#""}"#]];

fn invented(dialect: Dialect, random: &mut Rng) -> Reply {
    let mut reply = Reply::new(dialect);
    for number in 0..random.usize(2..5) {
        reply = match random.u8(..4) {
            0 => reply.think(&["H", "m."]),
            1 => reply.say(&["雨 ", "soon", "."]),
            _ => reply.call(&format!("c{number}"), "erase", ARGUMENTS[random.usize(..ARGUMENTS.len())]),
        };
    }
    reply.call("last", "erase", ARGUMENTS[random.usize(..ARGUMENTS.len())]).end()
}

fn offered(run: &Run<AgentEvent>) -> Vec<ToolCall> {
    let call = |event| if let AgentEvent::ToolCall(payload) = event { Some(*payload.call) } else { None };
    run.events().into_iter().filter_map(call).collect()
}

/// Gives whether the broken run succeeded.
fn check(original: &Run<AgentEvent>, broken: &Run<AgentEvent>, case: &dyn Fn() -> String) -> bool {
    let (all, left) = (offered(original), offered(broken));
    assert!(left.iter().all(|call| all.contains(call)), "{}: {left:?}", case());
    let has_succeeded = broken.transcript().view().status == TranscriptStatus::Succeeded;
    if has_succeeded {
        assert_eq!((broken.text(), left), (original.text(), all), "{}", case());
    }
    has_succeeded
}

#[test]
fn cut_at_any_byte() {
    for dialect in PROVIDERS {
        let reply = Reply::new(dialect).say(&["雨."]).call("c1", "erase", &[]).call("c2", "erase", ARGUMENTS[2]).end();
        let (bytes, original) = (reply.bytes(), reply.read());
        let frames_after_the_reason =
            usize::from(matches!(dialect, Dialect::Anthropic | Dialect::OpenaiChat | Dialect::Bedrock));
        let with_reason = stream(dialect, &reply.frames[..reply.frames.len() - frames_after_the_reason]);
        let end = if dialect == Dialect::Bedrock { with_reason.len() } else { with_reason.trim_ascii_end().len() };
        for len in 0..bytes.len() {
            let run = decode(dialect, &bytes[..len]);
            let has_succeeded = check(&original, &run, &|| format!("{dialect} cut at {len}"));
            assert!(len >= end || !(run.whole || has_succeeded), "{dialect} cut at {len}");
        }
    }
}

#[test]
fn cut_at_any_frame_or_with_any_frame_unreadable() {
    for (dialect, seed) in PROVIDERS.into_iter().flat_map(|dialect| (0..12).map(move |seed| (dialect, seed))) {
        let reply = invented(dialect, &mut Rng::with_seed(seed));
        let original = reply.read();
        assert!(check(&original, &original, &String::new) && !offered(&original).is_empty());
        for place in 0..reply.frames.len() {
            let case = || format!("{dialect}, seed {seed}, frame {place} of {:#?}", reply.frames);
            check(&original, &decode(dialect, stream(dialect, &reply.frames[..place])), &case);
            let mut scratched = reply.clone();
            scratched.frames[place] = unreadable_frame(dialect);
            let run = scratched.read();
            assert!(!run.errors().is_empty(), "{}", case());
            check(&original, &run, &case);
        }
    }
}
