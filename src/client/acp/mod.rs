//! A host for coding agents that speak the Agent Client Protocol, version 1.

mod blocks;
mod message;
mod pulled;
mod questions;
mod session;

use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, mem};

use tokio::sync::mpsc;

use self::pulled::Pulled;
use self::questions::Questions;
use self::session::{Prompt, Session};
use super::network;
use super::program::{Program, Running, USUAL_TIMEOUT};
use crate::error::Error;
use crate::event::AgentEvent;
use crate::field::Text;
use crate::history::MessageFile;
use crate::runtime::process;
use crate::runtime::waiting::{FOR_EVER, Flag, lock};
use crate::stream::{EventStream, Outbox, Outlet};

/// One session of a coding agent. The program lives until this and all its streams are dropped.
///
/// ```no_run
/// use lbstream::AgentEvent;
/// use lbstream::client::{AcpAgent, Program};
///
/// let agent = AcpAgent::start(&Program::new(["my-agent", "--acp"]).in_folder("my-project"))?;
/// let mut run = agent.prompt("Why does the build fail?");
/// while let Some(item) = run.next() {
///     match &item?.event {
///         AgentEvent::TextDelta(piece) => print!("{}", piece.delta),
///         AgentEvent::InputRequired(question) => run.add_approval(&question.id, false)?,
///         _ => {}
///     }
/// }
/// # Ok::<(), lbstream::Error>(())
/// ```
pub struct AcpAgent {
    prompts: mpsc::UnboundedSender<Prompt>,
    next: Mutex<NextPrompt>,
    running: Arc<Running>,
}

struct NextPrompt {
    files: Vec<MessageFile>,
    timeout: Duration,
    session_to_load: Option<Text>,
    is_first: bool,
}

impl AcpAgent {
    /// Fails only if the program cannot be started. The session works in the program's folder, and the first prompt opens it.
    pub fn start(program: &Program) -> Result<Self, Error> {
        let folder = program.absolute_folder()?;
        let folder = folder.to_str().ok_or_else(|| Error::invalid_argument("the folder's path is not UTF-8"))?;
        let (running, lines) = program.start()?;
        let (prompts, waiting) = mpsc::unbounded_channel();
        network::get()?.spawn(Session::new(running.0.clone(), lines, folder).serve(waiting));
        let next = NextPrompt { files: Vec::new(), timeout: USUAL_TIMEOUT, session_to_load: None, is_first: true };
        Ok(Self { prompts, next: Mutex::new(next), running: Arc::new(running) })
    }

    /// Goes on with an earlier session, whose id was the `chat_uid` of its `turn_start`. It is refused after the first prompt.
    pub fn load_session(&self, id: &str) -> Result<(), Error> {
        self.prepare(|next| {
            if id.is_empty() || !next.is_first {
                return Err(Error::invalid_argument("a session is loaded by its id, before the first prompt"));
            }
            next.session_to_load = Some(id.into());
            Ok(())
        })?
    }

    /// Sets how long the agent may take to open its session, or to end a cancelled prompt. A prompt itself has no limit.
    pub fn set_timeout(&self, time: Duration) {
        _ = self.prepare(|next| next.timeout = time.min(FOR_EVER));
    }

    /// Adds a file to the next prompt, which fails if the agent takes none of that kind.
    pub fn add_file(&self, mime_type: &str, bytes: &[u8], name: &str) -> Result<(), Error> {
        let file = MessageFile::of_bytes(mime_type, bytes, name)?;
        self.prepare(|next| next.files.push(file))
    }

    /// Adds a link to the next prompt, such as a `file://` URL, which the agent reads itself.
    pub fn add_file_url(&self, mime_type: &str, url: &str, name: &str) -> Result<(), Error> {
        let file = MessageFile::of_url(mime_type, url, name)?;
        self.prepare(|next| next.files.push(file))
    }

    /// Sends a prompt, once those before it have ended. The stream takes the answers to the agent's questions.
    pub fn prompt(&self, text: &str) -> EventStream<AgentEvent> {
        self.start_prompt(text).unwrap_or_else(EventStream::failed).into_agent_events()
    }

    pub(crate) fn start_prompt(&self, text: &str) -> Result<EventStream, Error> {
        let questions = Questions::new(self.running.0.clone());
        let cancelled = Arc::<Flag>::default();
        let pulled = Pulled { outbox: Outbox::default(), questions: questions.clone(), cancelled: cancelled.clone() };
        let outlet = Arc::new(Outlet::new(pulled));
        let stream = EventStream::open(outlet.clone());
        if let Some(refusal) = stream.error() {
            return Err(refusal);
        }
        self.prepare(|next| {
            if text.is_empty() && next.files.is_empty() {
                return Err(Error::invalid_argument("the prompt is empty"));
            }
            next.is_first = false;
            let (files, session_to_load) = (mem::take(&mut next.files), next.session_to_load.clone());
            _ = self.prompts.send(Prompt {
                text: text.into(),
                files,
                session_to_load,
                timeout: next.timeout,
                questions,
                outlet,
                cancelled,
            });
            Ok(())
        })??;
        Ok(stream.keeping(Arc::clone(&self.running)))
    }

    fn prepare<T>(&self, change: impl FnOnce(&mut NextPrompt) -> T) -> Result<T, Error> {
        process::refuse_if_forked()?;
        Ok(change(&mut lock(&self.next)))
    }
}

impl fmt::Debug for AcpAgent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AcpAgent").field(&self.running.0.name()).finish()
    }
}
