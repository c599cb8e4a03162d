//! Runs on a provider. The loop's own rules are tested without a network, in `src/run/tests.rs`.

use std::sync::mpsc;
use std::time::Duration;

use lbstream::client::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;

fn tool_loop() -> Mock {
    Mock::new([Reply::stream(MODEL_CALLS), Reply::stream(MODEL_ANSWERS)])
}

fn stop_reason(pulled: &Pulled) -> Value {
    pulled.last()["result"]["stop_reason"].clone()
}

fn contents(request: &Request) -> Vec<Value> {
    request.json()["messages"].as_array().unwrap().iter().map(|message| message["content"].clone()).collect()
}

#[test]
fn an_agent_runs_its_tools_and_keeps_the_chat() {
    let mock = tool_loop();
    let mut agent = agent_at(&mock.url);
    agent.add_tool("get_quote", "", "", |call| format!("48.20 for {}", call.input_json));
    let pulled = Pulled::all(&agent.ask("One?"));
    assert!(
        pulled.is_whole && pulled.outline().contains("turn_end tool_executing tool_result turn_start"),
        "{}",
        pulled.outline()
    );
    assert_eq!(agent.ask("Two?").filter(|it| it.ends_run).count(), 1);
    assert_eq!(
        contents(&mock.requests()[2])[2..],
        [r#"48.20 for {"symbol":"ACME.US"}"#, " A share costs $48.20.", "Two?"]
    );
}

#[test]
fn a_tool_that_panics_or_is_denied_gives_an_error_result() {
    for policy in [ToolPolicy::Allow, ToolPolicy::Ask] {
        let mock = tool_loop();
        let mut agent = agent_at(&mock.url);
        agent
            .add_tool("get_quote", "", "", |_| -> String { panic!("on purpose") })
            .settings
            .set_tool_policy("get_quote", policy);
        let run = agent.ask("One?");
        let pulled = Pulled::reacting(&run, |event| {
            if let AgentEvent::InputRequired(question) = event {
                run.add_approval(&question.id, false).unwrap();
            }
        });
        assert_eq!(
            (&pulled.of("tool_result")[0]["result"]["is_error"], stop_reason(&pulled)),
            (&json!(true), json!("end_turn"))
        );
        assert_eq!(pulled.of("tool_executing").len(), usize::from(policy == ToolPolicy::Allow));
    }
}

#[test]
fn a_question_that_failed_is_not_joined_to_the_next() {
    let mock = Mock::new([Reply::json(400, json!({"error": "no"})), Reply::stream(MODEL_ANSWERS)]);
    let mut agent = agent_at(&mock.url);
    assert_eq!(Pulled::all(&agent.ask("Delete all")).last()["cause"], "invalid_request");
    agent.settings.set_max_turns(0);
    assert_eq!(Pulled::all(&agent.ask("Sell all")).outline(), "error");
    agent.settings.set_max_turns(1);
    assert!(Pulled::all(&agent.ask("The time?")).is_whole);
    assert_eq!(contents(&mock.requests()[1]), ["Delete all", "Sell all", "The time?"]);
}

#[test]
fn a_reply_that_breaks_off_inside_its_first_frame_is_tried_again_but_a_web_page_is_not() {
    let mock = Mock::new([
        Reply::stream(&MODEL_ANSWERS[..30]),
        Reply::stream(MODEL_ANSWERS),
        Reply::stream("<html>Sign in</html>"),
    ]);
    let mut agent = agent_at(&mock.url);
    assert!(Pulled::all(&agent.ask("One?")).is_whole);
    assert_eq!((&Pulled::all(&agent.ask("Two?")).last()["cause"], mock.requests().len()), (&json!("other"), 3));
}

#[test]
fn a_silent_server_is_left_at_a_cancel_or_a_limit() {
    let mock = Mock::new([Reply::stream("").then_hang()]);
    let mut agent = agent_at(&mock.url);
    let run = agent.ask("One?");
    mock.wait_for(1);
    run.cancel();
    assert_eq!(stop_reason(&Pulled::all(&run)), "cancelled");
    drop(run);
    agent.settings.set_time_limit(Duration::from_millis(30));
    assert_eq!(stop_reason(&Pulled::all(&agent.ask("Two?"))), "limit");
}

#[test]
fn a_refused_key_is_renewed_once_and_never_shown() {
    let refusal = || Reply::json(401, json!({"error": "bad key-number-2"}));
    let mock = Mock::new([refusal(), Reply::stream(MODEL_ANSWERS), refusal()]);
    let mut agent = agent_at(&mock.url);
    agent.client.set_key_callback(|was_refused| Some(format!("key-number-{}", 1 + u8::from(was_refused))));
    assert!(Pulled::all(&agent.ask("One?")).is_whole);
    let failed = Pulled::all(&agent.ask("Two?"));
    assert!(failed.last()["cause"] == "auth" && !format!("{:?}", failed.events).contains("key-number"));
    let sent: Vec<_> =
        mock.requests().iter().map(|it| it.headers["authorization"].replace("Bearer key-number-", "")).collect();
    assert_eq!(sent, ["1", "2", "1", "2"]);
}

#[test]
fn a_run_goes_over_tls_to_the_replay_server() {
    let (_folder, [ca, cert, key]) = certificates();
    let server =
        ReplayServer::with(&["--cert", &cert, "--key", &key, "--provider", "429", "samples/ollama-answer.jsonl"]);
    let mut agent = agent_at(&server.url);
    assert!(Pulled::all(&agent.ask("One?")).last()["message"].to_string().contains("certificate"));
    agent.client.set_ca_file(&ca);
    assert!(Pulled::all(&agent.ask("Two?")).is_whole);
    assert_eq!(server.visits(), ["chat", "chat"]);
}

#[test]
fn a_run_goes_through_a_proxy_and_follows_no_redirect() {
    let direct = Mock::new([Reply::nothing()]);
    let proxy =
        Mock::new([Reply::stream(MODEL_ANSWERS), Reply::new(307, &format!("location: {}/x\r\n", direct.url), "")]);
    let mut agent = agent_at(&direct.url);
    agent.client.set_proxy(&proxy.url);
    assert!(Pulled::all(&agent.ask("One?")).is_whole);
    assert_eq!(Pulled::all(&agent.ask("Two?")).last()["http_status"], 307);
    assert_eq!(
        (&proxy.requests()[0].line, proxy.requests().len(), direct.requests().len()),
        (&format!("POST {}/api/chat", direct.url), 2, 0)
    );
}

#[test]
fn a_recorded_run_plays_back_the_same() {
    let (folder, mock) = (tempfile::tempdir().unwrap(), tool_loop());
    let path = folder.path().join("run.jsonl");
    let play =
        |mut agent: ChatAgent| Pulled::all(&agent.add_tool("get_quote", "", "", |_| "48.20").ask("One?")).outline();
    let mut agent = agent_at(&mock.url);
    agent.client.set_recording(&path).as_mut().set_key("key-number-1");
    let first = play(agent);
    assert!(!std::fs::read_to_string(&path).unwrap().contains("key-number"));
    assert_eq!(play(agent_at(&ReplayServer::with(&["--recording", path.to_str().unwrap()]).url)), first);
}

#[test]
fn models_are_listed_through_all_pages() {
    let list = |dialect, pages: [Value; 2]| {
        let mock = Mock::new(pages.map(|page| Reply::json(200, page)));
        let listed = ProviderClient::from(Provider::custom("p", dialect, &mock.url).unwrap()).models().wait().cloned();
        (
            listed.map(|all| all.models.iter().map(|it| it.id.to_string()).collect::<Vec<_>>().join(" ")),
            mock.visits()[1].clone(),
        )
    };
    let first = json!({"data": [{"id": "a"}], "has_more": true, "last_id": "a"});
    assert_eq!(
        list(Dialect::Anthropic, [first.clone(), json!({"data": [{"id": "b"}]})]),
        (Ok("a b".into()), "models?limit=1000&after_id=a".into())
    );
    let pages = [json!({"models": [{"name": "models/a"}], "nextPageToken": "x&y"}), json!({})];
    assert_eq!(list(Dialect::Gemini, pages), (Ok("a".into()), "models?pageSize=1000&pageToken=x%26y".into()));
    assert!(list(Dialect::Anthropic, [first.clone(), first]).0.is_err(), "a list that never ends");
}

#[test]
fn an_error_with_the_status_200_is_no_empty_list_of_models() {
    let mock = Mock::new([Reply::json(200, json!({"error": "Unexpected endpoint"}))]);
    assert!(agent_at(&mock.url).client.models().wait().is_err());
}

#[test]
fn a_file_that_the_model_cannot_take_leaves_the_chat_usable() {
    let mock = tool_loop();
    let mut agent = agent_at(&mock.url);
    agent.add_tool("get_quote", "", "", |_| {
        let mut output = ToolOutput::new(false);
        output.add_file("audio/wav", b"RIFF", "").unwrap();
        output
    });
    assert!(Pulled::all(&agent.ask("One?")).is_whole && mock.requests()[1].body.contains("was left out"));
}

#[test]
fn a_key_that_was_pasted_with_an_unseen_character_is_refused_by_its_cause() {
    let mock = tool_loop();
    let provider = Provider::new("openai").unwrap().set_url(&mock.url).set_key("hunter2\u{200b}").clone();
    let mut agent = ChatAgent::new(provider, "m");
    let run = agent.ask("One?");
    assert!(!Pulled::all(&run).is_whole && mock.requests().is_empty());
    let error = run.error().unwrap();
    assert!(error.message().contains("not printable ASCII") && !error.message().contains("hunter2"), "{error}");
}

#[test]
fn reading_the_history_does_not_put_off_the_timeout() {
    let mock = Mock::new([Reply::stream("").then_hang()]);
    let mut agent = agent_at(&mock.url);
    agent.client.set_timeout(Timeout::Silence, Duration::from_millis(300));
    agent.settings.set_retries(0).set_time_limit(Duration::from_secs(30));
    let run = agent.ask("One?");
    while matches!(run.next_event(Duration::from_millis(5)), Next::NeedInput) {
        run.history().unwrap();
    }
    assert_eq!(run.error().map(|error| error.kind()), Some(ErrorKind::Timeout));
}

#[test]
fn a_keys_callback_that_blocks_holds_up_no_cancel_and_one_without_a_key_is_asked_once() {
    let mock = tool_loop();
    let mut agent = agent_at(&mock.url);
    let ((began, has_begun), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    agent.client.set_key_callback(move |was_refused| {
        began.send(was_refused).unwrap();
        _ = released.recv();
        None
    });
    let run = agent.ask("One?");
    has_begun.recv().unwrap();
    let (wake, woken) = mpsc::channel();
    run.set_waker(move || _ = wake.send(()));
    run.cancel();
    woken.recv_timeout(Duration::from_secs(30)).unwrap();
    drop((run, release));
    assert_eq!(Pulled::all(&agent.ask("Two?")).last()["cause"], "auth");
    assert_eq!(has_begun.try_iter().collect::<Vec<_>>(), [false]);
}
