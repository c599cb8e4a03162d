//! The host's requests to the agent, but for prompts. Any task may send one, and the session's task brings the response.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::oneshot;

use super::files::Files;
use super::known::{Known, sessions_in};
use super::message::{self, Outcome};
use super::state::{AcpChoice, AcpSessions};
use crate::client::program::{Pipe, USUAL_TIMEOUT};
use crate::error::{Error, ErrorKind};
use crate::event::ErrorCause;
use crate::field::{Json, Text};
use crate::json::items::ItemBudget;
use crate::json::value::Object;
use crate::json::write::ObjectWriter;
use crate::runtime::waiting::lock;
use crate::secrets::Secrets;
use crate::stream::Failure;

const MOST_PAGES: usize = 1000;

pub(super) type Done<T> = Result<T, Box<Failure>>;

pub(super) struct Link {
    pub pipe: Pipe,
    folder: String,
    pub setup: Mutex<Setup>,
    pub known: Mutex<Known>,
    requests: Mutex<Requests>,
    /// Held through the handshake and the opening of the session, so that neither is done twice.
    opening: tokio::sync::Mutex<()>,
}

/// What the program has set.
pub(super) struct Setup {
    pub timeout: Duration,
    pub files: Files,
    pub session_to_load: Option<Text>,
    pub mcp_servers: Vec<Json>,
    /// Those of the MCP servers.
    pub secrets: Vec<Secrets>,
    pub has_begun: bool,
    pub has_asked_for_session: bool,
}

#[derive(Default)]
struct Requests {
    last_id: i64,
    open: BTreeMap<i64, OpenRequest>,
    /// Why no response can come any more.
    end: Option<Error>,
}

struct OpenRequest {
    method: &'static str,
    params: Json,
    caller: oneshot::Sender<Done<Json>>,
}

impl Link {
    pub fn new(pipe: Pipe, folder: &str) -> Self {
        let setup = Setup {
            timeout: USUAL_TIMEOUT,
            files: Files::default(),
            session_to_load: None,
            mcp_servers: Vec::new(),
            secrets: Vec::new(),
            has_begun: false,
            has_asked_for_session: false,
        };
        Self {
            pipe,
            folder: folder.into(),
            setup: Mutex::new(setup),
            known: Mutex::default(),
            requests: Mutex::default(),
            opening: Default::default(),
        }
    }

    /// Gives the request's id.
    pub fn send(&self, method: &str, params: ObjectWriter) -> i64 {
        self.send_with(&mut lock(&self.requests), method, params)
    }

    fn send_with(&self, requests: &mut Requests, method: &str, params: ObjectWriter) -> i64 {
        log::info!("{}: {method}", self.pipe.name());
        requests.last_id += 1;
        self.pipe.send(message::request(Some(requests.last_id), method, params));
        requests.last_id
    }

    async fn call(&self, method: &'static str, params: ObjectWriter<'_>) -> Done<Json> {
        let (caller, response) = oneshot::channel();
        {
            let mut requests = lock(&self.requests);
            if let Some(error) = &requests.end {
                return Err(error.clone().into());
            }
            let id = self.send_with(&mut requests, method, params.clone());
            requests.open.insert(id, OpenRequest { method, params: params.finish(), caller });
        }
        response.await.unwrap_or_else(|_| Err(Error::cancelled().into()))
    }

    /// An error without an id is for the latest request. What a response says counts even if its caller has left.
    pub fn take_response(&self, id: Option<i64>, outcome: Outcome) {
        let mut requests = lock(&self.requests);
        let id = id.or_else(|| requests.open.keys().next_back().copied());
        let Some(OpenRequest { method, params, caller }) = id.and_then(|id| requests.open.remove(&id)) else { return };
        drop(requests);
        if let Ok(result) = &outcome {
            read(&params, |params| read(result, |result| lock(&self.known).take_result(method, params, result)));
        }
        _ = caller
            .send(outcome.map_err(|event| Box::new(Failure { event: *event, raw_json: Text::default(), error: None })));
    }

