//! The transcript of a whole exchange: its question, its files, and replies that are taken back.

use lbstream::Dialect::*;
use lbstream::TranscriptStatus::*;
use lbstream::*;
use serde_json::json;

use crate::support::*;
use crate::wire::*;

fn play<E: Foldable>(transcript: &mut Transcript, reply: &Reply) {
    push_items(transcript, &decode::<E>(reply.dialect, reply.bytes()).items);
    transcript.finish();
    *transcript = reloaded(transcript);
}

fn talos(events: &[serde_json::Value]) -> TranscriptView {
    shown(Talos, sse(&events.iter().map(ToString::to_string).collect::<Vec<_>>()))
}

fn counting(reply: Reply) -> Reply {
    reply.then(json!({"choices": [], "usage": {"prompt_tokens": 10, "cost": 0.25}}))
}

fn a_cut_reply_is_taken_back<E: Foldable>() {
    let mut transcript = Transcript::new();
    transcript.set_query("When?");
    play::<E>(&mut transcript, &counting(Reply::new(OpenaiChat).say(&["Looking."]).call("a", "tide", &["{}"])).end());
    transcript.add_tool_result(0, "6", false).unwrap();
    let image = chat_delta(json!({"images": ["https://example.com/a.png"]}));
    play::<E>(&mut transcript, &counting(Reply::new(OpenaiChat).say(&["Hal"]).then(image)));
    assert_eq!((&*transcript.view().answer, transcript.view().files.len()), ("Looking.\n\nHal", 1));

    transcript.restart_turn();
    assert_eq!((&*transcript.view().answer, transcript.view().status), ("Looking.", Running));
    play::<E>(&mut transcript, &counting(Reply::new(OpenaiChat).say(&["Six."])).end());
    let view = transcript.view();
    assert_eq!((&*view.query, &*view.answer, view.status), ("When?", "Looking.\n\nSix.", Succeeded));
    assert_eq!((view.steps.len(), view.files.len(), view.usage.input_tokens, view.usage.cost), (1, 0, 30, 0.75));
}

#[test]
fn only_the_last_reply_is_taken_back() {
    a_cut_reply_is_taken_back::<AgentEvent>();
    a_cut_reply_is_taken_back::<ConversationStreamEvent>();
}

#[test]
fn a_reply_that_never_began_takes_nothing_back() {
    let mut transcript = Transcript::new();
    play::<AgentEvent>(&mut transcript, &Reply::new(Ollama).say(&["Looking. "]).call("", "tide", &[]).end());
    transcript.add_tool_result(0, "6", false).unwrap();
    push_items(&mut transcript, &decode::<AgentEvent>(Ollama, r#"{"error":"busy"}"#).items);
    transcript.finish();
    transcript.restart_turn();
    play::<AgentEvent>(&mut transcript, &Reply::new(Ollama).say(&["Six."]).end());
    assert_eq!((&*transcript.view().answer, transcript.view().steps.len()), ("Looking. Six.", 1));
}

#[test]
fn the_event_takes_a_turn_back_within_its_stream_unless_a_server_sent_it() {
    let (start, end) = (json!({"type": "turn_start"}), json!({"type": "turn_end", "stop_reason": "end_turn"}));
    let say = |text| json!({"type": "text_delta", "delta": text});
    let with = |restart| talos(&[start.clone(), say("Hal"), restart, say("Six."), end.clone()]);
    let restarted = with(json!({"type": "other", "name": TURN_RESTARTED}));
    assert_eq!((&*restarted.answer, restarted.status), ("Six.", Succeeded));
    assert_eq!(with(json!({"type": TURN_RESTARTED})).answer, "HalSix.");
}

#[test]
fn a_query_that_is_set_between_runs_is_the_next_ones() {
    let (mut transcript, reply) = (Transcript::new(), Reply::new(Ollama).say(&["Hi"]).end());
    play::<AgentEvent>(&mut transcript, &reply);
    transcript.set_query("Again?");
    play::<AgentEvent>(&mut transcript, &reply);
    assert_eq!((&*transcript.view().query, &*transcript.view().answer), ("Again?", "Hi"));
    play::<AgentEvent>(&mut transcript, &reply);
    assert_eq!(transcript.view().query, "");
}

#[test]
fn a_question_that_did_not_pause_the_run_does_not_keep_it_running() {
    let mut transcript = Transcript::new();
    for event in [
        r#"{"type":"turn_start"}"#,
        r#"{"type":"input_required","id":"q"}"#,
        r#"{"type":"complete","result":{"stop_reason":"end_turn"}}"#,
    ] {
        transcript.push_agent_event(&Decoded::from_json(event).unwrap());
    }
    assert_eq!((transcript.view().status, transcript.view().open_questions.len()), (Succeeded, 0));
}

/// Each part that is no text, as it stands in the answer.
fn markers(text: &str) -> Vec<String> {
    let said = |pieces: &[&str]| {
        let messages = pieces.iter().map(|text| frame("message", &json!({"text": text}).to_string()));
        shown(Longbridge, sse(&[vec![START.into()], messages.collect(), vec![DONE.into()]].concat()))
    };
    let whole = said(&[text]);
    let letters: Vec<_> = text.split_inclusive(|_| true).collect();
    let cut = said(&letters);
    assert_eq!(cut.parts, whole.parts, "{text}");
    let written = |part: &AnswerPart| text[part.start as usize..part.end as usize].to_owned();
    assert_eq!(whole.parts.iter().map(|part| written(part)).collect::<String>(), text);
    whole.parts.iter().filter(|part| part.kind != AnswerPartKind::Text).map(|part| written(part)).collect()
}

#[test]
fn each_part_has_its_range_in_the_answer() {
    let chart = "```vis-chart\n{}\n```\n";
    assert_eq!(
        markers(&format!("é **[stock Tesla](TSLA.US)**[^1]\n{chart}.")),
        ["[stock Tesla](TSLA.US)", "[^1]", chart]
    );
}

#[test]
fn a_providers_text_has_no_markers() {
    let view = Reply::new(Ollama).say(&["[stock Tesla](TSLA.US)[^1]"]).end().shown();
    assert_eq!(view.parts.iter().map(|part| part.kind).collect::<Vec<_>>(), [AnswerPartKind::Text]);
}

#[test]
fn links_and_inline_code_stay_text() {
    for text in [
        "[Stock market today](https://example.com/a)",
        "See [citation 3](HTTP://example.com) or [stock tips](www.example.com).",
        "Use `[^0]`, ``a ` [stock X]`` or `widget://a`.",
        "`a\nb [^1]`",
    ] {
        assert_eq!(markers(text), [""; 0]);
    }
    for text in ["`a` [^1] `b`", "A lone ` and [^1]", "\\`[^1]`", "` [^1]\n\n`", "[^1](see above)"] {
        assert_eq!(markers(text), ["[^1]"]);
    }
}
