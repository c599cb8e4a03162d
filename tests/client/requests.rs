//! What goes over the wire, and what comes back from it.

use lbstream::client::*;
use lbstream::*;
use serde_json::json;

use crate::support::*;

#[test]
fn lists_workspaces_and_agents() {
    let agents = || Reply::data(json!({"total": "9", "agents": [{"uid": "u", "icon": null, "is_published": true}]}));
    let mock = Mock::new([Reply::data(json!({"workspaces": [{"id": 1, "created_at": 5}]})), agents()]);
    let client = AgentContext::new(&config(&format!("{}/base/", mock.url))).unwrap();
    assert_eq!(
        client.workspaces().wait().map(|it| (it.workspaces[0].id.clone(), it.workspaces[0].created_at)),
        Ok(("1".into(), 5))
    );
    let options = GetAgentsOptions::default().page(2).limit(5).name("a&b=é");
    assert_eq!(
        client.agents("w/../?#%\t", &options).wait().map(|it| (it.total, it.agents[0].is_published)),
        Ok((9, true))
    );
    assert_eq!(client.public_agents(&GetAgentsOptions::default()).wait().unwrap().agents[0].uid, "u");
    let lines: Vec<_> = mock.requests().into_iter().map(|request| request.line).collect();
    let encoded = "GET /base/v1/ai/workspaces/w%2F..%2F%3F%23%25%09/agents?page=2&limit=5&name=a%26b%3D%C3%A9";
    assert_eq!(lines, ["GET /base/v1/ai/workspaces", encoded, "GET /base/v1/ai/agents"]);
}

#[test]
fn refuses_bad_arguments_without_a_request() {
    let mock = Mock::new([Reply::nothing()]);
    let (client, none) = (mock.client(), Answers::default());
    let mut calls = vec![client.conversation("a", "q", None, Some("7"))];
    for id in ["", ".", ".."] {
        calls.push(client.conversation(id, "q", None, None));
        calls.push(client.continue_conversation("a", id, "7", &none));
        calls.push(client.continue_conversation_streamed("a", "c", id, &none, |_, _| {}));
    }
    assert!(calls.iter().all(|call| call.wait().is_err_and(|error| error.kind() == ErrorKind::InvalidArgument)));
    assert!(mock.requests().is_empty());
    assert!(AgentContext::new(config(&mock.url).set_timeout(Timeout::Silence, Default::default())).is_err());
    assert!(AgentContext::new(config(&mock.url).set_reply_limit(0)).is_err());
    for url in ["127.0.0.1", "ftp://127.0.0.1", "http://user:hunter2@127.0.0.1"] {
        assert!(AgentContext::new(&config(url)).is_err_and(|error| !error.message().contains("hunter2")));
    }
}

#[test]
fn sends_each_kind_of_credential() {
    let mock = Mock::new([Reply::data(json!({}))]);
    for mut config in [config(""), Config::from_bearer_token("client", "Bearer us_token")] {
        AgentContext::new(config.set_http_url(&mock.url).set_language(Language::ZhHk))
            .unwrap()
            .workspaces()
            .wait()
            .unwrap();
    }
    let [signed, bearer] = mock.requests().try_into().unwrap();
    let headers = |request: &Request| {
        ["authorization", "x-api-key", "x-dc-region", "accept-language"].map(|name| request.headers[name].clone())
    };
    assert_eq!(headers(&signed), [TOKEN, "app-key", "ap", "zh-HK"]);
    assert_eq!(headers(&bearer), ["Bearer us_token", "client", "us", "zh-HK"]);
    assert!(
        signed.headers["x-api-signature"].starts_with("HMAC-SHA256 ")
            && !bearer.headers.contains_key("x-api-signature")
    );
    assert!(signed.headers["x-timestamp"].parse::<u64>().unwrap() > 1_700_000_000);
}