    pub fn take_update(&self, params: &Json) {
        read(params, |params| lock(&self.known).take_update(params));
    }

    pub fn end(&self, error: Error) {
        let mut requests = lock(&self.requests);
        let error = requests.end.get_or_insert(error).clone();
        std::mem::take(&mut requests.open)
            .into_values()
            .for_each(|open| _ = open.caller.send(Err(error.clone().into())));
    }

    pub fn hide_secrets(&self, failure: &mut Failure) {
        failure.hide(self.pipe.secrets());
        lock(&self.setup).secrets.iter().for_each(|secrets| failure.hide(secrets));
    }

    /// `task` says what `work` has the agent do.
    pub async fn in_time<T>(&self, task: &str, work: impl Future<Output = Done<T>>) -> Done<T> {
        let timeout = lock(&self.setup).timeout;
        let late = |_| Error::new(ErrorKind::Timeout, format!("`{}` did not {task} in {timeout:?}", self.pipe.name()));
        tokio::time::timeout(timeout, work).await.map_err(late)?
    }

    /// Shakes hands, unless that is done.
    pub async fn connect(&self) -> Done<()> {
        let _opening = self.opening.lock().await;
        if lock(&self.known).capabilities.is_some() {
            return Ok(());
        }
        let offered = ObjectWriter::new()
            .object("fs", lock(&self.setup).files.capabilities())
            .json("terminal", "false")
            .json("session", r#"{"compaction":{},"configOptions":{"boolean":{}}}"#)
            .json("subagents", "{}");
        let host = ObjectWriter::new().text("name", "lbstream").text("version", env!("CARGO_PKG_VERSION"));
        let params = ObjectWriter::new().json("protocolVersion", "1").object("clientCapabilities", offered);
        self.call("initialize", params.object("clientInfo", host)).await?;
        if lock(&self.known).capabilities.is_none() {
            return Err(wrong("the program does not speak version 1 of the Agent Client Protocol"));
        }
        Ok(())
    }

    pub async fn authenticate(&self, id: &str) -> Done<()> {
        self.in_time("shake hands", self.connect()).await?;
        check_choice(&lock(&self.known).state.sign_ins, id, "way to sign in")?;
        // It has no limit of time, since a person may be at a browser.
        self.call("authenticate", ObjectWriter::new().text("methodId", id)).await.map(drop)
    }

    /// Gives the session's id. One that could not be opened, as for want of a sign-in, is tried again.
    pub async fn open(&self) -> Done<Text> {
        self.connect().await?;
        let _opening = self.opening.lock().await;
        let session_id = || Some(lock(&self.known).state.session_id.clone()).filter(|id| !id.is_empty());
        if let Some(id) = session_id() {
            return Ok(id);
        }
        let (to_load, servers) = {
            let setup = lock(&self.setup);
            (setup.session_to_load.clone(), setup.mcp_servers.clone())
        };
        let params = ObjectWriter::new().text("cwd", &self.folder).list("mcpServers", &servers);
        let method = self.way_to_open(to_load.is_some(), &servers)?;
        let opened = self.call(method, params.text_if_any("sessionId", to_load.as_deref().unwrap_or_default())).await;
        opened.map_err(|failure| self.with_ways_to_sign_in(failure))?;
        session_id().ok_or_else(|| wrong("the agent gave its session no id"))
    }

    fn way_to_open(&self, is_earlier: bool, servers: &[Json]) -> Result<&'static str, Error> {
        let known = lock(&self.known);
        if !known.state.takes_mcp_urls && servers.iter().any(|server| ObjectWriter::copy_of(server, &[]).has("url")) {
            return Err(Error::invalid_argument("the agent takes no MCP server at a URL"));
        }
        match is_earlier {
            false => Ok("session/new"),
            // This spares the replay of the whole session.
            true if known.can_resume => Ok("session/resume"),
            true if known.state.can_load_session => Ok("session/load"),
            true => Err(Error::invalid_argument("the agent cannot load a session")),
        }
    }

