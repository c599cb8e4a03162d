//! Does what a run asks for: it sends the requests, passes on the replies, and tells the time.

use std::collections::HashSet;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::time::{Instant, sleep, timeout_at};

use super::servers::{self, Routes, Server};
use super::settings::Policies;
use super::{ProviderClient, RunSettings};
use crate::client::call::{Call, CallActivity, CancelHandle};
use crate::client::http::reply::{HttpReply, Piece, silence};
use crate::client::http::timeouts::Timeout;
use crate::client::stream::{BATCH_INTERVAL, EventStream, Outlet, Source};
use crate::client::waiting::FOR_EVER;
use crate::decoder::Next;
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, ErrorCause, ToolCall};
use crate::history::{History, ToolOutput};
use crate::run::{Ask, Run, RunRules, Steering, Task, Wanted};

/// How long the end of the body is awaited after the turn's end. Only then can the connection be used again.
const LAST_BYTES_PATIENCE: Duration = Duration::from_secs(1);
const MOST_GATHERED: usize = 16 << 10;

/// A run, as the program pulls it.
struct Driven {
    run: Run,
    /// What the driver last saw that the run wants.
    seen: Wanted,
}

struct Driver {
    client: ProviderClient,
    request_json: String,
    outlet: Arc<Outlet<Driven>>,
    handle: CancelHandle,
    began: Instant,
}

pub(super) fn start(client: &ProviderClient, history: &History, settings: &RunSettings) -> Result<EventStream, Error> {
    if settings.rules.max_turns == 0 || settings.rules.time_limit.is_zero() {
        return Err(Error::invalid_argument("a run's limit of turns or of time cannot be 0"));
    }
    let rules = RunRules {
        retry_delay: client.timeouts.get(Timeout::RetryDelay),
        longest_retry_delay: client.timeouts.get(Timeout::LongestRetryDelay),
        can_renew_key: client.get_key.is_some(),
        ..settings.rules.clone()
    };
    let (time_limit, request_json) = (rules.time_limit, rules.request_json.clone());
    let mut run = Run::new(client.provider.name(), client.provider.dialect(), history, rules);
    let tool_names = settings.functions.offer_in(&mut run, &settings.policies)?;
    let (client, policies, functions) = (client.clone(), settings.policies.clone(), settings.functions.clone());
    let servers = settings.servers.clone();
    let stream = EventStream::start(Driven { run, seen: Wanted::Nothing }, |outlet| {
        Call::start(|handle| {
            let driver = Driver { client, request_json, outlet, handle, began: Instant::now() };
            Box::pin(async move {
                let work = driver.do_tasks(servers, policies, tool_names);
                tokio::time::timeout(time_limit.min(FOR_EVER), work).await.unwrap_or_else(|_| {
                    driver.change(|run| run.set_time(time_limit));
                    Ok(())
                })
            })
        })
    });
    Ok(stream.with_tools(move |call| functions.run(call)).keeping(settings.programs.clone()))
}

impl Driver {
    fn change<T>(&self, change: impl FnOnce(&mut Run) -> T) -> T {
        self.outlet.change(&self.handle, |driven| {
            // After a cancel the history must stay as the program saw it.
            if self.handle.is_cancelled() {
                driven.run.cancel();
            }
            driven.run.set_time(self.began.elapsed());
            let result = change(&mut driven.run);
            driven.seen = driven.run.wanted();
            result
        })
    }

    async fn do_tasks(
        &self,
        servers: Vec<Server>,
        policies: Policies,
        mut tool_names: HashSet<String>,
    ) -> Result<(), Error> {
        let tools = servers::list(&servers).await?;
        let routes = self.change(|run| Routes::offer(tools, &policies, &mut tool_names, run))?;
        policies.check_names(&tool_names)?;
        let mut calls = FuturesUnordered::new();
        loop {
            match self.change(Run::take_task) {
                Task::Ask(ask) => match self.ask(*ask).await {
                    Ok(reply) => self.read(reply).await,
                    Err(error) => self.change(|run| run.fail_to_ask(error)),
                },
                Task::CallTool(call) => calls.push(routes.call(call)),
                Task::Wait => tokio::select! {
                    Some((id, output)) = calls.next() => self.change(|run| run.finish_own_call(&id, output)),
                    () = self.outlet.until_needed() => {}
                },
                Task::End => return self.outlet.look(|driven| driven.run.error()).map_or(Ok(()), Err),
            }
        }
    }

