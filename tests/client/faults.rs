//! Errors, rate limits and timeouts.

use std::time::Duration;

use lbstream::client::*;
use lbstream::*;
use serde_json::json;

use crate::support::*;

const SHORT: Duration = Duration::from_millis(200);

#[test]
fn errors_carry_code_status_and_trace_id() {
    let html = |status| Reply::new(status, "content-type: text/html\r\n", "<h1>Sorry</h1>");
    let service = || json!({"code": 401004, "message": "Sorry"});
    for (reply, kind, code, status) in [
        (Reply::json(401, service()), ErrorKind::Service, 401004, 401),
        (Reply::json(200, service()), ErrorKind::Service, 401004, 200),
        (Reply::stream(service().to_string()), ErrorKind::Service, 401004, 200),
        (html(502), ErrorKind::Http, 0, 502),
        (html(200), ErrorKind::WrongFormat, 0, 200),
    ] {
        let mock = Mock::new([reply]);
        for error in [mock.client().workspaces().wait().unwrap_err(), ask(&config(&mock.url)).result.unwrap_err()] {
            assert_eq!(
                (error.kind(), error.code(), error.http_status(), error.trace_id()),
                (kind, code, status, "trace-1")
            );
            assert!(error.message().contains("Sorry"), "{error}");
        }
        assert_eq!(mock.requests().len(), 2);
    }
}

#[test]
fn a_rate_limit_is_retried_as_often_as_allowed() {
    let limits =
        || [Reply::new(429, "retry-after: 0\r\n", ""), Reply::json(200, json!({"code": 429002, "message": "slow"}))];
    let mock = Mock::new(limits().into_iter().chain([Reply::stream(start() + &done(""))]).collect::<Vec<_>>());
    assert!(ask(&config(&mock.url)).result.is_ok());
    assert_eq!(mock.requests().len(), 3);

    let mock = Mock::new(limits());
    assert_eq!(ask(config(&mock.url).set_retries(3)).result.unwrap_err().code(), 429002);
    assert_eq!(mock.requests().len(), 4);
}

#[test]
fn retry_after_is_obeyed_unless_it_is_too_long() {
    let mock = Mock::new([Reply::new(429, "retry-after: 50\r\n", "")]);
    let waiting = mock.client().workspaces();
    wait_until(|| waiting.activity().0 == CallActivity::RateLimited);
    assert!(waiting.wait_timeout(SHORT).is_none() && waiting.activity().1 > Duration::from_secs(10));
    assert_eq!(mock.requests().len(), 1);
    waiting.cancel();

    for after in ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        let mock = Mock::new([Reply::new(429, &format!("retry-after: {after}\r\n"), "")]);
        let error = mock.client().workspaces().wait().unwrap_err();
        assert_eq!((error.http_status(), mock.requests().len()), (429, 1));
        assert!(error.retry_after().unwrap() >= Duration::from_secs(3600));
    }
}

#[test]
fn a_question_that_may_have_arrived_is_never_sent_again() {
    for (reply, kind) in [
        (Reply::nothing(), ErrorKind::Network),
        (Reply::nothing().then_hang(), ErrorKind::Timeout),
        (Reply::new(503, "", ""), ErrorKind::Http),
        (Reply::stream(say("no ids yet")), ErrorKind::Truncated),
    ] {
        let mock = Mock::new([reply]);
        let mut config = config(&mock.url);
        if kind == ErrorKind::Timeout {
            config.set_timeout(Timeout::Silence, Duration::from_secs(1));
        }
        assert_eq!(ask(&config).result.unwrap_err().kind(), kind);
        mock.wait_for(1);
        assert_eq!(mock.requests().len(), 1);
    }
}

#[test]
fn calls_without_a_stream_have_timeouts_of_their_own() {
    let mock = Mock::new([Reply::new(200, "", "{").then_hang()]);
    let client = |which| AgentContext::new(config(&mock.url).set_timeout(which, SHORT)).unwrap();
    assert_eq!(client(Timeout::Request).workspaces().wait().unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(client(Timeout::Run).conversation("a", "q", None, None).wait().unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn a_bad_frame_is_reported_and_the_run_goes_on() {
    let mock = Mock::new([Reply::stream(start() + "data: {oops\n\n" + &say(&"x".repeat(300)) + &say("a") + &done(""))]);
    let received = ask(config(&mock.url).set_reply_limit(200));
    assert_eq!(
        (received.outline().as_str(), received.result.is_ok()),
        ("chat_started ! ! 'a' workflow_finished", true)
    );
}

#[test]
fn a_reply_has_a_size_limit() {
    for reply in
        [Reply::new(200, "", "x".repeat(201)).then_hang(), Reply::new(200, "content-length: 201\r\n", "").then_hang()]
    {
        let mock = Mock::new([reply]);
        let client = AgentContext::new(config(&mock.url).set_reply_limit(200)).unwrap();
        assert_eq!(client.workspaces().wait().unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn credentials_follow_no_redirect() {
    let elsewhere = Mock::new([Reply::data(json!({}))]);
    let mock = Mock::new([Reply::new(307, &format!("location: {}\r\n", elsewhere.url), "")]);
    assert!(ask(&config(&mock.url)).result.unwrap_err().message().contains("redirects are not followed"));
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn credentials_reach_no_message() {
    let echo = json!({"code": 401, "message": format!("{} {TOKEN}", "x".repeat(115))});
    for reply in
        [Reply::json(401, echo.clone()), Reply::new(400, "", TOKEN), Reply::stream(format!("data: {echo}\n\n"))]
    {
        let mock = Mock::new([reply]);
        let everything = format!("{:?} {:?}", ask(&config(&mock.url)), mock.client());
        assert!(
            everything.contains("(hidden)") && !everything.contains(&TOKEN[..8]) && !everything.contains("app-secret"),
            "{everything}"
        );
    }
    let mut injected = Config::from_bearer_token("client", "secret\r\nx-evil: 1");
    let error = ask(injected.set_http_url(&Mock::new([Reply::nothing()]).url)).result.unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidArgument && !error.message().contains("secret"));
}
