//! Does what a run asks for: it has tools listed, starts requests and jobs, and tells the time.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::job::{Job, Tool};
use super::link::{HasRun, RunLink};
use super::machine::Run;
use super::reply::{ModelReply, Transport};
use super::rules::Retrying;
use super::settings::RunSettings;
use super::toolbox::Toolbox;
use crate::decoder::Next;
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::AgentEvent;
use crate::field::Text;
use crate::history::History;
use crate::runtime::clock::{self, Timer};
use crate::runtime::pool::Work;
use crate::runtime::process::next_call_number;
use crate::runtime::waiting::{FOR_EVER, Flag};
use crate::stream::{Activity, EventStream, Outlet, Source, Steering, Worker};

/// Whom a run asks.
#[derive(Clone)]
pub(crate) struct Model {
    pub provider: Text,
    pub dialect: Dialect,
    pub retrying: Retrying,
    pub transport: Arc<dyn Transport>,
}

/// A run, as the program pulls it.
pub(crate) struct Driven {
    pub run: Run,
    me: Weak<Outlet<Driven>>,
    number: usize,
    began: Instant,
    timer: Option<(Duration, Timer)>,
    ended: Arc<Flag>,
    /// Let go of when the run ends, and never under the lock, since it holds the program's callbacks.
    means: Option<Means>,
}

struct Means {
    transport: Arc<dyn Transport>,
    settings: RunSettings,
    /// For each server that has been asked, its tools once they have come.
    listed: Vec<Option<Vec<Tool>>>,
    tools: HashMap<Text, Tool>,
}

impl Driven {
    /// The outlet is for a caller that goes on with the run's history.
    pub fn start(model: Model, history: History, settings: &RunSettings) -> (EventStream, Option<Arc<Outlet<Self>>>) {
        if let Err(refusal) = settings.check() {
            return (EventStream::failed(refusal), None);
        }
        let run = Run::new(&model.provider, model.dialect, model.retrying, history, settings.rules.clone());
        let kept = (Arc::clone(&model.transport), settings.clone());
        let means =
            Means { transport: model.transport, settings: settings.clone(), listed: Vec::new(), tools: HashMap::new() };
        let outlet = Arc::new_cyclic(|me| {
            let (number, began, ended) = (next_call_number(), Instant::now(), Arc::default());
            let mut driven = Self { run, me: me.clone(), number, began, timer: None, ended, means: Some(means) };
            driven.begin_if_listed();
            Outlet::new(driven)
        });
        (EventStream::open(outlet.clone()).keeping(kept), Some(outlet))
    }

    fn begin_if_listed(&mut self) {
        let Some(Means { settings, listed, tools, .. }) = &mut self.means else { return };
        if listed.iter().flatten().count() < settings.servers.len() {
            return;
        }
        match Toolbox::of(settings, listed.iter().flatten(), self.run.history_mut()) {
            Ok(toolbox) => {
                *tools = toolbox.tools;
                self.run.begin(toolbox.additions, toolbox.rules);
            }
            Err(error) => self.run.abort(error),
        }
    }

    fn take_list(&mut self, server: usize, tools: Result<Vec<Tool>, Error>) {
        match (tools, &mut self.means) {
            (Ok(tools), Some(means)) => {
                means.listed[server] = Some(tools);
                self.begin_if_listed();
            }
            (Ok(_), None) => {}
            (Err(error), _) => self.run().abort(error),
        }
    }

    fn set_timer(&mut self) {
        let deadline = self.run.deadline();
        if deadline == self.timer.map(|(time, _)| time) {
            return;
        }
        if let Some((_, timer)) = self.timer.take() {
            clock::cancel(timer);
        }
        let Some(time) = deadline else { return };
        let link = self.link();
        let tell_time = Box::new(move || _ = link.change(|_| ()));
        match clock::start() {
            Ok(()) => self.timer = Some((time, clock::at(self.began + time.min(FOR_EVER), tell_time))),
            Err(error) => self.run.abort(error),
        }
    }

    fn link(&self) -> RunLink {
        RunLink(self.me.clone())
    }

    fn wind_up(&mut self) -> Option<Work> {
        let (means, number, error) = (self.means.take()?, self.number, self.run.error());
        self.ended.raise();
        Some(Box::new(move || {
            match error {
                Some(error) if error.kind() == ErrorKind::Cancelled => log::info!("call {number}: cancelled"),
                Some(error) => log::error!("call {number}: failed: {error}"),
                None => log::debug!("call {number}: ended"),
            }
            drop(means);
        }))
    }
}

impl HasRun for Driven {
    fn run(&mut self) -> &mut Run {
        self.run.set_time(self.began.elapsed());
        &mut self.run
    }
}

impl Source for Driven {
    fn is_ready(&self) -> bool {
        // A request that is still there after a change is for the thread that pulls.
        self.run.is_ready() || self.run.has_request()
    }

    fn has_ended(&self) -> bool {
        self.run.has_ended()
    }

    fn has_room(&self) -> bool {
        self.run.has_room()
    }

    fn activity(&self) -> Activity {
        let pause = self.run.pause();
        pause.map(|(kind, time)| Activity { kind, next_try: self.began.checked_add(time) }).unwrap_or_default()
    }

    fn next_agent_event(&mut self) -> Next<AgentEvent> {
        self.run().next()
    }

    fn cancel(&mut self) {
        self.run().cancel();
    }

    fn error(&self) -> Option<Error> {
        self.run.error()
    }

    fn steer(&mut self, id: &str, steering: Steering) -> Result<(), Error> {
        self.run().steer(id, steering)
    }

    fn take_work(&mut self, worker: Worker) -> Option<Work> {
        self.set_timer();
        if self.run.has_ended() {
            return self.wind_up();
        }
        let means = self.means.as_mut()?;
        let index = means.listed.len();
        if let Some((server, _)) = means.settings.servers.get(index) {
            means.listed.push(None);
            let (server, ended, me) = (Arc::clone(server), Arc::clone(&self.ended), self.me.clone());
            let done = move |tools| _ = me.upgrade().map(|outlet| outlet.change(|it| it.take_list(index, tools)));
            return Some(Box::new(move || server.list(ended, Box::new(done))));
        }
        if let Some((call, ticket)) = self.run.take_job(worker) {
            let start = Arc::clone(&means.tools[&call.name].start);
            let job = Job::new(call, ticket, self.link());
            // A panic drops the job, which tells the model.
            return Some(Box::new(move || _ = catch_unwind(AssertUnwindSafe(|| start(job)))));
        }
        if !self.run.has_request() || (worker == Worker::Anyone && means.transport.worker() == Worker::Puller) {
            return None;
        }
        let transport = Arc::clone(&means.transport);
        let reply = ModelReply::new(self.run.take_request()?, self.number, self.link());
        Some(Box::new(move || {
            if let Some((_, words)) = &reply.ask.after {
                log::warn!("call {}: trying the turn again, after: {words}", reply.run_number);
            }
            _ = catch_unwind(AssertUnwindSafe(|| transport.send(reply)));
        }))
    }

    fn history(&self) -> Option<History> {
        Some(self.run.history())
    }
}
