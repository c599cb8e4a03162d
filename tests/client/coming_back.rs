//! Listing chats, reading one, and attaching to a run.

use std::time::Duration;

use lbstream::client::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;

fn chunk(chunk_type: &str, content: impl ToString) -> Value {
    json!({"chunk_type": chunk_type, "content": content.to_string()})
}

fn asking(question: &str, status: &str) -> Value {
    let questions = json!([{"question": question, "options": [{"description": "Soon"}]}]);
    chunk("interrupt", json!({"status": status, "interactions": [{"interrupt_id": "i", "questions": questions}]}))
}

fn message(id: u32, status: u32, chunks: &[Value]) -> Value {
    json!({"id": id, "sender": "assistant", "status": status, "chunks": chunks})
}

fn chat(messages: &[Value]) -> Reply {
    Reply::data(json!({"chat": {"id": 41, "uid": "c", "name": "Title"}, "messages": messages}))
}

fn attach(config: &Config) -> Received {
    Received::of(|on_event| AgentContext::new(config).unwrap().attach_streamed("a", "c", "7", on_event))
}

#[test]
fn lists_chats_and_says_when_a_page_is_full() {
    let mock = Mock::new([Reply::data(json!({"chats": [{"id": 1, "uid": "c", "has_unread": true}, {"name": null}]}))]);
    let list = |options| mock.client().chats(&options).wait().unwrap().clone();
    let first = list(GetChatsOptions::default());
    assert_eq!((&*first.chats[0].uid, first.chats[0].has_unread, first.has_more), ("c", true, false));
    assert!(list(GetChatsOptions::default().page(3).limit(2).exclude_agent_uids("a&b")).has_more);
    assert_eq!(mock.visits(), ["chats?page=1&limit=20", "chats?page=3&limit=2&exclude_agent_uids=a%26b"]);
}

#[test]
fn reads_a_chat_as_typed_messages() {
    let mut answered = message(2, 1, &[chunk("process", "hm"), chunk("text", "Up "), chunk("text", "[citation 3].")]);
    let references = json!([{"index": 3, "content": {"title": "News", "source_url": "https://example.com/3"}}]);
    answered["extends"] = json!([{"key": "references", "value": references.to_string()}]);
    let mock = Mock::new([chat(&[
        json!({"id": 1, "sender": "user", "parent_message_id": 0, "chunks": [chunk("text", "Why?")]}),
        answered,
        json!({"id": 3, "sender": "user", "status": 1}),
        json!({"id": 4, "sender": "assistant", "status": 3, "error_code": 500123}),
        message(5, 5, &[asking("Too late?", "pending")]),
        message(6, 0, &[]),
        message(7, 5, &[asking("Old?", "pending"), asking("When?", "pending"), asking("Done?", "completed")]),
    ])]);
    let chat = mock.client().chat("c").wait().unwrap().clone();
    assert_eq!((&*chat.name, &*chat.parent_message_id), ("Title", "2"));
    use TranscriptStatus::*;
    let statuses: Vec<_> = chat.messages.iter().map(|message| message.status).collect();
    assert_eq!(statuses, [Succeeded, Succeeded, Succeeded, Failed, Interrupted, Running, Interrupted]);

    let [question, answer, _, failed, passed, _, paused] = &*chat.messages else { panic!("seven messages") };
    assert_eq!((question.sender, &*question.text, &*question.parent_message_id), (ChatSender::User, "Why?", ""));
    assert_eq!((&*answer.chunks[0].chunk_type, &*answer.chunks[0].content), ("process", "hm"));
    assert_eq!(serde_json::from_str::<Value>(&failed.raw_json).unwrap()["error_code"], 500123);
    assert_eq!((&*answer.text, &*answer.sources[0].url), ("Up [citation 3].", "https://example.com/3"));
    let parts: Vec<_> =
        answer.parts.iter().map(|part| (part.kind, part.source.as_ref().map(|it| &*it.title))).collect();
    let text = (AnswerPartKind::Text, None);
    assert_eq!(parts, [text, (AnswerPartKind::Citation, Some("News")), text]);
    assert_eq!((failed.error_code, passed.open_questions.len(), &passed.interrupt), (500123, 0, &None));
    assert_eq!((&*paused.open_questions[0].question, &*paused.open_questions[0].options[0].label), ("When?", "Soon"));
    assert_eq!(Answers::new(paused.interrupt.as_ref().unwrap()).questions(), &*paused.open_questions);
}

#[test]
fn attaches_to_a_run_that_is_going_paused_or_over() {
    let over = || Reply::stream(start() + &say("a") + &frame("chat_finished", Value::Null));
    let paused = || chat(&[message(7, 5, &[chunk("text", "ab"), asking("When?", "pending")])]);
    for (replies, visits, outline) in [
        (
            vec![Reply::stream(start() + &say("a")), Reply::stream(start() + &say("ab") + &done("ab"))],
            "reconnect reconnect",
            "chat_started 'a' 'b' workflow_finished",
        ),
        (
            vec![over(), chat(&[message(7, 1, &[chunk("text", "ab")])])],
            "reconnect c",
            "chat_started 'a' chat_finished chat_title_updated 'b' workflow_finished",
        ),
        (
            vec![no_route(), chat(&[message(7, 0, &[])]), Reply::new(503, "", ""), paused()],
            "reconnect c c c",
            "chat_started chat_title_updated 'ab' human_interaction_required",
        ),
    ] {
        let mock = Mock::new(replies);
        let received = attach(config(&mock.url).set_recovery(false));
        assert_eq!((&*mock.visits().join(" "), &*received.outline()), (visits, outline));
        if let Some(interrupt) = received.result.unwrap().interrupt {
            assert_eq!(Answers::new(&interrupt).questions()[0].question, "When?");
        }
    }
}

