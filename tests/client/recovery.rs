//! Broken streams: each piece of text and each step reaches the caller exactly once.

use std::time::Duration;

use lbstream::client::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;

fn step(id: &str) -> String {
    frame("node_tool_use_started", json!({"tool_use_id": id}))
}

fn stored(status: i32, answer: &str) -> Reply {
    let chunks = json!([{"chunk_type": "think", "content": "hm"}, {"chunk_type": "text", "content": answer}]);
    let extends = json!([{"key": "references", "value": "[{\"index\":1}]"}, {"key": "further_questions", "value": "[\"Next?\"]"}]);
    Reply::data(
        json!({"messages": [{"id": 6, "status": 1}, {"id": 7, "status": status, "chunks": chunks, "extends": extends}]}),
    )
}

fn run(replies: impl Into<Vec<Reply>>) -> (Received, Vec<String>) {
    let mock = Mock::new(replies);
    (ask(&config(&mock.url)), mock.visits())
}

#[test]
fn a_drop_at_or_inside_any_frame_changes_nothing() {
    let summary = |received: &Received| {
        use ConversationStreamEventKind::*;
        let rest: Vec<_> = received
            .events()
            .filter(|event| !matches!(event.kind(), Message | Ping | WorkflowFinished))
            .cloned()
            .collect();
        let outcome =
            received.result.clone().map(|it| (it.status, it.answer, it.references.len(), it.further_questions));
        let outcomes = received.events().filter(|event| event.outcome().is_some()).count();
        (
            received.text("answer"),
            received.text("process"),
            rest,
            outcome,
            outcomes,
            received.items.iter().all(Result::is_ok),
        )
    };
    let undisturbed = summary(&ask(&config(&ReplayServer::new(&[]).url)));
    assert!(undisturbed.0.ends_with("peers’ 24.") && undisturbed.2.len() > 15);

    // Before the end of `chat_started`, the second block, there are no ids to go back with.
    let ends: Vec<_> = SAMPLE.match_indices("\n\n").map(|(at, _)| at + 2).skip(1).collect();
    let inside = ends.windows(2).flat_map(|pair| [pair[0] + 16, (pair[0] + pair[1]) / 2, pair[1] - 2]);
    for cut in ends.iter().copied().chain(inside) {
        let server = ReplayServer::new(&["--drop-at", &cut.to_string()]);
        assert_eq!(summary(&ask(&config(&server.url))), undisturbed, "dropped at {cut}");
        assert_eq!(server.visits().iter().filter(|visit| *visit == "conversations").count(), 1);
    }
}

#[test]
fn a_silent_stream_is_recovered() {
    let server = ReplayServer::new(&["--stall-at", "6000"]);
    let received = ask(config(&server.url).set_timeout(Timeout::Silence, Duration::from_secs(1)));
    assert_eq!(received.text("answer"), *received.result.unwrap().answer);
    assert_eq!(server.visits(), ["conversations", "reconnect"]);
}

#[test]
fn a_replay_may_cut_its_text_anew() {
    let (received, _) = run([
        Reply::stream(start() + &say("é") + &step("a") + "data: {\n\n" + &say("bc")),
        Reply::stream(start() + &step("a") + "data: {\n\n" + &say("éb") + &say("cd") + &step("b") + &done("ébcd")),
    ]);
    assert_eq!(
        received.outline(),
        "chat_started 'é' node_tool_use_started ! 'bc' 'd' node_tool_use_started workflow_finished"
    );
}

#[test]
fn a_replay_that_contradicts_restarts_the_run() {
    let first = start() + &step("a") + &say("one");
    for (replay, outline) in [
        (start() + &step("a") + &say("o") + &say("ther"), "node_tool_use_started 'o' 'ther'"),
        (start() + &step("b") + &say("other"), "node_tool_use_started 'other'"),
        (start().replace('7', "8") + &step("a") + &say("other"), "node_tool_use_started 'other'"),
    ] {
        let (received, _) = run([Reply::stream(&first), Reply::stream(replay + &done(""))]);
        assert_eq!(
            received.outline(),
            format!(
                "chat_started node_tool_use_started 'one' stream_restarted chat_started {outline} workflow_finished"
            )
        );
        let mut transcript = Transcript::new();
        received.events().for_each(|event| transcript.push(event));
        assert_eq!((&*transcript.view().answer, transcript.view().steps.len()), ("other", 1));
    }
}

#[test]
fn a_replay_that_skips_to_the_outcome_still_gives_the_rest() {
    let (received, _) = run([Reply::stream(start() + &say("ab")), Reply::stream(start() + &done("abc"))]);
    assert_eq!(received.outline(), "chat_started 'ab' 'c' workflow_finished");
}

