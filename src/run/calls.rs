//! What a run waits for between two turns: the results of calls, and the answers to questions.

use std::collections::{HashMap, VecDeque};

use super::outbox::Outbox;
use crate::error::Error;
use crate::event::{
    AgentEvent, Decoded, InputRequiredPayload, ToolCall, ToolExecutingPayload, ToolResult, ToolResultPayload,
};
use crate::field::Text;
use crate::history::{History, ToolOutput};

/// A tool that the run has run for the program.
#[derive(Clone, Copy)]
pub(crate) struct OwnTool {
    pub runner: Runner,
    pub needs_approval: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Runner {
    /// A function of the program's, on the thread that pulls.
    Puller = 0,
    /// A server, which the run's driver calls.
    Driver = 1,
}

/// What the program gives a run under an id.
pub(crate) enum Steering<'a> {
    Output(ToolOutput),
    Approval(bool),
    /// An option, or free text.
    Answer(&'a str),
}

/// Each call is known by its id in the history.
#[derive(Default)]
pub(super) struct Calls {
    pub own_tools: HashMap<Text, OwnTool>,
    /// Those that were offered to the program, with their tools' names.
    offered: HashMap<Text, Text>,
    to_approve: HashMap<Text, (ToolCall, Runner)>,
    /// One queue for each runner.
    due: [VecDeque<ToolCall>; 2],
    running: HashMap<Text, Text>,
    /// The provider's own, with their indexes in the turn.
    questions: HashMap<Text, Vec<usize>>,
}

impl Calls {
    pub fn are_all_answered(&self) -> bool {
        let waiting = self.offered.len() + self.to_approve.len() + self.running.len() + self.questions.len();
        waiting == 0 && self.due.iter().all(VecDeque::is_empty)
    }

    pub fn forget(&mut self) {
        *self = Self { own_tools: std::mem::take(&mut self.own_tools), ..Self::default() };
    }

    pub fn is_own(&self, call: &ToolCall) -> bool {
        self.own_tools.contains_key(&call.name)
    }

    pub fn await_result(&mut self, call: &ToolCall) {
        self.offered.insert(call.id.clone(), call.name.clone());
    }

    pub fn await_answer(&mut self, id: &Text, index: usize) {
        self.questions.entry(id.clone()).or_default().push(index);
    }

    /// Asks for the approval of an own tool's call, or else makes it due.
    pub fn begin_own(&mut self, call: ToolCall, outbox: &mut Outbox) {
        let Some(tool) = self.own_tools.get(&call.name).copied() else { return };
        if !tool.needs_approval {
            return self.make_due(call, tool.runner, outbox);
        }
        let question = InputRequiredPayload {
            id: call.id.clone(),
            message: format!("Allow the tool {}?", call.name).into(),
            tool_name: call.name.clone(),
            input_json: call.input_json.clone(),
            tool_use_id: call.id.clone(),
            ..Default::default()
        };
        outbox.push(AgentEvent::InputRequired(question).into());
        self.to_approve.insert(call.id.clone(), (call, tool.runner));
    }

    fn make_due(&mut self, call: ToolCall, runner: Runner, outbox: &mut Outbox) {
        let (tool_use_id, name, input_json) = (call.id.clone(), call.name.clone(), call.input_json.clone());
        outbox.push(
            AgentEvent::ToolExecuting(ToolExecutingPayload { tool_use_id, name, input_json, details: None }).into(),
        );
        self.due[runner as usize].push_back(call);
    }

    pub fn has_due(&self, runner: Runner) -> bool {
        !self.due[runner as usize].is_empty()
    }

    pub fn take_due(&mut self, runner: Runner) -> Option<ToolCall> {
        let call = self.due[runner as usize].pop_front()?;
        self.running.insert(call.id.clone(), call.name.clone());
        Some(call)
    }

    /// An output that the history refuses becomes an error result, since nobody could give another.
    pub fn finish_own(&mut self, id: &str, output: ToolOutput, history: &mut History, outbox: &mut Outbox) {
        if let Some(name) = self.running.remove(id)
            && let Err(error) = give_result(id, &name, output, history, outbox)
        {
            refuse_call(id, &name, error.message(), history, outbox);
        }
    }

    pub fn steer(
        &mut self,
        id: &str,
        steering: Steering,
        history: &mut History,
        outbox: &mut Outbox,
    ) -> Result<(), Error> {
        let is_approved = match steering {
            Steering::Output(output) => {
                let name = self.offered.get(id).ok_or_else(|| steering_refusal("call", id))?;
                give_result(id, name, output, history, outbox)?;
                self.offered.remove(id);
                return Ok(());
            }
            Steering::Approval(is_approved) => is_approved,
            Steering::Answer(_) => return Err(Error::invalid_argument("this run's questions take only an approval")),
        };
        if let Some((call, runner)) = self.to_approve.remove(id) {
            outbox.note_answer(id);
            if is_approved {
                self.make_due(call, runner, outbox);
            } else {
                refuse_call(id, &call.name, "The user did not allow this call.", history, outbox);
            }
            return Ok(());
        }
        for index in self.questions.remove(id).ok_or_else(|| steering_refusal("question", id))? {
            history.add_approval(index, is_approved)?;
        }
        outbox.note_answer(id);
        Ok(())
    }
}

pub(crate) fn steering_refusal(what: &str, id: &str) -> Error {
    Error::invalid_argument(format!("no {what} with the id \"{id}\" waits"))
}

/// Answers a call that is not run.
pub(super) fn refuse_call(id: &str, name: &Text, words: &str, history: &mut History, outbox: &mut Outbox) {
    history.refuse_call(id, words);
    outbox.push(result_event(id, name, &ToolOutput::of_text(words, true)));
}

fn give_result(
    id: &str,
    name: &Text,
    output: ToolOutput,
    history: &mut History,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let event = result_event(id, name, &output);
    history.add_tool_output(id, output)?;
    outbox.push(event);
    Ok(())
}

fn result_event(id: &str, name: &Text, output: &ToolOutput) -> Decoded<AgentEvent> {
    let result = ToolResult { tool_use_id: id.into(), content: output.shared_text(), is_error: output.is_error() };
    AgentEvent::ToolResult(ToolResultPayload { result: Box::new(result), name: name.clone(), ..Default::default() })
        .into()
}
