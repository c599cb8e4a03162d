use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use lbstream::client::*;
use lbstream::*;
use serde_json::{Value, json};

pub const SAMPLE: &str = include_str!("../../samples/longbridge.sse");
pub const TOKEN: &str = "access-token-0123456789";
/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub struct Request {
    /// The method and the target, such as `GET /a?b=c`.
    pub line: String,
    pub headers: HashMap<String, String>,
    pub body: String,
    pub arrived: Instant,
}

impl Request {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

/// The bytes that a mock sends. It then closes the connection, or with `hangs` falls silent.
#[derive(Default)]
pub struct Reply {
    bytes: String,
    hangs: bool,
    /// Sent again and again after `bytes`, until the client hangs up.
    repeats: String,
    /// Nothing is sent until this is set.
    gate: Option<Arc<OnceLock<()>>>,
}

impl Reply {
    pub fn new(status: u16, headers: &str, body: impl AsRef<str>) -> Self {
        let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\nx-trace-id: trace-1\r\n{headers}\r\n");
        Self { bytes: head + body.as_ref(), ..Self::default() }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::new(status, "content-type: application/json\r\n", body.to_string())
    }

    pub fn data(data: Value) -> Self {
        Self::json(200, json!({"code": 0, "message": "", "data": data}))
    }

    pub fn stream(body: impl AsRef<str>) -> Self {
        Self::new(200, "content-type: text/event-stream\r\n", body)
    }

    pub fn nothing() -> Self {
        Self::default()
    }

    pub fn then_hang(self) -> Self {
        Self { hangs: true, ..self }
    }

    pub fn then_repeat(self, repeats: String) -> Self {
        Self { repeats, ..self }
    }

    pub fn behind(self, gate: &Arc<OnceLock<()>>) -> Self {
        Self { gate: Some(Arc::clone(gate)), ..self }
    }
}

/// A server that gives scripted replies in turn, and repeats the last.
pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    pub fn new(replies: impl Into<Vec<Reply>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (replies, requests) = (Arc::new(replies.into()), Arc::clone(&mock.requests));
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let (replies, requests) = (Arc::clone(&replies), Arc::clone(&requests));
                thread::spawn(move || serve(connection, &replies, &requests));
            }
        });
        mock
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Returns once so many requests have come.
    pub fn wait_for(&self, count: usize) {
        wait_until(|| self.requests().len() >= count);
    }

    /// The last path segment of each request.
    pub fn visits(&self) -> Vec<String> {
        self.requests().iter().map(|request| request.line.rsplit('/').next().unwrap().to_owned()).collect()
    }

    pub fn client(&self) -> AgentContext {
        AgentContext::new(&config(&self.url)).unwrap()
    }
}

fn serve(mut connection: TcpStream, replies: &[Reply], requests: &Mutex<Vec<Request>>) -> Option<()> {
    let mut reader = BufReader::new(connection.try_clone().ok()?);
    let mut head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let line = head.next()?.trim_end_matches(" HTTP/1.1").to_owned();
    let headers: HashMap<_, _> = head
        .filter_map(|line| line.split_once(": ").map(|(name, value)| (name.to_owned(), value.to_owned())))
        .collect();
    let mut body = String::new();
    reader
        .by_ref()
        .take(headers.get("content-length").map_or(0, |length| length.parse().unwrap()))
        .read_to_string(&mut body)
        .ok()?;

    let mut requests = requests.lock().unwrap();
    let reply = &replies[requests.len().min(replies.len() - 1)];
    requests.push(Request { line, headers, body, arrived: Instant::now() });
    drop(requests);
    if let Some(gate) = &reply.gate {
        gate.wait();
    }
    connection.write_all(reply.bytes.as_bytes()).ok()?;
    while !reply.repeats.is_empty() {
        thread::sleep(Duration::from_millis(5));
        connection.write_all(reply.repeats.as_bytes()).ok()?;
    }
    reply.hangs.then(|| _ = reader.read(&mut [0]))
}

/// The `lbstream-replay` binary, playing the sample.
pub struct ReplayServer {
    pub url: String,
    process: Child,
}

impl ReplayServer {
    pub fn new(flags: &[&str]) -> Self {
        Self::with(&[flags, &["samples/longbridge.sse"]].concat())
    }

    pub fn with(arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lbstream-replay"));
        command.args(arguments).arg("--verbose").stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { url, process }
    }

    /// Stops the server, and gives the last path segment of each request.
    pub fn visits(mut self) -> Vec<String> {
        self.process.kill().unwrap();
        let log = BufReader::new(self.process.stderr.take().unwrap());
        log.lines().map(|line| line.unwrap().rsplit('/').next().unwrap().to_owned()).collect()
    }
}

impl Drop for ReplayServer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn wait_until(holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never came to hold");
        thread::sleep(Duration::from_millis(2));
    }
}

pub fn no_route() -> Reply {
    Reply::json(404, json!({"code": 404000, "message": "no route"}))
}

pub fn refused_token() -> Reply {
    Reply::json(401, json!({"code": 401004, "message": "token invalid"}))
}

/// Settings with no real waiting between tries.
pub fn config(url: &str) -> Config {
    let mut config = Config::from_apikey("app-key", "app-secret", TOKEN);
    for delay in [Timeout::RetryDelay, Timeout::ReconnectDelay, Timeout::PollInterval] {
        config.set_timeout(delay, Duration::from_millis(1));
    }
    config.set_http_url(url).set_language(Language::En).set_timeout(Timeout::PollTotal, PATIENCE);
    config
}

pub fn frame(event: &str, data: Value) -> String {
    format!("data: {}\n\n", json!({"event": event, "data": data}))
}

