//! Writes a conversation event as the envelope that reads back to it.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::event::{ConversationStreamEvent, WorkflowEnd};
use crate::field::Json;

pub(crate) fn envelope(event: &ConversationStreamEvent, run_id: &str) -> Json {
    Json::of(&InEnvelope { event, run_id })
}

struct InEnvelope<'a> {
    event: &'a ConversationStreamEvent,
    run_id: &'a str,
}

impl Serialize for InEnvelope<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("event", self.event.name())?;
        if !self.run_id.is_empty() {
            map.serialize_entry("workflow_run_id", self.run_id)?;
        }
        if let Some(outcome) = self.event.outcome() {
            map.serialize_entry("chat_uid", &outcome.chat_uid)?;
            map.serialize_entry("message_id", &outcome.message_id)?;
        }
        match self.event {
            ConversationStreamEvent::ChatStarted(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::WorkflowStarted(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::Message(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::ThinkingStarted(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::ThinkingFinished(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::NodeToolUseStarted(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::NodeToolUseFinished(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::SubagentStarted(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::SubagentProgress(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::SubagentFinished(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::AgentToolStarted(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::AgentToolProgress(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::AgentToolFinished(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::QueryMasked(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::ContextCompressStarted(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::ContextCompressFinished(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::ChatFinished(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::ChatTitleUpdated(data) => map.serialize_entry("data", data)?,
            ConversationStreamEvent::PlanChanged(data) => {
                map.serialize_entry("tool_name", &data.tool_name)?;
                map.serialize_entry("data", data)?;
            }
            ConversationStreamEvent::HumanInteractionRequired(outcome) => {
                if !outcome.answer.is_empty() {
                    map.serialize_entry("answer", &outcome.answer)?;
                }
                map.serialize_entry("data", &outcome.interrupt)?;
            }
            ConversationStreamEvent::WorkflowFinished(outcome) => {
                map.serialize_entry("data", &WorkflowEnd::from(outcome))?
            }
            ConversationStreamEvent::Other(other) => map.serialize_entry("data", &other.data_json)?,
            ConversationStreamEvent::Ping => {}
        }
        map.end()
    }
}

impl Serialize for ConversationStreamEvent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        InEnvelope { event: self, run_id: "" }.serialize(serializer)
    }
}
