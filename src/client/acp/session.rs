//! The task that talks to the agent. It outlives every prompt, so the agent's lines are always read, and a
//! cancelled prompt is wound down after its stream is gone. It runs none of the program's code.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use super::blocks::blocks;
use super::message::{self, Message};
use super::pulled::Pulled;
use super::questions::Questions;
use crate::client::program::{Lines, Pipe};
use crate::decoder::Decoder;
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, Decoded};
use crate::field::{Json, Text};
use crate::history::MessageFile;
use crate::json::write::ObjectWriter;
use crate::runtime::waiting::Flag;
use crate::stream::{Failure, Outlet};

/// After its response, an agent may still send text within so long of its last line, and for so long in all.
const LATE_TEXT_PATIENCE: Duration = Duration::from_millis(100);
const LONGEST_LATE_TEXT: Duration = Duration::from_secs(5);

pub(super) struct Prompt {
    pub text: String,
    pub files: Vec<MessageFile>,
    pub session_to_load: Option<Text>,
    pub timeout: Duration,
    pub questions: Questions,
    pub outlet: Arc<Outlet<Pulled>>,
    pub cancelled: Arc<Flag>,
}

/// No prompt is left without an end, even by a fault.
impl Drop for Prompt {
    fn drop(&mut self) {
        let error = Error::new(ErrorKind::Internal, "the session ended before its prompt");
        self.outlet.change(|pulled| pulled.outbox.fail(error));
    }
}

pub(super) struct Session {
    pipe: Pipe,
    lines: Lines,
    folder: String,
    last_id: i64,
    /// Whether the last request waits for its response. No other is sent until that has come.
    is_waiting: bool,
    /// The agent has begun to work on that request, so an error without an id is not its response.
    has_begun: bool,
    capabilities: Option<Json>,
    id: Option<Text>,
}

impl Session {
    pub fn new(pipe: Pipe, lines: Lines, folder: &str) -> Self {
        Self {
            pipe,
            lines,
            folder: folder.into(),
            last_id: 0,
            is_waiting: false,
            has_begun: false,
            capabilities: None,
            id: None,
        }
    }

    pub async fn serve(mut self, mut prompts: mpsc::UnboundedReceiver<Prompt>) {
        loop {
            tokio::select! {
                Some(line) = self.lines.next() => drop(self.take_aside(line)),
                prompt = prompts.recv() => match prompt {
                    Some(prompt) => self.run(prompt).await,
                    None => return,
                },
            }
        }
    }

    async fn run(&mut self, prompt: Prompt) {
        let result = match self.begin(&prompt).await {
            Ok(Some(session)) => {
                let result = self.follow(&prompt, &session).await;
                if self.is_waiting {
                    self.pipe.send(message::request(
                        None,
                        "session/cancel",
                        ObjectWriter::new().text("sessionId", &*session),
                    ));
                }
                prompt.questions.cancel_all();
                result
            }
            Ok(None) => Ok(()),
            Err(failure) => Err(failure),
        };
        if let Err(mut failure) = result {
            failure.hide(self.pipe.secrets());
            prompt.outlet.change(|pulled| pulled.outbox.fail(*failure));
        }
    }

    /// Sends the prompt, and gives the session's id. `None` if the prompt was cancelled before.
    async fn begin(&mut self, prompt: &Prompt) -> Result<Option<Text>, Box<Failure>> {
        if prompt.cancelled.is_raised() {
            return Ok(None);
        }
        let task = if self.id.is_some() { "end its last prompt" } else { "open a session" };
        let Ok(session) = tokio::time::timeout(prompt.timeout, self.open(prompt.session_to_load.as_ref())).await else {
            let words = format!("`{}` did not {task} in {:?}", self.pipe.name(), prompt.timeout);
            return Err(Error::new(ErrorKind::Timeout, words).into());
        };
        let (session, capabilities) = (session?, self.capabilities.clone().unwrap_or_default());
        if prompt.cancelled.is_raised() {
            return Ok(None);
        }
        let takes =
            ObjectWriter::parse(&capabilities).unwrap_or_default().object_at("promptCapabilities").unwrap_or_default();
        let blocks = blocks(&prompt.text, &prompt.files, &takes)?;
        self.request("session/prompt", ObjectWriter::new().text("sessionId", &*session).list("prompt", blocks));
        Ok(Some(session))
    }