#[test]
fn asks_and_answers_without_a_stream() {
    let questions = json!([{"question": "Which?", "multi_select": true}, {"question": "When?"}]);
    let interactions = json!([
        {"tool_call_id": "t", "interrupt_id": "i", "questions": questions},
        {"tool_call_id": "u", "type": "authorization"},
        {"tool_call_id": "v", "type": "trade_password"},
    ]);
    let mock = Mock::new([
        Reply::data(
            json!({"chat_uid": "c", "message_id": 7, "status": "interrupted", "interrupt": {"interactions": interactions}}),
        ),
        Reply::data(json!({"status": "failed", "answer": "half", "error": {"code": 5, "message": "no"}})),
    ]);
    let paused = mock.client().conversation("a", "\"é\"\n", Some("c"), Some("6")).wait().unwrap().clone();
    assert_eq!((paused.status, &paused.error), (ConversationStatus::Interrupted, &None));

    let mut answers = Answers::new(&paused.interrupt.unwrap());
    answers.choose(0, &["A", "B"]).unwrap();
    answers.authorize(2, false).unwrap();
    let refused = [
        answers.choose(1, &["A", "B"]),
        answers.choose(1, &[]),
        answers.choose(2, &["A"]),
        answers.authorize(3, true),
        answers.choose(4, &["A"]),
    ];
    assert!(refused.iter().all(Result::is_err));
    let failed = mock.client().continue_conversation("a", "c", "7", &answers).wait().unwrap().clone();
    assert_eq!(
        (failed.status, &*failed.message_id, &*failed.answer, failed.error.unwrap().code),
        (ConversationStatus::Failed, "7", "half", 5)
    );

    let [asked, answered] = mock.requests().try_into().unwrap();
    assert_eq!(asked.json(), json!({"query": "\"é\"\n", "chat_uid": "c", "parent_message_id": "6"}));
    assert_eq!(
        (&*answered.line, &*answered.headers["accept"]),
        ("POST /v1/ai/agents/a/conversations/c/messages/7/continue", "application/json")
    );
    assert_eq!(
        answered.json(),
        json!({"answers_by_tool_call": {"i": {"Which?": "A, B"}, "u": {"authorized": "false"}}})
    );
}

#[test]
fn a_resumed_run_has_the_ids_of_its_request() {
    let mock = Mock::new([Reply::stream(say("a") + &done("a"))]);
    let received = Received::of(|on_event| {
        mock.client().continue_conversation_streamed("a", "c", "7", &Answers::default(), on_event)
    });
    let outcome = received.events().last().unwrap().outcome().unwrap();
    assert_eq!((&*outcome.chat_uid, &*outcome.message_id, Ok(outcome)), ("c", "7", received.result.as_ref()));
    assert_eq!(mock.requests()[0].headers["accept"], "text/event-stream");
}

#[test]
fn trusts_a_certificate_only_through_its_ca() {
    let (_folder, [ca, cert, key]) = certificates();
    let server = ReplayServer::new(&["--cert", &cert, "--key", &key]);
    let refusal = ask(&config(&server.url)).result.unwrap_err();
    assert!(refusal.kind() == ErrorKind::Network && refusal.message().contains("certificate"), "{refusal}");
    assert_eq!(ask(config(&server.url).set_ca_file(&ca)).result.unwrap().status, ConversationStatus::Succeeded);
    assert!(
        AgentContext::new(config(&server.url).set_ca_file(&key)).unwrap_err().message().contains("no PEM certificate")
    );
    assert_eq!(server.visits(), ["conversations"]);
}

#[test]
fn a_reply_with_headers_past_the_limit_names_the_cause() {
    let with_cookie = |len| Reply::new(200, &format!("set-cookie: {}\r\n", "c".repeat(len)), r#"{"code":0,"data":{}}"#);
    let mock = Mock::new([with_cookie(16_000), with_cookie(100_000)]);
    assert!(mock.client().workspaces().wait().is_ok());
    assert!(mock.client().workspaces().wait().unwrap_err().message().contains("head is too large"));
}
