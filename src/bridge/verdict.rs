//! What a run of agent events comes to. In doubt, it did not succeed.

use serde::{Deserialize, Serialize};

use crate::event::{
    AgentError, AgentErrorPayload, AgentEvent, ConversationResponse, ConversationStatus, HumanInteraction,
    InputRequiredPayload, Interrupt, Question, StopReason,
};
use crate::field::{List, Text};

/// All that has happened in a run so far that bears on its outcome.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Verdict {
    pub error: Option<AgentError>,
    pub lost_frames: u64,
    stopped_short: bool,
    interrupted: bool,
    interactions: List<HumanInteraction>,
}

impl Verdict {
    pub fn note(&mut self, event: &AgentEvent) {
        match event {
            AgentEvent::Error(error) if self.error.is_none() => self.error = Some(error.into()),
            AgentEvent::InputRequired(request) => self.interactions.push(request.into()),
            AgentEvent::TurnEnd(end) => {
                self.stopped_short = false;
                let gave_no_reason = end.stop_reason == StopReason::Other && end.raw_stop_reason.is_empty();
                if !gave_no_reason {
                    self.note_stop(end.stop_reason);
                }
            }
            AgentEvent::Complete(end) => self.note_stop(end.result.stop_reason),
            _ => {}
        }
    }

    fn note_stop(&mut self, reason: StopReason) {
        match reason {
            StopReason::EndTurn | StopReason::ToolUse => {}
            StopReason::Interrupted => self.interrupted = true,
            StopReason::Refusal => self.fail("the model stopped with a refusal"),
            StopReason::Error => self.fail("the run stopped with an error"),
            StopReason::MaxTokens | StopReason::Limit | StopReason::Cancelled | StopReason::Other => {
                self.stopped_short = true;
            }
        }
    }

    /// The first cause stands.
    pub fn fail(&mut self, cause: &str) {
        if self.error.is_none() {
            self.error = Some(AgentError::without_code(cause));
        }
    }

    pub fn into_outcome(mut self) -> ConversationResponse {
        if self.lost_frames > 0 {
            self.fail(&format!("the run had {} bad frame(s), so text may be missing", self.lost_frames));
        }
        if let Some(error) = self.error {
            let error = Some(Box::new(error));
            return ConversationResponse { status: ConversationStatus::Failed, error, ..Default::default() };
        }
        if self.interrupted {
            return Interrupt { interactions: self.interactions, ..Default::default() }.into();
        }
        let status = if self.stopped_short { ConversationStatus::Stopped } else { ConversationStatus::Succeeded };
        ConversationResponse { status, ..Default::default() }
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
        let question = Question { question: request.message.clone(), ..Default::default() };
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
