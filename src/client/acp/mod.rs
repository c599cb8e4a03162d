//! A host for coding agents that speak the Agent Client Protocol, version 1.

mod blocks;
mod files;
mod known;
mod link;
mod message;
mod pulled;
mod questions;
mod session;
mod state;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, io, mem};

use tokio::sync::mpsc;

use self::link::{Done, Link, Setup};
use self::pulled::Pulled;
use self::questions::Questions;
use self::session::{Prompt, Session};
pub use self::state::{AcpChoice, AcpOption, AcpSession, AcpSessions, AcpState};
use super::call::Call;
use super::network;
use super::program::{Program, Running};
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, ErrorCause};
use crate::field::Json;
use crate::history::MessageFile;
use crate::json::write::ObjectWriter;
use crate::runtime::process;
use crate::runtime::waiting::{FOR_EVER, Flag, lock};
use crate::secrets::Secrets;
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
    /// Those of the next prompt.
    files: Mutex<Vec<MessageFile>>,
    link: Arc<Link>,
    running: Arc<Running>,
}

impl AcpAgent {
    /// Fails only if the program cannot be started. The session works in the program's folder, and the first prompt opens it.
    pub fn start(program: &Program) -> Result<Self, Error> {
        let folder = program.absolute_folder()?;
        let folder = folder.to_str().ok_or_else(|| Error::invalid_argument("the folder's path is not UTF-8"))?;
        let (running, lines) = program.start()?;
        let (prompts, waiting) = mpsc::unbounded_channel();
        let link = Arc::new(Link::new(running.0.clone(), folder));
        network::get()?.spawn(Session::new(Arc::clone(&link), lines).serve(waiting));
        Ok(Self { prompts, files: Mutex::default(), link, running: Arc::new(running) })
    }

    /// Goes on with an earlier session, whose id was the `chat_uid` of its `turn_start`. It is refused once a session
    /// has been asked for.
    pub fn load_session(&self, id: &str) -> Result<(), Error> {
        if id.is_empty() {
            return Err(Error::invalid_argument("the session's id is empty"));
        }
        self.before_session(|setup| setup.session_to_load = Some(id.into()))
    }

    /// Has the agent start this MCP server for its session. It is given the program's own variables, but no folder.
    pub fn add_mcp_program(&self, name: &str, program: &Program) -> Result<(), Error> {
        let (command, secrets) = program.for_another_host()?;
        let variables = command.variables.iter().map(|(name, value)| named_value(name, value));
        let server = ObjectWriter::new().text("name", name).text("command", &command.path);
        let arguments = Json::of(&command.arguments);
        self.add_mcp(name, server.json("args", &arguments).list("env", variables), secrets)
    }

    /// The same for a server of streamable HTTP. The values of its `headers` are treated as credentials.
    pub fn add_mcp_url(&self, name: &str, url: &str, headers: &[(&str, &str)]) -> Result<(), Error> {
        let server = ObjectWriter::of_type("http").text("name", name).text("url", url);
        let values = headers.iter().flat_map(|(_, value)| [*value, value.rsplit(' ').next().unwrap_or_default()]);
        self.add_mcp(
            name,
            server.list("headers", headers.iter().map(|(name, value)| named_value(name, value))),
            Secrets::new(values),
        )
    }

    fn add_mcp(&self, name: &str, server: ObjectWriter, secrets: Secrets) -> Result<(), Error> {
        if name.is_empty() {
            return Err(Error::invalid_argument("an MCP server needs a name"));
        }
        self.before_session(|setup| {
            setup.mcp_servers.push(server.finish());
            setup.secrets.push(secrets);
        })
    }

    /// Lets the agent read files through `read`, which gives the bytes for an absolute path, as from an unsaved buffer.
    /// It runs on a library thread. It is refused after the first call or prompt.
    pub fn set_file_reader(
        &self,
        read: impl FnMut(&Path) -> io::Result<Vec<u8>> + Send + 'static,
    ) -> Result<(), Error> {
        self.before_handshake(|setup| setup.files.read.replace(Arc::new(Mutex::new(read)))).map(drop)
    }

    /// The same for writing.
    pub fn set_file_writer(
        &self,
        write: impl FnMut(&Path, &str) -> io::Result<()> + Send + 'static,
    ) -> Result<(), Error> {
        self.before_handshake(|setup| setup.files.write.replace(Arc::new(Mutex::new(write)))).map(drop)
    }

    /// Sets how long the agent may take to answer a call, or to end a cancelled prompt. A prompt and a sign-in have no limit.
    pub fn set_timeout(&self, time: Duration) {
        _ = self.set_up(|setup| setup.timeout = time.min(FOR_EVER));
    }

    /// What the agent has said so far. It is up to date before the event that tells of a change is given.
    pub fn state(&self) -> AcpState {
        if process::is_forked() { AcpState::default() } else { lock(&self.link.known).state.clone() }
    }

    /// Shakes hands, which shows how the agent can sign in. Each other call, and a prompt, does so first if need be.
    pub fn connect(&self) -> Call<AcpState> {
        self.change(false, async |link| link.in_time("shake hands", link.connect()).await)
    }

