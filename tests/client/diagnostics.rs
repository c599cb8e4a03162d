//! The log, and recordings.

use std::sync::Mutex;

use lbstream::client::*;
use lbstream::*;
use serde_json::json;

use crate::support::*;

fn transcript_of(received: &Received) -> Transcript {
    let mut transcript = Transcript::new();
    received.events().for_each(|event| transcript.push(event));
    transcript
}

#[test]
fn a_run_that_broke_twice_plays_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    let mock = Mock::new([
        Reply::new(429, "", ""),
        Reply::stream(start() + &say("Buy 1")),
        Reply::nothing(),
        Reply::stream(start() + &say("Buy 10") + "data: {\"event\":\"é"),
        Reply::stream(start() + &say("Buy 100") + &done("Buy 100")),
    ]);
    let recorded = ask(config(&mock.url).set_recording(&path));
    assert_eq!(recorded.outline(), "chat_started 'Buy 1' '0' '0' workflow_finished");

    let server = ReplayServer::with(&["--recording", path.to_str().unwrap()]);
    let played = ask(&config(&server.url));
    assert_eq!((played.outline(), transcript_of(&played)), (recorded.outline(), transcript_of(&recorded)));
    assert_eq!(server.visits(), mock.visits());
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let error = AgentContext::new(config("http://127.0.0.1:1").set_recording("no/such/folder/run.jsonl")).unwrap_err();
    assert!(error.message().contains("no/such/folder"));
}

struct Lines(Mutex<String>);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        if record.target().starts_with("lbstream") {
            *self.0.lock().unwrap() += &format!("{} {}\n", record.level(), record.args());
        }
    }

    fn flush(&self) {}
}

static LINES: Lines = Lines(Mutex::new(String::new()));

fn keep_log() {
    // Another test may have set it already.
    _ = log::set_logger(&LINES);
    log::set_max_level(log::LevelFilter::Debug);
}

#[test]
fn the_log_tells_each_step_and_neither_has_a_secret() {
    keep_log();
    let echo = format!("echo of {TOKEN} and 314159");
    let mock = Mock::new([
        Reply::json(429, json!({"code": 429002, "message": echo})),
        Reply::new(200, "set-cookie: session=crumb\r\n", start() + &frame("note", json!(echo))),
        Reply::stream(start() + &frame("note", json!(echo)) + &done("a")),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    let client = AgentContext::new(config(&mock.url).set_recording(&path)).unwrap();
    let mut answers = Answers::default();
    answers.set("i", "trade_password", "314159");
    client.continue_conversation_streamed("a", "c", "7", &answers, |_, _| {}).wait().unwrap();

    let (all, recording) = (LINES.0.lock().unwrap().clone(), std::fs::read_to_string(path).unwrap());
    let call = all.lines().find(|line| line.contains(&mock.url)).unwrap().split(' ').nth(2).unwrap();
    let log: String = all.split_inclusive('\n').filter(|line| line.split(' ').nth(2) == Some(call)).collect();
    for words in
        ["/7/continue", "status 429 Too Many Requests, request id trace-1", "retry 1 of 5", "reconnecting, after"]
    {
        assert!(log.contains(words), "{words} is not in {log}");
    }
    let signature = mock.requests()[0].headers["x-api-signature"].rsplit('=').next().unwrap().to_owned();
    for secret in [TOKEN, "app-secret", "314159", "crumb", &signature] {
        assert!(!log.contains(secret) && !recording.contains(secret), "{secret}");
    }
    assert!(recording.contains("echo of (hidden) and (hidden)"));
}

const MARK: &str = "Marked-7c41f09e-Secret";

/// It refuses every request, and says the secret again.
fn telltale() -> Mock {
    Mock::new([(); 8].map(|()| Reply::json(400, json!({"error": {"message": format!("refused {MARK}")}}))))
}

/// The run must fail with these words, and nothing that the host can keep may have the secret.
fn check_that_nothing_tells(mut agent: ChatAgent, words: &str) {
    keep_log();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    agent.client.set_recording(&path);
    agent.settings.set_retries(0);
    let events: Vec<_> = agent.ask("Go.").collect();
    let recording = std::fs::read_to_string(path).unwrap_or_default();
    let kept = format!("{events:?} {agent:?} {} {recording}", agent.history.to_json());
    assert!(kept.contains(words) && !kept.contains(MARK), "{kept}");
    assert!(!LINES.0.lock().unwrap().contains(MARK));
}

#[test]
fn no_secret_of_a_provider_is_told() {
    let places: [fn(&mut Provider) -> &mut Provider; 5] = [
        |it| it.set_key(MARK),
        |it| it.set_bearer_token(MARK),
        |it| it.set_key("k").set_header("x-tenant", MARK),
        |it| it.set_aws_credentials("id", MARK, ""),
        |it| it.set_aws_credentials("id", "secret", MARK),
    ];
    let mock = telltale();
    let provider = || Provider::new("bedrock").unwrap().set_url(&mock.url).set_region("us-east-1").clone();
    for give_secret in places {
        check_that_nothing_tells(ChatAgent::new(give_secret(&mut provider()).clone(), "m"), "refused (hidden)");
    }
    let mut agent = ChatAgent::new(provider(), "m");
    agent.client.set_key_callback(|_| Some(MARK.into()));
    check_that_nothing_tells(agent, "refused (hidden)");

    let mut agent = agent_at(&mock.url);
    agent.client.set_proxy(&format!("http://me:{MARK}@127.0.0.1:1"));
    check_that_nothing_tells(agent, "through the proxy");
}

#[cfg(all(unix, feature = "mcp"))]
#[test]
fn no_secret_of_a_server_or_a_coding_agent_is_told() {
    let mock = telltale();
    let at_url = McpServer::at_url(&mock.url).unwrap();
    at_url.set_header("x-tenant", MARK).unwrap();
    let script = r#"read -r _; echo "refused $TENANT$1" >&2; exit 1"#;
    let programs = [
        Program::new(["sh", "-c", script]).with_environment([("TENANT", MARK)]),
        Program::new(["sh", "-c", script, "--api-key", MARK]),
    ];
    for server in programs.iter().map(|program| McpServer::start(program).unwrap()).chain([at_url]) {
        let mut agent = agent_at(&mock.url);
        agent.settings.add_mcp(&server, ToolPolicy::Allow);
        check_that_nothing_tells(agent, "refused (hidden)");
    }
    for program in &programs {
        let coder = AcpAgent::start(program).unwrap();
        let told = format!("{:?} {coder:?}", coder.prompt("Go.").collect::<Vec<_>>());
        assert!(told.contains("refused (hidden)") && !told.contains(MARK), "{told}");
    }
}