#[test]
fn an_interrupt_that_the_replay_goes_past_is_not_the_outcome() {
    let answered = start() + &frame("human_interaction_required", json!({})) + &frame("chat_finished", Value::Null);
    let going_on = answered + &start() + &say("a");
    let mock = Mock::new([Reply::stream(&going_on), Reply::stream(going_on + &done("a"))]);
    assert_eq!(attach(&config(&mock.url)).result.unwrap().status, ConversationStatus::Succeeded);
}

#[test]
fn ids_that_lead_nowhere_fail_without_a_long_wait() {
    for (replies, kind, requests) in [
        (vec![no_route(), chat(&[message(6, 1, &[])])], ErrorKind::InvalidArgument, 2),
        (vec![no_route(), chat(&[json!({"id": 7, "sender": "user", "status": 1})])], ErrorKind::InvalidArgument, 2),
        (vec![no_route()], ErrorKind::Service, 2),
        (vec![refused_token()], ErrorKind::Service, 1),
        (vec![Reply::nothing()], ErrorKind::Network, 4),
    ] {
        let mock = Mock::new(replies);
        let error = attach(config(&mock.url).set_timeout(Timeout::PollTotal, Duration::MAX)).result.unwrap_err();
        assert_eq!((error.kind(), error.message_id(), mock.requests().len()), (kind, "7", requests));
    }
}

fn order_to_authorize() -> String {
    let interaction = json!({"interrupt_id": "i", "type": "authorization", "tool_name": "SubmitOrder"});
    frame("human_interaction_required", json!({"interactions": [interaction]}))
}

fn shown(received: &Received) -> TranscriptView {
    let mut transcript = Transcript::new();
    received.events().for_each(|event| transcript.push(event));
    transcript.finish();
    transcript.view().clone()
}

#[test]
fn an_order_that_was_authorized_is_not_asked_about_again() {
    let paused = || start() + &order_to_authorize() + &frame("chat_finished", Value::Null);
    let placed = || chat(&[message(7, 1, &[chunk("text", "Order placed.")])]);
    let whole = || Reply::stream(paused() + &say("Order placed.") + &done("Order placed."));
    for replies in [
        vec![whole()],
        vec![Reply::stream(paused()), placed()],
        vec![Reply::stream(paused() + &done("Order placed.")), placed()],
        vec![Reply::stream(paused()), chat(&[message(7, 0, &[])]), whole()],
        vec![Reply::stream(paused()), Reply::new(503, "", ""), placed()],
    ] {
        let mock = Mock::new(replies);
        let received = attach(&config(&mock.url));
        let view = shown(&received);
        assert_eq!((view.status, &*view.answer), (TranscriptStatus::Succeeded, "Order placed."), "{:?}", mock.visits());
        assert!(view.open_questions.is_empty() && !received.outline().contains("human_interaction_required"));
        assert_eq!(received.result.unwrap().status, ConversationStatus::Succeeded);
    }
}

#[test]
fn an_interrupt_that_is_still_open_comes_from_the_replay_and_a_later_one_from_the_chat() {
    let open = |id: &str| {
        let interaction = json!({"interrupt_id": id, "type": "authorization", "tool_name": "FromChat"});
        chat(&[message(7, 5, &[chunk("interrupt", json!({"interactions": [interaction]}))])])
    };
    for (stored, tool) in [(open("i"), "SubmitOrder"), (no_route(), "SubmitOrder"), (open("later"), "FromChat")] {
        let mock = Mock::new([Reply::stream(start() + &order_to_authorize()), stored]);
        let view = shown(&attach(&config(&mock.url)));
        assert_eq!((view.status, view.open_questions.len()), (TranscriptStatus::Interrupted, 1));
        assert_eq!(view.open_questions[0].tool_name, tool);
    }
}

#[test]
fn a_run_that_failed_leaves_the_last_success_as_the_parent() {
    let failed = || Reply::stream(start() + &frame("workflow_finished", json!({"status": "failed"})));
    let stored = || chat(&[message(5, 1, &[]), message(7, 3, &[])]);
    for first in [failed(), no_route()] {
        let view = shown(&attach(&config(&Mock::new([first, stored()]).url)));
        assert_eq!((view.status, &*view.chat_uid, &*view.parent_message_id), (TranscriptStatus::Failed, "c", "5"));
    }
    let refusal = Reply::json(400, json!({"code": 400000, "message": "not that parent"}));
    for (reply, parent) in
        [(failed(), "5"), (Reply::new(500, "", ""), "5"), (refusal, ""), (Reply::stream(start() + &done("a")), "7")]
    {
        let client = Mock::new([reply]).client();
        let asked = Received::of(|on_event| client.conversation_streamed("a", "q", Some("c"), Some("5"), on_event));
        assert_eq!(shown(&asked).parent_message_id, parent);
    }
}

#[test]
fn an_attach_that_reads_the_chat_has_its_question_and_title() {
    let question = |id: u32, text| json!({"id": id, "sender": "user", "chunks": [chunk("text", text)]});
    let stored =
        chat(&[question(4, "Old?"), message(5, 1, &[]), question(6, "Why?"), message(7, 1, &[chunk("text", "So.")])]);
    let view = shown(&attach(&config(&Mock::new([no_route(), stored]).url)));
    assert_eq!([&*view.query, &*view.title, &*view.answer], ["Why?", "Title", "So."]);
}
