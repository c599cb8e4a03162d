//! Sources, open questions, and the parent of a follow-up question.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::wire::*;

fn event(name: &str, data: Value) -> String {
    frame(name, &data.to_string())
}

fn reference(index: i32, content: Value) -> Value {
    json!({"index": index, "type": "NewsArticle", "content": content})
}

#[test]
fn sources_from_messages_and_the_outcome_are_joined_by_number() {
    let citing =
        |text: &str, references: Value| event("message", json!({"text": text, "outputs": {"references": references}}));
    let listed = [reference(2, json!({"title": "Two"})), reference(3, json!({"source_url": "u3"}))];
    let frames = [
        START.to_owned(),
        citing("a[citation 1]", json!([reference(1, json!({"title": "One", "source_url": "u1"}))])),
        citing("b[citation 2]", json!([reference(2, json!({"source_url": "u2"})), reference(1, json!({}))])),
        citing("c[citation 3][citation 4]", Value::Null),
        event("workflow_finished", json!({"status": "succeeded", "outputs": {"references": listed}})),
    ];
    let view = shown(Longbridge, sse(&frames));
    let sources: Vec<_> = view.sources.iter().map(|it| (it.index, &*it.title, &*it.url)).collect();
    assert_eq!(sources, [(1, "One", "u1"), (2, "Two", "u2"), (3, "", "u3")]);
    let citations = view.parts.iter().filter(|part| part.kind == AnswerPartKind::Citation);
    let linked: Vec<_> = citations.map(|part| part.source.as_ref()).collect();
    assert_eq!(linked, [Some(&view.sources[0]), Some(&view.sources[1]), Some(&view.sources[2]), None]);
    assert_eq!(shown(Longbridge, sse(&frames[..3])).sources.len(), 2, "a cut run keeps its sources");
}

#[test]
fn a_providers_citations_of_one_page_are_one_source() {
    let note =
        |url: &str, start: u32| json!({"url_citation": {"url": url, "start_index": start, "end_index": start + 1}});
    let notes = chat_delta(json!({"annotations": [note("u", 0), note("v", 1), note("u", 2), note("w", 50)]}));
    let view = Reply::new(OpenaiChat).say(&["雨é🌊"]).then(notes).end().shown();
    let spans = |source: &Source| source.spans.iter().map(|span| [span.start, span.end]).collect::<Vec<_>>();
    let sources: Value = view.sources.iter().map(|it| json!([it.index, it.url, spans(it)])).collect();
    assert_eq!(sources, json!([[1, "u", [[0, 3], [5, 9]]], [2, "v", [[3, 5]]], [3, "w", []]]));
}

fn open_question(interrupt: Value) -> Box<OpenQuestion> {
    shown(Longbridge, sse(&[START, &event("human_interaction_required", interrupt)])).open_questions[0].clone()
}

#[test]
fn an_option_without_a_label_takes_its_description() {
    let questions =
        json!([{"question": "When?", "options": [{"description": "Today"}, {"label": "L", "description": "D"}]}]);
    let older = json!({"tool_call_id": "c1", "questions": questions});
    for interrupt in [json!({"interactions": [older]}), older] {
        let question = open_question(interrupt);
        assert_eq!(question.options.iter().map(|option| &*option.label).collect::<Vec<_>>(), ["Today", "L"]);
    }
}

#[test]
fn an_authorization_without_a_tool_name_shows_the_display_name() {
    for (name, display_name, shown) in
        [("", "Sell", "Sell"), ("sell_v2", "Sell", "sell_v2"), ("sell_v2", "", "sell_v2")]
    {
        let interaction =
            json!({"type": "authorization", "interrupt_id": "i", "tool_name": name, "tool_display_name": display_name});
        assert_eq!(open_question(json!({"interactions": [interaction]})).tool_name, shown);
    }
}

#[test]
fn the_parent_of_a_follow_up_is_the_chats_last_success() {
    let ended = |status: &str| event("workflow_finished", json!({"status": status}));
    let mut transcript = Transcript::new();
    for (chat, id, end, parent) in [
        ("c", 1, ended("failed"), ""),
        ("c", 2, ended("succeeded"), "2"),
        ("c", 3, ended("failed"), "2"),
        ("c", 4, ended("stopped"), "2"),
        ("c", 5, event("ping", Value::Null), "2"),
        ("c", 6, event("human_interaction_required", json!({"tool_call_id": "t"})), "2"),
        ("c", 6, ended("succeeded"), "6"),
        ("another", 7, ended("failed"), ""),
    ] {
        push_items(
            &mut transcript,
            &longbridge(&[event("chat_started", json!({"chat_uid": chat, "message_id": id})), end]).items,
        );
        transcript.finish();
        assert_eq!(transcript.view().parent_message_id, parent, "after message {id}");
        transcript = reloaded(&transcript);
        assert_eq!(transcript.view().parent_message_id, parent, "saved after message {id}");
    }
}
