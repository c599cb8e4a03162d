//! What a run waits for between two turns: the results of its jobs, and the answers to questions.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use crate::error::Error;
use crate::event::{
    AgentEvent, Decoded, DelegateKind, InputRequiredPayload, ToolCall, ToolExecutingPayload, ToolProgressPayload,
    ToolResult, ToolResultPayload, Usage,
};
use crate::field::Text;
use crate::history::{History, LateResult, ToolOutput};
use crate::json::write::ObjectWriter;
use crate::runtime::waiting::Flag;
use crate::stream::{EventStream, Outbox, Steering, Worker, steering_refusal};

/// Who starts a tool's jobs.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Runner {
    /// The program, when it has pulled the `tool_call`.
    #[default]
    Host,
    /// The library's own code, on any thread.
    #[cfg_attr(not(feature = "mcp"), expect(dead_code))]
    Server,
    /// A function of the program's that returns at once, on the thread that pulls.
    Job,
    /// A function of the program's, which may hold up the thread that pulls.
    Function,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ToolRules {
    pub runner: Runner,
    pub needs_approval: bool,
}

/// What a job shares with its run, and keeps when the run is gone.
#[derive(Clone, Default)]
pub(crate) struct Ticket {
    pub cancelled: Arc<Flag>,
    pub late: LateResult,
}

pub(super) struct OpenCall {
    call: ToolCall,
    runner: Runner,
    /// The `tool_call`, until it is given to the program.
    offer: Option<Decoded<AgentEvent>>,
    /// Its `tool_executing` waits until the job has shown whether it hands the call to another agent.
    is_unannounced: bool,
    stage: Stage,
    ticket: Ticket,
    pub child: Option<Child>,
}

/// An agent that works on a call.
pub(super) struct Child {
    pub stream: Arc<EventStream<AgentEvent>>,
    pub kind: DelegateKind,
    pub usage: Usage,
    /// It is in the queue of those that may have something to pull.
    pub is_due: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    AwaitsApproval,
    Due,
    Running,
}

/// Where a job's start and end are noted.
pub(super) struct Records {
    pub history: History,
    pub outbox: Outbox,
}

/// Each call is known by its id in the history.
#[derive(Default)]
pub(super) struct Calls {
    pub tools: HashMap<Text, ToolRules>,
    pub open: HashMap<Text, OpenCall>,
    timeout: Duration,
    /// In the order of their times.
    deadlines: VecDeque<(Duration, Text)>,
    due_for_anyone: VecDeque<Text>,
    due_jobs: VecDeque<Text>,
    due_functions: VecDeque<Text>,
    pub due_children: VecDeque<Text>,
    /// They are cancelled and dropped outside the lock.
    pub ended_children: Vec<Child>,
    /// The provider's own, with their indexes in the turn.
    questions: HashMap<Text, Vec<usize>>,
    /// The program was given these calls, and the run has stopped waiting for them.
    overtaken: HashMap<Text, LateResult>,
}

