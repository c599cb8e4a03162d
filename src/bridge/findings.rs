//! Gathers what bears on the outcome of a run of agent events.

use serde::{Deserialize, Serialize};

use crate::event::{
    AgentError, AgentErrorPayload, AgentEvent, ConversationResponse, HumanInteraction, InputRequiredPayload, Interrupt,
    Meaning, OtherPayload, Question, QuestionOption, StopReason, Verdict,
};
use crate::field::{List, Text};

/// A saved transcript has these under their names.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Findings {
    pub error: Option<AgentError>,
    pub lost_frames: u64,
    stopped_short: bool,
    interrupted: bool,
    interactions: List<HumanInteraction>,
    /// A Longbridge interrupt, which says more than the `input_required` events that were made of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    stated_interrupt: Option<Box<Interrupt>>,
}

impl Findings {
    pub fn note(&mut self, event: &AgentEvent) {
        match event {
            AgentEvent::Error(error) if self.error.is_none() => self.error = Some(error.into()),
            AgentEvent::InputRequired(request) => self.interactions.push(request.into()),
            AgentEvent::TurnEnd(end) => {
                self.stopped_short = false;
                self.note_stop(Verdict::of_stop(end.stop_reason, &end.raw_stop_reason), end.stop_reason);
            }
            AgentEvent::Complete(end) => self.note_stop(Verdict::of(end.result.stop_reason), end.result.stop_reason),
            AgentEvent::Other(OtherPayload { meaning: Meaning::Conversation(event), .. }) => {
                if let Some(outcome) = event.outcome() {
                    self.stated_interrupt = outcome.interrupt.clone();
                }
            }
            _ => {}
        }
    }

    /// A further turn shows that they were answered.
    pub fn forget_questions(&mut self) {
        self.interrupted = false;
        self.interactions = List::default();
    }

    fn note_stop(&mut self, verdict: Verdict, reason: StopReason) {
        match verdict {
            Verdict::Whole | Verdict::Unexplained => {}
            Verdict::Paused => self.interrupted = true,
            Verdict::Short | Verdict::Cancelled => self.stopped_short = true,
            Verdict::Failed if reason == StopReason::Refusal => self.fail("the model stopped with a refusal"),
            Verdict::Failed | Verdict::Damaged => self.fail("the run stopped with an error"),
        }
    }

    /// The first cause stands.
    pub fn fail(&mut self, cause: &str) {
        if self.error.is_none() {
            self.error = Some(AgentError::without_code(cause));
        }
    }

    /// The gravest finding counts.
    fn verdict(&self) -> Verdict {
        if self.error.is_some() {
            Verdict::Failed
        } else if self.lost_frames > 0 {
            Verdict::Damaged
        } else if self.interrupted {
            Verdict::Paused
        } else if self.stopped_short {
            Verdict::Short
        } else {
            Verdict::Whole
        }
    }

    pub fn into_outcome(mut self) -> ConversationResponse {
        let verdict = self.verdict();
        if verdict == Verdict::Paused {
            let gathered = Interrupt { interactions: self.interactions, ..Default::default() };
            return self.stated_interrupt.map_or(gathered, |stated| *stated).into();
        }
        if verdict == Verdict::Damaged {
            self.fail(&format!("the run had {} bad frame(s), so text may be missing", self.lost_frames));
        }
        let (status, error) = (verdict.conversation_status(), self.error.map(Box::new));
        ConversationResponse { status, error, ..Default::default() }
    }
}

impl From<&AgentErrorPayload> for AgentError {
    fn from(error: &AgentErrorPayload) -> Self {
        let unexplained = Text::from("the source reported an error");
        Self { code: error.code.parse().unwrap_or(0), message: error.message.or(&error.code).or(&unexplained).clone() }
    }
}

impl From<&InputRequiredPayload> for HumanInteraction {
    fn from(request: &InputRequiredPayload) -> Self {
        let options = request
            .options
            .iter()
            .map(|it| QuestionOption { label: it.label.clone(), description: it.description.clone() });
        let question = Question {
            question: request.message.clone(),
            options: options.collect(),
            multi_select: request.multi_select,
        };
        Self {
            tool_call_id: request.id.clone(),
            interrupt_id: request.id.clone(),
            interaction_type: if request.tool_name.is_empty() { "question" } else { "authorization" }.into(),
            tool_name: request.tool_name.clone(),
            questions: [question].into_iter().collect(),
            tool_args_json: request.input_json.clone(),
        }
    }
}
