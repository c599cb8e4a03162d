//! What a run waits for between two turns: the results of its jobs, and the answers to questions.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::error::Error;
use crate::event::{
    AgentEvent, Decoded, InputRequiredPayload, ToolCall, ToolExecutingPayload, ToolResult, ToolResultPayload,
};
use crate::field::Text;
use crate::history::{History, LateResult, ToolOutput};
use crate::runtime::waiting::Flag;
use crate::stream::{Outbox, Steering, Worker, steering_refusal};

/// Who starts a tool's jobs.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Runner {
    /// The program, when it has pulled the `tool_call`.
    #[default]
    Host,
    /// The library's own code, on any thread.
    #[cfg_attr(not(feature = "mcp"), expect(dead_code))]
    Server,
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

struct OpenCall {
    call: ToolCall,
    runner: Runner,
    /// The `tool_call`, until it is given to the program.
    offer: Option<Decoded<AgentEvent>>,
    stage: Stage,
    ticket: Ticket,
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
    open: HashMap<Text, OpenCall>,
    due_for_anyone: VecDeque<Text>,
    due_functions: VecDeque<Text>,
    /// The provider's own, with their indexes in the turn.
    questions: HashMap<Text, Vec<usize>>,
    /// The program was given these calls, and the run has stopped waiting for them.
    overtaken: HashMap<Text, LateResult>,
}

impl Calls {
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
        let stage = Stage::AwaitsApproval;
        self.open.insert(id.clone(), OpenCall { call, runner, offer: Some(offer), stage, ticket: Ticket::default() });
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
            Runner::Function => &mut self.due_functions,
        };
        let ToolCall { id: tool_use_id, name, input_json } = open.call.clone();
        queue.push_back(tool_use_id.clone());
        let executing = ToolExecutingPayload { tool_use_id, name, input_json, details: None };
        records.outbox.push(AgentEvent::ToolExecuting(executing).into());
    }

    pub fn has_work_for_puller(&self) -> bool {
        !self.due_functions.is_empty()
    }

    pub fn take_due(&mut self, worker: Worker) -> Option<(ToolCall, Ticket)> {
        let id = match worker {
            Worker::Anyone => self.due_for_anyone.pop_front(),
            Worker::Puller => self.due_functions.pop_front(),
        };
        self.note_start(&id?).map(|open| (open.call.clone(), open.ticket.clone()))
    }

    /// The program has pulled this `tool_call`.
    pub fn note_offer(&mut self, id: &str) {
        self.note_start(id);
    }

    fn note_start(&mut self, id: &str) -> Option<&OpenCall> {
        let open = self.open.get_mut(id)?;
        open.stage = Stage::Running;
        Some(open)
    }

    /// An output that the history refuses becomes an error result, since nobody could give another.
    pub fn finish(&mut self, id: &str, output: ToolOutput, records: &mut Records) {
        if let Some(OpenCall { call, .. }) = self.open.remove(id)
            && let Err(error) = records.give_result(&call, output)
        {
            records.refuse_call(&call, error.message());
        }
    }

    pub fn steer(&mut self, id: &str, steering: Steering, records: &mut Records) -> Result<(), Error> {
        match steering {
            Steering::Output(output) => self.take_hosts_result(id, output, records),
            Steering::Approval(is_approved) => self.take_approval(id, is_approved, records),
            Steering::Answer(_) => Err(Error::invalid_argument("this run's questions take only an approval")),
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

    fn take_approval(&mut self, id: &str, is_approved: bool, records: &mut Records) -> Result<(), Error> {
        if self.open.get(id).is_none_or(|open| open.stage != Stage::AwaitsApproval) {
            for index in self.questions.remove(id).ok_or_else(|| steering_refusal("question", id))? {
                records.history.add_approval(index, is_approved)?;
            }
            records.outbox.note_answer(id);
            return Ok(());
        }
        records.outbox.note_answer(id);
        if is_approved {
            self.make_due(id, records);
        } else if let Some(open) = self.open.remove(id) {
            records.refuse_call(&open.call, "The user did not allow this call.");
        }
        Ok(())
    }

    /// Waits for nobody. `keeps_events` says that the program can still pull the `tool_call`s that it has not.
    pub fn stop(&mut self, keeps_events: bool, history: &mut History) {
        for (id, OpenCall { runner, stage, ticket, .. }) in self.open.drain() {
            ticket.cancelled.raise();
            let is_hosts = runner == Runner::Host;
            let may_run = stage == Stage::Running || (stage == Stage::Due && is_hosts && keeps_events);
            if !may_run {
                history.mark_unstarted(&id);
            } else if is_hosts {
                self.overtaken.insert(id, ticket.late);
            }
        }
        (self.due_for_anyone, self.due_functions, self.questions) = Default::default();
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