impl Calls {
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, ..Self::default() }
    }

    pub fn are_all_answered(&self) -> bool {
        self.open.is_empty() && self.questions.is_empty()
    }

    pub fn rules_of(&self, call: &ToolCall) -> ToolRules {
        self.tools.get(&call.name).copied().unwrap_or_default()
    }

    pub fn await_answer(&mut self, id: &Text, index: usize) {
        self.questions.entry(id.clone()).or_default().push(index);
    }

    /// Asks for the approval of the call in `offer`, or else makes it due.
    pub fn open(&mut self, call: ToolCall, offer: Decoded<AgentEvent>, records: &mut Records) {
        let (id, ToolRules { runner, needs_approval }) = (call.id.clone(), self.rules_of(&call));
        if needs_approval {
            records.history.mark_unstarted(&id);
            records.outbox.push(approval_for(&call));
        }
        let (offer, stage, ticket) = (Some(offer), Stage::AwaitsApproval, Ticket::default());
        self.open
            .insert(id.clone(), OpenCall { call, runner, offer, is_unannounced: false, stage, ticket, child: None });
        if !needs_approval {
            self.make_due(&id, records);
        }
    }

    /// A chat that is saved from here on must not run the call again, so it counts as started.
    fn make_due(&mut self, id: &str, records: &mut Records) {
        let Some(open) = self.open.get_mut(id) else { return };
        open.stage = Stage::Due;
        records.history.mark_started(id, open.ticket.late.clone());
        let queue = match open.runner {
            Runner::Host => return open.offer.take().into_iter().for_each(|offer| records.outbox.push(offer)),
            Runner::Server => &mut self.due_for_anyone,
            Runner::Job => &mut self.due_jobs,
            Runner::Function => &mut self.due_functions,
        };
        queue.push_back(open.call.id.clone());
        open.is_unannounced = true;
        if open.runner != Runner::Job {
            self.announce(id, records);
        }
    }

    /// Gives the call's `tool_executing`, unless that has been given.
    pub fn announce(&mut self, id: &str, records: &mut Records) {
        let Some(open) = self.open.get_mut(id).filter(|open| open.is_unannounced) else { return };
        open.is_unannounced = false;
        let ToolCall { id: tool_use_id, name, input_json } = open.call.clone();
        let delegate = open.child.as_ref().map(|child| child.kind).unwrap_or_default();
        let executing = ToolExecutingPayload { tool_use_id, name, input_json, details: None, delegate };
        records.outbox.push(AgentEvent::ToolExecuting(executing).into());
    }

    pub fn report(&mut self, id: &Text, text: &str, records: &mut Records) {
        if self.open.contains_key(id) {
            self.announce(id, records);
            records.outbox.push_progress(ToolProgressPayload { tool_use_id: id.clone(), text: text.into() });
        }
    }

    pub fn deadline(&self) -> Option<Duration> {
        self.deadlines.front().map(|(time, _)| *time)
    }

    /// Stops waiting for the jobs whose time is up.
    pub fn expire(&mut self, now: Duration, records: &mut Records) {
        while let Some((_, id)) = self.deadlines.front().filter(|(time, _)| *time <= now).cloned() {
            self.deadlines.pop_front();
            let Some(OpenCall { call, runner, ticket, .. }) = self.close(&id, records) else { continue };
            ticket.cancelled.raise();
            if runner == Runner::Host {
                self.overtaken.insert(id, ticket.late);
            }
            if let Some(note) = records.history.close_call(&call.id, "The tool ran out of time") {
                records.outbox.push(result_event(&call, note));
            }
        }
    }

    fn close(&mut self, id: &str, records: &mut Records) -> Option<OpenCall> {
        self.announce(id, records);
        let mut open = self.open.remove(id)?;
        self.ended_children.extend(open.child.take());
        Some(open)
    }

    /// Of those that the run has not counted yet.
    pub fn usage_of_children(&self) -> impl Iterator<Item = &Usage> {
        self.open.values().flat_map(|open| &open.child).chain(&self.ended_children).map(|child| &child.usage)
    }

    pub fn has_work_for_puller(&self) -> bool {
        !self.due_jobs.is_empty() || !self.due_functions.is_empty() || !self.due_children.is_empty()
    }

    pub fn take_due(&mut self, worker: Worker, now: Duration) -> Option<(ToolCall, Ticket)> {
        let id = match worker {
            Worker::Anyone => self.due_for_anyone.pop_front(),
            Worker::Puller => self.due_jobs.pop_front().or_else(|| self.due_functions.pop_front()),
        };
        self.note_start(&id?, now).map(|open| (open.call.clone(), open.ticket.clone()))
    }

    /// The program has pulled this `tool_call`.
    pub fn note_offer(&mut self, id: &str, now: Duration) {
        self.note_start(id, now);
    }

    fn note_start(&mut self, id: &str, now: Duration) -> Option<&OpenCall> {
        let open = self.open.get_mut(id)?;
        open.stage = Stage::Running;
        if self.timeout < Duration::MAX {
            self.deadlines.push_back((now.saturating_add(self.timeout), open.call.id.clone()));
        }
        Some(open)
    }

    /// An output that the history refuses becomes an error result, since nobody could give another.
    pub fn finish(&mut self, id: &str, output: ToolOutput, records: &mut Records) {
        if let Some(OpenCall { call, .. }) = self.close(id, records)
            && let Err(error) = records.give_result(&call, output)
        {
            records.refuse_call(&call, error.message());
        }
    }

    pub fn steer(&mut self, id: &str, steering: Steering, records: &mut Records) -> Result<(), Error> {
        match steering {
            Steering::Output(output) => self.take_hosts_result(id, output, records),
            Steering::Approval(is_approved) => self.take_approval(id, is_approved, "", records),
            Steering::Answer(reason) => self.take_approval(id, false, reason, records),
        }
    }

    fn take_hosts_result(&mut self, id: &str, output: ToolOutput, records: &mut Records) -> Result<(), Error> {
        if let Some(late) = self.overtaken.remove(id) {
            late.set(output);
            return Ok(());
        }
        let open = self.open.get(id).filter(|open| open.runner == Runner::Host && open.stage != Stage::AwaitsApproval);
        records.give_result(&open.ok_or_else(|| steering_refusal("call", id))?.call, output)?;
        self.open.remove(id);
        Ok(())
    }

    fn take_approval(&mut self, id: &str, is_approved: bool, reason: &str, records: &mut Records) -> Result<(), Error> {
        if self.open.get(id).is_none_or(|open| open.stage != Stage::AwaitsApproval) {
            for index in self.questions.remove(id).ok_or_else(|| steering_refusal("question", id))? {
                let answer =
                    ObjectWriter::new().json("approved", is_approved.to_string()).text_if_any("reason", reason);
                records.history.add_answer(index, &answer.finish())?;
            }
            records.outbox.note_answer(id);
            return Ok(());
        }
        records.outbox.note_answer(id);
        if is_approved {
            self.make_due(id, records);
        } else if let Some(open) = self.open.remove(id) {
            let said = if reason.is_empty() { String::new() } else { format!(" They said: {reason}") };
            records.refuse_call(&open.call, &format!("The user did not allow this call.{said}"));
        }
        Ok(())
    }

    /// Waits for nobody. `keeps_events` says that the program can still pull the `tool_call`s that it has not.
    pub fn stop(&mut self, keeps_events: bool, history: &mut History) {
        for (id, OpenCall { runner, stage, ticket, child, .. }) in self.open.drain() {
            self.ended_children.extend(child);
            ticket.cancelled.raise();
            let is_hosts = runner == Runner::Host;
            let may_run = stage == Stage::Running || (stage == Stage::Due && is_hosts && keeps_events);
            if !may_run {
                history.mark_unstarted(&id);
            } else if is_hosts {
                self.overtaken.insert(id, ticket.late);
            }
        }
        (self.due_for_anyone, self.due_jobs, self.due_functions, self.due_children) = Default::default();
        (self.deadlines, self.questions) = Default::default();
    }
}

