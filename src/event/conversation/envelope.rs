//! Reads a conversation event from its envelope: `{"event": NAME, "workflow_run_id": ID, "data": {…}}`.

use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess};
use serde::{Deserialize, Deserializer};

use super::{ConversationStreamEvent as Event, ConversationStreamEventKind as Kind, Interrupt, WorkflowEnd};
use crate::error::Error;
use crate::event::{KindNames, OtherPayload, untagged};
use crate::field::{Json, Text};
use crate::json::lenient;

/// Gives the event and its run id.
pub(crate) fn read(json: &str) -> Result<(Event, Text), Error> {
    let envelope: Envelope = lenient::read(json).map_err(|error| name_the_event(json, error))?;
    if envelope.name.is_empty() {
        return Err(untagged(json, "a Longbridge envelope, which has an `event` key"));
    }
    let mut event = match envelope.event {
        Some(event) => event,
        None => read_data(&envelope.name, &envelope.early_data)?,
    };
    match &mut event {
        Event::PlanChanged(plan) => plan.tool_name = envelope.tool_name,
        Event::WorkflowFinished(outcome) | Event::HumanInteractionRequired(outcome) => {
            (outcome.chat_uid, outcome.message_id) = (envelope.chat_uid, envelope.message_id);
        }
        _ => {}
    }
    Ok((event, envelope.run_id))
}

/// Reads `data` as the payload of the event `name`.
pub(crate) fn read_data(name: &Text, data: &Json) -> Result<Event, Error> {
    let data = if data.is_empty() { "null" } else { data };
    lenient::read_with(data, PayloadOf(name)).map_err(|error| error.within(format_args!("event `{name}`")))
}

/// The envelope's `data` as it was sent, with the keys that no payload has.
pub(crate) fn data_of(json: &str) -> Json {
    lenient::read::<Outline>(json).unwrap_or_default().data
}

fn name_the_event(json: &str, error: Error) -> Error {
    match lenient::read::<Outline>(json) {
        Ok(Outline { event, .. }) if !event.is_empty() => error.within(format_args!("event `{event}`")),
        _ => error,
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline {
    event: Text,
    data: Json,
}

#[derive(Default)]
struct Envelope {
    name: Text,
    run_id: Text,
    /// Read in the same pass when the name came first, as the service sends it.
    event: Option<Event>,
    /// Kept for a second pass when it came before the name.
    early_data: Json,
    tool_name: Text,
    /// These two are our own addition, so that a stored outcome keeps its ids.
    chat_uid: Text,
    message_id: Text,
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum EnvelopeKey {
    Event,
    WorkflowRunId,
    Data,
    ToolName,
    ChatUid,
    MessageId,
    #[serde(other)]
    Unknown,
}

impl<'de> Deserialize<'de> for Envelope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Envelope", &[], Envelope::default())
    }
}

impl<'de> de::Visitor<'de> for Envelope {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an envelope")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key()? {
            match key {
                EnvelopeKey::Event if !self.name.is_empty() => return Err(de::Error::duplicate_field("event")),
                EnvelopeKey::Event => self.name = map.next_value()?,
                EnvelopeKey::Data if self.name.is_empty() => self.early_data = map.next_value()?,
                EnvelopeKey::Data => self.event = Some(map.next_value_seed(PayloadOf(&self.name))?),
                EnvelopeKey::WorkflowRunId => self.run_id = map.next_value()?,
                EnvelopeKey::ToolName => self.tool_name = map.next_value()?,
                EnvelopeKey::ChatUid => self.chat_uid = map.next_value()?,
                EnvelopeKey::MessageId => self.message_id = map.next_value()?,
                EnvelopeKey::Unknown => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(self)
    }
}

#[derive(Clone, Copy)]
struct PayloadOf<'a>(&'a Text);

impl<'de> DeserializeSeed<'de> for PayloadOf<'_> {
    type Value = Event;

    fn deserialize<D: Deserializer<'de>>(self, data: D) -> Result<Event, D::Error> {
        Ok(match Kind::named(self.0).unwrap_or(Kind::Other) {
            Kind::ChatStarted => Event::ChatStarted(Deserialize::deserialize(data)?),
            Kind::WorkflowStarted => Event::WorkflowStarted(Deserialize::deserialize(data)?),
            Kind::Message => Event::Message(Deserialize::deserialize(data)?),
            Kind::ThinkingStarted => Event::ThinkingStarted(Deserialize::deserialize(data)?),
            Kind::ThinkingFinished => Event::ThinkingFinished(Deserialize::deserialize(data)?),
            Kind::NodeToolUseStarted => Event::NodeToolUseStarted(Deserialize::deserialize(data)?),
            Kind::NodeToolUseFinished => Event::NodeToolUseFinished(Deserialize::deserialize(data)?),
            Kind::SubagentStarted => Event::SubagentStarted(Deserialize::deserialize(data)?),
            Kind::SubagentProgress => Event::SubagentProgress(Deserialize::deserialize(data)?),
            Kind::SubagentFinished => Event::SubagentFinished(Deserialize::deserialize(data)?),
            Kind::AgentToolStarted => Event::AgentToolStarted(Deserialize::deserialize(data)?),
            Kind::AgentToolProgress => Event::AgentToolProgress(Deserialize::deserialize(data)?),
            Kind::AgentToolFinished => Event::AgentToolFinished(Deserialize::deserialize(data)?),
            Kind::QueryMasked => Event::QueryMasked(Deserialize::deserialize(data)?),
            Kind::PlanChanged => Event::PlanChanged(Deserialize::deserialize(data)?),
            Kind::ContextCompressStarted => Event::ContextCompressStarted(Deserialize::deserialize(data)?),
            Kind::ContextCompressFinished => Event::ContextCompressFinished(Deserialize::deserialize(data)?),
            Kind::ChatFinished => Event::ChatFinished(Deserialize::deserialize(data)?),
            Kind::ChatTitleUpdated => Event::ChatTitleUpdated(Deserialize::deserialize(data)?),
            Kind::HumanInteractionRequired => Event::HumanInteractionRequired(Interrupt::deserialize(data)?.into()),
            Kind::WorkflowFinished => Event::WorkflowFinished(WorkflowEnd::deserialize(data)?.into()),
            Kind::Ping => IgnoredAny::deserialize(data).map(|_| Event::Ping)?,
            Kind::Other => Event::Other(OtherPayload { name: self.0.clone(), data_json: Json::deserialize(data)? }),
        })
    }
}

/// Works with serde_json only, as the JSON fields need its raw values.
impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read(&Json::deserialize(deserializer)?).map(|(event, _)| event).map_err(de::Error::custom)
    }
}