    /// Signs in by the id of one of the state's `sign_ins`. The agent may open a browser.
    pub fn authenticate(&self, id: &str) -> Call<AcpState> {
        let id = id.to_owned();
        self.change(false, async move |link| link.authenticate(&id).await)
    }

    /// Opens the session, which shows its modes, models and options. The setters and a prompt do so first if need be.
    pub fn open_session(&self) -> Call<AcpState> {
        self.change(true, async |link| link.in_time("open a session", link.open()).await.map(drop))
    }

    /// Chooses one of the state's `modes`, also while a prompt is under way.
    pub fn set_mode(&self, id: &str) -> Call<AcpState> {
        let id = id.to_owned();
        self.change(true, async move |link| link.in_time("set the mode", link.set_mode(&id)).await)
    }

    /// Chooses one of the state's `models`.
    pub fn set_model(&self, id: &str) -> Call<AcpState> {
        let id = id.to_owned();
        self.change(true, async move |link| link.in_time("set the model", link.set_model(&id)).await)
    }

    /// Sets one of the state's `options` to the id of one of its choices.
    pub fn set_option(&self, id: &str, value: &str) -> Call<AcpState> {
        let (id, value) = (id.to_owned(), value.to_owned());
        self.change(true, async move |link| link.in_time("set the option", link.set_option(&id, &value)).await)
    }

    /// Lists the agent's earlier sessions in its folder, through all the pages.
    pub fn sessions(&self) -> Call<AcpSessions> {
        self.call(false, async |link| link.in_time("list its sessions", link.sessions()).await)
    }

    fn change<Work>(&self, needs_session: bool, work: impl FnOnce(Arc<Link>) -> Work + Send + 'static) -> Call<AcpState>
    where
        Work: Future<Output = Done<()>> + Send,
    {
        self.call(needs_session, async move |link| {
            work(Arc::clone(&link)).await.map(|()| lock(&link.known).state.clone())
        })
    }

    fn call<T: Send + Sync + 'static, Work>(&self, needs_session: bool, work: impl FnOnce(Arc<Link>) -> Work) -> Call<T>
    where
        Work: Future<Output = Done<T>> + Send + 'static,
    {
        if let Err(refusal) = self.begin(needs_session) {
            return Call::ended(Err(refusal));
        }
        let (link, work) = (Arc::clone(&self.link), work(Arc::clone(&self.link)));
        Call::start(|_| {
            Box::pin(async move {
                let mut failure = match work.await {
                    Ok(value) => return Ok(value),
                    Err(failure) => failure,
                };
                link.hide_secrets(&mut failure);
                let needs_sign_in = failure.event.cause == ErrorCause::Auth;
                let mut error = failure.into_error();
                if needs_sign_in {
                    error.0.kind = ErrorKind::SignIn;
                }
                Err(error)
            })
        })
    }

    /// Adds a file to the next prompt, which fails if the agent takes none of that kind.
    pub fn add_file(&self, mime_type: &str, bytes: &[u8], name: &str) -> Result<(), Error> {
        self.add(MessageFile::of_bytes(mime_type, bytes, name)?)
    }

    /// Adds a link to the next prompt, such as a `file://` URL, which the agent reads itself.
    pub fn add_file_url(&self, mime_type: &str, url: &str, name: &str) -> Result<(), Error> {
        self.add(MessageFile::of_url(mime_type, url, name)?)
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
        let mut files = lock(&self.files);
        if text.is_empty() && files.is_empty() {
            return Err(Error::invalid_argument("the prompt is empty"));
        }
        self.begin(true)?;
        _ = self.prompts.send(Prompt { text: text.into(), files: mem::take(&mut files), questions, outlet, cancelled });
        Ok(stream.keeping(Arc::clone(&self.running)))
    }

    fn add(&self, file: MessageFile) -> Result<(), Error> {
        process::refuse_if_forked().map(|()| lock(&self.files).push(file))
    }

    fn set_up<T>(&self, change: impl FnOnce(&mut Setup) -> T) -> Result<T, Error> {
        process::refuse_if_forked().map(|()| change(&mut lock(&self.link.setup)))
    }

    fn begin(&self, needs_session: bool) -> Result<(), Error> {
        self.set_up(|setup| {
            (setup.has_begun, setup.has_asked_for_session) = (true, setup.has_asked_for_session || needs_session)
        })
    }

    fn before_handshake<T>(&self, change: impl FnOnce(&mut Setup) -> T) -> Result<T, Error> {
        let late = || Error::invalid_argument("this is set before the first call or prompt");
        self.set_up(|setup| if setup.has_begun { Err(change) } else { Ok(change(setup)) })?.map_err(|_| late())
    }

    fn before_session(&self, change: impl FnOnce(&mut Setup)) -> Result<(), Error> {
        let late = || Error::invalid_argument("this is set before the first prompt, and before the session is opened");
        self.set_up(|setup| (!setup.has_asked_for_session).then(|| change(setup)))?.ok_or_else(late)
    }
}

fn named_value<'a>(name: &'a str, value: &'a str) -> ObjectWriter<'a> {
    ObjectWriter::new().text("name", name).text("value", value)
}

impl fmt::Debug for AcpAgent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AcpAgent").field(&self.running.0.name()).finish()
    }
}
