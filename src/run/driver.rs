//! Does what a run asks for: it has tools listed, starts requests and jobs, and tells the time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::job::{Job, ToolList};
use super::link::{HasRun, RunLink};
use super::listing::Listing;
use super::machine::Run;
use super::reply::{Model, ModelReply, Transport};
use super::rules::Purpose;
use super::settings::RunSettings;
use crate::bridge::Opening;
use crate::decoder::Next;
use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, DelegateKind};
use crate::history::History;
use crate::runtime::clock::{self, Timer};
use crate::runtime::pool::Work;
use crate::runtime::process::next_call_number;
use crate::runtime::waiting::{FOR_EVER, Flag};
use crate::stream::{Activity, EventStream, Outlet, Source, Steerable, Steering, Worker};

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
    listing: Listing,
}

impl Driven {
    /// The outlet is for a caller that goes on with the run's history.
    pub fn start(
        purpose: Purpose,
        model: Model,
        history: History,
        settings: &RunSettings,
    ) -> (EventStream, Option<Arc<Outlet<Self>>>) {
        if let Err(refusal) = settings.check() {
            return (EventStream::failed(refusal), None);
        }
        let settings = if purpose == Purpose::Summary { settings.without_tools() } else { settings.clone() };
        let mut run = Run::new(purpose, model.speaker, history, settings.rules.clone());
        run.summariser = settings.summariser.as_ref().map(|model| model.speaker.clone());
        let kept = (Arc::clone(&model.transport), settings.clone());
        let mut means = Means { transport: model.transport, listing: Listing::new(settings) };
        means.listing.go_on_if_done(&mut run);
        let outlet = Arc::new_cyclic(|me| {
            let (number, began, ended) = (next_call_number(), Instant::now(), Arc::default());
            Outlet::new(Self { run, me: me.clone(), number, began, timer: None, ended, means: Some(means) })
        });
        (EventStream::open(outlet.clone()).keeping(kept), Some(outlet))
    }

    fn take_list(&mut self, server: usize, list: Result<ToolList, Error>) {
        self.run();
        if let Some(means) = &mut self.means {
            means.listing.take_list(server, list, &mut self.run);
        }
    }

    fn list_tools(&mut self) -> Option<Work> {
        let (index, server) = self.means.as_mut()?.listing.take_due(&mut self.run)?;
        let (ended, me) = (Arc::clone(&self.ended), self.me.clone());
        let done = move |list| _ = me.upgrade().map(|outlet| outlet.change(|it| it.take_list(index, list)));
        Some(Box::new(move || server.list(ended, Box::new(done))))
    }

    fn start_job(&mut self, worker: Worker) -> Option<Work> {
        let (call, ticket) = self.run.take_job(worker)?;
        let (tool, id, link) = (&self.means.as_ref()?.listing.tools[&call.name], call.id.clone(), self.link());
        let (start, job) = (Arc::clone(&tool.start), Job::new(call, ticket, link.clone(), tool));
        Some(Box::new(move || {
            // A panic drops the job, which tells the model.
            _ = catch_unwind(AssertUnwindSafe(|| start(job)));
            link.change(|run| run.announce_job(&id));
        }))
    }

    fn pull_child(&mut self, worker: Worker) -> Option<Work> {
        let (id, child) = if worker == Worker::Puller { self.run.take_due_child()? } else { return None };
        let link = self.link();
        Some(Box::new(move || {
            let next = child.next_event(Duration::ZERO);
            link.change(|run| run.take_from_child(&id, next));
        }))
    }

    fn send_request(&mut self, worker: Worker) -> Option<Work> {
        let means = self.means.as_ref().filter(|_| self.run.has_request())?;
        let summariser = means.listing.settings.summariser.as_ref().filter(|_| self.run.is_summarising());
        let transport = Arc::clone(summariser.map_or(&means.transport, |model| &model.transport));
        if worker == Worker::Anyone && transport.worker() == Worker::Puller {
            return None;
        }
        let reply = ModelReply::new(self.run.take_request()?, self.number, self.link());
        Some(Box::new(move || {
            if let Some((_, words)) = &reply.ask.after {
                log::warn!("call {}: trying the turn again, after: {words}", reply.run_number);
            }
            _ = catch_unwind(AssertUnwindSafe(|| transport.send(reply)));
        }))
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

    fn add_user_text(&mut self, text: &str) -> Result<(), Error> {
        self.run().add_user_text(text)
    }

    fn child_for<'a>(&self, id: &'a str) -> Option<(Arc<dyn Steerable>, &'a str)> {
        self.run.child_for(id).map(|(child, id)| (child as _, id))
    }

    fn become_child(&mut self, depth: u32) -> DelegateKind {
        self.run.counts.depth = depth;
        DelegateKind::Subagent
    }

    fn opening(&self) -> Opening {
        let history = &self.run.records.history;
        Opening { chat_uid: history.id().clone(), query: history.newest_question() }
    }

    fn take_work(&mut self, worker: Worker) -> Option<Work> {
        self.run.advance();
        self.set_timer();
        let ended_children = self.run.take_ended_children();
        if !ended_children.is_empty() {
            return Some(Box::new(move || ended_children.iter().for_each(|child| child.stream.cancel())));
        }
        if self.run.has_ended() {
            return self.wind_up();
        }
        let work = self.list_tools().or_else(|| self.start_job(worker)).or_else(|| self.pull_child(worker));
        work.or_else(|| self.send_request(worker))
    }

    fn history(&self) -> Option<History> {
        Some(self.run.history())
    }
}