    /// Does what is left of the handshake, so one that failed, as for a sign-in, is tried again.
    async fn open(&mut self, to_load: Option<&Text>) -> Result<Text, Box<Failure>> {
        while self.is_waiting {
            let line = self.next_line().await?;
            _ = self.take_aside(line);
        }
        if let Some(id) = &self.id {
            return Ok(id.clone());
        }
        let capabilities = match &self.capabilities {
            Some(capabilities) => capabilities.clone(),
            None => self.initialize().await?,
        };
        let folder = self.folder.clone();
        let params = ObjectWriter::new().text("cwd", folder).json("mcpServers", "[]");
        let id: Text = match to_load {
            Some(_) if ObjectWriter::parse(&capabilities).unwrap_or_default().json_at("loadSession") != "true" => {
                return Err(Error::invalid_argument("the agent cannot load a session").into());
            }
            Some(id) => self.call("session/load", params.text("sessionId", &**id)).await.map(|_| id.clone())?,
            None => ObjectWriter::parse(&self.call("session/new", params).await?)?.text_at("sessionId").as_ref().into(),
        };
        if id.is_empty() {
            return Err(wrong("the agent gave its session no id"));
        }
        Ok(self.id.insert(id).clone())
    }

    async fn initialize(&mut self) -> Result<Json, Box<Failure>> {
        let offered = r#"{"fs":{"readTextFile":false,"writeTextFile":false},"terminal":false}"#;
        let host = ObjectWriter::new().text("name", "lbstream").text("version", env!("CARGO_PKG_VERSION"));
        let params = ObjectWriter::new()
            .json("protocolVersion", "1")
            .json("clientCapabilities", offered)
            .object("clientInfo", host);
        let result = self.call("initialize", params).await?;
        let result = ObjectWriter::parse(&result).unwrap_or_default();
        if result.json_at("protocolVersion") != "1" {
            return Err(wrong("the program does not speak version 1 of the Agent Client Protocol"));
        }
        Ok(self.capabilities.insert(result.object_at("agentCapabilities").unwrap_or_default().finish()).clone())
    }

    async fn call(&mut self, method: &str, params: ObjectWriter<'_>) -> Result<Json, Box<Failure>> {
        self.request(method, params);
        loop {
            let line = self.next_line().await?;
            if let Some(response) = self.take_aside(line) {
                return response;
            }
        }
    }

    /// Passes on the prompt's events, until it has ended or is cancelled.
    async fn follow(&mut self, prompt: &Prompt, session: &str) -> Result<(), Box<Failure>> {
        let mut decoder = Decoder::<AgentEvent>::new(Dialect::Acp);
        // From this the decoder knows which updates are a subagent's.
        let opening = ObjectWriter::new().object("result", ObjectWriter::new().text("sessionId", session)).finish();
        drop(decode(&mut decoder, &opening));
        while self.is_waiting {
            let line = tokio::select! {
                biased;
                () = prompt.cancelled.raised() => return Ok(()),
                line = self.next_line() => line??,
            };
            let mut question = None;
            match Message::of(&line).map_err(|error| error.within("the agent wrote a line that is no message"))? {
                Message::Question(id) => question = Some(id),
                Message::OtherRequest(id) => self.pipe.reply(message::unknown_method(&id)),
                Message::Response(id, result) if self.take_response(id) => {
                    if result.is_ok() {
                        self.follow_late_text(prompt, &mut decoder).await?;
                    }
                }
                Message::Response(Some(_), _) => continue,
                Message::Response(None, _) | Message::Notice => {}
            }
            let events = decode(&mut decoder, &line);
            if let Some(id) = question.filter(|id| !opens_question(&events, id, &prompt.questions)) {
                self.pipe.reply(message::answer(&id, None));
                return Err(wrong(
                    "the agent asked a question that cannot be read, whose id is in use, or that is one too many",
                ));
            }
            for decoded in events? {
                if let AgentEvent::Error(event) = decoded.event {
                    return Err(Box::new(Failure { event, raw_json: decoded.raw_json, error: None }));
                }
                self.has_begun |= matches!(decoded.event, AgentEvent::TurnStart(_));
                if decoded.ends_run {
                    prompt.outlet.change(|pulled| pulled.outbox.end_with(decoded));
                    return Ok(());
                }
                prompt.outlet.change(|pulled| pulled.outbox.push(decoded));
            }
            prompt.outlet.until_it_has_room().await;
        }
        Err(wrong("the agent ended the prompt without a `stopReason`"))
    }