    fn with_ways_to_sign_in(&self, mut failure: Box<Failure>) -> Box<Failure> {
        let ways = &lock(&self.known).state.sign_ins;
        if failure.event.cause == ErrorCause::Auth && !ways.is_empty() {
            failure.event.message.append(&format!(" (the ways to sign in are: {})", ids_of(ways)).into());
        }
        failure
    }

    pub async fn set_mode(&self, id: &str) -> Done<()> {
        let session = self.open().await?;
        check_choice(&lock(&self.known).state.modes, id, "mode")?;
        let option = lock(&self.known).option_for("mode").map(|option| option.id.clone());
        match option {
            Some(option) => self.set_option(&option, id).await,
            None => self.call("session/set_mode", about(&session).text("modeId", id)).await.map(drop),
        }
    }

    pub async fn set_model(&self, id: &str) -> Done<()> {
        let session = self.open().await?;
        check_choice(&lock(&self.known).state.models, id, "model")?;
        let option = lock(&self.known).option_for("model").map(|option| option.id.clone());
        match option {
            Some(option) => self.set_option(&option, id).await,
            None => self.call("session/set_model", about(&session).text("modelId", id)).await.map(drop),
        }
    }

    pub async fn set_option(&self, id: &str, value: &str) -> Done<()> {
        let session = self.open().await?;
        let option = lock(&self.known).state.options.iter().find(|option| option.id == id).cloned();
        let option = option.ok_or_else(|| Error::invalid_argument(format!("the agent has no option \"{id}\"")))?;
        check_choice(&option.choices, value, "value")?;
        let params = about(&session).text("configId", id);
        let params = if option.is_switch {
            params.text("type", "boolean").json("value", value)
        } else {
            params.text("value", value)
        };
        self.call("session/set_config_option", params).await.map(drop)
    }

    pub async fn sessions(&self) -> Done<AcpSessions> {
        self.connect().await?;
        if !lock(&self.known).state.can_list_sessions {
            return Err(Error::invalid_argument("the agent cannot list its sessions").into());
        }
        let (mut sessions, mut cursor) = (Vec::new(), Text::default());
        for _ in 0..MOST_PAGES {
            let page = self
                .call("session/list", ObjectWriter::new().text("cwd", &self.folder).text_if_any("cursor", &cursor))
                .await?;
            let next = read(&page, |page| {
                sessions.extend(sessions_in(page));
                page.text("nextCursor")
            });
            if next.is_empty() || next == cursor {
                return Ok(AcpSessions { sessions: sessions.into_iter().collect() });
            }
            cursor = next;
        }
        Err(Error::new(ErrorKind::Limit, format!("the agent's list of sessions has over {MOST_PAGES} pages")).into())
    }
}

/// Anything but an object is read as an empty one.
fn read<T: Default>(json: &Json, read: impl FnOnce(&Object) -> T) -> T {
    let json = if json.starts_with('{') { json.as_str() } else { "{}" };
    Object::of_valid(json, &ItemBudget::for_document(json)).map(|object| read(&object)).unwrap_or_default()
}

pub(super) fn about(session: &str) -> ObjectWriter<'_> {
    ObjectWriter::new().text("sessionId", session)
}

fn ids_of(choices: &[Box<AcpChoice>]) -> String {
    choices.iter().map(|choice| &*choice.id).collect::<Vec<_>>().join(", ")
}

fn check_choice(choices: &[Box<AcpChoice>], id: &str, what: &str) -> Result<(), Error> {
    if choices.iter().any(|choice| choice.id == id) {
        return Ok(());
    }
    let offered = if choices.is_empty() { "none".into() } else { ids_of(choices) };
    Err(Error::invalid_argument(format!("the agent has no {what} \"{id}\"; it offers: {offered}")))
}

pub(super) fn wrong(words: &str) -> Box<Failure> {
    Error::new(ErrorKind::WrongFormat, words).into()
}
