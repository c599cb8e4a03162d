//! A tool call from its first fragment until it is offered, or is reported as invalid.

use crate::dialect::gather::GatherBudget;
use crate::dialect::sink::Out;
use crate::event::Proof;
use crate::event::{
    AgentEvent, Delta, Meaning, OtherPayload, ToolCall, ToolCallDeltaPayload, ToolCallPayload, ToolCallStartedPayload,
    UnreadableCall,
};
use crate::field::{Json, Text};
use crate::json::nesting::Nesting;
use crate::json::surrogates;
use crate::json::write::ObjectWriter;

const LONGEST_ID_OR_NAME: usize = 64 << 10;

/// Why a call is not offered.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flaw {
    CutOff,
    LostFrame,
    NotAnObject,
    NoName,
    NameChanged,
    TooLarge,
    NotLeftToCaller,
    MayGoOn,
    AwaitsPerson,
}

impl Flaw {
    fn reason(self) -> &'static str {
        match self {
            Self::CutOff => "the turn ended before the model had shown the call to be whole",
            Self::LostFrame => "a bad frame may have held part of it",
            Self::NotAnObject => "its arguments are not one JSON object",
            Self::NoName => "it has no name",
            Self::NameChanged => "its name changed after its arguments began",
            Self::TooLarge => "its id, name or arguments are over the limit",
            Self::MayGoOn => "the call after it may be more of this one",
            Self::AwaitsPerson => "the run paused for a person, who may have to approve it",
            Self::NotLeftToCaller => "the server gave no result for it, but does not list it as pending",
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Runner {
    #[default]
    Caller,
    Server,
}

#[derive(Default)]
pub(crate) struct StreamedCall {
    pub id: Text,
    pub name: Text,
    pub toolset: Text,
    pub signature: Text,
    index: u32,
    pub runner: Runner,
    /// Its input is free text, which is offered as `{"input": TEXT}`.
    pub takes_free_text: bool,
    /// The stream has marked its end, or has no such mark.
    pub is_stopped: bool,
    /// The model has gone on to something else, so that even no arguments are whole.
    pub is_proven: bool,
    /// It was offered or reported, and changes no more.
    pub is_settled: bool,
    /// Its arguments, once it was offered or the server runs it.
    pub input: Json,
    pub flaw: Option<Flaw>,
    /// How many frames of the turn had been lost when it began.
    lost_frames: u64,
    is_announced: bool,
    arguments: Text,
    /// The arguments came with the call's start, and stand only if no fragment follows.
    is_placeholder: bool,
    /// What no `tool_call_delta` has given yet.
    unsent: Text,
    nesting: Nesting,
    followed: usize,
}

/// Whether `arguments` are none, or the `{}` that some servers send ahead of the real ones.
pub(crate) fn are_no_arguments(arguments: &str) -> bool {
    matches!(arguments.trim_ascii(), "" | "{}" | "null")
}

impl StreamedCall {
    pub fn new(id: Text, name: Text, index: u32, lost_frames: u64) -> Self {
        Self { id, name, index, lost_frames, ..Self::default() }
    }

    pub fn arguments(&self) -> &str {
        &self.arguments
    }

    pub fn has_no_arguments(&self) -> bool {
        are_no_arguments(&self.arguments)
    }

    /// Whether the arguments' brackets have closed. Asking after each fragment stays linear.
    pub fn arguments_are_closed(&mut self) -> bool {
        self.nesting.follow(self.arguments.as_bytes().get(self.followed..).unwrap_or_default());
        self.followed = self.arguments.len();
        self.nesting.is_closed()
    }

    fn is_oversized(&self) -> bool {
        self.id.len().max(self.name.len()).max(self.toolset.len()) > LONGEST_ID_OR_NAME
    }

    /// Gives `tool_call_started`, once the call has a name.
    pub fn announce(&mut self, out: &mut Out) {
        if self.is_announced || self.name.is_empty() || self.runner == Runner::Server || self.is_oversized() {
            return;
        }
        self.is_announced = true;
        let (id, name) = (self.id.clone(), self.name.clone());
        out.emit(AgentEvent::ToolCallStarted(ToolCallStartedPayload { id, name, index: self.index }));
    }

    /// Takes all the arguments at once, in place of any so far.
    pub fn set_arguments(&mut self, all: Text, budget: &mut GatherBudget, out: &mut Out) {
        let more = all.len().saturating_sub(self.arguments.len());
        self.forget_arguments();
        if budget.take(more, "a tool call's arguments", out) {
            self.arguments = all;
            self.is_placeholder = true;
        } else {
            self.flaw = Some(Flaw::TooLarge);
        }
    }

    pub fn add_arguments(&mut self, more: Text, budget: &mut GatherBudget, out: &mut Out) {
        if more.is_empty() {
            return;
        }
        let is_replaced = self.is_placeholder || (self.arguments == "{}" && !self.takes_free_text);
        if is_replaced && !more.trim_ascii().is_empty() {
            self.forget_arguments();
        }
        let fits = budget.take(more.len(), "a tool call's arguments", out);
        if fits {
            self.arguments.append(&more);
        } else {
            self.flaw = Some(Flaw::TooLarge);
            self.forget_arguments();
        }
        if !self.is_oversized() && (self.is_announced || (fits && self.runner == Runner::Caller)) {
            self.unsent.append(&more);
        }
    }

    fn forget_arguments(&mut self) {
        self.arguments = Text::default();
        self.is_placeholder = false;
        self.nesting = Nesting::default();
        self.followed = 0;
    }

    /// Gives the fragments since the last `tool_call_delta` as one.
    pub fn send_arguments(&mut self, out: &mut Out) {
        if self.is_announced && !self.unsent.is_empty() && !self.is_oversized() {
            let delta = std::mem::take(&mut self.unsent);
            out.emit_delta(Delta::Arguments(ToolCallDeltaPayload { id: self.id.clone(), delta, index: self.index }));
        }
    }

    /// The call came again whole, so frames that were lost so far do not matter.
    pub fn forgive_losses(&mut self, lost_frames: u64) {
        self.lost_frames = lost_frames;
    }

    /// What is wrong with the call, whatever its arguments.
    pub fn damage(&self, lost_frames: u64) -> Option<Flaw> {
        if self.flaw.is_some() {
            self.flaw
        } else if self.lost_frames != lost_frames {
            Some(Flaw::LostFrame)
        } else if self.is_oversized() {
            Some(Flaw::TooLarge)
        } else {
            None
        }
    }

    /// The arguments, if the call may be run.
    pub(super) fn judge(&self, proof: Proof, lost_frames: u64) -> Result<Json, Flaw> {
        if let Some(flaw) = self.damage(lost_frames) {
            return Err(flaw);
        }
        if self.name.is_empty() {
            return Err(Flaw::NoName);
        }
        let proof = if self.is_proven { Proof::WholeAnswer } else { proof };
        let needed = if self.arguments.trim_ascii().is_empty() {
            Proof::WholeAnswer
        } else if self.has_no_arguments() || self.takes_free_text || !self.is_stopped {
            Proof::EndMarker
        } else {
            Proof::None
        };
        if proof < needed {
            return Err(Flaw::CutOff);
        }
        if self.takes_free_text {
            return Ok(ObjectWriter::new().text("input", &self.arguments).finish());
        }
        if self.has_no_arguments() {
            return Ok(Json::empty_object());
        }
        match Json::new(&surrogates::mend(&self.arguments)) {
            Some(input) if input.starts_with('{') => Ok(input),
            None if proof == Proof::None => Err(Flaw::CutOff),
            _ => Err(Flaw::NotAnObject),
        }
    }

    /// Settles a call that turns out not to be the caller's. Gives its arguments, whatever they are.
    pub fn leave_to_server(&mut self) -> Json {
        self.runner = Runner::Server;
        self.is_settled = true;
        self.input = Json::from_arguments(&self.arguments);
        self.input.clone()
    }

    pub fn offer(&self, input_json: Json, out: &mut Out) {
        let call = Box::new(ToolCall { id: self.id.clone(), name: self.name.clone(), input_json });
        let (index, toolset, signature) = (self.index, self.toolset.clone(), self.signature.clone());
        let takes_free_text = self.takes_free_text;
        out.emit(AgentEvent::ToolCall(ToolCallPayload {
            call,
            index,
            toolset,
            takes_free_text,
            signature,
            ..Default::default()
        }));
    }

    pub fn report(&self, flaw: Flaw, out: &mut Out) {
        let data = ObjectWriter::new().text("id", &self.id).text("name", &self.name).text("arguments", &self.arguments);
        let data = data.text("reason", flaw.reason()).json("index", self.index.to_string()).finish();
        let mut other = OtherPayload::opaque("invalid_tool_call".into(), data);
        if self.runner == Runner::Caller && matches!(flaw, Flaw::NotAnObject | Flaw::NoName) {
            let (id, name, arguments) = (self.id.clone(), self.name.clone(), self.arguments.clone());
            other.meaning = Meaning::UnreadableCall(UnreadableCall { id, name, arguments }.into());
        }
        out.emit(AgentEvent::Other(other));
    }

    /// The form in which Chat Completions and AG-UI want a call back.
    pub fn as_function<'a>(&'a self, arguments: &'a str) -> ObjectWriter<'a> {
        let function = ObjectWriter::new().text("name", &self.name).text("arguments", arguments);
        ObjectWriter::new().text("id", &self.id).text("type", "function").object("function", function)
    }
}
