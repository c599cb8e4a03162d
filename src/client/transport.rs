//! Sends a provider's requests over the library's own HTTP.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, sleep};
use url::Url;

use super::call::CancelHandle;
use super::http::connection::{Connection, HttpClient};
use super::http::exchange;
use super::http::recording::Recording;
use super::http::reply::{HttpReply, Piece, USUAL_PIECE};
use super::http::request::Request;
use super::http::timeouts::Timeout;
use super::stream::BATCH_INTERVAL;
use crate::error::{Error, ErrorKind};
use crate::event::ErrorCause;
use crate::provider::{Outgoing, Provider};
use crate::run::{ModelReply, Retrying, Transport};
use crate::runtime::waiting::lock;
use crate::secrets::Secrets;
use crate::stream::Worker;

/// A local model may say nothing for minutes while it loads.
const SILENCE: Duration = Duration::from_secs(600);
/// How many bytes are passed on together: few for a program that pulls seldom, and more for one that keeps up.
const SMALLEST_BATCH: usize = 16 << 10;
const LARGEST_BATCH: usize = 128 << 10;

type KeyCallback = Mutex<dyn FnMut(bool) -> Option<String> + Send>;

/// Clones share their connections.
#[derive(Clone)]
pub(crate) struct HttpSettings {
    pub connection: Connection,
    pub recording: Option<PathBuf>,
    pub get_key: Option<Arc<KeyCallback>>,
    /// Made by the first request.
    route: Arc<Mutex<Option<Route>>>,
}

#[derive(Clone)]
struct Route {
    origin: String,
    http: HttpClient,
    recording: Option<Recording>,
}

pub(crate) struct HttpTransport {
    pub provider: Provider,
    pub settings: HttpSettings,
}

impl Default for HttpSettings {
    fn default() -> Self {
        let mut connection = Connection::default();
        connection.timeouts.set(Timeout::Silence, SILENCE);
        Self { connection, recording: None, get_key: None, route: Arc::default() }
    }
}

impl HttpSettings {
    /// For a change, after which the next request connects anew.
    pub fn anew(&mut self) -> &mut Self {
        self.route = Arc::default();
        self
    }

    pub fn retrying(&self) -> Retrying {
        Retrying {
            first_delay: self.timeout(Timeout::RetryDelay),
            longest_delay: self.timeout(Timeout::LongestRetryDelay),
            can_renew_key: self.get_key.is_some(),
            ..Retrying::default()
        }
    }

    pub fn timeout(&self, which: Timeout) -> Duration {
        self.connection.timeouts.get(which)
    }

    fn route(&self, url: &Url) -> Result<Route, Error> {
        let mut route = lock(&self.route);
        let origin = url.origin().ascii_serialization();
        if let Some(route) = route.as_ref().filter(|route| route.origin == origin) {
            return Ok(route.clone());
        }
        let http = self.connection.http_client(url)?;
        let recording = self.recording.as_deref().map(Recording::open).transpose()?;
        Ok(route.insert(Route { origin, http, recording }).clone())
    }
}

impl Transport for HttpTransport {
    fn worker(&self) -> Worker {
        Worker::Anyone
    }

    fn send(self: Arc<Self>, reply: ModelReply) {
        let (handle, over) = (CancelHandle::default(), Arc::clone(&reply.ask.over));
        let task = match handle.task() {
            Ok(task) => task,
            Err(error) => return reply.fail_to_ask(error),
        };
        task.spawn(Box::pin(async move {
            tokio::select! {
                biased;
                () = over.raised() => handle.cancel(),
                () = self.answer(&reply, &handle) => {}
            }
            handle.end_work().await;
        }));
    }
}

impl HttpTransport {
    async fn answer(&self, reply: &ModelReply, handle: &CancelHandle) {
        let asked = async {
            let was_refused = matches!(reply.ask.after, Some((ErrorCause::Auth, _)));
            let provider = self.with_current_key(was_refused, handle).await?;
            let request = provider.turn_request(&reply.ask.history, &reply.ask.request_json)?;
            self.send_request(request, &provider, Timeout::Silence, reply.run_number).await
        };
        match asked.await {
            Ok(response) => self.read(response, reply).await,
            Err(error) => reply.fail_to_ask(error),
        }
    }