impl Records {
    /// Answers a call that is not run.
    pub fn refuse_call(&mut self, call: &ToolCall, words: &str) {
        self.history.refuse_call(&call.id, words);
        self.outbox.push(result_event(call, &ToolOutput::of_text(words, true)));
    }

    fn give_result(&mut self, call: &ToolCall, output: ToolOutput) -> Result<(), Error> {
        let event = result_event(call, &output);
        self.history.add_tool_output(&call.id, output)?;
        self.outbox.push(event);
        Ok(())
    }
}

fn approval_for(call: &ToolCall) -> Decoded<AgentEvent> {
    let question = InputRequiredPayload {
        id: call.id.clone(),
        message: format!("Allow the tool {}?", call.name).into(),
        tool_name: call.name.clone(),
        input_json: call.input_json.clone(),
        tool_use_id: call.id.clone(),
        ..Default::default()
    };
    AgentEvent::InputRequired(question).into()
}

fn result_event(call: &ToolCall, output: &ToolOutput) -> Decoded<AgentEvent> {
    let result =
        ToolResult { tool_use_id: call.id.clone(), content: output.shared_text(), is_error: output.is_error() };
    let (name, fault) = (call.name.clone(), output.fault.clone());
    let payload = ToolResultPayload { result: Box::new(result), name, fault, ..Default::default() };
    AgentEvent::ToolResult(payload).into()
}