#[test]
fn each_connection_that_gets_further_earns_new_tries() {
    let growing = (1..8)
        .map(|count| Reply::stream(start() + &say(&"x".repeat(count)) + &done("")[..(count / 7) * done("").len()]));
    let (received, visits) = run(growing.collect::<Vec<_>>());
    assert_eq!((received.text("").as_str(), visits.len(), received.result.is_ok()), ("xxxxxxx", 7, true));
}

#[test]
fn the_chat_is_read_when_reconnecting_fails() {
    let broken = || Reply::stream(start() + &say("ab"));
    let down = || Reply::new(503, "", "");
    for (replies, expected) in [
        (
            vec![broken(), down(), Reply::nothing(), broken(), down(), stored(0, ""), stored(1, "abc")],
            "conversations reconnect reconnect reconnect c c c",
        ),
        (vec![broken(), no_route(), stored(1, "abc")], "conversations reconnect c"),
        (
            vec![broken(), Reply::data(json!({"status": "running"})), no_route(), stored(1, "abc")],
            "conversations reconnect reconnect c",
        ),
        (
            vec![broken(), Reply::stream(start() + &frame("chat_finished", Value::Null)), stored(1, "abc")],
            "conversations reconnect c",
        ),
    ] {
        let (received, visits) = run(replies);
        assert_eq!(
            (visits.join(" ").as_str(), (received.text("") + &received.text("answer")).as_str()),
            (expected, "abc")
        );
        let outcome = received.result.unwrap();
        assert_eq!(
            (outcome.status, &*outcome.chat_uid, outcome.references.len(), outcome.further_questions.len()),
            (ConversationStatus::Succeeded, "c", 1, 1)
        );
    }
}

#[test]
fn the_chat_says_how_the_run_ended() {
    use ConversationStatus::*;
    for (stored_status, answer, status, tail) in [
        (2, "a", Stopped, "workflow_finished"),
        (3, "", Failed, "workflow_finished"),
        (9, "ab", Failed, "workflow_finished"),
        (5, "abc", Interrupted, "'c' human_interaction_required"),
        (1, "xyz", Succeeded, "stream_restarted 'xyz' workflow_finished"),
    ] {
        let (received, _) = run([Reply::stream(start() + &say("ab")), no_route(), stored(stored_status, answer)]);
        assert_eq!(
            (received.outline(), received.result.unwrap().status),
            (format!("chat_started 'ab' {tail}"), status)
        );
    }
}

#[test]
fn a_chat_that_closes_with_an_error_is_a_failed_run() {
    let (received, visits) =
        run([Reply::stream(start() + &frame("chat_finished", json!({"error_message": "blocked"})))]);
    assert_eq!((received.outline().as_str(), visits.len()), ("chat_started chat_finished workflow_finished", 1));
    assert_eq!(received.items.iter().flatten().filter(|decoded| decoded.ends_run).count(), 1);
    assert_eq!(received.result.unwrap().error.unwrap().message, "blocked");
}

#[test]
fn a_later_event_neither_blanks_an_error_nor_undoes_an_interrupt() {
    let failed =
        frame("chat_finished", json!({"error": "no quota"})) + &frame("workflow_finished", json!({"status": "failed"}));
    assert_eq!(run([Reply::stream(start() + &failed)]).0.result.unwrap().error.unwrap().message, "no quota");
    let paused = frame("human_interaction_required", json!({})) + &done("");
    assert_eq!(run([Reply::stream(start() + &paused)]).0.result.unwrap().status, ConversationStatus::Interrupted);
}

#[test]
fn a_resumed_run_never_repeats_text_from_before_its_interrupt() {
    const ANSWER: &str = "I can. I did it.";
    for (streamed, outline) in [
        (say("I did"), "'I did' ' it.'".to_owned()),
        (say("I"), format!("'I' stream_restarted '{ANSWER}'")),
        (String::new(), format!("stream_restarted '{ANSWER}'")),
    ] {
        let mock = Mock::new([Reply::stream(streamed), no_route(), stored(1, ANSWER)]);
        let received = Received::of(|on_event| {
            mock.client().continue_conversation_streamed("a", "c", "7", &Answers::default(), on_event)
        });
        assert_eq!(received.outline(), format!("{outline} workflow_finished"));
    }
}

#[test]
fn a_failed_recovery_names_the_run_and_leaves_its_text() {
    for (last, recovery, kind) in [
        (no_route(), true, ErrorKind::Service),
        (stored(0, ""), true, ErrorKind::Timeout),
        (stored(1, ""), true, ErrorKind::Truncated),
        (no_route(), false, ErrorKind::Truncated),
    ] {
        let mock = Mock::new([Reply::stream(start() + &say("ab")), no_route(), last]);
        let received =
            ask(config(&mock.url).set_recovery(recovery).set_timeout(Timeout::PollTotal, Duration::from_millis(20)));
        assert_eq!((received.outline().as_str(), mock.requests().len() > 1), ("chat_started 'ab'", recovery));
        let error = received.result.unwrap_err();
        assert_eq!((error.kind(), error.chat_uid(), error.message_id()), (kind, "c", "7"));
    }
}