    async fn ask(&self, ask: Ask) -> Result<HttpReply, Error> {
        let cause = ask.after.as_ref().map(|(cause, _)| *cause);
        if let Some((_, words)) = &ask.after {
            log::warn!("call {}: trying the turn again in {:?}, after: {words}", self.handle.number(), ask.wait);
        }
        if !ask.wait.is_zero() {
            let activity = if cause == Some(ErrorCause::RateLimit) {
                CallActivity::RateLimited
            } else {
                CallActivity::Reconnecting
            };
            // The jitter keeps runs that were refused together from coming back together.
            let jitter = ask.wait.min(Duration::from_secs(1)).mul_f64(fastrand::f64() / 4.0);
            self.handle.pause(activity, ask.wait + jitter).await?;
            self.handle.report_normal().await?;
        }
        let provider = self.client.with_current_key(cause == Some(ErrorCause::Auth), &self.handle).await?;
        let request = provider.turn_request(&ask.history, &self.request_json)?;
        drop(ask);
        self.client.send(request, &provider, Timeout::Silence, &self.handle).await
    }

    /// Bytes that come close together are passed on together, since waking the program costs more than decoding.
    async fn read(&self, mut reply: HttpReply) {
        let head = &reply.response;
        let headers = head.headers().iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap_or_default()));
        self.change(|run| run.begin_reply(head.status().as_u16(), headers, reply.secrets.clone()));

        let (mut due, mut last_moment) = (pin!(sleep(Duration::ZERO)), None);
        let (patience, mut last_heard) = (self.client.timeouts.get(Timeout::Silence).min(FOR_EVER), Instant::now());
        let mut gathered = Vec::new();
        let why = 'reading: loop {
            let wanted = self.change(|run| {
                run.feed(&std::mem::take(&mut gathered));
                run.wanted()
            });
            let deadline = match wanted {
                Wanted::Bytes => last_heard + patience,
                Wanted::LastBytes => *last_moment.get_or_insert(Instant::now() + LAST_BYTES_PATIENCE),
                Wanted::Pause => {
                    self.outlet.until_needed().await;
                    last_heard = Instant::now();
                    continue;
                }
                Wanted::Nothing => return,
            };
            if wanted == Wanted::LastBytes && Instant::now() >= deadline {
                break Error::truncated();
            }
            let mut piece = tokio::select! {
                piece = timeout_at(deadline, reply.next_piece()) => piece.unwrap_or_else(|_| Piece::Stopped(silence(patience))),
                () = self.outlet.until_needed() => continue,
            };
            loop {
                match piece {
                    Piece::Bytes(bytes) => gathered.extend_from_slice(&bytes),
                    Piece::Stopped(why) => break 'reading why,
                }
                if gathered.len() >= MOST_GATHERED || Instant::now() >= due.deadline() {
                    break;
                }
                piece = tokio::select! {
                    biased;
                    piece = reply.next_piece() => piece,
                    () = &mut due => break,
                };
            }
            last_heard = Instant::now();
            due.as_mut().reset(last_heard + BATCH_INTERVAL);
        };
        self.change(|run| {
            run.feed(&gathered);
            run.end_reply(why);
        });
    }
}

impl Source for Driven {
    fn is_ready(&self) -> bool {
        self.run.is_ready()
    }

    fn needs_task(&self) -> bool {
        self.run.wanted() != self.seen
    }

    fn next_agent_event(&mut self) -> Next<AgentEvent> {
        self.run.next()
    }

    fn cancel(&mut self) {
        self.run.cancel();
    }

    fn end(&mut self, result: Result<(), Error>) {
        match result {
            Err(error) if error.kind() == ErrorKind::Cancelled => self.run.cancel(),
            Err(error) => self.run.abort(error),
            Ok(()) => {}
        }
    }

    fn error(&self) -> Option<Error> {
        self.run.error()
    }

    fn steer(&mut self, id: &str, steering: Steering) -> Result<(), Error> {
        self.run.steer(id, steering)
    }

    fn take_own_call(&mut self) -> Option<ToolCall> {
        self.run.take_own_call()
    }

    fn finish_own_call(&mut self, id: &str, output: ToolOutput) {
        self.run.finish_own_call(id, output);
    }

    fn history(&self) -> Option<History> {
        Some(self.run.history())
    }
}
