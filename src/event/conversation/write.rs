//! Writes a conversation event as the envelope that reads back to it.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{ConversationStreamEvent as Event, WorkflowEnd};
use crate::field::Json;

pub(super) fn envelope(event: &Event, run_id: &str) -> Json {
    Json::of(&InEnvelope { event, run_id })
}

struct InEnvelope<'a> {
    event: &'a Event,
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
            Event::ChatStarted(data) => map.serialize_entry("data", data)?,
            Event::WorkflowStarted(data) => map.serialize_entry("data", data)?,
            Event::Message(data) => map.serialize_entry("data", data)?,
            Event::ThinkingStarted(data) => map.serialize_entry("data", data)?,
            Event::ThinkingFinished(data) => map.serialize_entry("data", data)?,
            Event::NodeToolUseStarted(data) => map.serialize_entry("data", data)?,
            Event::NodeToolUseFinished(data) => map.serialize_entry("data", data)?,
            Event::SubagentStarted(data) => map.serialize_entry("data", data)?,
            Event::SubagentProgress(data) => map.serialize_entry("data", data)?,
            Event::SubagentFinished(data) => map.serialize_entry("data", data)?,
            Event::AgentToolStarted(data) => map.serialize_entry("data", data)?,
            Event::AgentToolProgress(data) => map.serialize_entry("data", data)?,
            Event::AgentToolFinished(data) => map.serialize_entry("data", data)?,
            Event::QueryMasked(data) => map.serialize_entry("data", data)?,
            Event::ContextCompressStarted(data) => map.serialize_entry("data", data)?,
            Event::ContextCompressFinished(data) => map.serialize_entry("data", data)?,
            Event::ChatFinished(data) => map.serialize_entry("data", data)?,
            Event::ChatTitleUpdated(data) => map.serialize_entry("data", data)?,
            Event::PlanChanged(data) => {
                map.serialize_entry("tool_name", &data.tool_name)?;
                map.serialize_entry("data", data)?;
            }
            Event::HumanInteractionRequired(outcome) => map.serialize_entry("data", &outcome.interrupt)?,
            Event::WorkflowFinished(outcome) => map.serialize_entry("data", &WorkflowEnd::from(outcome))?,
            Event::Other(other) => map.serialize_entry("data", &other.data_json)?,
            Event::Ping => {}
        }
        map.end()
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        InEnvelope { event: self, run_id: "" }.serialize(serializer)
    }
}