    /// Some agents send the end of their answer just after their response.
    async fn follow_late_text(&mut self, prompt: &Prompt, decoder: &mut Decoder<AgentEvent>) -> Result<(), Error> {
        let last_moment = Instant::now() + LONGEST_LATE_TEXT;
        while let Ok(Some(line)) =
            timeout_at(last_moment.min(Instant::now() + LATE_TEXT_PATIENCE), self.lines.next()).await
        {
            match line {
                Ok(line)
                    if matches!(Message::of(&line), Ok(Message::Notice)) && line.contains("agent_message_chunk") =>
                {
                    for decoded in decode(decoder, &line)? {
                        prompt.outlet.change(|pulled| pulled.outbox.push(decoded));
                    }
                    prompt.outlet.until_it_has_room().await;
                }
                line => drop(self.take_aside(line)),
            }
            if Instant::now() >= last_moment {
                break;
            }
        }
        Ok(())
    }

    fn request(&mut self, method: &str, params: ObjectWriter) {
        log::info!("{}: {method}", self.pipe.name());
        self.last_id += 1;
        (self.is_waiting, self.has_begun) = (true, false);
        self.pipe.send(message::request(Some(self.last_id), method, params));
    }

    /// The outer error is the program's death.
    async fn next_line(&mut self) -> Result<Result<String, Error>, Error> {
        match self.lines.next().await {
            Some(line) => Ok(line),
            None => Err(self.pipe.death().await),
        }
    }

    /// Whether this response is the one that is awaited.
    fn take_response(&mut self, id: Option<i64>) -> bool {
        let is_awaited = self.is_waiting && id.map_or(!self.has_begun, |id| id == self.last_id);
        self.is_waiting &= !is_awaited;
        is_awaited
    }

    /// Deals with a line that belongs to no prompt under way. Gives the awaited response, if that is what it is.
    fn take_aside(&mut self, line: Result<String, Error>) -> Option<Result<Json, Box<Failure>>> {
        match line.and_then(|line| Message::of(&line)) {
            Ok(Message::Question(id)) => self.pipe.reply(message::answer(&id, None)),
            Ok(Message::OtherRequest(id)) => self.pipe.reply(message::unknown_method(&id)),
            Ok(Message::Response(id, result)) if self.take_response(id) => {
                return Some(
                    result.map_err(|event| Box::new(Failure { event: *event, raw_json: Text::default(), error: None })),
                );
            }
            Ok(Message::Response(..) | Message::Notice) => {}
            Err(error) => log::warn!("{}: {}", self.pipe.name(), self.pipe.secrets().hide_in(error)),
        }
        None
    }
}

fn decode(decoder: &mut Decoder<AgentEvent>, line: &str) -> Result<Vec<Decoded<AgentEvent>>, Error> {
    decoder.feed(line.as_bytes())?;
    decoder.feed(b"\n")?;
    decoder.events().collect()
}

fn opens_question(events: &Result<Vec<Decoded<AgentEvent>>, Error>, request_id: &Json, questions: &Questions) -> bool {
    let mut events = events.iter().flatten();
    events.any(|decoded| matches!(&decoded.event, AgentEvent::InputRequired(asked) if questions.add(request_id, asked)))
}

fn wrong(words: &str) -> Box<Failure> {
    Error::new(ErrorKind::WrongFormat, words).into()
}