#[test]
fn reconnects_keep_their_distance_though_each_gets_further() {
    let mock = Mock::new(
        ["a", "ab", "abc"]
            .map(|text| Reply::stream(start() + &say(text) + &if text == "abc" { done("") } else { String::new() })),
    );
    assert!(ask(Config::from_bearer_token("client", TOKEN).set_http_url(&mock.url)).result.is_ok());
    let [_, first, second] = mock.requests().try_into().unwrap();
    assert!(second.arrived - first.arrived >= Duration::from_millis(500));
}

#[test]
fn recovery_obeys_retry_after() {
    let limited = |seconds| Reply::new(429, &format!("retry-after: {seconds}\r\n"), "");
    let mock = Mock::new([Reply::stream(start()), limited(1), no_route(), limited(3600)]);
    let error = ask(&config(&mock.url)).result.unwrap_err();
    assert_eq!((error.retry_after(), error.message_id()), (Some(Duration::from_secs(3600)), "7"));
    let [_, refused, next, _] = mock.requests().try_into().unwrap();
    assert!(next.arrived - refused.arrived >= Duration::from_secs(1));
}

#[test]
fn a_server_that_pings_on_after_the_end_is_left() {
    let title = frame("chat_title_updated", json!({"title": "T"}));
    for end in
        [done("a"), frame("chat_finished", json!({"error": "no"})), frame("human_interaction_required", json!({}))]
    {
        let mock = Mock::new([Reply::stream(start() + &end + &title).then_repeat(frame("ping", Value::Null))]);
        let received = ask(config(&mock.url).set_timeout(Timeout::AfterOutcome, Duration::from_millis(200)));
        assert!(received.result.is_ok() && received.outline().contains("chat_title_updated"));
        assert_eq!(mock.requests().len(), 1);
    }
}

#[test]
fn the_caller_is_told_what_the_call_is_doing() {
    use CallActivity::*;
    let gate = std::sync::Arc::default();
    let mock = Mock::new([
        Reply::new(429, "", "").behind(&gate),
        Reply::stream(start()),
        Reply::stream(start()),
        no_route(),
        stored(1, "a"),
    ]);
    let call = mock.client().conversation_streamed("a", "q", None, None, |_, _| {});
    let (sender, told) = std::sync::mpsc::channel();
    call.on_activity(move |activity, _| sender.send(activity).unwrap()).unwrap();
    assert!(call.on_activity(|_, _| {}).is_err());
    gate.set(()).unwrap();
    // This ends once the call has dropped the listener.
    let told: Vec<_> = told.iter().collect();
    assert_eq!(told, [RateLimited, Normal, Reconnecting, Normal, Reconnecting, Polling, Normal]);
}

#[test]
fn a_second_outcome_in_a_replay_brings_no_text_again() {
    let (received, _) =
        run([Reply::stream(start() + &say("ab")), Reply::stream(start() + &done("abc") + &done("abc"))]);
    assert_eq!(received.outline(), "chat_started 'ab' 'c' workflow_finished workflow_finished");
}

#[test]
fn streaming_comes_back_after_an_outage() {
    let down = || Reply::new(503, "", "");
    let again = Reply::stream(start() + &say("a") + &step("s") + &say("b") + &done("ab"));
    let mock = Mock::new([Reply::stream(start() + &say("a")), down(), down(), down(), stored(0, ""), again]);
    let received = ask(config(&mock.url).set_timeout(Timeout::PollInterval, Duration::from_secs(20)));
    assert_eq!(mock.visits(), ["conversations", "reconnect", "reconnect", "reconnect", "c", "reconnect"]);
    assert_eq!(received.outline(), "chat_started 'a' node_tool_use_started 'b' workflow_finished");
}

#[test]
fn runs_that_break_together_do_not_come_back_together() {
    const RUNS: usize = 12;
    let gate = std::sync::Arc::default();
    let broken = (0..RUNS).map(|_| Reply::stream(start()).behind(&gate));
    let mock = Mock::new(broken.chain([Reply::stream(start() + &done("a"))]).collect::<Vec<_>>());
    let client = mock.client();
    let calls: Vec<_> = (0..RUNS).map(|_| client.conversation_streamed("a", "q", None, None, |_, _| {})).collect();
    mock.wait_for(RUNS);
    let broke = std::time::Instant::now();
    gate.set(()).unwrap();
    assert!(calls.iter().all(|call| call.wait().is_ok()));
    let in_first_second =
        mock.requests()[RUNS..].iter().filter(|it| it.arrived < broke + Duration::from_secs(1)).count();
    assert!(in_first_second <= 10, "{in_first_second}");
}