    /// The provider as it is for the next request.
    pub(super) async fn with_current_key(&self, was_refused: bool, handle: &CancelHandle) -> Result<Provider, Error> {
        let mut provider = self.provider.clone();
        if let Some(get_key) = self.settings.get_key.clone() {
            let call = handle.clone();
            let ask = move || {
                let mut get_key = lock(&get_key);
                // The run may have been freed while another's callback ran.
                if call.is_cancelled() { None } else { get_key(was_refused) }
            };
            provider.renew_key(handle.run_callback(ask).await?)?;
        }
        Ok(provider)
    }

    /// Waits for the reply's head for no longer than `within`.
    pub(super) async fn send_request(
        &self,
        request: Outgoing,
        provider: &Provider,
        within: Timeout,
        call_number: usize,
    ) -> Result<HttpReply, Error> {
        let url = Url::parse(&request.url)
            .map_err(|cause| Error::invalid_argument(format!("the URL cannot be used: {cause}")))?;
        let Route { http, recording, .. } = self.settings.route(&url)?;
        let mut built = Request::with_body(url, request.body);
        for (name, value) in &request.headers {
            built.add_header(name, value)?;
        }
        let (secrets, asker) = (Secrets::new(provider.secrets()), format!("call {call_number}"));
        let sent = exchange::send(&http, built, secrets, recording.as_ref(), asker);
        let limit = self.settings.timeout(within);
        match tokio::time::timeout(limit, sent).await {
            Ok(reply) => Ok(reply?),
            Err(_) => Err(Error::new(ErrorKind::Timeout, format!("the server gave no reply in {limit:?}"))),
        }
    }

    /// Bytes that come close together are passed on together, since waking the program costs more than decoding.
    async fn read(&self, mut response: HttpReply, reply: &ModelReply) {
        let status = response.response.status().as_u16();
        reply.give(|attempt| {
            attempt.secrets = response.secrets.clone();
            attempt.remarks.extend(response.remark_on_proxy());
            if matches!(status, 401 | 403) && self.provider.withholds_key() {
                attempt.remarks.push("the environment's key is not sent to this URL, so set one".into());
            }
            if status == 404 {
                attempt.remarks.push(format!("the path was {}", response.url.path()));
            }
            _ = attempt.set_http_status(status.min(599));
            for (name, value) in response.response.headers() {
                attempt.add_http_header(name.as_str(), value.to_str().unwrap_or_default());
            }
        });
        let (mut due, patience) = (pin!(sleep(Duration::ZERO)), self.settings.timeout(Timeout::Silence));
        let mut batch_size = SMALLEST_BATCH;
        loop {
            let mut piece = response.next_piece_within(patience).await;
            let is_overdue = Instant::now() >= due.deadline();
            let mut gathered = Vec::with_capacity(if is_overdue { 0 } else { batch_size + 2 * USUAL_PIECE });
            let stop = loop {
                match piece {
                    Piece::Bytes(bytes) => gathered.extend_from_slice(&bytes),
                    Piece::Stopped(why) => break Some(why),
                }
                if gathered.len() >= batch_size || is_overdue {
                    break None;
                }
                piece = tokio::select! {
                    biased;
                    piece = response.next_piece() => piece,
                    () = &mut due => break None,
                };
            };
            due.as_mut().reset(Instant::now() + BATCH_INTERVAL);
            let is_last = stop.is_some();
            let given = reply.give(|attempt| {
                attempt.feed(&gathered);
                stop.into_iter().for_each(|why| attempt.stop(why));
            });
            if is_last || given.is_none() {
                return;
            }
            drop(gathered);
            reply.until_run_has_room().await;
            let keeps_up = Instant::now() < due.deadline();
            batch_size = if keeps_up { (2 * batch_size).min(LARGEST_BATCH) } else { SMALLEST_BATCH };
        }
    }
}