pub fn start() -> String {
    frame("chat_started", json!({"chat_uid": "c", "message_id": 7}))
}

pub fn say(text: &str) -> String {
    frame("message", json!({"text": text}))
}

pub fn done(answer: &str) -> String {
    frame("workflow_finished", json!({"status": "succeeded", "outputs": {"answer": answer}}))
}

/// All that a caller got from a streamed call.
#[derive(Debug)]
pub struct Received {
    pub items: Vec<StreamItem>,
    pub result: Result<ConversationResponse, Error>,
}

impl Received {
    pub fn of(
        start: impl FnOnce(Box<dyn FnMut(StreamItem, &CancelHandle) + Send>) -> Call<ConversationResponse>,
    ) -> Self {
        let (sender, receiver) = std::sync::mpsc::channel();
        let call = start(Box::new(move |item, _| sender.send(item).unwrap()));
        let result = call.wait_timeout(PATIENCE).expect("the call ends").cloned();
        Self { items: receiver.try_iter().collect(), result }
    }

    pub fn events(&self) -> impl Iterator<Item = &ConversationStreamEvent> {
        self.items.iter().flatten().map(|decoded| &decoded.event)
    }

    pub fn text(&self, message_type: &str) -> String {
        let of_type = |event: &ConversationStreamEvent| match event {
            ConversationStreamEvent::Message(it) if it.message_type == message_type => it.text.to_string(),
            _ => String::new(),
        };
        self.events().map(of_type).collect()
    }

    /// Each event's name, a message's text in its place, and `!` for a bad frame.
    pub fn outline(&self) -> String {
        let word = |item: &StreamItem| match item.as_ref().map(|decoded| &decoded.event) {
            Ok(ConversationStreamEvent::Message(message)) => format!("'{}'", message.text),
            Ok(event) => event.name().to_owned(),
            Err(_) => "!".to_owned(),
        };
        self.items.iter().map(word).collect::<Vec<_>>().join(" ")
    }
}

pub fn ask(config: &Config) -> Received {
    Received::of(|on_event| AgentContext::new(config).unwrap().conversation_streamed("a", "q", None, None, on_event))
}

/// What a stream of agent events gave.
#[derive(Default)]
pub struct Pulled {
    pub events: Vec<Decoded<AgentEvent>>,
    pub is_whole: bool,
}

impl Pulled {
    /// Pulls to the end, and checks that the last event, and no other, ends the run.
    pub fn all(stream: &EventStream<AgentEvent>) -> Self {
        Self::reacting(stream, |_| {})
    }

    pub fn reacting(stream: &EventStream<AgentEvent>, mut react: impl FnMut(&AgentEvent)) -> Self {
        let mut pulled = Self::default();
        pulled.is_whole = loop {
            match stream.next_event(PATIENCE) {
                Next::Event(decoded) => {
                    react(&decoded.event);
                    pulled.events.push(decoded);
                }
                Next::End => break true,
                Next::Truncated => break false,
                other => panic!("{other:?} after {}", pulled.outline()),
            }
        };
        let is_ending = |it: &Decoded<AgentEvent>| matches!(it.event, AgentEvent::Complete(_) | AgentEvent::Error(_));
        assert_eq!(pulled.events.iter().position(is_ending), Some(pulled.events.len() - 1));
        assert!(pulled.events.iter().all(|it| it.ends_run == is_ending(it)));
        pulled
    }

    fn json(&self) -> impl Iterator<Item = Value> {
        self.events.iter().map(|it| serde_json::from_str(&it.to_json()).unwrap())
    }

    pub fn of(&self, kind: &str) -> Vec<Value> {
        self.json().filter(|event| event["type"] == kind).collect()
    }

    pub fn last(&self) -> Value {
        self.json().last().unwrap()
    }

    /// Each event's kind, and in brackets the name of an `other`.
    pub fn outline(&self) -> String {
        let word = |it: &Decoded<AgentEvent>| match &it.event {
            AgentEvent::Other(other) => format!("({})", other.name),
            event => event.kind().name().to_owned(),
        };
        self.events.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    /// The events go through their stored form, which must lose nothing.
    pub fn push_onto(&self, transcript: &mut Transcript) {
        for decoded in &self.events {
            transcript.push_agent_event(&Decoded::from_json(&decoded.to_json()).unwrap());
        }
        transcript.finish();
    }

    pub fn shown(&self) -> TranscriptView {
        let mut transcript = Transcript::new();
        self.push_onto(&mut transcript);
        transcript.view().clone()
    }
}

/// The files of a new authority, of a certificate that it made for 127.0.0.1, and of that one's key.
pub fn certificates() -> (tempfile::TempDir, [String; 3]) {
    use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Test CA");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let paths =
        [("ca", authority.pem()), ("cert", certificate.pem()), ("key", key.serialize_pem())].map(|(name, pem)| {
            let path = folder.path().join(name);
            std::fs::write(&path, pem).unwrap();
            path.to_str().unwrap().to_owned()
        });
    (folder, paths)
}

pub const MODEL_CALLS: &str = include_str!("../../samples/ollama.jsonl");
pub const MODEL_ANSWERS: &str = include_str!("../../samples/ollama-answer.jsonl");

/// An agent on a server that speaks as Ollama does, with no real waiting between tries.
pub fn agent_at(url: &str) -> ChatAgent {
    let mut agent = ChatAgent::new(Provider::custom("local", Dialect::Ollama, url).unwrap(), "m");
    agent.client.set_timeout(Timeout::RetryDelay, Duration::from_millis(1)).set_proxy("");
    agent
}
