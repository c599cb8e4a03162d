//! The task that talks to the agent. It outlives every prompt, so the agent's lines are always read, and a
//! cancelled prompt is wound down after its stream is gone. It runs none of the program's code.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use super::blocks::blocks;
use super::link::{Done, Link, about, wrong};
use super::message::{self, Message};
use super::pulled::Pulled;
use super::questions::Questions;
use crate::client::program::Lines;
use crate::decoder::Decoder;
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, Decoded};
use crate::field::Json;
use crate::history::MessageFile;
use crate::json::write::ObjectWriter;
use crate::runtime::waiting::{Flag, lock};
use crate::stream::{Failure, Outlet};

/// After its response, an agent may still send text within so long of its last line, and for so long in all.
const LATE_TEXT_PATIENCE: Duration = Duration::from_millis(100);
const LONGEST_LATE_TEXT: Duration = Duration::from_secs(5);

pub(super) struct Prompt {
    pub text: String,
    pub files: Vec<MessageFile>,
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
    link: Arc<Link>,
    lines: Lines,
    /// The id of the last prompt's request, until its response has come. No other prompt is sent meanwhile.
    awaited: Option<i64>,
    /// The agent has begun to work on that request, so an error without an id is not its response.
    has_begun: bool,
}

impl Drop for Session {
    fn drop(&mut self) {
        self.link.end(Error::cancelled());
    }
}

impl Session {
    pub fn new(link: Arc<Link>, lines: Lines) -> Self {
        Self { link, lines, awaited: None, has_begun: false }
    }

    pub async fn serve(mut self, mut prompts: mpsc::UnboundedReceiver<Prompt>) {
        while let Some(prompt) = self.while_reading(prompts.recv()).await {
            if let Err(mut failure) = self.run(&prompt).await {
                self.link.hide_secrets(&mut failure);
                prompt.outlet.change(|pulled| pulled.outbox.fail(*failure));
            }
        }
    }

    /// Deals with the agent's lines until `work` is done.
    async fn while_reading<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                biased;
                done = &mut work => return done,
                line = self.next_line() => match line {
                    Ok(line) => self.take_aside(line),
                    Err(_) => return work.await,
                },
            }
        }
    }

    async fn run(&mut self, prompt: &Prompt) -> Done<()> {
        if prompt.cancelled.is_raised() {
            return Ok(());
        }
        let link = Arc::clone(&self.link);
        link.in_time("end its last prompt", self.await_last_prompt()).await?;
        let session = self.while_reading(link.in_time("open a session", link.open())).await?;
        if prompt.cancelled.is_raised() {
            return Ok(());
        }
        let capabilities = lock(&link.known).capabilities.clone().unwrap_or_default();
        let takes = ObjectWriter::copy_of(&capabilities, &[]).object_at("promptCapabilities").unwrap_or_default();
        let params = about(&session).list("prompt", blocks(&prompt.text, &prompt.files, &takes)?);
        (self.awaited, self.has_begun) = (Some(link.send("session/prompt", params)), false);

        let result = self.follow(prompt, &session).await;
        if self.awaited.is_some() {
            link.pipe.send(message::request(None, "session/cancel", about(&session)));
        }
        prompt.questions.cancel_all();
        result
    }

    async fn await_last_prompt(&mut self) -> Done<()> {
        while self.awaited.is_some() {
            let line = self.next_line().await?;
            self.take_aside(line);
        }
        Ok(())
    }

    /// Passes on the prompt's events, until it has ended or is cancelled.
    async fn follow(&mut self, prompt: &Prompt, session: &str) -> Done<()> {
        let mut decoder = Decoder::<AgentEvent>::new(Dialect::Acp);
        // From this the decoder knows which updates are a subagent's.
        let opening = ObjectWriter::new().object("result", ObjectWriter::new().text("sessionId", session)).finish();
        drop(decode(&mut decoder, &opening));
        let earlier_cost = lock(&self.link.known).state.context.cost;

        while self.awaited.is_some() {
            let line = tokio::select! {
                biased;
                () = prompt.cancelled.raised() => return Ok(()),
                line = self.next_line() => line??,
            };
            let mut question = None;
            match Message::of(&line).map_err(|error| error.within("the agent wrote a line that is no message"))? {
                Message::Question(id) => question = Some(id),
                Message::Response(id, result) if self.ends_prompt(id) => {
                    if result.is_ok() {
                        self.follow_late_text(prompt, &mut decoder).await?;
                    }
                }
                Message::Response(None, _) => {}
                response @ Message::Response(..) => {
                    self.take_message(response);
                    continue;
                }
                message => self.take_message(message),
            }
            let events = decode(&mut decoder, &line);
            if let Some(id) = question.filter(|id| !opens_question(&events, id, &prompt.questions)) {
                self.link.pipe.reply(message::answer(&id, None));
                return Err(wrong(
                    "the agent asked a question that cannot be read, whose id is in use, or that is one too many",
                ));
            }
            for mut decoded in events? {
                without_earlier_cost(&mut decoded.event, earlier_cost);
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
                line => self.take_aside(line),
            }
            if Instant::now() >= last_moment {
                break;
            }
        }
        Ok(())
    }

    /// The outer error is the program's death.
    async fn next_line(&mut self) -> Result<Result<String, Error>, Error> {
        if let Some(line) = self.lines.next().await {
            return Ok(line);
        }
        let death = self.link.pipe.death().await;
        self.link.end(death.clone());
        Err(death)
    }

    /// Whether this response is the last prompt's.
    fn ends_prompt(&mut self, id: Option<i64>) -> bool {
        self.awaited.take_if(|awaited| id.map_or(!self.has_begun, |id| id == *awaited)).is_some()
    }

    /// Deals with a line that belongs to no prompt under way.
    fn take_aside(&mut self, line: Result<String, Error>) {
        match line.and_then(|line| Message::of(&line)) {
            Ok(Message::Response(id, _)) if self.ends_prompt(id) => {}
            Ok(message) => self.take_message(message),
            Err(error) => log::warn!("{}: {}", self.link.pipe.name(), self.link.pipe.secrets().hide_in(error)),
        }
    }

    fn take_message(&self, message: Message) {
        let link = &self.link;
        match message {
            Message::Question(id) => link.pipe.reply(message::answer(&id, None)),
            Message::OtherRequest { id, method, params } => {
                let files = lock(&link.setup).files.clone();
                files.answer(id, &method, params, &link.pipe);
            }
            Message::Response(id, outcome) => link.take_response(id, outcome),
            Message::Update(params) => link.take_update(&params),
            Message::Notice => {}
        }
    }
}

/// The decoder knows only the session's total.
fn without_earlier_cost(event: &mut AgentEvent, earlier: f64) {
    let usage = match event {
        AgentEvent::TurnEnd(end) => &mut end.usage,
        AgentEvent::Complete(end) => &mut end.result.total_usage,
        _ => return,
    };
    usage.cost = (usage.cost - earlier).max(0.0);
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
