//! A result that the program supplies finishes its step, and the next reply continues the run.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

use lbstream::TranscriptStatus::*;

fn push_reply<E: Foldable>(transcript: &mut Transcript, reply: &Reply) {
    push_items(transcript, &decode::<E>(reply.dialect, reply.bytes()).items);
    transcript.finish();
}

fn steps(transcript: &Transcript) -> Value {
    transcript.view().steps.iter().map(|step| json!([step.name, step.status, step.result, step.error])).collect()
}

/// `pause` comes between any two things that the program does.
fn whole_loop<E: Foldable>(dialect: Dialect, ids: [&str; 2], pause: fn(&Transcript) -> Transcript) {
    let mut transcript = Transcript::new();
    let first = Reply::new(dialect).say(&["Well. "]).call(ids[0], "sky", &[r#"{"n":1}"#]).call(ids[1], "sea", &[]);
    push_reply::<E>(&mut transcript, &first.end());
    for (index, content, is_error) in [(1, "closed", true), (0, "rain", false)] {
        transcript = pause(&transcript);
        transcript.add_tool_result(index, content, is_error).unwrap();
    }
    transcript = pause(&transcript);
    assert_eq!(transcript.view().status, Running, "{dialect}");
    push_reply::<E>(&mut transcript, &Reply::new(dialect).call(ids[0], "now", &[]).end());
    transcript = pause(&transcript);
    assert_eq!(transcript.add_tool_result(1, "", false).unwrap_err().kind(), ErrorKind::InvalidArgument);
    transcript.add_tool_result(0, "noon", false).unwrap();
    transcript = pause(&transcript);
    push_reply::<E>(&mut transcript, &Reply::new(dialect).say(&["Rain at noon."]).end());

    let expected =
        json!([["sky", "succeeded", "rain", ""], ["sea", "failed", "", "closed"], ["now", "succeeded", "noon", ""]]);
    assert_eq!(steps(&transcript), expected, "{dialect}");
    assert_eq!((transcript.view().status, &*transcript.view().answer), (Succeeded, "Well. Rain at noon."), "{dialect}");

    push_reply::<E>(&mut transcript, &Reply::new(dialect).say(&["Next."]).end());
    assert_eq!((steps(&transcript), &*transcript.view().answer), (json!([]), "Next."), "{dialect}");
}

#[test]
fn three_replies_are_one_run_even_if_ids_repeat_or_it_is_saved() {
    for dialect in PROVIDERS {
        for pause in [Transcript::clone, reloaded] {
            whole_loop::<ConversationStreamEvent>(dialect, ["c1", "c2"], pause);
            whole_loop::<AgentEvent>(dialect, ["c1", "c2"], pause);
        }
    }
}

#[test]
fn calls_need_no_ids() {
    for dialect in [OpenaiChat, Gemini, Ollama] {
        whole_loop::<ConversationStreamEvent>(dialect, ["", ""], Transcript::clone);
        whole_loop::<AgentEvent>(dialect, ["", ""], reloaded);
    }
}

#[test]
fn the_index_counts_only_the_calls_that_were_offered() {
    for dialect in PROVIDERS {
        let mut transcript =
            Reply::new(dialect).call("c1", "bad", &["[1]"]).call("c2", "sky", &[]).end().read().transcript();
        assert!(transcript.add_tool_result(1, "", false).is_err(), "{dialect}");
        transcript.add_tool_result(0, "rain", false).unwrap();
        assert_eq!(
            steps(&transcript).as_array().unwrap().last(),
            Some(&json!(["sky", "succeeded", "rain", ""])),
            "{dialect}"
        );
    }
}

#[test]
fn a_result_may_come_before_its_reply_has_ended() {
    let run = Reply::new(Anthropic).say(&["Well. "]).call("c1", "sky", &[r#"{"n":1}"#]).end().read();
    let (before, end) = run.items.split_at(run.items.len() - 1);
    let mut transcript = Transcript::new();
    push_items(&mut transcript, before);
    transcript.add_tool_result(0, "rain", false).unwrap();
    push_items(&mut transcript, end);
    transcript.finish();
    push_reply::<AgentEvent>(&mut transcript, &Reply::new(Anthropic).say(&["Rain."]).end());
    assert_eq!(
        (&*transcript.view().answer, steps(&transcript)),
        ("Well. Rain.", json!([["sky", "succeeded", "rain", ""]]))
    );
}

#[test]
fn a_later_reply_that_is_cut_or_fails_is_no_success() {
    for dialect in PROVIDERS {
        let cut = Reply::new(dialect).say(&["Ra"]);
        let scratched = cut.clone().then(unreadable_frame(dialect)).end();
        let silent = Reply::new(dialect);
        for (reply, status) in [(cut, Incomplete), (scratched, Failed), (silent, Incomplete)] {
            let mut transcript = Reply::new(dialect).call("c1", "sky", &[]).end().read().transcript();
            transcript.add_tool_result(0, "rain", false).unwrap();
            push_reply::<AgentEvent>(&mut transcript, &reply);
            assert_eq!((transcript.view().status, transcript.view().steps.len()), (status, 1), "{dialect}");
        }
    }
}

fn spans_and_usage<E: Foldable>() {
    let cited = |text: &str| {
        let note = json!({"url_citation": {"url": "u", "start_index": 1, "end_index": 2}});
        Reply::new(OpenaiChat).say(&[text]).then(chat_delta(json!({"annotations": [note]})))
    };
    let usage = json!({"prompt_tokens": 8, "completion_tokens": 3});
    let mut transcript = Transcript::new();
    push_reply::<E>(&mut transcript, &cited("雨é. ").call("c1", "sky", &[]).end_using(usage.clone()));
    transcript.add_tool_result(0, "rain", false).unwrap();
    push_reply::<E>(&mut transcript, &cited("ü🌊.").end_using(usage));
    let view = transcript.view();
    let texts: Vec<_> =
        view.sources[0].spans.iter().map(|it| &view.answer[it.start as usize..it.end as usize]).collect();
    assert_eq!((view.sources.len(), &texts[..]), (1, &["é", "🌊"][..]));
    assert_eq!((view.usage.total_input_tokens, view.usage.total_output_tokens), (16, 6));
}

#[test]
fn spans_count_in_the_whole_answer_and_usage_adds_up() {
    spans_and_usage::<ConversationStreamEvent>();
    spans_and_usage::<AgentEvent>();
}

#[test]
fn the_reply_after_an_approval_continues_the_run() {
    let asked = responses_item("done", 1, json!({"type": "mcp_approval_request", "id": "a1", "name": "sell"}));
    let mut transcript = Reply::new(OpenaiResponses).say(&["Well. "]).then(asked).end().read().transcript();
    assert_eq!(transcript.view().status, Interrupted);
    push_reply::<AgentEvent>(&mut transcript, &Reply::new(OpenaiResponses).say(&["Sold."]).end());
    let view = transcript.view();
    assert_eq!((view.status, &*view.answer, view.open_questions.len()), (Succeeded, "Well. Sold.", 0));
}

#[test]
fn a_reply_that_never_begins_may_be_asked_for_again() {
    let mut transcript = Reply::new(OpenaiChat).say(&["Well. "]).call("c1", "sky", &[]).end().read().transcript();
    transcript.add_tool_result(0, "rain", false).unwrap();
    transcript.finish();
    assert_eq!(transcript.view().status, Incomplete);
    push_items(&mut transcript, &decode::<AgentEvent>(OpenaiChat, r#"{"error":"slow down"}"#).items);
    transcript.finish();
    assert_eq!(transcript.view().status, Failed);
    push_reply::<AgentEvent>(&mut transcript, &Reply::new(OpenaiChat).say(&["Rain."]).end());
    let view = transcript.view();
    assert_eq!((view.status, &*view.answer, view.steps.len(), &view.error), (Succeeded, "Well. Rain.", 1, &None));
}
